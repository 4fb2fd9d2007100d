"""Objectives and cross-validation curves equal glmnet's, as stored by reference/make.py."""

import numpy as np
import pytest
from checks import certified, penalty, problem_of
from numpy.testing import assert_allclose
from reference.cases import CURVES, MEASURES, PATHS, stored

import shrinkpath as sh


@pytest.mark.parametrize("case", PATHS, ids=lambda case: case.name)
def test_objective(case):
    X, y, options, l1_ratio, unit = case.converted()
    glmnet = stored()[f"path {case.name}"]
    path = certified(X, y, case.family, l1_ratio, lambdas=unit * np.array(glmnet["lambdas"]), **options)
    objectives = problem_of(X, y, case.family, l1_ratio, **options).objectives(path)
    assert_allclose(objectives, glmnet["objective"], rtol=1e-7)


@pytest.mark.parametrize("case", [c for c in PATHS if not c.extras], ids=lambda case: case.name)
def test_deviance_ratio(case):
    X, y, _, l1_ratio, unit = case.converted()
    glmnet = stored()[f"path {case.name}"]
    path = sh.fit(X, y, case.family, penalty(l1_ratio), lambdas=unit * np.array(glmnet["lambdas"]), tol=1e-8)
    assert_allclose(path.deviance_ratio, glmnet["deviance_ratio"], rtol=0, atol=1e-6)


@pytest.mark.parametrize(
    ("case", "measure"),
    [pytest.param(c, m, id=f"{c.name}-{m}") for c in CURVES for m in MEASURES[c.family]],
)
def test_cross_validation_curve(case, measure):
    X, y, options = case.load()
    entry = stored()[f"curve {case.name}"]
    options |= {"folds": case.folds(len(y)), "lambdas": entry["lambdas"], "tol": 1e-8}
    cv = sh.cross_validate(X, y, case.family, penalty(case.alpha), measure=measure, **options)
    glmnet = entry[measure]
    assert_allclose(cv.mean, glmnet["mean"], rtol=1e-6, atol=1e-12)
    assert_allclose(cv.se, glmnet["se"], rtol=1e-5, atol=1e-12)
    assert (cv.lambda_min, cv.lambda_1se) == (glmnet["lambda_min"], glmnet["lambda_1se"])
