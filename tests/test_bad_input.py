"""Bad input raises an InputError that names the argument and, where there is one, the row or column."""

import re
from contextlib import contextmanager

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse as sp

import shrinkpath as sh

not_finite = pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
libraries = pytest.mark.parametrize("library", [pd, pl], ids=["pandas", "polars"])


@contextmanager
def refused(*words):
    with pytest.raises(sh.InputError) as caught:
        yield
    for word in words:
        assert re.search(rf"\b{word}\b", str(caught.value))


def ones_but(value, at, size=40):
    values = np.ones(size)
    values[at] = value
    return values


def test_the_error_and_the_warning_have_standard_bases():
    assert issubclass(sh.InputError, ValueError)
    assert issubclass(sh.ConvergenceWarning, Warning)


@not_finite
@pytest.mark.parametrize(
    "container", [np.asarray, np.asfortranarray, np.float32, sp.csr_array, sp.csc_array, sp.coo_array]
)
def test_the_first_bad_cell_of_x_is_named(base, container, value):
    X, y = base
    X[[3, 17, 17], [2, 2, 4]] = value
    with refused("X", "row 3", "column 2"):
        sh.fit(container(X), y)


@not_finite
@pytest.mark.parametrize("l1_ratio", [1, 0])
def test_a_bad_cell_is_found_anywhere_in_a_wide_x(rng, l1_ratio, value):
    X = rng.standard_normal((37, 3001))
    X[36, 3000] = value
    with refused("X", "row 36", "column 3000"):
        sh.cross_validate(X, X[:, 0], "gaussian", sh.Lasso() if l1_ratio else sh.Ridge())


@libraries
@pytest.mark.parametrize("value", [None, np.nan])
def test_a_missing_cell_of_a_frame_is_named(library, value):
    with refused("row 2", "dose"):
        sh.fit(library.DataFrame({"age": [1.0, 2, 3, 5], "dose": [1.0, 4.0, value, 2.0]}), [1, 2, 3, 4])


@not_finite
@pytest.mark.parametrize("name", ["y", "weights", "offset"])
def test_the_first_bad_row_of_a_vector_is_named(base, name, value):
    with refused(name, "row 3"):
        sh.fit(base[0], **{"y": base[1], name: ones_but(value, [3, 17])})


@pytest.mark.parametrize(("name", "family"), [("weights", "gaussian"), ("y", "poisson")])
def test_the_first_negative_row_is_named(base, name, family):
    with refused(name, "row 3"):
        sh.fit(base[0], family=family, **{"y": np.abs(base[1]), name: ones_but(-1, [3, 17])})


@pytest.mark.parametrize(
    "labels",
    [[0, 1, 0, np.nan], ["a", "b", "a", None], pd.Series(["a", "b", "a", None]), ["a", "a", "a", " "]],
)
@pytest.mark.parametrize("family", ["binomial", "multinomial"])
def test_a_missing_label_is_not_a_class(base, labels, family):
    with refused("y", "row 3"):
        sh.fit(base[0][:4], labels, family)


@pytest.mark.parametrize(
    ("slip", "remedy"),
    [
        ({"X": np.ones(40)}, "two axes"),
        ({"X": pl.LazyFrame({"a": range(40)})}, "Collect"),
        ({"family": sh.Ridge()}, "penalty=Ridge"),
        ({"family": "robust"}, "huber"),
        ({"bounds": {0: (0, 1), 1: (0, 1)}}, "not a dict"),
    ],
)
def test_a_common_slip_is_told_its_remedy(base, slip, remedy):
    with refused(remedy):
        sh.fit(**{"X": base[0], "y": base[1], **slip})


