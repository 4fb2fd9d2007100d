"""What the package raises and warns, and how its messages name an option."""

import shlex
from contextvars import ContextVar

QUOTED = r"""(?<!\w)(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")(?!\w)"""  # the user's own text in a message
ON_COMMAND_LINE = ContextVar("on_command_line", default=False)


class InputError(ValueError):
    """Input that cannot be used. The message names the argument, the place and the remedy."""


class ConvergenceWarning(UserWarning):
    """A solution missed its tolerance. `violation` on the result says by how much."""


def option(name: str, value: object = None) -> str:
    """As the caller would write it: `fold_groups='site'` in Python, and `--fold-groups site` in a shell."""
    if not ON_COMMAND_LINE.get():
        return name if value is None else f"{name}={value!r}"
    flag = "covariate" if name == "covariates" else name.replace("_", "-")
    if value is None or isinstance(value, bool):
        return f"--no-{flag}" if value is False else f"--{flag}"
    return f"--{flag} {shlex.quote(str(value))}"
