"""A model of one cohort scores another, and PLINK agrees."""

import pickle

import numpy as np
import polars as pl
import pytest
from biobank import calls, filled, run_plink, write
from numpy.testing import assert_allclose

import shrinkpath as sh

BIM = ["rs1 A G", "rs2 C T", "rs3 G T", "rs4 A C", "rs5 T C", "rs6 AT A"]
TRAIN, NEW = calls(120, 6), calls(9, 6, seed=1)
Y = filled(TRAIN) @ [1, -1, 2, -2, 1.5, 0.4] + np.random.default_rng(2).standard_normal(120)


@pytest.fixture
def fitted(tmp_path):
    return lambda bim=BIM, y=Y: sh.fit(write(tmp_path / "train", TRAIN, bim), y, lambdas=[0.1, 0.01])


@pytest.fixture
def other(tmp_path):
    return lambda bim, copies=NEW: write(tmp_path / "other", copies, bim)


def expected(model, copies=NEW):
    return model.intercept + filled(copies, TRAIN) @ model.coef


def with_first(value):
    copies = NEW.copy()
    copies[:, 0] = value
    return copies


@pytest.mark.parametrize(
    ("ours", "theirs", "status", "ambiguous"),
    [
        ("rs1 A G", "rs1 A G", "same", False),
        ("rs1 A G", "rs1 G A", "swapped", False),
        ("rs1 A G", "rs1 T C", "flipped", False),
        ("rs1 A G", "rs1 C T", "flipped and swapped", False),
        ("rs1 A G", "RS1 g a", "swapped", False),
        ("rs1 A G", "rs1 A G 1 777", "same", False),
        ("rs1 A G", "rs1 A C", "other alleles", False),
        ("rs1 A G", "rs99 A G", "absent", False),
        ("rs1 A T", "rs1 A T", "same", True),
        ("rs1 C G", "rs1 G C", "swapped", True),
        ("rs1 A T", "rs1 C G", "other alleles", False),
        ("rs1 AT A", "rs1 A AT", "swapped", False),
        ("rs1 AT A", "rs1 TA T", "other alleles", False),
        ("rs1 AT A", "rs1 0 T", "other alleles", False),
        ("rs1 I D", "rs1 D I", "swapped", False),
        ("rs1 1 2", "rs1 A G", "other alleles", False),
        ("rs1 A G", "rs1 0 0", "other alleles", False),
        (". A G", ". G A", "swapped", False),
        (". A G X 50", "rs1 A G chr23 50", "same", False),
        ("rs1 A G 1 50", ". T C chr1 50", "flipped", False),
        (". A G 1 50", ". A G 2 50", "absent", False),
        (". A G 1 0", ". A G 1 0", "absent", False),
        (". AT A", ". A AT", "swapped", True),
    ],
)
def test_each_way_to_match(fitted, other, ours, theirs, status, ambiguous):
    model = fitted([ours, *BIM[1:]])[-1]
    copies = with_first(2 - NEW[:, 0]) if "swapped" in status else NEW
    match = model.match(other([theirs, *BIM[1:], "extra A G"], np.c_[copies, NEW[:, 1]]))
    assert match.to_frame().select("status", "ambiguous").row(0) == (status, ambiguous)
    unmatched = status in ("absent", "other alleles")
    assert_allclose(model.predict(match), expected(model, with_first(np.nan) if unmatched else NEW))
    standardized = abs(model.coef) * filled(TRAIN).std(axis=0)
    assert match.unmatched_share == pytest.approx(unmatched * standardized[0] / standardized.sum())


@pytest.mark.parametrize(("line", "copies"), [("0 G", 0), ("-9 A", 2), (". C", 0), ("0 T", 2)])
def test_a_variant_that_is_monomorphic_there(fitted, other, line, copies):
    model, gaps = fitted()[-1], np.where(np.arange(9) == 3, np.nan, 0)
    assert_allclose(
        model.predict(other([f"rs1 {line}", *BIM[1:]], with_first(gaps))),
        expected(model, with_first(gaps + copies)),
    )


