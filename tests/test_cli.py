"""The command line, as a user calls it."""

import io
import json
import subprocess
import sys

import numpy as np
import polars as pl
import problems
import pytest
from commands import caller
from numpy.testing import assert_allclose

import shrinkpath as sh

run = pytest.fixture(caller)


@pytest.fixture
def table(tmp_path):
    X, y, _ = sh.simulate(60, 12, causal=3, seed=1)
    frame = pl.DataFrame(X, schema=[f"g{j}" for j in range(12)], orient="row").with_columns(y=y)
    frame.write_csv(tmp_path / "data.csv")
    return frame


def test_help_does_not_load_numba():
    code = "import sys, shrinkpath.cli; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_the_demo_recovers_the_causal_columns(run, tmp_path):
    assert "Recovered 10 of 10" in run("demo --out shown")
    assert set(np.flatnonzero(sh.simulate()[2])) <= set(sh.load(tmp_path / "shown/model.npz").selected)
    assert (tmp_path / "shown/demo.png").read_bytes().startswith(b"\x89PNG")


def test_fit_equals_the_library_and_predict_matches_by_name(run, table, tmp_path):
    line = (
        "fit data.csv --target y --l1-ratio 0.7 --unpenalized g0 --folds 4 --seed 3 --rule 1se --out o --json"
    )
    result = json.loads(run(line))
    options = {"penalty": sh.ElasticNet(0.7), "penalty_factor": {"g0": 0}, "folds": 4, "seed": 3}
    model = sh.cross_validate(table.drop("y"), table["y"], **options).model("1se")
    assert (result["n_samples"], result["n_features"], result["family"]) == (60, 12, "gaussian")
    assert (result["lambda"], result["intercept"]) == pytest.approx((model.lam, model.intercept))
    assert result["coefficients"] == pytest.approx({f"g{j}": model.coef[j] for j in model.selected})
    written = pl.read_csv(tmp_path / "o/coefficients.csv")
    assert written.columns == ["feature", "coefficient"]
    assert written["feature"].to_list() == model.to_frame()["feature"].to_list()

    table[:, ::-1].write_csv(tmp_path / "new.csv")
    predicted = pl.read_csv(io.StringIO(run("predict o/model.npz new.csv")))
    assert_allclose(predicted["prediction"], model.predict(table))


def test_text_labels_choose_the_binomial_family_and_ids_stay_text(run, table, tmp_path):
    ids = [f"{row:03}" for row in range(60)]
    labels = np.where(table["y"] > 0, "case", "control")
    table.with_columns(y=labels, sample=pl.Series(ids)).write_csv(tmp_path / "data.csv")
    assert "binomial for class 'case'" in run("fit data.csv --target y --id sample --positive case --out o")
    run("predict o/model.npz data.csv --id sample --out p.csv")
    predicted = pl.read_csv(tmp_path / "p.csv", schema_overrides={"sample": pl.String})
    assert predicted["sample"].to_list() == ids
    assert ((predicted["prediction"] > 0.5) == (predicted["class"] == "case")).all()
    assert (predicted["class"].to_numpy() == labels).mean() > 0.7


def test_predict_uses_the_offset_that_fit_did(run, table, tmp_path):
    table.with_columns(y=(pl.col("y").abs() * 2).round()).write_csv(tmp_path / "data.csv")
    run("fit data.csv --target y --family poisson --offset g11 --out o")
    predicted = pl.read_csv(io.StringIO(run("predict o/model.npz data.csv")))["prediction"]
    assert_allclose(
        predicted, sh.load(tmp_path / "o/model.npz").predict(table) * np.exp(table["g11"].to_numpy())
    )
    table.drop("g11").write_csv(tmp_path / "new.csv")
    assert "g11" in run("predict o/model.npz new.csv", status=2)


def test_row_numbers_written_by_r_or_pandas_are_no_feature(run, table, tmp_path):
    table.with_row_index("").write_csv(tmp_path / "data.csv")
    assert json.loads(run("fit data.csv --target y --json"))["n_features"] == 12


def test_a_name_never_becomes_a_formula(run, table, tmp_path):
    table.rename({"g0": "=1+1"}).write_csv(tmp_path / "data.csv")
    run("fit data.csv --target y --unpenalized =1+1 --out o")
    assert "'=1+1" in pl.read_csv(tmp_path / "o/coefficients.csv")["feature"]


