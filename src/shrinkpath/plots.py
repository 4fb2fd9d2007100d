"""Pictures of results, drawn from plain arrays."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator
from matplotlib.transforms import blended_transform_factory

from shrinkpath.arrays import Floats, Ints

NAMED = 10
LINES = 300  # more lines than this would only blot each other out, and slowly
BENDS = 200
BARS = 25
MUTED = "0.75"


def plot_path(
    against: str,
    x: Floats,
    values: Floats,
    names: Sequence[str],
    n_selected: Ints,
    knots: bool,
    ax: Axes | None,
) -> Axes:
    """A line for each column of `values`. With `knots`, the path is linear in x between its rows."""
    ax = _path_axes(against, x, n_selected, ax)
    ax.set_ylabel("standardized coefficient")
    order = np.argsort(-abs(values).max(axis=0), kind="stable")
    if len(order) > LINES:
        rest = values[:, order[LINES:]]
        ax.fill_between(x, rest.min(axis=1), rest.max(axis=1), color=MUTED, linewidth=0)
    values = values[:, order[:LINES]]
    if knots:
        x, values = _subdivide(x), _subdivide(values)
    others = [np.column_stack([x, column]) for column in values.T[NAMED:]]
    ax.add_collection(LineCollection(others, colors=MUTED, linewidths=0.6))
    lines = ax.plot(x, values[:, :NAMED], marker="o" if len(x) == 1 else None) if len(order) else []
    ax.plot(x, np.zeros(len(x)), color="black", linewidth=0.6)
    _label_ends(ax, lines, [names[j] for j in order[:NAMED]], values[-1, :NAMED])
    return ax


def plot_curve(
    against: str,
    x: Floats,
    mean: Floats,
    se: Floats,
    measure: str,
    chosen: Mapping[str, int],
    n_selected: Ints,
    ax: Axes | None,
) -> Axes:
    ax = _path_axes(against, x, n_selected, ax)
    ax.fill_between(x, mean - se, mean + se, alpha=0.25, linewidth=0, label="one standard error")
    ax.plot(x, mean, marker=".", markersize=3)
    for (rule, k), style in zip(chosen.items(), ("--", ":"), strict=True):
        ax.axvline(x[k], color="black", linestyle=style, label=f"{rule}: {n_selected[k]} selected")
    ax.set_ylabel(f"held-out {measure}")
    ax.legend(edgecolor="none", framealpha=1)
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


def plot_recovery(truth: Floats, coef: Floats, ax: Axes | None) -> Axes:
    """True and estimated coefficients by column. Zeros lie on the axis, and get no mark."""
    ax = ax or _new_axes()
    true, estimated = np.flatnonzero(truth), np.flatnonzero(coef)
    ax.vlines(true, coef[true], truth[true], color=MUTED, linewidth=0.8)
    ax.plot(true, truth[true], "o", color="C1", fillstyle="none", label="true")
    ax.plot(estimated, coef[estimated], ".", color="C0", markersize=5, label="estimated")
    ax.plot([0, len(coef) - 1], [0, 0], color="black", linewidth=0.6)
    ax.locator_params("x", integer=True)
    ax.set(xlabel="column", ylabel="coefficient")
    ax.margins(y=0.15)
    ax.legend(frameon=False, loc="upper center", ncols=2, borderaxespad=0)
    found = np.count_nonzero(coef[true])
    ax.set_title(f"selected: {found} of {len(true)} true columns, {len(estimated) - found} false")
    return ax


def _path_axes(against: str, x: Floats, n_selected: Ints, ax: Axes | None) -> Axes:
    """Models grow to the right, and the number of selected columns runs along the top."""
    ax = ax or _new_axes()
    ax.set_xlabel(against)
    ax.update_datalim(np.column_stack([x, x]), updatey=False)
    ax.margins(x=0.01)
    if against == "lambda":
        ax.xaxis.set_inverted(True)
        if x.all():
            ax.set_xscale("log")
            if x.max() < 300 * x.min():
                ax.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
                ax.xaxis.set_major_formatter("{x:g}")
        elif x.any():
            smallest = max(x[x > 0].min(), 1e-6 * x.max())
            ax.set_xscale("symlog", linthresh=10 ** np.floor(np.log10(smallest)), linscale=0.3)
    ticks = _evenly(ax.xaxis.get_transform().transform(x))
    ticks = ticks[np.diff(n_selected[ticks], append=-1) != 0]
    *counts, last = n_selected[ticks].astype(str)
    # The counts are minor ticks, because a secondary axis cannot follow a symlog scale.
    ax.xaxis.remove_overlapping_locs = False
    ax.tick_params("x", which="minor", top=True, labeltop=True, bottom=False, labelbottom=False, labelsize=8)
    ax.set_xticks(x[ticks], [*counts, f"{last} selected"], minor=True)
    ax.get_xticklabels(minor=True)[-1].set_horizontalalignment("left")
    return ax


def _new_axes() -> Axes:
    import matplotlib.pyplot as plt

    return plt.subplots(layout="constrained")[1]


def _evenly(places: Floats, most: int = 7) -> Ints:
    """The positions of the places nearest to evenly spaced marks, where any is near."""
    distance = abs(places[:, None] - np.linspace(places.min(), places.max(), most))
    near = distance.min(axis=0) <= np.ptp(places) / (3 * most)
    return np.unique(distance.argmin(axis=0)[near])


def _subdivide(rows: Floats) -> Floats:
    """Adds rows on the straight way between neighbours, so that a log axis can bend it."""
    shares = np.linspace(0, 1, BENDS // len(rows) + 1, endpoint=False)
    between = [before + share * (after - before) for before, after in pairwise(rows) for share in shares]
    return np.array([*between, rows[-1]])


def _label_ends(ax: Axes, lines: Sequence[Line2D], names: Sequence[str], ends: Floats) -> None:
    """Names the lines in the right margin, as near to their ends as keeps the names apart."""
    from scipy.optimize import isotonic_regression

    order, (low, high) = np.argsort(ends, kind="stable"), ax.get_ylim()
    ladder = 0.05 * (high - low) * np.arange(len(ends))
    heights = isotonic_regression(ends[order] - ladder).x.clip(low, high - ladder.max(initial=0)) + ladder
    margin = blended_transform_factory(ax.transAxes, ax.transData)
    for j, height in zip(order, heights, strict=True):
        colour = lines[j].get_color()
        ax.text(1.01, height, names[j], color=colour, size=8, va="center", transform=margin, parse_math=False)
