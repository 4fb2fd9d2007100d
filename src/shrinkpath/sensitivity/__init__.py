"""How a fit answers to small changes in its data. docs/cross-validation.md gives the formulas.

`etas` are the linear predictors of the rows of positive weight, as (rows, lambdas) or
(rows, lambdas, outputs).
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from shrinkpath.arrays import Flags, Floats, Ints
from shrinkpath.problem import Problem
from shrinkpath.sensitivity.deletion import selection_error, without_own_row
from shrinkpath.sensitivity.inverse import Inverse, inverses, is_straight
from shrinkpath.sensitivity.manifold import Manifolds
from shrinkpath.solver import Solution, settle
from shrinkpath.threads import Threads

__all__ = ["LeftOut", "count_parameters", "degrees_of_freedom", "left_out"]

UNUSABLE_ERROR = 0.25  # a `selection_error` from which one step says nothing


def count_parameters(solution: Solution, intercept: bool) -> Floats:
    """The degrees of freedom of the lasso, or of an unpenalized fit to the same columns."""
    counts = np.atleast_3d(solution.values != 0).sum(axis=(1, 2), dtype=np.float64)
    return counts + intercept * solution.intercept[0].size


def degrees_of_freedom(problem: Problem, solution: Solution, etas: Floats, threads: Threads) -> Floats:
    """The sum over rows of the fitted mean's derivative in that row's response."""
    total = np.zeros(len(solution))
    for path in _manifolds(problem, solution, etas, threads):
        # Without a penalty, or among classes, nothing keeps the columns independent.
        if is_straight(path.objective.penalty) and path.lambdas.all() and not problem.family.couples_outputs:
            total += [len(path.moving(k)) for k in range(len(path))]
        else:
            total += np.concatenate(list(threads.map(lambda invert: invert().freedom, inverses(path))))
    return total


class LeftOut(NamedTuple):
    etas: Floats
    carried: Ints  # for each lambda, how many rows keep the prediction of a larger one
    error: Floats  # for each lambda, the largest `selection_error` so far


def left_out(
    problem: Problem,
    solution: Solution,
    etas: Floats,
    threads: Threads,
    advance: Callable[[int], None],
    copies: Ints | None,
) -> LeftOut:
    """`etas` as each row would have them from a fit to the others.

    `copies` has a code for each row of X, and rows that share one leave together.
    """
    if copies is not None:
        copies = np.unique(copies[problem.weights > 0], return_inverse=True)[1]
    distinct = len(etas) if copies is None else int(copies.max()) + 1

    def along(path: Manifolds) -> tuple[Floats, Floats]:
        def step(invert: Callable[[], Inverse]) -> tuple[Floats, Floats]:
            inverse = invert()
            return without_own_row(path, inverse, copies), selection_error(path, inverse, distinct)

        steps = []
        for moved, error in threads.map(step, inverses(path)):
            advance(len(moved) * (path.objective.problem.response == 0))
            steps.append((moved, error))
        moved, error = map(np.concatenate, zip(*steps, strict=True))
        return moved, np.maximum.accumulate(error)

    parts, errors, lacking = [], [], np.zeros((len(solution), len(etas)), bool)
    for path in _manifolds(problem, solution, etas, threads):
        moved, error = along(path)
        moved[error > UNUSABLE_ERROR] = np.nan
        lacking |= _carry_forward(path, moved).any(axis=1)
        parts.append(moved)
        errors.append(error)
    etas = np.concatenate(parts, axis=1).transpose(2, 0, 1).reshape(etas.shape)
    return LeftOut(etas, lacking.sum(axis=1), np.max(errors, axis=0))


def _carry_forward(path: Manifolds, etas: Floats) -> Flags:
    """Gives a row without a prediction its last one, or at first the intercept's. Says where it did."""
    objective, lacking = path.objective, np.isnan(etas)
    levels = np.repeat(objective.first_intercepts(), np.diff(objective.design.edges))
    last = (objective.offset + levels * objective.has_intercept).reshape(etas.shape[1:])
    for eta, gaps in zip(etas, lacking, strict=True):
        eta[gaps], last = last[gaps], eta
    return lacking


def _manifolds(problem: Problem, solution: Solution, etas: Floats, threads: Threads) -> Iterator[Manifolds]:
    parts, etas = settle(problem, threads).parts(), np.atleast_3d(etas).transpose(1, 2, 0)
    if len(parts) == 1:
        yield Manifolds(parts[0], solution, etas, threads)
    else:
        for k, part in enumerate(parts):
            yield Manifolds(part, solution.response(k), etas[:, k : k + 1], threads)
