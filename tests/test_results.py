"""What a Path and a Model tell their caller."""

import numpy as np
import oracle
import pandas as pd
import polars as pl
import problems
import pytest
import scipy.sparse as sp
from checks import TIGHT, assert_same_fit, certified, penalty, problem_of
from numpy.testing import assert_allclose, assert_array_equal
from reference.cases import MEASURES

import shrinkpath as sh

NAMES = ("age", "dose", "mass", "site", "wait")
families = pytest.mark.parametrize("family", problems.FAMILIES)
libraries = pytest.mark.parametrize("library", [pd, pl], ids=["pandas", "polars"])


def frame(library, X, names=NAMES):
    return library.DataFrame(dict(zip(names, X.T, strict=True)))


@families
@pytest.mark.parametrize("rows", [1, 60])
@pytest.mark.parametrize("lambdas", [[1e3], [0.05], [1e3, 0.1, 0.01]], ids=["null", "one", "three"])
def test_every_accessor_has_its_documented_shape(family, lambdas, rows):
    X, y = problems.simulated(family)
    path, L = sh.fit(X, y, family, lambdas=lambdas), len(lambdas)
    for name in ["lambdas", "intercept", "violation", "converged", "n_selected", "deviance_ratio"]:
        assert getattr(path, name).shape == (L,)
    assert path.converged.dtype == bool
    assert path.coef.shape == (L, 8)
    assert path.feature_names == tuple(f"x{j}" for j in range(8))
    assert path.to_frame().height == L
    for kind in ["response", "link", "class"][: 3 if family == "binomial" else 2]:
        predictions = path.predict(X[:rows], kind=kind)
        assert predictions.shape == (rows, L)
        assert path[0].predict(X[:rows], kind=kind).shape == (rows,)
    for k in range(-L, L):
        model = path[k]
        assert (model.lam, model.intercept) == (path.lambdas[k], path.intercept[k])
        assert_array_equal(model.coef, path.coef[k], strict=True)
        assert_array_equal(model.selected, np.flatnonzero(model.coef))
        assert model.selected.dtype.kind == "i"
        assert len(model.selected) == path.n_selected[k] == model.to_frame().height
        assert model.feature_names == path.feature_names
        assert np.isfinite(model.score(X[:rows], y[:rows]))
        assert "object at 0x" not in repr(model) + repr(path)
    with pytest.raises(IndexError):
        path[L]


def test_results_print_short():
    path = sh.fit(*problems.simulated("gaussian", 60, 500), penalty=sh.Ridge())
    for result in (path, path[50]):
        assert 1 < len(repr(result).splitlines()) <= 40


@families
def test_predictions_follow_the_definition(family, rng):
    X, y = problems.simulated(family)
    path = sh.fit(X, y, family, n_lambdas=6, offset=0.3 * rng.standard_normal(60))
    new, offset = rng.standard_normal((9, 8)), rng.standard_normal(9)
    link = path.intercept + new @ path.coef.T
    assert_allclose(path.predict(new, kind="link", offset=0), link)
    assert_allclose(path.predict(sp.csr_array(new), offset=0), oracle.mean_response(family, link))
    assert_allclose(path.predict(new, offset=offset), oracle.mean_response(family, link + offset[:, None]))
    assert_allclose(path[3].predict(new, offset=0), oracle.mean_response(family, link[:, 3]))
    assert_allclose(path[3].predict(new, kind="link", offset=offset), link[:, 3] + offset)


@families
@pytest.mark.parametrize("names", [[], ["weights", "offset"], ["origin", "offset"]])
def test_deviance_ratio_is_the_share_of_the_null_deviance_explained(family, names):
    X, y = problems.simulated(family)
    options = problems.options(names, 60, 8)
    path, problem = sh.fit(X, y, family, n_lambdas=8, **options), problem_of(X, y, family, **options)
    points = [(problem.null_intercept(), np.zeros(8)), *zip(path.intercept, path.coef, strict=True)]
    null, *fitted = (problem.w @ oracle.deviance(family, y, problem.eta(*point)) for point in points)
    assert_allclose(path.deviance_ratio, 1 - np.array(fitted) / null, atol=1e-8)


@pytest.mark.parametrize("names", [[], ["weights", "offset"]])
@pytest.mark.parametrize(("family", "measure"), [(f, m) for f in MEASURES for m in MEASURES[f]])
def test_score(family, measure, names):
    X, y = problems.simulated(family, 120)
    model = sh.fit(X[:60], y[:60], family, lambdas=[0.03])[0]
    X, y, options = X[60:].round(), y[60:], problems.options(names, 60, 8)
    X[:20] = X[20:40]  # tied predictions
    eta = model.predict(X, kind="link", offset=options.get("offset"))
    expected = oracle.score(family, measure, y, eta, options.get("weights"))
    assert_allclose(model.score(X, y, measure=measure, **options), expected, rtol=1e-10)


def test_binomial_deviance_clips_confident_mistakes():
    model = sh.fit([[-1.0], [1.0]], [0, 1], "binomial", lambdas=[0.01])[0]
    assert_allclose(model.score([[1e4], [-1e4]], [0, 1]), -2 * np.log(1e-5), rtol=1e-9)


