"""Names for the array types that pass between the layers."""

import ctypes
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]

EPSILON = float(np.finfo(np.float64).eps)
CACHE_LINE = 64


def constant(value: float, length: int) -> Floats:
    """A read-only vector that takes no memory."""
    return np.ndarray(length, np.float64, np.float64(value).tobytes(), strides=(0,))


def is_constant(vector: Floats) -> bool:
    """Whether it was made by `constant`."""
    return vector.strides == (0,)


def aligned_rows(count: int, length: int, dtype: type = np.float64, make: Any = np.zeros) -> Array:
    """Rows of at least `length`, each starting a cache line, so that no vector load straddles two."""
    size = np.dtype(dtype).itemsize
    row = -(-length * size // CACHE_LINE) * CACHE_LINE
    row += CACHE_LINE * (row % 1024 == 0)  # rows a power of two apart would fight over the same cache sets
    raw = make(count * row + CACHE_LINE, np.uint8)
    start = -ctypes.addressof(ctypes.c_char.from_buffer(raw)) % CACHE_LINE
    return np.ndarray((count, row // size), dtype, raw, start)
