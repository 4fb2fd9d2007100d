"""Undirected graphs on columns."""

from collections.abc import Iterable
from itertools import chain
from typing import Any

import numpy as np
import scipy

from shrinkpath import checks
from shrinkpath.arrays import Array, Floats, Ints
from shrinkpath.errors import InputError
from shrinkpath.naming import Key
from shrinkpath.penalties.structured.columns import Columns, as_keys

Pairs = Array | list[list[Key]]
ADVICE = "edges must be pairs of columns, or a SciPy sparse adjacency matrix."


def as_edges(given: Any) -> tuple[Pairs, Floats | None, int | None]:
    """The pairs and, from an adjacency matrix, their weights and its size."""
    if scipy.sparse.issparse(given):
        if given.ndim != 2 or given.shape[0] != given.shape[1]:
            raise InputError(f"edges has shape {given.shape}, and an adjacency matrix is square.")
        entries = scipy.sparse.coo_array(given, copy=True)
        entries.sum_duplicates()
        entries.eliminate_zeros()
        pairs = np.column_stack(entries.coords).astype(np.int64)
        return pairs, checks.floats(entries.data, "edges", "entry"), given.shape[0]
    given = given.to_numpy() if hasattr(given, "to_numpy") else given
    if isinstance(given, np.ndarray) and given.dtype.kind in "iu" and given.shape[1:] == (2,):
        return given.astype(np.int64), None, None
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise InputError(ADVICE)
    listed = list(given)
    for at, pair in enumerate(listed):
        if isinstance(pair, str) or not hasattr(pair, "__len__") or len(pair) != 2:
            raise InputError(f"Edge {at} is {pair!r:.60}. {ADVICE}")
    ends = as_keys(list(chain.from_iterable(listed)), "edges")
    return [ends[at : at + 2] for at in range(0, len(ends), 2)], None, None


def locate_edges(given: Pairs, weights: Any, size: int | None, columns: Columns) -> tuple[Ints, Floats]:
    """Each edge between two penalized nodes once, however often and in whichever direction it is given."""
    naming = columns.naming
    if size not in (None, naming.count):
        raise InputError(f"edges is an adjacency matrix of {size} columns, and X has {naming.count}.")
    ends = given.ravel() if isinstance(given, np.ndarray) else list(chain.from_iterable(given))
    pairs = np.sort(naming.find(ends, "edges").reshape(-1, 2), axis=1)
    weights = np.ones(len(pairs)) if weights is None else np.asarray(weights)
    _, firsts, edge = np.unique(pairs @ [2 * len(columns), 1], return_index=True, return_inverse=True)
    kept = columns.penalized_nodes[pairs].all(axis=1) & (pairs[:, 0] < pairs[:, 1])
    if (differs := kept & ~np.isclose(weights, weights[firsts[edge]], rtol=1e-9, atol=0)).any():
        u, v = map(naming.name, pairs[differs.argmax()])
        raise InputError(f"The edge between {u!r} and {v!r} has two weights. Edges have no direction.")
    firsts = firsts[kept[firsts] & (weights[firsts] > 0)]
    return pairs[firsts], weights[firsts]


def between_columns(pairs: Ints, weights: Floats, columns: Columns) -> tuple[Ints, Floats]:
    """An edge of a categorical column becomes one for each of its penalized dummies."""
    for end in (0, 1):
        at, own = columns.naming.spread(pairs[:, end])
        pairs, weights = pairs[at], weights[at]
        pairs[:, end] = own
    kept = columns.penalized[pairs].all(axis=1) & (pairs[:, 0] != pairs[:, 1])
    return pairs[kept], weights[kept]