@pytest.mark.parametrize(
    ("decoy", "status"),
    [
        ("rs1 C G 1 1", "same"),
        ("rs1 A G 1 999", "same"),
        ("rs1 0 G 1 1", "same"),
        ("rs1 A G 1 1", "duplicate"),
    ],
)
def test_alleles_and_then_places_tell_shared_ids_apart(fitted, other, decoy, status):
    model = fitted()[-1]
    match = model.match(other([decoy, "rs1 A G 1 1", *BIM[1:]], np.c_[NEW[:, 3], NEW]))
    assert match.to_frame()["status"][0] == status
    assert_allclose(model.predict(match), expected(model, NEW if status == "same" else with_first(np.nan)))


@pytest.mark.parametrize("line", [". A T 0 0", "twin C G 1 5", "v 0 0"])
def test_the_training_cohort_always_matches_itself_without_a_warning(fitted, other, line):
    model = fitted([line] * 6)[-1]
    assert_allclose(model.predict(other([line] * 6, TRAIN)), expected(model, TRAIN))


def test_paths_saved_and_pickled_results_need_only_their_variants_in_any_order(other, tmp_path):
    bim = [*BIM, *(f"noise{j} A G" for j in range(300))]
    training = write(tmp_path / "train", np.c_[TRAIN, np.zeros((120, 300))], bim)
    path = sh.fit(training[:, ::-1], Y, lambdas=[0.5, 0.01])
    cohort = other(
        ["rs6 A AT", "rs5 A G", "rs4 G T", *BIM[2::-1]],
        np.c_[2 - NEW[:, 5], NEW[:, 4], 2 - NEW[:, 3], NEW[:, 2::-1]],
    )
    for result in (path, path[0], path.at(0.2)):
        want = result.intercept + filled(NEW, TRAIN) @ result.coef[..., :-7:-1].T
        result.save(tmp_path / "saved.npz")
        for each in (result, sh.load(tmp_path / "saved.npz"), pickle.loads(pickle.dumps(result))):
            assert_allclose(each.predict(cohort), want)
        with np.load(tmp_path / "saved.npz") as entries:
            assert entries["header"].item().count(b'noise7"') == 1  # among the names alone
    assert len(pickle.loads(pickle.dumps(path))._setting.panel.variants) == 6


def test_several_responses_and_files(tmp_path, other):
    write(tmp_path / "one", TRAIN[:, :2], BIM[:2])
    write(tmp_path / "two", TRAIN[:, 2:], BIM[2:])
    model = sh.fit(sh.read_plink([tmp_path / "one", tmp_path / "two"]), np.c_[Y, Y**2], lambdas=[0.01])[0]
    cohort = other(["rs1 G A", *BIM[1:5]], with_first(2 - NEW[:, 0])[:, :5])
    want = expected(model, np.c_[NEW[:, :5], np.full(9, np.nan)])
    assert_allclose(model.predict(model.match(cohort, 0.5)), want)
    model.write_scores(tmp_path / "scores.txt")
    assert_allclose(pl.read_csv(tmp_path / "scores.txt", separator="\t")["BETA_0", "BETA_1"], model.coef)


def test_a_little_unmatched_weight_warns_and_much_is_refused(fitted, other):
    model = fitted()[-1]
    with pytest.warns(sh.VariantWarning, match=r"training mean: 1 of 6 variants.*'rs6'") as caught:
        model.predict(other(BIM[:5], NEW[:, :5]))
    assert [warning.filename for warning in caught] == [__file__]
    cohort = other(BIM[:2], NEW[:, :2])
    for X in (cohort, model.match(cohort)):
        with pytest.raises(sh.InputError, match="no match for 4 of 6 variants"):
            model.predict(X)
    nothing = model.match(other(["x A G"], NEW[:, :1]), max_unmatched=1)
    assert_allclose(model.predict(nothing), Y.mean())
    assert "absent" in repr(nothing)


