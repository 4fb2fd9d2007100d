"""GEO's series matrix, whose !Sample_ lines describe the samples."""

from collections import Counter, defaultdict
from collections.abc import Collection

from shrinkpath.data.tables.body import Body
from shrinkpath.data.tables.by_row import by_row
from shrinkpath.data.tables.dialects.base import Dialect, annotated
from shrinkpath.data.tables.rows import GEO_LINES, Row
from shrinkpath.data.tables.spelling import Spelling
from shrinkpath.data.tables.table import ROW_NAMES, Table
from shrinkpath.errors import InputError


class SeriesMatrix(Dialect):
    features_as_rows = True

    @staticmethod
    def fits(rows: list[Row]) -> bool:
        return any(row.text.startswith(GEO_LINES) for row in rows)

    def by_row(
        self, body: Body, text: Collection[str], spelling: Spelling, samples: Collection[str]
    ) -> Table:
        table = by_row(body, text, spelling, samples)
        fields = [row.cells() for row in self.rows if row.text.startswith("!Sample_")]
        order = self._order(
            fields, table.frame[ROW_NAMES].to_list(), [name for name in body.names[1:] if name]
        )
        columns = defaultdict[tuple[str, str, int], list[str]](lambda: [""] * len(order))
        turns = Counter[tuple[str, str, int]]()  # a sample may have a name more than once
        for field, *cells in fields:
            for i, place in enumerate(order):
                if place < len(cells) and cells[place]:
                    name, value = _named(field, cells[place])
                    turns[field, name, i] += 1
                    columns[field, name, turns[field, name, i]][i] = value
        # The study's own characteristics come first, so that a key such as status keeps its name.
        keys = sorted(columns, key=lambda key: "characteristics" not in key[0])
        return annotated(table, [(key[1], columns[key]) for key in keys], text, spelling)

    def _order(self, fields: list[list[str]], samples: list[str], header: list[str]) -> list[int]:
        """Where each sample is on the lines: by its accession, since columns may have been moved."""
        accessions = next((cells for field, *cells in fields if field == "!Sample_geo_accession"), [])
        if set(samples) <= set(accessions):
            return list(map(accessions.index, samples))
        if fields and max(len(list(filter(None, cells))) for _, *cells in fields) != len(header):
            raise InputError(
                f"The !Sample_ lines of {self.file} have neither a cell for each of its {len(header):,} "
                "samples nor their accessions. Correct or delete them."
            )
        return list(map(header.index, samples))


def _named(field: str, cell: str) -> tuple[str, str]:
    """A characteristic is written as 'key: value'."""
    key, colon, value = cell.partition(":")
    if field.startswith("!Sample_characteristics") and colon and key.strip():
        return key.strip(), value.strip()
    return field.removeprefix("!Sample_"), cell
