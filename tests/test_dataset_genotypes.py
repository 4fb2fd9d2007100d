"""A `Dataset` of genotypes, under PLINK's conventions."""

from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from biobank import calls, filled, write
from commands import table_of
from numpy.testing import assert_allclose, assert_array_equal
from studies import assert_groups, both_ways

import shrinkpath as sh

study = pytest.fixture(both_ways)

N, RANDOM = 60, np.random.default_rng(4)
COPIES, AGE, ORDER = calls(N, 8), RANDOM.normal(50, 10, N), RANDOM.permutation(N)
Y = filled(COPIES)[:, :2] @ [2, -2] + 0.2 * AGE + RANDOM.standard_normal(N)
IIDS, VARIANTS = [f"i{i}" for i in range(N)], [f"rs{j}" for j in range(8)]
SHEET = pl.DataFrame({"IID": IIDS, "y": Y, "age": AGE})[ORDER]


def cohort(fids=range(1, N + 1), copies=COPIES):
    fam = [f"{fid} i{i} 0 0 0 -9" for i, fid in enumerate(fids)]
    return write(Path("c"), copies, [f"{name} A G" for name in VARIANTS], fam)


def test_a_shuffled_table_is_joined_to_files_or_to_genotypes(study):
    genotypes = cohort()
    plain = sh.cross_validate(genotypes.with_covariates(pl.DataFrame({"age": AGE})), Y, folds=3).model()
    data, cv = study.fit("c", labels=SHEET, target="y", covariates="age")
    assert (data.ids.to_list(), data.fold_groups) == (IIDS, None)
    assert_allclose(cv.model().coef, plain.coef)
    indexed = pd.DataFrame(SHEET.to_dict()).set_index("IID").rename_axis(None)
    assert_array_equal(sh.Dataset(genotypes, "y", labels=indexed).y, Y)
    new = sh.Dataset("c.bed", labels=SHEET.drop("y"))
    assert_allclose(cv.model().predict(new), plain.intercept + np.c_[filled(COPIES), AGE] @ plain.coef)
    assert_allclose(cv.model().genetic_score(sh.Dataset("c.bed")), filled(COPIES) @ plain.coef[:8])


def test_principal_components_come_in_a_second_table(study):
    cohort()
    scores = RANDOM.standard_normal((N, 3))
    pl.DataFrame(scores, ["PC1", "PC2", "PC3"]).insert_column(0, pl.Series("#IID", IIDS)).write_csv(
        "pca", separator="\t"
    )
    data, _ = study.fit("c.bed", labels=[SHEET, "pca"], target="y", covariates=["age", "PC1-PC2"])
    assert_allclose(data.X.covariates, np.c_[AGE, scores[:, :2]])


@pytest.mark.parametrize(
    ("fids", "groups"),
    [
        (np.arange(N) // 3 + 1, np.arange(N) // 3),
        (np.arange(N) // 15 + 1, np.arange(N) // 15),
        (np.where(np.arange(N) < 4, 7, 0), np.maximum(np.arange(N), 3)),
        (["all"] * N, None),
        ([0] * N, None),
    ],
)
def test_a_family_stays_together(study, fids, groups):
    cohort(fids)
    data, _ = study.fit("c.bed", labels=SHEET, target="y")
    if groups is None:
        assert data.fold_groups is None
    else:
        assert_groups(data, groups)
    assert sh.Dataset("c.bed", "y", labels=SHEET, ignore="FID").fold_groups is None


@pytest.mark.parametrize("line", ["{f} i{i}", "i{i}", "{f}\ti{i}\t0\t0\t1\t2", "header"])
def test_keep_and_remove_choose_samples(study, line):
    genotypes, rows = cohort(), np.arange(5, 40)
    for name, listed in {"train.keep": range(40), "out.txt": range(5)}.items():
        lines = [("i{i} x" if line == "header" else line).format(f=i + 1, i=i) for i in listed]
        Path(name).write_text("\r\n".join(["#IID SEX"] * (line == "header") + lines))
    data, cv = study.fit("c.bed", labels=SHEET, target="y", keep="train.keep", remove="out.txt")
    assert_allclose(cv.model().coef, sh.cross_validate(genotypes[rows], Y[rows], folds=3).model().coef)
    assert study.told["dropped"] == {"not in --keep": 20, "in --remove": 5}
    assert table_of(study.run("predict o/model.npz c.bed --remove train.keep"))["IID"].to_list() == IIDS[40:]
    assert sh.Dataset(genotypes, keep=IIDS[5:40]).ids.equals(data.ids)


def test_extract_and_exclude_choose_variants(study):
    cohort()
    Path("in.txt").write_text("rs0\nrs1\nrs2\nrs3\nrs99\n")
    Path("out.txt").write_text("rs2\n")
    data, _ = study.fit("c.bed", labels=SHEET, target="y", extract="in.txt", exclude="out.txt", ignore="rs3")
    assert data.columns == ["rs0", "rs1"]


@pytest.mark.parametrize("name", ["keep", "remove", "extract", "exclude"])
def test_a_list_is_never_ignored(study, name):
    cohort()
    Path("other.txt").write_text("x i1\n")
    assert "absent.txt" in study.stop("c.bed", labels=SHEET, target="y", **{name: "absent.txt"})
    assert f"--{name} has no" in study.stop("c.bed", labels=SHEET, target="y", **{name: "other.txt"})


def test_plinks_missing_codes_hold_in_frames(study):
    cohort()
    status = np.where(np.median(Y) < Y, "ill", "well")
    status[:3], age = "NONE", np.r_[AGE[:-2], -9, -9]
    data, _ = study.fit(
        "c.bed", labels=pl.DataFrame({"IID": IIDS, "y": status, "age": age}), target="y", covariates="age"
    )
    assert (data.family, data.ids.to_list()) == ("binomial", IIDS[3:-2])


def test_the_test_samples_take_no_part_in_the_filters(study):
    copies, part = COPIES.copy(), np.where(np.arange(N) < 40, "train", "test")
    copies[:, 7] = part == "test"
    cohort(copies=copies)
    sheet = pl.DataFrame({"IID": IIDS, "y": Y, "part": part})
    data, cv = study.fit("c.bed", labels=sheet, target="y", split="part", min_maf=0.05)
    assert data.columns == VARIANTS[:7]
    predicted = cv.model().intercept + filled(copies[40:], copies[:40])[:, :7] @ cv.model().coef
    assert study.told["test"]["score"] == pytest.approx(np.mean((predicted - Y[40:]) ** 2))
