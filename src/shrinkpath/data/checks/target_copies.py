"""Features that are the target under another name, unit or coding, or that name what settles it."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from shrinkpath.arrays import Floats, Ints
from shrinkpath.checks import listing
from shrinkpath.data.checks import evidence
from shrinkpath.data.checks.evidence import UNLIKELY, codes_of, count, settles
from shrinkpath.data.checks.numbers import Numbers, count_distinct
from shrinkpath.data.identifiers import MANY
from shrinkpath.errors import option

FEWEST_TIES = 8  # rows that repeat a value, below which settling the target is always within chance
PROBES = 12


def of(numbers: Numbers, outcomes: Sequence[pl.Series], groupings: Sequence[Ints]) -> dict[str, str]:
    """Each such column of the frame, and its outcome. `groupings` are the subjects that are known."""
    found: dict[str, str] = {}
    for outcome in outcomes:
        y = codes_of(outcome)
        found |= dict.fromkeys(_settling(numbers, y, groupings), outcome.name)
        if outcome.dtype.is_float() and count(y) > 2:
            found |= dict.fromkeys(_monotone(numbers, y), outcome.name)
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


def _settling(numbers: Numbers, y: Ints, groupings: Sequence[Ints]) -> Iterator[str]:
    """Columns in which rows that share a value share their y."""
    tied = np.flatnonzero(numbers.present - numbers.distinct >= FEWEST_TIES)
    limit = UNLIKELY - np.log(len(tied) + len(numbers.others) + 1)
    for name in [*_may_settle(numbers, tied, y), *numbers.others]:
        x = codes_of(column := numbers.frame[name])
        if evidence.log_chance_to_settle(x, y) > limit or _is_subjects_trait(x, groupings):
            continue
        if count(x) <= MANY or not is_measurement(column, x, y):
            yield name


def _monotone(numbers: Numbers, y: Ints) -> Iterator[str]:
    """Columns that never fall, or never rise, with y: the same in another unit, rounded or in bins."""
    limit = UNLIKELY - np.log(numbers.frame.width + 1)
    for name in _may_be_monotone(numbers, y):
        if evidence.log_chance_to_be_monotone(codes_of(numbers.frame[name]), y) < limit:
            yield name


def is_measurement(column: pl.Series, x: Ints, y: Ints) -> bool:
    """Whether numbers that settle y do so as a perfect marker does, and not as the numbers of subjects.

    Those are in no order with y, or count up without gaps, or each have one run of rows or equally many.
    """
    if not column.dtype.is_numeric() or not evidence.is_monotone(x, y):
        return False
    values, sizes = column.drop_nulls().drop_nans().unique().sort().to_numpy(), np.bincount(x[x >= 0])
    in_runs = np.count_nonzero(np.diff(x)) + 1 == len(sizes) and np.median(sizes) > 1
    return not ((np.diff(values) == 1).all() or in_runs or np.ptp(sizes) == 0)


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
