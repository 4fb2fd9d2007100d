"""The table of other sources' scalings. glmnet's rows are applied in reference/cases.py."""

import cvxpy as cp
import numpy as np
import pytest
from checks import TIGHT, certified
from numpy.testing import assert_allclose
from sklearn.linear_model import ElasticNet, MultiTaskLasso, PoissonRegressor, Ridge

import shrinkpath as sh
from shrinkpath.estimators import PathRegressor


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
    expected = ElasticNet(alpha=L, l1_ratio=a, tol=1e-13, max_iter=100_000).fit(X, y)
    model = ours(X, y, L * a, L * (1 - a))
    assert_allclose([model.intercept, *model.coef], [expected.intercept_, *expected.coef_], atol=1e-7)


@pytest.mark.parametrize(
    ("other", "arguments", "responses"),
    [
        (Ridge(3), ("gaussian", sh.Ridge(), 3 / 40), 0),
        (PoissonRegressor(alpha=0.3, solver="newton-cholesky", tol=1e-12), ("poisson", sh.Ridge(), 0.3), 0),
        (MultiTaskLasso(0.1, tol=1e-13), ("gaussian", sh.MultiTask(), 0.1), slice(2)),
    ],
)
def test_scikit_learns_other_models(base, other, arguments, responses):
    X, y = base[0], np.exp(np.outer(base[1], [0.3, -0.2]))[:, responses]
    estimator = PathRegressor(*arguments, standardize=False, tol=TIGHT).fit(X, y)
    assert_allclose(estimator.coef_, other.fit(X, y).coef_, atol=1e-7)
