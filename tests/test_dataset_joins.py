"""Sample tables are joined on the columns whose values agree, and so are the annotations inside a file."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from cohorts import real_file
from commands import table_of
from numpy.testing import assert_array_equal
from studies import SMALL, assert_groups, both_ways, noise

import shrinkpath as sh

study = pytest.fixture(both_ways)

RANDOM = np.random.default_rng(3)
X = noise(40)
Y = X["g0"].to_numpy() + RANDOM.standard_normal(40)
TUBES, ORDER = pl.Series([f"t{row}" for row in range(40)]), RANDOM.permutation(40)


@pytest.mark.parametrize(
    ("file", "options", "shape", "family"),
    [
        ("series_matrix.txt", {"target": "response", "transpose": True}, (24, 5), "binomial"),
        ("series_matrix.txt", {"target": "response"}, (24, 5), "binomial"),
        ("proteinGroups.txt", {"labels": "proteinGroups_sheet.csv", "target": "group"}, (12, 8), "binomial"),
        ("q2_table.tsv", {"labels": "q2_meta.tsv", "target": "ph"}, (24, 6), "gaussian"),
        ("wt_features.csv", {"labels": "wt_meta.csv", "target": "arm"}, (20, 4), "binomial"),
        ("repeat.txt", {"labels": "repeat_sheet.csv", "target": "group"}, (12, 5), "binomial"),
        ("commas.csv", {"target": "y"}, (30, 2), "gaussian"),
        ("dropped.csv", {"target": "y", "missing": -200}, (22, 2), "gaussian"),
    ],
)
def test_exports_of_other_programs(study, file, options, shape, family):
    if "labels" in options:
        options = options | {"labels": SMALL / options["labels"], "transpose": True}
    data, _ = study.fit(SMALL / file, **options)
    assert (data.X.shape, data.family) == (shape, family)
    assert study.told["dropped"].get("y is missing", 0) == 8 * (file == "dropped.csv")
    labels = {"labels": options["labels"]} if "labels" in options else {}
    predicted = table_of(study.run(f"predict o/model.npz {study.line(SMALL / file, labels)}"))
    assert len(predicted) == (30 if file == "dropped.csv" else shape[0])


def test_samples_of_one_patient_get_its_target_and_stay_together(study):
    data, _ = study.fit(SMALL / "cbio_sample.txt", labels=SMALL / "cbio_patient.txt", target="AGE")
    samples, patients = (pd.read_csv(SMALL / f"cbio_{name}.txt", sep="\t") for name in ("sample", "patient"))
    assert_array_equal(data.y, samples.merge(patients, how="left")["AGE"])
    assert (data.columns, data.ids.to_list()) == (["TMB", "PURITY"], samples["SAMPLE_ID"].tolist())
    assert_groups(data, samples["PATIENT_ID"])


def test_other_values_than_the_events_are_censored(study):
    options = {"time": "OS_MONTHS", "event": "VITAL", "positive": "tumour death", "ignore": "OS_STATUS"}
    data, _ = study.fit(SMALL / "vital.txt", **options)
    assert_array_equal(data.y.event, pd.read_csv(SMALL / "vital.txt", sep="\t")["VITAL"] == "tumour death")


def test_annotations_of_a_gct_file_are_targets_and_covariates():
    file = real_file("test_p100.gct")
    for target, groups in {"pert_type": None, "pert_dose": 32}.items():
        data = sh.Dataset(file, target, impute="mean")
        assert data.X.shape == (96, 96)
        assert (None if data.fold_groups is None else data.fold_groups.n_unique()) == groups
    small = sh.Dataset(real_file("mini_gctoo_for_testing.gct"), "distil_ss", covariates="distil_nsample")
    assert small.X.shape == (6, 7)
    assert small.y[0] == 9.822065353


def test_a_table_is_joined_through_another_in_any_order(study):
    sheet = pl.DataFrame({"barcode": TUBES, "who": [f"p{row // 2}" for row in range(40)]})[ORDER]
    people = pl.DataFrame({"name": [f"p{k}" for k in range(20)], "y": Y[:20], "age": np.arange(20.0) ** 0.5})[
        ::-1
    ]
    for labels in ([sheet, people], [people, sheet]):
        data, _ = study.fit(X.with_columns(tube=TUBES), labels=labels, target="y", covariates="age")
        assert_array_equal(data.y, Y[:20].repeat(2))
        assert_array_equal(data.X["age"], (np.arange(20.0) ** 0.5).repeat(2))
        assert_groups(data, np.arange(40) // 2)


def test_a_subject_and_its_visit_are_one_key(study):
    keys = {"subject": [f"p{row // 2}" for row in range(40)], "visit": np.arange(40) % 2}
    sheet = pl.DataFrame(keys | {"y": Y})[ORDER]
    table = X.hstack(pl.DataFrame(keys))
    assert_array_equal(study.fit(table, labels=sheet, target="y")[0].y, Y)
    assert_array_equal(sh.Dataset(table, "y", labels=sheet.filter(visit=0)).y, Y[::2])


def test_whole_numbers_are_ids_in_any_type():
    numbers = 7 * np.arange(40) + 1000
    sheet = pd.DataFrame({"RID": numbers.astype(float), "y": Y}).iloc[ORDER]
    data = sh.Dataset(X.with_columns(RID=numbers), "y", labels=sheet)
    assert_array_equal(data.y, Y)
    assert data.left_out == ["RID"]


def test_joins_that_are_not_plain_stop(study):
    table, sheet = X.with_columns(tube=TUBES), pl.DataFrame({"a": TUBES, "b": TUBES[ORDER], "y": Y})
    assert "--id" in study.stop(table, labels=sheet, target="y")
    assert_array_equal(study.fit(table, labels=sheet, target="y", id="b")[0].y[ORDER], Y)
    assert "--id" in study.stop(X, labels=sheet["y", "a"], target="y")
    other = sheet.select("a", y=-pl.col("y"))
    assert "both have a column 'y'" in study.stop(table, labels=[sheet["a", "y"], other], target="y")
    assert "more than one row for the a 't0'" in study.stop(
        table, labels=pl.concat([other, other[:1]]), target="y"
    )


def test_a_missing_code_erases_no_id(study):
    numbers = np.arange(40) + 80
    sheet = pl.DataFrame({"id": numbers, "y": Y})[ORDER]
    assert_array_equal(study.fit(X.with_columns(id=numbers), labels=sheet, target="y", missing=99)[0].y, Y)


def test_a_target_in_both_tables_must_agree(study):
    sheet = pl.DataFrame({"tube": TUBES, "y": Y})[ORDER]
    assert_array_equal(sh.Dataset(X.with_columns(tube=TUBES, y=Y), "y", labels=sheet).y, Y)
    assert "both have a column 'y'" in study.stop(X.with_columns(tube=TUBES, y=-Y), labels=sheet, target="y")


def test_a_leftover_pandas_index_joins_nothing():
    table = pd.DataFrame(X.to_dict()).assign(patient=np.arange(40) // 2, visit=np.arange(40) % 2)
    sheet = table[["patient", "visit"]].assign(y=Y).sort_values("y")
    assert_array_equal(sh.Dataset(table, "y", labels=sheet).y, Y)
    with pytest.raises(sh.InputError, match="id='row_names'"):
        sh.Dataset(table[X.columns].drop(3), "y", labels=sheet[["y"]])
    assert_array_equal(sh.Dataset(table[X.columns][1:], "y", labels=sheet[["y"]], id="row_names").y, Y[1:])
