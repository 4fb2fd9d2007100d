"""The command line as a user calls it, for a fixture."""

import io
import json
import shlex
import sys

import polars as pl
import pytest

import shrinkpath as sh
from shrinkpath.cli import execute

NAMES = [f"g{j}" for j in range(12)]


def caller(monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)

    def run(line, status=0):
        monkeypatch.setattr(sys, "argv", ["shrinkpath", *shlex.split(line)])
        with pytest.raises(SystemExit) as stop:
            execute()
        out, err = capsys.readouterr()
        assert stop.value.code == status, err
        assert not (status and out)
        return err if status else out

    return run


def simulated(tmp_path):
    """A fixture: the frame that is in data.csv, with the features g0 to g11 and the target y."""
    X, y, _ = sh.simulate(60, 12, causal=3, seed=1)
    frame = pl.DataFrame(X, NAMES, orient="row").with_columns(y=y)
    frame.write_csv(tmp_path / "data.csv")
    return frame


def tuned(table, y, *arguments, **options):
    """The library's model for the features of `simulated`, as an array."""
    return sh.cross_validate(table[NAMES].to_numpy(), y, *arguments, folds=3, **options).model()


def assert_same(output, model, names=None):
    """`names` are those of the columns of a model that was fitted on an array."""
    result, names = json.loads(output), names or model.feature_names
    assert model.n_selected
    assert result["n_features"] == len(names)
    assert (result["lambda"], result["intercept"]) == pytest.approx((model.lam, model.intercept))
    assert result["coefficients"] == pytest.approx({names[j]: model.coef[j] for j in model.selected})


def table_of(output, **options):
    return pl.read_csv(io.StringIO(output), **options)
