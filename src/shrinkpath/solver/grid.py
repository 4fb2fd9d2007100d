"""Which lambdas are solved."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from shrinkpath import checks
from shrinkpath.arrays import Flags, Floats
from shrinkpath.errors import InputError
from shrinkpath.solver.objective import Objective
from shrinkpath.solver.point import LOSS, Point

MOST_LAMBDAS = 100_000
HIDDEN_RATIO = 0.8  # a longer stride would bring in columns by the thousand
HIDDEN_FLOOR = 1e-8  # as a share of the top lambda


@dataclass(frozen=True)
class Grid:
    """The caller's lambdas, falling, or else the recipe for an automatic grid."""

    lambdas: Floats | None
    count: int = 0
    min_ratio: float | None = None
    max_features: int | None = None
    by_group: bool = False  # whether that counts a structured penalty's groups, and not columns

    @classmethod
    def checked(cls, lambdas: Any, count: int, min_ratio: float | None, max_features: int | None) -> "Grid":
        count = checks.whole(count, "n_lambdas", 1, MOST_LAMBDAS)
        if min_ratio is not None:
            min_ratio = checks.between(min_ratio, "min_ratio", 0, 1, "()")
        if max_features is not None:
            max_features = checks.whole(max_features, "max_features", 0)
        if lambdas is not None:
            given = np.atleast_1d(checks.as_array(lambdas, "lambdas"))
            if given.ndim != 1 or not 1 <= len(given) <= MOST_LAMBDAS:
                raise InputError(f"lambdas must be a list of 1 to {MOST_LAMBDAS:,} numbers.")
            given = checks.numbers(given, "lambdas", "position")
            checks.refuse_first(given < 0, "lambdas is negative at position {}. Each must be at least 0.")
            lambdas, count = np.sort(given)[::-1].copy(), len(given)
        return cls(lambdas, count, min_ratio, max_features)

    def spanning(self, top: float, default_ratio: float) -> Floats:
        return top * (self.min_ratio or default_ratio) ** np.linspace(0, 1, self.count)


def route(lambdas: Floats, origin: float) -> tuple[Floats, Flags]:
    """The lambdas, with hidden ones wherever the way down from `origin` is steep, and which are shown."""
    above = np.minimum(np.append(origin, lambdas[:-1]), origin)
    pieces, done = [], 0
    for t in np.flatnonzero(lambdas < HIDDEN_RATIO * above).tolist():
        high, low = above[t], max(lambdas[t], HIDDEN_FLOOR * origin)
        if low < high:
            strides = math.ceil(math.log(low / high, HIDDEN_RATIO))
            pieces += [lambdas[done:t], np.geomspace(high, low, strides + 1)[1:-1]]
            done = t
    pieces.append(lambdas[done:])
    shown = [np.full(len(piece), at % 2 == 0) for at, piece in enumerate(pieces)]
    return np.concatenate(pieces), np.concatenate(shown)


def smooth_range(objective: Objective, null: Point) -> tuple[float, float]:
    """Without a threshold: a lambda whose fit is nearly null, and the ratio to a nearly free one.

    Both are found for ridge. Another power gets the lambdas that give it ridge's slope at the largest
    coefficient. Logarithms keep a high power from overflowing.
    """
    columns, q = np.flatnonzero(objective.penalized), objective.penalty.degree
    unit, factor = objective.unit[columns], objective.factor[columns]
    scores = abs(objective.design.scores(columns, null.residual[None])[0])
    softness, curvature = unit**2 / factor, null.curvature.sum()
    top = 1e3 * max(softness @ scores**2 / null.state[LOSS], curvature * softness.max())
    bottom = 1e-6 * curvature * softness.min() * max(1, len(columns) / objective.design.n)
    ends = np.log([top, bottom])
    ends += (2 - q) * np.log([(scores * unit / factor).max() / top, (scores / unit).max() / curvature])
    if abs(ends).max() > 340 + 2 * abs(2 - q):
        raise InputError(
            "The automatic grid would leave the range of floating point. Change the units of y or X."
        )
    high, low = np.exp(ends.clip(-340, 340))
    return high, min(low / high, 1e-3)
