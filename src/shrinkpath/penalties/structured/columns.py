"""The columns of X as a structured penalty meets them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np

from shrinkpath.arrays import Flags, Floats
from shrinkpath.errors import InputError
from shrinkpath.naming import Key, Naming, as_mapping


@dataclass(frozen=True, eq=False)
class Columns:
    naming: Naming
    factor: Floats
    outputs: int

    def __len__(self) -> int:
        return len(self.factor)

    @cached_property
    def penalized(self) -> Flags:
        return (self.factor > 0) & (self.factor < np.inf)

    @cached_property
    def penalized_nodes(self) -> Flags:
        """A categorical column is penalized if any of its dummies is."""
        return np.append(np.bincount(self.naming.origin, self.penalized) > 0, self.penalized)

    def name(self, column: int) -> Key:
        return int(column) if self.naming.names is None else self.naming.names[column]

    def refuse_factors(self, penalty: object) -> None:
        """For penalties whose own weights do that job."""
        if (other := self.penalized & (self.factor != 1)).any():
            raise InputError(
                f"penalty_factor is {self.factor[other][0]:g} for column {self.name(int(other.argmax()))!r}, "
                f"and {type(penalty).__name__} takes only 0, 1 and inf. Use its weights instead."
            )


def by_name(given: Any, argument: str) -> dict[Any, Any] | None:
    """As `as_mapping`. Numbers in a series' index may be names, such as gene IDs, or left from sorting."""
    numbered = hasattr(given, "iloc") and given.ndim == 1 and given.index.dtype.kind in "iuf"
    if numbered and (np.diff(given.index) != 1).any():
        raise InputError(
            f"{argument} is a series indexed by numbers, which may or may not be names. "
            "Pass its .to_dict() to go by them, or its .to_list() to go by position."
        )
    return as_mapping(given)


def as_keys(given: Any, argument: str) -> list[Key]:
    """A collection of columns, as plain indices and names."""
    if isinstance(given, str | Mapping) or not isinstance(given, Iterable):
        raise InputError(f"{argument} is {given!r:.60}. It must be a list of column indices or names.")
    keys = given.tolist() if hasattr(given, "tolist") else list(given)
    if not set(map(type, keys)) <= {int, str}:
        if bad := [key for key in keys if isinstance(key, bool) or not isinstance(key, Integral | str)]:
            raise InputError(f"{argument} holds {bad[0]!r:.60}, which is no column index or name.")
        keys = [str(key) if isinstance(key, str) else int(key) for key in keys]
    return sorted(keys, key=str) if isinstance(given, set | frozenset) else keys
