"""Problems with structured penalties, several outputs or other families, standardized as in problems.py.

Simulated effects follow the structure: whole groups and sets, the tops of trees, neighbours in a graph.
"""

from collections.abc import Callable

import numpy as np
from scipy import optimize

from .breaches import BREACHES
from .problems import DATA, EFFECTS, SIGNAL_TO_NOISE, Problem, autoregressive, independent, standardized
from .violation import null_score, steepest

GROUP_SIZE = 10
TREE_SIZE = 40  # 1 + 3 + 9 + 27
NO_LINKS = Problem._field_defaults["links"]


def gridded(
    X: np.ndarray,
    y: np.ndarray,
    family: str,
    penalty: str = "net",
    links: np.ndarray = NO_LINKS,
    l1_ratio: float = 1.0,
) -> Problem:
    """With 100 lambdas from the first entry down to a hundredth of it."""
    y = (y - y.mean(axis=0)) / y.std(axis=0) if family == "gaussian" else y.astype(float)
    problem = Problem(X, y, family, l1_ratio, np.empty(0), penalty, links)
    score, scale = null_score(problem), steepest(problem)

    def enters(lam: float) -> float:
        breach = BREACHES[penalty](problem._replace(lambdas=np.array([lam])), np.zeros_like(score), score)
        return 1 if breach.max() > 0 else -1

    top = optimize.bisect(enters, scale / 100, scale * 100)
    return problem._replace(lambdas=top * np.geomspace(1, 0.01, 100))


def drawn(causal: np.ndarray, family: str, outputs: int | None = None) -> np.ndarray:
    """A response to the given columns."""
    rng, (n, effects) = np.random.default_rng(2), causal.shape
    shape = (effects, outputs) if outputs else effects
    signal = causal @ (rng.uniform(0.5, 1.5, shape) * rng.choice([-1, 1], shape))
    signal /= signal.std(axis=0)
    strong, mean = np.sqrt(SIGNAL_TO_NOISE) * signal, np.exp(signal)
    match family:
        case "gaussian":
            return strong + rng.standard_normal(signal.shape)
        case "binomial":
            return np.pi / np.sqrt(3) * strong + rng.logistic(size=n) > 0
        case "multinomial":
            return np.argmax(strong + rng.gumbel(size=signal.shape), axis=1)
        case "cox":
            death, censoring = rng.exponential(np.exp(-strong)), rng.exponential(3, n)
            return np.column_stack([np.minimum(death, censoring), death < censoring])
        case "poisson":
            return rng.poisson(mean)
        case "gamma":
            return rng.gamma(3, mean / 3)
    return rng.gamma(rng.poisson(2 * np.sqrt(mean)), np.sqrt(mean) / 2)  # Tweedie's, of power 1.5


