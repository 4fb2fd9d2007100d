"""Elastic-net problems of other shapes, storage and spirit than those in problems.py."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from .problems import (
    DATA,
    Problem,
    autoregressive,
    equicorrelated,
    independent,
    real,
    scattered,
    simulated,
    standardized,
    stored,
    with_grid,
)

SEED = 11


def heavy_tailed(n: int, p: int) -> np.ndarray:
    return np.random.default_rng(SEED).standard_t(2.5, (p, n)).T


def near_copies(n: int, p: int) -> np.ndarray:
    """Each column four times, with correlation 0.9999."""
    return independent(n, p // 4).repeat(4, axis=1) + 0.01 * independent(n, p)[::-1]


def dosages(n: int, p: int) -> np.ndarray:
    """Two haplotypes, linked along the columns."""
    cut = np.random.default_rng(SEED).uniform(0, 1.5, p)
    return (autoregressive(2 * n, p, 0.8) > cut).reshape(2, n, p).sum(axis=0, dtype=np.int8)


def with_outliers(problem: Problem) -> Problem:
    y = problem.y.copy()
    y[::50] += 30 * np.random.default_rng(SEED).standard_normal(len(y[::50]))
    return with_grid(problem.X, y, "gaussian", 1, 0.01)


def weighted(problem: Problem) -> Problem:
    weights = np.random.default_rng(SEED).exponential(size=len(problem.y))
    weights /= weights.mean()
    return with_grid(standardized(problem.X, weights), problem.y, problem.family, 1, 0.01, weights)


def last_lambda(problem: Problem) -> Problem:
    return problem._replace(lambdas=problem.lambdas[-1:])


def wheat() -> Problem:
    with np.load(DATA / "wheat.npz") as data:
        return with_grid(standardized(data["X"]), data["y"][:, 0], "gaussian", 1, 0.01)


SWEEP: dict[str, Callable[[], Problem]] = {
    "tiny": lambda: simulated(autoregressive(40, 150, 0.5)),
    "small-logistic": lambda: simulated(autoregressive(150, 2_500, 0.6), "binomial"),
    "c-ordered": lambda: stored(np.ascontiguousarray(autoregressive(400, 30_000, 0.5))),
    "float32": lambda: stored(np.ascontiguousarray(independent(700, 15_000), np.float32), "binomial"),
    "int8": lambda: stored(dosages(2_000, 12_000), min_ratio=0.03),
    "heavy-tails": lambda: simulated(heavy_tailed(600, 12_000)),
    "heavy-tails-logistic": lambda: simulated(heavy_tailed(3_000, 6_000), "binomial", min_ratio=0.03),
    "outliers": lambda: with_outliers(simulated(independent(450, 9_000))),
    "near-copies": lambda: simulated(near_copies(350, 10_000)),
    "near-copies-net": lambda: simulated(near_copies(350, 10_000), "binomial", l1_ratio=0.5),
    "weights": lambda: weighted(simulated(autoregressive(800, 11_000, 0.7))),
    "weights-logistic": lambda: weighted(simulated(independent(500, 8_000), "binomial")),
    "ratio-0.05": lambda: simulated(independent(300, 8_000), l1_ratio=0.05),
    "ratio-0.05-logistic": lambda: simulated(autoregressive(250, 12_000, 0.7), "binomial", l1_ratio=0.05),
    "ratio-0.95": lambda: simulated(equicorrelated(650, 14_000, 0.3), l1_ratio=0.95),
    "one-lambda": lambda: last_lambda(simulated(autoregressive(550, 16_000, 0.5), min_ratio=0.02)),
    "one-lambda-logistic": lambda: last_lambda(simulated(independent(400, 10_000), "binomial")),
    "deep": lambda: simulated(autoregressive(300, 5_000, 0.5), min_ratio=1e-4),
    "deep-logistic": lambda: simulated(autoregressive(300, 5_000, 0.5), "binomial", min_ratio=1e-4),
    "square": lambda: simulated(autoregressive(1_000, 1_100, 0.5)),
    "square-deep": lambda: simulated(autoregressive(1_100, 1_000, 0.5), min_ratio=1e-4),
    "square-logistic": lambda: simulated(autoregressive(900, 800, 0.5), "binomial", min_ratio=1e-3),
    "sparse-small": lambda: simulated(scattered(300, 5_000, 0.03)),
    "sparse-medium": lambda: simulated(scattered(1_500, 12_000, 0.02), "binomial"),
    "sparse-20000": lambda: simulated(scattered(60_000, 80_000, 0.0005), min_ratio=0.007),
    "sparse-logistic": lambda: simulated(scattered(10_000, 40_000, 0.003), "binomial", min_ratio=0.05),
    "gasoline": lambda: real("gasoline"),
    "we8there": lambda: real("we8there", container=sparse.csc_matrix),
    "diamonds": lambda: real("diamonds", min_ratio=1e-4),
    "wheat-yield": wheat,
}
