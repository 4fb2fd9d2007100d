"""Seeded problems, and the public data sets where a copy lies beside the checkout."""

from pathlib import Path

import numpy as np
import pytest
from scipy.special import expit

FAMILIES = ["gaussian", "binomial", "poisson"]
DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


def real(name):
    """X as stored and y as floats; skips the calling test when the file is absent."""
    file = DATA / f"{name}.npz"
    if not file.exists():
        pytest.skip(f"the public data set {file.name} is not in ../shared/data")
    with np.load(file) as arrays:
        return arrays["X"], arrays["y"].astype(float)


def respond(rng, family, eta):
    if family == "gaussian":
        return eta + rng.standard_normal(len(eta))
    if family == "binomial":
        return (rng.random(len(eta)) < expit(eta)).astype(float)
    return rng.poisson(np.exp(eta / 2)).astype(float)


def simulated(family="gaussian", n=60, p=8, seed=0, filled=1.0):
    """Correlated columns of unequal means and scales; the first five carry signal of both signs."""
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((n, p)) + 0.6 * rng.standard_normal((n, 1)) + rng.uniform(-1, 1, p)
    X *= rng.random((n, p)) < filled
    effects = np.array([1.0, -1.0, 0.7, -0.5, 0.3])[:p]
    eta = 0.3 + (X - X.mean(axis=0))[:, : len(effects)] @ effects
    return X * rng.uniform(0.4, 3, p), respond(rng, family, eta)


def options(names, n, p, seed=1):
    """Keywords for `fit` that turn on each named option; needs p >= 6."""
    rng = np.random.default_rng(seed)
    weights, factor = rng.uniform(0.2, 3, n), rng.uniform(0.5, 2.5, p)
    weights[[1, 7]] = 0
    factor[[2, 4]] = 0, np.inf
    lower, upper = np.full(p, -np.inf), np.full(p, np.inf)
    upper[0], lower[1], lower[3], upper[5] = 0.11, -0.13, 0, 0
    table = {
        "weights": {"weights": weights},
        "offset": {"offset": 0.4 * rng.standard_normal(n)},
        "factors": {"penalty_factor": factor},
        "bounds": {"bounds": (lower, upper)},
        "nonnegative": {"bounds": (0, np.inf)},
        "unscaled": {"standardize": False},
        "origin": {"intercept": False},
    }
    return {key: value for name in names for key, value in table[name].items()}
