"""What many splits of the rows show."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from shrinkpath.arrays import Floats
from shrinkpath.plots.axes import BARS, MUTED, new_axes

BASELINE = "0.45"
NAMED = 10


def plot_scores(
    scores: Mapping[str, Floats],
    baseline: Floats,
    overall: Sequence[float],
    measure: str,
    groups: Sequence[Any] | None,
    ax: Axes | None,
) -> Axes:
    """A dot for each split and method, a line through those of one split, and a bar at each `overall`."""
    ax, count = ax or new_axes(), len(baseline)
    rows = np.array([baseline, *scores.values()])
    places = np.arange(len(rows))[:, None] + 0.3 * ((np.arange(count) + 0.5) / count - 0.5)
    ax.add_collection(
        LineCollection(list(np.stack([places.T, rows.T], axis=2)), colors=MUTED, linewidths=0.4)
    )
    for k, row in enumerate(rows):
        ax.plot(places[k], row, ".", color=f"C{k - 1}" if k else BASELINE)
        ax.plot([k - 0.25, k + 0.25], [overall[k]] * 2, color="black")
    for group, x, y in zip(groups if groups and count <= NAMED else (), places[-1], rows[-1], strict=False):
        ax.annotate(
            str(group), (x, y), (4, 0), textcoords="offset points", size=8, va="center", parse_math=False
        )
    ax.set_xticks(range(len(rows)), ["baseline", *scores], parse_math=False)
    title = f"{count} groups and their pooled rows" if groups else f"{count} splits and their mean"
    ax.set(xlim=(-0.5, len(rows) - 0.5), ylabel=f"test {measure}", title=title)
    return ax


def plot_roc(
    curves: Mapping[str, tuple[Floats, Floats]], baseline: tuple[Floats, Floats], ax: Axes | None
) -> Axes:
    ax = ax or new_axes()
    for name, curve in curves.items():
        ax.plot(*curve, label=name)
    ax.plot(*baseline, color=BASELINE, linestyle="--", label="baseline")
    ax.plot([0, 1], [0, 1], color=MUTED, linewidth=0.6, zorder=0)
    ax.set(xlabel="false positive rate", ylabel="mean true positive rate", aspect="equal")
    for text in ax.legend(frameon=False, loc="lower right").get_texts():
        text.set_parse_math(False)
    return ax


def plot_frequency(
    names: Sequence[str], frequency: Floats, effects: Floats, threshold: float | None, ax: Axes | None
) -> Axes:
    """The columns come most frequent first, and are coloured by the sign of their effect."""
    ax, shown = ax or new_axes(), frequency[:BARS]
    ax.barh(range(len(shown)), shown, color=np.where(effects[:BARS] > 0, "C0", "C1").tolist() or None)
    ax.set_yticks(range(len(shown)), names[:BARS], parse_math=False)
    ax.yaxis.set_inverted(True)
    if threshold is not None:
        ax.axvline(threshold, color="black", linestyle="--", label=f"threshold {threshold:.3g}")
        ax.legend(frameon=False, loc="lower right")
    ax.set(
        xlim=(0, 1), xlabel="selection frequency" + " (orange: a negative effect)" * any(effects[:BARS] < 0)
    )
    ax.set_title(f"{len(frequency)} ever selected" + f", the first {BARS} shown" * (len(frequency) > BARS))
    return ax
