"""Features that are the target under another name, unit or coding, or that name what settles it."""

from collections.abc import Iterator, Sequence
from itertools import chain
from math import lgamma

import numpy as np
import polars as pl

from shrinkpath.arrays import Floats, Ints
from shrinkpath.checks import listing
from shrinkpath.data.checks import evidence
from shrinkpath.data.checks.evidence import UNLIKELY, codes_of, count, settles
from shrinkpath.data.checks.numbers import Numbers, count_distinct
from shrinkpath.data.checks.resemblance import MOST_ROWS, has_similar_target, is_measurement
from shrinkpath.data.identifiers import MANY, TEXT
from shrinkpath.errors import option

FEWEST_TIES = 8  # rows that repeat a value, below which settling the target is always within chance
PROBES = 12


def of(numbers: Numbers, outcomes: Sequence[pl.Series], groupings: Sequence[Ints]) -> dict[str, str]:
    """Each such column of the frame, and its outcome. `groupings` are the subjects that are known."""
    tied = np.flatnonzero(numbers.present - numbers.distinct >= FEWEST_TIES)
    found = dict.fromkeys(_numbering_subjects(numbers, tied, outcomes, groupings), outcomes[0].name)
    for outcome in outcomes:
        y = codes_of(outcome)
        found |= dict.fromkeys(_settling(numbers, tied, y, groupings), outcome.name)
        if outcome.dtype.is_float() and count(y) > 2:
            found |= dict.fromkeys(_monotone(numbers, outcome, y), outcome.name)
    return {name: found[name] for name in sorted(found, key=numbers.frame.get_column_index)}


def sentences(copies: dict[str, str]) -> list[str]:
    told = []
    for outcome in dict.fromkeys(copies.values()):
        names = [name for name, own in copies.items() if own == outcome]
        verb, listed = "give" if names[1:] else "gives", ",".join(names) if len(names) <= 8 else None
        told.append(
            f"{listing(names)} {verb} the target {outcome!r} away. Leave a copy or a consequence of the "
            f"target out with {option('ignore', listed)}. If rows that share a value are one subject's, give "
            f"{option('fold_groups', names[0])}. A true feature is fitted with {option('keep', listed)}."
        )
    return told


def _settling(numbers: Numbers, tied: Ints, y: Ints, groupings: Sequence[Ints]) -> Iterator[str]:
    """Columns in which rows that share a value share their y. In words, a few rows may be wrong."""
    limit = UNLIKELY - np.log(len(tied) + len(numbers.others) + 1)
    suspects = np.union1d(numbers.odd_ones(tied), tied[numbers.distinct[tied] == count(y)])
    for name in [*_may_settle(numbers, suspects, y), *numbers.others]:
        x = codes_of(column := numbers.frame[name])
        is_words = column.dtype in TEXT and 2 < count(x) <= MANY and count(y) <= MANY
        chance = (evidence.log_chance_to_nearly_settle if is_words else evidence.log_chance_to_settle)(x, y)
        if chance < limit and not _is_subjects_trait(x, groupings) and not is_measurement(column, x, y):
            yield name


def _monotone(numbers: Numbers, outcome: pl.Series, y: Ints) -> Iterator[str]:
    """Columns that never fall, or never rise, with y: the same in another unit, rounded or in bins."""
    limit = 2 * UNLIKELY - np.log(numbers.frame.width + 1)  # a close predictor may order a few rows too
    candidates = [(name, codes_of(numbers.frame[name]), 0.0) for name in _may_be_monotone(numbers, y)]
    for name, x, log_orders in chain(candidates, _words_in_order(numbers, y)):
        chance = evidence.log_chance_to_be_monotone(x, y) + log_orders
        if chance < limit and not _is_strong_effect(x, outcome):
            yield name


def _words_in_order(numbers: Numbers, y: Ints) -> Iterator[tuple[str, Ints, float]]:
    """Words get the order of their mean y, beside the log of the number of their possible orders."""
    for name in numbers.others:
        x = codes_of(column := numbers.frame[name])
        if column.dtype.is_numeric():  # decimals, which have their own order
            yield name, x, 0.0
        elif count(x) >= 3:
            means = np.bincount(x + 1, y) / np.bincount(x + 1).clip(1)
            yield name, np.where(x < 0, -1, means.argsort().argsort()[x + 1]), lgamma(count(x) + 1)


def _is_strong_effect(x: Ints, outcome: pl.Series) -> bool:
    """A few levels with a strong effect leave gaps in y. Bins of y meet."""
    y = outcome.to_numpy()[x >= 0]
    order = np.argsort(y, kind="stable")
    steps, is_cut = np.diff(y[order]), np.diff(x[x >= 0][order]) != 0
    return bool(count(x) <= MANY and steps[is_cut].min() > 10 * np.median(steps[steps > 0]))


def _numbering_subjects(
    numbers: Numbers, tied: Ints, outcomes: Sequence[pl.Series], groupings: Sequence[Ints]
) -> Iterator[str]:
    """Whole numbers whose rows have a similar target, and that no known subjects account for."""
    distinct, rows, low = numbers.distinct[tied], numbers.present[tied], numbers.low[tied]
    has_small_groups = (distinct > np.maximum(MANY, rows / MOST_ROWS)) & (distinct < 0.75 * rows)
    for j in numbers.odd_ones(tied[has_small_groups & (low == low.round())]):
        x = codes_of(column := numbers.frame[numbers.names[j]])
        if not any(settles(subjects, x) for subjects in groupings) and has_similar_target(column, outcomes):
            yield column.name


def _is_subjects_trait(x: Ints, groupings: Sequence[Ints]) -> bool:
    """An age settles a subject's diagnosis too, if few subjects share one."""
    return any(settles(subjects, x) and 2 * count(x) > count(subjects) for subjects in groupings)


def _may_settle(numbers: Numbers, columns: Ints, y: Ints) -> list[str]:
    """Moving the rows of each y apart adds no value to such a column."""

    def distinct_when_apart(values: Floats) -> Ints:
        with np.errstate(invalid="ignore", over="ignore"):
            return count_distinct(values + y * (3 * np.fmax.reduce(abs(values), axis=1, keepdims=True) + 1))

    apart = numbers.in_batches(distinct_when_apart, columns)[0]
    return [numbers.names[j] for j in columns[apart <= numbers.distinct[columns]]]


def _may_be_monotone(numbers: Numbers, y: Ints) -> list[str]:
    """Rows with different y, in its order, rule out nearly all columns: first a few, and then all."""
    rows, columns = np.unique(y, return_index=True)[1], np.flatnonzero(numbers.distinct > 1)
    for probes in (rows[:: len(rows) // PROBES + 1], rows):
        values = numbers.values[np.ix_(columns, probes)].astype(np.float64)
        falls, rises = (values < np.fmax.accumulate(values, 1)), (values > np.fmin.accumulate(values, 1))
        columns = columns[~(falls.any(axis=1) & rises.any(axis=1))]
    return [numbers.names[j] for j in columns]
