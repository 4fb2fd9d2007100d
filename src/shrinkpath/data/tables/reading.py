"""Tables in and out: text, Excel workbooks and Parquet."""

import re
from collections.abc import Collection

import polars as pl

from shrinkpath.checks import choice, listing
from shrinkpath.data.content import File, read_bytes
from shrinkpath.data.tables.formats import PARQUET, ZIP, rows_of
from shrinkpath.data.tables.frames import ROW_NAMES as ROW_NAMES
from shrinkpath.data.tables.frames import by_column, by_row
from shrinkpath.data.tables.layout import lay_out
from shrinkpath.data.tables.parquet import parquet_frame
from shrinkpath.data.tables.spelling import MISSING, Spelling
from shrinkpath.data.tables.table import Table
from shrinkpath.data.tables.workbook import table_sheets
from shrinkpath.errors import InputError

FEATURES_AS_ROWS = re.compile(rb"#1\.[23]\s|!Series_|(#.*\n)?#OTU ID\s")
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

    Columns of numbers are numeric and all others are strings, with nulls for missing values.
    Row names come first, as the column "row_names".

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
        encoding=encoding,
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
    """As `read_table`, with what else the file tells. Without `transpose` the format decides."""
    text, missing = _strings(text), [*MISSING, *_strings(missing)]
    if decimal is not None:
        choice(decimal, "decimal", (".", ","))
    if separator is not None and (
        not isinstance(separator, str) or len(separator) != 1 or separator in '"\r\n'
    ):
        raise InputError(f"separator is {separator!r}. Give the one character between the cells of a line.")
    content = read_bytes(file)
    if transpose is None:
        transpose = bool(FEATURES_AS_ROWS.match(content))
    if content.startswith(PARQUET) and sheet is None:
        if not transpose:
            plain = Spelling(missing, ".", doubts_points=False)
            return Table(
                str(file),
                parquet_frame(content, file, text, plain),
                lambda name: parquet_frame(content, file, [name], plain)[name],
                lambda row: f"data row {row + 1} of {file}",
            )
        header = 1
    rows, separator = rows_of(content, file, sheet, separator, encoding or "utf-8")
    sheets = table_sheets(content, file) if sheet is None and content.startswith(ZIP) else []
    notes = {}
    if len(sheets) > 1:
        notes["Sheets"] = f"Only the sheet {sheets[0]!r} of {file} is read, and not {listing(sheets[1:])}."
    spelling = Spelling(missing, decimal, doubts_points=separator == ";" or decimal == ",")
    read, layout = by_row if transpose else by_column, lay_out(rows, file, header)
    frame = read(layout, text, spelling)

    def place(row: int) -> str:
        where = f"sample {frame[ROW_NAMES][row]!r}" if transpose else f"line {layout.rows[row].line}"
        return f"{where} of {file}"

    def written(name: str) -> pl.Series:
        return read(layout, {*text, name}, spelling)[name]

    return Table(str(file), frame, written, place, transposed=transpose, notes=notes)


def _strings(values: Collection[str]) -> set[str]:
    return set(map(str, [values] if isinstance(values, str | int | float) else values))


def csv_text(frame: pl.DataFrame) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it. A plain number is none."""
    text = pl.col(pl.String, pl.Categorical, pl.Enum).cast(pl.String)
    numbers = pl.when(text.str.contains(r"^[-+][0-9.]+$")).then(text)
    safe = numbers.otherwise(text.str.replace_all(FORMULA, "${1}'${2}${3}"))
    names = pl.DataFrame([frame.columns], orient="row")
    return "".join(part.with_columns(safe).write_csv(include_header=False) for part in (names, frame))
