"""Draw a grid from any camera, by casting a ray for each pixel.

The rest of this package casts one ray for each column. That needs upright walls to be upright on
screen, which holds only for a level camera. This file makes no such assumption, and shades by the
same rules, so the image does not jump when the camera starts to tilt.

Here y is up, and a map's rows run along z. Eight rays are traced at once.
"""

import math
from typing import NamedTuple

import numpy as np

from retro3d.geometry.camera import Camera
from retro3d.geometry.vector import Vector
from retro3d.gfx.color import gray
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.gfx.raycast.cells import (
    BLOCK,
    EAST,
    NORTH,
    PANEL_ALONG_X,
    PANEL_ALONG_Y,
    RING,
    SOUTH,
    WEST,
    WIDE_OPEN,
    Cells,
)
from retro3d.gfx.raycast.lightmap import (
    MAX_DISTANCE,
    SAMPLES_PER_CELL,
    apply_light,
    sample_lightmap,
    to_samples,
)
from retro3d.gfx.raycast.raycaster import Raycaster
from retro3d.gfx.raycast.shading import (
    MIRRORED,
    SIDE_LIGHT,
    SKY,
    TILED,
    PaintTables,
    distance_light,
    mip_level,
    wall_anisotropy,
)
from retro3d.gfx.raycast.sky import SKY_HEIGHT, Panorama, repeats
from retro3d.gfx.sky import view_rays
from retro3d.gfx.texture import HEIGHT, MIP_LEVELS, START, WIDTH
from retro3d.kernels.jit import helper
from retro3d.kernels.signatures import Array2D
from retro3d.kernels.simd import (
    LANES,
    Lanes,
    absolute,
    any_set,
    clamp,
    floats,
    gather,
    ints,
    lane,
    maximum,
    minimum,
    multiply_colors,
    ramp,
    round_down,
    square_root,
    store,
    where,
)
from retro3d.kernels.threads import parallel_for, parallel_job

#: These follow the four faces of a wall. A CAP is a wall's top or underside.
_CAP, _FLOOR, _CEILING, _NOTHING = range(4, 8)
_MIN_DEPTH, _MAX_DEPTH = 1e-6, 1e7
_PIXELS_PER_MICROSECOND = 70


class _View(NamedTuple):
    """A _View is a camera. Positions count from its cell, since float32 is too coarse otherwise."""

    column: int
    row: int
    origin: Vector  # the camera's position in that cell
    corner: Vector  # The ray through pixel (x, y) is corner + x * ddx + y * ddy.
    ddx: Vector
    ddy: Vector
    pixel_size: float  # at depth 1
    is_among_walls: bool  # whether it is inside the map, between floor and ceiling


class _Scene(NamedTuple):
    """A _Scene holds the map and its materials."""

    cells: Cells
    faces: Array2D[np.int32]  # see CastTables
    tables: PaintTables
    sky: Panorama
    sky_repeats: int


class _Rays(NamedTuple):
    """_Rays holds the directions of eight rays, which end at depth 1."""

    x: Lanes
    y: Lanes
    z: Lanes


class _Hits(NamedTuple):
    """_Hits holds what eight rays meet."""

    depth: Lanes
    face: Lanes
    cell: Lanes  # the index of the cell in which the ray ends


class _Probes(NamedTuple):
    """_Probes holds what eight rays meet that are eight pixels apart."""

    hits: _Hits  # with the distance to each face's plane in place of its depth
    ends: Lanes  # a number that is equal for rays that end alike


def draw_per_pixel(
    frame: Framebuffer, raycaster: Raycaster, position: Vector, camera: Camera
) -> None:
    """Fill every pixel and depth. `position` is the camera's, in the arrays' coordinates."""
    x, y, z = position
    raycaster.light_around(x, z, MAX_DISTANCE)
    rays = view_rays(frame, camera)
    rows, columns = raycaster.cells.shapes.shape
    is_among_walls = RING < x < columns - RING and 0 < y < 1 and RING < z < rows - RING
    origin = Vector(x % 1, y, z % 1)
    view = _View(math.floor(x), math.floor(z), origin, *rays, rays.ddx.length(), is_among_walls)
    sky = raycaster.materials.sky or Panorama(0, 1, 1, 1)
    faces, tables = raycaster.cast_tables.faces, raycaster.paint_tables
    scene = _Scene(raycaster.cells, faces, tables, sky, repeats(sky))
    frame._replace_all(None)
    cost = frame.width * frame.height / _PIXELS_PER_MICROSECOND
    parallel_for(_draw, frame.height, cost, frame.pixels, frame.depth, scene, view, finely=True)


