"""The strict reader behind `retro3d check`: it returns a map, or every problem in the file."""

import os
import unicodedata
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from retro3d import limits
from retro3d.errors import FileError
from retro3d.formats.cub import cells
from retro3d.formats.cub.elements import ElementReader, Elements
from retro3d.formats.cub.layout import BLANK, TAB_STOP, Layout, beside, check_closure
from retro3d.formats.cub.model import CubMap, Plan, Report
from retro3d.formats.cub.textures import TextureLoader, build_map, drawn_texels
from retro3d.formats.source import FilePath, UnreadableError, read_lines

#: A Legend names the kind of each character that no `CELL` line or option gives a meaning.
Legend = Callable[[Elements], Mapping[str, str]]
_MAX_REPORTS_PER_CHAR = 5


def read_cub(
    path: FilePath,
    meanings: Mapping[str, str] | None = None,
    strict: bool = False,
    other_levels: Sequence[CubMap] = (),
) -> tuple[CubMap | None, Report]:
    """Return the map, or None if it has errors, and a report. `meanings` acts as `CELL` lines."""
    overrides = check_overrides(meanings)
    report = Report(os.fspath(path), strict)
    read_text(report)
    if Path(report.path).name == ".cub":
        report.warn("bad-extension", 1, 1, "the file has no name before .cub")
    cub = _read(report, overrides, other_levels) if report.lines else None
    for problems in (report.errors, report.warnings):
        problems.sort(key=lambda problem: (problem.line, problem.column))
    if not report.path.endswith(".cub"):  # a student's cub3D must refuse MAP.CUB
        report.error("bad-extension", 1, 1, "the file's name must end in .cub")
        report.errors.insert(0, report.errors.pop())
    return None if report.errors else cub, report


def parse_plan(
    path: FilePath, lines: list[str], meanings: Mapping[str, str] | None, legend: Legend
) -> Plan:
    """Parse a recorded map, taking its characters' kinds from `legend`. No texture is loaded."""
    report = Report(os.fspath(path), lines=lines)
    elements = ElementReader(report, check_overrides(meanings)).read()
    plan = None
    if layout := lay_out(report, elements.row_lines):
        named = {char: cells.ALL_KINDS[name] for char, name in legend(elements).items()}
        kinds = kinds_in_use(layout, cells.MANDATORY_CELLS | named | elements.kinds)
        plan = make_plan(layout, elements, kinds)
    if plan is None:
        raise FileError("\n".join(report.describe(report.errors)))
    return plan


def check_overrides(meanings: Mapping[str, str] | None) -> dict[str, cells.Kind]:
    """Return the kinds that `--cell` options name, or raise ValueError."""
    overrides = {char: cells.parse_kind(char, kind) for char, kind in (meanings or {}).items()}
    if len(overrides) > cells.MAX_CUSTOM_CELLS:
        raise ValueError(f"the limit is {cells.MAX_CUSTOM_CELLS} kinds of cell")
    return overrides


def read_text(report: Report) -> None:
    try:
        report.lines = read_lines(report.path)
    except UnreadableError as error:
        report.error("unreadable", 1, 1, f"this {error.cause}")


def _read(
    report: Report, overrides: Mapping[str, cells.Kind], other_levels: Sequence[CubMap]
) -> CubMap | None:
    elements = ElementReader(report, overrides).read()
    loader = TextureLoader(report, other_levels)
    images = loader.load_all(elements.textures)
    layout = lay_out(report, elements.row_lines)
    plan = make_plan(layout, elements, _interpret_chars(layout, elements)) if layout else None
    if plan is None:
        return None
    cub = build_map(plan, images, loader.files)
    check_texels(report, elements, cub)
    return cub


def _interpret_chars(layout: Layout, elements: Elements) -> dict[str, cells.Kind]:
    """Return the kind of each character in use, and report unknown and ambiguous ones."""
    known = cells.MANDATORY_CELLS
    if not layout.report.strict:
        lights = dict.fromkeys(elements.lights, cells.FLOOR)
        known = lights | known | cells.BONUS_CELLS | elements.kinds
    kinds = kinds_in_use(layout, known)
    for char in kinds:
        names_sprite = char == "2" and "sprite texture" in elements.paths
        if char in "23456789" and char not in elements.meanings and not names_sprite:
            kinds[char] = cells.DOOR if char == "2" else cells.SPRITE
            cause = f"'{char}' is taken as a {kinds[char].name}; --cell {char}=KIND changes that"
            position = next(layout.positions(layout.chars == ord(char), 1))
            layout.error("guessed-cell", position, cause, warning=True)
    return kinds


