"""Which variant of one .bim file is which of another, and whether its alleles are swapped or flipped."""

import polars as pl

UNKNOWN = ["0", ".", "-9"]  # what stands for the allele that a monomorphic variant lacks
COMPLEMENT = {"A": "T", "C": "G", "G": "C", "T": "A"}
CHROMOSOMES = {
    "X": "23",
    "Y": "24",
    "XY": "23",
    "25": "23",
    "PAR1": "23",
    "PAR2": "23",
    "MT": "26",
    "M": "26",
}
MOST_SHARERS = 20  # an ID that more variants have is a placeholder, as "." is
WAYS = ("same", "swapped", "flipped", "flipped and swapped")
ON_OTHER_STRAND = dict(zip(WAYS, reversed(WAYS), strict=True))  # what each way means there for A/T and C/G


def pair(ours: pl.DataFrame, theirs: pl.DataFrame, by_name: bool) -> pl.DataFrame:
    """For each of our variants: its `status`, its row `there` if it is matched, and if it is `ambiguous`.

    A matched variant is `palindromic` if it is A/T or C/G, and `tells_strand` if it is any other two bases.
    Both frames have a .bim file's fields and a distinct `name`, which `by_name` says is the same in both.
    """
    ours, theirs = _comparable(ours), _comparable(theirs).rename(lambda name: f"their_{name}")

    def on(key: str) -> pl.DataFrame:
        return ours.join(theirs, left_on=key, right_on=f"their_{key}", coalesce=False)

    nameless = pl.col("id").is_null() | pl.col("their_id").is_null()
    rivals = on("name") if by_name else pl.concat([on("id"), on("place").filter(nameless)])
    best = _best(rivals.with_columns(way=_way()).drop_nulls("way")).group_by("row")
    found = best.agg(
        pl.first("their_row", "way"),
        count=pl.len(),
        nameless=nameless.first(),
        whole=_has_both_alleles().first(),
    )
    first, second, way, single = pl.col("allele1"), pl.col("allele2"), pl.col("way"), pl.col("count") == 1
    status = (
        pl.when(single)
        .then(way.replace_strict(dict(enumerate(WAYS)), return_dtype=pl.String))
        .when(pl.col("count") > 1)
        .then(pl.lit("duplicate"))
        .when(pl.col("row").is_in(rivals["row"].implode()))
        .then(pl.lit("other alleles"))
        .otherwise(pl.lit("absent"))
    )
    # A/AT and AT/A at one place may be an insertion and a deletion, and only an ID tells them apart.
    indel = pl.col("nameless") & (first.str.len_bytes() != second.str.len_bytes())
    palindromic = single & (first == _complement(second))
    bases = _complement(first).is_not_null() & _complement(second).is_not_null()
    return ours.join(found, on="row", how="left", maintain_order="left").select(
        status=status,
        there=pl.when(single).then(pl.col("their_row").cast(pl.Int64)),
        ambiguous=(palindromic | (single & indel)).fill_null(False),
        palindromic=palindromic.fill_null(False),
        tells_strand=(single & pl.col("whole") & bases & ~palindromic).fill_null(False),
    )


def _comparable(variants: pl.DataFrame) -> pl.DataFrame:
    """Case and the spelling of chromosomes are evened out, and what says nothing becomes null."""
    ids, position = pl.col("id").str.to_lowercase(), pl.col("position")
    chromosome = pl.col("chromosome").str.to_uppercase().str.strip_prefix("CHR").replace(CHROMOSOMES)
    return variants.select(
        "name",
        pl.col("allele1", "allele2").str.to_uppercase().replace(dict.fromkeys(UNKNOWN)),
        id=pl.when((ids != ".") & (pl.len().over("id") <= MOST_SHARERS)).then(ids),
        place=pl.when((position > 0) & (chromosome != "0")).then(pl.format("{}:{}", chromosome, position)),
    ).with_row_index("row")


def _way() -> pl.Expr:
    """The first of WAYS in which the alleles agree. Only single bases have another strand to try."""
    first, second = pl.col("allele1"), pl.col("allele2")
    turned = _complement(first), _complement(second)
    has_strand = turned[0].is_not_null() & turned[1].is_not_null()
    fits = [
        _agree(first, second)
        | (first.eq_missing(pl.col("their_allele1")) & second.eq_missing(pl.col("their_allele2"))),
        _agree(second, first),
        _agree(*turned) & has_strand,
        _agree(*turned[::-1]) & has_strand,
    ]
    return pl.coalesce(pl.when(fit).then(way) for way, fit in enumerate(fits))


def _agree(first: pl.Expr, second: pl.Expr) -> pl.Expr:
    """An unknown allele agrees with any, if the other one is known to agree."""
    one, two = first == pl.col("their_allele1"), second == pl.col("their_allele2")
    return (one | two) & one.fill_null(True) & two.fill_null(True)


def _has_both_alleles() -> pl.Expr:
    return pl.col("their_allele1").is_not_null() & pl.col("their_allele2").is_not_null()


def _complement(allele: pl.Expr) -> pl.Expr:
    return allele.replace_strict(COMPLEMENT, default=None, return_dtype=pl.String)


def _best(rivals: pl.DataFrame) -> pl.DataFrame:
    """Each merit breaks the ties that those before it leave."""
    merits = [
        _has_both_alleles(),
        pl.col("way") < 2,
        pl.col("id") == pl.col("their_id"),
        pl.col("place") == pl.col("their_place"),
        pl.col("name") == pl.col("their_name"),
    ]
    for merit in merits:
        has = merit.fill_null(False)
        rivals = rivals.filter(has | ~has.any().over("row"))
    return rivals
