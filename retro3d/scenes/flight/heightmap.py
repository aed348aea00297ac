"""Opening the land that `--heightmap` and `--colormap` name."""

import os
from os import PathLike
from pathlib import Path

from numpy.typing import ArrayLike

from retro3d.errors import printable
from retro3d.formats.elevation.reader import elevation_of_array, read_elevation
from retro3d.formats.image import read_gray, read_picture
from retro3d.formats.source import Files, UnreadableError
from retro3d.scenes.flight.land import Land, TiledLand
from retro3d.scenes.flight.survey import Overrides, survey
from retro3d.scenes.flight.surveyed_land import SurveyedLand


def open_heightmap(
    heightmap: str | PathLike[str] | ArrayLike,
    encoding: str,
    overrides: Overrides,
    colormap: str | None,
    seed: int,
    source: Files,
) -> tuple[Land, list[str]]:
    """The land, and a line on what was read."""
    if not isinstance(heightmap, str | bytes | PathLike):
        if encoding == "tiled":
            raise ValueError("the encoding 'tiled' is for image files")
        surveyed, name = survey(elevation_of_array(heightmap, encoding), overrides), "heightmap"
    else:
        path = source.resolve([os.fsdecode(heightmap)])[0]
        if encoding == "tiled":
            if colormap or overrides != Overrides():
                raise ValueError("--encoding tiled takes no other option for the heightmap")
            return TiledLand(source.load(read_gray, path)), []
        elevation, name = source.load(read_elevation, path, encoding), os.fspath(path)
        try:
            surveyed = survey(elevation, overrides)
        except ValueError as error:
            raise UnreadableError(path, str(error)) from None
    # One that is added to a replay must leave the land past the edges as it was flown.
    is_mirrored = colormap is not None and not source.was_recorded_without("colormap")
    land = SurveyedLand(surveyed, seed, is_mirrored)
    if colormap and (picture := source.load_cosmetic(read_picture, colormap)) is not None:
        land.drape(picture)
    return land, [printable(f"{Path(name).name}: {surveyed.summary}")]
