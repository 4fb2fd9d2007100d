"""Changes to a problem whose effect on the fit is known."""

from dataclasses import dataclass

import numpy as np
import problems
import scipy.sparse as sp
from checks import TIGHT, assert_same_fit, assert_same_path, penalty
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import shrinkpath as sh

N = 50
LAMBDAS = np.array([0.5, 0.15, 0.04])


@dataclass
class Case:
    family: str
    l1_ratio: float
    p: int
    seed: int
    names: set
    sparse: bool

    def __post_init__(self):
        self.X, self.y = problems.simulated(self.family, N, self.p, self.seed, filled=0.7)
        self.options = problems.options(self.names, N, self.p, self.seed + 1)
        self.rng = np.random.default_rng(self.seed + 2)

    def fit(self, X=None, y=None, **changes):
        X, y = self.X if X is None else X, self.y if y is None else y
        options = {"lambdas": LAMBDAS, "tol": TIGHT} | self.options | changes
        return sh.fit(
            sp.csr_array(X) if self.sparse else X, y, self.family, penalty(self.l1_ratio), **options
        )

    def fit_rows(self, rows, **changes):
        cut = {name: self.options[name][rows] for name in ("weights", "offset") if name in self.options}
        return self.fit(self.X[rows], self.y[rows], **cut | changes)


def cases(*, families=problems.FAMILIES, ratios=(1, 0.5, 0), without=()):
    names = sorted({"weights", "offset", "factors", "bounds", "unscaled", "origin"} - set(without))
    return st.builds(
        Case,
        st.sampled_from(families),
        st.sampled_from(ratios),
        st.sampled_from([7, 70]),
        st.integers(0, 1000),
        st.sets(st.sampled_from(names)),
        st.booleans(),
    )


@given(cases(), st.sampled_from(["C", "F"]))
def test_container_dtype_and_order_do_not_matter(case, order):
    narrow = case.X.astype(np.float32, order=order)
    path = case.fit(narrow)
    case.sparse = not case.sparse
    assert_same_fit(path, case.fit(narrow.astype(float, order="C")))


@given(cases(without=["weights"]))
def test_integer_weights_equal_repeated_rows(case):
    counts = case.rng.integers(0, 4, N)
    assert_same_fit(case.fit(weights=counts), case.fit_rows(np.repeat(np.arange(N), counts)))


@given(cases(without=["weights"]), st.sampled_from([1e-12, 10, 1e12]))
def test_only_relative_weights_matter(case, scale):
    weights = case.rng.uniform(0.2, 2, N)
    assert_same_fit(case.fit(weights=scale * weights), case.fit(weights=weights))


@given(cases(without=["weights"]))
def test_rows_of_no_weight_may_hold_anything_finite(case):
    X, kept = case.X.copy(), np.arange(N) >= 4
    X[~kept] *= 1e9
    assert_same_fit(case.fit(X, weights=kept), case.fit_rows(kept))


@given(cases())
def test_stacking_the_data_twice_gives_the_same_path(case):
    grid = {"lambdas": None, "n_lambdas": 5, "min_ratio": 0.05}
    assert_same_path(case.fit_rows(np.tile(np.arange(N), 2), **grid), case.fit(**grid))


@given(cases())
def test_the_order_of_rows_does_not_matter(case):
    assert_same_fit(case.fit_rows(case.rng.permutation(N)), case.fit())


@given(cases())
def test_permuting_columns_permutes_the_fit(case):
    order, moved = case.rng.permutation(case.p), {}
    if "factors" in case.names:
        moved["penalty_factor"] = case.options["penalty_factor"][order]
    if "bounds" in case.names:
        moved["bounds"] = tuple(side[order] for side in case.options["bounds"])
    assert_allclose(case.fit(case.X[:, order], **moved).coef, case.fit().coef[:, order], atol=1e-6)


@given(cases(without=["origin"]))
def test_shifting_columns_moves_only_the_intercept(case):
    shift = case.rng.uniform(-20, 20, case.p)
    plain, shifted = case.fit(), case.fit(case.X + shift)
    assert_allclose(shifted.coef, plain.coef, atol=1e-6)
    assert_allclose(shifted.intercept + shifted.coef @ shift, plain.intercept, atol=1e-6)


@given(cases(without=["unscaled", "bounds"]))
def test_a_standardized_fit_does_not_depend_on_the_columns_units(case):
    units = case.rng.choice([-1, 1], case.p) * 10 ** case.rng.uniform(-8, 8, case.p)
    assert_allclose(case.fit(case.X * units).coef * units, case.fit().coef, atol=1e-6)


@given(
    cases(families=["gaussian"], ratios=[1], without=["offset", "bounds"]), st.sampled_from([1e-9, -3, 1e9])
)
def test_scaling_y_and_lambda_scales_a_gaussian_lasso(case, scale):
    scaled, plain = case.fit(y=scale * case.y, lambdas=abs(scale) * LAMBDAS), case.fit()
    assert_allclose(scaled.coef / scale, plain.coef, atol=1e-6)
    assert_allclose(scaled.intercept / scale, plain.intercept, atol=1e-6)


@given(cases(families=["gaussian"], ratios=[0], without=["offset", "bounds"]))
def test_scaling_y_at_a_fixed_lambda_scales_ridge(case):
    assert_allclose(case.fit(y=100 * case.y).coef, 100 * case.fit().coef, atol=1e-6)


@given(cases(families=["gaussian"], without=["offset"]))
def test_a_gaussian_offset_is_subtracted_from_y(case):
    offset = case.rng.standard_normal(N)
    assert_same_fit(case.fit(offset=offset), case.fit(y=case.y - offset))


@given(cases(without=["origin"]))
def test_a_constant_added_to_the_offset_comes_off_the_intercept(case):
    plain, moved = case.fit(), case.fit(offset=case.options.get("offset", np.zeros(N)) + 30)
    assert_allclose(moved.coef, plain.coef, atol=1e-6)
    assert_allclose(moved.intercept + 30, plain.intercept, atol=1e-6)


@given(cases(), st.integers(0, 19))
def test_a_point_of_the_path_equals_a_cold_fit(case, k):
    path = case.fit(lambdas=None, n_lambdas=20, min_ratio=0.02)
    assert_same_fit(path[k], case.fit(lambdas=[path.lambdas[k]])[0])


@given(cases())
def test_a_fit_repeats_exactly_on_any_number_of_threads(case):
    assert_array_equal(case.fit(threads=1).coef, case.fit(threads=3).coef)
