"""A pandas or Polars frame as a `Table`, read as the same table would be from a file."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from shrinkpath.checks import listing
from shrinkpath.data.tables.by_row import with_suffixes
from shrinkpath.data.tables.spelling import MISSING, Spelling
from shrinkpath.data.tables.table import ROW_NAMES, Table, as_text, non_numeric, numeric_part, table_of
from shrinkpath.errors import InputError, option
from shrinkpath.inputs.frames import distinct


def frame_table(
    given: Any, name: str, text: Collection[str] = (), missing: Collection[str] = (), transpose: bool = False
) -> Table:
    """The columns in `text` stay as they are written. Others that spell numbers become numbers."""
    original = _as_polars(given, name, with_index=ROW_NAMES in text or transpose)
    if original.is_empty():
        raise InputError(f"There is no row or no column in {name}.")
    original = _transposed(original, name, missing) if transpose else original
    frame, exempt = original.clone(), {*text, ROW_NAMES}.intersection(original.columns)
    for column in {*exempt, *non_numeric(frame), *holding(frame, missing)}:
        cells = as_text(frame[column]) if column in exempt else plain(frame[column], missing)
        frame.replace_column(frame.get_column_index(column), cells)
    return replace(table_of(frame, original, name), transposed=transpose)


def plain(column: pl.Series, missing: Collection[str] = ()) -> pl.Series:
    """With nulls for the usual missing values and these, and as numbers if nothing else is left."""
    if column.dtype in (pl.Categorical, pl.Enum):
        text = column.cast(pl.String)
        return text.set(text.is_in(["", *missing]).fill_null(False), None).cast(column.dtype)
    if column.dtype == pl.String:
        column = column.str.strip_chars()
        column = column.set(column.is_in([*MISSING, *missing]), None)
    elif not column.dtype.is_numeric():
        return column
    numbers = column.cast(pl.Float64, strict=False)
    if numbers.count() == column.count() and not column.dtype.is_integer():
        column = numbers.fill_nan(None)
    return column.set(numbers.is_in(codes), None) if (codes := Spelling([*missing]).codes(".")) else column


def holding(frame: pl.DataFrame, missing: Collection[str]) -> list[str]:
    """The columns of numbers in which one of these codes occurs."""
    codes = Spelling([*missing]).codes(".")
    if not codes or not (numeric := numeric_part(frame)).width:
        return []
    return np.compress(np.isin(numeric.to_numpy(), codes).any(axis=0), numeric.columns).tolist()


def _as_polars(given: Any, name: str, with_index: bool) -> pl.DataFrame:
    if hasattr(given, "iloc"):
        return _from_pandas(given.to_frame() if given.ndim == 1 else given, name, with_index)
    if isinstance(given, pl.LazyFrame):
        return given.collect()
    if isinstance(given, pl.DataFrame | pl.Series):
        return pl.DataFrame(given)
    raise InputError(
        f"Cannot read a table from the type {type(given).__name__}. Give the path of a file, or a pandas or "
        "Polars frame. An array goes to sh.fit and sh.cross_validate as it is."
    )


def _from_pandas(frame: Any, name: str, with_index: bool) -> pl.DataFrame:
    """Polars' own conversion needs pyarrow. An index comes first, unless it may be old row numbers."""
    names, index = distinct(frame.columns, name), frame.index
    if index.names == [None] and index.dtype.kind in "iu" and not with_index:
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


def _transposed(frame: pl.DataFrame, name: str, missing: Collection[str]) -> pl.DataFrame:
    """The features' names are in the first column of words, or else in the first. Words are no samples."""
    frame, words = frame.clone(), []
    for column in non_numeric(frame):
        cells = plain(frame[column], missing)
        stray = cells.filter(cells.cast(pl.String).cast(pl.Float64, strict=False).is_null()).drop_nulls()
        if column == frame.columns[0] or 2 * len(stray) > cells.count() or not cells.count():
            words.append(column)
        elif len(stray):
            raise InputError(
                f"The sample {column!r} of {name} has {stray[0]!r} among its numbers. Correct it, or give "
                f"{option('missing', stray[0])}."
            )
        else:
            frame.replace_column(frame.get_column_index(column), cells.cast(pl.String).cast(pl.Float64))
    words = words or frame.columns[:1]
    if not (numbers := frame.drop(*words, ROW_NAMES, strict=False)).width:
        raise InputError(f"There is no column of numbers, and so no sample, in {name}: {listing(words)}.")
    features = with_suffixes(as_text(frame[words[0]]).fill_null("").to_list())
    turned = pl.DataFrame(numbers.to_numpy(), features, orient="col")
    return turned.insert_column(0, pl.Series(ROW_NAMES, numbers.columns))
