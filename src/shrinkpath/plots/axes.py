"""The axes that pictures are drawn on."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator

from shrinkpath.arrays import Floats, Ints
from shrinkpath.plots.layout import counted_places

MUTED = "0.75"
BARS = 25


def new_axes() -> Axes:
    import matplotlib.pyplot as plt

    return plt.subplots(layout="constrained")[1]


def path_axes(against: str, x: Floats, n_selected: Ints, ax: Axes | None) -> Axes:
    """Models grow to the right, and the number of selected columns runs along the top."""
    ax = ax or new_axes()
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
    ticks = counted_places(ax.xaxis.get_transform().transform(x), n_selected)
    *counts, last = n_selected[ticks].astype(str)
    # The counts are minor ticks, because a secondary axis cannot follow a symlog scale.
    ax.xaxis.remove_overlapping_locs = False
    ax.tick_params("x", which="minor", top=True, labeltop=True, bottom=False, labelbottom=False, labelsize=8)
    ax.set_xticks(x[ticks], [*counts, f"{last} selected"], minor=True)
    ax.get_xticklabels(minor=True)[-1].set_horizontalalignment("left")
    return ax
