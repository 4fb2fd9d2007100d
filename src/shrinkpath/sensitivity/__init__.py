"""How a fit answers to small changes in its data. docs/cross-validation.md gives the formulas.

`etas` are the linear predictors of the rows of positive weight, as (rows, lambdas) or
(rows, lambdas, outputs).
"""

from collections.abc import Callable, Iterator

import numpy as np

from shrinkpath.arrays import Flags, Floats, Ints
from shrinkpath.problem import Problem
from shrinkpath.sensitivity.deletion import without_own_row
from shrinkpath.sensitivity.inverse import inverses, is_straight
from shrinkpath.sensitivity.manifold import Manifolds
from shrinkpath.solver import Solution, settle
from shrinkpath.threads import Threads

__all__ = ["count_parameters", "degrees_of_freedom", "left_out"]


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


def left_out(
    problem: Problem,
    solution: Solution,
    etas: Floats,
    threads: Threads,
    advance: Callable[[int], None],
    copies: Ints | None,
) -> tuple[Floats, Ints]:
    """`etas` as each row would have them from a fit to the others. Its `copies` leave with it.

    Also counts, for each lambda, the rows for which one fit cannot tell.
    """

    def along(path: Manifolds) -> Iterator[Floats]:
        for moved in threads.map(lambda invert: without_own_row(path, invert(), copies), inverses(path)):
            advance(len(moved) * (path.objective.problem.response == 0))
            yield moved

    parts, lacking = [], np.zeros((len(solution), len(etas)), bool)
    for path in _manifolds(problem, solution, etas, threads):
        parts.append(np.concatenate(list(along(path))))
        lacking |= _carry_forward(path, parts[-1]).any(axis=1)
    return np.concatenate(parts, axis=1).transpose(2, 0, 1).reshape(etas.shape), lacking.sum(axis=1)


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
