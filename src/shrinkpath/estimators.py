"""`fit` and `cross_validate` as scikit-learn estimators."""

from dataclasses import KW_ONLY, dataclass, fields, is_dataclass, replace
from typing import Any, Self

import numpy as np
from scipy.sparse import issparse

from shrinkpath import checks
from shrinkpath.arrays import Array, Floats
from shrinkpath.designs.base import Source
from shrinkpath.errors import InputError
from shrinkpath.families import WITH_CLASSES, Cox, Huber, Survival, as_family
from shrinkpath.families.survival import as_survival
from shrinkpath.fitting import fit
from shrinkpath.inputs.containers import unwrapped
from shrinkpath.inputs.dataset import BaseDataset
from shrinkpath.penalties import Lasso
from shrinkpath.selection import cross_validate

try:
    from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
    from sklearn.model_selection import check_cv
    from sklearn.utils import Tags, check_array
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import _check_sample_weight, check_is_fitted, column_or_1d, validate_data
except ImportError as error:
    raise ImportError(
        "shrinkpath.estimators needs scikit-learn 1.6 or later. Install shrinkpath with its sklearn extra, "
        "or run: pip install --upgrade scikit-learn"
    ) from error


@dataclass(eq=False, repr=False)
class _PathEstimator(BaseEstimator):
    family: Any = None
    penalty: Any = None
    lam: str | float = "min"
    _: KW_ONLY
    cv: Any = 10
    measure: str = "deviance"
    relax: bool = False
    adaptive: Any = False
    seed: int = 0
    lambdas: Any = None
    n_lambdas: int = 100
    min_ratio: float | None = None
    penalty_factor: Any = None
    bounds: Any = None
    standardize: bool = True
    intercept: bool = True
    max_features: int | None = None
    impute: str | None = None
    tol: float = 1e-4
    threads: int | None = None

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None, groups: Any = None) -> Self:
        """Fits at `lam`, or cross-validates. Rows that share a label in `groups` stay in one fold."""
        options = self.get_params(deep=False)
        if isinstance(X, BaseDataset):
            options |= self._dataset_options(X, y) | {"weights": sample_weight}
        else:
            checks.require_same_order(X, y=y, sample_weight=sample_weight, groups=groups)
            X, y = validate_data(self, self._readable(X, rows=2), y, skip_check_array=True)
            options |= self._target(y, self.family)
            options["weights"] = None if sample_weight is None else _check_sample_weight(sample_weight, X)
        options["penalty"] = Lasso() if self.penalty is None else self.penalty
        lam, cv = options.pop("lam"), options.pop("cv")
        tuning = {name: options.pop(name) for name in ("measure", "relax", "adaptive", "seed")}
        if isinstance(lam, str):
            rule = checks.choice(lam, "lam", ("min", "1se"))
            folds = check_cv() if self.cv is None else cv
            self.cv_: Any = cross_validate(X, folds=folds, fold_groups=groups, **tuning, **options)
            self.model_ = self.cv_.model(rule)
        elif self.relax or self.adaptive or isinstance(self.penalty, list | tuple):
            raise InputError(
                "relax, adaptive and a list of penalties need tuning. Set lam to 'min' or '1se'."
            )
        else:
            options["lambdas"] = [checks.between(lam, "lam", 0, checks.LARGEST)]
            self.cv_, self.model_ = None, fit(X, **options)[0]
        self.lam_, self.coef_, self.intercept_ = self.model_.lam, self.model_.coef.T, self.model_.intercept
        return self

    @property
    def feature_importances_(self) -> Array:
        """For each column of X, the sum of the sizes of its coefficients, over its dummies and outputs."""
        sizes = abs(self.model_.coef).reshape(len(self.model_.feature_names), -1).sum(axis=1)
        return np.bincount(self.model_._setting.naming.origin, sizes)

    def set_params(self, **params: Any) -> Self:
        """Also takes options such as `penalty__l1_ratio`, for which it makes a new penalty or family."""
        super().set_params(**{key: value for key, value in params.items() if "__" not in key})
        for key in (key for key in params if "__" in key):
            name, _, option = key.partition("__")
            owner: Any = getattr(self, name, None)
            if not is_dataclass(owner) or option not in (each.name for each in fields(owner) if each.init):
                raise InputError(f"{key} cannot be set: {name} is {owner!r}, which has no such option.")
            setattr(self, name, replace(owner, **{option: params[key]}))  # type: ignore[type-var]
        return self

    def _target(self, y: Any, given: Any) -> dict[str, Any]:
        """The arguments of `fit` that depend on y."""
        raise NotImplementedError

    def _dataset_options(self, data: BaseDataset, y: Any) -> dict[str, Any]:
        """The family and the folds are those of the data, unless they were set to other than the defaults."""
        if y is not None or data.y is None:
            raise InputError("A Dataset needs its own target, and no y beside it.")
        self.n_features_in_, self.feature_names_in_ = len(data.columns), np.array(data.columns, object)
        family = data.family if self.family == type(self).family else self.family
        options = self._target(data.y, family) | {"y": None}
        return options | {"cv": None} if data.folds is not None and self.cv == type(self).cv else options

    def _readable(self, X: Any, rows: int) -> Any:
        """Arrays get scikit-learn's usual messages. Their values are checked in the fit's own first pass."""
        if isinstance(X, Source) or hasattr(X, "columns") or hasattr(X, "dask") or unwrapped(X)[1]:
            return X
        if not issparse(X):
            checks.require_array_like(X, "X")
        return check_array(
            X, accept_sparse=True, ensure_all_finite=False, ensure_min_samples=rows, estimator=self
        )

    def _predict(self, X: Any, kind: str) -> Any:
        check_is_fitted(self)
        if not isinstance(X, BaseDataset):
            X = validate_data(self, self._readable(X, rows=1), reset=False, skip_check_array=True)
        return self.model_.predict(X, kind)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse, tags.input_tags.allow_nan = True, self.impute is not None
        return tags


