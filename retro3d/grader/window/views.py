"""Screenshots of the lettered room, judged as `diff` judges them."""

import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from retro3d.formats.cub.generate import LETTERED_ROOM, WALL_COLORS
from retro3d.formats.cub.lenient import load_cub
from retro3d.grader.checklist import Item, Picture, Result, Status
from retro3d.grader.dialect import COLORS, Dialect
from retro3d.grader.screenshot.diagnosis import CAUSES, Diagnosis, diagnose
from retro3d.grader.screenshot.reference import compare
from retro3d.grader.window.game import TITLE_KEYS, Launcher, Stopped, difference

ROOM = LETTERED_ROOM.split("\n\n")[1]
_IN_NORTHERN_RECESS = ROOM.replace("N", "0").replace("001111\n111000", "0N1111\n111000")
NORTH, EAST = "facing north", "facing east"
#: The rows of each view's map.
VIEWS = {
    NORTH: ROOM,
    EAST: ROOM.replace("N", "E"),
    "facing south": ROOM.replace("N", "S"),
    "facing west": ROOM.replace("N", "W"),
    "close to a wall": _IN_NORTHERN_RECESS,
}
_PLAINLY_THE_ROOM, _MORE_OF_THE_ROOM = 0.6, 0.1  # of the pixels
Color = tuple[int, ...]
_FLAT_COLORS = [tuple(map(int, color.split(","))) for color in COLORS.values()]
_ROOM_COLORS = [*_FLAT_COLORS, *(tuple(color.to_bytes(3)) for color in WALL_COLORS.values())]
_TOLERANCE = 16  # levels
_IN_SIGHT = 0.02  # of the pixels
_REPEATABLE = 0.05  # of the pixels at the horizon
_VAGUE_FAULTS = ("wrong-texture-column", "no-match")
_COLOR_FAULTS = ("swapped-floor-ceiling", "swapped-red-blue", "wrong-colors")


class View(NamedTuple):
    """A View holds one screenshot and the judgment on it."""

    name: str
    screenshot: Image.Image
    diagnosis: Diagnosis
    sheet: Image.Image  # the screenshot, the right picture and their difference

    @property
    def picture(self) -> Picture:
        return Picture(self.name.capitalize(), self.sheet)


class Unsure(Exception):
    """The program's pictures can't be judged. The message says why."""

    def __init__(self, reason: str, *screenshots: Image.Image) -> None:
        super().__init__(reason)
        self.pictures = tuple(Picture(NORTH.capitalize(), each) for each in screenshots)


def _judge(
    launcher: Launcher, name: str, screenshot: Image.Image, height: float | None = None
) -> View:
    # The program's own dialect may be one that we can't read, so the map is written again.
    with tempfile.TemporaryDirectory(dir=launcher.program.folder) as folder:
        file = Path(folder, "room.cub")
        Dialect().write_textures(file.parent)
        Dialect().write_map(file, VIEWS[name])
        cub, _ = load_cub(file)
    diagnosis = diagnose(cub, np.asarray(screenshot), height=height)
    return View(name, screenshot, diagnosis, compare(cub, diagnosis)[1])


def find_room(launcher: Launcher) -> View:
    """Teach the launcher how to reach the 3D view, and return the view to the north."""
    with launcher.launch(ROOM) as game:
        game.screenshot()
        launcher.always_draws = game.is_drawing()
        launcher.pointer, earlier = game.center, game.screenshot()
    if _coverage(earlier) < _PLAINLY_THE_ROOM:
        _pass_title_screens(launcher)
    view = _judge(launcher, NORTH, launcher.screenshot(ROOM))
    if not view.diagnosis.is_fitted and _coverage(view.screenshot) < _PLAINLY_THE_ROOM:
        reason = "Its picture is not like the lettered room. It may be a menu, or far from right."
        raise Unsure(reason, view.screenshot)
    # The first run had the pointer elsewhere, so it may differ for that reason alone.
    if difference(view.screenshot, earlier) > _REPEATABLE:
        again = launcher.screenshot(ROOM)
        if difference(view.screenshot, again) > _REPEATABLE:
            raise Unsure("Its picture differs from run to run.", view.screenshot, again)
    return view


