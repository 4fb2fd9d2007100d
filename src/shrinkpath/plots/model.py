"""The coefficients of one model."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from shrinkpath.arrays import Floats
from shrinkpath.plots.axes import BARS, MUTED, new_axes
from shrinkpath.plots.layout import leading_colours


def plot_effects(
    names: Sequence[str], effects: Floats, groups: Sequence[str | None] | None, ax: Axes | None
) -> Axes:
    """`effects` come largest first. They are coloured by group, or else by sign."""
    ax = ax or new_axes()
    shown = effects[:BARS]
    colours = np.where(shown > 0, "C0", "C1").tolist()
    if groups and (known := leading_colours(groups[:BARS])):
        colours = [known.get(group or "", MUTED) for group in groups[:BARS]]
        legend = ax.legend(
            [Patch(color=colour) for colour in known.values()], known, fontsize=8, frameon=False
        )
        for text in legend.get_texts():
            text.set_parse_math(False)
    ax.barh(range(len(shown)), shown, color=colours or None)
    ax.set_yticks(range(len(shown)), names[:BARS], parse_math=False)
    ax.yaxis.set_inverted(True)
    ax.axvline(0, color="black", linewidth=0.6)
    ax.set_xlabel("standardized coefficient")
    ax.set_title(f"{len(effects)} non-zero" + f", the largest {BARS} shown" * (len(effects) > BARS))
    return ax


def plot_recovery(truth: Floats, coef: Floats, ax: Axes | None) -> Axes:
    """True and estimated coefficients by column. Zeros lie on the axis, and get no mark."""
    ax = ax or new_axes()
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
