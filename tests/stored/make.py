"""Writes small models and their predictions to a folder for the current format version.

Once a version is released its folder is never written again: it stands for the files that users have.
Run from the root: PYTHONPATH=tests python tests/stored/make.py

v1/graph.npz is a GraphLasso fit by that version, in which the penalty had no `uncovered`.
v1/command.npz is the model.npz that the command of that version wrote for a table with the same columns:
shrinkpath fit data.csv --time t --event e --strata sex --offset dose --id who --missing -999 --folds 3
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
    return frame.drop_nulls() if name in ("multinomial", "cox", "command") else frame


def answers(result, X):
    offset = X["dose"] if result.offset_name else None
    found = {"response": result.predict(X, offset=offset), "link": result.predict(X, "link", offset)}
    if result.classes is not None:
        found["class"] = result.predict(X, "class")
    if result.family == "cox":
        found["survival"] = result.survival(X, TIMES, X["sex"] if result.recipe.strata else None, offset)
    return {kind: values.tolist() for kind, values in found.items()}


def main():
    folder, r = Path(__file__).parent / f"v{VERSION}", np.random.default_rng(0)
    folder.mkdir(exist_ok=True)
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
        "responses": sh.fit(frame, pl.DataFrame({"y": y, "signal": signal}), **imputing)[1],
        "dataset": sh.fit(
            sh.Dataset(frame.with_columns(y=y), "y", offset="dose", missing=-9, impute="mean"), **grid
        )[1],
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
