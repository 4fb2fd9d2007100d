"""CAP and TreeLasso through `fit`."""

import warnings

import cvxpy as cp
import numpy as np
import pandas as pd
import pytest
from oracle import Problem, loss
from problems import options, simulated

import shrinkpath as sh

P = 10
PARENTS = [5, 0, 1, 0, 6, -1, -1, 6, 7, 2]
SUBTREES = [[0, 1, 2, 3, 9], [1, 2, 9], [2, 9], [3], [4], [5, 0, 1, 2, 3, 9], [6, 4, 7, 8], [7, 8], [8], [9]]
CROSSING = [[0, 1, 5], [1, 2], [2, 3, 6, 7], [7, 8, 9, 5], [4, 9]]
NAMES = list("abcdefghij")


def coefficients(penalty, X=None, **keywords):
    own, y = simulated(n=40, p=P)
    lambdas = [0.5, 0.1, 0.01]
    return sh.fit(
        own if X is None else X(own), y, penalty=penalty, lambdas=lambdas, tol=1e-9, **keywords
    ).coef


def same(coef):
    return pytest.approx(coef, abs=1e-7)


def named(X):
    return pd.DataFrame(X, columns=NAMES)


def optimum(problem, lam, value):
    b, level = cp.Variable(P), cp.Variable()
    w, y, eta = problem.w, problem.y, level + problem.offset + problem.Z @ b
    rows = {
        "gaussian": cp.square(y - eta) / 2,
        "binomial": cp.logistic(cp.multiply(1 - 2 * y, eta)),
        "poisson": cp.exp(eta) - cp.multiply(y, eta),
    }[problem.family]
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Solution may be inaccurate|.*approximated")
        cp.Problem(cp.Minimize(w @ rows + lam * value(b, cp.norm))).solve(cp.CLARABEL, tol_gap_rel=1e-10)
    return w @ loss(problem.family, y, eta.value) + lam * value(b.value, np.linalg.norm)


@pytest.mark.parametrize("norm", [1.5, 2, 4, np.inf])
@pytest.mark.parametrize("tree", [True, False])
@pytest.mark.parametrize(("family", "n"), [("gaussian", 8), ("binomial", 50), ("poisson", 30)])
def test_against_cvxpy(family, n, tree, norm):
    sets, penalty = (SUBTREES, sh.TreeLasso(PARENTS, norm)) if tree else (CROSSING, sh.CAP(CROSSING, norm))
    (X, y), keywords = simulated(family, n, P), options(["weights", "offset"], n, P)
    path, problem = sh.fit(X, y, family, penalty, n_lambdas=12, **keywords), Problem(X, y, family, **keywords)

    def value(b, length):
        return sum((1 if tree else len(g) ** (1 - 1 / norm)) * length(b[g], norm) for g in sets)

    assert path.converged.all()
    assert path.n_selected[0] == 0 < len(path.at(0.999 * path.lambdas[0]).selected)
    for model in (path[2], path[len(path.lambdas) - 1]):
        found = problem.w @ loss(family, y, problem.eta(model.intercept, model.coef))
        found += model.lam * value(model.coef * problem.scale, np.linalg.norm)
        assert found == pytest.approx(optimum(problem, model.lam, value), rel=1e-6)
    for coef in path.coef:
        assert set(np.flatnonzero(coef == 0)) == {j for g in sets if not coef[g].any() for j in g}


@pytest.mark.parametrize("norm", [2, 3, np.inf])
@pytest.mark.parametrize("tree", [True, False])
def test_columns_outside_the_working_set(tree, norm):
    """Most of these columns are only ever seen by the gate."""
    rng = np.random.default_rng(0)
    X, y = simulated(n=30, p=300)
    windows = [range(start, min(start + 7, 300)) for start in range(0, 300, 3)]
    parents = [-1, *(rng.integers(j) for j in range(1, 300))]
    penalty = sh.TreeLasso(parents, norm) if tree else sh.CAP(windows, norm)
    path = sh.fit(X, y, penalty=penalty, n_lambdas=10, min_ratio=0.1, tol=1e-7)
    b, lam = path.coef[-1] * X.std(axis=0), path.lambdas[-1]
    sets = [[j] for j in range(300)] if tree else list(map(list, windows))
    for j in range(299, 0, -1) if tree else ():
        sets[parents[j]] += sets[j]
    Z, exact = (X - X.mean(axis=0)) / X.std(axis=0), cp.Variable(300)
    norms = sum((1 if tree else len(g) ** (1 - 1 / norm)) * cp.norm(exact[g], norm) for g in sets)
    value = cp.sum_squares(y - y.mean() - Z @ exact) / 60 + lam * norms
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        best = cp.Problem(cp.Minimize(value)).solve(cp.CLARABEL)
    exact.value = b
    assert value.value == pytest.approx(best, rel=1e-6)
    assert 0 < path.n_selected[-1] < 300


@pytest.mark.parametrize("norm", [2, 3, np.inf])
def test_reductions(norm):
    assert coefficients(sh.TreeLasso([-1] * P, norm)) == same(coefficients(sh.Lasso()))
    assert coefficients(sh.CAP([[4]], norm)) == same(coefficients(sh.Lasso()))
    assert coefficients(sh.TreeLasso(PARENTS, norm)) == same(coefficients(sh.CAP(SUBTREES, norm, np.ones(P))))