@pytest.mark.parametrize(
    ("content", "options", "named"),
    [
        ("a,y\n1,2\n3,4\n", "--target z", "'z'"),
        ("a,y\n1,2\noops,4\n5,7\n", "--target y", "'a', data row 2, is 'oops'"),
        ("a,y\n1,2\nNA,4\n5,7\n", "--target y", "'a', data row 2, is missing"),
        ("a,y\n1,x\n2,y\n3,z\n", "--target y", "two classes"),
        ("a,a,y\n1,2,3\n", "--target y", "more than one column named 'a'"),
        ("a,y\n1,2\n3,4,5\n", "--target y", "line 3, has 3 cells"),
        ("a,y\n", "--target y", "no rows"),
        ("", "--target y", "is empty"),
        ("y\n1\n2\n", "--target y", "no column left"),
        ("a,y\n1,2\n2,3\n3,5\n", "--target y", "fewer folds"),
        ("a,y\n1,2\n", "--target y --penalty ridge --l1-ratio 0.5", "--l1-ratio"),
        ("a,y\n1,2\n", "--target y --penalty stepwise --family multinomial", "multinomial"),
    ],
)
def test_bad_input_gets_one_message_and_no_output(run, tmp_path, content, options, named):
    (tmp_path / "bad.csv").write_text(content)
    message = run(f"fit bad.csv {options} --out o", status=2)
    assert named in message
    assert not (tmp_path / "o").exists()


def test_an_input_is_never_overwritten(run, table, tmp_path):
    run("fit data.csv --target y --out o")
    before = (tmp_path / "data.csv").read_bytes()
    assert "overwritten" in run("predict o/model.npz data.csv --out ./data.csv", status=2)
    assert (tmp_path / "data.csv").read_bytes() == before


def test_blank_lines_and_trailing_commas_change_nothing(run, table, tmp_path):
    clean, lines = run("fit data.csv --target y --json"), table.write_csv().splitlines()
    lines.insert(5, "," * 12)
    (tmp_path / "data.csv").write_bytes(("\r\n" + ",,\r\n".join(lines) + ",,\r\n\r\n").encode())
    assert run("fit data.csv --target y --json") == clean


@pytest.mark.parametrize("pair", [("01", "02"), ("False", "True"), ("-1", "1"), ("2", "10")])
def test_names_labels_and_ids_come_back_as_written(run, table, tmp_path, pair):
    labels = np.where(table["y"] > 0, pair[1], pair[0])
    table = table.with_columns(y=labels, sample=pl.lit("NA")).rename({"g0": '"in"'})
    table.write_csv(tmp_path / "data.csv")
    result = json.loads(run('fit data.csv --target y --id sample --unpenalized "in" --out o --json'))
    assert str(result["positive"]) == pair[1]
    assert '"in"' in pl.read_csv(tmp_path / "o/coefficients.csv")["feature"]
    predicted = pl.read_csv(io.StringIO(run("predict o/model.npz data.csv --id sample")), infer_schema=False)
    assert (set(predicted["class"]), set(predicted["sample"])) == (set(pair), {"NA"})


@pytest.mark.parametrize(
    ("options", "penalty"),
    [
        ("lq --q 0.5", sh.Lq(0.5)),
        ("mcp --gamma 2", sh.MCP(2)),
        ("scad", sh.SCAD()),
        ("stepwise", sh.Stepwise()),
    ],
)
def test_every_penalty_has_its_options(run, table, tmp_path, options, penalty):
    run(f"fit data.csv --target y --folds 3 --out o --penalty {options}")
    assert sh.load(tmp_path / "o/model.npz").penalty == penalty


def test_the_multinomial_family_reports_each_class(run, table, tmp_path):
    table = table.with_columns(y=np.array(["low", "mid", "top"])[np.digitize(table["y"], [-1, 1])])
    table.write_csv(tmp_path / "data.csv")
    result = json.loads(run("fit data.csv --target y --family multinomial --folds 3 --out o --json"))
    model = sh.cross_validate(table.drop("y"), table["y"], "multinomial", folds=3).model()
    j = model.selected[0]
    assert result["coefficients"][f"g{j}"] == pytest.approx(
        dict(zip(model.classes, model.coef[j], strict=True))
    )
    assert result["intercept"]["top"] == pytest.approx(model.intercept[2])
    assert pl.read_csv(tmp_path / "o/coefficients.csv").columns == ["feature", "class", "coefficient"]
    predicted = pl.read_csv(io.StringIO(run("predict o/model.npz data.csv")))
    assert_allclose(predicted["prediction_low", "prediction_mid", "prediction_top"], model.predict(table))
    assert predicted["class"].to_list() == model.predict(table, "class").tolist()


def test_the_gamma_family(run, table, tmp_path):
    table.with_columns((pl.col("y") / 3).exp()).write_csv(tmp_path / "data.csv")
    result = json.loads(run("fit data.csv --target y --family gamma --folds 3 --json"))
    model = sh.cross_validate(table.drop("y"), (table["y"] / 3).exp(), "gamma", folds=3).model()
    assert result["coefficients"] == pytest.approx({f"g{j}": model.coef[j] for j in model.selected})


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
