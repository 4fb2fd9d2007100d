"""What the guide says of its examples, which run here under its own seed and others."""

import matplotlib.pyplot as plt
import numpy as np
import pytest
from illustrate import DOCS, run
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from problems import real

import shrinkpath as sh

SECTIONS = dict(part.split("\n", 1) for part in (DOCS / "guide.md").read_text("utf-8").split("\n## "))


@pytest.fixture(params=range(4))
def example(request, tmp_path, monkeypatch):
    """Runs one section on its own, and returns the values of the variables named."""
    monkeypatch.setattr(Figure, "savefig", lambda *_: None)

    def values(title, variables):
        names = run(SECTIONS[title], tmp_path, np=np, plt=plt, sh=sh, seed=request.param)
        return [names[name] for name in variables.split()]

    return values


def entry(path):
    """The position on the path where each column is first non-zero."""
    return np.vstack([path.coef != 0, np.ones(path.coef.shape[1], bool)]).argmax(axis=0)


def explaining(path, share):
    return path[np.flatnonzero(path.deviance_ratio >= share)[0]]


def assert_more_and_smaller(lasso, net):
    for share in (0.3, 0.6, 0.9):
        few, many = (explaining(path, share).to_frame()["standardized"].abs() for path in (lasso, net))
        assert len(many) > len(few)
        assert many.mean() < few.mean()


def test_ridge_shrinks_and_the_lasso_selects(example):
    X, y, truth, ridge, lasso = example("Ridge and lasso paths", "X y truth ridge lasso")
    plain = np.linalg.lstsq(X - X.mean(axis=0), y)[0]
    for path in (ridge, lasso):
        assert_allclose(path.coef[[0, -1]], [0 * plain, plain], atol=0.02)
    assert ridge.coef.all()
    assert 0 < entry(lasso)[truth != 0].max() < entry(lasso)[truth == 0].min()


def test_lambda_trades_variance_for_bias(example):
    bias, variance, fits, truth = example("Bias and variance", "squared_bias variance fits truth")
    error = ((fits - truth) ** 2).mean(axis=(0, 2))
    assert_allclose(bias + variance, error)
    assert (np.diff(variance) > 0).all()
    assert (np.diff(bias)[bias[1:] > 0.02] < 0).all()
    assert bias[-1] < 0.02
    assert error.min() < 0.9 * min(error[0], error[-1])


def test_test_error_turns_up_and_cross_validation_finds_the_turn(example):
    cv, training, test = example("Training and test error", "cv training_error test_error")
    assert (np.diff(training) < 0).all()
    assert min(test[0], test[-1]) > 1.2 * min(test)
    assert test[cv.lambdas.tolist().index(cv.lambda_min)] < 1.15 * min(test)


def test_the_lasso_wins_with_few_effects_and_ridge_with_many(example):
    (unexplained,) = example("Ridge or the lasso", "unexplained")
    ratio = np.divide(unexplained["lasso"], unexplained["ridge"])
    assert (ratio[:3] < 0.7).all()
    assert (ratio[-2:] > 1).all()


def test_units_matter_only_without_standardizing(example):
    X, y, length, scaled, unscaled = example("Why standardize", "X y length scaled unscaled")
    metres = X * np.where(np.arange(8) == length, 1000, 1)
    assert length in scaled.selected
    assert length not in unscaled.selected
    assert length in sh.fit(metres, y, standardize=False).at(0.1).selected
    assert_allclose(scaled.predict(X), sh.fit(metres, y).at(0.1).predict(metres), atol=1e-4)


def test_the_lasso_finds_what_least_squares_cannot(example):
    X, y, truth, plain, lasso = example("More columns than rows", "X y truth plain lasso")
    causal = truth != 0
    assert_allclose(plain.predict(X), y, atol=1e-8)
    assert plain.coef.all()
    assert (plain.coef * truth)[causal].mean() < 0.2
    assert ((plain.coef - truth) ** 2).sum() > 0.8 * (truth**2).sum()
    assert ((lasso.coef * truth)[causal] > 0).all()
    assert 0.4 < (lasso.coef * truth)[causal].mean() < 1
    false = lasso.coef[~causal & (lasso.coef != 0)]
    assert 20 < len(false) < 90
    assert abs(false).mean() < 0.15


def test_contours_touch_the_balls_and_corners_give_zeros(example):
    balls, models, b, error, X, y = example("Why the lasso gives zeros", "balls models b error X y")
    assert [model.n_selected for model in models.values()] == [1, 1, 1, 2, 2]
    for name, (_, terms, budget) in balls.items():
        inside = terms.sum(axis=-1) <= budget
        assert_allclose(models[name].coef, b[inside][error[inside].argmin()], atol=0.08)
        assert_allclose(models[name].score(X, y), error[inside].min(), rtol=0.1)


def test_a_budget_below_the_first_jump_of_lq_is_left_unspent(example):
    X, y = example("Why the lasso gives zeros", "X y")
    path = sh.fit(X, y, penalty=sh.Lq(0.7))
    assert path.coef[1, 1] > 0.8
    assert not path.at(budget=0.5).coef.any()


def test_copies_enter_the_elastic_net_together(example):
    lasso, net = example("Correlated columns enter together in the elastic net", "lasso net")
    for copies in (slice(3), slice(3, 6)):
        assert np.ptp(entry(net)[copies]) <= 1
        assert net.coef[-1, copies].all()
        assert np.ptp(net.coef[:, copies], axis=1).max() < 0.03
        in_use = np.count_nonzero(lasso.coef[:, copies], axis=1)
        assert (in_use[in_use > 0] == 1).mean() > 0.8


def test_the_elastic_net_keeps_more_and_smaller_coefficients(example):
    y, lasso, net = example("The elastic net keeps more columns", "y lasso net")
    assert_more_and_smaller(lasso, net)
    assert lasso.n_selected.max() <= len(y) < net.n_selected.max()


def test_the_lasso_against_the_elastic_net_on_leukemia():
    X, y = real("leukemia")
    lasso, net = (sh.fit(X, y, "binomial", sh.ElasticNet(ratio), min_ratio=0.001) for ratio in (1, 0.2))
    assert_more_and_smaller(lasso, net)
    assert lasso.n_selected.max() <= len(y) < net.n_selected.max()

    few, many = (explaining(path, 0.9).selected for path in (lasso, net))
    Z = (X - X.mean(axis=0)) / X.std(axis=0)
    partners = np.argsort(abs(Z[:, few].T @ Z))[:, -2]  # the column most like each that the lasso chose
    assert np.isin(partners, many).mean() > 0.4
    assert np.isin(partners, few).mean() < 0.2
