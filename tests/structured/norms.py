"""The penalties, written from the definitions alone.

The constructors mirror the package's, for columns given by index and weights given in order.
Each returns a function from the penalty factors to a `Form`.
"""

import warnings
from dataclasses import dataclass

import cvxpy as cp
import numpy as np
import scipy.sparse as sp

TIE = 1e-6  # entries this near to the largest share the infinity norm's subgradient


def minimize(value, constraints=()):
    """Asks for more digits than Clarabel always reaches: callers evaluate the answer themselves."""
    problem = cp.Problem(cp.Minimize(value), list(constraints))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Solution may be inaccurate")
        problem.solve(
            cp.CLARABEL, tol_gap_abs=1e-10, tol_gap_rel=1e-10, tol_feas=1e-10, max_step_fraction=0.8
        )
    assert problem.status in (cp.OPTIMAL, cp.OPTIMAL_INACCURATE)
    return problem.value


def size(block, norm=2):
    return np.linalg.norm(block.ravel(), norm)


def flat(block):
    return cp.vec(block, order="C")


@dataclass
class Form:
    """ratio (sum_j lasso_j |b_j| + sum_g d_g |b_g|) + (1 - ratio) / 2 |root b|^2, for b of shape (p, K).

    With `latent`, the sum over sets is the least over all ways to split b among them.
    """

    out: np.ndarray
    sets: list
    lasso: np.ndarray = None
    root: sp.sparray = None
    ratio: float = 1
    norm: float = 2
    latent: bool = False

    def __post_init__(self):
        self.sets = [(np.array(columns), d) for columns, d in self.sets if len(columns) and d > 0]
        self.lasso = np.zeros(len(self.out)) if self.lasso is None else np.where(self.out, 0, self.lasso)
        self.root = sp.csr_array((1, len(self.out))) if self.root is None else sp.csr_array(self.root)
        self.memberships = np.zeros(len(self.out), int)
        for columns, _ in self.sets:
            self.memberships[columns] += 1
        self.free = ~self.out & (self.memberships == 0) & (self.lasso == 0)

    def value(self, b):
        return self.ratio * self.rough(b) + (1 - self.ratio) / 2 * size(self.root @ b) ** 2

    def rough(self, b):
        """The part that has a threshold."""
        if not self.latent:
            return self.lasso @ abs(b).sum(axis=1) + sum(d * size(b[g], self.norm) for g, d in self.sets)
        used = np.flatnonzero(b.any(axis=1) & ~self.free)
        if not len(used):
            return 0.0
        unit, dual = size(b[used]), cp.Variable((len(used), b.shape[1]))
        balls = [cp.norm(flat(dual[at])) <= d for g, d in self.sets if (at := np.isin(used, g)).any()]
        return -unit * minimize(-cp.sum(cp.multiply(b[used] / unit, dual)), balls)

    def rough_expression(self, b):
        """As `rough` for a CVXPY variable, with the constraints that it needs."""
        if not self.latent:
            sets = sum(d * cp.norm(flat(b[g]), self.norm) for g, d in self.sets)
            return cp.sum(self.lasso @ cp.abs(b)) + sets if self.lasso.any() else sets, []
        parts = [cp.Variable((len(g), b.shape[1])) for g, _ in self.sets]
        place = np.eye(len(self.out))[~self.free]
        total = sum(place[:, g] @ u for (g, _), u in zip(self.sets, parts, strict=True))
        value = sum(d * cp.norm(flat(u)) for (_, d), u in zip(self.sets, parts, strict=True))
        return value, [place @ b == total]

    def expression(self, b):
        value, constraints = self.rough_expression(b)
        smooth = (1 - self.ratio) / 2 * cp.sum_squares(self.root @ b) if self.ratio < 1 else 0
        return self.ratio * value + smooth, constraints

    def dual(self, pull):
        """The least lambda whose threshold holds `pull` at b = 0."""
        b, unit = cp.Variable(pull.shape), abs(pull).max()
        value, constraints = self.rough_expression(b)
        held = cp.multiply((self.free | self.out)[:, None], b) == 0
        return (
            -unit
            * minimize(-cp.sum(cp.multiply(pull / unit, b)), [value <= 1, held, *constraints])
            / self.ratio
        )

    def breach(self, b, pull):
        """How far `pull` is from the subdifferential of `rough`.

        Exact for disjoint Euclidean groups. Elsewhere the blocks are a matter of choice, and this is a
        lower bound for every choice, which is 0 only at the optimum.
        """
        lasso = self.lasso[:, None]
        rest = pull - np.where(b != 0, lasso * np.sign(b), pull.clip(-lasso, lasso))
        alone = abs(rest[(self.memberships == 0) & ~self.out]).max(initial=0)
        if not self.sets:
            return alone
        if self.latent:
            return max(alone, self._latent_breach(b, rest))
        if self.norm != 2 or self.memberships.max() > 1:
            return max(alone, self._entrywise_breach(b, rest))
        groups = [
            size(rest[g] - d * b[g] / size(b[g])) if b[g].any() else size(rest[g]) - d for g, d in self.sets
        ]
        return max(alone, *groups)

    def _latent_breach(self, b, pull):
        """No set's pull passes its weight, and the pull along b is b's penalty."""
        value, along = self.rough(b), np.vdot(pull[~self.free], b[~self.free])
        slack = min(d for _, d in self.sets) * (1 - along / value) if value else 0
        return max(slack, *(size(pull[g]) - d for g, d in self.sets))

    def _entrywise_breach(self, b, pull):
        q = 1 if self.norm == np.inf else self.norm / (self.norm - 1)
        place, rest, constraints = np.eye(len(b)), cp.Constant(pull), []
        for g, d in self.sets:
            if not b[g].any():
                z = cp.Variable(b[g].shape)
                constraints += [cp.norm(flat(z), q) <= 1]
            elif q == 1:
                share = cp.Variable(b[g].shape, nonneg=True)
                z = cp.multiply(np.sign(b[g]) * (abs(b[g]) >= (1 - TIE) * abs(b[g]).max()), share)
                constraints += [cp.sum(share) == 1, cp.sum(cp.multiply(np.sign(b[g]), z)) == 1]
            else:
                z = np.sign(b[g]) * (abs(b[g]) / size(b[g], self.norm)) ** (self.norm - 1)
            rest -= d * place[:, g] @ z
        return minimize(cp.max(cp.abs(rest[self.memberships > 0])), constraints)


