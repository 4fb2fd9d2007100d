"""ROC curves, on one grid so that those of many splits can be averaged."""

import numpy as np

from shrinkpath.arrays import Floats
from shrinkpath.measures import by_rank

FALSE_RATES = np.linspace(0, 1, 501)


def true_rates(y: Floats, weights: Floats, eta: Floats) -> Floats | None:
    """The true positive rate at each of `FALSE_RATES`, or None without both classes. Ties make a slope."""
    true, false = (np.append(0, each.cumsum()) for each in by_rank(y, weights, -eta)[1:])
    return np.interp(FALSE_RATES, false / false[-1], true / true[-1]) if true[-1] and false[-1] else None


def mean_curve(curves: list[Floats], weights: list[float] | None = None) -> tuple[Floats, Floats]:
    return np.append(0, FALSE_RATES), np.append(0, np.average(curves, axis=0, weights=weights))
