"""Least angle regression against the definition, R's `lars`, and the published examples."""

import json
import pickle
import tracemalloc
from pathlib import Path

import numpy as np
import oracle
import pytest
import scipy.sparse as sp
from checks import assert_same_fit, assert_same_path, least_squares
from numpy.testing import assert_allclose, assert_array_equal
from problems import DATA, options, real, simulated
from scipy.optimize import brentq

import shrinkpath as sh

EXACT = 1e-8
METHODS = ["lasso", "lar"]


def angle_violation(problem, model):
    """No score passes lambda, and each column with a coefficient has one of that size."""
    level, gradient = problem.gradient(model.intercept, model.coef)
    excess = abs(gradient) - model.lam
    worst = np.where(model.coef[problem.kept] != 0, abs(excess), excess).max(initial=0)
    return max(worst, abs(level) * problem.intercept) / (model.lam or problem.null_gradient())


def traced(X, y, method="lasso", tol=EXACT, **keywords):
    """A whole path that is right at its knots and between them, and whose steps add up to it."""
    path, problem = sh.lars(X, y, method, **keywords), oracle.Problem(X, y, **keywords)
    assert (np.diff(path.lambdas) < 0).all()
    assert path.lambdas[-1] == 0
    # On tall data the certificate adds a worst-case bound on the rounding of the Gram matrix.
    assert path.violation.max() <= (1e-6 if len(y) >= 1000 else tol)
    if len(path) == 1:
        assert problem.null_gradient() < 1e-14
        return path
    middles = [path.at(lam) for lam in (path.lambdas[1:] + path.lambdas[:-1]) / 2]
    for model in [*path, *middles]:
        lasso = method == "lasso"
        found = (
            problem.violation(model.lam, model.intercept, model.coef)
            if lasso
            else angle_violation(problem, model)
        )
        assert found <= tol
    active = set()
    for column, sign in path.steps:
        assert (column in active) == (sign < 0)
        active ^= {column}
    assert active == set(middles[-1].selected) or method == "lar"
    return path


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("shape", [(60, 8), (30, 29), (30, 30), (40, 700), (1200, 30)])
@pytest.mark.parametrize(
    "names", [[], ["weights"], ["unscaled"], ["origin"], ["weights", "unscaled", "origin"]]
)
def test_every_option_is_exact_dense_and_sparse(method, shape, names):
    X, y = simulated("gaussian", *shape, filled=0.6)
    keywords = options(names, *shape)
    dense = traced(X, y, method, **keywords)
    sparse = traced(sp.csr_array(X), y, method, **keywords)
    assert dense.steps == sparse.steps
    assert_same_path(dense, sparse)


@pytest.mark.parametrize("method", METHODS)
def test_a_working_set_that_misses_entrants_changes_nothing(method, rng, monkeypatch):
    X = rng.standard_normal((50, 400)) + 2 * rng.standard_normal((50, 1))
    y = X[:, :10] @ rng.standard_normal(10) + rng.standard_normal(50)
    expected = sh.lars(X, y, method)
    monkeypatch.setattr("shrinkpath.exact.lars_tracer.SPARE", 4)
    path = traced(X, y, method)
    assert path.steps == expected.steps
    assert_same_path(path, expected, 1e-9)


def test_the_lasso_form_is_the_path_of_fit():
    X, y = simulated(n=50, p=120)
    knots, grid = sh.lars(X, y), sh.fit(X, y, n_lambdas=20, tol=1e-9)
    assert knots.lambdas[0] == pytest.approx(grid.lambdas[0], rel=1e-12)
    for model in grid[1], grid[7], grid[19]:
        between = knots.at(model.lam)
        assert_same_fit(between, model)
        assert between.deviance_ratio == pytest.approx(model.deviance_ratio, abs=1e-8)
        assert between.n_selected == model.n_selected
        assert between.violation <= EXACT
    above = knots.at(2 * knots.lambdas[0])
    assert (above.lam, above.n_selected, above.intercept) == (
        2 * knots.lambdas[0],
        0,
        pytest.approx(y.mean()),
    )


def test_diabetes_enters_in_the_order_of_efron_et_al():
    entries = [(column - 1, 1) for column in (3, 9, 4, 7, 2, 10, 5, 8, 6, 1)]
    assert traced(*real("diabetes"), "lar").steps == entries
    assert traced(*real("diabetes")).steps == [*entries, (6, -1), (6, 1)]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("name", "key"), [("diabetes", "x"), ("diabetes_x2", "x2")])
def test_knots_are_those_of_r(name, key, method):
    X, y = real(name)
    expected = json.loads((Path(__file__).parent / "reference" / "lars.json").read_text())[f"{key} {method}"]
    path, root = sh.lars(X, y, method), np.sqrt(len(y))
    assert [(column + 1) * sign for column, sign in path.steps] == expected["actions"]
    assert_allclose(path.lambdas[:-1] * root, expected["lambda"], rtol=1e-6)
    assert_allclose(abs(path.coef) @ X.std(axis=0) * root, expected["norm"], rtol=1e-6)
    assert_allclose(path.deviance_ratio, expected["r2"], atol=1e-9)


