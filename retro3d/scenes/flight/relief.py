"""Paint shaded relief, as a map shows it, in square sheets that are kept while they are in use."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.gfx.color import dimmed
from retro3d.scenes.land.fields import Land, grid_points
from retro3d.scenes.land.zones import map_colors

SIDE = 64  # texels
_WATER, _SHORE = 0x2868A8, 0x102038
_LEVEL_LIGHT = 0.8


class Sheet(NamedTuple):
    colors: NDArray[np.uint32]
    revision: int  # the land's, when it was painted


_BLANK = Sheet(np.full((SIDE, SIDE), 0x303840, np.uint32), -1)


def paint_sheet(land: Land, level: int, column: int, row: int) -> Sheet:
    """Paint the sheet in a column and a row of the endless grid, at a texel for 2**level cells."""
    revision, step = land.revision, 2**level
    points = grid_points(column * SIDE - 1, row * SIDE - 1, SIDE + 2) * step
    heights, water_levels = land.preview.sample(points, level).reshape(2, SIDE + 2, SIDE + 2)
    is_wet, inner, texel = heights < water_levels, np.s_[1:-1, 1:-1], step * land.cell
    xs, zs = ((at * SIDE + np.arange(SIDE)) * texel for at in (column, row))
    if land.colormap:
        colors = land.colormap.colors_at(xs, zs).astype(np.int64)
    else:
        colors = map_colors(land, heights[inner], xs.mean(), zs.mean())
    # Light it from the northwest. Large texels average the slopes away, so they are exaggerated.
    rise = (heights[2:, 2:] - heights[:-2, :-2]) / texel * 0.5 * (texel / 60) ** 0.3
    colors = dimmed(colors, _LEVEL_LIGHT + 0.5 * np.tanh(rise))
    # A dark shoreline tells water from land in a palette of any kind.
    is_open = is_wet[2:, 1:-1] & is_wet[:-2, 1:-1] & is_wet[1:-1, 2:] & is_wet[1:-1, :-2]
    colors = np.where(is_wet[inner], np.where(is_open, _WATER, _SHORE), colors)
    return Sheet(colors.astype(np.uint32), revision)


class Relief:
    """A Relief puts a map together from sheets. It paints a few at a time, to cause no hitch."""

    def __init__(self, land: Land) -> None:
        self._land, self._sheets = land, dict[tuple[int, int, int], Sheet]()

    def window(
        self, level: int, columns: NDArray[np.intp], rows: NDArray[np.intp], budget: int | None
    ) -> NDArray[np.uint32]:
        """Return the texels in rising columns and rows, after painting at most `budget` sheets."""
        across, down = (range(at[0] // SIDE, at[-1] // SIDE + 1) for at in (columns, rows))
        keys = [(level, column, row) for row in down for column in across]
        sheets = self._sheets = {key: self._sheets.get(key, _BLANK) for key in keys}
        # Paint what is blank before what is out of date, and each from the middle outwards.
        middle = complex(across[0] + across[-1], down[0] + down[-1]) / 2
        due = [key for key in keys if sheets[key].revision != self._land.revision]
        due.sort(key=lambda key: (sheets[key].revision, abs(complex(*key[1:]) - middle)))
        for key in due[:budget]:
            sheets[key] = paint_sheet(self._land, *key)
        grid = np.array([sheet.colors for sheet in sheets.values()])
        mosaic = (
            grid.reshape(len(down), -1, SIDE, SIDE).swapaxes(1, 2).reshape(len(down) * SIDE, -1)
        )
        return mosaic.take(columns - across[0] * SIDE, axis=1).take(rows - down[0] * SIDE, axis=0)
