"""The columns that a model needs, from the tables of a `Dataset`."""

from dataclasses import replace
from typing import Any

import polars as pl

from shrinkpath.data.checks.inspection import stop
from shrinkpath.data.checks.levels import unified
from shrinkpath.data.checks.missing_codes import codes_in_new_rows
from shrinkpath.data.genetics.source import is_genotypes
from shrinkpath.data.joining import Joined
from shrinkpath.data.options import Options
from shrinkpath.data.study import Study, open_study
from shrinkpath.data.tables.in_memory import holding, plain
from shrinkpath.data.tables.table import as_text, numeric_part
from shrinkpath.errors import InputError, option
from shrinkpath.results.base import Result


def open_like(result: Result, source: Any, options: Options) -> Study:
    """As the training data was read. Samples that lack a covariate or the offset are dropped."""
    if not isinstance(result, Result):
        raise InputError(f"like must be a model or a path, not a {type(result).__name__}.")
    recipe = result.recipe
    options = replace(options, target=options.target or False, missing=[*recipe.missing, *options.missing])
    if options.transpose is None and recipe.transpose and not is_genotypes(source):
        options.transpose = True
    study = open_study(source, options, recipe.id)
    needed = [] if result.impute or result._setting.names is None else _table_columns(study, result).values()
    for name in (name for name in needed if _home(study, name) is None):
        study.samples.require(name)
    if options.offset and not result.has_offset:
        raise InputError(f"The model has no offset. Leave {option('offset')} out.")
    if not options.offset and (offset := result.offset_name and study.names.find(result.offset_name)):
        study.samples.require(offset)
    return study


def features_for(study: Study, result: Result, checked: bool) -> Any:
    """Only the needed columns are looked at. `checked` says that they are those of the model's own fit."""
    frame = _needed_frame(study, result)
    exempt = {*result.recipe.numeric, *study.roles.numeric, *study.roles.keep}
    trained = {name: own for name, own in result.training_moments.items() if name not in exempt}
    if not checked and (findings := codes_in_new_rows(frame, trained)):
        raise stop(findings)
    if not frame.width and not study.source.own_features:
        frame = pl.DataFrame({"row": study.samples.rows})  # a model without features still counts the rows
    with study.explaining():
        return study.source.features(study.samples.rows, frame)


def offset_for(study: Study, result: Result) -> pl.Series | None:
    name = study.roles.single.get("offset") or result.offset_name
    return study.samples.numbers(study.names.one(name, "The model's offset")) if name else None


def strata_for(study: Study, result: Result) -> pl.Series | None:
    """As text or as numbers, whichever the model knows."""
    name, known = (
        study.roles.single.get("strata") or result.recipe.strata,
        getattr(result._setting.family, "levels", None),
    )
    if not name or not known:
        return None
    name = study.names.one(name, f"The model's {option('strata')}")
    return study.samples.written(name) if isinstance(known[0], str) else study.samples.labels(name)


def _needed_frame(study: Study, result: Result) -> pl.DataFrame:
    """Ridge needs every column, so the source's plain numbers are taken together."""
    names, levels, missing = _table_columns(study, result), result.levels, result.recipe.missing
    whole = study.samples.source.table.frame
    in_source = pl.DataFrame([whole[name] for name in dict.fromkeys(names.values()) if _home(study, name)])
    numbers = numeric_part(in_source)
    coded = set(holding(numbers, missing))
    numbers = numbers[study.samples.rows] if numbers.width else numbers
    ready = {column.name: column for column in numbers if column.name not in coded}

    def column(name: str, found: str) -> pl.Series:
        if name in levels:
            return _levels(study, found, levels[name], missing)
        return ready[found] if found in ready else _values(study, found, missing)

    return pl.DataFrame([column(name, found).alias(name) for name, found in names.items()])


def _table_columns(study: Study, result: Result) -> dict[str, str]:
    """For each needed column that the source does not hold itself, its name in the tables."""
    needed = study.source.needed_columns(result)
    found = {name: study.names.find(name) or "" for name in needed}
    if absent := [name for name in needed if found[name] not in study.samples.names]:
        raise study.names.lacking("The model", absent)
    return found


def _values(study: Study, name: str, missing: tuple[str, ...]) -> pl.Series:
    column = study.samples.column(name, _home(study, name))
    return plain(column, missing) if missing else column


def _levels(study: Study, name: str, levels: tuple[str, ...], missing: tuple[str, ...]) -> pl.Series:
    """A level such as 01 is found by how it is written, and 2.0 by its value."""
    column = _values(study, name, missing)
    text = as_text(column)
    if column.dtype.is_numeric() and not text.drop_nulls().is_in(levels).all():
        written = study.samples.written(name, _home(study, name))
        text = written.zip_with(written.is_in(levels).fill_null(False), text)
    return unified(text, levels)


def _home(study: Study, name: str) -> Joined | None:
    """A feature is the source's own column, even if the labels have one of that name."""
    source = study.samples.source
    return source if name in source.names and not study.source.own_features else None
