"""What every penalty that is an even function of each coefficient does with its bounds."""

from shrinkpath.jit import helper


@helper
def distance(coef: float, score: float, slope: float, lower: float, upper: float) -> float:
    """From a score to the subdifferential, where `slope` is the penalty's as |coef| grows."""
    up = score - (slope if coef >= 0 else -slope) if coef < upper else 0.0
    down = (slope if coef > 0 else -slope) - score if coef > lower else 0.0
    return max(up, down, 0.0)


@helper
def side(coef: float, heading: float, slope: float, lower: float, upper: float) -> tuple[float, float, float]:
    """`Terms.piece`, for a penalty whose only kink is at 0."""
    if coef > 0 or (coef == 0 and heading > 0):
        return slope, 0.0, upper
    return -slope, lower, 0.0


@helper
def is_interior(coef: float, lower: float, upper: float) -> bool:
    return coef != 0 and lower < coef < upper
