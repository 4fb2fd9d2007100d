"""What holds for every family."""

import pickle

import numpy as np
import oracle
import problems
import pytest
import scipy.sparse as sp
from checks import TIGHT, assert_same_fit, assert_same_path, certified, problem_of
from numpy.testing import assert_allclose
from responses import EVERY_FAMILY, simulated

import shrinkpath as sh
from shrinkpath.families import as_family

pytestmark = pytest.mark.parametrize("name", EVERY_FAMILY)
ALL_OPTIONS = ["weights", "offset", "factors", "bounds"]


class Loss:
    """A family's kernels on one y, beside the oracle's problem."""

    def __init__(self, name, rng):
        X, y, family = simulated(name)
        self.problem = oracle.Problem(X, y, family, weights=rng.uniform(0.2, 3, len(y)))
        self.family = as_family(family)
        self.table = self.family.tabulate(self.family.read(y, len(y)), self.problem.w)

    def __call__(self, eta):
        residual, curvature = np.empty((2, len(eta)))
        return self.family.loss(self.table, eta, residual, curvature), residual, curvature


@pytest.mark.parametrize("spread", [1, 15])
def test_the_loss_is_half_the_deviance_and_the_residual_its_gradient(name, rng, spread):
    loss, eta = Loss(name, rng), spread * rng.standard_normal(60)
    problem, (value, residual, curvature) = loss.problem, loss(eta)
    sets = problem.risk_sets
    deviance = sets.deviance(eta) if sets else problem.w @ oracle.deviance(problem.family, problem.y, eta)
    assert 2 * value == pytest.approx(deviance, rel=1e-12)
    assert_allclose(-residual, problem.slopes(eta), rtol=1e-12, atol=1e-15)
    assert (curvature > 0).all()


def test_the_curvature_is_the_second_derivative_wherever_that_is_positive(name, rng):
    loss, eta = Loss(name, rng), rng.standard_normal(60)
    slopes, steps = loss.problem.slopes, 1e-5 * np.eye(60)
    hessian = np.array([slopes(eta + step) - slopes(eta - step) for step in steps]) / 2e-5
    bent = np.diag(hessian) > 1e-9
    assert bent.sum() >= 10
    assert_allclose(loss(eta)[2][bent], np.diag(hessian)[bent], rtol=1e-6)


@pytest.mark.parametrize("far", [1e3, 1e300, np.inf, np.nan])
@pytest.mark.parametrize("sign", [-1, 1])
def test_a_wild_step_never_looks_good(name, rng, far, sign):
    loss = Loss(name, rng)
    assert not loss(sign * far * rng.choice([-1, 1], 60))[0] <= loss(np.zeros(60))[0]


@pytest.mark.parametrize(("l1_ratio", "names"), [(1, []), (0.4, ALL_OPTIONS), (0, ["unscaled", "origin"])])
def test_the_objective_is_cvxpys(name, l1_ratio, names):
    (X, y, family), options = simulated(name, 40), problems.options(names, 40, 8)
    path = certified(X, y, family, l1_ratio, lambdas=[0.03], **options)
    problem = problem_of(X, y, family, l1_ratio, **options)
    assert problem.objectives(path)[0] == pytest.approx(problem.optimum(0.03), abs=1e-7)


@pytest.mark.parametrize("l1_ratio", [1, 0.1, 0])
def test_a_wide_path_is_certified(name, l1_ratio):
    X, y, family = simulated(name, 40, 120)
    certified(X, y, family, l1_ratio, n_lambdas=15, **problems.options(["weights", "offset"], 40, 120))


@pytest.mark.parametrize("names", [[], ALL_OPTIONS])
def test_the_grid_starts_where_the_first_column_enters(name, names):
    (X, y, family), options = simulated(name), problems.options(names, 60, 8)
    top = sh.fit(X, y, family, n_lambdas=2, **options).lambdas[0]
    at_top, below = certified(X, y, family, lambdas=[top, 0.999 * top], **options).n_selected
    assert at_top == 0 < below


@pytest.mark.parametrize("penalty", [sh.MCP(), sh.SCAD(), sh.Lq(0.5), sh.Lq(1.5)], ids=repr)
def test_other_penalties_converge_and_end_near_the_unpenalized_fit(name, penalty):
    X, y, family = simulated(name, 100)
    path = sh.fit(X, y, family, penalty, n_lambdas=20, min_ratio=1e-6)
    assert path.converged.all()
    assert_same_fit(path[-1], certified(X, y, family, lambdas=[0])[0], atol=5e-3)


