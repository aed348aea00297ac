"""Grid and `draw_grid`, the raycaster's public API. docs/developers/grid.md is their manual."""

import copy
import math
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np

from retro3d import limits
from retro3d.argument_errors import public
from retro3d.errors import check_int, check_range
from retro3d.formats.image import Picture
from retro3d.geometry.camera import Camera
from retro3d.geometry.vector import Vector
from retro3d.gfx.color import BLACK, WHITE, Color, mix, parse_color
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.gfx.mesh.environment import PointLight
from retro3d.gfx.raycast import surfaces
from retro3d.gfx.raycast.camera import Viewpoint, is_valid
from retro3d.gfx.raycast.cells import (
    BLOCK,
    EMPTY,
    MAX_TILES,
    PANEL_ALONG_X,
    RING,
    WIDE_OPEN,
    Cells,
    orient_doors,
)
from retro3d.gfx.raycast.collision import GridSolid
from retro3d.gfx.raycast.lighting import DEFAULT_AMBIENT, MAX_FLASHES, LampType, Lighting
from retro3d.gfx.raycast.lightmap import as_tint
from retro3d.gfx.raycast.materials import Material, Materials
from retro3d.gfx.raycast.raycaster import Raycaster
from retro3d.gfx.raycast.shading import INDOOR_FALLOFF, OUTDOOR_FALLOFF, distance_light
from retro3d.gfx.raycast.surfaces import Surface, image_of, masonry

_Surfaces = Mapping[str, Surface] | None
_MAX_COORDINATE = 1e6
_MAX_LEVEL_TILT = 1e-6  # the sine of the pitch or roll of a camera that counts as level
# Importing this module puts its kernel on the list to compile ahead, and `play` never needs it.
_PER_PIXEL = "retro3d.gfx.raycast.per_pixel"


@public
@dataclass(frozen=True)
class Lamp:
    """A Lamp lights a Grid from the middle of a cell, out to `radius` cells. Walls shade it."""

    color: Color = 0xFFD0A0
    radius: float = 5.0
    flickers: bool = False

    def __post_init__(self) -> None:
        parse_color(self.color)
        check_range("radius", self.radius, 0, limits.LIGHT_RADIUS)


