"""An 8-bit or 16-bit copy of X, from which every column's score is estimated with a proven error.

A column is middle + spacing * code + rounding. By Cauchy-Schwarz, the rounding moves its product with a
residual by at most the product of their norms. Columns of 0, 1 and 2 have no rounding at all.
"""

from typing import NamedTuple

import numpy as np

from shrinkpath.arrays import Array, Floats, Ints, aligned_rows
from shrinkpath.designs.simd import LANES, WIDTH, code_dots, greater, lesser
from shrinkpath.jit import helper, record

FLOAT32_ROUNDING = 1e-6  # covers the sum of a dot product's lanes


class Limits(NamedTuple):
    """The largest code and level, and the most rows whose products then fit in `code_dots`' 32-bit sums."""

    code: int
    level: int
    rows: int


NARROW, WIDE = Limits(127, 32767, 4096), Limits(8191, 4095, 512)


@helper
def limits(codes: Array) -> Limits:
    return NARROW if codes.itemsize == 1 else WIDE


@record
class Sketch(NamedTuple):
    codes: Array
    middle: Floats
    spacing: Floats
    norm: Floats  # of spacing * code
    rounding: Floats  # its norm

    def encode(self, tile: Floats, first: int) -> None:
        largest = limits(self.codes).code
        for a in range(len(tile)):
            column, j = tile[a], first + a
            codes = self.codes[j]
            low, high = extent(column)
            # Beside fine codes it is the residual's rounding that counts, times a column's norm about this.
            middle = (low + high) / 2 if codes.itemsize == 1 else column.sum() / len(column)
            step = max(high - middle, middle - low) / largest
            inverse = 1 / step if step > 1e-300 else 0.0
            squares = lost = 0.0
            for i in range(len(column)):
                centred = column[i] - middle
                level = np.rint(centred * inverse)
                codes[i] = np.int32(level)
                squares += level**2
                lost += (centred - level * step) ** 2
            self.middle[j], self.spacing[j] = middle, step
            self.norm[j], self.rounding[j] = step * np.sqrt(squares), np.sqrt(lost)

    def estimate(
        self, residuals: "Quantized", centre: Floats, gain: Floats, start: int, stop: int, out: Floats
    ) -> None:
        levels, n, most = residuals.lanes, self.codes.shape[1], limits(self.codes).rows
        for group in range(len(levels)):
            lanes, at = levels[group], group * LANES
            for j in range(np.uint64(start), np.uint64(stop)):
                s0 = s1 = s2 = s3 = 0.0
                for row in range(0, n, most):
                    d0, d1, d2, d3 = code_dots(self.codes[j], lanes, row, min(row + most, n))
                    s0, s1, s2, s3 = s0 + d0, s1 + d1, s2 + d2, s3 + d3
                out[at, j], out[at + 1, j], out[at + 2, j], out[at + 3, j] = s0, s1, s2, s3
        step, middle, centre, gain = self.spacing[start:], self.middle[start:], centre[start:], gain[start:]
        for b in range(len(residuals.unit)):
            scores, unit, total = out[b, start:stop], residuals.unit[b], residuals.total[b]
            for j in range(len(scores)):
                scores[j] = (scores[j] * unit * step[j] + (middle[j] - centre[j]) * total) * gain[j]


@record
class Quantized(NamedTuple):
    """Residuals as 16-bit levels over all of X's rows, in groups of LANES."""

    lanes: Array
    unit: Floats
    total: Floats

    def fill(self, residuals: Floats, rows: Ints, largest: int) -> float:
        """Returns the largest relative error, in norm."""
        worst = 0.0
        for b in range(len(residuals)):
            residual, levels = residuals[b], self.lanes[b // LANES, b % LANES]
            low, high = extent(residual)
            unit = max(high, -low, 1e-300) / largest
            total, lost, squares = 0.0, 0.0, 1e-300
            for i in range(len(residual)):
                exact = residual[i] / unit
                levels[rows[i]] = level = np.rint(exact)
                total, lost, squares = total + residual[i], lost + (exact - level) ** 2, squares + exact**2
            self.unit[b], self.total[b], worst = unit, total, max(worst, lost / squares)
        return np.sqrt(worst) + FLOAT32_ROUNDING


def empty_sketch(n: int, p: int, size: int) -> Sketch:
    spare = -(-WIDTH // n)  # `code_dots` reads past the last column, also of a copy on another machine
    return Sketch(np.empty((p + spare, n), f"i{size}"), *np.empty((4, p)))


def empty_quantized(count: int, n: int) -> Quantized:
    groups = -(-count // LANES)
    lanes = aligned_rows(groups * LANES, n, np.int16).reshape(groups, LANES, -1)
    return Quantized(lanes, np.empty(count), np.empty(count))


@helper
def extent(column: Floats) -> tuple[float, float]:
    low = high = column[0]
    for i in range(len(column)):
        low, high = lesser(low, column[i]), greater(high, column[i])
    return low, high
