"""Parquet files, which state their own names and types."""

from collections.abc import Collection
from io import BytesIO

import numpy as np
import polars as pl

from shrinkpath.checks import listing
from shrinkpath.data.content import File
from shrinkpath.data.tables.frames import INDEX, ROW_NAMES, are_text
from shrinkpath.data.tables.rows import BREAK, Row, refuse_shape
from shrinkpath.data.tables.spelling import Spelling
from shrinkpath.errors import InputError


def parquet_frame(content: bytes, file: File, text: Collection[str], spelling: Spelling) -> pl.DataFrame:
    """Numbers keep their types, and all else becomes text."""
    frame = _read(content, file)
    columns = zip(frame, are_text(frame.columns, text), strict=True)
    # A list: Polars takes a generator in chunks, as if of rows.
    return pl.DataFrame([each.cast(pl.String) if kept else _nulled(each, spelling) for each, kept in columns])


def parquet_rows(content: bytes, file: File) -> list[Row]:
    """To be transposed. The features' names may be the last column, where pandas stores its index."""
    frame = _read(content, file)
    if frame.dtypes[0].is_numeric() and frame.dtypes[-1] == pl.String:
        frame.insert_column(0, frame.drop_in_place(frame.columns[-1]))
    cells = pl.all().cast(pl.String).fill_null("").str.replace_all(BREAK, "")
    lines = [BREAK.join(frame.columns), *frame.select(pl.concat_str(cells, separator=BREAK)).to_series()]
    return [Row(*each) for each in enumerate(lines, 1)]


def _read(content: bytes, file: File) -> pl.DataFrame:
    try:
        table = pl.scan_parquet(BytesIO(content))
        schema = table.collect_schema()
        refuse_shape(file, table.select(pl.len()).collect().item(), len(schema))
        frame = table.collect()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise InputError(f"{file} is a damaged Parquet file ({error}). Write it again.") from error
    if odd := [name for name, kind in schema.items() if kind.is_nested() or kind in (pl.Binary, pl.Duration)]:
        raise InputError(f"{file} has neither numbers nor text in {listing(odd)}. Convert or drop them.")
    if frame.is_empty():
        raise InputError(f"{file} has a header and no rows.")
    index = next((name for name in schema if not name or INDEX.fullmatch(name)), None)
    if index is not None and ROW_NAMES not in schema:
        frame.insert_column(0, frame.drop_in_place(index).alias(ROW_NAMES))
    return frame


def _nulled(column: pl.Series, spelling: Spelling) -> pl.Series:
    if not column.dtype.is_numeric():
        return column.cast(pl.String).replace(spelling.missing, None)
    if column.dtype.is_decimal():
        column = column.cast(pl.Float64)
    if spelling.codes:
        column = column.scatter(np.flatnonzero(np.isin(column.to_numpy(), spelling.codes)), None)
    return column.fill_nan(None) if column.dtype.is_float() and np.isnan(float(column.sum())) else column
