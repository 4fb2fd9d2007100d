"""What a `Dataset` needs of each kind of data."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any

import polars as pl

from shrinkpath.arrays import Ints
from shrinkpath.data.labels import Labels
from shrinkpath.data.tables.table import Table
from shrinkpath.results.base import Result


class DataSource(ABC):
    """A new kind of data is a subclass that is made from `(source, options)`, and a line in `sources.py`.

    Attributes:
        table: A row for each sample, with its IDs and whatever else the source says of it.
        labels: The further tables about the samples, as `open_labels` gives them.
        own_features: The names of features that the source holds apart from `table`, such as variants.
            If there are none, the features are the columns of `table` that have no other role.
        own_target: The column of `table` that is the target, unless the caller names one.
    """

    table: Table
    labels: Sequence[Labels]
    own_features: Sequence[str] = ()
    own_target: str | None = None

    @abstractmethod
    def features(self, rows: Ints, columns: pl.DataFrame) -> Any:
        """X for these samples: the source's own features, and then `columns`, which has just these rows."""

    def choose_features(self, rows: Ints, ignored: Sequence[str]) -> dict[str, str]:
        """Narrows `own_features`, judging by these samples. Returns facts for the summary."""
        return {}

    def needed_columns(self, result: Result) -> Sequence[str]:
        """What a model or path needs from the tables, beside the source's own features."""
        own = set(self.own_features)
        return [name for name in result.needed_columns if name not in own]

    def exclusions(self, target: pl.Series | None) -> Iterable[tuple[pl.Series, str]]:
        """Masks of the samples that its own options or conventions leave out, each with the reason."""
        return ()
