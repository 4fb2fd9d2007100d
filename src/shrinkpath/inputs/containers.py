"""What other libraries hold X in, as an array or a frame. They are known by their attributes."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from shrinkpath import checks
from shrinkpath.designs.base import Source
from shrinkpath.errors import InputError
from shrinkpath.inputs.frames import is_frame, own_names

ARROW_INDEX = re.compile(r"__index_level_\d+__")  # what Arrow calls the index of a pandas frame

Names = tuple[str, ...]


def unwrapped(X: Any) -> tuple[Any, Names | None]:
    """A pandas or Polars frame, a dict of columns or an array, and any names of its columns."""
    if is_frame(X):
        return X, own_names(X)
    if isinstance(X, Source) or hasattr(type(X), "collect"):  # a lazy frame, which is refused
        return X, None
    if (columns := _as_columns(X)) is not None:
        return columns, tuple(columns)
    if hasattr(X, "var_names"):  # AnnData
        return X.X, tuple(map(str, X.var_names))
    if hasattr(X, "indexes") and len(X.dims) == 2:  # xarray
        names = X.indexes.get(X.dims[1])
        return X.data, None if names is None else tuple(map(str, names))
    if not hasattr(X, "columns") or getattr(X, "ndim", 2) != 2:
        return X, None
    if hasattr(X, "compute"):  # Dask
        return unwrapped(X.compute())
    if hasattr(X, "__arrow_c_stream__"):
        import polars

        frame = polars.DataFrame(X)
        return unwrapped(frame.drop([name for name in frame.columns if ARROW_INDEX.fullmatch(name)]))
    if hasattr(X, "__array__") or not hasattr(X, "__getitem__"):
        return checks.as_array(X, "X"), tuple(map(str, X.columns))
    return unwrapped({name: X[name] for name in X.columns})


def _as_columns(X: Any) -> dict[str, Any] | None:
    """Of a mapping or a structured array. A sparse matrix in the DOK format is a dict too."""
    if isinstance(X, Mapping) and not hasattr(X, "tocsc"):
        return {str(name): column for name, column in X.items()}
    fields = getattr(getattr(X, "dtype", None), "names", None)
    return {name: X[name] for name in fields} if fields else None


def as_frame(columns: dict[str, Any], wanted: Collection[str] | None = None) -> Any:
    """Only the `wanted` columns are looked at, but for one that gives the number of rows."""
    import polars

    names = [name for name in columns if wanted is None or name in wanted] or list(columns)[:1]
    arrays = {name: checks.as_array(columns[name], f"X's column {name!r}") for name in names}
    if len(shapes := {array.shape for array in arrays.values()}) != 1 or len(shapes.pop()) != 1:
        raise InputError("X has columns that are not vectors of one length. Each needs a value for each row.")
    return polars.DataFrame(
        [polars.Series(name, _cells(array), strict=False) for name, array in arrays.items()]
    )


def _cells(column: Any) -> Any:
    """As Polars takes them. Among text, it would take NaN for a word."""
    if column.dtype.kind in "biuf":
        return column.astype(column.dtype.newbyteorder("="), copy=False)
    cells = (column.astype(str) if column.dtype.kind == "S" else column).tolist()
    return [None if isinstance(cell, float) and cell != cell else cell for cell in cells]
