"""How X and y are stored does not matter, and neither is written to."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import problems
import pytest
import scipy.sparse as sp
from checks import TIGHT, assert_same_path, certified, penalty
from numpy.testing import assert_allclose, assert_array_equal

import shrinkpath as sh


def read_only(values):
    values = np.array(values)
    values.flags.writeable = False
    return values


def long_indices(X):
    X = sp.csc_array(X)
    X.indices, X.indptr = X.indices.astype(np.int64), X.indptr.astype(np.int64)
    return X


def untidy_csc(X):
    """Every cell stored twice as halves, zeros too, with rows in falling order."""
    n, p = X.shape
    rows = np.tile(np.arange(n)[::-1], 2 * p)
    return sp.csc_array((np.vstack([X[::-1], X[::-1]]).T.ravel() / 2, rows, 2 * n * np.arange(p + 1)), (n, p))


def mixed_columns(X):
    return {f"x{j}": x.astype([float, np.int8, bool, np.float32][j % 4]) for j, x in enumerate(X.T)}


DTYPES = [
    "bool",
    "int8",
    "uint8",
    "int16",
    "int32",
    "int64",
    "uint64",
    "float16",
    "float32",
    "longdouble",
    ">f8",
]
CONTAINERS = {
    "fortran": np.asfortranarray,
    "strided": lambda X: X.repeat(2, axis=0).repeat(3, axis=1)[::2, ::3],
    "reversed strides": lambda X: X[::-1, ::-1].copy()[::-1, ::-1],
    "read-only": read_only,
    "nested lists": np.ndarray.tolist,
    **{dtype: lambda X, dtype=dtype: X.astype(dtype) for dtype in DTYPES},
    "fortran int8": lambda X: np.asfortranarray(X, dtype=np.int8),
    "csr_array": sp.csr_array,
    "csc_array": sp.csc_array,
    "csr_matrix": sp.csr_matrix,
    "coo_array": sp.coo_array,
    "lil_matrix": sp.lil_matrix,
    "sparse bool": lambda X: sp.csr_array(X.astype(bool)),
    "sparse float32": lambda X: sp.csc_array(X.astype(np.float32)),
    "64-bit indices": long_indices,
    "untidy csc": untidy_csc,
    "pandas": lambda X: pd.DataFrame(mixed_columns(X)),
    "pandas nullable": lambda X: pd.DataFrame(mixed_columns(X)).convert_dtypes(),
    "polars": lambda X: pl.DataFrame(mixed_columns(X)),
}


def snapshot(X):
    if getattr(X, "format", None) in ("csr", "csc"):
        return X.data.tobytes(), X.indices.tobytes(), X.indptr.tobytes()
    if isinstance(X, np.ndarray):
        return X.tobytes(), X.flags.writeable
    return pickle.dumps(X.toarray() if sp.issparse(X) else np.asarray(X, dtype=float))


@pytest.mark.parametrize(
    ("family", "l1_ratio", "p"), [("gaussian", 1, 8), ("binomial", 0.5, 120), ("gaussian", 0, 120)]
)
@pytest.mark.parametrize("name", CONTAINERS)
def test_every_container_gives_the_same_fit(rng, name, family, l1_ratio, p):
    X = (rng.random((50, p)) < 0.4).astype(float)
    y = problems.respond(rng, family, X[:, :4] @ [2, -2, 1, -1])
    options = {"weights": rng.uniform(0.5, 2, 50), "n_lambdas": 8, "min_ratio": 0.02, "tol": TIGHT}
    held = CONTAINERS[name](X)
    before = snapshot(held)
    path, expected = (sh.fit(data, y, family, penalty(l1_ratio), **options) for data in (held, X))
    assert_same_path(path, expected)
    assert_allclose(path.predict(held), expected.predict(X), atol=1e-6)
    assert snapshot(held) == before


@pytest.mark.parametrize("dtype", [np.float32, np.int16, np.int64, np.uint8])
def test_narrow_types_are_certified_in_double_precision(dtype):
    X, y = problems.simulated("gaussian", 60, 300)
    certified((8 * X + 128).clip(0, 255).astype(dtype), y, n_lambdas=20, tol=1e-8)


def test_a_memory_mapped_file(base, tmp_path):
    X, y = base
    np.save(tmp_path / "X.npy", X)
    assert_same_path(sh.fit(np.load(tmp_path / "X.npy", mmap_mode="r"), y), sh.fit(X, y))


@pytest.mark.parametrize("wrap", [np.array, read_only, np.ndarray.tolist, pd.Series, pl.Series])
def test_vectors_may_be_any_sequence_and_are_left_alone(wrap):
    X, y = problems.simulated("poisson")
    vectors = {"y": y, "lambdas": np.array([0.01, 0.1])} | problems.options(
        ["weights", "offset", "factors"], 60, 8
    )
    wrapped = {name: wrap(values) for name, values in vectors.items()}
    path = sh.fit(X, family="poisson", **wrapped)
    for name, values in vectors.items():
        assert_array_equal(wrapped[name], values)
    assert_same_path(path, sh.fit(X, family="poisson", **vectors))


@pytest.mark.parametrize("wrap", [np.array, np.ndarray.tolist, pd.Series, pd.Categorical, pl.Series])
@pytest.mark.parametrize("classes", [(False, True), ("healthy", "ill"), (1, 2), (-1, 1), (0.5, 10.0)])
def test_labels_of_any_type_give_the_same_probabilities(classes, wrap):
    X, y = problems.simulated("binomial")
    expected = sh.fit(X, y, "binomial", lambdas=[0.02])[0].predict(X)
    model = sh.fit(X, wrap(np.array(classes)[y.astype(int)]), "binomial", lambdas=[0.02])[0]
    assert tuple(model.classes) == classes
    assert_allclose(model.predict(X), expected, atol=1e-12)
    assert_array_equal(model.predict(X, kind="class"), np.where(expected > 0.5, classes[1], classes[0]))


def test_positive_names_the_class_that_is_modelled():
    X, y = problems.simulated("binomial")
    labels, options = np.where(y, "control", "case"), {"lambdas": [0.02], "tol": TIGHT}
    last = sh.fit(X, labels, "binomial", positive="control", **options)[0]
    first = sh.fit(X, labels, "binomial", **options)[0]
    assert list(first.classes) == ["case", "control"]
    assert_allclose(first.predict(X), 1 - last.predict(X), atol=1e-7)
    assert_array_equal(first.predict(X, kind="class"), last.predict(X, kind="class"))
    for measure in ["deviance", "auc", "error"]:
        assert_allclose(first.score(X, labels, measure), last.score(X, labels, measure), atol=1e-7)
    assert "case" in repr(first)
    assert "control" in repr(last)
