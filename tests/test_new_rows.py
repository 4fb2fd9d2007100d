"""What a prediction takes: columns by name from any container, only those needed, and the offset."""

import tracemalloc
from decimal import Decimal
from types import SimpleNamespace

import dask.array as da
import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose
from sklearn.feature_selection import SelectFromModel

import shrinkpath as sh
from shrinkpath.estimators import PathRegressor

RANDOM = np.random.default_rng(0)
FRAME = pd.DataFrame(RANDOM.standard_normal((60, 6)), columns=list("abcdef"))
Y = (FRAME["b"] - 2 * FRAME["e"]).to_numpy() + RANDOM.standard_normal(60) / 5
ONE = {"lambdas": [0.2], "tol": 1e-9}


class Annotated:
    """As much of AnnData as matters. Like that, it has items that are again of its kind."""

    def __init__(self, frame):
        self.X, self.shape = sp.csr_array(frame.to_numpy()), frame.shape
        self.obs_names, self.var_names = frame.index.astype(str), frame.columns

    def __len__(self):
        return self.shape[0]

    def __getitem__(self, rows):
        raise AssertionError("NumPy is taking it apart")


class Columns:
    def __init__(self, frame):
        self.columns, self._frame = list(frame), frame

    def __getitem__(self, name):
        return self._frame[name].to_numpy()


class Stream:
    def __init__(self, frame):
        self.columns, self._frame = None, pl.DataFrame(frame.to_dict("list"))

    def __arrow_c_stream__(self, requested_schema=None):
        return self._frame.__arrow_c_stream__(requested_schema)


def labelled(frame):
    """As much of xarray as matters."""
    return SimpleNamespace(data=frame.to_numpy(), dims=("sample", "gene"), indexes={"gene": frame.columns})


def optional(name):
    return pytest.importorskip(name, exc_type=ImportError)


NAMED = {
    "pandas": lambda frame: frame,
    "pandas sparse": lambda frame: frame.astype(pd.SparseDtype(float, 0)),
    "polars": lambda frame: pl.DataFrame(frame.to_dict("list")),
    "dict": lambda frame: frame.to_dict("list"),
    "structured": lambda frame: frame.to_records(index=False),
    "columns": Columns,
    "arrow stream": Stream,
    "annotated": Annotated,
    "labelled": labelled,
    "dask": lambda frame: optional("dask.dataframe").from_pandas(frame, 2),
    "pyarrow": lambda frame: optional("pyarrow").table(frame.set_axis(frame.index.to_numpy() ** 2)),
    "xarray": lambda frame: optional("xarray").DataArray(frame),
    "xarray dataset": lambda frame: optional("xarray").Dataset(frame),
    "anndata": lambda frame: optional("anndata").AnnData(frame.rename(index=str)),
}


@pytest.fixture(scope="module")
def model():
    model = sh.fit(FRAME, Y, **ONE)[0]
    assert model.needed_columns == ("b", "e")
    return model


def by_hand(model):
    return model.intercept + FRAME.to_numpy() @ model.coef


@pytest.mark.parametrize("kind", NAMED)
def test_any_container_with_names_goes_by_them(model, kind):
    fitted = sh.fit(NAMED[kind](FRAME), Y, **ONE)[0]
    assert fitted.feature_names == tuple("abcdef")
    assert_allclose(fitted.coef, model.coef, atol=1e-8)
    for new in (FRAME.iloc[:, ::-1], FRAME[["e", "b"]], FRAME.assign(a=np.nan, z=np.inf)):
        assert_allclose(model.predict(NAMED[kind](new)), by_hand(model))
    with pytest.raises(sh.InputError, match="lacks columns that the model needs: 'e'"):
        model.predict(NAMED[kind](FRAME.drop(columns="e")))
    gapped = FRAME.assign(a=np.nan, e=FRAME["e"].mask(FRAME.index == 7))
    with pytest.raises(sh.InputError, match="row 7, column 'e'"):
        model.predict(NAMED[kind](gapped))


@pytest.mark.parametrize("make", [np.array, sp.csr_array, sp.dok_array, da.from_array, np.ndarray.tolist])
def test_an_array_takes_feature_names(model, make):
    X, names = make(FRAME[["e", "a", "b"]].to_numpy()), ["e", "a", "b"]
    assert_allclose(model.predict(X, feature_names=names), by_hand(model))
    assert model.score(X, Y, "mse", feature_names=names) == pytest.approx(np.mean((Y - by_hand(model)) ** 2))
    cox = sh.fit(FRAME[["b", "e"]], sh.Survival(np.exp(Y), Y < 2), "cox", **ONE)
    assert_allclose(cox.predict(X, feature_names=names), cox.predict(FRAME))
    assert_allclose(cox[0].survival(X, 1, feature_names=names), cox[0].survival(FRAME, 1))


