"""penalty = the least sum_g d_g * |u_g|_2 over u_g that lie on set g and sum to b (Jacob et al. 2009)

That is the group lasso on a latent column for each membership.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from shrinkpath.checks import choice
from shrinkpath.penalties.structured.base import Structure, Structured
from shrinkpath.penalties.structured.columns import Columns
from shrinkpath.penalties.structured.grouped import latent
from shrinkpath.penalties.structured.sets import as_sets, as_weights, locate_sets


@dataclass(frozen=True, eq=False, repr=False)
class OverlapGroupLasso(Structured):
    """Selects a union of sets, which may overlap.

    Args:
        sets: A list or dict of lists of column indices or names. Names that X lacks are counted and skipped.
        weights: d_g, in the order of the sets or as a dict. By default the root of the set's size.
        uncovered: For penalized columns in no set: "drop" them, or give each a "singleton" set of
            weight 1.
    """

    name = "overlap"
    sets: Any
    weights: Any = None
    uncovered: str = "drop"

    def __post_init__(self) -> None:
        choice(self.uncovered, "uncovered", ("drop", "singleton"))
        self._keep(sets=as_sets(self.sets), weights=as_weights(self.weights))

    @property
    def formula(self) -> str:
        parts = "the minimum is over all u_g that are 0 outside set g and sum to b"
        return f"λ min Σ_g d_g ‖u_g‖_2\n{parts}" + self._weighing("set")

    def bind(self, columns: Columns) -> Structure:
        columns.refuse_factors(self)
        sets, notes = locate_sets(self.sets, columns)
        weights = sets.weigh(self.weights, np.sqrt(sets.sizes))
        alone = np.flatnonzero(columns.penalized > sets.covered(len(columns)))
        if self.uncovered == "singleton":
            sets = sets.with_singletons(alone, columns)
            weights = np.append(weights, np.sqrt(sets.sizes[len(weights) :]))
        elif len(alone):
            notes += (f"{len(alone):,} of {len(columns):,} columns are in no set, and are left out.",)
        return latent(columns, sets, weights, notes)
