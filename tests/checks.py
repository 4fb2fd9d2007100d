"""Fits that are checked by the independent certificate on the way out."""

import warnings

import numpy as np
import oracle
from numpy.testing import assert_allclose

import shrinkpath as sh

TIGHT = 1e-9
"""The tolerance for tests that compare coefficients, which the default pins only to about 1e-4."""

_OF_THE_PROBLEM = ("weights", "offset", "penalty_factor", "bounds", "standardize", "intercept")


def penalty(l1_ratio):
    if l1_ratio in (0, 1):
        return sh.Lasso() if l1_ratio else sh.Ridge()
    return sh.ElasticNet(l1_ratio=l1_ratio)


def problem_of(X, y, family="gaussian", l1_ratio=1, **options):
    return oracle.Problem(X, y, family, l1_ratio, **{k: options[k] for k in _OF_THE_PROBLEM if k in options})


def certified(X, y, family="gaussian", l1_ratio=1, **options):
    """A path that claims to have converged everywhere, and has."""
    path = sh.fit(X, y, family, penalty(l1_ratio), **options)
    tol = options.get("tol", 1e-4)
    assert path.converged.all()
    assert path.violation.max() <= tol
    assert problem_of(X, y, family, l1_ratio, **options).violations(path).max() <= tol + 1e-10
    return path


def truthful(X, y, family="gaussian", l1_ratio=1, **options):
    """A finite path that may fall short, but then says where, and warns once."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", sh.ConvergenceWarning)
        path = sh.fit(X, y, family, penalty(l1_ratio), **options)
    tol = options.get("tol", 1e-4)
    assert np.isfinite(path.coef).all()
    assert np.isfinite(path.intercept).all()
    assert (path.converged == (path.violation <= tol)).all()
    assert len(caught) == (0 if path.converged.all() else 1)

    problem = problem_of(X, y, family, l1_ratio, **options)
    # The oracle's own rounding: it matters once lambda nears the precision of the linear predictor.
    size = 1 + np.abs(path.intercept) + (np.abs(problem.X) @ np.abs(path.coef).T).mean(axis=0)
    rounding = np.finfo(float).eps * size / (path.lambdas * l1_ratio)
    assert (problem.violations(path) <= tol + rounding)[path.converged].all()
    return path


def assert_same_fit(actual, expected, atol=1e-6):
    """For two paths or two models."""
    assert_allclose(actual.coef, expected.coef, rtol=0, atol=atol)
    assert_allclose(actual.intercept, expected.intercept, rtol=0, atol=atol)


def assert_same_path(actual, expected, atol=1e-6):
    assert_allclose(actual.lambdas, expected.lambdas, rtol=1e-7)
    assert_same_fit(actual, expected, atol)


def least_squares(X, y):
    solution = np.linalg.lstsq(np.column_stack([np.ones(len(y)), X]), y)[0]
    return solution[0], solution[1:]
