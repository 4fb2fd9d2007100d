"""Degrees of freedom against finite differences, and the criteria against their formulas."""

import pickle

import numpy as np
import pytest
import scipy.sparse
from problems import options, simulated
from scipy.special import comb, expit, xlogy

import shrinkpath as sh

GROUPS = np.arange(30) // 3
SETS = [list(range(start, start + 6)) for start in range(0, 25, 4)]
EDGES = [(j, j + 1) for j in range(29)]
PENALTIES = [
    sh.Lasso(),
    sh.Ridge(),
    sh.ElasticNet(0.3),
    sh.Lq(0.5),
    sh.Lq(1.5),
    sh.Lq(3),
    sh.MCP(),
    sh.SCAD(),
    sh.GroupLasso(GROUPS),
    sh.GroupLasso(GROUPS, l1_ratio=0.5),
    sh.SparseGroupLasso(GROUPS),
    sh.OverlapGroupLasso(SETS),
    sh.GraphLasso(EDGES),
    sh.Network(EDGES),
    sh.Network(EDGES, signed=True),
    sh.CAP(SETS),
    sh.CAP(SETS, norm=np.inf),
    sh.TreeLasso((np.arange(30) - 1) // 2),
]


def grid(X, y, family, penalty, **keywords):
    """Steps short enough for a non-convex path to stay on its branch."""
    ratio = 0.1 if penalty.threshold else 1e-4
    return sh.fit(X, y, family, penalty, n_lambdas=5, min_ratio=ratio, **keywords).lambdas[1:]


def assert_divergence(X, y, family, penalty, **keywords):
    """The sum of each fitted mean's derivative in its own response."""
    lambdas, step = grid(X, y, family, penalty, **keywords), 1e-5

    def fit(y):
        return sh.fit(X, y, family, penalty, lambdas=lambdas, tol=1e-10, threads=1, **keywords)

    path, total = fit(y), 0
    before = path.predict(X, offset=keywords.get("offset"))
    for place in np.ndindex(y.shape):
        nudged = y.copy()
        nudged[place] += step
        change = fit(nudged).predict(X, offset=keywords.get("offset")) - before
        total += change[place[0], :, *place[1:]] / step
    np.testing.assert_allclose(path.degrees_of_freedom(), total, rtol=1e-3)


def assert_offset_divergence(X, y, family, penalty, shape, flat=0, **keywords):
    """A fit takes back from a row's offset what it would follow of its response. `flat` shifts do nothing."""
    lambdas, step = grid(X, y, family, penalty, **keywords), 1e-5

    def fit(offset):
        return sh.fit(X, y, family, penalty, lambdas=lambdas, offset=offset, tol=1e-10, threads=1, **keywords)

    def link(path):
        eta = path.predict(X, kind="link", offset=0)
        return eta - eta.mean(axis=flat, keepdims=True) if flat is not None else eta

    path, total = fit(np.zeros(shape)), 0
    for place in np.ndindex(shape):
        offset = np.zeros(shape)
        offset[place] = step
        total += (link(path) - link(fit(offset)))[place[0], :, *place[1:]] / step
    np.testing.assert_allclose(path.degrees_of_freedom(), total, rtol=1e-3, atol=1e-6)


@pytest.mark.parametrize("penalty", PENALTIES, ids=str)
@pytest.mark.parametrize("names", [[], ["weights", "offset", "unscaled"]], ids=["plain", "options"])
def test_degrees_of_freedom_are_the_divergence(penalty, names):
    X, y = simulated(n=18, p=30)
    factor = np.ones(30)
    factor[[2, 4]] = (0, np.inf) if names else 1
    assert_divergence(X, y, "gaussian", penalty, penalty_factor=factor, **options(names, 18, 30))


@pytest.mark.parametrize("penalty", [sh.Lasso(), sh.Ridge(), sh.ElasticNet(0.3)], ids=str)
@pytest.mark.parametrize("names", [["bounds", "factors"], ["nonnegative"], ["origin"]], ids="-".join)
@pytest.mark.parametrize("container", [np.asarray, scipy.sparse.csr_array])
def test_divergence_under_bounds_and_without_intercept(penalty, names, container):
    X, y = simulated(n=20, p=8, filled=0.6)
    assert_divergence(container(X), y, "gaussian", penalty, **options(names, 20, 8))


@pytest.mark.parametrize("penalty", [sh.ElasticNet(), sh.MultiTask(), sh.OverlapGroupLasso(SETS)], ids=str)
def test_divergence_of_several_responses(penalty, rng):
    X, y = simulated(n=12, p=30)
    assert_divergence(X, np.column_stack([y, y + rng.standard_normal(12)]), "gaussian", penalty)


@pytest.mark.parametrize("family", ["binomial", "poisson", "gamma", sh.Huber(1.0), "cox"], ids=str)
@pytest.mark.parametrize("penalty", [sh.Ridge(), sh.ElasticNet(0.3), sh.GroupLasso(GROUPS)], ids=str)
def test_divergence_of_other_families(family, penalty):
    X, y, _ = sh.simulate(18, 30, 3, family=family, seed=1)
    assert_offset_divergence(X, y, family, penalty, (18,), 0 if family == "cox" else None)


@pytest.mark.parametrize("penalty", [sh.Lasso(), sh.Ridge(), sh.MultiTask()], ids=str)
def test_divergence_of_classes(penalty):
    X, y, _ = sh.simulate(15, 30, 3, family="multinomial")
    assert_offset_divergence(X, y, "multinomial", penalty, (15, 3), 2)


def test_divergence_of_tasks_with_their_own_rows():
    Xs, ys = map(list, zip(simulated(n=12), simulated(n=16, seed=1), strict=True))

    def fit(ys):
        return sh.fit(Xs, ys, penalty=sh.MultiTask(), lambdas=[0.8, 0.2], tol=1e-10)

    path, total = fit(ys), 0
    for k, y in enumerate(ys):
        for i, nudge in enumerate(1e-5 * np.eye(len(y))):
            nudged = [*ys[:k], y + nudge, *ys[k + 1 :]]
            total += (fit(nudged).predict(Xs)[k][i] - path.predict(Xs)[k][i]) / 1e-5
    np.testing.assert_allclose(path.degrees_of_freedom(), total, rtol=1e-3)


def test_without_a_penalty_the_degrees_of_freedom_are_the_rank(base):
    X, y = base
    for penalty in (sh.Lasso(), sh.Ridge(), sh.GroupLasso([0, 0, 1, 1, 2, 2])):
        path = sh.fit(np.column_stack([X, X[:, 0]]), y, penalty=penalty, lambdas=[0.1, 0])
        assert path.degrees_of_freedom()[1] == pytest.approx(6)


@pytest.mark.parametrize("fit", [sh.fit, sh.lars, sh.stepwise])
def test_gaussian_criteria_follow_their_formulas_and_survive_saving(base, fit):
    X, y = base
    path = fit(X, y)
    misfit = 40 * np.log(((path.predict(X).T - y) ** 2).mean(axis=1) / y.var())
    count = (path.coef != 0).sum(axis=1)
    bic = misfit + np.log(40) * (count + 1)
    expected = {"aic": misfit + 2 * (count + 1), "bic": bic, "ebic": bic + 2 * np.log(comb(5, count))}
    for name, values in expected.items():
        np.testing.assert_allclose(path.criterion(name), values, atol=1e-8)
    np.testing.assert_allclose(path.criterion("ebic", gamma=0), bic, atol=1e-8)


@pytest.mark.parametrize("penalty", [sh.Lasso(), sh.Stepwise()], ids=str)
def test_weighted_logistic_bic_counts_the_rows_of_positive_weight(penalty):
    X, y = simulated("binomial")
    weights = options(["weights"], 60, 8)["weights"]
    path = sh.fit(X, y, "binomial", penalty, weights=weights, max_features=4)
    chance = expit(path.predict(X, kind="link")).T
    deviance = -2 * np.average(xlogy(y, chance) + xlogy(1 - y, 1 - chance), axis=1, weights=weights)
    np.testing.assert_allclose(path.criterion("bic"), 58 * deviance + np.log(58) * (path.n_selected + 1))


def test_cox_bic_is_by_partial_likelihood_and_events():
    X, y, _ = sh.simulate(80, 6, 3, family="cox")
    path = sh.fit(X, y, "cox", n_lambdas=10)
    eta, at_risk = path.predict(X, kind="link"), y.time >= y.time[:, None]
    likelihood = (eta - np.log(at_risk @ np.exp(eta)))[y.event.astype(bool)].sum(axis=0)
    expected = -2 * likelihood + np.log(y.event.sum()) * path.n_selected
    np.testing.assert_allclose(path.criterion("bic"), expected)


def test_cox_aic_is_corrected_by_the_number_of_events():
    X, y, _ = sh.simulate(80, 20, 3, family="cox")
    y = sh.Survival(y.time, np.arange(80) < 30)  # 20 columns are many for 30 events, but not for 80 rows
    path = sh.fit(X, y, "cox", n_lambdas=10, min_ratio=0.1)
    eta, at_risk, d = path.predict(X, kind="link"), y.time >= y.time[:, None], path.n_selected
    likelihood = (eta - np.log(at_risk @ np.exp(eta)))[y.event].sum(axis=0)
    np.testing.assert_allclose(path.criterion("aic"), -2 * likelihood + 2 * d * 30 / (30 - d - 1))


def test_ebic_counts_groups():
    X, y = simulated(n=80, p=30)
    path = sh.fit(X, y, penalty=sh.GroupLasso(GROUPS), n_lambdas=10)
    search = path.criterion("ebic") - path.criterion("bic")
    np.testing.assert_allclose(search, 2 * np.log(comb(10, path.n_selected // 3)), atol=1e-9)


@pytest.mark.parametrize("fit", [sh.fit, sh.lars, sh.stepwise])
@pytest.mark.parametrize("shape", [(40, 5), (20, 100)])
def test_an_exact_fit_is_chosen_and_gives_no_nan(rng, fit, shape):
    X = rng.standard_normal(shape)
    path = fit(X, X[:, 0])
    for name in ("aic", "bic", "ebic"):
        assert np.isfinite(path.criterion(name)).all()
        assert path[path.criterion(name).argmin()].selected.tolist() == [0]


@pytest.mark.parametrize("family", ["gaussian", "binomial"])
def test_wide_criteria_stay_away_from_saturation(family):
    X, y, truth = sh.simulate(150, 600, 3, family=family)
    path = sh.fit(X, y, family, min_ratio=1e-3)
    aic, bic, ebic = (path[path.criterion(name).argmin()].selected for name in ("aic", "bic", "ebic"))
    assert len(ebic) <= len(bic) <= len(aic) < 50
    assert set(bic) & set(np.flatnonzero(truth))
    assert len(bic) < 10


def test_a_saturated_fit_has_an_infinite_criterion(rng):
    path = sh.lars(rng.standard_normal((12, 40)), rng.standard_normal(12))
    assert path.criterion("bic")[-1] == np.inf
    assert path.criterion("bic").argmin() < 3


def test_a_relaxed_path_blends_degrees_of_freedom(base):
    curves = sh.cross_validate(*base, penalty=sh.ElasticNet(), relax=True, n_lambdas=8, folds=3).curves
    penalized, refitted = curves[0].path.degrees_of_freedom(), curves[0].path.n_selected + 1
    for curve in curves:
        expected = curve.blend * penalized + (1 - curve.blend) * refitted
        np.testing.assert_allclose(curve.path.degrees_of_freedom(), expected)


def test_refusals(base):
    X, y = base
    for path in (sh.fit(X, y), sh.fit(X, y > 0, "binomial", min_ratio=0.1)):
        with pytest.raises(sh.InputError, match="needs the training data"):
            pickle.loads(pickle.dumps(path)).criterion("aic")
    with pytest.raises(sh.InputError, match="ebic"):
        path.criterion("cp")
    with pytest.raises(sh.InputError, match="gamma"):
        path.criterion("ebic", gamma=-1)
    X *= 2
    with pytest.raises(sh.InputError, match="X has changed"):
        path.criterion("aic")
