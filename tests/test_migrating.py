"""Each row about glmnet in docs/migrating.md, against the answers that reference/migrating.R stored."""

import json
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
from checks import TIGHT
from numpy.testing import assert_allclose

import shrinkpath as sh

GLMNET = json.loads((Path(__file__).parent / "reference" / "migrating.json").read_text())
D = SimpleNamespace(**{name: np.array(values) for name, values in GLMNET["data"].items()})
L, A = float(D.L), 0.3
LASSO, SURVIVAL, BRESLOW = sh.Lasso(), sh.Survival(D.time, D.event), sh.Cox("breslow")


def fit(y, family="gaussian", penalty=LASSO, lam=L, X=D.x, **options):
    return sh.fit(X, y, family, penalty, lambdas=[lam], tol=TIGHT, **options)[0]


def tuned(y, family="gaussian", lambdas=D.grid, **options):
    return sh.cross_validate(D.x, y, family, lambdas=lambdas, folds=D.fold, tol=TIGHT, **options)


def net(y, ridge_divisor=1, **options):
    l1, l2 = L * A, L * (1 - A) / ridge_divisor
    return fit(y, "gaussian", sh.ElasticNet(l1 / (l1 + l2)), l1 + l2, **options)


def beta(model):
    return np.concatenate([[model.intercept], model.coef])


def root_mean_square(values, weights=None):
    return np.sqrt(np.average(values**2, axis=0, weights=weights))


LEFT = D.y - D.offset
WEIGHTED = {"weights": D.weights, "offset": D.offset}
FITS = {
    "gaussian": lambda: net(D.y, D.y.std()),
    "weights_and_offset": lambda: net(
        D.y, root_mean_square(LEFT - np.average(LEFT, weights=D.weights), D.weights), **WEIGHTED
    ),
    "unstandardized": lambda: net(D.y, D.y.std(), standardize=False),
    "no_intercept": lambda: net(
        D.y, root_mean_square(LEFT, D.weights), intercept=False, standardize=False, **WEIGHTED
    ),
    "no_intercept_standardized": lambda: fit(
        D.y, intercept=False, penalty_factor=D.x.std(axis=0) / root_mean_square(D.x)
    ),
    "family_object": lambda: net(D.y),
    "binomial": lambda: fit(D.two, "binomial", sh.ElasticNet(A), positive="low"),
    "poisson": lambda: fit(D.counts, "poisson", sh.ElasticNet(A)),
    "multinomial": lambda: fit(D.three, "multinomial", sh.ElasticNet(A)),
    "grouped": lambda: fit(D.three, "multinomial", sh.MultiTask(l1_ratio=A)),
    "mgaussian": lambda: fit(np.c_[D.y, D.second], penalty=sh.MultiTask(l1_ratio=A)),
    "factors": lambda: fit(D.y, penalty_factor=np.arange(6) * 6 / 15),
    "excluded": lambda: fit(D.y, penalty_factor={0: np.inf}),
    "limits": lambda: fit(D.y, bounds=(-0.2, 1)),
    "on_grid": lambda: sh.fit(D.x, D.y, lambdas=D.grid, tol=TIGHT).at(D.grid[4]),
}


@pytest.mark.parametrize("name", FITS)
def test_coefficients(name):
    assert_allclose(beta(FITS[name]()), GLMNET[name], atol=1e-6)


def test_cox_with_breslows_rule():
    assert_allclose(fit(SURVIVAL, BRESLOW).coef, GLMNET["cox"], atol=1e-6)
    stratified = sh.Survival(D.time, D.event, strata=D.stratum)
    assert_allclose(fit(stratified, BRESLOW).coef, GLMNET["stratified"], atol=1e-6)
    assert abs(fit(SURVIVAL, "cox").coef - GLMNET["cox"]).max() > 0.01


def test_glmnets_relative_risk_is_the_exponential_of_the_link():
    assert_allclose(np.exp(fit(SURVIVAL, BRESLOW).predict(D.x, "link")), GLMNET["cox_response"], rtol=1e-5)


def test_the_automatic_grid():
    assert_allclose(
        sh.fit(D.x, D.y, n_lambdas=12, min_ratio=0.05).lambdas, GLMNET["automatic_grid"], rtol=1e-6
    )


def test_dfmax_keeps_one_lambda_more_and_cuts_only_an_automatic_grid():
    assert sh.fit(D.x, D.y, max_features=3).n_selected.tolist() == GLMNET["dfmax"][:-1]
    own = sh.fit(D.x, D.y, lambdas=D.grid, max_features=3).n_selected.tolist()
    assert own == [count for count in GLMNET["dfmax_own_grid"] if count <= 3]
    assert len(own) < len(GLMNET["dfmax_own_grid"]) == len(D.grid)


