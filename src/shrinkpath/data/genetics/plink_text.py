"""The two text files beside a .bed file: .fam for its samples and .bim for its variants."""

from pathlib import Path

import polars as pl

from shrinkpath.errors import InputError

FAM = ("fid", "iid", "father", "mother", "sex", "phenotype")
BIM = ("chromosome", "id", "cm", "position", "allele1", "allele2")


def read_samples(file: Path) -> pl.DataFrame:
    """As in PLINK, a phenotype is missing if it is -9 or text, or 0 where all others are 1 or 2."""
    sex, phenotype = pl.col("sex"), pl.col("phenotype").cast(pl.Float64, strict=False).fill_nan(None)
    absent = (phenotype == -9) | (phenotype == 0) & phenotype.is_in([-9.0, 0.0, 1.0, 2.0]).all()
    return _fields(file, FAM).with_columns(
        pl.col(FAM[:4]).str.strip_chars('"'),
        sex=pl.when(sex.is_in(["1", "2"])).then(sex.cast(pl.Int8, strict=False)),
        phenotype=pl.when(~absent).then(phenotype),
    )


def read_variants(file: Path) -> pl.DataFrame:
    text = _fields(file, BIM)
    numbers = text.select(pl.col("cm", "position").cast(pl.Float64, strict=False))
    for column in numbers:
        if len(bad := column.is_finite().fill_null(False).not_().arg_true()):
            raise InputError(
                f"{file}: variant {bad[0] + 1} has {text[bad[0], column.name]!r} for its {column.name}, "
                f"which must be a number. The fields are {', '.join(BIM)}."
            )
    return text.with_columns(numbers["cm"], numbers["position"].cast(pl.Int64, strict=False))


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


def _fields(file: Path, names: tuple[str, ...]) -> pl.DataFrame:
    """Spaces and tabs separate fields alike, and blank lines are skipped."""
    try:
        text = file.read_text("utf-8-sig", "replace")
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}. A .bed needs its .bim and .fam.") from error
    fields = pl.Series(text.split("\n")).str.extract_all(r"\S+")
    counts = fields.list.len()
    if len(bad := ((counts != len(names)) & (counts > 0)).arg_true()):
        raise InputError(
            f"{file}: line {bad[0] + 1} has {counts[bad[0]]} fields, and needs these {len(names)}: "
            f"{', '.join(names)}."
        )
    if not len(fields := fields.filter(counts > 0)):
        raise InputError(f"{file} is empty.")
    return pl.DataFrame({name: fields.list.get(k) for k, name in enumerate(names)})
