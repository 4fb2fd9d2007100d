"""An unpenalized categorical column with a level that lacks an outcome."""

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit, softmax

import shrinkpath as sh

N = 120
RANDOM = np.random.default_rng(0)
GENES, SITE = RANDOM.standard_normal((N, 4)), np.resize(["a", "b", "c", "d"], N)
SIGNAL = GENES[:, 0] + RANDOM.logistic(size=N)
FREE = {"penalty_factor": {"site": 0}, "lambdas": [0.1, 0.02], "tol": 1e-9}
RESPONSES = {
    "binomial": lambda lone: (SIGNAL > 0) | lone,
    "poisson": lambda lone: np.floor(3 * expit(SIGNAL)) * ~lone,
    "cox": lambda lone: sh.Survival(np.exp(-SIGNAL), ~lone),
    "multinomial": lambda lone: np.digitize(SIGNAL, [-1, 1]) * ~lone,
}


def frame(genes=GENES, site=SITE):
    return pl.DataFrame(genes, orient="row").with_columns(site=site)


@pytest.mark.parametrize("level", ["a", "c"])
@pytest.mark.parametrize("family", RESPONSES)
def test_the_fit_is_that_without_the_level_s_rows(family, level):
    lone = level == SITE
    X, y = frame(GENES + 5 * lone[:, None]), RESPONSES[family](lone)
    path, without = sh.fit(X, y, family, **FREE), sh.fit(X.filter(~lone), y[~lone], family, **FREE)
    assert_allclose(np.delete(path.coef, 4 + "abcd".index(level), axis=1), without.coef, atol=1e-6)
    (note,) = path[0].notes
    assert f"'site' is '{level}'" in note
    assert "these 30 are left out" in note
    others = [without.predict(X.with_columns(site=pl.lit(each)), "link") for each in set("abcd") - {level}]
    assert_allclose(path.predict(X, "link")[lone], np.mean(others, axis=0)[lone], atol=1e-5)


@pytest.mark.parametrize("level", ["a", "b"])
def test_either_of_two_levels(level):
    site = np.where(SITE == "a", "a", "b")
    lone = site == level
    path = sh.fit(frame(site=site), (SIGNAL > 0) | lone, "binomial", **FREE)
    without = sh.fit(GENES[~lone], SIGNAL[~lone] > 0, "binomial", lambdas=FREE["lambdas"], tol=1e-9)
    assert_allclose(path.predict(frame(site=site)), without.predict(GENES), atol=1e-7)


def test_leaving_one_level_out_may_leave_another_with_one_class():
    batch = np.where((SITE == "a") | ((SITE == "b") & (SIGNAL < 0)), "early", "late")
    options = FREE | {"penalty_factor": {"site": 0, "batch": 0}}
    path = sh.fit(frame().with_columns(batch=batch), (SIGNAL > 0) | (SITE == "a"), "binomial", **options)
    assert "'site' is 'a', 'b'" in path.notes[0]
    assert "'batch' is 'early'" in path.notes[1]
    assert abs(path.coef).max() < 3


def test_every_way_of_tuning_takes_it():
    X, y = frame(), RESPONSES["binomial"](SITE == "a")
    free = {"penalty_factor": {"site": 0}}
    for cv in (
        sh.cross_validate(X, y, "binomial", folds=3, relax=True, n_lambdas=5, **free),
        sh.cross_validate(X, y, "binomial", sh.Stepwise(), folds=3, **free),
        sh.leave_one_out(X, y, "binomial", n_lambdas=5, **free),
    ):
        assert "column_0" in cv.model().needed_columns
        assert cv.model().notes


def test_a_level_that_lacks_one_of_three_classes_still_tells_the_others_apart():
    y = np.digitize(SIGNAL, [-1, 1]).clip(SITE == "a")
    model = sh.fit(frame(), y, "multinomial", **FREE)[-1]
    chances = model.predict(frame())
    residuals = np.eye(3)[y] - softmax(model.predict(frame(), "link"), axis=1)
    assert "Some class is absent where the unpenalized column 'site' is 'a'" in model.notes[0]
    assert chances[SITE == "a", 0].max() < 1e-6
    assert_allclose((SITE[:, None] == list("abcd")).T @ residuals, 0, atol=1e-6)
    assert abs((GENES / GENES.std(axis=0)).T @ residuals / N).max() == pytest.approx(0.02)


def test_a_penalized_level_keeps_its_rows():
    path = sh.fit(frame(), RESPONSES["binomial"](SITE == "a"), "binomial", lambdas=[0.02])
    assert not path.notes
    assert path.coef[0, 4] > 1


def test_what_leaves_nothing_to_fit_or_is_numeric_is_refused():
    with pytest.raises(sh.InputError, match="column 'site' separates y"):
        sh.fit(frame(), SITE < "c", "binomial", **FREE)
    with pytest.raises(sh.InputError, match="column 'site' separates y"):
        sh.fit(frame(site=1.0 * (SITE == "a")), RESPONSES["binomial"](SITE == "a"), "binomial", **FREE)
