"""The part that each named column plays."""

from dataclasses import dataclass

from shrinkpath.checks import listing
from shrinkpath.data.column_lists import ColumnNames
from shrinkpath.data.options import ONE_COLUMN, Options
from shrinkpath.errors import InputError, option


@dataclass(frozen=True)
class Roles:
    """The options that name columns, with each name as its table spells it and each list written out."""

    single: dict[str, str]  # by option, such as time or weights
    targets: list[str]
    ignore: list[str]
    covariates: list[str]
    unpenalized: list[str]
    categorical: list[str]
    numeric: list[str]
    keep: list[str]

    @classmethod
    def of(cls, options: Options, names: ColumnNames, keep_names_columns: bool) -> "Roles":
        single = {role: names.one(name, option(role)) for role, name in options.given(ONE_COLUMN).items()}
        targets = names.several(options.target, option("target"), single.values())
        taken = {*single.values(), *targets}
        ignore = names.several(options.ignore, option("ignore"), taken)
        given = options.given(["covariates", "unpenalized", "categorical", *["keep"] * keep_names_columns])
        lists = {
            name: names.several(given.get(name), option(name), {*taken, *ignore})
            for name in ("covariates", "unpenalized", "categorical", "keep")
        }
        roles = cls(
            single, targets, ignore, numeric=names.several(options.numeric, option("numeric")), **lists
        )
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
        others = (name for role, name in self.single.items() if role != "id")
        return {*others, *self.targets, *self.free, *self.keep, *self.categorical}

    def _refuse_conflicts(self) -> None:
        for name in ("unpenalized", "covariates", "keep", "categorical"):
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
