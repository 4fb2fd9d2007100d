"""The forms that .fam and .bim files take, and the sex chromosomes. PLINK confirms what it can read."""

import shlex

import numpy as np
import polars as pl
import pytest
from biobank import run_plink, write
from numpy.testing import assert_allclose, assert_array_equal

import shrinkpath as sh
from shrinkpath.data.genetics.plink import plink_prefix

NAN = np.nan
COPIES = np.array([[2, 0, 1], [1, 1, 0], [0, 2, 2.0]])  # a fourth sample would fit in the same bytes
FAM = "f a 0 0 1 1.5\nf b 0 0 2 2.5\ng c 0 0 0 3.5\n"
SAMPLES = [("f", "a", "0", "0", 1, 1.5), ("f", "b", "0", "0", 2, 2.5), ("g", "c", "0", "0", None, 3.5)]
BIM = "1 r1 0 10 A G\n1 r2 0 20 C T\n2 r3 0 30 A C\n"
VARIANTS = [("1", "r1", 0, 10, "A", "G"), ("1", "r2", 0, 20, "C", "T"), ("2", "r3", 0, 30, "A", "C")]


@pytest.fixture
def read(tmp_path):
    def with_files(fam=FAM, bim=BIM):
        write(tmp_path / "a", COPIES, ["x A G"] * 3)
        (tmp_path / "a.fam").write_text(fam)
        (tmp_path / "a.bim").write_text(bim)
        return sh.read_plink(tmp_path / "a")

    return with_files


def as_plink2_reads(folder):
    run_plink("plink2", folder, "--bfile", "a", "--make-bed", "--out", "plain")
    return sh.read_plink(folder / "plain")


def phenotypes(*values):
    return "".join(f"f i{i} 0 0 1 {value}\n" for i, value in enumerate(values))


PLINKS_FAMS = {
    "header": "#FID IID PAT MAT SEX PHENO1\n" + FAM,
    "by name": "## made today\n#FID\tIID\tBMI\tSEX\nf a 1.5 M\nf b 2.5 f\ng c 3.5 NA\n",
    "second phenotype": "#FID IID SID SEX BMI AGE\nf a x 1 1.5 7\nf b x 2 2.5 8\ng c x 0 3.5 9\n",
    "comment": "# one two three four five\n" + FAM,
    "seven fields": FAM.replace("\n", " 77\n"),
}
OTHER_FAMS = {
    "header without #": "FID IID PID MID Sex Phenotype\n" + FAM,
    "header in lower case": "#fid iid father mother sex trait\n" + FAM,
    "header of R": '"V1" "V2" "V3" "V4" "V5" "V6"\n' + FAM,
    "header of bigsnpr": "family.ID sample.ID paternal.ID maternal.ID sex affection\n" + FAM,
    "phenotype by its name": "#FID IID AGE SEX PHENO1\nf a 7 1 1.5\nf b 8 2 2.5\ng c 9 0 3.5\n",
    "comment below": FAM + "# the end\n",
    "decimal commas": FAM.replace(".", ","),
}


@pytest.mark.parametrize("name", [*PLINKS_FAMS, *OTHER_FAMS])
def test_forms_of_a_fam(read, name):
    genotypes = read((PLINKS_FAMS | OTHER_FAMS)[name])
    assert genotypes.samples.rows() == SAMPLES
    assert_array_equal(genotypes.to_numpy(), COPIES)


@pytest.mark.parametrize("fam", [*PLINKS_FAMS.values(), "#IID SEX\na 1\nb 2\nc 0\n"])
def test_plink2_reads_a_fam_alike(read, tmp_path, fam):
    assert read(fam).samples.equals(as_plink2_reads(tmp_path).samples)


def test_a_fam_with_fewer_or_more_fields(read):
    assert read("#IID\na\nb\nc\n").samples.row(2) == ("0", "c", "0", "0", None, None)
    assert read("f a 0 0 1\nf b 0 0 2\ng c 0 0 0\n").samples.rows() == [(*row[:5], None) for row in SAMPLES]
    assert read(PLINKS_FAMS["seven fields"]).notes == (
        "The .fam's phenotype is its column 'phenotype'. Not read: 'field 7'.",
    )


