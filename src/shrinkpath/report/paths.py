"""The charts that run along the grid of lambdas."""

import math

import numpy as np

from shrinkpath.arrays import Floats
from shrinkpath.plots.layout import counted_places, path_lines
from shrinkpath.report.chart import Axis, Chart
from shrinkpath.report.text import count, number
from shrinkpath.results.base import lambda_axis
from shrinkpath.selection import CrossValidation

BENDS = 120  # lambdas that a line of the path is drawn through
REACH = 4  # a chart's height, at most, over that of the part that matters


def curve(cv: CrossValidation) -> Chart:
    axis, x = _grid(cv)
    best = cv._chosen["min"]
    low, high = cv.mean - cv.se, cv.mean + cv.se
    distance = abs(cv.mean - cv.mean[best])
    near = ~(distance > REACH * (distance[0] + cv.se[best])) & np.isfinite(cv.mean)
    chart = _along(
        cv,
        "Cross-validation curve",
        axis,
        x,
        Axis.over(f"held-out {cv.measure}", np.array([low, cv.mean, high])[:, near]),
    )
    chart.band("C0", x, low, high, "± one standard error")
    blends = (each for each in cv.curves if each.path.penalty == cv.penalty and each.blend != cv.blend)
    for k, each in enumerate(blends):
        shared = min(len(x), len(each.mean))
        chart.line(f"thin C{k + 1}", x[:shared], each.mean[:shared], f"blend {each.blend:g}")
    chart.line("C0", x, cv.mean, f"blend {cv.blend:g}" if cv._method.relax else "mean")
    for rule, k in cv._chosen.items():
        chart.upright(f"rule-{rule}", x[k], f"{rule}: {cv.path.n_selected[k]:,} selected")
    chart.dots("large C0", x[[*cv._chosen.values()]], cv.mean[[*cv._chosen.values()]])
    chart.remark = "" if near.all() else "The worst scores run off the chart."
    return chart


def coefficients(cv: CrossValidation, rule: str) -> Chart:
    path, k, (axis, x) = cv.path, cv._chosen[rule], _grid(cv)
    rows = np.union1d(np.linspace(0, len(x) - 1, BENDS).round().astype(int), k)
    values, support = path._solution.effects(), path._solution.support
    names, groups = [path.feature_names[j] for j in support.tolist()], path._group_labels()
    drawn, labels, colours, band = path_lines(values, names, groups, k)
    kind = "standardized coefficient" if path.intercept.ndim == 1 else "norm of standardized coefficients"
    span = np.array([values.min(initial=0), values.max(initial=0)])
    reach = REACH * abs(values[k]).max(initial=0) if path.n_selected[k] else np.inf
    chart = _along(cv, "Coefficient path", axis, x, Axis.over(kind, span.clip(-reach, reach)))
    chart.remark = "The scale suits this model, so some lines run off the chart. " * bool(
        abs(span).max() > reach
    )
    if band:
        chart.band("faint", x[rows], band[0][rows], band[1][rows])
        others = count(len(support) - len(drawn), "other")
        chart.remark += f"The {len(drawn)} largest features have a line, and the grey band holds {others}."
    chart.upright(f"rule-{rule}", x[k], "this model")
    for j, label in reversed(list(zip(drawn, labels, strict=True))):  # the largest on top
        detail = f"in {label}, " * (label != names[j]) + f"{number(values[k, j])} in this model"
        chart.line(colours.get(label, "thin faint"), x[rows], values[rows, j], name=names[j], detail=detail)
    chart.legend += [(colour, label) for label, colour in colours.items()]
    return chart


def _along(cv: CrossValidation, title: str, axis: Axis, x: Floats, y: Axis) -> Chart:
    sizes = cv.path.n_selected
    counts = {x[k]: count(sizes[k]) for k in counted_places(x, sizes, 6)} if np.ptp(sizes) else {}
    return Chart(title, axis, y, counts=counts)


def _grid(cv: CrossValidation) -> tuple[Axis, Floats]:
    """An axis on which models grow to the right, and each one's place on it."""
    label, values = lambda_axis(cv.penalty, cv.lambdas)
    if label != "lambda":
        return Axis.over(label, values, 0.01, whole=True), values
    x = -np.log10(values[values > 0])
    ticks = _round_lambdas(x) if len(x) else {}
    if zeros := len(values) - len(x):
        beyond = x[-1] + (np.ptp(x) / 5 or 1) if len(x) else 0.0
        x, ticks[beyond] = np.append(x, [beyond] * zeros), "0"
    span = Axis.over("", x, 0.01)
    return Axis("λ (log scale)", span.start, span.end, ticks), x


def _round_lambdas(x: Floats) -> dict[float, str]:
    decades = np.arange(math.floor(x[0]), math.ceil(x[-1]) + 1)
    for leads in ([1], [3, 1], [5, 2, 1]):
        places = np.subtract.outer(decades, np.log10(leads)).ravel()
        if len(places := places[(x[0] <= places) & (places <= x[-1])]) >= 3:
            return {place: number(10**-place) for place in places[:: math.ceil(len(places) / 6)]}
    return {place: number(10**-place) for place in x[[0, -1]]}
