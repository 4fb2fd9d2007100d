"""Tables in and out: text, Excel workbooks and Parquet."""

import re
from collections.abc import Collection
from dataclasses import replace

import polars as pl

from shrinkpath.checks import choice
from shrinkpath.data.content import File, as_utf8, read_bytes
from shrinkpath.data.tables.body import Body
from shrinkpath.data.tables.dates import with_dates
from shrinkpath.data.tables.delimited import text_source
from shrinkpath.data.tables.dialects import dialect_of
from shrinkpath.data.tables.dialects.gct import annotation_lines
from shrinkpath.data.tables.hidden import refuse_hidden
from shrinkpath.data.tables.layout import lay_out
from shrinkpath.data.tables.parquet import parquet_rows, parquet_table
from shrinkpath.data.tables.rows import Source
from shrinkpath.data.tables.spelling import MISSING, Spelling
from shrinkpath.data.tables.table import ROW_NAMES as ROW_NAMES
from shrinkpath.data.tables.table import Table
from shrinkpath.data.tables.workbook import read_sheet
from shrinkpath.errors import InputError, option

ZIP, PARQUET = b"PK\x03\x04", b"PAR1\x15"
# Where a spreadsheet may see a cell start: also after what is a separator in other locales.
FORMULA = r'(^|[;\t\r\n])([ "]*[=+\-@\uff1d\uff0b\uff0d\uff20])|^([\t\r\n])'


def read_table(
    file: File,
    *,
    text: Collection[str] = (),
    transpose: bool = False,
    sheet: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header: int | None = None,
    missing: Collection[str] = (),
    encoding: str = "utf-8",
) -> pl.DataFrame:
    """A table from delimited text, which may be gzipped, an .xlsx workbook or a Parquet file.

    Columns of numbers are numeric, stored dates are dates, and all others are strings. Missing values are
    null. Row names come first, as the column "row_names".

    Args:
        file: Its content tells the format, not its name.
        text: Columns to keep as written, such as IDs. FID and IID always are. Absent ones are passed over.
        transpose: The file has a row for each feature, name first, and a column for each sample.
        sheet: The name of a workbook's sheet. By default the first.
        separator: One character, found by default. A space stands for any run of spaces and tabs.
        decimal: "." or ",", found by default.
        header: The line of the column names, from 1, found by default. With 0 the names are V1, V2 and so on.
        missing: Spellings of a missing value beside the usual ones, such as "-999".
        encoding: Of a text file.
    """
    return open_table(
        file,
        text=text,
        transpose=transpose,
        sheet=sheet,
        separator=separator,
        decimal=decimal,
        header=header,
        missing=missing,
        encoding=None if encoding == "utf-8" else encoding,
    ).frame


def open_table(
    file: File,
    *,
    text: Collection[str] = (),
    transpose: bool | None = None,
    samples: Collection[str] = (),
    sheet: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header: int | None = None,
    missing: Collection[str] = (),
    encoding: str | None = None,
) -> Table:
    """As `read_table`, with what else the file tells. Without `transpose` the format decides.

    `samples` has texts that may name the samples of a transposed table.
    """
    text, spelling = _strings(text), Spelling([*MISSING, *_strings(missing)], decimal)
    if decimal is not None:
        choice(decimal, option("decimal"), (".", ","))
    if separator is not None and not (isinstance(separator, str) and re.fullmatch('[^"\r\n\0]', separator)):
        raise InputError(f"{option('separator')} is {separator!r}. Give the one character between two cells.")
    content, book = read_bytes(file), None
    of_text = {"separator": separator, "encoding": encoding}
    if content.startswith(PARQUET):
        _refuse(file, "a Parquet file", sheet=sheet, decimal=decimal, header=header, **of_text)
        if not transpose:
            return parquet_table(content, file, text, spelling)
        source, header = Source(parquet_rows(content, file)), 1
    elif content.startswith(ZIP):
        _refuse(file, "a workbook", **of_text)
        source = Source((book := read_sheet(content, file, sheet)).rows)
    else:
        _refuse(file, "text", sheet=sheet)
        content = as_utf8(content, file, encoding or "utf-8")
        source = text_source(content, file, separator, (header or 0) + annotation_lines(content))

    dialect = dialect_of(source.rows, file, header)
    layout = lay_out(dialect.rows, file, dialect.header)
    if book:
        refuse_hidden(content, book.name, layout, book.offset)
    body, spelling = Body(source, layout), Spelling([*spelling.missing, *dialect.missing], decimal)
    if dialect.features_as_rows if transpose is None else transpose:
        table = dialect.by_row(body, text, spelling, set(samples))
    else:
        table = dialect.by_column(body, text, spelling)
    return with_dates(replace(table, notes=book.notes | table.notes), book.dates, text) if book else table


def _refuse(file: File, kind: str, **options: object) -> None:
    for name in (name for name, value in options.items() if value is not None):
        uses = {"sheet": "an .xlsx workbook", "separator": "text", "encoding": "text"}
        use = uses.get(name, "text or a workbook")
        raise InputError(f"{option(name)} is for {use}, and {file} is {kind}. Leave it out.")


def _strings(values: Collection[str]) -> set[str]:
    return set(map(str, [values] if isinstance(values, str | int | float) else values))


def csv_text(frame: pl.DataFrame) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it. A plain number is none."""
    text = pl.col(pl.String, pl.Categorical, pl.Enum).cast(pl.String)
    numbers = pl.when(text.str.contains(r"^[-+][0-9.]+$")).then(text)
    safe = numbers.otherwise(text.str.replace_all(FORMULA, "${1}'${2}${3}"))
    names = pl.DataFrame([frame.columns], orient="row")
    return "".join(part.with_columns(safe).write_csv(include_header=False) for part in (names, frame))
