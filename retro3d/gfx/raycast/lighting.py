"""The lighting pass: fill the lightmap from nearby lamps, and tint walls and sprites by it."""

import math
from collections.abc import Callable, Sequence
from typing import Annotated, NamedTuple

import numpy as np

from retro3d.errors import check_range
from retro3d.gfx.color import WHITE, gray
from retro3d.gfx.raycast.buffers import Buffers
from retro3d.gfx.raycast.camera import GridCamera, load_camera, ray_direction
from retro3d.gfx.raycast.cells import BLOCK, EMPTY, WEST, Cells, check_layer
from retro3d.gfx.raycast.lightmap import (
    LIGHTMAP,
    MAX_DISTANCE,
    SAMPLES_PER_CELL,
    SCRATCH_SHAPE,
    Emitter,
    Scratch,
    add_lamp,
    sample_lightmap,
    to_samples,
)
from retro3d.kernels.binding import bind
from retro3d.kernels.jit import helper, kernel, signed
from retro3d.kernels.records import Record, Records, record_type
from retro3d.kernels.signatures import Array1D, Array2D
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

_MAX_LAMP_DISTANCE = MAX_DISTANCE - int(LIGHT_RADIUS)
_FADE_CELLS = 8.0  # a lamp fades out over this distance, so that it doesn't pop
_SAMPLE_BUDGET = 150_000  # for each frame; once it is spent, farther lamps stay dark
MAX_FLASHES = 128
_INTENSITY = 0.62  # one white lamp makes the floor under it a quarter brighter than its texture
NEUTRAL_LIGHT = 0x808080
DEFAULT_AMBIENT = 0x606068  # for a map that has lamps
NO_FLASHES = np.zeros((0, 4))
_LAMP_TYPE = record_type(color=np.int32, radius=float, flickers=bool, is_prop=bool)
_STATE = record_type(seconds=float, flash_count=np.int64)


class LampType(NamedTuple):
    """A LampType describes the lamps that stand in the middle of some cells."""

    color: int
    radius: float
    flickers: bool = False
    is_prop: bool = False  # if so, it goes out when its cell is emptied


class _Lamps(NamedTuple):
    """_Lamps holds the arrays of a `Lighting`, in the form that a kernel can take."""

    cells: Array2D[np.uint8]
    types: Annotated[Records, _LAMP_TYPE]
    max_radius: int
    flashes: Array2D[np.float64]
    states: Annotated[Records, _STATE]  # one record


class Lighting:
    """Lighting holds a grid's ambient light, its fixed lamps and the current frame's flashes."""

    def __init__(self, ambient: int, types: Sequence[LampType], cells: Array2D[np.uint8]) -> None:
        """`cells` has the grid's shape. It holds 0 for no lamp, 1 for the first type, and so on."""
        check_layer("the lamps' cells", cells, np.shape(cells))
        self.cells = cells
        self.lightmap = np.zeros(1, LIGHTMAP)
        self._ambient = (int(ambient) & 0xFEFEFE) >> 1  # halved, as the lightmap stores light
        self._scratch = np.zeros(SCRATCH_SHAPE, np.float32)
        table = np.zeros(256, _LAMP_TYPE)
        for index, (color, radius, *flags) in enumerate(types, 1):
            check_range("a lamp's radius", radius, 0, LIGHT_RADIUS)
            table[index] = (color & WHITE, radius, *flags)
        max_radius = math.ceil(table["radius"].max())
        flashes = np.zeros((MAX_FLASHES, 4))
        self._lamps = _Lamps(cells, table, max_radius, flashes, np.zeros(1, _STATE))

    def begin_frame(self, seconds: float, flashes: Array2D[np.float64] = NO_FLASHES) -> None:
        """Set the time and the flashes, which are moving lamps: rows of x, y, color and radius."""
        if count := min(len(flashes), MAX_FLASHES):
            self._lamps.flashes[:count] = flashes[:count]
        self._lamps.states[0] = check_range("seconds", seconds, -1e12, 1e12), count

    def bind_pass(self, grid: Cells, buffers: Buffers) -> Callable[[int], int]:
        """Return the lighting pass as a function that takes only `reach`."""
        fixed = grid, buffers, self._lamps, self._ambient, self.lightmap, self._scratch
        return bind(_light, *fixed, then=(0,))


@kernel
def _light(
    grid: Cells,
    buffers: Buffers,
    lamps: _Lamps,
    ambient: int,
    lightmaps: Annotated[Records, LIGHTMAP],
    scratch: Scratch,
    reach: int,
) -> int:
    """Fill the lightmap, tint walls and billboards by it, and return the light at the camera.

    The lightmap covers the rays, and `reach` cells on every side of the camera.
    """
    state, lightmap = buffers.states[0], lightmaps[0]
    camera = load_camera(state)
    _reset_lightmap(lightmap, grid, camera, buffers.strips, ambient, reach)
    _add_lamps(grid, camera, lamps, lightmap, scratch)
    _seal_corners(grid, camera, lamps, lightmap, ambient)
    _light_walls(lightmap, camera, buffers.hits[0], buffers.strips)
    for index in range(state.billboard_count):
        board = buffers.billboards[index]
        light = multiply_colors(_light_at(lightmap, board.x, board.y), board.light)
        board.light = lane(mix_colors(light, NEUTRAL_LIGHT, gray(floats(board.glow))), 0)
    return lane(_light_at(lightmap, camera.x, camera.y), 0)


