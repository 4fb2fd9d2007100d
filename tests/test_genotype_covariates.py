"""Covariates are joined to genotypes on IDs, and no other argument may stay in the frame's order."""

import pickle

import cohorts
import numpy as np
import pandas as pd
import polars as pl
import pytest
from cohorts import filled
from numpy.testing import assert_allclose

import shrinkpath as sh

N = 200
RNG = np.random.default_rng(1)
CALLS, ORDER = cohorts.calls(N, 3), RNG.permutation(N)
AGE = RNG.uniform(20, 70, N)
TRAIT = filled(CALLS)[:, 0] + AGE / 15 + RNG.standard_normal(N)
TRUTH = np.linalg.lstsq(np.c_[filled(CALLS), AGE, np.ones(N)], TRAIT)[0][3]
TABLE = {
    "FID": np.array([f"f{i}" for i in range(N)]),
    "IID": np.array([f"i{i}" for i in range(N)]),
    "age": AGE,
    "noise": RNG.standard_normal(N),
    "trait": TRAIT,
    "weight": RNG.uniform(1, 2, N),
    "site": RNG.integers(0, 20, N),
    "event": RNG.integers(0, 2, N),
}
either_frame = pytest.mark.parametrize("Frame", [pl.DataFrame, pd.DataFrame])


@pytest.fixture
def genotypes(tmp_path):
    return cohorts.genotypes(tmp_path, CALLS)


def shuffled(Frame):
    return Frame({name: column[ORDER] for name, column in TABLE.items()})


def fit(X, y, family="gaussian", **options):
    return sh.fit(X, y, family, lambdas=[1e-7], **options)[0]


def ages(genotypes, frame):
    return genotypes.with_covariates(frame).covariates.to_dict(as_series=False)


@pytest.mark.parametrize(
    "frame",
    [
        lambda: shuffled(pl.DataFrame)["IID", "age"],
        lambda: shuffled(pl.DataFrame)["FID", "age"],
        lambda: shuffled(pd.DataFrame)[["IID", "age"]].rename(columns={"IID": "#IID"}),
        lambda: shuffled(pd.DataFrame).set_index("IID")[["age"]],
        lambda: shuffled(pd.DataFrame).set_index("IID")[["FID", "age"]],
        lambda: shuffled(pd.DataFrame).set_index("IID")[["age"]].rename_axis(None),
        lambda: shuffled(pd.DataFrame).set_index("IID")[["age"]].rename_axis("person"),
        lambda: shuffled(pd.DataFrame).set_index(["IID", "FID"])[["age"]],
        lambda: shuffled(pd.DataFrame).set_index(["FID", "IID"])[["age"]].rename_axis([None, None]),
    ],
)
def test_where_the_ids_may_be(genotypes, frame):
    assert ages(genotypes, frame()) == {"age": AGE.tolist()}
    assert ages(genotypes[:7], frame()) == {"age": AGE[:7].tolist()}


@either_frame
@pytest.mark.parametrize("iids", [["7", "8", "10"], ["007", "008", "010"]])
@pytest.mark.parametrize("ids", [[10, 7, 8, 1], [10.0, 7.0, 8.0, np.nan]])
def test_numbers_as_ids(tmp_path, Frame, iids, ids):
    genotypes = cohorts.genotypes(tmp_path, CALLS[:3], iid=iids)
    assert ages(genotypes, Frame({"IID": ids, "age": [3, 1, 2, 0]})) == {"age": [1, 2, 3]}


def test_an_index_of_numbers_is_ids_only_if_it_is_all_of_them(tmp_path):
    genotypes = cohorts.genotypes(tmp_path, CALLS[:3], iid=["1", "2", "3"])
    assert ages(genotypes, pd.DataFrame({"age": [3, 1, 2]}, [3, 1, 2])) == {"age": [1, 2, 3]}
    for left_over in ([2, 0, 1], [0, 1, 2], pd.date_range("2020", periods=3)):
        assert ages(genotypes, pd.DataFrame({"age": [3, 1, 2]}, left_over)) == {"age": [3, 1, 2]}


