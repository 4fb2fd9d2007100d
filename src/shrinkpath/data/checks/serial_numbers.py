"""Columns of whole numbers that were handed out to the samples in turn, under whatever name."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from shrinkpath.arrays import Flags, Floats
from shrinkpath.data.checks import evidence
from shrinkpath.data.checks.numbers import Numbers
from shrinkpath.data.identifiers import MANY, has_codes
from shrinkpath.errors import option

NEARLY_ALL = 0.9  # of the values or steps, so that a slip or two changes nothing


class SerialNumbers(NamedTuple):
    ids: list[str]  # a first column that rises, and that has nothing to do with the target
    doubtful: list[str]  # those that the target follows, which may be IDs or true features


def of(numbers: Numbers, outcomes: Sequence[pl.Series], exempt: Collection[str]) -> SerialNumbers:
    """Many such columns are ranks, and no IDs."""
    frame, n = numbers.frame, numbers.values.shape[1]
    distinct = np.flatnonzero(
        (numbers.distinct >= max(NEARLY_ALL * n, MANY)) & (numbers.low == numbers.low.round())
    )
    is_serial = numbers.in_batches(_is_serial, distinct)[0] > 0
    found = distinct if len(distinct) <= MANY else distinct[is_serial] if is_serial.sum() <= MANY else []
    ids, doubtful = [], []
    for j in found:
        column = frame[numbers.names[j]]
        if column.name in exempt or not has_codes(column):
            continue
        if j not in distinct[is_serial]:
            doubtful += [column.name] * any(_orders_classes(column, y) for y in outcomes)
        elif any(_correlation(column, y) > _limit(y) for y in outcomes):
            doubtful.append(column.name)
        elif frame.get_column_index(column.name) == 0 and frame.width > 1 and column.is_sorted():
            is_unrelated = n >= 2 * MANY and all(_correlation(column, y) < 2.5 / np.sqrt(n) for y in outcomes)
            ids += [column.name] * bool(is_unrelated)
    return SerialNumbers(ids, doubtful)


def _limit(y: pl.Series) -> float:
    """Of a correlation. Tables are often sorted by a true feature, so numbers must follow almost exactly."""
    return 0.99 if y.dtype.is_float() else min(3 / np.sqrt(len(y)), 0.7)


def _orders_classes(column: pl.Series, y: pl.Series) -> bool:
    """As IDs that were handed out class by class still do after the rows are shuffled."""
    codes = evidence.codes_of(column), evidence.codes_of(y)
    return not y.dtype.is_float() and evidence.log_chance_to_be_monotone(*codes) < 2 * evidence.UNLIKELY


def _is_serial(values: Floats) -> Flags:
    """Whole numbers that are in order, or consecutive, or in a narrow range that is far from 0."""
    steps, ordered = np.diff(values), np.sort(values)
    in_order = np.maximum((steps > 0).mean(axis=1), (steps < 0).mean(axis=1)) >= NEARLY_ALL
    consecutive = (np.diff(ordered) == 1).mean(axis=1) > 0.75
    is_narrow = ordered[:, 0] > 100 * (np.fmax.reduce(ordered, axis=1) - ordered[:, 0])
    return ~(abs(values - values.round()) > 0).any(axis=1) & (in_order | consecutive | is_narrow)


def _correlation(column: pl.Series, y: pl.Series) -> float:
    """Of the ranks, in size. For classes it is the largest over them."""
    column = column.cast(pl.Float64)
    present = column.is_finite().fill_null(False)
    x, others = (evidence.as_numbers([each.filter(present)]) for each in (column, y))
    return float(abs(x.T @ others).max(initial=0) / len(x))


def sentence(name: str) -> str:
    return (
        f"{name!r} numbers the samples as an ID does, and in step with the target. If it is an ID, give "
        f"{option('ignore', name)}, and if it is a measurement, {option('keep', name)}."
    )
