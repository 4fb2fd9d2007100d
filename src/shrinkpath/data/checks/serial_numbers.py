"""Columns of whole numbers that were handed out to the samples in turn, under whatever name."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from shrinkpath.arrays import Floats
from shrinkpath.data.checks import evidence
from shrinkpath.data.checks.numbers import Numbers
from shrinkpath.data.identifiers import MANY
from shrinkpath.errors import option

RELATED = 3  # standard errors of a correlation


class SerialNumbers(NamedTuple):
    ids: list[str]  # a first column that rises, and that the target does not follow
    doubtful: list[str]  # those that it follows, which may be IDs or the features that the rows are sorted by


def of(numbers: Numbers, outcomes: Sequence[pl.Series], exempt: Collection[str]) -> SerialNumbers:
    """All different, and in order or mostly consecutive. Many such columns are ranks, and no IDs."""
    frame, n = numbers.frame, numbers.values.shape[1]
    distinct = np.flatnonzero((numbers.distinct == n) & (numbers.low == np.round(numbers.low)) & (n >= MANY))
    found = distinct[numbers.in_batches(_is_serial, distinct)[0] > 0]
    names = [numbers.names[j] for j in found if numbers.names[j] not in exempt] if len(found) <= MANY else []
    doubtful = [name for name in names if _follows_target(frame[name], outcomes)]
    first = [name for name in names if frame.get_column_index(name) == 0 and frame.width > 1]
    return SerialNumbers(
        [name for name in first if name not in doubtful and frame[name].is_sorted()], doubtful
    )


def _is_serial(values: Floats) -> Floats:
    steps, sorted_steps = np.diff(values), np.diff(np.sort(values))
    in_order = (steps > 0).all(axis=1) | (steps < 0).all(axis=1)
    return (values == values.round()).all(axis=1) & (in_order | ((sorted_steps == 1).mean(axis=1) > 0.75))


def _follows_target(column: pl.Series, outcomes: Sequence[pl.Series]) -> bool:
    """As when the rows are sorted by class."""
    ranks, y = column.rank().to_numpy().astype(float), evidence.as_numbers(outcomes)
    scores = (ranks - ranks.mean()) / ranks.std() @ y / np.sqrt(len(ranks))
    return bool((abs(scores) > min(RELATED, 0.7 * np.sqrt(len(ranks)))).any())


def sentence(name: str) -> str:
    return (
        f"{name!r} numbers the samples as an ID does, and in step with the target. If it is an ID, give "
        f"{option('ignore', name)}, and if it is a measurement, {option('keep', name)}."
    )
