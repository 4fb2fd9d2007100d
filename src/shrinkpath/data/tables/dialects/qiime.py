"""QIIME's tables: counts exported from biom, and metadata that declares the types of its columns."""

from collections.abc import Collection
from dataclasses import replace

import polars as pl

from shrinkpath.data.content import File
from shrinkpath.data.tables.body import Body
from shrinkpath.data.tables.by_column import by_column
from shrinkpath.data.tables.dialects.base import Dialect
from shrinkpath.data.tables.rows import Row
from shrinkpath.data.tables.spelling import Spelling
from shrinkpath.data.tables.table import Table

COUNTS, DIRECTIVE = "#OTU ID", "#q2:"
HEADERS = (COUNTS, "#SampleID", "#Sample ID", "#OTUID")


class Qiime(Dialect):
    def __init__(self, rows: list[Row], file: File, header: int | None) -> None:
        self.types = next((row.cells() for row in rows if f"{DIRECTIVE}types" in row.text), [])
        self.features_as_rows = not self.types and any(row.cell(0) == COUNTS for row in rows)
        if header is None:
            header = next((row.line for row in rows if row.cell(0) in HEADERS), None)
        super().__init__([row for row in rows if DIRECTIVE not in row.text], file, header)

    @staticmethod
    def fits(rows: list[Row]) -> bool:
        return any(row.text.startswith(HEADERS) or DIRECTIVE in row.text for row in rows)

    def by_column(self, body: Body, text: Collection[str], spelling: Spelling) -> Table:
        declared = zip(body.names, self.types, strict=False)
        levels = [
            name for name, kind in declared if kind.lower() == "categorical" and name not in {"", *text}
        ]
        table = by_column(body, {*text, *levels}, spelling)
        columns = (table.frame[name].replace(spelling.missing, None).cast(pl.Categorical) for name in levels)
        return replace(table, frame=table.frame.with_columns(columns))
