"""A frame's colored light: which lamps matter, and what they do to walls and sprites."""

import math
from collections.abc import Callable, Sequence
from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.errors import check_range
from retro3d.gfx.color import WHITE, gray
from retro3d.gfx.raycast.buffers import Canvas
from retro3d.gfx.raycast.eye import Eye, eye_of
from retro3d.gfx.raycast.grid import BLOCK, EMPTY, WEST, Grid, check_layer
from retro3d.gfx.raycast.lamps import ROWS_SHAPE, Lamp, Rows, add_lamp
from retro3d.gfx.raycast.lightmap import DETAIL, LIGHTMAP, REACH, light_in, place_in, shaded
from retro3d.kernels.binding import bind
from retro3d.kernels.jit import helper, kernel, signed
from retro3d.kernels.records import Record, Records, record_type
from retro3d.kernels.signatures import Array2D
from retro3d.kernels.simd import (
    LANES,
    Lanes,
    clamp,
    floats,
    greatest,
    ints,
    lane,
    least,
    load,
    mix_colors,
    multiply_colors,
    ramp,
    store,
    where,
)
from retro3d.limits import LIGHT_RADIUS

_FARTHEST_LAMP, _FADING = REACH - int(LIGHT_RADIUS), 8.0  # cells
_MAX_WORK = 150_000  # samples a frame; farther lamps stay dark
_MAX_FLASHES = 128
_STRENGTH = 0.62  # a white lamp alone shows what is under it a quarter brighter than it is
_AS_IT_IS = 0x808080
NO_FLASHES = np.zeros((0, 4))
_FIXTURE = record_type(("color", "i4"), ("radius", "f8"), ("flickers", "?"), ("is_prop", "?"))
_MOMENT = record_type(("seconds", "f8"), ("flashes", "i8"))


class Fixture(NamedTuple):
    """A kind of lamp that stands in the middle of cells."""

    color: int
    radius: float
    flickers: bool = False
    is_prop: bool = False  # if so, it goes out when its cell is emptied


class _Lamps(NamedTuple):
    cells: Array2D[np.uint8]
    fixtures: Annotated[Records, _FIXTURE]
    widest: int  # radius
    flashes: Array2D[np.float64]
    moments: Annotated[Records, _MOMENT]  # one


class Lighting:
    def __init__(self, ambient: int, fixtures: Sequence[Fixture], cells: Array2D[np.uint8]) -> None:
        """`cells` lies over the grid: 0 for no lamp, or 1 for the first fixture, and so on."""
        check_layer("the lamps' cells", cells, np.shape(cells))
        self.cells, self.lightmap = cells, np.zeros(1, LIGHTMAP)
        self._ambient = (int(ambient) & 0xFEFEFE) >> 1
        self._fixtures, self._rows = np.zeros(256, _FIXTURE), np.zeros(ROWS_SHAPE, np.float32)
        for number, (color, radius, *flags) in enumerate(fixtures, 1):
            check_range("a lamp's radius", radius, 0, LIGHT_RADIUS)
            self._fixtures[number] = (color & WHITE, radius, *flags)
        self._widest = math.ceil(self._fixtures["radius"].max())
        self._flashes, self._moment = np.zeros((_MAX_FLASHES, 4)), np.zeros(1, _MOMENT)

    def set_moment(self, seconds: float, flashes: NDArray[np.float64] = NO_FLASHES) -> None:
        """`flashes` are lamps at any place: rows of x, y, 0xRRGGBB and radius."""
        if count := min(len(flashes), _MAX_FLASHES):
            self._flashes[:count] = flashes[:count]
        self._moment[0] = check_range("seconds", seconds, -1e12, 1e12), count

    def bound_to(self, grid: Grid, canvas: Canvas) -> Callable[[], int]:
        """A call that lights what has been cast, and returns the light at the eye."""
        lamps = _Lamps(self.cells, self._fixtures, self._widest, self._flashes, self._moment)
        return bind(_shine, grid, canvas, lamps, self._ambient, self.lightmap, self._rows)


@helper
def _wall_points(eye: Eye, strip: Record, x: int) -> tuple[Lanes, Lanes]:
    """From the eye to the walls of eight columns, in cells."""
    sideways, depth = floats(ramp() + x) * eye.spread + eye.leftmost, load(strip.depth, 0)
    ray_x, ray_y = eye.ahead_x - sideways * eye.ahead_y, eye.ahead_y + sideways * eye.ahead_x
    return ray_x * depth, ray_y * depth


