"""`shrinkpath predict`"""

import re
import sys
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

import polars as pl

from shrinkpath.checks import between, listing
from shrinkpath.cli.options import Predict
from shrinkpath.cli.output import guarding, write_all
from shrinkpath.cli.recipe import Recipe
from shrinkpath.cli.samples import Samples, lacking
from shrinkpath.cli.table import Table
from shrinkpath.data.tables.reading import csv_text
from shrinkpath.errors import InputError
from shrinkpath.results import Model, load


def run(options: Predict) -> None:
    out = options.out
    if out and out.suffix.lower() in (".xlsx", ".xls", ".parquet", ".gz"):
        raise InputError(f"--out is {out}, and predictions are written as CSV. End its name with .csv.")
    with guarding(out.parent, [out.name], options.inputs()) if out else nullcontext():
        model, recipe = _load(options)
        samples = _samples(options, model, recipe)
        sheets = samples.unread_sheets()
        result, reports = _predict(options, model, recipe, samples)
        ids = {_unused(column.name, result): samples.kept(column) for column in samples.ids()}
        content = csv_text(pl.DataFrame(ids | result)).encode()
        if out:
            write_all(out.parent, {out.name: content})
        else:
            sys.stdout.buffer.write(content)
    for report in [f"Samples: {samples}"] * bool(samples.dropped) + sheets + reports:
        print(report, file=sys.stderr)


def _load(options: Predict) -> tuple[Model, Recipe]:
    between(options.max_unmatched, "--max-unmatched", 0, 1)
    if options.genetic_only and not options.is_bed:
        raise InputError(f"--genetic-only is for a .bed, and {options.data[0]} is a table.")
    model = load(options.model)
    if not isinstance(model, Model):
        raise InputError(f"{options.model} holds a whole path. Save one model from it, such as cv.model().")
    if options.survival_at and (model.family != "cox" or options.genetic_only):
        raise InputError("--survival-at needs a cox model, with its covariates. Leave it out.")
    return model, Recipe.of(options.model)


def _samples(options: Predict, model: Model, recipe: Recipe) -> Samples:
    transpose = recipe.transpose and not options.is_bed if options.transpose is None else options.transpose
    source = replace(options, transpose=transpose, missing=[*recipe.missing, *(options.missing or [])])
    text = [name for name, levels in model.levels.items() if any(re.match(r"0\d", each) for each in levels)]
    used = {*model.columns, *recipe.targets, *filter(None, [model.offset_name])}
    return Samples(source, [*text, *filter(None, [recipe.strata])], used, recipe.id)


def _predict(
    options: Predict, model: Model, recipe: Recipe, samples: Samples
) -> tuple[dict[str, Any], list[str]]:
    """The output's columns, and what to tell of the variants."""
    offset = strata = None
    if model.offset_name and not options.genetic_only:
        offset = samples.numbers(model.offset_name, "The model's offset")
    if recipe.strata and options.survival_at:
        strata = samples.column(recipe.strata, "The model's --strata")
    X = _features(model, samples, samples.table) if samples.table else _cohort(model, samples, options)
    offset, strata = samples.kept(offset), samples.kept(strata)
    outputs = recipe.targets if model.classes is None else model.classes.tolist()
    with samples.rewording({}):
        X = model.match(X, options.max_unmatched) if options.is_bed else X
        if options.genetic_only:
            return _columns("score", model.genetic_score(X), outputs), [str(X)]
        result = _columns("prediction", model.predict(X, offset=offset), outputs)
        if model.classes is not None:
            result["class"] = model.predict(X, "class", offset)
        if times := options.survival_at:
            names = [f"{time:.15g}" for time in times]
            result |= _columns("survival", model.survival(X, times, strata, offset), names)
    return result, [str(X)] if options.is_bed else []


def _cohort(model: Model, samples: Samples, options: Predict) -> Any:
    names = [] if options.genetic_only else model.covariates
    if names and not samples.labels:
        raise InputError(
            f"The model has the covariates {listing(names)}. Give them with --labels, or use --genetic-only."
        )
    covariates = pl.DataFrame([samples.column(name, "The model", needed=not model.impute) for name in names])
    genotypes = samples.kept(samples.genotypes)
    return genotypes.with_covariates(samples.kept(covariates)) if names else genotypes


def _features(model: Model, samples: Samples, table: Table) -> pl.DataFrame:
    """The labels give only what the table lacks. The model picks its columns from the rest."""
    beside = [name for name in model.columns if name not in table.names]
    if absent := [name for name in beside if not samples.labels or name not in samples.labels.names]:
        raise lacking("The model", absent, table)
    frame = table.frame.hstack([samples.column(name, "The model", not model.impute) for name in beside])
    for name in table.names.keys() & model.levels:
        frame.replace_column(frame.get_column_index(name), table.column(name))
    return samples.kept(frame)


def _columns(name: str, values: Any, outputs: list[Any]) -> dict[str, Any]:
    """One column, or one for each class, response or time."""
    if values.ndim == 1:
        return {name: values}
    labels = outputs or range(values.shape[1])
    return {f"{name}_{label}": column for label, column in zip(labels, values.T, strict=True)}


def _unused(name: str, result: dict[str, Any]) -> str:
    return "id" if name in result else name
