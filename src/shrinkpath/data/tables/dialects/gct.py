"""GCT 1.2 and 1.3: a version, a line of counts, a header, annotations of the samples, and the features."""

import re
from collections.abc import Collection
from dataclasses import replace

from shrinkpath.data.content import File
from shrinkpath.data.tables.body import Body
from shrinkpath.data.tables.by_column import by_column
from shrinkpath.data.tables.by_row import by_row
from shrinkpath.data.tables.dialects.base import Dialect, annotated
from shrinkpath.data.tables.layout import Layout
from shrinkpath.data.tables.rows import Row
from shrinkpath.data.tables.spelling import Spelling
from shrinkpath.data.tables.table import ROW_NAMES, Table
from shrinkpath.errors import InputError, option


def annotation_lines(content: bytes) -> int:
    """How many line 2 states, or 0 for any other kind of file."""
    found = re.match(rb"\W*#1\.3\W+(?:\d+[\t ,;]+){3}(\d+)", content)
    return int(found[1]) if found else 0


class Gct(Dialect):
    features_as_rows = True

    def __init__(self, rows: list[Row], file: File, header: int | None) -> None:
        self.is_annotated, counts = rows[0].cell(0) == "#1.3", " ".join(rows[1].cells()).split()
        if not all(map(str.isdecimal, counts)) or len(counts) not in (2, 2 + 2 * self.is_annotated):
            raise InputError(
                f"{file} is a GCT file, and line {rows[1].line} should count its features and samples"
                f"{', and the annotations of each' * self.is_annotated}. Correct it."
            )
        if header not in (None, rows[2].line):
            raise InputError(
                f"{file} is a GCT file, whose header is line {rows[2].line}. Leave {option('header')} out."
            )
        self.features, self.samples, *others = map(int, counts)
        described, height = others or (not self.is_annotated, 0)
        self.start, self.annotations = 1 + described, rows[3 : 3 + height]
        self.missing = ("-666",) * self.is_annotated
        super().__init__([rows[2], *rows[3 + height :]], file, rows[2].line)

    @staticmethod
    def fits(rows: list[Row]) -> bool:
        return len(rows) > 2 and rows[0].cell(0) in ("#1.2", "#1.3")

    def by_column(self, body: Body, text: Collection[str], spelling: Spelling) -> Table:
        """The features are taken for samples, so what describes them is their annotations."""
        self._check(body)
        table = by_column(body, text, spelling)
        if not self.is_annotated or self.start == 1:
            return table
        first, *described = table.frame.columns[: self.start]
        own = Table(
            table.name,
            table.frame[described].insert_column(0, table.written(first).alias(ROW_NAMES)),
            lambda name: table.written(first if name == ROW_NAMES else name).alias(name),
            table.place,
        )
        return replace(table, frame=table.frame.drop(described), annotations=own)

    def by_row(
        self, body: Body, text: Collection[str], spelling: Spelling, samples: Collection[str]
    ) -> Table:
        self._check(body)
        ids = slice(self.start, self.start + self.samples)
        table = by_row(body, text, spelling, set(body.names[ids]), self.start)
        self._compare("samples of numbers", self.samples, table.frame.height)
        table.notes.pop("Not samples", None)
        rows = map(Layout(self.file, body.names, []).fitted, self.annotations)
        return annotated(table, [(row.cell(0), row.cells()[ids]) for row in rows], text, spelling)

    def _check(self, body: Body) -> None:
        self._compare("features", self.features, body.height)
        self._compare("samples", self.samples, sum(map(bool, body.names[self.start :])))

    def _compare(self, noun: str, stated: int, found: int) -> None:
        if stated != found:
            raise InputError(
                f"{self.file} is a GCT file whose second line states {stated:,} {noun}, and by that line's "
                f"layout it has {found:,}. Correct the line, or get the whole file."
            )
