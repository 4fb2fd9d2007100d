"""The library's messages name Python's arguments and count rows from 0. Here they name options and lines."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from shrinkpath.cli.options import flag
from shrinkpath.errors import InputError

QUOTED = r"""(?<!\w)(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")(?!\w)"""  # the user's text, which stays
PHRASES = {
    'Fit with impute="mean", or drop the row.': "Fill it in, or fit with --impute mean or --ignore.",
    "or make it a missing value": "or name its text with --missing",
    "give it a categorical dtype": "fit with --categorical, or else --ignore",
    " Convert it to numbers.": "",
    "Drop it.": "Leave it out with --ignore or --id.",
    "Give it a positive penalty_factor or bounds, or drop it": "Penalize it, or leave it out",
    "Give it a penalty_factor of 1, or drop it": "Penalize it, or leave it out",
    "penalty_factor names": "--unpenalized names",
    "sh.Tweedie(1.5)": "--family tweedie --power 1.5",
    "sh.Lasso()": "the lasso",
    "measure='deviance'": "--measure deviance",
    "signed=True": "--signed",
    "larger lambdas or a larger tol": "a larger --min-ratio or --tol",
    "use larger lambdas or a penalty": "use a penalty",
    ", or encode it yourself in a sparse matrix": ", or fit it from Python as a sparse matrix",
    "predict on model.match(X, max_unmatched), or give": "give",
    "Use 1 for an event and 0 for a censored row, as in status == 2": "Name an event's value with --positive",
    " (counting from 0)": "",
}
ARGUMENT = (
    r"\b(?:l1_ratio|lasso_share|max_features|min_ratio|fold_groups|test_share|min_maf|min_call_rate)\b(?!=)"
    r"|(?:^|(?<=Leave )|(?<=for ))(?:folds|measure|relax|adaptive|positive|seed|threads|tol|repeats|scheme"
    r"|power|theta|delta|q|gamma|norm|sets|edges|parents)\b(?! family)"
)
READING = r"(?:^|(?<=[Ss]et )|(?<=separator or )|(?<=list it in )|(?<=, so ))"
READING += r"(?:sheet|separator|decimal|header|encoding|missing|transpose)(?=[ ,]|\.$)"


def reworded(
    message: str, roles: Mapping[str, str] = {}, place: Callable[[int, str], str] | None = None
) -> str:
    """`roles` has the column that was given as y, as weights and so on. `place` says where a cell is."""
    role = re.match(r"\w*", message)[0]  # type: ignore[index]
    named = re.search(r"""column ['"](.*?)['"][ .,]""", message)
    column = roles.get(role) or (named[1] if named else "")

    def replacement(found: re.Match[str]) -> str:
        word, the = found[0], "the" if found.start() else "The"
        if found["row"] and place:
            return f"at {place(int(found['row']), column)}"
        if word in ("X", "X:"):
            return "In the data," if word == "X:" else f"{the} data"
        if found["role"]:
            return repr(roles[word]) if word in roles else f"{the} target" if word == "y" else word
        return flag(word) if found["argument"] else PHRASES.get(word, word)

    parts = [
        *map(re.escape, PHRASES),
        QUOTED,
        r"at row (?P<row>\d+)",
        r"\bX\b:?",
        r"(?P<role>\by\b|^(?:weights|offset|time|event|start|strata)\b)",
        f"(?P<argument>{ARGUMENT})",
    ]
    return re.sub("|".join(parts), replacement, message)


def with_reading_options(message: str) -> str:
    return re.sub(f"{QUOTED}|({READING})", lambda found: flag(found[1]) if found[1] else found[0], message)


def without_reading_options(message: str) -> str:
    if message == (told := with_reading_options(message)):
        return message
    return f"{told} Those options are for DATA alone, so save this file as plain CSV in UTF-8."


@contextmanager
def rewording(reword: Callable[[str], str] = reworded) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(reword(str(error))) from error
