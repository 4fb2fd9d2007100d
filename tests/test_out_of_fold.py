"""Held-out predictions, against fits that were given nothing but their training rows."""

import pickle

import numpy as np
import polars as pl
import problems
import pytest
from checks import TIGHT
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import LeaveOneOut, ShuffleSplit, TimeSeriesSplit, cross_val_predict

import shrinkpath as sh
from shrinkpath.selection import out_of_fold
from shrinkpath.selection.job import Job
from shrinkpath.threads import SERIAL

GRID = {"n_lambdas": 20, "min_ratio": 0.02, "tol": TIGHT}


def baseline(cv):
    return out_of_fold.baseline(Job(SERIAL, lambda _: None), cv.path._refit.problem, cv.folds, cv._trained)


@pytest.mark.parametrize("room", [0, out_of_fold.ROOM])
@pytest.mark.parametrize("family", ["gaussian", "binomial", "multinomial", "cox"])
def test_predictions_equal_refitting(family, room, monkeypatch, rng):
    monkeypatch.setattr(out_of_fold, "ROOM", room)
    X, y, _ = sh.simulate(90, 6, 3, family=family)
    weights = rng.uniform(0.5, 2, 90) * (np.arange(90) != 4)
    offset = 0.3 * rng.standard_normal((90, len(np.unique(y))) if family == "multinomial" else 90)
    cv = sh.cross_validate(X, y, family, folds=3, weights=weights, offset=offset, **GRID)
    assert cv.lambda_1se > cv.lambda_min
    for fold in range(3):
        train, test = cv.folds != fold, cv.folds == fold
        own = {"weights": weights[train], "offset": offset[train], "tol": TIGHT}
        path = sh.fit(X[train], y[train], family, lambdas=cv.lambdas, **own)
        for rule, lam in {"min": cv.lambda_min, "1se": cv.lambda_1se}.items():
            expected = path.at(lam).predict(X[test], "link", offset[test])
            if family == "cox":
                expected -= np.average((X @ path.at(lam).coef + offset)[train], weights=weights[train])
            assert_allclose(cv.out_of_fold(rule)[test], expected, atol=1e-6)


@pytest.mark.parametrize(
    "options", [{"relax": True}, {"penalty": sh.Stepwise()}, {"penalty": [sh.Ridge(), sh.Lasso()]}], ids=str
)
def test_predictions_are_those_of_the_winning_curve(options):
    X, y = problems.simulated()
    cv = sh.cross_validate(X, y, folds=4, **GRID, **options)
    assert_allclose(np.mean((y - cv.out_of_fold()) ** 2), cv.mean.min())
    assert_array_equal(pickle.loads(pickle.dumps(cv)).out_of_fold("1se"), cv.out_of_fold("1se"))


@pytest.mark.parametrize("splitter", [TimeSeriesSplit(3), ShuffleSplit(3, test_size=20, random_state=0)])
def test_the_covariates_alone_equal_least_squares_on_the_same_training_rows(splitter, rng):
    X, y = problems.simulated()
    weights, offset, expected = rng.uniform(0.5, 2, 60), rng.standard_normal(60), np.full(60, np.nan)
    for train, test in splitter.split(X):
        fit = LinearRegression().fit(X[train][:, [1, 4]], (y - offset)[train], weights[train])
        expected[test] = fit.predict(X[test][:, [1, 4]]) + offset[test]
    options = {"weights": weights, "offset": offset, "penalty_factor": {1: 0, 4: 0}}
    cv = sh.cross_validate(X, y, folds=splitter, **GRID, **options)
    assert_allclose(baseline(cv), expected, atol=1e-8)
    assert np.isnan(expected).any()
    assert_array_equal(np.isnan(cv.out_of_fold()), np.isnan(expected))


def test_a_level_that_only_held_out_rows_have_and_a_missing_covariate(base, monkeypatch):
    monkeypatch.setattr(out_of_fold, "ROOM", 0)
    (X, y), folds = base, np.arange(40) % 2
    site, age = np.array(["a", "b", "c"] * 13 + ["rare"]), np.where(X[:, 1] > 1, np.nan, X[:, 1])
    frame = pl.DataFrame({"gene": X[:, 0], "site": site, "age": age})
    cv = sh.cross_validate(frame, y, folds=folds, impute="mean", penalty_factor={"site": 0, "age": 0}, **GRID)
    assert_allclose(np.mean((y - cv.out_of_fold()) ** 2), cv.mean.min())
    train = folds == 0
    columns = np.column_stack([site == "b", site == "c", age])
    columns[site == "rare", :2] = np.nan
    columns = np.where(np.isnan(columns), np.nanmean(columns[train], axis=0), columns)
    expected = LinearRegression().fit(columns[train], y[train]).predict(columns[~train])
    assert_allclose(baseline(cv)[~train], expected)


@pytest.mark.parametrize("measure", ["deviance", "concordance"])
def test_cox_predictions_do_not_move_with_the_origin_of_X(measure):
    X, y, _ = sh.simulate(90, 6, 3, family="cox")
    plain, moved = (sh.cross_validate(X + by, y, "cox", folds=3, measure=measure, **GRID) for by in (0, 8))
    assert_allclose(moved.out_of_fold(), plain.out_of_fold(), atol=1e-6)
    plain, moved = (
        sh.assess(X + by, y, "cox", repeats=2, folds=3, measure=measure, **GRID) for by in (0, 2000)
    )
    assert_allclose(moved.predictions, plain.predictions, rtol=1e-5)


def test_leaving_one_out():
    X, y = problems.simulated()
    cv = sh.leave_one_out(X, y, penalty=sh.Ridge(), penalty_factor={2: 0}, n_lambdas=8)
    assert_allclose(np.mean((y - cv.out_of_fold()) ** 2), cv.mean.min())
    assert_allclose(baseline(cv), cross_val_predict(LinearRegression(), X[:, [2]], y, cv=LeaveOneOut()))
    assert_allclose(baseline(sh.leave_one_out(X, y, n_lambdas=8)), (y.sum() - y) / 59)
