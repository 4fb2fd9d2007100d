"""A random small problem, in the package's words and in the oracle's."""

import dask.array as da
import numpy as np
import pandas as pd
import polars as pl
import scipy.sparse as sp
from bed_reader import to_bed

import shrinkpath as sh

FAMILIES = [
    *["gaussian"] * 3,
    *["binomial", "cox"] * 2,
    *["responses", "multinomial", "poisson", "gamma", "tweedie", "negative_binomial", "huber"],
]
SEPARABLE = ["Lasso", "Lasso", "ElasticNet", "ElasticNet", "Ridge", "Lq", "Lq", "MCP", "SCAD"]
ANY_FACTORS = [*SEPARABLE, "Network", "MultiTask"]
CONIC = ["OverlapGroupLasso", "GraphLasso", "CAP", "TreeLasso"]  # the oracle needs CVXPY, so they stay narrow
PENALTIES = [*ANY_FACTORS, *CONIC, "GroupLasso", "GroupLasso", "SparseGroupLasso", "Stepwise"]
HEIGHTS = (2, 3, 6, 20, 20, 20, 45, 45, 45, 120)
CONTAINERS = {
    "C": np.ascontiguousarray,
    "Fortran": np.asfortranarray,
    "strided": lambda X: X.repeat(2, axis=1)[:, ::2],
    "read-only": lambda X: np.broadcast_to(X, X.shape),
    "CSC": sp.csc_array,
    "CSR": sp.csr_matrix,
    "pandas": lambda X: pd.DataFrame(X).add_prefix("x"),
    "Polars": lambda X: pl.DataFrame(X, orient="row"),
    "Dask": lambda X: da.from_array(X, chunks=(25, 16)),
}


