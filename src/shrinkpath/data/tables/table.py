"""A table with a row for each sample, which still knows where it came from."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any
from unicodedata import normalize

import polars as pl

ROW_NAMES = "row_names"


@dataclass(frozen=True, eq=False)
class Table:
    """
    Attributes:
        name: What messages call it.
        frame: Numbers and text, with nulls for missing values. Any row names come first, as `ROW_NAMES`.
        written: Gives a column of `frame` as text, where 007 is not 7 and only an empty cell is null.
        place: Says where a row of `frame` is, as in "line 7 of study.csv".
        annotations: What the file says of the same samples, in the same order, beside their features.
        transposed: Whether the samples are the file's columns.
        notes: What was decided in reading it, for the summary: a sentence under a heading of a word or two.
    """

    name: str
    frame: pl.DataFrame
    written: Callable[[str], pl.Series]
    place: Callable[[int], str]
    annotations: "Table | None" = None
    transposed: bool = False
    notes: dict[str, str] = field(default_factory=dict)

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle has the values, without the file that they came from."""
        return _without_file, (self.name, self.frame, self.transposed, self.notes)


def _without_file(name: str, frame: pl.DataFrame, transposed: bool, notes: dict[str, str]) -> Table:
    return replace(table_of(frame, frame, name), transposed=transposed, notes=notes)


def table_of(frame: pl.DataFrame, original: pl.DataFrame, name: str) -> Table:
    """A table that is in no file. `original` has its cells as they were given."""
    return Table(
        name, frame, lambda column: as_text(original[column]), lambda row: f"position {row} of {name}"
    )


def as_text(column: pl.Series) -> pl.Series:
    """7.0 is written as 7, since pandas turns whole numbers into floats beside a missing value."""
    if column.dtype.is_float():
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    return column.cast(pl.String).str.strip_chars().replace("", None)


def non_numeric(frame: pl.DataFrame) -> list[str]:
    """The columns that hold neither floats nor integers. Polars gives a row far sooner than its dtypes."""
    first = zip(frame.columns, frame.row(0) if frame.width else (), strict=True)
    others = (frame[name] for name, cell in first if type(cell) not in (float, int))
    return [column.name for column in others if not (column.dtype.is_float() or column.dtype.is_integer())]


def numeric_part(frame: pl.DataFrame) -> pl.DataFrame:
    part = frame.clone()
    for name in non_numeric(frame):
        part.drop_in_place(name)  # `drop` plans a query over every column
    return part


def renamed(table: Table, names: list[str]) -> Table:
    frame, before = table.frame.clone(), dict(zip(names, table.frame.columns, strict=True))
    frame.columns = names
    return replace(table, frame=frame, written=lambda name: table.written(before[name]).alias(name))


def with_composed_names(table: Table) -> Table:
    """An accent may be stored as a character of its own, which no one types."""
    if "".join(names := table.frame.columns).isascii():
        return table
    composed = [normalize("NFC", name) for name in names]
    return renamed(table, composed) if len(set(composed)) == len(names) else table
