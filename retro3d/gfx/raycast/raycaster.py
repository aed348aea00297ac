"""The class that runs the kernels. It checks what they are given, and owns their buffers."""

from collections.abc import Callable
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from retro3d.gfx.color import WHITE
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.gfx.raycast.billboards import BILLBOARD, SPRITE
from retro3d.gfx.raycast.buffers import BAND, HITS, SHOT, SLICE_ROWS, STRIP, Canvas
from retro3d.gfx.raycast.eye import Eye, Viewpoint
from retro3d.gfx.raycast.grid import Grid, check_grid, check_layer
from retro3d.gfx.raycast.lighting import Lighting
from retro3d.gfx.raycast.materials import Materials
from retro3d.gfx.raycast.passes import BAD_VIEWPOINT, cast, paint
from retro3d.gfx.raycast.rays import Sightings, parts_of
from retro3d.gfx.raycast.sky import aim_at_sky
from retro3d.kernels.binding import bind
from retro3d.kernels.records import Records, aligned_zeros
from retro3d.kernels.simd import LANES
from retro3d.kernels.threads import Task

_MIN_ROOM = 64  # for sprites, and for billboards
# Rough costs, which decide how many threads paint.
_QUICK_PIXELS_PER_MICROSECOND, _SLOW_PIXELS_PER_MICROSECOND = 4000, 1400
_SHADED_PIXELS_PER_MICROSECOND = 700
_MICROSECONDS_PER_BILLBOARD = 0.2
_WORTH_BALANCING = 200  # microseconds; below, equal shares keep each core's rows in its cache
_CROWD = 1000  # each part of a frame looks through all billboards, so this many get fewer parts


class _Passes(NamedTuple):
    """The kernels, bound to one frame."""

    canvas: Canvas
    cast: Callable[..., int]
    shine: Callable[[], int] | None
    paint: Task
    cost: float  # of painting, in microseconds


class Hit(NamedTuple):
    """Where one ray ends."""

    x: int
    y: int
    face: int
    depth: float


