"""`shrinkpath predict`"""

import sys
from contextlib import nullcontext
from typing import Any

import polars as pl

from shrinkpath.checks import between
from shrinkpath.cli.analysis import dataset
from shrinkpath.cli.choices import given
from shrinkpath.cli.options import Predict
from shrinkpath.cli.output import guarding, write_all
from shrinkpath.cli.wording import rewording
from shrinkpath.data.dataset import Dataset
from shrinkpath.data.genetics.plink import Genotypes
from shrinkpath.data.tables.reading import csv_text
from shrinkpath.errors import InputError, option
from shrinkpath.results import Model, load
from shrinkpath.results.matching import MAX_UNMATCHED

RATES = "0"  # as an offset


def run(options: Predict) -> None:
    out = options.out
    if out and out.suffix.lower() in (".xlsx", ".xls", ".parquet", ".gz"):
        raise InputError(f"--out is {out}, and predictions are written as CSV. End its name with .csv.")
    with guarding(out.parent, [out.name], options.inputs()) if out else nullcontext():
        model = _load(options)
        if options.genetic_only:
            data = dataset(options, target=False)
        else:
            strata = model.recipe.strata if options.survival_at else None
            data = dataset(
                options, like=model, strata=strata, offset=None if options.offset == RATES else options.offset
            )
        with rewording():
            result, reports = _predict(options, model, data)
        ids = {"id" if column.name in result else column.name: column for column in data.id_frame()}
        content = csv_text(pl.DataFrame(ids | result)).encode()
        if out:
            write_all(out.parent, {out.name: content})
        else:
            sys.stdout.buffer.write(content)
    facts = data.facts()
    told = [f"Samples: {facts['Samples']}" * bool(data.dropped), facts.get("Sheets"), *reports]
    for report in filter(None, told):
        print(report, file=sys.stderr)


def _load(options: Predict) -> Model:
    model = load(options.model)
    if not isinstance(model, Model):
        raise InputError(f"{options.model} holds a whole path. Save one model from it, such as cv.model().")
    if options.survival_at and (model.family != "cox" or options.genetic_only):
        raise InputError("--survival-at needs a cox model, with its covariates. Leave it out.")
    if options.offset and options.genetic_only:
        raise InputError("--genetic-only leaves the offset out. Leave --offset out too.")
    return model


def _predict(options: Predict, model: Model, data: Dataset) -> tuple[dict[str, Any], list[str]]:
    """The output's columns, and what to tell of the variants."""
    is_genetic = isinstance(data.X, Genotypes)
    stray = ["genetic_only"] if options.genetic_only else [*given(options, ("max_unmatched", "strand"))]
    if stray and not is_genetic:
        raise InputError(f"{option(stray[0])} is for a .bed, and {options.data[0]} is a table.")
    limit = between(
        MAX_UNMATCHED if options.max_unmatched is None else options.max_unmatched, "--max-unmatched", 0, 1
    )
    outputs = model.output_names
    if options.genetic_only:
        match = model.match(data.X, limit, options.strand)
        return _columns("score", model.genetic_score(match), outputs), [str(match)]

    wanted = {"offset": options.offset != RATES, "strata": bool(options.survival_at)}
    rows = {"offset": 0} | data.new_rows(model, [name for name in wanted if wanted[name]])
    with data.explaining():
        X, offset = model.match(rows["X"], limit, options.strand) if is_genetic else rows["X"], rows["offset"]
        result = _columns("prediction", model.predict(X, offset=offset), outputs)
        if model.classes is not None:
            result["class"] = model.predict(X, "class", offset)
        if model.family == "cox":
            result["link"] = model.predict(X, "link", offset)
        if times := options.survival_at:
            names = [f"{time:.15g}" for time in times]
            result |= _columns("survival", model.survival(X, times, rows["strata"], offset), names)
    return result, [str(X)] * is_genetic


def _columns(name: str, values: Any, outputs: list[Any]) -> dict[str, Any]:
    """One column, or one for each class, response or time."""
    if values.ndim == 1:
        return {name: values}
    return {f"{name}_{label}": column for label, column in zip(outputs, values.T, strict=True)}
