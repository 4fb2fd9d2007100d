"""What is in a table and is no sample or feature of it."""

import re
from collections import Counter
from collections.abc import Callable
from itertools import islice, takewhile
from math import isclose, isfinite

import polars as pl

from shrinkpath.checks import listing
from shrinkpath.data.tables.body import Body
from shrinkpath.errors import InputError, option

SUMMARY = re.compile(r"((grand )?totals?|sum|mean|median|average):?", re.IGNORECASE)
STATISTIC = re.compile(rf"{SUMMARY.pattern}|(sd|std|stdev|sem?|min|max|n|count):?", re.IGNORECASE)
SUMMED = 50  # columns that tell whether the last row is their sum


def refuse_repeats(names: list[str], file: object) -> None:
    if repeated := [name for name, count in Counter(names).items() if name and count > 1]:
        raise InputError(f"{file} has more than one column named {listing(repeated)}. Rename or delete them.")


def refuse_summary(names: pl.Series, place: Callable[[int], str], noun: str) -> None:
    """The last may be a total or a mean, or other statistics under one."""
    backwards = (str(names[-back]) for back in range(1, len(names) + 1))
    for back, name in enumerate(takewhile(STATISTIC.fullmatch, backwards), 1):
        if SUMMARY.fullmatch(name) and (names == name).sum() == 1:
            raise InputError(
                f"{place(-back)} is named {name!r}. Delete it if it is no {noun}, or else rename it."
            )


def refuse_sums(body: Body, frame: pl.DataFrame) -> None:
    """A row of sums need not have a name. A few numbers, or a single column, may add up by chance."""
    ends, telling = enumerate(frame.row(-1)), 0
    for j, last in islice(
        ((j, last) for j, last in ends if isinstance(last, float) and isfinite(last)), SUMMED
    ):
        above = frame.to_series(j)[:-1]
        if not isclose(above.sum(), last, rel_tol=1e-6):
            return
        telling += (above != 0).sum() > 4 and last != 0
    if telling > 1:
        raise InputError(f"{body.line(-1)} holds the sums of the lines above. Delete it.")


def refuse_nameless(body: Body, frame: pl.DataFrame) -> None:
    for j, name in enumerate(body.names):
        if not name and j != body.first and (column := frame.to_series(j)).count():
            raise InputError(
                f"{body.place(column.is_not_null().arg_true()[0], j)} has a value, and the column has no "
                f"name. Name it or delete it, or set {option('header')} to the line that has the names."
            )
