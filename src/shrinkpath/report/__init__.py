"""A cross-validated fit as one HTML file, without scripts or anything to fetch."""

import os
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from platform import python_version

import numpy as np

from shrinkpath.atomic import replacing
from shrinkpath.errors import InputError
from shrinkpath.penalties import Stepwise
from shrinkpath.report import facts, paths, prediction
from shrinkpath.report.text import TEMPLATES
from shrinkpath.selection import CrossValidation


def write_report(
    cv: CrossValidation,
    file: str | os.PathLike[str],
    *,
    rule: str = "min",
    title: str = "Cross-validated fit",
    summary: Mapping[str, str] | None = None,
    notes: Sequence[str] = (),
    responses: Sequence[str] | None = None,
) -> None:
    """Writes one self-contained HTML page. The file is replaced whole or not at all.

    Args:
        cv: From `cross_validate` or `leave_one_out`, with its X unchanged since.
        rule: Which model the page describes, "min" or "1se".
        summary: Further rows for the table about the data, such as where it came from.
        notes: Sentences to show under that table.
        responses: A name for each of several responses or tasks.
    """
    page = render(cv, rule=rule, title=title, summary=summary, notes=notes, responses=responses)
    with replacing(file) as stream:
        stream.write(page.encode())


def render(
    cv: CrossValidation,
    *,
    title: str,
    rule: str = "min",
    summary: Mapping[str, str] | None = None,
    notes: Sequence[str] = (),
    responses: Sequence[str] | None = None,
    command: str | None = None,
) -> str:
    """The page that `write_report` writes, about `cv.model(rule)`. `command` is the line that made it."""
    if not isinstance(cv, CrossValidation):
        raise InputError(f"cv is of type {type(cv).__name__}. Pass the result of sh.cross_validate.")
    chosen, problem = cv.model(rule), cv.path._solver("A report").problem
    data, given, outputs = facts.data(problem), summary or {}, facts.outputs(chosen, responses)
    page = TEMPLATES.get_template("report.html").render(
        title=title,
        command=command,
        cv=cv,
        rule=rule,
        model=chosen,
        problem=problem,
        stepwise=isinstance(cv.penalty, Stepwise),
        bounded=np.isfinite([problem.lower.max(), problem.upper.min()]).any(),
        data=data,
        table={**given, **data, **given},  # the caller's rows come first, and win
        notes=dict.fromkeys([*([notes] if isinstance(notes, str) else notes), *chosen.notes]),
        factors=facts.factors(problem),
        rivals=facts.rivals(cv),
        effects=facts.effects(chosen, problem, outputs),
        curve=paths.curve(cv),
        path=paths.coefficients(cv, rule),
        held_out=prediction.judge(cv, rule, problem, outputs),
        version=version,
        python=python_version(),
    )
    return page.encode(errors="replace").decode()  # a file's name may hold bytes that are no text
