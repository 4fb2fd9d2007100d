"""Columns that are no features, and numbers that are no measurements."""

import numpy as np
import polars as pl
import problems
import pytest
from commands import table_of
from numpy.testing import assert_allclose
from studies import SMALL, both_ways, noise

import shrinkpath as sh

study = pytest.fixture(both_ways)

RANDOM = np.random.default_rng(2)
X = noise(60)
Y = X["g0"].to_numpy() + RANDOM.standard_normal(60)
SORTED = np.repeat(["ill", "well"], 30)
AGE = RANDOM.integers(20, 81, 60).astype(float)


@pytest.mark.parametrize(
    "values",
    [
        np.cumsum(RANDOM.integers(1, 900, 60)) + 10**9,
        -np.cumsum(RANDOM.integers(1, 9, 60)) + 700,
        np.r_[7 * np.arange(5), 20, 20, 7 * np.arange(7, 60)],
        np.r_[np.arange(30)[::-1] ** 2, 900 + 11 * np.arange(30)],
        np.r_[RANDOM.permutation(30) + 1000, RANDOM.permutation(30) + 2000],
    ],
)
def test_serial_numbers_in_step_with_the_classes_stop(study, values):
    table = X.with_columns(RID=values, dx=SORTED)
    assert "--ignore RID" in study.stop(table, target="dx")
    assert "RID" not in study.fit(table, target="dx", id="RID")[0].columns
    assert "RID" in sh.Dataset(table, "dx", keep="RID").columns


def test_rising_numbers_in_front_are_an_id(study):
    barcode = pl.Series("barcode", np.cumsum(RANDOM.integers(1, 900, 60)))
    data, _ = study.fit(X.with_columns(y=Y).insert_column(0, barcode), target="y")
    assert (data.left_out, data.ids.to_list()) == (["barcode"], barcode.cast(str).to_list())


def test_a_column_that_settles_the_event_stops(study):
    options = {"time": "OS_MONTHS", "event": "OS_STATUS", "positive": "1:DECEASED"}
    assert "'VITAL' gives the target 'OS_STATUS' away" in study.stop(SMALL / "vital.txt", **options)
    assert study.fit(SMALL / "vital.txt", **options, ignore="VITAL")[0].columns == ["g0", "g1", "g2"]


@pytest.mark.parametrize(
    ("y", "copy"),
    [
        (Y, -np.log(Y + 100)),
        (Y, Y.round(1)),
        (Y, 1 * (Y > 0)),
        (Y, np.where(np.arange(60) % 2, Y, np.nan)),
        (Y, np.array(["mid", "low", "top"])[np.digitize(Y, [-1, 1])]),
        (Y > 0, np.where(np.arange(60) == 0, "b", np.where(Y > 0, "c", np.resize(["a", "d"], 60)))),
        (Y > 0, np.where(Y > 0, "a", np.resize(["a", *"bc" * 29, "b"], 60))),
        (Y > 0, np.where(Y > 0, "b", "a")),
        (Y > 0, np.digitize(Y, [-1, 0, 1])),
        (np.sort(Y)[-6] < Y, 2.0 * (np.sort(Y)[-6] < Y)),
    ],
)
def test_a_copy_of_the_target_stops_unless_it_is_kept(study, y, copy):
    table = X.with_columns(y=y, leak=pl.Series(copy, nan_to_null=True))
    assert "'leak' gives the target 'y' away" in study.stop(table, target="y", impute="mean")
    assert sh.Dataset(table, "y", keep="leak").target_copies == ["leak"]


def test_a_copy_is_found_among_few_donors():
    table = X.with_columns(
        donor_id=np.arange(60) // 10, dx=SORTED, ill=SORTED == "ill", age=AGE[::10].repeat(10)
    )
    with pytest.raises(sh.InputError, match=r"^'ill' gives"):
        sh.Dataset(table, "dx")


def test_perfect_markers_and_close_predictors_are_features():
    counts = np.where(SORTED == "ill", RANDOM.poisson(60, 60), RANDOM.poisson(1, 60))
    order = RANDOM.permutation(60)
    assert len(sh.Dataset(X.with_columns(dx=SORTED, marker=counts)[order], "dx").columns) == 9
    assert len(sh.Dataset(X.with_columns(y=Y, close=Y + X["g1"].to_numpy() / 5), "y").columns) == 9


