"""`shrinkpath fit`"""

import shlex
import sys
from collections.abc import Mapping
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import Any

import polars as pl

from shrinkpath.checks import listing
from shrinkpath.cli import dataset, terminal
from shrinkpath.cli.options import Fit
from shrinkpath.cli.output import guarding, write_all
from shrinkpath.cli.recipe import Recipe
from shrinkpath.cli.wording import reworded
from shrinkpath.data.tables.reading import csv_text
from shrinkpath.errors import InputError
from shrinkpath.report import render
from shrinkpath.results import Model
from shrinkpath.selection import CrossValidation, cross_validate

MODEL, COEFFICIENTS, REPORT, SCORES = FILES = "model.npz", "coefficients.csv", "report.html", "scores.txt"


def run(options: Fit) -> None:
    with guarding(options.out, FILES if options.is_bed else FILES[:-1], options.inputs()):
        data = dataset.read(options)
        with data.rewording:
            cv = cross_validate(**data.arguments, measure=options.measure)
        model, samples = cv.model(options.rule), data.samples
        recipe = Recipe(
            targets=data.target.names,
            strata=options.strata,
            id=options.id or next(iter(samples.id_columns), None) if len(samples.id_columns) < 2 else None,
            transpose=bool(options.transpose),
            missing=options.missing or [],
            wrote_scores=options.is_bed,
        )
        facts = _with_features(data.facts, model, options)
        files = outputs(cv, options.rule, recipe, options.data[0].name, facts)
        write_all(options.out, files, stale(options.out, files, options.inputs()))
    if options.json:
        terminal.show_json(data.description() | _description(cv, options.rule, recipe))
        return
    effects, groups = _effects(model, recipe), model.selected_groups
    terminal.show(
        terminal.facts(facts),
        *overview(cv, options.rule),
        terminal.lines([f"Selected groups: {listing(groups)}"] if groups else []),
        terminal.table(effects.columns, effects.rows()) or terminal.text("No feature is selected."),
        terminal.text(f"Wrote {', '.join(files)} to {options.out}", "bold"),
    )


def outputs(
    cv: CrossValidation, rule: str, recipe: Recipe, title: str, facts: Mapping[str, str]
) -> dict[str, bytes]:
    model, command = cv.model(rule), shlex.join(["shrinkpath", *sys.argv[1:]])
    coefficients = _effects(model, recipe).drop("standardized", "group", strict=False)
    notes = dataset.lookalikes(model.levels)
    page = render(
        cv, title=title, rule=rule, summary=facts, notes=notes, responses=recipe.targets, command=command
    )
    files = {
        MODEL: recipe.saved_with(model),
        COEFFICIENTS: csv_text(coefficients).encode(),
        REPORT: page.encode(),
    }
    if recipe.wrote_scores:
        model.write_scores(scores := BytesIO())
        files[SCORES] = scores.getvalue()
    return files


def stale(folder: Path, files: Mapping[str, bytes], inputs: list[Path]) -> list[str]:
    """The scores of the model that is about to be replaced. Anyone else's scores.txt stays."""
    with suppress(InputError, OSError):
        if SCORES not in files and Recipe.of(folder / MODEL).wrote_scores:
            return [] if any(map((folder / SCORES).samefile, inputs)) else [SCORES]
    return []


def overview(cv: CrossValidation, rule: str) -> list[Any]:
    """Both rules' models, and how far to trust them."""
    rows = [
        [name + " (chosen)" * (name == rule), cv.lambdas[k], cv.mean[k], cv.se[k], int(cv.path.n_selected[k])]
        for name, k in _places(cv).items()
    ]
    header = [f"{cv.n_folds}-fold rule", "lambda", cv.measure, "se", "selected"]
    certificate = (
        f"{cv.path.converged.sum()} of {len(cv.path)} lambdas are certified "
        f"(worst violation {cv.path.violation.max():.0e})."
    )
    return [terminal.table(header, rows), terminal.lines([certificate, *_notes(cv)])]


def _places(cv: CrossValidation) -> dict[str, int]:
    return {rule: cv.index(rule) for rule in ("min", "1se")}


def _notes(cv: CrossValidation) -> list[str]:
    blend = [f"The model is {cv.blend:.0%} the penalized fit, and the rest its refit."] * (cv.blend < 1)
    return [*dataset.lookalikes(cv.path.levels), *blend, *map(reworded, [*cv.path.notes, *cv.notes])]


def _with_features(facts: dict[str, str], model: Model, options: Fit) -> dict[str, str]:
    features = f"{len(model.feature_names):,}"
    if model.levels:
        features += f", with a dummy for the levels of {listing([*model.levels])}"
    features += "; missing values are the training rows' mean" * bool(model.impute)
    rows = list(facts.items())
    rows.insert([*facts].index("Samples") + 1, ("Features", features))
    hint = ". --positive picks the other class" * (options.positive is None)
    modelled = {} if model.positive is None else {"Target": f"{facts['Target']} is {model.positive!r}{hint}"}
    return dict(rows) | modelled


def _effects(model: Model, recipe: Recipe) -> pl.DataFrame:
    frame = model.to_frame()
    if "response" in frame.columns:
        frame = frame.with_columns(response=pl.Series(recipe.targets)[frame["response"]])
    return frame


def _description(cv: CrossValidation, rule: str, recipe: Recipe) -> dict[str, Any]:
    model, k = cv.model(rule), _places(cv)[rule]
    outputs = recipe.targets if model.classes is None else model.classes.tolist()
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
