"""Shapes, predictions, cross-validation, files and plots."""

import io
import pickle

import numpy as np
import pytest
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax

import shrinkpath as sh
from structured.cases import GROUPS, KINDS, LINKS, SETS, SHORT, P, assert_same, make, tasks

SPECIES = np.array(["lynx", "ant", "heron"])
SOME = [
    *(("binomial", penalty) for penalty in KINDS),
    ("responses", "multi-task"),
    ("responses", "overlap"),
    ("multinomial", "lasso"),
    ("multinomial", "group"),
]
some = pytest.mark.parametrize(("family", "penalty"), SOME)


@pytest.fixture
def ax():
    """Drawn when the test ends, which is when most faults in a plot show."""
    figure = Figure(figsize=(4, 3), dpi=50)
    yield figure.subplots()
    figure.savefig(io.BytesIO(), format="png")


def test_multinomial_predictions():
    case = make("multinomial", "multi-task", "offset")
    X, offset, path = case.X, case.options["offset"], case.but(y=SPECIES[case.y]).tight()
    assert path.classes.tolist() == sorted(SPECIES)
    assert (path.coef.shape, path.intercept.shape, path.predict(X, offset=0).shape) == (
        (8, P, 3),
        (8, 3),
        (50, 8, 3),
    )
    assert path.predict(X, kind="class", offset=0).shape == (50, 8)
    model = path[5]
    eta = model.intercept + X @ model.coef + offset
    assert_allclose(model.predict(X, kind="link", offset=offset), eta, atol=1e-12)
    assert_allclose(model.predict(X, offset=offset), softmax(eta, axis=1))
    assert_array_equal(model.predict(X, kind="class", offset=offset), path.classes[eta.argmax(axis=1)])
    assert model.predict(X[:1], offset=0).shape == (1, 3)
    assert_allclose(model.predict(1e6 * X, offset=0).sum(axis=1), 1)


def test_the_names_of_classes_only_order_them():
    case = make("multinomial", "group")
    renamed = case.but(y=SPECIES[case.y]).tight()
    assert_allclose(renamed.coef, case.tight().coef[..., np.argsort(SPECIES)], atol=1e-5)


def test_multinomial_scores_and_deviance_ratio():
    case = make("multinomial", "net", "weights")
    weights, path = case.options["weights"], case.tight()
    deviance = 2 * np.array([case.problem.loss(model.intercept, model.coef) for model in path])
    assert_allclose(path.deviance_ratio, 1 - deviance / deviance[0], atol=1e-8)
    assert_allclose(path[0].predict(case.X)[0], np.bincount(case.y, weights) / weights.sum())
    assert_allclose(path[4].score(case.X, case.y, weights=weights), deviance[4], rtol=1e-5)
    wrong = path[4].predict(case.X, kind="class") != case.y
    assert_allclose(path[4].score(case.X, case.y, measure="error"), wrong.mean())


def test_predictions_for_tasks_with_their_own_rows():
    case = tasks("poisson")
    path = case.tight()
    model = path[5]
    assert (path.coef.shape, path.intercept.shape) == ((8, P, 3), (8, 3))
    assert_allclose(model.predict(case.X[0]), np.exp(model.intercept + case.X[0] @ model.coef))
    each = model.predict(case.X, kind="link")
    assert isinstance(each, list)
    for k, (X, eta) in enumerate(zip(case.X, each, strict=True)):
        assert_allclose(eta, model.intercept[k] + X @ model.coef[:, k], atol=1e-12)


def by_hand(case, folds, lambdas):
    """Mean and standard error of the held-out deviance, from fits that see only their training rows."""
    scores, totals = [], []
    for fold in np.unique(folds):
        train, test = (
            case.but(
                X=case.X[rows],
                y=case.y[rows],
                **{name: case.options[name][rows] for name in ("weights", "offset")},
            )
            for rows in (folds != fold, folds == fold)
        )
        held_out = test.but(penalty=lambda m: m.Lasso()).problem
        scores.append(
            [2 * held_out.loss(model.intercept, model.coef) for model in train.tight(lambdas=lambdas)]
        )
        totals.append(test.options["weights"].sum())
    mean = np.average(scores, axis=0, weights=totals)
    return mean, np.sqrt(np.average((scores - mean) ** 2, axis=0, weights=totals) / (len(totals) - 1))


@pytest.mark.parametrize(
    ("family", "penalty"),
    [*SOME, pytest.param("gaussian", lambda m: m.Network(LINKS, signed=True), id="signed")],
)
def test_cross_validation_equals_refitting_each_fold(family, penalty):
    case, folds = make(family, penalty, "weights+offset+factors", n=90), np.arange(90) % 3
    cv = case.cross_validate(folds=folds, tol=1e-8, n_lambdas=5, min_ratio=0.1)
    mean, se = by_hand(case, folds, cv.lambdas)
    assert_allclose(cv.mean, mean, rtol=1e-5)
    assert_allclose(cv.se, se, rtol=1e-4)
    assert_same(cv.path, case.tight(lambdas=cv.lambdas))


def test_a_group_that_is_constant_in_one_training_set():
    case, folds = make("gaussian", "group", "weights+offset"), np.arange(50) % 3
    case = case.but(X=np.where((folds[:, None] > 0) & (np.array(GROUPS) == "a"), 0.1, case.X))
    cv = case.cross_validate(folds=folds, tol=1e-8, **SHORT)
    assert_allclose(cv.mean, by_hand(case, folds, cv.lambdas)[0], rtol=1e-5)


