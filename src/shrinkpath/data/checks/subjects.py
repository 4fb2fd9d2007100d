"""The rows that belong to one subject or family, and that folds must therefore keep together."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from shrinkpath.arrays import Ints
from shrinkpath.data.checks.evidence import codes_of, count, settles
from shrinkpath.data.checks.resemblance import isolates_class, shares_target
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
MOST_PARTS = 4  # that a sample's ID may have after its subject's


class Subjects(NamedTuple):
    column: pl.Series
    codes: Ints  # from 0, and with one of its own for each sample that has no value
    is_sure: bool  # by its name or by the target, where other repeated IDs may be of visits or batches
    is_id: bool
    in_source: bool


def find_subjects(
    samples: Samples, roles: Roles, outcomes: Sequence[pl.Series], ids: Collection[str]
) -> list[Subjects]:
    """The columns of any table whose repeated values are subjects. `ids` are those of the source."""
    found = [each for home in samples.joined for each in _candidates(samples, home, roles, outcomes, ids)]
    if not any(each.is_sure for each in found):
        found += _within_ids(samples, [name for name in ids if name not in roles.no_subjects], outcomes)
    chosen: list[Subjects] = []
    for each in sorted(found, key=lambda each: (not each.is_sure, not each.is_id, -count(each.codes))):
        if (so_far := merged(*(own.codes for own in chosen))) is None or _adds_to(so_far, each):
            chosen.append(each)
    return chosen


def _adds_to(groups: Ints, more: Subjects) -> bool:
    """A trait of the known subjects, such as their age, is no larger group of them."""
    is_trait = not more.is_id and settles(groups, more.codes)
    is_known = not more.in_source and settles(more.codes, groups)
    return not (is_trait or is_known or _crosses(more.codes, groups))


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
    exempt = roles.no_subjects
    for name in dict.fromkeys(names):
        is_id = name in ids
        is_named = name == roles.single.get("id") or (is_id and bool(SUBJECT.fullmatch(name)))
        if name in exempt or (name in features and not is_named) or frame[name].dtype.is_nested():
            continue
        column = _subject_column(samples, home, name, is_id)
        size, fewest = column.drop_nulls().n_unique(), 3 if is_id else MANY + 1 if in_source else FEWEST
        if size == column.count() or column.n_unique() == 1 or (size < fewest and not is_id):
            continue
        is_sure = is_named or (size >= fewest and shares_target(column, outcomes, in_source and not is_id))
        is_plausible = is_id and _may_name_subjects(name, size, in_source)
        if is_sure or (is_plausible and not isolates_class(codes_of(column), outcomes)):
            yield Subjects(column, _groups(column), is_sure, is_id, in_source)


def _may_name_subjects(name: str, values: int, in_source: bool) -> bool:
    """Of an ID that repeats. A few values are more likely batches, and text in the labels may be remarks."""
    has_many = values > MANY and (in_source or bool(NAMED.fullmatch(name)))
    return has_many or bool(re.search(UNIT, name, re.IGNORECASE))


def _subject_column(samples: Samples, home: Joined, name: str, is_id: bool) -> pl.Series:
    """Under PLINK's rules an FID of 0 is no family, and an IID names a person only within its family."""
    if len(home.plink_ids) < 2 or name not in home.plink_ids:
        if not is_id:
            return samples.column(name, home)
        column = samples.labels(name, home)
        column = home.ids(name)[samples.rows] if column.has_nulls() else column
        is_recased = column.dtype == pl.String and column.str.to_lowercase().n_unique() < column.n_unique()
        return column.str.to_lowercase() if is_recased and column.is_duplicated().any() else column
    family, person = (home.ids(each)[samples.rows] for each in home.plink_ids)
    if name == person.name:
        return (family + " " + person).alias(name)
    usual = family == family.mode()[0]
    return family.set((family == "0") | (usual & (usual.sum() > NEARLY_ALL * len(family))), None)


def _within_ids(samples: Samples, ids: Collection[str], outcomes: Sequence[pl.Series]) -> Iterator[Subjects]:
    """A sample's ID may start with its subject's, as P01_v2 does. The target shows whether it does."""
    for name in (name for name in ids if samples.source.table.frame[name].dtype == pl.String):
        start = samples.column(name, samples.source).cast(pl.String)
        for _ in range(MOST_PARTS):
            start, values = start.str.replace(r"(.)[-_. ][^-_. ]*$", "$1"), start.n_unique()
            if MANY < start.n_unique() < min(values, 0.75 * len(start)) and shares_target(start, outcomes):
                yield Subjects(start.alias(f"the start of {name}"), _groups(start), True, False, False)
                break


def _groups(column: pl.Series) -> Ints:
    x = codes_of(column)
    return np.unique(np.where(x < 0, -1 - np.arange(len(x)), x), return_inverse=True)[1]
