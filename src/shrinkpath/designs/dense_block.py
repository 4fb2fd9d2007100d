"""The working set of a dense design: one contiguous float64 row per column."""

from typing import NamedTuple

import numpy as np

from shrinkpath.arrays import Array, Floats, Ints, aligned_rows
from shrinkpath.crew import share
from shrinkpath.designs.base import CROSS_ROWS
from shrinkpath.jit import copy, helper, inlined, kernel, record

STRIP = 1024  # rows per strip of a cross product: its operands then stay in the nearest caches
SPARE = 2**22  # entries up to which a shelf doubles
SHARED = 2**15  # entries worth handing to a thread that is already waiting


@record
class DenseBlock(NamedTuple):
    """See `Block`. Loops take four columns at a time, repeating the last one to fill the final four."""

    values: Array
    scratch: Array
    board: Ints

    def four(self, columns: Ints, at: int) -> tuple[Floats, Floats, Floats, Floats]:
        values, last = self.values, len(columns) - 1
        return (
            values[columns[at]],
            values[columns[min(at + 1, last)]],
            values[columns[min(at + 2, last)]],
            values[columns[min(at + 3, last)]],
        )

    def combine(self, columns: Ints, amounts: Floats, out: Floats) -> None:
        least = 64 * (SHARED // (64 * len(columns) + 1) + 1)
        share(self.board, combine_rows, (self, columns, amounts, out), len(out), least)

    def correlate(self, columns: Ints, vector: Floats, out: Floats) -> None:
        least = 4 * (SHARED // (4 * len(vector)) + 1)
        share(self.board, correlate_columns, (self, columns, vector, out), len(columns), least)

    def cross(self, left: Ints, right: Ints, weights: Floats, out: Array) -> None:
        for first in range(0, len(weights), STRIP):
            strip = weights[first : first + STRIP]
            for a in range(len(left)):
                column, weighted = self.values[left[a], first:], self.scratch[a]
                for i in range(len(strip)):
                    weighted[i] = strip[i] * column[i]
            share(self.board, cross_strip, (self, len(left), right, first, len(strip), out), len(right), 32)

    def expand(self, column: int, out: Floats) -> None:
        stored = self.values[column]
        for i in range(len(out)):
            out[i] = stored[i]

    def output_of(self, column: int) -> int:
        return 0

    def shift(self, column: int) -> float:
        return 0.0

    @inlined
    def stored_dot(self, column: int, vector: Floats) -> float:
        stored, total = self.values[column], self.values.dtype.type(0)
        for i in range(len(vector)):
            total += stored[i] * vector[i]
        return total

    @inlined
    def stored_add(self, column: int, amount: float, weights: Floats, out: Floats) -> None:
        stored = self.values[column]
        for i in range(len(out)):
            out[i] += amount * weights[i] * stored[i]

    def stored_dots(self, columns: Ints, vector: Array, out: Array) -> None:
        whole = len(columns) - (len(columns) % 4 == 1)
        correlate_columns(0, whole, self, columns, vector, out)
        if whole < len(columns):
            out[whole] = self.stored_dot(columns[whole], vector)

    def stored_adds(self, columns: Ints, amounts: Array, weights: Array, out: Array) -> None:
        whole = len(columns) - len(columns) % 4
        for at in range(0, whole, 4):
            u0, u1, u2, u3 = self.four(columns, at)
            a0, a1, a2, a3 = amounts[at], amounts[at + 1], amounts[at + 2], amounts[at + 3]
            for i in range(len(out) if a0 or a1 or a2 or a3 else 0):
                out[i] += weights[i] * (a0 * u0[i] + a1 * u1[i] + a2 * u2[i] + a3 * u3[i])
        for at in range(whole, len(columns)):
            self.stored_add(columns[at], amounts[at], weights, out)

    def stored_moments(self, column: int, weights: Floats) -> tuple[float, float]:
        stored = self.values[column]
        first = second = stored.dtype.type(0)
        for i in range(len(weights)):
            first += weights[i] * stored[i]
            second += weights[i] * stored[i] * stored[i]
        return first, second


@helper
def combine_rows(
    start: int, stop: int, block: DenseBlock, columns: Ints, amounts: Floats, out: Floats
) -> None:
    count, out = len(columns), out[start:stop]
    for i in range(len(out)):
        out[i] = 0.0
    for at in range(0, count, 4):
        u0, u1, u2, u3 = block.four(columns, at)
        u0, u1, u2, u3 = u0[start:], u1[start:], u2[start:], u3[start:]
        a0 = amounts[at]
        a1 = amounts[at + 1] if at + 1 < count else 0.0
        a2 = amounts[at + 2] if at + 2 < count else 0.0
        a3 = amounts[at + 3] if at + 3 < count else 0.0
        for i in range(len(out)):
            out[i] += a0 * u0[i] + a1 * u1[i] + a2 * u2[i] + a3 * u3[i]


@helper
def correlate_columns(
    start: int, stop: int, block: DenseBlock, columns: Ints, vector: Array, out: Array
) -> None:
    columns, last = columns[:stop], stop - 1
    for at in range(start, stop, 4):
        u0, u1, u2, u3 = block.four(columns, at)
        s0 = s1 = s2 = s3 = u0.dtype.type(0)
        for i in range(len(vector)):
            s0 += u0[i] * vector[i]
            s1 += u1[i] * vector[i]
            s2 += u2[i] * vector[i]
            s3 += u3[i] * vector[i]
        out[min(at + 3, last)], out[min(at + 2, last)], out[min(at + 1, last)], out[at] = s3, s2, s1, s0


@helper
def cross_strip(
    start: int, stop: int, block: DenseBlock, count: int, right: Ints, first: int, rows: int, out: Array
) -> None:
    """In tiles of 3 x 4, which fill the vector registers. BLAS spends most of a thin product packing."""
    for b in range(start, stop, 4):
        u0, u1, u2, u3 = block.four(right, b)
        u0, u1, u2, u3 = u0[first:], u1[first:], u2[first:], u3[first:]
        for a in range(0, count, 3):
            v0, v1, v2 = block.scratch[a], block.scratch[a + 1], block.scratch[a + 2]
            s00 = s01 = s02 = s03 = s10 = s11 = s12 = s13 = s20 = s21 = s22 = s23 = u0.dtype.type(0)
            for i in range(rows):
                x, y, z = v0[i], v1[i], v2[i]
                s00, s10, s20 = s00 + x * u0[i], s10 + y * u0[i], s20 + z * u0[i]
                s01, s11, s21 = s01 + x * u1[i], s11 + y * u1[i], s21 + z * u1[i]
                s02, s12, s22 = s02 + x * u2[i], s12 + y * u2[i], s22 + z * u2[i]
                s03, s13, s23 = s03 + x * u3[i], s13 + y * u3[i], s23 + z * u3[i]
            tile = s00, s01, s02, s03, s10, s11, s12, s13, s20, s21, s22, s23
            for c in range(min(3, count - a)):
                for d in range(min(4, stop - b)):
                    out[a + c, b + d] = tile[4 * c + d] + (out[a + c, b + d] if first else 0.0)


class Shelf:
    """The storage of a design's blocks, so that only the columns whose place has changed are copied."""

    def __init__(self, n: int, board: Ints) -> None:
        self._n, self._board, self._held = n, board, np.empty(0, np.int64)
        self._values, self._scratch = aligned_rows(1, n) + 1, aligned_rows(CROSS_ROWS, min(n, STRIP))
        self._rough, self._rounded = aligned_rows(0, n, np.float32), self._held

    def arrange(self, columns: Ints) -> tuple[Ints, DenseBlock]:
        """The a for which the caller must write columns[a] to row a + 1 of the block, and that block."""
        used, needed = min(len(self._held), len(columns)), len(columns)
        if needed >= len(self._values):
            spare = max(used // 2, min(used, SPARE // self._n))
            larger = aligned_rows(1 + max(needed, used + spare, 2**16 // self._n), self._n, make=np.empty)
            larger[: used + 1], self._values = self._values[: used + 1], larger
        new, self._held = _changed(self._held, columns), columns.copy()
        return new, DenseBlock(self._values, self._scratch, self._board)

    def missing(self, columns: Ints) -> Ints:
        """Those that `arrange` would ask for."""
        return columns[_changed(self._held, columns)]

    def rough(self) -> DenseBlock:
        """The last block in single precision. Rows end in zeros, so whole `aligned_rows` serve as vectors."""
        if len(self._rough) <= len(self._held):
            self._rough, self._rounded = aligned_rows(len(self._values), self._n, np.float32), self._held[:0]
            self._rough[0, : self._n] = 1
        round_rows(self._values, _changed(self._rounded, self._held) + 1, self._n, self._rough)
        self._rounded = self._held
        return DenseBlock(self._rough, self._scratch.view(np.float32), self._board)


def _changed(held: Ints, columns: Ints) -> Ints:
    used = min(len(held), len(columns))
    return np.concatenate([(columns[:used] != held[:used]).nonzero()[0], np.arange(used, len(columns))])


@kernel
def round_rows(values: Floats, rows: Ints, length: int, out: Array) -> None:
    for row in rows:
        copy(values[row, :length], out[row])
