"""Fits random small problems, each of which must end certified by the oracles or with an InputError.

    python tests/soak.py SEED COUNT [START]

A warning, a wrong answer, any other exception, a slow fit, a hang or a crash is a failure, and is printed
with the arguments that repeat it alone. Refusals are tallied by message: read them for wrong ones.
"""

import argparse
import contextlib
import faulthandler
import re
import sys
import tempfile
import time
import traceback
import warnings
from collections import defaultdict
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
from soaking.draws import CONIC, Draw
from soaking.judge import Judge

import shrinkpath as sh

HANG = 600  # seconds on the clock, which may include compiling
SLOW = 3  # seconds of CPU, once compiled
CONIC_ERROR = 1e-6  # of CVXPY's answers


def solve(draw):
    """The path, a model off its grid, and the first fit of a signed network."""
    call, pilot = draw.call(), None
    if draw.shares is not None:
        call["lambdas"] = sh.fit(**call | {"n_lambdas": 1}).lambdas[0] * draw.shares
    path = sh.cross_validate(**call, folds=3).path if draw.validated else sh.fit(**call)
    models = [] if draw.penalty == "Stepwise" else [path.at(0.8 * path.lambdas[len(path) // 2])]
    if draw.arguments.get("signed"):
        net = call | {"penalty": sh.ElasticNet(0.5), "lambdas": None, "n_lambdas": 1, "max_features": None}
        top = sh.fit(**net)
        pilot = top.at(0.05 * top.lambdas[0])

    assert path.converged.all(), "not converged, and no warning"
    assert path.n_selected.max() <= call.get("max_features", draw.p), "more than max_features"
    if draw.shares is not None and not path.stop_reason:
        assert path.lambdas.tolist() == sorted(call["lambdas"], reverse=True), "not the lambdas asked for"
    assert str(path)
    assert str(path[-1])
    return [*path, *models], path[-1].predict(call["X"], "link", 0), len(path) - 1, pilot


def judge(draw, models, eta, last, pilot, spoil):
    """A failure's description, or how the problem passed."""
    referee = Judge(draw)
    if pilot:
        gradient = referee.gradient(pilot.intercept, pilot.coef)[1][:, 0]
        referee = Judge(draw, np.where(gradient > 1e-9 * abs(gradient).max(), -1, 1))
    if "tasks" not in draw.tags:
        X, model = referee.X[0], models[last]
        error, size = (
            abs(eta - X @ model.coef - model.intercept),
            abs(X) @ abs(model.coef) + abs(model.intercept),
        )
        if not (error <= 1e-9 * size.max()).all():
            return "failed", f"predictions are off by {error.max():.1e}"

    tol, outcome = draw.options["tol"] + CONIC_ERROR * (draw.penalty in CONIC), "all lambdas"
    for model in models[-2:] if draw.penalty in CONIC else models:
        violation, rounding = referee.verdict(model.lam, model.intercept, model.coef * (1 + spoil))
        if not violation <= tol + rounding:
            claim = f"{violation:.1e} at lambda {model.lam:.3g}, where {model.violation:.1e} is claimed"
            return "failed", f"the oracle finds a violation of {claim}"
        if violation > tol:
            outcome = "some lambda only within the oracle's rounding"
    return "certified", outcome if any(model.coef.any() for model in models) else "null models only"


def attempt(seed, number, spoil):
    """The outcome, its details, and the package's CPU time."""
    draw, start = Draw(seed, number), time.process_time()
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.chdir(folder),
        warnings.catch_warnings(record=True) as caught,
    ):
        warnings.simplefilter("always")
        try:
            solved, outcome = solve(draw), None
        except sh.InputError as error:
            outcome = "refused", re.sub(r"'[^']*'|\d[\d.,e+-]*\b", "_", str(error))
        except Exception:
            outcome = "failed", traceback.format_exc(-3)
    spent = time.process_time() - start
    if caught:
        first = caught[0]
        outcome = "failed", f"{first.message!r} at {first.filename}:{first.lineno}"
    try:
        with np.errstate(all="ignore"):
            return *(outcome or judge(draw, *solved, spoil)), spent
    except Exception:
        return "failed", f"the oracle gave no verdict: {traceback.format_exc(-2)}", spent


def watched(*problem):
    """Runs in a worker, which a hang ends. A slow attempt is repeated, since it may have been compiling."""
    faulthandler.enable()
    faulthandler.dump_traceback_later(HANG, exit=True)
    outcome, details, spent = attempt(*problem)
    if outcome != "failed" and spent > 0.5:
        outcome, details, spent = attempt(*problem)
        outcome, details = ("failed", f"took {spent:.0f} s") if spent > SLOW else (outcome, details)
    faulthandler.cancel_dump_traceback_later()
    return outcome, details, spent


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("seed", type=int)
    parser.add_argument("count", type=int)
    parser.add_argument("start", type=int, nargs="?", default=0)
    parser.add_argument(
        "--spoil", type=float, default=0, help="tests the check: adds this share to each coefficient"
    )
    given, tally, seconds, worker = parser.parse_args(), defaultdict(list), [], None
    for number in range(given.start, given.start + given.count):
        worker = worker or ProcessPoolExecutor(1, get_context("spawn"))
        try:
            outcome, details, spent = worker.submit(watched, given.seed, number, given.spoil).result()
        except BrokenProcessPool:
            outcome, details, spent, worker = "failed", "crashed or hung, with the stack above", 0, None
        if outcome == "failed":
            print(f"soak.py {given.seed} 1 {number}: {Draw(given.seed, number)}\n    {details}", flush=True)
        tally[outcome, "" if outcome == "failed" else details].append(number)
        seconds += [spent] * (outcome != "failed")
        if (number + 1) % 100 == 0:
            print(f"... {number + 1}", file=sys.stderr, flush=True)
    for (outcome, details), numbers in sorted(tally.items()):
        print(f"{len(numbers):6} {outcome} {numbers if outcome == 'failed' else numbers[:3]} {details}")
    if seconds:
        print(f"The package's CPU time, failures aside: {np.mean(seconds):.3f} s a problem")
    return ("failed", "") in tally


if __name__ == "__main__":
    sys.exit(main())
