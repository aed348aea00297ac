"""The stages in order, with the memory that they hand on. Nothing here checks its arguments."""

import math
import threading
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import DTypeLike, NDArray

from retro3d.geometry.vector import ORIGIN
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.gfx.mesh import assembly, spans
from retro3d.gfx.mesh.assembly import Faces, Triangles, assemble, extent_of
from retro3d.gfx.mesh.bands import WORKSPACE, Target, draw_bands
from retro3d.gfx.mesh.copies import PLACEMENT, Lens, Sphere, Viewport, place_copies
from retro3d.gfx.mesh.effects import Effects
from retro3d.gfx.mesh.light import MeshLighting, Surfels, illuminate
from retro3d.gfx.mesh.lines import Edges, stroke_edges
from retro3d.gfx.mesh.sampling import Sampler
from retro3d.gfx.mesh.vertices import Attributes, project
from retro3d.kernels.simd import LANES
from retro3d.kernels.threads import SMALLEST_PART, THREAD_LIMIT, Task, parallel_for, threads_for

UNBOUNDED = Sphere(ORIGIN, math.inf)
_MAX_AT_ONCE = 2**18  # faces or vertices; copies go in batches, which bounds the memory
_BAND_PIXELS = 2**16
_FLAT_BANDS_PER_THREAD, _TEXTURED_BANDS_PER_THREAD = 3, 2
_COST_PER_THREAD = 250.0  # microseconds
#: Rough costs in microseconds: of a vertex in any stage, of a chunk of faces, and of a step of
#: eight pixels.
_VERTEX_COST, _CHUNK_COST, _FLAT_COST, _SMOOTH_COST = 0.0025, 1.5, 0.002, 0.005


class Geometry(NamedTuple):
    """A mesh as the kernels take it. They trust every index in `faces`.

    Vertices and faces are each padded to a multiple of LANES.
    """

    vertices: NDArray[np.float32]  # (3, n)
    faces: NDArray[np.uint32]  # (3, m)
    colors: NDArray[np.uint32]  # of the faces
    bounds: Sphere = UNBOUNDED
    is_two_sided: bool = False
    attributes: Attributes | None = None
    sampler: Sampler | None = None


class Lit(NamedTuple):
    lighting: MeshLighting
    surfels: Surfels
    at_vertices: bool  # or else at the faces


class Owner:
    """Stands for geometry that will be drawn again. Its stages are kept for as long as this is."""


class _Purpose(NamedTuple):
    """What stages are bound for, besides a frame and some geometry."""

    copies: int
    viewport: Viewport
    effects: Effects | None
    is_lit: bool


class _Memory(threading.local):
    """Kept between calls, since fresh memory costs a page fault for every 4 kB that is touched."""

    def __init__(self) -> None:
        self._arrays: dict[str, NDArray[np.generic]] = {}
        #: For each frame, the stages that last drew each mesh into it.
        self.stages: WeakKeyDictionary[Framebuffer, WeakKeyDictionary[Owner, _Stages]]
        self.stages = WeakKeyDictionary()

    def rows(self, name: str, count: int, dtype: DTypeLike, *shape: int) -> NDArray:
        array = self._arrays.get(name)
        if array is None or len(array) < count:
            array = self._arrays[name] = np.empty((2 * count, *shape), dtype)
            self.stages.clear()  # which hold on to the old memory
        return array[:count]


_memory = _Memory()
_NO_ATTRIBUTES = Attributes(np.empty((2, 0), np.float32), np.empty((1, 1, 0), np.uint32))
_NO_PAINTS = np.empty((0, 4), np.float32)


def fill(
    frame: Framebuffer,
    geometry: Geometry,
    lens: Lens,
    copies: NDArray[np.float64],
    effects: Effects | None,
    lit: Lit | None = None,
    owner: Owner | None = None,
) -> None:
    if not len(geometry.colors):
        return
    batch = _MAX_AT_ONCE // max(len(geometry.colors), geometry.vertices.shape[1]) or 1
    for first in range(0, len(copies), batch):
        placements = _placements(copies[first : first + batch], lens, geometry.bounds)
        if not len(placements):
            continue
        purpose = _Purpose(len(placements), lens.viewport, effects, lit is not None)
        kept = _memory.stages.get(frame)
        stages = kept.get(owner) if kept and owner else None
        if not (stages and stages.purpose == purpose and stages.geometry is geometry):
            stages = _Stages(frame, geometry, placements, purpose, lit)
            if owner:
                _memory.stages.setdefault(frame, WeakKeyDictionary())[owner] = stages
        stages.run(lit)


