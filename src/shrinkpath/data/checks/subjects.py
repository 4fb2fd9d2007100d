"""The rows that belong to one subject or family, and that folds must therefore keep together."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from shrinkpath.arrays import Ints
from shrinkpath.data.checks import evidence
from shrinkpath.data.checks.evidence import codes_of, count, crossed, settles
from shrinkpath.data.checks.target_copies import is_measurement
from shrinkpath.data.identifiers import (
    BEING,
    MANY,
    NAMED,
    UNIT,
    identifiers,
    is_named_id,
    text_columns,
)
from shrinkpath.data.joining import Joined
from shrinkpath.data.roles import Roles
from shrinkpath.data.samples import Samples
from shrinkpath.inputs.groups import merged

SUBJECT = re.compile(rf".*({BEING}).*|#?[fi]?id|(e|pt|u?subj)_?id|mrn|seqn", re.IGNORECASE)
NEARLY_ALL = 0.9  # of the samples, whose common FID then says nothing
FEWEST = 5  # values of a label that settles the target, below which it is taken for a finer diagnosis
MOST_ROWS = 10  # of a subject, on average, where only the target's resemblance shows it to be one


class Subjects(NamedTuple):
    column: pl.Series
    codes: Ints  # from 0, and with one of its own for each sample that has no value
    is_sure: bool  # by its name or by the target, where other repeated IDs may be of visits or batches
    in_source: bool


def find_subjects(
    samples: Samples, roles: Roles, outcomes: Sequence[pl.Series], ids: Collection[str]
) -> list[Subjects]:
    """The columns of any table whose repeated values are subjects. `ids` are those of the source."""
    found = [each for home in samples.joined for each in _candidates(samples, home, roles, outcomes, ids)]
    chosen: list[Subjects] = []
    for each in sorted(found, key=lambda each: (not each.is_sure, -count(each.codes))):
        so_far = merged(*(own.codes for own in chosen))
        adds_nothing = so_far is not None and settles(each.codes, so_far) and not each.in_source
        if so_far is None or not (adds_nothing or _crosses(each.codes, so_far)):
            chosen.append(each)
    return chosen


def _crosses(one: Ints, other: Ints) -> bool:
    """As visits cross subjects, so that keeping both whole would leave few groups."""
    together = merged(one, other)
    assert together is not None
    return 2 * count(together) <= min(count(one), count(other))


def _candidates(
    samples: Samples, home: Joined, roles: Roles, outcomes: Sequence[pl.Series], source_ids: Collection[str]
) -> Iterator[Subjects]:
    """Numbers in the source are features or IDs, but any column of the labels may hold subjects.

    A covariate or categorical feature holds subjects only if its name says so.
    """
    frame, in_source, features = home.table.frame, home is samples.source, {*roles.free, *roles.categorical}
    ids = {*(source_ids if in_source else identifiers(home.table))}
    ids |= {name for name in features if name in home.names and is_named_id(frame[name])}
    names = [*source_ids, *sorted(ids), *text_columns(frame)] if in_source else frame.columns
    y, exempt = crossed(*map(codes_of, outcomes)), roles.no_subjects
    for name in dict.fromkeys(names):
        is_id = name in ids
        is_named = name == roles.single.get("id") or (is_id and bool(SUBJECT.fullmatch(name)))
        if name in exempt or (name in features and not is_named) or frame[name].dtype.is_nested():
            continue
        column = _subject_column(samples, home, name, is_id)
        size, fewest = column.drop_nulls().n_unique(), 3 if is_id else MANY + 1 if in_source else FEWEST
        if size == column.count() or column.n_unique() == 1 or (size < fewest and not is_id):
            continue
        x = codes_of(column)
        is_sure = is_named or (size >= fewest and _shares_target(column, x, y, outcomes))
        if is_sure or (
            is_id and _may_name_subjects(name, size, in_source) and not _isolates_class(x, y, outcomes)
        ):
            groups = np.unique(np.where(x < 0, -1 - np.arange(len(x)), x), return_inverse=True)[1]
            yield Subjects(column, groups, is_sure, in_source)


def _may_name_subjects(name: str, values: int, in_source: bool) -> bool:
    """Of an ID that repeats. A few values are more likely batches, and text in the labels may be remarks."""
    has_many = values > MANY and (in_source or bool(NAMED.fullmatch(name)))
    return has_many or bool(re.search(UNIT, name, re.IGNORECASE))


def _subject_column(samples: Samples, home: Joined, name: str, is_id: bool) -> pl.Series:
    """Under PLINK's rules an FID of 0 is no family, and an IID names a person only within its family."""
    if len(home.plink_ids) < 2 or name not in home.plink_ids:
        column = samples.column(name, home)
        return home.ids(name)[samples.rows] if is_id and column.has_nulls() else column
    family, person = (home.ids(each)[samples.rows] for each in home.plink_ids)
    if name == person.name:
        return (family + " " + person).alias(name)
    usual = family == family.mode()[0]
    return family.set((family == "0") | (usual & (usual.sum() > NEARLY_ALL * len(family))), None)


def _shares_target(column: pl.Series, x: Ints, y: Ints, outcomes: Sequence[pl.Series]) -> bool:
    """Whether the rows of each value have the same target or a similar one, as a subject's rows do."""
    if _isolates_class(x, y, outcomes):
        return False
    if evidence.log_chance_to_settle(x, y) < 2 * evidence.UNLIKELY:
        if _are_classes(outcomes):
            return not is_measurement(column, x, y)
        is_copy = column.dtype.is_numeric() and evidence.is_monotone(x, codes_of(outcomes[0]))
        return count(x) > MANY and not is_copy
    if column.dtype.is_numeric() or count(x) <= max(MANY, len(x) / MOST_ROWS):
        return False
    return evidence.differs_by_level(x[x >= 0], evidence.as_numbers(outcomes)[x >= 0]) < 1e-6


def _are_classes(outcomes: Sequence[pl.Series]) -> bool:
    return not any(each.dtype.is_float() for each in outcomes)


def _isolates_class(x: Ints, y: Ints, outcomes: Sequence[pl.Series]) -> bool:
    """Such a column is more likely the class under another name, or a part of it."""
    return _are_classes(outcomes) and lone_class(x, y) is not None


def lone_class(groups: Ints, y: Ints) -> int | None:
    """A row of a class whose rows are all in one group, so that no fold can both train and test on it."""
    firsts = np.unique(crossed(groups, y), return_index=True)[1]
    lone = (np.bincount(y[firsts])[y] == 1) & (np.bincount(y)[y] > 1) & (groups >= 0)
    return int(lone.argmax()) if lone.any() else None
