"""What the solver does only for large models: single precision, shared loops and steps in n dimensions."""

import numpy as np
import oracle
import problems
import pytest
from checks import certified
from numpy.testing import assert_array_equal
from scipy.special import softmax

import shrinkpath as sh
from shrinkpath.crew import DONE, helped, share
from shrinkpath.jit import helper, kernel
from shrinkpath.solver import by_factor, stepper
from shrinkpath.threads import thread_pool


@pytest.fixture
def precisions(monkeypatch):
    """For each batch, whether the factor was in single precision."""
    seen, cover = [], by_factor.cover
    monkeypatch.setattr(
        by_factor, "cover", lambda model, *rest: seen.append(model.single) or cover(model, *rest)
    )
    return seen


@pytest.mark.parametrize(("family", "l1_ratio"), [("gaussian", 1), ("binomial", 0.3)])
def test_a_large_factor_in_single_precision_gives_one_certified_path_on_any_threads(
    precisions, family, l1_ratio
):
    X, y = problems.simulated(family, 500, 1500)
    one, three = (
        certified(X, y, family, l1_ratio, n_lambdas=30, threads=threads, tol=1e-7) for threads in (1, 3)
    )
    assert precisions[-1]
    assert_array_equal(one.coef, three.coef)


def test_double_precision_takes_over_where_single_is_not_enough(monkeypatch, precisions, rng):
    monkeypatch.setattr(by_factor, "ROUGH_FROM", 0)
    x = rng.uniform(-1, 1, 200)
    certified(np.vander(x, 31)[:, :-1], np.sin(9 * x) + 0.1 * rng.standard_normal(200), min_ratio=1e-6)
    assert any(precisions)
    assert not precisions[-1]


@pytest.mark.parametrize("scale", [1e-60, 1e60])
def test_single_precision_is_not_tried_beyond_its_range(monkeypatch, precisions, base, scale):
    monkeypatch.setattr(by_factor, "ROUGH_FROM", 0)
    certified(base[0], scale * base[1])
    assert not any(precisions)


@helper
def count_visits(start, stop, visits):
    for i in range(start, stop):
        visits[i] += 1


@kernel
def visit_often(board, visits, rounds):
    for _ in range(rounds):
        share(board, count_visits, (visits,), len(visits), 7)


def test_a_shared_loop_visits_each_place_once():
    visits = np.zeros(1000, np.int64)
    with thread_pool(4) as threads, helped(threads):
        visit_often(threads.board, visits, 20_000)
    assert threads.board[DONE] == 4
    assert (visits == 20_000).all()


def slope(family, y, eta):
    if family == "multinomial":
        return softmax(eta, axis=1) - np.eye(3)[y]
    if family == "cox":  # the rows die in their order
        risk = np.exp(eta)
        return risk * np.cumsum(1 / np.cumsum(risk[::-1])[::-1]) - 1
    return oracle.slope(family, y, eta)


@pytest.mark.parametrize("q", [1.1, 1.5, 3])
@pytest.mark.parametrize("family", ["gaussian", "poisson", "cox", "multinomial"])
def test_a_wide_power_is_solved_by_dual_steps_alone(monkeypatch, rng, family, q):
    monkeypatch.delattr(stepper.Stepper, "_sweeper")
    X, y, factor = rng.standard_normal((30, 120)), np.arange(30) % 3, np.append(0, rng.uniform(0.5, 2, 119))
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    y = sh.Survival(np.arange(30), np.ones(30)) if family == "cox" else y
    for model in sh.fit(X, y, family, sh.Lq(q), penalty_factor=factor, lambdas=np.geomspace(1, 1e-3, 8)):
        coef = model.coef.T
        pull = model.lam * q * factor * np.sign(coef) * abs(coef) ** (q - 1)
        assert abs(slope(family, y, model.predict(X, kind="link")).T @ X / 30 + pull).max() < 1e-9
