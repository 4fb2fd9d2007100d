"""Stability selection: its halves, its threshold and its bound."""

import io
import pickle

import numpy as np
import problems
import pytest
import scipy.sparse as sp
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal

import shrinkpath as sh
from shrinkpath.selection import job


@pytest.fixture
def halves(monkeypatch):
    """The rows of every penalized fit, in order."""
    seen, solve = [], job.solve

    def spy(problem, grid, *arguments):
        if grid.max_features:
            seen.append(np.flatnonzero(problem.weights))
        return solve(problem, grid, *arguments)

    monkeypatch.setattr(job, "solve", spy)
    return seen


@pytest.mark.parametrize(
    ("family", "penalty", "container"),
    [
        ("gaussian", sh.Lasso(), np.asarray),
        ("gaussian", sh.Stepwise(), np.asarray),
        ("binomial", sh.ElasticNet(), sp.csr_array),
        ("poisson", sh.Lasso(), np.asarray),
    ],
)
def test_frequencies_equal_fitting_each_half_alone(family, penalty, container, halves):
    X, y = problems.simulated(family, 81, 60)
    options = {"penalty_factor": {9: 0}, "max_features": 5, "tol": 1e-9, "threads": 1}
    result = sh.stability_selection(container(X), y, family, penalty, pairs=5, **options)
    coefs = np.array([sh.fit(X[rows], y[rows], family, penalty, **options).coef[-1] for rows in halves])
    assert len(coefs) == 10
    assert_allclose(result.frequency, (coefs != 0).mean(axis=0))
    assert_allclose(result.threshold, (1 + 25 / 59) / 2)
    assert set(result.selected) == set(np.flatnonzero(result.frequency >= result.threshold)) - {9}


