"""Related rows stay on one side of every fold, whichever table or column shows them."""

import json

import numpy as np
import polars as pl
import pytest
from studies import SMALL, assert_groups, both_ways, noise, visits

import shrinkpath as sh

study = pytest.fixture(both_ways)

TABLE, WHO = visits()
NAMES = pl.Series([f"P{who:02}" for who in WHO])
TUBES = pl.Series("tube", [f"t{row}" for row in range(120)])


def test_a_subject_in_the_second_table_scores_chance(study):
    options = {"labels": SMALL / "visits_sheet.tsv", "target": "dx"}
    data, _ = study.fit(SMALL / "visits.tsv", **options)
    assert_groups(data, np.arange(120) // 4)
    line = f"assess {study.line(SMALL / 'visits.tsv', options)} --repeats 10 --folds 3 --json"
    ours = sh.assess(data, repeats=10, folds=3).scores.mean()
    assert json.loads(study.run(line))["mean"] == pytest.approx(ours)
    assert ours < 0.65 < 0.85 < json.loads(study.run(f"{line} --ignore subject"))["mean"]


@pytest.mark.parametrize("name", ["Name", "subj", "patient", "mouse_id"])
@pytest.mark.parametrize("in_labels", [False, True])
def test_text_that_settles_the_target_is_a_subject(study, name, in_labels):
    sheet = {"labels": pl.DataFrame({"tube": TUBES, name: NAMES})[::-1]} if in_labels else {}
    table = TABLE.with_columns(TUBES if in_labels else NAMES.alias(name))
    data, _ = study.fit(table, target="dx", **sheet)
    assert_groups(data, WHO)
    assert data.columns == TABLE.columns[:-1]


@pytest.mark.parametrize("sort", [False, True])
def test_numbers_that_settle_the_target_are_subjects_or_stop(study, sort):
    table = TABLE.with_columns(TUBES, subj=WHO + 100 * sort * (TABLE["dx"] == "ill").to_numpy())
    assert "--fold-groups subj" in study.stop(table, target="dx")
    assert_groups(study.fit(table, target="dx", fold_groups="subj")[0], WHO)
    assert_groups(sh.Dataset(table.drop("subj"), "dx", labels=table["tube", "subj"]), WHO)


def test_a_trait_of_subjects_shows_them_unless_they_are_known(study):
    table = TABLE.with_columns(bmi=np.random.default_rng(0).normal(25, 4, 40)[WHO])
    assert "'bmi'" in study.stop(table, target="dx")
    assert "bmi" in sh.Dataset(table.with_columns(subject=NAMES), "dx").columns


def test_subjects_whose_targets_only_resemble_each_other():
    rng = np.random.default_rng(0)
    table = TABLE.drop("dx").with_columns(
        Name=NAMES, y=2 * rng.standard_normal(40)[WHO] + rng.standard_normal(120)
    )
    assert_groups(sh.Dataset(table, "y"), WHO)


@pytest.mark.parametrize("name", ["donor_id", "donor", "sample_id"])
def test_eight_donors_are_eight_folds_and_score_chance(study, name):
    table, who = visits(8, 30)
    _, cv = study.fit(table.with_columns(pl.Series(name, [f"D{k}" for k in who])), {}, target="dx")
    assert len(cv.scores) == 8
    assert cv.mean.min() > 1.0


def test_a_class_of_one_donor_stops(study):
    table, who = visits(3, 20)
    assert "--ignore donor_id" in study.stop(table.with_columns(donor_id=who), target="dx")


def test_families_join_subjects_and_visits_do_not():
    table = TABLE.with_columns(patient_id=WHO, family_id=WHO // 2, visit_id=np.arange(120) % 13)
    assert_groups(sh.Dataset(table, "dx"), WHO // 2)


def test_batches_sites_and_finer_diagnoses_are_no_subjects():
    subtype = TABLE["dx"] + pl.Series(np.random.default_rng(0).choice(["_a", "_b", "_c"], 120))
    sheet = pl.DataFrame({"tube": TUBES, "subtype": subtype, "age": np.arange(120) % 37, "code": TABLE["dx"]})
    table = TABLE.with_columns(TUBES, batch_id=np.arange(120) % 4, site=np.resize(list("abcde"), 120))
    data = sh.Dataset(table, "dx", labels=sheet)
    assert (data.fold_groups, data.columns[-1]) == (None, "site")


def test_rows_that_are_there_twice_stay_together(study):
    once = noise(30, 40).with_columns(y=np.arange(30) % 2)
    data, cv = study.fit(pl.concat([once, once]), target="y")
    assert_groups(data, np.arange(60) % 30)
    assert (cv.folds[:30] == cv.folds[30:]).all()


def test_groups_and_splits_that_divide_a_subject_stop(study):
    table = TABLE.with_columns(
        subject=NAMES, batch=np.arange(120) % 3, part=np.resize(["train", "test"], 120)
    )
    assert "--ignore subject" in study.stop(table, target="dx", fold_groups="batch", ignore="part")
    assert "--split part puts rows" in study.stop(table, target="dx", split="part")
    data = sh.Dataset(table, "dx", ignore=["batch", "part"])
    with pytest.raises(sh.InputError, match="divides rows"):
        sh.cross_validate(data, fold_groups=table["batch"])
    with pytest.raises(sh.InputError, match="belong together"):
        sh.leave_one_out(data)
    assert_groups(sh.Dataset(table.with_columns(TUBES), "dx", fold_groups="tube"), np.arange(120))


@pytest.mark.parametrize(
    "options", [{"categorical": "patient"}, {"covariates": "patient"}, {"ignore": "p*"}, {"missing": 7}]
)
def test_a_subject_stays_one_under_other_options(options):
    assert_groups(sh.Dataset(TABLE.with_columns(patient=WHO), "dx", **options), WHO)


def test_numbered_subjects_of_whom_some_change_class(study):
    dx = (
        TABLE["dx"]
        .replace({"ill": "well", "well": "ill"})
        .zip_with(pl.Series(np.isin(range(120), [2, 5, 8])), TABLE["dx"])
    )
    table = TABLE.with_columns(TUBES, dx=dx, RID=WHO**2 + 5)
    assert "--fold-groups RID" in study.stop(table, target="dx")
    assert_groups(sh.Dataset(table.drop("RID"), "dx", labels=table["tube", "RID"]), WHO)


def test_a_few_coded_donors_with_a_noisy_target():
    rng, donor = np.random.default_rng(0), np.arange(120) % 8
    sheet = pl.DataFrame(
        {"tube": TUBES, "orig.ident": [f"m{k}" for k in donor], "y": donor + rng.normal(size=120)}
    )
    assert_groups(sh.Dataset(noise(120).with_columns(TUBES), "y", labels=sheet), donor)


@pytest.mark.parametrize(
    "ids",
    [
        {"barcode": [f"TCGA-{who:02}-0{row % 3}A-11" for row, who in enumerate(WHO)]},
        {"patient": [f"{'Pp'[row % 2]}{who}" for row, who in enumerate(WHO)]},
        {"patient": [str(10**17 + who) for who in WHO]},
    ],
)
def test_subjects_inside_other_spellings(study, ids):
    assert_groups(study.fit(TABLE.hstack(pl.DataFrame(ids)), target="dx")[0], WHO)
