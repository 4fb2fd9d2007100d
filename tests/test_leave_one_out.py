"""One fit against a fit for each row."""

import pickle
import tracemalloc

import numpy as np
import pytest
import scipy.sparse
from problems import options, simulated

import shrinkpath as sh
from shrinkpath import sensitivity
from shrinkpath.selection import row_curve, single_rows
from shrinkpath.sensitivity import frame

GROUPS = np.arange(12) // 3


@pytest.fixture
def one_step(monkeypatch):
    """At every lambda, however rough it is there."""
    monkeypatch.setattr(row_curve, "TOLERATED_ERROR", np.inf)
    monkeypatch.setattr(sensitivity, "UNUSABLE_ERROR", np.inf)


def brute_force(X, y, family, penalty, lambdas, **keywords):
    folds = np.arange(X.shape[0])
    return sh.cross_validate(X, y, family, penalty, folds=folds, lambdas=lambdas, threads=1, **keywords)


def ridge_errors(X, y, lambdas, weights=None, offset=0, penalty_factor=1, standardize=True, intercept=True):
    """By the normal equations without each row of positive weight, at the scales of the whole."""
    weights, y = np.ones(len(y)) if weights is None else weights, y - offset
    centred = X - np.average(X, axis=0, weights=weights) * intercept
    bend = penalty_factor * (
        np.average(centred**2, axis=0, weights=weights) if standardize else np.ones(len(X.T))
    )
    Z, bend = X[:, bend < np.inf], bend[bend < np.inf]
    if intercept:
        Z, bend = np.column_stack([Z, np.ones(len(y))]), np.append(bend, 0)
    errors = []
    for i in np.flatnonzero(weights):
        shares = weights * (np.arange(len(y)) != i) / (weights.sum() - weights[i])
        fits = (np.linalg.solve(Z.T * shares @ Z + np.diag(lam * bend), Z.T * shares @ y) for lam in lambdas)
        errors.append([(y[i] - Z[i] @ coef) ** 2 for coef in fits])
    return np.array(errors)


@pytest.mark.parametrize("shape", [(40, 8), (25, 30), (20, 90)], ids=str)
@pytest.mark.parametrize(
    "names", [[], ["weights", "offset", "factors"], ["unscaled", "weights"], ["origin"]], ids="-".join
)
@pytest.mark.parametrize("container", [np.asarray, scipy.sparse.csc_array])
def test_gaussian_ridge_is_exact(shape, names, container):
    X, y = simulated("gaussian", *shape, filled=0.7)
    keywords = options(names, *shape)
    loo = sh.leave_one_out(container(X), y, penalty=sh.Ridge(), n_lambdas=8, **keywords)
    expected = ridge_errors(X, y, loo.lambdas, **keywords)
    # A gradient certified to 1e-10 leaves n times that in a residual, which is divided by 1 - leverage.
    slack = 1 - loo.path.degrees_of_freedom() / len(expected)
    assert (abs(np.sqrt(loo.scores) - np.sqrt(expected)) < len(y) * 1e-10 / slack).all()


def test_ridge_without_standardizing_equals_cross_validation_with_a_fold_a_row(rng):
    X, y = simulated(n=20, p=50)
    y, keywords = np.column_stack([y, rng.standard_normal(20)]), {"weights": rng.uniform(1, 3, 20)}
    for measure in ("deviance", "mae"):
        keywords |= {"standardize": False, "measure": measure}
        loo = sh.leave_one_out(X, y, penalty=sh.Ridge(), n_lambdas=10, **keywords)
        cv = brute_force(X, y, "gaussian", sh.Ridge(), loo.lambdas, **keywords)
        assert type(loo) is type(cv)
        assert (loo.lambda_min, loo.lambda_1se) == (cv.lambda_min, cv.lambda_1se)
        np.testing.assert_allclose([loo.mean, loo.se], [cv.mean, cv.se], rtol=1e-7)