@pytest.mark.parametrize("groups", [None, np.arange(60) // 3])
def test_halves_are_complementary_stratified_and_keep_groups_whole(groups, halves):
    X, y = problems.simulated()[0], np.arange(60) < 12
    sh.stability_selection(X, y, "binomial", pairs=6, fold_groups=groups, threads=1)
    assert len({tuple(rows) for rows in halves}) == 12
    for first, second in zip(halves[::2], halves[1::2], strict=True):
        assert sorted([*first, *second]) == list(range(60))
        assert (len(first), y[first].sum()) == (30, 6)
        assert groups is None or not set(groups[first]) & set(groups[second])


@pytest.mark.parametrize("family", ["gaussian", "binomial"])
def test_noise_keeps_within_the_bound(family):
    found = []
    for seed in range(10):
        rng = np.random.default_rng(seed)
        X, y = rng.standard_normal((100, 5000)), problems.respond(rng, family, np.zeros(100))
        found.append(len(sh.stability_selection(X, y, family, pairs=10, seed=seed, n_lambdas=40).selected))
    assert np.mean(found) <= 1


@pytest.mark.parametrize("bound", [0.5, 3])
def test_signal_is_found_within_the_bound(bound):
    true, false = [], []
    for seed in range(15):
        X, y, truth = sh.simulate(150, 200, causal=4, seed=seed)
        selected = sh.stability_selection(X, y, false_selections=bound, pairs=10, seed=seed).selected
        true.append(np.count_nonzero(truth[selected]))
        false.append(len(selected) - true[-1])
    assert np.mean(false) <= bound
    assert np.mean(true) > 3.5


def test_columns_that_cannot_enter_do_not_loosen_the_threshold():
    X, y = problems.simulated(n=80, p=50)
    padded = np.column_stack([X, np.ones((80, 500)), X])
    factor = np.where(np.arange(600) < 550, 1, np.inf)
    plain, result = (
        sh.stability_selection(X, y, pairs=3),
        sh.stability_selection(padded, y, pairs=3, penalty_factor=factor),
    )
    assert (result.candidates, result.max_features, result.threshold) == (50, 5, 0.75)
    assert_array_equal(result.frequency[:50], plain.frequency)


def test_survival():
    X, y, truth = sh.simulate(300, 100, causal=2, family="cox")
    result = sh.stability_selection(X, y, "cox", pairs=10)
    assert set(result.frequency.argsort()[-2:]) == set(np.flatnonzero(truth)) <= set(result.selected)


LABELS = np.arange(1800) // 150
SETS = {k: range(150 * k, min(150 * k + 160, 1800)) for k in range(12)}


@pytest.mark.parametrize(
    "penalty",
    [
        sh.GroupLasso(LABELS),
        sh.SparseGroupLasso(LABELS),
        sh.OverlapGroupLasso(SETS),
        sh.CAP([range(150 * k, 150 * k + 150) for k in range(12)]),
    ],
    ids=str,
)
def test_large_groups_are_counted_and_named(penalty, rng):
    X = rng.standard_normal((200, 1800))
    result = sh.stability_selection(X, X[:, 460:600].sum(axis=1) / 6 + X[:, 450], penalty=penalty, pairs=10)
    assert (result.candidates, result.max_features, result.selected_groups) == (12, 2, [3])
    assert_allclose(result.threshold, (1 + 4 / 12) / 2)
    assert set() < set(result.selected) <= set(SETS[3])
    assert result.to_frame("group").row(0) == ("3", 1.0, True)
    assert "of 12 groups" in repr(pickle.loads(pickle.dumps(result)))
    assert result.plot(Figure().subplots()).get_yticklabels()[0].get_text() == "3"


def test_each_half_stops_before_too_many_groups_and_free_ones_do_not_count(halves):
    (X, y), labels = problems.simulated(n=80, p=60), np.arange(60) ** 2 // 200
    penalty = sh.GroupLasso(labels, weights={17: 0})
    result = sh.stability_selection(X, y, penalty=penalty, pairs=3, max_features=3, tol=1e-9, threads=1)
    votes = np.zeros(17)
    for rows in halves:
        used = [
            np.unique(labels[(coef != 0) & (labels < 17)])
            for coef in sh.fit(X[rows], y[rows], penalty=penalty).coef
        ]
        votes[used[np.argmax([len(each) > 3 for each in used]) - 1]] += 1 / 6
    assert result.candidates == 17
    assert_allclose(result.group_frequency[:17], votes)
    assert 17 not in result.selected_groups


def test_groups_of_noise_keep_within_the_bound():
    found = []
    for seed in range(10):
        rng = np.random.default_rng(seed)
        X, y, penalty = (
            rng.standard_normal((60, 600)),
            rng.standard_normal(60),
            sh.GroupLasso(np.arange(600) // 20),
        )
        found.append(len(sh.stability_selection(X, y, penalty=penalty, pairs=10).selected_groups))
    assert np.mean(found) <= 1


def test_a_graph_counts_columns_so_that_one_with_many_edges_is_found(rng):
    X, edges = rng.standard_normal((150, 200)), [(u, u + step) for u in range(190) for step in range(1, 5)]
    result = sh.stability_selection(
        X, X[:, 50] + rng.standard_normal(150), penalty=sh.GraphLasso(edges), pairs=10
    )
    assert (result.candidates, result.selected_groups) == (200, None)
    assert 50 in result.selected


def test_several_responses_and_a_single_column(base):
    X, y = base
    assert sh.stability_selection(X, np.column_stack([y, -y]), pairs=5).selected.tolist() == [0]
    assert sh.stability_selection(X[:, :1], y, pairs=5).threshold == 1


def test_the_result_follows_the_seed_and_not_the_threads():
    X, y = problems.simulated("binomial", 60, 1500)
    one, two, many, other = (
        sh.stability_selection(X, y, "binomial", pairs=3, threads=threads, seed=seed).standardized
        for threads, seed in [(1, 0), (2, 0), (16, 0), (1, 1)]
    )
    assert_array_equal([two, many], [one, one])
    assert (other != one).any()


@pytest.mark.parametrize("signal", [1, 0, None])
def test_it_prints_plots_pickles_and_becomes_a_frame(signal, rng, capsys):
    X, y = problems.simulated(n=100, p=80)
    y = np.ones(100) if signal is None else y if signal else rng.standard_normal(100)
    result = sh.stability_selection(X, y, pairs=10, progress=True)
    assert "100%" in capsys.readouterr().err
    assert repr(pickle.loads(pickle.dumps(result))) == repr(result)
    assert bool(len(result.selected)) == bool(signal)
    names = {f"x{j}" for j in result.selected}
    assert set(result.to_frame().filter("selected")["feature"]) == names
    assert names <= set(repr(result).split())
    ax = result.plot(Figure().subplots())
    assert [bar.get_width() for bar in ax.patches] == sorted(filter(None, result.frequency), reverse=True)[
        :25
    ]
    assert ax.lines[0].get_xdata()[0] == result.threshold
    ax.figure.savefig(io.BytesIO(), format="png")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"penalty": sh.Ridge()}, "Ridge"),
        ({"penalty": [sh.Lasso()]}, "penalty"),
        ({"max_features": 3}, "max_features to 2"),
        ({"max_features": 0}, "max_features"),
        ({"false_selections": 0.1}, "Raise false_selections"),
        ({"false_selections": 0}, "false_selections"),
        ({"pairs": 0}, "pairs"),
        ({"penalty_factor": 0}, "no penalized column"),
    ],
)
def test_bad_input_is_named(base, options, words):
    with pytest.raises(sh.InputError, match=words):
        sh.stability_selection(*base, **options)
