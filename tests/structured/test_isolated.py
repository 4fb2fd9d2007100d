"""Columns that are in no edge of a `GraphLasso`."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import shrinkpath as sh

CHAIN = [(j, j + 1) for j in range(99)]


def test_noise_does_not_favour_them():
    isolated = []
    for seed in range(40):
        rng = np.random.default_rng(seed)
        X, y = rng.standard_normal((100, 200)), rng.standard_normal(100)
        isolated.extend(sh.fit(X, y, penalty=sh.GraphLasso(CHAIN), max_features=10)[-1].selected >= 100)
    assert 0 < np.mean(isolated) < 0.5


def test_one_enters_where_an_edge_to_a_useless_column_would(base):
    X, y = base
    score = abs(np.corrcoef(X[:, 0], y)[0, 1]) * y.std()
    assert_allclose(sh.fit(X, y, penalty=sh.GraphLasso([(3, 4)])).lambdas[0], score / 2**0.5)


def test_they_can_be_dropped(base, tmp_path):
    (X, y), edges = base, [(1, 2), (2, 3)]
    path = sh.fit(X, y, penalty=sh.GraphLasso(edges, uncovered="drop"), tol=1e-9)
    alone = sh.fit(X[:, 1:4], y, penalty=sh.GraphLasso([(0, 1), (1, 2)]), tol=1e-9)
    assert_allclose(path.coef, np.pad(alone.coef, [(0, 0), (1, 1)]), atol=1e-7)
    assert path.notes == ("2 of 5 columns are in no edge, and are left out.",)
    path.save(tmp_path / "path.npz")
    assert sh.load(tmp_path / "path.npz").penalty.uncovered == "drop"
    with pytest.raises(sh.InputError, match="uncovered"):
        sh.GraphLasso(edges, uncovered="keep")
