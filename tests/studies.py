"""One study through `sh.Dataset` and through the command, for a fixture."""

import json
import shlex
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from commands import caller
from numpy.testing import assert_allclose

import shrinkpath as sh

SMALL = Path(__file__).parent / "small"


def noise(n, p=8, seed=0):
    return pl.DataFrame(np.random.default_rng(seed).standard_normal((n, p)), [f"g{j}" for j in range(p)])


def visits(subjects=40, rows=3, p=60, seed=0):
    """Each subject's rows resemble each other, and its class is arbitrary. Also returns the subjects."""
    rng, who = np.random.default_rng(seed), np.arange(subjects).repeat(rows)
    X = rng.standard_normal((subjects, p))[who] + 0.3 * rng.standard_normal((len(who), p))
    dx = np.array(["ill", "well"])[rng.permutation(subjects) % 2][who]
    return pl.DataFrame(X, [f"g{j}" for j in range(p)]).with_columns(dx=dx), who


def assert_groups(data, expected):
    """The same partition of the rows, under whatever labels."""
    ours, expected = np.asarray(data.fold_groups), np.asarray(expected)
    assert ((ours[:, None] == ours) == (expected[:, None] == expected)).all()


class BothWays:
    """Python gets frames as they are, and the command gets them as CSV files."""

    def __init__(self, run):
        self.run = run

    def line(self, source, options):
        words = [self._file(source, "data.csv")]
        for name, value in options.items():
            flag = "--covariate" if name == "covariates" else f"--{name.replace('_', '-')}"
            for k, each in enumerate(value if isinstance(value, list) else [value]):
                words += [flag] if each is True else [flag, self._file(each, f"{name}{k}.csv")]
        return shlex.join(words)

    def _file(self, value, name):
        if not isinstance(value, pl.DataFrame):
            return str(value)
        value.write_csv(name)
        return name

    def fit(self, source, tuning=None, **options):
        """The dataset and its cross-validation, once the command has given the same numbers."""
        data, tuning = sh.Dataset(source, **options), {"folds": 3} if tuning is None else tuning
        cv = sh.cross_validate(data, **tuning)
        self.told = json.loads(
            self.run(f"fit {self.line(source, options | tuning)} --out o --replace --json")
        )
        assert (self.told["n_samples"], self.told["lambda"]) == (len(data), pytest.approx(cv.lambda_min))
        assert self.told["score"] == pytest.approx(cv.mean.min())
        assert_allclose(sh.load("o/model.npz").coef, cv.model().coef, atol=1e-9)
        return data, cv

    def stop(self, source, **options):
        """The command's message, once Python has stopped too."""
        with pytest.raises(sh.InputError):
            sh.cross_validate(sh.Dataset(source, **options), folds=3)
        message = self.run(f"fit {self.line(source, options)} --folds 3 --out stopped", status=2)
        assert not Path("stopped").exists()
        return message


def both_ways(monkeypatch, capsys, tmp_path):
    return BothWays(caller(monkeypatch, capsys, tmp_path))