def test_prostate_table_of_the_elements_of_statistical_learning():
    X, y = real("prostate")
    train = np.load(DATA / "prostate.npz")["train"].astype(bool)
    X = (X - X.mean(axis=0)) / X.std(axis=0, ddof=1)
    X, y, tested = X[train], y[train], (X[~train], y[~train])

    def assert_column(model, printed, error, level=0.0):
        assert_allclose([level + model.intercept, *model.coef], printed, rtol=0, atol=5e-4)
        assert model.score(*tested, "mse", offset=level) == pytest.approx(error, abs=5e-4)

    full = sh.least_squares(X, y)
    assert_column(full, [2.465, 0.680, 0.263, -0.141, 0.210, 0.305, -0.288, -0.021, 0.267], 0.521)

    # The book's ridge takes the mean of y as its intercept, and does not centre the training rows again.
    squares = np.linalg.svd(X, compute_uv=False) ** 2 / len(y)
    lam = brentq(lambda lam: (squares / (squares + lam)).sum() - 5, 0, 10)
    ridge = sh.fit(X, y - y.mean(), penalty=sh.Ridge(), lambdas=[lam], standardize=False, intercept=False)[0]
    assert_column(ridge, [2.452, 0.420, 0.238, -0.046, 0.162, 0.227, 0.000, 0.040, 0.133], 0.492, y.mean())

    lasso = sh.lars(X, y).at(budget=0.375 * abs(full.coef) @ X.std(axis=0))
    assert_column(lasso, [2.468, 0.533, 0.169, 0, 0.002, 0.094, 0, 0, 0], 0.479)


@pytest.mark.parametrize("method", METHODS)
def test_a_tie_on_the_identity_is_soft_thresholding(method):
    y = np.array([2.0, 2, 1])
    path = traced(np.eye(3), y, method, intercept=False, standardize=False)
    assert_allclose(path.lambdas, [2 / 3, 1 / 3, 0])
    assert path.steps == [(0, 1), (1, 1), (2, 1)]
    for lam in (*path.lambdas, 0.5, 0.1):
        assert_allclose(path.at(lam).coef, np.maximum(y - 3 * lam, 0), rtol=0, atol=1e-14)


@pytest.mark.parametrize("method", METHODS)
def test_the_last_knot_is_least_squares(method, rng):
    X = rng.standard_normal((40, 1)) + 0.001 * rng.standard_normal((40, 5))
    y = rng.standard_normal(40)
    end, (intercept, coef) = sh.lars(X, y, method)[-1], least_squares(X, y)
    assert_allclose([end.intercept, *end.coef], [intercept, *coef], rtol=1e-10)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("shape", [(40, 5), (20, 300), (2000, 5)])
def test_an_exact_fit_ends_the_path(method, shape, rng):
    X = rng.standard_normal(shape)
    path = traced(X, X[:, 0], method)
    assert path.steps == [(0, 1)]
    assert_allclose(path.deviance_ratio, [0, 1], atol=1e-14)
    assert_allclose(path[-1].coef, np.eye(shape[1])[0], rtol=1e-14)


@pytest.mark.parametrize("noise", [1e-6, 1e-7, 1e-8, 1e-13])
def test_a_nearly_exact_fit_is_certified_to_the_end(noise, rng):
    X = rng.standard_normal((50, 300))
    traced(X, X[:, :5] @ rng.standard_normal(5) + noise * rng.standard_normal(50), tol=1e-4)


@pytest.mark.parametrize("method", METHODS)
def test_the_first_of_equal_columns_takes_the_coefficient(method, base):
    X, y = base
    path, expected = (
        traced(np.hstack([X, -3 * X, np.full((40, 1), 0.1), X + 7]), y, method),
        sh.lars(X, y, method),
    )
    assert path.steps == expected.steps
    assert_allclose(path.coef[:, :5], expected.coef, atol=1e-12)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("spare", [4, 200])
@pytest.mark.parametrize("seed", range(4))
def test_integer_designs_full_of_ties(method, spare, seed, monkeypatch):
    monkeypatch.setattr("shrinkpath.exact.lars_tracer.SPARE", spare)
    rng = np.random.default_rng(seed)
    for _ in range(60):
        n, p = rng.integers(2, 14), rng.integers(1, 60)
        X = rng.choice([[0, 1], [-1, 1], [0, 0, 0, 1], [-1, 0, 1], [0, 1, 2]][rng.integers(5)], (n, p))
        y = X @ rng.choice([-1, 0, 0, 0, 1], p) if rng.integers(2) else rng.integers(-2, 3, n)
        keywords = {"standardize": bool(rng.integers(2)), "intercept": bool(rng.integers(2))}
        traced(sp.csc_array(X) if rng.integers(2) else X, y, method, **keywords)