def _penalized(v):
    return np.isfinite(v) & (v > 0)


def _ridge(v):
    return sp.diags_array(np.sqrt(np.where(_penalized(v), v, 0)))


def _weighted(sets, weights, v, power=0.5):
    """The sets less their free and left-out columns, each with its weight."""
    penalized = _penalized(v)
    sets = [[j for j in columns if penalized[j]] for columns in sets]
    weights = [len(g) ** power for g in sets] if weights is None else weights
    return list(zip(sets, weights, strict=True))


def _marked(v, sets, weights, weight):
    """The factors, with `weight` (0 or inf) passed on to the columns of the sets that have it."""
    v = v.copy()
    for columns, _ in filter(lambda pair: pair[1] == weight, _weighted(sets, weights, v)):
        v[columns] = weight
    return v


def _members(groups):
    return [np.flatnonzero(np.array(groups) == label) for label in sorted(set(groups))]


def _uncovered(sets, v):
    covered = {j for columns in sets for j in columns}
    return [j for j in np.flatnonzero(_penalized(v)) if j not in covered]


def ElasticNet(l1_ratio):
    return lambda v: Form(np.isinf(v), [], v, _ridge(v), l1_ratio)


def Lasso():
    return ElasticNet(1)


def Ridge():
    return ElasticNet(0)


def MultiTask(l1_ratio=1):
    def form(v):
        return Form(
            np.isinf(v), [([j], v[j]) for j in np.flatnonzero(_penalized(v))], None, _ridge(v), l1_ratio
        )

    return form


def GroupLasso(groups, weights=None, l1_ratio=1):
    def form(v):
        sets = _members(groups)
        v = _marked(_marked(v, sets, weights, 0), sets, weights, np.inf)
        return Form(np.isinf(v), _weighted(sets, weights, v), None, _ridge(v), l1_ratio)

    return form


def SparseGroupLasso(groups, lasso_share=0.5, weights=None):
    def form(v):
        v = _marked(v, _members(groups), weights, np.inf)
        sets = [(g, (1 - lasso_share) * d) for g, d in _weighted(_members(groups), weights, v)]
        return Form(np.isinf(v), sets, lasso_share * _penalized(v))

    return form


def OverlapGroupLasso(sets, weights=None, uncovered="drop"):
    def form(v):
        v = _marked(v, sets, weights, 0)
        kept = [(g, d) for g, d in _weighted(sets, weights, v) if d < np.inf]
        lone, out = _uncovered(sets, v), np.isinf(v)
        out[_uncovered([g for g, _ in kept], v)] = True  # a set of infinite weight deletes what only it holds
        out[lone] = uncovered == "drop"
        return Form(out, kept + [([j], 1) for j in lone if not out[j]], latent=True)

    return form


def GraphLasso(edges, uncovered="singleton"):
    def form(v):
        kept = [edge for edge in edges if _penalized(v)[list(edge)].all()]
        sets = kept + [[j] for j in _uncovered(kept, v) if uncovered == "singleton"]
        return OverlapGroupLasso(sets, [2**0.5] * len(sets))(v)

    return form


def CAP(sets, norm=2, weights=None):
    def form(v):
        v = _marked(v, sets, weights, np.inf)
        lone = [([j], 1) for j in _uncovered(sets, v)]
        return Form(np.isinf(v), _weighted(sets, weights, v, 1 - 1 / norm) + lone, norm=norm)

    return form


def TreeLasso(parents, norm=2, weights=None):
    def lineage(j):
        return [] if j < 0 else [j, *lineage(parents[j])]

    def form(v):
        nodes = np.flatnonzero(_penalized(v))
        sets = [[j for j in nodes if node in lineage(j)] for node in nodes]
        return CAP(sets, norm, [1 if weights is None else weights[node] for node in nodes])(v)

    return form


def Network(edges, l1_ratio=0.5, weights=None, normalize=True, signs=None):
    """`signs` stands for the first fit of the package's `signed`."""

    def form(v):
        w = (np.ones(len(edges)) if weights is None else np.array(weights)) * _penalized(v)[
            np.array(edges)
        ].all(axis=1)
        incidence = np.array([np.eye(len(v))[a] - np.eye(len(v))[b] for a, b in edges])
        degree = w @ abs(incidence)
        root = np.sqrt(w)[:, None] * incidence / np.sqrt(np.where(normalize & (degree > 0), degree, 1))
        return Form(np.isinf(v), [], v, root if signs is None else root * signs, l1_ratio)

    return form
