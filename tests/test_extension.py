"""Under tuning, an automatic grid goes on while that pays, and a limit that ends a path is reported."""

import numpy as np
import oracle
import problems
import pytest
from checks import TIGHT
from numpy.testing import assert_allclose, assert_array_equal

import shrinkpath as sh
from shrinkpath.estimators import PathRegressor
from shrinkpath.selection import job

SHORT = {"n_lambdas": 20}
NOISE = 0.02


def precise(effects=(5, 4, -3, 6, 4), noise=NOISE):
    """80 rows to fit and 400 to test, where the end of the default grid leaves 40 times the noise."""
    rng = np.random.default_rng(0)
    X = rng.standard_normal((480, 200))
    y = X[:, : len(effects)] @ effects + noise * rng.standard_normal(480)
    return (X[:80], y[:80]), (X[80:], y[80:])


@pytest.fixture
def solved(monkeypatch):
    """How many lambdas each fit solved."""
    counts, solve = [], job.solve

    def spy(*arguments):
        result = solve(*arguments)
        counts.append(len(result[0]))
        return result

    monkeypatch.setattr(job, "solve", spy)
    return counts


TUNINGS = {
    "folds": lambda X, y: sh.cross_validate(X, y, **SHORT).model(),
    "one split": lambda X, y: sh.cross_validate(
        X, y, folds=-(np.arange(80) % 3 > 0).astype(int), **SHORT
    ).model(),
    "absolute error": lambda X, y: sh.cross_validate(X, y, measure="mae", **SHORT).model(),
    "groups": lambda X, y: sh.cross_validate(
        X, y, penalty=sh.GroupLasso(np.arange(200) // 5), **SHORT
    ).model(),
    "leave-one-out": lambda X, y: sh.leave_one_out(X, y, **SHORT).model(),
    "estimator": lambda X, y: PathRegressor(**SHORT).fit(X, y).model_,
}


@pytest.mark.parametrize("tuning", TUNINGS)
def test_tuning_comes_near_the_noise(tuning):
    train, test = precise()
    assert sh.fit(*train, **SHORT)[-1].score(*test) > 20 * NOISE**2
    assert TUNINGS[tuning](*train).score(*test) < 3 * NOISE**2


def test_assess_comes_near_the_noise():
    result = sh.assess(*precise()[0], repeats=3, test_share=0.2, **SHORT)
    assert result.score < 4 * NOISE**2
    assert result.limits == [None] * 3


@pytest.mark.parametrize("options", [{}, {"penalty": sh.MCP()}, {"relax": True}, {"adaptive": True}], ids=str)
def test_effects_far_smaller_than_the_largest_are_reached(options):
    train, test = precise([3000, 1])
    assert sh.cross_validate(*train, folds=5, **SHORT, **options).model().score(*test) < 3 * NOISE**2


@pytest.mark.parametrize("options", [{}, {"relax": True}], ids=str)
def test_the_result_is_that_of_the_same_grid_given_at_once(options):
    (X, y), _ = precise()
    cv = sh.cross_validate(X, y, folds=4, tol=TIGHT, **SHORT, **options)
    lambdas = cv.curves[0].path.lambdas
    assert len(lambdas) > 20
    assert_array_equal(lambdas[:20], sh.fit(X, y, **SHORT).lambdas)
    assert_allclose(lambdas[1:] / lambdas[:-1], 0.01 ** (1 / 19))
    given = sh.cross_validate(X, y, folds=4, tol=TIGHT, lambdas=lambdas, **options)
    for curve, expected in zip(cv.curves, given.curves, strict=True):
        assert_allclose([curve.mean, curve.se], [expected.mean, expected.se], rtol=1e-4)
        assert_allclose(curve.path.coef, expected.path.coef, atol=1e-6)
    assert_allclose(cv.out_of_fold(), given.out_of_fold(), atol=1e-6)
    assert (cv.limit, cv.notes, cv.path.stop_reason) == (None, [], None)


def test_without_noise_it_ends_at_a_floor_and_is_certified():
    (X, y), _ = precise(noise=0)
    cv = sh.cross_validate(X, y, folds=4, **SHORT)
    assert 1e-8 * (1 - 1e-6) < cv.lambdas[-1] / cv.lambdas[0] < 1e-7
    assert cv.limit == "min_ratio"
    assert oracle.Problem(X, y).violations(cv.path).max() < 1e-4


def test_it_ends_without_a_warning_where_it_cannot_be_certified():
    cv = sh.cross_validate(*precise(noise=0)[0], folds=4, tol=1e-10, **SHORT)
    assert 1e-7 < cv.lambdas[-1] / cv.lambdas[0] < 1e-3
    assert cv.path.converged.all()
    assert not cv.unconverged


def test_separable_classes_do_not_run_to_the_floor(rng):
    X, y = rng.standard_normal((60, 200)), np.arange(60) % 2
    X[:, :3] += 8 * y[:, None]
    cv = sh.cross_validate(X, y, "binomial", **SHORT)
    assert cv.mean.min() < 0.005
    assert cv.lambdas[-1] / cv.lambdas[0] > 5e-5


def test_nothing_more_is_solved_for_an_inner_best_or_a_negligible_gain(solved, rng):
    inner = sh.cross_validate(*problems.simulated(n=60, p=100), folds=3, **SHORT)
    X = rng.standard_normal((2000, 4))
    last = sh.cross_validate(X, X.sum(axis=1) + rng.standard_normal(2000), folds=3, n_lambdas=5)
    assert (inner.index() < 19, last.index(), last.limit) == (True, 4, None)
    assert solved == [20] * 4 + [5] * 4


def test_folds_are_spared_where_no_other_column_can_enter(solved, rng):
    X = rng.standard_normal((500, 6))
    cv = sh.cross_validate(X, X @ [1, 1, -1, -1, -1, -1], folds=3, bounds=(0, np.inf), **SHORT)
    assert len(cv.lambdas) == 20
    assert len(solved) <= 5


@pytest.mark.parametrize("tune", [sh.cross_validate, sh.leave_one_out])
@pytest.mark.parametrize(
    "options",
    [{"lambdas": [1, 0.5, 0.1]}, {"min_ratio": 0.01}, {"max_features": 3}, {"max_features": 8}],
    ids=str,
)
def test_the_callers_limit_is_kept_and_reported(tune, options):
    train, (limit,) = precise()[0], options
    cv = tune(*train, **SHORT, **options)
    if options == {"max_features": 8}:  # which binds only beyond the first grid
        assert len(cv.lambdas) > 20
        assert cv.path.n_selected.max() <= 8
    else:
        assert_array_equal(cv.lambdas, sh.fit(*train, **SHORT, **options).lambdas)
    assert cv.limit == limit
    assert f"which {limit} limits" in cv.notes[0] == repr(cv).splitlines()[-1]


def test_a_penalty_that_lost_at_a_limit_is_reported():
    cv = sh.cross_validate(*precise([5, 0.5])[0], penalty=[sh.ElasticNet(0.1), sh.MCP()], max_features=4)
    assert (cv.penalty, cv.limit) == (sh.MCP(), "max_features")
    assert "ElasticNet" in cv.notes[-1]
