"""Missing values as the weighted mean of the rows in use, which differs from fold to fold.

A dense X is patched tile by tile as it is read. Its folds share one sketch, drawn with the means of all rows,
and each fold's bound covers the distance to its own means.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from shrinkpath.arrays import Array, Floats, Ints
from shrinkpath.designs.base import Design, Matrix, centre_and_scale
from shrinkpath.designs.dense import DenseDesign, DenseMatrix
from shrinkpath.designs.joined import JoinedMatrix
from shrinkpath.designs.packed import PackedMatrix
from shrinkpath.designs.tasks import TaskMatrix
from shrinkpath.errors import InputError
from shrinkpath.threads import Threads, slices


def imputed(matrix: Matrix) -> Matrix:
    """The same storage, with a `fill` for every column. An infinite value is refused."""
    if isinstance(matrix, PackedMatrix):
        return matrix
    if isinstance(matrix, TaskMatrix):
        return TaskMatrix([imputed(part) for part in matrix.parts])
    if isinstance(matrix, JoinedMatrix):
        return JoinedMatrix(imputed(matrix.left), imputed(matrix.right), matrix.names, matrix.free)
    if hasattr(matrix, "csc"):
        return GappedSparse(matrix)
    if type(matrix) is not DenseMatrix:
        raise InputError(
            "impute takes no Dask array, and no memory-mapped array that is larger than memory. "
            "Fill in its missing values first, and leave impute out."
        )
    complete = Averaged(matrix.values, matrix.names)
    return GappedDense(complete, _count_gaps(matrix)) if matrix.first_non_finite() else complete


def means(matrix: Matrix, weights: Floats, columns: Ints) -> Floats:
    """Of the values that are present in rows of positive weight, or 0 if none is."""
    rows, out = np.flatnonzero(weights), np.empty(len(columns))
    for part in slices(len(columns), max(2**16 // len(rows), 8)):
        tile = matrix.tile(rows, columns[part])
        gaps, origin = np.isnan(tile), np.fmax.reduce(tile, axis=1)  # which keeps a constant column constant
        tile -= origin[:, None]
        tile[gaps] = 0
        present = ~gaps @ weights[rows]
        out[part] = np.where(present > 0, origin + tile @ weights[rows] / present.clip(1e-300), 0)
    return out


def _count_gaps(matrix: DenseMatrix) -> Ints:
    (n, p), values = matrix.shape, matrix.values
    counts = np.empty(p, np.int64)
    for part in slices(p, max(2**20 // n, 8)):
        if np.isinf(values[:, part]).any():
            row, column = np.argwhere(np.isinf(values[:, part]))[0].tolist()
            matrix.refuse_cell(row, part.start + column)
        counts[part] = np.isnan(values[:, part]).sum(axis=0)
    return counts


class Averaged(DenseMatrix):
    """It knows its means, for the missing values of rows to come."""

    def bare(self) -> "Averaged":
        return Averaged(self.values, self.names)

    def fill(self, weights: Floats, columns: Ints) -> Floats:
        return means(self, weights, columns)


class Patched(DenseMatrix):
    """Reads a missing value in column j as patch[j], which is NaN for columns that have none."""

    def __init__(self, values: Array, names: Sequence[str] | None, patch: Floats) -> None:
        super().__init__(values, names)
        self.patch = patch

    def gather(
        self, rows: Ints, columns: Ints, centre: Floats, gain: Floats, out: Floats, slots: Ints | None = None
    ) -> None:
        super().gather(rows, columns, centre, gain, out, slots)
        at = np.flatnonzero(~np.isnan(self.patch[columns]))
        slots = at if slots is None else slots[at]
        which, row = np.divmod(np.flatnonzero(np.isnan(out[slots, : len(rows)])), len(rows))
        out[slots[which], row] = ((self.patch[columns[at]] - centre[at]) * gain[at])[which]

    def first_non_finite(self) -> None:
        return None


class GappedDense(Matrix):
    def __init__(self, stored: Averaged, gaps: Ints) -> None:
        self.shape, self.names = stored.shape, stored.names
        self._stored, self._gaps, self._gapped = stored, gaps, np.flatnonzero(gaps)
        self._sketched: Patched | None = None

    def bare(self) -> "GappedDense":
        return GappedDense(self._stored, self._gaps)

    def fill(self, weights: Floats, columns: Ints) -> Floats:
        return self._stored.fill(weights, columns)

    def filled(self, columns: Ints, fill: Floats) -> Patched:
        patch = np.full(self.shape[1], np.nan)
        patch[columns] = fill
        return Patched(self._stored.values, self.names, patch)

    def view(self, weights: Floats, centred: bool, threads: Threads, scanned: bool = True) -> Design:
        own, drift = self._under(weights), np.zeros(self.shape[1])
        if scanned and self._sketched is None:
            everyone = np.ones(self.shape[0])
            whole = own if (weights == 1).all() else self._under(everyone)
            whole.survey(everyone, threads, True)
            self._sketched = whole
        if self._sketched:
            own.sketch, drift = self._sketched.sketch, np.nan_to_num(own.patch - self._sketched.patch)
        mean, variance = own.survey(weights, threads, False)
        design = PatchedDesign(own, weights, *centre_and_scale(own, mean, variance, centred), threads)
        design.misfit = abs(drift) * np.sqrt(self._gaps) * design.gain
        return design

    def tile(self, rows: Ints, columns: Ints) -> Floats:
        return self._stored.tile(rows, columns)

    def first_non_finite(self) -> None:
        return None

    def _under(self, weights: Floats) -> Patched:
        return self.filled(self._gapped, self.fill(weights, self._gapped))


class PatchedDesign(DenseDesign):
    misfit: Floats  # the norm of each column's difference from the one that was sketched

    def scan(self, residuals: Floats) -> tuple[Floats, Floats]:
        scores, blur = super().scan(residuals)
        return scores, blur + self.misfit


class GappedSparse(Matrix):
    """A stored NaN is missing, and what is not stored is 0. A view has its own copy of the stored values."""

    def __init__(self, stored: Any) -> None:
        self.shape, self.names, self.stored = stored.shape, stored.names, stored
        csc = stored.csc
        self._gaps = np.flatnonzero(~np.isfinite(csc.data))
        self._owner = csc.indptr.searchsorted(self._gaps, "right") - 1
        for at in np.flatnonzero(np.isinf(csc.data[self._gaps]))[:1]:
            stored.refuse_cell(int(csc.indices[self._gaps[at]]), int(self._owner[at]))

    def fill(self, weights: Floats, columns: Ints) -> Floats:
        rows, out = np.flatnonzero(weights), np.zeros(len(columns))
        if not len(columns):
            return out
        part = self.stored.csc[:, columns][rows].astype(np.float64)
        gaps = part.copy()
        gaps.data = np.isnan(part.data) * 1.0
        present = np.where(gaps.sum(axis=0) < len(rows), weights.sum() - weights[rows] @ gaps, 0)
        part.data[gaps.data > 0] = -np.inf
        highest = part.max(axis=0).toarray().ravel()
        part.data[gaps.data > 0] = 0
        np.divide(weights[rows] @ part, present, out=out, where=present > 0)
        constant = np.isclose(out, highest, rtol=1e-12, atol=0)  # rounding must not make it vary
        return np.where(constant, highest, out)

    def filled(self, columns: Ints, fill: Floats) -> Matrix:
        if not len(self._gaps):
            return self.stored
        csc, patch = self.stored.csc, np.zeros(self.shape[1])
        patch[columns] = fill
        values = csc.data.astype(np.float64)
        values[self._gaps] = patch[self._owner]
        return type(self.stored)(type(csc)((values, csc.indices, csc.indptr), self.shape), self.names)

    def view(self, weights: Floats, centred: bool, threads: Threads, scanned: bool = True) -> Design:
        gapped = np.unique(self._owner)
        return self.filled(gapped, self.fill(weights, gapped)).view(weights, centred, threads, scanned)

    def tile(self, rows: Ints, columns: Ints) -> Floats:
        return self.stored.tile(rows, columns)

    def first_non_finite(self) -> None:
        return None
