"""Every kind of X equals a dense array of the same numbers. A new kind is one more row of KINDS."""

import pickle
from collections.abc import Callable
from typing import NamedTuple

import cohorts
import dask.array as da
import numpy as np
import polars as pl
import problems
import pytest
import responses
import scipy.sparse
from checks import TIGHT, assert_same_fit, assert_same_path, problem_of
from cohorts import filled
from numpy.testing import assert_allclose, assert_array_equal

import shrinkpath as sh
from shrinkpath.inputs import as_matrix
from shrinkpath.threads import SERIAL

N, P = 150, 42
GRID = {"n_lambdas": 8, "min_ratio": 0.05, "tol": TIGHT}


class Kind(NamedTuple):
    make: Callable  # (an array of 0, 1 and 2, an empty folder) -> X
    fills: bool = False  # whether X may have missing values, which are NaN in the array
    streamed: bool = False  # whether its file counts as larger than memory


def plink_in_pieces(numbers, folder):
    """Three files, with other samples and variants among the wanted ones, and both in another order."""
    rng, (n, p) = np.random.default_rng(1), numbers.shape
    columns, rows = rng.permutation(p + 5)[:p], rng.permutation(n + 9)[:n]
    stored = cohorts.calls(n + 9, p + 5, seed=2)
    stored[np.ix_(rows, columns)] = numbers
    parts = zip(np.split(stored, [1, p // 2], axis=1), [0, 1, p // 2], strict=True)
    prefixes = [cohorts.write(folder / f"chr{first}", part, first) for part, first in parts]
    return sh.read_plink(prefixes)[rows, columns]


def plink_with_covariates(numbers, folder):
    frame = pl.DataFrame(numbers[:, -2:], ["age", "sex"], orient="row")
    return cohorts.genotypes(folder, numbers[:, :-2]).with_covariates(frame, penalized=True)


def mapped(numbers, folder):
    np.save(folder / "X.npy", numbers)
    return np.load(folder / "X.npy", mmap_mode="r")


KINDS = {
    "sparse": Kind(lambda numbers, folder: scipy.sparse.csr_array(numbers)),
    "plink": Kind(lambda numbers, folder: cohorts.genotypes(folder, numbers), fills=True),
    "plink-in-pieces": Kind(plink_in_pieces, fills=True),
    "plink-with-covariates": Kind(plink_with_covariates, fills=True),
    "plink-streamed": Kind(plink_in_pieces, fills=True, streamed=True),
    "streamed-by-rows": Kind(lambda numbers, folder: mapped(numbers.copy("C"), folder), streamed=True),
    "streamed-by-columns": Kind(lambda numbers, folder: mapped(numbers.copy("F"), folder), streamed=True),
    "dask": Kind(lambda numbers, folder: da.from_array(numbers, (-1, numbers.shape[1] * 2 // 3))),
}


@pytest.fixture(scope="module", params=KINDS)
def build(request, tmp_path_factory):
    """Makes X and its numbers. Column 6 is constant, and the last two are never missing."""
    kind = KINDS[request.param]

    def build(n=N, p=P, gaps=True, seed=0):
        numbers = cohorts.calls(n, p, 0.1 * (gaps and kind.fills), seed)
        numbers[:, 6] = 2 + 0 * numbers[:, 6]
        numbers[:, -2:] = cohorts.calls(n, 2, 0, seed + 1)
        return kind.make(numbers, tmp_path_factory.mktemp("X")), numbers

    with pytest.MonkeyPatch.context() as patch:
        if kind.streamed:
            patch.setattr("shrinkpath.memory.MOST_HELD", 0)
            patch.setattr("shrinkpath.designs.streamed.TILE", 2**10)
        yield build


@pytest.fixture(scope="module")
def pair(build):
    return build()


@pytest.fixture(scope="module")
def complete(build):
    return build(gaps=False)


def respond(numbers, name="gaussian", seed=0):
    signal = (filled(numbers) - 1)[:, [0, 1, 3, 9, -1]] @ [1, -1, 0.7, 0.5, -0.8]
    return responses.respond(np.random.default_rng(seed), name, signal)


def assert_equals_dense(X, numbers, y, *arguments, **options):
    dense = filled(numbers, options.get("weights"))
    path, expected = (sh.fit(each, y, *arguments, **GRID | options) for each in (X, dense))
    assert expected.coef.any()
    assert_same_path(path, expected)
    assert_allclose(path.predict(X, "link", 0), expected.predict(dense, "link", 0), rtol=0, atol=1e-5)
    return path, expected


@pytest.mark.parametrize("name", responses.EVERY_FAMILY)
def test_every_family(pair, name):
    assert_equals_dense(*pair, respond(pair[1], name), responses.EVERY_FAMILY[name])


SETS = [list(range(first, first + 6)) for first in range(0, P - 3, 3)]
EDGES = [(j, j + 1) for j in range(P - 1)]
PENALTIES = [
    sh.ElasticNet(0.4),
    sh.Ridge(),
    sh.Lq(1.5),
    sh.MCP(),
    sh.GroupLasso(np.arange(P) // 3),
    sh.SparseGroupLasso(np.arange(P) // 3),
    sh.OverlapGroupLasso(SETS),
    sh.GraphLasso(EDGES),
    sh.Network(EDGES, signed=True),
    sh.CAP(SETS),
    sh.TreeLasso((np.arange(P) - 1) // 3),
]


@pytest.mark.parametrize("penalty", PENALTIES, ids=lambda penalty: type(penalty).__name__)
def test_every_penalty(pair, penalty):
    assert_equals_dense(*pair, respond(pair[1]), "gaussian", penalty)


@pytest.mark.parametrize("names", ["weights offset", "factors bounds", "unscaled", "origin weights"])
def test_options(pair, names):
    assert_equals_dense(*pair, respond(pair[1]), **problems.options(names.split(), N, P))


def test_weights_that_are_counts(pair):
    assert_equals_dense(*pair, respond(pair[1]), weights=np.random.default_rng(0).poisson(1, N))


@pytest.mark.parametrize("penalty", [sh.Lasso(), sh.MultiTask()], ids=str)
def test_several_outputs(pair, penalty):
    y = np.column_stack([respond(pair[1], seed=seed) for seed in range(3)])
    assert_equals_dense(*pair, y, "gaussian", penalty)
    assert_equals_dense(*pair, y.argmax(axis=1), "multinomial", penalty)


def test_tasks_with_their_own_rows(pair, build):
    Xs, numbers = zip(pair, build(n=70, seed=5), strict=True)
    ys, dense = [respond(own) for own in numbers], [filled(own) for own in numbers]
    path, expected = (sh.fit(each, ys, penalty=sh.MultiTask(), **GRID) for each in (Xs, dense))
    assert_same_path(path, expected)
    assert_allclose(np.vstack(path.predict(Xs)), np.vstack(expected.predict(dense)), rtol=0, atol=1e-5)


def test_a_wide_path_has_a_true_certificate_and_ignores_the_thread_count(build):
    X, numbers = build(n=90, p=3000)
    y = respond(numbers, "binomial")
    path, other = (sh.fit(X, y, "binomial", n_lambdas=40, threads=threads) for threads in (1, 3))
    assert path.n_selected[-1] > 40
    assert problem_of(filled(numbers), y, "binomial").violations(path).max() <= 1e-4
    assert_array_equal(path.coef, other.coef)


@pytest.mark.parametrize("n", [5, 128, 4500])
@pytest.mark.parametrize("centred", [True, False])
def test_a_scan_keeps_within_its_bound(build, rng, n, centred):
    """Also for the residual that is worst for a column: one that lies on its missing values."""
    X, numbers = build(n=n)
    weights = rng.random(n) * (np.arange(n) % 3 > 0)
    matrix, rows = as_matrix(X), np.flatnonzero(weights)
    matrix.view(np.ones(n), centred, SERIAL)
    design = matrix.view(weights, centred, SERIAL)
    residuals = np.vstack(
        [rng.standard_normal((5, len(rows))), np.ones(len(rows)), np.isnan(numbers[rows, :5].T)]
    )
    exact = residuals @ ((filled(numbers, weights)[rows] - design.centre) * design.gain)
    (scores, blur), norms = design.scan(residuals), np.linalg.norm(residuals, axis=1)
    assert (abs(scores - exact) <= np.outer(norms, blur + 1e-11)).all()
    assert_allclose(design.scores(np.arange(P), residuals), exact, rtol=0, atol=1e-9)
    assert n < 1000 or blur.max() < 0.02 * np.sqrt(len(rows))


def test_exact_methods(pair, build):
    X, numbers = pair
    y, weights = respond(numbers), problems.options(["weights"], N, P)["weights"]
    dense = filled(numbers, weights)
    for method in (
        sh.lars,
        sh.least_squares,
        lambda *data, **rest: sh.stepwise(*data, max_features=6, **rest),
    ):
        result, expected = (method(each, y, weights=weights) for each in (X, dense))
        assert_same_fit(result, expected)
        assert_allclose(result.predict(X), expected.predict(dense), rtol=0, atol=1e-6)
    X, numbers = build(n=20)
    for method in (sh.least_squares, sh.basis_pursuit):
        assert_same_fit(method(X, y[:20]), method(filled(numbers), y[:20]))


def test_off_the_grid(pair):
    path, expected = assert_equals_dense(*pair, respond(pair[1]))
    for where in ({"lam": 0.123}, {"budget": 1.0}):
        model = path.at(**where)
        assert_same_fit(model, expected.at(**where))
        assert_allclose(model.predict(pair[0]), model.predict(filled(pair[1])), rtol=0, atol=1e-12)


@pytest.mark.parametrize("weighted", [False, True])
def test_each_fold_is_the_dense_fit_on_its_training_rows(pair, weighted):
    X, numbers = pair
    y, folds = respond(numbers), np.arange(N) % 3
    weights = np.linspace(0.1, 2, N) if weighted else np.ones(N)
    cv = sh.cross_validate(X, y, folds=folds, weights=weights, **GRID)
    total = 0
    for held in (folds == k for k in range(3)):
        dense = filled(numbers, weights * ~held)
        path = sh.fit(dense[~held], y[~held], weights=weights[~held], lambdas=cv.lambdas, tol=TIGHT)
        total += weights[held] @ (y[held, None] - path.predict(dense[held])) ** 2
    assert_allclose(cv.mean, total / weights.sum(), rtol=1e-7)
    assert_same_path(cv.path, sh.fit(filled(numbers, weights), y, weights=weights, **GRID))


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("binomial", {"relax": True}),
        ("gaussian", {"adaptive": True}),
        ("efron", {}),
        ("gaussian", {"penalty": sh.Stepwise(), "max_features": 5}),
    ],
)
def test_cross_validation(complete, name, options):
    y, family = respond(complete[1], name), responses.EVERY_FAMILY[name]
    grid = {} if "penalty" in options else GRID
    cv, expected = (sh.cross_validate(X, y, family, folds=3, **grid, **options) for X in complete)
    assert_allclose(cv.mean, expected.mean, rtol=1e-6)
    assert_same_fit(cv.model(), expected.model())


def test_leave_one_out_and_criteria(pair):
    y, both = respond(pair[1]), (pair[0], filled(pair[1]))
    found, expected = (sh.leave_one_out(X, y, **GRID) for X in both)
    assert_allclose(found.mean, expected.mean, rtol=1e-6)
    assert_allclose(found.path.criterion("bic"), expected.path.criterion("bic"), rtol=1e-6)


def test_studies(complete):
    y = respond(complete[1])
    study, expected = (sh.assess(X, y, scheme="bootstrap", repeats=2, folds=3, **GRID) for X in complete)
    assert_allclose(study.scores, expected.scores, rtol=1e-6)
    stable, expected = (
        sh.stability_selection(X, y, pairs=3, false_selections=2, tol=TIGHT) for X in complete
    )
    assert_array_equal(stable.frequency, expected.frequency)


def test_a_saved_model_fills_new_rows_with_the_training_means(pair, build, tmp_path):
    path = sh.fit(pair[0], respond(pair[1]), intercept=False, **GRID)
    X, numbers = build(n=11, seed=7)
    dense = filled(np.vstack([pair[1], numbers]), 1.0 * (np.arange(N + 11) < N))[N:]
    path[-1].save(tmp_path / "model.npz")
    for model in (path[-1], sh.load(tmp_path / "model.npz"), pickle.loads(pickle.dumps(path))[-1]):
        assert_allclose(model.predict(X), dense @ model.coef, rtol=0, atol=1e-12)
