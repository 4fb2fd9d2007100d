"""How a `Dataset` stands for X, y and the arguments that go with them."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection
from contextlib import AbstractContextManager
from functools import wraps
from typing import Any, TypeVar, cast

from shrinkpath.errors import InputError, option

F = TypeVar("F", bound=Callable[..., Any])


class BaseDataset(ABC):
    """What the functions that take a `Dataset` need of it."""

    X: Any
    y: Any
    weights: Any
    folds: Any
    columns: list[str]

    @property
    @abstractmethod
    def family(self) -> Any: ...

    @abstractmethod
    def fitting_arguments(self, given: dict[str, Any], unused: Collection[str]) -> dict[str, Any]:
        """The caller's arguments, with X, y, family and what else the data settles but the `unused`."""

    @abstractmethod
    def new_rows(self, result: Any, wanted: Collection[str]) -> dict[str, Any]:
        """X as a model or path needs it, and the `wanted` ones of y, weights, offset and strata."""

    @abstractmethod
    def explaining(self) -> AbstractContextManager[None]:
        """A context in which an error about X or y names the column, and the line of its file."""


def takes_dataset(unused: Collection[str] = ()) -> Callable[[F], F]:
    """Lets a `Dataset` stand for X, y and family. Those of its arguments that are `unused` stay out."""

    def decorate(function: F) -> F:
        parameters = inspect.signature(function).parameters
        takes_any = any(each.kind is each.VAR_KEYWORD for each in parameters.values())

        @wraps(function)
        def expanded(*positional: Any, **named: Any) -> Any:
            data, given = _split_call(function, positional, named)
            if data is None:
                if len(positional) < 2 and "y" not in named:
                    raise InputError(
                        f"{function.__name__} needs y beside X, or a Dataset in the place of both."
                    )
                return function(*positional, **named)
            arguments = data.fitting_arguments(given, unused)
            if "family" not in parameters and arguments["family"] == "gaussian":
                del arguments["family"]
            if stray := [name for name in arguments if name not in (*parameters, *given) and not takes_any]:
                raise InputError(f"{function.__name__} cannot use the Dataset's {option(stray[0])}.")
            with data.explaining():
                return function(**arguments)

        return cast(F, expanded)

    return decorate


def predicts_dataset(method: F) -> F:
    """The same for a method of a model or path, whose first argument is new rows."""
    _, first, *others = inspect.signature(method).parameters

    @wraps(method)
    def expanded(result: Any, *positional: Any, **named: Any) -> Any:
        data, given = _split_call(method, positional, named, skip=1)
        if data is None:
            return method(result, *positional, **named)
        arguments = data.new_rows(result, set(others).difference(given))
        arguments[first] = arguments.pop("X")
        with data.explaining():
            return method(result, **arguments, **given)

    return cast(F, expanded)


def _split_call(
    function: Callable[..., Any], positional: tuple[Any, ...], named: dict[str, Any], skip: int = 0
) -> tuple[BaseDataset | None, dict[str, Any]]:
    """The `Dataset` of a call, if it has one, and the other arguments by name."""
    data = positional[0] if positional else named.get("X")
    if not isinstance(data, BaseDataset):
        return None, {}
    _, *parameters = list(inspect.signature(function).parameters.values())[skip:]
    names = [
        p.name for p in parameters if p.kind is p.POSITIONAL_OR_KEYWORD and p.name not in ("y", "family")
    ]
    named = {name: value for name, value in named.items() if name != "X" and value is not None}
    if len(positional) > len(names) + 1 or named.keys() & {"y", *names[: len(positional[1:])]}:
        raise InputError(
            f"A Dataset holds y and the family, so after it {function.__name__} takes "
            f"{', '.join(names) or 'only named arguments'}."
        )
    return data, dict(zip(names, positional[1:], strict=False)) | named
