"""`Dataset`: a study's samples, features and target, from its files or frames."""

from collections.abc import Collection
from contextlib import AbstractContextManager
from copy import copy
from dataclasses import replace
from typing import Any, Self

import polars as pl

from shrinkpath.checks import listing
from shrinkpath.data import ids, new_rows, summary
from shrinkpath.data.arguments import StudyFeatures, combined
from shrinkpath.data.checks.inspection import Inspection, inspect
from shrinkpath.data.features import choose_columns
from shrinkpath.data.options import Options
from shrinkpath.data.rows import TEST, VALIDATION, read_split
from shrinkpath.data.samples import Samples
from shrinkpath.data.study import open_study
from shrinkpath.data.target import Target, read_target
from shrinkpath.designs.base import Source
from shrinkpath.errors import InputError, option
from shrinkpath.families import FAMILIES, Family
from shrinkpath.inputs.dataset import BaseDataset
from shrinkpath.inputs.recipe import Recipe
from shrinkpath.progress import Progress
from shrinkpath.results.base import Result

BY_ROW = ("X", "y", "ids", "weights", "offset", "fold_groups", "folds")


class Dataset(BaseDataset):
    """A study's samples, with their features, target, covariates and subjects.

    It takes the place of X, y and family in every function that fits, and of X in `predict`. Where the data
    could mean two things, one `InputError` lists all that needs to be settled. Printing it gives a summary.

    A list of columns is a name, a list of names, or text such as "a,b", "PC1-PC10" or "lh_*".

    Args:
        source: A table, as a file or a pandas or Polars frame. Or PLINK files, or `read_plink`'s genotypes.
        target: The column or columns to predict. A .cls or .fam file has its own. New rows need none,
            and False passes over that of a file.
        like: A model that is to predict these rows. They are then read as its training data was, and those
            that lack one of its covariates are dropped.

    Keyword Args:
        labels: Further tables about the samples, as files or frames. They are joined on the columns whose
            values agree. Their columns are no features, unless they are `covariates`.
        id: The column that names the samples, where that is not plain.
        time: For survival, in place of a target: when a sample was last seen.
        event: 1 if the event happened at that time, and 0 if the sample was censored.
        start: When a sample came to be at risk.
        strata: Each value has its own baseline hazard.
        trials: The number of trials, of which the target counts the successes.
        family: As for `fit`. By default it follows from the target, where that is plain.
        positive: The class to model, or the value of `event` that marks an event.
        covariates: Columns of any table that enter the model unpenalized.
        unpenalized: Features that are never shrunk.
        ignore: Columns or variants to leave out.
        keep: Columns that are features, whatever they look like. On genotypes, the samples to keep.
        categorical: Columns whose numbers are codes for levels.
        numeric: Columns whose numbers are amounts, though they look like codes.
        weights: The column of the samples' weights.
        offset: The column that is added to the linear predictor.
        impute: "mean" fills in missing features and covariates, from each fold's training rows.
        where: Keeps the samples for which a Polars SQL expression holds, such as "qc = 1".
        split: A column that holds "train", "validation" and "test".
        fold_groups: Samples that share a value of this column stay together. By default, subjects do.
        remove: On genotypes, the samples to leave out. Like `keep`, it is a file as for PLINK, or the IDs.
        extract: On genotypes, the variants to keep, likewise.
        exclude: On genotypes, the variants to leave out, likewise.
        min_maf: Drops variants whose rarer allele is less frequent among the samples that are fitted.
        min_call_rate: Drops variants that are called in a smaller share of them.
        transpose: The table has a row for each feature. By default, if its format says so.
        missing: Further spellings of a missing value, such as -999.
        sheet: As for `read_table`, and so are `separator`, `decimal`, `header` and `encoding`.

    Attributes:
        X: The features and covariates: a Polars frame, or genotypes.
        y: The target as `fit` takes it, or None.
        family: Its name or, if it has parameters, the family itself.
        ids: A series with each sample's ID. Without IDs, it has the sample's row in the source.
        fold_groups: A label for each sample, which those that must stay together share, or None.
        folds: Under a split with validation samples, 0 for those and -1 for the others. Otherwise None.
        weights: A series, or None.
        offset: Likewise.
        test: Under a split with test samples, a `Dataset` of those, which this one then lacks.
        dropped: How many samples were dropped, for each reason.
        columns: The names of the columns of X.
        unpenalized: Those of them that are never shrunk.
        left_out: The columns that were taken for IDs.
        target_copies: The features that give the target away, and that `keep` let in.
        recipe: How it was read, which a model remembers.
    """

    def __init__(
        self, source: Any, target: Any = None, *, like: Result | None = None, **options: Any
    ) -> None:
        given = Options.of(options | {"target": target})
        with Progress(None, "Reading"):
            study = open_study(source, given) if like is None else new_rows.open_like(like, source, given)
        samples, roles = study.samples, study.roles
        split, columns = read_split(samples, roles.single.get("split")), choose_columns(study)
        found = read_target(study, like._setting.family if like else None) if study.has_target else None
        checked = inspect(study, found, columns, split) if found and like is None else Inspection()
        fitted = samples.rows[(split != TEST).to_numpy()]
        chosen = study.source.choose_features(fitted, roles.ignore)

        self._study, self._target = study, found
        self._id_names = ids.naming_columns(study, columns.ids, like.columns if like else ())
        with study.explaining():
            self.X: Any = study.source.features(samples.rows, columns.frame)
        self.y: Any = found and found.y
        self.ids = ids.as_one(self.id_frame()) if self._id_names else pl.Series("row", samples.rows)
        self.weights, self.offset = (
            samples.numbers(roles.single[role]) if role in roles.single else None
            for role in ("weights", "offset")
        )
        self.fold_groups, self.target_copies = checked.fold_groups, list(checked.kept_copies)
        self._has_subjects = checked.has_subjects
        self.folds = (split == VALIDATION).cast(pl.Int64) - 1 if VALIDATION in split else None
        self.dropped, self.unpenalized = samples.dropped, roles.free
        self.columns = [*study.source.own_features, *columns.frame.columns]
        self.left_out = [] if study.source.own_features else columns.ids
        self.recipe = self._recipe()
        self._facts = summary.facts(study, columns, chosen, checked.kept_together, split, found)
        self.test: Dataset | None = None
        if TEST in split:
            self.test = copy(self)._as_test(split == TEST)
            self._keep_rows(split != TEST)

    @property
    def family(self) -> str | Family | None:
        if self._target is None:
            return None
        family = self._target.family
        return family.name if FAMILIES.get(family.name) == family else family

    def __len__(self) -> int:
        return len(self.ids)

    def id_frame(self) -> pl.DataFrame:
        """The columns that name the samples, as they are written: FID and IID, one ID, or none."""
        samples = self._study.samples
        return pl.DataFrame([samples.written(name, samples.source) for name in self._id_names])

    def facts(self) -> dict[str, str]:
        """The summary, by heading."""
        return dict(self._facts)

    def __repr__(self) -> str:
        return summary.as_text(self._facts)

    def require_target(self) -> Target:
        if self._target is None:
            own, present = self._study.source.own_target, self._study.samples.joined[-1].names
            cause = f"The data's own {own} is missing, or the same for all. " if own else ""
            raise InputError(
                f"{cause}Give {option('target')}, the column to predict, or {option('time')} and "
                f"{option('event')}. The columns are {listing([*present])}."
            )
        return self._target

    def fitting_arguments(self, given: dict[str, Any], unused: Collection[str]) -> dict[str, Any]:
        own = {name: getattr(self, name) for name in ("y", "family", "weights", "offset", "folds")}
        own |= {"positive": self.require_target().positive, "impute": self._study.options.impute}
        own |= {"fold_groups": self.fold_groups} if self._has_subjects else {}
        own = {name: value for name, value in own.items() if value is not None and name not in unused}
        return {"X": StudyFeatures(self.X, self.unpenalized, self.ids, self.recipe)} | combined(own, given)

    def new_rows(self, result: Result, wanted: Collection[str]) -> dict[str, Any]:
        study = self._study
        getters = {
            "X": lambda: self._features_for(result),
            "y": lambda: self.require_target() and self.y,
            "weights": lambda: self.weights,
            "offset": lambda: new_rows.offset_for(study, result),
            "strata": lambda: new_rows.strata_for(study, result),
        }
        return {name: get() for name, get in getters.items() if name == "X" or name in wanted}

    def explaining(self) -> AbstractContextManager[None]:
        return self._study.explaining()

    def _features_for(self, result: Result) -> Any:
        if result._setting.names is None:
            return self.X
        X = new_rows.features_for(self._study, result, checked=result.recipe is self.recipe)
        return X if isinstance(X, Source) else StudyFeatures(X, [], self.ids, self.recipe)

    def _recipe(self) -> Recipe:
        study, single = self._study, self._study.roles.single
        return Recipe(
            targets=tuple(self._target.names if self._target else ()),
            offset=single.get("offset"),
            strata=single.get("strata"),
            id=single.get("id") or ids.to_remember(self._id_names),
            transpose=study.source.table.transposed,
            missing=tuple(study.options.missing),
            numeric=tuple(
                name for name in (*study.roles.numeric, *study.roles.keep) if name in study.samples.names
            ),
        )

    def _as_test(self, mask: pl.Series) -> Self:
        self._keep_rows(mask)
        self.folds, self._facts = None, self._facts | {"Samples": f"the {len(self):,} for testing"}
        return self

    def _keep_rows(self, mask: pl.Series) -> None:
        samples, rows = self._study.samples, mask.arg_true().to_numpy()
        self._study = replace(self._study, samples=Samples(samples.joined, samples.rows[rows]))
        for name in BY_ROW:
            if (values := getattr(self, name)) is not None:
                setattr(self, name, getattr(values, "iloc", values)[rows])
