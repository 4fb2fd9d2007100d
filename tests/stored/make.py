"""Writes small models and their predictions to a folder for the current format version.

Once a version is released its folder is never written again: it stands for the files that users have.
Run from the root: PYTHONPATH=tests python tests/stored/make.py
"""

import json
from pathlib import Path

import cohorts
import numpy as np
import polars as pl

import shrinkpath as sh
from shrinkpath.results.archive import VERSION

N = 60
TIMES = [0.5, 1.0]


def new_rows(folder, name):
    """What the stored predictions are for."""
    frame = pl.read_csv(folder / "rows.csv")
    if name == "genotypes":
        return sh.read_plink(folder / "cohort").with_covariates(frame["age", "site"])
    return frame.drop_nulls() if name in ("multinomial", "cox") else frame


def answers(result, X):
    found = {"response": result.predict(X), "link": result.predict(X, "link")}
    if result.classes is not None:
        found["class"] = result.predict(X, "class")
    if result.family == "cox":
        found["survival"] = result.survival(X, TIMES)
    return {kind: values.tolist() for kind, values in found.items()}


def main():
    folder, r = Path(__file__).parent / f"v{VERSION}", np.random.default_rng(0)
    (age, dose), site = r.standard_normal((2, N)).round(2), r.choice(["Köln", "Oslo", "Porto"], N)
    whole = pl.DataFrame({"age": age, "site": site, "dose": dose, "sex": r.choice(["F", "M"], N)})
    frame = whole.clone()
    frame[1, "age"] = frame[2, "site"] = None
    calls = cohorts.calls(N, 6)
    signal = age + (site == "Oslo") + np.nan_to_num(calls[:, 0] - 1)
    y, grid = signal + r.standard_normal(N), {"lambdas": [0.2, 0.05]}
    imputing = {"impute": "mean", **grid}
    cohort = sh.read_plink(cohorts.write(folder / "cohort", calls)).with_covariates(frame["age", "site"])
    survival = sh.Survival(r.exponential(np.exp(-signal)), r.random(N) < 0.8)
    relaxed = sh.cross_validate(frame, y, folds=3, relax=True, adaptive=True, **imputing).curves[2]
    results = {
        "path": sh.fit(frame, y, weights=site != "Porto", **imputing),
        "binomial": sh.fit(
            frame, np.where(y > 0, "case", "control"), "binomial", positive="case", **imputing
        )[1],
        "multinomial": sh.fit(
            whole, np.array(["low", "mid", "high"])[np.digitize(y, [0, 1])], "multinomial", **grid
        )[1],
        "cox": sh.fit(whole, survival, "cox", **grid)[1],
        "groups": sh.fit(frame, y, penalty=sh.GroupLasso({"age": "dosing", "dose": "dosing"}), **imputing)[1],
        "sets": sh.fit(
            frame, y, penalty=sh.OverlapGroupLasso([["age", "site"], ["site", "sex"]]), **imputing
        )[1],
        "relaxed": relaxed.path[1],
        "genotypes": sh.fit(cohort, y, **imputing)[1],
    }
    frame[:6].write_csv(folder / "rows.csv")
    cohorts.write(folder / "cohort", calls[:6])
    lines = []
    for name, result in results.items():
        result.save(folder / f"{name}.npz")
        lines.append(f"{json.dumps(name)}: {json.dumps(answers(result, new_rows(folder, name)))}")
    (folder / "expected.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
