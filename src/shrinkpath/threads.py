"""One pool of threads per call. Work is cut the same way for any pool, so results do not depend on it."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from functools import cache
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

A = TypeVar("A")
B = TypeVar("B")


class Threads:
    """Runs independent tasks side by side, or in the calling thread when it has no pool."""

    def __init__(self, pool: ThreadPoolExecutor | None = None, count: int = 1) -> None:
        self._pool, self.count = pool, count
        self.board = np.zeros(8, np.int64)  # see crew.py

    def start(self, task: Callable[[], None]) -> None:
        assert self._pool
        self._pool.submit(task)

    def map(self, task: Callable[[A], B], items: Iterable[A]) -> Iterator[B]:
        items = list(items)
        return self._pool.map(task, items) if self._pool and len(items) > 1 else map(task, items)

    def cover(self, task: Callable[[slice], object], length: int, stride: int) -> None:
        """Calls `task` on consecutive slices of `range(length)`."""
        if 0 < length <= stride:
            task(slice(0, length))
        else:
            list(self.map(task, slices(length, stride)))


SERIAL = Threads()


def slices(length: int, stride: int) -> list[slice]:
    stride = max(stride, 1)
    return [slice(start, min(start + stride, length)) for start in range(0, length, stride)]


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def thread_pool(count: int | None) -> Iterator[Threads]:
    count = count or usable_cores()
    with _serial_blas, ThreadPoolExecutor(count, "shrinkpath") if count > 1 else nullcontext() as pool:
        yield Threads(pool, count)


@cache
def _blas() -> list[Any]:
    import scipy.linalg  # noqa: F401  (only loaded libraries can be limited)

    return ThreadpoolController().select(user_api="blas").lib_controllers


class _SerialBlas:
    """Holds BLAS to one thread from the start of the first concurrent fit to the end of the last."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._before = [library.get_num_threads() for library in _blas()]
                for library in _blas():
                    library.set_num_threads(1)
            self._users += 1

    def __exit__(self, *error: Any) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                for library, count in zip(_blas(), self._before, strict=True):
                    library.set_num_threads(count)


_serial_blas = _SerialBlas()