def test_folds_are_stratified_by_class():
    case = make("multinomial", "multi-task", n=90)
    cv = case.cross_validate(folds=4, measure="error", **SHORT)
    assert all(np.ptp(np.bincount(cv.folds[case.y == k], minlength=4)) <= 1 for k in range(3))
    assert 0 < cv.mean.min() < cv.mean[0] < 1


def test_folds_are_dealt_within_each_task():
    case = tasks("gaussian")
    cv = case.cross_validate(folds=5, **SHORT)
    for folds in np.split(np.hstack(cv.folds), np.cumsum([len(y) for y in case.y])[:-1]):
        assert np.ptp(np.bincount(folds, minlength=5)) <= 1
    assert cv.mean.min() < 0.7 * cv.mean[0]
    assert cv.model().coef.shape == (P, 3)


def test_penalties_of_several_kinds_are_tuned_together():
    case = make("gaussian", "lasso")
    penalties = [sh.Lasso(), sh.GroupLasso(GROUPS), sh.OverlapGroupLasso(SETS), sh.Network(LINKS)]
    alone = [sh.cross_validate(case.X, case.y, "gaussian", each, folds=3, **SHORT) for each in penalties]
    cv = sh.cross_validate(case.X, case.y, "gaussian", penalties, folds=3, **SHORT)
    best = np.argmin([each.mean.min() for each in alone])
    assert type(cv.penalty) is type(penalties[best])
    assert_allclose(cv.mean, alone[best].mean)
    assert type(cv.penalty).__name__ in str(cv)


@pytest.mark.parametrize("penalty", ["overlap", "multi-task"])
def test_threads_do_not_change_the_result(penalty):
    case = make("multinomial", penalty, p=300)
    one, many = (case.cross_validate(folds=3, threads=threads, **SHORT) for threads in (1, 3))
    assert_allclose(many.mean, one.mean, rtol=1e-9)


def assert_survives(result, X, file):
    result.save(file)
    for copy in (sh.load(file), pickle.loads(pickle.dumps(result))):
        assert str(copy) == str(result)
        assert_array_equal(copy.coef, result.coef)
        assert_array_equal(copy.violation, result.violation)
        assert_array_equal(copy.classes, result.classes)
        assert_array_equal(copy.predict(X), result.predict(X))
        before, after = (list(each) if isinstance(each, sh.Path) else [each] for each in (result, copy))
        assert [model.selected_groups for model in after] == [model.selected_groups for model in before]


@pytest.mark.parametrize(
    ("family", "penalty"),
    [
        *SOME,
        ("gaussian", "cap-inf"),
        pytest.param(
            "gaussian", lambda m: m.GroupLasso(np.arange(P) // 2, [np.inf, 0, 1, 1, 1, 1]), id="numbers"
        ),
        pytest.param(
            "gaussian", lambda m: m.OverlapGroupLasso({"β": ["x0", "x1", "?"], "b": ["x1", "x3"]}), id="names"
        ),
    ],
)
def test_results_survive_saving_and_pickling(family, penalty, tmp_path):
    case = make(family, penalty)
    path = case.tight(feature_names=[f"x{j}" for j in range(P)])
    for result in (path, path[0], path[4]):
        assert_survives(result, case.X, tmp_path / "result.npz")
    with pytest.raises(sh.InputError, match="training data"):
        pickle.loads(pickle.dumps(path)).at(0.9 * path.lambdas[0])


def test_tasks_survive_saving_and_pickling(tmp_path):
    case = tasks("binomial")
    assert_survives(case.tight(), case.X[0], tmp_path / "path.npz")


@pytest.mark.parametrize("penalty", KINDS)
def test_a_penalty_pickles_and_serves_more_than_one_fit(penalty):
    case, other = make("gaussian", penalty, "factors"), make("binomial", penalty, seed=1)
    used = case.penalty(sh)
    other.but(penalty=lambda m: used).tight()
    assert_same(case.but(penalty=lambda m: used).tight(), case.tight())
    assert_same(case.but(penalty=lambda m: pickle.loads(pickle.dumps(used))).tight(), case.tight())


def test_a_large_structure_prints_briefly():
    chain = np.column_stack([np.arange(4999), np.arange(1, 5000)])
    for kind, structure in [
        *((kind, np.arange(5000) // 2) for kind in (sh.GroupLasso, sh.SparseGroupLasso)),
        *((kind, chain.tolist()) for kind in (sh.OverlapGroupLasso, sh.CAP, sh.GraphLasso, sh.Network)),
        (sh.TreeLasso, np.arange(5000) // 2 - 1),
    ]:
        assert kind.__name__ in str(kind(structure))
        assert len(str(kind(structure))) < 200


@some
def test_tables_and_plots(family, penalty, ax):
    path = make(family, penalty).tight()
    assert len(path.to_frame()) == len(path)
    assert len(path[0].to_frame()) == 0
    assert_allclose(sorted(path[4].to_frame()["coefficient"]), sorted(path.coef[4][path.coef[4] != 0]))
    assert path.plot(ax) is ax
    assert path[4].plot(ax.figure.add_subplot()).patches


def test_a_paths_lines_are_coloured_by_group(base, ax):
    X, y = base
    path = sh.fit(X, y, penalty=sh.GroupLasso(list("cacba")), n_lambdas=20)
    ends = {line.get_ydata()[-1]: to_hex(line.get_color()) for line in path.plot(ax).lines}
    colours = [ends[min(ends, key=lambda end: abs(end - b))] for b in path.coef[-1] * X.std(axis=0)]
    assert (colours[0], colours[1]) == (colours[2], colours[4])
    assert len(set(colours)) == 3
