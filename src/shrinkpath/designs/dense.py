"""A NumPy array of any real dtype and layout, read in float64 tiles and never copied whole."""

from collections.abc import Sequence

import numpy as np

from shrinkpath.arrays import Array, Floats, Ints
from shrinkpath.designs.base import Matrix, centre_and_scale
from shrinkpath.designs.gathered import GatheredDesign
from shrinkpath.designs.simd import LANES, prefetch
from shrinkpath.designs.sketch import Sketch, empty_quantized, empty_sketch, limits
from shrinkpath.jit import kernel
from shrinkpath.threads import Threads, slices

TILE = 2**15  # entries of a tile that stays in the second-level cache
TASK = 2**22  # entries worth handing to another thread
BLURRED = 0.4  # a column's rounding, in norm, over its spread. Its doubt as a share of lambda is about that.


class DenseMatrix(Matrix):
    def __init__(self, values: Array, names: Sequence[str] | None = None) -> None:
        self.values, self.shape, self.names = values, values.shape, names
        self._columns = values.T.view(np.uint8 if values.dtype == bool else values.dtype)
        self._columns.flags.writeable = False
        self._by_rows = abs(values.strides[0]) > abs(values.strides[1])
        self._compilable = values.dtype.isnative and values.dtype.char not in "eg"
        self.sketch: Sketch | None = None

    def bare(self) -> "DenseMatrix":
        return DenseMatrix(self._columns.T, self.names)

    def gather(
        self, rows: Ints, columns: Ints, centre: Floats, gain: Floats, out: Floats, slots: Ints | None = None
    ) -> None:
        """out[slots[a]] = (X[rows, columns[a]] - centre[a]) * gain[a], for rising rows."""
        source = self._columns
        if not self._compilable:
            source = source[np.ix_(columns, rows)].astype(np.float64)
            rows, columns = np.arange(len(rows)), np.arange(len(columns))
        slots = np.arange(len(columns)) if slots is None else slots
        (gather_across if self._by_rows else gather_along)(source, rows, columns, centre, gain, out, slots)

    def tile(self, rows: Ints, columns: Ints) -> Floats:
        count = len(columns)
        out = np.empty((count, len(rows)))
        self.gather(rows, columns, np.zeros(count), np.ones(count), out)
        return out

    def stored_strip(self, rows: Ints) -> Array | None:
        """X[rows].T without a copy, if BLAS can read it where it lies."""
        stored = self._columns
        usable = stored.dtype == np.float64 and stored.flags.forc and rows[-1] - rows[0] == len(rows) - 1
        return stored[:, rows[0] : rows[-1] + 1] if usable else None

    def tile_width(self) -> int:
        """Row-major storage is read fast only in runs of several cache lines."""
        n = self.shape[0]
        return max(TILE // n, min(64, 2**20 // n) if self._by_rows else 0, 8)

    def view(self, weights: Floats, centred: bool, threads: Threads, scanned: bool = True) -> "DenseDesign":
        mean, variance = self.survey(weights, threads, scanned)
        return DenseDesign(self, weights, *centre_and_scale(self, mean, variance, centred), threads)

    def survey(self, weights: Floats, threads: Threads, scanned: bool) -> Floats:
        """Means and variances in one pass, which the first time also draws the sketch for all views."""
        n, p = self.shape
        mean, variance = both = np.empty((2, p))
        rows, shares, width = np.arange(n), weights / weights.sum(), self.tile_width()
        anchor = int(weights.argmax())
        sketch = empty_sketch(n, p, self._code_size()) if scanned and self.sketch is None else None
        zeros, ones, slots = np.zeros(width), np.ones(width), np.arange(width)

        def survey(part: slice) -> None:
            buffer = np.empty((width, n))
            for first in range(part.start, part.stop, width):
                columns = np.arange(first, min(first + width, part.stop))
                tile = buffer[: len(columns)]
                self.gather(rows, columns, zeros, ones, tile, slots)
                moments(tile, shares, anchor, mean[first:], variance[first:])
                if sketch is not None:
                    sketch.encode(tile, first)

        threads.cover(survey, p, max(TASK // n, width))
        self.sketch = self.sketch or sketch
        return both

    def _code_size(self) -> int:
        """Two bytes where one would leave many columns in doubt, judging by a few of them."""
        n, p = self.shape
        if n < 1000 or self._columns.itemsize == 1:
            return 1
        tile = self.tile(np.arange(n), np.arange(0, p, -(-p // 7)))
        trial = empty_sketch(n, len(tile), 1)
        with np.errstate(all="ignore"):
            trial.encode(tile, 0)
            return 2 if (trial.rounding > BLURRED * tile.std(axis=1)).mean() > 0.5 else 1

    def first_non_finite(self) -> tuple[int, int] | None:
        if self._columns.dtype.kind != "f":
            return None
        n, p = self.shape
        for part in slices(n, TASK // p):
            finite = np.isfinite(self._columns[:, part].T)
            if not finite.all():
                row, column = np.argwhere(~finite)[0]
                return part.start + int(row), int(column)
        return None


class DenseDesign(GatheredDesign):
    lanes = LANES

    def __init__(
        self, matrix: DenseMatrix, weights: Floats, centre: Floats, scale: Floats, threads: Threads
    ) -> None:
        super().__init__(weights, centre, scale, threads)
        self.matrix, self._tile_width = matrix, 4 * matrix.tile_width()

    def gather(self, columns: Ints, rows: slice, out: Floats, slots: Ints) -> None:
        self.matrix.gather(self.rows[rows], columns, self.centre[columns], self.gain[columns], out, slots)

    def scan(self, residuals: Floats) -> tuple[Floats, Floats]:
        sketch, n = self.matrix.sketch, self.matrix.shape[0]
        if sketch is None:
            return super().scan(residuals)
        quantized = empty_quantized(len(residuals), n)
        error = quantized.fill(residuals, self.rows, limits(sketch.codes).level)
        out = np.empty((len(quantized.lanes) * LANES, self.p))
        self.threads.cover(
            lambda part: sketch.estimate(quantized, self.centre, self.gain, part.start, part.stop, out),
            self.p,
            TASK // n,
        )
        return out[: len(residuals)], (sketch.rounding + error * sketch.norm) * self.gain

    def scan_cost(self) -> float:
        return self.p * (self.matrix.sketch.codes.itemsize if self.matrix.sketch else 1) / 8


@kernel
def gather_along(
    source: Array, rows: Ints, columns: Ints, centre: Floats, gain: Floats, out: Floats, slots: Ints
) -> None:
    """For column-major storage."""
    count = len(rows)
    unbroken = rows[count - 1] - rows[0] == count - 1
    for a in range(len(columns)):
        column, target, shift, factor = source[columns[a]], out[slots[a]], centre[a], gain[a]
        if unbroken:
            column = column[rows[0] :]
            for i in range(count):
                target[i] = (column[i] - shift) * factor
        else:
            for i in range(count):
                target[i] = (column[np.uint64(rows[i])] - shift) * factor


@kernel
def gather_across(
    source: Array, rows: Ints, columns: Ints, centre: Floats, gain: Floats, out: Floats, slots: Ints
) -> None:
    """For row-major storage: eight rows at a time, so that whole cache lines are written.

    The processor cannot guess addresses a row apart, so each visit asks for a row of the next eight.
    """
    last = len(rows) - 1
    scattered = columns[len(columns) - 1] - columns[0] != len(columns) - 1
    for start in range(0, last + 1, 8):
        strip = rows[start : start + 8]
        for a in range(len(columns)):
            j, target, shift, factor = np.uint64(columns[a]), out[slots[a], start:], centre[a], gain[a]
            if not scattered:
                prefetch(source, columns[a], rows[min(start + 8 + a % 8, last)])
            if len(strip) == 8:
                for i in range(8):
                    target[i] = (source[j, np.uint64(strip[i])] - shift) * factor
            else:
                for i in range(len(strip)):
                    target[i] = (source[j, np.uint64(strip[i])] - shift) * factor


@kernel
def moments(tile: Floats, shares: Floats, anchor: int, mean: Floats, variance: Floats) -> None:
    """Summing distances from one of its own values gives a constant column a variance of exactly 0."""
    for a in range(len(tile)):
        column, origin = tile[a], tile[a, anchor]
        distance = squares = 0.0
        for i in range(len(column)):
            distance += shares[i] * (column[i] - origin)
        centre = origin + distance
        for i in range(len(column)):
            squares += shares[i] * (column[i] - centre) ** 2 if shares[i] > 0 else 0.0
        mean[a], variance[a] = centre, squares