def test_ids_that_do_not_settle_it(genotypes, tmp_path):
    with pytest.raises(sh.InputError, match="lacks the samples 'i0', 'i1'"):
        genotypes[:3].with_covariates(pd.DataFrame({"age": [1, 2, 3]}, ["i2", "i8", "i9"]))
    genotypes = cohorts.genotypes(tmp_path, CALLS, iid=["1"] * N)
    with pytest.raises(sh.InputError, match=r"IID '1' twice. Give both FID and IID"):
        genotypes.with_covariates(pl.DataFrame({"IID": [1], "age": [30]}))
    genotypes = cohorts.genotypes(tmp_path, CALLS, iid=list(map(str, range(1000, 1000 + N))))
    with pytest.raises(sh.InputError, match=r"'eid' holds the samples' IDs. Name it IID"):
        genotypes.with_covariates(pl.DataFrame({"eid": ORDER + 1000, "age": AGE[ORDER]}))


@either_frame
def test_plinks_missing_values(genotypes, Frame):
    frame = Frame({"age": [-9, 30, -8], "site": ["none", "NONE", "-9"], "arm": ["a", "NONE", "b"]})
    frame = (
        frame.astype({"arm": "category"}) if Frame is pd.DataFrame else frame.cast({"arm": pl.Categorical})
    )
    found = genotypes[:3].with_covariates(frame).covariates
    assert found.fill_nan(None).rows() == [(None, "none", "a"), (30, None, None), (-8, None, "b")]
    assert found["arm"].dtype == pl.Enum(["a", "b"])


@either_frame
@pytest.mark.parametrize("covariates", [["age"], ["noise"], ["age", "trait"]])
def test_a_column_that_stayed_in_the_frames_order_is_refused(genotypes, Frame, covariates):
    pheno = shuffled(Frame)
    X = genotypes.with_covariates(pheno[["FID", "IID", *covariates]])
    right = TRAIT + np.random.default_rng(0).standard_normal(N)
    model = fit(X, right)
    for name, call in [
        ("y", lambda: fit(X, pheno["trait"])),
        ("y", lambda: fit(X, np.exp(pheno["trait"]))),
        ("y", lambda: fit(X, pheno[["trait", "weight"]])),
        ("y", lambda: fit(X[:150], pheno["trait"][:150])),
        ("y", lambda: fit(pickle.loads(pickle.dumps(X[:150])), pheno["trait"][:150])),
        ("y", lambda: fit(X, sh.Survival(pheno["weight"], pheno["event"]), "cox")),
        ("y", lambda: fit(X, sh.Survival(TABLE["weight"], pheno["event"]), "cox")),
        ("y", lambda: model.score(X, pheno["trait"])),
        ("y", lambda: model.score(model.match(X), pheno["trait"])),
        ("weights", lambda: fit(X, right, weights=pheno["weight"])),
        ("offset", lambda: fit(X, right, offset=pheno["weight"])),
        ("fold_groups", lambda: sh.cross_validate(X, right, fold_groups=pheno["site"])),
    ]:
        with pytest.raises(
            sh.InputError, match=f"^{name} (is in the order|may be a column) of the frame.*Dataset"
        ):
            call()


@either_frame
def test_an_array_is_refused_where_its_values_show_the_frames_order(genotypes, Frame):
    pheno = shuffled(Frame)
    with pytest.raises(sh.InputError, match="y is in the order of the frame"):
        fit(genotypes.with_covariates(pheno[["IID", "age"]]), pheno["trait"].to_numpy())


def test_a_frame_that_was_indexed_by_iid_for_the_join_alone(genotypes):
    pheno = shuffled(pd.DataFrame)
    with pytest.raises(sh.InputError, match="may be a column"):
        fit(genotypes.with_covariates(pheno.set_index("IID")[["noise"]]), pheno["trait"])


