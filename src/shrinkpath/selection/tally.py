"""How often each column was selected over many fits, and with which sign."""

from typing import TYPE_CHECKING

import numpy as np

from shrinkpath.arrays import Floats, Ints
from shrinkpath.display import SHOWN, table, unshown
from shrinkpath.problem import Problem
from shrinkpath.results.setting import Setting
from shrinkpath.solver import Solution

if TYPE_CHECKING:
    import polars
    from matplotlib.axes import Axes


class Tally:
    """What an assessment and a stability selection know of the columns. It holds no training data."""

    def __init__(self, problem: Problem) -> None:
        self._setting, self._free = Setting.of(problem), problem.factor == 0
        self._fits, self._chosen, self._effects = 0, np.zeros(len(self._free)), np.zeros(len(self._free))
        self._signs = np.zeros((2, len(self._free), problem.outputs), np.int32)

    def _count(self, model: Solution) -> None:
        values = np.atleast_3d(model.values)[0]
        self._fits += 1
        self._chosen[model.support] += 1
        self._effects[model.support] += model.effects()[0]
        self._signs[:, model.support] += [values > 0, values < 0]

    @property
    def feature_names(self) -> tuple[str, ...]:
        """The columns' names, or x0, x1, ... if they had none."""
        return self._setting.feature_names

    @property
    def frequency(self) -> Floats:
        """The share of the fits in which each column has a non-zero coefficient."""
        return self._chosen / self._fits

    @property
    def sign_agreement(self) -> Floats:
        """The share of a column's non-zero coefficients that have its commoner sign; 0 if it has none."""
        return self._signs.max(axis=0).sum(axis=1) / self._signs.sum(axis=(0, 2)).clip(1)

    @property
    def standardized(self) -> Floats:
        """The mean standardized coefficient, zeros included. With several outputs, the mean of their norm."""
        return self._effects / self._fits

    def _ranking(self) -> Ints:
        return np.lexsort((-abs(self._effects), -self._chosen))

    def _leaders(self) -> Ints:
        """The penalized columns that were ever selected, the most frequent first."""
        order = self._ranking()
        return order[(self._chosen[order] > 0) & ~self._free[order]]

    def _by_column(self, columns: Ints) -> dict[str, list[str] | Floats]:
        return {
            "feature": [self.feature_names[j] for j in columns],
            "frequency": self.frequency[columns],
            "sign_agreement": self.sign_agreement[columns],
            "standardized": self.standardized[columns],
        }

    def _column_frame(self) -> "polars.DataFrame":
        import polars

        return polars.DataFrame(self._by_column(self._ranking()))

    def _column_table(self, columns: Ints) -> str:
        shown = self._by_column(columns[:SHOWN])
        return table(list(shown), zip(*shown.values(), strict=True)) + unshown(len(columns))

    def _plot_frequency(self, threshold: float | None, ax: "Axes | None") -> "Axes":
        from shrinkpath.plots.study import plot_frequency

        order = self._leaders()
        names = [self.feature_names[j] for j in order]
        return plot_frequency(names, self.frequency[order], self.standardized[order], threshold, ax)
