"""The command line on public files, against the library on arrays that were read another way."""

import io
import json

import numpy as np
import pandas as pd
import polars as pl
import problems
import pytest
from cohorts import real_file
from commands import assert_same, caller, table_of
from numpy.testing import assert_allclose

import shrinkpath as sh

run = pytest.fixture(caller)


def test_the_p53_matrix_with_its_classes_and_the_hallmark_sets(run):
    data, classes, gmt = map(real_file, ["P53_first5000.txt", "P53.cls", "h.all.v7.0.symbols.gmt"])
    genes = pd.read_csv(data, sep="\t", index_col=0, keep_default_na=False).drop(columns="DESCRIPTION")
    X, y, names = genes.to_numpy().T.copy(), classes.read_text().split()[5:], genes.index.tolist()
    sets = {name: own for name, _, *own in map(str.split, gmt.read_text().splitlines())}
    penalty, members = sh.OverlapGroupLasso(sets), set().union(*sets.values())
    model = sh.cross_validate(X, y, "binomial", penalty, folds=3, feature_names=names).model()
    summary = run(f"fit {data} --transpose --labels {classes} --sets {gmt} --folds 3 --out o")
    assert f"{len(members & set(names)):,} of the {len(members):,} names" in summary
    assert_allclose(sh.load("o/model.npz").coef, model.coef, atol=1e-9)
    assert model.n_selected
    predicted = table_of(run(f"predict o/model.npz {data}"))
    assert predicted["row_names"].to_list() == genes.columns.tolist()
    assert_allclose(predicted["prediction"], model.predict(X))


def test_ozone_with_row_names_a_factor_and_empty_rows(run):
    table = pd.read_csv(file := real_file("ozone.txt"), sep=" ").dropna(subset="maxO3")
    X = pd.get_dummies(table.drop(columns=["date", "maxO3"]), prefix_sep="=", dtype=float)
    model = sh.cross_validate(X.to_numpy(), table["maxO3"], impute="mean").model()
    result = json.loads(run(f"fit {file} --target maxO3 --ignore date --impute mean --json"))
    assert result["n_samples"] == len(table) == 122 - result["dropped"]["maxO3 is missing"]
    assert result["coefficients"] == pytest.approx(
        {X.columns[j]: model.coef[j] for j in model.selected}, 1e-2
    )


def test_prostate_with_padded_tabs(run):
    values = np.loadtxt(file := real_file("prostate.data"), skiprows=1)
    model = sh.cross_validate(values[:, 1:9], values[:, 9]).model()
    assert_same(run(f"fit {file} --target lpsa --ignore train --json"), model, file.read_text().split()[:8])


def test_air_quality_with_decimal_commas_and_a_code_for_missing(run):
    file = real_file("AirQuality_semicolon.csv")
    table = pd.read_csv(file, sep=";", decimal=",").drop(columns="Time").replace(-200, np.nan)
    X, y = table.drop(columns="CO(GT)"), table["CO(GT)"].to_numpy()
    model = sh.cross_validate(X.to_numpy()[y == y], y[y == y], impute="mean").model()
    line = f"fit {file} --target CO(GT) --ignore Time --missing -200 --out o --json"
    assert "--impute mean" in run(line, status=2)
    assert_same(run(f"{line} --impute mean"), model, X.columns.tolist())
    assert_allclose(table_of(run(f"predict o/model.npz {file}"))["prediction"], model.predict(X.to_numpy()))


@pytest.mark.parametrize("target", ["T", "CO(GT)"])
def test_air_quality_takes_its_hours_for_levels(run, target):
    file = real_file("AirQuality_semicolon.csv")
    line = f"fit {file} --target {target} --missing -200 --impute mean --folds 3 --out o --json"
    assert json.loads(run(line))["n_features"] == 12 + 24
    assert "18.00.00" in sh.load("o/model.npz").levels["Time"]


def test_the_workbook_with_a_title_and_two_outputs(run):
    file = real_file("Residential-Building-Data-Set.xlsx")
    result = json.loads(run(f"fit {file} --target V-9 --ignore V-10 --folds 3 --out o --json"))
    assert (result["n_samples"], result["n_features"]) == (372, 107)
    assert next(iter(result["coefficients"])) == "V-8"  # the price at the start of the project


def test_leukemia_from_training_file_to_held_out_classes(run, tmp_path):
    X, y = problems.real("leukemia")
    frame = pl.DataFrame(X, orient="row").with_columns(kind=np.where(y, "AML", "ALL"))
    frame[:38].write_csv(tmp_path / "train.csv")
    frame[38:].write_csv(tmp_path / "test.csv")
    run("fit train.csv --target kind --penalty elastic-net --out o")
    predicted = pl.read_csv(io.StringIO(run("predict o/model.npz test.csv")))
    model = sh.cross_validate(X[:38], y[:38], "binomial", sh.ElasticNet()).model()
    assert_allclose(predicted["prediction"], model.predict(X[38:]), atol=1e-6)
    assert (predicted["class"] != frame["kind"][38:]).sum() <= 4
