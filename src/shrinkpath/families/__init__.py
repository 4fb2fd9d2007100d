"""Losses. They know nothing of X or of coefficients."""

from dataclasses import fields

from shrinkpath.checks import choice
from shrinkpath.errors import InputError
from shrinkpath.families.base import Family
from shrinkpath.families.binomial import Binomial
from shrinkpath.families.classes import Classes, modelled_class
from shrinkpath.families.cox import Cox
from shrinkpath.families.gamma import Gamma
from shrinkpath.families.gaussian import Gaussian
from shrinkpath.families.huber import Huber
from shrinkpath.families.multinomial import Multinomial
from shrinkpath.families.negative_binomial import NegativeBinomial
from shrinkpath.families.poisson import Poisson
from shrinkpath.families.survival import Survival
from shrinkpath.families.tweedie import Tweedie

__all__ = [
    "FAMILIES",
    "KINDS",
    "WITH_CLASSES",
    "Classes",
    "Cox",
    "Family",
    "Huber",
    "NegativeBinomial",
    "Survival",
    "Tweedie",
    "as_family",
    "modelled_class",
]

WITH_CLASSES = ("binomial", "multinomial")

# Those that a name is enough for, and then the classes of all.
FAMILIES: dict[str, Family] = {
    family.name: family for family in (Gaussian(), Binomial(), Multinomial(), Poisson(), Gamma(), Cox())
}
KINDS: dict[str, type[Family]] = {name: type(family) for name, family in FAMILIES.items()}
KINDS |= {kind.name: kind for kind in (Tweedie, NegativeBinomial, Huber)}


def as_family(family: str | Family) -> Family:
    if isinstance(family, Family):
        return family
    name = choice(family, "family", KINDS)
    if name not in FAMILIES:
        kind, option = KINDS[name].__name__, fields(KINDS[name])[0].name
        raise InputError(f"family {name!r} needs its {option}. Pass sh.{kind}({option}=...).")
    return FAMILIES[name]