@helper
def _light_at(lightmap: Record, x: float, y: float) -> Lanes:
    sample_x, sample_y = to_samples(lightmap, x, y)
    return sample_lightmap(lightmap, floats(sample_x), floats(sample_y))


@helper
def _hit_offsets(camera: GridCamera, strip: Record, x: int) -> tuple[Lanes, Lanes]:
    """Return the offsets in cells from the camera to the walls of the strip at column x."""
    ray_x, ray_y = ray_direction(camera, floats(ramp() + x))
    depth = load(strip.depth, 0)
    return ray_x * depth, ray_y * depth


@helper
def _reset_lightmap(
    lightmap: Record, grid: Cells, camera: GridCamera, strips: Records, ambient: int, reach: int
) -> None:
    """Fit the lightmap to the bounding box of the rays, and clear it to the ambient light."""
    limit = MAX_DISTANCE - 1
    east = south = min(reach, limit)
    west = north = -east
    for index in range(len(strips)):
        dx, dy = _hit_offsets(camera, strips[index], index * LANES)
        xs, ys = ints(clamp(dx, -limit, limit)), ints(clamp(dy, -limit, limit))
        west, east = min(west, least(xs)), max(east, greatest(xs))
        north, south = min(north, least(ys)), max(south, greatest(ys))
    lightmap.left, lightmap.columns = _sample_range(camera.x, west, east, grid.shapes.shape[1])
    lightmap.top, lightmap.rows = _sample_range(camera.y, north, south, grid.shapes.shape[0])
    for offset in range(0, lightmap.columns * lightmap.rows, LANES):
        store(lightmap.samples, offset, ambient)


@helper
def _sample_range(origin: float, low: int, high: int, cells: int) -> tuple[int, int]:
    """Return one axis's first sample and count, with a margin for sprites partly in view."""
    first, stop = max(int(origin) + low - 2, 0), min(int(origin) + high + 2, cells - 1) + 1
    return first * SAMPLES_PER_CELL, (stop - first) * SAMPLES_PER_CELL