@pytest.mark.parametrize("container", [np.asarray, scipy.sparse.csc_array])
@pytest.mark.parametrize("names", [[], ["weights", "factors", "bounds"]], ids="-".join)
@pytest.mark.usefixtures("one_step")
def test_the_lasso_is_exact_for_rows_that_change_no_sign(container, names):
    X, y = simulated(n=40, p=60, filled=0.7)
    keywords = {"weights": np.ones(40), "standardize": False, "tol": 1e-10, **options(names, 40, 60)}
    loo = sh.leave_one_out(container(X), y, n_lambdas=30, **keywords)
    signs, compared = np.sign(loo.path.coef), np.zeros(30)
    assert (np.diff(abs(signs), axis=0) < 0).sum() >= 3  # columns leave along this path
    lower, upper = keywords.get("bounds", (-np.inf, np.inf))

    def pattern(path):
        return np.sign(path.coef) * (1 + (path.coef == lower) + (path.coef == upper))

    for fold, i in enumerate(np.flatnonzero(keywords["weights"])):
        weights = keywords["weights"] * (np.arange(40) != i)
        path = sh.fit(X, y, lambdas=loo.lambdas, **keywords | {"weights": weights})
        same = (pattern(path) == pattern(loo.path)).all(axis=1) & (loo.carried == 0)
        errors = abs(y[i] - path.predict(X[[i]])[0])
        np.testing.assert_allclose(np.sqrt(loo.scores[fold, same]), errors[same], atol=1e-6)
        compared += same
    assert compared[:15].sum() > 100
    assert compared[15:].sum() > 10


@pytest.mark.parametrize(
    ("family", "penalty", "p"),
    [
        ("gaussian", sh.Lasso(), 200),
        ("gaussian", sh.ElasticNet(0.02), 400),
        ("gaussian", sh.Lq(1.5), 12),
        ("gaussian", sh.GroupLasso(GROUPS), 12),
        ("gaussian", sh.OverlapGroupLasso([range(6), range(4, 10), range(8, 12)]), 12),
        ("gaussian", sh.Network([(j, j + 1) for j in range(11)]), 12),
        ("binomial", sh.Lasso(), 12),
        ("binomial", sh.ElasticNet(), 200),
        ("binomial", sh.Ridge(), 200),
        ("poisson", sh.ElasticNet(), 12),
        ("gamma", sh.ElasticNet(), 12),
        (sh.Tweedie(1.5), sh.Ridge(), 12),
        (sh.NegativeBinomial(2.0), sh.Lasso(), 12),
        (sh.Huber(1.5), sh.ElasticNet(), 12),
        ("multinomial", sh.Lasso(), 12),
        ("multinomial", sh.MultiTask(), 12),
        ("multinomial", sh.Ridge(), 200),
    ],
    ids=str,
)
@pytest.mark.usefixtures("one_step")
def test_it_tracks_brute_force(family, penalty, p):
    X, y, _ = sh.simulate(80, p, 3, family=family)
    ratio = 0.1 if penalty.threshold else 1e-4
    loo = sh.leave_one_out(X, y, family, penalty, n_lambdas=8, min_ratio=ratio, standardize=False)
    cv = brute_force(X, y, family, penalty, loo.lambdas, standardize=False)
    # Where many columns compete for few rows, leaving one out changes which are selected.
    np.testing.assert_allclose(loo.mean, cv.mean, rtol=0.2 if p > 80 and penalty.threshold > 0.1 else 0.05)
    assert cv.mean[loo.mean.argmin()] < 1.05 * cv.mean.min()


@pytest.mark.parametrize("family", ["gaussian", "binomial"])
def test_tasks_with_their_own_rows(family):
    Xs, ys = map(list, zip(simulated(family, n=40), simulated(family, n=60, seed=1), strict=True))
    keywords = {"family": family, "penalty": sh.MultiTask(0.5), "lambdas": [0.2, 0.05], "standardize": False}
    expected = 0
    for k, y in enumerate(ys):
        for i in range(len(y)):
            weights = [1.0 * ((np.arange(len(own)) != i) | (own is not y)) for own in ys]
            mean = sh.fit(Xs, ys, weights=weights, **keywords).predict(Xs)[k][i]
            expected += (y[i] - mean) ** 2 / len(y) * (1 + (family == "binomial"))
    np.testing.assert_allclose(sh.leave_one_out(Xs, ys, measure="mse", **keywords).mean, expected, rtol=0.02)


def test_a_list_of_penalties_gives_the_winner():
    X, y, _ = sh.simulate(60, 200, 2)
    loo = sh.leave_one_out(X, y, penalty=[sh.Ridge(), sh.Lasso()], n_lambdas=20)
    assert loo.penalty == sh.Lasso()
    assert len(loo.curves) == 2
    np.testing.assert_array_equal(loo.mean, sh.leave_one_out(X, y, n_lambdas=20).mean)
    np.testing.assert_array_equal(loo.path.coef, sh.fit(X, y, n_lambdas=20).coef)
    assert repr(pickle.loads(pickle.dumps(loo))).startswith("Leave-one-out cross-validation")


