"""The joined tables as one set of samples, with a count of those that were dropped."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from shrinkpath.arrays import Ints
from shrinkpath.checks import listing
from shrinkpath.data.joining import Joined
from shrinkpath.errors import InputError, option


class Samples:
    """Columns come for the samples that are left, so samples are dropped first.

    Attributes:
        joined: The source's own table, and then the others.
        names: Those of the columns of all tables.
        rows: The samples that are left, by their row in the source.
        dropped: How many were dropped for each reason. A sample counts under its first.
    """

    def __init__(self, joined: Sequence[Joined], rows: Ints | None = None) -> None:
        self.joined, self.source = joined, joined[0]
        self.names = {name for each in joined for name in each.names}
        self.total = self.source.table.frame.height
        self.rows: Ints = np.arange(self.total) if rows is None else rows
        self.dropped: dict[str, int] = {}

    def __len__(self) -> int:
        return len(self.rows)

    def home(self, name: str) -> Joined:
        """The labels if they have the column, and otherwise the source. Labels must not disagree on it."""
        first, *others = [each for each in self.joined[1:] if name in each.names] or [self.source]
        for other in others:
            if other.key:  # a file's annotations yield to the caller's tables
                self.require_agreement(name, first, other)
        return first

    def require_agreement(self, name: str, one: Joined, other: Joined) -> None:
        """Wherever both tables have a value."""
        ours, theirs = (self.whole_column(name, each) for each in (one, other))
        kind = pl.Float64 if ours.dtype.is_numeric() and theirs.dtype.is_numeric() else pl.String
        if (ours.cast(kind) != theirs.cast(kind)).any():
            raise InputError(
                f"{one.table.name} and {other.table.name} both have a column {name!r}, with different "
                "values. Rename it in one."
            )

    def whole_column(self, name: str, home: Joined | None = None) -> pl.Series:
        """For all samples, dropped or not."""
        home = home or self.home(name)
        column = home.table.frame[name]
        return home.aligned(column.fill_nan(None) if column.dtype.is_float() else column)

    def column(self, name: str, home: Joined | None = None) -> pl.Series:
        """It is numbers if its only words are in rows that were dropped, such as a footnote."""
        home = home or self.home(name)
        column = self.whole_column(name, home)[self.rows]
        if (
            column.dtype == pl.String
            and _spells_numbers(column)
            and not _spells_numbers(home.table.frame[name])
        ):
            return column.cast(pl.Float64)
        return column

    def written(self, name: str, home: Joined | None = None) -> pl.Series:
        home = home or self.home(name)
        return home.aligned(home.table.written(name))[self.rows]

    def numbers(self, name: str, remedy: str = "") -> pl.Series:
        column = self.column(name)
        readable = (
            column if column.dtype.is_numeric() or column.dtype == pl.Boolean else column.cast(pl.String)
        )
        numbers = readable.cast(pl.Float64, strict=False)
        if (bad := ~numbers.is_finite().fill_null(False)).any():
            row = bad.arg_true()[0]
            raise InputError(
                f"{name!r} is {str(column[row])!r} at {self.place(row, name)}, where a number is needed. "
                + (remedy or f"Correct it, or name it with {option('missing')}.")
            )
        return numbers

    def labels(self, name: str, home: Joined | None = None) -> pl.Series:
        """Classes or groups. Whole numbers are integers, unless a leading 0 or their length shows codes."""
        column = self.column(name, home)
        if column.dtype in (pl.String, pl.Categorical):
            return column.cast(pl.String).str.normalize("NFC")
        if not column.dtype.is_float() or not (column % 1 == 0).all():
            return column
        text = self.written(name, home).set(column.is_null(), None)
        if (column.abs() < 2**53).all() and not text.str.contains(r"^0\d").any():
            return column.cast(pl.Int64)
        return text if text.str.contains(r"^\d+$").all() else column

    def drop(self, which: pl.Series, reason: str) -> None:
        """`which` is a mask over all samples."""
        dropping = which.fill_null(False).to_numpy()[self.rows]
        if dropping.any():
            self.dropped[reason], self.rows = int(dropping.sum()), self.rows[~dropping]
        if not len(self):
            raise InputError(f"No sample of {self.source.table.name} is left: {self}.")

    def require(self, name: str) -> None:
        """Drops the samples that lack a value. Among words, a spelling such as null may be meant as one."""
        home = self.home(name)
        column, reason = self.whole_column(name, home), f"{name} is missing"
        if column.dtype == pl.String and column[self.rows].has_nulls():
            spellings = self.written(name).filter(column[self.rows].is_null()).drop_nulls().unique().sort()
            reason += f" (written as {listing(spellings.to_list())})" * bool(len(spellings))
        self.drop(column.is_null(), reason)

    def place(self, row: int, name: str = "") -> str:
        """Where a sample that is left has its value of that column."""
        home, at = self.home(name), int(self.rows[row])
        if home.rows is None or home.rows[at] is None:
            return self.source.table.place(at)
        return home.table.place(home.rows[at])

    def __str__(self) -> str:
        used = f"{len(self):,}" + f" of {self.total:,}" * bool(self.dropped)
        return "; ".join([used, *(f"{count:,} dropped: {reason}" for reason, count in self.dropped.items())])


def _spells_numbers(text: pl.Series) -> bool:
    return text.cast(pl.Float64, strict=False).count() == text.count()
