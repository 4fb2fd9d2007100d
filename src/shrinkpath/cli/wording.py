"""The messages of fits name Python's arguments. Here they name options."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from shrinkpath.errors import QUOTED, InputError, option

PHRASES = {
    "Give it a positive penalty_factor or bounds, or drop it": "Penalize it, or leave it out",
    "Give it a penalty_factor of 1, or drop it": "Penalize it, or leave it out",
    "sh.Tweedie(1.5)": "--family tweedie --power 1.5",
    "sh.Lasso()": "the lasso",
    "measure='deviance'": "--measure deviance",
    "signed=True": "--signed",
    "larger lambdas or a larger tol": "a larger --min-ratio or --tol",
    "use larger lambdas or a penalty": "use a penalty",
    ", or encode it yourself in a sparse matrix": ", or fit it from Python as a sparse matrix",
    "predict on model.match(X, strand='same') or 'other'": "give --strand same or --strand other",
    "predict on model.match(X, max_unmatched), or give": "give",
}
ARGUMENT = (
    r"\b(?:l1_ratio|lasso_share|max_features|min_ratio|fold_groups|test_share|min_maf|min_call_rate)\b(?!=)"
    r"|(?:^|(?<=Leave )|(?<=for ))(?:folds|measure|relax|adaptive|positive|seed|threads|tol|repeats|scheme"
    r"|power|theta|delta|q|gamma|norm|sets|edges|parents)\b(?! family|[./]\w)"
)
TOKEN = re.compile("|".join([*map(re.escape, PHRASES), QUOTED, f"(?P<argument>{ARGUMENT})"]))


def reworded(message: str) -> str:
    return TOKEN.sub(
        lambda found: option(found[0]) if found["argument"] else PHRASES.get(found[0], found[0]), message
    )


@contextmanager
def rewording() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(reworded(str(error))) from error
