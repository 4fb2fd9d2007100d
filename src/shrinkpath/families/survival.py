"""The response of a Cox model."""

from typing import Any

import numpy as np

from shrinkpath import checks
from shrinkpath.arrays import Array, Floats
from shrinkpath.errors import InputError

TIME, EVENT, START, STRATUM = range(4)  # the columns of an encoded response


class Survival:
    """When each row was last seen, and whether that was at its event. Index it like an array to take rows.

    Args:
        time: At least 0, unless `start` is given.
        event: 1 or True where the event happened at `time`, 0 or False where the row was censored.
        start: A row is at risk only after its start. For late entry, and for covariates that change.
        strata: A label for each row. Each stratum has its own baseline hazard.
    """

    def __init__(self, time: Any, event: Any, start: Any = None, strata: Any = None) -> None:
        checks.require_same_order(time, "time", event=event, start=start, strata=strata)
        self._row_index = checks.row_index(time)
        self._given_column = next(
            (part for part in (time, event, start, strata) if hasattr(part, "name")), None
        )
        self._series = [each for each in (time, event) if hasattr(each, "name")]
        time = checks.as_array(time, "time")
        if time.shape[1:] not in ((), (1,)) or not time.ndim or not time.size:
            raise InputError(f"time has shape {time.shape}. It needs one value for each row.")

        def column(values: Any, name: str) -> Array:
            return checks.per_row(values, name, len(time), of="time")

        self.time = checks.numbers(column(time, "time"), "time")
        happened = checks.numbers(column(event, "event"), "event")
        checks.refuse_first(
            (happened != 0) & (happened != 1),
            "event is neither 0 nor 1 at row {}. Use 1 for an event and 0 for a censored row, "
            "as in status == 2.",
        )
        self.event = happened == 1
        self.start = None if start is None else checks.numbers(column(start, "start"), "start")
        if self.start is None:
            checks.refuse_first(self.time < 0, "time is negative at row {}. Correct it or drop the row.")
        else:
            checks.refuse_first(
                self.start >= self.time, "start is not before time at row {}. Correct it or drop the row."
            )
        self.strata = None if strata is None else stratum_labels(column(strata, "strata"))

    @property
    def shape(self) -> tuple[int]:
        """(rows,). scikit-learn's splitters index what has a shape, and take all else for a list."""
        return (len(self),)

    def __len__(self) -> int:
        return len(self.time)

    def __getitem__(self, rows: Any) -> "Survival":
        parts = self.time, self.event, self.start, self.strata
        return Survival(*(None if part is None else np.atleast_1d(part[rows]) for part in parts))

    def __repr__(self) -> str:
        late = ", start times" * (self.start is not None)
        strata = "" if self.strata is None else f", {len(np.unique(self.strata)):,} strata"
        return f"Survival: {len(self):,} rows, {self.event.sum():,} events{late}{strata}"


def as_survival(y: Any) -> Any:
    """scikit-survival's structured array of events and times as a `Survival`. Any other y is left alone."""
    names = y.dtype.names if isinstance(y, np.ndarray) else None
    events = [name for name in names or () if y.dtype[name].kind == "b"]
    times = [name for name in names or () if name not in events]
    return Survival(y[times[0]], y[events[0]]) if len(events) == len(times) == 1 else y


def stratum_labels(values: Array) -> Array:
    """A copy, as text, numbers or truth values, which a model file can hold."""
    if values.dtype.kind in "mM":
        checks.refuse_first(np.isnat(values), "strata has no usable label at row {}. Fill it in or drop it.")
    return checks.labels(values.astype(str) if values.dtype.kind in "mMS" else values.copy(), "strata")


def encoded(y: Survival) -> Floats:
    columns = np.zeros((len(y), 4))
    columns[:, TIME], columns[:, EVENT] = y.time, y.event
    columns[:, START] = -1 if y.start is None else y.start
    if y.strata is not None:
        columns[:, STRATUM] = np.unique(y.strata, return_inverse=True)[1]
    return columns
