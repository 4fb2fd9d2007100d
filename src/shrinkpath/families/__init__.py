"""Losses. They know nothing of X or of coefficients."""

from shrinkpath.checks import choice
from shrinkpath.families.base import Classes, Family
from shrinkpath.families.binomial import Binomial
from shrinkpath.families.gaussian import Gaussian
from shrinkpath.families.poisson import Poisson

__all__ = ["FAMILIES", "Classes", "Family", "as_family"]

FAMILIES: dict[str, Family] = {family.name: family for family in (Gaussian(), Binomial(), Poisson())}


def as_family(family: str | Family) -> Family:
    return family if isinstance(family, Family) else FAMILIES[choice(family, "family", FAMILIES)]