def test_feature_names_that_cannot_be_used_are_refused(model):
    X = FRAME.to_numpy()
    with pytest.raises(sh.InputError, match="one name for each of the 6"):
        model.predict(X, feature_names=["b", "e"])
    with pytest.raises(sh.InputError, match="differs from the frame's own"):
        model.predict(FRAME, feature_names=list("fedcba"))
    with pytest.raises(sh.InputError, match="fitted without names"):
        sh.fit(X, Y, **ONE).predict(X, feature_names=list("abcdef"))


def test_a_model_without_names_goes_by_position_or_by_those_that_it_shows(model):
    plain = sh.fit(FRAME.to_numpy(), Y, **ONE)[0]
    counted_from_one = FRAME.set_axis([f"x{j + 1}" for j in range(6)], axis=1)
    for new in (FRAME, counted_from_one, pd.DataFrame({"x4": FRAME["e"], "x1": FRAME["b"]})):
        assert_allclose(plain.predict(new), by_hand(model))


@pytest.mark.parametrize("kind", ["pandas", "polars", "dict", "structured"])
def test_what_is_not_needed_does_no_harm(kind):
    site = np.resize(["u", "v", "w"], 60)
    path = sh.fit(FRAME.assign(site=site), Y, weights=site != "w", lambdas=[9, 0.2])
    new = FRAME.assign(site="unseen", a="n/a", c=np.nan)
    assert_allclose(path.predict(NAMED[kind](new)), path.intercept + FRAME.to_numpy() @ path.coef[:, :6].T)
    assert_allclose(path[0].predict(NAMED[kind](new[["a"]])), np.full(60, path.intercept[0]))


def test_a_stray_word_or_a_repeated_name_matters_only_in_a_needed_column(model):
    worded = FRAME.assign(a="n/a")
    assert_allclose(model.predict(worded.to_numpy(), feature_names=list(worded)), by_hand(model))
    assert_allclose(model.predict(FRAME[["a", "a", "b", "e"]]), by_hand(model))
    with pytest.raises(sh.InputError, match="duplicate column names: 'e'"):
        model.predict(FRAME[["b", "e", "e"]])


def test_an_unknown_object_is_named_at_once(model):
    class Unknown:
        __len__, __getitem__, shape = Annotated.__len__, Annotated.__getitem__, (60, 6)

    for call in (
        model.predict,
        lambda X: sh.fit(X, Y),
        lambda y: sh.fit(FRAME, y),
        lambda X: PathRegressor().fit(X, Y),
    ):
        with pytest.raises(sh.InputError, match="is of type Unknown"):
            call(Unknown())
    with pytest.raises(sh.InputError, match="X is of type str"):
        sh.fit("data.csv", Y)


def test_the_names_of_annotated_samples_and_genes_count(model):
    frame = FRAME.rename(index="cell{}".format)
    with pytest.raises(sh.InputError, match="another order"):
        sh.fit(Annotated(frame), pd.Series(Y, frame.index).sort_values())
    estimator = PathRegressor(lam=0.2, tol=1e-9).fit(Annotated(frame), Y)
    assert_allclose(estimator.predict(Annotated(frame.iloc[:, ::-1])), by_hand(model))


def test_a_sparse_frame_stays_sparse():
    X, site = (
        sp.random_array((20_000, 500), density=0.002, random_state=0).tocsc(),
        np.resize([0, 1, 2], 20_000),
    )
    y = X[:, [3]].toarray()[:, 0] + (site == 1) / 9
    frame = pd.DataFrame({f"g{j}": pd.arrays.SparseArray.from_spmatrix(X[:, [j]]) for j in range(500)})
    frame.insert(2, "site", pd.Categorical(site))
    plain = sp.hstack([X[:, :2], sp.csc_array(np.eye(3)[site]), X[:, 2:]])
    expected = sh.fit(plain, y, lambdas=[0.001])
    expected_predictions = expected.predict(plain)
    tracemalloc.start()
    path = sh.fit(frame, y, lambdas=[0.001])
    predictions = path.predict(frame)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20_000 * 500 * 8 / 4
    assert path.feature_names[1:6] == ("g1", "site=0", "site=1", "site=2", "g2")
    assert_allclose(path.coef, expected.coef, atol=1e-9)
    assert_allclose(predictions, expected_predictions, atol=1e-9)


@pytest.mark.parametrize("dtype", [pl.Decimal(10, 2), pl.Int128])
@pytest.mark.parametrize("family", ["poisson", "binomial"])
def test_decimals_and_long_integers_are_numbers(family, dtype):
    vectors = {"y": 1 * (Y > 0), "weights": np.arange(60) % 3, "offset": np.arange(60) % 2}
    held = {name: pl.Series(values).cast(dtype) for name, values in vectors.items()}
    expected = sh.fit(FRAME, family=family, **vectors, **ONE).coef
    assert_allclose(sh.fit(FRAME, family=family, **held, **ONE).coef, expected)
    assert_allclose(
        sh.fit(FRAME, family=family, **vectors | {"y": [*map(Decimal, vectors["y"].tolist())]}, **ONE).coef,
        expected,
    )