class Draw:
    """`X`, `y`, `weights` and `offset` hold an entry for each task, and `tags` says what was drawn."""

    def __init__(self, seed, number):
        self.rng, self.tags = np.random.default_rng([seed, number]), []
        self.kind, self.penalty = self.pick(*FAMILIES), self.pick(*PENALTIES)
        self.outputs = self.pick(2, 3, 4) if self.kind in ("responses", "multinomial") else 1
        self.family = self._family()
        widths = (1, 2, 5, 12, 20) if self.penalty in CONIC else (1, 2, 5, 12, 12, 40, 40, 150)
        self.p = max(self.pick(*widths), 1 + (self.penalty == "Network"))  # the oracle needs an edge
        by_task = self.outputs == 1 and self.penalty != "Stepwise"
        count = 2 if by_task and self.maybe("tasks", 0.5 if self.penalty == "MultiTask" else 0.04) else 1
        self.options, self.arguments = self._options(), self._arguments()
        special = ["PLINK"] + ["text column"] * (self.penalty in SEPARABLE and self.p > 3)
        self.container = self.pick("C", "C", "Fortran", *CONTAINERS, *special * (count == 1))
        least = 6 if self.container == "text column" else 2  # or it would be taken for an ID
        least = max(least, self.outputs * (self.kind == "multinomial"))
        self.X = [self._design(max(self.pick(*HEIGHTS), least)) for _ in range(count)]
        self.y = [self._response(X) for X in self.X]
        weighted, shifted = self.maybe("weights", 0.3), self.maybe("offset", 0.2)
        self.weights = [self._weights(len(X)) for X in self.X] if weighted else None
        self.offset = [self._offset(len(X)) for X in self.X] if shifted else None
        self.shares = self._shares()
        self.validated = self.maybe("cross-validated", 0.08)
        self._leave_gaps()

    def __str__(self):
        shapes = " and ".join(f"{len(X)} x {self.p} {X.dtype}" for X in self.X)
        named = {name: value for name, value in (self.arguments | self.options).items() if np.isscalar(value)}
        return f"{self.family}, {self.penalty}, {shapes}, {self.container}, {', '.join(self.tags)}, {named}"

    def pick(self, *choices):
        return choices[self.rng.integers(len(choices))]

    def maybe(self, tag, chance):
        drawn = self.rng.random() < chance
        self.tags += [tag] * (drawn and tag not in self.tags)
        return drawn

    def call(self):
        """The arguments of `fit`, but for the lambdas. PLINK files are written to the working folder."""
        by_task = {"X": [self._contained(X) for X in self.X], "y": self.y}
        by_task |= {name: values for name in ("weights", "offset") if (values := getattr(self, name))}
        data = by_task if len(self.X) > 1 else {name: values[0] for name, values in by_task.items()}
        penalty = getattr(sh, self.penalty)(**self.arguments)
        return {"family": self.family, "penalty": penalty, **data, **self.options}

    def _contained(self, X):
        if self.container == "PLINK":
            to_bed("cohort.bed", X)
            return sh.read_plink("cohort")
        if self.container == "text column":
            return CONTAINERS["pandas"](X[:, :-3]).assign(
                site=[f"site {k}" for k in X[:, -3:].argmax(axis=1)]
            )
        return CONTAINERS[self.container](X.copy())

    def _leave_gaps(self):
        """Missing values, in any row but the first."""
        fillable = self.container in CONTAINERS.keys() - {"Dask"} and self.X[0].dtype.kind == "f"
        if fillable and self.maybe("missing", 0.15):
            self.options["impute"] = "mean"
        for X in self.X if self.container == "PLINK" or "impute" in self.options else ():
            X[1:][self.rng.random(X[1:].shape) < 0.1] = np.nan

    def _family(self):
        match self.kind:
            case "responses":
                return "gaussian"
            case "tweedie":
                return sh.Tweedie(self.pick(1.05, 1.5, 1.95))
            case "negative_binomial":
                return sh.NegativeBinomial(self.pick(0.1, 2.0, 100.0))
            case "huber":
                return sh.Huber(self.pick(0.05, 1.345, 50.0))
            case "cox":
                return sh.Cox(self.pick("efron", "breslow"))
        return self.kind

    def _options(self):
        rng, p = self.rng, self.p
        options = {"n_lambdas": self.pick(1, 3, 12, 12, 40), "threads": self.pick(1, 1, 2)}
        rare = {
            "standardize": False,
            "intercept": False,
            "min_ratio": 1e-4,
            "max_features": self.pick(1, 3, 10),
        }
        options |= {name: value for name, value in rare.items() if rng.random() < 0.15}
        options["tol"] = self.pick(*[1e-4] * 9, 1e-6)
        if self.maybe("factors", 0.25):
            factor = 10 ** rng.uniform(-1, 1, p) if self.penalty in ANY_FACTORS else np.ones(p)
            factor[rng.integers(p, size=self.pick(0, 1, 2))] = 0
            factor[rng.integers(p, size=self.pick(0, 1, 2))] = np.inf
            options["penalty_factor"] = factor
        if self.penalty in SEPARABLE and self.maybe("bounds", 0.2):
            each = rng.choice([0, 0.1, 1, np.inf], (2, p))
            options["bounds"] = self.pick((0, np.inf), (-0.3, 0.3), (-each[0], each[1]))
        return options

    def _arguments(self):
        """The penalty's, which the oracle's constructors take too."""
        rng, p, pick = self.rng, self.p, self.pick
        groups = pick(np.arange(p) // 4, rng.integers(p // 5 + 1, size=p), np.arange(p) // 30).tolist()
        sets = [rng.permutation(p)[: rng.integers(1, 7)].tolist() for _ in range(p // 3 + 1)]
        edges = sorted({tuple(sorted(rng.permutation(p)[:2].tolist())) for _ in range(p)} - {(0,)})
        parents = [int(pick(j - 1, rng.integers(-1, j))) for j in range(p)]
        norm = pick(2, 2, np.inf, np.inf, 1.5, 3)

        def weights(count, *extremes):
            drawn = self.maybe("set weights", 0.3)
            return rng.choice([0.3, 0.5, 1, 1, 2, 4, *extremes], count).tolist() if drawn else None

        match self.penalty:
            case "ElasticNet":
                return {"l1_ratio": pick(0.01, 0.05, 0.5, 0.95)}
            case "Lq":
                return {"q": pick(0.2, 0.5, 0.9, 1, 1.1, 1.5, 2, 3)}
            case "MCP":
                return {"gamma": pick(1.2, 3, 3, 30)}
            case "SCAD":
                return {"gamma": pick(2.1, 3.7, 3.7, 30)}
            case "MultiTask":
                return {"l1_ratio": pick(1, 1, 0.5, 0.05)}
            case "GroupLasso":
                ratio = pick(1, 1, 0.5, 0.05)
                return {"groups": groups, "weights": weights(len(set(groups)), 0, np.inf), "l1_ratio": ratio}
            case "SparseGroupLasso":
                share = pick(0.05, 0.5, 0.95)
                return {
                    "groups": groups,
                    "weights": weights(len(set(groups)), 0, np.inf),
                    "lasso_share": share,
                }
            case "OverlapGroupLasso":
                uncovered = pick("drop", "singleton")
                return {"sets": sets, "weights": weights(len(sets), 0, np.inf), "uncovered": uncovered}
            case "CAP":
                return {"sets": sets, "weights": weights(len(sets), 0, np.inf), "norm": norm}
            case "TreeLasso":
                return {"parents": parents, "weights": weights(p), "norm": norm}
            case "GraphLasso":
                return {"edges": edges}
            case "Network":
                signed = self.outputs == 1 and "tasks" not in self.tags and pick(True, False)
                shape = {"l1_ratio": pick(0.05, 0.5, 0.95), "normalize": pick(True, False), "signed": signed}
                return {"edges": edges, "weights": weights(len(edges)), **shape}
        return {}

    def _design(self, n):
        rng, p, share = self.rng, self.p, self.pick(0, 0, 0.5, 0.9, 0.999)
        self.tags.append(f"correlation {share}")
        common = self.pick(rng.standard_normal((n, 1)), rng.standard_normal((n, p)).repeat(4, axis=1)[:, :p])
        X = np.sqrt(1 - share) * rng.standard_normal((n, p)) + np.sqrt(share) * common
        if self.maybe("heavy tails", 0.12):
            X /= np.sqrt(rng.chisquare(2, (n, 1)) / 2)
        if self.container in ("CSC", "CSR") or self.maybe("zeros", 0.05):
            X *= rng.random((n, p)) < self.pick(0.05, 0.3, 0.8)
        if self.maybe("copies", 0.15):
            X[:, rng.integers(p, size=3)] = X[:, :1] * self.pick(1, -1)
        if self.maybe("near copies", 0.15):
            X[:, rng.integers(p, size=3)] = X[:, :1] + self.pick(1e-3, 1e-6, 1e-10) * rng.standard_normal(
                (n, 3)
            )
        if self.maybe("constant column", 0.12):
            X[:, rng.integers(p)] = self.pick(0, 0.1, 3)
        if self.container == "PLINK":
            return X.round().clip(0, 2)
        if self.container == "text column":  # its three dummies come last
            levels = np.append(np.arange(3), rng.choice(3, n, p=[0.6, 0.38, 0.02]))
            return np.hstack([X[:, 3:], np.eye(3)[levels[:n]]])
        dtype = self.pick(*[np.float64] * 7, np.float32, np.int8, bool) if "tasks" not in self.tags else float
        if dtype in (np.int8, bool):
            return X.round().clip(0, 2).astype(dtype)
        if self.maybe("odd scales", 0.2):
            digits = 8 if self.options.get("standardize", True) else 2
            X = (X + self.pick(0, 100) * (rng.random(p) < 0.5)) * 10 ** rng.uniform(-digits, digits, p)
        return X.astype(dtype)

    def _response(self, X):
        rng, n, causal = self.rng, len(X), X[:, :3].astype(float)
        causal = (causal - causal.mean(axis=0)) / (causal.std(axis=0) + 1e-9)
        etas = self.pick(0, 0.5, 1, 3) * causal @ rng.standard_normal((causal.shape[1], self.outputs))
        eta, mean = etas[:, 0], np.exp(etas[:, 0].clip(-6, 6))
        match self.kind:
            case "gaussian" | "responses":
                y = etas + self.pick(1, 1, 0.01) * rng.standard_t(self.pick(2, 50), etas.shape)
                y = y.round() if self.maybe("tied y", 0.1) else y
                y = np.full_like(y, self.pick(0, 0.1)) if self.maybe("constant y", 0.02) else y
                y = (y + self.pick(0, 100)) * self.pick(1e-8, 1e8) if self.maybe("odd y", 0.15) else y
                return y if self.kind == "responses" else y[:, 0]
            case "binomial" | "multinomial":
                etas = np.column_stack([0 * eta, eta]) if self.kind == "binomial" else etas
                etas[:, 0] -= 4 * self.maybe("rare class", 0.2)
                y = (etas + rng.gumbel(size=etas.shape) * (not self.maybe("separable", 0.1))).argmax(axis=1)
                y[: etas.shape[1]] = np.arange(etas.shape[1])
                return y
            case "huber":
                return eta + rng.standard_t(1.5, n)
            case "gamma":
                return rng.gamma(self.pick(0.5, 5), mean) * self.pick(1, 1, 1e-4, 1e4)
            case "tweedie":
                return rng.gamma(2 * rng.poisson(mean) + (np.arange(n) == 0), 0.5)
            case "cox":
                time = rng.exponential(1 / mean)
                time = np.ceil(3 * np.log1p(time)) if self.maybe("tied times", 0.4) else time
                event = (rng.random(n) < self.pick(0.1, 0.7, 1)) | (np.arange(n) == 0)
                start = (
                    time * rng.random(n) * (rng.random(n) < 0.5) if self.maybe("late entry", 0.2) else None
                )
                return sh.Survival(
                    time, event, start, rng.integers(3, size=n) if self.maybe("strata", 0.2) else None
                )
        return rng.poisson(mean * self.pick(0.1, 1, 1, 100) * rng.gamma(3, 1 / 3, n)) + (np.arange(n) == 0)

    def _weights(self, n):
        weights = self.pick(
            self.rng.exponential(size=n), self.rng.integers(1, 4, n), 10 ** self.rng.uniform(-3, 3, n)
        )
        return weights * ((self.rng.random(n) < 0.85) | (np.arange(n) < 4))

    def _offset(self, n):
        return self.pick(0.3, 2) * self.rng.standard_normal((n, self.outputs) if self.outputs > 1 else n)

    def _shares(self):
        """Of the top lambda, where the grid is the caller's."""
        if self.penalty == "Stepwise" or not self.maybe("own lambdas", 0.25):
            return None
        shares = self.pick([0.3], [1e-2], [1e-3], [1e-4], [0.01, 0.5, 0.5, 10], [0.1, 0])
        self.tags[-1] += f" {shares}"
        return np.array(shares)
