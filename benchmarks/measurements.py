"""Figures beside the main table. Each takes the chosen solvers and the rounds, and yields lines of text."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from . import environments, exchange
from .problems import PROBLEMS, Problem
from .race import race
from .report import ratio, seconds
from .solvers import OURS, SOLVERS, Solver, run

DEMO = "import shrinkpath as sh; sh.fit(*sh.simulate()[:2])"


def gram(solvers: list[str], rounds: int) -> Iterator[str]:
    contenders = {"gram": Solver(None, "gram")} | ({OURS: SOLVERS[OURS]} if OURS in solvers else {})
    entries = race(PROBLEMS["lasso-tall"](), contenders, rounds, None, lambda problem, output: 0.0)
    line = f"lasso-tall: the bare X.T @ X takes {seconds(entries['gram'])} s"
    if OURS in entries:
        line += f", shrinkpath {seconds(entries[OURS])} s ({ratio(entries[OURS], entries['gram'])})"
    yield line


def cross_validation(solvers: list[str], rounds: int) -> Iterator[str]:
    contenders = {OURS: Solver(None, "shrinkpath_cv", threads=2), "glmnet": Solver("r", "cv")}
    contenders = {name: solver for name, solver in contenders.items() if name in solvers}
    entries = race(PROBLEMS["lasso-wide"](), contenders, rounds, None, lambda problem, curve: np.min(curve))
    for name, entry in entries.items():
        yield (
            f"lasso-wide, 10-fold cross-validation, {name} on {contenders[name].threads} thread(s): "
            f"{seconds(entry)} s, least mean squared error {entry.score:.5f}"
        )
    if len(entries) == 2:
        yield f"Cross-validation, glmnet / shrinkpath: {ratio(entries['glmnet'], entries[OURS])}"


def peak_memory(problem: Problem) -> np.ndarray:
    """shrinkpath's peak bytes beyond X, and the most columns that it selects."""
    with tempfile.TemporaryDirectory() as folder:
        exchange.write(problem, Path(folder))
        return run(Solver(None, "shrinkpath_memory"), Path(folder), None).output


def memory(solvers: list[str], rounds: int) -> Iterator[str]:
    if OURS not in solvers:
        return
    for name in ("lasso-wide", "lasso-equi", "lasso-row-major"):
        problem = PROBLEMS[name]()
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


MEASUREMENTS = {"gram": gram, "cross-validation": cross_validation, "memory": memory, "start-up": start_up}
