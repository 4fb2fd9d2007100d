"""A pandas or Polars frame as a `Table`, read as the same table would be from a file."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from shrinkpath.checks import listing
from shrinkpath.data.tables.spelling import MISSING
from shrinkpath.data.tables.table import ROW_NAMES, Table, as_text, table_of
from shrinkpath.errors import InputError
from shrinkpath.inputs.frames import distinct


def frame_table(
    given: Any, name: str, text: Collection[str] = (), missing: Collection[str] = (), transpose: bool = False
) -> Table:
    """The columns in `text` stay as they are written. Others that spell numbers become numbers."""
    original = _as_polars(given, name, with_index=ROW_NAMES in text or transpose)
    if original.is_empty():
        raise InputError(f"There is no row or no column in {name}.")
    original = _transposed(original, name) if transpose else original
    frame, exempt = original.clone(), {*text, ROW_NAMES}
    for j, (column, dtype) in enumerate(zip(frame.columns, frame.dtypes, strict=True)):
        if column in exempt:
            frame.replace_column(j, as_text(frame.to_series(j)))
        elif missing or not (dtype.is_float() or dtype.is_integer()):
            frame.replace_column(j, plain(frame.to_series(j), missing))
    return replace(table_of(frame, original, name), transposed=transpose)


def plain(column: pl.Series, missing: Collection[str] = ()) -> pl.Series:
    """With nulls for the usual missing values and these, and as numbers if nothing else is left."""
    codes = pl.Series(list(missing), dtype=pl.String).cast(pl.Float64, strict=False).drop_nulls().implode()
    if column.dtype in (pl.Categorical, pl.Enum):
        return (
            column.scatter(column.cast(pl.String).is_in(["", *missing]).arg_true(), None)
            if missing
            else column
        )
    if column.dtype == pl.String:
        column = column.str.strip_chars().replace([*{*MISSING, *missing}], None)
    elif not column.dtype.is_numeric():
        return column
    numbers = column.cast(pl.Float64, strict=False)
    is_number = numbers.count() == column.count() and not column.dtype.is_integer()
    return (numbers.fill_nan(None) if is_number else column).set(numbers.is_in(codes), None)


def _as_polars(given: Any, name: str, with_index: bool) -> pl.DataFrame:
    if hasattr(given, "iloc"):
        return _from_pandas(given.to_frame() if given.ndim == 1 else given, name, with_index)
    if isinstance(given, pl.LazyFrame):
        return given.collect()
    if isinstance(given, pl.DataFrame | pl.Series):
        return pl.DataFrame(given)
    raise InputError(
        f"A {type(given).__name__} cannot be {name}. Give the path of a file, or a pandas or Polars frame. "
        "An array goes to sh.fit and sh.cross_validate as it is."
    )


def _from_pandas(frame: Any, name: str, with_index: bool) -> pl.DataFrame:
    """Polars' own conversion needs pyarrow. An index comes first, unless it only counts the rows."""
    names, index = distinct(frame.columns, name), frame.index
    if index.names == [None] and not with_index and np.array_equal(index, np.arange(len(index))):
        levels = {}
    else:
        levels = {str(level or ROW_NAMES): k for k, level in enumerate(index.names) if level not in names}
    first = [_series(level, index.get_level_values(k).to_series()) for level, k in levels.items()]
    return pl.DataFrame([*first, *map(_series, names, (column for _, column in frame.items()))])


def _series(name: str, column: Any) -> pl.Series:
    dtype = column.dtype
    if isinstance(dtype, np.dtype) and dtype.kind in "biuf":
        return pl.Series(name, column.to_numpy())
    if dtype.kind in "mM":
        return pl.Series(name, column.to_numpy(f"{dtype.kind}8[us]"))
    if dtype == "category":
        levels = as_text(_series(name, dtype.categories.to_series()))
        is_ordered = dtype.ordered or dtype.categories.dtype.kind in "iuf" or not levels.is_sorted()
        cells = levels.clone().extend_constant(None, 1)[column.cat.codes.to_numpy(np.int64)]
        return cells.cast(
            pl.Enum(levels.drop_nulls().unique(maintain_order=True)) if is_ordered else pl.Categorical
        )
    cells = column.to_numpy(object, na_value=None).tolist()
    if not all(isinstance(cell, str | int | float | None) for cell in cells):
        cells = [cell if cell is None else str(cell) for cell in cells]
    return pl.Series(name, cells, strict=False)


def _transposed(frame: pl.DataFrame, name: str) -> pl.DataFrame:
    """The features' names are in the first column of text, or else in the first column."""
    words = [column for column, dtype in frame.schema.items() if not dtype.is_numeric()] or frame.columns[:1]
    numbers = frame.drop(*words, ROW_NAMES, strict=False)
    if not numbers.width:
        raise InputError(f"There is no column of numbers, and so no sample, in {name}: {listing(words)}.")
    features = distinct(as_text(frame[words[0]]), f"The transpose of {name}")
    turned = pl.DataFrame(numbers.to_numpy(), features, orient="col")
    return turned.insert_column(0, pl.Series(ROW_NAMES, numbers.columns))
