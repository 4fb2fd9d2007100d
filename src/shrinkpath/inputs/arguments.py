"""Arguments that have a value for each row or each column of X."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from numbers import Real
from typing import Any

import numpy as np

from shrinkpath import checks
from shrinkpath.arrays import Array, Floats, Ints, constant
from shrinkpath.designs.base import Matrix
from shrinkpath.designs.tasks import TaskMatrix
from shrinkpath.errors import InputError
from shrinkpath.naming import ABSENT, as_mapping

Sizes = int | list[int]  # the number of rows, or that of each task that has its own


def sizes_of(matrix: Matrix) -> Sizes:
    return (
        [part.shape[0] for part in matrix.parts] if isinstance(matrix, TaskMatrix) else int(matrix.shape[0])
    )


def task_of_rows(sizes: list[int]) -> Ints:
    return np.arange(len(sizes)).repeat(sizes)


def by_row(values: Any, name: str, matrix: Matrix, read: Callable[[Any, int], Array]) -> Array:
    return read_rows(values, name, sizes_of(matrix), read)


def read_rows(values: Any, name: str, sizes: Sizes, read: Callable[[Any, int], Array]) -> Array:
    """`read` takes an argument and its number of rows. Tasks with their own rows give one each."""
    if isinstance(sizes, int):
        return read(values, sizes)
    if values is None:
        return read(values, sum(sizes))
    if not isinstance(values, list | tuple) or len(values) != len(sizes):
        given = f"has {len(values)} entries" if isinstance(values, list | tuple) else "is no list"
        raise InputError(f"X is a list of {len(sizes)} tasks, and {name} {given}. Give one for each.")
    parts = []
    for k, (own, n) in enumerate(zip(values, sizes, strict=True)):
        with in_task(k):
            parts.append(read(own, n))
    if len({(part.shape[1:], part.dtype.kind in "biuf") for part in parts}) > 1:
        raise InputError(f"The tasks' {name} differ in kind. Each needs one value a row, of the same kind.")
    return np.concatenate(parts)


@contextmanager
def in_task(k: int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"task {k}: {error}") from None


def per_column(given: Any, name: str, matrix: Matrix, default: float, free: Sequence[int] = ()) -> Floats:
    """From nothing, one number, a number per column, or a mapping from some columns to numbers.

    The `free` columns get 0, unless they are given a number of their own.
    """
    p = matrix.shape[1]

    def usual(value: float) -> Floats:
        return np.where(np.isin(np.arange(p), free), 0.0, value) if free else constant(value, p)

    if given is None:
        return usual(default)
    index = checks.row_index(given)
    if index is not None and set(map(str, index)) == set(matrix.naming.given or ()):
        given = given.rename(index=str)  # columns that are named by numbers, such as gene IDs
    if (named := as_mapping(given)) is not None:
        entries = matrix.naming.entries(named, name)
        for key, value in named.items():
            if not isinstance(value, Real):
                raise InputError(f"{name} has {value!r} at column {key!r}, where a real number is needed.")
        values = np.where(entries == ABSENT, usual(default), np.array([*named.values(), 0.0])[entries])
    elif (array := checks.as_array(given, name)).ndim > 1:
        raise InputError(f"{name} has shape {array.shape}. It needs one value for each column.")
    else:
        values = checks.floats(array.reshape(-1), name, "column")
        values = values[matrix.naming.entries(values, name)] if array.ndim else usual(values[0])
    if np.isnan(values).any():
        raise InputError(f"{name} is NaN for {matrix.label(int(np.isnan(values).argmax()))}. Give a number.")
    return values