def test_sparse_columns_and_the_order_of_rows_change_nothing(name, rng):
    (X, y, family), rows = simulated(name, filled=0.4), rng.permutation(60)
    path = sh.fit(X, y, family, n_lambdas=10, tol=TIGHT)
    assert_same_path(sh.fit(sp.csr_array(X[rows]), y[rows], family, n_lambdas=10, tol=TIGHT), path)


def test_weights_count_like_repeated_rows_except_under_efrons_rule(name, rng):
    X, y, family = simulated(name)
    counts = rng.integers(0, 2 if name == "efron" else 4, 60)
    rows, options = np.repeat(np.arange(60), counts), {"n_lambdas": 10, "tol": TIGHT}
    weighted = sh.fit(X, y, family, weights=7 * counts, **options)
    repeated = sh.fit(X[rows], y[rows], family, **options)
    assert_same_path(weighted, repeated)
    assert_allclose(weighted.deviance_ratio, repeated.deviance_ratio, atol=1e-8)


def test_moving_and_scaling_columns_moves_only_their_coefficients(name):
    X, y, family = simulated(name)
    path, moved = (sh.fit(Z, y, family, n_lambdas=10, tol=TIGHT) for Z in (X, 100 * X + 1e4))
    assert_allclose(100 * moved.coef, path.coef, atol=1e-6)


def test_predictions_scores_and_the_deviance_ratio_are_as_defined(name):
    (X, y, family), options = simulated(name), problems.options(["weights", "offset"], 60, 8)
    path = sh.fit(X, y, family, n_lambdas=5, **options)
    etas = X @ path.coef.T + path.intercept + options["offset"][:, None]
    deviances = np.array([oracle.score(family, "deviance", y, eta, options["weights"]) for eta in etas.T])
    level = np.average(etas, axis=0, weights=options["weights"]) if isinstance(y, sh.Survival) else 0
    assert_allclose(path.predict(X, offset=options["offset"]), oracle.mean_response(family, etas - level))
    assert_allclose([model.score(X, y, **options) for model in path], deviances, rtol=1e-10)
    assert_allclose(path.deviance_ratio, 1 - deviances / deviances[0], atol=1e-6)


def test_a_saved_or_pickled_result_keeps_its_family(name, tmp_path):
    X, y, family = simulated(name)
    path = sh.fit(X, y, family, n_lambdas=5)
    path.save(tmp_path / "path.npz")
    path[3].save(tmp_path / "model.npz")
    for model in (
        sh.load(tmp_path / "path.npz")[3],
        sh.load(tmp_path / "model.npz"),
        pickle.loads(pickle.dumps(path))[3],
    ):
        assert repr(model) == repr(path[3])
        assert model.score(X, y) == path[3].score(X, y)


def test_cross_validation_scores_each_fold_from_the_other_rows(name):
    (X, y, family), folds = simulated(name), np.arange(60) % 3
    weights, offset = problems.options(["weights", "offset"], 60, 8).values()
    options = {"lambdas": [0.1, 0.03], "tol": TIGHT, "offset": offset}
    cv = sh.cross_validate(X, y, family, folds=folds, weights=weights, **options)
    for k, scores in enumerate(cv.scores):
        train, test = weights * (folds != k), weights * (folds == k)
        for model, score in zip(sh.fit(X, y, family, weights=train, **options), scores, strict=True):
            eta = model.predict(X, "link", offset)
            full, rest = (w.sum() * oracle.score(family, "deviance", y, eta, w) for w in (weights, train))
            assert score == pytest.approx((full - rest) / test.sum(), rel=1e-6)


@pytest.mark.parametrize("names", [[], ["weights", "offset", "origin"]])
def test_each_forward_step_takes_the_best_of_all_refits(name, names):
    (X, y, family), options = simulated(name, 70, 14), problems.options(names, 70, 14)
    path, chosen = sh.stepwise(X, y, family, max_features=4, **options), []
    problem = problem_of(X, y, family, **options)
    for k in range(1, 5):
        refits = {
            j: sh.fit(X, y, family, lambdas=[0], penalty_factor=_only([*chosen, j], 14), **options)
            for j in range(14)
            if j not in chosen
        }
        chosen.append(min(refits, key=lambda j: problem.objectives(refits[j])[0]))
        assert_same_fit(path[k], refits[chosen[-1]][0], atol=1e-5)
    assert path.converged.all()


def _only(columns, p):
    return np.where(np.isin(np.arange(p), columns), 1, np.inf)


def test_maximum_likelihood_recovers_what_was_simulated(name):
    X, y, coef = sh.simulate(30_000, 6, 3, family=EVERY_FAMILY[name])
    model = sh.fit(X, y, EVERY_FAMILY[name], lambdas=[0])[0]
    assert_allclose(model.coef, coef, atol=0.06)
    assert abs(model.intercept) < 0.06
