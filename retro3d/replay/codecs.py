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
from retro3d.formats.elevation.reader import ENCODINGS, read_elevation
from retro3d.formats.image import read_gray
from retro3d.formats.source import FilePath, Parsed, read_lines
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
    """This codec is for elevation data as it was read, before any voids are filled."""

    encoding: str

    def pack(self, parsed: Elevation) -> Content:
        heights, spacing = parsed.heights, parsed.spacing
        details = {
            "shape": heights.shape,
            "encoding": parsed.encoding,
            "format": parsed.format,
            "spacing": spacing,
            "latitude": parsed.latitude,
        }
        data = heights.tobytes()
        digest = content_hash(data, *heights.shape, parsed.is_gray, *spacing or ())
        return Content(digest, details, data)

    def repack(self, path: FilePath, details: dict[str, Any]) -> Content:
        """Read with the recorded encoding, even if another would be guessed today."""
        if details["encoding"] not in ENCODINGS:
            raise ValueError("its encoding is not known")
        return self.pack(read_elevation(path, details["encoding"]))

    def unpack(self, content: Content, path: FilePath) -> Elevation:
        details = content.details
        shape = stored_shape(details, limits.IMAGE_SIDE)
        heights = np.frombuffer(content.data, np.float32).reshape(shape)
        low, high = (0, 1) if details["encoding"] in GRAYS else (-1e9, 1e9)
        with np.errstate(invalid="ignore"):
            for extreme in np.fmin, np.fmax:
                check_range("a height", float(extreme.reduce(heights, None)), low, high)
        spacing, latitude = details["spacing"], details["latitude"]
        if spacing is not None:
            spacing = Spacing(*(check_range("a cell", side, *CELL_RANGE) for side in spacing))
        if latitude is not None:
            latitude = check_range("the latitude", latitude, -90, 90)
        encoding, file_format = str(details["encoding"]), shorten(str(details["format"]))
        return Elevation(heights, encoding, file_format, spacing, latitude)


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
