"""Exact copies of a row, and Cox's small strata, stay on one side of every drawn split."""

import itertools

import cohorts
import dask.array
import numpy as np
import polars as pl
import problems
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import KFold

import shrinkpath as sh
from shrinkpath import memory
from shrinkpath.designs.dense import DenseMatrix
from shrinkpath.designs.imputed import imputed
from shrinkpath.inputs import as_matrix, task_matrix
from shrinkpath.inputs.copies import copied_rows
from shrinkpath.selection import excerpt, job

SHORT = {"n_lambdas": 8, "min_ratio": 0.05}
ORIGINALS = np.r_[:60, 3, 3, 17, 59]


def assert_same_groups(codes, expected):
    assert_array_equal(np.equal.outer(codes, codes), np.equal.outer(expected, expected))


def mapped(X, folder, monkeypatch):
    np.save(folder / "X.npy", X)
    monkeypatch.setenv(memory.SETTING, str(X.nbytes / 3e9))
    return as_matrix(np.load(folder / "X.npy", mmap_mode="r"))


MATRICES = {
    "dense": lambda X, *_: as_matrix(X),
    "columns of float32": lambda X, *_: as_matrix(np.asfortranarray(X, np.float32)),
    "imputed": lambda X, *_: imputed(as_matrix(X)),
    "sparse": lambda X, *_: as_matrix(sp.csr_array(X)),
    "imputed sparse": lambda X, *_: imputed(as_matrix(sp.csr_array(X))),
    "genotypes": lambda X, folder, _: as_matrix(cohorts.genotypes(folder, X)),
    "joined": lambda X, folder, _: as_matrix(
        cohorts.genotypes(folder, X[:, :-1]).with_covariates(pl.DataFrame({"age": np.nan_to_num(X[:, -1])}))
    ),
    "tasks": lambda X, *_: task_matrix([X[:30], sp.csc_array(X[30:])], None),
    "mapped": mapped,
    "dask": lambda X, *_: as_matrix(dask.array.from_array(X, chunks=(-1, 100))),
}


@pytest.mark.parametrize("kind", MATRICES)
def test_copies_are_found_in_every_kind_of_X(kind, tmp_path, monkeypatch):
    X = cohorts.calls(60, 300)[ORIGINALS]
    X[[59, 63], -1] = 1, 2  # these differ in the last column alone
    assert_same_groups(copied_rows(MATRICES[kind](X, tmp_path, monkeypatch)), [*ORIGINALS[:-1], 60])


def test_equal_values_count_as_equal_whatever_their_bits(rng):
    X = rng.standard_normal((60, 20))[ORIGINALS]
    X[[17, 62], :2] = [0.0, np.nan], [-0.0, -np.nan]
    assert_same_groups(copied_rows(as_matrix(X)), ORIGINALS)


@pytest.mark.parametrize(("subjects", "times", "p"), [(100, 2, 3), (8, 100, 500), (40, 10, 20)])
def test_copies_of_every_row(subjects, times, p, rng):
    rows = rng.permutation(np.arange(subjects).repeat(times))
    assert_same_groups(copied_rows(as_matrix(rng.standard_normal((subjects, p))[rows])), rows)


def test_copies_in_a_tall_table_count_once_they_could_move_a_score(rng):
    X = rng.standard_normal((10_000, 5))
    assert copied_rows(as_matrix(X[np.r_[:10_000, :100]])) is None
    assert copied_rows(as_matrix(X[np.r_[:10_000, :1000]])).max() == 9_999


def test_short_sparse_rows_agree_by_chance_and_long_ones_do_not(rng):
    short = sp.random_array((1000, 3000), density=4e-4, rng=rng) > 0
    long = sp.random_array((60, 3000), density=0.01, rng=rng).tocsr()[ORIGINALS] > 0
    assert_same_groups(copied_rows(as_matrix(sp.vstack([long, short]))), [*ORIGINALS, *range(60, 1060)])


def factorial(rng):
    cells = np.array(list(itertools.product([0, 1], repeat=4)))
    first, second = np.triu_indices(4)
    return (cells[:, first] * cells[:, second]).repeat(rng.integers(4, 30), axis=0)


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng: rng.integers(0, 3, (2000, 6)),
        lambda rng: rng.integers(0, 2, (500, 15)),
        lambda rng: np.digitize(rng.normal(size=(500, 1)) + rng.normal(size=(500, 8)), [-1, 0, 1]),
        lambda rng: np.hstack([np.eye(k)[rng.integers(0, k, 500)] for k in (3, 20, 8)]),
        lambda rng: rng.random((1000, 500)) < 0.5 / np.arange(2, 502),
        lambda rng: rng.integers(1, 7, (120, 1)) ** [1, 2, 3],
        factorial,
    ],
    ids=["three values", "flags", "ratings", "dummies", "words", "doses", "factorial"],
)
def test_copies_by_chance_are_left_alone(draw):
    for seed in range(5):
        X = draw(np.random.default_rng(seed)).astype(float)
        assert len(np.unique(X, axis=0)) < len(X)
        assert copied_rows(as_matrix(X)) is None


def test_a_few_columns_show_that_rows_differ(rng, monkeypatch):
    read, tile = [], DenseMatrix.tile
    monkeypatch.setattr(DenseMatrix, "tile", lambda *given: read.append(tile(*given).size) or tile(*given))
    assert copied_rows(as_matrix(rng.integers(0, 3, (200, 20_000)))) is None
    assert 0 < sum(read) <= 200 * 100


