"""`shrinkpath fit`"""

import shlex
import sys
from collections.abc import Mapping
from io import BytesIO
from pathlib import Path
from typing import Any

import polars as pl

from shrinkpath.checks import listing
from shrinkpath.cli import terminal
from shrinkpath.cli.analysis import Call
from shrinkpath.cli.options import Fit
from shrinkpath.cli.output import guarding, require_same_target, write_all
from shrinkpath.cli.wording import reworded, rewording
from shrinkpath.data.dataset import Dataset
from shrinkpath.data.tables.reading import csv_text
from shrinkpath.errors import InputError
from shrinkpath.report import render
from shrinkpath.results import Model, load
from shrinkpath.results.setting import GUARANTEES
from shrinkpath.selection import CrossValidation, cross_validate

MODEL, COEFFICIENTS, REPORT, SCORES = FILES = "model.npz", "coefficients.csv", "report.html", "scores.txt"


def run(options: Fit) -> None:
    with guarding(options.out, FILES, options.inputs()):
        call = Call.of(options)
        stale = replaced_files(options.out, call.data, options.replace)
        with rewording():
            cv = cross_validate(call.data, **call.arguments, measure=options.measure)
            model = cv.model(options.rule)
            test = call.data.test and evaluate(model, call.data.test, options.measure)
        facts = call.facts() | ({"Test": _told(test)} if test else {})
        files = outputs(cv, options.rule, options.data[0].name, facts)
        write_all(options.out, files, set(stale).difference(files))
    if options.json:
        terminal.show_json(call.description() | _description(cv, options.rule) | {"test": test})
        return
    effects, groups = _effects(model), model.selected_groups
    terminal.show(
        terminal.facts(facts),
        *overview(cv, options.rule),
        terminal.lines([f"Selected groups: {listing(groups)}"] if groups else []),
        terminal.table(effects.columns, effects.rows()) or terminal.text("No feature is selected."),
        terminal.text(f"Wrote {', '.join(files)} to {options.out}", "bold"),
    )


def outputs(cv: CrossValidation, rule: str, title: str, facts: Mapping[str, str]) -> dict[str, bytes]:
    model, command = cv.model(rule), shlex.join(["shrinkpath", *sys.argv[1:]])
    coefficients = _effects(model).drop("standardized", "group", strict=False)
    model.save(saved := BytesIO())
    files = {
        MODEL: saved.getvalue(),
        COEFFICIENTS: csv_text(coefficients).encode(),
        REPORT: render(cv, title=title, rule=rule, summary=facts, command=command).encode(),
    }
    if model.has_variants:
        model.write_scores(scores := BytesIO())
        files[SCORES] = scores.getvalue()
    return files


def replaced_files(folder: Path, data: Dataset, replace: bool) -> list[str]:
    """Those of an earlier fit, if that may be replaced. Anyone else's scores.txt stays."""
    if not (folder / MODEL).is_file():
        return []
    try:
        earlier = load(folder / MODEL)
    except InputError:
        require_same_target(folder, FILES[:-1], (), data.recipe.targets, replace)
        return []
    names = FILES if earlier.has_variants and earlier.recipe.targets else FILES[:-1]
    require_same_target(folder, names, earlier.recipe.targets, data.recipe.targets, replace)
    return list(names)


def evaluate(model: Model, test: Dataset, measure: str) -> dict[str, Any]:
    return {"n_samples": len(test), "measure": measure, "score": terminal.finite(model.score(test, measure))}


def _told(test: dict[str, Any]) -> str:
    return f"{test['measure']} {terminal.text(test['score'])} on the {test['n_samples']:,} test samples"


def overview(cv: CrossValidation, rule: str) -> list[Any]:
    """Both rules' models, and how far to trust them."""
    rows = [
        [name + " (chosen)" * (name == rule), cv.lambdas[k], cv.mean[k], cv.se[k], int(cv.path.n_selected[k])]
        for name, k in (("min", cv.index("min")), ("1se", cv.index("1se")))
    ]
    header = [f"{cv.n_folds}-fold rule", "lambda", cv.measure, "se", "selected"]
    certificate = (
        f"{cv.path.converged.sum()} of {len(cv.path)} lambdas are {GUARANTEES[cv.path.guarantee]} "
        f"(worst violation {cv.path.violation.max():.0e})."
    )
    return [terminal.table(header, rows), terminal.lines([certificate, *_notes(cv)])]


def _notes(cv: CrossValidation) -> list[str]:
    blend = [f"The model is {cv.blend:.0%} the penalized fit, and the rest its refit."] * (cv.blend < 1)
    return [*blend, *map(reworded, [*cv.path.notes, *cv.notes])]


def _effects(model: Model) -> pl.DataFrame:
    frame = model.to_frame()
    if "response" in frame.columns:
        frame = frame.with_columns(response=pl.Series(model.output_names)[frame["response"]])
    return frame


def _description(cv: CrossValidation, rule: str) -> dict[str, Any]:
    model, k = cv.model(rule), cv.index(rule)
    outputs = model.output_names
    selected = model.selected
    coef = dict(zip((model.feature_names[j] for j in selected), model.coef[selected], strict=True))

    def by_output(value: Any) -> Any:
        return dict(zip(outputs, value.tolist(), strict=True)) if getattr(value, "ndim", 0) else float(value)

    return {
        "n_features": len(model.feature_names),
        "positive": model.positive,
        "rule": rule,
        "lambda": model.lam,
        "measure": cv.measure,
        "score": terminal.finite(cv.mean[k]),
        "se": terminal.finite(cv.se[k]),
        "violation": terminal.finite(model.violation),
        "converged": model.converged,
        "notes": _notes(cv),
        "selected_groups": model.selected_groups,
        "intercept": by_output(model.intercept),
        "coefficients": {name: by_output(coef[name]) for name in model.to_frame()["feature"]},
    }
