"""What the report says. How it looks and behaves is tested in a browser."""

import pickle
import re
import subprocess
import sys
from importlib.metadata import version

import numpy as np
import polars as pl
import problems
import pytest
from numpy.testing import assert_allclose
from pages import AWKWARD, numbers_after, sections, words
from scipy import stats
from sklearn import metrics

import shrinkpath as sh
from shrinkpath.families import as_family
from shrinkpath.report import render
from shrinkpath.report.chart import Axis
from shrinkpath.report.prediction import kaplan_meier
from shrinkpath.report.text import MINUS, number, typeset

SHOWN = 6e-3  # three digits


def run(X, y, family="gaussian", penalty=sh.Lasso(), **options):  # noqa: B008
    return sh.cross_validate(X, y, family, penalty, **{"folds": 3, "n_lambdas": 8} | options)


def test_a_weighted_regression_with_covariates(rng):
    (X, y), weights = problems.simulated(), rng.uniform(0.2, 3, 60) * (np.arange(60) > 1)
    cv = run(X, y, weights=weights, penalty_factor={0: 0}, seed=7)
    page, model = sections(cv, rule="1se", summary={"File": "a.csv"}, notes=["A note."]), cv.model("1se")
    for fact in ["File a.csv", "60, 2 of them with a weight of 0", "Unpenalized x0", "A note."]:
        assert fact in page["data"]
    assert_allclose(numbers_after("x0 unpenalized", page["features"], 1), model.coef[0], 1e-3)
    alone = np.empty(60)
    for test in cv.folds == np.arange(3)[:, None]:
        alone[test] = np.polyval(np.polyfit(X[~test, 0], y[~test], 1, w=weights[~test] ** 0.5), X[test, 0])
    for label, score in {"R²": metrics.r2_score, "absolute error": metrics.mean_absolute_error}.items():
        expected = [score(y, each, sample_weight=weights) for each in (cv.out_of_fold("1se"), alone)]
        assert_allclose(numbers_after(label, page["held-out"]), expected, SHOWN)
    assert "covariates alone" in page["held-out"]
    assert "tuned on the same folds" in page["held-out"]
    assert_allclose(numbers_after("λ =", page["objective"], 1), cv.lambda_1se, 1e-5)
    for fact in [
        "3-fold",
        "seed 7",
        "within one standard error",
        f"NumPy {version('numpy')}",
        "All fits met",
    ]:
        assert fact in page["methods"]


def test_the_auc_is_the_mean_over_folds():
    X, y = problems.simulated("binomial")
    cv = run(X, np.where(y, "case", "control"), "binomial", positive="case")
    page, folds = sections(cv), cv.folds == np.arange(3)[:, None]
    area = np.mean([metrics.roc_auc_score(y[test], cv.out_of_fold()[test]) for test in folds])
    assert_allclose(numbers_after("AUC", page["held-out"]), [area, 0.5], SHOWN)
    assert f"case ({y.sum():.0f}), control ({60 - y.sum():.0f}) Modelled class case" in page["data"]


def test_rows_are_ranked_only_within_folds_that_hold_both_classes():
    X, y = problems.simulated("binomial")
    folds = np.where(np.arange(60) < 40, np.arange(60) % 2, 2 + y)
    cv = run(X, y, "binomial", folds=folds)
    page = sections(cv)
    area = np.mean([metrics.roc_auc_score(y[folds == k], cv.out_of_fold()[folds == k]) for k in (0, 1)])
    assert_allclose(numbers_after("AUC", page["held-out"]), [area, 0.5], SHOWN)
    assert "2 of 4 folds" in page["held-out"]

    page = sections(sh.leave_one_out(X, y, "binomial", n_lambdas=8))
    assert "AUC" not in page["held-out"]
    assert "no ROC curve" in page["held-out"]
    assert "seed" not in page["methods"]


def test_an_auc_from_a_few_of_the_folds_does_not_head_the_page(rng):
    who = np.arange(12).repeat(10)
    cv = run(rng.standard_normal((120, 5)), who % 2, "binomial", folds=10, fold_groups=who)
    page = render(cv, title="Donors")
    assert "Out-of-fold deviance" in page
    assert "of 10 folds that hold both classes" in page


def test_the_intercept_alone_scores_chance_on_a_few_donors(rng):
    who = np.arange(8).repeat(20)
    page = sections(run(rng.standard_normal((160, 5)), who % 2, "binomial", folds=8, fold_groups=who))
    assert_allclose(numbers_after("error rate", page["held-out"])[1], 0.5)
    assert_allclose(numbers_after("deviance", page["held-out"])[1], 2 * np.log(2), SHOWN)


