"""Between the solver's one vector of coefficients and the caller's columns and outputs."""

import numpy as np

from shrinkpath.arrays import Floats, Ints
from shrinkpath.designs.base import Design
from shrinkpath.solver.objective import Objective
from shrinkpath.solver.solution import LatentSolution, Solution, Stretch


def to_solution(objective: Objective, stretch: Stretch, **by_lambda: Floats) -> Solution:
    """`by_lambda` has the lambdas, the violation and the deviance ratio. The stretch's columns rise."""
    design, columns, family = objective.design, stretch.columns, objective.family
    flat, (output, own) = objective.unscale(columns, stretch.values), np.divmod(columns, objective.width)
    centres = design.centre[columns, None] * (output[:, None] == np.arange(design.outputs))
    intercept = (stretch.intercept - flat @ centres) * family.has_intercept
    tasks, fill, centred = objective.problem.tasks, objective.problem.fill, objective.problem.centred
    support, values = columns, flat[..., None]
    if design.outputs > 1:
        support, place = np.unique(own, return_inverse=True)
        values = np.zeros((len(flat), len(support), design.outputs))
        values[:, place, output] = flat
    if family.couples_outputs:
        unbounded = np.isinf(objective.lower[support]) & np.isinf(objective.upper[support])
        loose = unbounded & ~(objective.penalized[support] & (by_lambda["lambdas"][:, None] > 0))
        intercept -= intercept.mean(axis=1, keepdims=True)
        values -= values.mean(axis=2, keepdims=True) * loose[..., None]
    in_design = (
        support if tasks is None else np.add.outer(support, objective.width * np.arange(design.outputs))
    )
    scale, centre = design.scale[in_design], column_means(design, objective.shares, in_design, centred)
    outputs = (..., 0) if objective.problem.offset.ndim == 1 and tasks is None else ...
    numbers = {
        "intercept": intercept[outputs],
        "n_selected": count_selected(objective, columns, stretch.values),
        **by_lambda,
    }
    values = values[outputs]
    if not objective.structure or objective.structure.source is None:
        return Solution(
            **numbers, values=values, support=support, scale=scale, centre=centre, fill=fill(support)
        )
    in_x, firsts, summed = _sum_by(objective.in_x(support), values)
    return LatentSolution(
        **numbers,
        values=summed,
        support=in_x,
        scale=scale[firsts],
        centre=centre[firsts],
        fill=fill(in_x),
        latent_support=support,
        latent_values=values,
    )


def column_means(design: Design, shares: Floats, columns: Ints, centred: bool) -> Floats:
    """Shaped like `columns`. A design that is not centred has not kept them."""
    if centred or not columns.size:
        return design.centre[columns]
    return design.scores(columns.ravel(), shares[None]).reshape(columns.shape) * design.scale[columns]


def from_solution(objective: Objective, solution: Solution) -> tuple[Ints, Floats, Floats]:
    """The columns, the intercepts and the coefficients of the last of the solutions."""
    design, (support, values) = objective.design, solution.terms()
    columns = np.add.outer(objective.width * np.arange(design.outputs), support)
    values = values[-1].reshape(len(support), design.outputs).T
    intercepts = (
        solution.intercept[-1] + np.vecdot(design.centre[columns], values)
    ) * objective.has_intercept
    return columns.ravel(), intercepts, (values * design.scale[columns]).ravel()


def count_selected(objective: Objective, columns: Ints, coef: Floats) -> Ints:
    """For each row of `coef`, how many penalized columns of X it uses."""
    used = (coef != 0) & objective.penalized[columns]
    if objective.design.p != objective.problem.matrix.shape[1] or objective.structure:
        used = _sum_by(objective.in_x(columns), used)[2] > 0
    return used.sum(axis=1)


def count_groups(objective: Objective, columns: Ints, coef: Floats) -> Ints:
    """For each row of `coef`, how many of a structured penalty's groups it uses."""
    assert objective.structure
    assert objective.structure.groups
    sets, own = objective.structure.groups, columns % objective.width
    sets = sets.only(np.isin(sets.members, own) & objective.penalized[sets.members])
    return np.array(
        [len(np.unique(sets.owner[np.isin(sets.members, own[row != 0])])) for row in coef], np.int64
    )


def _sum_by(keys: Ints, values: Floats) -> tuple[Ints, Ints, Floats]:
    """The distinct keys, where each comes first, and the sums over each along the second axis."""
    order = np.argsort(keys, kind="stable")
    starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    return keys[order[starts]], order[starts], np.add.reduceat(values[:, order], starts, axis=1)
