"""The problems that glmnet has solved, and the conversion from its scaling to ours."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import problems

STORE = Path(__file__).with_name("glmnet.json")
MEASURES = {
    "gaussian": ["deviance", "mse", "mae"],
    "binomial": ["deviance", "mse", "mae", "error", "auc"],
    "poisson": ["deviance", "mse", "mae"],
}


@dataclass(frozen=True)
class Case:
    data: str
    family: str
    alpha: float = 1.0
    extras: tuple = ()
    depth: float = 0.01
    """The last lambda as a share of the first."""

    @property
    def name(self):
        return "-".join([self.data, self.family, f"{self.alpha:g}", *self.extras])

    @property
    def simulated(self):
        return self.data in ("tall", "wide")

    def load(self):
        """X, y and the options as glmnet is given them."""
        if self.simulated:
            X, y = problems.simulated(self.family, *{"tall": (123, 10), "wide": (63, 150)}[self.data])
        else:
            X, y = problems.real(self.data)
        options = problems.options(self.extras, *X.shape)
        if "penalty_factor" in options:
            options["penalty_factor"] = np.minimum(options["penalty_factor"], 4)
        return X, y, options

    def folds(self, n):
        return np.random.default_rng(2).permutation(n) % 5

    def converted(self):
        """X, y, our options, our l1_ratio, and our lambda for each unit of glmnet's."""
        X, y, options = self.load()
        weights = options.get("weights")

        def spread(values, centred=True):
            centre = np.average(values, axis=0, weights=weights) if centred else 0
            return np.sqrt(np.average((values - centre) ** 2, axis=0, weights=weights))

        l1, l2 = self.alpha, 1 - self.alpha
        if self.family == "gaussian":
            l2 /= spread(y - options.get("offset", 0))
        if "factors" in self.extras:
            options["penalty_factor"] /= options["penalty_factor"].mean()
        if "origin" in self.extras:
            # glmnet scales by the centred deviation even here, which a lasso can absorb in its factors.
            options["penalty_factor"] = spread(X) / spread(X, centred=False)
        return X, y, options, l1 / (l1 + l2), l1 + l2


@cache
def stored():
    return json.loads(STORE.read_text())


EVERYTHING = ("weights", "offset", "factors", "bounds")
PATHS = [
    *(
        Case(data, family, alpha, depth=depth)
        for data, family, depth in [
            ("prostate", "gaussian", 1e-3),
            ("diabetes", "gaussian", 1e-3),
            ("riboflavin", "gaussian", 0.01),
            ("leukemia", "binomial", 0.01),
            ("nmes", "poisson", 1e-3),
        ]
        for alpha in (1, 0.5)
    ),
    *(
        Case(data, family, alpha, extras)
        for family in problems.FAMILIES
        for data, alpha, extras in [
            ("tall", 1, ()),
            ("tall", 0, ()),
            ("tall", 0.3, EVERYTHING),
            ("tall", 0.5, ("unscaled",)),
            ("tall", 1, ("origin",)),
            ("wide", 1, ()),
            ("wide", 0.5, ("weights", "offset")),
        ]
    ),
]
# No Gaussian elastic net: glmnet divides its ridge term by each fold's own sd(y).
CURVES = [
    Case("prostate", "gaussian"),
    Case("riboflavin", "gaussian", depth=0.03),
    Case("leukemia", "binomial", 0.5),
    Case("nmes", "poisson"),
    *(Case("tall", family) for family in problems.FAMILIES),
    Case("tall", "gaussian", 1, ("weights", "offset")),
    Case("tall", "binomial", 0.5, ("weights", "offset")),
    Case("tall", "poisson", 0.5, ("weights", "offset")),
    Case("wide", "binomial", depth=0.002),
]
