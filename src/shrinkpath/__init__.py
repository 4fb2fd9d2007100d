"""Fast, certified regularization paths for data with far more features than samples."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from shrinkpath.classical.basis_pursuit import basis_pursuit
    from shrinkpath.classical.lars import lars
    from shrinkpath.classical.least_squares import least_squares
    from shrinkpath.classical.stepwise import stepwise
    from shrinkpath.data.classes import read_classes
    from shrinkpath.data.dataset import Dataset
    from shrinkpath.data.gene_sets import read_gene_sets
    from shrinkpath.data.genetics.match import Match
    from shrinkpath.data.genetics.plink import Genotypes, read_plink
    from shrinkpath.data.tables.reading import read_table
    from shrinkpath.errors import ConvergenceWarning, InputError
    from shrinkpath.families import Cox, Huber, NegativeBinomial, Survival, Tweedie
    from shrinkpath.fitting import fit
    from shrinkpath.penalties import (
        CAP,
        MCP,
        SCAD,
        ElasticNet,
        GraphLasso,
        GroupLasso,
        Lasso,
        Lq,
        MultiTask,
        Network,
        OverlapGroupLasso,
        Ridge,
        SparseGroupLasso,
        Stepwise,
        TreeLasso,
    )
    from shrinkpath.report import write_report
    from shrinkpath.results import Model, Path, VariantWarning, load
    from shrinkpath.selection import (
        Assessment,
        Comparison,
        CrossValidation,
        Stability,
        assess,
        compare,
        cross_validate,
        leave_one_out,
        stability_selection,
    )
    from shrinkpath.simulation import simulate

_NAMES = {
    "classical.basis_pursuit": ["basis_pursuit"],
    "classical.lars": ["lars"],
    "classical.least_squares": ["least_squares"],
    "classical.stepwise": ["stepwise"],
    "errors": ["ConvergenceWarning", "InputError"],
    "data.genetics.match": ["Match"],
    "data.dataset": ["Dataset"],
    "data.gene_sets": ["read_gene_sets"],
    "data.classes": ["read_classes"],
    "data.genetics.plink": ["Genotypes", "read_plink"],
    "data.tables.reading": ["read_table"],
    "families": ["Cox", "Huber", "NegativeBinomial", "Survival", "Tweedie"],
    "fitting": ["fit"],
    "penalties": [
        "MCP",
        "SCAD",
        "ElasticNet",
        "Lasso",
        "Lq",
        "Ridge",
        "Stepwise",
        "GroupLasso",
        "SparseGroupLasso",
        "OverlapGroupLasso",
        "GraphLasso",
        "Network",
        "CAP",
        "TreeLasso",
        "MultiTask",
    ],
    "report": ["write_report"],
    "results": ["Model", "Path", "VariantWarning", "load"],
    "selection": [
        "Assessment",
        "Comparison",
        "CrossValidation",
        "Stability",
        "assess",
        "compare",
        "cross_validate",
        "leave_one_out",
        "stability_selection",
    ],
    "simulation": ["simulate"],
}
_HOMES = {name: home for home, names in _NAMES.items() for name in names}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    """Names load on first use, so that the command line starts without Numba."""
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return globals().setdefault(name, getattr(import_module(f"{__name__}.{_HOMES[name]}"), name))


def __dir__() -> list[str]:
    return __all__
