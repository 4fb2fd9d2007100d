"""Successes out of trials, against the same data with a row for each trial."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit, xlogy
from sklearn.metrics import roc_auc_score

import shrinkpath as sh

N = 40
RANDOM = np.random.default_rng(0)
X, TRIALS = RANDOM.standard_normal((N, 5)), RANDOM.integers(1, 12, N)
TRIALS[3] = 0
SUCCESSES = RANDOM.binomial(TRIALS, expit(X @ [1, -1, 0.5, 0, 0]))
COUNTS = np.c_[TRIALS - SUCCESSES, SUCCESSES]
ROWS, OUTCOMES = np.arange(N).repeat(TRIALS), np.tile([0, 1], N).repeat(COUNTS.ravel())
GRID = {"lambdas": [0.1, 0.03, 0.001], "tol": 1e-9}


def deviance(counts, chance):
    """As in R's glm."""
    expected = counts.sum(axis=1)[:, None] * np.c_[1 - chance, chance]
    return 2 * (xlogy(counts, counts) - xlogy(counts, expected)).sum()


@pytest.mark.parametrize(
    "penalty", [sh.Lasso(), sh.Ridge(), sh.MCP(30), sh.GroupLasso([0, 0, 1, 1, 2])], ids=str
)
def test_the_fit_is_that_of_the_single_trials(penalty):
    path = sh.fit(X, COUNTS, "binomial", penalty, **GRID)
    single = sh.fit(X[ROWS], OUTCOMES, "binomial", penalty, **GRID)
    assert_allclose(path.coef, single.coef, atol=1e-6)
    assert_allclose(path.intercept, single.intercept, atol=1e-6)
    for name in ("aic", "bic"):
        assert_allclose(np.diff(path.criterion(name)), np.diff(single.criterion(name)), atol=1e-4)


def test_forward_selection_takes_the_same_steps():
    path, single = sh.stepwise(X, COUNTS, "binomial"), sh.stepwise(X[ROWS], OUTCOMES, "binomial")
    assert_allclose(path.coef, single.coef, atol=1e-7)


@pytest.mark.parametrize(
    "given",
    [
        {"y": COUNTS.tolist()},
        {"y": pd.DataFrame(COUNTS)},
        {"y": pl.DataFrame(COUNTS)},
        {"y": SUCCESSES / TRIALS.clip(1), "weights": TRIALS},
        {"y": COUNTS / TRIALS.clip(1)[:, None], "weights": TRIALS},
    ],
)
def test_every_form_gives_the_same_fit(given):
    path, expected = sh.fit(X, family="binomial", **given, **GRID), sh.fit(X, COUNTS, "binomial", **GRID)
    assert_allclose(path.coef, expected.coef, atol=1e-7)
    assert_allclose(path.criterion("bic"), expected.criterion("bic"))
    assert path[-1].score(X, **given) == pytest.approx(expected[-1].score(X, COUNTS))


def test_the_measures_count_the_trials():
    model = sh.fit(X, COUNTS, "binomial", **GRID)[1]
    chance, null = model.predict(X), np.full(N, OUTCOMES.mean())
    assert model.score(X, COUNTS, "auc") == pytest.approx(roc_auc_score(OUTCOMES, chance[ROWS]))
    assert model.score(X, COUNTS, "error") == pytest.approx(np.mean((chance[ROWS] > 0.5) != OUTCOMES))
    assert model.score(X, COUNTS) == pytest.approx(deviance(COUNTS, chance) / len(ROWS))
    assert model.deviance_ratio == pytest.approx(1 - deviance(COUNTS, chance) / deviance(COUNTS, null))
    assert model.score(X[ROWS], OUTCOMES, "auc") == pytest.approx(model.score(X, COUNTS, "auc"))


@pytest.mark.parametrize("measure", ["auc", "error", "deviance"])
def test_a_row_s_trials_stay_in_one_fold(measure):
    cv = sh.cross_validate(X, COUNTS, "binomial", folds=4, measure=measure, **GRID)
    single = sh.cross_validate(X[ROWS], OUTCOMES, "binomial", folds=cv.folds[ROWS], measure=measure, **GRID)
    saturated = deviance(np.c_[1 - OUTCOMES, OUTCOMES], SUCCESSES[ROWS] / TRIALS[ROWS]) / len(ROWS)
    assert_allclose(cv.mean, single.mean - saturated * (measure == "deviance"), atol=1e-6)


def test_an_assessment_and_the_report_count_the_trials(tmp_path):
    result = sh.assess(X, COUNTS, "binomial", repeats=2, folds=3, **GRID)
    for split, chance, score in zip(result.splits, result.predictions, result.scores, strict=True):
        tested = np.isin(ROWS, split.test)
        assert score == pytest.approx(roc_auc_score(OUTCOMES[tested], chance.repeat(TRIALS[split.test])))
    cv = sh.cross_validate(X, COUNTS, "binomial", folds=4, measure="auc", **GRID)
    sh.write_report(cv, tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert f"{SUCCESSES.sum()} of {TRIALS.sum()} trials" in page
    assert f"{cv.mean.max():.3g}" in page


@pytest.mark.parametrize(("trials", "level"), [(10**9, -14), (10**9, 0), (10**5, 3)])
def test_very_many_trials_are_fitted_and_scored(rng, trials, level):
    successes = rng.binomial(trials, expit(level + X[:, 0]))
    counts = np.c_[trials - successes, successes]
    model = sh.fit(X, counts, "binomial", min_ratio=1e-7)[-1]
    assert_allclose([model.intercept, *model.coef], [level, 1, 0, 0, 0, 0], atol=0.03)
    assert model.score(X, counts) * trials * N == pytest.approx(deviance(counts, model.predict(X)), rel=1e-4)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"y": COUNTS - 1}, "negative count"),
        ({"y": np.c_[COUNTS, TRIALS]}, "y has 3 columns"),
        ({"y": 0 * COUNTS}, "no trials"),
        ({"y": COUNTS * [1, 0]}, "no row of class 1"),
        ({"y": COUNTS, "positive": 0}, "counts successes"),
        ({"y": SUCCESSES / TRIALS.clip(1)}, "weights"),
    ],
)
def test_what_is_no_count_of_trials_is_refused(given, message):
    with pytest.raises(sh.InputError, match=message):
        sh.fit(X, family="binomial", **given)
