"""A fit's messages speak of X, y and rows from 0. For a `Dataset` they name columns, lines and options."""

import re
from collections.abc import Callable, Mapping

from shrinkpath.errors import QUOTED, option

TERMS = [
    QUOTED,
    r"at row (?P<row>\d+)",
    r"(?<![\w./=-])X\b(?![./]\w):?",
    r"(?P<role>(?<![\w./=-])y\b(?![./]\w)|^(?:weights|offset|time|event|start|strata)\b)",
]


def explained(message: str, columns: Mapping[str, str], place: Callable[[int, str], str]) -> str:
    """`columns` has the column that was given as y, as weights and so on. `place` says where a cell is."""
    named = re.search(r"""column ['"](.*?)['"][ .,]""", message)
    column = columns.get(message.split(" ")[0]) or (named[1] if named else "")
    remedies = _remedies(column or None)

    def replacement(found: re.Match[str]) -> str:
        word, the = found[0], "the" if found.start() else "The"
        if found["row"]:
            return f"at {place(int(found['row']), column)}"
        if word in ("X", "X:"):
            return "In the data," if word == "X:" else f"{the} data"
        if found["role"]:
            return repr(columns[word]) if word in columns else f"{the} target" if word == "y" else word
        return remedies.get(word, word)

    return re.sub("|".join([*map(re.escape, remedies), *TERMS]), replacement, message)


def _remedies(column: str | None) -> dict[str, str]:
    ignore, levels, impute = option("ignore", column), option("categorical", column), option("impute", "mean")
    return {
        'Fit with impute="mean", or drop the row.': f"Fill it in, or fit with {impute} or {ignore}.",
        "or make it a missing value": f"or name its text with {option('missing')}",
        "give it a categorical dtype": f"fit with {levels}, or else {ignore}",
        " Convert it to numbers.": "",
        "Drop it.": f"Leave it out with {ignore} or {option('id', column)}.",
        "a count of days, or drop it": f"a count of days, or give {ignore} or {levels}",
        "Use 1 for an event and 0 for a censored row, as in status == 2": (
            f"Name an event's value with {option('positive')}"
        ),
        " (counting from 0)": "",
    }
