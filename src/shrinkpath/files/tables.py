"""Tables in and out: text, Excel workbooks and Parquet."""

from collections.abc import Collection, Sequence
from pathlib import Path

import polars as pl

from shrinkpath.checks import choice, listing
from shrinkpath.errors import InputError
from shrinkpath.files.content import File, read_bytes
from shrinkpath.files.parsing.formats import PARQUET, rows_of
from shrinkpath.files.parsing.frames import ROW_NAMES as ROW_NAMES
from shrinkpath.files.parsing.frames import by_column, by_row
from shrinkpath.files.parsing.layout import lay_out
from shrinkpath.files.parsing.parquet import parquet_frame
from shrinkpath.files.spelling import MISSING, Spelling, find_decimal, respelt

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
    text, missing = _strings(text), [*MISSING, *_strings(missing)]
    if decimal is not None:
        choice(decimal, "decimal", (".", ","))
    if separator is not None and (
        not isinstance(separator, str) or len(separator) != 1 or separator in '"\r\n'
    ):
        raise InputError(f"separator is {separator!r}. Give the one character between the cells of a line.")
    content = read_bytes(file)
    if content.startswith(PARQUET) and sheet is None:
        if not transpose:
            return parquet_frame(content, file, text, Spelling(missing, ".", doubts_points=False))
        header = 1
    rows, separator = rows_of(content, file, sheet, separator, encoding)
    del content
    spelling = Spelling(missing, decimal, doubts_points=separator == ";" or decimal == ",")
    return (by_row if transpose else by_column)(lay_out(rows, file, header), text, spelling)


def _strings(values: Collection[str]) -> set[str]:
    return set(map(str, [values] if isinstance(values, str | int | float) else values))


def require_columns(frame: pl.DataFrame, names: Sequence[str], source: str, file: Path | None = None) -> None:
    present = set(frame.columns)
    if absent := [name for name in names if name not in present]:
        raise lacking(frame, absent, source, file)


def lacking(frame: pl.DataFrame, names: Sequence[str], source: str, file: Path | None) -> InputError:
    return InputError(
        f"{source} names {listing(names)}, which {file or 'the table'} lacks. "
        f"It has {listing(frame.columns)}."
    )


def nulled(text: pl.Series, minus_nine: bool = False) -> pl.Series:
    """Null for what stands for a missing value, as -9 does beside PLINK's files."""
    missing = text.cast(pl.String).is_in(list(MISSING)).fill_null(True)
    if minus_nine:
        missing |= text.cast(pl.Float64, strict=False).eq_missing(-9)
    return text.set(missing, None)


def complete(column: pl.Series) -> pl.Series:
    if column.has_nulls() or column.dtype == pl.String:
        missing = column.cast(pl.String).str.strip_chars().is_in(list(MISSING)).fill_null(True)
        if missing.any():
            raise InputError(f"{_cell(column, missing)} is missing. Fill it in, or delete the row.")
    return column


def numeric(column: pl.Series, remedy: str = "Correct it.") -> pl.Series:
    return parsed(column, remedy) if complete(column).dtype == pl.String else column


def parsed(text: pl.Series, remedy: str = "Correct it.") -> pl.Series:
    """Nulls stay."""
    text = text.cast(pl.String).str.strip_chars()
    if text.str.contains(",", literal=True).any():
        decimal = find_decimal(text, lambda k: f"Column {text.name!r}, data row {k + 1}, is {text[k]!r}")
        text = respelt(text, decimal)
    numbers = text.cast(pl.Float64, strict=False)
    if (bad := ~numbers.is_finite().fill_null(False) & text.is_not_null()).any():
        raise InputError(f"{_cell(text, bad)} is {text.filter(bad)[0]!r}, not a number. {remedy}")
    return numbers


def labels(column: pl.Series) -> pl.Series:
    """Text as it was written, or numbers if all are that and none has a leading zero, as codes do."""
    text = complete(column).str.strip_chars()
    if not text.str.contains(r"^0\d").any():
        for kind in (pl.Int64, pl.Float64):
            if not (numbers := text.cast(kind, strict=False)).has_nulls():
                return numbers
    return text


def features(frame: pl.DataFrame, names: Sequence[str], remedy: str = "Correct it.") -> pl.DataFrame:
    columns = {column.name: column for column in frame.get_columns()}
    return pl.DataFrame([numeric(columns[name], remedy) for name in names])


def csv_text(frame: pl.DataFrame) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it. A plain number is none."""
    text = pl.col(pl.String, pl.Categorical, pl.Enum).cast(pl.String)
    numbers = pl.when(text.str.contains(r"^[-+][0-9.]+$")).then(text)
    safe = numbers.otherwise(text.str.replace_all(FORMULA, "${1}'${2}${3}"))
    names = pl.DataFrame([frame.columns], orient="row")
    return "".join(part.with_columns(safe).write_csv(include_header=False) for part in (names, frame))


def _cell(column: pl.Series, where: pl.Series) -> str:
    return f"Column {column.name!r}, data row {int(where.arg_true()[0]) + 1},"
