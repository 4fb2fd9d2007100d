"""Composite absolute penalties (Zhao, Rocha and Yu 2009)."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from shrinkpath import checks
from shrinkpath.penalties.structured.base import Structure, Structured
from shrinkpath.penalties.structured.columns import Columns
from shrinkpath.penalties.structured.crossing import Crossing
from shrinkpath.penalties.structured.forest import as_forest
from shrinkpath.penalties.structured.nested import Nested
from shrinkpath.penalties.structured.sets import as_sets, as_weights, locate_sets


@dataclass(frozen=True, eq=False, repr=False)
class CAP(Structured):
    """sum_g d_g * |b_g|_norm over sets that may overlap. The zeros are a union of sets.

    Args:
        sets: A list or dict of column lists. A column in none gets a set of its own.
        norm: Above 1, and may be infinite.
        weights: d_g, in the order of the sets or as a dict. By default size ** (1 - 1 / norm).
    """

    name = "cap"
    sets: Any
    norm: float = 2
    weights: Any = None

    def __post_init__(self) -> None:
        self._keep(sets=as_sets(self.sets), norm=as_norm(self.norm), weights=as_weights(self.weights))

    @property
    def formula(self) -> str:
        usual = f"its size to the power {1 - 1 / self.norm:g}"
        return f"λ Σ_g d_g ‖b_g‖_[{self.norm:g}]" + self._weighing("set", usual)

    def bind(self, columns: Columns) -> Structure:
        columns.refuse_factors(self)
        sets, notes = locate_sets(self.sets, columns)
        width, factor = len(columns), columns.factor.copy()
        alone = np.flatnonzero(columns.penalized & ~sets.covered(width))
        factor[sets.members[sets.weigh(self.weights, np.ones(len(sets)))[sets.owner] == np.inf]] = np.inf
        sets = sets.only(factor[sets.members] < np.inf)
        groups = sets.with_singletons(alone, columns)
        weights = np.float_power(groups.sizes, 1 - 1 / self.norm)
        weights[: len(sets)] = sets.weigh(self.weights, weights[: len(sets)])
        weights[groups.sizes == 0] = 0
        sets = groups.only(weights[groups.owner] > 0)
        factor[factor < np.inf] = 0
        np.maximum.at(factor, sets.members, weights[sets.owner])
        common: dict[str, Any] = {"factor": factor, "groups": groups, "notes": notes}
        common |= {"order": self.norm, "outputs": columns.outputs}
        if forest := as_forest(sets, width):
            return Nested(forest=forest, weights=weights[forest.origin], **common)
        return Crossing(sets=sets, weights=weights, **common)


def as_norm(given: Any) -> float:
    return checks.between(given, "norm", 1, math.inf, "(]")
