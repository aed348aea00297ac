"""Convert maps, scripts and heightmaps to and from the form in which a recording holds them.

Stored recordings depend on each hash and on the layout of each array, so neither may change.
"""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from retro3d import limits
from retro3d.errors import check_int, check_range, printable, shorten
from retro3d.formats import radar
from retro3d.formats.cub import cells
from retro3d.formats.cub.elements import MAX_FRAMES
from retro3d.formats.cub.lenient import load_cub, reread_plan
from retro3d.formats.cub.loose_textures import load_plan_textures
from retro3d.formats.cub.model import CellChoice, CellLight, CubMap, Plan
from retro3d.formats.cub.reader import parse_plan
from retro3d.formats.elevation.model import CELL_RANGE, GRAYS, Elevation, Spacing
from retro3d.formats.elevation.placement import LATTICE, MAX_REACH, Placement, Plane
from retro3d.formats.elevation.reader import ENCODINGS, read_elevation, read_heights
from retro3d.formats.image import read_gray
from retro3d.formats.source import FilePath, Parsed, read_lines
from retro3d.geometry.geography import Origin
from retro3d.scenes.user.program import Program, read_program


class Content(NamedTuple):
    """A parsed file, in the form in which a recording holds it."""

    hash: str  # It covers only what the simulation depends on.
    details: dict[str, Any]
    data: bytes


class Codec(Protocol[Parsed]):
    """A codec converts one kind of parsed file to and from a recording's `Content`."""

    def pack(self, parsed: Parsed) -> Content: ...

    def repack(self, path: FilePath, details: dict[str, Any]) -> Content:
        """Read a file from disk just as it was read for the recording that holds `details`."""

    def unpack(self, content: Content, path: FilePath) -> Parsed:
        """Check content, which may be hostile, and return it. `path` is where the file was."""


def content_hash(data: bytes, *metadata: object) -> str:
    return hashlib.sha256(data + " ".join(map(str, metadata)).encode()).hexdigest()[:32]


def stored_shape(details: dict[str, Any], max_side: int) -> tuple[int, int]:
    rows, columns = (check_int("a side", side, 1, max_side) for side in details["shape"])
    return rows, columns


@dataclass
class MapCodec:
    """This codec is for a .cub map with its warnings. It stores the cells but not the textures."""

    meanings: Mapping[str, str] | None
    other_levels: Sequence[CubMap]
    strict: bool = False
    choices: Mapping[str, CellChoice] | None = None

    def pack(self, parsed: tuple[CubMap, list[str]]) -> Content:
        content = pack_plan(parsed[0].plan)
        if parsed[0].summary:
            content.details["notice"] = parsed[0].summary
        return content

    def repack(self, path: FilePath, details: dict[str, Any]) -> Content:
        legend = dict(details["legend"])
        if "guessed" in details:
            heading, guessed = details["start"][2], str(details["guessed"])
            default = next((c for c, angle in cells.HEADINGS.items() if angle == heading), "N")
            start = str(details.get("other_start", default))
            content = pack_plan(reread_plan(path, self.meanings, legend, start, guessed))
            assumed = details.keys() & {"textures", "colors", "notice"}
            content.details.update({name: details[name] for name in assumed})
            return content
        return pack_plan(parse_plan(path, read_lines(path), self.meanings, lambda _: legend))

    def unpack(self, content: Content, path: FilePath) -> tuple[CubMap, list[str]]:
        cub, warnings = load_plan_textures(_unpack_plan(content), path, self.other_levels)
        summary = printable(str(content.details.get("notice", ""))[:300])
        return replace(cub, summary=summary), warnings


def pack_plan(plan: Plan) -> Content:
    details: dict[str, Any] = {
        "shape": plan.grid.shape,
        "legend": [[char, kind.name] for char, kind in plan.kinds.items()],
        "start": plan.start,
        "textures": plan.textures,
        "colors": plan.colors,
        "window_size": plan.window_size,
    }
    if plan.guessed is not None:
        details["guessed"] = plan.guessed
    if plan.other_start:
        details["other_start"] = plan.other_start
    if plan.lights:
        details["lights"] = plan.lights
    # Hash each cell's kind, so that changing its character or its texture leaves the hash alone.
    names = [kind.name for kind in plan.kinds.values()]
    ordered = sorted(set(names))
    kinds = np.array([ordered.index(name) for name in names], np.uint8)[plan.grid]
    digest = content_hash(kinds.tobytes(), *ordered, *plan.grid.shape, *plan.start)
    return Content(digest, details, plan.grid.tobytes())


