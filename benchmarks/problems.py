"""The benchmark problems: standardized, column-major data and a grid of 100 lambdas.

Dense columns have mean 0 and variance 1; sparse ones have variance 1 and are not centred. A Gaussian y has
mean 0 and variance 1, so that glmnet's elastic net minimizes the same objective as the others.
"""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse, special

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
EFFECTS = 30
SIGNAL_TO_NOISE = 3.0
MCP_GAMMA = 3.0
TWEEDIE_POWER = 1.5

Matrix = np.ndarray | sparse.csc_matrix


class Problem(NamedTuple):
    X: Matrix
    y: np.ndarray  # A column a task, class numbers from 0, or for Cox the times and the events.
    family: str
    l1_ratio: float
    lambdas: np.ndarray
    penalty: str = "net"  # A key of breaches.BREACHES.
    links: np.ndarray = np.empty((0, 2), int)  # (set, column) in order of set, edges, or (column, parent).
    tightening: float = 1.0  # Multiplies a peer's default tolerance.
    weights: np.ndarray | None = None  # With mean 1. X and a Gaussian y are standardized under them.
    stored: np.ndarray | None = None  # X before it was standardized, which is what shrinkpath then gets.

    @property
    def outputs(self) -> int:
        if self.family == "multinomial":
            return int(self.y.max()) + 1
        return self.y.shape[1] if self.penalty == "multi-task" else 1


def set_bounds(links: np.ndarray) -> np.ndarray:
    """Where each set's links start, and where the last ones end."""
    return np.append(0, np.bincount(links[:, 0]).cumsum())


def independent(n: int, p: int) -> np.ndarray:
    return np.random.default_rng(0).standard_normal((p, n)).T


def autoregressive(n: int, p: int, rho: float = 0.9) -> np.ndarray:
    X = independent(n, p)
    for j in range(1, p):
        X[:, j] = rho * X[:, j - 1] + np.sqrt(1 - rho**2) * X[:, j]
    return X


def equicorrelated(n: int, p: int, rho: float = 0.5) -> np.ndarray:
    X = independent(n, p)
    X += np.sqrt(rho / (1 - rho)) * np.random.default_rng(1).standard_normal((n, 1))
    return X


def scattered(n: int, p: int, density: float) -> sparse.csc_matrix:
    rng = np.random.default_rng(0)
    return sparse.random(n, p, density, "csc", random_state=rng, data_rvs=rng.standard_normal)


def standardized(X: Matrix, weights: np.ndarray | None = None) -> Matrix:
    if sparse.issparse(X):
        X = sparse.csc_matrix(X, dtype=float)
        variance = np.ravel(X.power(2).mean(axis=0)) - np.ravel(X.mean(axis=0)) ** 2
        X = X[:, variance > 0]
        X.data /= np.repeat(np.sqrt(variance[variance > 0]), np.diff(X.indptr))
        X.sort_indices()
        return X
    X = np.asfortranarray(X[:, np.ptp(X, axis=0) > 0], dtype=float)
    X -= np.average(X, 0, weights)
    X /= np.sqrt(np.average(X**2, 0, weights))
    return X


def with_grid(
    X: Matrix,
    y: np.ndarray,
    family: str,
    l1_ratio: float,
    min_ratio: float,
    weights: np.ndarray | None = None,
) -> Problem:
    shares = (np.ones(len(y)) if weights is None else weights) / len(y)
    centred = y - shares @ y
    if family == "gaussian":
        y = centred = centred / np.sqrt(shares @ centred**2)
    top = np.abs(X.T @ (shares * centred)).max() / l1_ratio
    lambdas = top * np.geomspace(1, min_ratio, 100)
    return Problem(X, y.astype(float), family, l1_ratio, lambdas, weights=weights)


def simulated(X: Matrix, family: str = "gaussian", l1_ratio: float = 1.0, min_ratio: float = 0.01) -> Problem:
    X = standardized(X)
    n, p = X.shape
    rng = np.random.default_rng(2)
    effects = min(EFFECTS, n // 10)
    sizes = rng.uniform(0.5, 1.5, effects) * np.resize([1, -1], effects)
    signal = X[:, rng.choice(p, effects, replace=False)] @ sizes
    signal *= np.sqrt(SIGNAL_TO_NOISE) / signal.std()
    if family == "gaussian":
        y = signal + rng.standard_normal(n)
    else:
        logistic_deviation = np.pi / np.sqrt(3)
        y = rng.random(n) < special.expit(logistic_deviation * signal)
    return with_grid(X, y, family, l1_ratio, min_ratio)


def real(
    name: str,
    family: str = "gaussian",
    l1_ratio: float = 1.0,
    min_ratio: float = 0.01,
    container: Callable[[np.ndarray], Matrix] = np.asarray,
) -> Problem:
    """Raises FileNotFoundError when the data set is absent."""
    with np.load(DATA / f"{name}.npz") as data:
        return with_grid(standardized(container(data["X"])), data["y"], family, l1_ratio, min_ratio)


def stored(X: np.ndarray, family: str = "gaussian", min_ratio: float = 0.01) -> Problem:
    """The peers get a standardized float64 copy, made before their clock starts."""
    return simulated(X, family, min_ratio=min_ratio)._replace(stored=X)


def as_ridge(lasso: Problem) -> Problem:
    """On the grid that glmnet would choose itself: that of an elastic net with an l1_ratio of 0.001."""
    return lasso._replace(l1_ratio=0.0, lambdas=1000 * lasso.lambdas)


def to_the_end(problem: Problem) -> Problem:
    """LARS reads only the last lambda, which is where it stops."""
    return problem._replace(lambdas=np.append(problem.lambdas, 0))


CORE: dict[str, Callable[[], Problem]] = {
    "lasso-small": lambda: simulated(independent(100, 1_000)),
    "lasso-wide": lambda: simulated(independent(1_000, 20_000)),
    "lasso-ar": lambda: simulated(autoregressive(1_000, 20_000)),
    "lasso-equi": lambda: simulated(equicorrelated(500, 50_000)),
    "net-equi": lambda: simulated(equicorrelated(500, 50_000), l1_ratio=0.5),
    "logistic-wide": lambda: simulated(independent(1_000, 20_000), "binomial"),
    "logistic-net-ar": lambda: simulated(autoregressive(500, 50_000), "binomial", l1_ratio=0.5),
    "logistic-tall": lambda: simulated(autoregressive(20_000, 300), "binomial", min_ratio=1e-4),
    "leukemia": lambda: real("leukemia", "binomial", l1_ratio=0.5),
    "riboflavin": lambda: real("riboflavin"),
    "mice": lambda: real("mice", min_ratio=0.05),
    "lasso-sparse": lambda: simulated(scattered(20_000, 50_000, 0.002), min_ratio=0.05),
}

# Bound by one Gram product, so it is judged apart from the geometric mean.
TALL: dict[str, Callable[[], Problem]] = {
    "lasso-tall": lambda: simulated(autoregressive(50_000, 500), min_ratio=1e-4),
}

EXTRA: dict[str, Callable[[], Problem]] = {
    "lasso-sparse-deep": lambda: simulated(scattered(20_000, 50_000, 0.002), min_ratio=0.02),
    "ridgelike-ar": lambda: simulated(autoregressive(200, 20_000), l1_ratio=0.05),
    "ridgelike-equi": lambda: simulated(equicorrelated(500, 20_000), l1_ratio=0.05),
}

PROBLEMS = CORE | TALL | EXTRA