@dataclass(eq=False, repr=False)
class PathRegressor(RegressorMixin, _PathEstimator):
    """A penalized regression, at a given or a cross-validated lambda.

    Arguments that are not listed here are those of `fit` and `cross_validate`.

    Args:
        family: Any family without classes. For "cox", y is a `Survival` or scikit-survival's structured
            array, and `score` is the concordance.
        penalty: By default `Lasso()`. A list of penalties is tuned on the same folds.
        lam: A number, or the rule by which cross-validation chooses one: "min" or "1se".
        cv: The `folds` of `cross_validate`.

    Attributes:
        coef_: (features,), or (responses, features), for `model_.feature_names`, which has any dummies.
        feature_importances_: One for each column of X. Where that has categorical columns, give
            `SelectFromModel` and `RFE` the option `importance_getter="feature_importances_"`.
        intercept_: A number, or one for each response.
        lam_: The model's lambda.
        model_: The `Model`, with its certificate.
        cv_: The `CrossValidation`, or None if `lam` is a number.
    """

    family: Any = "gaussian"

    def predict(self, X: Any) -> Floats:
        """The mean of each row, or its risk relative to the training mean."""
        return self._predict(X, "response")

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """R squared, or the concordance for survival times."""
        y, sample_weight = _scored(X, y, sample_weight)
        if isinstance(as_survival(y), Survival):
            check_is_fitted(self)
            return self.model_.score(
                X, y=None if isinstance(X, BaseDataset) else y, measure="concordance", weights=sample_weight
            )
        return super().score(X, y, sample_weight)

    def _target(self, y: Any, given: Any) -> dict[str, Any]:
        family = as_family(given)
        if family.name in WITH_CLASSES:
            raise InputError(f"family {family.name!r} models classes. Use PathClassifier.")
        if isinstance(family, Cox):
            return {"y": y, "family": family}
        y = check_array(y, ensure_2d=False, estimator=self, input_name="y")
        return {"y": y if family.several_responses else column_or_1d(y, warn=True), "family": family}

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = self.family == "gaussian"
        tags.target_tags.positive_only = not (self.family == "gaussian" or isinstance(self.family, Huber))
        return tags


@dataclass(eq=False, repr=False)
class PathClassifier(ClassifierMixin, _PathEstimator):
    """A penalized logistic regression, at a given or a cross-validated lambda.

    It has the arguments and attributes of `PathRegressor`, but for these.

    Args:
        family: "binomial" or "multinomial". By default the first for two classes, and else the second.

    Attributes:
        classes_: The sorted labels.
        coef_: (1, features) for the last of two classes, or (classes, features) if multinomial.
        intercept_: One for each row of `coef_`.
    """

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None, groups: Any = None) -> Self:
        """Fits at `lam`, or cross-validates. Rows that share a label in `groups` stay in one fold."""
        super().fit(X, y, sample_weight, groups)
        self.classes_: Any = self.model_.classes
        self.coef_, self.intercept_ = np.atleast_2d(self.coef_), np.atleast_1d(self.intercept_)
        return self

    def predict(self, X: Any) -> Array:
        """The likeliest class of each row."""
        return self._predict(X, "class")

    def predict_proba(self, X: Any) -> Floats:
        """A column of probabilities for each of `classes_`."""
        chances = self._predict(X, "response")
        return chances if chances.ndim == 2 else np.column_stack([1 - chances, chances])

    def decision_function(self, X: Any) -> Floats:
        """The log odds of the last of two classes, or the linear predictor of each of more."""
        eta = self._predict(X, "link")
        return eta[:, 1] - eta[:, 0] if eta.shape[1:] == (2,) else eta

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """The accuracy."""
        y, sample_weight = _scored(X, y, sample_weight)
        return super().score(X, y, sample_weight)

    def _target(self, y: Any, given: Any) -> dict[str, Any]:
        y = checks.labels(column_or_1d(y, warn=True), "y")
        check_classification_targets(y)
        labels = np.unique(y).tolist()
        many = len(labels) > 2
        name = WITH_CLASSES[many] if given is None else checks.choice(given, "family", WITH_CLASSES)
        if many and name == "binomial":
            raise InputError("Only binary classification is supported. For more classes, leave family out.")
        # scikit-learn has the last of two classes modelled, whatever the labels say.
        return {"y": y, "family": name, "positive": labels[-1] if name == "binomial" else None}

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = self.family != "binomial"
        return tags


def _scored(X: Any, y: Any, weights: Any) -> tuple[Any, Any]:
    """The target and the weights to score on, which a `Dataset` has itself."""
    if isinstance(X, BaseDataset) and y is None:
        return X.y, X.weights if weights is None else weights
    checks.require_same_order(X, y=y, sample_weight=weights)
    return y, weights