def test_an_ambiguous_variant_is_left_out_with_a_warning_where_its_strand_is_in_doubt(fitted, other):
    bim = ["rs1 A T", *BIM[1:]]
    model = fitted(bim)[-1]
    with pytest.warns(sh.VariantWarning, match="Ambiguous.*'rs1'"):
        mixed = model.predict(other(["rs1 A T", "rs2 G A", *BIM[2:]]))
    assert_allclose(mixed, expected(model, with_first(np.nan)))
    disguised = other(bim, np.c_[2 - TRAIN[:, 0], TRAIN[:, 1:]])  # flipped and swapped, so it looks the same
    with pytest.warns(sh.VariantWarning, match="Ambiguous.*'rs1'"):
        assert_allclose(model.predict(disguised), expected(model, np.c_[np.full(120, np.nan), TRAIN[:, 1:]]))
    frequency = np.nanmean(TRAIN[:, 0]) / 2
    found = model.match(disguised).to_frame()["training_frequency", "frequency"].row(0)
    assert found == pytest.approx((frequency, 1 - frequency))


def test_covariates_go_by_name_and_the_genetic_score_needs_none(tmp_path, other, rng):
    ours, theirs = (pl.DataFrame(rng.standard_normal((n, 2)), ["age", "pc"], orient="row") for n in (120, 9))
    model = sh.fit(
        write(tmp_path / "train", TRAIN, BIM).with_covariates(ours), Y > 1, "binomial", lambdas=[0.01]
    )[0]
    cohort = other(["rs1 G A", *BIM[1:]], with_first(2 - NEW[:, 0]))
    genetic = filled(NEW, TRAIN) @ model.coef[:6]
    assert_allclose(model.genetic_score(cohort), genetic)
    assert_allclose(
        model.predict(cohort.with_covariates(theirs.select("pc", "age", unused=pl.col("pc") + 1)), "link"),
        model.intercept + genetic + theirs.to_numpy() @ model.coef[6:],
    )
    with pytest.raises(sh.InputError, match="covariates 'age'"):
        model.predict(cohort.with_covariates(theirs.select("pc")))


def test_a_null_model_matches_any_cohort(fitted, other, tmp_path):
    fitted().at(100.0).save(tmp_path / "null.npz")
    model = sh.load(tmp_path / "null.npz")
    assert_allclose(model.predict(other(["x A G"], NEW[:, :1])), np.full(9, Y.mean()))


def test_what_has_no_meaning_is_refused(fitted, other, tmp_path):
    path, cohort, plain = fitted(), other(BIM), sh.fit(filled(TRAIN), Y)[-1]
    with pytest.raises(sh.InputError, match="another model"):
        path[0].predict(path[1].match(cohort))
    with pytest.raises(sh.InputError, match="read_plink"):
        path.match(NEW)
    with pytest.raises(sh.InputError, match="alleles"):
        plain.genetic_score(cohort)
    with pytest.raises(sh.InputError, match="alleles"):
        plain.write_scores(tmp_path / "scores.txt")


def test_a_linked_bed_never_borrows_the_alleles_of_other_variants(other, tmp_path):
    write(tmp_path / "store", TRAIN, [f"old{j} C T" for j in range(6)])
    other(BIM, TRAIN)
    (tmp_path / "other.bed").unlink()
    (tmp_path / "other.bed").symlink_to(tmp_path / "store.bed")
    model = sh.fit(sh.read_plink(tmp_path / "other"), Y)[-1]
    assert model.match(sh.read_plink(tmp_path / "other")).to_frame()["allele1"][0] == "A"
    assert_allclose(model.predict(sh.read_plink(tmp_path / "other")), expected(model, TRAIN))


# What PLINK 1.90b6.26 printed for `scored`, for machines without it.
PLINK_SUMS = [1.38845, 1.27667, 4.77256, 3.44692, 3.14863, 0.883267, 0.298292, 3.44692, 2.10348]


@pytest.fixture
def scored(fitted, other, tmp_path):
    """A score file, and a cohort without missing calls that has it in another order and partly swapped."""
    model, whole = fitted()[-1], np.tile(np.nan_to_num(NEW), (6, 1))  # PLINK 2 wants 50 samples
    model.write_scores(tmp_path / "scores.txt")
    bim = ["rs6 A AT", "rs2 T C", "rs1 A G", *BIM[2:5]]
    cohort = other(
        [f"{line} 1 {j + 1}" for j, line in enumerate(bim)],
        np.c_[2 - whole[:, [5, 1]], whole[:, [0, 2, 3, 4]]],
    )
    return model, cohort