@pytest.mark.parametrize(
    ("name", "cells", "codes"),
    [
        ("age", [-9], [-9]),
        ("age", [-1, -1], [-1]),
        ("age", [999], [999]),
        ("age", [999.9], [999.9]),
        ("age", [-999, -888], [-999, -888]),
        ("age", [-99, 9999], [-99, 9999]),
        ("age", [998, 998, 999], [998, 999]),
        ("y", [9999], [9999]),
        ("y", [-200, -200], [-200]),
        ("g3", [-999], [-999]),
        ("g3", [99, 99], [99]),
    ],
)
def test_a_code_for_missing_values_stops(study, name, cells, codes):
    table = X.with_columns(age=AGE, y=Y)
    coded, blank = (
        table.with_columns(table[name].scatter(range(len(cells)), each)) for each in (cells, None)
    )
    message = study.stop(coded, target="y")
    assert [code for code in codes if f"--missing {code}," not in message] == []
    _, cv = study.fit(coded, target="y", missing=codes, impute="mean")
    blank = blank.drop_nulls("y")
    assert_allclose(cv.mean, sh.cross_validate(blank.drop("y"), blank["y"], folds=3, impute="mean").mean)
    assert len(sh.Dataset(coded, "y", numeric=name)) == 60


def test_outliers_doses_and_contrasts_are_no_codes():
    table = X.with_columns(
        X["g0"].scatter(4, -200),
        X["g1"].scatter(4, 99),
        X["g2"].scatter([4, 9], -20.5),
        dose=np.resize([0, 1, 10, 100], 60),
        cold=np.resize([-80, 4], 60),
        percent=np.resize([20, 60, 99], 60),
        contrast=np.resize([-1, 0, 1, 1, 0], 60),
        degrees=np.resize(np.arange(-9, 22), 60),
        age=np.r_[AGE[:58], 99, 99],
        y=Y,
    )
    assert len(sh.Dataset(table, "y").columns) == 14


def test_a_code_among_thousands_of_counts_is_told_from_their_outliers():
    rng = np.random.default_rng(0)
    counts = np.floor(rng.lognormal(rng.uniform(0, 6, 20_000), 1.3, (40, 20_000)))
    assert (counts.max(axis=0) == 999).any()
    assert len(sh.Dataset(pl.DataFrame(counts).with_columns(y=Y[:40]), "y").columns) == 20_000
    counts[3, 7] = -999
    with pytest.raises(sh.InputError, match=r"^-999 lies far from the other values of 'column_7'"):
        sh.Dataset(pl.DataFrame(counts).with_columns(y=Y[:40]), "y")


@pytest.mark.parametrize(
    ("name", "code"), [("g0", -999), ("g0", 9999), ("age", -9), ("age", -1), ("age", -200)]
)
def test_a_code_in_a_row_to_predict_stops(study, name, code):
    table = X.with_columns(age=AGE, y=Y + AGE / 10)
    model = study.fit(table, target="y")[1].model()
    (row := table[:1].with_columns(pl.lit(code).alias(name))).write_csv("new.csv")
    with pytest.raises(sh.InputError, match=f"missing={code}"):
        model.predict(sh.Dataset(row))
    assert f"--missing {code}" in study.run("predict o/model.npz new.csv", status=2)
    predicted = table_of(study.run(f"predict o/model.npz new.csv --numeric {name}"))["prediction"]
    assert_allclose(predicted, model.intercept + row.drop("y").to_numpy() @ model.coef)
    with pytest.raises(sh.InputError, match=f"missing={code}"):
        model.predict(row)


def sites(count, n=700):
    """The labels come from the site alone, and each site shifts the features."""
    rng = np.random.default_rng(count)
    site = rng.integers(0, count, n)
    X = rng.standard_normal((count, 40))[site] + rng.standard_normal((n, 40))
    dx = rng.random(n) < np.resize([0.15, 0.85, 0.4], count)[site]
    return pl.DataFrame(X).with_columns(site=site, dx=dx * 1, age=rng.integers(20, 80, n))


@pytest.mark.parametrize("count", [3, 35])
def test_a_covariate_of_site_codes_stops(study, count):
    table, options = sites(count), {"target": "dx", "covariates": "site,age"}
    message = study.stop(table, **options)
    assert "--categorical site" in message
    assert "--numeric site" in message
    assert "age" not in message
    assert study.fit(table, **options, categorical="site")[1].model("1se").n_selected == 0
    assert "site" in sh.Dataset(table, **options, numeric="site").unpenalized


