"""Pressing each key, and telling from the picture how the view moved."""

import math
from contextlib import suppress
from enum import Enum
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np
from PIL import Image

from retro3d.grader.checklist import Item, Picture, Result, Status, not_checked
from retro3d.grader.screenshot.camera import Pose
from retro3d.grader.screenshot.tracking import locate
from retro3d.grader.window.game import TITLE_KEYS, Game, Launcher, Stopped, difference, has_moved
from retro3d.grader.window.views import EAST, NORTH, VIEWS, View


class Effect(Enum):
    """An Effect is what a key does, as it looks on the screen."""

    FORWARD = "moves forward"
    LEFT = "moves to the left"
    BACK = "moves back"
    RIGHT = "moves to the right"
    DIAGONAL = "moves diagonally"
    TURN_LEFT = "turns left"
    TURN_RIGHT = "turns right"
    NOTHING = "does nothing"
    CRASH = "crashes it"
    UNKNOWN = "could not be followed in the picture"


_ITEMS = Item.TURNING, Item.WALKING
_WALKS = Effect.FORWARD, Effect.LEFT, Effect.BACK, Effect.RIGHT  # counterclockwise
_TURNS = {"Left": Effect.TURN_LEFT, "Right": Effect.TURN_RIGHT}
QWERTY, AZERTY = "wasd", "zqsd"  # in the order of _WALKS
_TAPS, _LONG_HOLD = (0.008, 0.025, 0.08, 0.25), 0.8  # seconds; programs differ this much in speed
_PATIENCE = 2  # times every wait, before a key is blamed
_ENOUGH = 0.2  # of the pixels at the horizon
_MIN_STEP, _WALL_DISTANCE = 0.025, 3  # cells
_DOMINANCE = 2  # how many times larger a step must be than a turn, or the other way round
_MAX_TURN = 100  # degrees; a larger turn may have gone the other way round
_MAX_SLANT = 25  # degrees between a step and the direction that it counts as


class Move(NamedTuple):
    """A Move is what one key did."""

    key: str
    view: str
    expected: Effect
    effect: Effect = Effect.UNKNOWN
    pictures: tuple[Picture, ...] = ()
    output: str = ""

    @property
    def is_right(self) -> bool:
        return self.effect is self.expected

    @property
    def label(self) -> str:
        return f"the {self.key.lower()} arrow" if self.key in _TURNS else self.key.upper()


def check_keys(launcher: Launcher, views: list[View]) -> tuple[str, list[Result]]:
    """Return the keyboard layout that the program is written for, and the results."""
    north, layout = views[0], QWERTY
    if not north.diagnosis.is_fitted:
        return layout, not_checked(_ITEMS, "Its picture is too far from right to follow a move.")
    moves = _try_keys(launcher, north, _keys(QWERTY))
    if not moves[0].is_right and _try_keys(launcher, north, {"z": Effect.FORWARD})[0].is_right:
        layout, moves = AZERTY, _try_keys(launcher, north, _keys(AZERTY))
    if all(move.effect is Effect.NOTHING for move in moves):
        status, text = _why_nothing_moves(launcher)
        return layout, [Result(item, status, text) for item in _ITEMS]
    moves = [_confirmed(launcher, north, move) for move in moves]
    # A wrong sign or axis can give the right step in one heading.
    keys = {move.key: move.expected for move in moves if move.is_right and move.key in layout}
    for east in views:
        if east.name == EAST and east.diagnosis.is_fitted and keys:
            moves += [_confirmed(launcher, east, move) for move in _try_keys(launcher, east, keys)]
    results = [
        _summary(Item.TURNING, [move for move in moves if move.key in _TURNS]),
        _summary(Item.WALKING, [move for move in moves if move.key not in _TURNS]),
    ]
    if layout == AZERTY:
        text = "It uses Z, Q, S and D, as on a French keyboard."
        results.append(Result(Item.WALKING, Status.NOTE, text))
    return layout, results


def _why_nothing_moves(launcher: Launcher) -> tuple[Status, str]:
    """Blame the keys only if the program is neither slow nor paused until some other key."""
    with suppress(Stopped), launcher.launch(VIEWS[NORTH], patience=_PATIENCE) as game:
        start = game.screenshot()
        for key in TITLE_KEYS:
            game.leave_screen(key, 0.1)
            game.display.hold(["w", "Left"], _LONG_HOLD)
            if has_moved(start, game.screenshot()):
                break
        else:
            return Status.FAULT, "No key moves the view. Key codes differ between Linux and macOS."
    return Status.NOT_CHECKED, "The keys did nothing at first. It may start paused."


