"""The rows of docs/migrating.md about books and scikit-learn. Those about glmnet are in test_migrating.py."""

import cvxpy as cp
import numpy as np
import pytest
from checks import TIGHT, certified
from numpy.testing import assert_allclose
from sklearn import linear_model as lm
from sklearn.model_selection import KFold

import shrinkpath as sh
from shrinkpath.estimators import PathClassifier, PathRegressor


def ours(X, y, l1, l2):
    return certified(X, y, "gaussian", l1 / (l1 + l2), lambdas=[l1 + l2], standardize=False, tol=TIGHT)[0]


def theirs(X, y, penalty):
    """The minimizer of RSS + penalty(b)."""
    b, level = cp.Variable(X.shape[1]), cp.Variable()
    problem = cp.Problem(cp.Minimize(cp.sum_squares(y - level - X @ b) + penalty(b)))
    problem.solve(cp.CLARABEL, tol_gap_abs=1e-11, tol_gap_rel=1e-11)
    return b.value


@pytest.mark.parametrize("a", [0, 0.3, 1])
def test_rss_with_a_ridge_share(base, a):
    (X, y), L, n = base, 25, 40
    expected = theirs(X, y, lambda b: L * (a * cp.sum_squares(b) + (1 - a) * cp.norm1(b)))
    assert_allclose(ours(X, y, L * (1 - a) / (2 * n), L * a / n).coef, expected, atol=1e-6)


@pytest.mark.parametrize("a", [0, 0.3, 1])
def test_rss_with_a_lasso_share(base, a):
    (X, y), L, n = base, 25, 40
    expected = theirs(X, y, lambda b: L * ((1 - a) * cp.sum_squares(b) / 2 + a * cp.norm1(b)))
    assert_allclose(ours(X, y, L * a / (2 * n), L * (1 - a) / (2 * n)).coef, expected, atol=1e-6)


@pytest.mark.parametrize("q", [1.5, 3])
def test_rss_with_an_lq_penalty(base, q):
    (X, y), L, n = base, 25, 40
    expected = theirs(X, y, lambda b: L * cp.sum(cp.abs(b) ** q))
    path = sh.fit(X, y, penalty=sh.Lq(q), lambdas=[L / (2 * n)], standardize=False)
    assert_allclose(path.coef[0], expected, atol=1e-5)


def test_rss_with_a_group_penalty(base):
    (X, y), L, n = base, 25, 40
    expected = theirs(X, y, lambda b: L * (np.sqrt(2) * cp.norm(b[:2]) + np.sqrt(3) * cp.norm(b[2:])))
    path = sh.fit(
        X, y, penalty=sh.GroupLasso([0, 0, 1, 1, 1]), lambdas=[L / (2 * n)], standardize=False, tol=TIGHT
    )
    assert_allclose(path.coef[0], expected, atol=1e-5)


@pytest.mark.parametrize("a", [0.3, 1])
def test_scikit_learn(base, a):
    (X, y), L = base, 0.3
    X = X * np.arange(1, 6) + 2
    expected = lm.ElasticNet(alpha=L, l1_ratio=a, tol=1e-13, max_iter=100_000).fit(X, y)
    model = ours(X, y, L * a, L * (1 - a))
    assert_allclose([model.intercept, *model.coef], [expected.intercept_, *expected.coef_], atol=1e-7)


EXACT = {"tol": 1e-13, "max_iter": 100_000}
OURS = {"standardize": False, "tol": TIGHT}
either_weights = pytest.mark.parametrize("weights", [None, np.linspace(1, 5, 40)])


def total(weights):
    return 40 if weights is None else weights.sum()


