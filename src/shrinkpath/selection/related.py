"""Rows that belong together, and so are never drawn onto both sides of a split."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from shrinkpath import checks
from shrinkpath.arrays import Array, Ints
from shrinkpath.families import Cox
from shrinkpath.families.survival import STRATUM
from shrinkpath.inputs import by_row
from shrinkpath.inputs.copies import copied_rows
from shrinkpath.inputs.groups import merged
from shrinkpath.problem import Problem

SMALL_STRATUM = 20  # rows, if that is also at most a tenth of all


@dataclass(frozen=True)
class Related:
    """Each grouping is a code for each row, or None if it has no rows to tie."""

    given: Ints | None  # the caller's `fold_groups`
    copies: Ints | None
    strata: Ints | None  # Cox's small ones, such as matched pairs

    @classmethod
    def of(cls, problem: Problem, fold_groups: Any) -> "Related":
        given = None
        if fold_groups is not None:
            given = np.unique(row_labels(fold_groups, "fold_groups", problem), return_inverse=True)[1]
        return cls(given, copied_rows(problem.matrix), _small_strata(problem))

    @cached_property
    def found(self) -> Ints | None:
        """What the data itself shows."""
        return merged(self.copies, self.strata)

    @cached_property
    def groups(self) -> Ints | None:
        return merged(self.given, self.found)

    @property
    def noun(self) -> str:
        """What a message calls the units that are drawn."""
        if self.found is None:
            return "rows" if self.given is None else "fold_groups"
        ties = {"fold_groups": self.given, "copied rows": self.copies, "small strata": self.strata}
        return f"groups (of {' and '.join(name for name, codes in ties.items() if codes is not None)})"

    def among(self, rows: Ints) -> "Related":
        own = {name: getattr(self, name) for name in ("given", "copies", "strata")}
        return replace(self, **{name: codes[rows] for name, codes in own.items() if codes is not None})

    def notes(self) -> list[str]:
        """What was kept together without being asked for."""
        notes = []
        if self.copies is not None:
            count = len(self.copies) - len(np.unique(self.copies))
            notes.append(f"Exact copies of a row are kept together with it. X has {count:,} of them.")
        if self.strata is not None:
            count = int(np.count_nonzero(np.bincount(self.strata) > 1))
            notes.append(f"The rows of a small stratum are kept together. y has {count:,} such strata.")
        return notes


def row_labels(values: Any, name: str, problem: Problem) -> Array:
    """Tasks give a list of their own rows' labels, or one array for all rows, as `cv.folds` is."""

    def read(own: Any, n: int) -> Array:
        return checks.labels(checks.per_row(own, name, n), name)

    if isinstance(values, np.ndarray) and values.shape == problem.weights.shape:
        return read(values, len(values))
    return by_row(values, name, problem.matrix, read)


def _small_strata(problem: Problem) -> Ints | None:
    """Rows are compared only within a stratum, so a piece of a small one has nothing to fit or to test."""
    if not isinstance(problem.family, Cox):
        return None
    n = len(problem.y)
    _, firsts, stratum, sizes = np.unique(
        problem.y[:, STRATUM], return_index=True, return_inverse=True, return_counts=True
    )
    small = (sizes > 1) & (sizes <= np.clip(n / 10, 2, SMALL_STRATUM))
    if not small.any():
        return None
    return np.unique(np.where(small[stratum], firsts[stratum], np.arange(n)), return_inverse=True)[1]