@pytest.mark.parametrize("name", ["riboflavin", "gasoline", "leukemia"])
def test_real_wide_data(name):
    traced(*real(name))


def test_nothing_to_select(base):
    X, y = base
    for path, level in (sh.lars(X, np.full(40, 0.1)), 0.1), (sh.lars(np.ones((40, 2)), y), y.mean()):
        assert (path.lambdas.tolist(), path.steps, path.converged.all()) == ([0], [], True)
        assert "no penalized column" in path.stop_reason
        for model in path[0], path.at(1.0), path.at(budget=1.0):
            assert (model.n_selected, model.violation, model.intercept) == (0, 0, pytest.approx(level))


@pytest.mark.parametrize("factor", [1e-100, 1e100])
def test_units_do_not_matter(base, factor):
    X, y = base
    expected = sh.lars(X, y, intercept=False)
    assert_allclose(sh.lars(X, y * factor, intercept=False).coef / factor, expected.coef, atol=1e-12)
    assert_allclose(sh.lars(X * factor, y, intercept=False).coef * factor, expected.coef, atol=1e-12)


@pytest.mark.parametrize("method", METHODS)
def test_beyond_precision_it_ends_and_says_so(method, rng):
    X, y = np.vander(np.linspace(0, 1, 100), 30), rng.standard_normal(100)
    with pytest.warns(sh.ConvergenceWarning):
        path = sh.lars(X, y, method)
    assert np.isfinite(path.coef).all()
    assert path.converged[:10].all()
    assert (np.diff(path.deviance_ratio) > -1e-4).all()
    problem = oracle.Problem(X, y)
    assert all(angle_violation(problem, model) < 2e-4 for model in path if model.converged)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("standardize", [True, False])
def test_a_budget_is_met_exactly(method, standardize):
    X, y = simulated(n=30, p=28)
    path, scale = (
        sh.lars(X, y, method, standardize=standardize),
        X.std(axis=0) if standardize else np.ones(28),
    )
    whole = abs(path[-1].coef) @ scale
    for budget in np.linspace(0, 0.999 * whole, 60):
        model = path.at(budget=budget)
        assert abs(model.coef) @ scale == pytest.approx(budget, rel=1e-12)
        assert_same_fit(model, path.at(model.lam), 1e-12)
    assert path.at(budget=np.inf).lam == 0


def test_max_features_stops_the_path_but_not_at():
    X, y = simulated(n=80, p=200)
    whole, short = sh.lars(X, y), sh.lars(X, y, max_features=5)
    assert short.n_selected[-1] == 5
    assert "max_features=5" in short.stop_reason
    assert_array_equal(short.lambdas, whole.lambdas[: len(short)])
    assert short.steps == whole.steps[: len(short) - 1]
    assert len(sh.lars(X, y, max_features=0)) == 1
    assert_same_fit(short.at(0.01), whole.at(0.01), 1e-12)
    assert_same_fit(short.at(budget=6), whole.at(budget=6), 1e-12)
    X[:40] = 0
    with pytest.raises(sh.InputError, match="X has changed"):
        short.at(0.01)


def test_a_saved_path_keeps_its_steps_and_names(base, tmp_path):
    path = sh.lars(*base, feature_names=list("abcde"))
    path.save(tmp_path / "path.npz")
    for copy in sh.load(tmp_path / "path.npz"), pickle.loads(pickle.dumps(path)):
        assert (copy.steps, copy.feature_names) == (path.steps, tuple("abcde"))
        assert_array_equal(copy.coef, path.coef)


def test_threads_do_not_change_the_path(rng):
    X, y = rng.standard_normal((60, 80_000)), rng.standard_normal(60)
    one, two = (sh.lars(X, y, max_features=40, threads=count) for count in (1, 2))
    assert_array_equal(one.coef, two.coef)


def test_sparse_x_stays_sparse(rng):
    X, y = sp.random_array((4000, 20_000), density=0.002, format="csc", rng=rng), rng.standard_normal(4000)
    sh.lars(X, y, max_features=1)
    tracemalloc.start()
    path = sh.lars(X, y, max_features=100)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert path.violation.max() <= EXACT
    assert peak < 4000 * 20_000 * 8 / 10


def test_bad_input_is_named(base):
    X, y = base
    with pytest.raises(sh.InputError, match="method is 'stagewise'"):
        sh.lars(X, y, "stagewise")
    with pytest.raises(sh.InputError, match="max_features"):
        sh.lars(X, y, max_features=-1)
    X[3, 2] = np.nan
    for function in sh.lars, sh.least_squares, sh.basis_pursuit:
        with pytest.raises(sh.InputError, match="row 3, column 2"):
            function(X, y)
        with pytest.raises(sh.InputError, match="y has shape"):
            function(X[:, :2], np.column_stack([y, y]))