def _pass_title_screens(launcher: Launcher) -> None:
    """Look for keys that lead to a picture with more of the room in it, and tell the launcher."""
    keys: list[str] = []
    # The subject gives these keys no meaning, so one of them may well quit.
    with suppress(Stopped), launcher.launch(ROOM) as game:
        at_first = _coverage(game.screenshot())
        for key in TITLE_KEYS:
            if game.leave_screen(key, 0.5):
                keys.append(key)
                if _coverage(game.screenshot()) > at_first + _MORE_OF_THE_ROOM:
                    launcher.title_keys, launcher.pointer = tuple(keys), game.center
                    return


def _coverage(screenshot: Image.Image, colors: Sequence[Color] = _ROOM_COLORS) -> float:
    """Return the fraction of the pixels that have one of these colors."""
    pixels = np.asarray(screenshot, int)[::8, ::8, None]
    return float((abs(pixels - colors).max(-1).min(-1) < _TOLERANCE).mean())


def check_views(launcher: Launcher, north: View) -> tuple[list[View], list[Result]]:
    """Return the views, and one result for each kind of fault, in however many views it shows."""
    views, stops = [north], []
    height = north.diagnosis.camera.height if north.diagnosis.is_fitted else None
    for name, rows in list(VIEWS.items())[1:]:
        try:
            views.append(_judge(launcher, name, launcher.screenshot(rows), height))
        except Stopped as stop:
            stops.append(stop.result(Item.WALLS, f"When it started {name}"))
    results = stops[:1] + _faults(views) + _reading(views)
    if not any(result.item is Item.WALLS and result.status < Status.NOTE for result in results):
        results.append(_all_clear(views))
    if not any(result.item is Item.COLORS for result in results):
        results.append(_colors(north))
    return views, results


def _faults(views: list[View]) -> list[Result]:
    seen = {name: [view for view in views if name in view.diagnosis.faults] for name in CAUSES}
    # A vague fault in a few views may be a minimap, or a clear fault that those views hide.
    seen |= {name: [] for name in _VAGUE_FAULTS if len(seen[name]) < len(views) / 2}
    results = []
    for name, showing in seen.items():
        if showing:
            # The longest symptom names the most faces.
            showing.sort(key=lambda view: -len(view.diagnosis.faults[name]))
            text = f"{showing[0].name.capitalize()}, {showing[0].diagnosis.faults[name]} ({name})."
            text += f" It shows in {len(showing)} of {len(views)} views."
            if name != "no-match":
                text += f" The usual cause: {CAUSES[name]}"
            item = Item.COLORS if name in _COLOR_FAULTS else Item.WALLS
            results.append(Result(item, Status.FAULT, text, tuple(v.picture for v in showing)))
    return results


def _reading(views: list[View]) -> list[Result]:
    """Check that all views read NO in the same way. Each of the two ways is allowed."""
    readings = {view.diagnosis.reading: view for view in views if view.diagnosis.textures}
    if any("swapped-faces" in view.diagnosis.faults for view in views) or not any(readings):
        return []
    if len(readings) == 1:
        text = "NO is the wall that faces north, which you see looking south. That is allowed."
        return [Result(Item.WALLS, Status.NOTE, text)]
    text = f"A side has one texture {readings[0].name} and another {readings[1].name}."
    return [Result(Item.WALLS, Status.FAULT, text, tuple(v.picture for v in readings.values()))]


def _colors(view: View) -> Result:
    if all(_coverage(view.screenshot, [color]) > _IN_SIGHT for color in _FLAT_COLORS):
        return Result(Item.COLORS, Status.PASSED, "Both have the map's colors.")
    return Result(
        Item.COLORS,
        Status.NOT_CHECKED,
        "They are not the map's colors, but may be shaded or textured.",
    )


def _all_clear(views: list[View]) -> Result:
    unsure = [v for v in views if v.diagnosis.doubt or v.diagnosis.faults.keys() & _VAGUE_FAULTS]
    if unsure:
        why = unsure[0].diagnosis.doubt or "A part of the walls differs, or something covers it."
        text = f"Not sure of {len(unsure)} of {len(views)} views. {why}"
        return Result(Item.WALLS, Status.NOT_CHECKED, text, tuple(v.picture for v in unsure))
    pictures = tuple(Picture(view.name.capitalize(), view.screenshot) for view in views)
    text = "The picture is right in four headings and close to a wall."
    return Result(Item.WALLS, Status.PASSED, text, pictures)
