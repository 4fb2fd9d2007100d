"""The estimators keep scikit-learn's rules, and give what `fit` and `cross_validate` give."""

import importlib
import pickle
import sys
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse as sp
import sklearn
from checks import assert_same_fit
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.feature_selection import SelectFromModel
from sklearn.linear_model import ElasticNet, LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import shrinkpath as sh
from shrinkpath.estimators import PathClassifier, PathRegressor

SHORT = {"n_lambdas": 8, "min_ratio": 0.05}


# One check compares two fits' probabilities to seven digits, which the default tol does not pin.
@parametrize_with_checks([PathRegressor(cv=3, **SHORT), PathClassifier(cv=3, tol=1e-10, **SHORT)])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_a_given_lambda_agrees_with_scikit_learn(base, rng):
    (X, y), weights = base, rng.random(40)
    same = {"standardize": False, "tol": 1e-9}
    ours = PathRegressor("gaussian", sh.ElasticNet(0.7), 0.2, **same).fit(X, y, weights)
    theirs = ElasticNet(0.2, l1_ratio=0.7, tol=1e-12).fit(X, y, weights)
    assert_allclose(ours.coef_, theirs.coef_, atol=1e-8)
    assert_allclose(ours.score(X, y), theirs.score(X, y))

    labels = np.where(y > 0, "ill", "well")
    ours = PathClassifier(penalty=sh.Ridge(), lam=0.1, **same).fit(X, labels)
    theirs = LogisticRegression(C=1 / (40 * 0.1), tol=1e-10).fit(X, labels)
    for name in ("coef_", "intercept_"):
        assert_allclose(getattr(ours, name), getattr(theirs, name), atol=1e-6, strict=True)
    assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-6)
    assert_array_equal(ours.predict(X), theirs.predict(X))


@pytest.mark.parametrize("rule", ["min", "1se"])
def test_a_rule_gives_cross_validations_model(base, rng, rule):
    (X, y), weights, groups = base, rng.random(40), np.arange(40) // 4
    options = {"penalty": [sh.Lasso(), sh.ElasticNet()], "measure": "mae", "seed": 3, **SHORT}
    cv = sh.cross_validate(X, y, folds=4, fold_groups=groups, weights=weights, **options)
    estimator = PathRegressor(lam=rule, cv=4, **options).fit(X, y, weights, groups)
    assert_array_equal(estimator.cv_.mean, cv.mean)
    assert_array_equal(estimator.coef_, cv.model(rule).coef)
    assert estimator.lam_ == getattr(cv, f"lambda_{rule}")


def test_a_search_sets_penalties_and_their_options(base):
    X, y = base
    net = sh.ElasticNet(0.5)
    pipeline = make_pipeline(StandardScaler(), PathRegressor(penalty=net, lam=0.5))
    grid = [{"pathregressor__penalty__l1_ratio": [0.1, 1]}, {"pathregressor__penalty": [sh.Lasso()]}]
    scores = GridSearchCV(pipeline, grid, cv=3).fit(X, y).cv_results_["mean_test_score"]
    assert scores[0] != scores[1] == pytest.approx(scores[2])
    assert net.l1_ratio == 0.5
    grouped = PathRegressor().set_params(penalty__l1_ratio=0.3, penalty=sh.GroupLasso(list("aabbc")))
    assert clone(grouped).penalty.l1_ratio == 0.3


def test_weights_and_groups_are_routed(base, rng):
    (X, y), weights, groups = base, rng.random(40), np.arange(40) // 4
    with sklearn.config_context(enable_metadata_routing=True):
        estimator = PathRegressor(cv=GroupKFold(3), **SHORT).set_fit_request(sample_weight=True, groups=True)
        search = GridSearchCV(
            make_pipeline(estimator.set_score_request(sample_weight=True)),
            {"pathregressor__lam": ["min"]},
            cv=GroupKFold(2),
        )
        routed = search.fit(X, y, sample_weight=weights, groups=groups).best_estimator_[-1]
    cv = sh.cross_validate(X, y, folds=GroupKFold(3), fold_groups=groups, weights=weights, **SHORT)
    assert_array_equal(routed.cv_.mean, cv.mean)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_selecting_from_a_frame(base, frame):
    X, y = frame(dict(zip("abcde", base[0].T, strict=True))), base[1]
    estimator = PathRegressor(lam=1, penalty_factor={"e": 0})
    selector = SelectFromModel(estimator, threshold=1e-12).fit(X, y)
    assert selector.get_feature_names_out().tolist() == ["a", "e"]  # the strongest, and the free one
    assert selector.estimator_.model_.feature_names == tuple("abcde")
    with pytest.raises(ValueError, match="same order"):
        selector.estimator_.predict(X[list("edcba")])