@pytest.fixture
def fits(monkeypatch):
    """The row weights of every fit, on an X that counts as too large to copy."""
    monkeypatch.setattr(excerpt, "CACHED", 0)
    seen, solve = [], job.solve
    monkeypatch.setattr(job, "solve", lambda own, *rest: seen.append(own.weights) or solve(own, *rest))
    return seen


STUDIES = {
    "folds": lambda *data, **own: sh.cross_validate(*data, folds=4, adaptive=True, **own),
    "split": lambda *data, **own: sh.assess(*data, repeats=2, folds=3, **own),
    "bootstrap": lambda *data, **own: sh.assess(*data, scheme="bootstrap", repeats=2, folds=3, **own),
    "halves": lambda *data, **own: sh.stability_selection(*data, pairs=2, **own),
}


@pytest.mark.parametrize("study", STUDIES)
@pytest.mark.parametrize("tie", ["copies", "strata"])
@pytest.mark.parametrize("grouped", [False, True])
def test_no_fit_at_any_depth_divides_them(study, tie, grouped, fits):
    (X, y, _), pairs = sh.simulate(120, 30, 3, family="cox"), np.arange(120) % 60
    X, y = (X[pairs], y) if tie == "copies" else (X, sh.Survival(y.time, y.event, strata=pairs))
    groups = np.arange(120) // 2 if grouped else None
    result = STUDIES[study](X, y, "cox", fold_groups=groups, **SHORT)
    assert sum(np.ptp(weights) > 0 for weights in fits) >= 4
    assert all((weights[:60] == weights[60:]).all() for weights in fits)
    assert not grouped or all((weights[::2] == weights[1::2]).all() for weights in fits)
    assert ("60 of them" if tie == "copies" else "60 such strata") in repr(result)


def test_noise_that_is_present_twice_scores_as_noise():
    scores = []
    for seed in range(10):
        X, y = np.random.default_rng(seed).standard_normal((60, 500)), np.arange(60) % 2
        twice = np.vstack([X, X]), np.append(y, y)
        scores.append(sh.assess(*twice, "binomial", sh.Ridge(), repeats=3, folds=3, n_lambdas=8).score)
    assert abs(np.mean(scores) - 0.5) < 0.08


def test_a_few_large_strata_are_divided():
    (X, y, _), strata = sh.simulate(120, 5, 3, family="cox"), np.arange(120) % 3
    cv = sh.cross_validate(X, sh.Survival(y.time, y.event, strata=strata), "cox", **SHORT)
    assert cv.n_folds == 10
    assert "strat" not in " ".join(cv.notes)


def test_given_folds_are_used_as_given(base):
    X, y = (np.concatenate([each, each]) for each in base)
    for folds in (np.arange(80) // 20, KFold(4)):
        cv = sh.cross_validate(X, y, folds=folds, **SHORT)
        assert_array_equal(cv.folds, np.arange(80) // 20)
        assert "given folds test on exact copies" in repr(cv)


def test_a_site_is_not_predicted_from_copies_of_its_rows_at_another(rng):
    X, sites = rng.standard_normal((60, 20))[ORIGINALS], np.arange(64) // 22
    result = sh.assess(X, X[:, 0], scheme="leave-group-out", fold_groups=sites, **SHORT)
    for site, (train, test) in enumerate(result.splits):
        assert_array_equal(test, np.flatnonzero(sites == site))
        assert_array_equal(train, np.flatnonzero(~np.isin(ORIGINALS, ORIGINALS[test])))


@pytest.mark.parametrize(
    ("family", "penalty", "rtol"),
    [("gaussian", sh.Ridge(), 1e-7), ("binomial", sh.Ridge(), 0.05), ("multinomial", sh.Ridge(), 0.05)],
)
def test_copies_are_left_out_together(family, penalty, rtol, rng):
    rows = np.r_[:40, :30, :5]
    X, y, _ = sh.simulate(40, 100, 3, family=family)
    X, y = X[rows], np.append(y[rows[:-5]], y[20:25])  # some copies have another y
    options = {
        "lambdas": [3, 0.5],
        "standardize": False,
        "weights": rng.uniform(1, 2, 75) * (np.arange(75) != 7),
    }
    loo = sh.leave_one_out(X, y, family, penalty, fold_groups=rows, **options)
    cv = sh.cross_validate(X, y, family, penalty, folds=rows, **options)
    assert_allclose(loo.mean, cv.mean, rtol=rtol)
    assert_allclose(loo.se, cv.se, rtol=2 * rtol)
    assert "35 of them" in repr(loo)


def test_the_lasso_leaves_out_doubled_rows_as_it_does_single_ones():
    X, y = problems.simulated(n=40, p=60)
    once, twice = (
        sh.leave_one_out(X[rows], y[rows], tol=1e-9, **SHORT) for rows in (np.r_[:40], np.r_[:40, :40])
    )
    assert_allclose([twice.mean, twice.se], [once.mean, once.se], rtol=1e-5)
    X2, y2 = problems.simulated(n=30, p=60, seed=1)
    once, twice = (
        sh.leave_one_out([X[rows], X2], [y[rows], y2], tol=1e-9, **SHORT)
        for rows in (np.r_[:40], np.r_[:40, :40])
    )
    assert_allclose(twice.mean, once.mean, rtol=1e-5)


def test_leave_one_out_refuses_other_rows_that_belong_together(base):
    X, y = base
    with pytest.raises(sh.InputError, match=r"fold_groups.*cross_validate"):
        sh.leave_one_out(X, y, fold_groups=np.arange(40).clip(1))
    with pytest.raises(sh.InputError, match=r"copies.*cross_validate"):
        sh.leave_one_out([X, X], [y, -y])
    assert_array_equal(sh.leave_one_out(X, y, fold_groups=-np.arange(40)).mean, sh.leave_one_out(X, y).mean)
