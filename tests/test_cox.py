"""Cox regression: R's numbers, the risk sets, concordance, survival curves and bad input."""

import copy
import pickle
from itertools import product

import numpy as np
import oracle
import pytest
from checks import TIGHT, assert_same_path, certified, problem_of
from numpy.testing import assert_allclose, assert_array_equal
from reference import family_cases as cases
from responses import follow_up, simulated

import shrinkpath as sh
from shrinkpath.families.spans import Additions
from shrinkpath.measures import as_measure

SHAPES = [dict(zip(("ties", "late", "strata"), on, strict=True)) for on in product([False, True], repeat=3)]


@pytest.mark.parametrize("ties", cases.TIES)
@pytest.mark.parametrize("name", cases.COXPH)
def test_lambda_0_is_coxph_in_any_order_of_rows(rng, name, ties):
    (X, y, options), r = cases.cox_case(name), cases.stored()[f"coxph {name} {ties}"]
    rows = rng.permutation(len(y))
    shuffled = {key: value[rows] for key, value in options.items()}
    null, model = sh.fit(X[rows], y[rows], sh.Cox(ties), lambdas=[10, 0], **shuffled)
    total = options.get("weights", np.ones(len(y))).sum()
    first = {"strata": y[:4].strata, "offset": options["offset"][:4] if options else None}
    assert model.intercept == 0
    assert_allclose(model.coef, r["coef"], rtol=1e-8)
    assert_allclose((null.score(X, y, **options) - model.score(X, y, **options)) * total / 2, r["gain"])
    assert_allclose(model.score(X, y, "concordance", **options), r["concordance"], rtol=1e-10)
    assert_allclose(model.survival(X[:4], cases.times_of(y), **first).ravel(), r["survival"], rtol=1e-7)


@pytest.mark.parametrize("ties", cases.TIES)
@pytest.mark.parametrize("name", cases.GLMNET)
def test_the_path_is_glmnets(name, ties):
    (X, y, options), glmnet = cases.cox_case(name), cases.stored()[f"glmnet {name} {ties}"]
    for l1_ratio in cases.L1_RATIOS:
        path = certified(X, y, sh.Cox(ties), l1_ratio, lambdas=glmnet["lambdas"], **options)
        objectives = problem_of(X, y, sh.Cox(ties), l1_ratio, **options).objectives(path)
        assert_allclose(objectives, glmnet[f"objective {l1_ratio}"], rtol=0, atol=1e-8)


@pytest.mark.parametrize("name", cases.GLMNET)
def test_the_cross_validated_deviance_is_glmnets(name):
    (X, y, options), glmnet = cases.cox_case(name), cases.stored()[f"glmnet {name} breslow"]
    options |= {"folds": np.arange(len(y)) % 5, "lambdas": glmnet["lambdas"], "tol": 1e-8}
    cv = sh.cross_validate(X, y, sh.Cox("breslow"), **options)
    assert_allclose([cv.mean, cv.se], [glmnet["mean"], glmnet["se"]], rtol=1e-6)


@pytest.mark.parametrize("terms", [0, 1, 15, 16, 17, 100, 1000])
def test_a_network_sums_every_range(rng, terms):
    first, stop = np.sort(rng.integers(0, terms + 1, (2, terms + 3)), axis=0)
    network, values = Additions(terms, first, stop), rng.integers(0, 10**12, terms)
    nodes = [0, *values]
    for v in range(terms + 1, network.size):
        nodes.append(nodes[network.left[v]] + nodes[network.right[v]])
    assert [nodes[v] for v in network.sums] == [values[a:b].sum() for a, b in zip(first, stop, strict=True)]


@pytest.mark.parametrize("longest", [10, 300, 10**5])
def test_a_network_is_linear_in_size(rng, longest):
    n = 10**5
    stop = rng.integers(1, n + 1, n)
    assert Additions(n, np.maximum(stop - rng.integers(1, longest, n), 0), stop).size < 9 * n
    assert Additions(n, np.zeros(n, int), stop).size <= 2 * n


