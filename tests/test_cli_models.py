"""Every family from the command line, against the library on arrays."""

import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from commands import NAMES, assert_same, caller, simulated, table_of, tuned
from numpy.testing import assert_allclose

import shrinkpath as sh

run = pytest.fixture(caller)
table = pytest.fixture(simulated)

FIT = "fit data.csv --folds 3 --out o --json"


@pytest.mark.parametrize(
    ("options", "arguments"),
    [
        ("--relax --threads 1", {"relax": True}),
        ("--adaptive", {"adaptive": True}),
        (
            "--no-standardize --min-ratio 0.1 --tol 1e-6",
            {"standardize": False, "min_ratio": 0.1, "tol": 1e-6},
        ),
        ("--max-features 2 --measure mae", {"max_features": 2, "measure": "mae"}),
    ],
)
def test_options_that_are_passed_on(run, table, options, arguments):
    assert_same(run(f"{FIT} --target y {options}"), tuned(table, table["y"], **arguments), NAMES)


@pytest.mark.parametrize(
    ("options", "family"),
    [
        ("--family poisson", "poisson"),
        ("--family gamma", "gamma"),
        ("--power 1.5", sh.Tweedie(1.5)),
        ("--family negative-binomial --theta 2", sh.NegativeBinomial(2)),
        ("--family huber --delta 0.5", sh.Huber(0.5)),
    ],
)
def test_families_of_numbers_with_weights_and_an_offset(run, table, rng, options, family):
    y, weights, offset = np.ceil(np.exp(table["y"].to_numpy() / 2)), rng.random(60), rng.random(60)
    table.with_columns(y=y, w=weights, exposure=offset).write_csv("data.csv")
    model = tuned(table, y, family, weights=weights, offset=offset)
    assert_same(run(f"{FIT} --target y --weights w --offset exposure {options}"), model, NAMES)
    predicted = table_of(run("predict o/model.npz data.csv"))["prediction"]
    assert_allclose(predicted, model.predict(table[NAMES].to_numpy(), offset=offset))


def test_words_choose_the_multinomial_family(run, table):
    y = np.array(["low", "mid", "top"])[np.digitize(table["y"], [-1, 1])]
    table.with_columns(y=y).write_csv("data.csv")
    result, model = json.loads(run(f"{FIT} --target y")), tuned(table, y, "multinomial")
    j, X = model.selected[0], table[NAMES].to_numpy()
    assert result["coefficients"][f"g{j}"] == pytest.approx(
        dict(zip(model.classes, model.coef[j], strict=True))
    )
    assert result["intercept"]["top"] == pytest.approx(model.intercept[2])
    assert pl.read_csv("o/coefficients.csv").columns == ["feature", "class", "coefficient"]
    predicted = table_of(run("predict o/model.npz data.csv"))
    assert_allclose(predicted["prediction_low", "prediction_mid", "prediction_top"], model.predict(X))
    assert predicted["class"].to_list() == model.predict(X, "class").tolist()


def test_several_targets_keep_their_names(run, table):
    table = table.with_columns(z=pl.col("g0") - pl.col("y"))
    table.write_csv("data.csv")
    result = json.loads(run(f"{FIT} --target z --target y --penalty multi-task"))
    model = tuned(table, table["z", "y"].to_numpy(), penalty=sh.MultiTask())
    assert result["coefficients"]["g0"] == pytest.approx(dict(zip("zy", model.coef[0], strict=True)))
    written = {row[:2]: row[2] for row in pl.read_csv("o/coefficients.csv").rows()}
    assert written["g0", "z"] == pytest.approx(model.coef[0, 0])
    page = Path("o/report.html").read_text("utf-8")
    assert ("(z)" in page, "response 0" in page) == (True, False)
    predicted = table_of(run("predict o/model.npz data.csv"))["prediction_z", "prediction_y"]
    assert_allclose(predicted, model.predict(table[NAMES].to_numpy()))


@pytest.mark.parametrize(
    ("codes", "options"),
    [
        (["0", "1"], ""),
        (["FALSE", "TRUE"], ""),
        (["1", "2"], "--positive 2"),
        (["living", "dead"], "--positive dead"),
    ],
)
def test_survival(run, table, rng, codes, options):
    time, event = np.ceil(4 * np.exp(-table["y"].to_numpy() / 2)), rng.integers(0, 4, 60).clip(max=1)
    start, site = rng.random(60), np.array(["a", "b"] * 30)
    table.drop("y").with_columns(t=time, e=np.array(codes)[event], s=start, site=site).write_csv("data.csv")
    model = tuned(table, sh.Survival(time, event, start, site), sh.Cox("breslow"))
    output = run(f"{FIT} --time t --event e --start s --strata site --ties breslow {options}")
    assert_same(output, model, NAMES)
    predicted, X = table_of(run("predict o/model.npz data.csv --survival-at 2.5")), table[NAMES].to_numpy()
    assert_allclose(predicted["prediction"], model.predict(X))
    assert_allclose(predicted["link"], X @ model.coef)
    assert_allclose(predicted["survival_2.5"], model.survival(X, 2.5, site)[:, 0])
