"""Forward selection, against refitting every candidate from scratch."""

import pickle
import tracemalloc

import numpy as np
import pytest
from checks import assert_same_fit, least_squares
from numpy.testing import assert_allclose
from problems import FAMILIES, options, real, simulated
from scipy import sparse
from scipy.optimize import linprog
from scipy.special import expit

import shrinkpath as sh
from shrinkpath.families import Binomial

# Each family's cumulant function and its first two derivatives.
CUMULANTS = {
    "gaussian": (lambda eta: eta**2 / 2, lambda eta: eta, np.ones_like),
    "binomial": (lambda eta: np.logaddexp(0, eta), expit, lambda eta: expit(eta) * expit(-eta)),
    "poisson": (np.exp, np.exp, np.exp),
}


def refit(X, y, family, weights=1.0, offset=0.0, intercept=True, **_):
    """The least loss, and the coefficients without the intercept."""
    cumulant, mean, variance = CUMULANTS[family]
    A = np.column_stack([np.ones(len(y))] * intercept + [X])

    def loss(coef):
        eta = offset + A @ coef
        return np.mean(weights * (cumulant(eta) - y * eta))

    coef = np.zeros(A.shape[1])
    for _ in range(60):
        eta = offset + A @ coef
        gradient = A.T @ (weights * (y - mean(eta)))
        step = np.linalg.lstsq(A.T * (weights * variance(eta)) @ A, gradient)[0]
        while loss(coef + step) > loss(coef) + 1e-13:
            step /= 2
        coef += step
        if step @ gradient < 1e-16:
            break
    return loss(coef), coef[intercept:]


def best_addition(X, y, family, held, **given):
    factor = given.get("penalty_factor", np.ones(X.shape[1]))
    others = [j for j in np.flatnonzero(factor == 1) if j not in held]
    return min(others, key=lambda j: refit(X[:, [*held, j]], y, family, **given)[0])


def order(path):
    return [column for column, _ in path.steps]


def assert_greedy(path, X, y, family, **given):
    held = np.flatnonzero(given.get("penalty_factor", np.ones(1)) == 0).tolist()
    for k, model in enumerate(path):
        assert sorted(held) == model.selected.tolist()
        assert_allclose(model.coef[held], refit(X[:, held], y, family, **given)[1], rtol=1e-7, atol=1e-9)
        if k < len(path.steps):
            held.append(best_addition(X, y, family, held, **given))
            assert path.steps[k] == (held[-1], 1)
    assert path.violation.max() < 1e-10


def separable(X, y):
    """Whether some predictor is wrong in no row, and right in at least one."""
    A = np.column_stack([np.ones(len(y)), X]) * (2 * y - 1)[:, None]
    return -linprog(-A.sum(axis=0), -A, np.zeros(len(y)), bounds=(-1, 1)).fun > 1e-6


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("names", [(), ("weights", "offset"), ("origin", "unscaled"), ("weights", "factors")])
def test_each_step_is_the_best_refit(family, names):
    X, y = simulated(family, n=90, p=14)
    given = options(names, *X.shape)
    if "factors" in names:
        given["penalty_factor"] = np.array([1, 1, 0, 1, np.inf, 0] + [1] * 8)
    path = sh.stepwise(X, y, family, max_features=7, **given)
    assert_greedy(path, X, y, family, **given)
    assert path.n_selected.tolist() == list(range(8))
    assert path.lambdas.tolist() == [1 / (1 + k) for k in range(8)]
    assert "max_features=7" in path.stop_reason


@pytest.mark.parametrize("seed", range(4))
def test_wide_logistic_is_greedy_until_the_classes_would_separate(seed):
    X, y = simulated("binomial", n=60, p=70, seed=seed)
    path = sh.stepwise(X, y, "binomial")
    assert_greedy(path, X, y, "binomial")
    held = order(path)
    assert "separates" in path.stop_reason
    assert not separable(X[:, held], y)
    assert separable(X[:, [*held, best_addition(X, y, "binomial", held)]], y)


def test_heavy_tailed_counts_are_greedy(rng):
    X = rng.standard_t(3, (50, 40))
    y = rng.poisson(np.exp(np.clip(X[:, 0] - X[:, 1] / 2, -5, 5))).astype(float)
    assert_greedy(sh.stepwise(X, y, "poisson", max_features=6), X, y, "poisson")


