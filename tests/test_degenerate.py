"""Constant, repeated and tiny data."""

import numpy as np
import problems
import pytest
import scipy.sparse as sp
from checks import TIGHT, certified, penalty
from numpy.testing import assert_allclose

import shrinkpath as sh

containers = pytest.mark.parametrize("container", [np.asarray, sp.csc_array], ids=["dense", "sparse"])
ratios = pytest.mark.parametrize("l1_ratio", [1, 0.5, 0])


@ratios
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(("family", "value"), [("gaussian", 0.1), ("gaussian", 1e6), ("poisson", 3)])
def test_a_constant_response_gives_the_null_model(base, rng, family, value, weighted, l1_ratio):
    X, weights = base[0], rng.random(40) if weighted else None
    path = sh.fit(X, np.full(40, value), family, penalty(l1_ratio), weights=weights)
    assert path.lambdas.shape == (1,)
    assert path.lambdas[0] > 0
    assert path.converged.all()
    assert np.isfinite(path.deviance_ratio).all()
    assert not path.coef.any()
    assert_allclose(path.predict(X), value, rtol=1e-12)


@containers
@ratios
@pytest.mark.parametrize("family", problems.FAMILIES)
def test_all_columns_constant_gives_the_null_model(family, l1_ratio, container):
    X, y = container(np.tile([0.1, 0, -7], (60, 1))), problems.simulated(family)[1]
    path = sh.fit(X, y, family, penalty(l1_ratio))
    assert path.lambdas.shape == (1,)
    assert not path.coef.any()
    assert_allclose(path.predict(X), y.mean(), rtol=1e-9)


def test_a_sparse_matrix_with_no_entries(base):
    assert_allclose(sh.fit(sp.csr_array((40, 5)), base[1]).intercept, [base[1].mean()])


@containers
@ratios
@pytest.mark.parametrize("n", [40, 2])
def test_one_column_is_soft_thresholding(base, n, l1_ratio, container):
    x, y = base[0][:n, 0], base[1][:n]
    path = certified(container(x[:, None]), y, "gaussian", l1_ratio, tol=TIGHT, min_ratio=1e-3)
    score = np.mean((x - x.mean()) * y) / x.std()
    shrunk = np.sign(score) * np.maximum(abs(score) - path.lambdas * l1_ratio, 0)
    assert_allclose(path.coef[:, 0], shrunk / (1 + path.lambdas * (1 - l1_ratio)) / x.std(), atol=1e-7)


def test_orthogonal_columns_with_a_tie_are_soft_thresholded():
    y, lambdas = np.array([2.0, 2, 1]), np.array([2, 1.5, 1, 0.5, 0]) / 3
    path = certified(np.eye(3), y, intercept=False, standardize=False, lambdas=lambdas, tol=TIGHT)
    assert_allclose(path.coef, np.maximum(y - 3 * lambdas[:, None], 0), atol=1e-8)


@ratios
@pytest.mark.parametrize("family", problems.FAMILIES)
def test_two_rows(base, family, l1_ratio):
    path = certified(base[0][:2], [0, 1], family, l1_ratio)
    assert path.deviance_ratio[-1] > 0.9


@containers
@ratios
@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize("family", problems.FAMILIES)
def test_a_constant_column_under_weights_is_exactly_zero(rng, family, standardize, l1_ratio, container):
    X, y = problems.simulated(family)
    options = {"weights": rng.random(60), "standardize": standardize, "lambdas": [0.1, 1e-3, 0], "tol": TIGHT}
    path = certified(container(np.insert(X, 3, 0.1, axis=1)), y, family, l1_ratio, **options)
    without = certified(X, y, family, l1_ratio, **options)
    assert not path.coef[:, 3].any()
    assert_allclose(np.delete(path.coef, 3, axis=1), without.coef, atol=1e-6)
    assert_allclose(path.intercept, without.intercept, atol=1e-6)


@containers
def test_a_column_that_varies_only_in_rows_of_no_weight_is_constant(base, container):
    X, y = base
    X[:, 4], X[:3, 4] = 0.1, [5, 0, -2]
    assert not certified(container(X), y, weights=np.arange(40) >= 3, lambdas=[0.1, 0]).coef[:, 4].any()


@containers
def test_without_an_intercept_a_constant_column_is_a_feature(base, container):
    X = np.column_stack([base[0], np.full(40, 2.0)])
    path = certified(container(X), base[1] + 10, intercept=False)
    assert_allclose(path.coef[-1, 5], 5, atol=0.2)


@containers
@pytest.mark.parametrize("family", problems.FAMILIES)
def test_the_lasso_fits_the_same_values_with_a_repeated_column(family, container):
    X, y = problems.simulated(family)
    twice = container(np.column_stack([X, X[:, 0]]))
    options = {"min_ratio": 0.01, "tol": TIGHT}
    expected = sh.fit(X, y, family, **options).predict(X)
    assert_allclose(certified(twice, y, family, **options).predict(twice), expected, atol=1e-6)


@containers
@pytest.mark.parametrize("l1_ratio", [0.5, 0])
@pytest.mark.parametrize("family", problems.FAMILIES)
def test_a_ridge_term_shares_equally_between_repeated_columns(family, l1_ratio, container):
    X, y = problems.simulated(family)
    coef = certified(container(np.column_stack([X, X[:, 0]])), y, family, l1_ratio, tol=1e-7).coef
    assert coef[-1, 0] > 0
    assert_allclose(coef[:, 0], coef[:, -1], rtol=0, atol=1e-6)


def test_a_response_equal_to_one_column_selects_it_alone(base):
    X = base[0]
    assert certified(X, X[:, 0])[99].selected.tolist() == [0]
