"""The constrained forms."""

import pickle

import cvxpy as cp
import numpy as np
import pytest
from checks import least_squares
from numpy.testing import assert_allclose

import shrinkpath as sh

SIZES = {
    sh.Lasso(): lambda b, v: v @ cp.abs(b),
    sh.Ridge(): lambda b, v: v @ b**2 / 2,
    sh.ElasticNet(0.3): lambda b, v: v @ (0.3 * cp.abs(b) + 0.7 * b**2 / 2),
    sh.Lq(1.5): lambda b, v: v @ cp.abs(b) ** 1.5,
}


@pytest.mark.parametrize("penalty", SIZES)
@pytest.mark.parametrize("family", ["gaussian", "binomial"])
@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize(("p", "grid"), [(6, None), (60, None), (6, [1e-3]), (6, [50.0])])
def test_a_budget_gives_the_constrained_optimum(rng, penalty, family, standardize, p, grid):
    X, y, _ = sh.simulate(40, p, causal=3, family=family, seed=2)
    X, factor = X * rng.uniform(0.5, 2, p), np.append(0, rng.uniform(0.5, 2, p - 1))
    options = {"penalty_factor": factor, "standardize": standardize}
    model = sh.fit(X, y, family, penalty, lambdas=grid, n_lambdas=10, **options).at(budget=0.4)

    scale, coef, level = X.std(axis=0) if standardize else 1, cp.Variable(p), cp.Variable()
    eta, size = level + X @ coef, SIZES[penalty](cp.multiply(scale, coef), factor)
    loss = (
        cp.sum_squares(y - eta) if family == "gaussian" else cp.sum(cp.logistic(cp.multiply(1 - 2 * y, eta)))
    )
    best = cp.Problem(cp.Minimize(loss), [size <= 0.4]).solve(cp.CLARABEL)
    coef.value, level.value = model.coef, model.intercept
    assert 0.4 * (1 - 1e-7) <= size.value <= 0.4 * (1 + 1e-12)
    assert loss.value == pytest.approx(best, rel=1e-6)
    again = sh.fit(X, y, family, penalty, lambdas=[model.lam], tol=1e-9, **options)
    assert_allclose(again.coef[0], model.coef, atol=1e-6)


@pytest.mark.parametrize("penalty", SIZES)
@pytest.mark.parametrize("budget", [100, np.inf])
def test_a_budget_that_does_not_bind_is_least_squares(base, penalty, budget):
    model = sh.fit(*base, penalty=penalty).at(budget=budget)
    assert model.lam == 0
    assert_allclose(model.coef, least_squares(*base)[1], atol=1e-9)


def test_a_budget_of_zero_is_the_null_model_at_the_top_lambda(base):
    path = sh.fit(*base)
    assert not path.at(budget=0).coef.any()
    assert path.at(budget=0).lam == path.lambdas[0]
    assert abs(sh.fit(*base, penalty=sh.Ridge()).at(budget=0).coef).max() < 1e-100


def test_below_q_one_it_is_the_best_point_of_the_path(base):
    X, y = base
    path = sh.fit(X, y, penalty=sh.Lq(0.5))
    within = np.sqrt(abs(path.coef * X.std(axis=0))).sum(axis=1) <= 2.5
    assert 0 < within.sum() < len(path)
    assert path.at(budget=2.5).deviance_ratio == path.deviance_ratio[within].max()


def test_what_has_no_budget_form_is_refused(base):
    path = sh.fit(*base)
    with pytest.raises(sh.InputError, match="MCP"):
        sh.fit(*base, penalty=sh.MCP()).at(budget=1)
    with pytest.raises(sh.InputError, match="training data"):
        pickle.loads(pickle.dumps(path)).at(budget=1)
    for arguments in ({"budget": -1}, {"budget": 1, "lam": 1}, {}):
        with pytest.raises(sh.InputError, match="budget"):
            path.at(**arguments)


def test_below_q_one_a_budget_above_the_grid_is_still_met(base):
    model = sh.fit(*base, penalty=sh.Lq(0.5), lambdas=[0.01]).at(budget=1.6)
    assert model.selected.tolist() == [0]
    assert abs(model.coef[0] * base[0][:, 0].std()) <= 1.6**2
