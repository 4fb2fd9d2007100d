"""Text and categorical columns, against fits on dummies that are written out here."""

import datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import shrinkpath as sh
from shrinkpath.inputs import is_identifier
from shrinkpath.selection import out_of_fold
from shrinkpath.selection.job import Job
from shrinkpath.threads import SERIAL

N = 60
NAMES = ("age", "site=a", "site=b", "site=c", "dose", "sex=M")
TIGHT = {"lambdas": [0.5, 0.1, 0.02], "tol": 1e-9}
FRAMES = {
    "pandas text": pd.DataFrame,
    "pandas objects": lambda data: pd.DataFrame(data).astype(object),
    "pandas categorical": lambda data: pd.DataFrame(data).astype({"site": "category", "sex": "category"}),
    "polars text": pl.DataFrame,
    "polars categorical": lambda data: pl.DataFrame(data).cast({"site": pl.Categorical}),
    "polars enum": lambda data: pl.DataFrame(data).cast({"site": pl.Enum(["a", "b", "unused", "c"])}),
}
both = pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame])


def table():
    """The columns, the same with dummies, and a response."""
    r = np.random.default_rng(0)
    age, dose = r.standard_normal((2, N))
    site, sex = r.choice(["c", "a", "b"], N), r.choice(["M", "F"], N)
    X = np.column_stack([age, site == "a", site == "b", site == "c", dose, sex == "M"])
    data = {"age": age, "site": site.tolist(), "dose": dose, "sex": sex.tolist()}
    return data, X, X @ [1, 2, -1, 0.3, 0.5, 1] + r.standard_normal(N)


DATA, X, Y = table()


@pytest.mark.parametrize("kind", FRAMES)
def test_a_frame_is_fitted_as_its_dummies_and_predicted_by_name(kind):
    path, plain = sh.fit(FRAMES[kind](DATA), Y, **TIGHT), sh.fit(X, Y, **TIGHT)
    assert (path.feature_names, path.columns) == (NAMES, tuple(DATA))
    assert path.levels == {"site": ("a", "b", "c"), "sex": ("F", "M")}
    assert_allclose(path.coef, plain.coef, atol=1e-7)
    rows = np.flatnonzero(X[:, 2] * X[:, 5])  # one level of each
    new = {name: [DATA[name][i] for i in rows] for name in reversed(DATA)}
    new["unrelated"] = [datetime.date(2020, 1, 1)] * len(rows)
    for make in FRAMES.values():
        assert_allclose(path.predict(make(new)), plain.predict(X[rows]), atol=1e-7)
    assert_allclose(path.predict(X), plain.predict(X), atol=1e-7)


def test_declared_levels_keep_their_order_and_may_be_numbers():
    codes = X[:, 1:4] @ [10, 2, 1]
    frame = pd.DataFrame({"age": DATA["age"], "stage": pd.Categorical(codes.astype(int))})
    model = sh.fit(frame, Y, **TIGHT)[-1]
    assert model.feature_names == ("age", "stage=1", "stage=2", "stage=10")
    expected = model.intercept + X[:, [0, 3, 2, 1]] @ model.coef
    for make in (pd.DataFrame, pl.DataFrame):
        for stage in (codes, codes.astype(int), codes.astype(int).astype(str)):
            assert_allclose(model.predict(make({"stage": stage, "age": DATA["age"]})), expected)
    enum = pl.DataFrame(DATA).cast({"site": pl.Enum(["c", "a", "b"])})
    assert sh.fit(enum, Y, **TIGHT).levels["site"] == ("c", "a", "b")


def changed(name, row, value):
    column = list(DATA[name]) if name in ("site", "sex") else list(map(str, DATA[name]))
    column[row] = value
    return DATA | {name: column}


@both
@pytest.mark.parametrize(
    ("data", "message"),
    [
        (
            changed("site", 7, "d"),
            r"'d' at row 7 .*'site', a level that the model has not seen.*'a', 'b', 'c'",
        ),
        (changed("sex", 3, "m"), r"'m' at row 3 .*'sex'"),
        (changed("site", 7, None), r"missing value at row 7, column 'site' .*impute=\"mean\""),
        (changed("dose", 9, "high"), r"'high' at row 9 .*'dose', where a number is needed"),
        ({name: DATA[name] for name in ("age", "dose", "sex")}, r"lacks .*: 'site'\."),
    ],
)
def test_new_rows_that_do_not_fit_are_refused(make, data, message):
    with pytest.raises(sh.InputError, match=message):
        sh.fit(make(DATA), Y, **TIGHT).predict(make(data))


