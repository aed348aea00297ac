"""Watching one run of a program, to tell whether it accepted the map."""

import sys
from typing import NamedTuple

from retro3d.grader.checklist import ACCEPT, REJECT
from retro3d.grader.memory_reports import without_reports
from retro3d.grader.program import Process, Program
from retro3d.grader.window.display import PrivateDisplay

CRASH, HANG, NO_ERROR_LINE = "crash", "hang", "no-error-line"
POLL_SECONDS = 0.04
_MAX_MEMORY = 2**30
_SUSPECT_FACTOR = 4  # how many times longer the wait gets before a running program is blamed
_DRAWN_FACTOR = 0.2  # how much of the wait is left once a window shows a picture


class Outcome(NamedTuple):
    """An Outcome is the verdict on one run, and the evidence for it."""

    got: str
    detail: str
    output: str
    seconds: float  # until it ended or showed its window, without waiting for a core
    has_ended: bool
    has_window: bool = False
    is_drawn: bool = False
    has_socket: bool = False


def watch(
    process: Process,
    display: PrivateDisplay | None,
    expect: str,
    wait: float,
    plain: Outcome | None,
    program: Program,
) -> Outcome:
    """Wait until the run can be judged. `plain` is the outcome on an ordinary map, if known."""
    limit = _SUSPECT_FACTOR * (wait + (plain.seconds if plain else 0)) + program.grace
    # On Linux, a program can't show a window without a socket to the display.
    needs_socket = plain.has_socket if plain else program.is_graphical and sys.platform == "linux"
    # Many programs open their window first, and may still refuse the map after that.
    settling = wait * (_SUSPECT_FACTOR if expect == REJECT else 1)
    opened_at = drawn_at = None
    while (code := process.wait(POLL_SECONDS)) is None:
        seconds, usage = process.seconds, process.usage()
        if opened_at is None and (display is None or display.opened_windows()):
            opened_at = seconds
        if drawn_at is None and display and opened_at is not None:
            drawn_at = seconds if _is_drawn(display, seconds > opened_at + wait) else None
        now = Outcome(ACCEPT, "it kept running", "", drawn_at or opened_at or seconds, False)
        now = now._replace(
            has_window=bool(display) and opened_at is not None,
            is_drawn=drawn_at is not None,
            has_socket=usage.has_socket,
        )
        if usage.memory > _MAX_MEMORY:
            now, deadline = now._replace(got=HANG, detail="it took more than 1 GB of memory"), 0.0
        elif symptom := _why_stuck(process, now, plain, bool(display), needs_socket):
            now, deadline = now._replace(got=HANG, detail=symptom), limit
        elif drawn_at is not None:
            deadline = drawn_at + _DRAWN_FACTOR * settling
        else:
            deadline = (opened_at or 0) + settling
        if seconds >= deadline:
            return now._replace(output=process.output)
    has_window = bool(display and display.opened_windows())
    may_end = not has_window and (plain.has_ended if plain else not program.is_graphical)
    got, detail = _judge_ending(process, code, may_end)
    return Outcome(got, detail, process.output, process.seconds, True, has_window)


def _is_drawn(display: PrivateDisplay, is_late: bool) -> bool:
    """Return whether the window shows a picture. Reading all of it is slow, so that comes late."""
    if not is_late:
        return display.is_drawn()
    picture = display.screenshot()
    return picture is not None and picture.getcolors(1) is None


def _judge_ending(process: Process, code: int, may_end: bool) -> tuple[str, str]:
    if crash := process.crash:
        return CRASH, crash
    if process.has_error_line:
        return REJECT, "it printed Error"
    # A parser that has no window code yet ends quietly on a good map too.
    if code == 0 and may_end and "error" not in without_reports(process.output).lower():
        return ACCEPT, "it ended with code 0"
    return NO_ERROR_LINE, f"it ended with code {code} and no line of just 'Error'"


def _why_stuck(
    process: Process, now: Outcome, plain: Outcome | None, can_see_windows: bool, needs_socket: bool
) -> str:
    """Return why a running program seems to hang, or an empty string."""
    if process.has_error_line and not now.is_drawn:
        return "it printed Error and did not end"
    if can_see_windows and not now.has_window:
        return "it neither ended nor opened a window"
    if plain and plain.is_drawn and not now.is_drawn:
        return "its window stayed blank"
    if plain and plain.has_ended and not now.has_window:
        return "it did not end, as it does on an ordinary map"
    if needs_socket and not (now.has_socket or now.has_window):
        return "it neither ended nor opened the display"
    return ""
