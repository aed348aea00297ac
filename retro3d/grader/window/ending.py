"""Ending a program with Esc or the close button, as its user would."""

from retro3d.grader.checklist import Item
from retro3d.grader.program import Process
from retro3d.grader.window.display import PrivateDisplay

_FIRST_HOLD = 0.06  # seconds


def ask_to_end(process: Process, display: PrivateDisplay, way: Item, seconds: float) -> int | None:
    """Press Item.ESCAPE or Item.CLOSE_BUTTON. Return the exit code, or None after `seconds`.

    A slow program, as under valgrind, can miss a short press, so each try is longer than the last.
    Tries are far apart, since a second one could make a program free its memory twice.
    """
    end, hold = process.seconds + seconds, _FIRST_HOLD
    while process.poll() is None and process.seconds < end:
        if way is Item.ESCAPE:
            display.hold(["Escape"], hold, repeat=False)
        else:
            display.press_close_button()
        next_try = min(process.seconds + 1 + hold, end)
        while process.wait(0.05) is None and process.seconds < next_try:
            pass
        hold *= 4
    return process.poll()
