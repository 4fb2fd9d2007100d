"""Which format a file has, by its first bytes, and its rows in that format."""

from shrinkpath.data.content import File, lines_of
from shrinkpath.data.tables.delimited import find_separator, split
from shrinkpath.data.tables.parquet import parquet_rows
from shrinkpath.data.tables.rows import Row
from shrinkpath.data.tables.workbook import sheet_rows
from shrinkpath.errors import InputError

ZIP, OLD_EXCEL, PARQUET = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1\x15"


def rows_of(
    content: bytes, file: File, sheet: str | None, separator: str | None, encoding: str
) -> tuple[list[Row], str | None]:
    """Those that are not blank, and the separator of a text file."""
    if content.startswith(ZIP):
        return sheet_rows(content, file, sheet), None
    if content.startswith(OLD_EXCEL):
        raise InputError(f"{file} is an old or encrypted workbook. Save it as .xlsx, without a password.")
    if sheet is not None:
        raise InputError(f"sheet is for an .xlsx workbook, and {file} is none. Leave it out.")
    if content.startswith(PARQUET):
        return parquet_rows(content, file), None
    lines = lines_of(content, file, encoding)
    separator = separator or find_separator(lines)
    return list(split(lines, separator, file)), separator
