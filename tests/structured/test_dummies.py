"""A categorical column under structured penalties, against the same penalty spelt out on its dummies."""

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from test_categoricals import DATA, SITE, TIGHT, X, Y

import shrinkpath as sh

PENALTIES = [
    (sh.GroupLasso({"age": "g", "dose": "g"}), sh.GroupLasso([0, 1, 1, 1, 0, 2])),
    (sh.GroupLasso({"age": "g"}, {"site": 4}), sh.GroupLasso([0, 1, 1, 1, 2, 3], [1, 4, 1, 1])),
    (sh.GroupLasso({"site": "g", "sex": "g"}), sh.GroupLasso([0, 1, 1, 1, 2, 1])),
    (sh.SparseGroupLasso([0, 1, 0, 2]), sh.SparseGroupLasso([0, 1, 1, 1, 0, 2])),
    (sh.OverlapGroupLasso([["site", "age"], ["site=a", 2]]), sh.OverlapGroupLasso([[0, *SITE], [1, 4]])),
    (sh.OverlapGroupLasso([["age"]], uncovered="singleton"), sh.GroupLasso([0, 1, 1, 1, 2, 3])),
    (sh.CAP([["age", "sex"]]), sh.GroupLasso([0, 1, 1, 1, 2, 0])),
    (sh.GraphLasso([("site", "dose")]), sh.GroupLasso([0, 1, 1, 1, 1, 2], np.sqrt([2, 4, 2]))),
    (sh.GraphLasso([("age", "dose")]), sh.GroupLasso([0, 1, 1, 1, 0, 2], np.sqrt([2, 4, 2]))),
    (sh.Network([("dose", "site")]), sh.Network([(4, j) for j in SITE])),
    (sh.TreeLasso({"dose": "site"}), sh.CAP([[0], [*SITE, 4], [4], [5]], weights=[1] * 4)),
    (sh.TreeLasso([-1, 0, -1, -1]), sh.CAP([[0, *SITE], SITE, [4], [5]], weights=[1] * 4)),
]


@pytest.mark.parametrize(("named", "spelt_out"), PENALTIES)
def test_structured_penalties_keep_the_dummies_together(named, spelt_out):
    path = sh.fit(pl.DataFrame(DATA), Y, penalty=named, **TIGHT)
    assert_allclose(path.coef, sh.fit(X, Y, penalty=spelt_out, **TIGHT).coef, atol=1e-6)


def test_a_categorical_column_names_its_group():
    model = sh.fit(pl.DataFrame(DATA), Y, penalty=sh.GroupLasso({"age": "g"}), **TIGHT)[-1]
    assert model.selected_groups == ["g", "site", "dose", "sex"]
