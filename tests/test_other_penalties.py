"""Lq, MCP and SCAD, against their definitions."""

import json
from pathlib import Path

import cvxpy as cp
import numpy as np
import oracle
import pytest
import scipy.sparse as sp
from checks import TIGHT, assert_same_fit, problem_of
from numpy.testing import assert_allclose

import shrinkpath as sh

FAMILIES = ["gaussian", "binomial", "poisson"]
NON_CONVEX = [sh.Lq(0.1), sh.Lq(0.5), sh.Lq(0.9), sh.MCP(), sh.MCP(1.2), sh.SCAD()]


def height(penalty, lam, v, b):
    b, t = abs(b), lam * v
    if isinstance(penalty, sh.Lq):
        return t * b**penalty.q
    g = penalty.gamma
    if isinstance(penalty, sh.MCP):
        return np.where(b <= g * t, t * b - b**2 / (2 * g), g * t**2 / 2)
    middle = (2 * g * t * b - b**2 - t**2) / (2 * (g - 1))
    return np.where(b <= t, t * b, np.where(b <= g * t, middle, t**2 * (g + 1) / 2))


def slope(penalty, lam, v, b):
    b, t = abs(b), lam * v
    if isinstance(penalty, sh.Lq):
        return t * penalty.q * np.maximum(b, 1e-300) ** (penalty.q - 1)
    if isinstance(penalty, sh.MCP):
        return np.maximum(t - b / penalty.gamma, 0)
    return np.where(b <= t, t, np.maximum(penalty.gamma * t - b, 0) / (penalty.gamma - 1))


def objective(problem, penalty, lam, model):
    loss = problem.w @ oracle.loss(problem.family, problem.y, problem.eta(model.intercept, model.coef))
    return loss + height(penalty, lam, problem.factor, problem.scale * model.coef).sum()


def data(rng, family, p, dressed):
    X, y, _ = sh.simulate(50, p, causal=3, correlation=0.6, family=family, seed=3)
    options = {
        "weights": rng.integers(1, 4, 50),
        "offset": rng.random(50) / 5,
        "penalty_factor": np.append(0, rng.uniform(0.5, 2, p - 1)),
        "bounds": (-0.6, np.where(np.arange(p) % 2, np.inf, 0.3)),
        "standardize": False,
    }
    return X * rng.uniform(0.3, 3, p), y, options if dressed else {}


@pytest.mark.parametrize("penalty", [*NON_CONVEX, sh.Lq(1.05), sh.Lq(1.5), sh.Lq(4)], ids=repr)
@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize(
    ("p", "dressed", "container"), [(8, 0, np.asarray), (150, 0, np.asarray), (30, 1, sp.csc_array)]
)
def test_every_point_is_stationary_and_no_worse_than_the_last(rng, penalty, family, p, dressed, container):
    X, y, options = data(rng, family, p, dressed)
    path = sh.fit(container(X), y, family, penalty, n_lambdas=25, **options)
    problem = problem_of(X, y, family, **options)
    assert path.converged.all()
    for k, model in enumerate(path):
        level, gradient = problem.gradient(model.intercept, model.coef)
        coef, kink = model.coef, slope(penalty, model.lam, problem.factor, problem.scale * model.coef)
        low = np.where(coef == problem.lower, -np.inf, np.where(coef > 0, kink, -kink))
        high = np.where(coef == problem.upper, np.inf, np.where(coef < 0, -kink, kink))
        breach = max(abs(level), (low + gradient).max(), (-gradient - high).max())
        assert breach <= (1e-4 * model.lam if penalty.threshold else 1e-8 * problem.null_gradient())
        value = objective(problem, penalty, model.lam, model)
        for rival in (path[0], path[max(k - 1, 0)]):
            assert value <= objective(problem, penalty, model.lam, rival) + 1e-12


@pytest.mark.parametrize("penalty", NON_CONVEX, ids=repr)
@pytest.mark.parametrize("dressed", [False, True])
def test_no_single_coefficient_can_do_better_under_least_squares(rng, penalty, dressed):
    X, y, options = data(rng, "gaussian", 40, dressed)
    options["standardize"] = not isinstance(penalty, sh.Lq) or not dressed
    problem = problem_of(X, y, **options)
    trials = np.linspace(-4, 4, 4001)[:, None].clip(
        problem.lower * problem.scale, problem.upper * problem.scale
    )
    for model in sh.fit(X, y, penalty=penalty, n_lambdas=15, tol=TIGHT, **options):
        b, (_, gradient) = problem.scale * model.coef, problem.gradient(model.intercept, model.coef)
        loss = gradient * (trials - b) + problem.w @ problem.Z**2 * (trials - b) ** 2 / 2
        rise = height(penalty, model.lam, problem.factor, trials) - height(
            penalty, model.lam, problem.factor, b
        )
        assert (loss + rise).min() > -1e-9


