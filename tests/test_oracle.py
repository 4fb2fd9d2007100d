"""The oracles agree with each other, so a failure elsewhere is the package's."""

import numpy as np
import oracle
import problems
import pytest
from numpy.testing import assert_allclose
from reference.cases import CURVES, MEASURES, PATHS, stored


@pytest.mark.parametrize("case", [c for c in PATHS if c.simulated], ids=lambda case: case.name)
def test_cvxpy_reaches_glmnets_objective(case):
    X, y, options, l1_ratio, unit = case.converted()
    problem = oracle.Problem(X, y, case.family, l1_ratio, **options)
    glmnet = stored()[f"path {case.name}"]
    for k in (1, -1):
        assert_allclose(problem.optimum(unit * glmnet["lambdas"][k]), glmnet["objective"][k], rtol=1e-8)


@pytest.mark.parametrize("case", [c for c in CURVES if c.simulated], ids=lambda case: case.name)
def test_measures_reproduce_cv_glmnet(case):
    X, y, options = case.load()
    weights, folds = options.pop("weights", np.ones(len(y))), case.folds(len(y))
    glmnet = stored()[f"curve {case.name}"]
    eta = np.empty((len(y), 1))
    for fold in range(5):
        problem = oracle.Problem(X, y, case.family, case.alpha, weights=weights * (folds != fold), **options)
        eta[folds == fold, 0] = problem.eta(*problem.solve(glmnet["lambdas"][4]))[folds == fold]
    for measure in MEASURES[case.family]:
        mean, se = oracle.curve(case.family, measure, y, eta, folds, weights)
        assert_allclose([*mean, *se], [glmnet[measure]["mean"][4], glmnet[measure]["se"][4]], rtol=1e-4)


@pytest.mark.parametrize("family", problems.FAMILIES)
def test_certificate_accepts_the_optimum_and_nothing_near_it(family):
    X, y = problems.simulated(family)
    options = problems.options(["weights", "offset", "factors"], *X.shape)
    problem = oracle.Problem(X, y, family, 0.5, **options)
    intercept, coef = problem.solve(0.1)
    coef[np.abs(coef) < 1e-7] = 0
    assert problem.violation(0.1, intercept, coef) < 1e-4
    assert problem.violation(0.1, intercept + 0.01, coef) > 1e-2
    assert problem.violation(0.102, intercept, coef) > 1e-2
    for step in 0.01 * np.eye(len(coef)):
        assert problem.violation(0.1, intercept, coef + step) > 1e-2