@helper
def _span(eye: float, lowest: int, highest: int, cells: int) -> tuple[int, int]:
    """The first sample and how many, with a margin for sprites that lean into view."""
    first, stop = max(int(eye) + lowest - 2, 0), min(int(eye) + highest + 2, cells - 1) + 1
    return first * DETAIL, (stop - first) * DETAIL


@helper
def _frame_the_view(lightmap: Record, grid: Grid, eye: Eye, strips: Records, ambient: int) -> None:
    west = east = north = south = 0
    for number in range(len(strips)):
        dx, dy = _wall_points(eye, strips[number], number * LANES)
        xs, ys = ints(clamp(dx, 1 - REACH, REACH - 1)), ints(clamp(dy, 1 - REACH, REACH - 1))
        west, east = min(west, least(xs)), max(east, greatest(xs))
        north, south = min(north, least(ys)), max(south, greatest(ys))
    lightmap.left, lightmap.columns = _span(eye.x, west, east, grid.shapes.shape[1])
    lightmap.top, lightmap.rows = _span(eye.y, north, south, grid.shapes.shape[0])
    for at in range(0, lightmap.columns * lightmap.rows, LANES):
        store(lightmap.samples, at, ambient)


@helper
def _flicker(seconds: float, x: int, y: int) -> float:
    phase = x * 2.4 + y * 5.3  # so that no two neighbors keep time
    return 0.88 + 0.07 * math.sin(9.0 * seconds + phase) + 0.05 * math.sin(23.0 * seconds - phase)


@helper
def _lamp_in_cell(grid: Grid, eye: Eye, lamps: _Lamps, x: int, y: int) -> Lamp:
    fixture, shape = lamps.fixtures[lamps.cells[y, x]], grid.shapes[y, x]
    distance = math.sqrt((x + 0.5 - eye.x) ** 2 + (y + 0.5 - eye.y) ** 2)
    strength = _STRENGTH * min((_FARTHEST_LAMP - distance) / _FADING, 1.0)
    if fixture.is_prop and shape == EMPTY:
        strength = 0.0
    elif fixture.flickers:
        strength *= _flicker(lamps.moments[0].seconds, x, y)
    place = (x + 0.5) * DETAIL, (y + 0.5) * DETAIL, fixture.radius * DETAIL
    return Lamp(place[0], place[1], place[2], signed(fixture.color), strength, shape == BLOCK)


@helper
def _flash(grid: Grid, row: NDArray[np.float64]) -> Lamp:
    """Dark if it lies outside the grid, or is not a number."""
    (rows, columns), x, y, color, radius = grid.shapes.shape, row[0], row[1], row[2], row[3]
    if not (1 <= x < columns - 1 and 1 <= y < rows - 1 and 0 <= color <= WHITE and radius >= 0.25):
        return Lamp(0.0, 0.0, 0.0, 0, 0.0, False)
    radius = min(radius, LIGHT_RADIUS)
    return Lamp(x * DETAIL, y * DETAIL, radius * DETAIL, int(color), _STRENGTH, False)


