"""Every kind of X as a `Matrix`: to fit, or as new rows for a model."""

import sys
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from shrinkpath import checks
from shrinkpath.arrays import Floats
from shrinkpath.designs.base import Matrix, Source
from shrinkpath.designs.dense import DenseMatrix
from shrinkpath.designs.imputed import imputed
from shrinkpath.designs.streamed import StreamedMatrix
from shrinkpath.designs.tasks import TaskMatrix
from shrinkpath.errors import InputError
from shrinkpath.inputs.arguments import in_task
from shrinkpath.inputs.cells import Cells, levels_of
from shrinkpath.inputs.containers import as_frame, unwrapped
from shrinkpath.inputs.frames import Frame, distinct, is_frame, require_shape
from shrinkpath.memory import fits_in_memory, mapping_of
from shrinkpath.naming import Levels, Naming


def as_matrix(X: Any, feature_names: Any = None, levels: Levels | None = None) -> Matrix:
    """Without `levels`, the categorical columns and their levels are those that X shows."""
    data, names = unwrapped(X)
    if type(data) is dict:
        data = as_frame(data)
    if is_frame(data):
        frame = Frame(data)
        if levels is None:
            levels = {cells.name: levels_of([cells]) for cells in frame.categoricals()}
        matrix = frame.matrix(levels)
    elif isinstance(data, Source):
        matrix = data.matrix(levels)
    else:
        matrix = data if isinstance(data, Matrix) else array_matrix(data)
        matrix.names = matrix.names if names is None else distinct(names, "X")
    if feature_names is not None:
        matrix.names = given_names(feature_names, matrix.naming)
    return matrix


def as_two_axes(X: Any) -> Any:
    """A NumPy, SciPy or Dask array."""
    if hasattr(type(X), "collect"):
        raise InputError(f"X is a {type(X).__name__}. Collect it first.")
    values = X if _is_sparse(X) or _is_lazy(X) else checks.as_array(X, "X")
    if not values.shape:
        raise InputError(
            f"X is of type {type(X).__name__}, and must be an array, a sparse matrix or a frame. "
            "sh.Dataset reads a file."
        )
    require_shape(values.shape)
    return values


def _is_sparse(X: Any) -> bool:
    return "scipy.sparse" in sys.modules and sys.modules["scipy.sparse"].issparse(X)


def _is_lazy(X: Any) -> bool:
    return "dask.array" in sys.modules and isinstance(X, sys.modules["dask.array"].Array)


def array_matrix(X: Any) -> Matrix:
    values = as_two_axes(X)
    if _is_lazy(values):
        from shrinkpath.designs.cluster import ClusterMatrix  # Dask is an optional extra

        return ClusterMatrix(values, None)
    if values.dtype.kind not in "biuf":
        values = _numeric(values)
    if _is_sparse(values):
        from shrinkpath.designs.sparse import SparseMatrix  # SciPy's sparse package is slow to import

        return SparseMatrix(values)
    streamed = mapping_of(values) is not None and not fits_in_memory(values.nbytes)
    return (StreamedMatrix if streamed else DenseMatrix)(values)


def is_by_task(X: Any) -> bool:
    return (
        isinstance(X, list | tuple) and len(X) > 0 and all(len(getattr(part, "shape", ())) == 2 for part in X)
    )


def task_matrix(X: Sequence[Any], feature_names: Any) -> TaskMatrix:
    """Where tasks have named columns, the first one's names decide their order."""
    X = [data if is_frame(data := unwrapped(part)[0]) else part for part in X]
    levels = _task_levels(X) if all(map(is_frame, X)) else None
    with in_task(0):
        parts = [as_matrix(X[0], feature_names, levels)]
    for k, part in enumerate(X[1:], 1):
        with in_task(k):
            parts.append(matching_matrix(part, parts[0].naming, "task 0 has"))
    return TaskMatrix(parts)


def _task_levels(X: Sequence[Any]) -> Levels:
    """The levels that any task has."""
    names: Sequence[str] | None = None
    found: dict[str, list[Cells]] = {}
    for k, part in enumerate(X):
        with in_task(k):
            frame = Frame(part, names, "task 0 has")
            if k == 0:
                names, found = frame.names, {cells.name: [] for cells in frame.categoricals()}
            for name, parts in found.items():
                parts.append(frame.cells(name))
    return {name: levels_of(parts) for name, parts in found.items()}


def matching_matrix(X: Any, naming: Naming, owner: str = "the model was fitted on") -> Matrix:
    """More rows for all the known columns. Where both sides have names, those decide."""
    if is_frame(X):
        matrix = Frame(X, naming.given, owner).matrix(naming.levels)
    else:
        matrix = as_matrix(X, levels=naming.levels)
    names, p = naming.names, naming.width
    if matrix.shape[1] != p:
        advice = ", dummies included. Pass a frame" if naming.levels else ""
        raise InputError(f"X has {matrix.shape[1]} columns, and {owner} {p}{advice}.")
    if names is not None and matrix.names is not None and tuple(matrix.names) != tuple(names):
        j = next(j for j in range(p) if matrix.names[j] != names[j])
        raise InputError(f"X has {matrix.label(j)} where {owner} {names[j]!r}. Give the same columns.")
    return matrix


def predictable(matrix: Matrix, impute: str | None) -> Matrix:
    """Only a model that was fitted with `impute` takes missing values."""
    if impute and matrix.first_non_finite():
        return imputed(matrix)
    if not impute:
        matrix.require_finite()
    return matrix


def _numeric(values: Any) -> Floats:
    """Only an array of Python numbers can be saved."""
    if values.dtype != object:
        raise InputError(f"X holds {values.dtype}, and must hold real numbers.")
    return np.array([checks.floats(column, f"X, in column {j},") for j, column in enumerate(values.T)]).T


def given_names(given: Any, own: Naming) -> Sequence[str]:
    listed = isinstance(given, Iterable) and not isinstance(given, str)
    names = distinct(given, "feature_names") if listed else ()
    if len(names) not in (own.count, own.width):
        raise InputError(f"feature_names must list one name for each of the {own.count} columns of X.")
    if own.names is not None and names not in (own.given, own.names):
        raise InputError("feature_names differs from the frame's own names. Rename its columns instead.")
    return own.names or names
