"""Which landscape a piece of land has, and how high its trees and its snow are.

A real place gets these from the maps in assets/climate/, which tools/climate_map.py makes.
"""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.bundled import ASSETS
from retro3d.formats.image import read_image
from retro3d.scenes.land.fields import Land
from retro3d.scenes.land.landscapes import LANDSCAPES

MIN_LINE, METERS_PER_LEVEL = -2000.0, 40.0  # how a byte of the map gives a line's height
NEUTRAL_TINT = 128
_SHARPNESS = 3  # This power narrows the border between two landscapes to about 10 km.
_MIN_TREE_LINE, _MIN_SNOW_LINE = 600.0, 1080.0  # meters above the valleys, in a chosen landscape
_NOTED_RELIEF = 3000.0  # meters; the note leaves out a line that is farther above the valleys
_MIN_ALPINE_BELT = 50.0  # meters


class Climate(NamedTuple):
    shares: dict[str, float]  # how much of each landscape there is; they add up to 1
    tree_line: float
    snow_line: float
    tint: tuple[float, ...] = (1.0, 1.0, 1.0)  # factors for the soil's blue, green and red
    natives: Mapping[str, float] = {}  # from 0 to 1, for props that belong to a part of the Earth

    @property
    def landscape(self) -> str:
        """This is the name of the landscape that has the largest share."""
        return max(self.shares, key=self.shares.__getitem__)


@cache
def _maps() -> list[NDArray[np.uint8]]:
    """Return the zones and the tints. Each cell is four bytes: blue, green, red and alpha."""
    pictures = (read_image(ASSETS / "climate" / name) for name in ("zones.png", "tints.png"))
    return [picture[..., None].view(np.uint8) for picture in pictures]


def earth_climate(latitude: float, longitude: float) -> Climate:
    """Return the climate at a point of the Earth, blended from the four nearest cells."""
    zones, tints = _maps()
    height, width, _ = zones.shape
    top, down = divmod((90 - latitude) / 180 * height - 0.5, 1)
    left, across = divmod((longitude + 180) / 360 * width - 0.5, 1)
    rows = np.clip([top, top, top + 1, top + 1], 0, height - 1).astype(int)
    columns = (int(left) + np.array([0, 1, 0, 1])) % width
    weights = np.outer([1 - down, down], [1 - across, across]).ravel()
    cells = zones[rows, columns]
    snow_line, tree_line = (weights @ cells[:, :2] * METERS_PER_LEVEL + MIN_LINE).tolist()
    votes = np.bincount(cells[:, 2], weights, len(LANDSCAPES)) ** _SHARPNESS
    shares = zip(LANDSCAPES, (votes / votes.sum()).tolist(), strict=True)
    tint = weights @ tints[rows, columns, :3] / NEUTRAL_TINT
    present = {name: share for name, share in shares if share}
    return Climate(
        present, tree_line, snow_line, tuple(tint.tolist()), _natives(latitude, longitude)
    )


def _natives(latitude: float, longitude: float) -> dict[str, float]:
    """Keep cacti in the Americas, and keep them, acacias and date palms from the cold."""
    warmth = min(max((37 - abs(latitude)) / 3, 0.0), 1.0)
    american = warmth if -170 < longitude < -30 else 0.0
    return {"cactus": american, "oasis": warmth - american, "acacia": warmth, "hut": warmth}


def climate_at(land: Land, x: float = 0.0, z: float = 0.0) -> Climate:
    """Return the climate at a position on any land, with the landscape that was asked for."""
    if land.origin is None:
        return _moved(land, land.landscape or "farmland", land.tree_line, land.snow_line)
    local = earth_climate(*land.origin.coordinates(*((0.0, 0.0) if land.landscape else (x, z))))
    tree_line = local.tree_line * land.exaggeration
    snow_line = max(local.snow_line * land.exaggeration, tree_line + _MIN_ALPINE_BELT)
    local = local._replace(tree_line=tree_line, snow_line=snow_line)
    if land.landscape is None:
        return local
    if land.landscape == local.landscape:
        return local._replace(shares={land.landscape: 1.0})
    # The place's own lines could bury the chosen landscape in snow.
    tree_line = max(tree_line, land.lowland + _MIN_TREE_LINE)
    return _moved(land, land.landscape, tree_line, max(snow_line, land.lowland + _MIN_SNOW_LINE))


def _moved(land: Land, name: str, tree_line: float, snow_line: float) -> Climate:
    """Return a landscape's climate, with a temperate land's lines raised or lowered to suit it."""
    scale = LANDSCAPES[name].line_scale
    belt = max(snow_line - tree_line, _MIN_ALPINE_BELT) * max(scale, 1)
    tree_line += max(tree_line - land.lowland, 0) * (scale - 1)
    return Climate({name: 1.0}, tree_line, tree_line + belt)


def landscape_note(land: Land) -> str:
    """Return a line that tells the user which landscape the map chose for a real place."""
    climate = climate_at(land)
    facts = [f"Landscape: {climate.landscape.replace('-', ' ')} (--landscape)"]
    if LANDSCAPES[climate.landscape].has_snow_line:
        lines = {"trees end": climate.tree_line, "snow begins": climate.snow_line}
        facts += [
            f"{what} at {round(height, -2):,.0f} m"
            for what, height in lines.items()
            if land.lowland < height < min(land.top, land.lowland + _NOTED_RELIEF)
        ]
    return "; ".join(facts)