@pytest.mark.parametrize("spread", [1, 3000])
@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_risk_sums_are_exact_however_far_apart_the_risks_lie(rng, shape, spread):
    y, shares = follow_up(rng, np.zeros(200), **shape), rng.dirichlet(np.ones(200))
    family, sets, eta = sh.Cox(), oracle.RiskSets("cox", y, shares), spread * rng.standard_normal(200)
    table, (residual, curvature), vector = (
        family.tabulate(family.read(y, 200), shares),
        np.empty((2, 200)),
        rng.random(200),
    )
    assert 2 * family.loss(table, eta, residual, curvature) == pytest.approx(sets.deviance(eta), rel=1e-12)
    assert_allclose(-residual, sets.slopes(eta), rtol=0, atol=1e-12)
    expected = sets.hessian(eta) @ vector
    family.hessian(table, vector)
    assert_allclose(vector, expected, rtol=0, atol=1e-12)


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_concordance_counts_every_pair(rng, shape):
    etas, weights = rng.standard_normal((2, 150)), rng.integers(0, 4, 150) / 3
    y, etas[1] = follow_up(rng, etas[0], **shape), etas[0].round()
    found = as_measure("concordance", sh.Cox())(sh.Cox(), sh.Cox().read(y, 150), weights, etas)
    assert_allclose(found, [oracle.concordance(y, eta, weights) for eta in etas], rtol=1e-12)


@pytest.mark.parametrize(("n", "p", "depth"), [(20, 30, 1e-4), (200, 10, 1e-6)])
def test_a_column_that_orders_the_times_leaves_a_whole_certified_path(rng, n, p, depth):
    X = rng.standard_normal((n, p))
    y = sh.Survival(np.exp(-3 * X[:, 0]), np.ones(n))
    assert len(certified(X, y, "cox", min_ratio=depth, n_lambdas=40)) == 40
    assert "column 0, separates" in sh.stepwise(X, y, "cox").stop_reason
    with pytest.raises(sh.InputError, match="column 0 separates"):
        sh.fit(X, y, "cox", penalty_factor=np.arange(p) > 0)


@pytest.mark.parametrize("penalty", [sh.Lasso(), sh.Stepwise()], ids=repr)
def test_a_free_column_that_is_constant_within_strata_changes_nothing(penalty):
    X, y, _ = simulated("efron")
    X[:, 0] = y.strata == "east"
    path = sh.fit(X, y, "cox", penalty, penalty_factor=np.arange(8) > 0, tol=TIGHT)
    assert_allclose(path.coef[:, 1:], sh.fit(X[:, 1:], y, "cox", penalty, tol=TIGHT).coef, atol=1e-6)


def test_only_the_order_of_times_matters_and_a_time_may_be_0(base, rng):
    X, time, event = base[0], rng.integers(0, 5, 40), rng.random(40) < 0.7
    assert event[time == 0].any()
    path = certified(X, sh.Survival(time, event), "cox", tol=TIGHT)
    assert_same_path(sh.fit(X, sh.Survival(np.exp(time), event), "cox", intercept=False, tol=TIGHT), path)


def test_cutting_a_follow_up_in_two_changes_nothing(base, rng):
    X, y = base[0], follow_up(rng, base[0][:, 0], late=False, strata=False)
    cut = y.time - rng.choice([0.5, 1], 40)
    halves = sh.Survival(np.r_[cut, y.time], np.r_[0 * y.event, y.event], np.r_[np.full(40, -1), cut])
    whole, parts = sh.fit(X, y, "cox", lambdas=[0])[0], sh.fit(np.r_[X, X], halves, "cox", lambdas=[0])[0]
    assert_allclose(parts.coef, whole.coef, atol=1e-9)
    assert_allclose(parts.survival(X, [1, 4]), whole.survival(X, [1, 4]), atol=1e-9)


