"""A pandas or Polars frame as one array, with dummies in the place of each categorical column."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from shrinkpath.arrays import Array
from shrinkpath.checks import as_array, listing
from shrinkpath.designs.base import Matrix
from shrinkpath.designs.dense import DenseMatrix
from shrinkpath.errors import InputError
from shrinkpath.inputs.cells import Cells, is_text, unusable
from shrinkpath.memory import fits_in_memory
from shrinkpath.naming import Levels, Naming, dummies


def is_frame(X: Any) -> bool:
    """Of pandas or of a library that imitates it, or of Polars."""
    has_rows = hasattr(type(X), "iloc") or hasattr(type(X), "get_columns")
    return has_rows and hasattr(type(X), "columns") and hasattr(X, "to_numpy")


def own_names(frame: Any) -> tuple[str, ...]:
    """They may repeat."""
    if not hasattr(frame, "iloc"):
        return tuple(frame.columns)
    plain = frame.columns.inferred_type == "string" and not frame.columns.hasnans
    return tuple(frame.columns.tolist() if plain else map(str, frame.columns))


def column_names(X: Any) -> tuple[str, ...] | None:
    """The names of a pandas or Polars frame's columns; None for anything else."""
    if not is_frame(X):
        return None
    names = own_names(X)
    unique = not hasattr(X, "iloc") or (X.columns.inferred_type == "string" and X.columns.is_unique)
    return names if unique else distinct(names, "X")


def name_in(X: Any, series: Any) -> str | None:
    """The name of a series that is a column of the frame X. The log of one has its name too."""
    name = getattr(series, "name", None)
    if not (isinstance(name, str) and is_frame(X) and name in X.columns):
        return None
    return name if np.array_equal(as_array(X[name], "X"), as_array(series, name)) else None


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
    if len(place) < len(names):
        distinct(filter(set(wanted).__contains__, names), of)
    return [place[name] for name in wanted]


def select(frame: Any, wanted: Sequence[str], owner: str, of: str = "X") -> Any:
    names = own_names(frame)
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

    def matrix(self, levels: Levels) -> Matrix:
        """The columns that have `levels` are encoded, whatever their dtype. All others must be numbers."""
        sparse = [j for j in _sparse_columns(self._frame) if self.names[j] not in levels]
        return self._sparse(sparse, levels) if 2 * len(sparse) >= len(self.names) else self._dense(levels)

    def _sparse(self, places: list[int], levels: Levels) -> Matrix:
        """Any columns at other places join those that are sparse."""
        import scipy.sparse  # slow to import

        from shrinkpath.designs.sparse import SparseMatrix

        values = _columns(self._frame, places).sparse.to_coo()
        if len(places) == len(self.names):
            return SparseMatrix(values, self.names)
        others = np.delete(np.arange(len(self.names)), places)
        dense = Frame(_columns(self._frame, others.tolist()))._dense(levels)
        order = np.append(places, others[dense.naming.origin]).argsort(kind="stable")
        names = [*(self.names[j] for j in places), *(dense.names or ())]
        matrix = SparseMatrix(
            scipy.sparse.hstack([values, scipy.sparse.coo_array(dense.values)], "csc")[:, order],
            distinct((names[j] for j in order), "X, with its dummies,"),
        )
        matrix.levels = dense.levels
        return matrix

    def _dense(self, levels: Levels) -> DenseMatrix:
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


def _sparse_columns(frame: Any) -> list[int]:
    """The places of pandas' sparse columns of numbers, unless what they leave out is other than 0."""
    dtypes = frame.dtypes.tolist() if hasattr(frame, "iloc") else []
    sparse = {each for each in set(dtypes) if getattr(each, "fill_value", None) == 0 and _is_number(each)}
    return [j for j, dtype in enumerate(dtypes) if dtype in sparse] if sparse else []


def _numbers(frame: Any) -> Array:
    """In the narrowest dtype that holds all the columns, and without a copy where they share one array."""
    if hasattr(frame, "iloc"):
        dtypes = set(frame.dtypes.tolist())
        if all(isinstance(dtype, np.dtype) for dtype in dtypes):
            return frame.to_numpy(np.result_type(*dtypes))
        return frame.to_numpy(np.float64, na_value=np.nan)
    from polars.exceptions import PanicException, PolarsError

    with suppress(PolarsError, PanicException):  # NumPy has no 128-bit integers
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
