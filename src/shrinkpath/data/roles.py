"""The part that each named column plays."""

from dataclasses import dataclass

from shrinkpath.checks import listing
from shrinkpath.data.column_lists import ColumnNames
from shrinkpath.data.options import ONE_COLUMN, Options
from shrinkpath.errors import InputError, option

FEATURE_LISTS = ("covariates", "unpenalized", "categorical", "keep")


@dataclass(frozen=True)
class Roles:
    """The options that name columns, with each name as its table spells it and each list written out."""

    single: dict[str, str]  # by option, such as time or weights
    targets: list[str]
    ignore: list[str]
    ignored_by_name: list[str]  # and not by a pattern, which may catch a column of subjects by accident
    covariates: list[str]
    unpenalized: list[str]
    categorical: list[str]
    numeric: list[str]
    keep: list[str]

    @classmethod
    def of(cls, options: Options, names: ColumnNames, keep_names_columns: bool) -> "Roles":
        """A column that one option names outright is passed over by the patterns of a contrary one."""
        single = {role: names.one(name, option(role)) for role, name in options.given(ONE_COLUMN).items()}
        targets = names.several(options.target, option("target"), single.values())
        taken, given = {*single.values(), *targets}, {name: getattr(options, name) for name in FEATURE_LISTS}
        if not keep_names_columns:
            given["keep"] = None
        wanted = [name for entries in given.values() for name in names.outright(entries)]
        ignore = names.several(options.ignore, option("ignore"), {*taken, *wanted})
        lists = {name: names.several(given[name], option(name), {*taken, *ignore}) for name in FEATURE_LISTS}
        numeric = names.several(options.numeric, option("numeric"), lists["categorical"])
        roles = cls(single, targets, ignore, names.outright(options.ignore), numeric=numeric, **lists)
        roles._refuse_conflicts()
        return roles

    @property
    def no_features(self) -> set[str]:
        """A column of subjects or sites may group the folds, and still be a covariate."""
        others = (
            name for role, name in self.single.items() if role != "fold_groups" or name not in self.free
        )
        return {*others, *self.targets, *self.ignore}

    @property
    def free(self) -> list[str]:
        return list(dict.fromkeys([*self.unpenalized, *self.covariates]))

    @property
    def no_ids(self) -> set[str]:
        """Those that are in use, whatever they look like."""
        return {*self._outside_x, *self.free, *self.keep, *self.categorical}

    @property
    def no_subjects(self) -> set[str]:
        return {*self._outside_x, *self.keep, *self.ignored_by_name}

    @property
    def _outside_x(self) -> set[str]:
        return {*self.targets, *(name for role, name in self.single.items() if role != "id")}

    def _refuse_conflicts(self) -> None:
        for name in FEATURE_LISTS:
            if both := sorted(self.no_features.intersection(getattr(self, name))):
                raise InputError(
                    f"{option(name)} names {listing(both)}, which another option takes out of the features."
                )
        outcomes = {*self.targets, self.single.get("time"), self.single.get("event")}
        for role, name in self.single.items():
            if role in ("id", "weights", "offset", "split", "trials") and name in outcomes:
                raise InputError(f"{option(role)} names {name!r}, which is the target. Name another column.")
        if both := sorted({*self.numeric} & {*self.categorical}):
            raise InputError(f"{option('numeric')} and {option('categorical')} both name {listing(both)}.")
