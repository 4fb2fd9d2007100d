"""Ridge from one decomposition, and several responses."""

import tracemalloc

import numpy as np
import pytest
import scipy.sparse as sp
from checks import TIGHT, certified, problem_of
from numpy.testing import assert_allclose

import shrinkpath as sh

SHAPES = [(30, 200), (60, 12), (1500, 20), (25, 25)]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("container", [np.asarray, sp.csr_array])
@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize("intercept", [True, False])
def test_ridge_equals_the_normal_equations(rng, shape, container, standardize, intercept):
    n, p = shape
    X = rng.standard_normal(shape) * rng.uniform(0.3, 3, p) + 1
    y, weights, factor = X[:, 0] + rng.standard_normal(n), rng.integers(0, 4, n), rng.uniform(0.5, 2, p)
    factor[[1, 5]] = 0
    options = {
        "weights": weights,
        "penalty_factor": factor,
        "standardize": standardize,
        "intercept": intercept,
    }
    path = certified(container(X), y, "gaussian", 0, lambdas=[30, 1, 0.01], **options)
    problem = problem_of(X, y, "gaussian", 0, **options)
    Z, w = problem.Z, problem.w
    for lam, coef in zip(path.lambdas, path.coef, strict=True):
        b = np.linalg.solve(Z.T * w @ Z + lam * np.diag(factor), Z.T @ (w * y))
        assert_allclose(coef, b / problem.scale, rtol=0, atol=1e-10)


@pytest.mark.parametrize("family", ["gaussian", "binomial", "poisson"])
@pytest.mark.parametrize("shape", SHAPES[:3])
def test_the_whole_grid_is_exact_and_identical_columns_get_identical_weights(rng, family, shape):
    X, y, _ = sh.simulate(*shape, causal=3, correlation=0.8, family=family)
    X[:, -1] = X[:, 0]
    options = {"penalty_factor": [1, 0] + [1] * (shape[1] - 2), "offset": rng.random(len(y)) / 10}
    path = certified(X, y, family, 0, **options)
    assert problem_of(X, y, family, 0, **options).violations(path).max() < 1e-9
    if family == "gaussian" or shape[0] < shape[1]:
        assert_allclose(path.coef[:, 0], path.coef[:, -1], rtol=1e-7)
    else:  # no decomposition here: the copies' gradients differ by lam times their difference
        assert (abs(path.coef[:, 0] - path.coef[:, -1]) * path.lambdas).max() < 1e-11


def test_wide_ridge_at_zero_is_the_interpolant_of_least_norm(rng):
    X, y = rng.standard_normal((20, 70)), rng.standard_normal(20)
    model = sh.fit(X, y, penalty=sh.Ridge(), lambdas=[0], standardize=False)[0]
    assert_allclose(model.coef, np.linalg.pinv(X - X.mean(axis=0)) @ (y - y.mean()), atol=1e-12)


@pytest.mark.parametrize("shape", [(20, 60), (60, 20)])
def test_columns_too_unequal_for_one_decomposition_are_still_solved(rng, shape):
    X = rng.standard_normal(shape) * np.geomspace(1e-4, 1e4, shape[1])
    y = X[:, 3] * 1e3 + rng.standard_normal(shape[0])
    path = certified(X, y, "gaussian", 0, standardize=False, n_lambdas=12)
    assert path.violation.max() < 1e-9


@pytest.mark.parametrize("family", ["gaussian", "binomial"])
def test_wide_ridge_does_not_widen_x(rng, family):
    X = rng.integers(0, 3, (100, 100_000), dtype=np.int8)
    y = 1.0 * (X[:, :9].sum(axis=1) > 9)
    sh.fit(X[:, :500], y, family, sh.Ridge(), n_lambdas=2)
    tracemalloc.start()
    sh.fit(X, y, family, sh.Ridge(), n_lambdas=2, threads=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2.5 * X.size


@pytest.mark.parametrize("penalty", [sh.Ridge(), sh.Lasso(), sh.MCP()])
@pytest.mark.parametrize("shape", SHAPES[:3])
def test_several_responses_are_separate_fits_on_one_grid(rng, tmp_path, penalty, shape):
    X = rng.standard_normal(shape)
    Y, offset = X[:, :3] * [1, 2, 3] + rng.standard_normal((len(X), 3)), rng.random((len(X), 3))
    path = sh.fit(X, Y, penalty=penalty, offset=offset, n_lambdas=8, tol=TIGHT)
    alone = [
        sh.fit(X, y, penalty=penalty, offset=each, lambdas=path.lambdas, tol=TIGHT)
        for y, each in zip(Y.T, offset.T, strict=True)
    ]
    assert_allclose(path.coef, np.stack([one.coef for one in alone], axis=2), atol=1e-7)
    assert_allclose(path.intercept, np.column_stack([one.intercept for one in alone]), atol=1e-7)
    assert_allclose(
        path.predict(X, offset=0), np.stack([one.predict(X, offset=0) for one in alone], axis=2), atol=1e-6
    )
    assert (path.n_selected == path.coef.any(axis=2).sum(axis=1)).all()
    errors = ((Y - path[-1].predict(X, offset=offset)) ** 2).mean(axis=0).sum()
    assert path[-1].score(X, Y, offset=offset) == pytest.approx(errors)
    assert path.deviance_ratio[-1] == pytest.approx(1 - errors / (Y - offset).var(axis=0).sum())

    model = path.at(path.lambdas[3] * 0.9)
    assert (model.coef.shape, model.intercept.shape) == ((shape[1], 3), (3,))
    assert model.to_frame()["coefficient"].abs().sum() == pytest.approx(abs(model.coef).sum())
    assert "response" in repr(model)
    path.save(tmp_path / "path")
    assert (sh.load(tmp_path / "path").coef == path.coef).all()


def test_cross_validation_sums_the_responses_errors(rng):
    X = rng.standard_normal((40, 60))
    Y = X[:, :2] + rng.standard_normal((40, 2))
    cv = sh.cross_validate(X, Y, "gaussian", sh.Ridge(), folds=4, n_lambdas=6)
    alone = [sh.cross_validate(X, y, "gaussian", sh.Ridge(), folds=cv.folds, lambdas=cv.lambdas) for y in Y.T]
    assert_allclose(cv.mean, alone[0].mean + alone[1].mean)


def test_wide_poisson_ridge_across_twelve_decades_of_scale(rng):
    X, y, _ = sh.simulate(40, 200, family="poisson")
    certified(X * 10 ** rng.uniform(-6, 6, 200), y**3, "poisson", 0, standardize=False, n_lambdas=5)
