"""Folds, curves and the choice of lambda."""

import pickle
import re

import numpy as np
import oracle
import problems
import pytest
import scipy.sparse as sp
from checks import TIGHT, assert_same_fit, assert_same_path, penalty
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import (
    GroupKFold,
    KFold,
    PredefinedSplit,
    RepeatedKFold,
    ShuffleSplit,
    StratifiedKFold,
)

import shrinkpath as sh

families = pytest.mark.parametrize("family", problems.FAMILIES)


def run(X, y, family="gaussian", l1_ratio=1, **options):
    grid = {} if "lambdas" in options else {"n_lambdas": 8, "min_ratio": 0.02}
    return sh.cross_validate(X, y, family, penalty(l1_ratio), **grid | options)


def partition(folds):
    return {tuple(np.flatnonzero(np.asarray(folds) == fold)) for fold in np.unique(folds)}


def assert_same_curve(actual, expected):
    for name in ["lambdas", "mean", "se", "lambda_min", "lambda_1se"]:
        assert_allclose(getattr(actual, name), getattr(expected, name), rtol=1e-6, err_msg=name)


def assert_equals_refitting(cv, X, y, family="gaussian", l1_ratio=1, **options):
    """The curve is that of separate fits, each given nothing but its training rows."""
    eta = np.empty((len(y), len(cv.lambdas)))
    for fold in np.unique(cv.folds):
        train = cv.folds != fold
        own = options | {name: options[name][train] for name in ("weights", "offset") if name in options}
        path = sh.fit(X[train], y[train], family, penalty(l1_ratio), lambdas=cv.lambdas, tol=TIGHT, **own)
        eta[~train] = path.predict(X, kind="link", offset=options.get("offset"))[~train]
    mean, se = oracle.curve(family, "deviance", y, eta, cv.folds, options.get("weights"))
    assert_allclose(cv.mean, mean, rtol=1e-6)
    assert_allclose(cv.se, se, rtol=1e-5)


@families
@pytest.mark.parametrize("container", [np.asarray, sp.csr_array], ids=["dense", "sparse"])
@pytest.mark.parametrize("names", ["", "weights offset factors bounds", "unscaled origin"])
@pytest.mark.parametrize("p", [8, 150])
@pytest.mark.parametrize("l1_ratio", [1, 0.5, 0])
def test_the_curve_equals_refitting_each_fold(family, l1_ratio, p, names, container):
    X, y = problems.simulated(family, 62, p, filled=0.7)
    options = problems.options(names.split(), 62, p)
    cv = run(container(X), y, family, l1_ratio, folds=4, tol=TIGHT, **options)
    assert_equals_refitting(cv, X, y, family, l1_ratio, **options)


@pytest.mark.parametrize("container", [np.asarray, sp.csr_array], ids=["dense", "sparse"])
@pytest.mark.parametrize("p", [8, 150])
@pytest.mark.parametrize("l1_ratio", [1, 0])
def test_held_out_rows_do_not_reach_the_scaling(l1_ratio, p, container):
    X, y = problems.simulated("gaussian", 60, p)
    folds = np.arange(60) % 3
    X[:, 0] = np.where(folds == 0, y, 0.1)  # constant in one training set
    X[1, 1] = 1e7  # nearly all of this column's variance is in one row
    cv = run(container(X), y, "gaussian", l1_ratio, folds=folds, tol=1e-8)
    assert_equals_refitting(cv, X, y, "gaussian", l1_ratio)


@families
def test_the_path_and_both_rules(family):
    X, y = problems.simulated(family, 80, 40)
    cv = sh.cross_validate(X, y, family, sh.Lasso(), n_lambdas=30, tol=1e-8)
    assert_same_path(cv.path, sh.fit(X, y, family, n_lambdas=30, tol=1e-8), atol=1e-5)
    assert_array_equal(cv.lambdas, cv.path.lambdas)
    assert len(partition(cv.folds)) == 10
    best = cv.mean.argmin()
    sparsest = np.argmax(cv.mean <= cv.mean[best] + cv.se[best])
    assert sparsest < best
    assert (cv.lambda_min, cv.lambda_1se) == (cv.lambdas[best], cv.lambdas[sparsest])
    assert_same_fit(cv.model(), cv.path[best], atol=0)
    assert_same_fit(cv.model(rule="1se"), cv.path[sparsest], atol=0)
    assert cv.path.at(0.0123).lam == 0.0123


def test_folds_are_solved_on_the_whole_of_a_grid_cut_by_max_features():
    X, y = problems.simulated("gaussian", 60, 100)
    cv = run(X, y, folds=5, n_lambdas=40, max_features=6, tol=TIGHT)
    assert len(cv.lambdas) < 40
    assert_equals_refitting(cv, X, y)