FIT = [
    ("X", np.ones(40)),
    ("X", np.ones((40, 5, 2))),
    ("X", np.ones((40, 0))),
    ("X", np.ones((40, 5), dtype=complex)),
    ("X", np.full((40, 5), "a")),
    ("X", [[1, 2], [3]] * 20),
    ("X", None),
    ("y", np.ones(39)),
    ("y", ["a", "b"] * 20),
    ("y", np.arange(40) * 1j),
    ("y", None),
    ("family", "gausian"),
    ("family", None),
    ("penalty", "nonsense"),
    ("penalty", 0.5),
    ("lambdas", []),
    ("lambdas", [0.1, -0.1]),
    ("lambdas", [np.nan]),
    ("lambdas", ["small"]),
    ("n_lambdas", 0),
    ("n_lambdas", 2.5),
    ("min_ratio", 0),
    ("min_ratio", 1.5),
    ("min_ratio", np.nan),
    ("weights", np.ones(39)),
    ("weights", np.zeros(40)),
    ("offset", np.ones(41)),
    ("penalty_factor", np.ones(4)),
    ("penalty_factor", ones_but(-1, 2, 5)),
    ("penalty_factor", ones_but(np.nan, 2, 5)),
    ("bounds", (0.5, 1)),
    ("bounds", (-1, -0.5)),
    ("bounds", (np.nan, 1)),
    ("bounds", (np.zeros(4), 1)),
    ("bounds", (-1, 0, 1)),
    ("bounds", 1),
    ("max_features", -1),
    ("feature_names", ["a", "b"]),
    ("positive", 1),
    ("tol", -1e-4),
    ("tol", np.nan),
    ("threads", 0),
]


@pytest.mark.parametrize(("name", "value"), FIT, ids=[f"{name}-{k}" for k, (name, _) in enumerate(FIT)])
def test_a_bad_argument_of_fit_is_named(base, name, value):
    with refused(name):
        sh.fit(**{"X": base[0], "y": base[1], name: value})


@libraries
def test_y_is_no_feature(base, library):
    frame = library.DataFrame({"dose": base[0][:, 0], "days": np.exp(base[1]), "state": ["ill", "well"] * 20})
    for y, family, name in [
        (frame["days"], "gaussian", "days"),
        (frame[["days"]], "gaussian", "days"),
        (frame["state"], "binomial", "state"),
        (sh.Survival(frame["days"], np.ones(40)), "cox", "days"),
    ]:
        with refused(name, "Drop it"):
            sh.fit(frame, y, family)
        sh.fit(frame, y, family, penalty_factor={name: np.inf}, n_lambdas=2)
    sh.fit(frame, frame["dose"] + base[1], n_lambdas=2)


def test_no_rows():
    with refused("X"):
        sh.fit(np.ones((0, 5)), [])


@pytest.mark.parametrize(
    ("family", "y", "weights"),
    [
        ("binomial", np.ones(40), None),
        ("binomial", np.arange(40) % 3, None),
        ("binomial", np.arange(40) % 2, np.arange(40) % 2),
        ("poisson", np.zeros(40), None),
    ],
    ids=["one class", "three classes", "one class with weight", "no counts"],
)
def test_a_response_with_no_finite_null_model(base, family, y, weights):
    with refused("y"):
        sh.fit(base[0], y, family, weights=weights)


def test_a_positive_class_that_is_not_in_y(base):
    with refused("positive", "tumour"):
        sh.fit(base[0], ["case", "control"] * 20, "binomial", positive="tumour")


@pytest.mark.parametrize("l1_ratio", [-0.1, 1.1, np.nan])
def test_a_mixing_value_out_of_range(base, l1_ratio):
    with refused("l1_ratio"):
        sh.fit(*base, penalty=sh.ElasticNet(l1_ratio))


def test_a_name_that_is_no_column(base):
    with refused("penalty_factor", "agee"):
        sh.fit(pd.DataFrame(base[0], columns=["age", *"bcde"]), base[1], penalty_factor={"agee": 0})


def test_a_column_name_used_twice(base):
    with refused("dose"):
        sh.fit(pd.DataFrame(base[0], columns=["dose", "b", "dose", "d", "e"]), base[1])


def test_a_bound_that_excludes_zero_names_its_column(base):
    with refused("bounds", "(column 2|x2)"):
        sh.fit(*base, bounds=([0, 0, 0.5, 0, 0], 1))


