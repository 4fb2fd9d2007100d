"""exp and log1p as polynomials, good to a few ulps. A loop that calls the C library's cannot vectorize."""

import math

import numpy as np

from shrinkpath.jit import ordered_helper

LN2_HIGH, LN2_LOW = (
    6.93147180369123816490e-01,
    1.90821492927058770002e-10,
)  # ln 2, split so that k * HIGH is exact
EXP_SERIES = np.array([1 / math.factorial(k) for k in range(13, -1, -1)])
ATANH_SERIES = 1 / np.arange(33, 0, -2)


@ordered_helper
def exp_negative(x: float) -> float:
    """exp(-x) for x >= 0, and no less than exp(-700)."""
    x = 700.0 if x > 700.0 else x
    k = np.rint(x * (1 / math.log(2)))
    rest = (k * LN2_HIGH - x) + k * LN2_LOW
    total = 0.0
    for i in range(len(EXP_SERIES)):
        total = total * rest + EXP_SERIES[i]
    return total * np.int64((1023 - np.int64(np.int32(k))) << 52).view(np.float64)


@ordered_helper
def log1p_unit(x: float) -> float:
    """log(1 + x) for x from 0 to 1."""
    ratio = x / (2 + x)
    square, total = ratio * ratio, 0.0
    for i in range(len(ATANH_SERIES)):
        total = total * square + ATANH_SERIES[i]
    return 2 * ratio * total