def test_a_row_that_alone_decides_a_column_keeps_its_last_prediction(base):
    X, y = base
    X, y = np.column_stack([X, np.arange(40) == 3]), y + 4 * (np.arange(40) == 3)
    loo = sh.leave_one_out(X, y)
    entered = loo.path.coef[:, 5] != 0
    np.testing.assert_array_equal(loo.carried, entered)
    assert entered[-1]
    assert (loo.scores[3, entered] == loo.scores[3, entered.argmax() - 1]).all()
    free = sh.leave_one_out(X, y, penalty=sh.Ridge(), penalty_factor=[1, 1, 1, 1, 1, 0])
    np.testing.assert_allclose(free.scores[3], (y[3] - y.mean()) ** 2)
    assert "1 of the rows have a leverage near 1" in repr(free)


def deviance_by_refits(X, y, family, penalty, lambdas):
    """Each fit sees an X without the row."""
    fits = (
        sh.fit(np.delete(X, i, 0), np.delete(y, i), family, penalty, lambdas=lambdas) for i in range(len(y))
    )
    etas = np.array([path.predict(X[[i]], kind="link")[0] for i, path in enumerate(fits)])
    if family == "gaussian":
        return (y[:, None] - etas) ** 2
    return 2 * np.logaddexp(0, (1 - 2 * y[:, None]) * etas)


@pytest.mark.parametrize("family", ["gaussian", "binomial"])
@pytest.mark.parametrize("penalty", [sh.Lasso(), sh.ElasticNet()], ids=str)
def test_the_choice_among_many_columns_is_that_of_refits(family, penalty):
    """One step alone reports as little as a fifth of the true loss, at a dip near saturation."""
    ratios, regrets = [], []
    for seed, (n, p, causal) in enumerate([(50, 500, 0), (50, 500, 2), (50, 500, 6), (80, 200, 15)] * 3):
        X, y, _ = sh.simulate(n, p, causal, family=family, seed=seed)
        loo = sh.leave_one_out(X, y, family, penalty, n_lambdas=50)
        truth = deviance_by_refits(X, y, family, penalty, loo.lambdas).mean(axis=0)
        ratios.append(loo.mean.min() / truth[loo.index()])
        regrets.append(truth[loo.index()] / truth.min())
    assert 2 / 3 < min(ratios) <= max(ratios) < 1.5
    assert 0.93 < np.mean(ratios) < 1.07
    assert max(regrets) < 1.5
    assert np.mean(regrets) < 1.1


def test_a_best_lambda_near_saturation_is_found_by_refits():
    X, y, _ = sh.simulate(40, 300, 3)
    loo = sh.leave_one_out(X, y, min_ratio=1e-5, tol=1e-8)
    assert loo.path.n_selected[-1] == 39
    errors = deviance_by_refits(X, y, "gaussian", sh.Lasso(), loo.lambdas[:50])
    np.testing.assert_allclose(np.sqrt(loo.scores[:, :50]), np.sqrt(errors), atol=0.01)
    np.testing.assert_allclose((y - loo.out_of_fold()) ** 2, loo.scores[:, loo.index()])
    assert "40 refits" in repr(loo)


def test_saturation_is_not_mistaken_for_a_good_fit():
    X, y, _ = sh.simulate(40, 300, 0)
    loo = sh.leave_one_out(X, y, min_ratio=1e-5)
    assert loo.path.n_selected[-1] == 39
    assert loo.carried[-1] == 40
    assert np.isfinite(loo.mean).all()
    assert loo.model().selected.size < 20
    assert "are not scored" in repr(loo)
    assert "refits" not in repr(loo)


def test_a_grid_that_is_saturated_throughout_is_refitted():
    X, y, _ = sh.simulate(30, 200, 3)
    loo = sh.leave_one_out(X, y, lambdas=[0.01, 0.005])
    expected = deviance_by_refits(X, y, "gaussian", sh.Lasso(), loo.lambdas).mean(axis=0)
    np.testing.assert_allclose(loo.mean, expected, rtol=0.01)


def test_the_grid_goes_on_under_refits(rng):
    X, _, truth = sh.simulate(50, 100, 10, seed=1)
    loo = sh.leave_one_out(X, X @ truth + 0.001 * rng.standard_normal(50), n_lambdas=20)
    assert "50 refits" in repr(loo)
    assert loo.mean.min() < 1e-4


