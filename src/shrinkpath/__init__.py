"""Fast, certified regularization paths for data with far more features than samples."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from shrinkpath.classical.stepwise import stepwise
    from shrinkpath.errors import ConvergenceWarning, InputError
    from shrinkpath.fitting import fit
    from shrinkpath.penalties import ElasticNet, Lasso, Ridge, Stepwise
    from shrinkpath.results import Model, Path, load
    from shrinkpath.selection import CrossValidation, cross_validate
    from shrinkpath.simulation import simulate

__all__ = [
    "ConvergenceWarning",
    "CrossValidation",
    "ElasticNet",
    "InputError",
    "Lasso",
    "Model",
    "Path",
    "Ridge",
    "Stepwise",
    "cross_validate",
    "fit",
    "load",
    "simulate",
    "stepwise",
]

_HOMES = ("errors", "penalties", "simulation", "results", "fitting", "selection", "classical.stepwise")


def __getattr__(name: str) -> Any:
    """Names load on first use, so that the command line starts without Numba."""
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    for home in _HOMES if name in __all__ else ():
        if callable(getattr(module := import_module(f"{__name__}.{home}"), name, None)):  # not a submodule
            return globals().setdefault(name, getattr(module, name))
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