def test_ages_and_doses_are_rarely_taken_for_codes():
    stops = 0
    for seed in range(100):
        rng = np.random.default_rng(seed)
        age, dose = rng.integers(20, 80, 400), rng.integers(0, 5, 400)
        y = rng.random(400) < 1 / (1 + np.exp(-(age - 50) / 15 - (dose - 2) / 2))
        try:
            sh.Dataset(noise(400, 2).with_columns(age=age, dose=dose, y=y), "y", covariates="age,dose")
        except sh.InputError:
            stops += 1
    assert stops <= 5


def test_levels_that_are_spelt_in_several_ways(study):
    site = np.resize(["North", "north ", "North.", "Köln", "Ko\u0308ln", "south"], 60)
    table = X.with_columns(
        y=Y + 4 * (np.arange(60) % 6 < 3), site=site, snp=np.resize(["AA", "Aa", "aa"], 60)
    )
    data, cv = study.fit(table, target="y")
    assert {name: len(own) for name, own in cv.path.levels.items()} == {"site": 3, "snp": 3}
    assert "fitted as one" in str(data)
    assert_allclose(cv.model().predict(sh.Dataset(table)), cv.model().predict(data.X))
    assert "--categorical sex" in study.stop(table.with_columns(sex=np.resize(list("MmF"), 60)), target="y")


def test_one_stop_reports_all(study):
    table = X.with_columns(X["g1"].scatter(0, -999), X["g2"].cast(str).scatter(3, "n.d."), y=Y, twice=2 * Y)
    message = study.stop(table, target="y")
    assert message.startswith("Error: 3 things")
    assert [
        part for part in ("--missing -999", "'n.d.' at line 5", "--ignore twice") if part not in message
    ] == []


@pytest.mark.parametrize(
    "name",
    [
        "leukemia",
        "riboflavin",
        "srbct",
        "gasoline",
        "mice",
        "wheat",
        "p53",
        "tga_connectivity",
        "we8there",
        "nmes",
    ],
)
def test_clean_public_data_is_not_stopped_or_changed(name):
    X, y = problems.real(name)
    targets = pl.DataFrame(y.reshape(len(y), -1).astype(float)).rename(lambda name: f"y_{name}")
    family = "multinomial" if name == "srbct" else "gaussian" if name == "we8there" else None
    data = sh.Dataset(
        pl.DataFrame(X.toarray() if hasattr(X, "toarray") else X, orient="row").hstack(targets),
        "y_*",
        family=family,
    )
    assert data.X.shape == X.shape


def test_clean_tables_of_many_kinds_are_rarely_stopped():
    def tables(rng):
        means = rng.lognormal(4, 2, 1000) * np.where(np.arange(1000) < 50, [[1]] * 30 + [[8]] * 30, 1)
        yield pl.DataFrame(rng.negative_binomial(8, 8 / (8 + means))).with_columns(y=SORTED)
        yield pl.DataFrame(rng.normal(5, 3, (15, 10)).round()).with_columns(y=rng.random(15))
        yield pl.DataFrame({"year": range(1980, 2020), "y": np.arange(40) / 20 + rng.normal(size=40)})
        yield pl.DataFrame({"treated": np.arange(60) % 2, "y": np.arange(60) % 2 * 9 + rng.normal(size=60)})
        age = rng.integers(20, 80, 200)
        yield pl.DataFrame({"age": age, "y": (age - 50) ** 2 / 100 + rng.normal(size=200)})

    stopped = []
    for seed in range(20):
        for kind, table in enumerate(tables(np.random.default_rng(seed))):
            try:
                assert sh.Dataset(table, "y").X.width == table.width - 1
            except sh.InputError:
                stopped.append(kind)
    assert len(stopped) <= 2


def test_site_codes_show_in_the_features_too():
    table = sites(20, n=200).with_columns(dx=np.arange(200) % 2)
    with pytest.raises(sh.InputError, match="categorical='site'"):
        sh.Dataset(table, "dx", covariates="site")


@pytest.mark.parametrize(("item", "code"), [([1, 2, 3, 4, 5] * 12, [99]), ([0, 1] * 30, [9] * 6)])
def test_codes_beside_a_scale_stop(item, code):
    with pytest.raises(sh.InputError, match=f"missing={code[0]}"):
        sh.Dataset(X.with_columns(item=pl.Series(item).scatter(range(len(code)), code), y=Y), "y")


def test_an_event_counts_in_whatever_case():
    table = X.with_columns(t=np.exp(Y), e=np.resize(["dead", "alive", "Dead"], 60))
    assert "with 40 events" in str(sh.Dataset(table, time="t", event="e", positive="dead"))