def test_categorical_columns_and_missing_values_reach_the_fit(base):
    X, y = pd.DataFrame(base[0]).add_prefix("x").assign(site=list("abcd") * 10), base[1]
    X.iloc[3, 0] = np.nan
    estimator = PathRegressor(lam=0.1, impute="mean").fit(X, y)
    assert (estimator.n_features_in_, len(estimator.coef_)) == (6, 9)
    assert_array_equal(estimator.predict(X), sh.fit(X, y, lambdas=[0.1], impute="mean")[0].predict(X))
    assert np.isnan(SelectFromModel(estimator).fit_transform(X.to_numpy()[:, :5].astype(float), y)[3, 0])


def test_several_responses_on_sparse_x(base):
    X, Y = base[0], np.column_stack([base[1], -2 * base[1]])
    estimator = PathRegressor(lam=0.1).fit(sp.csr_array(X), Y)
    assert estimator.coef_.shape == (2, 5)
    assert_allclose(estimator.predict(X), X @ estimator.coef_.T + estimator.intercept_)


def test_two_classes_can_be_multinomial(base):
    X, labels = base[0], base[1] > 0
    estimator = PathClassifier("multinomial", lam=0.05).fit(X, labels)
    chances = estimator.predict_proba(X)
    assert_allclose(estimator.decision_function(X), np.log(chances[:, 1] / chances[:, 0]))


def test_survival_times_are_scored_by_concordance(base):
    X, y = base[0], sh.Survival(np.exp(-base[1]), np.ones(40))
    pipeline = make_pipeline(StandardScaler(), PathRegressor("cox", lam=0.05)).fit(X[:20], y[:20])
    model = sh.fit(X[:20], y[:20], "cox", lambdas=[0.05])[0]
    assert pipeline.score(X[20:], y[20:]) == model.score(X[20:], y[20:], "concordance") > 0.7
    search = GridSearchCV(PathRegressor("cox"), {"lam": [0.05]}, cv=2).fit(X, y)
    assert search.cv_results_["split1_test_score"][0] == model.score(X[20:], y[20:], "concordance")


def test_a_refit_equals_a_fresh_fit(base):
    X, y = base
    estimator = PathRegressor(cv=3, **SHORT).fit(pd.DataFrame(X, columns=list("abcde")), y)
    estimator.set_params(lam=0.1).fit(X[:30, :3], y[:30])
    fresh = PathRegressor(lam=0.1, cv=3, **SHORT).fit(X[:30, :3], y[:30])
    assert vars(estimator).keys() == vars(fresh).keys()
    assert estimator.cv_ is None
    assert_same_fit(estimator.model_, fresh.model_, atol=0)


def test_x_is_neither_copied_nor_pickled():
    X, y, _ = sh.simulate(400, 4000, causal=3)
    X, estimator = X.astype(np.float32), PathRegressor(cv=2, n_lambdas=3, min_ratio=0.7, threads=1)
    estimator.fit(X, y)
    tracemalloc.start()
    estimator.fit(X, y).predict(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes
    assert len(pickle.dumps(estimator)) < X.nbytes / 20


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (PathRegressor("binomial"), "Use PathClassifier"),
        (PathClassifier("poisson"), "family is 'poisson'"),
        (PathClassifier("binomial"), "Only binary"),
        (PathRegressor(lam="best"), "lam is 'best'"),
        (PathRegressor(lam=-1), "lam must be"),
        (PathRegressor(lam=0.1, relax=True), "need tuning"),
        (PathRegressor(penalty=[sh.Lasso()], lam=0.1), "need tuning"),
    ],
)
def test_what_has_no_meaning_is_refused(base, estimator, message):
    with pytest.raises(sh.InputError, match=message):
        estimator.fit(base[0], np.arange(40) % 3)


def test_a_misspelt_or_fixed_option_is_refused():
    with pytest.raises(TypeError, match="n_lambda"):
        PathRegressor(n_lambda=5)
    for penalty in (None, sh.Lasso()):
        with pytest.raises(sh.InputError, match="penalty__l1_ratio cannot be set"):
            PathRegressor(penalty=penalty).set_params(penalty__l1_ratio=0.5)


def test_without_scikit_learn_the_message_names_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn.base", None)
    monkeypatch.delitem(sys.modules, "shrinkpath.estimators")
    with pytest.raises(ImportError, match="needs scikit-learn"):
        importlib.import_module("shrinkpath.estimators")


def test_a_series_with_the_same_samples_in_another_order_is_refused(base):
    names = [f"s{row}" for row in range(40)]
    X, y, estimator = pd.DataFrame(base[0], names), pd.Series(base[1], names), PathRegressor(lam=0.1)
    with pytest.raises(sh.InputError, match="y has the index of X in another order"):
        estimator.fit(X, y.sort_index())
    estimator.fit(X[::-1], y[::-1].reset_index(drop=True))
    assert estimator.score(X, y) > 0.7


def test_cv_takes_a_fold_label_for_each_row(base):
    labels = np.arange(40) % 3
    assert PathRegressor(cv=labels, **SHORT).fit(*base).cv_.folds.tolist() == labels.tolist()
