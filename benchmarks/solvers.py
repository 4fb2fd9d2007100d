"""The solvers, the problems each can take, and one capped run of a worker."""

import subprocess
from collections.abc import Callable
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


def gaussian(problem: Problem) -> bool:
    return problem.family == "gaussian"


def hessian_fits(problem: Problem) -> bool:
    return problem.X.shape[1] <= 12_000


OURS = "shrinkpath"
SOLVERS = {
    OURS: Solver(None, "shrinkpath"),
    "glmnet": Solver("r", "path"),
    "adelie": Solver("adelie", "adelie"),
    "scikit-learn": Solver("sklearn", "scikit_learn", gaussian),  # It has no logistic path function.
    "celer": Solver("sklearn", "celer", gaussian),  # Its logistic model has no intercept.
    "skglm": Solver("sklearn", "skglm"),
    "glum": Solver("sklearn", "glum", hessian_fits),  # It allocates a p x p matrix.
}
ALL_SOLVERS = SOLVERS | {"r-lars": Solver("r-lars", "lars")}  # It takes no grid, so the main table omits it.


def run(solver: Solver, folder: Path, cap: float | None) -> Run:
    """Run `solver` on the problem in `folder`, allowing it `cap` seconds after its warm-up."""
    script = [str(HERE / "worker.R")] if solver.environment in environments.R else ["-m", "benchmarks.worker"]
    command = [environments.interpreter(solver.environment), *script, solver.task, str(folder)]
    variables = environments.variables(solver.threads)
    with subprocess.Popen(command, cwd=HERE.parent, env=variables, stdout=subprocess.PIPE) as worker:
        try:
            while worker.stdout.readline() not in (b"ready\n", b""):
                pass
            worker.communicate(timeout=cap)
        except subprocess.TimeoutExpired:
            raise NoResultError(f"over {cap:g}") from None
        finally:
            worker.kill()
    if worker.returncode:
        raise NoResultError("failed")
    result = np.fromfile(folder / "result")
    return Run(result[0], result[1:])