@either_frame
def test_a_y_in_the_samples_order_gives_the_true_effect(tmp_path, Frame):
    genotypes, pheno = cohorts.genotypes(tmp_path, CALLS, pheno=TRAIT), shuffled(Frame)
    X, back = genotypes.with_covariates(pheno[["FID", "IID", "age"]]), ORDER.argsort()
    for y in (TRAIT, TRAIT.tolist(), genotypes.samples["phenotype"], pheno["trait"][back]):
        assert_allclose(fit(X, y).coef[3], TRUTH, rtol=1e-3)


def test_what_shows_the_samples_order_where_the_covariates_say_nothing(tmp_path):
    genotypes, pheno = cohorts.genotypes(tmp_path, CALLS, pheno=TRAIT), shuffled(pd.DataFrame)
    X, own = genotypes.with_covariates(pheno[["IID", "noise"]]), genotypes.samples
    other = TABLE["weight"]
    expected = fit(X, other).coef
    for y in (
        pheno["weight"][ORDER.argsort()],
        pheno.set_index("IID").loc[own["iid"].to_list(), "weight"],
        pd.DataFrame({"IID": own["iid"].to_list()}).merge(pheno)["weight"],
        pl.Series(other),
    ):
        assert_allclose(fit(X, y).coef, expected)
    cv = sh.cross_validate(X, 1 - own["phenotype"], fold_groups=own["fid"], folds=3, n_lambdas=5)
    assert cv.model().coef[0] < 0


@either_frame
def test_a_frame_in_the_samples_order_raises_no_doubt(genotypes, Frame):
    pheno = Frame(TABLE)
    assert_allclose(
        fit(genotypes.with_covariates(pheno[["IID", "age"]]), pheno["trait"]).coef[3], TRUTH, 1e-3
    )


def test_arrays_in_the_right_order_are_hardly_ever_refused(genotypes, rng):
    """Not even a sorted y beside a frame sorted by a covariate. The stated rate is under 1 in 1,000."""
    refusals = 0
    for k in range(200):
        frame = pl.DataFrame(rng.standard_normal((N, 5))).with_columns(IID=TABLE["IID"]).sort("column_0")
        y = rng.standard_normal(N) if k % 2 else np.arange(N) < 80
        try:
            genotypes.with_covariates(frame).require_order("y", y)
        except sh.InputError:
            refusals += 1
    assert refusals <= 1


@pytest.mark.parametrize("keys", ["IID", ["FID", "IID"]])
def test_a_y_indexed_by_ids_in_another_order(genotypes, keys):
    y = shuffled(pd.DataFrame).set_index(keys)["trait"]
    for given in (y, y.rename_axis([None] * y.index.nlevels)):
        with pytest.raises(sh.InputError, match="y is indexed by the samples' IDs in another order"):
            fit(genotypes, given)
    assert_allclose(fit(genotypes[ORDER], y).coef, fit(genotypes, TRAIT).coef, atol=1e-4)


def test_a_y_among_the_covariates(genotypes):
    X = genotypes.with_covariates(shuffled(pl.DataFrame)["IID", "age", "trait", "event"])
    for y, family, name in [
        (TRAIT, "gaussian", "trait"),
        (np.exp(TRAIT), "gaussian", "trait"),
        (np.where(TABLE["event"], "case", "control"), "binomial", "event"),
        (sh.Survival(TABLE["weight"], TABLE["event"]), "cox", "event"),
    ]:
        with pytest.raises(sh.InputError, match=f"y is the covariate '{name}'"):
            fit(X, y, family)
    model = fit(genotypes.with_covariates(pl.DataFrame({"age": AGE})), TRAIT)
    assert model.score(X, TRAIT, "mse") == pytest.approx(np.mean((model.predict(X) - TRAIT) ** 2))
