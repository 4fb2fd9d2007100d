"""A/T and C/G variants in a cohort that is on the other strand, wholly or in part."""

import numpy as np
import pytest
from biobank import write
from numpy.testing import assert_allclose

import shrinkpath as sh

OTHER_STRAND = str.maketrans("ACGT", "TGCA")


class Study:
    """A model of the first `selected` variants, which have these alleles and frequencies of the first."""

    def __init__(self, folder, alleles, frequencies, selected=None):
        self.folder, self.alleles, self.frequencies = folder, np.array(alleles), np.array(frequencies)
        self.rng, count = np.random.default_rng(0), len(alleles)
        self.training = self.rng.binomial(2, frequencies, (500, count)).astype(float)
        X = write(folder / "train", self.training, [f"v{j} {pair}" for j, pair in enumerate(alleles)])
        factor = np.where(np.arange(count) < (selected or count), 1, np.inf)
        y = self.training @ np.isfinite(factor) + self.rng.standard_normal(500)
        sh.fit(X, y, lambdas=[1e-3], penalty_factor=factor)[0].save(folder / "model.npz")
        self.model = sh.load(folder / "model.npz")

    def cohort(self, n, flipped, swapped=False, frequencies=None):
        """`copies` then counts the alleles of training."""
        chance = self.frequencies if frequencies is None else frequencies
        self.copies = self.rng.binomial(2, chance, (n, len(self.alleles))).astype(float)
        pairs = np.where(flipped, np.char.translate(self.alleles, OTHER_STRAND), self.alleles)
        pairs = np.where(swapped, [pair[::-1] for pair in pairs], pairs)
        bim = [f"v{j} {pair}" for j, pair in enumerate(pairs)]
        return write(self.folder / "new", np.where(swapped, 2 - self.copies, self.copies), bim)

    def assert_predicts(self, X, left_out=False):
        copies = np.where(left_out, self.training.mean(axis=0), self.copies)
        assert_allclose(self.model.predict(X), self.model.intercept + copies @ self.model.coef)


@pytest.mark.parametrize("n", [1, 300])
@pytest.mark.parametrize("swapped", [False, True, [True, False, False, True]])
def test_a_cohort_wholly_on_the_other_strand(tmp_path, n, swapped):
    study = Study(tmp_path, ["A T", "C G", "A G", "C A"], [0.5, 0.2, 0.3, 0.4])
    cohort = study.cohort(n, True, swapped)
    study.assert_predicts(cohort)
    match = study.model.match(cohort)
    assert match.to_frame()["status"].str.starts_with("flipped").all()
    assert_allclose(match.to_frame()["frequency"], study.copies.mean(axis=0) / 2)
    assert "on the other strand" in repr(match)


@pytest.mark.parametrize("flipped", [False, True])
@pytest.mark.parametrize("swapped", [False, True])
def test_unselected_variants_tell_the_strand_for_a_model_of_only_ambiguous_ones(tmp_path, flipped, swapped):
    study = Study(tmp_path, ["A T", "C G", *["A G"] * 500], [0.5] * 502, selected=2)
    study.assert_predicts(study.cohort(1, flipped, swapped))


def test_with_only_ambiguous_variants_in_common_the_frequencies_tell(tmp_path):
    study = Study(tmp_path, ["A T", "C G", "T A"], [0.1, 0.5, 0.85])
    study.assert_predicts(study.cohort(300, True))
    study.assert_predicts(study.cohort(300, False, swapped=True))
    study.assert_predicts(study.cohort(1, False))


def test_where_nothing_tells_the_caller_can(tmp_path):
    study = Study(tmp_path, ["A T", "C G"], [0.5, 0.5])
    for flipped, strand in [(True, "other"), (False, "same")]:
        cohort = study.cohort(300, flipped, swapped=not flipped)
        with pytest.raises(sh.InputError, match=r"Most are ambiguous.*strand='same'"):
            study.model.predict(cohort)
        study.assert_predicts(study.model.match(cohort, strand=strand))
    with pytest.raises(sh.InputError, match="strand is 'forward'"):
        study.model.match(cohort, strand="forward")


def test_among_mixed_strands_a_variant_needs_its_own_frequency(tmp_path):
    study = Study(tmp_path, ["A T", "C G", "T A", *["A G"] * 7], [0.1, 0.1, 0.5, *[0.3] * 7])
    flipped, place = np.arange(10) % 2 == 0, np.arange(10)
    with pytest.warns(
        sh.VariantWarning, match=r"Ambiguous, and so counted as the training mean: 1 of 10.*'v2'"
    ):
        study.assert_predicts(study.cohort(300, flipped), left_out=place == 2)
    match = study.model.match(study.cohort(1, flipped), max_unmatched=0.5)
    assert match.to_frame()["status"][:3].to_list() == ["unresolved"] * 3
    study.assert_predicts(match, left_out=place < 3)


def test_a_cohort_that_was_aligned_by_its_labels(tmp_path):
    """Every label agrees with training, and yet two of the ambiguous variants count the other allele."""
    study = Study(tmp_path, ["A T", "C G", "T A", *["A G"] * 7], [0.1, 0.1, 0.5, *[0.3] * 7])
    backwards = np.isin(np.arange(10), [0, 2])
    match = study.model.match(study.cohort(300, backwards, backwards), max_unmatched=0.5)
    study.assert_predicts(match, left_out=backwards)


def test_an_indel_without_an_id_is_left_out_if_its_frequency_contradicts_its_labels(tmp_path):
    copies = np.random.default_rng(0).binomial(2, 0.1, (300, 2)).astype(float)
    model = sh.fit(write(tmp_path / "a", copies, [". AT A", "v A G"]), copies.sum(axis=1))[-1]
    match = model.match(write(tmp_path / "b", copies, [". A AT", "v A G"]))
    assert match.to_frame()["status"].to_list() == ["unresolved", "same"]


@pytest.mark.parametrize("fst", [0.001, 0.15])
def test_another_ancestry_is_not_taken_for_another_strand(tmp_path, rng, fst):
    """Under Balding and Nichols's drift, at most 1 in 100 ambiguous variants is lost or read backwards."""
    frequencies = rng.uniform(0.05, 0.95, 400)
    study = Study(tmp_path, ["A T", "A G"] * 200, frequencies)
    drifted = rng.beta(frequencies * (1 / fst - 1), (1 - frequencies) * (1 / fst - 1))
    status = study.model.match(study.cohort(1000, False, frequencies=drifted)).to_frame()["status"]
    assert (status != "same").sum() <= 2
    flipped = rng.random(400) < 0.5
    status = study.model.match(study.cohort(1000, flipped, frequencies=drifted)).to_frame()["status"]
    truth = np.where(flipped, "flipped", "same")[study.model.selected]
    assert ((status.to_numpy() != truth) & (status != "unresolved").to_numpy()).sum() <= 2