def test_rows_of_different_tasks_share_no_risk_set(rng):
    family, task, eta = sh.Cox(), rng.integers(0, 3, 60), rng.standard_normal((1, 60))
    y, ones = family.read(simulated("efron")[1], 60), np.ones(60)
    each = [family.deviance(y[task == k], ones[task == k], eta[:, task == k].copy()) for k in range(3)]
    assert_allclose(family.deviance(family.apart(y, task), ones, eta), sum(each))


def test_two_tasks_without_a_penalty_are_two_fits():
    Xs, ys, _ = zip(simulated("efron"), simulated("efron", 50, seed=5), strict=True)
    model = sh.fit(list(Xs), list(ys), "cox", sh.MultiTask(), lambdas=[0])[0]
    alone = [sh.fit(X, y, "cox", lambdas=[0]).coef[0] for X, y in zip(Xs, ys, strict=True)]
    assert_allclose(model.coef.T, alone, atol=1e-7)


def test_the_null_models_survival_is_nelson_and_aalens():
    y = sh.Survival([1, 2, 2, 3, 4], [1, 1, 1, 0, 1])
    for ties, second in ("breslow", 2 / 4), ("efron", 1 / 4 + 1 / 3):
        model = sh.fit(np.eye(5), y, sh.Cox(ties), lambdas=[10])[0]
        hazard = np.cumsum([0, 1 / 5, second, 0, 1])
        assert_allclose(model.survival(np.eye(5)[:1], [0.5, 1, 2, 3.5, 99]), [np.exp(-hazard)])
        assert model.survival(np.eye(5), 2).shape == (5, 1)


def test_survival_does_not_depend_on_where_the_columns_lie():
    X, y, _ = simulated("efron")
    here, there = (sh.fit(Z, y, "cox", lambdas=[0])[0].survival(Z, [2, 6], y.strata) for Z in (X, X + 1e5))
    assert_allclose(there, here, atol=1e-8)


@pytest.mark.parametrize("penalty", [sh.Lasso(), sh.Stepwise()], ids=repr)
def test_every_way_to_a_model_brings_its_baseline(tmp_path, rng, penalty):
    (X, y, _), offset = simulated("efron"), rng.standard_normal(60)
    path = sh.fit(X, y, "cox", penalty, offset=offset)
    path.save(tmp_path / "path.npz")
    path[3].save(tmp_path / "model.npz")
    models = [
        path[3],
        path.at(budget=0.5),
        sh.load(tmp_path / "model.npz"),
        pickle.loads(pickle.dumps(path[3])),
    ]
    models += [
        each[3]
        for each in (sh.load(tmp_path / "path.npz"), pickle.loads(pickle.dumps(path)), copy.copy(path))
    ]
    models += [sh.cross_validate(X, y, "cox", penalty, folds=3, offset=offset, max_features=4).model()]
    for model in models:
        eta = model.predict(X, "link", offset)
        fixed = sh.fit(X, y, "cox", lambdas=[10], offset=eta)[0]
        assert_allclose(model.survival(X, [2, 6], y.strata, offset), fixed.survival(X, [2, 6], y.strata, eta))


@pytest.mark.parametrize("labels", [[3, 10], [0.5, 2], [False, True], np.array(["2020", "2021"], "M8[D]")])
def test_strata_of_any_type_survive_saving(tmp_path, labels):
    X, y, _ = simulated("efron")
    relabelled = sh.Survival(y.time, y.event, y.start, np.where(y.strata == "east", *labels))
    sh.fit(X, relabelled, "cox", lambdas=[0.02])[0].save(tmp_path / "model.npz")
    expected = sh.fit(X, y, "cox", lambdas=[0.02])[0].survival(X, 3, "north")
    assert_allclose(sh.load(tmp_path / "model.npz").survival(X, 3, labels[1]), expected)


