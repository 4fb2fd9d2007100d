"""Simulated problems."""

import numpy as np
import problems
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import shrinkpath as sh


def test_the_default_problem_follows_its_seed():
    X, y, coef = first = sh.simulate()
    assert (X.shape, y.shape, coef.shape, np.count_nonzero(coef)) == ((100, 1000), (100,), (1000,), 10)
    for expected, again in zip(first, sh.simulate(seed=0), strict=True):
        assert_array_equal(again, expected)
    assert not np.array_equal(sh.simulate(seed=1)[0], X)


@pytest.mark.parametrize("causal", [0, 6])
def test_no_column_or_every_column_may_be_causal(causal):
    assert np.count_nonzero(sh.simulate(20, 6, causal)[2]) == causal


@pytest.mark.parametrize("correlation", [0, 0.5, 0.9])
def test_neighbouring_columns_have_the_given_correlation(correlation):
    X, _, _ = sh.simulate(20_000, 6, 2, correlation)
    assert_allclose(np.diag(np.corrcoef(X.T), 1), correlation, atol=0.03)


@pytest.mark.parametrize("family", problems.FAMILIES)
def test_maximum_likelihood_recovers_the_true_coefficients(family):
    X, y, coef = sh.simulate(50_000, 6, 3, family=family)
    assert_allclose(sh.fit(X, y, family, lambdas=[0]).coef[0], coef, atol=0.1 * np.abs(coef).max())
    if family != "gaussian":
        assert_array_equal(y, np.abs(np.round(y.astype(float))))


@pytest.mark.parametrize(
    ("name", "value"),
    [("n", 0), ("p", 0), ("causal", 1001), ("causal", -1), ("correlation", 1.5), ("family", "x")],
)
def test_bad_arguments_are_named(name, value):
    with pytest.raises(sh.InputError, match=rf"\b{name}\b"):
        sh.simulate(**{name: value})
