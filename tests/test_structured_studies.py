"""Studies and two-stage fits with groups, several classes, and tasks that have their own rows."""

import numpy as np
import problems
import pytest
from numpy.testing import assert_allclose

import shrinkpath as sh

SHORT = {"n_lambdas": 6, "min_ratio": 0.2, "tol": 1e-8}
X, y = problems.simulated("gaussian", 90, 20)
CLASSES = np.array(list("abc"))[np.digitize(y, np.quantile(y, [0.3, 0.7]))]
SITES = np.arange(90) % 3
OVERLAP = sh.OverlapGroupLasso([[0, 1], [1, 2, 3], [3, 4], [8, 9, 10]])
cases = pytest.mark.parametrize(
    ("y", "family", "penalty"),
    [(CLASSES, "multinomial", sh.Lasso()), (y, "gaussian", OVERLAP)],
    ids=["multinomial", "overlap"],
)


@cases
def test_assess_equals_the_loop_written_by_hand(y, family, penalty):
    result = sh.assess(X, y, family, penalty, scheme="leave-group-out", fold_groups=SITES, **SHORT)
    frequency = np.zeros(20)
    for score, (train, test) in zip(result.scores, result.splits, strict=True):
        model = sh.cross_validate(X[train], y[train], family, penalty, folds=SITES[train], **SHORT).model()
        assert_allclose(score, model.score(X[test], y[test], result.measure), rtol=1e-5)
        frequency[model.selected] += 1 / 3
    assert_allclose(result.frequency, frequency)


@cases
def test_a_refit_is_the_unpenalized_fit_of_the_selected_columns(y, family, penalty):
    model = sh.cross_validate(X, y, family, penalty, relax=True, folds=3, **SHORT).curves[-1].path[2]
    expected = sh.fit(X[:, model.selected], y, family, lambdas=[0])[0]
    assert_allclose(model.predict(X), expected.predict(X[:, model.selected]), atol=1e-6)
    assert_allclose(model.deviance_ratio, expected.deviance_ratio, rtol=1e-4)


def test_the_candidates_are_the_sets():
    result = sh.stability_selection(X, y, penalty=OVERLAP, pairs=2, false_selections=2, **SHORT)
    assert result.candidates == 4


def test_a_penalty_on_groups_cannot_adapt():
    with pytest.raises(sh.InputError, match=r"adaptive.*OverlapGroupLasso"):
        sh.cross_validate(X, y, penalty=OVERLAP, adaptive=True)


def test_tasks_with_their_own_rows():
    Xs, ys, sites = ([values[:50], values[50:]] for values in (X, y, SITES))
    options = {"penalty": sh.MultiTask(), "fold_groups": sites, **SHORT}
    result = sh.assess(Xs, ys, scheme="leave-group-out", **options)
    assert result.groups == [0, 1, 2]
    spreads = [np.mean((own[at == 0] - own[at > 0].mean()) ** 2) for own, at in zip(ys, sites, strict=True)]
    assert_allclose(result.baseline[0], sum(spreads))

    model = sh.cross_validate(Xs, ys, folds=3, relax=True, **options).curves[-1].path[2]
    alone = [sh.least_squares(own[:, model.selected], target) for own, target in zip(Xs, ys, strict=True)]
    assert_allclose(model.coef[model.selected].T, [each.coef for each in alone], atol=1e-6)
    explained = np.average([each.deviance_ratio for each in alone], weights=[own.var() for own in ys])
    assert_allclose(model.deviance_ratio, explained, rtol=1e-6)

    assert sh.stability_selection(Xs, ys, pairs=2, **options).candidates == 20