@pytest.mark.parametrize(
    ("penalty", "word"),
    [
        (sh.Lasso(), "optimal"),
        (sh.MCP(), "stationary"),
        (sh.Lq(0.5), "stationary"),
        (sh.Stepwise(), "greedy"),
    ],
    ids=str,
)
def test_only_a_convex_fit_is_called_optimal(penalty, word):
    page = words(render(run(*problems.simulated(), penalty=penalty), title="A fit")).lower()
    assert f"certificate {word}" in page
    assert ("optimal" in page) == ("certified" in page) == (word == "optimal")


def test_a_single_split():
    X, y = problems.simulated()
    cv = run(X, y, folds=np.where(np.arange(60) < 20, 0, -1))
    page = sections(cv, rule="1se")
    error = np.mean((y - cv.out_of_fold("1se"))[:20] ** 2) ** 0.5
    assert_allclose(numbers_after("root mean squared error", page["held-out"])[0], error, SHOWN)
    assert "Each of 20 samples" in page["held-out"]
    assert "single-split" in page["methods"]


def test_many_classes_get_a_confusion_table():
    X, y, _ = sh.simulate(90, 6, 3, family="multinomial")
    cv = run(X, y, "multinomial")
    table = metrics.confusion_matrix(y, cv.model().classes[cv.out_of_fold().argmax(axis=1)])
    rows = (
        " ".join(map(str, [label, *row]))
        for label, row in zip(cv.model().classes.tolist(), table, strict=True)
    )
    assert " ".join(rows) in sections(cv)["held-out"]


def test_survival_is_compared_within_folds():
    X, y, _ = sh.simulate(90, 6, 3, family="cox")
    cv = run(X + 50, y, "cox", measure="concordance")
    page = sections(cv)
    assert_allclose(numbers_after("concordance", page["held-out"]), [cv.mean.max(), 0.5], SHOWN)
    assert "high risk" in page["held-out"]
    assert "Intercept" not in page["features"]
    assert (
        "No fold has two samples" in sections(run(X[:12], y[:12], "cox", folds=12, min_ratio=0.5))["held-out"]
    )


def test_kaplan_meier_against_scipy(rng):
    time, event, weights = rng.integers(0, 9, 40), rng.random(40) < 0.6, rng.integers(1, 4, 40)
    y = np.column_stack([time, event, np.full(40, -1.0), np.zeros(40)])
    expected = stats.ecdf(stats.CensoredData.right_censored(time.repeat(weights), ~event.repeat(weights))).sf
    times, survival = kaplan_meier(y, weights, -1)
    assert_allclose(survival[::2], expected.evaluate(times[::2]))
    late = np.array([[1, 1, 0, 0], [3, 0, 0, 0], [2, 1, 1, 0]], float)  # the last is not at risk at 1
    assert_allclose(kaplan_meier(late, np.ones(3), 0)[1][::2], [1, 1 / 2, 1 / 4, 1 / 4])


def test_each_response_is_scored(rng):
    X, y = problems.simulated()
    Y = y[:, None] + rng.standard_normal((60, 3)) * [0, 1, 3]
    cv = run(X, Y)
    page = " ".join(sections(cv, responses=AWKWARD[:3]).values())
    scores = [numbers_after(f"{name}: R²", page)[0] for name in AWKWARD[:3]]
    assert_allclose(scores, metrics.r2_score(Y, cv.out_of_fold(), multioutput="raw_values"), atol=5e-4)
    assert "Only the first 2 are drawn" in page
    assert f"x0 {AWKWARD[1]} {number(cv.model().coef[0, 1], 4, True)}" in page
    with pytest.raises(sh.InputError, match="responses has 2 names"):
        sections(cv, responses=["a", "b"])


@pytest.mark.parametrize(
    ("options", "section", "words"),
    [
        ({"lambdas": [1e6]}, "features", "No penalized feature is selected"),
        ({"lambdas": [1, 0.1, 0]}, "curve", " 0 features selected"),
        ({"lambdas": [0]}, "certificate", "null model's largest gradient"),
        ({"penalty": sh.Stepwise()}, "certificate", "nothing proves that they are the best"),
        ({"penalty": sh.MCP()}, "certificate", "local solution"),
        ({"penalty": [sh.Lasso(), sh.Ridge()]}, "curve", "same folds best deviance lasso .* ridge"),
        ({"relax": True}, "objective", "an unpenalized refit"),
        ({"adaptive": True}, "objective", "first, cross-validated fit"),
        ({"bounds": (0, np.inf)}, "objective", "within its given bounds"),
        ({"offset": np.arange(60) / 60}, "held-out", "offset alone"),
        ({"intercept": False, "standardize": False}, "objective", "ηi = Σ j xij βj, bj = βj"),
    ],
    ids=str,
)
def test_other_kinds_of_fit(options, section, words):
    page = sections(run(*problems.simulated(), **options))
    assert re.search(words, page[section])
    assert not re.search(r"\b(nan|inf|None|not finite)\b|Not converged", " ".join(page.values()))


