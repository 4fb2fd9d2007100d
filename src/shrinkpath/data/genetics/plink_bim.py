"""A .bim file: a line for each variant."""

from pathlib import Path

import polars as pl

from shrinkpath.data.genetics.plink_text import Lines, by_position
from shrinkpath.errors import InputError

BIM = ("chromosome", "id", "cm", "position", "allele1", "allele2")
WITHOUT_CM = tuple(name for name in BIM if name != "cm")
HEADINGS = dict(zip(("CHROM", "ID", "CM", "POS", "ALT", "REF"), BIM, strict=True))
LAST_HUMAN_CODE = 26  # for MT, after 23 for X, 24 for Y and 25 for their shared part


def read_variants(file: Path) -> pl.DataFrame:
    """As in PLINK 2, a #CHROM line names the columns, other # lines are comments, and cm may be absent."""
    lines = Lines.read(file)
    header = lines.header(lines.field(0).str.to_uppercase() == "#CHROM")
    lines = lines.where(~lines.field(0).str.starts_with("#"))
    width = lines.width()
    usual = WITHOUT_CM if width == len(WITHOUT_CM) else by_position(BIM, width)
    names = [HEADINGS.get(name, name) for name in header] or usual
    if not set(WITHOUT_CM) <= set(names):
        raise InputError(
            f"{file} has the header {' '.join(header)}, and needs #CHROM, ID, POS, ALT and REF in it. "
            "ALT is the allele that is counted."
        )
    text = lines.table(names)
    text = text if "cm" in names else text.with_columns(cm=pl.lit("0"))
    numbers = text.select(pl.col("cm", "position").cast(pl.Float64, strict=False))
    for column in numbers:
        if len(bad := column.is_finite().fill_null(False).not_().arg_true()):
            raise InputError(
                f"{file}: variant {bad[0] + 1} has {text[bad[0], column.name]!r} for its {column.name}, "
                f"which must be a number. The fields are {', '.join(names)}."
            )
    if not header and width == len(WITHOUT_CM) and _second_allele_is_absent(text):
        raise InputError(f"{file} has numbers where its alleles belong. The fields are {', '.join(BIM)}.")
    return text.select(BIM).with_columns(numbers["cm"], numbers["position"].cast(pl.Int64, strict=False))


def _second_allele_is_absent(text: pl.DataFrame) -> bool:
    """Of five fields, the fourth is then the position. An allele's code has one digit at most."""
    return text["allele1"].str.contains(r"^\d\d+$").any()


def on_y(chromosomes: pl.Series) -> pl.Series:
    """Where higher numbers than a human's occur, 24 is an autosome."""
    plain = {name: name.upper().removeprefix("CHR") for name in chromosomes.unique()}
    is_human = not any(code.isdecimal() and int(code) > LAST_HUMAN_CODE for code in plain.values())
    return chromosomes.is_in(
        [name for name, code in plain.items() if code == "Y" or (code == "24" and is_human)]
    )


def variant_names(variants: pl.DataFrame) -> pl.Series:
    """The IDs. One that is absent or shared gives way to chromosome:position:allele1:allele2, then #2, #3."""
    ids, name = variants["id"], pl.col("name")
    if not len(unusable := (ids.is_duplicated() | (ids == ".")).arg_true()):
        return ids
    places = variants[unusable].select(
        pl.concat_str("chromosome", "position", "allele1", "allele2", separator=":")
    )
    names = ids.clone().scatter(unusable, places.to_series()).to_frame("name")
    turn = name.cum_count().over(name)
    return names.select(pl.when(turn > 1).then(pl.format("{}#{}", name, turn)).otherwise(name)).to_series()
