"""The templates, which escape all that they are given, and how they write numbers and formulas."""

import math
import re

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

MINUS = "\N{MINUS SIGN}"
SCRIPT = re.compile(r"([_^])(?:\[(.*?)\]|(\w))")
SYMBOL = re.compile(r"(?<![\w'&#;])[a-zA-Zη-λδ](?![^\W_]|')")


def number(value: float, digits: int = 3) -> str:
    if not math.isfinite(value):
        return "not finite"
    text = f"{value:,.0f}" if 10**digits - 0.5 <= abs(value) < 1e7 else f"{value + 0.0:.{digits}g}"
    return re.sub(r"e\+?(-?)0?", r"e\1", text).replace("-", MINUS)


def count(amount: int, noun: str = "") -> str:
    return f"{amount:,} {noun}{'s' * (amount != 1)}" if noun else f"{amount:,}"


def typeset(formula: str) -> Markup:
    """One line in the notation of `Penalty.formula`, with its single letters in italics."""

    def script(match: re.Match[str]) -> str:
        tag = "sub" if match[1] == "_" else "sup"
        return f"<{tag}>{(match[2] or match[3]).replace('inf', '∞')}</{tag}>"

    text = re.sub(r"(?<![a-z])-|-(?![a-z])", MINUS, str(escape(formula)))
    text = SCRIPT.sub(script, SYMBOL.sub(r"<i>\g<0></i>", text))
    return Markup(text.replace("Σ", '<span class="sum">Σ</span>'))


TEMPLATES = Environment(
    loader=PackageLoader("shrinkpath.report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters.update(number=number, count=count, typeset=typeset)
