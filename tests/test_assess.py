"""`assess` and `compare`: the splits, the scores, and that no test row reaches a model."""

import _thread
import io
import pickle
import re
import threading

import numpy as np
import oracle
import polars as pl
import problems
import pytest
import scipy.sparse as sp
from checks import TIGHT
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import roc_auc_score, roc_curve

import shrinkpath as sh
from shrinkpath.selection import excerpt, job

SHORT = {"n_lambdas": 8, "min_ratio": 0.05}
QUICK = {"repeats": 4, "folds": 3, **SHORT}
SCHEMES = ["split", "bootstrap", "leave-group-out"]


@pytest.fixture
def fits(monkeypatch):
    """The row weights of every penalized fit, in order, on an X that counts as too large to copy."""
    monkeypatch.setattr(excerpt, "CACHED", 0)
    seen, solve = [], job.solve

    def spy(problem, *arguments):
        if (problem.factor == 1).any():
            seen.append(problem.weights)
        return solve(problem, *arguments)

    monkeypatch.setattr(job, "solve", spy)
    return seen


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize(
    ("family", "measure", "penalty", "container", "extra"),
    [
        ("gaussian", "mse", sh.Lasso(), np.asarray, {"rule": "1se"}),
        ("gaussian", "mse", [sh.Ridge(), sh.Stepwise()], np.asarray, {}),
        ("gaussian", "mse", sh.Lasso(), np.asarray, {"relax": True, "adaptive": True}),
        ("binomial", "auc", sh.ElasticNet(), sp.csr_array, {}),
        ("poisson", "deviance", sh.Lasso(), np.asarray, {}),
    ],
)
def test_it_equals_the_loop_written_by_hand(scheme, family, measure, penalty, container, extra):
    """With as many folds as groups, the inner folds are the groups. A resample's rows are really repeated."""
    X, y = problems.simulated(family, 150, 10, filled=0.8)
    groups, by_row = np.arange(150) % 6, problems.options(["weights", "offset"], 150, 10)
    stages = {key: extra[key] for key in extra if key != "rule"}
    options = {"penalty_factor": {7: 0}, "tol": TIGHT, **SHORT}
    result = sh.assess(
        container(X),
        y,
        family,
        penalty,
        scheme=scheme,
        repeats=3,
        fold_groups=groups,
        **by_row,
        **options,
        **extra,
    )
    assert (result.measure, len(result.scores)) == (measure, 6 if scheme == "leave-group-out" else 3)
    coefs, scales = [], []
    for k, (train, test) in enumerate(result.splits):
        own = {name: values[train] for name, values in by_row.items()}
        labels = {"folds": groups[train], "fold_groups": groups[train]}
        cv = sh.cross_validate(X[train], y[train], family, penalty, **labels, **own, **options, **stages)
        model = cv.model(extra.get("rule", "min"))
        alone = sh.fit(X[train][:, [7]], y[train], family, lambdas=[0], **own)[0]
        weights, offset = (values[test] for values in by_row.values())
        for scores, fitted, rows in (
            (result.scores, model, X[test]),
            (result.baseline, alone, X[test][:, [7]]),
        ):
            eta = fitted.predict(rows, "link", offset)
            assert_allclose(scores[k], oracle.score(family, measure, y[test], eta, weights), rtol=1e-5)
        assert_allclose(result.predictions[k], model.predict(X[test], offset=offset), atol=1e-5)
        assert_allclose((result.lambdas[k], result.n_selected[k]), (model.lam, model.n_selected), rtol=1e-5)
        coefs.append(model.coef)
        scales.append(np.cov(X[train].T, aweights=own["weights"], ddof=0).diagonal() ** 0.5)
    signs = np.sign(coefs)
    assert_allclose(result.frequency, abs(signs).mean(axis=0))
    commoner = np.maximum((signs > 0).sum(axis=0), (signs < 0).sum(axis=0))
    assert_allclose(result.sign_agreement, commoner / abs(signs).sum(axis=0).clip(1))
    assert_allclose(result.standardized, np.mean(np.multiply(coefs, scales), axis=0), atol=1e-5)


