"""Solves a path's problem again: at another lambda, or for a budget on the penalty."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

import numpy as np

from shrinkpath.arrays import Floats
from shrinkpath.checks import LARGEST
from shrinkpath.errors import InputError
from shrinkpath.problem import Problem
from shrinkpath.results.convergence import warn_unconverged
from shrinkpath.results.link import link
from shrinkpath.results.sizes import penalty_sizes
from shrinkpath.sensitivity import degrees_of_freedom
from shrinkpath.solver import Grid, Solution, settle, solve, take_fingerprint
from shrinkpath.solver.fingerprint import require_same
from shrinkpath.threads import thread_pool

SEARCH_TOL = 1e-9  # keeps the penalty a smooth enough function of lambda for a root finder
DEEPEST = 1e-8  # below this share of the path's last lambda, only 0 is tried

Solve = Callable[[float, Solution], Solution]
Sizes = Callable[[Solution], Floats]


class Resolver:
    """Refers to X, and lets go of all that was derived from X."""

    def __init__(self, problem: Problem, threads: int | None) -> None:
        self.problem = problem.bare()
        self._fingerprint, self._threads = problem.shared.get("fingerprint"), threads

    def at(self, lam: float, known: Solution) -> Solution:
        with self._solving(self.problem.tol) as (solve_from, _):
            return self._checked(solve_from(lam, known))

    def within(self, budget: float, known: Solution) -> Solution:
        penalty = self.problem.penalty
        if not penalty.has_budget:
            raise InputError(f"{penalty} has lambda inside it, so it has no budget form. Use path.at(lam).")
        with self._solving(min(self.problem.tol, SEARCH_TOL)) as (solve_from, sizes):
            if penalty.convex:
                return self._checked(self._search(budget, known, solve_from, sizes))
            lam = known.lambdas[0] or 1.0
            while not len(affordable := np.flatnonzero(sizes(known) <= budget)):
                lam *= 2  # the caller's grid starts too low, so the path is continued upward
                known = self._checked(solve_from(lam, known))
            return known[affordable[known.deviance_ratio[affordable].argmax(axis=0, keepdims=True)]]

    def require_same_x(self) -> None:
        with thread_pool(self._threads) as pool:
            require_same(self._fingerprint, take_fingerprint(self.problem.bare(), pool))

    def freedom(self, known: Solution) -> Floats:
        problem = self.problem.bare()
        etas = link(known, problem.matrix, np.flatnonzero(problem.weights), problem.offset)
        with thread_pool(self._threads) as pool:
            return degrees_of_freedom(problem, known, etas, pool)

    def _search(self, budget: float, known: Solution, solve_from: Solve, sizes: Sizes) -> Solution:
        """The penalty rises as lambda falls. Brackets the lambda where it meets the budget, and closes in."""
        from scipy.optimize import brentq

        tried: dict[float, tuple[float, Solution]] = {}

        def excess(lam: float) -> float:
            if lam not in tried:
                above = [other for other in tried if other > lam]
                solution = solve_from(lam, tried[min(above)][1] if above else known)
                tried[lam] = sizes(solution)[0] - budget, solution
            return tried[lam][0]

        lambdas = known.lambdas[known.lambdas > 0] if known.lambdas.any() else np.ones(1)
        last = max(int(np.count_nonzero(sizes(known)[: len(lambdas)] <= budget)) - 1, 0)
        high = lambdas[last]
        while excess(high) > 0 and high < LARGEST:
            high *= 10
        low = lambdas[last + 1] if last + 1 < len(lambdas) else high / 10
        while excess(low) <= 0 and low > 0:
            high, low = low, low / 10 if low > DEEPEST * lambdas[-1] else 0.0
        if excess(high) < 0 < excess(low):
            brentq(excess, low, high, xtol=1e-300, rtol=1e-10, disp=False)
        return tried[min((lam for lam in tried if excess(lam) <= 0), default=high)][1]

    @contextmanager
    def _solving(self, tol: float) -> Iterator[tuple[Solve, Sizes]]:
        def solve_from(lam: float, known: Solution) -> Solution:
            above = int(np.count_nonzero(known.lambdas >= lam))
            start = known[above - 1 : above] if above else None
            solution, _ = solve(problem, Grid(np.array([lam])), pool, lambda _: None, start)
            require_same(self._fingerprint, problem.shared["fingerprint"])
            return solution

        with thread_pool(self._threads) as pool:
            problem = replace(settle(self.problem.bare(), pool), tol=tol)
            yield solve_from, partial(penalty_sizes, problem)

    def _checked(self, solution: Solution) -> Solution:
        warn_unconverged({"The fit": solution}, self.problem.tol)
        return solution
