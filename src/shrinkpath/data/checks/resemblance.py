"""Whether the rows that share a value of a column also share the target, as the rows of one subject do."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from shrinkpath.arrays import Ints
from shrinkpath.data.checks import evidence
from shrinkpath.data.checks.evidence import codes_of, count, crossed
from shrinkpath.data.identifiers import MANY, has_codes

MOST_ROWS = 10  # of each of many subjects, on average, where only a similar target shows them
SURE = 1e-6  # a chance, for one column


def shares_target(column: pl.Series, outcomes: Sequence[pl.Series], is_feature: bool = False) -> bool:
    """The same target or a similar one. A few values count only as codes: words are diagnoses or sites.

    The levels of a feature, such as the hours of a day, have similar targets too, but many rows each.
    """
    x, y = codes_of(column), crossed(*map(codes_of, outcomes))
    if isolates_class(x, outcomes) or (count(x) <= MANY and not _looks_coded(column, x)):
        return False
    if evidence.log_chance_to_settle(x, y) > np.log(SURE):
        is_factor = is_feature and len(x) > MOST_ROWS * count(x)
        return not is_factor and has_similar_target(column, outcomes)
    if _are_classes(outcomes):
        return not is_measurement(column, x, y)
    return not (column.dtype.is_numeric() and evidence.is_monotone(x, codes_of(outcomes[0])))


def has_similar_target(column: pl.Series, outcomes: Sequence[pl.Series]) -> bool:
    """By an F test on ranks. Numbers must differ beyond a trend, and a few values must explain half of y."""
    x = codes_of(column)
    is_few = count(x) <= max(MANY, len(x) / MOST_ROWS)
    if not has_codes(column) or (is_few and (column.dtype.is_numeric() or not _looks_coded(column, x))):
        return False
    y = evidence.as_numbers(outcomes)
    has_trend = column.dtype.is_numeric() and not (_are_classes(outcomes) and _is_regular(x))
    trend = evidence.broken_line(column) if has_trend else None
    return evidence.differs_by_level(x[x >= 0], y[x >= 0], SURE, trend, share=0.5 if is_few else 0.01)


def is_measurement(column: pl.Series, x: Ints, y: Ints) -> bool:
    """Whether numbers that settle y do so as a strong marker does, and not as the numbers of subjects.

    Those are in no order with y, or count up without gaps, or are regular.
    """
    if not column.dtype.is_numeric():
        return False
    values = evidence.values_of(column)
    changes = np.count_nonzero(np.diff(y[x >= 0][np.argsort(x[x >= 0], kind="stable")]))
    is_ordered = len(values) > max(MANY, 2 * count(y)) and changes < max(count(y), len(values) / 4)
    return bool(is_ordered and not (np.diff(values) == 1).all() and not _is_regular(x))


def isolates_class(x: Ints, outcomes: Sequence[pl.Series]) -> bool:
    """Such a column is more likely the class under another name, or a part of it."""
    return _are_classes(outcomes) and lone_class(x, codes_of(outcomes[0])) is not None


def lone_class(groups: Ints, y: Ints) -> int | None:
    """A row of a class whose rows are all in one group, so that no fold can both train and test on it."""
    firsts = np.unique(crossed(groups, y), return_index=True)[1]
    lone = (np.bincount(y[firsts])[y] == 1) & (np.bincount(y)[y] > 1) & (groups >= 0)
    return int(lone.argmax()) if lone.any() else None


def _are_classes(outcomes: Sequence[pl.Series]) -> bool:
    return not any(each.dtype.is_float() for each in outcomes)


def _is_regular(x: Ints) -> bool:
    """Whether each value has one run of rows, or all have equally many."""
    sizes = np.bincount(x[x >= 0])
    in_runs = np.count_nonzero(np.diff(x)) + 1 == len(sizes) and np.median(sizes) > 1
    return bool(in_runs or np.ptp(sizes) == 0)


def _looks_coded(column: pl.Series, x: Ints) -> bool:
    """As D1 to D8 do, or any values with equally many rows. Stages and grades are numbers without that."""
    has_digits = not column.dtype.is_numeric() and column.cast(pl.String).str.contains(r"\d").all()
    return bool(
        has_digits or (_is_regular(x) if column.dtype.is_numeric() else np.ptp(np.bincount(x[x >= 0])) == 0)
    )
