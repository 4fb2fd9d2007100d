"""The prox, gate and manifold of CAP and TreeLasso, each against its definition."""

import warnings

import cvxpy as cp
import numpy as np
import pytest

from shrinkpath.naming import Naming
from shrinkpath.penalties.gate import Fits
from shrinkpath.penalties.structured.cap import CAP
from shrinkpath.penalties.structured.columns import Columns
from shrinkpath.penalties.structured.tree import TreeLasso

P = 12
PARENTS = [3, -1, 0, 1, 1, 3, -1, 6, 7, 8, 5, -1]
SHAPES = {
    "tree": None,
    "nested": [[0, 1, 2, 3, 4, 5], [1, 2], [4, 5], [5, 4], [2], [6, 7, 8], [9, 10, 11], [9]],
    "ring": [[j, (j + 1) % P, (j + 2) % P] for j in range(P)],
    "islands": [[0, 1, 2], [2, 3], [3, 4, 0], [5, 6, 7, 8], [7, 8, 9], [10, 11]],
}
NULL = Fits(np.array([np.inf]), np.empty(0, np.int64), np.empty((1, 0)))


def descendants(j):
    return [j, *(below for child in range(P) if PARENTS[child] == j for below in descendants(child))]


class Case:
    def __init__(self, shape, norm, outputs=1):
        rng = np.random.default_rng(len(shape))
        sets = SHAPES[shape] or [descendants(j) for j in range(P)]
        self.norm, self.weights = norm, rng.uniform(0.5, 2, len(sets))
        penalty = CAP(sets, norm, self.weights) if SHAPES[shape] else TreeLasso(PARENTS, norm, self.weights)
        self.structure = penalty.bind(Columns(Naming(P), np.ones(P), outputs))
        self.sets = [np.add.outer(P * np.arange(outputs), members).ravel() for members in sets]
        self.pull = rng.standard_normal(P * outputs) * rng.uniform(0.2, 2, P * outputs)
        self.gate, levels = self.structure.gate(), np.empty(P * outputs)
        self.gate.levels(NULL, self.pull, levels)
        self.top = levels.max()

    def value(self, b, norm=np.linalg.norm):
        return sum(
            d * norm(b[members], self.norm) for d, members in zip(self.weights, self.sets, strict=True)
        )

    def prox(self, lam, curvature, pull, held=None):
        held = np.arange(len(pull))[::-1] if held is None else held
        blocks, b, found = self.structure.blocks(held), np.zeros(len(pull)), np.full(len(held), np.nan)
        at = held[blocks.order]
        for g in range(len(blocks.starts) - 1):
            assert blocks.norm.shrink(g, lam, curvature, pull[at], found) <= 1e-10 * lam
        b[at] = found
        assert blocks.norm.value(lam, found) == pytest.approx(lam * self.value(b), rel=1e-12)
        return b

    def doubted(self, lam, b, scores, blur=0.0):
        out, fit = np.zeros(len(b), bool), Fits(np.array([lam]), np.arange(len(b)), b[None])
        self.gate.doubt(fit, scores[None], np.full(len(b), blur), np.ones(1), out)
        return out & (b == 0)


def minimize(value, constraints):
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Solution may be inaccurate|.*approximated")
        problem = cp.Problem(cp.Minimize(value), constraints)
        return problem.solve(cp.CLARABEL, tol_gap_abs=1e-10, tol_gap_rel=1e-10, tol_feas=1e-10)


@pytest.fixture(params=[(shape, norm) for shape in SHAPES for norm in (1.25, 2, 4, np.inf)], ids=str)
def case(request):
    shape, norm = request.param
    return Case(shape, norm, outputs=2 if shape in ("tree", "islands") else 1)


@pytest.mark.parametrize("share", [0.15, 0.7])
def test_the_prox_on_a_working_set(case, share):
    left_out, lam, b = [3, 9], share * case.top, cp.Variable(len(case.pull))
    found = case.prox(lam, 2.5, case.pull, np.setdiff1d(np.arange(len(case.pull)), left_out))
    best = minimize(
        1.25 * cp.sum_squares(b) - case.pull @ b + lam * case.value(b, cp.norm), [b[left_out] == 0]
    )
    assert 1.25 * found @ found - case.pull @ found + lam * case.value(found) == pytest.approx(best, abs=1e-8)
    assert found == pytest.approx(b.value, abs=1e-4)


def test_a_tiny_curvature_gives_the_same_point(case):
    lam = 0.4 * case.top
    b = case.prox(lam, 1.0, case.pull)
    assert case.prox(lam, 1e-7, case.pull - b + 1e-7 * b) == pytest.approx(b, abs=2e-5)


def test_the_highest_level_is_the_dual_norm(case):
    b = cp.Variable(len(case.pull))
    assert case.top == pytest.approx(-minimize(-case.pull @ b, [case.value(b, cp.norm) <= 1]), rel=1e-7)
    assert not case.prox(case.top * (1 + 1e-9), 1.0, case.pull).any()
    assert case.prox(case.top * (1 - 1e-9), 1.0, case.pull).any()


def test_the_gate_passes_an_optimum_and_no_other_fit(case):
    lam = 0.5 * case.top
    best = case.prox(lam, 1.0, case.pull)
    assert not case.doubted(lam, best, case.pull - best).any()
    assert (case.doubted(lam, best, case.pull - best, blur=100.0) == (best == 0)).all()
    assert (case.doubted(lam, 0 * best, case.pull) == (best != 0)).all()
    for missing in np.flatnonzero(best):
        b = case.prox(lam, 1.0, case.pull, np.delete(np.arange(len(best)), missing))
        assert case.doubted(lam, b, case.pull - b)[missing]


def test_the_manifold_gives_the_derivative_of_the_prox(case):
    lam, nudge = 0.3 * case.top, np.random.default_rng(0).standard_normal(len(case.pull))
    blocks = case.structure.blocks(np.arange(len(nudge)))
    b = case.prox(lam, 1.0, case.pull)[blocks.order]
    direction, hessian = blocks.manifold(b)
    basis = np.sign(b)[:, None] * (direction[:, None] == np.arange(len(hessian)))
    foreseen = basis @ np.linalg.solve(basis.T @ basis + lam * hessian, basis.T @ nudge[blocks.order])
    seen = (
        case.prox(lam, 1.0, case.pull + 1e-6 * nudge) - case.prox(lam, 1.0, case.pull - 1e-6 * nudge)
    ) / 2e-6
    assert foreseen == pytest.approx(seen[blocks.order], abs=1e-5)


def test_an_empty_working_set(case):
    blocks = case.structure.blocks(np.empty(0, np.int64))
    assert blocks.starts.tolist() == [0]
    assert blocks.norm.value(1.0, np.empty(0)) == 0
    assert blocks.manifold(np.empty(0)).hessian.shape == (0, 0)
