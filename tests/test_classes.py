"""Which of two classes is modelled, and which labels are one."""

from unicodedata import normalize

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import shrinkpath as sh
from shrinkpath.estimators import PathClassifier
from shrinkpath.families import modelled_class

ONE = {"lambdas": [0.02], "tol": 1e-9}
JOINED, APART = (normalize(form, "malade sévère") for form in ("NFC", "NFD"))


def assert_models(base, y, label, **options):
    """The rows with that label are those where `base` has a positive y."""
    X, expected = base[0], sh.fit(base[0], base[1] > 0, "binomial", **ONE)[0]
    model = sh.fit(X, y, "binomial", **ONE, **options)[0]
    assert model.positive == label
    assert model.classes.tolist() == sorted(model.classes.tolist())
    assert_allclose(model.predict(X), expected.predict(X), atol=1e-7)
    assert model.score(X, y, "auc") > 0.8


@pytest.mark.parametrize(
    ("reference", "modelled"),
    [
        ("control", "case"),
        ("Control", "AD"),
        ("HEALTHY", "COVID"),
        ("Solid Tissue Normal", "Primary Tumor"),
        ("healthy_control", "asthma"),
        ("HealthyControl", "Crohn"),
        ("normal", "abnormal"),
        ("non-responder", "Responder"),
        ("Unaffected", "Affected"),
        ("uninfected", "infected"),
        ("healthy", "unhealthy"),
        ("healthy", "not healthy"),
        ("normal", "ER negative"),
        ("negative control", "Positive control"),
        ("WT", "KO"),
        ("ER-", "ER+"),
        ("low", "high"),
        ("no", "Yes"),
        ("paranormal", "test"),
        ("ALL", "AML"),
        ("abnormality", "uncontrolled"),
        (1, 2),
    ],
)
def test_a_plain_word_for_the_reference_is_the_reference(base, reference, modelled):
    y = np.where(base[1] > 0, modelled, reference)
    assert_models(base, y, modelled)
    assert modelled_class(pl.Series(y)) == modelled


@pytest.mark.parametrize(
    "declare",
    [
        lambda y, order: pd.Categorical(y, order, ordered=True),
        lambda y, order: pd.Series(pd.Categorical(y, order)),
        lambda y, order: pd.DataFrame({"y": pd.Categorical(y, order, ordered=True)}),
        lambda y, order: pl.Series(y, dtype=pl.Enum(order)),
    ],
)
@pytest.mark.parametrize("order", [["mild", "grave", "unused"], ["treated", "control", "unused"]])
def test_a_declared_order_decides(base, declare, order):
    y = declare(np.where(base[1] > 0, order[1], order[0]), order)
    assert_models(base, y, order[1])
    assert modelled_class(y) == order[1]
    assert sh.fit(base[0], y, "binomial", positive=order[0], **ONE).positive == order[0]


def test_categories_that_are_only_sorted_declare_nothing(base):
    y = np.where(base[1] > 0, "case", "control")
    assert_models(base, pd.Series(y, dtype="category"), "case")
    assert_models(base, pl.Series(y, dtype=pl.Categorical), "case")


def test_the_classifier_keeps_scikit_learns_order(base):
    X, y = base[0], pd.Categorical(np.where(base[1] > 0, "case", "control"), ["control", "case"], True)
    estimator, of_case = PathClassifier(lam=0.02, tol=1e-9).fit(X, y), sh.fit(X, y, "binomial", **ONE)[0]
    assert estimator.classes_.tolist() == ["case", "control"]
    assert_allclose(estimator.predict_proba(X)[:, 0], of_case.predict(X), atol=1e-7)
    assert_allclose(estimator.decision_function(X), -of_case.predict(X, "link"), atol=1e-6)


def both_ways(flags, otherwise):
    return np.where(flags, np.resize([JOINED, APART], len(flags)), otherwise)


def test_an_accent_stored_both_ways_makes_one_class(base):
    X, ill = base[0], base[1] > 0
    assert_models(base, both_ways(ill, "sain"), JOINED, positive=APART)
    model = sh.fit(X, np.where(ill, APART, "sain"), "multinomial", **ONE)[0]
    assert model.classes.tolist() == [APART, "sain"]
    assert model.score(X, np.where(ill, JOINED, "sain")) == model.score(X, np.where(ill, APART, "sain"))


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame])
def test_an_accent_stored_both_ways_makes_one_level(base, make):
    ill = base[0][:, 0] > 0
    path = sh.fit(make({"state": both_ways(ill, "sain")}), base[1], **ONE)
    assert len(path.levels["state"]) == 2
    assert_allclose(path.coef, sh.fit(~ill[:, None], base[1], **ONE).coef)


def test_an_accent_stored_both_ways_makes_one_stratum(base):
    X, time, ill = base[0], np.exp(base[1]), np.arange(40) < 20
    model, plain = (
        sh.fit(X, sh.Survival(time, np.ones(40), strata=strata), "cox", **ONE)[0]
        for strata in (both_ways(ill, "sain"), ~ill)
    )
    for label in (JOINED, APART):
        assert_array_equal(model.survival(X, 1, label), plain.survival(X, 1, False))