def test_odd_ids_shift_nothing(read):
    assert read("#" + FAM).samples.row(0) == ("#f", *SAMPLES[0][1:])
    spaced = FAM.replace(" ", "\t").replace("\t0\t0", " x\t0\t0")
    assert read(spaced).samples.row(1) == ("f", "b x", *SAMPLES[1][2:])


@pytest.mark.parametrize(
    ("fam", "message"),
    [
        ("a 0 0 1 2\nb 0 0 2 1\nc 0 0 1 1\n", "5 fields.*#IID PAT MAT SEX PHENO1"),
        ("a 0 0 1 2\nb 0 0 2 1\nc a b 1 1\n", "5 fields.*#IID PAT MAT SEX PHENO1"),
        ("f a 0 0 1.5\nf b 0 0 2.5\ng c 0 0 3.5\n", "5 fields.*#IID PAT MAT SEX PHENO1"),
        (FAM.replace("f a", "f a x"), "line 1 has 7 fields"),
        ("#FID IID SEX\n" + FAM, "line 2 has 6 fields"),
        ("#FID SEX\nf 1\ng 2\nh 1\n", "needs IID"),
        ("#IID SEX SEX\nf 1 1\ng 2 2\nh 1 1\n", "sex twice"),
        ("#FID IID\n", "is empty"),
    ],
)
def test_a_fam_whose_fields_are_not_plain(read, fam, message):
    with pytest.raises(sh.InputError, match=message):
        read(fam)


@pytest.mark.parametrize(
    ("written", "meant", "note"),
    [
        ((0, 1, -9), [0, 1, None], "two classes"),
        ((0, 1, 2), [None, 1, 2], None),
        ((0, 2, 2), [None, 2, 2], None),
        ((0, 0, 0), [None] * 3, None),
        ((0, 3, "-9.0"), [0, 3, None], None),
        ((1, 2, "NONE"), [1, 2, None], None),
        ((1.5, "nan", "x"), [1.5, None, None], "no number count as missing: 1 ('x')"),
        (("ill", "NONE", "well"), ["ill", None, "well"], None),
        (("ill", 0, -9), ["ill", None, None], None),
        (("none", "mild", "NA"), ["none", "mild", None], None),
    ],
)
def test_phenotypes(read, written, meant, note):
    genotypes = read(phenotypes(*written))
    assert genotypes.samples["phenotype"].to_list() == meant
    assert [note in each for each in genotypes.notes] == [True] * bool(note)


BIMS = {
    "five fields": BIM.replace(" 0 ", " "),
    "seven fields": BIM.replace("\n", " x\n"),
    "comment": "# a b c d e\n" + BIM,
    "header": "#CHROM ID CM POS ALT REF\n" + BIM,
    "by name": "##x\n#CHROM POS ID REF ALT QUAL\n1 10 r1 G A .\n1 20 r2 T C .\n2 30 r3 C A .\n",
}


@pytest.mark.parametrize("name", BIMS)
def test_forms_of_a_bim(read, tmp_path, name):
    assert read(bim=BIMS[name]).variants.rows() == VARIANTS
    plain = as_plink2_reads(tmp_path)
    assert plain.variants.rows() == VARIANTS
    assert_array_equal(plain.to_numpy(), COPIES)


@pytest.mark.parametrize(
    ("bim", "message"),
    [
        ("#CHROM ID CM POS A1 A2\n" + BIM, "needs #CHROM, ID, POS, ALT and REF"),
        ("1 r1 0 10 A\n1 r2 0 20 C\n2 r3 0 30 A\n", "numbers where its alleles belong"),
        (BIM.replace(" 0 ", " 0 -"), "Every variant .* negative position"),
    ],
)
def test_a_bim_that_cannot_be_used(read, bim, message):
    with pytest.raises(sh.InputError, match=message):
        read(bim=bim)


def test_a_negative_position_leaves_a_variant_out(read, tmp_path):
    genotypes = read(bim=BIM.replace("20", "-20").replace("30", "0"))
    assert genotypes.feature_names == ("r1", "r3")
    assert_array_equal(genotypes.to_numpy(), COPIES[:, [0, 2]])
    assert genotypes[:2].notes == ("Variants left out for a negative position, as in PLINK: 1.",)
    assert genotypes.notes[0] in repr(genotypes)
    assert as_plink2_reads(tmp_path).feature_names == genotypes.feature_names


