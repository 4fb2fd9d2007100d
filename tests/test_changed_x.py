"""A path refers to the caller's X, and refuses to answer from one that has changed."""

import numpy as np
import pytest
import scipy.sparse as sp

import shrinkpath as sh

SHORT = {"n_lambdas": 5, "min_ratio": 0.3}
FITS = {
    "lasso": lambda X, y: sh.fit(X, y, **SHORT),
    "ridge": lambda X, y: sh.fit(X, y, penalty=sh.Ridge(), **SHORT),
    "binomial": lambda X, y: sh.fit(X, y, "binomial", **SHORT),
    "responses": lambda X, y: sh.fit(X, np.c_[y, -y], **SHORT),
    "rivals": lambda X, y: (
        sh.cross_validate(X, y, "binomial", [sh.Lasso(), sh.Ridge()], folds=2, **SHORT).curves[1].path
    ),
    "relaxed": lambda X, y: sh.cross_validate(X, y, folds=2, relax=True, **SHORT).curves[1].path,
    "lars": lambda X, y: sh.lars(X, y, max_features=2),
    "stepwise": lambda X, y: sh.stepwise(X, y, "binomial", max_features=2),
}


def calls(rng, n):
    """With a power of 2 for n, sums are exact, so a shuffle keeps each mean and spread to the last bit."""
    X = rng.integers(0, 3, (n, 6)).astype(float)
    return X, 1.0 * (X[:, 0] - X[:, 1] + rng.standard_normal(n) > 0)


def questions(name, path):
    off_grid = (lambda: path.at(budget=1)) if name == "stepwise" else (lambda: path.at(path.lambdas[-1] / 2))
    return [off_grid, path.degrees_of_freedom, lambda: path.criterion("bic")]


@pytest.mark.parametrize("n", [64, 1024])
@pytest.mark.parametrize("column", [1, 5])
@pytest.mark.parametrize("name", FITS)
def test_a_shuffle_that_keeps_the_mean_the_spread_and_the_product_with_y_is_seen(rng, name, column, n):
    X, y = calls(rng, n)
    path = FITS[name](X, y)
    for question in questions(name, path):
        question()
    X[y == 1, column] = rng.permutation(X[y == 1, column])
    for question in questions(name, path):
        with pytest.raises(sh.InputError, match="X has changed"):
            question()


def test_a_shuffle_of_sparse_values_is_seen(rng):
    X, y = calls(rng, 64)
    X = sp.csc_array(X)
    path = sh.fit(X, y, **SHORT)
    path.at(0.01)
    rng.shuffle(X.data[X.indptr[1] : X.indptr[2]])
    with pytest.raises(sh.InputError, match="X has changed"):
        path.at(0.01)
