"""A SciPy sparse matrix, read by columns and never made dense."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse

from shrinkpath.arrays import Array, Floats, Ints
from shrinkpath.designs.base import LANES, Design, Matrix, centre_and_scale
from shrinkpath.designs.sparse_block import SparseBlock
from shrinkpath.errors import InputError
from shrinkpath.jit import record
from shrinkpath.threads import Threads

TASK = 2**18  # entries worth handing to another thread


@record
class CompressedColumns(NamedTuple):
    values: Array
    rows: Array  # unsigned, which spares the kernels a test for negative indices
    pointers: Ints

    def entries(self, column: int) -> tuple[Array, Array]:
        start, stop = self.pointers[column], self.pointers[column + 1]
        return self.rows[start:stop], self.values[start:stop]

    def moments(self, shares: Floats, n: int, mean: Floats, variance: Floats) -> None:
        """A column without zeros is measured from one of its values, so a constant one comes out exact."""
        for j in range(len(mean)):
            rows, values = self.entries(j)
            covered, count, origin = 0.0, 0, 0.0
            for e in range(len(rows)):
                if shares[rows[e]] > 0:
                    covered, count, origin = covered + shares[rows[e]], count + 1, float(values[e])
            zeros, origin = (0.0, origin) if count == n else (max(1 - covered, 0.0), 0.0)
            distance = 0.0
            for e in range(len(rows)):
                distance += shares[rows[e]] * (values[e] - origin)
            centre = origin + distance
            squares = zeros * centre**2
            for e in range(len(rows)):
                squares += shares[rows[e]] * (values[e] - centre) ** 2 if shares[rows[e]] > 0 else 0.0
            mean[j], variance[j] = centre, squares

    def products(self, columns: Ints, lanes: Floats, out: Floats) -> None:
        """out = lanes.T @ X[:, columns]. A row's LANES residuals share a cache line."""
        for a in range(len(columns)):
            rows, values = self.entries(columns[a])
            s0 = s1 = s2 = s3 = 0.0
            for e in range(len(rows)):
                x, r = values[e], lanes[rows[e]]
                s0, s1, s2, s3 = s0 + x * r[0], s1 + x * r[1], s2 + x * r[2], s3 + x * r[3]
            out[0, a], out[1, a], out[2, a], out[3, a] = s0, s1, s2, s3

    def pack(self, columns: Ints, place: Ints, centre: Floats, gain: Floats, block: SparseBlock) -> None:
        """Copies scaled columns into a block, moving row i to place[i] and leaving out those at -1."""
        at = 0
        for a, j in enumerate(columns):
            rows, values = self.entries(j)
            for e in range(len(rows)):
                block.rows[at], block.values[at] = place[rows[e]], values[e] * gain[j]
                at += place[rows[e]] >= 0
            block.pointers[a + 2], block.constant[a + 1] = at, -centre[j] * gain[j]


class SparseMatrix(Matrix):
    def __init__(self, values: Any, names: Sequence[str] | None = None) -> None:
        self.shape, self.names = values.shape, names
        self._csc = csc = _canonical_columns(values)
        data = csc.data.view(np.uint8) if csc.dtype == bool else csc.data
        rows = csc.indices.view(f"u{csc.indices.itemsize}")
        self.columns = CompressedColumns(_frozen(data), _frozen(rows), _frozen(csc.indptr.astype(np.int64)))

    def view(self, weights: Floats, centred: bool, threads: Threads) -> "SparseDesign":
        mean, variance = np.empty((2, self.shape[1]))
        self.columns.moments(weights / weights.sum(), int(np.count_nonzero(weights)), mean, variance)
        return SparseDesign(self, weights, *centre_and_scale(self, mean, variance, centred), threads)

    def times(self, rows: Ints, columns: Ints, coef: Floats) -> Floats:
        return self._csc[:, columns].tocsr()[rows] @ coef

    def first_non_finite(self) -> tuple[int, int] | None:
        entries = np.flatnonzero(~np.isfinite(self._csc.data))
        if not len(entries):
            return None
        first = entries[self._csc.indices[entries].argmin()]
        return int(self._csc.indices[first]), int(np.searchsorted(self._csc.indptr, first, "right")) - 1


class SparseDesign(Design):
    sparse = True

    def __init__(
        self, matrix: SparseMatrix, weights: Floats, centre: Floats, scale: Floats, threads: Threads
    ) -> None:
        super().__init__(weights, centre, scale, threads)
        self.matrix = matrix
        self._sizes = np.diff(matrix.columns.pointers)
        self._place = np.where(weights > 0, np.cumsum(weights > 0) - 1, -1)

    def scores(self, columns: Ints, residuals: Floats) -> Floats:
        groups = self.interleave(residuals, self.matrix.shape[0]).transpose(0, 2, 1).copy()
        stored = self.matrix.columns

        def multiply(part: slice) -> None:
            products = np.empty((len(groups) * LANES, part.stop - part.start))
            for group, lanes in enumerate(groups):
                stored.products(columns[part], lanes, products[group * LANES :])
            chosen = columns[part]
            out[:, part] = (products[: len(out)] - totals * self.centre[chosen]) * self.gain[chosen]

        out, totals = np.empty((len(residuals), len(columns))), residuals.sum(axis=1, keepdims=True)
        self.threads.cover(multiply, len(columns), TASK * self.p // max(len(stored.values), 1))
        return out

    def scan(self, residuals: Floats) -> tuple[Floats, Floats]:
        return self.scores(np.arange(self.p), residuals), np.zeros(self.p)

    def scan_cost(self) -> float:
        return self.p

    def block(self, columns: Ints) -> SparseBlock:
        room, count = int(self._sizes[columns].sum()) + 1, len(columns) + 1
        block = SparseBlock(
            np.empty(room),
            np.empty(room, np.uint32),
            np.zeros(count + 1, int),
            np.ones(count),
            np.empty(self.n),
        )
        self.matrix.columns.pack(columns, self._place, self.centre, self.gain, block)
        return block


def _canonical_columns(values: Any) -> Any:
    """Compressed columns without duplicates, sharing the caller's arrays where they already are that."""
    if values.format in ("csr", "csc"):
        try:
            values = type(values)((values.data, values.indices, values.indptr), shape=values.shape)
            values.check_format(full_check=True)
        except ValueError as error:
            raise InputError(f"X is not a valid sparse matrix: {error}. Build it again.") from error
    csc = scipy.sparse.csc_array(values, dtype=np.float64 if values.dtype.char in "eg" else None)
    if not csc.has_canonical_format:
        csc = csc.copy()
        csc.sum_duplicates()
    return csc


def _frozen(array: Array) -> Array:
    """A read-only view, so that kernels are compiled once for writable and read-only input."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view
