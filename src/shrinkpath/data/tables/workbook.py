"""A sheet of an Excel workbook as rows of cells."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from typing import IO, Any

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from shrinkpath.checks import listing
from shrinkpath.data.content import STEP, File, refuse_size
from shrinkpath.data.tables.rows import BREAK, Row, refuse_shape
from shrinkpath.errors import InputError

MAX_BYTES = 2 << 30
MAX_CELLS = 50_000_000
FILLED_CELL = re.compile(rb"""[<:]c\s(?:[^<>]*?\s)?r=["']([A-Z]+)(\d+)["'][^<>]*(?<!/)>""")


def sheet_rows(content: bytes, file: File, sheet: str | None) -> list[Row]:
    """Of the named sheet, or of the first visible one that is more than a cover. Blank rows are left out."""
    with _refusing_damage(file):
        _refuse_large(content, file)
        book = CalamineWorkbook.from_filelike(BytesIO(content))
        if sheet is not None and sheet not in book.sheet_names:
            raise InputError(
                f"{file} has no sheet {sheet!r}. Set sheet to one of {listing(book.sheet_names)}."
            )
        covers = []
        for cells in _sheets(book, sheet):
            if _is_table(cells):
                return _rows(cells)
            covers += [cells] * bool(cells.height)
        return _rows(covers[0]) if covers else []


def table_sheets(content: bytes, file: File) -> list[str]:
    """The visible ones that are more than a cover, if a workbook that `sheet_rows` passed has a choice."""
    with _refusing_damage(file):
        book = CalamineWorkbook.from_filelike(BytesIO(content))
        if len(book.sheet_names) < 2:  # spares parsing it again
            return []
        return [cells.name for cells in _sheets(book) if _is_table(cells)]


@contextmanager
def _refusing_damage(file: File) -> Iterator[None]:
    try:
        yield
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"{file} is a damaged workbook ({error}). Save it again.") from error


def _sheets(book: CalamineWorkbook, only: str | None = None) -> Iterator[Any]:
    shown = SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible
    names = [each.name for each in book.sheets_metadata if (each.typ, each.visible) == shown]
    for name in names if only is None else [only]:
        yield book.get_sheet_by_name(name, load_merged_cells=False)


def _is_table(cells: Any) -> bool:
    return bool(min(cells.height, cells.width) > 1)


def _rows(cells: Any) -> list[Row]:
    values = enumerate(cells.to_python(preserve_errors=True), cells.start[0] + 1)
    return [row for line, each in values if not (row := Row(line, BREAK.join(map(_text, each)))).is_blank]


def _text(value: Any) -> str:
    """As Excel would save it in a CSV file, but with every digit."""
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, bool):
        return str(value).upper()
    return str(getattr(value, "value", value)).replace(BREAK, "")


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
