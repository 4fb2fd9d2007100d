"""Groups and tasks in the report."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pages import AWKWARD, numbers_after, sections
from sklearn.metrics import r2_score

import shrinkpath as sh

GRID = {"folds": 3, "n_lambdas": 5, "min_ratio": 0.1}


@pytest.mark.parametrize(
    ("penalty", "selected", "objective"),
    [
        (sh.GroupLasso([AWKWARD[0]] * 2 + ["z"] * 3), AWKWARD[0], "weight of group g: the root of its size"),
        (sh.OverlapGroupLasso({AWKWARD[2]: [0, 1]}, weights=[2]), f"1 set {AWKWARD[2]}", "set g: as given"),
        (sh.GraphLasso([(0, 1), (2, 3)]), "0 \N{EN DASH} 1", "g is an edge"),
    ],
    ids=["groups", "sets", "edges"],
)
def test_what_is_selected_is_named(base, penalty, selected, objective):
    page = sections(sh.cross_validate(*base, penalty=penalty, **GRID))
    assert selected in page["features"]
    assert objective in page["objective"]


def test_tasks_with_their_own_rows_are_scored_apart(base):
    X, y = base
    cv = sh.cross_validate([X, X[:30]], [y, -y[:30]], penalty=sh.MultiTask(), penalty_factor={2: 0}, **GRID)
    page, (first, second) = sections(cv)["held-out"], np.split(cv.out_of_fold(), [40])
    scores = [numbers_after(f"task {k}: R²", page)[0] for k in range(2)]
    assert_allclose(scores, [r2_score(y, first), r2_score(-y[:30], second)], 6e-3)