def test_scikit_survival_s_structured_y():
    time, event = np.exp(Y), Y < 2
    y = np.rec.fromarrays([event, time], names=["status", "days"])
    expected = sh.fit(FRAME, sh.Survival(time, event), "cox", **ONE)[0]
    estimator = PathRegressor("cox", lam=0.2, tol=1e-9).fit(FRAME, y)
    assert_allclose(estimator.coef_, expected.coef)
    assert estimator.score(FRAME, y) == expected.score(FRAME, y, "concordance") > 0.8
    with pytest.raises(sh.InputError, match="family='cox'"):
        sh.fit(FRAME, y)


def test_several_responses_are_scored_by_name():
    both = pd.DataFrame({"up": Y, "down": -Y})
    model = sh.fit(FRAME, both, **ONE)[0]
    expected = ((both.to_numpy() - model.predict(FRAME)) ** 2).mean(axis=0).sum()
    assert model.score(FRAME, both[["down", "up"]], "mse") == pytest.approx(expected)
    with pytest.raises(sh.InputError, match=r"y lacks .*'down'"):
        model.score(FRAME, both.rename(columns={"down": "other"}))


def test_a_categorical_has_one_importance():
    frame = FRAME.assign(site=np.where(Y > 0, "u", np.resize(["v", "w"], 60)))
    selector = SelectFromModel(
        PathRegressor(lam=0.5), threshold=1e-9, importance_getter="feature_importances_"
    )
    assert selector.fit(frame, FRAME["a"] + 4 * (Y > 0)).get_feature_names_out().tolist() == ["a", "site"]


EXPOSED = FRAME.assign(exposure=RANDOM.uniform(100, 900, 60))
COUNTS = RANDOM.poisson(EXPOSED["exposure"] * np.exp(FRAME["b"] / 2 - 3))


@pytest.mark.parametrize("kind", ["pandas", "polars"])
def test_an_offset_is_never_left_out_or_read_from_the_column_that_it_is_the_log_of(kind):
    frame = NAMED[kind](EXPOSED)
    offset = np.log(frame["exposure"])
    for X in (frame, frame[["a", "b"]]):
        model = sh.fit(X, COUNTS, "poisson", offset=offset, **ONE)[0]
        assert (offset.name, model.has_offset, model.offset_name) == ("exposure", True, None)
        for call in (model.predict, lambda X, model=model: model.score(X, COUNTS)):
            with pytest.raises(sh.InputError, match="fitted with an offset"):
                call(frame)
        assert model.predict(frame, offset=offset).mean() == pytest.approx(COUNTS.mean())
        assert_allclose(
            model.predict(frame, offset=0) * EXPOSED["exposure"], model.predict(frame, offset=offset)
        )


def test_an_offset_that_is_a_column_of_x_is_read_by_name():
    frame = FRAME.assign(log_time=np.log(EXPOSED["exposure"]))
    options = {"offset": frame["log_time"], "penalty_factor": {"log_time": np.inf}}
    model = sh.fit(frame, COUNTS, "poisson", **options, **ONE)[0]
    for kind in ("pandas", "dict", "annotated"):
        assert model.predict(NAMED[kind](frame)).mean() == pytest.approx(COUNTS.mean())
    with pytest.raises(sh.InputError, match="the column 'log_time', which X lacks"):
        model.predict(FRAME)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("offset", [None, 800 + FRAME["a"].to_numpy()])
def test_cox_risk_is_relative_to_the_training_mean(sign, offset):
    X, weights = np.c_[2010 + sign * FRAME["e"], FRAME["b"]], np.arange(60) % 3
    y = sh.Survival(np.exp(Y), Y < 2)
    path, centred = (
        sh.fit(own, y, "cox", weights=weights, offset=offset, **ONE) for own in (X, X - [2010, 0])
    )
    eta = X @ path.coef[0] + (0 if offset is None else offset)
    assert abs(X @ path.coef[0]).min() > 750
    assert_allclose(path[0].predict(X, "link", offset), eta)
    assert_allclose(path.predict(X, offset=offset)[:, 0], np.exp(eta - np.average(eta, weights=weights)))
    assert_allclose(
        path[0].survival(X, 1, offset=offset), centred[0].survival(X - [2010, 0], 1, offset=offset), atol=1e-7
    )
    if offset is not None:
        with pytest.raises(sh.InputError, match="fitted with an offset"):
            path[0].survival(X, 1)


def test_each_task_has_its_own_mean_risk():
    X, y = np.c_[2010 + FRAME["e"] + np.arange(60) // 30, FRAME["b"]], sh.Survival(np.exp(Y), Y < 2)
    tasks, offsets = [X[:30], X[30:]], [np.zeros(30), np.full(30, 5.0)]
    model = sh.fit(tasks, [y[:30], y[30:]], "cox", offset=offsets, **ONE)[0]
    for risk, own, coef in zip(model.predict(tasks, offset=offsets), tasks, model.coef.T, strict=True):
        assert_allclose(np.log(risk), (own - own.mean(axis=0)) @ coef, atol=1e-9)