@public
class Grid(GridSolid):
    """A Grid is a map of walls, doors and open cells, written as one character for each cell.

    Cell (column, row) spans x from column to column + 1, z from row to row + 1, and y from 0 to 1.
    """

    def __init__(
        self,
        rows: str | Sequence[str],
        walls: Mapping[str, Surface] | None = None,
        floor: Surface | None = None,
        ceiling: Surface | None = None,
        *,
        sky: Surface | None = None,
        doors: Mapping[str, Surface] | None = None,
        floors: Mapping[str, Surface] | None = None,
        lamps: Mapping[str, Color | Lamp] | None = None,
        ambient: Color | None = None,
        falloff: float | None = None,
    ) -> None:
        """`walls`, `doors`, `floors` and `lamps` say what characters mean. The rest are open.

        Unless they say otherwise, "#" is a brick wall and "D" a wooden door. `sky` takes the
        ceiling's place. `falloff` is how fast things darken with distance, and 0 is not at all.
        """
        import_module(_PER_PIXEL)
        if sky is not None and ceiling is not None:
            raise ValueError("sky takes the place of ceiling; give only one")
        lamp_types = {char: _lamp_type(lamp) for char, lamp in _legend("lamps", lamps).items()}
        legend = _materials(walls, doors, floors, lamp_types)
        # Tile 0 is the ring. The characters with a meaning follow, and then the others.
        self._chars = ["", *legend]
        self._shapes = np.full(MAX_TILES, EMPTY, np.uint8)
        self._shapes[0] = BLOCK
        for char, material in legend.items():
            shape = BLOCK if material.wall else PANEL_ALONG_X if material.door else EMPTY
            self._shapes[self._tile(char)] = shape
        self._lamps = np.zeros(MAX_TILES, np.uint8)
        self._lamps[[self._tile(char) for char in lamp_types]] = range(1, len(lamp_types) + 1)
        self._openness: dict[tuple[int, int], float] = {}

        codes, indices = np.unique(characters := _code_points(rows), return_inverse=True)
        tiles = np.array([self._tile(chr(code)) for code in codes], np.uint8)[indices]
        tiles = np.pad(tiles.reshape(characters.shape), RING)
        cells = Cells(self._shapes[tiles], tiles, np.zeros_like(tiles))
        orient_doors(cells.shapes)

        if falloff is None:
            falloff = INDOOR_FALLOFF if sky is None else OUTDOOR_FALLOFF
        if ambient is None:
            ambient = DEFAULT_AMBIENT if lamp_types else WHITE
        above = masonry(*surfaces.BOARDS) if ceiling is None else image_of("ceiling", ceiling)
        materials = Materials(
            [Material(), *legend.values()],
            [image_of("walls", BLACK)] * 4,
            masonry(*surfaces.FLAGSTONES) if floor is None else image_of("floor", floor),
            above if sky is None else surfaces.panorama_of(sky),
            has_sky=sky is not None,
            can_be_lit=True,
            light_falloff=max(check_range("falloff", falloff, 0, 1e6), 1e-20),  # 0 is plain mode
        )
        lighting = Lighting(parse_color(ambient), list(lamp_types.values()), self._lamps[tiles])
        self._raycaster = Raycaster(cells, materials, None, lighting)

    @classmethod
    def _of(cls, raycaster: Raycaster) -> "Grid":
        """Return a grid with no characters, for a scene that builds and changes the arrays."""
        grid = cls.__new__(cls)
        grid._raycaster = raycaster
        return grid

    @property
    def size(self) -> tuple[int, int]:
        """Return the counts of columns and rows."""
        rows, columns = self._raycaster.cells.shapes.shape
        return columns - 2 * RING, rows - 2 * RING

    def __getitem__(self, cell: tuple[int, int]) -> str:
        return self._chars[self._raycaster.cells.tiles[self._index(cell)]]

    def __setitem__(self, cell: tuple[int, int], char: str) -> None:
        cells, lighting = self._raycaster.cells, self._raycaster.lighting
        y, x = index = self._index(cell)
        tile = self._tile(_checked_char("a cell", char))
        if tile == cells.tiles[index]:
            return
        cells.tiles[index], cells.shapes[index], cells.slides[index] = tile, self._shapes[tile], 0
        self._openness.pop(index, None)
        orient_doors(cells.shapes[max(y - 2, 0) : y + 3, max(x - 2, 0) : x + 3])
        if lighting:
            lighting.cells[index] = self._lamps[tile]

    def cell_at(self, point: Vector) -> tuple[int, int]:
        """Return the (column, row) that a point is in, over or under. It may be outside the map."""
        x, _, z = _checked_point("point", point)
        return math.floor(x), math.floor(z)

    def find(self, char: str) -> list[tuple[int, int]]:
        """Return the (column, row) of every cell that holds a character, in reading order."""
        if _checked_char("char", char) not in self._chars:
            return []
        found = np.argwhere(self._raycaster.cells.tiles == self._tile(char)) - RING
        return [(column, row) for row, column in found.tolist()]

    def move_door(self, column: int, row: int, amount: float) -> float:
        """Slide a door open by `amount`, or shut if that is negative. Return how open it now is.

        A door stops at 0, which is shut, and at 1, which is wide open.
        """
        cells, index = self._raycaster.cells, self._index((column, row))
        if self._shapes[cells.tiles[index]] != PANEL_ALONG_X:
            raise ValueError(f"column {column}, row {row} holds {self[column, row]!r}, not a door")
        amount = check_range("amount", amount, -math.inf, math.inf)
        openness = min(max(self._openness.get(index, 0.0) + amount, 0.0), 1.0)
        self._openness[index], cells.slides[index] = openness, round(openness * WIDE_OPEN)
        return openness

    def light_at(self, point: Vector, camera: Camera | None = None) -> int:
        """Return the light at a point, as a tint. With a camera it darkens with distance too."""
        point = _checked_point("point", point)
        light = self._raycaster.light_around(point.x + RING, point.z + RING, 0)
        brightness = 1.0
        if camera is not None:
            camera = _checked_camera(camera)
            depth = (point - camera.position).dot(camera.orientation.forward)
            brightness = distance_light(depth, self._raycaster.materials.light_falloff)
        # Lamps can be brighter than a tint. Clipping the channels one by one would change the hue.
        brightness = min(brightness, 128 / max(*light.to_bytes(3), 1))
        return as_tint(mix(BLACK, light, round(256 * brightness)))

    def _tile(self, char: str) -> int:
        """Return a character's tile, and give it one if it is new."""
        if char not in self._chars:
            if len(self._chars) == MAX_TILES:
                raise ValueError(f"a grid has at most {MAX_TILES - 1} different characters")
            self._chars.append(char)
        return self._chars.index(char)

    def _index(self, cell: tuple[int, int]) -> tuple[int, int]:
        """Return a (column, row) as an index into the arrays."""
        if not (np.shape(cell) == (2,) and all(hasattr(n, "__index__") for n in cell)):
            raise TypeError(f"a cell's column and row must be two whole numbers, not {cell!r:.60}")
        (column, row), (columns, rows) = cell, self.size
        if not (0 <= column < columns and 0 <= row < rows):
            raise IndexError(f"column {column}, row {row} is outside the {columns}x{rows} grid")
        return int(row) + RING, int(column) + RING