def _keys(layout: str) -> dict[str, Effect]:
    return dict(zip(layout, _WALKS, strict=True)) | _TURNS


def _try_keys(
    launcher: Launcher, view: View, keys: dict[str, Effect], patience: float = 1
) -> list[Move]:
    """Press the keys in turn, in one run. Once the camera is lost, the rest stay unknown."""
    moves = [Move(key, view.name, expected) for key, expected in keys.items()]
    screenshots: list[Image.Image] = []
    try:
        with launcher.launch(VIEWS[view.name], patience=patience) as game:
            screenshots.append(game.screenshot())
            for key in keys:
                screenshots.append(_press(game, key, screenshots[-1]))
    except Stopped as stop:
        if stop.is_crash and screenshots:
            last = len(screenshots) - 1
            moves[last] = moves[last]._replace(effect=Effect.CRASH, output=stop.output)
    camera = view.diagnosis.best.fit.camera
    pose = camera[:3]
    for number, (before, after) in enumerate(pairwise(screenshots)):
        move, effect = moves[number], Effect.NOTHING
        if has_moved(before, after):
            if not (found := locate(view.diagnosis, np.asarray(after), pose)):
                break
            effect, pose = classify(pose, found, camera.is_mirrored), found
        pictures = Picture(view.name.capitalize(), before), Picture(f"After {move.label}", after)
        moves[number] = move._replace(effect=effect, pictures=pictures)
    return moves


def _press(game: Game, key: str, before: Image.Image) -> Image.Image:
    """Hold a key for longer and longer, until the picture has changed enough to tell how."""
    for seconds in (*_TAPS, _LONG_HOLD * game.patience**2):
        game.display.hold([key], seconds)
        after = game.screenshot()
        if difference(before, after) > _ENOUGH * game.patience:
            break
    return after


def classify(start: Pose, end: Pose, is_mirrored: bool) -> Effect:
    """Return how the change from one pose to another looks on the screen."""
    east, south, turn = np.subtract(end, start)
    bearing = math.degrees(math.atan2(-south, east)) - start[2]
    # A mirrored view is a fault of the picture. The keys are judged by what the player sees.
    sign = -1 if is_mirrored else 1
    turn, bearing = (sign * turn + 180) % 360 - 180, sign * bearing
    # A turn is compared with a step by how far it sweeps along the walls.
    step, sweep = math.hypot(east, south), abs(math.radians(turn)) * _WALL_DISTANCE
    if max(step, sweep) < max(_MIN_STEP, _DOMINANCE * min(step, sweep)) or abs(turn) > _MAX_TURN:
        return Effect.UNKNOWN
    if sweep > step:
        return Effect.TURN_LEFT if turn > 0 else Effect.TURN_RIGHT
    quarters = round(bearing / 90)
    return _WALKS[quarters % 4] if abs(bearing - 90 * quarters) < _MAX_SLANT else Effect.DIAGONAL


def _confirmed(launcher: Launcher, view: View, move: Move) -> Move:
    """Try a key that seemed wrong again, by itself, so that no other key's effect can linger."""
    if move.is_right:
        return move
    (again,) = _try_keys(launcher, view, {move.key: move.expected}, _PATIENCE)
    if again.is_right or move.effect in (again.effect, Effect.UNKNOWN):
        return again
    return again._replace(effect=Effect.UNKNOWN)


def _summary(item: Item, moves: list[Move]) -> Result:
    unknown = [move for move in moves if move.effect is Effect.UNKNOWN]
    wrong = [move for move in moves if not move.is_right and move.effect is not Effect.UNKNOWN]
    if not (wrong or unknown):
        return Result(item, Status.PASSED, "Each key moves the view the right way.")
    if not wrong:
        keys = ", ".join(dict.fromkeys(move.label for move in unknown))
        text = f"No key was seen to move the wrong way, but these could not be followed: {keys}."
        return Result(item, Status.NOT_CHECKED, text, unknown[0].pictures)
    sentences = (
        f"{view.capitalize()}, {', '.join(f'{move.label} {move.effect.value}' for move in group)}."
        for view, group in groupby(wrong, lambda move: move.view)
    )
    return Result(
        item, Status.FAULT, " ".join(sentences), wrong[0].pictures, output=wrong[0].output
    )