@parallel_job
def _draw(
    pixels: Array2D[np.uint32],
    inv_depth: Array2D[np.float32],
    scene: _Scene,
    view: _View,
    first_row: int,
    stop_row: int,
) -> None:
    width = pixels.shape[1]
    probes = _Probes(_Hits(floats(0), ints(0), ints(0)), ints(0))
    for y in range(first_row, stop_row):
        for x in range(0, width, LANES):
            # Trace one ray for every eight pixels first. Two that agree settle all those between.
            n = x // LANES % (LANES - 1)
            if n == 0:
                probes = _probe(scene.cells, view, x, y)
            rays = _rays_through(view, floats(ramp() + x), y)
            if lane(probes.ends, n) == lane(probes.ends, n + 1):
                hits = _hits_beside(probes, n, rays)
            else:
                hits, _ = _traverse(scene.cells, view, rays)
            hits = _add_planes(hits, view, rays, scene.tables)
            # Shade what was hit, and show the sky elsewhere.
            is_hit = hits.face != _NOTHING
            colors = ints(0)
            if any_set(is_hit):
                colors = where(is_hit, _shade(scene, view, rays, hits), 0)
            if scene.tables.ceiling_kind == SKY and any_set(hits.face == _NOTHING):
                colors = where(is_hit, colors, _sample_sky(scene, rays))
            store(pixels, y * width + x, colors, width - x)
            store(inv_depth, y * width + x, where(is_hit, 1.0 / hits.depth, 0.0), width - x)


@helper
def _probe(cells: Cells, view: _View, x: int, y: int) -> _Probes:
    """Trace every eighth pixel from x on.

    No cell fits between two rays that end on one face, or in one cell's floor or ceiling. That
    holds only below the walls' tops and inside the map, so elsewhere no two probes agree.
    """
    rays = _rays_through(view, floats(ramp() * LANES + x), y)
    (depth, face, cell), passed_door = _traverse(cells, view, rays)
    ends = (cell << 4) | (face << 1) | where((face == _NOTHING) & (rays.y < 0.0), 1, 0)
    ends = where(passed_door > 0, -1 - ramp(), ends)  # A door seen edge-on does fit between.
    distance = depth * where(_is_x_face(face), rays.x, rays.z)
    return _Probes(_Hits(distance, face, cell), ends if view.is_among_walls else ramp())


@helper
def _hits_beside(probes: _Probes, n: int, rays: _Rays) -> _Hits:
    """Return where rays meet the plane that the nth probe hit."""
    distance, face, cell = probes.hits
    faces = ints(lane(face, n))
    depth = lane(distance, n) / where(_is_x_face(faces), rays.x, rays.z)
    return _Hits(where(faces == _NOTHING, _MAX_DEPTH, depth), faces, ints(lane(cell, n)))


@helper
def _is_x_face(faces: Lanes) -> Lanes:
    return (faces == WEST) | (faces == EAST)


@helper
def _rays_through(view: _View, xs: Lanes, y: int) -> _Rays:
    return _Rays(
        _nonzero(xs * view.ddx.x + (view.corner.x + y * view.ddy.x)),
        _nonzero(xs * view.ddx.y + (view.corner.y + y * view.ddy.y)),
        _nonzero(xs * view.ddx.z + (view.corner.z + y * view.ddy.z)),
    )


@helper
def _nonzero(values: Lanes) -> Lanes:
    """Nudge a ray that is parallel to an axis, so that dividing by it gives a finite depth."""
    return where(absolute(values) < 1e-9, 1e-9, values)


@helper
def _slab(low: int, high: int, origin: float, inv_ray: Lanes) -> tuple[Lanes, Lanes]:
    """Return the depths at which rays enter and leave a range of one axis."""
    first, second = (floats(low) - origin) * inv_ray, (floats(high) - origin) * inv_ray
    return minimum(first, second), maximum(first, second)


@helper
def _cell_index(cells: Cells, view: _View, x: Lanes, z: Lanes) -> Lanes:
    """Return the index of the cell whose corner is at (x, z), or of the nearest one in the ring."""
    rows, columns = cells.shapes.shape
    column = ints(clamp(x + view.column, 0, columns - 1))
    return ints(clamp(z + view.row, 0, rows - 1)) * columns + column