def test_glmnet_interpolates_off_the_grid():
    path, share = sh.fit(D.x, D.y, lambdas=[2, 0.02], tol=TIGHT), (0.5 - 0.02) / (2 - 0.02)
    assert_allclose(share * beta(path[0]) + (1 - share) * beta(path[1]), GLMNET["off_grid"], atol=1e-6)
    assert_allclose(beta(path.at(0.5)), beta(fit(D.y, lam=0.5)), atol=1e-6)


def test_predictions():
    model = fit(D.two, "binomial", positive="high")
    assert_allclose(model.predict(D.x), GLMNET["response"], atol=1e-6)
    assert_allclose(model.predict(D.x, "link"), GLMNET["default_prediction"], atol=1e-6)


@pytest.mark.parametrize(
    "y",
    [
        pl.Series(D.two, dtype=pl.Enum(["low", "high"])),
        np.where(D.two == "high", "case", "control"),
        np.where(D.two == "high", "b", "a"),
    ],
)
def test_the_modelled_class_is_that_of_a_factor_whose_last_level_is_high(y):
    assert_allclose(fit(y, "binomial").predict(D.x), GLMNET["response"], atol=1e-6)


@pytest.mark.parametrize(
    ("name", "y", "family", "measure", "lambdas"),
    [
        ("cv", D.y, "gaussian", "deviance", D.grid),
        ("cv_class", D.two, "binomial", "error", D.grid / 10),
        ("cv_concordance", SURVIVAL, BRESLOW, "concordance", D.grid / 10),
    ],
)
def test_cross_validation(name, y, family, measure, lambdas):
    cv, theirs = tuned(y, family, lambdas, measure=measure), GLMNET[name]
    assert_allclose([cv.mean, cv.se], [theirs["mean"], theirs["se"]], rtol=1e-5)
    assert_allclose([cv.lambda_min, cv.lambda_1se], [theirs["min"], theirs["1se"]])


def test_glmnet_predicts_at_the_one_standard_error_lambda():
    cv = tuned(D.y)
    assert_allclose(cv.model("1se").predict(D.x, "link"), GLMNET["cv_prediction"], atol=1e-6)
    assert cv.model().lam == cv.lambda_min < cv.lambda_1se


def test_relaxed_fits_share_the_best_and_glmnets_one_standard_error_rule_searches_all_blends():
    cv, theirs = tuned(D.y, relax=True), GLMNET["relaxed"]
    means = {curve.blend: curve.mean for curve in cv.curves}
    assert_allclose([means[blend] for blend in theirs["blends"][1:]], theirs["mean"][1:], rtol=1e-6)
    assert cv.blend == theirs["gamma.min"] == 0
    least = 1e-5  # the blend that glmnet uses for 0
    best = (1 - least) * beta(cv.model()) + least * beta(fit(D.y, lam=theirs["lambda.min"]))
    assert_allclose(best, theirs["coef"], atol=1e-6)
    limit = (cv.mean + cv.se)[cv.mean.argmin()]
    within = [(lam, c.blend) for c in cv.curves for lam in c.path.lambdas[c.mean <= limit]]
    assert max(within) == (theirs["lambda.1se"], theirs["gamma.1se"])
    assert cv.model("1se").blend == cv.blend != theirs["gamma.1se"]


def test_makex_has_two_dummies_for_two_levels():
    frame = pl.DataFrame({"x": np.where(np.arange(60) < 3, np.nan, D.x[:, 0]), "sex": D.sex, "site": D.site})
    lasso = fit(D.y, X=frame, impute="mean")
    assert [name.replace("=", "") for name in lasso.feature_names] == [
        name for name in GLMNET["dummy_names"] if name != "sexf"
    ]
    assert lasso.coef[1] != 0
    assert_allclose(lasso.predict(frame), GLMNET["dummies_lasso"], atol=1e-6)
    ridge = fit(D.y, penalty=sh.Ridge(), X=frame, impute="mean", penalty_factor={"sex": 0.5})
    assert_allclose(ridge.predict(frame), GLMNET["dummies_ridge"], atol=1e-6)


@pytest.mark.parametrize("measure", ["deviance", "error", "auc", "mse", "mae"])
def test_assess_glmnet(measure):
    score = fit(D.two, "binomial", positive="low").score(D.x[:30], D.two[:30], measure)
    assert score == pytest.approx(GLMNET["assessed"][measure.replace("error", "class")], rel=1e-6)
