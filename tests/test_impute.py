"""`impute="mean"`, against fits on data that was filled in beforehand."""

import cohorts
import dask.array
import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse
from cohorts import filled
from numpy.testing import assert_allclose, assert_array_equal

import shrinkpath as sh
from shrinkpath.designs.imputed import imputed
from shrinkpath.inputs import as_matrix
from shrinkpath.threads import SERIAL

TIGHT = {"lambdas": [0.5, 0.1, 0.03], "tol": 1e-9}
CONTAINERS = {
    "rows": np.ascontiguousarray,
    "columns": np.asfortranarray,
    "sparse": scipy.sparse.csc_array,
    "pandas": lambda X: pd.DataFrame(X).astype("Float64"),
    "polars": lambda X: pl.DataFrame(X, nan_to_null=True),
}


def gapped(n=48, p=70, seed=0):
    """Column 3 is complete, 4 is empty, 5 is constant, and 6 is known only in fold 0."""
    r = np.random.default_rng(seed)
    X = (r.standard_normal((n, p)) + 2) * (r.random((n, p)) < 0.7)
    y, folds = X[:, :4] @ [2, -1, 1, 1] + r.standard_normal(n), np.arange(n) % 3
    X[:, 5] = 0.1
    missing = r.random((n, p)) < 0.2
    missing[:, 3], missing[:, 4], missing[:, 6] = False, True, folds > 0
    return np.where(missing, np.nan, X), y, r.uniform(0.2, 2, n), folds


X, Y, WEIGHTS, FOLDS = gapped()


@pytest.mark.parametrize("kind", CONTAINERS)
def test_each_fold_learns_its_means_from_its_training_rows(kind):
    mine = X.copy()
    cv = sh.cross_validate(CONTAINERS[kind](mine), Y, folds=FOLDS, weights=WEIGHTS, impute="mean", **TIGHT)
    assert_array_equal(mine, X)
    plain = sh.fit(filled(X, WEIGHTS), Y, weights=WEIGHTS, **TIGHT)
    assert_allclose(cv.path.coef, plain.coef, atol=1e-7)
    assert not cv.path.coef[:, 4:6].any()
    assert_allclose(
        cv.path.predict(CONTAINERS[kind](X[:5])), plain.predict(filled(X, WEIGHTS)[:5]), atol=1e-7
    )
    for k, scores in enumerate(cv.scores):
        train, own = k != FOLDS, filled(X, WEIGHTS * (k != FOLDS))
        errors = sh.fit(own[train], Y[train], weights=WEIGHTS[train], **TIGHT).predict(own) - Y[:, None]
        assert_allclose(scores, np.average(errors**2, axis=0, weights=WEIGHTS * ~train), rtol=1e-6)


def test_a_shared_sketch_bounds_the_scores_of_a_fold_with_other_means(rng):
    shifted = X + 50 * (FOLDS == 0)[:, None]
    design = imputed(as_matrix(shifted)).view(WEIGHTS * (FOLDS > 0), True, SERIAL)
    residuals = rng.standard_normal((3, design.n))
    scores, blur = design.scan(residuals)
    exact = residuals @ ((filled(shifted, WEIGHTS * (FOLDS > 0)) - design.centre) * design.gain)[FOLDS > 0]
    assert (abs(scores - exact) <= np.linalg.norm(residuals, axis=1)[:, None] * blur + 1e-9).all()


METHODS = {
    "ridge": lambda X, **options: sh.fit(X, Y, penalty=sh.Ridge(), **TIGHT, **options),
    "no intercept": lambda X, **options: sh.fit(X, Y, intercept=False, **TIGHT, **options),
    "binomial": lambda X, **options: sh.fit(X, Y > 4, "binomial", **TIGHT, **options),
    "off the grid": lambda X, **options: sh.fit(X, Y, **TIGHT, **options).at(0.2),
    "leave one out": lambda X, **options: sh.leave_one_out(X, Y, **TIGHT, **options).model(),
    "lars": lambda X, **options: sh.lars(X, Y, max_features=8, **options),
    "stepwise": lambda X, **options: sh.stepwise(X, Y, max_features=4, **options),
    "least squares": lambda X, **options: sh.least_squares(X, Y, **options),
    "basis pursuit": lambda X, **options: sh.basis_pursuit(X, Y, **options),
}


@pytest.mark.parametrize("method", METHODS)
def test_every_method_imputes(method):
    result, plain = METHODS[method](X, impute="mean"), METHODS[method](filled(X))
    assert_allclose(result.coef, plain.coef, atol=1e-6)
    assert_allclose(result.predict(X), plain.predict(filled(X)), atol=1e-6)


def test_two_stages_and_studies_see_nothing_of_the_held_out_rows():
    """With gaps in held-out rows alone, the training means are known, and filling them in changes nothing."""
    test, whole = FOLDS == 0, filled(X)[:, :12]
    gaps = np.where(test[:, None], X[:, :12], whole)
    known, options = filled(gaps, 1.0 * ~test), {"relax": True, "adaptive": True, "folds": FOLDS, **TIGHT}
    ours, plain = sh.cross_validate(gaps, Y, impute="mean", **options), sh.cross_validate(known, Y, **options)
    for curve, other in zip(ours.curves, plain.curves, strict=True):
        assert_allclose(curve.scores[0], other.scores[0], rtol=1e-6)
    options = {"scheme": "leave-group-out", "fold_groups": FOLDS, **TIGHT}
    scores = sh.assess(gaps, Y, impute="mean", **options).scores
    assert_allclose(scores[0], sh.assess(known, Y, **options).scores[0], rtol=1e-6)