def sexed(folder, chromosomes, sexes=(1, 1, 1, 1, 1, 2, 2, 2, 0, 0)):
    copies = np.tile([[2], [0], [0], [NAN], [1], [2], [1], [NAN], [2], [NAN]], len(chromosomes))
    bim = [f"v{j} A G {name} 1" for j, name in enumerate(chromosomes)]
    return write(folder / "a", copies, bim, [f"f i{i} 0 0 {sex} -9" for i, sex in enumerate(sexes)])


@pytest.mark.parametrize("chromosomes", ["1 X Y XY", "1 23 24 25", "chr1 chrX chrY PAR1"])
def test_y_is_counted_among_males(tmp_path, chromosomes):
    genotypes = sexed(tmp_path, chromosomes.split())
    found = genotypes.frequencies()
    assert_allclose(found["frequency"], [8 / 14, 8 / 14, 1.5 / 4, 8 / 14])
    assert found["call_rate"].to_list() == [0.7, 0.7, 0.8, 0.7]
    assert genotypes.filter(min_call_rate=0.75).feature_names == ("v2",)
    run_plink("plink2", tmp_path, "--bfile", "a", "--freq", "--missing")
    frequency, missing = (
        pl.read_csv(tmp_path / f"plink2.{end}", separator="\t") for end in ("afreq", "vmiss")
    )
    assert_allclose(found["frequency"][2], frequency["ALT_FREQS"][2])
    assert_allclose(found["call_rate"], 1 - missing["F_MISS"])


def test_without_males_no_filter_drops_y(tmp_path):
    genotypes = sexed(tmp_path, ["1", "Y"], [2] * 10)
    assert genotypes.frequencies().row(1) == ("v1", None, None, None)
    assert genotypes.filter(0.1, 0.9).feature_names == ("v1",)
    run_plink("plink2", tmp_path, "--bfile", "a", "--maf", "0.1", "--geno", "0.1", "--write-snplist")
    assert (tmp_path / "plink2.snplist").read_text().split() == ["v1"]


def test_chromosome_24_of_cattle_is_an_autosome(tmp_path):
    assert sexed(tmp_path, ["24", "29"])[:, :1].frequencies()["call_rate"].to_list() == [0.7]


def test_which_paths_name_a_fileset(tmp_path):
    for name in ("a.v1.2.bed", "table.bed", "table"):
        (tmp_path / name).touch()
    prefix = str(tmp_path / "a.v1.2")
    assert plink_prefix(prefix) == plink_prefix(tmp_path / "a.v1.2.bed") == prefix
    assert [plink_prefix(tmp_path / name) for name in ("a.v1", "a.v1.2.csv", "table")] == [None] * 3


@pytest.mark.parametrize(
    ("export", "given", "name"),
    [
        ("--make-pgen", "b.1.pgen", "PLINK 2"),
        ("--make-pgen vzs", "b.1", "PLINK 2"),
        ("--export vcf bgz", "b.1.vcf.gz", "VCF"),
        ("--export bcf", "b.1.bcf", "BCF"),
        ("--export bgen-1.2 ref-first", "b.1.bgen", "BGEN"),
        ("--export ped", "b.1.ped", "PLINK text"),
        ("--export tped", "b.1.tped", "transposed PLINK text"),
    ],
)
def test_another_format_is_named_with_a_command_that_converts_it(read, tmp_path, export, given, name):
    read()
    run_plink("plink2", tmp_path, "--bfile", "a", *export.split(), "--out", "b.1")
    with pytest.raises(sh.InputError, match=f"is a {name} file") as caught:
        sh.read_plink(tmp_path / given)
    program, *arguments = shlex.split(str(caught.value).partition("Convert it with: ")[2])
    run_plink(program, tmp_path, *arguments)
    converted = sh.read_plink(tmp_path / "b.1")
    same = (converted.variants["allele1"] == pl.Series(["A", "C", "A"])).to_numpy()
    assert_array_equal(converted.to_numpy(), np.where(same, COPIES, 2 - COPIES))


def test_a_pgen_is_named_without_plink_too(read, tmp_path):
    read()
    for name in ("b.pgen", "a.bed"):
        (tmp_path / name).write_bytes(b"\x6c\x1b\x10")
        with pytest.raises(sh.InputError, match=r"is a PLINK 2 .* plink2 .*--make-bed"):
            sh.read_plink(tmp_path / name)
