"""The solvers, the problems each can take, and capped runs of a worker."""

import signal
import subprocess
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

from . import environments
from .problems import Problem

HERE = Path(__file__).resolve().parent


class Solver(NamedTuple):
    environment: str | None
    task: str
    accepts: Callable[[Problem], bool] = lambda problem: True
    threads: int = 1


class Run(NamedTuple):
    seconds: float
    output: np.ndarray


class NoResultError(Exception):
    """A worker was capped or failed; the message is what the table shows."""


class CappedError(NoResultError):
    def __init__(self, cap: float) -> None:
        super().__init__(f"over {cap:.3g}")
        self.cap = cap


def unweighted(problem: Problem) -> bool:
    """Only glmnet and adelie are raced with weights."""
    return problem.weights is None


def gaussian(problem: Problem) -> bool:
    return problem.family == "gaussian" and unweighted(problem)


def hessian_fits(problem: Problem) -> bool:
    return problem.X.shape[1] <= 12_000 and unweighted(problem)


OURS = "shrinkpath"
SOLVERS = {
    OURS: Solver(None, "shrinkpath"),
    "glmnet": Solver("r", "path"),
    "adelie": Solver("adelie", "adelie"),
    "scikit-learn": Solver("sklearn", "scikit_learn", gaussian),  # It has no logistic path function.
    "celer": Solver("sklearn", "celer", gaussian),  # Its logistic model has no intercept.
    "skglm": Solver("sklearn", "skglm", unweighted),
    "glum": Solver("sklearn", "glum", hessian_fits),  # It allocates a p x p matrix.
}
# These two cannot fit an elastic net on a grid, so the main table omits them.
ALL_SOLVERS = SOLVERS | {"r-lars": Solver("r-lars", "lars"), "spams": Solver("spams", "spams")}


@contextmanager
def started(solver: Solver, folder: Path) -> Iterator[Callable[[float, float | None], Run]]:
    """A warmed-up worker for the problem in `folder`, as a function of the tightening and the cap."""
    script = [str(HERE / "worker.R")] if solver.environment in environments.R else ["-m", "benchmarks.worker"]
    command = [environments.interpreter(solver.environment), *script, solver.task, str(folder)]
    variables, pipe = environments.variables(solver.threads), subprocess.PIPE

    def expect(word: str) -> None:
        if f"{word}\n" not in worker.stdout:
            raise NoResultError("failed")

    def fit(tightening: float, cap: float | None) -> Run:
        print(tightening, file=worker.stdin, flush=True)
        timer = threading.Timer(cap, worker.kill)  # With a cap of None it waits until it is cancelled.
        timer.start()
        try:
            expect("fitted")
        except NoResultError:
            if worker.wait() == -signal.SIGKILL and cap:
                raise CappedError(cap) from None
            raise
        finally:
            timer.cancel()
        expect("ready")
        result = np.fromfile(folder / "result")
        return Run(result[0], result[1:])

    with subprocess.Popen(
        command, cwd=HERE.parent, env=variables, stdin=pipe, stdout=pipe, text=True
    ) as worker:
        try:
            expect("ready")
            yield fit
        finally:
            worker.kill()


def run(solver: Solver, folder: Path, cap: float | None) -> Run:
    """Run `solver` at its default tolerance, allowing it `cap` seconds after its warm-up."""
    with started(solver, folder) as fit:
        return fit(1, cap)
