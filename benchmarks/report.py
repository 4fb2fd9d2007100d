"""The Markdown table, and the machine and versions it was measured on."""

import math
import platform
import re
import statistics
import subprocess
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path

from . import environments
from .problems import CORE, Problem
from .race import Entry
from .solvers import ALL_SOLVERS, OURS
from .sweep import SWEEP

BLAS = """
import numpy, threadpoolctl
for blas in threadpoolctl.threadpool_info():
    print(blas["internal_api"], blas["version"], "with the", blas.get("architecture", "default"), "kernel")
"""


def seconds(entry: Entry) -> str:
    return f"{entry.seconds:.3g}" if math.isfinite(entry.seconds) else entry.failure


def ratio(above: Entry, below: Entry) -> str:
    return f"{above.seconds / below.seconds:.2f}x" if math.isfinite(above.seconds + below.seconds) else "-"


def cell(entry: Entry | None) -> str:
    if entry is None:
        return "-"
    return f"{seconds(entry)} ({entry.score:.0e})" if math.isfinite(entry.seconds) else entry.failure


def speed_up(entries: dict[str, Entry]) -> float | None:
    ours = entries.get(OURS, Entry()).seconds
    peer = min((entry.seconds for name, entry in entries.items() if name != OURS), default=math.inf)
    return peer / ours if math.isfinite(peer + ours) else None


def line(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def heading(titles: list[str]) -> str:
    return f"{line(titles)}\n{line(['---'] * len(titles))}"


def header(solvers: list[str]) -> str:
    titles = ["problem", "n x p", *solvers, "fastest peer / shrinkpath"]
    legend = "Seconds for 100 lambdas on one thread (worst violation, as a share of lam * l1_ratio)."
    return f"{legend}\n\n{heading(titles)}"


def row(name: str, problem: Problem, solvers: list[str], entries: dict[str, Entry]) -> str:
    (n, p), gain = problem.X.shape, speed_up(entries)
    cells = [cell(entries.get(solver)) for solver in solvers]
    return line([name, f"{n:,} x {p:,}", *cells, f"{gain:.2f}x" if gain else "-"])


def summary(results: dict[str, dict[str, Entry]]) -> Iterator[str]:
    for title, names in {"core problems": CORE, "problems of the sweep": SWEEP}.items():
        if gains := {name: gain for name in names if (gain := speed_up(results.get(name, {})))}:
            mean, least = statistics.geometric_mean(gains.values()), min(gains, key=gains.__getitem__)
            yield (
                f"Geometric mean over {len(gains)} of the {len(names)} {title}: "
                f"{mean:.2f}x; the least is {gains[least]:.2f}x, on {least}"
            )


def setting(solvers: list[str]) -> Iterator[str]:
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    yield f"CPU: {model[1] if model else platform.machine()}"
    command = [environments.interpreter(None), "-c", BLAS]
    blas = subprocess.check_output(command, env=environments.variables(1), text=True)
    yield f"NumPy's BLAS: {'; '.join(blas.splitlines()) or 'unknown'}"
    own = [f"{name} {metadata.version(name)}" for name in (OURS, "numpy", "scipy", "numba")]
    yield f"Python {platform.python_version()}, {', '.join(own)}"
    for name, pins in environments.PINS.items():
        if any(ALL_SOLVERS[solver].environment == name for solver in solvers):
            yield f"Peers: {', '.join(re.sub('=+', ' ', pin) for pin in pins)}"
