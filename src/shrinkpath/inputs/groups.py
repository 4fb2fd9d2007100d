"""Groups of rows that folds must keep whole."""

import numpy as np

from shrinkpath.arrays import Ints


def merged(*groupings: Ints | None) -> Ints | None:
    """The finest groups that divide none of those given. Each grouping is a code from 0 for each row."""
    given = [codes for codes in groupings if codes is not None]
    if len(given) < 2:
        return given[0] if given else None
    from scipy.sparse import coo_array, csgraph  # slow to import

    n = len(given[0])
    leaders = np.concatenate([_first_rows(codes) for codes in given])
    links = coo_array((np.ones(len(leaders)), (np.arange(len(leaders)) % n, leaders)), (n, n))
    return csgraph.connected_components(links, directed=False)[1].astype(np.int64)


def _first_rows(codes: Ints) -> Ints:
    """For each row, the first row of its group."""
    _, firsts, group = np.unique(codes, return_index=True, return_inverse=True)
    return firsts[group]
