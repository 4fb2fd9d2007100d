"""cBioPortal's clinical files, with lines of labels, descriptions, types and priorities above the header."""

from itertools import dropwhile, takewhile

from shrinkpath.data.content import File
from shrinkpath.data.tables.dialects.base import Dialect
from shrinkpath.data.tables.rows import Row


class Cbioportal(Dialect):
    missing = ("[Not Available]", "[Not Applicable]", "[Not Evaluated]", "[Unknown]", "[Discrepancy]")

    def __init__(self, rows: list[Row], file: File, header: int | None) -> None:
        super().__init__(rows if header else list(dropwhile(_is_comment, rows)), file, header)

    @staticmethod
    def fits(rows: list[Row]) -> bool:
        comments = takewhile(_is_comment, rows)
        return any(row.cell(0) == "#STRING" and not _is_comment(rows[-1]) for row in comments)


def _is_comment(row: Row) -> bool:
    return row.text.startswith("#")
