"""The way in: land, with its water and all that stands on it, drawn around a camera."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.geometry.camera import Camera, Pose
from retro3d.geometry.vector import Vector
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.gfx.mesh.draw import fill
from retro3d.gfx.mesh.pipeline import Geometry
from retro3d.gfx.sky import view_rays
from retro3d.gfx.terrain.clipmap import Clipmap
from retro3d.gfx.terrain.cover import Cover
from retro3d.gfx.terrain.facets import Frustum
from retro3d.gfx.terrain.grid import TILE, HeightField
from retro3d.gfx.terrain.ground import GroundLook
from retro3d.gfx.terrain.props import PLOT, Scatter, add_props
from retro3d.gfx.terrain.rings import (
    FACES_PER_TILE,
    VERTICES_PER_TILE,
    Rings,
    Triangles,
    add_tiles,
    choose_tiles,
)
from retro3d.gfx.terrain.shading import shade_bands
from retro3d.gfx.terrain.strips import SCRATCH, Sight
from retro3d.gfx.terrain.water import DEEPEST, Water
from retro3d.kernels.simd import LANES
from retro3d.kernels.threads import parallel_for

_MAX_TILES, _PLOTS = 2048, 2
_SIDES = 2 * TILE, 16 * TILE  # the least and the most cells across a level
#: In pixels. Under the first there are no props, and past the second they reach no farther.
_SHORTEST_FOCAL, _LONGEST_FOCAL = 24.0, 750.0
_FINE_HEIGHT = 300  # rows, from which two share a sample
_TILE_COST, _PROP_COST, _PIXEL_COST = 0.7, 0.002, 0.004  # microseconds
_TEXTURE_BLUR = 1.6  # a footprint is longer than it is wide, and would shimmer


class Outlook(NamedTuple):
    camera: Camera
    distance: float  # meters; nothing farther need be drawn
    sun: Vector  # toward it, of length 1


class Props(NamedTuple):
    species: NDArray[np.void]
    cover: Cover
    clearings: NDArray[np.float64]  # (n, 3) of x, z and radius


def focal_length(frame: Framebuffer, camera: Camera) -> float:
    """Pixels across one unit at depth 1, or down it if those are fewer."""
    return frame.width / 2 / camera.half_width() * min(frame.pixel_aspect, 1.0)


def side_for(focal: float) -> int:
    """Cells across a level: 16 at 16x9, 64 at 320x200 and 72 at 640x360."""
    return min(max(TILE * int(1.27 * focal**0.347), _SIDES[0]), _SIDES[1])


def _room(vertices: int, faces: int) -> Geometry:
    return Geometry(
        np.zeros((3, vertices), np.float32),
        np.zeros((3, faces), np.uint32),
        np.zeros(faces, np.uint32),
    )


def _fitted(room: Geometry, vertices: int, faces: int) -> Geometry:
    """The start of the same memory, laid out for these counts and their padding."""
    vertices, faces = -(-vertices // LANES) * LANES, -(-faces // LANES) * LANES
    return Geometry(
        room.vertices.ravel()[: 3 * vertices].reshape(3, vertices),
        room.faces.ravel()[: 3 * faces].reshape(3, faces),
        room.colors[:faces],
    )


class Terrain:
    """Keeps the heights and shadows around the last camera, so each view needs its own."""

    def __init__(self, field: HeightField) -> None:
        self._field = field
        self._clipmaps: dict[int, Clipmap] = {}
        self._tiles = np.zeros((3 * _MAX_TILES, 3), np.int64)
        self._sunlight = np.zeros(_MAX_TILES * VERTICES_PER_TILE, np.float32)
        self._plots, self._scratch = np.zeros(_PLOTS, PLOT), np.zeros(0, SCRATCH)
        props = self._plots["colors"].size
        self._land = _room(len(self._sunlight) + props, _MAX_TILES * FACES_PER_TILE + props)

    def geometry(
        self, frame: Framebuffer, outlook: Outlook, props: Props | None = None, is_dry: bool = False
    ) -> Geometry:
        """The facets in view, good until the next call. x and z are measured from the eye.

        Land under deep water is left out, unless `is_dry`.
        """
        camera, distance, sun = outlook
        focal = focal_length(frame, camera)
        side = side_for(focal)
        if side not in self._clipmaps:
            self._clipmaps[side] = Clipmap(self._field, side)
        clipmap, frustum = self._clipmaps[side], _frustum(frame, camera, distance)
        focus = clipmap.follow(camera.position, distance, sun)
        rings = Rings(clipmap.grids, focus, sun, self._tiles, self._sunlight)
        lowest = -math.inf if is_dry else float(self._field.sea_level - DEEPEST)
        tiles = min(choose_tiles(rings, frustum, lowest), _MAX_TILES)
        vertices, faces = tiles * VERTICES_PER_TILE, tiles * FACES_PER_TILE
        plots = self._sown(props, rings, frustum, camera.position, focal) if props else []
        out = _fitted(
            self._land,
            vertices + sum(int(plot["vertex_count"]) for plot in plots),
            faces + sum(int(plot["face_count"]) for plot in plots),
        )
        parallel_for(
            add_tiles,
            tiles,
            tiles * _TILE_COST,
            rings,
            Triangles(out.vertices, out.faces, out.colors),
        )
        for plot in plots:
            vertices, faces = _append(out, vertices, faces, plot)
        out.faces[:, faces:] = 0
        return out

    def _sown(
        self, props: Props, rings: Rings, frustum: Frustum, eye: Vector, focal: float
    ) -> list[np.void]:
        if focal < _SHORTEST_FOCAL:
            return []
        land = rings.grids, rings.focus, float(self._field.sea_level), float(self._field.top)
        view = eye, frustum, min(focal, _LONGEST_FOCAL), rings.sun
        scatter = Scatter(*land, *view, props.cover, props.clearings)
        cost = scatter.focal_length**2 * _PROP_COST
        parallel_for(add_props, _PLOTS, cost, scatter, props.species, self._plots)
        return list(self._plots)

    def shade(self, frame: Framebuffer, outlook: Outlook, ground: GroundLook, water: Water) -> None:
        """Color what `fill_facets` left, and add the water. Anything else is drawn after this."""
        camera, distance, sun = outlook
        (x, y, z), period = camera.position, ground.cover.texel * 2**ground.cover.texture.bits
        eye, rays = Vector(x % period, y, z % period), view_rays(frame, camera)
        spread, sea_level = (
            _TEXTURE_BLUR / focal_length(frame, camera),
            float(self._field.sea_level),
        )
        sight = Sight(frame.pixels, frame.depth, rays, eye, sun, sea_level, spread, distance)
        rows = 1 if frame.height < _FINE_HEIGHT else 2
        bands, cost = -(-frame.height // rows), frame.pixels.size * _PIXEL_COST
        if len(self._scratch) < bands:
            self._scratch = np.zeros(bands, SCRATCH)
        parallel_for(
            shade_bands, bands, cost, ground, water, sight, rows, self._scratch, finely=True
        )


def _append(out: Geometry, vertex: int, face: int, plot: np.void) -> tuple[int, int]:
    vertices, faces = int(plot["vertex_count"]), int(plot["face_count"])
    out.vertices[:, vertex : vertex + vertices] = plot["vertices"][:, :vertices]
    np.add(plot["faces"][:, :faces], vertex, out=out.faces[:, face : face + faces])
    out.colors[face : face + faces] = plot["colors"][:faces]
    return vertex + vertices, face + faces


def _frustum(frame: Framebuffer, camera: Camera, distance: float) -> Frustum:
    axes, across = camera.orientation, camera.half_width()
    right, up, wide, tall = (
        axes.right,
        axes.up,
        axes.forward * across,
        axes.forward * (across / frame.aspect),
    )
    return Frustum((wide + right, wide - right, tall + up, tall - up), camera.position.y, distance)


def fill_facets(frame: Framebuffer, facets: Geometry, camera: Camera) -> None:
    fill(frame, facets, camera, Pose(camera.position._replace(y=0.0)))