@pytest.mark.parametrize("container", [np.asarray, sp.csr_array])
@pytest.mark.parametrize("groups", [None, np.arange(90) // 3])
def test_split_k_is_tuned_as_by_cross_validate_with_seed_plus_k(container, groups):
    X, y = problems.simulated("binomial", 90, 30)
    options = {"folds": 4, "n_lambdas": 40, "min_ratio": 0.05, "tol": TIGHT}
    result = sh.assess(container(X), y, "binomial", repeats=3, fold_groups=groups, seed=5, **options)
    for k, (train, _) in enumerate(result.splits):
        own = None if groups is None else groups[train]
        cv = sh.cross_validate(X[train], y[train], "binomial", fold_groups=own, seed=5 + k, **options)
        assert_allclose(result.lambdas[k], cv.lambda_min)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_survival_is_scored_by_concordance(scheme):
    X, y, _ = sh.simulate(120, 30, causal=3, family="cox")
    groups, cox = np.arange(120) % 6, sh.Cox("breslow")  # Efron's rule tells a weight from a repeated row
    options = {"penalty_factor": {7: 0}, "tol": TIGHT, **SHORT}
    result = sh.assess(X, y, cox, scheme=scheme, repeats=3, fold_groups=groups, **options)
    assert result.measure == "concordance"
    for k, (train, test) in enumerate(result.splits):
        known = sh.Survival(y.time[train], y.event[train])
        model = sh.cross_validate(X[train], known, cox, folds=groups[train], **options).model()
        alone = sh.fit(X[train][:, [7]], known, cox, lambdas=[0])[0]
        earlier = (y.time[test, None] < y.time[test]) & (y.event[test, None] > 0)
        risks = model.predict(X[test]), alone.predict(X[test][:, [7]])
        expected = [(risk[:, None] > risk)[earlier].mean() for risk in risks]
        assert_allclose([result.scores[k], result.baseline[k]], expected)
    assert_allclose(sh.assess(X, y, "cox", scheme=scheme, fold_groups=groups, **QUICK).baseline, 0.5)


def test_tall_data_equals_the_loop_written_by_hand():
    X, y = problems.simulated("gaussian", 1200, 8)
    groups = np.arange(1200) % 8
    result = sh.assess(X, y, scheme="bootstrap", repeats=3, fold_groups=groups, tol=1e-8, **SHORT)
    for score, (train, test) in zip(result.scores, result.splits, strict=True):
        model = sh.cross_validate(X[train], y[train], folds=groups[train], tol=1e-8, **SHORT).model()
        assert_allclose(score, model.score(X[test], y[test]), rtol=1e-6)


def test_noise_gets_an_auc_near_a_half():
    """Splits of one data set share its luck, so the mean is over data sets."""
    scores, y = [], np.arange(100) % 2
    for seed in range(12):
        X = np.random.default_rng(seed).standard_normal((100, 5000))
        scores.append(sh.assess(X, y, "binomial", sh.ElasticNet(), seed=seed, **QUICK).scores)
    assert np.ptp(scores) > 0.1
    assert abs(np.mean(scores) - 0.5) < 0.04


@pytest.mark.parametrize("stages", [{}, {"relax": True}, {"adaptive": True}])
def test_a_model_knows_nothing_of_its_test_rows(stages, rng):
    X, y = problems.simulated("gaussian", 90, 120)
    options = {"scheme": "leave-group-out", "fold_groups": np.arange(90) % 3, "tol": TIGHT, **QUICK, **stages}
    before = sh.assess(X, y, **options)
    test = before.splits[0].test
    X[test[1:]], y[test] = 1e3 * rng.standard_normal((29, 120)), 50 + X[test, 100]
    after = sh.assess(X, y, **options)
    assert_allclose(after.lambdas[0], before.lambdas[0], rtol=1e-7)
    assert_allclose(after.predictions[0][0], before.predictions[0][0], rtol=1e-6)
    assert after.lambdas[1] != before.lambdas[1]


def test_a_covariate_gets_the_credit_for_what_it_predicts(rng):
    age = rng.standard_normal(120)
    X = np.column_stack([age, age[:, None] + rng.standard_normal((120, 50))])
    y = 2 * age + rng.standard_normal(120) > 0
    result = sh.assess(X, y, "binomial", penalty_factor={0: 0}, **QUICK)
    assert result.baseline.mean() > max(0.85, result.scores.mean() - 0.01)
    assert result.frequency[0] == 1
    assert_array_equal(sh.assess(X, y, "binomial", **QUICK).baseline, 0.5)


@pytest.mark.parametrize("scheme", ["split", "bootstrap"])
def test_splits_are_stratified_and_leave_out_rows_of_no_weight(scheme):
    X, y, weights = problems.simulated(n=62)[0], np.arange(62) < 12, np.arange(62) < 60
    splits = sh.assess(
        X, y, "binomial", scheme=scheme, test_share=0.25, weights=weights, **QUICK | {"repeats": 30}
    ).splits
    for train, test in splits:
        assert sorted([*set(train), *test]) == list(range(60))
        assert (len(train), y[train].sum()) == ((45, 9) if scheme == "split" else (60, 12))
    assert len({tuple(test) for _, test in splits}) == 30
    assert set(np.concatenate([test for _, test in splits])) == set(range(60))


def test_the_copies_of_a_row_stay_in_one_inner_fold(base, fits):
    result = sh.assess(*base, scheme="bootstrap", threads=1, **QUICK)
    for (train, _), (full, *folds) in zip(result.splits, np.reshape(fits, (4, 4, 40)), strict=True):
        assert_array_equal(full, np.bincount(train, minlength=40))
        assert full.max() > 1
        assert all(((fold == full) | (fold == 0)).all() for fold in folds)
        assert_array_equal(sum(folds), 2 * full)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_no_fit_at_any_depth_divides_a_group(scheme, fits, rng):
    X, y = problems.simulated("binomial", 120)
    groups = rng.permutation(120) % 10
    result = sh.assess(X, y, "binomial", scheme=scheme, fold_groups=groups, adaptive=True, **QUICK)
    assert len(fits) > 4 * 4 * len(result.splits)
    assert all(np.ptp(weights[groups == group]) == 0 for weights in fits for group in range(10))
    assert not any(set(groups[train]) & set(groups[test]) for train, test in result.splits)


def test_one_of_two_sites_is_tuned_on_its_own_rows(base):
    sites = np.where(np.arange(40) < 25, "south", "north")
    result = sh.assess(*base, scheme="leave-group-out", fold_groups=sites, **QUICK)
    assert result.groups == result.to_frame("split")["group"].to_list() == ["north", "south"]
    assert [len(test) for _, test in result.splits] == [15, 25]
    assert (result.scores < result.baseline).all()
    assert "south" in repr(result)


SITES = np.repeat(["a", "b", "c", "d"], [11, 106, 30, 23])
BY_SITE = {"scheme": "leave-group-out", "fold_groups": SITES, **SHORT}


@pytest.mark.parametrize(
    ("family", "measure"), [("gaussian", "mse"), ("binomial", "auc"), ("binomial", "error")]
)
def test_left_out_groups_are_pooled(family, measure, rng):
    (X, y), weights = problems.simulated(family, 170), rng.uniform(0.5, 2, 170)
    y[SITES == "a"] = 1
    result = sh.assess(X, y, family, measure=measure, weights=weights, tol=TIGHT, **BY_SITE)
    eta, null = np.empty((2, 170))
    for lam, (train, test) in zip(result.lambdas, result.splits, strict=True):
        plain, model = sh.fit(
            X[train], y[train], family, weights=weights[train], lambdas=[99, lam], tol=TIGHT
        )
        eta[test], null[test] = model.predict(X[test], "link"), plain.predict(X[test], "link")
        if measure == "auc":
            eta[test], null[test] = (X[test] - np.average(X, axis=0, weights=weights)) @ model.coef, 0
    expected = [oracle.score(family, measure, y, each, weights) for each in (eta, null)]
    assert_allclose([result.score, result.baseline_score], expected, rtol=1e-6)
    assert_array_equal(np.isnan(result.scores), [measure == "auc", False, False, False])
    assert result.to_frame("split")["size"].to_list() == [11, 106, 30, 23]
    lines = [line.split() for line in repr(result).splitlines()]
    assert [lines[2][1], lines[3][1]] == ["pooled", f"{result.score:.4g}"]
    assert ["b", "106", f"{result.scores[1]:.4g}", f"{result.baseline[1]:.4g}"] in lines
    assert result.plot(Figure().subplots()).lines[3].get_ydata()[0] == result.score
    if measure == "auc":
        assert_allclose(np.trapezoid(*result.roc()[::-1]), result.score, atol=2e-3)
        assert result.wins() == (3, 3)


@pytest.mark.parametrize("family", ["binomial", "cox"])
@pytest.mark.parametrize("covariate", ["site", "age", "dummies"])
def test_pooling_sites_of_unequal_risk_scores_noise_as_noise(family, covariate):
    scores, risk = [], np.repeat([0.95, 0.2, 0.6, 0.8], [11, 106, 30, 23])
    for seed in range(20):
        rng = np.random.default_rng(seed)
        dummies = {site: site == SITES for site in "bcd"}
        free = {"site": {"site": SITES}, "age": {"age": rng.normal(60, 10, 170)}, "dummies": dummies}[
            covariate
        ]
        X = pl.DataFrame(rng.normal(5, 1, (170, 30))).with_columns(
            **{k: pl.Series(v) for k, v in free.items()}
        )
        y = (rng.random(170) < risk) & (np.arange(170) > 0)
        y = y if family == "binomial" else sh.Survival(rng.exponential(1 / risk), rng.random(170) < 0.8)
        result = sh.assess(X, y, family, penalty_factor=dict.fromkeys(free, 0), **BY_SITE)
        scores.append([result.score, result.baseline_score])
    assert_allclose(np.mean(scores, axis=0), 0.5, atol=0.04)


def test_subjects_of_one_class_each_can_be_left_out(rng):
    subjects = np.arange(120) // 10
    X, y = rng.standard_normal((120, 5)), subjects % 2
    X[:, 0] += 3 * y
    result = sh.assess(X, y, "binomial", scheme="leave-group-out", fold_groups=subjects, **QUICK)
    assert np.isnan(result.scores).all()
    assert_allclose([result.score, result.baseline_score], [roc_auc_score(y, X[:, 0]), 0.5], atol=0.02)
    assert "0 of 0" in repr(result)


def test_a_site_of_one_class_and_one_other_suffice_to_tune():
    (X, y), sites = problems.simulated("binomial", 90), np.arange(90) // 40
    y[sites == 2] = 1
    assert sh.assess(X, y, "binomial", scheme="leave-group-out", fold_groups=sites, **QUICK).score > 0.65


def test_each_method_may_have_its_own_limit_and_a_limit_that_binds_is_reported():
    X, y, _ = sh.simulate(150, 60, causal=40)
    options = {"repeats": 3, "folds": 3, "n_lambdas": 30}
    own = sh.compare(
        X,
        y,
        "gaussian",
        {"net": sh.ElasticNet(), "steps": {"penalty": sh.Stepwise(), "max_features": 2}},
        **options,
    )
    assert_array_equal(own.scores["net"], sh.assess(X, y, penalty=sh.ElasticNet(), **options).scores)
    assert own["steps"].n_selected.max() <= 2 < own["net"].n_selected.min()
    assert own.score == {name: each.mean() for name, each in own.scores.items()}
    assert own["net"].limits == [None] * 3
    assert "'net'" not in repr(own)

    methods = {"net": sh.ElasticNet(), "free": {"penalty": sh.ElasticNet(), "max_features": None}}
    shared = sh.compare(X, y, "gaussian", methods, max_features=10, **options)
    assert shared.score["free"] == own.score["net"] < shared.score["net"]
    assert shared["net"].limits == ["max_features"] * 3
    assert re.search(r"In 3 of 3 splits, the tuning of 'net' .* max_features", repr(shared))
    assert re.search(r"In 3 of 3 splits, the tuning .* max_features", repr(shared["net"]))
    assert set(shared.notes) < set(repr(shared).splitlines())


@pytest.mark.parametrize("scheme", ["split", "bootstrap"])
def test_a_rare_class_is_on_both_sides_of_every_split(base, scheme):
    y = np.arange(40) < 5
    result = sh.assess(base[0], y, "binomial", scheme=scheme, test_share=0.1, **QUICK | {"repeats": 10})
    assert all(y[train].any() and y[test].any() for train, test in result.splits)


def test_a_covariate_may_separate_a_split_but_not_all_rows():
    X, y = problems.simulated("binomial")
    X[:, 0] = y
    with pytest.raises(sh.InputError, match="column 0 separates"):
        sh.assess(X, y, "binomial", penalty_factor={0: 0}, **QUICK)
    X[:, 0] = np.isin(np.arange(60), [y.argmax(), y.argmin()])
    assert np.isfinite(sh.assess(X, y, "binomial", penalty_factor={0: 0}, **QUICK).scores).all()


def test_the_sites_own_indicators_may_be_covariates_when_one_is_left_out():
    """Without the first site they sum to the intercept, and without another its column is constant."""
    (X, y), sites = problems.simulated("binomial", 160), np.arange(160) % 4
    X = np.column_stack([sites[:, None] == [1, 2, 3], X])
    options = {
        "scheme": "leave-group-out",
        "fold_groups": sites,
        "penalty_factor": dict.fromkeys(range(3), 0),
    }
    result = sh.assess(X, y, "binomial", **options, **QUICK)
    assert_allclose(result.baseline, 0.5)
    assert (result.scores > 0.65).all()


def test_several_responses(rng):
    X, y = problems.simulated()
    result = sh.assess(X, np.column_stack([y, -y]), tol=TIGHT, **QUICK)
    single = sh.assess(X, y, tol=TIGHT, **QUICK)
    assert_allclose((result.scores, result.baseline), (2 * single.scores, 2 * single.baseline), rtol=1e-6)
    assert_allclose((result.frequency, result.sign_agreement), (single.frequency, single.sign_agreement))
    assert result.predictions[0].shape == (20, 2)


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize(("family", "n", "p"), [("binomial", 60, 1500), ("gaussian", 1200, 10)])
def test_the_result_follows_the_seed_and_not_the_threads(scheme, family, n, p):
    X, y = problems.simulated(family, n, p)
    options = {"scheme": scheme, "fold_groups": np.arange(n) // 2 % 5, **QUICK}
    before = pickle.dumps(np.random.get_state())  # noqa: NPY002
    one, *others = (sh.assess(X, y, family, threads=threads, **options) for threads in (1, 2, 16))
    for other in others:
        assert_array_equal((other.scores, other.baseline), (one.scores, one.baseline))
        assert_array_equal(other.standardized, one.standardized)
    if scheme != "leave-group-out":
        assert (sh.assess(X, y, family, seed=1, **options).scores != one.scores).any()
    assert pickle.dumps(np.random.get_state()) == before  # noqa: NPY002


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize(
    "study",
    [
        lambda *a, **k: sh.assess(*a, repeats=500, **k),
        lambda *a, **k: sh.stability_selection(*a, pairs=500, **k),
    ],
)
def test_ctrl_c_ends_the_run_and_its_threads(base, monkeypatch, study, threads):
    calls, solve, alive = iter(range(10**6)), job.solve, threading.active_count()

    def interrupted(*arguments):
        if next(calls) == 20:
            _thread.interrupt_main()
        return solve(*arguments)

    monkeypatch.setattr(job, "solve", interrupted)
    with pytest.raises(KeyboardInterrupt):
        study(*base, threads=threads)
    assert next(calls) < 500
    assert threading.active_count() == alive


def test_the_bar_reaches_its_end(base, capsys):
    sh.compare(*base, "gaussian", {"a": sh.Lasso(), "b": sh.Stepwise()}, progress=True, **QUICK)
    assert "100%" in capsys.readouterr().err


def test_many_fits_that_miss_the_tolerance_make_one_short_warning():
    with pytest.warns(sh.ConvergenceWarning, match=r"\d+ fits.*split \d") as caught:
        sh.assess(*problems.simulated("binomial"), "binomial", tol=1e-300, **QUICK)
    assert [warning.filename for warning in caught] == [__file__]
    assert len(str(caught[0].message)) < 300


@pytest.fixture(scope="module")
def compared():
    X, y = problems.simulated("binomial", 90, 40)
    options = {"penalty_factor": {9: 0}, "feature_names": [f"$\\g{j}$" for j in range(40)], **QUICK}
    methods = {
        "$\\net$": sh.ElasticNet(),
        "steps": sh.Stepwise(),
        "relaxed": {"penalty": sh.Lasso(), "relax": True},
    }
    return X, y, options, sh.compare(X, y, "binomial", methods, **options)


def test_a_comparison_is_each_assessment_on_the_same_splits(compared):
    X, y, options, result = compared
    for name, own in [("steps", {"penalty": sh.Stepwise()}), ("relaxed", {"relax": True})]:
        alone = sh.assess(X, y, "binomial", **own, **options)
        assert_array_equal((result.scores[name], result.baseline), (alone.scores, alone.baseline))
        assert_array_equal(result[name].standardized, alone.standardized)
    difference = result.difference("steps", "relaxed")
    assert_array_equal(difference, result["steps"].scores - result["relaxed"].scores)
    row = next(line for line in repr(result).splitlines() if line.startswith("steps - relaxed"))
    assert (
        row.split()[3:]
        == f"{difference.mean():.4g} {sum(difference > 0)} of 4 {sum(difference < 0)} of 4".split()
    )


def test_a_lower_error_beats_the_baseline(base):
    assert "4 of 4" in repr(sh.assess(*base, **QUICK))


def test_the_roc_curve_is_the_mean_of_each_splits(compared):
    _, y, _, result = compared
    net = result["$\\net$"]
    false, true = net.roc()
    curves = [
        roc_curve(y[test], chances)[:2]
        for (_, test), chances in zip(net.splits, net.predictions, strict=True)
    ]
    assert_allclose(true[2::7], np.mean([np.interp(false[2::7], *curve) for curve in curves], axis=0))
    assert (false[0], true[0], false[-1], true[-1]) == (0, 0, 1, 1)
    assert_allclose(np.trapezoid(true, false), net.scores.mean(), atol=2e-3)
    assert_allclose(np.trapezoid(*net.roc(baseline=True)[::-1]), net.baseline.mean(), atol=2e-3)


def test_results_print_pickle_and_become_frames(compared):
    X, _, options, result = compared
    stored = pickle.dumps(result)
    assert X[0].tobytes()[:16] not in stored
    assert repr(pickle.loads(stored)) == repr(result)
    net = result["$\\net$"]
    assert all("not a confidence interval" in repr(each) for each in (result, net))
    features = net.to_frame()
    assert features["frequency"].is_sorted(descending=True)
    assert dict(features["feature", "frequency"].rows()) == dict(
        zip(options["feature_names"], net.frequency, strict=True)
    )
    assert_array_equal(result.to_frame().filter(method="steps")["score"], result.scores["steps"])
    assert result.to_frame("feature").shape == (120, 5)


def test_plots_show_the_numbers(compared):
    result, figure = compared[-1], Figure(layout="constrained")
    scores, roc, frequency, alone = figure.subplots(4)
    dots = [line.get_ydata() for line in result.plot(scores).lines[::2]]
    assert_array_equal(dots, [result.baseline, *result.scores.values()])
    assert_array_equal(result.plot(roc, "roc").lines[1].get_data(), result["steps"].roc())
    bars = [bar.get_width() for bar in result["steps"].plot(frequency, "frequency").patches]
    assert bars == sorted(filter(None, np.delete(result["steps"].frequency, 9)), reverse=True)
    assert_array_equal(result["steps"].plot(alone).lines[2].get_ydata(), result.scores["steps"])
    figure.savefig(io.BytesIO(), format="png")


def test_a_null_result_prints_and_plots(base):
    result = sh.assess(np.ones((40, 2)), base[1], **QUICK)
    assert "0 of 4" in repr(result)
    assert not result.plot(Figure().subplots(), "frequency").patches
    with pytest.raises(sh.InputError, match="binomial"):
        result.roc()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"scheme": "jackknife"}, "scheme"),
        ({"scheme": "leave-group-out"}, "needs fold_groups"),
        ({"scheme": "leave-group-out", "fold_groups": ["a"] * 24 + ["b", "c"] * 8}, "'a' cannot be left out"),
        ({"fold_groups": np.zeros(40)}, "two fold_groups"),
        ({"fold_groups": np.arange(40) < 20}, "No draw"),
        ({"fold_groups": [1, 2]}, "fold_groups"),
        ({"test_share": 0.95}, "too few rows"),
        ({"test_share": 1}, "test_share"),
        ({"repeats": 0}, "repeats"),
        ({"folds": np.arange(40) % 2}, "folds"),
        ({"rule": "best"}, "rule"),
        ({"measure": "r2"}, "measure"),
        ({"seed": -1}, "seed"),
    ],
)
def test_bad_input_is_named(base, options, words):
    with pytest.raises(sh.InputError, match=words):
        sh.assess(base[0], np.arange(40) < 20, "binomial", **QUICK | options)


@pytest.mark.parametrize(
    "penalties",
    [
        {},
        [sh.Lasso()],
        {1: sh.Lasso()},
        {"a": {"relax": True}},
        {"a": "lasso"},
        {"a": {"penalty": sh.Lasso(), "tol": 1}},
    ],
)
def test_compare_needs_named_penalties(base, penalties):
    with pytest.raises(sh.InputError, match="penalt"):
        sh.compare(*base, "gaussian", penalties)