def _unpack_plan(content: Content) -> Plan:
    """Rebuild a map's plan. Every value is checked, since the kernels check no bounds."""
    details = content.details
    rows, columns = stored_shape(details, limits.LONGEST_MAP_SIDE)
    grid = np.frombuffer(content.data, np.uint8).reshape(rows, columns).copy()
    kinds = {str(char): cells.ALL_KINDS[name] for char, name in details["legend"]}
    check_int("the number of kinds", len(kinds), int(grid.max()) + 1, 256)
    if next(iter(kinds.values())) != cells.OUTSIDE:
        raise ValueError("its first kind of cell is not the outside")
    x, y, angle = details["start"]
    start = (
        check_range("the start", x, 0, columns - 1e-6),
        check_range("the start", y, 0, rows - 1e-6),
        check_range("the heading", angle, 0, 360),
    )
    textures = {
        subject: (str(name), check_int("a number of frames", frames, 1, MAX_FRAMES))
        for subject, (name, frames) in dict(details["textures"]).items()
    }
    check_int("the number of textures", len(textures), 0, 256)
    colors = {
        subject: check_int("a color", color, 0, 0xFFFFFF)
        for subject, color in dict(details["colors"]).items()
    }
    window_size = None
    if details["window_size"] is not None:
        width, height = (check_int("a window's side", n, 1, 10**9) for n in details["window_size"])
        window_size = width, height
    lights = {
        char: CellLight(
            check_int("a color", color, 0, 0xFFFFFF),
            check_range("a light's radius", radius, 1e-20, limits.LIGHT_RADIUS),
            bool(flickers),
        )
        for char, (color, radius, flickers) in dict(details.get("lights", {})).items()
        if char in kinds
    }
    guessed = str(details["guessed"]) if "guessed" in details else None
    other_start = str(details.get("other_start", ""))
    return Plan(grid, kinds, start, textures, colors, window_size, lights, guessed, other_start)


class ScriptCodec:
    """This codec is for a radar script's tables of aircraft and towers."""

    def pack(self, parsed: radar.Script) -> Content:
        counts = {"aircraft": len(parsed.aircraft), "towers": len(parsed.towers)}
        tables = parsed.aircraft.tobytes() + parsed.towers.tobytes()
        lines = np.array(parsed.lines, np.uint32).tobytes()
        return Content(content_hash(tables, *counts.values()), counts, tables + lines)

    def repack(self, path: FilePath, details: dict[str, Any]) -> Content:
        return self.pack(radar.read_script(path))

    def unpack(self, content: Content, path: FilePath) -> radar.Script:
        count = check_int("aircraft", content.details["aircraft"], 0, limits.AIRCRAFT)
        tower_count = check_int("towers", content.details["towers"], 0, limits.TOWERS)
        aircraft = radar.table_from_bytes("A", content.data, count)
        rest = content.data[aircraft.nbytes :]
        towers = radar.table_from_bytes("T", rest, tower_count)
        lines = np.frombuffer(rest[towers.nbytes :], np.uint32).reshape(count)
        return radar.Script(aircraft, towers, lines.tolist())


class HeightmapCodec:
    """This codec is for an image's brightness, from 0 to 1, which `--encoding tiled` uses."""

    def pack(self, parsed: NDArray[np.float32]) -> Content:
        data = parsed.tobytes()
        return Content(content_hash(data, *parsed.shape), {"shape": parsed.shape}, data)

    def repack(self, path: FilePath, details: dict[str, Any]) -> Content:
        return self.pack(read_gray(path))

    def unpack(self, content: Content, path: FilePath) -> NDArray[np.float32]:
        shape = stored_shape(content.details, limits.IMAGE_SIDE)
        gray = np.frombuffer(content.data, np.float32).reshape(shape)
        if not ((gray >= 0) & (gray <= 1)).all():
            raise ValueError("a height is out of range")
        return gray


