"""What text files and workbooks are both read into."""

from typing import NamedTuple

from shrinkpath.data.content import File
from shrinkpath.errors import InputError

BREAK = "\0"  # in no text file and no workbook
PADDING = " "  # after text that is stored as such, so that it is not taken for a stored number
GEO_LINES = ("!Series_", "!Sample_", "!series_matrix_")
MAX_CELLS, MAX_COLUMNS = 300_000_000, 5_000_000


class Row(NamedTuple):
    """One string holds all the cells, because a Python object for each would cost more than all else."""

    line: int  # in the file or sheet, from 1
    text: str

    @property
    def width(self) -> int:
        return self.text.count(BREAK) + 1

    @property
    def is_blank(self) -> bool:
        return not self.text.lstrip(BREAK + " \t\N{NO-BREAK SPACE}")

    def cell(self, column: int) -> str:
        return self.text.split(BREAK, column + 1)[column].strip()

    def cells(self, most: int | None = None) -> list[str]:
        return [cell.strip() for cell in self.text.split(BREAK, most or -1)[:most]]


class Source(NamedTuple):
    rows: list[Row]  # of a text file, only the first
    separator: str | None = None  # None where numbers are stored and not written
    content: bytes = b""  # of a text file, in UTF-8


def refuse_shape(file: File, height: int, width: int, limit: int = MAX_CELLS) -> None:
    if height * width > limit or width > MAX_COLUMNS:
        raise InputError(
            f"{file} spans {height:,} rows and {width:,} columns, and the limits are {limit:,} cells and "
            f"{MAX_COLUMNS:,} columns. Delete any stray cells far from the table, or keep less of it."
        )
