"""Solves a `Problem` along a grid of lambdas. docs/architecture.md describes the method."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from shrinkpath.arrays import Floats
from shrinkpath.errors import InputError
from shrinkpath.penalties import Structured
from shrinkpath.problem import Problem
from shrinkpath.solver.fingerprint import Fingerprint
from shrinkpath.solver.grid import Grid
from shrinkpath.solver.path import SATURATED, Walker, may_saturate
from shrinkpath.solver.response import Response
from shrinkpath.solver.solution import Solution, side_by_side
from shrinkpath.solver.tall import is_tall
from shrinkpath.threads import Threads

__all__ = ["Grid", "Solution", "settle", "solve", "take_fingerprint"]

PILOT_RATIO = 0.05  # the lambda of a first fit, as a share of its top one


def solve(
    problem: Problem,
    grid: Grid,
    threads: Threads,
    advance: Callable[[int], None],
    start: Solution | None = None,
) -> tuple[Solution, str | None]:
    """The solutions, from `start` if one is known, and why there are fewer than the grid asked for.

    A separable penalty couples several responses only through their grid.
    """
    problem = settle(problem, threads)
    responses = _responses(problem, threads)
    walkers = [response.walker for response in responses]
    problem.shared["fingerprint"] = walkers[0].fingerprint
    lambdas = _automatic_grid(problem, grid, walkers) if grid.lambdas is None else grid.lambdas
    if len(responses) > 1:
        solutions = [
            response.solve(
                lambdas, grid, advance if k == 0 else lambda _: advance(0), start and start.response(k)
            )
            for k, response in enumerate(responses)
        ]
        solution = side_by_side(solutions, [walker.null.loss for walker in walkers], problem.factor > 0)
        solution = solution.up_to(grid.max_features)
    else:
        solution = responses[0].solve(lambdas, grid, advance, start)

    if not len(solution):
        raise InputError(
            f"max_features is {grid.max_features}, and the largest lambda already selects more. "
            "Raise it, or use larger lambdas or a penalty that selects."
        )
    if len(solution) == len(lambdas):
        return solution, "no penalized column enters at any lambda" if len(lambdas) < grid.count else None
    if may_saturate(problem) and solution.deviance_ratio[-1] > 1 - SATURATED:
        fitted = "the classes are separated" if problem.classes else "the events are ordered perfectly"
        return solution, f"{fitted}, and this penalty lets the coefficients grow without limit"
    return solution, f"the next lambda selects more than max_features={grid.max_features} columns"


def take_fingerprint(problem: Problem, threads: Threads) -> Fingerprint | None:
    """The one that `solve` would leave in `problem.shared`."""
    return _responses(settle(problem, threads), threads, 1)[0].walker.fingerprint


def _responses(problem: Problem, threads: Threads, count: int | None = None) -> list[Response]:
    """Under ridge, several share one decomposition, which is worth more than compressing each."""
    parts = problem.parts()
    compress = is_tall(parts[0]) and not (len(parts) > 1 and problem.penalty.threshold == 0)
    return [Response(each, threads, compress) for each in parts[:count]]


def settle(problem: Problem, threads: Threads) -> Problem:
    """The same problem under its penalty's plainest form, and after any first fit that the penalty needs."""
    penalty, structure = problem.penalty, problem.structure()
    if structure and structure.separable:
        return replace(problem, penalty=structure.separable, factor=structure.factor)
    if isinstance(penalty, Structured) and penalty.pilot:
        walker, grid = Walker(replace(problem, penalty=penalty.pilot), threads), Grid(None, 2, PILOT_RATIO)
        walker.solve(walker.automatic_grid(grid, wide=True), grid, lambda _: None)
        return replace(problem, penalty=penalty.after_pilot(walker.scores()))
    return problem


def _automatic_grid(problem: Problem, grid: Grid, walkers: list[Walker]) -> Floats:
    wide = int(np.count_nonzero(problem.weights)) < problem.matrix.shape[1]
    moving = [walker for walker in walkers if not walker.flat] or walkers
    return max((walker.automatic_grid(grid, wide) for walker in moving), key=lambda lambdas: lambdas[0])
