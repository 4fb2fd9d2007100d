"""Least angle regression: the knots of a problem, and the steps between them."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from shrinkpath.exact.lars_tracer import Tracer
from shrinkpath.exact.regression import Regression, yardsticks
from shrinkpath.problem import Problem
from shrinkpath.solver.fingerprint import Fingerprint
from shrinkpath.solver.solution import Solution, join
from shrinkpath.solver.tall import Compressed, is_tall
from shrinkpath.threads import Threads


def trace(
    problem: Problem, lasso: bool, threads: Threads, enough: Callable[[Solution], bool] = lambda _: False
) -> Solution:
    """The knots down to lambda 0, or to the end of the first batch of them that is `enough`."""

    def gather(traced: Problem) -> Solution:
        regression, batches = Regression(traced, threads), []
        problem.shared.setdefault("fingerprint", Fingerprint.of(regression.design))
        for batch in Tracer(regression, lasso):
            batches.append(batch)
            if enough(batch):
                break
        return join(*batches)

    if is_tall(problem):
        compressed = Compressed(problem, threads)
        knots = compressed.restore(gather(compressed.problem))
        hidden = compressed.hidden_breach(knots) / yardsticks(knots.lambdas, knots.lambdas[0])
        violation = knots.violation + hidden
        if (violation <= problem.tol).all():
            return replace(knots, violation=violation)
    return gather(problem)


def steps(knots: Solution, lasso: bool) -> list[tuple[int, int]]:
    """(column, +1) for each entry and (column, -1) for each exit. At a tie, exits come first."""
    nonzero = knots.values != 0
    moving = nonzero[:-1] | nonzero[1:] if lasso else np.logical_or.accumulate(nonzero[1:])
    change = np.diff(moving.astype(np.int8), axis=0, prepend=np.int8(0))
    knot, place = change.nonzero()
    order = np.lexsort((change[knot, place], knot))
    return list(zip(knots.support[place[order]].tolist(), change[knot, place][order].tolist(), strict=True))