@both
@pytest.mark.parametrize(
    ("data", "message"),
    [
        (changed("dose", 9, "n/a"), r"'n/a' at row 9 .*'dose', where a number is needed.*categorical dtype"),
        (DATA | {"dose": ["0", "1", "?"] * 20}, r"'\?' at row 2 "),
        (DATA | {"dose": ["<LOD"] * 40 + list(map(str, range(20)))}, r"'<LOD' at row 0 "),
        (changed("dose", 9, "1,5"), r"'dose' holds numbers as text"),
        (DATA | {"who": [f"p{i}" for i in range(N)]}, r"'who' has 60 different values .* ID .* Drop it"),
        (DATA | {"day": [datetime.date(2020, 1, 1)] * N}, r"'day' holds [dD]ate"),
        (DATA | {"at": np.arange(N).astype("datetime64[ms]")}, r"'at' holds [dD]atetime"),
        (DATA | {"many": [[1, 2]] * N}, r"'many' holds .* neither numbers nor text"),
        (DATA | {"site=b": DATA["age"]}, r"duplicate column names: 'site=b'"),
        (changed("site", 4, " "), r"missing value at row 4, column 'site' "),
    ],
)
def test_columns_that_are_no_features_are_refused(make, data, message):
    with pytest.raises(sh.InputError, match=message):
        sh.fit(make(data), Y)


def test_numbers_of_any_dtype_are_numbers():
    counts, flags = np.arange(N) % 7, X[:, 5] > 0
    expected = sh.fit(np.column_stack([counts, flags]), Y, **TIGHT).coef
    frames = [pd.DataFrame({"k": counts, "f": flags}).astype({"k": kind}) for kind in (int, "Int8", object)]
    frames += [
        pl.DataFrame({"k": counts, "f": flags}).cast({"k": kind}) for kind in (pl.Int128, pl.Decimal(5, 1))
    ]
    for frame in frames:
        assert_allclose(sh.fit(frame, Y, **TIGHT).coef, expected, atol=1e-7)


def test_levels_have_a_limit():
    frame = pl.DataFrame({"town": [f"t{i % 1001}" for i in range(4000)]})
    with pytest.raises(sh.InputError, match=r"'town' has 1,001 levels, and the limit is 1,000"):
        sh.fit(frame, np.arange(4000.0))


@pytest.mark.parametrize("make", [pd.Series, pl.Series])
@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["a", "b", None, "c"], True),
        ([f"p{i % 50}" for i in range(N)], True),
        ([f"{i:04}" for i in range(N)], True),
        ([f"p{i % 30}" for i in range(N)], False),
        (DATA["site"], False),
        (changed("dose", 9, "n/a")["dose"], False),
        (list(range(N)), False),
    ],
)
def test_what_counts_as_an_id(make, values, expected):
    assert is_identifier(make(values)) is expected


@pytest.mark.parametrize(
    ("named", "positional"),
    [
        ({"penalty_factor": {"site": 3}}, {"penalty_factor": [1, 3, 3, 3, 1, 1]}),
        ({"penalty_factor": {"site=b": 9, 1: 3, "sex": 2}}, {"penalty_factor": [1, 3, 9, 3, 1, 2]}),
        ({"penalty_factor": [1, 3, 2, 4]}, {"penalty_factor": [1, 3, 3, 3, 2, 4]}),
        ({"penalty_factor": [1, 2, 3, 4, 5, 6]}, {"penalty_factor": [1, 2, 3, 4, 5, 6]}),
        (
            {"bounds": ({"site": -0.1}, [9, 0.2, 9, 9])},
            {"bounds": ([-9, *[-0.1] * 3, -9, -9], [9, *[0.2] * 3, 9, 9])},
        ),
    ],
)
def test_an_argument_for_a_categorical_column_holds_for_its_dummies(named, positional):
    path = sh.fit(pl.DataFrame(DATA), Y, **named, **TIGHT)
    assert_allclose(path.coef, sh.fit(X, Y, **positional, **TIGHT).coef, atol=1e-7)


SITE = [1, 2, 3]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"penalty_factor": [1] * 5}, "each of 4 columns, or of the 6"),
        ({"penalty_factor": {4: 0}}, "from 0 to 3"),
        ({"penalty": sh.TreeLasso({"site=a": "age"})}, "the dummy 'site=a'"),
    ],
)
def test_arguments_that_miss_the_columns_are_refused(options, message):
    with pytest.raises(sh.InputError, match=message):
        sh.fit(pl.DataFrame(DATA), Y, **options)


