"""An 8-bit copy of X, from which every column's score is estimated with a proven error.

A column is middle + spacing * code + rounding. By Cauchy-Schwarz, the rounding moves its product with a
residual by at most the product of their norms. Columns of 0, 1 and 2 have no rounding at all.
"""

from typing import NamedTuple

import numpy as np

from shrinkpath.arrays import Array, Floats
from shrinkpath.designs.base import LANES
from shrinkpath.designs.simd import MAX_ROWS, WIDTH, code_dots
from shrinkpath.jit import finite_helper, record

FLOAT32_ROUNDING = 1e-6  # covers the sum of a dot product's lanes


@record
class Sketch(NamedTuple):
    codes: Array
    middle: Floats
    spacing: Floats
    norm: Floats  # of spacing * code
    rounding: Floats  # its norm

    def encode(self, tile: Floats, first: int) -> None:
        for a in range(len(tile)):
            column, j = tile[a], first + a
            codes = self.codes[j]
            low, high = extent(column)
            middle, step = (low + high) / 2, (high - low) / 254
            inverse = 1 / step if step > 0 else 0.0
            squares = lost = 0.0
            for i in range(len(column)):
                centred = column[i] - middle
                level = clamp(np.rint(centred * inverse))
                codes[i] = np.int32(level)
                squares += level**2
                lost += (centred - level * step) ** 2
            self.middle[j], self.spacing[j] = middle, step
            self.norm[j], self.rounding[j] = step * np.sqrt(squares), np.sqrt(lost)

    def estimate(
        self, residuals: "Quantized", centre: Floats, gain: Floats, start: int, stop: int, out: Floats
    ) -> None:
        levels, n = residuals.levels, self.codes.shape[1]
        for group in range(len(levels)):
            lanes, at = levels[group], group * LANES
            for j in range(start, stop):
                s0 = s1 = s2 = s3 = 0.0
                for row in range(0, n, MAX_ROWS):
                    d0, d1, d2, d3 = code_dots(self.codes[j], lanes, row, min(row + MAX_ROWS, n))
                    s0, s1, s2, s3 = s0 + d0, s1 + d1, s2 + d2, s3 + d3
                out[at, j], out[at + 1, j], out[at + 2, j], out[at + 3, j] = s0, s1, s2, s3
        step, middle, centre, gain = self.spacing[start:], self.middle[start:], centre[start:], gain[start:]
        for b in range(len(out)):
            scores, unit, total = out[b, start:stop], residuals.step[b], residuals.total[b]
            for j in range(len(scores)):
                scores[j] = (scores[j] * unit * step[j] + (middle[j] - centre[j]) * total) * gain[j]


class Quantized(NamedTuple):
    """Residuals as 16-bit levels."""

    levels: Array
    step: Floats
    total: Floats


def empty_sketch(n: int, p: int) -> Sketch:
    codes = np.empty(n * p + WIDTH, np.int8)  # `code_dots` reads past the last column
    return Sketch(codes[: n * p].reshape(p, n), *np.empty((4, p)))


def padded_length(n: int) -> int:
    return -(-n // WIDTH) * WIDTH


def quantize(residuals: Floats) -> tuple[Quantized, float]:
    """Interleaved residuals as levels, and the largest relative error of that, in norm."""
    step = np.abs(residuals).max(axis=2, keepdims=True) / 32767
    exact = residuals / np.where(step > 0, step, 1)
    levels = np.rint(exact)
    error = exact - levels
    share = np.sqrt((np.vecdot(error, error) / np.maximum(np.vecdot(exact, exact), 1)).max())
    quantized = Quantized(levels.astype(np.int16), step.ravel(), residuals.sum(axis=2).ravel())
    return quantized, float(share) + FLOAT32_ROUNDING


@finite_helper
def extent(column: Floats) -> tuple[float, float]:
    low = high = column[0]
    for i in range(len(column)):
        low = column[i] if column[i] < low else low
        high = column[i] if column[i] > high else high
    return low, high


@finite_helper
def clamp(level: float) -> float:
    """Rounding in a column's middle can push a level out of range when its spread is a few ulps."""
    return -127.0 if level < -127.0 else 127.0 if level > 127.0 else level
