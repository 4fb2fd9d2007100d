"""What a result knows of its columns and of its certificate."""

import numpy as np
import polars as pl
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose

import shrinkpath as sh

LAST = {"lambdas": [0.01]}
METHODS = {
    "lasso": lambda X, y, **options: sh.fit(X, y, **LAST, **options),
    "sparse": lambda X, y, **options: sh.fit(sp.csr_array(X), y, **LAST, **options),
    "ridge": lambda X, y, **options: sh.fit(X, y, penalty=sh.Ridge(), **LAST, **options),
    "sets": lambda X, y, **options: sh.fit(
        X, y, penalty=sh.OverlapGroupLasso([[0, 1], [1, 2]]), **LAST, **options
    ),
    "responses": lambda X, y, **options: sh.fit(X, np.c_[y, -y], penalty=sh.MultiTask(), **LAST, **options),
    "cox": lambda X, y, **options: sh.fit(X, sh.Survival(np.exp(-y), y < y.max()), "cox", **LAST, **options),
    "lars": sh.lars,
    "stepwise": sh.stepwise,
    "least squares": sh.least_squares,
}


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("n", [40, 1200])
@pytest.mark.parametrize("method", METHODS)
def test_the_training_moments_are_the_weighted_ones(rng, method, n, intercept):
    X, weights = rng.normal([1, -2, 0.5], [1, 2, 3], (n, 3)), rng.random(n)
    result = METHODS[method](X, X @ [1, 1, -1] + rng.standard_normal(n), weights=weights, intercept=intercept)
    mean = np.average(X, axis=0, weights=weights)
    spread = np.sqrt(np.average((X - mean) ** 2, axis=0, weights=weights))
    assert list(result.training_moments) == list(result.needed_columns) == ["x0", "x1", "x2"]
    assert_allclose(list(result.training_moments.values()), np.c_[mean, spread])


@pytest.mark.parametrize("intercept", [True, False])
def test_the_moments_of_tasks_are_pooled(base, intercept):
    X, y = base
    model = sh.fit([X[:20], X[20:]], [y[:20], y[20:]], intercept=intercept, **LAST)[0]
    assert_allclose(model.training_moments["x1"], (X[:, 1].mean(), X[:, 1].std()))


def test_a_categorical_is_needed_as_a_whole(base):
    X, site = base[0], np.array(list("abcd") * 10)
    frame = pl.DataFrame({"noise": X[:, 4], "site": site, "sex": ["F"] * 20 + ["M"] * 20, "age": X[:, 0]})
    path = sh.fit(frame, X[:, 0] + 3 * (site == "c"), lambdas=[9, 0.2])
    assert [path[1].feature_names[j] for j in path[1].selected] == ["site=c", "age"]
    assert path.needed_columns == path[1].needed_columns == ("site", "age")
    assert list(path.training_moments) == ["age"]
    assert (path[0].needed_columns, path[0].training_moments) == ((), {})


@pytest.mark.parametrize(
    ("method", "guarantee"),
    [
        (sh.Lasso(), "optimal"),
        (sh.Lq(1.5), "optimal"),
        ("lasso", "optimal"),
        (sh.MCP(), "stationary"),
        (sh.SCAD(), "stationary"),
        (sh.Lq(0.5), "stationary"),
        (sh.Stepwise(), "greedy"),
        ("lar", "greedy"),
    ],
    ids=str,
)
def test_only_an_optimum_is_called_one(base, method, guarantee):
    path = sh.lars(*base, method) if isinstance(method, str) else sh.fit(*base, penalty=method, n_lambdas=3)
    assert path.guarantee == path[0].guarantee == guarantee
    assert guarantee in repr(path)
    assert ("optimal" in repr(path)) == (guarantee == "optimal")