@pytest.mark.parametrize("penalty", NON_CONVEX, ids=repr)
@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("dressed", [False, True])
def test_the_grid_starts_where_the_first_column_enters(rng, penalty, family, dressed):
    X, y, options = data(rng, family, 30, dressed)
    path = sh.fit(X, y, family, penalty, n_lambdas=1, **options)
    assert path.n_selected[0] == 0 < path.at(0.999 * path.lambdas[0]).n_selected


@pytest.mark.parametrize("q", [1.2, 1.5, 3])
@pytest.mark.parametrize("family", FAMILIES)
def test_a_convex_power_reaches_the_optimum(rng, q, family):
    X, y, _ = data(rng, family, 70, False)
    problem, b, level = problem_of(X, y, family), cp.Variable(70), cp.Variable()
    eta = level + problem.Z @ b
    losses = {
        "gaussian": (y - eta) ** 2 / 2,
        "binomial": cp.logistic(eta) - cp.multiply(y, eta),
        "poisson": cp.exp(eta) - cp.multiply(y, eta),
    }
    goal = cp.Minimize(cp.mean(losses[family]) + 0.1 * cp.sum(cp.abs(b) ** q))
    best = cp.Problem(goal).solve(cp.CLARABEL)
    model = sh.fit(X, y, family, sh.Lq(q), lambdas=[0.1])[0]
    b.value, level.value = model.coef * problem.scale, model.intercept + problem.centre @ model.coef
    assert goal.value == pytest.approx(best, rel=1e-6)


def test_the_first_and_second_powers_are_the_lasso_and_twice_ridge(base):
    lambdas = np.array([1, 0.1, 0.01])
    assert_same_fit(sh.fit(*base, penalty=sh.Lq(1), lambdas=lambdas), sh.fit(*base, lambdas=lambdas))
    ridge = sh.fit(*base, penalty=sh.Ridge(), lambdas=2 * lambdas)
    assert_same_fit(sh.fit(*base, penalty=sh.Lq(2), lambdas=lambdas), ridge)


@pytest.mark.parametrize("q", [1.01, 1.5, 3, 10, 25])
@pytest.mark.parametrize("size", [1e-3, 1, 1e3])
def test_a_smooth_grid_runs_from_nearly_null_to_nearly_free(base, q, size):
    X, y = base
    ratio = sh.fit(X, y * size, penalty=sh.Lq(q), n_lambdas=20).deviance_ratio
    assert ratio[0] < 0.02
    assert ratio[-1] > 0.999 * sh.fit(X, y, lambdas=[0]).deviance_ratio[0]


def test_a_grid_beyond_floating_point_is_refused(base):
    with pytest.raises(sh.InputError, match="units"):
        sh.fit(base[0], base[1] * 1e-6, penalty=sh.Lq(60))


def test_the_size_of_y_does_not_loosen_a_low_power(base):
    X, y = base
    small, large = (sh.fit(X, y * size, penalty=sh.Lq(0.5)) for size in (1, 1e8))
    assert_allclose(large.coef / 1e8, small.coef, atol=1e-3)


def test_an_automatic_grid_ends_when_a_level_penalty_separates_the_classes():
    X, y, _ = sh.simulate(40, 300, causal=2, family="binomial")
    path = sh.fit(X, y, "binomial", sh.MCP())
    assert "separated" in path.stop_reason
    assert path.deviance_ratio[-2] <= 0.999 < path.deviance_ratio[-1]
    assert np.isfinite(sh.cross_validate(X, y, "binomial", sh.MCP(), folds=4).mean).all()


def test_mcp_equals_skglm():
    reference = json.loads((Path(__file__).parent / "reference/skglm_mcp.json").read_text())
    X, y, _ = sh.simulate(**reference["simulate"])
    path = sh.fit(X, y, penalty=sh.MCP(3), lambdas=reference["lambdas"], standardize=False, tol=TIGHT)
    assert_allclose(path.coef, reference["coef"], atol=1e-7)


@pytest.mark.parametrize("penalty", [sh.Lq(0.5), sh.MCP(2), sh.SCAD(4)], ids=repr)
def test_the_penalty_is_saved(base, tmp_path, penalty):
    sh.fit(*base, penalty=penalty, n_lambdas=3).save(tmp_path / "path")
    assert sh.load(tmp_path / "path").penalty == penalty


@pytest.mark.parametrize(
    ("kind", "value"), [(sh.Lq, 0), (sh.Lq, np.inf), (sh.MCP, 1), (sh.SCAD, 2), (sh.MCP, "3")]
)
def test_a_parameter_out_of_range_is_refused(kind, value):
    with pytest.raises(sh.InputError, match=r"q|gamma"):
        kind(value)
