"""X is never widened, densified or copied, and nothing is square in its longer side."""

import tracemalloc

import numpy as np
import problems
import pytest
import scipy.sparse as sp
from checks import certified, penalty

import shrinkpath as sh

N, P = 1000, 20_000
SKETCH = 1.25 * N * P
WORKING_SET = 8 * 256 * (N + 2 * 256)
"""256 columns with their Gram matrix and factor, for paths that select about five."""
SHORT = {"n_lambdas": 5, "min_ratio": 0.5}


def peak(call):
    """The most bytes that `call` holds at once, after a first call has compiled what it needs."""
    call()
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def wide(rng, dtype, order="C"):
    X = rng.integers(0, 3, (N, P), dtype=np.int8).astype(dtype, order=order)
    if X.dtype.kind == "f":
        X += rng.random((N, P), dtype=np.float32)
    return X, X[:, :5].sum(axis=1) + rng.standard_normal(N)


def sparse(rng, n, p, entries):
    cells = rng.integers(0, n, entries), rng.integers(0, p, entries)
    return sp.csc_array((rng.standard_normal(entries), cells), shape=(n, p))


@pytest.mark.parametrize(("dtype", "order"), [("f8", "C"), ("f8", "F"), ("f4", "C"), ("i1", "C")])
def test_a_wide_lasso_holds_a_sketch_and_a_working_set(rng, dtype, order):
    X, y = wide(rng, dtype, order)
    assert peak(lambda: sh.fit(X, y, threads=1, **SHORT)) < SKETCH + WORKING_SET


def test_a_strided_view_is_not_copied(rng):
    X, y = wide(rng, "f8")
    assert peak(lambda: sh.fit(X[:, ::2], y, threads=1, **SHORT)) < SKETCH / 2 + WORKING_SET


@pytest.mark.parametrize("dtype", ["f4", "i1"])
def test_folds_share_a_narrow_x(rng, dtype):
    X, y = wide(rng, dtype)
    used = peak(lambda: sh.cross_validate(X, y, "gaussian", sh.Lasso(), folds=4, threads=2, **SHORT))
    assert used < SKETCH + 2 * WORKING_SET


def test_prediction_does_not_widen_x(rng):
    X, y = wide(rng, "i1")
    path = sh.fit(X, y, **SHORT)
    assert peak(lambda: path.predict(X)) < X.size


@pytest.mark.parametrize("family", ["gaussian", "binomial"])
def test_tall_sparse_ridge_holds_nothing_n_by_n(rng, family):
    X = sparse(rng, 50_000, 10, 25_000)
    y = problems.respond(rng, family, X @ np.ones(10))
    assert peak(lambda: sh.fit(X, y, family, sh.Ridge(), n_lambdas=10)) < 64 * 8 * 50_000
    certified(X, y, family, 0, n_lambdas=10)


@pytest.mark.parametrize("l1_ratio", [0, 0.005])
@pytest.mark.parametrize("family", ["gaussian", "binomial"])
def test_wide_data_holds_nothing_p_by_p(family, l1_ratio):
    X, y = problems.simulated(family, 30, 10_000)
    used = peak(lambda: sh.fit(X, y, family, penalty(l1_ratio), n_lambdas=5))
    assert used < 10_000**2


@pytest.mark.parametrize("l1_ratio", [1, 0])
@pytest.mark.parametrize("family", ["gaussian", "binomial"])
def test_sparse_x_never_becomes_dense(rng, family, l1_ratio):
    X = sparse(rng, 500, 200_000, 200_000)
    y = problems.respond(rng, family, rng.standard_normal(500))
    used = peak(lambda: sh.fit(X, y, family, penalty(l1_ratio), n_lambdas=3, min_ratio=0.7))
    assert used < 500 * 200_000


def test_a_path_is_stored_by_support(rng):
    X = rng.standard_normal((20, 100_000), dtype=np.float32)
    y = X[:, 0] + rng.standard_normal(20)
    assert peak(lambda: sh.fit(X, y, n_lambdas=200, min_ratio=0.3)) < 2 * 200 * 100_000
