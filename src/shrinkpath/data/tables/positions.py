"""Where a table's rows are in its file, for messages."""

from pathlib import Path
from typing import Any

from shrinkpath.data.content import read_bytes
from shrinkpath.data.tables.formats import PARQUET, ZIP, rows_of
from shrinkpath.data.tables.layout import lay_out
from shrinkpath.data.tables.workbook import table_sheets
from shrinkpath.errors import InputError


def sheets_of(file: Path) -> list[str]:
    """Those that hold a table, in a workbook of several sheets. `read_table` takes the first."""
    if not (file := file.expanduser()).is_file():
        return []
    with file.open("rb") as stream:
        if stream.read(len(ZIP)) != ZIP:
            return []
    return table_sheets(read_bytes(file), file)


def row_lines(file: Path, height: int, **reading: Any) -> list[int] | None:
    """The line of each of the rows that `read_table` gave. None for a file without lines, and for a pipe."""
    if not file.expanduser().is_file():
        return None
    try:
        if (content := read_bytes(file)).startswith(PARQUET):
            return None
        encoding = reading.get("encoding", "utf-8")
        rows, _ = rows_of(content, file, reading.get("sheet"), reading.get("separator"), encoding)
        body = rows if len(rows) == height else lay_out(rows, file, reading.get("header")).rows
    except InputError:
        return None
    return [row.line for row in body] if len(body) == height else None
