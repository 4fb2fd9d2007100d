"""Pictures of results, drawn from plain arrays."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.transforms import blended_transform_factory

from shrinkpath.arrays import Floats, Ints

NAMED = 10
BARS = 25
MUTED = "0.75"


def plot_path(
    lambdas: Floats, values: Floats, names: Sequence[str], n_selected: Ints, ax: Axes | None
) -> Axes:
    ax = _lambda_axes(lambdas, n_selected, ax)
    order = np.argsort(-abs(values[-1]), kind="stable")
    named, others = order[:NAMED], order[NAMED:]
    ax.add_collection(
        LineCollection(
            [np.column_stack([lambdas, values[:, j]]) for j in others], colors=MUTED, linewidths=0.6
        )
    )
    marker = "o" if len(lambdas) == 1 else None
    colours = {j: ax.plot(lambdas, values[:, j], marker=marker)[0].get_color() for j in named}
    ax.plot(lambdas, np.zeros(len(lambdas)), color="black", linewidth=0.6)
    ax.set_ylabel("standardized coefficient")
    named = named[np.argsort(values[-1, named])]
    heights = _spread(values[-1, named], 0.04 * np.ptp(ax.get_ylim()))
    margin = blended_transform_factory(ax.transAxes, ax.transData)
    for j, height in zip(named, heights, strict=True):
        ax.text(
            1.01, height, names[j], color=colours[j], size=8, va="center", transform=margin, parse_math=False
        )
    return ax


def plot_curve(
    lambdas: Floats,
    mean: Floats,
    se: Floats,
    measure: str,
    chosen: Mapping[str, int],
    n_selected: Ints,
    ax: Axes | None,
) -> Axes:
    ax = _lambda_axes(lambdas, n_selected, ax)
    ax.fill_between(lambdas, mean - se, mean + se, alpha=0.25, linewidth=0, label="one standard error")
    ax.plot(lambdas, mean, marker=".", markersize=3)
    for (rule, k), style in zip(chosen.items(), ("--", ":"), strict=True):
        ax.axvline(lambdas[k], color="black", linestyle=style, label=f"{rule}: {n_selected[k]} selected")
    ax.set_ylabel(f"held-out {measure}")
    ax.legend(frameon=False)
    return ax


def plot_effects(names: Sequence[str], effects: Floats, ax: Axes | None) -> Axes:
    """`effects` come largest first."""
    ax = ax or _new_axes()
    shown = effects[:BARS]
    ax.barh(range(len(shown)), shown, color=np.where(shown > 0, "C0", "C1").tolist() or None)
    ax.set_yticks(range(len(shown)), names[:BARS], parse_math=False)
    ax.yaxis.set_inverted(True)
    ax.axvline(0, color="black", linewidth=0.6)
    ax.set_xlabel("standardized coefficient")
    ax.set_title(f"{len(effects)} non-zero" + f", the largest {BARS} shown" * (len(effects) > BARS))
    return ax


def _lambda_axes(lambdas: Floats, n_selected: Ints, ax: Axes | None) -> Axes:
    """Lambda falls to the right on a log scale, with the number of selected columns along the top."""
    ax = ax or _new_axes()
    if lambdas.all():
        ax.set_xscale("log")
    else:
        ax.set_xscale("symlog", linthresh=lambdas[lambdas > 0].min(initial=1))
    ax.xaxis.set_inverted(True)
    ax.margins(x=0.01)
    ax.set_xlabel("lambda")
    ticks = np.unique(np.linspace(0, len(lambdas) - 1, 7).astype(int))
    top = ax.secondary_xaxis("top")
    top.set_xticks(lambdas[ticks], n_selected[ticks].astype(str))
    top.minorticks_off()
    top.set_xlabel("selected")
    return ax


def _new_axes() -> Axes:
    import matplotlib.pyplot as plt

    return plt.subplots(layout="constrained")[1]


def _spread(heights: Floats, gap: float) -> Floats:
    """The nearest rising heights that are at least `gap` apart."""
    from scipy.optimize import isotonic_regression

    ladder = gap * np.arange(len(heights))
    return isotonic_regression(heights - ladder).x + ladder
