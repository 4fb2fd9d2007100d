"""Every family, penalty and option reaches CVXPY's objective, and reports its true violation."""

from functools import cache

import numpy as np
import oracle
import problems
import pytest
import scipy.sparse as sp
from checks import certified, penalty, problem_of
from numpy.testing import assert_allclose

import shrinkpath as sh

SHAPES = {"tall": (70, 8), "wide": (30, 50)}
OPTIONS = [
    "",
    "weights",
    "offset",
    "factors",
    "bounds",
    "nonnegative",
    "unscaled",
    "origin",
    "weights+offset+factors+bounds",
    "weights+offset+factors+bounds+unscaled+origin",
]
containers = pytest.mark.parametrize("container", [np.asarray, sp.csc_array], ids=["dense", "sparse"])
families = pytest.mark.parametrize("family", problems.FAMILIES)


def make(family, shape, names):
    X, y = problems.simulated(family, *SHAPES[shape], filled=0.6)
    return X, y, problems.options(filter(None, names.split("+")), *X.shape)


@cache
def solved(family, l1_ratio, shape, names):
    X, y, options = make(family, shape, names)
    problem = oracle.Problem(X, y, family, l1_ratio, **options)
    lambdas = problem.null_gradient() * np.array([0.6, 0.15, 0.02])
    return problem, lambdas, [problem.optimum(lam) for lam in lambdas]


@containers
@pytest.mark.parametrize("names", OPTIONS, ids=lambda names: names or "plain")
@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("l1_ratio", [1, 0.4, 0])
@families
def test_objective_and_violation(family, l1_ratio, shape, names, container):
    X, y, options = make(family, shape, names)
    problem, lambdas, optima = solved(family, l1_ratio, shape, names)
    path = certified(container(X), y, family, l1_ratio, lambdas=lambdas, **options)
    assert_allclose(problem.objectives(path), optima, rtol=1e-7)
    assert_allclose(path.violation, problem.violations(path), rtol=1e-2, atol=1e-8)
    if l1_ratio == 0:
        assert problem.violations(path).max() < 1e-9


@containers
@pytest.mark.parametrize("names", ["", "weights+offset+factors+bounds", "unscaled+origin"])
@pytest.mark.parametrize("tol", [0.2, 1e-4, 1e-8])
@families
def test_violation_is_reported_truly_at_any_tolerance(family, tol, names, container):
    X, y, options = make(family, "wide", names)
    path = certified(container(X), y, family, 0.7, n_lambdas=30, tol=tol, **options)
    expected = problem_of(X, y, family, 0.7, **options).violations(path)
    assert_allclose(path.violation, expected, rtol=1e-2, atol=1e-8)


@containers
@pytest.mark.parametrize("names", ["", "weights+offset+factors+bounds"])
@pytest.mark.parametrize("l1_ratio", [1, 0])
@families
def test_lambda_zero_is_maximum_likelihood(family, l1_ratio, names, container):
    X, y, options = make(family, "tall", names)
    problem = oracle.Problem(X, y, family, l1_ratio, **options)
    path = sh.fit(container(X), y, family, penalty(l1_ratio), lambdas=[0.1, 0], **options)
    assert_allclose(problem.objectives(path)[1], problem.optimum(0), rtol=1e-7)
    assert problem.violations(path)[1] < 1e-9