def test_an_unpenalized_categorical_is_measured_from_its_first_level():
    frame, free = pl.DataFrame(DATA), {"site": 0}
    path = sh.fit(frame, Y, penalty_factor=free, lambdas=[10, 0.1, 0])
    means = [Y[X[:, j] == 1].mean() for j in SITE]
    assert_allclose(path.coef[0, SITE], means - means[0], atol=1e-8)
    ones = np.column_stack([np.ones(N), X])
    fitted = ones @ np.linalg.lstsq(ones, Y)[0]
    assert path.converged.all()
    for model in (path[-1], sh.least_squares(frame, Y), sh.lars(frame, Y)[-1], sh.stepwise(frame, Y)[-1]):
        assert model.converged
        assert_allclose(model.predict(frame), fitted, atol=1e-7)
    bare = sh.fit(frame, Y, penalty_factor=free, intercept=False, lambdas=[10])
    assert_allclose(bare.coef[0, SITE], means, atol=1e-8)
    assert sh.cross_validate(frame, Y > 1, "binomial", penalty_factor=free, folds=3).path.converged.all()


@pytest.mark.parametrize("level", ["0 first", "last"])
@pytest.mark.parametrize("factor", [0, 1])
def test_a_level_of_held_out_rows_alone_counts_as_the_training_average(level, factor, monkeypatch):
    monkeypatch.setattr(out_of_fold, "ROOM", 0)  # so that folds keep coefficients, and predict again
    data, folds = changed("site", 0, level), np.arange(N) % 2
    weights, train = np.random.default_rng(1).uniform(0.5, 2, N), folds == 1
    options = {"penalty_factor": [1, *[factor] * 3, 1, 1], **TIGHT}
    path = sh.fit(X[train], Y[train], weights=weights[train], **options)
    new = X.copy()
    new[0, SITE] = np.average(X[train][:, SITE], axis=0, weights=weights[train])
    errors = np.average((path.predict(new) - Y[:, None])[~train] ** 2, axis=0, weights=weights[~train])
    options["penalty_factor"] = {"site": factor}
    cv = sh.cross_validate(pl.DataFrame(data), Y, folds=folds, weights=weights, **options)
    assert_allclose(cv.scores[0], errors, rtol=1e-6)
    at = list(cv.lambdas).index(cv.lambda_min)
    assert_allclose(cv.out_of_fold()[~train], path.predict(new)[~train, at], atol=1e-6)
    alone = out_of_fold.baseline(Job(SERIAL, lambda _: None), cv.path._refit.problem, folds, cv._trained)
    assert_allclose(alone[0], np.average(Y[train], weights=weights[train]))
    weighted = sh.fit(pl.DataFrame(data), Y, weights=weights * train, **options)
    assert_allclose(weighted.predict(pl.DataFrame(data)), path.predict(new), atol=1e-6)


def test_tasks_share_their_levels():
    rows = [np.flatnonzero(X[:, 1] == 0)[:25], np.arange(30, N)]
    whole = pl.DataFrame(DATA)
    frames = [whole[rows[0]], pd.DataFrame(DATA).iloc[rows[1], ::-1]]
    ys, options = [Y[own] for own in rows], {"penalty": sh.MultiTask(), **TIGHT}
    model, plain = sh.fit(frames, ys, **options)[-1], sh.fit([X[own] for own in rows], ys, **options)[-1]
    assert model.feature_names == NAMES
    assert_allclose(model.coef, plain.coef, atol=1e-6)
    assert_allclose(model.score(frames, ys), plain.score([X[own] for own in rows], ys), rtol=1e-6)
    new = X.copy()
    new[X[:, 1] == 1, 1:4] = X[rows[0], 1:4].mean(axis=0)
    assert_allclose(model.predict([whole, whole]), plain.predict([new, X]), atol=1e-6)


def test_where_columns_are_named_by_numbers_a_number_is_a_name():
    frame = pd.DataFrame(X, columns=[7, 2, 1, 0, "dose", "sex"])
    path = sh.fit(frame, Y, penalty_factor={0: np.inf}, penalty=sh.GroupLasso({7: "g", 2: "g"}), **TIGHT)
    plain = sh.fit(X, Y, penalty_factor={3: np.inf}, penalty=sh.GroupLasso({0: "g", 1: "g"}), **TIGHT)
    assert_array_equal(path.coef != 0, plain.coef != 0)
    assert_allclose(path.coef, plain.coef, atol=1e-7)


@pytest.mark.parametrize("role", ["y", "weights", "offset"])
def test_a_series_with_the_frame_s_samples_in_another_order_is_refused(base, role):
    X = pd.DataFrame(base[0], index=[f"s{i}" for i in range(40)])
    arguments = {"y": base[1], role: pd.Series(abs(base[1]), index=X.index[::-1])}
    with pytest.raises(sh.InputError, match=f"{role} has the index of X in another order"):
        sh.fit(X, **arguments)
