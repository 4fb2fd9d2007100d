"""Basis pursuit against a linear program."""

import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import linprog

import shrinkpath as sh


def assert_is_least(X, y, container=np.asarray):
    model = sh.basis_pursuit(container(X), y)
    program = linprog(np.ones(2 * X.shape[1]), A_eq=np.hstack([X, -X]), b_eq=y)
    assert_allclose(X @ model.coef, y, rtol=0, atol=1e-10)
    assert abs(model.coef).sum() == pytest.approx(program.fun, rel=1e-9)
    assert (model.lam, model.intercept, model.converged) == (0, 0, True)


@pytest.mark.parametrize("container", [np.asarray, sp.csr_array])
@pytest.mark.parametrize("shape", [(1, 4), (15, 15), (30, 400)])
def test_columns_of_unequal_scale(shape, container, rng):
    X = (1 + rng.standard_normal(shape)) * rng.uniform(0.1, 10, shape[1])
    assert_is_least(X, rng.standard_normal(shape[0]), container)


def test_integer_designs_full_of_ties(rng):
    for _ in range(100):
        X = rng.integers(-rng.integers(2), 2, (rng.integers(1, 12), rng.integers(1, 30)))
        assert_is_least(X, X @ rng.choice([-1, 0, 0, 1, 2], X.shape[1]))


@pytest.mark.parametrize("shape", [(80, 500), (2000, 30)])
def test_a_sparse_signal_is_recovered_with_exact_zeros(shape, rng):
    X, signal = rng.standard_normal(shape), np.zeros(shape[1])
    signal[:12] = rng.standard_normal(12)
    model = sh.basis_pursuit(X, X @ signal)
    assert_array_equal(model.selected, np.arange(12))
    assert_allclose(model.coef, signal, rtol=0, atol=1e-12)


def test_zero_needs_no_column(base):
    assert sh.basis_pursuit(base[0], np.zeros(40)).n_selected == 0


def test_no_solution_is_an_error(base):
    for X, y in base, (np.ones((2, 5)), [1, 2]), (np.zeros((2, 5)), [1, 2]):
        with pytest.raises(sh.InputError, match="has no solution"):
            sh.basis_pursuit(X, y)