@dataclass
class ElevationCodec:
    """This codec is for elevation data as it was read, before it is resampled or filled."""

    encoding: str
    file_count: int

    def pack(self, parsed: Elevation) -> Content:
        details: dict[str, Any] = {
            "shape": parsed.heights.shape,
            "encoding": parsed.encoding,
            "format": parsed.format,
            "spacing": parsed.spacing,
            "step": parsed.step,
        }
        if placement := parsed.placement:
            details["placement"] = {
                "origin" if isinstance(placement.center, Origin) else "plane": placement.center,
                "reach": placement.reach,
                "uvs": placement.uvs.ravel().tolist(),
            }
        return _elevation_content(parsed.heights, details)

    def repack(self, path: FilePath, details: dict[str, Any]) -> Content:
        """Read only the heights. The recording says what they mean and where they lie."""
        if details["encoding"] not in ENCODINGS:
            raise ValueError("its encoding is not known")
        max_side = max(stored_shape(details, limits.IMAGE_SIDE))
        heights = read_heights(path, details["encoding"], max_side)
        return _elevation_content(heights, details | {"shape": heights.shape})

    def unpack(self, content: Content, path: FilePath) -> Elevation:
        details = content.details
        shape = stored_shape(details, limits.IMAGE_SIDE)
        heights = np.frombuffer(content.data, np.float32).reshape(shape)
        low, high = (0, 1) if details["encoding"] in GRAYS else (-1e9, 1e9)
        with np.errstate(invalid="ignore"):
            for extreme in np.fmin, np.fmax:
                check_range("a height", float(extreme.reduce(heights, None)), low, high)
        spacing, placement = details["spacing"], None
        if spacing is not None:
            spacing = Spacing(*(check_range("a cell", side, *CELL_RANGE) for side in spacing))
            if "placement" in details:  # Without one, the file's own grid is the land's.
                placement = _unpack_placement(details["placement"])
        step = check_int("the step", details.get("step", 1), 1, limits.RASTER_SIDE)
        encoding, file_format = str(details["encoding"]), shorten(str(details["format"]))
        return Elevation(heights, encoding, file_format, spacing, placement, step)


def _elevation_content(heights: NDArray[np.float32], details: dict[str, Any]) -> Content:
    data, is_gray = heights.tobytes(), details["encoding"] in GRAYS
    digest = content_hash(data, *heights.shape, is_gray, *details["spacing"] or ())
    return Content(digest, details, data)


def _unpack_placement(stored: dict[str, Any]) -> Placement:
    center: Origin | Plane
    if "origin" in stored:
        latitude, longitude = stored["origin"]
        latitude = check_range("the latitude", latitude, -90, 90)
        center = Origin(latitude, check_range("the longitude", longitude, -180, 180))
    else:
        center = Plane(*(check_range("the center", n, -1e15, 1e15) for n in stored["plane"]))
    east, south = (check_range("the reach", side, 1e-6, MAX_REACH) for side in stored["reach"])
    uvs = np.array(stored["uvs"], float).reshape(2, LATTICE, LATTICE)
    check_range("the placement", float(np.abs(uvs).max()), 0, 1e9)
    return Placement(center, (east, south), uvs)


class ProgramCodec:
    """A recording holds only the code's hash. What runs always comes from the named file."""

    def pack(self, parsed: Program) -> Content:
        return Content(content_hash(parsed.code.replace(b"\r", b"")), {}, b"")

    def repack(self, path: FilePath, details: dict[str, Any]) -> Content:
        return self.pack(read_program(path))

    def unpack(self, content: Content, path: FilePath) -> Program:
        program = read_program(path)
        return program._replace(has_changed=self.pack(program).hash != content.hash)


#: The codec for each function that a scene passes to `Files.load`. Its constructor takes the
#: arguments that the function takes after the path.
CODECS: dict[Callable[..., Any], Callable[..., Codec[Any]]] = {
    load_cub: MapCodec,
    radar.read_script: ScriptCodec,
    read_gray: HeightmapCodec,
    read_elevation: ElevationCodec,
    read_program: ProgramCodec,
}
