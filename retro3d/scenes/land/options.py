"""The options that choose a land, which `Terrain`, `Flight` and the `fly` command share."""

from typing import Any

import click

from retro3d import limits
from retro3d.errors import shorten
from retro3d.scenes.options import (
    Choice,
    CosmeticFileName,
    Flag,
    Number,
    Numbers,
    OneOrMoreFileNames,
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


class _PlaceType(click.ParamType):
    """A place is looked up at once, so that a recording holds its coordinates and not its name."""

    name = "place"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return self.check("place", value)
        except ValueError as error:
            self.fail(str(error), param, ctx)

    def check(self, name: str, value: Any) -> Any:
        from retro3d.scenes.land.places import find_place  # `--help` does without it.

        match value:
            case [str(label), latitude, longitude, str(guess)]:  # It has been found already.
                found = find_place((latitude, longitude))
                return found._replace(name=shorten(label, 100), guess=shorten(guess, 400))
        return find_place(value)


PLACE = Option(
    "place",
    _PlaceType(),
    None,
    "Fly anywhere on Earth: a town, a peak, a landmark, or LAT,LON. Downloads the land.",
    "PLACE",
)
TILES = Option(
    "tiles",
    CosmeticFileName(),
    None,
    "A URL or path of Terrarium tiles, with {{z}}, {{x}} and {{y}}; or set RETRO3D_TILES.",
    "TEMPLATE",
    replay_may_change=True,
    is_recorded=False,
)
TERRAIN = Option(
    "terrain",
    Choice(["noise", "random"]),
    "noise",
    "Fractal noise or plain random heights; {default} by default.",
)
HEIGHTMAP = Option(
    "heightmap",
    OneOrMoreFileNames(limits.HEIGHTMAP_FILES),
    None,
    "Fly over a GeoTIFF, .hgt, other elevation file or gray image. Repeat it to join tiles.",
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
    "Drape a picture or a satellite image over the heightmap.",
    "FILE",
    replay_may_change=True,
)
LANDSCAPE_NAMES = (
    *("desert", "canyon", "savanna", "rain-forest"),
    *("farmland", "northern-forest", "tundra", "ice"),
)
LANDSCAPE = Option(
    "landscape",
    Choice(["auto", *LANDSCAPE_NAMES]),
    "auto",
    f"One of {', '.join(LANDSCAPE_NAMES)}; by default a real place's own, or else farmland.",
    "NAME",
    replay_may_change=True,
)
# Under the old rules, voids are never sea, and a start and a course ignore where the relief is.
OLD_RULES = Option("old_rules", Flag(), False)
TIME_OF_DAY = Option(
    "time_of_day",
    Number(0, 24),
    16.0,
    "Places the sun; {default:g} by default.",
    "HOUR",
    replay_may_change=True,
)
LAND = (
    PLACE,
    TILES,
    TERRAIN,
    HEIGHTMAP,
    ENCODING,
    CELL_SIZE,
    HEIGHT_RANGE,
    SEA_LEVEL,
    EXAGGERATE,
    COLORMAP,
    LANDSCAPE,
    OLD_RULES,
)