def test_levels_and_missing_values(base):
    X, y = base
    frame = pl.DataFrame({"a": np.where(X[:, 0] > 1, np.nan, X[:, 0]), "site": [*AWKWARD[:4]] * 10})
    page = sections(run(frame, y, impute="mean", penalty_factor={"site": 0}))
    assert re.search("Categorical site .* Unpenalized site$", page["data"])
    assert f"site={AWKWARD[0]} unpenalized" in page["features"]
    assert "their levels. Missing values were replaced" in page["methods"]


def test_a_constant_response(base):
    assert "No penalized feature" in sections(run(base[0], np.ones(40)))["features"]


def test_a_fit_that_did_not_converge_is_announced_at_the_top():
    with pytest.warns(sh.ConvergenceWarning):
        page = sections(run(*problems.simulated(), tol=1e-30, n_lambdas=3))
    assert "Not converged. 4 fits" in page["header"]
    assert "fold 0; fold 1; fold 2; the full fit" in page["certificate"]
    assert "Some fits did not meet" in page["methods"]


@pytest.mark.parametrize(
    ("n", "p", "penalty", "omissions"),
    [
        (30, 20_000, sh.Ridge(), ["largest 200 of 20,000", "band holds 19,700 others"]),
        (30_000, 5, sh.Lasso(), ["A random 1,500 of the 30,000 samples"]),
    ],
)
def test_a_large_fit_makes_a_small_page_that_says_what_it_leaves_out(n, p, penalty, omissions):
    page = render(run(*sh.simulate(n, p, 3)[:2], penalty=penalty, n_lambdas=100), title="")
    assert len(page) < 400_000
    assert [each for each in omissions if each not in page] == []


@pytest.mark.parametrize(
    ("subject", "expected"),
    [
        (as_family("gaussian"), "(yi - ηi)2 / 2"),
        (sh.Tweedie(1), "exp(1 ηi) / 1 - yi ηi"),
        (sh.Tweedie(1.2), "exp(0.8 ηi) / 0.8 + yi exp(-0.2 ηi) / 0.2"),
        (sh.Ridge(), "λ Σ j vj bj2 / 2"),
        (sh.ElasticNet(0.3), "λ (0.3 Σ j vj |bj| + 0.7 Σ j vj bj2 / 2)"),
        (sh.Lq(0.5), "λ Σ j vj |bj|0.5"),
        (sh.CAP([[0, 1]], np.inf), "λ Σ g dg ‖bg‖∞"),
    ],
    ids=str,
)
def test_formulas(subject, expected):
    assert words(typeset(subject.formula.splitlines()[0])).replace("( Σ", "(Σ") == expected.replace(
        "-", MINUS
    )


def test_numbers():
    values = [0.99996, 999.7, 123456.7, -0.0, 1.5e-7, -2e12, np.nan]
    assert [number(value).replace(MINUS, "-") for value in values] == [
        *("1", "1,000", "123,457", "0", "1.5e-7", "-2e12", "not finite")
    ]


@pytest.mark.parametrize(
    "values", [[0, 0], [5, 5], [1e6, 1e6 + 0.01], [-1e-90, 3e-90], [np.nan], [-7, 1e150]]
)
def test_an_axis_has_a_few_ticks_that_can_be_told_apart(values):
    ticks = Axis.over("", values).ticks
    assert 2 <= len(ticks) == len(set(ticks.values())) <= 7


def test_writing_and_its_refusals(base, tmp_path):
    cv, file = run(*base), tmp_path / "report.html"
    sh.write_report(cv, file, title="caf\udce9 é")
    assert "<h1>caf? é</h1>" in (page := file.read_text("utf-8"))
    refused = [
        (cv, "best", "rule"),
        (cv.path, "min", "cv is"),
        (pickle.loads(pickle.dumps(cv)), "min", "pickled"),
    ]
    for result, rule, message in refused:
        with pytest.raises(sh.InputError, match=message):
            sh.write_report(result, file, rule=rule)
    assert file.read_text("utf-8") == page


def test_matplotlib_is_not_imported():
    code = "import sys, shrinkpath.report; sys.exit('matplotlib' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