@helper
def _traverse(cells: Cells, view: _View, rays: _Rays) -> tuple[_Hits, Lanes]:
    """Return the first wall or door on each ray, by DDA, and 1 where it passed beside a door.

    The ring does not count as a wall.
    """
    # Clip the rays to the box that holds all the walls. The camera may be outside it.
    origin = view.origin
    inv_x, inv_z = 1.0 / rays.x, 1.0 / rays.z
    west, east = RING - view.column, cells.shapes.shape[1] - RING - view.column
    north, south = RING - view.row, cells.shapes.shape[0] - RING - view.row
    enter_x, leave_x = _slab(west, east, origin.x, inv_x)
    enter_y, leave_y = _slab(0, 1, origin.y, 1.0 / rays.y)
    enter_z, leave_z = _slab(north, south, origin.z, inv_z)
    enter = maximum(maximum(enter_x, enter_y), enter_z)
    leave = minimum(minimum(leave_x, leave_y), leave_z)

    # Find the first cell, and the face that the ray enters it by.
    depth = maximum(enter, 0.0)
    x = clamp(round_down(rays.x * depth + origin.x), west, east - 1)
    z = clamp(round_down(rays.z * depth + origin.z), north, south - 1)
    face_x, face_z = where(rays.x > 0.0, EAST, WEST), where(rays.z > 0.0, SOUTH, NORTH)
    face = where(enter == enter_y, _CAP, where(enter == enter_x, face_x, face_z))
    step_x, step_z = where(rays.x > 0.0, 1.0, -1.0), where(rays.z > 0.0, 1.0, -1.0)

    hits = _Hits(floats(_MAX_DEPTH), ints(_NOTHING), ints(0))
    is_active, passed_door = depth < leave, ints(0)
    while any_set(is_active):
        # Test what is in the cell. A camera inside a block sees out of it.
        cell = _cell_index(cells, view, x, z)
        hits = _Hits(hits.depth, hits.face, where(is_active, cell, hits.cell))
        shape = gather(cells.shapes, cell)
        is_block = is_active & (shape == BLOCK) & (depth > 0.0)
        hits = _merge(is_block, _Hits(depth, face, cell), hits)
        is_door = is_active & ((shape == PANEL_ALONG_X) | (shape == PANEL_ALONG_Y))
        if any_set(is_door):
            along_x = shape == PANEL_ALONG_X
            to_door, along = _meet_panel(along_x, origin.x - x, origin.z - z, rays)
            is_shut = (along >= _opening(cells, cell)) & (along < 1.0)
            is_hit = is_door & is_shut & (to_door > depth) & (to_door < leave)
            passed_door |= where(is_hit, 0, where(is_door, 1, 0))
            hits = _merge(is_hit, _Hits(to_door, where(along_x, face_z, face_x), cell), hits)

        # Cross the nearer grid line into the next cell.
        next_x = (x + maximum(step_x, 0.0) - origin.x) * inv_x
        next_z = (z + maximum(step_z, 0.0) - origin.z) * inv_z
        crosses_x = next_x < next_z
        x, z = where(crosses_x, x + step_x, x), where(crosses_x, z, z + step_z)
        face = where(crosses_x, face_x, face_z)
        depth = maximum(minimum(next_x, next_z), _MIN_DEPTH)
        is_active &= (hits.face == _NOTHING) & (depth < leave)
    return hits, passed_door


@helper
def _meet_panel(along_x: Lanes, x: Lanes, z: Lanes, rays: _Rays) -> tuple[Lanes, Lanes]:
    """Return the depth of a door's plane, and the position along it. Rays start at (x, z)."""
    depth = (0.5 - where(along_x, z, x)) / where(along_x, rays.z, rays.x)
    return depth, where(along_x, x + depth * rays.x, z + depth * rays.z)


@helper
def _opening(cells: Cells, cell: Lanes) -> Lanes:
    return floats(gather(cells.slides, cell)) * (1 / WIDE_OPEN)


@helper
def _merge(mask: Lanes, new: _Hits, old: _Hits) -> _Hits:
    depth = where(mask, new.depth, old.depth)
    return _Hits(depth, where(mask, new.face, old.face), where(mask, new.cell, old.cell))


@helper
def _add_planes(hits: _Hits, view: _View, rays: _Rays, tables: PaintTables) -> _Hits:
    """End the other rays at the floor or the ceiling. Both are endless, and seen from one side."""
    is_down = rays.y < 0.0
    depth = (where(is_down, 0.0, 1.0) - view.origin.y) / rays.y
    is_seen = (hits.face == _NOTHING) & (depth > 0.0)
    if tables.ceiling_kind == SKY:
        is_seen &= is_down
    plane = _Hits(clamp(depth, _MIN_DEPTH, _MAX_DEPTH), where(is_down, _FLOOR, _CEILING), hits.cell)
    return _merge(is_seen, plane, hits)


