"""Seeded problems that are put to the package and to the oracle in the same words.

A family or penalty is a function of the module that provides its constructor.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import problems
from numpy.testing import assert_allclose
from scipy.special import softmax

import shrinkpath as sh
from structured import losses, norms, oracle

SHORT = {"n_lambdas": 8, "min_ratio": 0.05}
P = 12
FREE, OUT = 2, 4  # the columns to which the option "factors" gives 0 and inf
GROUPS = list("cacbabddedfd")
SETS = [[0, 1, 2], [1, 2, 3, 4], [3, 5, 6], [0, 6, 7, 8, 9], [8, 9], [10, 5]]  # and 11 is in none
NESTED = [[0, 1, 2, 3, 4, 5], [1, 2], [3, 4, 5], [5], [6, 7, 8, 9], [8, 9]]
PARENTS = [5, -1, 1, 2, 1, -1, 4, 4, 3, 0, -1, 8]
EDGES = [(0, 1), (1, 3), (0, 3), (3, 5), (5, 6), (6, 7), (7, 0), (7, 8), (2, 9), (10, 4)]  # and 11 is alone
LINKS = [*EDGES, (2, 0), (4, 1)]
WEIGHTS = [0.7, 2.0, 1.0, 1.6, 0.5, 1.2]
PER_COLUMN = [1.0, 0.4, 1.5, 0.8, 1.1, 0.6, 2.0, 1.0, 0.5, 1.3, 0.9, 0.7]

PENALTIES = {
    "group": lambda m: m.GroupLasso(GROUPS),
    "group-net": lambda m: m.GroupLasso(GROUPS, weights=WEIGHTS, l1_ratio=0.6),
    "sparse-group": lambda m: m.SparseGroupLasso(GROUPS, lasso_share=0.3),
    "overlap": lambda m: m.OverlapGroupLasso(SETS),
    "overlap-singleton": lambda m: m.OverlapGroupLasso(SETS, weights=WEIGHTS, uncovered="singleton"),
    "graph": lambda m: m.GraphLasso(EDGES),
    "network": lambda m: m.Network(LINKS, weights=PER_COLUMN),
    "network-plain": lambda m: m.Network(LINKS, l1_ratio=0.3, normalize=False),
    "cap": lambda m: m.CAP(SETS),
    "cap-3": lambda m: m.CAP(SETS, norm=3, weights=WEIGHTS),
    "cap-inf": lambda m: m.CAP(SETS, norm=np.inf),
    "cap-nested": lambda m: m.CAP(NESTED),
    "tree": lambda m: m.TreeLasso(PARENTS),
    "tree-1.5": lambda m: m.TreeLasso(PARENTS, norm=1.5),
    "tree-inf": lambda m: m.TreeLasso(PARENTS, norm=np.inf, weights=PER_COLUMN),
    "multi-task": lambda m: m.MultiTask(),
    "multi-task-net": lambda m: m.MultiTask(l1_ratio=0.5),
}
SEPARABLE = {"lasso": lambda m: m.Lasso(), "net": lambda m: m.ElasticNet(0.4), "ridge": lambda m: m.Ridge()}
SINGLES = [[j] for j in range(P)]
DISJOINT = [[j for j in range(P) if GROUPS[j] == label] for label in sorted(set(GROUPS))]
LINEAGES = [[0, 9], [1, 3, 6, 7, 8, 11], [3, 8, 11], [5, 0, 9], [8, 11], *([j] for j in (6, 7, 9, 10, 11))]
REDUCTIONS = {  # for one output, with the option "factors"
    "groups of one": (lambda m: m.GroupLasso(list(range(P))), SEPARABLE["lasso"]),
    "groups of one, with ridge": (lambda m: m.GroupLasso(list(range(P)), l1_ratio=0.4), SEPARABLE["net"]),
    "all lasso": (lambda m: m.SparseGroupLasso(GROUPS, lasso_share=1), SEPARABLE["lasso"]),
    "no lasso": (lambda m: m.SparseGroupLasso(GROUPS, lasso_share=0), PENALTIES["group"]),
    "disjoint latent sets": (lambda m: m.OverlapGroupLasso(DISJOINT), PENALTIES["group"]),
    "a latent set twice": (lambda m: m.OverlapGroupLasso(DISJOINT + DISJOINT[:3]), PENALTIES["group"]),
    "singletons crowd out sets": (
        lambda m: m.OverlapGroupLasso(SETS + SINGLES, [9] * 6 + [1] * P),
        SEPARABLE["lasso"],
    ),
    "edges as sets": (
        PENALTIES["graph"],
        lambda m: m.OverlapGroupLasso([*map(list, EDGES), [11]], [2**0.5] * (len(EDGES) + 1)),
    ),
    "no Laplacian": (lambda m: m.Network(LINKS, l1_ratio=1), SEPARABLE["lasso"]),
    "disjoint CAP": (lambda m: m.CAP(DISJOINT), PENALTIES["group"]),
    "CAP of singletons": (lambda m: m.CAP(SINGLES[:5], norm=3), SEPARABLE["lasso"]),
    "CAP as sparse groups": (
        lambda m: m.CAP(DISJOINT + SINGLES, weights=[0.7 * d for d in WEIGHTS] + [0.3] * P),
        lambda m: m.SparseGroupLasso(GROUPS, lasso_share=0.3, weights=WEIGHTS),
    ),
    "a tree as CAP": (PENALTIES["tree"], lambda m: m.CAP(LINEAGES, weights=[1] * len(LINEAGES))),
    "all roots": (lambda m: m.TreeLasso([-1] * P, norm=np.inf), SEPARABLE["lasso"]),
    "one task": (PENALTIES["multi-task"], SEPARABLE["lasso"]),
    "one task, with ridge": (lambda m: m.MultiTask(l1_ratio=0.4), SEPARABLE["net"]),
}
KINDS = ["group", "sparse-group", "overlap", "graph", "network", "cap", "tree", "multi-task"]
ANY_FACTORS = ("network", "multi-task", *SEPARABLE)

FAMILIES = {
    "gaussian": lambda m: "gaussian",
    "responses": lambda m: "gaussian",
    "binomial": lambda m: "binomial",
    "poisson": lambda m: "poisson",
    "multinomial": lambda m: "multinomial",
    "gamma": lambda m: "gamma",
    "tweedie": lambda m: m.Tweedie(1.4),
    "negative-binomial": lambda m: m.NegativeBinomial(2.0),
    "huber": lambda m: m.Huber(0.8),
    "cox": lambda m: m.Cox(ties="breslow"),
}
OUTPUTS = {"responses": 2, "multinomial": 3}


@dataclass(frozen=True)
class Case:
    X: object
    y: object
    family: str
    penalty: Callable
    options: dict = field(default_factory=dict)

    def but(self, **changes):
        """With other fields, or more options."""
        fields = {name: changes.pop(name) for name in ("X", "y", "family", "penalty") if name in changes}
        return replace(self, **fields, options=self.options | changes)

    @cached_property
    def problem(self):
        return oracle.Problem(
            self.X, self.y, FAMILIES[self.family](losses), self.penalty(norms), **self.options
        )

    def _arguments(self):
        y = sh.Survival(*self.y.T) if self.family == "cox" else self.y
        return self.X, y, FAMILIES[self.family](sh), self.penalty(sh)

    def fit(self, **more):
        """The suite turns a ConvergenceWarning into a failure."""
        return sh.fit(*self._arguments(), **self.options | more)

    def cross_validate(self, **more):
        return sh.cross_validate(*self._arguments(), **self.options | more)

    def tight(self, **more):
        """A short path whose coefficients are worth comparing."""
        return self.fit(**({} if "lambdas" in more else SHORT) | {"tol": 1e-8} | more)

    def assert_certified(self, model, tol=1e-4):
        """The model claims to have converged, and its violation is no less than the true one."""
        assert model.converged
        assert model.violation <= tol
        assert self.problem.violation(model.lam, model.intercept, model.coef) <= 1.01 * model.violation + 1e-7

    def assert_optimal(self, model):
        self.assert_certified(model)
        found = self.problem.objective(model.lam, model.intercept, model.coef)
        assert_allclose(found, self.problem.optimum(model.lam), rtol=1e-6)

    def assert_solved(self, shares=(0.5, 0.05)):
        """At these shares of the top lambda."""
        path = self.fit(lambdas=self.problem.top() * np.array(shares))
        for model in path:
            self.assert_optimal(model)
        return path


def respond(rng, family, eta):
    """y from an (n, 3) linear predictor, of which most families use the first column."""
    n, first = len(eta), eta[:, 0]
    mean = np.exp(first / 2)
    match family:
        case "responses":
            return eta[:, :2] * [1, 2] + [0, 3] + rng.standard_normal((n, 2))
        case "multinomial":
            return (rng.random((n, 1)) > softmax(eta, axis=1).cumsum(axis=1)).sum(axis=1)
        case "gamma":
            return rng.gamma(3, mean / 3)
        case "tweedie":
            return rng.gamma(2 * rng.poisson(mean), 0.5)
        case "negative-binomial":
            return rng.poisson(rng.gamma(2, mean / 2)).astype(float)
        case "huber":
            return first + rng.standard_t(2, n)
        case "cox":
            time = np.ceil(4 * rng.exponential(1 / mean**2) ** 0.4).clip(max=9)
            return np.column_stack([time, rng.random(n) < 0.75])
    return problems.respond(rng, family, first)


def simulated(family, n=50, p=P, seed=0, filled=1.0):
    """Correlated columns of unequal means and scales, with signal in five of the first seven."""
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((n, p)) + 0.6 * rng.standard_normal((n, 1)) + rng.uniform(-1, 1, p)
    X *= rng.random((n, p)) < filled
    effects = [[1, -0.6, 0], [-1, 0, 0.8], [0.5, 0.5, -0.4], [-0.5, 0.8, 0], [0.4, 0, -0.6]]
    eta = 0.3 + (X - X.mean(axis=0))[:, [0, 1, 2, 3, 6]] @ effects
    return X * rng.uniform(0.4, 3, p), respond(rng, family, eta)


def make(family, penalty, options="", **shape):
    """`penalty` is a name or a function, and `options` are those of `problems.options`, joined by +."""
    X, y = simulated(family, **shape)
    chosen = problems.options(filter(None, options.split("+")), *X.shape)
    if "penalty_factor" in chosen and not str(penalty).startswith(ANY_FACTORS):
        chosen["penalty_factor"] = np.where(
            np.isin(np.arange(X.shape[1]), [FREE, OUT]), chosen["penalty_factor"], 1
        )
    if "offset" in chosen and family in OUTPUTS:
        chosen["offset"] = np.column_stack([np.roll(chosen["offset"], k) for k in range(OUTPUTS[family])])
    return Case(X, y, family, (PENALTIES | SEPARABLE).get(penalty, penalty), chosen)


def tasks(family, penalty=PENALTIES["multi-task"], options=""):
    """Three tasks, each with its own rows, means and scales."""
    each = [make(family, "multi-task", options, n=n, seed=n) for n in (45, 30, 60)]
    per_task = {
        name: [case.options[name] for case in each] for name in ("weights", "offset") if name in options
    }
    return Case(
        [case.X for case in each], [case.y for case in each], family, penalty, each[0].options | per_task
    )


def support(model):
    return set(np.flatnonzero(model.coef.reshape(len(model.coef), -1).any(axis=1)).tolist())


def assert_same(actual, expected, columns=slice(None)):
    """Two tight paths agree, where `actual` has `expected`'s coefficients in these columns."""
    assert_allclose(actual.lambdas, expected.lambdas, rtol=1e-6)
    assert_allclose(actual.coef[:, columns], expected.coef, rtol=0, atol=1e-5)
    assert_allclose(actual.intercept, expected.intercept, rtol=0, atol=1e-5)
