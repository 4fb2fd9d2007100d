"""The X of a prediction, in which a model finds the columns that it needs."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from shrinkpath.arrays import Floats, Ints
from shrinkpath.designs.base import Matrix, Source
from shrinkpath.designs.dense import DenseMatrix
from shrinkpath.errors import InputError
from shrinkpath.inputs.containers import as_frame, unwrapped
from shrinkpath.inputs.frames import Frame, is_frame, places_of, require_shape
from shrinkpath.inputs.matrices import array_matrix, as_two_axes, given_names, matching_matrix, predictable
from shrinkpath.naming import Naming
from shrinkpath.threads import slices

OWNER = "the model needs"
TILE = 2**20  # entries


class NewRows:
    """Columns go by name where both X and the model have names. Then the others are never looked at."""

    def __init__(self, X: Any, naming: Naming, feature_names: Any = None) -> None:
        self._naming, (self._data, self._names) = naming, unwrapped(X)
        if isinstance(X, Source):
            self._data = X.matrix(naming.levels)
            self._names = self._data.names and tuple(self._data.names)
        if feature_names is not None:
            self._name_columns(feature_names)

    def _name_columns(self, feature_names: Any) -> None:
        if self._names is None and not isinstance(self._data, Matrix):
            self._data = as_two_axes(self._data)
        width = self._data.shape[1] if self._names is None else len(self._names)
        self._names = tuple(given_names(feature_names, Naming(width, self._names)))
        if not self._by_name():
            raise InputError(
                "feature_names is given, and the model was fitted without names, so its columns go by "
                "position. Leave it out, or fit with names."
            )

    def _by_name(self) -> bool:
        """A model without names still knows those that it shows, x0, x1, ..."""
        if self._names is None or self._naming.names is not None:
            return self._names is not None
        return set(self._names).issubset(self._naming.shown)

    def matrix(self, support: Ints, impute: str | None) -> tuple[Matrix, Ints]:
        """A matrix with these columns of the training X, and their places in it."""
        naming = self._naming
        if not self._by_name():
            return predictable(matching_matrix(self._data, naming), impute), support
        matrix = self._with(naming.given_for(support))
        wanted = [naming.shown[j] for j in support.tolist()]
        places = np.array(places_of(wanted, matrix.names or (), OWNER), np.int64)
        if impute:
            return predictable(matrix, impute), places
        _require_finite(matrix, places)
        return matrix, places

    def column(self, name: str) -> Floats | None:
        """The numbers of one more column, if X has one of that name."""
        if name not in (self._names or ()):
            return None
        matrix = self._with([name])
        places = np.array(places_of([name], matrix.names or (), OWNER))
        return matrix.tile(np.arange(matrix.shape[0]), places)[0]

    def _with(self, columns: Sequence[str]) -> Matrix:
        """A named matrix that has at least these of the caller's columns."""
        data, names = self._data, self._names or ()
        if isinstance(data, np.ndarray) and data.ndim == 2 and data.dtype == object:
            data = dict(zip(names, data.T, strict=True))
        if type(data) is dict:
            data = as_frame(data, set(columns))
        if not is_frame(data):
            matrix = data if isinstance(data, Matrix) else array_matrix(data)
            matrix.names = names
            return matrix
        if columns:
            return Frame(data, columns, OWNER).matrix(self._naming.levels)
        require_shape((len(data), 1))
        return DenseMatrix(np.zeros((len(data), 1)))


def _require_finite(matrix: Matrix, columns: Ints) -> None:
    if not (first := matrix.first_non_finite()):
        return
    if first[1] in columns:
        matrix.refuse_cell(*first)
    rows = np.arange(matrix.shape[0])
    for part in slices(len(columns), max(TILE // len(rows), 1)):
        for row, at in np.argwhere(~np.isfinite(matrix.tile(rows, columns[part]).T))[:1].tolist():
            matrix.refuse_cell(row, int(columns[part][at]))
