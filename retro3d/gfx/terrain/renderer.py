"""The terrain renderer's entry points. A frame takes three steps:

1. `geometry` makes the triangles of the land and its props around the camera.
2. `fill_gbuffer` rasterizes them, which leaves a G-buffer word and a depth in each pixel.
3. `shade` turns those into colors. This is deferred shading: no hidden pixel is shaded, and
   shores, fields and snow lines are as fine as the pixels, however coarse the triangles are.
"""

import math
from typing import NamedTuple

import numpy as np

from retro3d.geometry.camera import Camera, Pose, focal_length
from retro3d.geometry.vector import Vector
from retro3d.geometry.vector_helpers import add_scaled
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.gfx.mesh.clusters import Geometry
from retro3d.gfx.mesh.draw import fill
from retro3d.gfx.sky import (
    SKY_ROW,
    Rays,
    Sky,
    SkyTarget,
    band_height,
    draw_sun,
    fill_sky_row,
    fog_row,
    view_rays,
)
from retro3d.gfx.terrain.clipmap import Clipmap, HeightField
from retro3d.gfx.terrain.cover import Cover, coarse
from retro3d.gfx.terrain.grid import TILE, Focus, Grids
from retro3d.gfx.terrain.ground import GroundShader, shade_ground
from retro3d.gfx.terrain.props import BATCH, Scatter, scatter_props
from retro3d.gfx.terrain.rings import (
    FACES_PER_TILE,
    VERTICES_PER_TILE,
    Frustum,
    Rings,
    Triangles,
    cull_tiles,
    triangulate_tiles,
)
from retro3d.gfx.terrain.sampling import spread_between, spread_own_row, take_samples
from retro3d.gfx.terrain.strips import SAMPLES, SCRATCH, STRIP_WIDTH, Closeup, GBuffer, Strip
from retro3d.gfx.terrain.water import MAX_WATER_DEPTH, WaterShader, add_water, shade_water
from retro3d.kernels.jit import helper
from retro3d.kernels.records import Record, Records
from retro3d.kernels.signatures import Array2D
from retro3d.kernels.simd import LANES
from retro3d.kernels.stack import local_record
from retro3d.kernels.threads import parallel_for, parallel_job, unchecked

_MAX_TILES, _BATCHES = 2048, 2
_MIN_SIDE, _MAX_SIDE = 2 * TILE, 16 * TILE
#: Under the first focal length there are no props. Past the second they are drawn no farther.
_MIN_PROP_FOCAL, _MAX_PROP_FOCAL = 24.0, 750.0
#: Each entry is a minimum frame height, then the columns and rows that share one shaded sample.
_RATES = (1000, (2, 3)), (540, (2, 2)), (300, (1, 2)), (0, (1, 1))
_SAMPLED_ROWS_PER_BAND = 16
_TILE_COST, _PROP_COST, _SAMPLE_COST, _PIXEL_COST = 0.7, 0.002, 0.007, 0.0006  # microseconds
_CLOSEUP_RADIUS = 300.0  # meters
_MIP_BIAS = 1.6  # a pixel's footprint on the ground is longer than it is wide, and would shimmer


class TerrainView(NamedTuple):
    camera: Camera
    distance: float  # the draw distance, in meters
    sun: Vector  # a unit vector towards the sun
    closeup: float = 0.0  # from 0 to 1, for a camera on the ground: how far finer shading reaches


class Props(NamedTuple):
    prop_types: Records  # records of PROP_TYPE
    cover: Cover
    clearings: Array2D[np.float64]  # (n, 3): the x, z and radius of circles with no props


class _Rate(NamedTuple):
    """A _Rate is the distance in pixels from one shaded sample to the next."""

    columns: int  # 1 or 2
    rows: int


class _Shaders(NamedTuple):
    ground: GroundShader
    water: WaterShader
    sky: Sky


def lod_focal_length(frame: Framebuffer, camera: Camera) -> float:
    """Return the focal length that sets the level of detail: the less of those across and down."""
    return focal_length(camera, frame.width) * min(frame.pixel_aspect, 1.0)


def cells_per_side(focal: float) -> int:
    """Return the size of a clipmap level: 16 at 16x9, 64 at 320x200 and 72 at 640x360."""
    return min(max(TILE * int(1.27 * focal**0.347), _MIN_SIDE), _MAX_SIDE)


