"""Files of gene sets, as databases, spreadsheets and people write them."""

import gzip
import io
import zipfile

import problems
import pytest

import shrinkpath as sh

TEXT = "p53 pathway\thttp://example.org\tTP53\tMDM2\tATM\nTGF-β\tna\tSMAD2\t7040\n"
SETS = {"p53 pathway": ["TP53", "MDM2", "ATM"], "TGF-β": ["SMAD2", "7040"]}


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        file = tmp_path / "sets.gmt"
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return sh.read_gene_sets(file, **options)

    return read


def zipped(text):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("sets.gmt", text)
    return buffer.getvalue()


SAME = {
    "plain": TEXT,
    "no last newline": TEXT.rstrip(),
    "Windows": TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
    "old Mac": TEXT.replace("\n", "\r"),
    "gzip": gzip.compress(TEXT.encode()),
    "padded rows": TEXT.replace("\n", "\t\t\n\t\t\t\n"),
    "padded by R": TEXT.replace("7040", "7040\tNA"),
    "spaces around cells": TEXT.replace("\t", " \t\N{NO-BREAK SPACE}"),
    "quoted cells": "\n".join('"' + line.replace("\t", '"\t"') + '"' for line in TEXT.splitlines()),
    "a stray quote": TEXT.replace("http", '"http'),
    "comments": "# version 7\n\n#name\tdescription\tgenes\n" + TEXT,
    "Enrichr": TEXT.replace("\tna\t", "\t\t").replace("SMAD2", "SMAD2,1.0"),
    "a form feed in a description": TEXT.replace("\tna\t", "\tn\fa\t"),
    "a gene twice": TEXT.replace("ATM", "ATM\tTP53"),
    "a set twice": TEXT + "TGF-β\tagain\t7040\tSMAD2\n",
}


@pytest.mark.parametrize("form", SAME)
def test_the_way_of_saving_does_not_matter(read, form):
    assert list(read(SAME[form]).items()) == list(SETS.items())


def test_another_encoding(read):
    assert read(TEXT.encode("utf-16"), encoding="utf-16") == SETS


def test_a_set_may_be_empty_or_named_and_described_by_a_gene(read):
    sets = read("MYC\tMYC\tMYC\tMAX\nMAX\tMAX\tMYC\nnone\tna\n")
    assert sets == {"MYC": ["MYC", "MAX"], "MAX": ["MYC"], "none": []}


REFUSED = {
    "empty": ("", "lists no genes"),
    "two columns": ("a\tTP53\na\tMDM2\n", "lists no genes"),
    "commas": (TEXT.replace("\t", ","), "line 1, has no tab"),
    "a wrapped line": (TEXT + "\nSMAD3\n", "line 4, has no tab: 'SMAD3'"),
    "no name": (TEXT + "\tna\tATM\n", "line 3, has no name"),
    "one name for two sets": (TEXT + "TGF-β\tna\tATM\n", "line 3, .* named 'TGF-β'"),
    "no descriptions": ("a\tTP53\tATM\nb\tATM\tMDM2\tTP53\n", "such as 'TP53', where descriptions belong"),
    "a Latin-1 name": (b"Sj\xf6gren\tna\tIRF5\n", "Save it as UTF-8, or set encoding"),
    "cut gzip": (gzip.compress(TEXT.encode())[:-12], "Cannot read"),
    "damaged gzip": (gzip.compress(TEXT.encode())[:10] + b"\xff" * 40, "Cannot read"),
    "zip": (zipped(TEXT), "not a text file"),
}


@pytest.mark.parametrize("form", REFUSED)
def test_a_bad_file_is_named_with_its_fault(read, form):
    content, message = REFUSED[form]
    with pytest.raises(sh.InputError, match=message) as caught:
        read(content)
    assert "sets.gmt" in str(caught.value)


def test_what_is_not_a_file(tmp_path):
    for file in (tmp_path, str(tmp_path / "absent.gmt")):
        with pytest.raises(sh.InputError, match="Cannot read"):
            sh.read_gene_sets(file)
    with pytest.raises(sh.InputError, match="file must be the path"):
        sh.read_gene_sets(io.StringIO(TEXT))


def test_the_hallmark_sets():
    file = problems.DATA / "files" / "h.all.v7.0.symbols.gmt"
    if not file.exists():
        pytest.skip(f"{file.name} is not in ../shared/data/files")
    sets = sh.read_gene_sets(file)
    assert len(sets) == 50
    assert sum(map(len, sets.values())) == len(file.read_text().split()) - 2 * 50
    assert len(sets["HALLMARK_P53_PATHWAY"]) == 200
    assert "MDM2" in sets["HALLMARK_P53_PATHWAY"]