def test_huge_counts_are_refitted_to_the_last_digits(base, rng):
    X, _ = base
    path = sh.stepwise(X, rng.poisson(np.exp(25 + X[:, 3] + X[:, 1] / 1e4)), "poisson", max_features=2)
    assert order(path) == [3, 1]
    assert path.violation.max() < 1e-10


def test_a_family_without_a_bound_refits_every_candidate():
    class Unbounded(Binomial):
        self_concordance = np.inf

    X, y = simulated("binomial", n=80, p=30)
    assert_same_fit(sh.stepwise(X, y, Unbounded()), sh.stepwise(X, y, "binomial"), atol=1e-7)


def test_the_gain_decides_and_not_the_correlation(rng):
    signal, nuisance, other = rng.standard_normal((3, 100))
    X = np.column_stack([nuisance + 1e-5 * signal, nuisance, signal + other])
    assert order(sh.stepwise(X, signal, penalty_factor=[0, 1, 1], max_features=1)) == [1]


def test_tall_data_end_at_least_squares(base):
    X, y = base
    path, (intercept, coef) = sh.stepwise(X, y), least_squares(X, y)
    assert_allclose([path[-1].intercept, *path[-1].coef], [intercept, *coef], atol=1e-12)
    assert_allclose(
        path.deviance_ratio, 1 - ((y[:, None] - path.predict(X)) ** 2).mean(axis=0) / y.var(), atol=1e-12
    )
    assert "no other column" in path.stop_reason


def test_an_exact_fit_ends_the_path(rng):
    X = rng.standard_normal((12, 50))
    assert sorted(order(sh.stepwise(X, 5 + 3 * X[:, 7] - X[:, 2] / 2))) == [2, 7]
    y = rng.standard_normal(12)
    path = sh.stepwise(X, y)
    assert (len(path), path.stop_reason) == (12, "the fit is exact")
    assert_allclose(path[-1].predict(X), y, atol=1e-8)


@pytest.mark.parametrize("container", [np.asarray, sparse.csc_array])
@pytest.mark.parametrize("family", FAMILIES)
def test_copies_and_constants_never_enter(family, container, rng):
    X, y = simulated(family, n=100, p=5)
    padded = np.column_stack([X, np.full(100, 0.1), X, 7 - 3 * X])
    weights = rng.uniform(0.5, 2, 100)
    path, plain = (sh.stepwise(each, y, family, weights=weights) for each in (container(padded), X))
    assert path.steps == plain.steps
    assert_allclose(path.coef[:, :5], plain.coef, atol=1e-10)


@pytest.mark.parametrize("family", FAMILIES)
def test_sparse_equals_dense(family):
    X, y = simulated(family, n=120, p=40, filled=0.3)
    given = options(["weights", "offset"], *X.shape) | {"max_features": 8}
    assert_same_fit(
        sh.stepwise(sparse.csr_array(X), y, family, **given), sh.stepwise(X, y, family, **given), 1e-9
    )


