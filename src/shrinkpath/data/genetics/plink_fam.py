"""A .fam file: a line for each sample."""

from pathlib import Path

import polars as pl

from shrinkpath.checks import listing
from shrinkpath.data.genetics.plink_text import Lines, by_position
from shrinkpath.errors import InputError

FAM = ("fid", "iid", "father", "mother", "sex", "phenotype")
HEADINGS = {name.upper(): name for name in (*FAM[:5], "sid")} | {
    "PAT": "father",
    "PID": "father",
    "MAT": "mother",
    "MID": "mother",
    "GENDER": "sex",
}
SEXES = {"1": 1, "M": 1, "MALE": 1, "2": 2, "F": 2, "FEMALE": 2}
MISSING = ["-9", "NA", "na", "N/A", "NaN", "nan", "NONE", "."]
SEX_CODES = [*SEXES, "0", "U", "UNKNOWN", *MISSING]


def read_samples(file: Path) -> tuple[pl.DataFrame, list[str]]:
    """The columns FAM, and notes on how they were read."""
    text = _table(Lines.read(file)).select(pl.all().str.strip_chars('"'))
    traits = [name for name in text.columns if name not in HEADINGS.values()]
    traits.sort(key=lambda name: not name.upper().startswith("PHENO"))
    text = text.with_columns(pl.lit("0").alias(name) for name in FAM[:5] if name not in text)
    phenotype, notes = _phenotype(text[traits[0]] if traits else pl.repeat("-9", len(text), eager=True))
    if len(traits) > 1:
        notes.append(f"The .fam's phenotype is its column {traits[0]!r}. Not read: {listing(traits[1:])}.")
    sex = pl.col("sex").str.to_uppercase().replace_strict(SEXES, default=None, return_dtype=pl.Int8)
    return text.select(*FAM[:4], sex, phenotype=phenotype), notes


def _table(lines: Lines) -> pl.DataFrame:
    """As in PLINK 2, a #FID or #IID line names the columns, and other # lines are comments.

    A .bed's size counts samples only in fours, so a line too many or too few may shift them all unnoticed.
    Hence a header without its # is still a header, and a sample whose FID starts with # is still a sample.
    """
    first = lines.field(0).str.strip_chars('"').str.to_uppercase()
    has_sex = _is_sex(lines.field(4))
    is_header = first.is_in(["#FID", "#IID", "FID", "IID"]) & ~has_sex
    header = lines.header(is_header)
    lines = lines.where(has_sex | ~(is_header | first.str.starts_with("#")))
    if not header and _starts_with_titles(lines):
        lines = lines.where(lines.numbers > lines.numbers[0])
    width = lines.width()
    if header:
        if "IID" not in header:
            raise InputError(f"{lines.file} has the header {' '.join(header)}, and needs IID in it.")
        return lines.table([HEADINGS.get(name, name) for name in header])
    if width == 5:
        return _without_phenotype(lines)
    return lines.table(by_position(FAM, width))


def _starts_with_titles(lines: Lines) -> bool:
    """Whether the first line alone has a word for its sex, as in R's V1 V2 V3 V4 V5 V6."""
    sex = lines.field(4)
    is_word = ~_is_sex(sex) & sex.str.contains('^"?[A-Za-z]')
    return len(lines) > 1 and bool(is_word[0]) and not is_word[1:].any() and lines.field(2)[0] != "0"


def _without_phenotype(lines: Lines) -> pl.DataFrame:
    """PLINK has to be told which of the six fields is absent. The values tell if it is the last."""
    text = lines.table(FAM[:5])
    lacks_fid = (text["iid"] == "0").all() or (
        _is_sex(text["mother"]).all() and (text["mother"] != "0").any()
    )
    if lacks_fid or not _is_sex(text["sex"]).all():
        raise InputError(
            f"{lines.file} has 5 fields, and they do not look like {', '.join(FAM[:5])}. "
            "Name them in a first line, such as #IID PAT MAT SEX PHENO1."
        )
    return text


def _is_sex(text: pl.Series) -> pl.Series:
    return text.str.strip_chars('"').str.to_uppercase().is_in(SEX_CODES).fill_null(False)


def _phenotype(text: pl.Series) -> tuple[pl.Series, list[str]]:
    """Numbers, or text if most are words. 0 is missing among words, and beside PLINK's 1 and 2."""
    text = text.set(text.is_in(MISSING), None)
    numbers = text.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    words = text.filter(numbers.is_null()).drop_nulls()
    if len(words) > (numbers != 0).sum():
        return text.set(text == "0", None), []
    notes = []
    if len(words):
        strays = listing(words.unique(maintain_order=True).to_list(), 3)
        notes.append(
            f"Phenotypes in the .fam that are no number count as missing: {len(words):,} ({strays})."
        )
    numbers = numbers.set(numbers == -9, None).fill_nan(None)
    values = set(numbers.drop_nulls().unique())
    if values == {0, 1}:
        notes.append(
            "The .fam's phenotype has 0 and 1 but no 2, so it is read as two classes, with 1 the case."
        )
    elif values <= {0, 1, 2}:
        numbers = numbers.set(numbers == 0, None)
    return numbers, notes