def test_the_summary_shows_both_rules_and_a_minimum_at_the_end(base):
    falling = repr(run(*base, lambdas=[2, 1.5, 1]))
    inside = repr(run(*problems.simulated("gaussian", 60, 50), min_ratio=1e-3))
    assert "min" in inside
    assert re.search(r"(?i)1.?se|standard.error", inside)
    assert re.search(r"\bend\b", falling)
    assert not re.search(r"\bend\b", inside)


@families
def test_integer_weights_equal_rows_repeated_within_their_folds(family, rng):
    X, y = problems.simulated(family)
    counts, offset, folds = rng.integers(0, 4, 60), 0.3 * rng.standard_normal(60), np.arange(60) % 4
    rows = np.repeat(np.arange(60), counts)
    repeated = run(X[rows], y[rows], family, offset=offset[rows], folds=folds[rows], tol=TIGHT)
    for weights in (counts, 10 * counts):
        assert_same_curve(run(X, y, family, weights=weights, offset=offset, folds=folds, tol=TIGHT), repeated)


def test_counted_folds_are_even_and_follow_the_seed(base):
    first, again, other = (run(*base, folds=7, seed=seed).folds for seed in (1, 1, 2))
    assert sorted(np.unique(first, return_counts=True)[1]) == [5, 5, 6, 6, 6, 6, 6]
    assert_array_equal(first, again)
    assert partition(first) != partition(other)
    assert_array_equal(run(*base).folds, run(*base, seed=0).folds)


@pytest.mark.parametrize("seed", range(3))
def test_counted_folds_are_stratified_by_class(seed):
    X, y = problems.simulated()[0], np.where(np.arange(60) < 12, "rare", "common")
    folds = run(X, y, "binomial", folds=5, seed=seed).folds
    for label in ("rare", "common"):
        counts = [np.sum(y[folds == fold] == label) for fold in np.unique(folds)]
        assert len(counts) == 5
        assert max(counts) - min(counts) <= 1


@pytest.mark.parametrize("family", ["gaussian", "binomial"])
def test_groups_stay_together(family, rng):
    X, y = problems.simulated(family)
    groups = np.array([f"site {g}" for g in rng.integers(0, 14, 60)])
    folds = run(X, y, family, folds=4, fold_groups=groups).folds
    assert len(partition(folds)) == 4
    assert all(len(set(folds[groups == group])) == 1 for group in groups)


def test_groups_of_one_class_are_spread_over_the_folds():
    X, groups = problems.simulated()[0], np.arange(60) // 3
    y = groups % 4 == 0
    assert len(set(run(X, y, "binomial", folds=5, fold_groups=groups).folds[y])) == 5


@pytest.mark.parametrize("labels", [["north", "east", "south"], [10, -3, 7]])
def test_a_fold_label_per_row(base, labels):
    numbers = np.arange(40) % 3
    cv = run(*base, folds=[labels[k] for k in numbers])
    assert partition(cv.folds) == partition(numbers)
    assert_same_curve(cv, run(*base, folds=numbers))


