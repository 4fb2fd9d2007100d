"""Draws the README's chart from the first table of docs/benchmarks.md: `python -m benchmarks.chart`"""

import math
from pathlib import Path

from matplotlib.figure import Figure

from .problems import CORE

DOCS = Path(__file__).resolve().parents[1] / "docs"
STYLES = {"shrinkpath": ("#1f5fbf", "o"), "adelie": ("#d9730d", "s"), "glmnet": ("#777777", "^")}


def main() -> None:
    lines = (DOCS / "benchmarks.md").read_text(encoding="utf-8").splitlines()
    header, *rows = ([cell.strip() for cell in line.split("|")] for line in lines if line.startswith("|"))
    table = {row[1]: dict(zip(header, row, strict=True)) for row in rows[1 : len(CORE) + 1]}
    figure = Figure(figsize=(7.5, 4), layout="constrained")
    axes = figure.subplots()
    labels = [f"{name}, {row['n x p']}" for name, row in table.items()]
    for solver, (colour, marker) in STYLES.items():
        times = [
            math.nan if "over" in row[solver] else float(row[solver].split()[0]) for row in table.values()
        ]
        axes.plot(times, labels, marker, color=colour, label=solver)
    axes.set(xscale="log", xlabel="seconds for 100 lambdas, on one thread")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.invert_yaxis()
    axes.grid(color="#e6e6e6")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper right", ncols=len(STYLES), frameon=False)
    figure.savefig(DOCS / "pictures" / "speed.png", dpi=110)


if __name__ == "__main__":
    main()
