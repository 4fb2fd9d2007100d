"""How a model's training data was read, so that new data can be read in the same way."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    """Each field is the option of `Dataset` of that name. The defaults are those of a plain X and y."""

    targets: tuple[str, ...] = ()
    strata: str | None = None
    offset: str | None = None
    id: str | None = None
    transpose: bool = False
    missing: tuple[str, ...] = ()
    numeric: tuple[str, ...] = ()
