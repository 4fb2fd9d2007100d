"""The first steps of a `Dataset`: the tables are read and joined, and the samples are chosen."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from shrinkpath.data.column_lists import ColumnNames
from shrinkpath.data.joining import join_all
from shrinkpath.data.messages import explained
from shrinkpath.data.options import Options, as_list
from shrinkpath.data.roles import Roles
from shrinkpath.data.rows import apply_condition
from shrinkpath.data.samples import Samples
from shrinkpath.data.source import DataSource
from shrinkpath.data.sources import open_source
from shrinkpath.data.tables.table import with_composed_names
from shrinkpath.errors import InputError, option
from shrinkpath.families import WITH_CLASSES


@dataclass(frozen=True)
class Study:
    options: Options
    source: DataSource
    names: ColumnNames
    roles: Roles
    samples: Samples

    @property
    def has_target(self) -> bool:
        return bool(self.roles.targets or self.roles.single.keys() & {"time", "event"})

    @contextmanager
    def explaining(self) -> Iterator[None]:
        """An error about X or y then names the column, and the line of its file."""
        targets = self.roles.targets
        columns = self.roles.single | ({"y": targets[0]} if len(targets) == 1 else {})
        try:
            yield
        except InputError as error:
            raise InputError(explained(str(error), columns, self.samples.place)) from None


def open_study(given: Any, options: Options, usual_id: str | None = None) -> Study:
    """`usual_id` serves as the ID if a table has it."""
    source = open_source(given, options)
    table = with_composed_names(source.table)
    labels = [each._replace(table=with_composed_names(each.table)) for each in source.labels]
    names = ColumnNames([table, *(each.table for each in labels)], source.own_features)
    if options.id is None and usual_id and names.find(usual_id):
        options = replace(options, id=usual_id)
    options = replace(options, target=_target(source, options))
    roles = Roles.of(options, names, keep_names_columns=not source.own_features)
    samples = Samples(join_all(table, labels, roles.single.get("id"), roles.no_ids))
    study = Study(options, source, names, roles, samples)
    if not study.has_target:
        options.refuse(
            ["family", "positive", "trials"], f"about a target, and {option('target')} is not given"
        )
    if not source.own_features:
        _refuse_two_targets(samples, roles)
    _choose_samples(study)
    return study


def _target(source: DataSource, options: Options) -> Any:
    """The caller's. Otherwise that of a file of classes, or the source's own if it varies."""
    if options.target is False:
        return None
    named = options.given(["target", "time", "event"])
    for labels in (each for each in source.labels if each.target):
        if named and as_list(options.target) != [labels.target]:
            raise InputError(f"Both {labels.table.name} and {option(min(named))} give a target. Give one.")
        if options.family_name not in (None, *WITH_CLASSES):
            raise InputError(f"{labels.table.name} holds classes. Leave {option('family')} out.")
        return labels.target
    if named or not source.own_target:
        return options.target
    return source.own_target if source.table.frame[source.own_target].drop_nulls().n_unique() > 1 else None


def _refuse_two_targets(samples: Samples, roles: Roles) -> None:
    """The source may have a target under the same name as the labels' own."""
    for name in [*roles.targets, roles.single.get("time"), roles.single.get("event")]:
        if name and name in samples.source.names:
            samples.require_agreement(name, samples.home(name), samples.source)


def _choose_samples(study: Study) -> None:
    samples, roles = study.samples, study.roles
    target = samples.whole_column(roles.targets[0]) if len(roles.targets) == 1 else None
    for mask, reason in study.source.exclusions(target):
        samples.drop(mask, reason)
    for each in samples.joined:
        if each.rows is not None:
            samples.drop(each.rows.is_null(), f"not in {each.table.name}")
    for condition in as_list(study.options.where):
        apply_condition(samples, study.names, condition)
    needed = [*roles.targets, *(name for role, name in roles.single.items() if role != "id")]
    if not study.options.impute:
        needed += [name for name in roles.covariates if name in samples.names]
    for name in needed:
        samples.require(name)
