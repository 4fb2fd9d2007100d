"""A progress bar over solved lambdas, which is also how threads learn that a fit was abandoned."""

import sys
import threading
from concurrent.futures import CancelledError
from typing import Any, Self

PATIENCE = 1.0  # seconds before an unrequested bar appears


class Progress:
    """`show` is True for a bar at once, False for none, None for one on a terminal while the work is slow.

    Without a `total` the bar only shows that work is going on.
    """

    def __init__(self, show: bool | None, title: str, total: int | None = None) -> None:
        self._show, self._title, self._total, self._done = show, title, total, 0
        self._lock = threading.Lock()
        self._bar: Any = None
        self._timer: threading.Timer | None = None
        self._closed = False

    def advance(self, count: int) -> None:
        with self._lock:
            if self._closed:
                raise CancelledError
            self._done += count
            if self._bar is not None:
                self._bar.update(self._task, completed=self._done)

    def _appear(self) -> None:
        from rich import console, progress

        with self._lock:
            if self._closed:
                return
            self._bar = progress.Progress(
                *progress.Progress.get_default_columns()[:-1],
                progress.TimeElapsedColumn(),
                console=console.Console(stderr=True),
                redirect_stdout=False,
                transient=not self._show,
            )
            self._task = self._bar.add_task(self._title, total=self._total, completed=self._done)
            self._bar.start()

    def __enter__(self) -> Self:
        if self._show:
            self._appear()
        elif self._show is None and sys.stderr and sys.stderr.isatty():
            self._timer = threading.Timer(PATIENCE, self._appear)  # compiling comes before any advance
            self._timer.start()
        return self

    def __exit__(self, *error: Any) -> None:
        with self._lock:
            self._closed = True
            if self._timer is not None:
                self._timer.cancel()
            if self._bar is not None:
                self._bar.stop()
