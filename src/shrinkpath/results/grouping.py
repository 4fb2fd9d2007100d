"""The groups or sets of a structured penalty, as results name them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from shrinkpath.arrays import Ints
from shrinkpath.penalties.structured.base import Structure
from shrinkpath.solver import Solution


@dataclass(frozen=True, eq=False)
class Grouping:
    """Each column of `memberships` is a group, a term of the solutions that is in it, and its column of X."""

    names: Sequence[Any]
    memberships: Ints

    @classmethod
    def of(cls, structure: Structure | None) -> "Grouping | None":
        if structure is None or (sets := structure.groups) is None:
            return None
        columns = sets.members if structure.source is None else structure.source[sets.members]
        return cls(sets.names, np.array([sets.owner, sets.members, columns]))

    def used(self, solution: Solution) -> Ints:
        """The groups with a non-zero part."""
        groups, terms, _ = self.memberships
        return np.unique(groups[np.isin(terms, solution.terms()[0])])

    def selected(self, solution: Solution) -> list[Any]:
        return [self.names[g] for g in self.used(solution).tolist()]

    def labels(self, solution: Solution) -> list[str | None]:
        """For each column of the support, the name of the group that has most to do with it, if any."""
        support, values = solution.terms()
        groups, terms, columns = self.memberships[:, np.isin(self.memberships[1], support)]
        sizes = abs(np.atleast_3d(values)).max(axis=(0, 2), initial=0)[support.searchsorted(terms)]
        rising = np.lexsort((-np.bincount(groups)[groups], sizes))
        group_of = dict(zip(columns[rising].tolist(), groups[rising].tolist(), strict=True))
        return [str(self.names[group_of[j]]) if j in group_of else None for j in solution.support.tolist()]

    def is_sound(self) -> bool:
        shaped = (
            self.memberships.ndim == 2 and len(self.memberships) == 3 and self.memberships.dtype == np.int64
        )
        return shaped and bool(
            (self.memberships >= 0).all() and (self.memberships[0] < len(self.names)).all()
        )
