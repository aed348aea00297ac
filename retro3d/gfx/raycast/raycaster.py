"""The raycaster's Python side: it checks the inputs, owns the buffers and runs the passes."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from retro3d.gfx.color import WHITE
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.gfx.raycast.billboards import BILLBOARD, SPRITE
from retro3d.gfx.raycast.buffers import BAND, FRAME_STATE, HITS, SLICE_ROWS, STRIP, Buffers
from retro3d.gfx.raycast.camera import GridCamera, Viewpoint
from retro3d.gfx.raycast.cells import Cells, VisibleProps, check_grid, check_layer
from retro3d.gfx.raycast.depth import write_depth
from retro3d.gfx.raycast.lighting import NEUTRAL_LIGHT, Lighting
from retro3d.gfx.raycast.lightmap import as_tint
from retro3d.gfx.raycast.materials import Materials
from retro3d.gfx.raycast.passes import BAD_VIEWPOINT, cast, paint
from retro3d.gfx.raycast.rays import unpack_hit
from retro3d.gfx.raycast.sky import project_sky
from retro3d.kernels.binding import bind
from retro3d.kernels.records import Records, aligned_zeros
from retro3d.kernels.simd import LANES
from retro3d.kernels.threads import Task

_MICROSECONDS_PER_BILLBOARD = 0.2
# A costly frame is split into many parts, to balance the threads. A cheap one is not, so that each
# core's rows stay in its cache. Nor is a crowded one, since every part scans all the billboards.
_MIN_COST_TO_SPLIT = 200  # microseconds
_MAX_BILLBOARDS_TO_SPLIT = 1000


class _Passes(NamedTuple):
    """_Passes holds the kernels, bound to the buffers of one Framebuffer."""

    buffers: Buffers
    cast: Callable[..., int]
    light: Callable[[int], int] | None
    paint: Task
    write_depth: Callable[[NDArray[np.float32]], None]
    cost: float  # the estimated microseconds of painting


class Hit(NamedTuple):
    """A Hit is the cell and face where one ray ends."""

    x: int
    y: int
    face: int
    depth: float


class Raycaster:
    """A Raycaster draws one grid. It reuses its buffers, so only one thread may call it at once."""

    def __init__(
        self,
        grid: Cells,
        materials: Materials,
        floor_tiles: NDArray[np.uint8] | None = None,
        lighting: Lighting | None = None,
    ) -> None:
        """`floor_tiles` gives the tile whose floor each cell shows. The default is its own tile."""
        check_grid(grid)
        self.floor_tiles = grid.tiles if floor_tiles is None else floor_tiles
        check_layer("floor_tiles", self.floor_tiles, grid.tiles.shape)
        if lighting and not (materials.can_be_lit and lighting.cells.shape == grid.tiles.shape):
            raise ValueError("lighting needs materials that can be lit, and the grid's shape")
        self.cells, self.materials, self.lighting = grid, materials, lighting
        size = grid.tiles.size
        self._props = VisibleProps(np.zeros(size, np.int32), np.zeros(size, np.uint8))
        self._passes: WeakKeyDictionary[Framebuffer, _Passes] = WeakKeyDictionary()
        self._capacity = 64  # of the arrays of sprites and billboards, which grow as needed
        self._probe = Framebuffer(1, 1)
        self._tick = 0
        self.cast_tables, self.paint_tables = materials.tables_at(0)
        if lighting:
            self.paint_tables = self.paint_tables._replace(lightmaps=lighting.lightmap)
        #: After a draw, this is the tint for what the player holds.
        self.light_at_camera = WHITE

    def __getstate__(self) -> dict[str, Any]:
        """Leave out the bound kernels, so that a copy binds them to its own arrays."""
        return vars(self) | {"_passes": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _passes=WeakKeyDictionary())

    def draw(
        self,
        frame: Framebuffer,
        viewpoint: tuple[float, ...],
        sprites: Records | None = None,
        tick: int = 0,
    ) -> None:
        """Fill every pixel and depth, as seen from a Viewpoint or a plain tuple of its fields.

        `sprites` is an array of SPRITE, and `tick` selects the frame of each animation.
        """
        if self.materials.is_animated and tick != self._tick:
            self._animate(tick)
        (buffers, _, light, paint, depth_pass, cost), count = self._cast(frame, viewpoint, sprites)
        if count:
            buffers.nearest_first[:count] = buffers.billboards["depth"][:count].argsort()
            cost += count * _MICROSECONDS_PER_BILLBOARD
        if light:
            self.light_at_camera = as_tint(light(0))
        if sky := self.materials.sky:
            camera = GridCamera(*buffers.states[0].camera.tolist())
            buffers.states["sky_step"] = project_sky(camera, sky, buffers.strips)
        split_finely = count < _MAX_BILLBOARDS_TO_SPLIT and cost > _MIN_COST_TO_SPLIT
        frame._replace_all(depth_pass)
        paint.run(len(buffers.bands), cost, split_finely)

    def sees_ring(self, frame: Framebuffer, viewpoint: Viewpoint) -> bool:
        """Return whether a frame would show any of the grid's outermost cells."""
        return bool(self._cast(frame, viewpoint, None)[0].buffers.states[0].sees_ring)

    def light_around(self, x: float, y: float, reach: int) -> int:
        """Fill the lightmap for `reach` cells around a point, and return its value at the point."""
        rows, columns = self.cells.shapes.shape
        x, y = min(max(x, 1.0), columns - 1.001), min(max(y, 1.0), rows - 1.001)
        passes = self._cast(self._probe, Viewpoint(x, y, 0.0), None)[0]
        passes.buffers.strips["depth"] = 0  # The probe's rays need no light.
        return passes.light(reach) if passes.light else NEUTRAL_LIGHT

    def hit_ahead(self, viewpoint: Viewpoint) -> Hit:
        """Return the wall or door in the middle of the view, by casting a frame of one pixel."""
        buffers = self._cast(self._probe, viewpoint, None)[0].buffers
        x, y, face = unpack_hit(int(buffers.states["first_hit"][0]))
        return Hit(x, y, face, float(buffers.strips["depth"][0, 0]))

    def _cast(
        self, frame: Framebuffer, viewpoint: tuple[float, ...], sprites: Records | None
    ) -> tuple[_Passes, int]:
        """Run the cast pass, and return the frame's passes and the count of billboards."""
        passes = self._passes.get(frame) or self._bind(frame)
        sprite_count = 0
        if sprites is not None:
            if not isinstance(sprites, np.ndarray) or sprites.dtype != SPRITE or sprites.ndim != 1:
                raise ValueError("sprites must be a one-dimensional array of SPRITE")
            if (sprite_count := len(sprites)) > self._capacity:
                passes = self._bind(frame, 2 * sprite_count)
            passes.buffers.sprites[:sprite_count] = sprites  # the kernel checks their values
        count = passes.cast(viewpoint, sprite_count)
        if count == BAD_VIEWPOINT:
            raise ValueError(f"the viewpoint is outside the grid or out of range: {viewpoint}")
        if count >= self._capacity:  # the billboards may not have fit, so grow and try again
            self._bind(frame, 2 * count)
            return self._cast(frame, viewpoint, sprites)
        return passes, count

    def _animate(self, tick: int) -> None:
        """Update the tables in place, since the kernels are bound to them."""
        cast_tables, paint_tables = self.materials.tables_at(tick)
        self.cast_tables.faces[:] = cast_tables.faces
        self.cast_tables.sprite_infos[:] = cast_tables.sprite_infos
        self.paint_tables.floor_starts[:] = paint_tables.floor_starts
        self._tick = tick

    def _bind(self, frame: Framebuffer, new_capacity: int = 0) -> _Passes:
        """Allocate a frame's buffers, and bind the kernels to them."""
        if new_capacity:
            self._passes.clear()
            self._capacity = new_capacity
        strips = -(-frame.width // LANES)  # rounded up
        buffers = Buffers(
            frame._pixels,
            frame.pixel_aspect,
            states=aligned_zeros(1, FRAME_STATE),
            hits=aligned_zeros(1, HITS),
            strips=aligned_zeros(strips, STRIP),
            covered=np.repeat(np.array([[0], [frame.height]], np.int32), strips + LANES, axis=1),
            bands=np.zeros(-(-frame.height // SLICE_ROWS), BAND),
            sprites=np.zeros(self._capacity, SPRITE),
            billboards=np.zeros(self._capacity, BILLBOARD),
            nearest_first=np.zeros(self._capacity, np.intp),
        )
        examples = (0.0,) * len(Viewpoint._fields), 0
        passes = self._passes[frame] = _Passes(
            buffers,
            bind(cast, self.cells, self.cast_tables, self._props, buffers, then=examples),
            self.lighting.bind_pass(self.cells, buffers) if self.lighting else None,
            Task(paint, buffers, self.paint_tables, self.floor_tiles),
            partial(write_depth, buffers, self.paint_tables),
            frame._pixels.size / _pixels_per_microsecond(self.materials),
        )
        return passes


def _pixels_per_microsecond(materials: Materials) -> int:
    """Estimate the speed of painting, which decides how many threads take part."""
    if materials.has_textured_background:
        return 700 if materials.light_falloff else 1400
    # Without mipmaps, large textures miss the cache at nearly every pixel.
    return 1400 if not materials.light_falloff and materials.atlas.texels.size > 2**19 else 4000
