"""How time and memory follow threads and size, and how near the two great passes over X come to the machine.

`python -m benchmarks.scaling [threads] [growth] [limits]`
"""

import sys
import time
import tracemalloc
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

import shrinkpath as sh
from shrinkpath.designs.dense import DenseMatrix
from shrinkpath.designs.products import cross_products
from shrinkpath.threads import SERIAL

from . import report
from .problems import PROBLEMS, Problem, autoregressive, independent, scattered, simulated
from .structured import STRUCTURED
from .sweep import SWEEP
from .tasks import shrinkpath_arguments

FITS = ["lasso-wide", "logistic-net-ar", "int8", "logistic-tall", "lasso-tall", "lasso-sparse", "group-wide"]
TUNED = ["lasso-wide", "logistic-net-ar", "group-small", "leukemia"]
GROWING: dict[str, Callable[[int], Problem]] = {
    "lasso, columns": lambda k: simulated(independent(500, 20_000 * k)),
    "logistic, columns": lambda k: simulated(autoregressive(500, 20_000 * k), "binomial"),
    "sparse lasso, columns": lambda k: simulated(scattered(10_000, 30_000 * k, 0.002), min_ratio=0.1),
    "lasso, rows": lambda k: simulated(autoregressive(30_000 * k, 200), min_ratio=1e-4),
    "logistic, rows": lambda k: simulated(autoregressive(20_000 * k, 200), "binomial", min_ratio=1e-4),
}


def best(*calls: Callable[[], object], rounds: int = 5) -> np.ndarray:
    """The least seconds of each, taking turns."""
    seconds = np.empty((rounds, len(calls)))
    for turn, k in np.ndindex(seconds.shape):
        start = time.perf_counter()
        calls[k]()
        seconds[turn, k] = time.perf_counter() - start
    return seconds.min(axis=0)


def solving(function: Callable, problem: Problem, threads: int) -> Callable[[], object]:
    return partial(function, *shrinkpath_arguments(problem), lambdas=problem.lambdas, threads=threads)


def threads() -> Iterator[str]:
    def row(call: str, name: str, one: float, two: float) -> str:
        return report.line([call, name, f"{one:.3g}", f"{two:.3g}", f"{one / two:.2f}x"])

    def products(count: int) -> None:
        with ThreadPoolExecutor(count) as pool:
            list(pool.map(lambda _: np.linalg.matrix_power(square, 2**100), range(2)))

    square = np.eye(400)
    yield report.heading(["call", "problem", "one thread", "two", "ratio"])
    yield row("NumPy", "independent matrix products", *best(partial(products, 1), partial(products, 2)))
    for function, names in ((sh.fit, FITS), (sh.cross_validate, TUNED)):
        for name in names:
            problem = (PROBLEMS | SWEEP | STRUCTURED)[name]()
            yield row(f"`{function.__name__}`", name, *best(*(solving(function, problem, k) for k in (1, 2))))


def peak(call: Callable[[], object]) -> int:
    tracemalloc.start()
    call()
    most = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return most


def growth() -> Iterator[str]:
    yield report.heading(["ten times the", "from n x p", "seconds", "ratio", "MB beyond X", "ratio"])
    for name, build in GROWING.items():
        problems = build(1), build(10)
        calls = [solving(sh.fit, problem, 1) for problem in problems]
        cells = [name, "{:,} x {:,}".format(*problems[0].X.shape)]
        for small, large in (best(*calls), [peak(call) / 1e6 for call in calls]):
            cells += [f"{small:.3g} to {large:.3g}", f"{large / small:.1f}x"]
        yield report.line(cells)


def limits() -> Iterator[str]:
    X, rng = independent(1_000, 200_000), np.random.default_rng(0)
    design = DenseMatrix(X).view(np.ones(len(X)), True, SERIAL)
    codes, residuals = design.matrix.sketch.codes, rng.standard_normal((design.lanes, len(X)))
    words = codes.ravel()[: codes.size // 8 * 8].view(np.uint64)
    scan, read = (
        codes.size / 1e9 / best(partial(design.scan, residuals), partial(np.bitwise_or.reduce, words))
    )
    yield f"- A scan reads the sketch at {scan:.1f} GB/s, and NumPy's plainest reduction at {read:.1f} GB/s."

    X = PROBLEMS["lasso-tall"]().X
    gram = partial(cross_products, DenseMatrix(X), X[:, :1].T, np.ones(len(X)), SERIAL)
    ours, blas = X.size * X.shape[1] / 1e9 / best(gram, lambda: X.T @ X)
    yield f"- The Gram matrix of lasso-tall runs at {ours:.1f} GFLOP/s, and a bare X.T @ X at {blas:.1f}."


if __name__ == "__main__":
    parts = {part.__name__: part for part in (threads, growth, limits)}
    with threadpool_limits(1):
        for name in sys.argv[1:] or parts:
            for line in (*parts[name](), ""):
                print(line, flush=True)