def test_a_models_table_lists_its_nonzero_coefficients(base, rng):
    X, y, weights = base[0] * [1, 10, 0.1, 1, 1], base[1], rng.uniform(0.5, 2, 40)
    model = sh.fit(X, y, weights=weights, lambdas=[0.3], feature_names=list(NAMES))[0]
    table, kept = model.to_frame().sort("feature"), model.selected
    assert 0 < len(kept) < 5
    assert table.columns == ["feature", "coefficient", "standardized"]
    assert table["feature"].to_list() == [NAMES[j] for j in kept]
    assert_allclose(table["coefficient"], model.coef[kept])
    assert_allclose(table["standardized"], (model.coef * problem_of(X, y, weights=weights).scale)[kept])


@families
@pytest.mark.parametrize("l1_ratio", [1, 0.5, 0])
@pytest.mark.parametrize("container", [np.asarray, sp.csr_array])
def test_at_solves_above_between_and_below_the_grid(family, l1_ratio, container):
    X, y = problems.simulated(family)
    options = problems.options(["weights", "offset", "factors", "bounds"], 60, 8)
    path = certified(container(X), y, family, l1_ratio, lambdas=[0.1, 0.02], tol=TIGHT, **options)
    problem, before = problem_of(X, y, family, l1_ratio, **options), path.coef.copy()
    for lam in [50, 0.2, 0.05, 0.002, 0]:
        model = path.at(lam)
        assert model.lam == lam
        assert problem.violation(lam, model.intercept, model.coef) < 2 * TIGHT
    assert_same_fit(path.at(0.02), path[1], atol=0)
    assert_array_equal(path.coef, before)


def test_at_solves_past_max_features(base):
    path = sh.fit(*base, max_features=1, tol=TIGHT)
    assert_same_fit(path.at(0.01), sh.fit(*base, lambdas=[0.01], tol=TIGHT)[0])


@pytest.mark.parametrize("container", [np.asarray, np.asfortranarray])
def test_at_refuses_an_x_that_has_changed(base, container):
    X = container(base[0])
    path = sh.fit(X, base[1])
    X[:, 1] *= 2
    with pytest.raises(sh.InputError, match="X"):
        path.at(0.123)


def test_at_is_not_misled_by_later_changes_to_the_vectors(base):
    X, y = base
    weights = np.linspace(1, 2, 40)
    expected = sh.fit(X, y, weights=weights, lambdas=[0.123], tol=TIGHT)[0]
    path = sh.fit(X, y, weights=weights, n_lambdas=5, tol=TIGHT)
    y[:20], weights[:20] = 0, 9
    assert_same_fit(path.at(0.123), expected)


@libraries
@pytest.mark.parametrize("other", [pd, pl], ids=["pandas", "polars"])
def test_prediction_matches_columns_by_name(base, library, other):
    X, y = base
    path = sh.fit(frame(library, X), y, n_lambdas=5)
    assert path.feature_names == NAMES
    reversed_ = frame(other, X[:, ::-1], NAMES[::-1])
    with_more = other.DataFrame({"id": [f"s{i}" for i in range(40)], **dict(zip(NAMES, X.T, strict=True))})
    for new in (reversed_, with_more):
        assert_allclose(path.predict(new), path.predict(X))
        assert_allclose(path[4].predict(new), path[4].predict(X))
        assert_allclose(path[4].score(new, y), path[4].score(X, y))


@libraries
def test_prediction_lists_the_missing_names(base, library):
    X, y = base
    path = sh.fit(frame(library, X), y, n_lambdas=5)
    for result in (path, path[4]):
        with pytest.raises(sh.InputError, match=r"(?s)(?=.*age)(?=.*dose)"):
            result.predict(frame(library, X[:, 2:], NAMES[2:]))


def test_names_are_text_even_when_a_frames_are_not(base):
    X, y = base
    path = sh.fit(pd.DataFrame(X), y, n_lambdas=5)
    assert path.feature_names == ("0", "1", "2", "3", "4")
    assert_allclose(path.predict(pd.DataFrame(X).iloc[:, ::-1]), path.predict(X))


@pytest.mark.parametrize("l1_ratio", [1, 0])
def test_fitting_is_silent_off_a_terminal_and_a_bar_changes_nothing(base, capsys, l1_ratio):
    with_bar = sh.fit(*base, penalty=penalty(l1_ratio), progress=True)
    assert capsys.readouterr().out == ""
    for progress in (None, False):
        assert_same_fit(sh.fit(*base, penalty=penalty(l1_ratio), progress=progress), with_bar, atol=0)
        assert capsys.readouterr() == ("", "")


def test_a_perfect_ranking_has_an_auc_of_at_most_one():
    for n in range(10, 40):
        X, y = np.arange(n)[:, None], np.arange(n) >= 0.6 * n
        assert 1 - 1e-15 < sh.fit(X, y, "binomial", lambdas=[0.1])[0].score(X, y, "auc") <= 1
