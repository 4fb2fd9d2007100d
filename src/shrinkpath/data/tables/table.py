"""A table with a row for each sample, which still knows where it came from."""

from collections.abc import Callable
from dataclasses import dataclass, field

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