@public
def draw_grid(
    frame: Framebuffer,
    grid: Grid,
    camera: Camera,
    seconds: float = 0.0,
    lights: Sequence[PointLight] = (),
) -> None:
    """Fill every pixel and depth of a frame with a grid. Draw meshes and billboards afterwards.

    `seconds` makes lamps flicker. `lights` shine in this frame only, so they can move.
    """
    raycaster, camera = grid._raycaster, _checked_camera(camera)
    check_int("lights' count", len(lights), 0, MAX_FLASHES)
    if raycaster.lighting:
        raycaster.lighting.begin_frame(seconds, np.array([_flash(light) for light in lights]))
    x, y, z = position = camera.position + Vector(RING, 0, RING)
    forward, up = camera.orientation.forward, camera.orientation.up
    heading = math.degrees(math.atan2(-forward.z, forward.x))
    viewpoint = Viewpoint(x, z, heading, camera.half_width(), camera._shear, y)
    # One ray for each column is far faster, but it needs a level camera with walls all around it.
    is_level = up.y > 0 and math.hypot(up.x, up.z) < _MAX_LEVEL_TILT
    is_indoors = not raycaster.materials.sky and is_valid(viewpoint, *raycaster.cells.shapes.shape)
    if is_level and is_indoors and not raycaster.sees_ring(frame, viewpoint):
        raycaster.draw(frame, viewpoint)
    else:
        import_module(_PER_PIXEL).draw_per_pixel(frame, raycaster, position, camera)


def _code_points(rows: str | Sequence[str]) -> Picture:
    """Return a map's characters as a (rows, columns) array. Short rows are padded with spaces."""
    if isinstance(rows, str):
        if len(lines := rows.removeprefix("\ufeff").splitlines()) == 1:
            raise ValueError(f"rows must be a list, or a map's several lines, not {rows!r:.60}")
        rows = textwrap.dedent("\n".join(lines)).strip("\n").splitlines()
        below = [row for row in rows[1:] if row.strip()]
        if lines and lines[0].strip() and below and all(row.startswith("    ") for row in below):
            raise ValueError("rows are indented except for the first; begin it on a new line")
    # The lines of a file end in newlines, and the first may begin with a byte order mark.
    lines = [row.removeprefix("\ufeff").rstrip("\r\n") for row in rows]
    height = check_int("rows' count", len(lines), 1, limits.MAP_SIDE)
    width = check_int("rows' length", max(map(len, lines)), 1, limits.MAP_SIDE)
    text = "".join(line.ljust(width) for line in lines)
    if "\t" in text:
        raise ValueError("rows must have no tabs, since a tab could mean any number of cells")
    return np.frombuffer(text.encode("utf-32-le"), np.uint32).reshape(height, width)


def _legend(name: str, given: Mapping[str, Any] | None) -> dict[str, Any]:
    """Return a dict from characters to their meanings, with its keys checked."""
    items = () if given is None else given.items()
    return {_checked_char(f"{name}' key", char): value for char, value in items}


def _materials(
    walls: _Surfaces, doors: _Surfaces, floors: _Surfaces, lamps: Iterable[str]
) -> dict[str, Material]:
    """Return the material of each character that has a meaning."""
    walls, given_doors = _legend("walls", walls), _legend("doors", doors)
    if both := walls.keys() & given_doors.keys():
        raise ValueError(f"doors and walls both have {min(both)!r}")
    legend = dict.fromkeys(lamps, Material()) | {"#": Material(wall=[masonry(*surfaces.BRICKS)])}
    if doors is None:
        legend["D"] = Material(door=[masonry(*surfaces.PLANKS)])
    for char, surface in walls.items():
        legend[char] = Material(wall=[image_of(f"walls[{char!r}]", surface)])
    for char, surface in given_doors.items():
        legend[char] = Material(door=[image_of(f"doors[{char!r}]", surface)])
    for char, surface in _legend("floors", floors).items():
        image = image_of(f"floors[{char!r}]", surface)
        legend[char] = legend.get(char, Material())._replace(floor=[image])
    return legend


def _lamp_type(lamp: Color | Lamp) -> LampType:
    lamp = lamp if isinstance(lamp, Lamp) else Lamp(lamp)
    return LampType(parse_color(lamp.color), lamp.radius, lamp.flickers)


def _flash(light: PointLight) -> tuple[float, float, int, float]:
    """Return a point light as a row of the flashes of `Lighting`."""
    x, _, z = _checked_point("a light's position", light.position)
    strength = min(check_range("a light's strength", light.strength, 0, 1000), 1)
    color = mix(BLACK, parse_color(light.color), round(256 * strength))
    return x + RING, z + RING, color, check_range("a light's radius", light.radius, 1e-9, 1e15)


def _checked_char(name: str, char: str) -> str:
    if not (isinstance(char, str) and len(char) == 1):
        raise ValueError(f"{name} must be one character, not {char!r:.60}")
    return char


def _checked_point(name: str, point: Vector) -> Vector:
    return Vector(*(check_range(name, n, -_MAX_COORDINATE, _MAX_COORDINATE) for n in point))


def _checked_camera(camera: Camera) -> Camera:
    """Return a copy whose position is in range, and whose orientation has length 1."""
    orientation = camera.orientation
    check_range("camera.orientation's length", math.hypot(*orientation), 1e-9, 1e9)
    checked = copy.copy(camera)
    checked.position = _checked_point("camera.position", camera.position)
    checked.orientation = orientation.unit()
    return checked