def test_many_rows_share_their_refits_and_keep_their_own_scores(monkeypatch):
    X, y, _ = sh.simulate(40, 300, 3)
    monkeypatch.setattr(row_curve, "MOST_REFITS", 8)
    loo = sh.leave_one_out(X, y, n_lambdas=20)
    assert "8 refits" in repr(loo)
    assert len(loo.scores) == 40
    np.testing.assert_allclose(
        loo.mean, sh.cross_validate(X, y, folds=8, lambdas=loo.lambdas).mean, rtol=1e-3
    )


@pytest.mark.parametrize("container", [np.asarray, scipy.sparse.csc_array])
def test_copies_and_constants_change_nothing(base, container):
    X, y = base
    loo = sh.leave_one_out(X, y, n_lambdas=20, tol=1e-9)
    wider = container(np.column_stack([X, X[:, :2], np.full(40, 0.1)]))
    np.testing.assert_allclose(sh.leave_one_out(wider, y, n_lambdas=20, tol=1e-9).mean, loo.mean, rtol=1e-6)


@pytest.mark.parametrize("penalty", [sh.Lasso(), sh.Ridge(), sh.GroupLasso([0, 0, 1, 1, 2])], ids=str)
@pytest.mark.parametrize("intercept", [True, False])
def test_degenerate_data(base, penalty, intercept):
    X, y = base
    for data in ((X, np.zeros(40)), (np.zeros((40, 5)), y), (X[:2], y[:2])):
        loo = sh.leave_one_out(*data, penalty=penalty, intercept=intercept, n_lambdas=5)
        assert np.isfinite(loo.mean).all()
        assert not np.isnan(loo.path.criterion("ebic")).any()


@pytest.mark.parametrize(
    ("family", "penalty"),
    [("gaussian", sh.Lasso()), ("gaussian", sh.Ridge()), ("multinomial", sh.ElasticNet())],
)
def test_strips_threads_and_shared_scores_leave_the_mean_as_it_is(monkeypatch, family, penalty):
    X, y, _ = sh.simulate(70, 10, 3, family=family)
    whole = sh.leave_one_out(X, y, family, penalty, n_lambdas=10, threads=1)
    np.testing.assert_array_equal(
        sh.leave_one_out(X, y, family, penalty, n_lambdas=10, threads=3).mean, whole.mean
    )
    monkeypatch.setattr(frame, "STRIP", 200)
    monkeypatch.setattr(frame, "PANEL", 4)
    monkeypatch.setattr(single_rows, "MOST_SCORES", 16)
    cut = sh.leave_one_out(X, y, family, penalty, n_lambdas=10)
    assert len(cut.scores) == 16
    np.testing.assert_allclose(cut.mean, whole.mean, rtol=1e-9)


@pytest.mark.parametrize(("shape", "penalty"), [((50_000, 10), sh.Ridge()), ((30, 12_000), sh.Ridge())])
def test_only_the_smaller_side_is_squared(rng, shape, penalty):
    X, y = scipy.sparse.random_array(shape, density=0.2, rng=rng), rng.standard_normal(shape[0])
    sh.leave_one_out(X.tocsr()[:20, :8], y[:20], penalty=penalty, n_lambdas=2)  # compiles
    tracemalloc.start()
    sh.leave_one_out(X, y, penalty=penalty, n_lambdas=5)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 60e6


def test_refusals(base, monkeypatch):
    X, y = base
    with pytest.raises(sh.InputError, match="cox"):
        sh.leave_one_out(X, sh.Survival(np.exp(y), y > 0), "cox")
    with pytest.raises(sh.InputError, match="Stepwise"):
        sh.leave_one_out(X, y, penalty=[sh.Lasso(), sh.Stepwise()])
    for penalty in (sh.MCP(), sh.SCAD(), sh.Lq(0.5)):
        with pytest.raises(sh.InputError, match=r"flatter.*cross_validate"):
            sh.leave_one_out(X, y, penalty=penalty)
    with pytest.raises(sh.InputError, match=r"'auc'.*deviance.*cross_validate"):
        sh.leave_one_out(X, y > 0, "binomial", measure="auc")
    with pytest.raises(sh.InputError, match=r"Without row 7.*class True"):
        sh.leave_one_out(X, np.arange(40) == 7, "binomial")
    with pytest.raises(sh.InputError, match="Without row 2"):
        sh.leave_one_out(X, y, weights=np.arange(40) == 2)
    with pytest.raises(TypeError, match="folds"):
        sh.leave_one_out(X, y, folds=5)
    monkeypatch.setattr(frame, "LARGEST_SIDE", 4)
    with pytest.raises(sh.InputError, match="cross_validate"):
        sh.leave_one_out(X, y)
