"""A progress bar over solved lambdas, which is also how threads learn that a fit was abandoned."""

import sys
import threading
import time
from concurrent.futures import CancelledError
from typing import Any, Self

PATIENCE = 1.0  # seconds before an unrequested bar appears


class Progress:
    """`show` is True for a bar at once, False for none, None for one on a terminal when the fit is slow."""

    def __init__(self, show: bool | None, title: str, total: int) -> None:
        self._wanted = bool(sys.stderr and sys.stderr.isatty()) if show is None else show
        self._due = time.monotonic() + (PATIENCE if show is None else 0)
        self._title, self._total, self._done = title, total, 0
        self._lock = threading.Lock()
        self._bar: Any = None
        self._closed = False

    def advance(self, count: int) -> None:
        with self._lock:
            if self._closed:
                raise CancelledError
            self._done += count
            if self._wanted and time.monotonic() >= self._due:
                self._draw()

    def _draw(self) -> None:
        if self._bar is None:
            from rich import console, progress

            self._bar = progress.Progress(console=console.Console(stderr=True), redirect_stdout=False)
            self._task = self._bar.add_task(self._title, total=self._total)
            self._bar.start()
        self._bar.update(self._task, completed=self._done)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: Any) -> None:
        with self._lock:
            self._closed = True
            if self._bar is not None:
                self._bar.stop()
