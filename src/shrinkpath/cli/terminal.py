"""Summaries on the terminal. No text is read as markup, and none reaches the terminal as a control code."""

import json
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

SHOWN = 10  # rows of a table that may be long
PIPED_WIDTH = 10_000  # lines that go to a file are not wrapped
CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def show(*parts: Table | Text | None) -> None:
    """With an empty line between the parts."""
    console = Console()
    if not console.is_terminal:
        console.width = PIPED_WIDTH
    with console.capture() as capture:
        for part in filter(None, parts):
            console.print(part)
            console.line()
    shown = "\n".join(line.rstrip() for line in capture.get().rstrip().split("\n"))
    print(shown.encode(console.encoding, "backslashreplace").decode(console.encoding))


def show_json(content: Mapping[str, Any]) -> None:
    print(json.dumps(content, indent=2, allow_nan=False))


def finite(value: float) -> float | None:
    """JSON has no infinity."""
    return float(value) if math.isfinite(value) else None


def text(content: Any, style: str = "") -> Text:
    shown = f"{content:.4g}" if isinstance(content, float) else "" if content is None else str(content)
    return Text(CONTROL.sub(lambda found: repr(found[0])[1:-1], shown), style)


def lines(sentences: Iterable[str], style: str = "") -> Text:
    return text("\n".join(sentences), style)


def facts(content: Mapping[str, str]) -> Table:
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="bold", no_wrap=True)
    grid.add_column(overflow="fold")
    for name, value in content.items():
        grid.add_row(text(name), text(value))
    return grid


def table(header: Sequence[str], rows: Sequence[Sequence[Any]], most: int = SHOWN) -> Table | None:
    """Text is aligned left, and numbers right."""
    if not rows:
        return None
    result = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, caption_justify="left")
    for name, first in zip(header, rows[0], strict=True):
        side: Any = "right" if isinstance(first, int | float) else "left"
        result.add_column(text(name), justify=side, overflow="fold")
    for row in rows[:most]:
        result.add_row(*map(text, row))
    if len(rows) > most:
        result.caption = text(f"... and {len(rows) - most:,} more")
    return result
