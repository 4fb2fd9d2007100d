"""Least squares against the pseudo-inverse."""

import tracemalloc

import numpy as np
import oracle
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose
from problems import options, simulated

import shrinkpath as sh


def assert_is_pseudo_inverse(X, y, **keywords):
    model, problem = (
        sh.least_squares(X, y, **keywords),
        oracle.Problem(X, y, **{"standardize": False, **keywords}),
    )
    root, level = np.sqrt(problem.w), problem.w @ y * problem.intercept
    coef = np.zeros(X.shape[1])
    coef[problem.kept] = (
        np.linalg.pinv(root[:, None] * problem.Z, 1e-11) @ (root * (y - level)) / problem.scale
    )
    assert_allclose(model.coef, coef, rtol=0, atol=1e-9)
    assert model.intercept == pytest.approx(level - problem.centre @ coef[problem.kept], abs=1e-8)
    errors = y - model.predict(X)
    assert model.deviance_ratio == pytest.approx(1 - problem.w @ errors**2 / (problem.w @ (y - level) ** 2))
    assert (model.lam, model.violation) == (0, pytest.approx(0, abs=1e-10))
    return model


@pytest.mark.parametrize("container", [np.asarray, sp.csr_array])
@pytest.mark.parametrize("standardize", [False, True])
@pytest.mark.parametrize("names", [[], ["weights"], ["origin"], ["weights", "origin"]])
@pytest.mark.parametrize("shape", [(60, 8), (20, 17), (20, 18), (20, 90)])
def test_every_option_with_dependent_columns(shape, names, standardize, container):
    X, y = simulated("gaussian", *shape, filled=0.6)
    X = np.column_stack([X, X[:, 0] - 2 * X[:, 1], X[:, 2], np.full(len(y), 0.1)])
    model = assert_is_pseudo_inverse(container(X), y, standardize=standardize, **options(names, *X.shape))
    assert model.coef[2] == pytest.approx(model.coef[-2])


@pytest.mark.parametrize("shape", [(40, 1), (2, 5), (30_000, 20), (20, 30_000)])
def test_shapes_from_one_column_to_many_strips(shape):
    assert_is_pseudo_inverse(*simulated("gaussian", *shape))


@pytest.mark.parametrize("shape", [(50, 30), (30, 50)])
def test_low_rank(shape, rng):
    X = rng.standard_normal((shape[0], 4)) @ rng.standard_normal((4, shape[1]))
    assert_is_pseudo_inverse(X, rng.standard_normal(shape[0]))


@pytest.mark.parametrize("shape", [(300, 60), (60, 300)])
def test_large_sparse_x_is_solved_by_iteration(shape, monkeypatch):
    monkeypatch.setattr("shrinkpath.exact.least_squares.LARGEST_FACTOR", 10)
    X, y = simulated("gaussian", *shape, filled=0.2)
    assert_is_pseudo_inverse(sp.csc_array(np.hstack([X, X[:, :3]])), y, **options(["weights"], *shape))


@pytest.mark.parametrize("shape", [(60, 12), (12, 60)])
def test_the_error_grows_with_the_condition_number_and_not_its_square(shape, rng):
    left, right = (np.linalg.qr(rng.standard_normal((size, 12)))[0] for size in shape)
    X, coef = left * np.geomspace(1, 1e-9, 12) @ right.T, right @ rng.standard_normal(12)
    assert_allclose(sh.least_squares(X, X @ coef, intercept=False).coef, coef, rtol=0, atol=1e-6)


def test_units_and_shifts_hide_no_column(base):
    X, y = base
    units = np.array([1e-12, 1, 1e12, 1, 1e3])
    assert_allclose(
        sh.least_squares((X + 1e6) * units, y).coef * units, sh.least_squares(X, y).coef, atol=1e-8
    )


def test_the_rounding_of_shifted_columns_is_not_taken_for_rank(base):
    X, y = base
    near, far = (np.column_stack([Z, Z[:, 0] + Z[:, 1]]) for Z in (X, X + 1e6))
    assert_allclose(sh.least_squares(far, y).coef, sh.least_squares(near, y).coef, atol=1e-8)


def test_a_wide_x_with_one_huge_column_is_still_interpolated():
    X, y = simulated(n=20, p=90)
    X[:, 0] *= 1e9
    assert_allclose(sh.least_squares(X, y).predict(X), y, rtol=0, atol=1e-9)


def test_nothing_to_fit(base):
    X, y = base
    for A, b in (X, np.full(40, 0.1)), (np.ones((40, 2)), y), (X[:1], y[:1]):
        model = sh.least_squares(A, b)
        assert (model.n_selected, model.violation, model.intercept) == (0, 0, pytest.approx(b.mean()))


@pytest.mark.parametrize("shape", [(200_000, 50), (50, 200_000)])
def test_x_is_not_widened(shape, rng):
    X, y = rng.integers(0, 3, shape, np.int8), rng.standard_normal(shape[0])
    sh.least_squares(X[:50, :50], y[:50])
    tracemalloc.start()
    sh.least_squares(X, y, threads=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.size * 8
