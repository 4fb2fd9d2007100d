"""Rebuild glmnet.json. Needs the public data sets, and `Rscript` with glmnet 5 on the PATH.

    cd tests && uv run python -m reference.make

Every glmnet solution must pass the oracle's certificate before its objective is stored.
"""

import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import oracle
from reference.cases import CURVES, MEASURES, PATHS, STORE


def rounded(values, digits=12):
    return [float(f"{value:.{digits}g}") for value in values]


def glmnet(case, count, measures=()):
    """glmnet's grid, its answers by name, and its version."""
    X, y, options = case.load()
    top = oracle.Problem(X, y, case.family, **options).null_gradient() / max(case.alpha, 0.1)
    lambdas = rounded(0.9 * top * np.geomspace(1, case.depth, count), 4)
    lower, upper = options.pop("bounds", (-np.inf, np.inf))
    inputs = {"X": X, "y": y, "alpha": case.alpha, "lambdas": lambdas, "lower": lower, "upper": upper}
    with tempfile.TemporaryDirectory() as folder:
        for name, values in {**inputs, **options, "folds": case.folds(len(y))}.items():
            np.asarray(values, dtype=float).tofile(Path(folder, name))
        command = ["Rscript", Path(__file__).with_name("glmnet.R"), folder, case.family, *measures]
        version = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
        return lambdas, {file.stem: np.fromfile(file) for file in Path(folder).glob("*.out")}, version


def path_entry(case):
    lambdas, answers, version = glmnet(case, 8)
    X, y, options, l1_ratio, unit = case.converted()
    problem = oracle.Problem(X, y, case.family, l1_ratio, **options)
    rows = answers["coef"].reshape(len(lambdas), -1)
    lower, upper = options.get("bounds", (-np.inf, np.inf))
    points = [(lam * unit, r[0], np.clip(r[1:], lower, upper)) for lam, r in zip(lambdas, rows, strict=True)]
    violation = max(problem.violation(*point) for point in points)
    print(f"{case.name}: violation {violation:.0e}")
    assert violation < 1e-5
    return {
        "version": version,
        "lambdas": lambdas,
        "objective": rounded(problem.objective(*point) for point in points),
        "deviance_ratio": rounded(answers["deviance_ratio"], 9),
    }


def curve_entry(case):
    lambdas, answers, version = glmnet(case, 12, MEASURES[case.family])
    entry = {"version": version, "lambdas": lambdas}
    for measure in MEASURES[case.family]:
        (best, sparsest), (mean, se) = answers[measure][:2], answers[measure][2:].reshape(2, len(lambdas))
        entry[measure] = {
            "lambda_min": lambdas[int(best)],
            "lambda_1se": lambdas[int(sparsest)],
            "mean": rounded(mean, 9),
            "se": rounded(se, 9),
        }
    return entry


if __name__ == "__main__":
    entries = {f"path {case.name}": path_entry(case) for case in PATHS}
    entries |= {f"curve {case.name}": curve_entry(case) for case in CURVES}
    lines = [f"{json.dumps(name)}: {json.dumps(entry)}" for name, entry in entries.items()]
    STORE.write_text("{\n" + ",\n".join(lines) + "\n}\n")
