"""Columns of whole numbers that were handed out to the samples in turn, under whatever name."""

from collections.abc import Collection, Sequence

import numpy as np
import polars as pl

from shrinkpath.arrays import Floats
from shrinkpath.data.checks import evidence
from shrinkpath.data.checks.numbers import Numbers
from shrinkpath.data.identifiers import MANY
from shrinkpath.errors import option

RELATED = 3  # standard errors of a correlation


def serial_numbers(numbers: Numbers, exempt: Collection[str]) -> list[str]:
    """All different, and in order or mostly consecutive. Many such columns are ranks, and no IDs."""
    n = numbers.values.shape[1]
    distinct = np.flatnonzero((numbers.distinct == n) & (numbers.low == np.round(numbers.low)) & (n >= MANY))
    found = distinct[numbers.in_batches(_is_serial, distinct)[0] > 0]
    return [name for j in found if (name := numbers.names[j]) not in exempt] if len(found) <= MANY else []


def _is_serial(values: Floats) -> Floats:
    steps, sorted_steps = np.diff(values), np.diff(np.sort(values))
    in_order = (steps > 0).all(axis=1) | (steps < 0).all(axis=1)
    return (values == values.round()).all(axis=1) & (in_order | ((sorted_steps == 1).mean(axis=1) > 0.75))


def follows_target(column: pl.Series, outcomes: Sequence[pl.Series]) -> bool:
    """As when the rows are sorted by class. It may then as well be a true feature that they are sorted by."""
    ranks, y = column.rank().to_numpy().astype(float), evidence.as_numbers(outcomes)
    scores = (ranks - ranks.mean()) / ranks.std() @ y / np.sqrt(len(ranks))
    return bool((abs(scores) > min(RELATED, 0.7 * np.sqrt(len(ranks)))).any())


def sentence(name: str) -> str:
    return (
        f"{name!r} numbers the samples as an ID does, and in step with the target. If it is an ID, give "
        f"{option('ignore', name)}, and if it is a measurement, {option('keep', name)}."
    )
