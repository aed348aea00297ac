"""The `fly` command and its options."""

from typing import Any

import click

from retro3d.errors import shorten
from retro3d.scenes.base import Scene
from retro3d.scenes.course.options import COURSE, GHOST, report_race
from retro3d.scenes.entry import SceneEntry
from retro3d.scenes.options import (
    COORDINATE,
    INVERT_Y,
    SENSITIVITY,
    Choice,
    CosmeticFileName,
    FileName,
    Number,
    Numbers,
    Option,
)

HEIGHT_LIMIT = 19_000  # meters, which leaves room under the aircraft's ceiling
_HEIGHT, _CELL = Number(-HEIGHT_LIMIT, HEIGHT_LIMIT), Number(0.001, 200_000)


class _CellSize(Numbers):
    """A cell's size is two numbers, or one that stands for both."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        is_one = isinstance(value, str) and self.separator not in value.lower()
        return super().convert([value, value] if is_one else value, param, ctx)

    def check(self, name: str, value: Any) -> tuple[Any, ...]:
        is_one = isinstance(value, str) or not hasattr(value, "__len__")
        try:
            return super().check(name, (value, value) if is_one else value)
        except TypeError:
            wanted = "a number of meters, or two as (east, south)"
            raise TypeError(f"{name} must be {wanted}, not {shorten(repr(value))}") from None


TERRAIN = Option(
    "terrain",
    Choice(["noise", "random"]),
    "noise",
    "Fractal noise or plain random heights; {default} by default.",
)
HEIGHTMAP = Option(
    "heightmap",
    FileName(),
    None,
    "Fly over a GeoTIFF, .hgt, .asc, Terrain-RGB, Terrarium, .raw, .r16, .npy or gray image.",
    "FILE",
    replay_may_change=True,
)
ENCODING = Option(
    "encoding",
    Choice(["auto", "meters", "feet", "gray", "gray8", "terrain-rgb", "terrarium", "tiled"]),
    "auto",
    "What the heightmap's samples stand for.",
)
CELL_SIZE = Option(
    "cell_size",
    _CellSize("EAST[xSOUTH]", _CELL, _CELL, separator="x"),
    None,
    "Meters between the heightmap's samples; its own, or else 30.",
)
HEIGHT_RANGE = Option(
    "height_range",
    Numbers("LOW:HIGH", _HEIGHT, _HEIGHT, separator=":"),
    None,
    "Meters of a gray heightmap's black and white, or another's lowest and highest.",
)
SEA_LEVEL = Option("sea_level", _HEIGHT, None, "Water covers the heightmap up to here.", "METERS")
EXAGGERATE = Option(
    "exaggerate", Number(0.001, 1000), 1.0, "Multiply the heightmap's heights.", "FACTOR"
)
COLORMAP = Option(
    "colormap",
    CosmeticFileName(),
    None,
    "Drape an image over the heightmap.",
    "FILE",
    replay_may_change=True,
)
AT = Option(
    "at",
    Numbers("X,Z,ALTITUDE,HEADING", *[COORDINATE] * 4),
    None,
    "Start here: meters east, south and up, and degrees from north.",
)
TIME_OF_DAY = Option(
    "time_of_day",
    Number(0, 24),
    16.0,
    "Places the sun; {default:g} by default.",
    "HOUR",
    replay_may_change=True,
)


def _build(**options: Any) -> Scene:
    from retro3d.scenes.flight.scene import Flight

    return Flight(**options)


ENTRY = SceneEntry(
    name="fly",
    label="Fly over terrain",
    summary="Fly over endless terrain or a real place.",
    example="retro3d fly --res dos --dither --seed 7 --time-of-day 19",
    build=_build,
    options=(
        *(TERRAIN, HEIGHTMAP, ENCODING, CELL_SIZE, HEIGHT_RANGE, SEA_LEVEL, EXAGGERATE, COLORMAP),
        *(COURSE, GHOST, AT, TIME_OF_DAY, SENSITIVITY, INVERT_Y),
    ),
    report=report_race,
    suffixes=(".hgt", ".asc", ".tif", ".tiff", ".r16", ".raw", ".npy"),
)
