"""Repeated splits of the rows, which keep each class's share and each group whole."""

from collections.abc import Callable
from typing import Any

import numpy as np

from shrinkpath.arrays import Flags, Ints
from shrinkpath.errors import InputError
from shrinkpath.measures import Measure
from shrinkpath.problem import Problem
from shrinkpath.selection.folds import Split
from shrinkpath.selection.related import Related
from shrinkpath.selection.scoring import can_fit, can_score

ATTEMPTS = 200


class Sampler:
    """Draws units: the groups, or else the rows. Rows of weight 0 are in none."""

    def __init__(self, problem: Problem, related: Related, measure: Measure, seed: int) -> None:
        self._problem, self._measure, self._random = problem, measure, np.random.default_rng([seed, 1])
        self._rows = rows = np.flatnonzero(problem.weights)
        groups = related.groups
        self._units = np.unique(rows if groups is None else groups[rows], return_inverse=True)[1]
        self._noun, self.count = related.noun, int(self._units.max()) + 1
        if self.count < 2:
            raise InputError(f"Splitting takes at least two {self._noun} with a positive weight.")
        strata = problem.strata()[rows]
        self._strata = np.empty(self.count, np.int64)
        self._strata[self._units] = strata
        self._strata[self._units[self._strata[self._units] != strata]] = -1  # groups of several classes

    def split(self, test_share: float) -> list[Split]:
        tested = min(max(round(test_share * self.count), 1), self.count - 1)
        return self._scorable(lambda: [self._training(~self._sample(tested))], "Change test_share")

    def bootstrap(self) -> list[Split]:
        def draw() -> list[Split]:
            strata = (np.flatnonzero(self._strata == stratum) for stratum in np.unique(self._strata))
            drawn = np.concatenate([self._random.choice(units, len(units)) for units in strata])
            return [self._training(np.bincount(drawn, minlength=self.count))]

        return self._scorable(draw, "Try scheme='split'")

    def halves(self) -> list[Split]:
        """Two splits, each of which trains on the other's test rows."""

        def draw() -> list[Split]:
            first = self._sample(self.count // 2)
            return [self._training(first), self._training(~first)]

        return self._scorable(draw, "Merge rare classes")

    def _sample(self, size: int) -> Flags:
        """Evenly spaced among the units shuffled within strata, so each stratum has its share within one."""
        order = np.lexsort((self._random.random(self.count), self._strata))
        places = (np.arange(size) * self.count + self._random.integers(self.count)) // size
        return np.isin(np.arange(self.count), order[places])

    def _training(self, copies: Ints | Flags) -> Split:
        by_row = copies[self._units].astype(np.int64)
        return Split(self._rows.repeat(by_row), self._rows[by_row == 0])

    def _scorable(self, draw: Callable[[], list[Split]], remedy: str) -> list[Split]:
        for _ in range(ATTEMPTS):
            splits = draw()
            if all(_is_scorable(self._problem, split, self._measure) for split in splits):
                return splits
        raise InputError(
            f"No draw of these {self.count} {self._noun} leaves enough of y on both sides: a class, or "
            f"events, may be in too few of them. {remedy}, or get more {self._noun}."
        )


def each_left_out(problem: Problem, related: Related, labels: list[Any]) -> list[Split]:
    """A split for each of the `fold_groups`. Rows elsewhere that belong with its test rows do not train."""
    assert related.given is not None
    if len(labels) < 2:
        raise InputError("Splitting takes at least two fold_groups with a positive weight.")
    rows, splits = np.flatnonzero(problem.weights), []
    given, found = related.given[rows], rows if related.found is None else related.found[rows]
    for label, code in zip(labels, np.unique(given), strict=True):
        tested = given == code
        split = Split(rows[~np.isin(found, found[tested])], rows[tested])
        if not len(split.train) or not can_fit(problem, split):
            raise InputError(
                f"fold_groups {label!r} cannot be left out: the rows that do not belong with it must hold "
                "every class, or an event. Divide it, or use another scheme."
            )
        splits.append(split)
    return splits


def _is_scorable(problem: Problem, split: Split, measure: Measure) -> bool:
    return len(split.test) > 0 and can_fit(problem, split) and can_score(problem, split.test, measure)
