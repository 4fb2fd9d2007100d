"""Levels that are one word, spelt in several ways."""

import re
from collections.abc import Iterable
from unicodedata import normalize

import polars as pl

from shrinkpath.checks import listing
from shrinkpath.errors import option

SHORT = 2  # letters, up to which the case may carry meaning, as in the genotypes AA, Aa and aa


def spelling_key(level: str) -> str:
    return re.sub(r"[\s_]|\.$", "", normalize("NFKC", level).casefold())


def lookalikes(column: pl.Series) -> list[list[str]]:
    """Each set of levels that differ only in case, spaces or a full stop, with the commonest first.

    If all levels are alike, that is what tells them apart.
    """
    found: dict[str, list[str]] = {}
    for level in column.drop_nulls().unique().sort():
        found.setdefault(spelling_key(level), []).append(level)
    sets = [levels for levels in found.values() if levels[1:]] if len(found) > 1 else []
    return [sorted(levels, key=lambda level: -(column == level).sum()) for levels in sets]


def is_plain(levels: list[str]) -> bool:
    """Whether they are surely one: words in the usual cases, or the same but for spaces and accents."""
    letters = {re.sub(r"[\W_]", "", normalize("NFKC", level)) for level in levels}
    usual = all(
        level.islower() or level.isupper() or level.istitle() or level == level.capitalize()
        for level in levels
    )
    return len(letters) == 1 or (usual and len(min(letters)) > SHORT)


def unified(column: pl.Series, levels: Iterable[str]) -> pl.Series:
    """With each other value spelt as the one of these levels that it looks like, if any."""
    known = list(levels)
    spelt = {spelling_key(level): level for level in known}
    others = set(column.drop_nulls().unique()).difference(known)
    changes = {value: spelt[key] for value in others if (key := spelling_key(value)) in spelt}
    return column.replace(changes) if changes and len(spelt) == len(known) else column


def told(levels: list[str], name: str) -> str:
    start = f"The levels {listing(sorted(levels))} of {name!r} look alike"
    if is_plain(levels):
        return f"{start}, and are fitted as one."
    return f"{start}. Spell them in one way, or give {option('categorical', name)} to fit them apart."
