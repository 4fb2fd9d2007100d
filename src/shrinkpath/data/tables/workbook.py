"""A sheet of an Excel workbook as rows of cells."""

import re
import zipfile
import zlib
from datetime import date, time, timedelta
from io import BytesIO
from typing import IO, Any, NamedTuple

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from shrinkpath.checks import listing
from shrinkpath.data.content import STEP, File, refuse_size
from shrinkpath.data.tables.rows import BREAK, PADDING, Row, refuse_shape
from shrinkpath.errors import InputError, option

MAX_BYTES = 2 << 30
MAX_CELLS = 50_000_000
SHOWN = SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible
FILLED_CELL = re.compile(rb"""[<:]c\s(?:[^<>]*?\s)?r=["']([A-Z]+)(\d+)["'][^<>]*(?<!/)>""")


class Sheet(NamedTuple):
    name: str
    rows: list[Row]  # those that are not blank
    offset: int  # the empty columns at its left, which the rows do not have
    dates: dict[str, object]  # and times, by their text
    notes: dict[str, str]


def read_sheet(content: bytes, file: File, name: str | None) -> Sheet:
    """The named one, or the first visible one that is more than a cover."""
    try:
        _refuse_large(content, file)
        book = CalamineWorkbook.from_filelike(BytesIO(content))
        if name is not None and name not in book.sheet_names:
            known = listing(book.sheet_names)
            raise InputError(f"{file} has no sheet {name!r}. Set {option('sheet')} to one of {known}.")
        shown = [each.name for each in book.sheets_metadata if (each.typ, each.visible) == SHOWN]
        sheets = [
            book.get_sheet_by_name(each, load_merged_cells=False)
            for each in (shown if name is None else [name])
        ]
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"{file} is a damaged workbook ({error}). Save it again.") from error
    tables = [each for each in sheets if min(each.height, each.width) > 1]
    if not (sheet := next((each for each in tables or sheets if each.height), None)) or not sheet.start:
        return Sheet("", [], 0, {}, {})
    others, dates = listing([each.name for each in tables[1:]]), dict[str, object]()
    notes = (
        {"Sheets": f"Only the sheet {sheet.name!r} of {file} is read, and not {others}."} if others else {}
    )
    cells: Any = enumerate(sheet.to_python(preserve_errors=True), sheet.start[0] + 1)
    rows = (Row(line, BREAK.join([_text(value, dates) for value in values])) for line, values in cells)
    return Sheet(sheet.name, [row for row in rows if not row.is_blank], sheet.start[1], dates, notes)


def _text(value: Any, dates: dict[str, object]) -> str:
    """As Excel would save it in a CSV file, but with every digit. A date is also put into `dates`."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float | int):
        return repr(value).removesuffix(".0")
    if isinstance(value, date | time | timedelta):
        dates[str(value)] = value
    return "" if value == "" else str(getattr(value, "value", value)).replace(BREAK, "") + PADDING


def _refuse_large(content: bytes, file: File) -> None:
    """Calamine fills the whole rectangle around a sheet's cells, whatever size the sheet states."""
    with zipfile.ZipFile(BytesIO(content)) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise InputError(
                f"{file} is a zip archive and no .xlsx workbook. Unpack it, or save it as .xlsx."
            )
        refuse_size(file, sum(part.file_size for part in archive.infolist()), MAX_BYTES)
        for name in archive.namelist():
            with archive.open(name) as stream:
                refuse_shape(f"A sheet of {file}", *_extent(stream), MAX_CELLS)


def _extent(sheet: IO[bytes]) -> tuple[int, int]:
    height, letters, xml = 0, {b"A"}, b""
    while more := sheet.read(STEP):
        xml = xml[-1000:] + more
        if cells := FILLED_CELL.findall(xml):
            columns, rows = zip(*cells, strict=True)
            height = max(height, *map(int, set(rows)))
            letters.update(columns)
    last = max(letters, key=lambda column: (len(column), column))
    return height, sum((letter - ord("A") + 1) * 26**k for k, letter in enumerate(reversed(last)))
