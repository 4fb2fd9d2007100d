"""A few groups cannot be stratified, and must still score chance on noise."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.model_selection import GroupShuffleSplit, LeaveOneGroupOut

import shrinkpath as sh

NULL = {"lambdas": [10.0]}


def donors(count, classes=2, cells=40, seed=0):
    who = np.arange(count).repeat(cells)
    return np.random.default_rng(seed).standard_normal((len(who), 20)), who % classes, who


@pytest.mark.parametrize("folds", [10, LeaveOneGroupOut()], ids=["drawn", "splitter"])
@pytest.mark.parametrize(("family", "classes"), [("binomial", 2), ("multinomial", 3)])
def test_the_intercept_alone_scores_chance(family, classes, folds):
    X, y, who = donors(3 * classes, classes)
    for measure, chance in {"deviance": 2 * np.log(classes), "error": 1 - 1 / classes}.items():
        cv = sh.cross_validate(X, y, family, folds=folds, fold_groups=who, measure=measure, **NULL)
        assert_allclose(cv.mean, chance)
        assert "corrected to the shares of all rows" in repr(cv)


def test_each_task_has_its_own_weighted_shares(rng):
    X, y, who = donors(8)
    ys, weights = [y, who < 3], rng.uniform(1, 3, (2, len(y)))
    cv = sh.cross_validate([X, X + 1], ys, "binomial", fold_groups=[who, who + 8], weights=[*weights], **NULL)
    shares = np.average(ys, axis=1, weights=weights)
    assert_allclose(cv.out_of_fold(), np.log(shares / (1 - shares)).repeat(len(y)))


def test_the_error_rate_is_chance_all_along_the_path():
    """Uncorrected, it falls from 1 to 0.7 as noise enters, and the last lambda wins."""
    curves = []
    for seed in range(20):
        X, y, who = donors(8, seed=seed)
        options = {"measure": "error", "n_lambdas": 6, "min_ratio": 0.01}
        curves.append(sh.cross_validate(X, y, "binomial", fold_groups=who, **options).mean)
    assert_allclose(np.mean(curves, axis=0), 0.5, atol=0.05)


def test_a_real_effect_is_scored_as_new_donors_would_score_it():
    (X, y, who), (new, labels, _) = donors(8, cells=200), donors(8, cells=2000, seed=1)
    X[:, 0] += y
    new[:, 0] += labels
    cv = sh.cross_validate(X, y, "binomial", fold_groups=who, n_lambdas=20)
    assert_allclose(cv.mean.min(), cv.model().score(new, labels), atol=0.06)


def test_other_folds_are_left_as_they_are():
    X, y, who = donors(8)
    assert_allclose(sh.cross_validate(X, y, "binomial", folds=who, **NULL).mean, -2 * np.log(3 / 7))
    single = GroupShuffleSplit(1, test_size=1, random_state=0)
    cv = sh.cross_validate(X, y, "binomial", folds=single, fold_groups=who, **NULL)
    assert_allclose(cv.mean, -2 * np.log(3 / 7))
    X, y, who = donors(29, cells=3)
    assert not sh.cross_validate(X, y, "binomial", fold_groups=who, **NULL).notes


def test_leaving_out_donors_scores_chance_and_sites_keep_their_own_shares():
    X, y, who = donors(9, classes=3)
    study = sh.assess(X, y, "multinomial", scheme="leave-group-out", fold_groups=who, **NULL)
    assert_allclose([study.score, study.baseline_score], 2 / 3)
    site, y = np.arange(360) // 120, np.r_[np.arange(120) < 100, np.arange(240) % 4 == 0]
    study = sh.assess(X, y, "binomial", scheme="leave-group-out", fold_groups=site, **NULL)
    assert_allclose(study.predictions[0], 0.25)
