"""Figures beside the main table. Each takes the chosen solvers and the rounds, and yields lines of text."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from . import environments, exchange
from .problems import PROBLEMS, Problem, as_ridge
from .race import Entry, race
from .report import ratio, seconds
from .solvers import OURS, SOLVERS, Solver, run
from .structured import STRUCTURED, connectivity

REPEATS = 100  # The default of assess. R is timed on a tenth of them.
DEMO = "import shrinkpath as sh; sh.fit(*sh.simulate()[:2])"


def study(task: str, problem: Problem, score: Callable, solvers: list[str], rounds: int) -> dict[str, Entry]:
    """shrinkpath on two threads, and glmnet on its one."""
    contenders = {OURS: Solver(None, f"shrinkpath_{task}", threads=2), "glmnet": Solver("r", task)}
    contenders = {name: solver for name, solver in contenders.items() if name in solvers}
    return race(problem, contenders, rounds, None, lambda problem, output: score(output))


def verdict(title: str, entries: dict[str, Entry], measure: str) -> str:
    times = [f"{name} {seconds(entry)} s ({measure} {entry.score:.4f})" for name, entry in entries.items()]
    lead = f": {ratio(entries['glmnet'], entries[OURS])}" if len(entries) == 2 else ""
    return f"{title}: {', '.join(times)}{lead}"


def cross_validation(solvers: list[str], rounds: int) -> Iterator[str]:
    entries = study("cv", PROBLEMS["lasso-wide"](), np.min, solvers, rounds)
    yield verdict("lasso-wide, 10-fold cross-validation", entries, "least mean squared error")


def assess(solvers: list[str], rounds: int) -> Iterator[str]:
    entries = study("assess", connectivity(), np.mean, solvers, rounds)
    for entry in entries.values():
        entry.seconds *= REPEATS / (entry.size or REPEATS)
    yield verdict(f"connectivity, {REPEATS} splits with inner 10-fold", entries, "mean AUC")


def leave_one_out(solvers: list[str], rounds: int) -> Iterator[str]:
    if OURS not in solvers:
        return
    contenders = {"fit": SOLVERS[OURS], "leave_one_out": Solver(None, "shrinkpath_leave_one_out")}
    lasso, logistic = PROBLEMS["lasso-wide"](), PROBLEMS["logistic-wide"]()
    for name, problem in {
        "lasso-wide": lasso,
        "its ridge": as_ridge(lasso),
        "logistic-wide": logistic,
    }.items():
        fit, every = race(problem, contenders, rounds, None, lambda problem, output: 0.0).values()
        yield f"{name}: leave_one_out takes {seconds(every)} s, a fit {seconds(fit)} s ({ratio(every, fit)})"


def peak_memory(problem: Problem) -> np.ndarray:
    """shrinkpath's peak bytes beyond X, and the most columns that it selects."""
    with tempfile.TemporaryDirectory() as folder:
        exchange.write(problem, Path(folder))
        return run(Solver(None, "shrinkpath_memory"), Path(folder), None).output


def memory(names: list[str], solvers: list[str], rounds: int) -> Iterator[str]:
    if OURS not in solvers:
        return
    for name in names:
        problem = (PROBLEMS | STRUCTURED)[name]()
        peak, selected = peak_memory(problem)
        yield (
            f"{name}, peak memory beyond X: {peak / 1e6:.1f} MB, {peak / problem.X.size:.2f} bytes an entry, "
            f"with up to {selected:.0f} columns selected"
        )


def start_up(solvers: list[str], rounds: int) -> Iterator[str]:
    if OURS not in solvers:
        return
    times = []
    with tempfile.TemporaryDirectory() as cache:
        variables = environments.variables(None) | {"NUMBA_CACHE_DIR": cache}
        for _ in range(1 + rounds):
            start = time.perf_counter()
            subprocess.run([sys.executable, "-c", DEMO], env=variables, stdout=sys.stderr, check=True)
            times.append(time.perf_counter() - start)
    yield f"A new process fits the demo in {min(times[1:]):.2f} s ({times[0]:.1f} s when it has to compile)"


MEASUREMENTS = {
    "cross-validation": cross_validation,
    "memory": partial(memory, ["lasso-wide", "lasso-equi"]),
    "start-up": start_up,
    "set-memory": partial(memory, ["overlap-wide", "graph-wide"]),
    "assess": assess,
    "leave-one-out": leave_one_out,
}
