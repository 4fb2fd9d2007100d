"""Inputs on which solvers stop short, diverge, hang or warn for nothing."""

import numpy as np
import problems
import pytest
import scipy.sparse as sp
from checks import TIGHT, certified, least_squares, truthful
from numpy.testing import assert_allclose
from scipy.special import expit, logit

import shrinkpath as sh


def test_nearly_collinear_columns_at_lambda_zero_give_least_squares(rng):
    X = rng.standard_normal((40, 1)) + 0.01 * rng.standard_normal((40, 5))
    y = X @ [2, -1, 0.5, 0, 0] + rng.standard_normal(40)
    model = certified(X, y, lambdas=[0])[0]
    intercept, coef = least_squares(X, y)
    assert_allclose([model.intercept, *model.coef], [intercept, *coef], rtol=0, atol=1e-6)


@pytest.mark.parametrize("container", [np.asarray, sp.csc_array])
@pytest.mark.parametrize("standardize", [True, False])
def test_a_huge_scale_and_a_huge_shift(base, standardize, container):
    X, y = base[0] * [1e4, 1, 1, 1, 1], base[1] > 0
    shift = np.array([0, 1e4, 0, 0, 0])
    certified(container(X + shift), y, "binomial", standardize=standardize)
    options = {"lambdas": [0.1, 0.03, 0.01], "standardize": standardize, "tol": 1e-7}
    plain, shifted = (sh.fit(container(data), y, "binomial", **options) for data in (X, X + shift))
    assert plain.coef[-1, 1] != 0
    assert_allclose(shifted.coef, plain.coef, rtol=1e-4)
    assert_allclose(shifted.intercept + shifted.coef @ shift, plain.intercept, atol=1e-5)


def test_poisson_above_the_top_fits_the_mean(base, rng):
    X, y = base[0], rng.poisson(np.exp(1 + base[0][:, 0]))
    top = sh.fit(X, y, "poisson").lambdas[0]
    assert_allclose(certified(X, y, "poisson", lambdas=[10 * top]).predict(X), y.mean(), rtol=1e-9)


def test_rare_positives_at_a_huge_lambda_fit_the_logit_of_the_mean(base):
    model = certified(base[0], np.arange(40) < 4, "binomial", lambdas=[1e6])[0]
    assert not model.coef.any()
    assert_allclose(model.intercept, logit(0.1), rtol=1e-9)


@pytest.mark.parametrize("family", problems.FAMILIES)
@pytest.mark.parametrize("shape", [(60, 8), (30, 200)])
def test_ridge_does_not_warn(family, shape):
    certified(*problems.simulated(family, *shape), family, 0)


@pytest.mark.parametrize("l1_ratio", [1, 0.5, 0])
def test_a_response_of_zeros_does_not_warn(base, l1_ratio):
    path = certified(base[0], np.zeros(40), "gaussian", l1_ratio)
    assert not path.coef.any()
    assert not path.violation.any()


@pytest.mark.parametrize("l1_ratio", [1, 0.5])
def test_counts_over_many_orders_of_magnitude(base, rng, l1_ratio):
    X = base[0]
    certified(X, rng.poisson(np.exp(5 * X[:, 0] + 3 * X[:, 1])), "poisson", l1_ratio)


@pytest.mark.parametrize("scale", [1, 1e100, 1e-100])
def test_separable_labels_stay_finite(base, scale):
    X, y = base[0] * scale, base[0][:, 0] > 0
    path = truthful(X, y, "binomial", min_ratio=1e-6)
    assert len(path.lambdas) == 100
    assert (path[99].predict(X, kind="class") == y).all()


def test_separable_labels_on_huge_unscaled_columns_are_finite_or_refused(base):
    try:
        truthful(base[0] * 1e100, base[0][:, 0] > 0, "binomial", min_ratio=1e-6, standardize=False)
    except sh.InputError as error:
        assert "X" in str(error)  # noqa: PT017