@pytest.mark.parametrize("family", ["gaussian", "binomial"])
@pytest.mark.parametrize("container", [np.asarray, sparse.csc_array])
def test_x_is_not_widened(family, container, rng):
    X = (rng.random((400, 10_000), np.float32) < 0.1).astype(np.int8)
    given, y = container(X), (X[:, :3].sum(axis=1) + rng.standard_normal(400) > 0.5).astype(float)
    sh.stepwise(given, y, family, max_features=1)
    tracemalloc.start()
    sh.stepwise(given, y, family, max_features=2, threads=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * X.size


@pytest.mark.parametrize("standardize", [True, False])
def test_the_budget_stops_before_it_is_passed(standardize):
    X, y = simulated()
    given = {"standardize": standardize, "penalty_factor": {7: 0}}
    whole = sh.stepwise(X, y, **given)
    norms = abs(whole.coef * (X.std(axis=0) if standardize else 1))[:, :7].sum(axis=1)
    budget = (norms[2] + norms[3]) / 2
    path = sh.stepwise(X, y, budget=budget, **given)
    assert path.steps == whole.steps[:2]
    assert "budget" in path.stop_reason
    assert_same_fit(whole.at(budget=budget), path[-1], atol=0)
    assert whole.at(budget=0).n_selected == 0


@pytest.mark.parametrize("rows", [1, 3, 40])
def test_a_column_that_is_pure_in_some_rows_separates(rows):
    y = (np.arange(2000) < 50).astype(float)
    X = (np.arange(2000) < rows)[:, None]
    path = sh.stepwise(X, y, "binomial", feature_names=["rare"])
    assert (len(path), path.stop_reason) == (1, "the next step, column 'rare', separates y")
    with pytest.raises(sh.InputError, match="Unpenalized column 0 separates"):
        sh.stepwise(X, y, "binomial", penalty_factor=[0])
    y[0], y[-1] = 0, 1
    assert len(sh.stepwise(X, y, "binomial")) == 1 + (rows > 1)


@pytest.mark.parametrize("intercept", [True, False])
def test_degenerate_data_give_the_null_model(base, intercept):
    X, y = base
    for path in (
        sh.stepwise(X, np.full(40, 0.1 * intercept), intercept=intercept),
        sh.stepwise(np.zeros_like(X), y, intercept=intercept),
        sh.stepwise(X, y, max_features=0, intercept=intercept),
    ):
        assert (path.steps, path.lambdas.tolist(), path.converged.all()) == ([], [1], True)
        assert path.predict(X).shape == (40, 1)


@pytest.mark.parametrize("family", FAMILIES)
def test_cross_validation_selects_anew_in_each_fold(family):
    X, y = simulated(family, n=45, p=25)
    labels = np.arange(45) % 3
    cv = sh.cross_validate(X, y, family, sh.Stepwise(budget=6), folds=labels, threads=2)
    assert cv.path.steps == sh.stepwise(X, y, family, budget=6).steps
    for fold, scores in enumerate(cv.scores):
        test = labels == fold
        path = sh.stepwise(X[~test], y[~test], family, budget=6)
        expected = [path[min(k, len(path) - 1)].score(X[test], y[test]) for k in range(len(cv.lambdas))]
        assert_allclose(scores, expected, rtol=1e-7)


def test_it_competes_with_penalties(rng):
    X = rng.standard_normal((60, 30))
    y = 5 * X[:, 3] - 4 * X[:, 9] + rng.standard_normal(60)
    cv = sh.cross_validate(X, y, penalty=[sh.ElasticNet(0.5), sh.Stepwise()], folds=5, n_lambdas=20)
    assert cv.penalty == sh.Stepwise()
    assert cv.model("1se").selected.tolist() == [3, 9]


def test_a_given_grid_comes_back_whole(base):
    whole = sh.stepwise(*base)
    path = sh.stepwise(*base, lambdas=[1 / 3, 1, 1 / 50])
    assert_allclose(path.coef, whole.coef[[0, 2, 5]])
    assert (path.lambdas.tolist(), path.steps) == ([1, 1 / 3, 1 / 50], None)


def test_saving_and_pickling(base, tmp_path):
    path = sh.stepwise(*base, budget=3.4)
    path.save(tmp_path / "path.npz")
    for copy in (sh.load(tmp_path / "path.npz"), pickle.loads(pickle.dumps(path))):
        assert (copy.penalty, copy.steps, copy.stop_reason) == (
            sh.Stepwise(3.4),
            path.steps,
            path.stop_reason,
        )
        assert_same_fit(copy, path, atol=0)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"budget": -1}, "budget"),
        ({"bounds": (0, np.inf)}, "bounds do not apply"),
        ({"penalty_factor": [1, 1, 2, 1, 1]}, "penalty_factor is 2 for column 2"),
        ({"lambdas": [0.4]}, "lambdas holds 0.4"),
        ({"lambdas": [0]}, "lambdas holds 0"),
        ({"lambdas": [0.25], "max_features": 1}, "max_features"),
    ],
)
def test_options_without_a_meaning_are_refused(base, given, message):
    with pytest.raises(sh.InputError, match=message):
        sh.stepwise(*base, **given)


def test_several_responses_and_lambdas_between_steps_are_refused(base):
    X, y = base
    with pytest.raises(sh.InputError, match=r"^y has"):
        sh.stepwise(X, np.column_stack([y, -y]))
    with pytest.raises(sh.InputError, match="between its steps"):
        sh.stepwise(X, y).at(0.4)


def test_diabetes_is_greedy():
    X, y = real("diabetes")
    assert_greedy(sh.stepwise(X, y), X.astype(float), y, "gaussian")


def test_wide_real_data_under_cross_validation():
    X, y = real("tga_connectivity")
    cv = sh.cross_validate(X, y, "binomial", sh.Stepwise(), folds=3)
    assert cv.path.converged.all()
    assert np.isfinite(cv.mean).all()
    assert not separable(X[:, order(cv.path)], y)


def test_the_multinomial_family_is_refused_by_name(base):
    with pytest.raises(sh.InputError, match="multinomial family"):
        sh.stepwise(base[0], np.arange(40) % 3, "multinomial")
