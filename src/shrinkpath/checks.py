"""Turns arguments into clean values, or into an InputError that says what to change."""

import math
from collections.abc import Collection, Sequence
from datetime import date
from decimal import Decimal
from itertools import combinations
from numbers import Integral, Real
from typing import Any
from unicodedata import normalize

import numpy as np

from shrinkpath.arrays import Array, Flags, Floats
from shrinkpath.errors import InputError
from shrinkpath.indexes import disagree

LARGEST = 1e150  # squares must stay finite
NUMBERS = (Real, Decimal, np.bool_)
FIRST_ACCENT = 0x300  # text of lower code points can be stored in only one way


def listing(values: Sequence[Any], most: int = 8) -> str:
    rest = f" and {len(values) - most:,} more" if len(values) > most else ""
    return ", ".join(map(repr, values[:most])) + rest


def refuse_first(bad: Flags, message: str) -> None:
    """Raises `message`, with the first bad position in its braces."""
    if bad.any():
        raise InputError(message.format(f"{bad.argmax()} (counting from 0)"))


def choice(value: Any, name: str, options: Collection[str]) -> str:
    if not isinstance(value, str) or value not in options:
        raise InputError(f"{name} is {value!r}. Choose from {listing(list(options), len(options))}.")
    return value


def flag(value: Any, name: str) -> bool:
    if not isinstance(value, Integral | np.bool_) or value not in (0, 1):
        raise InputError(f"{name} must be True or False, not {value!r}.")
    return bool(value)


def whole(value: Any, name: str, least: int, most: float = math.inf) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not least <= int(value) <= most:
        limits = f"of at least {least}" if most == math.inf else f"from {least} to {most}"
        raise InputError(f"{name} must be a whole number {limits}, not {value!r}.")
    return int(value)


def between(value: Any, name: str, low: float, high: float, ends: str = "[]") -> float:
    """A number in an interval, whose `ends` are written as in mathematics."""
    value = value.item() if isinstance(value, np.ndarray) and value.ndim == 0 else value
    number = float(value) if isinstance(value, Real) else math.nan
    above = low <= number if ends[0] == "[" else low < number
    below = number <= high if ends[1] == "]" else number < high
    if not (above and below):
        raise InputError(f"{name} must be a number in {ends[0]}{low:g}, {high:g}{ends[1]}, not {value!r}.")
    return number


def require_array_like(values: Any, name: str) -> None:
    """NumPy would take any other object that has items apart cell by cell, which may never end."""
    protocols = ("__array__", "__array_interface__", "__array_struct__")
    known = isinstance(values, Sequence) or any(hasattr(values, each) for each in protocols)
    if not known and hasattr(values, "__getitem__"):
        raise InputError(f"{name} is of type {type(values).__name__}. Convert it to an array or a frame.")


def as_array(values: Any, name: str) -> Array:
    require_array_like(values, name)
    if np.ma.is_masked(values):
        place = np.argwhere(np.ma.getmaskarray(values))[0]
        where = ", ".join(f"{axis} {at}" for axis, at in zip(("row", "column"), place, strict=False))
        raise InputError(f"{name} has a masked value at {where}. Fill it in, or drop the row.")
    if type(getattr(values, "dtype", None)).__name__.endswith("Int128"):  # of Polars. NumPy has none
        values = values.cast(float)
    try:
        return np.asarray(values)
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"{name} is not a rectangular array: {error}") from error


def per_row(values: Any, name: str, n: int, several: bool = False, of: str = "X") -> Array:
    """A vector or, if `several` are allowed and given, a matrix."""
    array = as_array(values, name)
    if several and array.ndim == 2 and len(array) == n and array.shape[1] > 1:
        return array
    if array.shape not in ((n,), (n, 1)):
        raise InputError(
            f"{name} has shape {array.shape}. It needs one value for each of the {n} rows of {of}."
        )
    return array.reshape(n)


def row_index(values: Any) -> Any:
    """The pandas index of the rows, for whatever has one: also Dask, AnnData, xarray and a `Survival`."""
    if hasattr(values, "_meta") and hasattr(values, "index"):
        return values.index.compute()
    if hasattr(values, "iloc"):
        return values.index
    if hasattr(values, "indexes") and isinstance(values.dims, tuple) and values.dims:
        return values.indexes.get(values.dims[0])
    return getattr(values, "obs_names", getattr(values, "_row_index", None))