@helper
def _list_lamps(lamps: _Lamps, eye: Eye, lightmap: Record) -> int:
    """The cells with a lamp that may reach the lightmap, in growing squares around the eye."""
    (rows, columns), eye_x, eye_y, count = lamps.cells.shape, int(eye.x), int(eye.y), 0
    left, top = lightmap.left // DETAIL - lamps.widest, lightmap.top // DETAIL - lamps.widest
    right = min(left + lightmap.columns // DETAIL + 2 * lamps.widest, columns)
    bottom = min(top + lightmap.rows // DETAIL + 2 * lamps.widest, rows)
    left, top = max(left, 0), max(top, 0)
    farthest = max(eye_x - left, right - eye_x, eye_y - top, bottom - eye_y)
    for ring in range(min(farthest + 1, _FARTHEST_LAMP)):
        for y in range(max(eye_y - ring, top), min(eye_y + ring + 1, bottom)):
            x, step = eye_x - ring, 1 if abs(y - eye_y) == ring else 2 * ring
            while x <= eye_x + ring:
                if left <= x < right and lamps.cells[y, x] and count < len(lightmap.lamps):
                    lightmap.lamps[count], count = y * columns + x, count + 1
                x += step
    return count


@helper
def _add_lamps(grid: Grid, eye: Eye, lamps: _Lamps, lightmap: Record, rows: Rows) -> None:
    """The flashes first, and then the nearest."""
    flashes, columns, work = lamps.moments[0].flashes, grid.shapes.shape[1], 0
    for number in range(flashes + _list_lamps(lamps, eye, lightmap)):
        if number < flashes:
            lamp = _flash(grid, lamps.flashes[number])
        else:
            cell = lightmap.lamps[number - flashes]
            lamp = _lamp_in_cell(grid, eye, lamps, cell % columns, cell // columns)
        if lamp.strength > 0.0 and work < (_MAX_WORK // 2 if number < flashes else _MAX_WORK):
            work += add_lamp(grid, lamp, lightmap, rows)


@helper
def _is_pinched(grid: Grid, lamps: _Lamps, y: int, upper_x: int, lower_x: int) -> bool:
    """Whether walls part the cell (upper_x, y - 1) from (lower_x, y), and both can hold light."""
    if grid.shapes[y - 1, lower_x] != BLOCK or grid.shapes[y, upper_x] != BLOCK:
        return False
    upper_holds_light = grid.shapes[y - 1, upper_x] != BLOCK or lamps.cells[y - 1, upper_x] != 0
    lower_holds_light = grid.shapes[y, lower_x] != BLOCK or lamps.cells[y, lower_x] != 0
    return bool(upper_holds_light and lower_holds_light)


@helper
def _seal_corners(grid: Grid, eye: Eye, lamps: _Lamps, lightmap: Record, ambient: int) -> None:
    """Keep light from showing through the point where two walls touch diagonally.

    Both sides read the four samples around that point. These become what they would be in a solid
    corner: the walls take the light of the eye's side, and the far sample has only the ambient.
    """
    left, top, samples = lightmap.left // DETAIL, lightmap.top // DETAIL, lightmap.samples
    for y in range(top + 1, top + lightmap.rows // DETAIL):
        for x in range(left + 1, left + lightmap.columns // DETAIL):
            # These are the samples just east of the cell's north-west corner.
            below = ((y - top) * lightmap.columns + x - left) * DETAIL
            above = below - lightmap.columns
            for diagonal in range(2):
                if _is_pinched(grid, lamps, y, x - 1 + diagonal, x - diagonal):
                    sees_upper = (eye.x - x) * (2 * diagonal - 1) > eye.y - y
                    upper, lower = above - 1 + diagonal, below - diagonal
                    near, far = (upper, lower) if sees_upper else (lower, upper)
                    samples[above - diagonal] = samples[below - 1 + diagonal] = samples[near]
                    samples[far] = ambient


@helper
def _light_walls(lightmap: Record, eye: Eye, hits: Record, strips: Records) -> None:
    """By the samples just in front of each face."""
    eye_x, eye_y = place_in(lightmap, eye.x, eye.y)
    for number in range(len(strips)):
        strip, face = strips[number], load(hits.face, number * LANES)
        dx, dy = _wall_points(eye, strip, number * LANES)
        back = 0.5 - floats(face & 1)  # looking south or east, the front is north or west
        xs = dx * DETAIL + eye_x + where(face >= WEST, back, 0.0)
        ys = dy * DETAIL + eye_y + where(face >= WEST, 0.0, back)
        store(strip.light, 0, multiply_colors(load(strip.light, 0), light_in(lightmap, xs, ys)))


@kernel
def _shine(
    grid: Grid,
    canvas: Canvas,
    lamps: _Lamps,
    ambient: int,
    lightmaps: Annotated[Records, LIGHTMAP],
    rows: Rows,
) -> int:
    """Fill the lightmap, tint the walls and sprites by it, and return the light at the eye."""
    shot, lightmap = canvas.shots[0], lightmaps[0]
    eye = eye_of(shot)
    _frame_the_view(lightmap, grid, eye, canvas.strips, ambient)
    _add_lamps(grid, eye, lamps, lightmap, rows)
    _seal_corners(grid, eye, lamps, lightmap, ambient)
    _light_walls(lightmap, eye, canvas.hits[0], canvas.strips)
    for number in range(shot.billboards):
        board = canvas.billboards[number]
        light = multiply_colors(_light_at(lightmap, board.x, board.y), board.light)
        board.light = lane(mix_colors(light, _AS_IT_IS, gray(floats(board.glow))), 0)
    return lane(shaded(ints(WHITE), _light_at(lightmap, eye.x, eye.y), True), 0)


@helper
def _light_at(lightmap: Record, x: float, y: float) -> Lanes:
    across, down = place_in(lightmap, x, y)
    return light_in(lightmap, floats(across), floats(down))
