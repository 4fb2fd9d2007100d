"""The path of one response, on compressed data for as long as that can be proven exact."""

from collections.abc import Callable

from shrinkpath.arrays import Floats
from shrinkpath.problem import Problem
from shrinkpath.solver.grid import Grid
from shrinkpath.solver.path import Walker
from shrinkpath.solver.solution import Solution, join
from shrinkpath.solver.tall import Compressed
from shrinkpath.threads import Threads

PROVEN = 1e-8  # stands for working precision in a worst-case bound, which is some thousand times too high


class Response:
    def __init__(self, problem: Problem, threads: Threads, compress: bool) -> None:
        self._problem, self._threads = problem, threads
        self._compressed = Compressed(problem, threads) if compress else None
        self.walker = Walker(self._compressed.problem if self._compressed else problem, threads)

    def solve(
        self, lambdas: Floats, grid: Grid, advance: Callable[[int], None], start: Solution | None
    ) -> Solution:
        walker, compressed = self.walker, self._compressed
        if start:
            walker.resume(compressed.reduce(start) if compressed else start)
        solution = walker.solve(lambdas, grid, advance)
        if not compressed:
            return solution
        solution = compressed.restore(solution)
        breach = solution.violation * walker.yardsticks(solution.lambdas).clip(max=1e300)
        unproven = breach + compressed.hidden_breach(solution) > walker.limits(solution.lambdas, PROVEN)
        if not unproven.any():
            return solution
        first = int(unproven.argmax())
        walker = Walker(self._problem, self._threads)
        walker.resume(solution[: max(first, 1)])
        return join(solution[:first], walker.solve(lambdas[first:], grid, lambda _: None))