@pytest.mark.parametrize(
    ("splitter", "groups"),
    [
        (KFold(4, shuffle=True, random_state=0), None),
        (StratifiedKFold(3), None),
        (GroupKFold(3), np.arange(60) // 5),
    ],
)
def test_a_scikit_learn_splitter(splitter, groups):
    X, y = problems.simulated("binomial")
    cv = run(X, y, "binomial", folds=splitter, fold_groups=groups, tol=TIGHT)
    assert partition(cv.folds) == {tuple(test) for _, test in splitter.split(X, y, groups)}
    assert_equals_refitting(cv, X, y, "binomial")


def test_with_fewer_groups_than_folds_each_is_a_fold(base):
    groups = np.arange(40) % 8 // 3
    cv = run(*base, fold_groups=groups)
    assert (cv.n_folds, partition(cv.folds)) == (3, partition(groups))
    with pytest.raises(sh.InputError, match="two fold_groups"):
        run(*base, fold_groups=np.zeros(40))


def test_thousands_of_groups_make_even_stratified_folds(rng):
    groups = rng.integers(0, 4000, 8000)
    y = groups % 5 == 0
    folds = run(rng.standard_normal((8000, 2)), y, "binomial", fold_groups=groups).folds
    assert len(set(zip(groups, folds, strict=True))) == len(set(groups))
    assert_allclose(np.bincount(folds), 800, rtol=0.02)
    assert_allclose(np.bincount(folds, y), y.sum() / 10, rtol=0.05)


@pytest.mark.parametrize("count", [1, 3])
@pytest.mark.parametrize("kind", [int, float])
def test_a_label_of_minus_one_is_never_tested_on(base, count, kind):
    labels = np.where(np.arange(40) < 15, np.arange(40) % count, -1)
    cv = run(*base, folds=labels.astype(kind))
    assert cv.n_folds == count
    assert_array_equal(cv.folds, labels)
    assert_array_equal(np.isnan(cv.out_of_fold()), labels < 0)
    assert_same_curve(cv, run(*base, folds=PredefinedSplit(labels)))


@pytest.mark.parametrize("label", [-1, 0])
def test_one_label_for_all_rows_is_no_split(base, label):
    with pytest.raises(sh.InputError, match="both sides"):
        run(*base, folds=np.full(40, label))


@pytest.mark.parametrize("by_task", [False, True])
def test_the_folds_of_a_result_can_be_given_back(base, by_task):
    data = [[each[:25], each[25:]] for each in base] if by_task else base
    for folds in (4, np.arange(40) % 4 - 1):
        cv = run(*data, folds=folds)
        again = run(*data, folds=cv.folds)
        assert_array_equal(again.folds, cv.folds)
        assert_same_curve(again, cv)


def test_a_single_split_takes_its_error_from_the_validation_rows():
    X, y = problems.simulated(n=150, p=40)
    validation = np.arange(150) % 3 == 0
    cv = run(X, y, folds=np.where(validation, 0, -1), n_lambdas=30, tol=TIGHT)
    path = sh.fit(X[~validation], y[~validation], lambdas=cv.lambdas, tol=TIGHT)
    losses = (y[validation, None] - path.predict(X[validation])) ** 2
    assert_allclose([cv.mean, cv.se], [losses.mean(axis=0), losses.std(axis=0, ddof=1) / 50**0.5], rtol=1e-6)
    assert cv.lambda_1se > cv.lambda_min
    assert repr(cv).startswith("Single-split")
    assert cv.plot(Figure().subplots()).collections

    twice = np.repeat(np.arange(150), 2)  # a subject's second row adds no evidence
    doubled = run(X[twice], y[twice], folds=cv.folds[twice], fold_groups=twice, lambdas=cv.lambdas, tol=TIGHT)
    assert_allclose(doubled.se, cv.se, rtol=1e-5)


@pytest.mark.parametrize(
    ("family", "measure"), [("binomial", "auc"), ("cox", "concordance"), ("cox", "deviance")]
)
def test_the_error_of_a_single_split_is_the_spread_over_validation_samples(family, measure):
    """As in stratified folds, the count of each class, or of events, is taken as fixed."""
    X, y, _ = sh.simulate(12_000, 3, 2, family=family)
    flags = (y.event if family == "cox" else y > 0)[100:]
    tested = np.hstack([100 + np.flatnonzero(flags == flag)[: 40 * 75].reshape(40, 75) for flag in (0, 1)])
    options = {"folds": np.repeat([-1, 0], [100, 150]), "lambdas": [0.02], "measure": measure}
    samples = (np.r_[:100, rows] for rows in tested)
    means, errors = np.array(
        [(cv.mean, cv.se) for cv in (run(X[r], y[r], family, **options) for r in samples)]
    ).T[0]
    assert 2 / 3 < errors.mean() / means.std(ddof=1) < 3 / 2


@pytest.mark.parametrize(
    "splitter",
    [
        RepeatedKFold(n_splits=5, n_repeats=20, random_state=0),
        ShuffleSplit(100, test_size=0.2, random_state=0),
    ],
)
def test_testing_rows_again_does_not_shrink_the_error(splitter):
    X, y = problems.simulated(n=100)
    cv = run(X, y, folds=splitter, lambdas=[100])
    assert_allclose(cv.se, np.std((y - y.mean()) ** 2, ddof=1) / 100**0.5, rtol=0.2)


def test_a_fold_with_one_class_has_no_part_in_the_auc():
    X, y = problems.simulated("binomial")
    groups = np.where((np.arange(60) > 45) & (y == 1), 3, np.arange(60) % 3)
    cv = run(X, y, "binomial", fold_groups=groups, measure="auc")
    areas = [roc_auc_score(y[groups == k], cv.out_of_fold()[groups == k]) for k in range(3)]
    assert_allclose(cv.mean[cv.index()], np.average(areas, weights=np.bincount(groups)[:3]))
    assert np.isfinite(cv.se).all()
    assert "3 of 4 folds" in repr(cv)


def test_one_row_a_fold(base):
    assert_equals_refitting(run(*base, folds=40, tol=TIGHT), *base)


def test_auc_with_one_row_a_fold_is_refused(base):
    with pytest.raises(sh.InputError, match=r"(?is)(?=.*auc)(?=.*fold)"):
        run(base[0], base[1] > 0, "binomial", folds=40, measure="auc")


@pytest.mark.parametrize(("measure", "best"), [("deviance", np.min), ("auc", np.max)])
@pytest.mark.parametrize("ratios", [(0, 0.3, 1), (1, 0, 0.3), (0.3, 1, 0)])
def test_a_list_of_penalties_is_tuned_on_the_same_folds(ratios, measure, best):
    X, y = problems.simulated("binomial", 100, 60)
    options = {"folds": 4, "measure": measure, "n_lambdas": 12, "min_ratio": 0.02, "tol": TIGHT}
    penalties = [penalty(ratio) for ratio in ratios]
    alone = [sh.cross_validate(X, y, "binomial", one, **options) for one in penalties]
    scores = [best(cv.mean) for cv in alone]
    winner = scores.index(best(scores))
    cv = sh.cross_validate(X, y, "binomial", penalties, **options)
    assert cv.penalty == penalties[winner]
    assert_same_curve(cv, alone[winner])
    assert_same_path(cv.path, alone[winner].path)


@families
@pytest.mark.parametrize("shape", [(300, 20), (100, 2000)])
def test_the_result_does_not_depend_on_threads(family, shape):
    X, y = problems.simulated(family, *shape)
    one, *others = (run(X, y, family, 0.8, folds=5, threads=threads) for threads in (1, 2, 5))
    for other in others:
        assert_array_equal(other.mean, one.mean)
        assert_array_equal(other.se, one.se)
        assert_array_equal(other.path.coef, one.path.coef)


@pytest.mark.parametrize("seed", [{}, {"seed": 3}])
def test_numpys_global_generator_is_untouched(seed):
    before = pickle.dumps(np.random.get_state())  # noqa: NPY002
    X, y, _ = sh.simulate(40, 60, family="binomial", **seed)
    run(X, y, "binomial", folds=3, **seed)
    assert pickle.dumps(np.random.get_state()) == before  # noqa: NPY002


@pytest.mark.parametrize("threads", [1, 2])
def test_a_fold_that_does_not_converge_is_reported(threads):
    with pytest.warns(sh.ConvergenceWarning) as caught:
        cv = run(*problems.simulated("binomial"), "binomial", folds=3, tol=1e-300, threads=threads)
    assert sum("fold" in str(warning.message) for warning in caught) == 1
    assert np.isfinite(cv.mean).all()


def test_a_constant_response(base):
    cv = sh.cross_validate(base[0], np.full(40, 0.1), "gaussian", sh.Lasso())
    assert_allclose(cv.mean, 0, atol=1e-25)
    assert not cv.model().coef.any()


@pytest.mark.parametrize("family", ["gaussian", "poisson"])
def test_a_response_that_is_constant_in_one_training_set(base, family):
    X, y = base[0], np.where(np.arange(40) == 0, 5.0, 1.0)
    assert_equals_refitting(run(X, y, family, folds=5, tol=TIGHT), X, y, family)


def test_constant_columns_and_a_single_column(base):
    for X in (np.ones((40, 3)), base[0][:, :1]):
        assert_equals_refitting(run(X, base[1], folds=5, tol=TIGHT), X, base[1])


def test_two_rows_in_two_folds():
    assert_allclose(run([[0.0], [1.0]], [1.0, 3.0], folds=2).mean, 4)


@pytest.mark.parametrize("measure", ["deviance", "error", "auc"])
@pytest.mark.parametrize("positives", [2, 1])
def test_a_very_rare_class_is_scored_or_named(base, positives, measure):
    y = np.where(np.arange(40) < positives, "relapse", "none")
    try:
        cv = run(base[0], y, "binomial", folds=5, measure=measure)
    except sh.InputError as error:
        assert "relapse" in str(error)  # noqa: PT017
    else:
        assert np.isfinite([cv.mean, cv.se]).all()


@pytest.mark.parametrize("container", [list, iter])
def test_pairs_of_rows_are_folds(base, container):
    labels = np.arange(40) % 3
    pairs = [(np.flatnonzero(labels != k), np.flatnonzero(labels == k).tolist()) for k in range(3)]
    assert_same_curve(run(*base, folds=container(pairs)), run(*base, folds=labels))
    with pytest.raises(sh.InputError, match="folds must give pairs"):
        run(*base, folds=container([([0, 1], [40]), *pairs]))


def test_a_row_on_both_sides_of_a_fold_is_refused(base):
    with pytest.raises(sh.InputError, match=r"row 20 in both .* fold 1"):
        run(*base, folds=[(range(20), range(20, 40)), (range(20, 40), range(21))])
