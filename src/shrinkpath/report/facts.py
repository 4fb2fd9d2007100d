"""The page's tables."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from shrinkpath.errors import InputError
from shrinkpath.families import Cox
from shrinkpath.families.survival import EVENT, STRATUM
from shrinkpath.problem import Problem
from shrinkpath.report.text import count, number
from shrinkpath.results import Model
from shrinkpath.selection import CrossValidation

EFFECTS = 200
LISTED = 12


def data(problem: Problem) -> dict[str, str]:
    (n, p), naming, used = problem.matrix.shape, problem.naming, problem.weights > 0
    free, absent = np.unique(naming.origin[problem.factor == 0]), np.isinf(problem.factor).sum()
    names = [naming.given[j] if naming.given else f"x{j}" for j in free[:LISTED].tolist()]
    rows = {
        "Samples": count(n) + f", {n - used.sum():,} of them with a weight of 0" * (not used.all()),
        "Features": count(p) + f", {absent:,} of them left out of the fit" * bool(absent),
        "Categorical": _some([*naming.levels][:LISTED], len(naming.levels)),
        **_response(problem, problem.y[used]),
        "Tasks": "" if problem.tasks is None else f"{problem.outputs}, each with its own samples",
        "Unpenalized": _some(names, len(free)),
        "Weights": _range(problem.weights[used])
        if np.ptp(problem.weights[used]) and not problem.trials
        else "",
        "Offset": problem.offset_name or _range(problem.offset[used]) if problem.offset.any() else "",
    }
    return {label: text for label, text in rows.items() if text}


def _response(problem: Problem, y: Any) -> dict[str, str]:
    if isinstance(problem.family, Cox):
        strata = len(np.unique(y[:, STRATUM]))
        return {"Events": count(int(y[:, EVENT].sum())), "Strata": count(strata) * (strata > 1)}
    if (classes := problem.classes) is None:
        return {"Response": _range(y)} if y.ndim == 1 else {"Responses": f"{y.shape[1]}, {_range(y)}"}
    if problem.trials:
        successes = problem.trials * np.average(problem.y, weights=problem.weights)
        return {"Successes": f"{successes:,.0f} of {problem.trials:,.0f} trials"}
    labels, positive = classes.labels.tolist(), classes.positive
    sizes = y.sum(axis=0) if positive is None else [(y == (k == positive)).sum() for k in range(2)]
    each = [f"{label} ({size:,.0f})" for label, size in zip(labels, sizes, strict=True)]
    modelled = {} if positive is None else {"Modelled class": str(labels[positive])}
    return {"Classes": _some(each[:LISTED], len(each)), **modelled}


def _range(values: Any) -> str:
    return f"from {number(values.min(), 4)} to {number(values.max(), 4)}"


def _some(names: list[str], total: int) -> str:
    return ", ".join(names) + f" and {total - len(names):,} more" * (total > len(names))


def factors(problem: Problem) -> str:
    if problem.adaptive:
        return "as given, over the size of the column's coefficient in a first, cross-validated fit"
    found = set(np.unique(problem.factor).tolist()) - {np.inf}
    if found <= {0, 1}:
        return "1, or 0 for an unpenalized column" if 0 in found else "1 for every column"
    return "as given"


def outputs(model: Model, responses: Sequence[str] | None) -> list[str]:
    """A name for each response, task or class that has coefficients of its own."""
    labels, kind = model._outputs().tolist(), model._output_kind()
    if kind == "class":
        return [str(label) for label in labels]
    if responses is not None and len(labels) > 1 and len(responses) != len(labels):
        raise InputError(
            f"responses has {len(responses)} names. It needs {len(labels)}, one for each {kind}."
        )
    own = (name if isinstance(name, str) else f"{kind} {name}" for name in model.output_names)
    return list(responses or own)


def rivals(cv: CrossValidation) -> list[tuple[str, float, float, bool]]:
    """Each penalty and blend that was tried, its best score, and whether it won."""
    return [
        (str(each.path.penalty), each.blend, each.mean[each.chosen["min"]], each.path is cv.path)
        for each in cv.curves
    ]


class Effects(NamedTuple):
    rows: list[dict[str, Any]]  # the first of `Model.to_frame`
    total: int
    labels: list[str]  # the columns of text beside the feature's name
    free: set[str]
    intercept: str


def effects(model: Model, problem: Problem, outputs: Sequence[str]) -> Effects:
    frame = model.to_frame()
    labels = [name for name in frame.columns if name not in ("feature", "coefficient", "standardized")]
    free = {model.feature_names[j] for j in model.selected[problem.factor[model.selected] == 0]}
    rows = frame.head(EFFECTS).to_dicts()
    for kind in {"response", "task"}.intersection(labels):
        rows = [row | {kind: outputs[row[kind]]} for row in rows]
    values = [number(value, 4) for value in np.ravel(model.intercept)]
    if len(values) > 1:
        values = [f"{value} ({name})" for name, value in zip(outputs, values, strict=True)]
    intercept = _some(values[:LISTED], len(values)) * (problem.intercept and problem.family.has_intercept)
    return Effects(rows, len(frame), labels, free, intercept)
