"""Rebuild families.json. Needs the public data sets, `Rscript` with survival and glmnet 5 on the PATH, and
a Python that has glum.

    cd tests && uv run python -m reference.make_families PYTHON

Every penalized solution must pass the oracle's certificate before its objective is stored.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import oracle
from reference import family_cases as cases
from reference.make import rounded

import shrinkpath as sh


def run(program, script, arguments, **inputs):
    """The program's answers by name, and its version."""
    with tempfile.TemporaryDirectory() as folder:
        for name, values in inputs.items():
            if values is not None:
                np.asarray(values, dtype=float).tofile(Path(folder, name))
        command = [program, Path(__file__).with_name(script), folder, *arguments]
        version = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
        return {file.stem: np.fromfile(file) for file in sorted(Path(folder).glob("*.out"))}, version


def in_r(package, ties, X, y, **inputs):
    strata = None if y.strata is None else np.unique(y.strata, return_inverse=True)[1]
    response = {"time": y.time, "event": y.event, "start": y.start, "strata": strata}
    return run("Rscript", "cox.R", [package, ties], X=X, **response, **inputs)


def grid(X, y, family, options):
    return rounded(
        0.9 * oracle.Problem(X, y, family, **options).null_gradient() * np.geomspace(1, 0.05, 6), 4
    )


def objectives(X, y, family, options, lambdas, answers):
    entry = {"lambdas": lambdas}
    for l1_ratio in cases.L1_RATIOS:
        problem = oracle.Problem(X, y, family, l1_ratio, **options)
        rows = answers.pop(f"coef {l1_ratio}").reshape(len(lambdas), -1)
        points = [
            (lam, r[0] * problem.intercept, r[-X.shape[1] :]) for lam, r in zip(lambdas, rows, strict=True)
        ]
        violation = max(problem.violation(*point) for point in points)
        print(f"{family}, {X.shape}: violation {violation:.0e}")
        assert violation < 1e-4
        entry[f"objective {l1_ratio}"] = rounded(problem.objective(*point) for point in points)
    return entry


def coxph(name, ties):
    X, y, options = cases.cox_case(name)
    answers, version = in_r("survival", ties, X, y, times=cases.times_of(y), **options)
    return {"version": version} | {key: rounded(values) for key, values in answers.items()}


def glmnet(name, ties):
    """cv.glmnet scores by Breslow's rule whatever the fit's, so only that curve is kept."""
    (X, y, options), family = cases.cox_case(name), sh.Cox(ties)
    lambdas, folds = grid(X, y, family, options), np.arange(len(y)) % 5 if ties == "breslow" else None
    answers, version = in_r(
        "glmnet", ties, X, y, lambdas=lambdas, l1_ratios=cases.L1_RATIOS, folds=folds, **options
    )
    entry = {"version": version} | objectives(X, y, family, options, lambdas, answers)
    return entry | {key: rounded(values, 9) for key, values in answers.items()}


def glum(name):
    X, y, family, options = cases.glum_case(name)
    lambdas, option = grid(X, y, family, options), getattr(family, "theta", getattr(family, "power", 2))
    inputs = {"X": X, "y": y, "lambdas": lambdas, "l1_ratios": cases.L1_RATIOS, **options}
    answers, version = run(sys.argv[1], "glum_fit.py", [oracle.name_of(family), str(option)], **inputs)
    return {"version": version} | objectives(X, y, family, options, lambdas, answers)


if __name__ == "__main__":
    entries = {f"coxph {name} {ties}": coxph(name, ties) for name in cases.COXPH for ties in cases.TIES}
    entries |= {f"glmnet {name} {ties}": glmnet(name, ties) for name in cases.GLMNET for ties in cases.TIES}
    entries |= {f"glum {name}": glum(name) for name in cases.GLUM}
    lines = [f"{json.dumps(name)}: {json.dumps(entry)}" for name, entry in entries.items()]
    cases.STORE.write_text("{\n" + ",\n".join(lines) + "\n}\n")
