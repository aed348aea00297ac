"""A progress bar on stderr that appears only when a job turns out to be slow."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

_DELAY = 0.7  # seconds
#: This holds the fraction that is done of each job under way, for the window's loading screen.
RUNNING: dict[str, float] = {}


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float], None]]:
    """Yield a function to call with the fraction that is done, from 0 to 1."""
    start = time.monotonic()
    bar: Any = None

    def report(done: float) -> None:
        nonlocal bar
        RUNNING[label] = done
        if bar is None and time.monotonic() - start > _DELAY and sys.stderr and sys.stderr.isatty():
            from rich.console import Console
            from rich.progress import Progress

            # Redraw only here, so that no refresh thread disturbs a measurement.
            display = Progress(console=Console(stderr=True), transient=True, auto_refresh=False)
            bar = stack.enter_context(display), display.add_task(label, total=100)
            display.console.show_cursor()  # A signal would leave no time to restore it.
        if bar and int(100 * done) != bar[0].tasks[0].completed:
            bar[0].update(bar[1], completed=int(100 * done), refresh=True)

    with ExitStack() as stack:
        stack.callback(RUNNING.pop, label, None)
        yield report