def test_folds_share_the_events_and_concordance_chooses_the_highest():
    X, y, _ = sh.simulate(90, 20, 3, family="cox")
    cv = sh.cross_validate(X, y, "cox", folds=5, measure="concordance", n_lambdas=10, tol=TIGHT)
    assert np.ptp(np.bincount(cv.folds, y.event)) <= 1
    assert cv.lambda_min == cv.lambdas[cv.mean.argmax()]
    test = cv.folds == 2
    eta = sh.fit(X[~test], y[~test], "cox", lambdas=cv.lambdas, tol=TIGHT)[5].predict(X[test], "link")
    assert cv.scores[2, 5] == pytest.approx(oracle.concordance(y[test], eta, np.ones(test.sum())))


def test_a_survival_copies_its_input_and_takes_rows():
    time = np.array([3.0, 1, 2])
    y = sh.Survival(time, [1, 0, 1], strata=["a", "b", "a"])
    time[:] = 9
    assert_array_equal(y[y.event].time, [3, 2])
    assert (len(y[1]), repr(y)) == (1, "Survival: 3 rows, 2 events, 2 strata")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"time": [1, np.nan, 3]}, "time is missing or infinite at row 1"),
        ({"time": [1, -9, 3]}, "time is negative at row 1"),
        ({"time": [[1, 2]] * 3}, r"time has shape \(3, 2\)"),
        ({"time": []}, "time has shape"),
        ({"event": [1, 2, 1]}, "event is neither 0 nor 1 at row 1"),
        ({"event": ["dead", "alive", "dead"]}, "event has 'dead' at row 0"),
        ({"event": [1, 0]}, "event has shape .* 3 rows of time"),
        ({"start": [0, 2, 0]}, "start is not before time at row 1"),
        ({"strata": ["a", None, "b"]}, "strata has no usable label at row 1"),
    ],
)
def test_a_bad_survival_is_named(arguments, message):
    with pytest.raises(sh.InputError, match=message):
        sh.Survival(**{"time": [1, 2, 3], "event": [1, 0, 1]} | arguments)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda X, y: sh.Cox("exact"), "ties is 'exact'"),
        (lambda X, y: sh.fit(X, y.time, "cox"), r"needs sh\.Survival"),
        (lambda X, y: sh.fit(X, y), "family='cox'"),
        (lambda X, y: sh.fit(X, y[:50], "cox"), "y has 50 rows"),
        (lambda X, y: sh.fit(X, sh.Survival(y.time, 0 * y.event), "cox"), "no event"),
        (lambda X, y: sh.fit(X, y, "cox", weights=~y.event), "no event"),
        (lambda X, y: sh.cross_validate(X, y, "cox", folds=y.event), "Without fold 1, y has no event"),
        (lambda X, y: sh.cross_validate(X, y, "cox", measure="mse"), "'mse' has no meaning for the cox"),
        (
            lambda X, y: sh.cross_validate(X, y.time, measure="concordance"),
            "'concordance' has no meaning for the gaussian",
        ),
        (lambda X, y: sh.cross_validate(X, y, "cox", folds=60, measure="concordance"), "fewer folds"),
        (lambda X, y: sh.fit(X, y, "cox")[5].score(X[:1], y[:1], "concordance"), "outlives"),
        (lambda X, y: sh.fit(X, y.time)[5].survival(X, 1), "gaussian model has none"),
        (lambda X, y: sh.fit(X, y, "cox")[5].survival(X, 1), "strata is needed.*'east', 'north'"),
        (lambda X, y: sh.fit(X, y, "cox")[5].survival(X, 1, "west"), "'west' at row 0"),
        (lambda X, y: sh.fit(X, y, "cox")[5].survival(X, [1, np.nan], "east"), "times is missing"),
        (
            lambda X, y: sh.fit(X, sh.Survival(y.time, y.event), "cox")[5].survival(X, 1, "a"),
            "without strata",
        ),
    ],
)
def test_a_call_without_meaning_is_refused(call, message):
    with pytest.raises(sh.InputError, match=message):
        call(*simulated("efron")[:2])
