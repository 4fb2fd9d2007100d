"""Times every family, penalty, kind of X and interface, as a multiple of the lasso's time on the same X.

Most of these have no peer. `python -m benchmarks.combinations --help` lists what can be chosen.
"""

import argparse
import itertools
import math
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

import shrinkpath as sh
from shrinkpath.machine_code import FOLDER

from . import report
from .cohorts import cohort
from .problems import autoregressive, scattered
from .structured import drawn, random_edges, random_sets, ternary_parents
from .sweep import dosages

SHORT = 0.3  # Seconds. A call is repeated until this much is spent, and its best time is kept.


def dask_array(n: int, p: int) -> Any:
    import dask.array

    return dask.array.from_array(autoregressive(n, p, 0.5), (n, p // 4))


KINDS: dict[str, Callable[[int, int], Any]] = {
    "dense": partial(autoregressive, rho=0.5),
    "float32": lambda n, p: np.ascontiguousarray(autoregressive(n, p, 0.5), np.float32),
    "int8": dosages,
    "sparse": partial(scattered, density=0.03),
    "frame": lambda n, p: pl.DataFrame(autoregressive(n, p, 0.5), orient="row"),
    "plink": lambda n, p: sh.read_plink(cohort(n, p)[0]),
    "dask": dask_array,
}
FAMILIES: dict[str, Any] = {
    **{name: name for name in ("gaussian", "binomial", "multinomial", "poisson", "gamma", "cox")},
    "responses": "gaussian",
    "tweedie": sh.Tweedie(1.5),
    "negative-binomial": sh.NegativeBinomial(2),
    "huber": sh.Huber(1),
}
PENALTIES: dict[str, Callable[[int], Any]] = {
    "lasso": lambda p: sh.Lasso(),
    "elastic-net": lambda p: sh.ElasticNet(0.5),
    "ridge": lambda p: sh.Ridge(),
    "lq-0.5": lambda p: sh.Lq(0.5),
    "lq-1.5": lambda p: sh.Lq(1.5),
    "mcp": lambda p: sh.MCP(),
    "scad": lambda p: sh.SCAD(),
    "stepwise": lambda p: sh.Stepwise(),
    "group": lambda p: sh.GroupLasso(np.arange(p) // 10),
    "sparse-group": lambda p: sh.SparseGroupLasso(np.arange(p) // 10),
    "overlap": lambda p: sh.OverlapGroupLasso(random_sets(p)),
    "graph": lambda p: sh.GraphLasso(random_edges(p)),
    "network": lambda p: sh.Network(random_edges(p)),
    "cap": lambda p: sh.CAP([range(start, min(start + 15, p)) for start in range(0, p, 10)]),
    "tree": lambda p: sh.TreeLasso(ternary_parents(p)),
    "multi-task": lambda p: sh.MultiTask(),
}


def response(X: Any, family: str) -> Any:
    """To the first columns, which every structure here keeps together."""
    first = X[:, : min(X.shape[0] // 10, 30)]
    causal = first.toarray() if hasattr(first, "toarray") else getattr(first, "to_numpy", lambda: first)()
    like = {"responses": "gaussian", "huber": "gaussian", "negative-binomial": "poisson"}.get(family, family)
    y = drawn(np.nan_to_num(np.asarray(causal)), like, 3 if family in ("responses", "multinomial") else None)
    return sh.Survival(*y.T) if family == "cox" else y


def estimator(X: Any, y: Any, family: Any, penalty: Any, threads: int) -> None:
    from shrinkpath.estimators import PathClassifier, PathRegressor

    kind = PathClassifier if family in ("binomial", "multinomial") else PathRegressor
    kind(family, penalty, threads=threads).fit(X, y)


def command(X: Any, y: Any, family: Any, penalty: Any, threads: int) -> None:
    """A whole process. Writing the table is a small part of it."""
    with tempfile.TemporaryDirectory() as folder:
        pl.DataFrame(X).with_columns(y=y).write_parquet(table := Path(folder, "table.parquet"))
        options = f"--target y --family {family} --penalty {penalty.name} --threads {threads}".split()
        call = [sys.executable, "-m", "shrinkpath", "fit", table, "--out", folder, *options]
        subprocess.run(call, stdout=subprocess.DEVNULL, check=True)


INTERFACES = {"fit": sh.fit, "cross_validate": sh.cross_validate, "estimator": estimator, "command": command}


def timed(call: Callable[[], object], cap: float) -> float:
    """Infinite past the cap, and NaN for a refusal. A call that compiles does not count."""

    def give_up(*_: object) -> None:
        raise TimeoutError

    signal.signal(signal.SIGALRM, give_up)
    times: list[float] = []
    try:
        while sum(times) < SHORT:
            signal.setitimer(signal.ITIMER_REAL, cap)
            start, compiled = time.perf_counter(), set(FOLDER.iterdir())
            try:
                call()
                seconds = time.perf_counter() - start
            except TimeoutError:
                seconds = math.inf
            finally:
                signal.setitimer(signal.ITIMER_REAL, 0)
            times += [seconds] * (compiled == set(FOLDER.iterdir()))
    except sh.InputError:
        return math.nan
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.combinations", description=__doc__)
    parts = {"kinds": KINDS, "interfaces": INTERFACES, "penalties": PENALTIES, "families": FAMILIES}
    for flag, names in parts.items():
        usual = list(names)[: 1 if flag in ("kinds", "interfaces") else None]
        parser.add_argument(f"--{flag}", nargs="+", choices=list(names), default=usual)
    parser.add_argument("--shape", nargs=2, type=int, default=[300, 6000], metavar=("N", "P"))
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--cap", type=float, default=60, help="seconds for one call (default: 60)")
    options = parser.parse_args()
    n, p = options.shape
    for kind, interface in itertools.product(options.kinds, options.interfaces):
        X, run = KINDS[kind](n, p), partial(INTERFACES[interface], threads=options.threads)
        plain = partial(run, X, response(X, "gaussian"), "gaussian", sh.Lasso())
        plain()  # imports
        lasso = timed(plain, options.cap)
        print(f"\n{interface} on {kind} {n:,} x {p:,}, in multiples of the Gaussian lasso's {lasso:.3g} s\n")
        print(report.heading(["penalty", *options.families]))
        for penalty in options.penalties:
            cells = [penalty]
            for family in options.families:
                call = partial(run, X, response(X, family), FAMILIES[family], PENALTIES[penalty](p))
                cells.append(f"{timed(call, options.cap) / lasso:.1f}".replace("nan", "-"))
            print(report.line(cells), flush=True)


if __name__ == "__main__":
    main()
