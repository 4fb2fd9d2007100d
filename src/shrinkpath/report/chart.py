"""The geometry of charts. Marks lie in a square that the page stretches, so that text keeps its size."""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from shrinkpath.arrays import Floats
from shrinkpath.report.text import number

SIDE = 1000


@dataclass(frozen=True)
class Axis:
    label: str
    start: float
    end: float
    ticks: dict[float, str]

    @classmethod
    def over(cls, label: str, values: Any, margin: float = 0.04, whole: bool = False) -> "Axis":
        """Spans the finite values, with ticks at round numbers."""
        values = np.asarray(values, float)
        values = values[np.isfinite(values)]
        low, high = (values.min(), values.max()) if values.size else (0.0, 0.0)
        room = margin * (high - low) if high - low > 1e-9 * abs(high) else abs(high) / 2 or 1
        low, high = low - room, high + room
        unit = 10.0 ** math.floor(math.log10((high - low) / 6))
        step = max(next(unit * k for k in (1, 2, 5, 10, 20) if (high - low) / (unit * k) <= 6), whole)
        ticks = step * np.arange(math.ceil(low / step), math.floor(high / step) + 1)
        digits = max(3, 1 + math.ceil(math.log10(max(-low, high) / step)))
        return cls(label, low, high, {tick: number(tick, digits) for tick in ticks})

    def share(self, values: Any) -> Any:
        return (values - self.start) / (self.end - self.start)

    def percent(self, value: float) -> str:
        return f"{100 * self.share(value):.2f}%"


class Mark(NamedTuple):
    style: str
    outline: str  # SVG path data
    name: str = ""  # shown while the mark is pointed at
    detail: str = ""


@dataclass
class Chart:
    title: str
    x: Axis
    y: Axis
    marks: list[Mark] = field(default_factory=list)
    legend: list[tuple[str, str]] = field(default_factory=list)  # a style, and what it stands for
    counts: dict[float, str] = field(default_factory=dict)  # along the top
    remark: str = ""

    def line(self, style: str, x: Any, y: Any, label: str = "", name: str = "", detail: str = "") -> None:
        points = self._points(x, y)
        level = np.diff(points[:, 1], prepend=np.nan, append=np.nan) == 0
        kept = points[~(level[:-1] & level[1:])] if len(points) > 1 else points.repeat(2, axis=0)
        self._add(Mark(style, _through(kept), name, detail), label)

    def upright(self, style: str, x: float, label: str = "") -> None:
        self.line(style, [x, x], [self.y.start, self.y.end], label)

    def band(self, style: str, x: Floats, low: Floats, high: Floats, label: str = "") -> None:
        points = self._points(np.append(x, x[::-1]), np.append(low, high[::-1]))
        self._add(Mark(f"band {style}", _through(points)), label)

    def dots(self, style: str, x: Any, y: Any, label: str = "") -> None:
        outline = "".join(f"M{across} {down}h0" for across, down in self._points(x, y).tolist())
        self._add(Mark(f"dots {style}", outline), label)

    def _add(self, mark: Mark, label: str) -> None:
        self.marks.append(mark)
        if label:
            self.legend.append((mark.style, label))

    def _points(self, x: Any, y: Any) -> Any:
        shares = np.column_stack([self.x.share(np.asarray(x)), 1 - self.y.share(np.asarray(y))])
        return np.rint(SIDE * shares[~np.isnan(shares).any(axis=1)].clip(-20, 20)).astype(int)


def _through(points: Any) -> str:
    return "M" * bool(len(points)) + " ".join(map(str, points.ravel().tolist()))
