"""What frames, estimators and the command line add to a call on an array: python -m benchmarks.interfaces"""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl

import shrinkpath as sh
from shrinkpath.estimators import PathClassifier

from . import report
from .problems import DATA, autoregressive, simulated
from .scaling import best

SHAPES = [(72, 7_129), (500, 20_000), (20_000, 100)]


def containers() -> None:
    print(report.heading(["n x p", "call", "array, seconds", "pandas", "Polars", "estimator"]))
    for n, p in SHAPES:
        X, y, *_ = simulated(autoregressive(n, p, 0.5), "binomial")
        named = {f"x{j}": X[:, j].copy() for j in range(p)}
        forms, lam = (X, pd.DataFrame(named), pl.DataFrame(named)), sh.fit(X, y, "binomial").lambdas[60]
        for name, call, estimator in (
            ("`fit`", sh.fit, None),
            ("`fit`, one lambda", partial(sh.fit, lambdas=[lam]), PathClassifier(lam=lam)),
            ("`cross_validate`", sh.cross_validate, PathClassifier()),
        ):
            calls = [partial(call, form, y, "binomial") for form in forms]
            calls += [partial(estimator.fit, X, y)] if estimator else []
            array, *others = best(*calls, rounds=25 if n * p < 1e6 else 5)
            added = [f"{seconds / array - 1:+.0%}" for seconds in others] + ["-"] * (not estimator)
            print(report.line([f"{n:,} x {p:,}", name, f"{array:.3g}", *added]), flush=True)


def command() -> None:
    with np.load(DATA / "leukemia.npz") as data, tempfile.TemporaryDirectory() as folder:
        pl.DataFrame(data["X"]).with_columns(y=data["y"]).write_csv(table := Path(folder, "leukemia.csv"))
        call = [sys.executable, "-m", "shrinkpath", "fit", table, "--target", "y", "--out", folder]
        [seconds] = best(partial(subprocess.run, call, stdout=subprocess.DEVNULL, check=True))
    print(f"\n`shrinkpath fit` on leukemia as a CSV, report included, takes {seconds:.2f} s.")


if __name__ == "__main__":
    containers()
    command()
