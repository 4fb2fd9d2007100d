"""What the many fits of one call share: threads, a progress bar and one warning."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import TypeVar

import numpy as np

from shrinkpath.arrays import Floats
from shrinkpath.convoy import abreast
from shrinkpath.designs.base import FAR_LANES
from shrinkpath.fitting import Task, solve
from shrinkpath.memory import usable_memory
from shrinkpath.problem import Problem
from shrinkpath.progress import Progress
from shrinkpath.results.convergence import warn_unconverged
from shrinkpath.solver import Grid, Solution
from shrinkpath.threads import SERIAL, Threads, thread_pool

A = TypeVar("A")
B = TypeVar("B")

NAMED = 12  # the most fits that a warning lists
MOST_ABREAST = 32
TYPICAL_COLUMNS = 5000  # of the working set at the end of a path


@dataclass(frozen=True)
class Job:
    """A part of a call. `name` is what a warning calls its fits."""

    threads: Threads
    advance: Callable[[int], None]
    width: int = 0  # how many fits run abreast, if X is far
    name: str = ""
    missed: dict[str, Solution] = field(default_factory=dict)

    def solve(self, problem: Problem, grid: Grid) -> tuple[Solution, str | None]:
        solution, stop_reason = solve(problem, grid, self.threads, self.advance)
        if not (solution.violation <= problem.tol).all():
            self.missed[self.name] = replace(solution, values=solution.values[:, :0].copy())
        return solution, stop_reason

    def resume(
        self, problem: Problem, known: Solution, lambdas: Floats, max_features: int | None = None
    ) -> tuple[Solution, str | None]:
        """The solutions at smaller `lambdas` than those `known`, as far as they are certified."""
        # The last known lambda comes first, so that there is a solution within `max_features`.
        grid = Grid(np.append(known.lambdas[-1], lambdas), max_features=max_features)
        solution, stop_reason = solve(problem, grid, self.threads, self.uncounted().advance, known[-1:])
        certified = solution.violation[1:] <= problem.tol
        if certified.all():
            return solution[1:], stop_reason
        return solution[1 : 1 + certified.argmin()], None

    def part(self, name: str, joint: str = " of ") -> "Job":
        return replace(self, name=f"{name}{joint}{self.name}" if self.name else name)

    def uncounted(self) -> "Job":
        """Its fits do not move the bar, and still end when the call is abandoned."""
        return replace(self, advance=lambda _: self.advance(0))

    def map(self, task: Callable[["Job", A], B], items: Sequence[A], noun: str) -> Iterator[B]:
        """A thread for each item, or all threads for one item at a time if most would be idle."""
        side_by_side = self.width > 1 if self.width else 2 * len(items) > self.threads.count
        job, numbers = replace(self, threads=SERIAL) if side_by_side else self, range(len(items))

        def run(k: int) -> B:
            return task(job.part(f"{noun} {k}"), items[k])

        if not side_by_side:
            return map(run, numbers)
        return (
            abreast(run, numbers, self.width, self.threads) if self.width else self.threads.map(run, numbers)
        )

    def warn(self, tol: float) -> None:
        missed = dict(sorted(self.missed.items(), key=lambda item: (len(item[0]), item[0])))
        if len(missed) > NAMED:
            name = next(iter(missed))
            missed = {f"{len(missed)} fits did not converge. Among them, {name}": missed[name]}
        warn_unconverged(missed, tol)


@contextmanager
def working(task: Task, title: str, total: int) -> Iterator[Job]:
    with thread_pool(task.threads) as pool, Progress(task.progress, title, total) as bar:
        yield Job(pool, bar.advance, _width(task.problem) if task.problem.matrix.far else 0)


def _width(problem: Problem) -> int:
    """As many fits as are likely to fit in half of memory, each with its scores and its working set."""
    (n, p), outputs = problem.matrix.shape, problem.outputs
    each = 16 * FAR_LANES * p * outputs + 12 * n * min(p, 2 * n, TYPICAL_COLUMNS)
    return int(np.clip(usable_memory() / 2 / each, 1, MOST_ABREAST))
