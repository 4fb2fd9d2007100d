"""Each penalty keeps its promise about where the zeros are, and names the groups that it selects."""

import numpy as np
import pytest

import shrinkpath as sh
from shrinkpath.naming import Naming
from shrinkpath.penalties.gate import Fits
from shrinkpath.penalties.structured.columns import Columns
from structured.cases import DISJOINT, EDGES, GROUPS, NESTED, PARENTS, SETS, P, make, support

families = pytest.mark.parametrize("family", ["gaussian", "binomial", "responses"])
EVERY = set(range(P))
PATHWAYS = dict(zip(["p53", "wnt", "notch", "ras", "myc", "akt"], SETS, strict=True))


def models(family, penalty):
    """A path's models, which go through several supports."""
    path = make(family, penalty).fit(n_lambdas=25, min_ratio=0.02)
    assert len({frozenset(support(model)) for model in path}) >= 3
    return list(path)


def is_union(columns, sets):
    return columns == set().union(*(each for each in sets if columns >= set(each)))


@families
@pytest.mark.parametrize(
    ("penalty", "sets"),
    [("group", DISJOINT), ("overlap", SETS), ("graph", [*EDGES, [11]])],
    ids=["group", "overlap", "graph"],
)
def test_the_support_is_a_union_of_sets(family, penalty, sets):
    for model in models(family, penalty):
        assert is_union(support(model), sets)
        assert model.coef[model.selected].all()
        assert set(model.selected) == support(model)


@families
@pytest.mark.parametrize(
    ("penalty", "sets"), [("cap", SETS), ("cap-3", SETS), ("cap-nested", NESTED)], ids=["2", "3", "nested"]
)
def test_caps_zeros_are_a_union_of_sets(family, penalty, sets):
    alone = [[j] for j in EVERY.difference(*sets)]
    for model in models(family, penalty):
        assert is_union(EVERY - support(model), sets + alone)


@families
@pytest.mark.parametrize("penalty", ["tree", "tree-1.5", "tree-inf"])
def test_no_child_is_without_its_parent(family, penalty):
    for model in models(family, penalty):
        assert {PARENTS[j] for j in support(model)} <= support(model) | {-1}


@pytest.mark.parametrize("family", ["responses", "multinomial"])
def test_a_column_serves_all_tasks_or_none(family):
    assert all(model.coef[model.selected].all() for model in models(family, "multi-task"))
    assert not all(model.coef[model.selected].all() for model in models(family, "lasso"))


def test_a_sparse_group_has_zeros_inside():
    assert not all(is_union(support(model), DISJOINT) for model in models("gaussian", "sparse-group"))


@families
@pytest.mark.parametrize("penalty", ["group", "sparse-group"])
def test_selected_groups_are_labels(family, penalty):
    for model in models(family, penalty):
        assert isinstance(model.selected_groups, list)
        assert sorted(model.selected_groups) == sorted({GROUPS[j] for j in support(model)})


@pytest.mark.parametrize("sets", [PATHWAYS, SETS], ids=["names", "indices"])
def test_selected_sets_make_up_the_support(sets):
    for model in models("binomial", lambda m: m.OverlapGroupLasso(sets)):
        assert set().union(*(sets[name] for name in model.selected_groups)) == support(model)


def test_a_set_that_others_merely_cover_is_not_selected():
    sets = {"left": [0, 1], "right": [2, 3], "dear": [1, 2]}
    path = make("gaussian", lambda m: m.OverlapGroupLasso(sets, weights=[1, 1, 5])).tight()
    assert support(path[-1]) == {0, 1, 2, 3}
    assert sorted(path[-1].selected_groups) == ["left", "right"]


def test_caps_selected_sets_are_those_that_are_not_zero():
    for model in models("gaussian", lambda m: m.CAP(PATHWAYS)):
        expected = {name for name, columns in PATHWAYS.items() if support(model) & set(columns)}
        assert set(model.selected_groups) & set(PATHWAYS) == expected


@pytest.mark.parametrize("penalty", ["lasso", "network"])
def test_without_groups_none_are_selected(penalty):
    assert make("gaussian", penalty).tight()[-1].selected_groups is None


def test_absent_genes_and_uncovered_columns_are_counted(rng, tmp_path):
    names = [f"G{j}" for j in range(40)]
    absent = [f"other{j}" for j in range(37)]
    (tmp_path / "sets.gmt").write_text(
        "\t".join(["a", "", *names[:9], *absent]) + "\n" + "\t".join(["b", "", *names[5:17]])
    )
    X = rng.standard_normal((30, 40))
    penalty = sh.OverlapGroupLasso(sh.read_gene_sets(tmp_path / "sets.gmt"))
    path = sh.fit(X, X[:, 0] + 5 * X[:, 30], penalty=penalty, feature_names=names, n_lambdas=5)
    assert not path.coef[:, 17:].any()
    assert "a" in path[-1].selected_groups
    assert isinstance(path.notes, tuple)
    assert all(any(str(count) in note for note in path.notes) for count in (37, 23))
    assert all(note in str(shown) for note in path.notes for shown in (path, path[-1]))
    assert make("gaussian", "group").tight().notes == ()


def test_the_default_weight_is_the_root_of_the_size():
    Z = np.linalg.qr(np.random.default_rng(0).standard_normal((9, 5)))[0] * 3
    model = sh.fit(Z, Z @ [3, 0, 4, 0, 0.9], penalty=sh.GroupLasso([7, 7, 7, 7, 2]), intercept=False).at(1.0)
    np.testing.assert_allclose(model.coef, [1.8, 0, 2.4, 0, 0], atol=1e-4)
    assert model.selected_groups == [7]


def test_a_selected_group_needs_all_its_columns_however_small_their_scores():
    gate = sh.GroupLasso([0, 0, 1, 1], weights=[1, 1]).bind(Columns(Naming(4), np.ones(4), 1)).gate()
    fit, flagged = Fits(np.ones(1), np.array([0]), np.array([[0.5]])), np.zeros(4, bool)
    gate.doubt(fit, np.array([[0.99995, 0.005, 0.5, 0.5]]), np.zeros(4), np.ones(1), flagged)
    assert flagged.tolist() == [True, True, False, False]