def require_same_order(X: Any, of: str = "X", **by_row: Any) -> None:
    """Rows go by position, which is wrong where the indexes of any two of the arguments say otherwise.

    An X that knows its samples in another way checks them itself, in a method `require_order`.
    """
    given = {name: values for name, values in by_row.items() if values is not None}
    if hasattr(type(X), "require_order"):
        for name, values in given.items():
            X.require_order(name, values)
    if isinstance(X, list | tuple) and X and hasattr(X[0], "ndim") and X[0].ndim == 2:
        for k, own in enumerate(X):
            tasks = {
                name: each[k]
                for name, each in given.items()
                if isinstance(each, list | tuple) and k < len(each)
            }
            require_same_order(own, of, **tasks)
    indexes = {name: row_index(values) for name, values in ({of: X} | given if given else {}).items()}
    for (first, ours), (name, theirs) in combinations(indexes.items(), 2):
        if disagree(ours, theirs):
            raise InputError(
                f"{name} has the index of {first} in another order, or with other rows, and rows are paired "
                f"by position. Take both from the same frame, or reorder it with .loc[{first}.index]. If the "
                f"positions are right, pass {name}.to_numpy()."
            )


def floats(values: Array, name: str, unit: str = "row") -> Floats:
    """A float64 copy of a vector. Text is refused, even where it spells a number."""
    if values.dtype.kind not in "biuf":
        for at, value in enumerate(values.tolist()):
            if not isinstance(value, NUMBERS):
                raise InputError(f"{name} has {value!r} at {unit} {at}, where a real number is needed.")
    return values.astype(np.float64)


def numbers(values: Array, name: str, unit: str = "row") -> Floats:
    """As `floats`, and all finite. A matrix is checked column by column."""
    if values.ndim == 2:
        return np.column_stack(
            [numbers(column, f"column {k} of {name}") for k, column in enumerate(values.T)]
        )
    array = floats(values, name, unit)
    refuse_first(~np.isfinite(array), f"{name} is missing or infinite at {unit} {{}}. Fill it in or drop it.")
    refuse_first(abs(array) > LARGEST, f"{name} is too large to square at {unit} {{}}. Change its units.")
    return array


def labels(values: Array, name: str) -> Array:
    """A vector of text, truth values or finite numbers, all of one kind. Each text is stored in one way."""
    if values.dtype.kind in "OT":
        items = [str(item) if isinstance(item, date) and item == item else item for item in values.tolist()]
        text = np.array([isinstance(item, str) for item in items])
        present = [isinstance(item, NUMBERS) and item == item for item in items] | text
        refuse_first(~present, f"{name} has no usable label at row {{}}. Fill it in or drop the row.")
        refuse_first(text != text[0], f"{name} mixes text and numbers, from row {{}}. Use one kind.")
        values = np.array([float(item) if isinstance(item, Decimal) else item for item in items])
    if values.dtype.kind in "fc":
        numbers(values, name)
    if values.dtype.kind == "U":
        refuse_first(np.char.strip(values) == "", f"{name} is blank at row {{}}. Fill it in or drop the row.")
        if np.ascontiguousarray(values).view(np.uint32).max(initial=0) >= FIRST_ACCENT:
            distinct, places = np.unique(values, return_inverse=True)
            spelling = {composed(text): text for text in distinct.tolist()}
            return np.array([spelling[composed(text)] for text in distinct.tolist()])[places]
    return values


def composed(label: Any) -> Any:
    """Text with each accent in one character with its letter. It can also be stored as one of its own."""
    return normalize("NFC", label) if isinstance(label, str) else label


def place_among(label: Any, known: Sequence[Any]) -> int | None:
    """Where a label is among the known ones, however its accents are stored."""
    return next((k for k, own in enumerate(known) if composed(own) == composed(label)), None)


def row_weights(weights: Any, n: int) -> Floats:
    """Weights scaled to a largest of 1."""
    array = unscaled_weights(weights, n)
    return array / array.max()


def unscaled_weights(weights: Any, n: int) -> Floats:
    if weights is None:
        return np.ones(n)
    array = numbers(per_row(weights, "weights", n), "weights")
    refuse_first(array < 0, "weights is negative at row {}. Use 0 to leave a row out.")
    if not array.any():
        raise InputError("weights are all 0. Give at least one row a positive weight.")
    return array


def row_offset(offset: Any, shape: tuple[int, ...]) -> Floats:
    """For a y of this shape. One offset per row serves all of several responses."""
    if offset is None:
        return np.zeros(shape)
    given = np.full(shape[0], offset) if np.isscalar(offset) else offset
    array = numbers(per_row(given, "offset", shape[0], several=len(shape) == 2), "offset")
    if array.ndim == 2 and array.shape != shape:
        raise InputError(f"offset has shape {array.shape}, and y has shape {shape}.")
    return array if array.shape == shape else np.repeat(array[:, None], shape[1], axis=1)