class TerrainRenderer:
    """A TerrainRenderer caches the heights and shadows around one camera."""

    def __init__(self, field: HeightField) -> None:
        self._field = field
        self._clipmaps: dict[int, Clipmap] = {}
        self._tiles = np.zeros((3 * _MAX_TILES, 3), np.int64)
        self._sunlight = np.zeros(_MAX_TILES * VERTICES_PER_TILE, np.float32)
        self._batches = np.zeros(_BATCHES, BATCH)
        prop_capacity = self._batches["colors"].size
        self._vertices = np.zeros(3 * (len(self._sunlight) + prop_capacity), np.float32)
        self._colors = np.zeros(_MAX_TILES * FACES_PER_TILE + prop_capacity, np.uint32)
        self._faces = np.zeros(3 * len(self._colors), np.uint32)

    def geometry(
        self,
        frame: Framebuffer,
        view: TerrainView,
        props: Props | None = None,
        is_dry: bool = False,
    ) -> Geometry:
        """Return the triangles in view, which the next call overwrites.

        Their x and z are camera-relative. Land under deep water is left out, unless `is_dry`.
        """
        camera, distance, sun, closeup = view
        # Move the clipmap for this resolution to the camera.
        focal = lod_focal_length(frame, camera)
        side = cells_per_side(focal)
        if side not in self._clipmaps:
            self._clipmaps[side] = Clipmap(self._field, side)
        focus = self._clipmaps[side].follow(camera.position, distance, sun)
        self._closeup = _closeup(self._clipmaps[side].grids, focus, closeup)
        # Find the tiles and props in view.
        rings = Rings(self._clipmaps[side].grids, focus, sun, self._tiles, self._sunlight)
        frustum = _frustum(frame, camera, distance)
        sea = float(self._field.sea_level)
        min_height = -math.inf if is_dry or camera.position.y <= sea else sea - MAX_WATER_DEPTH
        tiles = min(cull_tiles.call(rings, frustum, min_height), _MAX_TILES)
        batches = self._scatter(props, rings, frustum, camera.position, focal)
        # Write the tiles' triangles, then the props', and then degenerate ones as padding.
        vertex, face = tiles * VERTICES_PER_TILE, tiles * FACES_PER_TILE
        out = self._allocate(
            vertex + sum(int(batch["vertex_count"]) for batch in batches),
            face + sum(int(batch["face_count"]) for batch in batches),
        )
        parallel_for(triangulate_tiles, tiles, tiles * _TILE_COST, rings, out)
        for batch in batches:
            vertex, face = _append_batch(out, vertex, face, batch)
        out.faces[:, face:] = 0
        return Geometry(out.vertices, out.faces, out.colors)

    def _scatter(
        self, props: Props | None, rings: Rings, frustum: Frustum, position: Vector, focal: float
    ) -> list[np.void]:
        """Return batches that hold the props in view."""
        if not props or focal < _MIN_PROP_FOCAL:
            return []
        focal = min(focal, _MAX_PROP_FOCAL)
        land = rings.grids, rings.focus, float(self._field.bottom), float(self._field.top)
        scatter = Scatter(*land, position, frustum, focal, rings.sun, props.cover, props.clearings)
        cost = focal**2 * _PROP_COST
        parallel_for(scatter_props, _BATCHES, cost, scatter, props.prop_types, self._batches)
        return list(self._batches)

    def _allocate(self, vertices: int, faces: int) -> Triangles:
        """Return views of the buffers for these counts, each rounded up to a multiple of LANES."""
        vertices, faces = -(-vertices // LANES) * LANES, -(-faces // LANES) * LANES
        return Triangles(
            self._vertices[: 3 * vertices].reshape(3, vertices),
            self._faces[: 3 * faces].reshape(3, faces),
            self._colors[:faces],
        )

    def shade(
        self,
        frame: Framebuffer,
        view: TerrainView,
        ground: GroundShader,
        water: WaterShader,
        sky: Sky,
    ) -> None:
        """Color what `fill_gbuffer` wrote, and add water, fog and sky. Draw anything else after."""
        camera, distance, sun, closeup = view
        x, y, z = camera.position
        period = ground.cover.meters_per_texel * 2**ground.cover.texture.bits
        position = Vector(x % period, y, z % period)
        pixels, depth, rays = frame.pixels, frame.depth, view_rays(frame, camera)
        sea = float(self._field.sea_level)
        footprint = _MIP_BIAS / lod_focal_length(frame, camera)
        gbuffer = GBuffer(
            pixels, depth, rays, position, sun, sea, footprint, distance, self._closeup
        )
        rate = _Rate(*next(rate for min_height, rate in _RATES if frame.height >= min_height))
        cost = (_SAMPLE_COST * (1 + closeup) / math.prod(rate) + _PIXEL_COST) * pixels.size
        bands = -(-frame.height // _band_rows(rate))
        sky_rows = band_height(frame.height // rate.rows)
        arguments = _Shaders(ground, water, sky), gbuffer, rate, sky_rows
        parallel_for(_shade, bands, cost, *arguments, finely=True)
        draw_sun(SkyTarget(pixels, depth, rays, distance), camera, sky)


def fill_gbuffer(frame: Framebuffer, geometry: Geometry, camera: Camera) -> None:
    """Rasterize triangles that have camera-relative x and z, and G-buffer words for colors."""
    fill(frame, geometry, camera, Pose(camera.position._replace(y=0.0)))


@helper
def _band_rows(rate: _Rate) -> int:
    """Return a band's height. Its first and last rows are sampled, so it needs no other band."""
    return (_SAMPLED_ROWS_PER_BAND - 1) * rate.rows + 1


@unchecked
@parallel_job
def _shade(
    shaders: _Shaders, gbuffer: GBuffer, rate: _Rate, sky_rows: int, first_band: int, stop_band: int
) -> None:
    """Go down each band, shading a row of samples and then spreading it over the pixels."""
    pixels, (height, width) = gbuffer.pixels, gbuffer.pixels.shape
    samples, above = local_record(SAMPLES), local_record(SAMPLES)
    scratch, sky_row = local_record(SCRATCH), local_record(SKY_ROW)
    corner, ddx, ddy = gbuffer.rays
    rays = Rays(corner, add_scaled(ddx, ddx, rate.columns - 1.0), ddy)
    count = -(-width // rate.columns)
    for band in range(first_band, stop_band):
        next_y = top = band * _band_rows(rate)  # `next_y` is the first row that has no colors yet.
        for n in range(_SAMPLED_ROWS_PER_BAND):
            if next_y >= height:
                break
            y = min(top + n * rate.rows, height - 1)
            if n % sky_rows == 0:  # This many rows of samples share one row of sky.
                middle = y + (min(sky_rows, _SAMPLED_ROWS_PER_BAND - n) - 1) * rate.rows / 2
                fill_sky_row(sky_row, count, rays, middle, shaders.sky, gbuffer.max_depth)
            # Finish the G-buffer down to row y, and shade that row's samples.
            for row in range(next_y, y + 1):
                add_water(gbuffer, row)
            take_samples(gbuffer, y, rate.columns, samples)
            _shade_samples(shaders, gbuffer, Strip(samples, rays, y, 0, count, scratch), sky_row)
            # Color the rows between it and the samples above, and then the row itself.
            for row in range(next_y, y):
                is_lower = y - row < row - (next_y - 1)
                near, far = (samples, above) if is_lower else (above, samples)
                spread_between(pixels[row], rate.columns, near, far)
            spread_own_row(pixels[y], rate.columns, samples)
            samples, above, next_y = above, samples, y + 1


@helper
def _shade_samples(shaders: _Shaders, gbuffer: GBuffer, row: Strip, sky_row: Record) -> None:
    """Color a whole row of samples, strip by strip."""
    samples, count = row.samples, row.right
    for left in range(0, count, STRIP_WIDTH):
        strip = Strip(samples, row.rays, row.y, left, min(left + STRIP_WIDTH, count), row.scratch)
        shade_ground(shaders.ground, gbuffer, strip)
        shade_water(shaders.water, coarse(shaders.ground.cover.detail), gbuffer, strip)
    fog_row(samples.colors[:count], samples.inv_depth[:count], sky_row)
    # A pixel past the last sample has that one on both sides.
    samples.words[count] = samples.words[count - 1]
    samples.colors[count] = samples.colors[count - 1]


def _append_batch(out: Triangles, vertex: int, face: int, batch: np.void) -> tuple[int, int]:
    """Copy a batch in at the given indices, and return the indices that follow it."""
    vertices, faces = int(batch["vertex_count"]), int(batch["face_count"])
    out.vertices[:, vertex : vertex + vertices] = batch["vertices"][:, :vertices]
    np.add(batch["faces"][:, :faces], vertex, out=out.faces[:, face : face + faces])
    out.colors[face : face + faces] = batch["colors"][:faces]
    return vertex + vertices, face + faces


def _closeup(grids: Grids, focus: Focus, fraction: float) -> Closeup:
    """Return a fraction of the largest Closeup, which fits inside the finest level."""
    cell = grids.cell * 2**focus.finest
    left, top = grids.origins[focus.finest].tolist()
    column = (focus.column + focus.x / grids.cell) / 2**focus.finest - left
    row = (focus.row + focus.z / grids.cell) / 2**focus.finest - top
    radius = fraction * min(_CLOSEUP_RADIUS, cell * (grids.side / 2 - 2))
    return Closeup(radius, grids.points[focus.finest], cell, column, row)


def _frustum(frame: Framebuffer, camera: Camera, distance: float) -> Frustum:
    right, up = camera.orientation.right, camera.orientation.up
    wide = camera.orientation.forward * camera.half_width()
    tall = camera.orientation.forward * (camera.half_width() / frame.aspect)
    return Frustum((wide + right, wide - right, tall + up, tall - up), camera.position.y, distance)