@pytest.mark.parametrize(("n", "kind"), [(40, "rows"), (1200, "rows"), (40, "sparse")])
def test_a_model_of_complete_data_still_learns_its_means(n, kind, rng):
    whole = rng.standard_normal((n, 3)) + 5
    model = sh.fit(CONTAINERS[kind](whole), y := whole @ [1, 2, 3], impute="mean", lambdas=[0.1])[0]
    assert_allclose(model.predict(np.full((1, 3), np.nan)), y.mean())


def test_a_missing_level_is_the_shares_of_the_levels(rng):
    site = rng.choice(np.array(["a", "b", "c", None]), len(Y))
    dummies = np.where(np.equal(site, None)[:, None], np.nan, site[:, None] == ["a", "b", "c"]).astype(float)
    plain = sh.fit(own := filled(np.column_stack([X[:, 0], dummies])), Y, penalty=sh.Ridge(), **TIGHT)
    for make in (pd.DataFrame, pl.DataFrame):
        frame = make({"x": X[:, 0], "site": site.tolist()})
        path = sh.fit(frame, Y, penalty=sh.Ridge(), impute="mean", **TIGHT)
        assert_allclose(path.predict(frame), plain.predict(own))
        assert_allclose(path.predict(make({"x": [None], "site": [None]})), Y.mean())


def test_each_task_has_its_own_means():
    parts, ys, options = [X[:20, :8], X[20:, :8] + 3], [Y[:20], Y[20:]], {"penalty": sh.MultiTask(), **TIGHT}
    model, own = sh.fit(parts, ys, impute="mean", **options)[-1], list(map(filled, parts))
    expected = sh.fit(own, ys, **options)[-1].predict(own)
    assert_allclose(np.concatenate(model.predict(parts)), np.concatenate(expected), atol=1e-6)


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame])
def test_covariates_of_genotypes_are_encoded_and_imputed(make, tmp_path, rng):
    numbers, site = cohorts.calls(len(Y), 6), rng.choice(["a", "b", "c"], len(Y))
    cohort = cohorts.genotypes(tmp_path, numbers).with_covariates(make({"site": site, "age": X[:, 0]}))
    with pytest.raises(sh.InputError, match=r"missing value at row \d+, column 'age'.*impute"):
        sh.fit(cohort, Y)
    model = sh.fit(cohort, Y, impute="mean", **TIGHT)[-1]
    own = filled(np.column_stack([numbers, site == "b", site == "c", X[:, 0]]))
    expected = sh.fit(own, Y, penalty_factor=[1] * 6 + [0] * 3, **TIGHT)[-1].predict(own)
    assert model.covariates == ["site", "age"]
    assert_allclose(model.predict(cohort), expected, atol=1e-7)
    assert_allclose(model.predict(cohort[site == "c"]), expected[site == "c"], atol=1e-7)
    other = cohorts.genotypes(tmp_path, numbers).with_covariates(make({"age": Y, "site": ["d"] * len(Y)}))
    with pytest.raises(sh.InputError, match="'d' at row 0"):
        model.predict(other)
    assert_array_equal(model.genetic_score(other), model.genetic_score(cohort))


def test_a_memory_mapped_array_is_only_read(tmp_path):
    np.save(tmp_path / "X.npy", X)
    path = sh.fit(np.load(tmp_path / "X.npy", mmap_mode="r"), Y, impute="mean", **TIGHT)
    assert_allclose(path.coef, sh.fit(filled(X), Y, **TIGHT).coef, atol=1e-7)


@pytest.mark.parametrize("kind", CONTAINERS)
def test_missing_values_need_impute_and_infinite_ones_are_always_refused(kind):
    whole, make = filled(X), CONTAINERS[kind]
    plain, imputing = sh.fit(make(whole), Y, **TIGHT), sh.fit(make(X), Y, impute="mean", **TIGHT)
    gap, endless = whole.copy(), X.copy()
    gap[7, 2], endless[9, 8] = np.nan, -np.inf
    for call in (lambda X: sh.fit(X, Y), plain.predict):
        with pytest.raises(sh.InputError, match=r"missing value at row 7, column \S*2.*impute=\"mean\""):
            call(make(gap))
    for call in (lambda X: sh.fit(X, Y, impute="mean"), imputing.predict):
        with pytest.raises(sh.InputError, match=r"infinite value at row 9, column \S*8"):
            call(make(endless))


def test_what_cannot_be_imputed_is_refused_by_name():
    with pytest.raises(sh.InputError, match=r"impute is 'median'.*'mean'"):
        sh.fit(X, Y, impute="median")
    with pytest.raises(sh.InputError, match="impute takes no Dask array"):
        sh.fit(dask.array.from_array(X), Y, impute="mean")
    with pytest.raises(sh.InputError, match=r"y is missing .* row 0"):
        sh.fit(X, np.append(np.nan, Y[1:]), impute="mean")