@helper
def _shade(scene: _Scene, view: _View, rays: _Rays, hits: _Hits) -> Lanes:
    """Return the lit color of each hit."""
    cells, tables, origin = scene.cells, scene.tables, view.origin
    x, z = rays.x * hits.depth + origin.x, rays.z * hits.depth + origin.z
    is_upright, is_x_face = hits.face < _CAP, _is_x_face(hits.face)

    # Map the floor and the ceiling. A grazing pixel covers much more of them ahead than sideways.
    texture = where(hits.face == _FLOOR, tables.floor, tables.ceiling)
    u, v = x - round_down(x), z - round_down(z)
    anisotropy = 0.7 + 0.15 / absolute(rays.y)
    if any_set(hits.face <= _CAP):
        # Map the walls. A door's texture slides with it.
        tile = gather(cells.tiles, hits.cell)
        wall = gather(scene.faces, tile * scene.faces.shape[1] + (hits.face & 3))
        texture = where(hits.face <= _CAP, wall & (MIRRORED - 1), texture)
        along = where(is_x_face, v, u) - _opening(cells, hits.cell)
        u = where(is_upright, where(wall >= MIRRORED, 1.0 - along, along), u)
        v = where(is_upright, (1.0 - origin.y) - rays.y * hits.depth, v)
        facing = where(is_x_face, rays.x, rays.z)
        anisotropy = where(is_upright, wall_anisotropy(facing), anisotropy)

    # Choose a mipmap. Tiled floors all have one size, so only their start differs.
    levels, mipmap = tables.levels, texture * MIP_LEVELS
    footprint = hits.depth * anisotropy * view.pixel_size
    level = mip_level(footprint * floats(gather(levels[HEIGHT], mipmap)))
    start = gather(levels[START], mipmap + level)
    if tables.floor_kind == TILED:
        tile = gather(cells.tiles, _cell_index(cells, view, round_down(x), round_down(z)))
        tile_start = gather(tables.floor_starts, level * tables.floor_starts.shape[1] + tile)
        start = where(hits.face == _FLOOR, tile_start, start)
    width, height = gather(levels[WIDTH], mipmap + level), gather(levels[HEIGHT], mipmap + level)
    colors = gather(tables.texels, start + _texel(u, width) * (height + 1) + _texel(v, height))

    # Sample the lightmap, half a sample in front of a wall, and shade by distance and direction.
    lightmap = tables.lightmaps[0]
    left, top = to_samples(lightmap, view.column, view.row)
    normal = where(is_upright, 0.5 - floats(hits.face & 1), 0.0)
    xs = x * SAMPLES_PER_CELL + left + where(is_x_face, normal, 0.0)
    zs = z * SAMPLES_PER_CELL + top + where(is_x_face, 0.0, normal)
    shade = distance_light(hits.depth, tables.light_falloff) * where(is_x_face, SIDE_LIGHT, 1.0)
    light = multiply_colors(gray(shade), sample_lightmap(lightmap, xs, zs))
    return apply_light(colors, light, True)


@helper
def _texel(fraction: Lanes, size: Lanes) -> Lanes:
    return ints(clamp(fraction * floats(size), 0.0, floats(size - 1)))


@helper
def _sample_sky(scene: _Scene, rays: _Rays) -> Lanes:
    """Return the panorama's color in each direction. It lies on a cylinder around the camera."""
    sky = scene.sky
    u = _turns(rays.x, rays.z) * scene.sky_repeats
    column = _texel(u - round_down(u), ints(sky.width))
    elevation = rays.y / square_root(rays.x * rays.x + rays.z * rays.z) * (sky.height / SKY_HEIGHT)
    row = ints(clamp(sky.stored_height - elevation, 0, sky.stored_height - 1))
    return gather(scene.tables.texels, column * (sky.stored_height + 1) + row, sky.start)


@helper
def _turns(x: Lanes, z: Lanes) -> Lanes:
    """Return atan2(z, x) in whole turns, to within a tenth of a degree."""
    # The tangent of the angle from the diagonal lies in -1..1, where a polynomial fits atan.
    t = (absolute(z) - absolute(x)) / (absolute(z) + absolute(x))
    turns = 0.125 + t * (0.995354 + t * t * (0.079331 * t * t - 0.288679)) * (1 / math.tau)
    turns = where(x < 0.0, 0.5 - turns, turns)
    return where(z < 0.0, 1.0 - turns, turns)