def test_a_free_column_that_separates_the_classes_is_named(base):
    X, names = base[0], ["age", "dose", "leak", "site", "mass"]
    with pytest.raises(sh.InputError, match="leak"):
        sh.fit(X, X[:, 2] > 0, "binomial", penalty_factor=[0, 1, 0, 1, 1], feature_names=names)


@pytest.mark.parametrize("family", problems.FAMILIES)
def test_an_unreachable_tolerance_warns_once_and_keeps_the_path(family):
    X, y = problems.simulated(family)
    path = truthful(X, y, family, n_lambdas=10, tol=1e-300)
    assert not path.converged.all()
    assert_allclose(path.coef, sh.fit(X, y, family, n_lambdas=10, tol=TIGHT).coef, atol=1e-6)


@pytest.mark.parametrize("n_lambdas", [100, 4])
def test_one_rare_predictive_marker(rng, n_lambdas):
    X = rng.standard_normal((5000, 100))
    X[:, 0] = np.arange(5000) < 12
    y = rng.random(5000) < expit(-5 + 7 * X[:, 0])
    assert certified(X, y, "binomial", n_lambdas=n_lambdas).coef[-1, 0] > 4


@pytest.mark.parametrize("family", problems.FAMILIES)
def test_one_small_lambda_from_a_cold_start(family):
    X, y = problems.simulated(family, 100, 5000)
    top = sh.fit(X, y, family, n_lambdas=2, min_ratio=0.9).lambdas[0]
    path = certified(X, y, family, lambdas=[1e-3 * top])
    assert path.lambdas.tolist() == [1e-3 * top]
    assert path.n_selected[0] <= 100


@pytest.mark.parametrize("dtype", [np.int8, np.float32, np.float64])
@pytest.mark.parametrize("l1_ratio", [1, 0.9])
@pytest.mark.parametrize("family", problems.FAMILIES)
def test_genotypes_in_perfect_linkage(rng, family, l1_ratio, dtype):
    calls = rng.binomial(2, 0.3, (80, 150))
    y = problems.respond(rng, family, calls[:, :4] @ [1, -1, 1, -1])
    certified(np.hstack([calls, calls, 2 - calls, calls]).astype(dtype), y, family, l1_ratio, n_lambdas=40)


@pytest.mark.parametrize("gap", [1e-3, 1e-5, 1e-8, 1e-12])
@pytest.mark.parametrize("family", ["gaussian", "binomial"])
def test_columns_that_nearly_repeat(rng, family, gap):
    X, y = problems.simulated(family, 80, 20)
    certified(np.hstack([X, X + gap * rng.standard_normal(X.shape)]), y, family, min_ratio=1e-3)


def polynomials(rng, family):
    t = rng.random(400)
    return t[:, None] ** np.arange(1, 31), problems.respond(rng, family, 2 * np.sin(12 * t))


@pytest.mark.parametrize("family", ["gaussian", "binomial"])
def test_polynomials_of_degree_thirty(rng, family):
    certified(*polynomials(rng, family), family, min_ratio=1e-6)


@pytest.mark.parametrize("family", ["gaussian", "binomial"])
def test_polynomials_at_the_floor_of_precision_never_stop_short_silently(rng, family):
    path = truthful(*polynomials(rng, family), family, min_ratio=1e-15, n_lambdas=46)
    assert len(path.lambdas) == 46
    assert path.converged[:20].all()


def heavy_tails(rng):
    return rng.standard_t(2, (20_000, 300))


def many_rows(rng):
    return rng.standard_normal((100_000, 40))


def many_rows_of_integers(rng):
    return rng.integers(-128, 128, (140_000, 40), dtype=np.int8)


def wide_heavy_tails(rng):
    return rng.standard_cauchy((600, 4000))


