"""The groups that folds keep whole: the caller's, or else those of the subjects and of identical rows."""

import polars as pl

from shrinkpath.arrays import Ints
from shrinkpath.checks import listing
from shrinkpath.data.checks.evidence import codes_of, count, settles
from shrinkpath.data.checks.resemblance import lone_class
from shrinkpath.data.checks.subjects import Subjects
from shrinkpath.data.study import Study
from shrinkpath.data.target import Target
from shrinkpath.errors import option
from shrinkpath.inputs.groups import merged


class RelatedRows:
    """`codes` are the groups that the data shows, and `given` is the caller's column of groups."""

    def __init__(self, study: Study, subjects: list[Subjects], copied: Ints | None) -> None:
        self._single, self._subjects, self._copied = study.roles.single, subjects, copied
        self._names = list(dict.fromkeys(each.column.name for each in subjects))
        self.codes = merged(*(each.codes for each in subjects), copied)
        self.given = study.samples.labels(name) if (name := self._single.get("fold_groups")) else None

    def groupings(self) -> list[Ints]:
        given = None if self.given is None else codes_of(self.given)
        found = [*(each.codes for each in self._subjects), self._copied, given]
        return [codes for codes in found if codes is not None]

    def fold_groups(self) -> pl.Series | None:
        """Under the subjects' own names, if one column says it all."""
        if self.given is not None or self.codes is None:
            return self.given
        own = self._subjects[0].column if len(self._subjects) == 1 and self._copied is None else None
        return pl.Series("fold_groups", self.codes) if own is None or own.has_nulls() else own

    def told(self) -> str:
        if self.given is not None:
            return f"rows that share a value of {self.given.name!r}, in every fold"
        if self.codes is None:
            return ""
        kinds = [f"rows that share a value of {' or '.join(map(repr, self._names))}"] if self._names else []
        kinds += [] if self._copied is None else ["identical rows"]
        told = f"{' and '.join(kinds)}, in every fold: {count(self.codes):,} groups"
        return f"{told}. {option('fold_groups')} overrides this" if self._names else told

    def divided(self, split: pl.Series) -> list[str]:
        """By the split, or by the caller's groups. Groups inside the subjects are a choice to divide them."""
        findings, parts = [], codes_of(split)
        given = None if self.given is None else codes_of(self.given)
        for each in (each for each in self._subjects if each.is_sure):
            crossed = given is not None and not settles(each.codes, given) and not settles(given, each.codes)
            for role, divides in {"split": not settles(each.codes, parts), "fold_groups": crossed}.items():
                if divides:
                    findings.append(
                        f"{option(role, self._single[role])} puts rows that share a value of "
                        f"{each.column.name!r} on both sides of a test. Keep each subject on one side, or "
                        f"give {option('ignore', each.column.name)} if those are no subjects."
                    )
        for codes, rows in ((self._copied, "identical rows"), (given, f"one of the {option('fold_groups')}")):
            if codes is not None and not settles(codes, parts):
                findings.append(f"{option('split', self._single['split'])} divides {rows}. Correct it.")
        return findings

    def lone_classes(self, target: Target) -> list[str]:
        if self.codes is None or not self._names or self.given is not None or not target.has_classes:
            return []
        y = codes_of(labels := target.outcomes[0])
        if (row := lone_class(self.codes, y)) is None:
            return []
        return [
            f"All samples of the class {labels[row]!r} share a value of {listing(self._names)}, so the class "
            f"cannot be told from that one subject. If those are no subjects, give "
            f"{option('ignore', self._names[0])}."
        ]