def test_a_sparse_index_outside_the_matrix(base):
    X = sp.csc_array(base[0])
    X.indices[39] = 40
    with refused("X"):
        sh.fit(X, base[1])


def test_a_misspelt_keyword(base):
    with pytest.raises(TypeError, match="standardise"):
        sh.fit(*base, standardise=False)
    with pytest.raises(TypeError, match="standardise"):
        sh.cross_validate(*base, "gaussian", sh.Lasso(), standardise=False)


@pytest.mark.parametrize(
    ("word", "options"),
    [
        ("folds", {"folds": 1}),
        ("folds", {"folds": 41}),
        ("folds", {"folds": 2.5}),
        ("folds", {"folds": np.arange(39) % 3}),
        ("folds", {"folds": np.zeros(40)}),
        ("fold_groups", {"fold_groups": np.arange(39)}),
        ("(fold_groups|groups)", {"folds": 5, "fold_groups": np.zeros(40)}),
        ("measure", {"measure": "accuracy"}),
        ("auc", {"measure": "auc"}),
        ("error", {"measure": "error"}),
        ("penalty", {"penalty": []}),
    ],
)
def test_a_bad_argument_of_cross_validate_is_named(base, word, options):
    with refused(word):
        sh.cross_validate(*base, "gaussian", **{"penalty": sh.Lasso()} | options)


def test_an_unknown_rule(base):
    cv = sh.cross_validate(*base, "gaussian", sh.Lasso(), folds=3, n_lambdas=3)
    with refused("rule"):
        cv.model(rule="best")


@pytest.mark.parametrize("lam", [-0.1, np.nan])
def test_a_bad_lambda_for_at(base, lam):
    path = sh.fit(*base, n_lambdas=3)
    with refused("lam"):
        path.at(lam)


@pytest.mark.parametrize(
    ("words", "options"),
    [
        (["X", "4", "5"], {"X": np.ones((40, 4))}),
        (["X", "6", "5"], {"X": np.ones((40, 6))}),
        (["X", "row 3"], {"X": np.outer(ones_but(np.nan, 3), np.ones(5))}),
        (["kind"], {"kind": "probability"}),
        (["class"], {"kind": "class"}),
        (["offset"], {"offset": np.ones(39)}),
        (["offset", "row 3"], {"offset": ones_but(np.nan, 3)}),
    ],
)
def test_a_bad_argument_of_predict_is_named(base, words, options):
    path = sh.fit(*base, n_lambdas=3)
    for result in (path, path[2]):
        with refused(*words):
            result.predict(**{"X": base[0]} | options)


def test_a_bad_argument_of_score_is_named(base):
    X, labels = base[0], np.where(base[1] > 0, "case", "control")
    model = sh.fit(X, labels, "binomial", lambdas=[0.05])[0]
    with refused("y"):
        model.score(X, labels[:39])
    with refused("other"):
        model.score(X, ["other", *labels[1:]])
    with refused("measure"):
        model.score(X, labels, measure="accuracy")


def test_a_response_too_small_to_square(base):
    with pytest.raises(sh.InputError, match="y is too small"):
        sh.fit(base[0], base[1] * 1e-150)


def test_a_held_out_rate_that_always_overflows(rng):
    X = rng.standard_normal((40, 2))
    y = rng.poisson(np.exp(X[:, 0]))
    X[7, 0] = 1e6
    with pytest.raises(sh.InputError, match="fold 3"):
        sh.cross_validate(X, y, "poisson", folds=np.arange(40) % 4, lambdas=[0.1, 0.01])


@pytest.mark.parametrize("method", [sh.lars, sh.stepwise, sh.least_squares, sh.basis_pursuit])
def test_exact_methods_refuse_tasks_with_their_own_rows(base, method):
    X, y = base
    with pytest.raises(sh.InputError, match="X is a list of tasks"):
        method([X[:25], X[25:]], [y[:25], y[25:]])
