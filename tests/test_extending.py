"""A new family and a new separable penalty each need one file, which is this one, and a registry's entry."""

from dataclasses import dataclass

import numpy as np
import pytest
from checks import TIGHT, assert_same_fit, assert_same_path
from numpy.testing import assert_allclose
from problems import simulated

import shrinkpath as sh
from shrinkpath.families import KINDS, Family
from shrinkpath.jit import pointer_kernel
from shrinkpath.penalties import PENALTIES, Separable
from shrinkpath.penalties.elastic_net import net_terms


@dataclass(frozen=True)
class Expectile(Family):
    """Squared error that weighs the rows above the fit by `level`, and those below by the rest."""

    name = "expectile"
    formula = "|τ - (y_i < η_i)| (y_i - η_i)^2"
    additive = True

    level: float

    @staticmethod
    @pointer_kernel
    def loss(table, eta, residual, curvature):
        y, shares, level, total = table[0], table[1], table[2, 0], 0.0
        for i in range(len(eta)):
            error = y[i] - eta[i]
            curvature[i] = 2 * shares[i] * (level if error > 0 else 1 - level)
            residual[i] = curvature[i] * error
            total += residual[i] * error / 2
        return total

    def tabulate(self, y, shares):
        return np.array([y, shares, np.full(len(y), self.level)])

    def mean(self, eta):
        return eta

    def first_intercept(self, y, shares, offset):
        return float(shares @ (y - offset))

    def draw(self, mean, random):
        return random.normal(mean)

    def steepest(self, y):
        return 2.0


@dataclass(frozen=True)
class Stiffened(Separable):
    """The whole lasso, and `stiffness` times ridge on top."""

    name = "stiffened"
    formula = "λ Σ_j v_j (|b_j| + κ b_j^2 / 2)"
    threshold = 1.0

    stiffness: float

    def terms(self, layout):
        return net_terms(layout, 1.0, self.stiffness)


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    monkeypatch.setitem(KINDS, Expectile.name, Expectile)
    monkeypatch.setitem(PENALTIES, Stiffened.name, Stiffened)


def test_their_fit_meets_the_optimality_conditions():
    X, y = simulated()
    path = sh.fit(X, y, Expectile(0.8), Stiffened(0.5), n_lambdas=20)
    assert path.converged.all()
    assert path.n_selected[0] == 0 < path.n_selected[1]

    errors = y[:, None] - path.predict(X)
    pulls = 2 * np.where(errors > 0, 0.8, 0.2) * errors / len(y)
    b, lambdas = path.coef * X.std(axis=0), path.lambdas[:, None]
    scores = pulls.T @ ((X - X.mean(axis=0)) / X.std(axis=0)) / lambdas - 0.5 * b
    assert np.where(b != 0, abs(scores - np.sign(b)), abs(scores) - 1).max() <= 1e-4
    assert (abs(pulls.sum(axis=0)) <= 1e-4 * path.lambdas).all()


def test_the_family_at_one_half_is_gaussian_in_every_tool():
    X, y = simulated()
    options = {"penalty": Stiffened(0.5), "n_lambdas": 10, "tol": TIGHT}
    for tool in (sh.cross_validate, sh.leave_one_out):
        new, known = (tool(X, y, family, **options) for family in (Expectile(0.5), "gaussian"))
        assert_same_path(new.path, known.path)
        assert_allclose(new.mean, known.mean, rtol=1e-6)
    assert_allclose(new.path.criterion("bic"), known.path.criterion("bic"), atol=1e-5)


def test_the_penalty_is_a_rescaled_elastic_net():
    X, y = simulated()
    new, known = (sh.fit(X, y, penalty=each, tol=TIGHT) for each in (Stiffened(1.0), sh.ElasticNet(0.5)))
    assert_allclose(2 * new.lambdas, known.lambdas)
    assert_same_fit(new, known)
    assert_same_fit(new.at(budget=1.0), known.at(budget=0.5))


def test_they_are_saved_loaded_and_reported(tmp_path):
    X, y = simulated()
    cv = sh.cross_validate(X, y, Expectile(0.8), Stiffened(0.5), folds=3, n_lambdas=10)
    cv.model().save(tmp_path / "model.npz")
    model = sh.load(tmp_path / "model.npz")
    assert (model.family, model.penalty) == ("expectile", Stiffened(0.5))
    assert model.score(X, y) == cv.model().score(X, y)

    sh.write_report(cv, tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    for text in ("Expectile (level = 0.8)", "stiffened (stiffness = 0.5)", "τ", "κ"):
        assert text in page
