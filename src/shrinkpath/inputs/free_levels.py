"""The levels of unpenalized categorical columns, each of which has a coefficient to itself.

Where such a level has one class only, no event or no count above 0, that coefficient is infinite at best. The
level's rows are then fitted perfectly whatever the other coefficients are, so they say nothing about those.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from shrinkpath.arrays import Flags, Floats, Ints
from shrinkpath.checks import listing
from shrinkpath.designs.base import Matrix
from shrinkpath.designs.tasks import TaskMatrix
from shrinkpath.errors import InputError
from shrinkpath.families import Classes, Family


@dataclass(frozen=True, eq=False)
class Level:
    """Among tasks with their own rows, each has its own."""

    column: str
    name: str
    rows: Ints


def free_levels(matrix: Matrix, free: Flags, centred: bool) -> Iterator[Level]:
    """A level is free if its dummy is, or if it is the reference that all the others are measured from."""
    naming, everyone = matrix.naming, np.arange(matrix.shape[0])
    tasks = matrix.task if isinstance(matrix, TaskMatrix) else np.zeros_like(everyone)
    for column, span in naming.spans.items():
        names = naming.levels[column]
        dummies, values = (span.repeat(2), [0, 1]) if len(names) == 2 else (span, [1] * len(span))
        own = free[dummies] & np.array(values, bool)
        for k in np.flatnonzero(own | (centred and own.sum() == len(names) - 1 > 0)):
            rows = np.flatnonzero(matrix.tile(everyone, dummies[k : k + 1])[0] == values[k])
            yield from (Level(column, names[k], rows[tasks[rows] == task]) for task in np.unique(tasks[rows]))


def without_one_sided(
    levels: list[Level], family: Family, y: Floats, classes: Classes | None, weights: Floats
) -> tuple[Floats, tuple[str, ...]]:
    """Weights of 0 for the rows of the levels that say nothing, and notes that tell of it."""

    def lacks_an_outcome(level: Level) -> bool:
        if not len(rows := level.rows[kept[level.rows] > 0]):
            return False
        try:
            family.require_fit(y[rows], classes, whole=True)
        except InputError:
            return True
        return False

    def says_nothing(level: Level) -> bool:
        """Among more than two classes, a level that has two still tells those apart."""
        rows = level.rows[kept[level.rows] > 0]
        return lacks_an_outcome(level) and not (family.couples_outputs and y[rows].any(axis=0).sum() > 1)

    kept, left_out = weights.copy(), []
    lack = "only one class" if classes else "no y above 0" if family.independent_rows else "no event"
    while found := [*filter(says_nothing, levels)]:  # leaving rows out can do the same to another column
        left_out += found
        kept[np.concatenate([level.rows for level in found])] = 0
    if not kept.any():
        raise InputError(
            f"Unpenalized column {left_out[0].column!r} separates y: there is {lack} in each of its levels, "
            "so nothing is left for the other columns to explain. Penalize it, or drop it."
        )
    notes = [
        f"There is {lack} where the unpenalized column {column!r} is {names}. Such rows say nothing about "
        f"the other columns, so these {count:,} are left out of fitting and of held-out scores. Predictions "
        "take such a level for the average of the others."
        for column, names, count in _by_column(left_out, weights)
    ]
    notes += [
        f"Some class is absent where the unpenalized column {column!r} is {names}. Its probability there is "
        "fitted as all but 0, and the size of this column's coefficients means nothing."
        for column, names, _ in _by_column([*filter(lacks_an_outcome, levels)], weights)
    ]
    return kept, tuple(notes)


def _by_column(levels: list[Level], weights: Floats) -> Iterator[tuple[str, str, int]]:
    """Each column's name, those of its levels, and how many rows they have."""
    for column in dict.fromkeys(level.column for level in levels):
        own = [level for level in levels if level.column == column]
        count = sum(int(np.count_nonzero(weights[level.rows])) for level in own)
        yield column, listing(list(dict.fromkeys(level.name for level in own))), count
