from collections.abc import Sequence
from typing import Any

import click

from retro3d.bundled import own_or_bundled
from retro3d.errors import shorten
from retro3d.formats.cub.cells import KINDS, check_meaning
from retro3d.scenes.base import Scene
from retro3d.scenes.entry import SceneEntry
from retro3d.scenes.options import (
    COORDINATE,
    INVERT_Y,
    SENSITIVITY,
    Choice,
    FileNames,
    Flag,
    Number,
    Numbers,
    Option,
)


class _CellMeanings(click.ParamType):
    name = "X=KIND"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        char, _, kind = value.rpartition("=")
        try:
            check_meaning(char, kind)
        except ValueError as error:
            self.fail(f"{error}, as in --cell X=wall.", param, ctx)
        return char, kind

    def check(self, name: str, value: Any) -> tuple[tuple[str, str], ...]:
        meanings = tuple((char, kind) for char, kind in value)
        for char, kind in meanings:
            entry = f"{name} has {shorten(repr({char: kind}))}"
            if not (isinstance(char, str) and isinstance(kind, str)):
                raise TypeError(f"{entry}, but a character and its kind must be strings")
            try:
                check_meaning(char, kind)
            except ValueError as error:
                raise ValueError(f"{entry}, but {error}") from None
        return meanings


FILES = Option("files", FileNames(), (), metavar="[MAP.cub]...", replay_may_change=True)
FOV = Option(
    "fov",
    Number(1, 170),
    None,
    "Horizontal field of view in degrees; 60 at 4:3, more on wider pictures.",
    replay_may_change=True,
)
PLANE = Option(
    "plane",
    Number(0.01, 10),
    None,
    "Length of the camera plane, as in the tutorials: 0.66. A wall one cell away fills the height.",
    replay_may_change=True,
)
STRICT = Option(
    "strict", Flag(), False, "Refuse what `check --strict` does.", replay_may_change=True
)
PLAIN = Option(
    "plain", Flag(), False, "No shading, mipmaps or HUD, as cub3D draws.", replay_may_change=True
)
AT = Option(
    "at",
    Numbers("X,Y,ANGLE", *[COORDINATE] * 3),
    None,
    "Start here, in cells and degrees (east 0, north 90).",
)
CELL = Option(
    "cell",
    _CellMeanings(),
    (),
    f"Give a map character a meaning: {', '.join(KINDS)}. May be repeated.",
)
DIFFICULTY = Option(
    "difficulty",
    Choice(["none", "easy", "normal", "hard"]),
    "normal",
    "How much enemies hurt, and how soon; none leaves them out. {default} by default.",
)
OLD_RULES = Option(
    "old_rules", Flag(), False, "Pickups, barrels and corners as older recordings need them."
)


def _build(
    seed: int,
    files: Sequence[str],
    at: tuple[float, float, float] | None,
    cell: Sequence[tuple[str, str]],
    **options: Any,
) -> Scene:
    from retro3d.scenes.maze.scene import Maze

    maze = Maze(*(own_or_bundled(name, ".cub") for name in files), cells=dict(cell), **options)
    if at:
        maze.place(*at)
    return maze


ENTRY = SceneEntry(
    name="play",
    label="Play the maze",
    summary="Walk .cub maps; the bundled levels by default.",
    example="retro3d play garden --res 320x200 --aspect 4:3",
    build=_build,
    options=(
        *(FILES, FOV, PLANE, PLAIN, STRICT, AT, CELL),
        *(DIFFICULTY, OLD_RULES, SENSITIVITY, INVERT_Y),
    ),
    suffixes=(".cub",),
)
