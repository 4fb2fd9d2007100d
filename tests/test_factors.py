"""Penalty factors and bounds."""

import numpy as np
import pandas as pd
import polars as pl
import problems
import pytest
from checks import TIGHT, assert_same_fit, assert_same_path, certified, least_squares, problem_of
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import nnls

import shrinkpath as sh

ratios = pytest.mark.parametrize("l1_ratio", [1, 0.5, 0])


@ratios
@pytest.mark.parametrize("family", problems.FAMILIES)
def test_a_free_column_has_no_gradient_and_is_not_counted(family, l1_ratio):
    X, y = problems.simulated(family, 60, 5)
    path = certified(X, y, family, l1_ratio, penalty_factor=[0, 1, 1, 1, 1], tol=1e-7, min_ratio=0.01)
    problem = problem_of(X, y, family)
    for intercept, coef in zip(path.intercept, path.coef, strict=True):
        assert abs(problem.gradient(intercept, coef)[1][0]) < 1e-7
    assert_array_equal(path.n_selected, np.count_nonzero(path.coef[:, 1:], axis=1))
    assert 0 in path[0].selected


@ratios
def test_all_free_is_least_squares(base, l1_ratio):
    path = certified(*base, "gaussian", l1_ratio, penalty_factor=np.zeros(5))
    intercept, coef = least_squares(*base)
    assert path.lambdas.shape == (1,)
    assert path.lambdas[0] > 0
    assert_allclose([path.intercept[0], *path.coef[0]], [intercept, *coef], atol=1e-8)


def test_free_columns_may_repeat(base):
    X, y = base
    options = {"lambdas": [0.5, 0.05], "tol": TIGHT}
    twice = np.column_stack([X[:, 0], X])
    path = certified(twice, y, penalty_factor=[0, 0, 1, 1, 1, 1], **options)
    expected = sh.fit(X, y, penalty_factor=[0, 1, 1, 1, 1], **options)
    assert_allclose(path.predict(twice), expected.predict(X), atol=1e-6)


@ratios
@pytest.mark.parametrize("family", problems.FAMILIES)
def test_an_infinite_factor_deletes_the_column(family, l1_ratio):
    X, y = problems.simulated(family, 60, 5)
    options = {"n_lambdas": 10, "min_ratio": 0.01, "tol": TIGHT}
    path = certified(X, y, family, l1_ratio, penalty_factor=[np.inf, 1, np.inf, 1, 1], **options)
    without = certified(X[:, [1, 3, 4]], y, family, l1_ratio, **options)
    assert not path.coef[:, [0, 2]].any()
    assert_allclose(path.lambdas, without.lambdas, rtol=1e-9)
    assert_allclose(path.coef[:, [1, 3, 4]], without.coef, atol=1e-6)


@pytest.mark.parametrize("options", [{"penalty_factor": [np.inf] * 5}, {"bounds": (0, 0)}])
def test_with_every_column_shut_out_the_path_is_the_null_model(base, options):
    path = certified(*base, **options)
    assert path.lambdas.shape == (1,)
    assert_allclose(path.intercept, base[1].mean())


@ratios
def test_factors_are_not_renormalized(base, l1_ratio):
    tripled = certified(*base, "gaussian", l1_ratio, penalty_factor=[3] * 5, lambdas=[0.1], tol=TIGHT)
    assert_same_fit(tripled, certified(*base, "gaussian", l1_ratio, lambdas=[0.3], tol=TIGHT))


@ratios
def test_bounds_are_on_the_callers_scale_and_are_met_exactly(base, l1_ratio):
    X = base[0] * [7, 0.3, 1, 1, 1]
    model = certified(X, base[1], "gaussian", l1_ratio, bounds=(-0.7, 0.1), lambdas=[1e-3])[0]
    assert_allclose(model.coef[:2], [0.1, -0.7], rtol=1e-14)


def test_nonnegative_least_squares(base):
    model = certified(*base, bounds=(0, np.inf), intercept=False, lambdas=[0])[0]
    assert_allclose(model.coef, nnls(*base)[0], atol=1e-9)


@pytest.mark.parametrize("library", [pd, pl])
def test_per_column_arguments_may_name_columns(base, library):
    X, y = base
    frame = library.DataFrame(dict(zip("abcde", X.T, strict=True)))
    named = sh.fit(frame, y, penalty_factor={"d": 0, "c": np.inf}, bounds=({"b": -0.2}, {"a": 1}), tol=TIGHT)
    bounds = ([-np.inf, -0.2, -np.inf, -np.inf, -np.inf], [1, np.inf, np.inf, np.inf, np.inf])
    assert_same_path(named, sh.fit(X, y, penalty_factor=[1, 1, np.inf, 0, 1], bounds=bounds, tol=TIGHT))


def test_a_series_goes_by_name_where_columns_are_named_by_numbers(base):
    X = pd.DataFrame(base[0], columns=[7157, 672, 1956, 348, 4609])
    factor = pd.Series([0, 1, 1, 1, 1], X.columns).sort_index()
    assert sh.fit(X, base[1], penalty_factor=factor, n_lambdas=2)[0].selected.tolist() == [0]
