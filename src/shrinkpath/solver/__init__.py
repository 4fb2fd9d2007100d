"""Solves a `Problem` along a grid of lambdas. docs/architecture.md describes the method."""

from collections.abc import Callable

import numpy as np

from shrinkpath.errors import InputError
from shrinkpath.problem import Problem
from shrinkpath.solver.grid import Grid
from shrinkpath.solver.path import Walker
from shrinkpath.solver.solution import Solution, join
from shrinkpath.solver.tall import Compressed, is_tall
from shrinkpath.threads import Threads

__all__ = ["Grid", "Solution", "solve"]

EXACT = 1e-10  # the certificate that stands for working precision


def solve(
    problem: Problem,
    grid: Grid,
    threads: Threads,
    advance: Callable[[int], None],
    start: Solution | None = None,
) -> tuple[Solution, str | None]:
    """The solutions, from `start` if one is known, and why there are fewer than the grid asked for."""
    compressed = Compressed(problem, threads) if is_tall(problem) else None
    walker = Walker(compressed.problem if compressed else problem, threads)
    if not problem.is_fold:
        problem.shared["fingerprint"] = walker.fingerprint()
    lambdas = grid.lambdas
    if lambdas is None:
        lambdas = walker.automatic_grid(
            grid, wide=int(np.count_nonzero(problem.weights)) < problem.matrix.shape[1]
        )
    if start and not compressed:
        walker.resume(start)
    solution = walker.solve(lambdas, grid.max_features, advance)

    if compressed:
        solution = compressed.restore(solution)
        worst = solution.violation + compressed.hidden_breach(solution) / walker.yardsticks(solution.lambdas)
        limit = np.where(
            solution.lambdas * problem.penalty.threshold > 0, problem.tol, min(EXACT, problem.tol)
        )
        if (unproven := worst > limit).any():  # the rest of the path needs the true residuals
            first = int(unproven.argmax())
            walker = Walker(problem, threads)
            walker.resume(solution[: max(first, 1)])
            rest = walker.solve(lambdas[first:], grid.max_features, lambda _: None)
            solution = join(solution[:first], rest)

    if not len(solution):
        raise InputError(
            f"max_features is {grid.max_features}, and the largest lambda already selects more. "
            "Raise it, or use larger lambdas or a penalty that selects."
        )
    if len(solution) < len(lambdas):
        return solution, f"the next lambda selects more than max_features={grid.max_features} columns"
    return solution, "no penalized column enters at any lambda" if len(lambdas) < grid.count else None
