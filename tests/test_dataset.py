"""A `Dataset` in the place of X, y and family, from frames and from files."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from commands import table_of
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from studies import both_ways, noise

import shrinkpath as sh
from shrinkpath.estimators import PathClassifier, PathRegressor

study = pytest.fixture(both_ways)

RANDOM = np.random.default_rng(1)
X = noise(60)
Y = 2 * X["g0"].to_numpy() - X["g1"].to_numpy() + RANDOM.standard_normal(60)
IDS = [f"s{row}" for row in range(60)]
TABLE = X.with_columns(y=Y, tube=pl.Series(IDS))
SHORT = {"n_lambdas": 8}


def test_what_a_dataset_holds():
    data = sh.Dataset(TABLE.with_columns(TABLE["y"].scatter([1, 2], None)), target="y")
    kept = [0, *range(3, 60)]
    assert data.X.equals(X[kept])
    assert_array_equal(data.y, Y[kept])
    assert (data.family, data.fold_groups, data.dropped) == ("gaussian", None, {"y is missing": 2})
    assert data.ids.to_list() == [IDS[row] for row in kept]
    assert "58 of 60; 2 dropped: y is missing" in str(data)
    assert (
        sh.Dataset(TABLE.drop("tube"), "y", where="g0 > 0").ids.to_list()
        == np.flatnonzero(X["g0"] > 0).tolist()
    )


@pytest.mark.parametrize(
    "call",
    [
        lambda *data: sh.fit(*data, penalty=sh.Ridge(), **SHORT).coef,
        lambda *data: sh.cross_validate(*data, folds=3, **SHORT).mean,
        lambda *data: sh.leave_one_out(*data, **SHORT).mean,
        lambda *data: sh.assess(*data, repeats=2, folds=2, **SHORT).scores,
        lambda *data: sh.compare(*data, penalties={"a": sh.Lasso()}, repeats=2, folds=2, **SHORT).scores["a"],
        lambda *data: sh.stability_selection(*data, pairs=2).frequency,
        lambda *data: sh.lars(*data).coef,
        lambda *data: sh.stepwise(*data, max_features=3).coef,
        lambda *data: sh.least_squares(*data).coef,
        lambda *data: PathRegressor(cv=3).fit(*data).coef_,
        lambda *data: PathRegressor(lam=0.1).fit(*data).predict(data[0]),
        lambda *data: PathRegressor(lam=0.1).fit(*data).score(*data),
        lambda *data: sh.fit(*data, **SHORT).predict(data[0]),
        lambda *data: sh.fit(*data, **SHORT)[5].score(*data, "mae"),
    ],
)
def test_every_function_takes_it(call):
    assert_allclose(call(sh.Dataset(TABLE, "y")), call(X.to_numpy(), Y))


def test_basis_pursuit_and_the_classifier_take_it():
    assert_allclose(sh.basis_pursuit(sh.Dataset(TABLE[:6], "y")).coef, sh.basis_pursuit(X[:6], Y[:6]).coef)
    data = sh.Dataset(TABLE.with_columns(y=(labels := np.where(Y > 0, "case", "control"))), "y")
    ours, plain = PathClassifier(lam=0.05).fit(data), PathClassifier(lam=0.05).fit(X, labels)
    assert_allclose(ours.predict_proba(data), plain.predict_proba(X))
    assert ours.score(data) == plain.score(X, labels)


def test_arguments_after_it_move_up_and_none_is_ignored():
    data = sh.Dataset(TABLE.with_columns(w=RANDOM.random(60)), "y", weights="w", covariates="g7")
    assert sh.fit(data, sh.Ridge(), **SHORT).penalty == sh.Ridge()
    assert sh.fit(data, family=sh.Huber(1), **SHORT).family == "huber"
    for call, named in [
        (lambda: sh.fit(data, y=Y), "holds y"),
        (lambda: sh.fit(data, weights=np.ones(60)), "its own weights"),
        (lambda: sh.basis_pursuit(data), "cannot use the Dataset's weights"),
        (lambda: sh.lars(data, impute="mean"), "'g7' unpenalized"),
        (lambda: sh.lars(sh.Dataset(TABLE.with_columns(y=Y > 0), "y")), "family"),
        (lambda: sh.fit(X), "needs y"),
        (lambda: sh.fit(sh.Dataset(TABLE)), "Give target"),
        (lambda: sh.Dataset(X.to_numpy(), "y"), "ndarray"),
        (lambda: sh.Dataset(TABLE, "y", sheet="one"), "sheet is for reading a file"),
        (lambda: sh.Dataset(TABLE, "y", remove="file"), "remove is for a .bed"),
        (lambda: sh.Dataset(TABLE, family="poisson"), "family is about a target"),
        (lambda: sh.Dataset(TABLE, "y", ignore="y*"), "only columns with another role"),
        (lambda: sh.Dataset(TABLE, "y", where="g0 > 0, g1 > 0"), "g0 > 0, g1 > 0"),
        (lambda: sh.Dataset(TABLE, "y", weights=np.ones(60)), "name of a column"),
    ]:
        with pytest.raises(sh.InputError, match=named):
            call()


def test_weights_an_offset_and_covariates_reach_the_fit_and_the_prediction(study):
    weights, offset, counts = RANDOM.random(60), RANDOM.random(60), RANDOM.poisson(np.exp(Y / 3))
    sheet = pl.DataFrame(
        {"tube": IDS, "n": counts, "w": weights, "t": offset, "age": RANDOM.normal(50, 9, 60)}
    )
    options = {"labels": sheet[::-1], "family": "poisson", "weights": "w", "offset": "t", "covariates": "age"}
    data, cv = study.fit(TABLE.drop("y"), target="n", **options)
    values = X.with_columns(sheet["age"]).to_numpy()
    plain = sh.cross_validate(
        values, counts, "poisson", folds=3, weights=weights, offset=offset, penalty_factor={8: 0}
    )
    assert_allclose(cv.model().coef, plain.model().coef)
    want = np.exp(plain.model().intercept + offset + values @ plain.model().coef)
    assert_allclose(cv.model().predict(data), want)
    assert_allclose(sh.load("o/model.npz").predict(sh.Dataset(TABLE, labels=sheet)), want)
    assert_allclose(
        table_of(study.run("predict o/model.npz data.csv --labels labels0.csv"))["prediction"], want
    )
    with pytest.raises(sh.InputError, match="offset names 't'"):
        cv.model().predict(sh.Dataset(TABLE, labels=sheet.drop("t")))


def test_pandas_reads_as_the_file_that_it_would_write(tmp_path):
    frame = pd.DataFrame(X.to_numpy(), pd.Index(IDS, name="tube"), X.columns)
    frame = frame.assign(
        site=["a", "b", None] * 20, dose=pd.array([1, None, 5] * 20), y=Y, text=X["g1"].cast(str)
    )
    frame.to_csv(tmp_path / "data.csv")
    ours, theirs = (sh.Dataset(source, "y", impute="mean") for source in (frame, tmp_path / "data.csv"))
    assert ours.ids.to_list() == theirs.ids.to_list() == IDS
    assert_allclose(sh.fit(ours, **SHORT).coef, sh.fit(theirs, **SHORT).coef)
    turned = sh.Dataset(frame[X.columns].T, "y", labels=frame["y"][::-1], transpose=True)
    assert turned.X.equals(X)
    assert_array_equal(turned.y, Y)


def test_a_transposed_frame_loses_no_sample_to_a_word():
    turned = X.transpose(include_header=True, column_names=IDS)
    turned = turned.with_columns(turned["s3"].cast(str).scatter(0, "n.d."), note=pl.lit("a gene"))
    with pytest.raises(sh.InputError, match=r"'s3' of the frame has 'n\.d\.'"):
        sh.Dataset(turned, transpose=True)
    data = sh.Dataset(turned, transpose=True, missing={"n.d."})
    assert data.ids.to_list() == IDS
    assert_array_equal(data.X, X.with_columns(X["g0"].scatter(3, None)))


def test_a_sparse_frame_stays_sparse():
    values = sparse.random_array((60, 30), density=0.2, rng=RANDOM)
    frame = pd.DataFrame(values.toarray()).astype(pd.SparseDtype(float, 0)).add_prefix("g").assign(y=Y)
    data = sh.Dataset(frame, "y", ignore="g29")
    assert data.X.sparse.density < 0.3
    path = sh.fit(data, **SHORT)
    assert_allclose(
        path.predict(data), sh.fit(values.tocsc()[:, :29], Y, **SHORT).predict(values.tocsc()[:, :29])
    )


@pytest.mark.parametrize(
    ("y", "modelled"),
    [
        (np.where(Y > 0, "case", "control"), "case"),
        (pd.Categorical(np.where(Y > 0, "a", "b"), ["b", "a"], ordered=True), "a"),
        (pd.Categorical(np.where(Y > 0, "case", "control")), "case"),
        (Y > 0, True),
    ],
)
def test_the_modelled_class_is_the_plain_one_and_is_told(y, modelled):
    data = sh.Dataset(pd.DataFrame(X.to_dict()).assign(y=y), "y")
    model = sh.fit(data, **SHORT)[5]
    assert (model.positive, model.coef[0] > 0) == (modelled, True)
    assert f"y is {modelled!r}" in str(data)


def test_successes_out_of_trials(study):
    trials = RANDOM.integers(3, 20, 60)
    successes = RANDOM.binomial(trials, 1 / (1 + np.exp(-Y / 2)))
    data, _ = study.fit(X.with_columns(k=successes, n=trials), target="k", trials="n")
    each = np.concatenate([np.arange(n) < k for k, n in zip(successes, trials, strict=True)])
    plain = sh.fit(X.to_numpy().repeat(trials, axis=0), each, "binomial", lambdas=[0.02], tol=1e-8)
    assert_allclose(sh.fit(data, lambdas=[0.02], tol=1e-8).coef, plain.coef, atol=1e-6)
    assert "negative count" in study.stop(X.with_columns(k=trials + 1, n=trials), target="k", trials="n")


WIDE = pl.DataFrame(
    RANDOM.standard_normal((20, 9)), ["y", "PC1", "PC10", "PC2", "lh_a", "lh_b", "rh_a", "a,b", "a-b"]
)


@pytest.mark.parametrize(
    ("listed", "columns"),
    [
        ("PC1-PC2", ["PC1", "PC2"]),
        ("PC1-PC10", ["PC1", "PC10", "PC2"]),
        ("PC2-lh_b", ["PC2", "lh_a", "lh_b"]),
        ("lh_*", ["lh_a", "lh_b"]),
        ("?h_a,pc1", ["lh_a", "rh_a", "PC1"]),
        ("a,b", ["a,b"]),
        (["a-b", "RH_A"], ["a-b", "rh_a"]),
    ],
)
def test_lists_of_columns(study, listed, columns):
    assert study.fit(WIDE, target="Y", covariates=listed)[0].unpenalized == columns
    assert set(WIDE.columns) - set(sh.Dataset(WIDE, "y", ignore=listed).columns) == {"y", *columns}


def test_a_pattern_passes_over_a_column_that_is_named_outright():
    assert sh.Dataset(WIDE, "y", ignore="PC*", unpenalized="PC1").columns[:2] == ["PC1", "lh_a"]


def test_a_list_that_names_nothing_stops(study):
    assert "--ignore names 'x*', 'PC1-PC7'" in study.stop(WIDE, target="y", ignore="x*,PC1-PC7")
    assert "--target names 'Ab'" in study.stop(WIDE.rename({"y": "ab", "PC1": "AB"}), target="Ab")


def test_where_chooses_rows_by_any_table(study):
    sheet = pl.DataFrame({"tube": IDS, "qc": [1, 1, 0, None] * 15, "the site": ["a", "b", "c"] * 20})
    data, _ = study.fit(TABLE, target="y", labels=sheet[::-1], where=["qc = 1", """"the site" <> 'c'"""])
    assert data.ids.to_list() == [IDS[row] for row in range(60) if row % 4 < 2 and row % 3 < 2]
    assert data.dropped["not qc = 1"] == 30
    for condition, named in [
        ("qd = 1", "'qd'"),
        ("g0 +", "SQL"),
        ("g0", "true or false"),
        ("g0 > 9", "No sample"),
    ]:
        assert named in study.stop(TABLE, target="y", where=condition)


PART = np.resize(["train", "train", "validation", "Test"], 60)


def test_a_split_tunes_on_validation_and_never_sees_the_test_rows(study):
    data, cv = study.fit(TABLE.with_columns(part=PART), {}, target="y", split="part")
    used, values = PART != "Test", X.to_numpy()
    training = sh.fit(values[PART == "train"], Y[PART == "train"], lambdas=cv.lambdas)
    errors = training.predict(values[PART == "validation"]) - Y[PART == "validation", None]
    assert_allclose(cv.mean, (errors**2).mean(axis=0), rtol=1e-3)
    model = sh.fit(values[used], Y[used], lambdas=[cv.lambda_min])[0]
    error = np.mean((model.predict(values[~used]) - Y[~used]) ** 2)
    assert [cv.model().score(data.test), study.told["test"]["score"]] == pytest.approx([error, error], 1e-3)
    assert data.test.ids.to_list() == IDS[3::4]
    other = sh.Dataset(TABLE.with_columns(part=PART, y=np.where(used, Y, -Y)), "y", split="part")
    assert_array_equal(sh.cross_validate(other).model().coef, cv.model().coef)
    assert "its own folds" in study.stop(TABLE.with_columns(part=PART), target="y", split="part")
    assert "'dev'" in study.stop(
        TABLE.with_columns(part=np.resize(["train", "dev"], 60)), target="y", split="part"
    )


def test_new_rows_need_only_the_selected_columns_and_are_read_as_in_training(study):
    site = np.resize(["01", "b", "c"], 60)
    table = TABLE.with_columns(y=Y + 3 * (site == "01"), site=site, g0=X["g0"].scatter(0, -200))
    _, cv = study.fit(table, {"folds": 3, "max_features": 4}, target="y", missing=-200, impute="mean")
    model = cv.model()
    new = table.select(model.needed_columns[::-1]).with_columns(g9=pl.lit("n.d."))[:2]
    want = model.predict(table.with_columns(table["g0"].scatter(0, None))[:2])
    assert len(model.needed_columns) < 6
    assert_allclose(model.predict(sh.Dataset(new)), want)
    new.write_csv("new.csv")
    assert_allclose(table_of(study.run("predict o/model.npz new.csv"))["prediction"], want)


def test_a_model_without_features_predicts_a_dataset():
    model = sh.fit(sh.Dataset(TABLE, "y"), **SHORT)[0]
    assert_allclose(model.predict(sh.Dataset(TABLE["tube", "g5"])), np.full(60, Y.mean()))


def test_it_pickles_and_leaves_its_frame_alone(tmp_path):
    TABLE.write_csv(tmp_path / "data.csv")
    data, before = sh.Dataset(tmp_path / "data.csv", "y"), TABLE.clone()
    copy, model = pickle.loads(pickle.dumps(data)), sh.fit(data, **SHORT)[5]
    assert str(copy) == str(data)
    assert_array_equal(model.predict(copy), model.predict(data))
    sh.Dataset(TABLE, "y", missing=TABLE["g0"][0], categorical=[])
    assert TABLE.equals(before)


def test_a_fits_error_names_the_line_and_the_option(tmp_path):
    TABLE.with_columns(TABLE["y"].scatter(0, None), TABLE["g2"].scatter(5, None)).write_csv(
        file := tmp_path / "d.csv"
    )
    with pytest.raises(sh.InputError, match=r"line 7 of .*d\.csv, column 'g2'.* impute='mean'"):
        sh.fit(sh.Dataset(file, "y"))
