"""The automatic grid, a caller's grid, and stopping early."""

import numpy as np
import problems
import pytest
import scipy.sparse as sp
from checks import TIGHT, assert_same_fit, certified, least_squares, penalty
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import shrinkpath as sh


@settings(max_examples=150)
@given(
    family=st.sampled_from(problems.FAMILIES),
    l1_ratio=st.sampled_from([1, 0.5, 0.01]),
    names=st.sets(st.sampled_from(["weights", "offset", "factors", "bounds", "unscaled", "origin"])),
    p=st.sampled_from([8, 90]),
    sparse=st.booleans(),
    seed=st.integers(0, 50),
)
def test_the_grid_starts_where_the_first_column_enters(family, l1_ratio, names, p, sparse, seed):
    X, y = problems.simulated(family, 60, p, seed)
    X, options = sp.csr_array(X) if sparse else X, problems.options(names, 60, p)
    path = certified(X, y, family, l1_ratio, n_lambdas=3, min_ratio=0.5, **options)
    penalized = options.get("penalty_factor", np.ones(p)) > 0
    assert not path.coef[0, penalized].any()
    assert path.n_selected[0] == 0
    below = certified(X, y, family, l1_ratio, lambdas=[0.999 * path.lambdas[0]], **options)
    assert below.coef[0, penalized].any()


def test_a_column_held_by_its_bound_does_not_set_the_top(base):
    X, y = base
    held = certified(X, y, bounds=(-np.inf, [0, np.inf, np.inf, np.inf, np.inf]), n_lambdas=2, min_ratio=0.9)
    assert_allclose(held.lambdas[0], sh.fit(X[:, 1:], y).lambdas[0], rtol=1e-9)


@pytest.mark.parametrize(("p", "ratio"), [(8, 1e-4), (30, 1e-4), (31, 0.01)])
def test_the_default_grid_is_whole_and_geometric(p, ratio):
    path = certified(*problems.simulated("gaussian", 30, p))
    assert_allclose(path.lambdas, path.lambdas[0] * np.geomspace(1, ratio, 100), rtol=1e-9)
    assert path.stop_reason is None


def test_length_and_depth_are_the_callers(base):
    top = sh.fit(*base).lambdas[0]
    assert_allclose(sh.fit(*base, n_lambdas=7, min_ratio=0.2).lambdas, top * np.geomspace(1, 0.2, 7))
    assert_allclose(sh.fit(*base, n_lambdas=1).lambdas, [top])


@pytest.mark.parametrize("l1_ratio", [1, 0.5, 0])
@pytest.mark.parametrize("family", problems.FAMILIES)
def test_a_callers_grid_comes_back_whole_and_sorted(family, l1_ratio):
    X, y = problems.simulated(family)
    lambdas = np.array([0.01, 0.1, 0.01, 50, 0.03, 0.1])
    path = certified(X, y, family, l1_ratio, lambdas=lambdas, tol=TIGHT)
    assert lambdas.tolist() == [0.01, 0.1, 0.01, 50, 0.03, 0.1]
    assert path.lambdas.tolist() == [50, 0.1, 0.1, 0.03, 0.01, 0.01]
    assert path.stop_reason is None
    for k, lam in enumerate(path.lambdas):
        assert_same_fit(path[k], sh.fit(X, y, family, penalty(l1_ratio), lambdas=[lam], tol=TIGHT)[0])


@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize(("x_scale", "y_scale"), [(1, 1), (1, 1e4), (1e3, 1), (1e-3, 1e-3)])
def test_ridge_runs_from_nearly_null_to_nearly_unpenalized(base, x_scale, y_scale, standardize):
    X, y = base[0] * x_scale, base[1] * y_scale
    path = certified(X, y, "gaussian", 0, standardize=standardize)
    free = least_squares(X, y)[1]
    assert np.linalg.norm(path.coef[0]) < 0.05 * np.linalg.norm(free)
    assert np.linalg.norm(path.coef[-1] - free) < 0.05 * np.linalg.norm(free)


@pytest.mark.parametrize("family", problems.FAMILIES)
def test_wide_ridge_runs_from_nearly_null_to_nearly_saturated(family):
    path = certified(*problems.simulated(family, 30, 500), family, 0)
    assert path.deviance_ratio[0] < 0.05
    assert path.deviance_ratio[-1] > 0.9


def test_ridge_below_its_grid_is_solved(base):
    X, y = base
    path = sh.fit(X, y, penalty=sh.Ridge(), standardize=False)
    lam, Z = path.lambdas[-1] / 10, X - X.mean(axis=0)
    assert_allclose(path.at(lam).coef, np.linalg.solve(Z.T @ Z + 40 * lam * np.eye(5), Z.T @ y), rtol=1e-10)


@pytest.mark.parametrize("own_grid", [False, True])
@pytest.mark.parametrize("family", problems.FAMILIES)
def test_max_features_stops_before_the_first_lambda_with_more(family, own_grid):
    X, y = problems.simulated(family, 60, 200)
    options = {"penalty_factor": np.arange(200) != 9, "tol": TIGHT}
    whole = sh.fit(X, y, family, **options)
    cut = certified(X, y, family, max_features=6, lambdas=whole.lambdas if own_grid else None, **options)
    kept = np.argmax(whole.n_selected > 6)
    assert_array_equal(cut.lambdas, whole.lambdas[:kept])
    assert_allclose(cut.coef, whole.coef[:kept], atol=1e-6)
    assert "max_features" in cut.stop_reason


def test_max_features_that_is_never_passed_leaves_the_grid_whole(base):
    path = sh.fit(*base, max_features=5)
    assert (len(path.lambdas), path.n_selected[-1], path.stop_reason) == (100, 5, None)
