"""A pandas or Polars frame as one array, with dummies in the place of each categorical column."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from shrinkpath.arrays import Array
from shrinkpath.checks import listing
from shrinkpath.designs.dense import DenseMatrix
from shrinkpath.errors import InputError
from shrinkpath.inputs.cells import Cells, is_text, unusable
from shrinkpath.memory import fits_in_memory
from shrinkpath.naming import Levels, Naming, dummies


def is_frame(X: Any) -> bool:
    return hasattr(type(X), "columns") and hasattr(X, "to_numpy")


def column_names(X: Any) -> tuple[str, ...] | None:
    """The names of a pandas or Polars frame's columns; None for anything else."""
    if not is_frame(X):
        return None
    if not hasattr(X, "iloc"):
        return tuple(X.columns)
    plain = X.columns.inferred_type == "string" and X.columns.is_unique and not X.columns.hasnans
    return tuple(X.columns.tolist()) if plain else distinct(X.columns, "X")


def distinct(given: Iterable[Any], name: str) -> tuple[str, ...]:
    names = tuple(map(str, given))
    if len(set(names)) < len(names):
        repeated = [key for key, count in Counter(names).items() if count > 1]
        raise InputError(f"{name} has duplicate column names: {listing(repeated)}. Rename them.")
    return names


def places_of(wanted: Sequence[str], names: Sequence[str], owner: str, of: str = "X") -> list[int]:
    place = {name: j for j, name in enumerate(names)}
    if missing := [name for name in wanted if name not in place]:
        raise InputError(f"{of} lacks columns that {owner}: {listing(missing)}.")
    return [place[name] for name in wanted]


def select(frame: Any, wanted: Sequence[str], owner: str, of: str = "X") -> Any:
    names = column_names(frame) or ()
    return frame if names == tuple(wanted) else _columns(frame, places_of(wanted, names, owner, of))


class Frame:
    """The `wanted` columns in their order, or all. `texts` has those whose dtype is not a number's."""

    def __init__(self, frame: Any, wanted: Sequence[str] | None = None, owner: str = "") -> None:
        if wanted is None:
            self.names = column_names(frame) or ()
        else:
            frame, self.names = select(frame, wanted, owner), tuple(wanted)
        require_shape(frame.shape)
        self._frame = frame
        self.texts: dict[str, Cells] = {}
        for j, dtype in _not_numbers(frame):
            if not is_text(dtype):
                raise unusable(self.names[j], dtype)
            self.texts[self.names[j]] = Cells.of(_columns(frame, j), self.names[j])

    def categoricals(self) -> list[Cells]:
        """The columns that a fit encodes. Text that is more likely a mistake is refused."""
        found = [cells for cells in self.texts.values() if not cells.is_numeric]
        for cells in found:
            cells.require_categorical()
        return found

    def cells(self, name: str) -> Cells:
        return self.texts.get(name) or Cells.of(_columns(self._frame, self.names.index(name)), name)

    def matrix(self, levels: Levels) -> DenseMatrix:
        """The columns that have `levels` are encoded, whatever their dtype. All others must be numbers."""
        if not self.texts and not levels:
            return DenseMatrix(_numbers(self._frame), self.names)
        levels = {name: levels[name] for name in self.names if name in levels}
        runs = (dummies(name, levels[name]) if name in levels else [name] for name in self.names)
        names = distinct((name for run in runs for name in run), "X, with its dummies,")
        matrix = DenseMatrix(self._encoded(Naming(len(names), names, levels)), names)
        matrix.levels = levels
        return matrix

    def _encoded(self, naming: Naming) -> Array:
        n, starts = len(self._frame), naming.origin.searchsorted(np.arange(naming.count))
        plain = [j for j, name in enumerate(self.names) if not (name in self.texts or name in naming.levels)]
        numbers = _numbers(_columns(self._frame, plain)) if plain else np.empty((n, 0), np.float32)
        dtype = np.result_type(numbers, np.float64 if self.texts.keys() - naming.levels else np.float32)
        if not fits_in_memory(size := n * naming.width * dtype.itemsize) and naming.width > 2 * naming.count:
            raise InputError(
                f"X would take {size / 1e9:,.0f} GB with its dummies, in {naming.width:,} columns. Drop the "
                "columns with the most levels, or encode them yourself in a sparse matrix."
            )
        out = np.empty((n, naming.width), dtype, order="F")
        out[:, starts[plain]] = numbers
        for name, start in zip(self.names, starts.tolist(), strict=True):
            if name in naming.levels:
                levels, span = naming.levels[name], naming.spans[name]
                places = self.cells(name).places(levels)
                own = out[:, start : start + len(span)]
                own.T[:] = np.arange(len(levels))[-len(span) :, None] == places
                own[places < 0] = np.nan
            elif name in self.texts:
                out[:, start] = self.texts[name].numbers()
        return out


def require_shape(shape: tuple[int, ...]) -> None:
    if not shape:
        raise InputError("X must be an array, a sparse matrix or a frame. Collect a lazy frame first.")
    if len(shape) == 1:
        raise InputError(
            f"X has shape {shape}, and needs two axes: rows (samples) and columns (features). For one row "
            "use X[[i]] or X.iloc[[i]], and for one column X[:, [j]] or X[[name]]."
        )
    if len(shape) != 2 or 0 in shape:
        raise InputError(
            f"X has shape {shape}. It needs at least one row (a sample) and one column (a feature)."
        )


def _columns(frame: Any, places: int | list[int]) -> Any:
    return getattr(frame, "iloc", frame)[:, places]


def _numbers(frame: Any) -> Array:
    """In the narrowest dtype that holds all the columns, and without a copy where they share one array."""
    if hasattr(frame, "iloc"):
        dtypes = set(frame.dtypes.tolist())
        if all(isinstance(dtype, np.dtype) for dtype in dtypes):
            return frame.to_numpy(np.result_type(*dtypes))
        return frame.to_numpy(np.float64, na_value=np.nan)
    from polars.exceptions import PolarsError

    with suppress(PolarsError):  # NumPy has no 128-bit integers
        if (values := frame.to_numpy()).dtype != object:
            return values
    try:
        return frame.cast(float).to_numpy()
    except PolarsError as error:
        raise InputError(f"X has a column that does not hold plain numbers ({error}). Convert it.") from None


def _not_numbers(frame: Any) -> list[tuple[int, Any]]:
    """The places and dtypes of such columns. Polars hands over a row far sooner than its dtypes."""
    if not hasattr(frame, "iloc") and set(map(type, frame.row(0))) <= {float, int, bool}:
        return []
    dtypes = frame.dtypes.tolist() if hasattr(frame, "iloc") else frame.dtypes
    others = {dtype for dtype in set(dtypes) if not _is_number(dtype)}
    return [(j, dtype) for j, dtype in enumerate(dtypes) if dtype in others] if others else []


def _is_number(dtype: Any) -> bool:
    if hasattr(dtype, "is_numeric"):
        return dtype.is_numeric() or dtype.to_python() in (bool, type(None))
    return dtype.kind in "biuf"
