"""Ending a program with Esc or the close button, as its user would."""

from retro3d.grader.checklist import Item, Result, Status
from retro3d.grader.program import Process
from retro3d.grader.window.display import PrivateDisplay
from retro3d.grader.window.game import Launcher, Stopped

_FIRST_HOLD = 0.06  # seconds
_END_SECONDS = 6
_NAMES = {Item.ESCAPE: "Esc", Item.CLOSE_BUTTON: "the close button"}
_CAUSES = {
    Item.ESCAPE: "On Linux, MiniLibX gives Esc the code 65307. The code 53 is for macOS.",
    Item.CLOSE_BUTTON: "MiniLibX needs a hook for event 17, DestroyNotify.",
}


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


def check_ending(launcher: Launcher, way: Item, may_be_menu: bool = False) -> Result:
    """Check that Item.ESCAPE or Item.CLOSE_BUTTON ends the program, and that it does not crash."""
    try:
        with launcher.launch(launcher.dialect.room) as game:
            game.screenshot()
            code = ask_to_end(
                game.process, game.display, way, _END_SECONDS + launcher.program.grace
            )
            crash, output = game.process.crash, game.process.output
    except Stopped as stop:
        return Result(way, Status.NOT_CHECKED, f"Before {_NAMES[way]} was pressed, {stop}.")
    if code is None and may_be_menu:
        return Result(way, Status.NOT_CHECKED, "It kept running, but it may have been in a menu.")
    if code is None:
        return Result(way, Status.FAULT, f"After {_NAMES[way]}, it kept running. {_CAUSES[way]}")
    if crash:
        return Result(way, Status.FAULT, f"After {_NAMES[way]}, {crash}.", output=output)
    if code:
        text = f"After {_NAMES[way]}, it ended with code {code}, which means failure. 0 is usual."
        return Result(way, Status.NOTE, text, output=output)
    return Result(way, Status.PASSED, "It ended with code 0.")