def outline(
    frame: Framebuffer,
    vertices: NDArray[np.float32],
    edges: Edges,
    lens: Lens,
    copy: NDArray[np.float64],
) -> None:
    placements = _placements(copy, lens, UNBOUNDED)
    if len(placements):
        places = _memory.rows("places", vertices.shape[1], np.float32, 4)
        arguments = vertices, _NO_ATTRIBUTES, placements, lens.viewport, places, _NO_PAINTS
        parallel_for(project, len(places) // LANES, len(places) * _VERTEX_COST, *arguments)
        stroke_edges(frame.pixels, frame.depth, places, edges, lens.viewport.near)


def _placements(copies: NDArray[np.float64], lens: Lens, bounds: Sphere) -> NDArray[np.void]:
    """Numba looks over plain tuples several times as fast as named ones."""
    placements = _memory.rows("placements", len(copies), PLACEMENT)
    (position, orientation, viewport), (center, radius) = lens, bounds
    view, sphere = (position[:], orientation[:], viewport[:]), (center[:], radius)
    return placements[: place_copies(copies, view, sphere, placements)]


class _Stages:
    """The kernels, bound to their memory. That takes longer than to draw a small mesh with them."""

    def __init__(
        self,
        frame: Framebuffer,
        geometry: Geometry,
        placements: NDArray[np.void],
        purpose: _Purpose,
        lit: Lit | None,
    ) -> None:
        self.geometry, self.purpose, self._placements = geometry, purpose, placements
        copies, viewport, effects, _ = purpose
        face_colors, attributes = geometry.colors[None, None], geometry.attributes
        if lit:
            shape = 1 + geometry.is_two_sided, copies, len(lit.surfels.colors)
            self._lit_colors = _memory.rows("lit", math.prod(shape), np.uint32).reshape(shape)
            if lit.at_vertices and attributes:
                attributes = Attributes(attributes.uvs, self._lit_colors)
            else:
                face_colors = self._lit_colors
        vertices = geometry.vertices.shape[1]
        self._vertices = copies * vertices
        triangles = _room_for(self._vertices, copies * len(geometry.colors), bool(attributes))
        points = geometry.vertices, attributes or _NO_ATTRIBUTES, placements, viewport
        self._project = Task(project, *points, triangles.places, triangles.paints)
        faces = Faces(geometry.faces, face_colors, vertices, geometry.is_two_sided)
        self._assemble = Task(assemble, faces, placements, viewport, triangles)
        self._chunks, self._layout = triangles.chunks, np.zeros(2, np.int64)
        self._tallest = min(max(_BAND_PIXELS // frame.width, LANES), spans.TALLEST_BAND)
        is_flat = geometry.sampler is None
        self._bands_per_thread = _FLAT_BANDS_PER_THREAD if is_flat else _TEXTURED_BANDS_PER_THREAD
        max_bands = max(-(-frame.height // self._tallest), THREAD_LIMIT * self._bands_per_thread)
        self._step_cost = _SMOOTH_COST if attributes else _FLAT_COST
        self._draw_bands = Task(
            draw_bands,
            triangles.paints if attributes else None,
            geometry.sampler,
            effects,
            triangles,
            Target(frame.pixels, frame.depth, self._layout),
            _memory.rows("workspaces", max_bands, WORKSPACE),
        )

    def run(self, lit: Lit | None) -> None:
        if lit:
            colors = self._lit_colors
            cost = colors.size * _VERTEX_COST * (1 + len(lit.lighting.lamps))
            arguments = lit.surfels, self._placements, lit.lighting, colors
            parallel_for(illuminate, colors[0].size // LANES, cost, *arguments)
        self._project.run(self._vertices // LANES, self._vertices * _VERTEX_COST)
        self._assemble.run(len(self._chunks), len(self._chunks) * _CHUNK_COST)
        top, bottom, work = extent_of(self._chunks)
        if top >= bottom:
            return
        # A triangle is set up again in each band that it reaches, so there are only as many as pay.
        cost, rows = work * self._step_cost, bottom - top
        threads = threads_for(cost) if self.geometry.sampler is None else _nominal_threads(cost)
        count = max(
            -(-rows // self._tallest), threads * self._bands_per_thread if threads > 1 else 1
        )
        rows_per_band = -(-rows // count)
        self._layout[0], self._layout[1] = top, rows_per_band
        self._draw_bands.run(-(-rows // rows_per_band), cost, True)


def _room_for(vertices: int, faces: int, has_paints: bool) -> Triangles:
    chunks = -(-faces // (LANES * assembly.BLOCKS_PER_CHUNK))
    vertices += chunks * assembly.VERTICES_PER_CHUNK
    room = chunks * assembly.TRIANGLES_PER_CHUNK
    return Triangles(
        _memory.rows("places", vertices, np.float32, 4),
        _memory.rows("paints", vertices, np.float32, 4) if has_paints else _NO_PAINTS,
        _memory.rows("corners", room, np.int32, 4),
        _memory.rows("rows", room, np.int32),
        _memory.rows("chunks", chunks, assembly.CHUNK),
    )


def _nominal_threads(cost: float) -> int:
    """What textured bands are cut for, on any machine, so that all draw the same picture.

    Eight fragments share a mipmap, and where a band ends decides which eight lie together.
    """
    return (
        1 if cost < 2 * SMALLEST_PART else min(max(int(cost / _COST_PER_THREAD), 2), THREAD_LIMIT)
    )
