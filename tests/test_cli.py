"""The command line, as a user calls it."""

import io
import json
import subprocess
import sys
import time
from typing import get_args

import numpy as np
import polars as pl
import pytest
from commands import assert_same, caller, simulated, table_of
from numpy.testing import assert_allclose

import shrinkpath as sh
from shrinkpath import progress
from shrinkpath.cli import options
from shrinkpath.families import KINDS
from shrinkpath.measures import MEASURES
from shrinkpath.penalties import PENALTIES

run = pytest.fixture(caller)
table = pytest.fixture(simulated)


def test_help_is_in_panels_with_an_example_and_loads_no_numba():
    code = """
import sys
from shrinkpath.cli import app
for command in ([], ["fit"], ["predict"], ["assess"], ["demo"]):
    app([*command, "--help"], standalone_mode=False)
sys.exit(bool({"numba", "numpy", "polars"} & sys.modules.keys()))
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, encoding="utf-8", check=True)
    for part in ("Penalty", "Splits", "shrinkpath fit study.csv", "shrinkpath predict results/model.npz"):
        assert part in done.stdout


def test_fit_loads_no_plotting_library_and_prints_only_its_object(table, tmp_path):
    line = [sys.executable, "-X", "importtime", "-m", "shrinkpath", "fit", "data.csv", "--target=y", "--json"]
    done = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert json.loads(done.stdout)["n_samples"] == 60
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert loaded & {"polars", "matplotlib", "pandas", "sklearn"} == {"polars"}


def test_the_options_offer_every_family_penalty_and_measure():
    assert set(get_args(options.FamilyName)) == {name.replace("_", "-") for name in KINDS}
    assert get_args(options.PenaltyName) == tuple(PENALTIES)
    assert set(get_args(options.MeasureName)) == set(MEASURES)


def test_the_demo_recovers_the_causal_columns(run, tmp_path):
    assert "Recovered 10 of 10" in run("demo --out shown")
    assert set(np.flatnonzero(sh.simulate()[2])) <= set(sh.load(tmp_path / "shown/model.npz").selected)
    assert "Simulated 100 rows" in (tmp_path / "shown/report.html").read_text("utf-8")
    assert_same(run("fit shown/demo.csv --target y --json"), sh.load("shown/model.npz"))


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
    summary = run("fit data.csv --target y --id sample --positive case --out o")
    assert "y is 'case'" in summary
    assert "binomial, picked as 'y' has two values" in summary
    run("predict o/model.npz data.csv --out p.csv")
    predicted = pl.read_csv(tmp_path / "p.csv", schema_overrides={"sample": pl.String})
    assert predicted["sample"].to_list() == ids
    assert ((predicted["prediction"] > 0.5) == (predicted["class"] == "case")).all()
    assert (predicted["class"].to_numpy() == labels).mean() > 0.7


def test_predict_uses_the_offset_that_fit_did(run, table, tmp_path):
    table.with_columns(y=(pl.col("y").abs() * 2).round()).write_csv(tmp_path / "data.csv")
    run("fit data.csv --target y --family poisson --offset g11 --out o")
    predicted = pl.read_csv(io.StringIO(run("predict o/model.npz data.csv")))["prediction"]
    assert_allclose(
        predicted,
        sh.load(tmp_path / "o/model.npz").predict(table, offset=0) * np.exp(table["g11"].to_numpy()),
    )
    rates = table_of(run("predict o/model.npz data.csv --offset 0"))["prediction"]
    assert_allclose(rates, predicted / np.exp(table["g11"].to_numpy()))
    table.drop("g11").write_csv(tmp_path / "new.csv")
    assert "g11" in run("predict o/model.npz new.csv", status=2)


def test_text_is_never_a_formula_markup_or_a_control_code(run, table, tmp_path):
    names = {"g0": "=1+1", "g1": "[bold]b[/x]:smile:", "g2": "<i>\x1b[2J"}
    sites, ids = ["@a", "-b", "+c"] * 20, [f"=A{row}" for row in range(60)]
    table.rename(names).with_columns(site=pl.Series(sites), id=pl.Series(ids)).write_csv("data.csv")
    line = "data.csv --target y --folds 3 --fold-groups site --out o"
    line += "".join(f" --unpenalized '{name}'" for name in names.values())
    for summary in (run(f"fit {line}"), run(f"assess {line} --scheme leave-group-out")):
        assert summary.count("[bold]b[/x]:smile:") == summary.count("<i>\\x1b[2J") == 2
        assert "\x1b" not in summary
    assert "<i>\x1b" not in (tmp_path / "o/report.html").read_text("utf-8")
    assert "'=1+1" in pl.read_csv("o/coefficients.csv")["feature"]
    assert "'=1+1" in pl.read_csv("o/frequencies.csv")["feature"]
    assert set(pl.read_csv("o/scores.csv")["group"]) == {"'@a", "'-b", "'+c"}
    assert table_of(run("predict o/model.npz data.csv"))["id"][0] == "'=A0"


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("fit o/report.html --target y --out o", "report.html"),
        ("fit data.csv --target y --groups o/coefficients.csv --out o", "coefficients.csv"),
        ("fit data.csv --target y --sets o/coefficients.csv --out link", "coefficients.csv"),
        ("assess data.csv --target y --labels o/scores.csv --out o", "scores.csv"),
        ("assess data.csv --target y --edges o/frequencies.csv --out o", "frequencies.csv"),
        ("predict o/model.npz data.csv --out link/model.npz", "model.npz"),
        ("predict model.npz o/new.csv --out ./o/new.csv", "new.csv"),
    ],
)
def test_an_input_is_never_overwritten(run, table, tmp_path, line, name):
    (tmp_path / "o").mkdir()
    (tmp_path / "link").symlink_to("o")
    (tmp_path / "o" / name).write_text("mine")
    assert "overwritten" in run(line, status=2)
    assert {file.name: file.read_text() for file in (tmp_path / "o").iterdir()} == {name: "mine"}


def test_a_failed_run_leaves_the_earlier_one_whole_and_says_so(run, table, tmp_path):
    run("fit data.csv --target y --folds 3 --out o")
    before = (tmp_path / "o/model.npz").read_bytes()
    assert "of an earlier run" in run("fit data.csv --target z --out o", status=2)
    (tmp_path / "o/report.html").unlink()
    (tmp_path / "o/report.html").mkdir()
    assert "report.html" in run("fit data.csv --target g0 --folds 3 --out o", status=2)
    assert (tmp_path / "o/model.npz").read_bytes() == before
    assert len(list((tmp_path / "o").iterdir())) == 3
    assert "no writable folder" in run("fit data.csv --target y --out data.csv/o", status=2)


@pytest.mark.parametrize("command", ["fit", "assess --repeats 2"])
def test_results_for_another_target_are_replaced_only_when_asked(run, table, tmp_path, command):
    line = f"{command} data.csv --folds 3 --out o --target"
    run(f"{line} y")
    run(f"{line} y --seed 1")
    before = {file: file.read_bytes() for file in (tmp_path / "o").iterdir()}
    assert "results for 'y', and these are for 'g0'" in run(f"{line} g0", status=2)
    assert {file: file.read_bytes() for file in before} == before
    run(f"{line} g0 --replace")
    assert all(file.read_bytes() != content for file, content in before.items())


def test_no_option_is_ignored(run, table):
    assert "--weights takes one value" in run("fit data.csv --target y --weights g0 --weights g1", status=2)
    assert "--exclude is for a .bed" in run("fit data.csv --target y --exclude data.csv", status=2)
    run("fit data.csv --target y --folds 3 --out o")
    for stray in ("--max-unmatched 0", "--strand same", "--offset g0"):
        assert stray.split()[0] in run(f"predict o/model.npz data.csv {stray}", status=2)


@pytest.mark.parametrize(
    ("penalty", "told"), [("lasso", "optimal"), ("mcp", "stationary"), ("stepwise", "greedy")]
)
def test_only_an_optimum_is_called_one(run, table, penalty, told):
    summary = run(f"fit data.csv --target y --folds 3 --penalty {penalty}")
    assert (told in summary, "certified" in summary) == (True, penalty == "lasso")


def test_a_model_that_was_saved_from_python_predicts_too(run, table):
    model = sh.fit(table.drop("y"), table["y"])[30]
    model.save("m.npz")
    assert_allclose(table_of(run("predict m.npz data.csv"))["prediction"], model.predict(table))


@pytest.mark.parametrize(
    ("options", "arguments"),
    [
        ("--repeats 3 --test-share 0.25 --rule 1se", {"repeats": 3, "test_share": 0.25, "rule": "1se"}),
        (
            "--scheme bootstrap --repeats 3 --measure mae",
            {"scheme": "bootstrap", "repeats": 3, "measure": "mae"},
        ),
        ("--scheme leave-group-out --fold-groups site", {"scheme": "leave-group-out"}),
    ],
)
def test_assess_equals_the_library(run, table, options, arguments):
    sites = {"fold_groups": np.array(["a", "b", "c"] * 20)} if "site" in options else {}
    (table.with_columns(site=sites["fold_groups"]) if sites else table).write_csv("data.csv")
    X, y = table.drop("y").to_numpy(), table["y"].to_numpy()
    want = sh.assess(X, y, penalty_factor={0: 0}, folds=3, seed=2, **arguments, **sites)
    line = f"assess data.csv --target y --unpenalized g0 --folds 3 --seed 2 --out o {options}"
    result = json.loads(run(f"{line} --json"))
    assert_allclose([result["scores"], result["baseline"]], [want.scores, want.baseline])
    assert result["frequency"] == {f"g{j}": share for j, share in enumerate(want.frequency) if share}
    assert_allclose(pl.read_csv("o/scores.csv")["score"], want.scores)
    written = dict(pl.read_csv("o/frequencies.csv")["feature", "frequency"].rows())
    assert [written[f"g{j}"] for j in range(12)] == want.frequency.tolist()
    assert f"{want.scores.mean():.4g}" in run(line)


def test_on_a_terminal_a_bar_appears_before_the_first_advance(monkeypatch, capsys):
    monkeypatch.setattr(progress, "PATIENCE", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    shown = ""
    with progress.Progress(None, "Waiting"):
        for _ in range(3000):
            if "Waiting" in (shown := shown + capsys.readouterr().err):
                break
            time.sleep(0.01)
    assert "Waiting" in shown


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
    result = json.loads(run("fit data.csv --target y --id sample --unpenalized '\"in\"' --out o --json"))
    assert str(result["positive"]) == pair[1]
    assert '"in"' in pl.read_csv(tmp_path / "o/coefficients.csv")["feature"]
    predicted = pl.read_csv(io.StringIO(run("predict o/model.npz data.csv --id sample")), infer_schema=False)
    assert (set(predicted["class"]), set(predicted["sample"])) == (set(pair), {"NA"})
