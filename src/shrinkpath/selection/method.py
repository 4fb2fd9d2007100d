"""A way of fitting, with all that cross-validation is to choose among."""

from dataclasses import dataclass
from typing import Any

from shrinkpath import checks
from shrinkpath.errors import InputError
from shrinkpath.penalties import Penalty, Separable, Stepwise
from shrinkpath.problem import as_penalty


@dataclass(frozen=True)
class Method:
    """`adaptive` is the first stage's penalty, or whether each penalty serves as its own."""

    penalties: tuple[Penalty, ...]
    relax: bool = False
    adaptive: bool | Penalty = False

    @classmethod
    def checked(cls, penalty: Any, relax: Any = False, adaptive: Any = False) -> "Method":
        penalties = tuple(map(as_penalty, penalty if isinstance(penalty, list | tuple) else [penalty]))
        if not penalties:
            raise InputError("penalty is an empty list. Give at least one penalty.")
        relax = checks.flag(relax, "relax")
        if not isinstance(adaptive, Penalty):
            adaptive = checks.flag(adaptive, "adaptive")
        for each in penalties:
            if relax and (isinstance(each, Stepwise) or not selects(each)):
                lack = "shrinks" if selects(each) else "selects"
                raise InputError(
                    f"relax refits selected columns unshrunk, and {each} {lack} none. Leave relax out."
                )
            if adaptive and not isinstance(each, Separable):
                raise InputError(
                    f"adaptive rescales a penalty on single columns, and {each} is none. "
                    "Leave adaptive out, or use a penalty such as sh.Lasso()."
                )
        return cls(penalties, relax, adaptive)

    def prefix(self) -> str:
        return "relaxed " * self.relax + "adaptive " * bool(self.adaptive)

    def __str__(self) -> str:
        return self.prefix() + " or ".join(map(str, self.penalties))


def selects(penalty: Penalty) -> bool:
    return penalty.threshold > 0
