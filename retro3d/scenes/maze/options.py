"""The maze's options and key bindings."""

from typing import Any

import click

from retro3d.controls import Action, Axis
from retro3d.errors import shorten
from retro3d.formats.cub.cells import KINDS, parse_kind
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
    """This option type parses `--cell X=KIND`, and checks the same pairs from Python."""

    name = "X=KIND"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        char, _, kind = value.rpartition("=")
        try:
            parse_kind(char, kind)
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
                parse_kind(char, kind)
            except ValueError as error:
                raise ValueError(f"{entry}, but {error}") from None
        return meanings


FILES = Option("files", FileNames(), (), metavar="[MAP.cub]...", replay_may_change=True)
FOV = Option(
    "fov",
    Number(1, 170),
    None,
    "Horizontal field of view in degrees; 60 at 4:3, more on wider frames.",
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

OPTIONS = (FILES, FOV, PLANE, PLAIN, STRICT, AT, CELL, DIFFICULTY, OLD_RULES, SENSITIVITY, INVERT_Y)

BINDINGS = (
    Axis("forward", ("W", "S"), "walk", "-lefty"),
    Axis("forward", ("Up", "Down"), "walk"),
    Axis("strafe", ("D", "A"), "strafe", "leftx"),
    Axis("turn", ("Right", "Left"), "turn", "rightx", mouse=True),
    Axis("pitch", ("PageUp", "PageDown"), "look up and down", "-righty"),
    Action("run", ("Left Shift", "Right Shift"), "run", "leftshoulder"),
    Action("use", ("E", "Space"), "use a door", "a"),
    Action("fire", ("Mouse Left", "Left Ctrl", "Right Ctrl", "F"), "fire", "righttrigger"),
    Action("blade", ("1",), "blade, pistol, launcher"),
    Action("pistol", ("2",), "blade, pistol, launcher"),
    Action("launcher", ("3",), "blade, pistol, launcher"),
    Action("next weapon", ("Q", "Wheel Down"), "change weapon", "rightshoulder"),
    Action("previous weapon", ("Wheel Up",), "change weapon"),
    Action("restart", (), "restart the level"),
    Action("map", ("M",), "map", "y"),
    Action("reload", ("R",), "reload the file"),
    Action("legend", ("L",), "legend of guessed cells"),
    Action("keep", ("K",), "keep the legend's choices"),
    Action("inspect", ("I",), "position and ray"),
    Action("click", ("Mouse Left",), "choose in the legend"),
)
