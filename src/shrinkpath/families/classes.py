"""The labels of a classification, and which of two is modelled."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from shrinkpath import checks
from shrinkpath.arrays import Array, Floats
from shrinkpath.errors import InputError, option

# Where each of two labels has one of these words, the word that comes first decides.
REFERENCE_WORDS = (
    *("control", "controls", "ctrl", "ctl", "healthy", "hc", "normal", "placebo", "vehicle", "sham", "mock"),
    *("untreated", "unaffected", "reference", "baseline", "wildtype", "wild", "wt", "benign", "alive"),
    *("living", "censored", "negative", "neg", "-", "absent", "false", "no", "non", "not", "none", "never"),
    *("low", "cn", "nc", "td"),  # cognitively normal, normal control, typically developing
)
NEGATIONS = ("non", "not", "no", "un", "in")


@dataclass(frozen=True)
class Classes:
    """The sorted labels of a classification and, if only one's probability is modelled, its index."""

    labels: Array
    positive: int | None = None

    def name(self, outcome: int) -> str:
        """The label that an outcome of 0 or 1 stands for, quoted."""
        return repr(self.likeliest(np.array([outcome])).tolist()[0])

    def likeliest(self, eta: Array) -> Array:
        if self.positive is None:
            return self.labels[eta.argmax(axis=-1)]
        return self.labels[np.where(eta > 0, self.positive, 1 - self.positive)]

    def indicators(self, y: Array) -> Floats:
        """A column of 0 and 1 for each class."""
        y, labels = checks.labels(y, "y"), self.labels.tolist()
        flags = np.column_stack([y == label for label in labels])
        for row in np.flatnonzero(~flags.any(axis=1)):
            if (place := checks.place_among(y[row].item(), labels)) is None:
                raise InputError(
                    f"y has the class {y[row].item()!r} at row {row}, "
                    f"and the model knows only {checks.listing(labels)}."
                )
            flags[row, place] = True
        return flags.astype(np.float64)

    def __str__(self) -> str:
        if self.positive is None:
            return f"for the classes {checks.listing(self.labels.tolist())}"
        return f"for class {self.name(1)} against {self.name(0)}"


def modelled_class(y: Any) -> Any:
    """The one of y's two classes whose probability a binomial fit models, unless `positive` is given."""
    classes = two_classes(checks.per_row(y, "y", len(y)), None, declared_order(y))
    return classes.labels[classes.positive].item()


def two_classes(y: Array, positive: Any, order: Sequence[Any]) -> Classes:
    found = np.unique(checks.labels(y, "y"))
    labels = found.tolist()
    if len(labels) != 2:
        shares = found.dtype.kind == "f" and len(labels) > 2 and 0 <= labels[0] < labels[-1] <= 1
        raise InputError(
            f"y must hold two classes for the binomial family, and holds {len(labels)}: "
            f"{checks.listing(labels)}."
            + f" If these are proportions, give each row's trials with {option('weights')}."
            * shares
        )
    if positive is None:
        declared = [place for each in order if (place := checks.place_among(each, labels)) is not None]
        return Classes(found, declared[-1] if declared else 1 - _reference(labels))
    if not np.isscalar(positive) or (place := checks.place_among(positive, labels)) is None:
        raise InputError(
            f"{option('positive', positive)} names no class of y. Choose from {checks.listing(labels)}."
        )
    return Classes(found, place)


def declared_order(y: Any) -> list[Any]:
    """The categories of a Polars enum, or those of a pandas categorical unless they are merely sorted."""
    dtype: Any = y.dtype if hasattr(type(y), "dtype") else next(iter(getattr(y, "dtypes", ())), None)
    if type(dtype).__name__ == "Enum":
        return dtype.categories.to_list()
    if hasattr(dtype, "ordered") and (dtype.ordered or not dtype.categories.is_monotonic_increasing):
        return dtype.categories.to_list()
    return []


def _reference(labels: list[Any]) -> int:
    """The place of the one of two labels that reads as the reference class, or else 0."""
    if not isinstance(labels[0], str):
        return 0
    words = [_words(label) for label in labels]
    for plain, negated in ((0, 1), (1, 0)):
        if "".join(words[negated]) in (prefix + "".join(words[plain]) for prefix in NEGATIONS):
            return plain if set(words[plain]).intersection(REFERENCE_WORDS) else negated
    for word in REFERENCE_WORDS:
        if (word in words[0]) != (word in words[1]):
            return int(word in words[1])
    return 0


def _words(label: str) -> list[str]:
    """A capital may start a word, as in HealthyControl, and a last minus is one, as in ER-."""
    return re.findall(r"[^\W\d_]+|-$", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", label).lower())