@helper
def _add_lamps(
    grid: Cells, camera: GridCamera, lamps: _Lamps, lightmap: Record, scratch: Scratch
) -> None:
    """Add the flashes, which get up to half of the budget, and then the lamps from near to far."""
    flash_count = lamps.states[0].flash_count
    columns = grid.shapes.shape[1]
    spent = 0
    for index in range(flash_count + _list_lamps(lamps, camera, lightmap)):
        if index < flash_count:
            lamp = _flash_lamp(grid, lamps.flashes[index])
        else:
            cell = lightmap.lamps[index - flash_count]
            lamp = _cell_lamp(grid, camera, lamps, cell % columns, cell // columns)
        budget = _SAMPLE_BUDGET // 2 if index < flash_count else _SAMPLE_BUDGET
        if lamp.intensity > 0.0 and spent < budget:
            spent += add_lamp(grid, lamp, lightmap, scratch)


@helper
def _list_lamps(lamps: _Lamps, camera: GridCamera, lightmap: Record) -> int:
    """List the cells whose lamps may reach the lightmap, nearest first, and return their count."""
    # Grow the lightmap's rectangle by the largest radius, and clip it to the grid.
    rows, columns = lamps.cells.shape
    left = lightmap.left // SAMPLES_PER_CELL - lamps.max_radius
    top = lightmap.top // SAMPLES_PER_CELL - lamps.max_radius
    right = min(left + lightmap.columns // SAMPLES_PER_CELL + 2 * lamps.max_radius, columns)
    bottom = min(top + lightmap.rows // SAMPLES_PER_CELL + 2 * lamps.max_radius, rows)
    left, top = max(left, 0), max(top, 0)

    # Search it in square rings around the camera, so that the list needs no sorting.
    center_x, center_y = int(camera.x), int(camera.y)
    last_ring = max(center_x - left, right - center_x, center_y - top, bottom - center_y)
    count = 0
    for ring in range(min(last_ring + 1, _MAX_LAMP_DISTANCE)):
        for y in range(max(center_y - ring, top), min(center_y + ring + 1, bottom)):
            x = center_x - ring
            step = 1 if abs(y - center_y) == ring else 2 * ring  # inner rows have only two ends
            while x <= center_x + ring:
                if left <= x < right and lamps.cells[y, x] and count < len(lightmap.lamps):
                    lightmap.lamps[count] = y * columns + x
                    count += 1
                x += step
    return count


@helper
def _cell_lamp(grid: Cells, camera: GridCamera, lamps: _Lamps, x: int, y: int) -> Emitter:
    """Return the lamp in a cell, faded by its distance from the camera."""
    kind, shape = lamps.types[lamps.cells[y, x]], grid.shapes[y, x]
    distance = math.sqrt((x + 0.5 - camera.x) ** 2 + (y + 0.5 - camera.y) ** 2)
    intensity = _INTENSITY * min((_MAX_LAMP_DISTANCE - distance) / _FADE_CELLS, 1.0)
    if kind.is_prop and shape == EMPTY:
        intensity = 0.0
    elif kind.flickers:
        t = lamps.states[0].seconds
        phase = x * 2.4 + y * 5.3  # so that neighbors don't flicker in step
        intensity *= 0.88 + 0.07 * math.sin(9.0 * t + phase) + 0.05 * math.sin(23.0 * t - phase)
    lamp_x, lamp_y = (x + 0.5) * SAMPLES_PER_CELL, (y + 0.5) * SAMPLES_PER_CELL
    radius = kind.radius * SAMPLES_PER_CELL
    return Emitter(lamp_x, lamp_y, radius, signed(kind.color), intensity, shape == BLOCK)


@helper
def _flash_lamp(grid: Cells, flash: Array1D[np.float64]) -> Emitter:
    """Return a flash as a lamp. It is dark if it lies outside the grid or holds a NaN."""
    rows, columns = grid.shapes.shape
    x, y, color, radius = flash[0], flash[1], flash[2], flash[3]
    if not (1 <= x < columns - 1 and 1 <= y < rows - 1 and 0 <= color <= WHITE and radius >= 0.25):
        return Emitter(0.0, 0.0, 0.0, 0, 0.0, False)
    radius = min(radius, LIGHT_RADIUS) * SAMPLES_PER_CELL
    return Emitter(
        x * SAMPLES_PER_CELL, y * SAMPLES_PER_CELL, radius, int(color), _INTENSITY, False
    )


@helper
def _seal_corners(
    grid: Cells, camera: GridCamera, lamps: _Lamps, lightmap: Record, ambient: int
) -> None:
    """Stop light from leaking through the points where two walls touch diagonally.

    Bilinear filtering reads the four samples around such a point from both sides. So the two in
    the walls copy the one on the camera's side, and the one on the far side becomes ambient.
    """
    samples = lightmap.samples
    left, top = lightmap.left // SAMPLES_PER_CELL, lightmap.top // SAMPLES_PER_CELL
    for y in range(top + 1, top + lightmap.rows // SAMPLES_PER_CELL):
        for x in range(left + 1, left + lightmap.columns // SAMPLES_PER_CELL):
            # These two samples are just east of the cell's north-west corner.
            below = ((y - top) * lightmap.columns + x - left) * SAMPLES_PER_CELL
            above = below - lightmap.columns
            for diagonal in range(2):  # 0 runs from north-west to south-east, and 1 crosses it
                if _can_leak(grid, lamps, y, x - 1 + diagonal, x - diagonal):
                    sees_upper = (camera.x - x) * (2 * diagonal - 1) > camera.y - y
                    upper, lower = above - 1 + diagonal, below - diagonal
                    near, far = (upper, lower) if sees_upper else (lower, upper)
                    samples[above - diagonal] = samples[below - 1 + diagonal] = samples[near]
                    samples[far] = ambient


@helper
def _can_leak(grid: Cells, lamps: _Lamps, y: int, upper_x: int, lower_x: int) -> bool:
    """Return whether walls separate (upper_x, y - 1) from (lower_x, y), and both may be lit."""
    if grid.shapes[y - 1, lower_x] != BLOCK or grid.shapes[y, upper_x] != BLOCK:
        return False
    upper_may_be_lit = grid.shapes[y - 1, upper_x] != BLOCK or lamps.cells[y - 1, upper_x] != 0
    lower_may_be_lit = grid.shapes[y, lower_x] != BLOCK or lamps.cells[y, lower_x] != 0
    return bool(upper_may_be_lit and lower_may_be_lit)


@helper
def _light_walls(lightmap: Record, camera: GridCamera, hits: Record, strips: Records) -> None:
    """Multiply each wall column's light by the lightmap, half a sample in front of its face."""
    camera_x, camera_y = to_samples(lightmap, camera.x, camera.y)
    for index in range(len(strips)):
        strip = strips[index]
        face = load(hits.face, index * LANES)
        dx, dy = _hit_offsets(camera, strip, index * LANES)
        normal = 0.5 - floats(face & 1)  # SOUTH and EAST are odd, and their normals are negative
        xs = dx * SAMPLES_PER_CELL + camera_x + where(face >= WEST, normal, 0.0)
        ys = dy * SAMPLES_PER_CELL + camera_y + where(face >= WEST, 0.0, normal)
        light = sample_lightmap(lightmap, xs, ys)
        store(strip.light, 0, multiply_colors(load(strip.light, 0), light))
