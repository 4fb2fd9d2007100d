"""What text files and workbooks are both read into."""

from typing import NamedTuple

from shrinkpath.errors import InputError
from shrinkpath.files.content import File

BREAK = "\0"  # in no text file and no workbook
MAX_CELLS = 500_000_000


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

    def cells(self, most: int | None = None) -> list[str]:
        return [cell.strip() for cell in self.text.split(BREAK, most or -1)[:most]]


def refuse_shape(file: File, height: int, width: int, limit: int | None = None) -> None:
    if height * width > (limit := limit or MAX_CELLS):
        raise InputError(
            f"{file} spans {height:,} rows and {width:,} columns, and the limit is {limit:,} cells. "
            "Delete any stray cells far from the table, or keep fewer rows or columns."
        )
