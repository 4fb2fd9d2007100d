"""The least L1 norm that fits y exactly: the end of the lasso's path."""

from dataclasses import replace

import numpy as np

from shrinkpath.errors import InputError
from shrinkpath.exact.lars import trace
from shrinkpath.problem import Problem
from shrinkpath.solver.solution import Solution
from shrinkpath.threads import Threads

FEASIBLE = 1e-8  # the largest residual, as a share of y's norm


def pursue(problem: Problem, threads: Threads) -> Solution:
    knots = trace(problem, True, threads)
    end, y = knots[-1:], problem.y
    matrix = problem.matrix.filled(end.support, end.fill)
    fitted = matrix.times(np.arange(len(y)), end.support, end.values.T)[:, 0]
    missed, whole = np.linalg.norm(y - fitted), np.linalg.norm(y)
    if missed > FEASIBLE * whole:
        raise InputError(
            f"X @ coef = y has no solution that rounding leaves in reach: the closest fit misses by "
            f"{missed / whole:.2g} of y's norm. For a noisy y use sh.lars or sh.least_squares."
        )
    # The residual of the knot before, over its lambda, is the dual point that proves the norm least.
    return replace(end, violation=knots.violation[-2:].max(keepdims=True))