@pytest.mark.parametrize("family", ["gaussian", "binomial"])
@pytest.mark.parametrize("draw", [heavy_tails, many_rows, many_rows_of_integers, wide_heavy_tails])
def test_columns_that_eight_bits_describe_poorly(rng, draw, family):
    X = draw(rng)
    y = problems.respond(rng, family, X[:, :5] / np.median(np.abs(X[:, :5])) @ [0.5, -0.4, 0.3, -0.2, 0.1])
    certified(X, y, family, n_lambdas=12, min_ratio=0.03)


@pytest.mark.parametrize("shape", [(100_000, 40), (1500, 3000)])
@pytest.mark.parametrize("family", ["gaussian", "poisson"])
def test_one_outlying_residual(rng, family, shape):
    X = rng.standard_normal(shape)
    y = problems.respond(rng, family, X[:, 0] - X[:, 1])
    X[0], y[0] = 0, 1e5
    certified(X, y, family, n_lambdas=10, min_ratio=0.4)


@pytest.mark.parametrize("scale", [1e-4, 1, 1e4])
@pytest.mark.parametrize("family", problems.FAMILIES)
def test_unstandardized_columns_of_unequal_norms(rng, family, scale):
    X, y = problems.simulated(family, 100, 3000)
    certified(X * scale * 10 ** rng.uniform(-2, 2, 3000), y, family, standardize=False, n_lambdas=40)


@pytest.mark.parametrize("l1_ratio", [0.05, 0.002])
@pytest.mark.parametrize("family", problems.FAMILIES)
def test_far_more_active_columns_than_rows(family, l1_ratio):
    X, y = problems.simulated(family, 40, 2500)
    path = certified(X, y, family, l1_ratio, n_lambdas=30)
    assert path.n_selected[-1] > (3 if l1_ratio == 0.05 else 15) * 40


@pytest.mark.parametrize("family", problems.FAMILIES)
def test_very_sparse_counts_with_many_active_columns(rng, family):
    X = sp.csr_array(rng.poisson(0.005, (2000, 1200)))
    y = problems.respond(rng, family, X @ rng.uniform(-1, 1, 1200))
    assert certified(X, y, family, n_lambdas=20, min_ratio=0.02).n_selected[-1] > 800


def test_restaurant_reviews():
    X, y = problems.real("we8there")
    assert certified(sp.csr_array(X), y, n_lambdas=20, min_ratio=0.005).n_selected[-1] > 2000


@pytest.mark.parametrize(("family", "bound"), [("gaussian", 0.05), ("binomial", 0.3)])
def test_wide_ridge_whose_coefficients_jump_between_their_bounds(family, bound):
    X, y, _ = sh.simulate(100, 400, family=family)
    assert certified(X, y, family, 0, bounds=(-bound, bound), n_lambdas=30).violation.max() < 1e-9


@pytest.mark.parametrize("seed", range(8))
def test_descent_that_crawls_over_repeated_sparse_columns_hands_over(seed):
    rng = np.random.default_rng(seed)
    X = sp.csc_array(rng.integers(0, 2, (3, 60)))
    certified(X, 1e-3 * rng.standard_normal(3), "gaussian", 0.99, n_lambdas=8, min_ratio=1e-5, tol=1e-6)


def test_bounds_make_a_separating_free_column_acceptable(base):
    X, y = base[0].copy(), base[1] > 0
    X[:, 0] = y & (X[:, 1] > 0)
    certified(X, y, "binomial", penalty_factor=[0, 1, 1, 1, 1], bounds=(-100, 100), n_lambdas=5)


def test_free_columns_that_fit_exactly_leave_nothing_to_select(rng):
    X = sp.csc_array(rng.standard_normal((2, 3)))
    assert certified(X, [57, 84], "poisson", penalty_factor=[0, 1, 1]).n_selected.tolist() == [0]


@pytest.mark.parametrize("repeats", [1, 30])
def test_a_response_far_from_zero_keeps_its_digits(base, repeats):
    X, y = np.tile(base[0], (repeats, 1)), np.tile(base[1].round(), repeats)
    assert_allclose(sh.fit(X, y + 1e15).coef, sh.fit(X, y).coef, atol=1e-9)
