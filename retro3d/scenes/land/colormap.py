"""Lay a `--colormap` on a heightmap's land: where its own coordinates say, or else stretched."""

import math
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from retro3d.errors import printable
from retro3d.formats.elevation.colors import read_colors
from retro3d.formats.elevation.model import Spacing
from retro3d.formats.elevation.placement import Placement
from retro3d.formats.elevation.voids import fill_voids
from retro3d.formats.source import FilePath, UnreadableError
from retro3d.formats.xpm import FULL_ALPHA
from retro3d.scenes.land.mosaic import Window, warp

_MIN_SIDE, _MAX_SIDE = 256, 4096
_WHOLE = 0.9  # Resampling leaves thin margins, so a picture that covers this much covers it all.


def read_colormap(
    window: Window | None, file: Placement | None, path: FilePath
) -> tuple[NDArray[np.uint32], list[str]]:
    """Return a picture of the land's whole rectangle, and notes for the user.

    `window` is the land's, if it was resampled. `file` places its heightmap, if it has only one.
    """
    pixels, voids, _, placement, notes = read_colors(path)
    if placement and not (window and type(placement.center) is type(window.center)):
        notes.append("stretched over the land, since only one of them has a known place")
        placement = None
    if not placement:
        placement, voids = file, None
    channels = list(pixels.transpose(2, 0, 1))
    if window and placement:
        grid = _grid_for(pixels.shape[:2], placement, window)
        for index, channel in enumerate(channels):
            source, target = channel.astype(np.float32), np.full(grid.shape, np.nan, np.float32)
            if voids is not None:
                source[voids] = np.nan
            warp(source, placement, target, grid)
            if not (covered := 1 - float(np.isnan(target).mean())):
                raise UnreadableError(path, "lies somewhere else, and covers none of the heightmap")
            channels[index] = fill_voids(target).round().astype(np.uint8)
        if covered < _WHOLE and placement is not file:
            notes.append(f"it covers {covered:.0%} of the land, and its edges color the rest")
    red, green, blue = (channel.astype(np.uint32) for channel in channels)
    lines = [printable(f"{Path(path).name}: {'; '.join(notes)}")] if notes else []
    return FULL_ALPHA | red << 16 | green << 8 | blue, lines


def _grid_for(shape: tuple[int, ...], placement: Placement, window: Window) -> Window:
    """Return a grid over the same rectangle as the window, about as fine as the picture."""
    pixel = math.sqrt(4 * math.prod(placement.reach) / math.prod(shape))
    depth, width = np.multiply(window.shape, window.spacing[::-1]).tolist()
    rows, columns = (min(max(round(side / pixel), _MIN_SIDE), _MAX_SIDE) for side in (depth, width))
    return Window(window.center, Spacing(width / columns, depth / rows), (rows, columns))
