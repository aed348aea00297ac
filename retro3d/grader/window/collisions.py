"""Walking into walls and corners, to see whether the program survives it."""

from retro3d.grader.checklist import Item, Picture, Result, Status
from retro3d.grader.window.ending import ask_to_end
from retro3d.grader.window.game import Game, Launcher, Stopped, has_moved

# Each start is in a corner of the map's edge, so a step through a wall leaves the map's memory.
_NORTHWEST = "11111\n1N001\n10001\n10001\n11111\n"
_SOUTHEAST = "11111\n10001\n10001\n100N1\n11111\n"
_HOLD_SECONDS = 0.4
_STEP_AWAY_SECONDS = 0.3
_MAX_HOLDS = 4
_CIRCLING_SECONDS = 1
_FROZEN_SECONDS = 5


def check_collisions(launcher: Launcher, layout: str, escape_works: bool) -> list[Result]:
    """Walk into a wall, a corner and along the walls. The subject allows passing through them."""
    forward, left, back, right = list(layout)
    has_walked = False
    routes = (_NORTHWEST, back, forward, left), (_SOUTHEAST, forward, back, right)
    for rows, away, ahead, aside in routes:
        doing = "When it started in a corner"
        try:
            with launcher.launch(rows) as game:
                # Some programs keep half a cell from a wall, and could not move toward this one.
                start = game.screenshot()
                game.display.hold([away], _STEP_AWAY_SECONDS)
                has_walked |= has_moved(start, game.screenshot())
                for target, keys in ("wall", [ahead]), ("corner", [ahead, aside]):
                    doing = f"When it walked into a {target} with {' and '.join(keys).upper()}"
                    has_walked |= _walk(game, keys)
                doing = f"When it walked into walls with {ahead.upper()} and the left arrow"
                game.display.hold([ahead, "Left"], _CIRCLING_SECONDS)
                last = Picture("Its last picture", game.screenshot())
                if escape_works and _is_frozen(game, _FROZEN_SECONDS + launcher.program.grace):
                    text = "After walking into walls, it drew nothing more and ignored Esc."
                    return [Result(Item.COLLISIONS, Status.FAULT, text, (last,))]
        except Stopped as stop:
            return [stop.result(Item.COLLISIONS, doing)]
    if not has_walked:
        return [Result(Item.COLLISIONS, Status.NOT_CHECKED, "No key moved the view.")]
    return [Result(Item.COLLISIONS, Status.PASSED, "It survived walking into walls and corners.")]


def _walk(game: Game, keys: list[str]) -> bool:
    """Hold keys until the picture stops changing, and return whether it changed at all."""
    start = after = game.screenshot()
    for _ in range(_MAX_HOLDS):
        game.display.hold(keys, _HOLD_SECONDS)
        before, after = after, game.screenshot()
        if not has_moved(before, after):
            break
    return has_moved(start, after)


def _is_frozen(game: Game, seconds: float) -> bool:
    """Return whether it ignores Esc and draws nothing. If it draws, it may just be behind."""
    for _ in range(2):
        frames = game.display.frames()
        if ask_to_end(game.process, game.display, Item.ESCAPE, seconds) is not None:
            return False
    return game.display.frames() == frames
