"""The fit that every path starts from: the intercept and the unpenalized columns."""

from dataclasses import dataclass

import numpy as np

from shrinkpath.arrays import EPSILON, Floats, Ints
from shrinkpath.errors import InputError
from shrinkpath.problem import Problem
from shrinkpath.solver.curvature import Curvature, empty_curvature, hessian_matrix
from shrinkpath.solver.objective import Objective
from shrinkpath.solver.point import FLOOR, LOSS
from shrinkpath.solver.stepper import Stepper
from shrinkpath.solver.working_set import WorkingSet

WORKING_PRECISION = 1e-12  # as a share of the residuals' size
FLAT = 1e-9  # the share of the first curvature below which none is left


@dataclass(frozen=True)
class Null:
    """`loss` and `residual` are those of the intercept alone."""

    loss: float
    residual: Floats
    noise: float  # how far rounding alone moves a score
    precision: float  # the breach that counts as none where there is no threshold

    @property
    def is_perfect(self) -> bool:
        return self.loss <= 0 or float(abs(self.residual).sum()) <= self.noise


def fit_null(objective: Objective, working: WorkingSet, stepper: Stepper) -> Null:
    def size(values: Floats) -> float:
        return float(np.sqrt(objective.shares @ values**2))

    def solve(floor: float) -> None:
        stepper.solve(np.zeros(1), np.zeros(1), np.array([floor]))

    def limits() -> tuple[float, float]:
        point = working.point
        noise = (
            4 * EPSILON * (size(objective.magnitude) + size(point.eta * point.curvature / objective.shares))
        )
        noise = max(noise, 1e-300)
        return noise, noise + WORKING_PRECISION * size(point.residual / objective.shares)

    point = working.point
    point.state[FLOOR] = np.inf
    working.move_to(point.coef, np.empty(0))
    with np.errstate(over="ignore", invalid="ignore"):
        if not np.isfinite(point.state[LOSS] + limits()[1]):
            raise InputError("offset is too large for this family. It is added to the linear predictor.")
    solve(limits()[1])
    null = Null(float(point.state[LOSS]), point.residual.copy(), *limits())
    if len(objective.free):
        before, curvature = empty_curvature(point, objective.family.hessian is None), point.curvature.copy()
        before.take(point)
        working.require_columns(objective.free)
        solve(null.precision)
        if (point.curvature < FLAT**0.5 * curvature).any() and not objective.problem.is_fold:
            _refuse_separation(objective, working, before)
        solve(null.noise)  # or what the free columns leave unexplained could pass for a signal
    return null


def _refuse_separation(objective: Objective, working: WorkingSet, curvature: Curvature) -> None:
    """Without a finite optimum, the fit has run out along a direction in which the loss is now flat."""
    point, hessian, lead = working.point, objective.family.hessian_pointer(), objective.design.outputs
    places = np.flatnonzero(working.terms.lower < working.terms.upper)
    sizes, axes = np.linalg.eigh(hessian_matrix(curvature, hessian, working.block, places))
    kept = sizes > FLAT * sizes[-1]
    axes, sizes = axes[:, kept], np.sqrt(sizes[kept])
    curvature.take(point)
    shares, turn = np.linalg.eigh(
        (axes / sizes).T @ hessian_matrix(curvature, hessian, working.block, places) @ (axes / sizes)
    )
    flat = turn[:, shares < FLAT]
    drift = np.zeros(len(point.coef))
    drift[places] = axes / sizes @ flat @ (flat.T @ (sizes * (point.coef[places] @ axes)))
    drift, columns = drift[lead:], working.columns
    moving = abs(drift) > abs(drift).max() / 10
    limits = np.where(drift > 0, objective.upper[columns], objective.lower[columns])
    separating = np.unique(objective.in_x(columns[moving]))
    if moving.any() and np.isinf(limits[moving]).all() and not _lack_a_class(objective.problem, separating):
        named = [*map(objective.problem.matrix.label, separating[:8])]
        verb, them = ("separates", "it") if len(named) == 1 else ("together separate", "one")
        raise InputError(
            f"Unpenalized {', '.join(named)} {verb} y, predicting some rows perfectly, so no finite "
            f"coefficient is best. Give {them} a positive penalty_factor or bounds, or drop it."
        )


def _lack_a_class(problem: Problem, columns: Ints) -> bool:
    """Whether these are the dummies of levels without one of several classes, which the notes tell of."""
    dummies = [j for span in problem.naming.spans.values() for j in span]
    return bool(problem.notes) and problem.family.couples_outputs and bool(np.isin(columns, dummies).all())
