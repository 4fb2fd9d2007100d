"""A plain table, and what a dialect may change about it."""

from collections.abc import Collection
from dataclasses import replace

from shrinkpath.data.content import File
from shrinkpath.data.tables.body import Body
from shrinkpath.data.tables.by_column import by_column
from shrinkpath.data.tables.by_row import by_row, with_suffixes
from shrinkpath.data.tables.layout import Layout
from shrinkpath.data.tables.rows import BREAK, Row, Source
from shrinkpath.data.tables.spelling import Spelling
from shrinkpath.data.tables.table import ROW_NAMES, Table


class Dialect:
    """`rows` are the file's first. A dialect takes its own lines out of them, and may know the `header`."""

    features_as_rows = False
    missing: tuple[str, ...] = ()

    def __init__(self, rows: list[Row], file: File, header: int | None) -> None:
        self.rows, self.file, self.header = rows, file, header

    @staticmethod
    def fits(rows: list[Row]) -> bool:
        return True

    def by_column(self, body: Body, text: Collection[str], spelling: Spelling) -> Table:
        return by_column(body, text, spelling)

    def by_row(
        self, body: Body, text: Collection[str], spelling: Spelling, samples: Collection[str]
    ) -> Table:
        return by_row(body, text, spelling, samples)


def annotated(
    table: Table, columns: list[tuple[str, list[str]]], text: Collection[str], spelling: Spelling
) -> Table:
    """Each of the `columns` is a name, and a cell for each sample."""
    if not columns:
        return table
    names = with_suffixes([ROW_NAMES, *(name for name, _ in columns)])
    samples = table.frame[ROW_NAMES]
    rows = [
        Row(0, BREAK.join(cells)) for cells in zip(samples, *(cells for _, cells in columns), strict=True)
    ]
    body = Body(Source(rows), Layout(table.name, names, rows))
    own = by_column(body, text, spelling._replace(decimal=spelling.decimal or "."))
    return replace(table, annotations=replace(own, place=table.place, transposed=True))