def test_disjoint_sets_are_the_group_lasso():
    groups = sh.GroupLasso([0, 1, 0, 1, 1, 2, 3, 4, 0, 5])
    assert coefficients(sh.CAP([[0, 2, 8], [1, 3, 4]])) == same(coefficients(groups))


def test_parents_by_name():
    listed = [None if parent < 0 else NAMES[parent] for parent in PARENTS]
    by_child = {child: parent for child, parent in zip(NAMES, listed, strict=True) if parent}
    with_gaps = pd.Series([None if parent < 0 else parent for parent in PARENTS])
    expected = coefficients(sh.TreeLasso(PARENTS, weights=[1, 3, *[1] * 8]))
    for parents in (listed, by_child, pd.Series(listed, NAMES), with_gaps):
        assert coefficients(sh.TreeLasso(parents, weights={"b": 3}), named) == same(expected)


def test_a_series_indexed_by_numbers_is_ambiguous():
    by_gene = pd.Series([-1, -1, -1], index=[7157, 672, 1956])
    for make in (sh.TreeLasso, sh.GroupLasso, lambda series: sh.GroupLasso([1, 2, 3], weights=-series)):
        with pytest.raises(sh.InputError, match="indexed by numbers"):
            make(by_gene)
    assert sh.GroupLasso([1, 2, 3], weights=pd.Series([4, 5, 6], index=[1, 2, 3])).weights == [4, 5, 6]


def test_children_of_free_and_absent_columns_attach_to_their_grandparent():
    factor = {"a": 0, "h": np.inf}
    sets = [[1, 2, 9], [2, 9], [3], [4], [5, 1, 2, 3, 9], [6, 4, 8], [8], [9]]
    expected = coefficients(sh.CAP(sets, weights=np.ones(8)), named, penalty_factor=factor)
    assert coefficients(sh.TreeLasso(PARENTS), named, penalty_factor=factor) == same(expected)


def test_weights_of_zero_and_infinity_in_a_tree():
    found = coefficients(sh.TreeLasso(PARENTS, weights={2: np.inf, 0: 0, 6: 0}))
    sets, factor = [[1], [3], [4], [5, 0, 1, 3], [7, 8], [8]], [1, 1, np.inf, 1, 1, 1, 0, 1, 1, np.inf]
    assert found == same(coefficients(sh.CAP(sets, weights=np.ones(6)), penalty_factor=factor))


def test_weights_of_zero_and_infinity_in_sets():
    found = coefficients(sh.CAP(CROSSING, weights={1: np.inf, 4: 0}))
    sets, factor = [[0, 5], [3, 6, 7], [7, 8, 9, 5]], [1, np.inf, np.inf, 1, 0, 1, 1, 1, 1, 1]
    assert found == same(coefficients(sh.CAP(sets), penalty_factor=factor))


def test_a_long_chain():
    X, y = simulated(n=20, p=20_000)
    path = sh.fit(X, y, penalty=sh.TreeLasso(np.arange(-1, 19_999)), n_lambdas=10, min_ratio=0.2)
    assert path.converged.all()
    assert list(path[-1].selected) == list(range(path.n_selected[-1])) != []
    with pytest.raises(sh.InputError, match=r"200,010,000 members.*norm=2"):
        sh.fit(X, y, penalty=sh.TreeLasso(np.arange(-1, 19_999), np.inf))


@pytest.mark.parametrize(
    "penalty", [sh.TreeLasso(PARENTS, np.inf), sh.CAP(dict(zip("vwxyz", CROSSING, strict=True)))]
)
def test_saving(penalty, tmp_path):
    path = sh.fit(*simulated(n=40, p=P), penalty=penalty, n_lambdas=5)
    path.save(tmp_path / "path.npz")
    assert (sh.load(tmp_path / "path.npz").coef == path.coef).all()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: sh.TreeLasso({"a": "b", "b": "c", "c": "d", "d": "b"}), "cycle: 'b' -> 'c' -> 'd' -> 'b'"),
        (lambda: sh.TreeLasso({"e": "e"}), "cycle: 'e' -> 'e'"),
        (lambda: sh.TreeLasso((np.arange(P) + 1) % P), "cycle: 'a' -> .* -> 3 more -> 'j' -> 'a'"),
        (lambda: sh.TreeLasso({"a": "z"}), "parents names columns .* 'z'"),
        (lambda: sh.TreeLasso([-2] * P), "parents holds -2"),
        (lambda: sh.TreeLasso([0.5] * P), r"parents holds 0\.5"),
        (lambda: sh.TreeLasso([-1, 0]), "parents has 2 values.* 10 columns"),
        (lambda: sh.TreeLasso("tree.csv"), "parents is 'tree.csv'"),
        (lambda: sh.TreeLasso(PARENTS, weights=[1, 2]), "weights has 2 values"),
        (lambda: sh.TreeLasso(PARENTS, weights={"z": 2}), "weights names columns .* 'z'"),
        (lambda: sh.CAP(CROSSING, norm=1), r"norm must be a number in \(1, inf\]"),
    ],
)
def test_bad_input(make, message):
    with pytest.raises(sh.InputError, match=message):
        coefficients(make(), named)


@pytest.mark.parametrize("penalty", [sh.TreeLasso(PARENTS), sh.CAP(CROSSING)])
def test_other_factors_are_refused(penalty):
    with pytest.raises(sh.InputError, match="takes only 0, 1 and inf"):
        coefficients(penalty, penalty_factor=np.full(P, 2.0))
