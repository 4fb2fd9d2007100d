"""How well held-out rows are predicted by the model, and by the covariates alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from shrinkpath.arrays import Floats, Ints
from shrinkpath.families import Cox
from shrinkpath.families.concordance import Pairs
from shrinkpath.families.survival import EVENT, START, TIME
from shrinkpath.measures import MEASURES
from shrinkpath.problem import Problem
from shrinkpath.report.chart import Axis, Chart
from shrinkpath.selection import CrossValidation, roc
from shrinkpath.selection.folds import by_fold
from shrinkpath.selection.job import Job
from shrinkpath.selection.out_of_fold import baseline
from shrinkpath.threads import thread_pool

PARTS = 30  # responses or tasks that are scored
DRAWN_PARTS = 2
POINTS = 1500
CLASSES = 12
STEPS = 400  # of a survival curve
THIRDS = {"low risk": "C0", "middle": "C7", "high risk": "C1"}


class Fit(NamedTuple):
    name: str
    etas: Floats


class Part(NamedTuple):
    """The tested rows of one response or task."""

    name: str
    y: Floats
    weights: Floats
    folds: Ints
    fits: list[Fit]


@dataclass
class Panel:
    name: str
    scores: dict[str, list[float]]  # the most telling first, each with a value for each fit
    charts: list[Chart] = field(default_factory=list)
    confusions: dict[str, list[list[int]]] = field(default_factory=dict)
    remark: str = ""


class Verdict(NamedTuple):
    baseline: str
    panels: list[Panel]
    parts: int
    tested: int
    unconverged: list[str]


def judge(cv: CrossValidation, rule: str, problem: Problem, names: Sequence[str]) -> Verdict:
    with thread_pool(1) as pool:
        job = Job(pool, lambda _: None)
        plain = baseline(job, problem, cv.folds, cv._trained)
    if cv._shifts is not None:
        plain += cv._shifts
    free, shifted = (problem.factor == 0).any(), problem.offset.any()
    constant = "intercept alone" if problem.intercept and problem.family.has_intercept else "no features"
    fits = [
        Fit("model", cv.out_of_fold(rule)),
        Fit("covariates alone" if free else "offset alone" if shifted else constant, plain),
    ]
    tested = np.flatnonzero((cv.folds >= 0) & (problem.weights > 0))
    parts = list(_parts(problem, tested, cv.folds, fits, names))
    panels = [_judge_of(problem)(problem, part) for part in parts[:PARTS]]
    for panel in panels[DRAWN_PARTS:]:
        panel.charts.clear()
    return Verdict(fits[1].name, panels, len(parts), len(tested), list(job.missed))


def _parts(
    problem: Problem, rows: Ints, folds: Ints, fits: list[Fit], names: Sequence[str]
) -> Iterator[Part]:
    def part(name: str, rows: Ints, *output: int) -> Part:
        own = [fit._replace(etas=fit.etas[rows, *output]) for fit in fits]
        return Part(name, problem.y[rows, *output], problem.weights[rows], folds[rows], own)

    if (tasks := problem.tasks) is not None:
        yield from (part(names[k], rows[tasks[rows] == k]) for k in np.unique(tasks[rows]))
    elif problem.outputs > 1 and not problem.family.couples_outputs:
        yield from (part(names[k], rows, k) for k in range(problem.outputs))
    else:
        yield part("", rows, *[0] * (problem.offset.ndim - 1 - problem.family.couples_outputs))


def _judge_of(problem: Problem) -> Any:
    if problem.classes:
        return _many_classes if problem.family.couples_outputs else _two_classes
    return _survival if isinstance(problem.family, Cox) else _numbers


def _scores(problem: Problem, part: Part, measure: str, blocks: list[Any] | None = None) -> list[float]:
    """For each fit. Over several `blocks` of rows it is their weighted mean, as in cross-validation."""
    y, weights, blocks = part.y, part.weights, blocks or [slice(None)]
    scores = [
        [
            MEASURES[measure](problem.family, y[rows], weights[rows], fit.etas[rows, None].T)[0]
            for fit in part.fits
        ]
        for rows in blocks
    ]
    return np.average(scores, axis=0, weights=[weights[rows].sum() for rows in blocks]).tolist()


def _numbers(problem: Problem, part: Part) -> Panel:
    y, weights, mse = part.y, part.weights, np.array(_scores(problem, part, "mse"))
    if not problem.family.additive:
        scores = {"deviance": _scores(problem, part, "deviance")}
    elif np.ptp(y) and (spread := np.cov(y, aweights=weights, bias=True)):
        scores = {"R²": (1 - mse / spread).tolist()}
    else:
        scores = {}
    scores |= {
        "root mean squared error": np.sqrt(mse).tolist(),
        "mean absolute error": _scores(problem, part, "mae"),
    }
    panel, shown = Panel(part.name, scores), np.random.default_rng(0).permutation(len(y))[:POINTS]
    means = [problem.family.mean(fit.etas[shown]) for fit in part.fits]
    across = Axis.over("predicted", [*np.ravel(means), *np.quantile(y, [0.25, 0.75])])
    up = Axis.over("observed", y[shown])
    diagonal = np.clip([across.start, across.end], up.start, up.end)
    for fit, mean, colour in zip(part.fits, means, ("C0", "grey"), strict=True):
        chart = Chart(fit.name, across, up)
        chart.line("thin dashed grey", diagonal, diagonal)
        chart.dots(f"cloud {'dense ' * (len(shown) > 300)}{colour}", mean, y[shown])
        panel.charts.append(chart)
    panel.remark = "On the dashed line, prediction and observation agree." + (
        f" A random {POINTS:,} of the {len(y):,} samples are drawn, and all are scored." * (len(y) > POINTS)
    )
    return panel


def _two_classes(problem: Problem, part: Part) -> Panel:
    """A fold's fit leans away from its held-out rows, so rows are ranked only within a fold."""
    scores = {"deviance": _scores(problem, part, "deviance"), "error rate": _scores(problem, part, "error")}
    folds = by_fold(part.folds)
    if not (blocks := [rows for rows in folds if np.ptp(part.y[rows])]):
        return Panel(part.name, scores, remark="No fold holds both classes, so there is no ROC curve.")
    which = (
        "folds"
        if len(blocks) == len(folds)
        else f"{len(blocks)} of {len(folds)} folds that hold both classes"
    )
    remark = f"The ROC curve and its area (AUC) are means over the {which}." * (len(folds) > 1)
    across, up = (Axis.over(f"{kind} positive rate", [0, 1], 0.01) for kind in ("false", "true"))
    chart = Chart("ROC curve", across, up)
    chart.line("thin faint", [0, 1], [0, 1])
    for fit, style in zip(part.fits, ("C0", "dashed grey"), strict=True):
        rates: list[Any] = [
            roc.true_rates(part.y[rows], part.weights[rows], fit.etas[rows]) for rows in blocks
        ]
        chart.line(style, *roc.mean_curve(rates, [part.weights[rows].sum() for rows in blocks]), fit.name)
    area = {"AUC": _scores(problem, part, "auc", blocks)}
    # The first score heads the page, which an AUC from a small part of the folds should not.
    scores = area | scores if 2 * len(blocks) >= len(folds) else scores | area
    return Panel(part.name, scores, [chart], remark=remark)