def make_plan(
    layout: Layout,
    elements: Elements,
    kinds: dict[str, cells.Kind],
    start_char: str = "",
    guessed: Collection[str] = (),
) -> Plan | None:
    """Check the start and the walls, and return the plan, or None if the report has errors.

    The first `start_char` is the start. A `guessed` door or sprite may touch the outside.
    """
    grid = _index_cells(layout, kinds)
    if start_char:
        is_start = layout.chars == ord(start_char)
        is_start.flat[np.flatnonzero(is_start)[1:]] = False
    else:
        is_start = np.array([char in cells.HEADINGS for char in kinds])[grid]
    start = _find_start(layout, is_start)
    is_open = np.array([not cells.is_sealed(kind) for kind in kinds.values()])[grid]
    if guessed:
        may_close = np.array([c in guessed and kind != cells.FLOOR for c, kind in kinds.items()])
        is_open &= ~(may_close[grid] & beside(layout.chars == BLANK))
    check_closure(layout, is_open, is_start)
    if layout.report.errors:
        return None
    textures = {key: (path.text, frames) for key, (path, frames) in elements.textures.items()}
    inside = np.ascontiguousarray(grid[1:-1, 1:-1])
    lights = {char: light for char, light in elements.lights.items() if char in kinds}
    return Plan(inside, kinds, start, textures, elements.colors, elements.window_size, lights)


def check_texels(report: Report, elements: Elements, cub: CubMap) -> None:
    """Report an error if the map's textures would take too much memory to draw."""
    if (texels := drawn_texels(cub)) > limits.MAP_TEXELS:
        cause = (
            f"the textures take {texels:,} pixels, past the limit of {limits.MAP_TEXELS:,}; "
            "every frame counts, and cells' floors count at the size of the largest floor"
        )
        last_line = max(path.line for path, _ in elements.textures.values())
        report.error("too-large", last_line, 1, cause)


def lay_out(report: Report, row_lines: list[int]) -> Layout | None:
    """Make a Layout of these lines. Return None if there are none or the map is too large."""
    longest_side = limits.LONGEST_MAP_SIDE
    lines, rows, width = [], [], 0
    for number in row_lines:
        lines.append(report.lines[number - 1].rstrip())
        rows.append(lines[-1][: longest_side + 1].expandtabs(TAB_STOP))
        width = max(width, len(rows[-1]))
        if max(width, len(rows)) > longest_side or width * len(rows) > limits.MAP_CELLS:
            limit = f"{limits.MAP_CELLS:,} cells, or {longest_side:,} on a side"
            report.error("too-large", number, 1, f"the map is larger than the limit of {limit}")
            return None
    for number, line in zip(row_lines, lines, strict=True):
        if "\t" in line:
            cause = f"the map has tabs, read as stops every {TAB_STOP} cells; blanks are safer"
            report.warn("tab-in-map", number, line.index("\t") + 1, cause)
            break
    return Layout(report, row_lines, rows) if rows else None


def kinds_in_use(layout: Layout, known: Mapping[str, cells.Kind]) -> dict[str, cells.Kind]:
    """Return the kind of each character in use, the blank first. Report unknown ones."""
    used = layout.counts()
    for char in [char for char in used if char not in known][:20]:
        cause = _why_unknown(char, layout.report.strict)
        for position in layout.positions(layout.chars == ord(char), _MAX_REPORTS_PER_CHAR):
            layout.error("bad-char", position, cause)
    kinds = {" ": cells.OUTSIDE, "1": known["1"]}
    return kinds | {char: known[char] for char in used if char in known}


def _why_unknown(char: str, strict: bool) -> str:
    if 0xDC80 <= ord(char) <= 0xDCFF:  # how "surrogateescape" decodes a stray byte
        return f"the byte 0x{ord(char) - 0xDC00:X} is not UTF-8 text, and not a cell"
    if not char.isprintable():
        return f"U+{ord(char):04X} {unicodedata.name(char, 'control character')} is not a cell"
    if strict:
        return f"'{char}' is not a cell of the mandatory dialect, which has 0 1 N S E W and blank"
    hint = f"the start is a capital {char.upper()}, or " if char in "nsew" else ""
    return f"'{char}' is not a cell; {hint}give it a meaning with --cell {char}=KIND"


def _index_cells(layout: Layout, kinds: dict[str, cells.Kind]) -> NDArray[np.uint8]:
    # An unknown character counts as tile 1, a wall, so that it is not reported again as a leak.
    tile_of_char = np.ones(max(int(layout.chars.max()), ord("1")) + 1, np.uint8)
    tile_of_char[[ord(char) for char in kinds]] = range(len(kinds))
    return tile_of_char[layout.chars]


def _find_start(layout: Layout, is_start: NDArray[np.bool_]) -> tuple[float, float, float]:
    positions = list(layout.positions(is_start))
    if not positions:
        cause = "there is no start; put N, S, E or W on one floor cell"
        layout.report.error("no-player", layout.row_lines[0], 1, cause)
        return 0.0, 0.0, 0.0
    y, x = positions[0]
    for position in positions[1:]:
        cause = f"there is a start on line {layout.row_lines[y - 1]} already; keep only one"
        layout.error("many-players", position, cause)
    headings = cells.HEADINGS | cells.OTHER_HEADINGS
    return x - 0.5, y - 0.5, headings.get(chr(layout.chars[y, x]), headings["N"])