def plink_sums(program, folder, prefix, *options):
    sums = ["cols=+scoresums"] if program == "plink2" else ["sum"]
    run_plink(
        program, folder, "--bfile", prefix, "--score", "scores.txt", "1", "2", "3", "header", *sums, *options
    )
    result = folder / ("plink2.sscore" if program == "plink2" else "plink.profile")
    return [float(line.split()[-1]) for line in result.read_text().splitlines()[1:]]


def test_the_genetic_score_equals_what_plink_made_of_the_score_file(scored, tmp_path):
    model, cohort = scored
    assert_allclose(model.genetic_score(cohort)[:9], PLINK_SUMS, rtol=1e-5)
    written = pl.read_csv(tmp_path / "scores.txt", separator="\t")
    assert written.columns == ["ID", "A1", "BETA", "A2", "A1_FREQ"]
    assert written["ID", "A1", "A2"].rows() == [tuple(line.split()) for line in BIM]
    assert written["BETA"].to_list() == model.coef.tolist()


@pytest.mark.parametrize("program", ["plink1.9", "plink2"])
def test_plink_reads_the_score_file(scored, tmp_path, program):
    model, cohort = scored
    assert_allclose(plink_sums(program, tmp_path, "other"), model.genetic_score(cohort), rtol=1e-5)
    # On the training cohort, PLINK's mean for a missing call is ours too.
    assert_allclose(plink_sums(program, tmp_path, "train"), filled(TRAIN) @ model.coef, rtol=1e-5)


@pytest.mark.parametrize(
    ("program", "chromosome", "options", "shares"),
    [
        ("plink1.9", "X", "", (0.5, 1, 1)),
        ("plink1.9", "Y", "", (0.5, 0, 0)),
        ("plink1.9", "MT", "", (1, 1, 1)),
        ("plink2", "X", "", (1, 1, 1)),
        ("plink2", "X", "--xchr-model 1", (0.5, 1, 1)),
        ("plink2", "Y", "", (0.5, 0, 0)),
        ("plink2", "MT", "", (0.5, 0.5, 0.5)),
        *((program, "XY", "", (1, 1, 1)) for program in ("plink1.9", "plink2")),
        *(
            (program, code, "--chr-set 26", (1, 1, 1))
            for program in ("plink1.9", "plink2")
            for code in ("23", "24", "26")
        ),
    ],
)
def test_how_plink_scores_haploid_calls(tmp_path, program, chromosome, options, shares):
    """The shares of `genetic_score` that it gives males, females and samples of unknown sex."""
    copies, bim = 2.0 * (TRAIN[:, :1] > 0), [f"rs1 A G {chromosome} 1"]
    cohort = write(tmp_path / "a", copies, bim, [f"f i{i} 0 0 {(1, 2, 0)[i % 3]} -9" for i in range(120)])
    model = sh.fit(cohort, Y, lambdas=[0.01])[0]
    model.write_scores(tmp_path / "scores.txt")
    sums = plink_sums(program, tmp_path, "a", *options.split())
    assert_allclose(sums, np.tile(shares, 40) * model.genetic_score(cohort), rtol=1e-5)


@pytest.mark.parametrize("positive", ["case", "control"])
def test_a_score_has_the_sign_of_the_modelled_class(tmp_path, positive):
    labels = np.where(np.median(Y) < Y, "case", "control")
    model = sh.fit(write(tmp_path / "a", TRAIN, BIM), labels, "binomial", positive=positive, lambdas=[0.01])[
        0
    ]
    model.write_scores(tmp_path / "scores.txt")
    score = filled(TRAIN) @ pl.read_csv(tmp_path / "scores.txt", separator="\t")["BETA"].to_numpy()
    assert np.corrcoef(score, labels == positive)[0, 1] > 0.5


def test_variants_without_an_id_are_written_by_place_with_a_warning(fitted, tmp_path):
    with pytest.warns(sh.VariantWarning, match="'1:1:A:G'"):
        fitted([". A G", *BIM[1:]])[-1].write_scores(tmp_path / "scores.txt")
    assert (tmp_path / "scores.txt").read_text().splitlines()[1].startswith("1:1:A:G\tA\t")
