"""The templates, which escape all that they are given, and how they write numbers and formulas."""

import math
import re

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

MINUS = "\N{MINUS SIGN}"
SCRIPT = re.compile(r"([_^])(?:\[(.*?)\]|(\w))")
SYMBOL = re.compile(r"(?<![\w'&#;])[a-zA-Zβ-λ](?![^\W_]|')")


def number(value: float, digits: int = 3, zeros: bool = False) -> str:
    """`zeros` keeps trailing ones, for a column of a table."""
    if not math.isfinite(value):
        return "not finite"
    large = 10 ** (digits - 1) <= abs(value) < 1e6
    text = format(value + 0.0, ",.0f" if large else f"{'#' * zeros}.{digits}g")
    return re.sub(r"e\+?(-?)0?", r"e\1", text).replace("-", MINUS)


def count(amount: int, noun: str = "") -> str:
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}" if noun else f"{amount:,}"


def plain(subject: object) -> str:
    """A family or a penalty in words: ElasticNet(l1_ratio=0.5) is "elastic net (l1_ratio = 0.5)"."""
    name, _, options = str(subject).removesuffix(")").partition("(")
    words = re.sub(r"[A-Z][a-z]{2,}", lambda word: f" {word[0].lower()}", name).replace("_", " ").strip()
    options = "" if options.endswith("=None") else options.replace("=", " = ")
    return f"{words} ({options})" if options else words


def typeset(formula: str) -> Markup:
    """One line in the notation of `Penalty.formula`, with its single letters in italics."""

    def script(match: re.Match[str]) -> str:
        tag = "sub" if match[1] == "_" else "sup"
        inner = (match[2] or match[3]).replace("inf", "∞")
        return f"<{tag}><i>{inner}</i></{tag}>" if inner.isalpha() else f"<{tag}>{inner}</{tag}>"

    text = re.sub(r"(?<![a-z])-|-(?![a-z])", MINUS, str(escape(formula)))
    text = SCRIPT.sub(script, SYMBOL.sub(r"<i>\g<0></i>", text))
    return Markup(text.replace("Σ", '<span class="sum">Σ</span>'))


TEMPLATES = Environment(
    loader=PackageLoader("shrinkpath.report"),
    autoescape=True,
    undefined=StrictUndefined,
    lstrip_blocks=True,
)
TEMPLATES.filters.update(number=number, count=count, plain=plain, typeset=typeset)