def plain(
    X: np.ndarray, family: str, penalty: str = "net", outputs: int | None = None, l1_ratio: float = 1.0
) -> Problem:
    X = standardized(X)
    causal = np.random.default_rng(3).choice(X.shape[1], min(EFFECTS, len(X) // 10), replace=False)
    return gridded(X, drawn(X[:, causal], family, outputs), family, penalty, l1_ratio=l1_ratio)


def numbered(sizes: np.ndarray, columns: np.ndarray) -> np.ndarray:
    return np.column_stack([np.repeat(np.arange(len(sizes)), sizes), columns])


def grouped(X: np.ndarray, family: str = "gaussian") -> Problem:
    X, (n, p) = standardized(X), X.shape
    links = numbered(np.full(p // GROUP_SIZE, GROUP_SIZE), np.arange(p))
    causal = np.random.default_rng(3).choice(p // GROUP_SIZE, max(2, n // 100), replace=False)
    return gridded(X, drawn(X[:, np.isin(links[:, 0], causal)], family), family, "group", links)


def random_sets(p: int) -> list[np.ndarray]:
    """Each set is a group and 5 to 35 columns from anywhere else, so a column is in three sets on average."""
    groups, rng = np.arange(p).reshape(-1, GROUP_SIZE), np.random.default_rng(3)
    return [np.union1d(group, rng.choice(p, rng.integers(5, 36))) for group in groups]


def random_edges(p: int) -> np.ndarray:
    """Five edges a column: a chain through them all, and the rest at random."""
    chain, rng = np.column_stack([np.arange(p - 1), np.arange(1, p)]), np.random.default_rng(3)
    others = np.unique(np.sort(rng.integers(p, size=(5 * p, 2))), axis=0)
    return np.vstack([chain, rng.permutation(others[others[:, 1] > others[:, 0] + 1])])[: 5 * p]


def ternary_parents(p: int) -> list[int]:
    """Trees of four levels, with the columns in preorder."""
    parents: list[int] = []

    def grow(parent: int, levels: int) -> None:
        node = len(parents)
        parents.append(parent)
        for _ in range(3 if levels > 1 else 0):
            grow(node, levels - 1)

    while len(parents) < p:
        grow(-1, 4)
    return parents[:p]


def overlapping(X: np.ndarray) -> Problem:
    X, sets = standardized(X), random_sets(X.shape[1])
    links = numbered([len(members) for members in sets], np.concatenate(sets))
    return gridded(X, drawn(X[:, np.concatenate(sets[:3])], "gaussian"), "gaussian", "overlap", links)


def connected(X: np.ndarray, penalty: str, l1_ratio: float = 1.0) -> Problem:
    X, (n, p) = standardized(X), X.shape
    y = drawn(X[:, : min(EFFECTS, n // 10)], "gaussian")
    return gridded(X, y, "gaussian", penalty, random_edges(p), l1_ratio)


def forest(X: np.ndarray, penalty: str) -> Problem:
    X, (n, p) = standardized(X), X.shape
    causal = (TREE_SIZE * np.arange(max(2, n // 100))[:, None] + np.arange(6)).ravel()
    links = np.column_stack([np.arange(p), ternary_parents(p)])
    return gridded(X, drawn(X[:, causal], "gaussian"), "gaussian", penalty, links)


def real(name: str, family: str, penalty: str = "net") -> Problem:
    """Raises FileNotFoundError when the data set is absent."""
    with np.load(DATA / f"{name}.npz") as data:
        X, links = standardized(data["X"]), NO_LINKS
        if penalty == "group":
            links = numbered(np.bincount(data["groups"]), np.arange(X.shape[1]))
        elif penalty == "overlap":
            links = numbered(np.diff(data["group_offsets"]), data["group_members"])
        return gridded(X, data["y"], family, penalty, links)


def connectivity() -> Problem:
    """The size of a study of 171 people and the pairs among 84 brain regions."""
    return plain(autoregressive(171, 3_486), "binomial", l1_ratio=0.5)


def duplicated(overlap: Problem) -> Problem:
    """The group lasso in which each set has its own copy of its columns."""
    sets, columns = overlap.links.T
    links = np.column_stack([sets, np.arange(len(sets))])
    return overlap._replace(X=np.asfortranarray(overlap.X[:, columns]), penalty="group", links=links)


STRUCTURED: dict[str, Callable[[], Problem]] = {
    "group-small": lambda: grouped(independent(100, 1_000)),
    "group-wide": lambda: grouped(independent(1_000, 20_000)),
    "group-ar": lambda: grouped(autoregressive(1_000, 20_000)),
    "group-logistic": lambda: grouped(independent(1_000, 20_000), "binomial"),
    "birthwt": lambda: real("birthwt", "gaussian", "group"),
    "tasks-small": lambda: plain(independent(100, 1_000), "gaussian", "multi-task", 5),
    "tasks-wide": lambda: plain(independent(500, 10_000), "gaussian", "multi-task", 5),
    "wheat": lambda: real("wheat", "gaussian", "multi-task"),
    "yeast": lambda: real("yeast", "gaussian", "multi-task"),
    "classes-wide": lambda: plain(independent(500, 10_000), "multinomial", "net", 5),
    "classes-wide-grouped": lambda: plain(independent(500, 10_000), "multinomial", "multi-task", 5),
    "srbct": lambda: real("srbct", "multinomial"),
    "srbct-grouped": lambda: real("srbct", "multinomial", "multi-task"),
    "p53": lambda: real("p53", "binomial", "overlap"),
    "overlap-wide": lambda: overlapping(independent(500, 20_000)),
    "graph-wide": lambda: connected(independent(500, 20_000), "graph"),
    "tree-small": lambda: forest(independent(100, 1_000), "tree-2"),
    "tree-wide": lambda: forest(independent(500, 20_000), "tree-2"),
    "tree-inf-small": lambda: forest(independent(100, 1_000), "tree-inf"),
    "tree-inf-wide": lambda: forest(independent(500, 20_000), "tree-inf"),
    "network-small": lambda: connected(independent(100, 1_000), "network", 0.5),
    "network-wide": lambda: connected(independent(500, 20_000), "network", 0.5),
    "cox-wide": lambda: plain(independent(500, 20_000), "cox"),
    "nki70": lambda: real("nki70", "cox"),
    "poisson-small": lambda: plain(independent(100, 1_000), "poisson"),
    "poisson-wide": lambda: plain(independent(1_000, 20_000), "poisson"),
    "gamma-wide": lambda: plain(independent(300, 3_000), "gamma"),
    "gamma-tall": lambda: plain(autoregressive(10_000, 200), "gamma"),
    "tweedie-wide": lambda: plain(independent(300, 3_000), "tweedie"),
    "tweedie-tall": lambda: plain(autoregressive(10_000, 200), "tweedie"),
}
