"""Parquet files, which state their own names and types."""

import json
from collections.abc import Collection
from io import BytesIO

import numpy as np
import polars as pl

from shrinkpath.checks import listing
from shrinkpath.data.content import File
from shrinkpath.data.tables.by_column import INDEX, are_text
from shrinkpath.data.tables.rows import BREAK, PADDING, Row, refuse_shape
from shrinkpath.data.tables.spelling import Spelling
from shrinkpath.data.tables.table import ROW_NAMES, Table
from shrinkpath.errors import InputError

TEXT = (pl.String, pl.Categorical, pl.Enum, pl.Boolean, pl.Null)


def parquet_table(content: bytes, file: File, text: Collection[str], spelling: Spelling) -> Table:
    """Numbers, dates and times keep their types, and all else becomes text."""
    stored, codes = _read(content, file), spelling.codes(".")
    columns = zip(stored, are_text(stored.columns, text), strict=True)
    # A list: Polars takes a generator in chunks, as if of rows.
    frame = pl.DataFrame([_text(each) if kept else _nulled(each, spelling, codes) for each, kept in columns])
    return Table(
        str(file), frame, lambda name: _text(stored[name]), lambda row: f"data row {row + 1} of {file}"
    )


def parquet_rows(content: bytes, file: File) -> list[Row]:
    """To be transposed. The features' names may be the last column, where pandas stores its index."""
    frame = _read(content, file)
    if frame.dtypes[0].is_numeric() and frame.dtypes[-1] in TEXT:
        frame.insert_column(0, frame.drop_in_place(frame.columns[-1]))
    frame = frame.cast({pl.Float32: pl.Float64})
    cells = [
        _text(each) if each.dtype.is_numeric() else _text(each).str.replace_all(BREAK, "") + PADDING
        for each in frame
    ]
    rows = pl.DataFrame(cells).fill_null("").select(pl.concat_str(pl.all(), separator=BREAK))
    return [Row(*each) for each in enumerate([BREAK.join(frame.columns), *rows.to_series()], 1)]


def _read(content: bytes, file: File) -> pl.DataFrame:
    try:
        # Asked first, because an older Polars panics at these types.
        pandas = json.loads(pl.read_parquet_metadata(BytesIO(content)).get("pandas", "{}")).get("columns", [])
        kinds = {each.get("field_name"): str(each.get("numpy_type")) for each in pandas}
        _refuse_odd(file, [name for name, kind in kinds.items() if kind.startswith(("period", "interval"))])
        table = pl.scan_parquet(BytesIO(content))
        schema = table.collect_schema()
        refuse_shape(file, table.select(pl.len()).collect().item(), len(schema))
        frame = table.collect()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError, json.JSONDecodeError) as error:
        raise InputError(f"{file} is a damaged Parquet file ({error}). Write it again.") from error
    known = {kind: kind.is_numeric() or kind.is_temporal() or kind in TEXT for kind in set(schema.values())}
    _refuse_odd(file, [name for name, kind in schema.items() if not known[kind]])
    if frame.is_empty():
        raise InputError(f"{file} has a header and no rows.")
    index = next((name for name in schema if not name or INDEX.fullmatch(name)), None)
    if index is not None and ROW_NAMES not in schema:
        frame.insert_column(0, frame.drop_in_place(index).alias(ROW_NAMES))
    return frame


def _refuse_odd(file: File, names: list[str]) -> None:
    if names:
        raise InputError(f"{file} has neither numbers nor text in {listing(names)}. Convert or drop them.")


def _text(column: pl.Series) -> pl.Series:
    return column.dt.to_string() if column.dtype == pl.Duration else column.cast(pl.String)


def _nulled(column: pl.Series, spelling: Spelling, codes: list[float]) -> pl.Series:
    if column.dtype.is_temporal():
        return column
    if not column.dtype.is_numeric():
        return _text(column).replace(spelling.missing, None)
    if column.dtype.is_decimal():
        column = column.cast(pl.Float64)
    if codes:
        column = column.clone().scatter(np.flatnonzero(np.isin(column.to_numpy(), codes)), None)
    return column.fill_nan(None) if column.dtype.is_float() and np.isnan(float(column.sum())) else column
