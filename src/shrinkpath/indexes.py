"""Whether the row labels of two pandas objects speak against pairing their rows by position."""

from typing import Any

import numpy as np

from shrinkpath.arrays import Ints


def disagree(ours: Any, theirs: Any) -> bool:
    """They do if they differ, and some label is in both. Labels of different things have none in common.

    A count from 0 says nothing against labels that pass its end, as those of a split or a filter do.
    """
    if ours is None or theirs is None or len(ours) != len(theirs) or ours.equals(theirs):
        return False
    ours, theirs = list(map(str, ours)), list(map(str, theirs))  # AnnData keeps even a count as text
    count = list(map(str, range(len(ours))))
    if ours == theirs:
        return False
    if count in (ours, theirs):
        labels = theirs if ours == count else ours
        return set(count).issuperset(labels) and _rearranges_a_count(np.array(labels, np.int64))
    return not set(ours).isdisjoint(theirs)


def _rearranges_a_count(labels: Ints) -> bool:
    """Whether rows 0 to n - 1 were sorted, shuffled or resampled into these labels, which are among them.

    Otherwise a count beside them is what reset_index leaves, and names no samples. So it is after a
    concatenation, whose labels mostly rise, and with a few subjects' numbers as the labels.
    """
    n = len(labels)
    resampled = labels.max() > n / 2 and (np.diff(labels) < 0).mean() > 1 / 4
    return bool(resampled or len(np.unique(labels)) == n)
