"""Which columns of the tables are features."""

from collections.abc import Collection
from dataclasses import dataclass, field

import polars as pl

from shrinkpath.checks import listing
from shrinkpath.data.checks import levels
from shrinkpath.data.identifiers import TEXT, identifiers, text_columns
from shrinkpath.data.study import Study
from shrinkpath.data.tables.in_memory import plain
from shrinkpath.data.tables.table import as_text
from shrinkpath.errors import InputError, option

TALLIES = (  # of the reads that HTSeq and STAR gave to no gene
    *("__no_feature", "__ambiguous", "__too_low_aQual", "__not_aligned", "__alignment_not_unique"),
    *("N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous"),
)


@dataclass
class Columns:
    """The features that come from tables, for the samples that are left.

    Attributes:
        ids: The columns of the source that were taken for IDs.
        facts: What the summary says of the choice.
    """

    frame: pl.DataFrame
    ids: list[str]
    facts: dict[str, str] = field(default_factory=dict)

    def leave_out_ids(self, names: Collection[str]) -> None:
        for name in sorted(name for name in names if name in self.frame):
            self.frame.drop_in_place(name)
            self.ids.append(name)

    def unify_levels(self, exempt: list[str]) -> list[str]:
        """Spells a level in one way where that is plain. Returns a sentence for each that is not."""
        notes: list[str] = []
        doubts: list[str] = []
        for name in text_columns(self.frame):
            if name in exempt or (column := self.frame[name]).dtype == pl.Enum:
                continue
            column = column.cast(pl.String)
            for alike in levels.lookalikes(column):
                (notes if levels.is_plain(alike) else doubts).append(levels.told(alike, name))
                column = column.replace(alike, alike[0])
                self.frame.replace_column(
                    self.frame.get_column_index(name), column.cast(self.frame[name].dtype)
                )
        self.facts["Levels"] = " ".join(notes[:3]) + f" So are {len(notes) - 3:,} more." * (len(notes) > 3)
        return doubts


def id_columns(study: Study) -> list[str]:
    """Those of the source's table, with the ones that the caller named or a join used first."""
    source, roles = study.samples.source, study.roles
    keys = [
        name for each in study.samples.joined if each.key and each.key[0] is source for name in each.key[1]
    ]
    found = [roles.single.get("id"), *keys, *identifiers(source.table, roles.no_ids)]
    return [name for name in dict.fromkeys(found) if name in source.names and name not in roles.no_ids]


def choose_columns(study: Study) -> Columns:
    """Every column of the source's table that has no other role, and the covariates of the other tables."""
    samples, roles, ids = study.samples, study.roles, id_columns(study)
    whole, facts, wanted = samples.source.table.frame, {}, {*roles.keep, *roles.free, *roles.categorical}
    frame = pl.DataFrame()
    if not study.source.own_features:
        empty = [name for name in _empty_columns(whole) if name not in wanted]
        tallies = [name for name in TALLIES if name in samples.source.names and name not in wanted]
        facts = {
            title: f"{listing(own)}, left out"
            for title, own in (("Empty", empty), ("Not genes", tallies))
            if own
        }
        frame = whole.clone()
        for name in samples.source.names.keys() & {*roles.no_features, *ids, *empty, *tallies}:
            frame.drop_in_place(name)  # `drop` plans a query over every column
        frame = _rows_left(frame, study) if frame.width and len(samples) < samples.total else frame
    covariates = _covariates(study, set(frame.columns))
    frame = frame.hstack(covariates) if frame.width else pl.DataFrame(covariates)
    _refuse_strays(study, frame)
    for name in roles.categorical:
        frame.replace_column(frame.get_column_index(name), _categorical(frame[name]))
    return Columns(frame, ids, facts)


def _empty_columns(frame: pl.DataFrame) -> list[str]:
    starts = zip(frame.columns, frame.row(0), strict=True)
    return [
        name for name, cell in starts if (cell is None or cell != cell) and not plain(frame[name]).count()
    ]


def _rows_left(frame: pl.DataFrame, study: Study) -> pl.DataFrame:
    frame = frame[study.samples.rows]
    for name in text_columns(frame):
        frame.replace_column(frame.get_column_index(name), study.samples.column(name, study.samples.source))
    return frame


def _covariates(study: Study, features: set[str]) -> list[pl.Series]:
    """Those that are not among the features already."""
    samples, added = study.samples, []
    for name in (name for name in study.roles.covariates if name in samples.names):
        if name not in features:
            added.append(samples.column(name))
        else:
            samples.require_agreement(name, samples.home(name), samples.source)
    return added


def _refuse_strays(study: Study, frame: pl.DataFrame) -> None:
    own, columns = set(study.source.own_features), set(frame.columns)
    if not own and not columns:
        raise InputError(f"{study.source.table.name} has no column left to use as a feature.")
    for name in study.names.outright(study.options.numeric):
        if name in columns and frame[name].dtype in TEXT:
            raise InputError(f"{option('numeric')} names {name!r}, which holds text. Correct its cells.")
    for name in ("unpenalized", "keep", "categorical"):
        allowed = columns | own if name == "unpenalized" else columns
        if strays := [each for each in getattr(study.roles, name) if each not in allowed]:
            raise InputError(
                f"{option(name)} names {listing(strays)}, which is no such feature. A column of the labels "
                f"becomes one through {option('covariates')}."
            )


def _categorical(column: pl.Series) -> pl.Series:
    return column if column.dtype == pl.Enum else as_text(column).cast(pl.Categorical)
