"""A table whose rows are matched to the samples."""

from dataclasses import dataclass
from functools import cached_property

import polars as pl

from shrinkpath.data.identifiers import plink_ids
from shrinkpath.data.tables.spelling import MISSING
from shrinkpath.data.tables.table import Table


@dataclass(frozen=True, eq=False)
class Joined:
    """`rows` has each sample's row in the table, or null. The source's own table needs none."""

    table: Table
    rows: pl.Series | None = None
    how: str = ""  # for the summary
    key: tuple["Joined", list[str]] | None = None  # the table and the columns that it was joined to

    @cached_property
    def names(self) -> dict[str, None]:
        return dict.fromkeys(self.table.frame.columns)

    @cached_property
    def plink_ids(self) -> list[str]:
        return plink_ids(self.names)

    def aligned(self, column: pl.Series) -> pl.Series:
        return column if self.rows is None else column.gather(self.rows)

    def ids(self, name: str) -> pl.Series:
        """A column as it is written: 007 is not 7, and patient 99 stays though 99 is a missing code."""
        column = self.table.frame[name]
        if column.dtype != pl.String:
            written = self.table.written(name).str.replace(r"^(\d+)\.0$", "$1")  # as pandas saves them
            column = written.set(written.is_in(MISSING), None)
        return self.aligned(column.str.normalize("NFC"))
