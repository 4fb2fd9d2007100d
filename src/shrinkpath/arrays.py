"""Names for the array types that pass between the layers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]

EPSILON = float(np.finfo(np.float64).eps)
CACHE_LINE = 64


def aligned_rows(count: int, length: int, dtype: type = np.float64) -> Array:
    """Zeroed rows of at least `length`, each starting a cache line, so that no vector load straddles two."""
    row = -(-length * np.dtype(dtype).itemsize // CACHE_LINE) * CACHE_LINE
    row += CACHE_LINE * (row % 1024 == 0)  # rows a power of two apart would fight over the same cache sets
    raw = np.zeros(count * row + CACHE_LINE, np.uint8)
    start = -raw.__array_interface__["data"][0] % CACHE_LINE
    return raw[start : start + count * row].reshape(count, row).view(dtype)