class Raycaster:
    """Draws one grid. Its buffers serve one call at a time."""

    def __init__(
        self,
        grid: Grid,
        materials: Materials,
        floor_tiles: NDArray[np.uint8] | None = None,
        lighting: Lighting | None = None,
    ) -> None:
        """`floor_tiles` says whose floor each cell shows, if not that of its own tile."""
        check_grid(grid)
        self._floor_tiles = grid.tiles if floor_tiles is None else floor_tiles
        check_layer("floor_tiles", self._floor_tiles, grid.tiles.shape)
        if lighting and not (materials.can_be_lit and lighting.cells.shape == grid.tiles.shape):
            raise ValueError("lighting needs materials that can be lit, and the grid's shape")
        self._grid, self._materials, self._lighting = grid, materials, lighting
        size = grid.tiles.size
        self._sightings = Sightings(np.zeros(size, np.int32), np.zeros(size, np.uint8))
        self._passes: WeakKeyDictionary[Framebuffer, _Passes] = WeakKeyDictionary()
        self._room, self._tick, self._probe = _MIN_ROOM, 0, Framebuffer(1, 1)
        self._cast_tables, self._paint_tables = materials.tables_at(0)
        if lighting:
            self._paint_tables = self._paint_tables._replace(lightmaps=lighting.lightmap)
        #: After a draw, the tint for what the viewer holds.
        self.light_at_eye = WHITE
        # Without mipmaps, large textures miss the cache at nearly every pixel.
        misses_cache = not materials.gloom and materials.atlas.texels.size > 2**19
        is_slow = materials.has_textured_flats or misses_cache
        self._speed = _SLOW_PIXELS_PER_MICROSECOND if is_slow else _QUICK_PIXELS_PER_MICROSECOND
        if materials.has_textured_flats and materials.gloom:
            self._speed = _SHADED_PIXELS_PER_MICROSECOND

    def __getstate__(self) -> dict[str, Any]:
        """A copy binds the kernels to its own arrays."""
        return vars(self) | {"_passes": WeakKeyDictionary()}

    def draw(
        self,
        frame: Framebuffer,
        viewpoint: tuple[float, ...],
        sprites: Records | None = None,
        tick: int = 0,
    ) -> None:
        """Fill every pixel, from a Viewpoint or just its fields.

        `sprites` is an array of SPRITE, and `tick` the animations' frame.
        """
        if self._materials.is_animated and tick != self._tick:
            self._animate(tick)
        (canvas, _, shine, paint, cost), count = self._cast(frame, viewpoint, sprites)
        if count:
            canvas.nearest_first[:count] = canvas.billboards["depth"][:count].argsort()
            cost += count * _MICROSECONDS_PER_BILLBOARD
        if shine:
            self.light_at_eye = shine()
        if sky := self._materials.sky:
            canvas.shots["sky_step"] = aim_at_sky(_eye(canvas), sky, canvas.strips)
        paint.run(len(canvas.bands), cost, count < _CROWD and cost > _WORTH_BALANCING)

    def hit_ahead(self, viewpoint: Viewpoint) -> Hit:
        canvas = self._cast(self._probe, viewpoint, None)[0].canvas
        return Hit(
            *parts_of(int(canvas.shots["first_hit"][0])), float(canvas.strips["depth"][0, 0])
        )

    def _cast(
        self, frame: Framebuffer, viewpoint: tuple[float, ...], sprites: Records | None
    ) -> tuple[_Passes, int]:
        """Returns the frame's passes, and how many billboards show."""
        passes, given = self._passes.get(frame) or self._bind(frame), 0
        if sprites is not None:
            if not (
                isinstance(sprites, np.ndarray) and sprites.dtype == SPRITE and sprites.ndim == 1
            ):
                raise ValueError("sprites must be a one-dimensional array of SPRITE")
            if (given := len(sprites)) > self._room:
                passes = self._bind(frame, 2 * given)
            passes.canvas.sprites[:given] = sprites  # `cast` checks them as it reads
        count = passes.cast(viewpoint, given)
        if count == BAD_VIEWPOINT:
            raise ValueError(f"a viewpoint needs a usable lens, inside the grid: {viewpoint}")
        if count >= self._room:
            self._bind(frame, 2 * count)
            return self._cast(frame, viewpoint, sprites)
        return passes, count

    def _animate(self, tick: int) -> None:
        """In place, since the kernels are bound to the tables."""
        for_cast, for_paint = self._materials.tables_at(tick)
        self._cast_tables.faces[:], self._cast_tables.figures[:] = for_cast.faces, for_cast.figures
        self._paint_tables.floor_starts[:], self._tick = for_paint.floor_starts, tick

    def _bind(self, frame: Framebuffer, room: int = 0) -> _Passes:
        if room:
            self._passes.clear()
            self._room = room
        canvas = canvas_for(frame, self._room)
        known = self._grid, self._cast_tables, self._sightings, canvas
        passes = self._passes[frame] = _Passes(
            canvas,
            bind(cast, *known, then=((0.0,) * len(Viewpoint._fields), 0)),
            self._lighting.bound_to(self._grid, canvas) if self._lighting else None,
            Task(paint, canvas, self._paint_tables, self._floor_tiles),
            frame.pixels.size / self._speed,
        )
        return passes


def canvas_for(frame: Framebuffer, room: int) -> Canvas:
    """With room for so many sprites, and as many billboards."""
    strips = -(-frame.width // LANES)
    return Canvas(
        frame.pixels,
        frame.pixel_aspect,
        shots=aligned_zeros(1, SHOT),
        hits=aligned_zeros(1, HITS),
        strips=aligned_zeros(strips, STRIP),
        covered=np.repeat(np.array([[0], [frame.height]], np.int32), strips + LANES, axis=1),
        bands=np.zeros(-(-frame.height // SLICE_ROWS), BAND),
        sprites=np.zeros(room, SPRITE),
        billboards=np.zeros(room, BILLBOARD),
        nearest_first=np.zeros(room, np.intp),
    )


def _eye(canvas: Canvas) -> Eye:
    return Eye(*canvas.shots["eye"][0].tolist())