@either_weights
@pytest.mark.parametrize(
    ("other", "arguments"),
    [
        (lm.Lasso(0.1, **EXACT), lambda W: ("gaussian", sh.Lasso(), 0.1)),
        (lm.ElasticNet(0.1, l1_ratio=0.3, **EXACT), lambda W: ("gaussian", sh.ElasticNet(0.3), 0.1)),
        (lm.Ridge(3), lambda W: ("gaussian", sh.Ridge(), 3 / W)),
        (
            lm.PoissonRegressor(alpha=0.3, solver="newton-cholesky", tol=1e-12),
            lambda W: ("poisson", sh.Ridge(), 0.3),
        ),
    ],
)
def test_scikit_learns_regressors(base, other, arguments, weights):
    X, y = base[0], np.exp(0.3 * base[1])
    estimator = PathRegressor(*arguments(total(weights)), **OURS).fit(X, y, weights)
    assert_allclose(estimator.coef_, other.fit(X, y, sample_weight=weights).coef_, atol=1e-7)


def test_multi_task_lasso(base):
    X, y = base[0], np.exp(np.outer(base[1], [0.3, -0.2]))
    estimator = PathRegressor(penalty=sh.MultiTask(), lam=0.1, **OURS).fit(X, y)
    assert_allclose(estimator.coef_, lm.MultiTaskLasso(0.1, **EXACT).fit(X, y).coef_, atol=1e-7)


@either_weights
@pytest.mark.parametrize("cuts", [[0], [-1, 1]])
def test_logistic_regression(base, weights, cuts):
    X, y, C = base[0], np.digitize(base[1], cuts), 0.5
    expected = lm.LogisticRegression(C=C, solver="newton-cg", tol=1e-10).fit(X, y, sample_weight=weights)
    estimator = PathClassifier(penalty=sh.Ridge(), lam=1 / (total(weights) * C), **OURS).fit(X, y, weights)
    assert_allclose(estimator.coef_, expected.coef_, atol=1e-6)


@pytest.mark.parametrize("ratios", [[1], [0.2, 0.6, 0.9]])
def test_tuned_estimators_given_the_same_grid_and_folds(base, ratios):
    shared, grid = {"cv": KFold(5)}, np.geomspace(1, 0.01, 12)
    other = lm.LassoCV(**EXACT) if ratios == [1] else lm.ElasticNetCV(l1_ratio=ratios, **EXACT)
    other.set_params(alphas=grid, **shared).fit(*base)
    penalties = [sh.ElasticNet(ratio) for ratio in ratios]
    estimator = PathRegressor(penalty=penalties, lambdas=grid, **shared, **OURS).fit(*base)
    assert estimator.cv_.lambda_min == other.alpha_
    assert_allclose(estimator.coef_, other.coef_, atol=1e-7)


def test_paths(base):
    alphas, coef, _ = lm.lasso_path(*base, **EXACT)
    path = sh.fit(*base, intercept=False, min_ratio=1e-3, **OURS)
    assert_allclose(path.lambdas, alphas, rtol=1e-6)
    assert_allclose(path.coef, coef.T, atol=1e-6)
    alphas, _, coef = lm.lars_path(*base, method="lasso")
    path = sh.lars(*base, intercept=False, standardize=False)
    assert_allclose(path.lambdas, alphas, atol=1e-10)
    assert_allclose(path.coef, coef.T, atol=1e-10)


def test_ridge_cv_leaves_one_out_of_the_sum(base):
    alphas = np.array([30, 3, 0.3])
    errors = lm.RidgeCV(alphas, store_cv_results=True).fit(*base).cv_results_
    loo = sh.leave_one_out(*base, penalty=sh.Ridge(), lambdas=alphas / 39, **OURS)
    assert_allclose(loo.mean, errors.mean(axis=0), rtol=1e-7)
    assert_allclose(loo.path.at(3 / 40).coef, lm.Ridge(3).fit(*base).coef_, atol=1e-7)


def test_lasso_lars_ic_has_another_bic(base):
    (X, y), n = base, 40
    path = sh.lars(X, y, standardize=False)
    rss, k = ((y[:, None] - path.predict(X)) ** 2).sum(axis=0), path.n_selected
    variance = rss[-1] / (n - 5 - 1)
    expected = n * np.log(2 * np.pi * variance) + rss / variance + k * np.log(n)
    assert_allclose(lm.LassoLarsIC("bic").fit(X, y).criterion_, expected)
    assert_allclose(path.criterion("bic"), n * np.log(rss / rss[0]) + (k + 1) * np.log(n))
