"""What `fit` and `assess` hand to the library, and what both tell of it."""

from dataclasses import dataclass, fields
from typing import Any

from shrinkpath.cli import choices
from shrinkpath.cli.options import Analysis, Source
from shrinkpath.data.dataset import Dataset
from shrinkpath.data.options import Options
from shrinkpath.selection.method import Method

PASSED_ON = (
    "folds",
    "relax",
    "adaptive",
    "seed",
    "standardize",
    "max_features",
    "min_ratio",
    "tol",
    "threads",
)


def dataset(options: Source, **settled: Any) -> Dataset:
    """Each option about data goes to the argument of its name."""
    names = [field.name for field in fields(Options) if hasattr(options, field.name)]
    return Dataset(options.data, **choices.given(options, names) | settled)


@dataclass(frozen=True)
class Call:
    data: Dataset
    arguments: dict[str, Any]  # of `cross_validate` and `assess`
    matched: dict[str, str]  # how much of a file of groups, sets, edges or parents is about the features

    @classmethod
    def of(cls, options: Analysis) -> "Call":
        data = dataset(options, family=choices.family(options))
        data.require_target()
        penalty, matched = choices.penalty(options, data.columns)
        return cls(data, choices.given(options, PASSED_ON) | {"penalty": penalty}, matched)

    def facts(self) -> dict[str, str]:
        method = Method((self.arguments["penalty"],), self.arguments["relax"], self.arguments["adaptive"])
        return self.data.facts() | {"Penalty": str(method)} | self.matched

    def description(self) -> dict[str, Any]:
        """For --json."""
        data, facts = self.data, self.data.facts()
        return {
            "n_samples": len(data),
            "dropped": data.dropped,
            "id_columns": data.left_out,
            "kept_together": facts.get("Kept together"),
            "target_copies": data.target_copies,
            "cautions": [facts[title] for title in ("Sheets", "Levels") if title in facts],
            "target": list(data.recipe.targets),
            "family": getattr(data.family, "name", data.family),
            "penalty": str(self.arguments["penalty"]),
            "matched": next(iter(self.matched.values()), None),
        }
