"""The fit at one lambda."""

from typing import TYPE_CHECKING, Any

import numpy as np

from shrinkpath import checks
from shrinkpath.arrays import Array, Floats, Ints
from shrinkpath.display import SHOWN, table, unshown
from shrinkpath.errors import InputError
from shrinkpath.families import Cox
from shrinkpath.inputs import column_names, is_by_task
from shrinkpath.inputs.arguments import task_of_rows
from shrinkpath.inputs.dataset import BaseDataset, predicts_dataset
from shrinkpath.inputs.frames import select
from shrinkpath.inputs.targets import read_target
from shrinkpath.measures import as_measure
from shrinkpath.results import archive
from shrinkpath.results.base import Result
from shrinkpath.results.baseline import Baseline, stratum_codes
from shrinkpath.results.link import link
from shrinkpath.results.score_file import score_text
from shrinkpath.results.setting import Setting
from shrinkpath.solver import Solution

if TYPE_CHECKING:
    import polars
    from matplotlib.axes import Axes


class Model(Result):
    """Coefficients on the caller's scale, with their certificate. It holds no training data."""

    def __init__(self, setting: Setting, solution: Solution, baseline: Baseline | None = None) -> None:
        super().__init__(setting.only(solution.support), solution, baseline)

    @property
    def lam(self) -> float:
        """The lambda at which it was fitted."""
        return float(self._solution.lambdas[0])

    @property
    def intercept(self) -> Any:
        """A number, or one for each of several responses."""
        value = self._solution.intercept[0]
        return value if value.ndim else float(value)

    @property
    def coef(self) -> Floats:
        """One for each column, with a last axis for several responses, classes or tasks."""
        return self._coef()[0]

    @property
    def selected(self) -> Ints:
        """The columns with a non-zero coefficient, unpenalized ones included."""
        return self._solution.support.copy()

    @property
    def selected_groups(self) -> list[Any] | None:
        """The names of the selected groups, sets or edges, if the penalty has such."""
        return self._setting.grouping.selected(self._solution) if self._setting.grouping else None

    @property
    def covariates(self) -> list[str]:
        """For a model of genotypes, the selected columns that are not variants, as they were given."""
        return self._setting.covariates(self.selected)

    @property
    def output_names(self) -> list[Any]:
        """The labels of several classes, or the names of several responses where those had any."""
        setting = self._setting
        names = setting.responses or (
            setting.recipe.targets if np.ndim(self.intercept) and not setting.classes else ()
        )
        return list(names) or self._outputs().tolist()

    @property
    def n_selected(self) -> int:
        """How many penalized columns have a non-zero coefficient."""
        return int(self._solution.n_selected[0])

    @property
    def deviance_ratio(self) -> float:
        """The share of the intercept-only model's deviance that is explained."""
        return float(self._solution.deviance_ratio[0])

    @property
    def violation(self) -> float:
        """The worst breach of the optimality conditions, as a share of the threshold."""
        return float(self._solution.violation[0])

    @property
    def converged(self) -> bool:
        """Whether `violation` is at most the fit's `tol`."""
        return self.violation <= self._setting.tol

    @predicts_dataset
    def predict(self, X: Any, kind: str = "response", offset: Any = None, feature_names: Any = None) -> Any:
        """The mean ("response"), the linear predictor ("link") or the likelier label ("class") of each row.

        A Cox model's response is the risk relative to the training mean. For tasks with their own rows, a
        list of X gives a list.

        Args:
            X: If it has names, columns are matched by those, and only `needed_columns` are read. Genotypes
                are matched as by `match`, with a `VariantWarning` for what is unmatched or in doubt.
            offset: Needed if the model had one, unless X has the column `offset_name`. 0 asks for rates.
            feature_names: Names for the columns of an array or a sparse matrix.
        """
        return self._predict(X, kind, offset, feature_names, 0)

    def genetic_score(self, genotypes: Any) -> Floats:
        """The variants' part of the linear predictor: without the intercept, and needing no covariates."""
        genotypes = genotypes.X if isinstance(genotypes, BaseDataset) else genotypes
        solution, matrix = self._matched(genotypes).aligned(genetic_only=True)
        n = matrix.shape[0]
        return link(solution, matrix, np.arange(n), np.zeros((n, *solution.values.shape[2:])))[:, 0]

    @predicts_dataset
    def survival(
        self, X: Any, times: Any, strata: Any = None, offset: Any = None, feature_names: Any = None
    ) -> Floats:
        """Under a Cox model, each row's chance of having no event up to and at each time: (rows, times).

        A model fitted with strata needs a label for each row, or one for all.
        """
        family = self._setting.family
        if not isinstance(family, Cox) or self._baseline is None:
            raise InputError(
                f"survival needs a cox model's baseline hazard, and this {family.name} model has none."
            )
        checks.require_same_order(X, strata=strata, offset=offset)
        eta = self.predict(X, "link", offset, feature_names)
        times = np.atleast_1d(checks.as_array(times, "times"))
        if times.ndim > 1:
            raise InputError(f"times has shape {times.shape}. It needs to be a number or a list of them.")
        times = checks.numbers(times, "times", "position")
        return self._baseline.survival(eta, times, stratum_codes(strata, family.levels, len(eta)))

    @predicts_dataset
    def score(
        self,
        X: Any,
        y: Any = None,
        measure: str = "deviance",
        weights: Any = None,
        offset: Any = None,
        feature_names: Any = None,
    ) -> float:
        """One of cross-validation's measures on these rows."""
        checks.require_same_order(X, y=y, weights=weights, offset=offset)
        family, classes = self._setting.family, self._setting.classes
        compute, eta = as_measure(measure, family), self.predict(X, "link", offset, feature_names)
        if is_by_task(X):
            sizes = [len(own) for own in eta]
            y, weights, *_ = read_target(family, y, weights, sizes, classes=classes)
            return float(compute(family, y, weights, np.concatenate(eta)[None], task_of_rows(sizes))[0])
        y, weights, *_ = read_target(family, self._in_order(y), weights, len(eta), classes=classes)
        if family.eta_shape(y) != eta.shape:
            raise InputError(f"y has shape {y.shape}, and the model's predictions have shape {eta.shape}.")
        return float(compute(family, y, weights, eta[:, None].T)[0])

    def to_frame(self) -> "polars.DataFrame":
        """The non-zero coefficients, largest standardized effect first."""
        import polars

        effects = self._effects()
        text = dict.fromkeys(effects.keys() & {"feature", "group"}, polars.String)
        return polars.DataFrame(effects, schema_overrides=text)

    def plot(self, ax: "Axes | None" = None, truth: Any = None) -> "Axes":
        """The largest standardized coefficients, or every coefficient beside its value in `truth`."""
        from shrinkpath.plots.model import plot_effects, plot_recovery

        if truth is not None:
            truth, coef = checks.as_array(truth, "truth"), self.coef
            if truth.shape != coef.shape:
                raise InputError(f"truth has shape {truth.shape}. It needs that of coef, {coef.shape}.")
            return plot_recovery(checks.numbers(truth, "truth", "column").ravel(), coef.ravel(), ax)
        effects = self._effects()
        return plot_effects(effects["feature"], effects["standardized"], effects.get("group"), ax)

    def save(self, file: archive.Destination) -> None:
        """Writes a file that `load` opens. A named file is replaced whole or not at all."""
        archive.write(file, archive.Content("model", self._setting, self._solution, self._baseline))

    def write_scores(self, file: archive.Destination) -> None:
        """Writes the selected variants for PLINK's `--score FILE 1 2 3 header`, to give `genetic_score`."""
        outputs = self._outputs().tolist() if np.ndim(self.intercept) else None
        text = score_text(self._setting, self._solution, outputs)
        with archive.opened(file) as stream:
            stream.write(text.encode())

    def _in_order(self, y: Any) -> Any:
        """Several responses go by name where both y and the model have names."""
        responses = self._setting.responses
        return select(y, responses, "the model was fitted on", "y") if responses and column_names(y) else y

    def _effects(self) -> dict[str, Any]:
        solution = self._solution
        standardized = solution.standardized()[0]
        order = np.argsort(-abs(standardized), axis=None, kind="stable")[: np.count_nonzero(standardized)]
        column, *response = cells = np.unravel_index(order, standardized.shape)
        groups = self._group_labels()
        return {
            "feature": [self.feature_names[j] for j in solution.support[column]],
            **({} if groups is None else {"group": [groups[at] for at in column]}),
            **({self._output_kind(): self._outputs()[response[0]]} if response else {}),
            "coefficient": solution.values[0][cells],
            "standardized": standardized[cells],
        }

    def _output_kind(self) -> str:
        return "task" if self._solution.scale.ndim == 2 else "class" if self._setting.classes else "response"

    def _outputs(self) -> Array:
        classes = self._setting.classes
        return classes.labels if classes and classes.positive is None else np.arange(np.size(self.intercept))

    def __repr__(self) -> str:
        effects = self._effects()
        intercepts = np.ndenumerate(self._solution.intercept[0])
        blank, groups = [""] * ("group" in effects), self.selected_groups
        rows = [
            *(("(intercept)", *blank, *self._outputs()[list(at)], value, "") for at, value in intercepts),
            *zip(*(column[:SHOWN] for column in effects.values()), strict=True),
        ]
        return (
            f"Model: {self._setting}\n"
            f"lambda {self.lam:.4g}, {self.n_selected} selected, violation {self.violation:.1e}\n"
            + (f"Selected groups: {checks.listing(groups)}\n" if groups else "")
            + table(list(effects), rows)
            + unshown(len(effects["feature"]))
            + "".join(f"\n{note}" for note in self.notes)
        )
