"""The terrain renderer's entry points. A frame takes three steps:

1. `geometry` makes the triangles of the land and its props around the camera.
2. `fill_gbuffer` rasterizes them, which leaves a G-buffer word and a depth in each pixel.
3. `shade` turns those into colors. This is deferred shading: no hidden pixel is shaded, and
   shores, fields and snow lines are as fine as the pixels, however coarse the triangles are.
"""

import math
from typing import Annotated, NamedTuple

import numpy as np

from retro3d.geometry.camera import Camera, Pose, focal_length
from retro3d.geometry.vector import Vector
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.gfx.mesh.clusters import Geometry
from retro3d.gfx.mesh.draw import fill
from retro3d.gfx.sky import Rays, Sky, SkyTarget, band_height, draw_sun, shade_band, view_rays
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
from retro3d.gfx.terrain.sampling import Samples, take_samples, upsample
from retro3d.gfx.terrain.strips import SCRATCH, STRIP_WIDTH, Closeup, GBuffer, Strip
from retro3d.gfx.terrain.water import MAX_WATER_DEPTH, WaterShader, find_water, shade_water
from retro3d.kernels.records import Records
from retro3d.kernels.signatures import Array2D
from retro3d.kernels.simd import LANES
from retro3d.kernels.threads import parallel_for, parallel_job, unchecked

_MAX_TILES, _BATCHES = 2048, 2
_MIN_SIDE, _MAX_SIDE = 2 * TILE, 16 * TILE
#: Under the first focal length there are no props. Past the second they are drawn no farther.
_MIN_PROP_FOCAL, _MAX_PROP_FOCAL = 24.0, 750.0
#: Each entry is a minimum frame height, then the columns and rows that share one shaded sample.
_RATES = (1000, (2, 3)), (540, (2, 2)), (300, (1, 2)), (0, (1, 1))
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
        self._scratch = np.zeros(0, SCRATCH)
        self._sample_memory = np.zeros(0, np.uint32)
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
        samples = self._samples_of(gbuffer)
        height = len(samples.gbuffer.pixels)
        if len(self._scratch) < height:
            self._scratch = np.zeros(height, SCRATCH)
        rows, cost = band_height(height), samples.keys.size * _SAMPLE_COST * (1 + closeup)
        shaders = _Shaders(ground, water, sky)
        arguments = shaders, gbuffer, samples, rows, self._scratch
        parallel_for(_shade, -(-height // rows), cost, *arguments, finely=True)
        if samples.rows > 1:
            cost = pixels.size * _PIXEL_COST
            parallel_for(upsample, height, cost, gbuffer, samples, self._scratch, finely=True)
        draw_sun(SkyTarget(pixels, depth, rays, distance), camera, sky)

    def _samples_of(self, frame: GBuffer) -> Samples:
        """Return the pixels to shade: a small frame's own, or room for some of a large one's."""
        height, width = frame.pixels.shape
        columns, rows = next(rate for min_height, rate in _RATES if height >= min_height)
        shape = -(-height // rows), -(-width // columns)
        size = shape[0] * shape[1]
        if len(self._sample_memory) < 3 * size:
            self._sample_memory = np.zeros(3 * size, np.uint32)
        pixels, depth, keys = self._sample_memory[: 3 * size].reshape(3, *shape)
        if rows > 1:
            corner, ddx, ddy = frame.rays
            frame = GBuffer(
                pixels, depth.view(np.float32), Rays(corner, ddx * columns, ddy * rows), *frame[3:]
            )
        return Samples(frame, keys.view(np.int32), columns, rows)


def fill_gbuffer(frame: Framebuffer, geometry: Geometry, camera: Camera) -> None:
    """Rasterize triangles that have camera-relative x and z, and G-buffer words for colors."""
    fill(frame, geometry, camera, Pose(camera.position._replace(y=0.0)))


@unchecked
@parallel_job
def _shade(
    shaders: _Shaders,
    frame: GBuffer,
    samples: Samples,
    rows_per_band: int,
    scratch: Annotated[Records, SCRATCH],
    first_band: int,
    stop_band: int,
) -> None:
    """Shade bands of samples, strip by strip. A thread has the scratch space of its first band."""
    gbuffer, (ground, water, sky) = samples.gbuffer, shaders
    height, width = gbuffer.pixels.shape
    target = SkyTarget(gbuffer.pixels, gbuffer.inv_depth, gbuffer.rays, gbuffer.max_depth)
    for top in range(first_band * rows_per_band, stop_band * rows_per_band, rows_per_band):
        bottom = min(top + rows_per_band, height)
        for y in range(top, bottom):
            if samples.rows > 1:
                take_samples(frame, samples, y)
            for left in range(0, width, STRIP_WIDTH):
                strip = Strip(y, left, min(left + STRIP_WIDTH, width), scratch[first_band])
                wet_blocks = find_water(gbuffer, strip)
                shade_ground(ground, gbuffer, strip)
                shade_water(water, coarse(ground.cover.detail), gbuffer, strip, wet_blocks)
        shade_band(target, sky, top, bottom)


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
