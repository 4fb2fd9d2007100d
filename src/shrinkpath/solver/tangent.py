"""Newton steps for a separable penalty on which sweeps have stalled, as where the loss is nearly flat.

Each round solves the elastic net that touches the penalty at the present coefficients. For a concave penalty
it lies above, so the round descends (Zou and Li 2008).
"""

import numpy as np

from shrinkpath.arrays import Floats
from shrinkpath.jit import kernel
from shrinkpath.penalties.base import Terms
from shrinkpath.penalties.elastic_net import NetTerms
from shrinkpath.solver.by_factor import ByFactor
from shrinkpath.solver.point import LOSS, Trail
from shrinkpath.solver.working_set import WorkingSet

ROUNDS = 200


def follow_tangents(factor: ByFactor, working: WorkingSet, trail: Trail) -> None:
    """Moves the point toward a solution at the trail's one lambda."""
    terms, point = working.terms, working.point
    tangent = NetTerms(np.empty(len(point.coef)), np.empty(len(point.coef)), terms.lower, terms.upper)
    lam, least_gap, least_value = trail.lambdas[0], np.inf, np.inf
    for _ in range(ROUNDS):
        touch(terms, lam, point.coef, tangent)
        factor.reset()
        while not factor.follow_under(tangent, trail, 0):
            if not factor.make_room(int(np.count_nonzero(point.coef))):
                return
        gap, value = point.shortfall(terms, point.order), point.state[LOSS] + terms.value(lam, point.coef)
        if gap <= 1 or (gap >= least_gap and value >= least_value):
            return
        least_gap, least_value = min(least_gap, gap), min(least_value, value)


@kernel
def touch(terms: Terms, lam: float, coef: Floats, tangent: NetTerms) -> None:
    """Gives `tangent` the penalty's slope, and as much of its bend as an elastic net can have."""
    for j in range(len(coef)):
        size = max(abs(coef[j]), 1e-150)
        slope = abs(terms.piece(j, lam, size, 1.0)[0])
        bend = min(max(terms.bend(j, lam, size), 0.0), slope / size)
        tangent.lasso[j], tangent.ridge[j] = max(slope - bend * size, 0.0) / (lam or 1), bend / (lam or 1)
