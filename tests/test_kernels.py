"""Pieces whose faults a converged solution would hide, as they only slow the solver or weaken its proof."""

from typing import NamedTuple

import numba
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit, xlogy

from shrinkpath.designs.dense import DenseMatrix
from shrinkpath.designs.sketch import empty_sketch
from shrinkpath.families import FAMILIES
from shrinkpath.solver.cholesky import Factor
from shrinkpath.solver.scanning import scan_batch
from shrinkpath.threads import SERIAL

LOSSES = {
    "gaussian": lambda y, eta: ((y - eta) ** 2 / 2, y - eta, np.ones_like(eta)),
    "binomial": lambda y, eta: (
        np.logaddexp(0, (1 - 2 * y) * eta),
        np.where(y == 1, expit(-eta), -expit(eta)),
        expit(eta) * expit(-eta),
    ),
    "poisson": lambda y, eta: (np.exp(eta) - y + xlogy(y, y) - y * eta, y - np.exp(eta), np.exp(eta)),
}


@pytest.mark.parametrize("name", LOSSES)
def test_a_loss_and_its_derivatives_are_good_to_the_last_digits(rng, name):
    family, eta = FAMILIES[name], np.linspace(-60, 60, 2001)
    y, shares = rng.integers(0, 2, len(eta)).astype(float), rng.random(len(eta))
    residual, curvature = np.empty((2, len(eta)))
    total = family.loss(family.tabulate(y, shares), eta, residual, curvature)
    value, slope, bend = LOSSES[name](y, eta)
    assert total == pytest.approx(shares @ value, rel=1e-13)
    assert_allclose(residual, shares * slope, rtol=1e-14)
    assert_allclose(curvature, shares * bend, rtol=1e-14)


@pytest.mark.parametrize("n", [3, 17, 300, 9000])
@pytest.mark.parametrize("order", "CF")
def test_a_scan_is_within_its_bound_even_for_the_worst_residual(rng, n, order):
    X = np.array(rng.standard_t(2, (n, 9)) * 10.0 ** np.arange(-4, 5) + 1e3, order=order)
    X[:, 0] = np.arange(n) % 2
    weights = np.where(np.arange(n) % 5 == 4, 0, rng.random(n))
    design = DenseMatrix(X).view(weights, True, SERIAL)
    sketch, rows = design.matrix.sketch, design.rows
    rounding = (X - sketch.middle - sketch.codes[:9].T * sketch.spacing)[rows].T
    residuals = np.vstack([rounding[1:], X[rows, 0] - 0.5, rng.standard_cauchy((2, len(rows)))])
    assert sketch.codes.itemsize == (2 if n == 9000 else 1)
    shares = []
    for batch in (residuals, *residuals[:, None]):
        scores, blur = design.scan(batch)
        error = abs(scores - batch @ ((X[rows] - design.centre) / design.scale))
        shares.append((error / np.outer(np.linalg.norm(batch, axis=1), blur)).max())
    assert 0.5 < max(shares) <= 1


@pytest.mark.parametrize("code", [-1, 1])
def test_the_largest_wide_codes_do_not_overflow(code):
    X = np.resize([[code], [-code]], (6000, 1)).astype(float)
    matrix, residual = DenseMatrix(X), X.T.copy()
    matrix.sketch = empty_sketch(6000, 1, 2)
    matrix.sketch.encode(residual, 0)
    assert matrix.view(np.ones(6000), True, SERIAL).scan(residual)[0] == pytest.approx(6000, rel=1e-6)


def test_a_scan_of_a_basis_bounds_a_column_along_what_it_leaves_out(rng, monkeypatch):
    monkeypatch.setattr("shrinkpath.solver.scanning.CHEAP", 0)
    n, steps = 60, np.linspace(0, 1, 12)
    weights = rng.exponential(size=n)
    shares = weights / weights.sum()
    residuals = (
        np.vander(steps, 4) @ rng.standard_normal((4, n)) + 1e-3 * rng.standard_normal((12, n))
    ) * shares
    scanned = []

    def scan(X):
        design = DenseMatrix(X).view(weights, False, SERIAL, scanned=False)
        exact = design.scan
        design.scan = lambda rows: scanned.append(rows.copy()) or exact(rows)
        return scan_batch(design, shares, residuals, np.full(12, 0.1))

    scan(np.ones((n, 1)))
    basis = scanned[0] / np.sqrt(shares)
    assert len(basis) == 4
    inside = np.linalg.lstsq(basis.T, (residuals / np.sqrt(shares)).T)[0].T @ scanned[0]
    X = ((residuals - inside) / shares).T
    X = X[:, shares @ X**2 > 1e-20]
    scores, blur = scan(X)
    error = abs(scores - residuals @ X / np.sqrt(shares @ X**2))
    assert 0.99 < (error / np.outer(np.linalg.norm(residuals, axis=1), blur)).max() <= 1


def test_a_factor_stays_exact_as_columns_leave(rng):
    A = rng.standard_normal((40, 23))
    H, side = A.T @ A, rng.standard_normal(23)
    factor = Factor(np.linalg.cholesky(H).T.copy(), np.array([23]), np.empty(23))
    factor.forward(half := np.tile(side, (3, 1)))
    kept = list(range(23))
    for q in (22, 0, 9):
        factor.delete(q, half[2])
        del kept[q]
    factor.backward(half[2])
    assert_allclose(half[2, :20], np.linalg.solve(H[np.ix_(kept, kept)], side[kept]))


class Foreign(NamedTuple):
    step: float
    value: int


def test_our_methods_do_not_hide_the_fields_of_other_tuples():
    import shrinkpath.solver  # noqa: F401

    assert numba.njit(lambda pair: pair.step + pair.value)(Foreign(0.5, 2)) == 2.5