def _many_classes(problem: Problem, part: Part) -> Panel:
    scores = {"error rate": _scores(problem, part, "error"), "deviance": _scores(problem, part, "deviance")}
    if (count := problem.outputs) > CLASSES:
        return Panel(part.name, scores, remark=f"With {count} classes, the confusion tables are left out.")
    cells = {fit.name: count * part.y.argmax(axis=1) + fit.etas.argmax(axis=1) for fit in part.fits}
    tables = {
        name: np.bincount(own, minlength=count**2).reshape(count, -1).tolist() for name, own in cells.items()
    }
    remark = "Each cell counts the samples of its row's class that were assigned to its column's."
    return Panel(part.name, scores, confusions=tables, remark=remark)


def _survival(problem: Problem, part: Part) -> Panel:
    """Each fold's risks have their own scale, so rows compare only within a fold."""
    y, folds = part.y, by_fold(part.folds)
    if not (blocks := [rows for rows in folds if Pairs(y[rows]).exist()]):
        return Panel(part.name, {}, remark="No fold has two samples whose survival can be compared.")
    panel = Panel(part.name, {"concordance": _scores(problem, part, "concordance", blocks)})
    time = Axis.over("time", np.append(y[:, TIME], 0), 0.01)
    for fit in part.fits:
        chart, third = Chart(fit.name, time, Axis.over("survival", [0, 1], 0.02)), np.empty(len(y), int)
        for rows in folds:
            risks = np.sort(own := fit.etas[rows])
            third[rows] = 1.5 * (risks.searchsorted(own) + risks.searchsorted(own, "right")) / len(rows)
        groups = np.unique(third)
        for k in groups:
            label, colour = list(THIRDS.items())[k] if len(groups) > 1 else ("all samples", "grey")
            chart.line(colour, *kaplan_meier(y[third == k], part.weights[third == k], time.start), label)
        panel.charts.append(chart)
    panel.remark = "Kaplan-Meier curves, with each fold's samples divided into thirds by predicted risk."
    return panel


def kaplan_meier(y: Floats, weights: Floats, start: float) -> tuple[Floats, Floats]:
    """The corners of the survival curve from time `start`, over all strata."""
    times = np.unique(y[:, TIME])

    def before(column: int) -> Floats:
        return np.bincount(times.searchsorted(y[:, column], "right"), weights, len(times) + 1).cumsum()[:-1]

    events = np.bincount(times.searchsorted(y[:, TIME]), weights * y[:, EVENT])
    survival = np.cumprod(1 - events / np.maximum(before(START) - before(TIME), events + 1e-300))
    kept = np.unique(np.linspace(0, len(times) - 1, STEPS).round().astype(int))
    return np.append(start, times[kept].repeat(2)), np.append([1, 1], survival[kept].repeat(2))[:-1]
