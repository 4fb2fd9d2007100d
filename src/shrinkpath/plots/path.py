"""Coefficients along a path."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.transforms import blended_transform_factory

from shrinkpath.arrays import Floats, Ints
from shrinkpath.plots.axes import MUTED, path_axes
from shrinkpath.plots.layout import path_lines

BENDS = 200


def plot_path(
    against: str,
    x: Floats,
    values: Floats,
    names: Sequence[str],
    groups: Sequence[str | None] | None,
    n_selected: Ints,
    knots: bool,
    ax: Axes | None,
) -> Axes:
    """A line for each column of `values`. With `knots`, the path is linear in x between its rows.

    The largest columns get a colour and a name or, if there are `groups`, the largest groups do.
    """
    ax = path_axes(against, x, n_selected, ax)
    ax.set_ylabel("standardized coefficient")
    drawn, labels, colours, band = path_lines(values, names, groups)
    if band:
        ax.fill_between(x, *band, color=MUTED, linewidth=0)
    values = values[:, drawn]
    if knots:
        x, values = _subdivide(x), _subdivide(values)
    others = [
        np.column_stack([x, line])
        for line, label in zip(values.T, labels, strict=True)
        if label not in colours
    ]
    ax.add_collection(LineCollection(others, colors=MUTED, linewidths=0.6))
    for label, colour in colours.items():
        own = values[:, [other == label for other in labels]]
        ax.plot(x, own, color=colour, marker="o" if len(x) == 1 else None)
    ax.plot(x, np.zeros(len(x)), color="black", linewidth=0.6)
    _label_ends(ax, colours, values[-1, [labels.index(label) for label in colours]])
    return ax


def _subdivide(rows: Floats) -> Floats:
    """Adds rows on the straight way between neighbours, so that a log axis can bend it."""
    shares = np.linspace(0, 1, BENDS // len(rows) + 1, endpoint=False)
    between = [before + share * (after - before) for before, after in pairwise(rows) for share in shares]
    return np.array([*between, rows[-1]])


def _label_ends(ax: Axes, colours: dict[str, str], ends: Floats) -> None:
    """Names the lines in the right margin, as near to their ends as keeps the names apart."""
    from scipy.optimize import isotonic_regression

    order, (low, high) = np.argsort(ends, kind="stable"), ax.get_ylim()
    ladder = 0.05 * (high - low) * np.arange(len(ends))
    heights = isotonic_regression(ends[order] - ladder).x.clip(low, high - ladder.max(initial=0)) + ladder
    margin = blended_transform_factory(ax.transAxes, ax.transData)
    for j, height in zip(order, heights, strict=True):
        name, colour = list(colours.items())[j]
        ax.text(1.01, height, name, color=colour, size=8, va="center", transform=margin, parse_math=False)
