"""Everything that the values of a study must pass before it is fitted, with one stop for all that fails."""

from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from shrinkpath.arrays import Ints
from shrinkpath.data.checks import serial_numbers, target_copies
from shrinkpath.data.checks.coded_levels import coded_covariates
from shrinkpath.data.checks.missing_codes import missing_codes
from shrinkpath.data.checks.numbers import Numbers
from shrinkpath.data.checks.related_rows import RelatedRows
from shrinkpath.data.checks.subjects import find_subjects
from shrinkpath.data.features import Columns
from shrinkpath.data.identifiers import MANY
from shrinkpath.data.study import Study
from shrinkpath.data.target import Target
from shrinkpath.designs.dense import DenseMatrix
from shrinkpath.errors import InputError
from shrinkpath.inputs import Frame, as_matrix
from shrinkpath.inputs.copies import copied_rows

MOST_FINDINGS = 12


class Inspection(NamedTuple):
    fold_groups: pl.Series | None = None
    has_subjects: bool = False  # if not, the groups are identical rows, which a fit finds by itself
    kept_together: str = ""  # for the summary
    kept_copies: Sequence[str] = ()  # of the target, which the caller insisted on


def inspect(study: Study, target: Target, columns: Columns, split: pl.Series) -> Inspection:
    """Also takes out of `columns` what turns out to be an ID, and spells each level in one way."""
    roles, outcomes = study.roles, target.outcomes
    insisted = [*roles.keep, *roles.numeric]
    subjects = find_subjects(study.samples, roles, outcomes, columns.ids)
    columns.leave_out_ids({each.column.name for each in subjects if each.in_source} - roles.no_ids)
    unclear_levels = columns.unify_levels([*roles.keep, *roles.categorical])
    numbers = Numbers(columns.frame)
    serial = serial_numbers.of(numbers, outcomes, [*insisted, *roles.free])
    columns.leave_out_ids(serial.ids)

    related = RelatedRows(study, subjects, _copied_rows(study, numbers))
    copies = target_copies.of(numbers, outcomes, related.groupings())
    settled = {*roles.keep, *serial.doubtful, *(each.column.name for each in subjects)}
    free = [columns.frame[name] for name in roles.free if name in columns.frame and name not in insisted]
    findings = [
        *unclear_levels,
        *_unusable_text(study, numbers),
        *missing_codes([numbers, _beside_features(study, target)], insisted),
        *map(serial_numbers.sentence, serial.doubtful),
        *target_copies.sentences({name: y for name, y in copies.items() if name not in settled}),
        *coded_covariates(free, outcomes, numbers.some_measurements(), related.codes),
        *related.divided(split),
        *related.lone_classes(target),
    ]
    if findings:
        raise stop(findings)
    return Inspection(
        fold_groups=related.fold_groups(),
        has_subjects=bool(subjects) or related.given is not None,
        kept_together=related.told(),
        kept_copies=[name for name in copies if name in roles.keep],
    )


def stop(findings: list[str]) -> InputError:
    if len(findings) == 1:
        return InputError(findings[0])
    more = f"\n... and {len(findings) - MOST_FINDINGS:,} more." * (len(findings) > MOST_FINDINGS)
    listed = "".join(f"\n- {finding}" for finding in findings[:MOST_FINDINGS])
    return InputError(f"{len(findings):,} things in the data need to be settled:{listed}{more}")


def _unusable_text(study: Study, numbers: Numbers) -> list[str]:
    """What a fit would refuse, one column at a time."""
    findings = []
    for name in numbers.others:
        if _is_few_words(numbers.frame[name]):
            continue
        try:
            with study.explaining():
                Frame(numbers.frame[name].to_frame()).categoricals()
        except InputError as error:
            findings.append(str(error))
    return findings


def _is_few_words(column: pl.Series) -> bool:
    """As genotypes such as AG are, of which there may be thousands of columns."""
    if column.dtype != pl.String or len(values := column.drop_nulls().unique()) > min(MANY, len(column) / 2):
        return False
    return all(value.isalpha() for value in values)


def _beside_features(study: Study, target: Target) -> Numbers:
    """The columns of numbers with another role. Classes that are numbers may have a code among them too."""
    others = (name for role, name in study.roles.single.items() if role in ("weights", "offset", "start"))
    names = dict.fromkeys([*(outcome.name for outcome in target.outcomes), *others])
    return Numbers(pl.DataFrame([study.samples.column(name) for name in names]))


def _copied_rows(study: Study, numbers: Numbers) -> Ints | None:
    if study.source.own_features:
        return copied_rows(as_matrix(study.source.features(study.samples.rows, pl.DataFrame())))
    return copied_rows(DenseMatrix(numbers.values.T)) if len(numbers.values) else None
