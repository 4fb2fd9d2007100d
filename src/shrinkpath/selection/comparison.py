"""Assessments of several methods on the same splits."""

from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import TYPE_CHECKING

from shrinkpath import checks
from shrinkpath.arrays import Floats
from shrinkpath.display import table
from shrinkpath.selection.assessment import Assessment, describe, plot_together, study_notes

if TYPE_CHECKING:
    import polars
    from matplotlib.axes import Axes


class Comparison(Mapping[str, Assessment]):
    """An `Assessment` for each name. Position k of every method's `scores` is the same split."""

    def __init__(self, results: dict[str, Assessment]) -> None:
        self._results, first = results, next(iter(results.values()))
        self.scores = {name: result.scores for name, result in results.items()}
        self.baseline, self.measure, self.splits = first.baseline, first.measure, first.splits
        self.score = {name: result.score for name, result in results.items()}
        self.baseline_score = first.baseline_score

    def __getitem__(self, name: str) -> Assessment:
        return self._results[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._results)

    def __len__(self) -> int:
        return len(self._results)

    @property
    def notes(self) -> list[str]:
        """Sentences on how the rows were split, and on any method whose tuning ended at a limit."""
        return study_notes(self._results)

    def difference(self, first: str, second: str) -> Floats:
        """The first method's score less the second's, on each split."""
        return (
            self.scores[checks.choice(first, "first", self)]
            - self.scores[checks.choice(second, "second", self)]
        )

    def to_frame(self, by: str = "split") -> "polars.DataFrame":
        """Each method's rows, per "split" or per "feature", one under the other."""
        import polars

        return polars.concat(
            result.to_frame(by).select(polars.lit(name).alias("method"), polars.all())
            for name, result in self.items()
        )

    def plot(self, ax: "Axes | None" = None, kind: str = "scores") -> "Axes":
        """Every method's "scores" or mean "roc" curve, beside the baseline's."""
        return plot_together(self._results, checks.choice(kind, "kind", ("scores", "roc")), ax)

    def __repr__(self) -> str:
        pairs = [
            [
                f"{a} - {b}",
                self.score[a] - self.score[b],
                *("{} of {}".format(*self[one].wins(self[other])) for one, other in ((a, b), (b, a))),
            ]
            for a, b in combinations(self, 2)
        ]
        paired = [table(["paired", "difference", "first better", "second better"], pairs)] if pairs else []
        return "\n".join([describe(self._results, "Comparison"), *paired, *self.notes])
