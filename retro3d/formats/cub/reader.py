"""The judge: from a .cub file to a map, or to everything that is wrong with it."""

import os
import unicodedata
from collections.abc import Callable, Collection, Mapping, Sequence
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from retro3d import limits
from retro3d.errors import FileError
from retro3d.formats.cub import cells
from retro3d.formats.cub.elements import CellMeaning, Elements, read_elements, textures_of
from retro3d.formats.cub.grid import BLANK, TAB_STOP, Layout, beside, check_closure
from retro3d.formats.cub.model import CubMap, Plan, Report
from retro3d.formats.cub.textures import TextureFinder, drawn_texels, dress
from retro3d.formats.source import UnreadableError, read_lines

#: Names the kind of each character that no `CELL` line or option gives a meaning.
Legend = Callable[[Elements], Mapping[str, str]]


def read_cub(
    path: str | PathLike[str],
    meanings: Mapping[str, str] | None = None,
    strict: bool = False,
    other_levels: Sequence[CubMap] = (),
) -> tuple[CubMap | None, Report]:
    """The map, unless the report has errors. `meanings` maps characters to kinds, like `CELL`."""
    overrides, report = check_overrides(meanings), Report(os.fspath(path), strict)
    read_text(report)
    if Path(report.path).name == ".cub":
        report.warn("bad-extension", 1, 1, "the file has no name before .cub")
    cub = _read(report, overrides, other_levels) if report.lines else None
    for faults in (report.errors, report.warnings):
        faults.sort(key=lambda fault: (fault.line, fault.column))
    if not report.path.endswith(".cub"):  # a student's cub3D must refuse MAP.CUB
        report.error("bad-extension", 1, 1, "the file's name must end in .cub")
        report.errors.insert(0, report.errors.pop())
    return None if report.errors else cub, report


def parse_plan(
    path: str | PathLike[str], lines: list[str], meanings: Mapping[str, str] | None, legend: Legend
) -> Plan:
    """A map as an earlier run read it: by `legend`, with nothing guessed and no texture opened."""
    report = Report(os.fspath(path), lines=lines)
    elements = read_elements(report, check_overrides(meanings))
    plan = None
    if layout := lay_out(report, elements.row_lines):
        named = {char: cells.EVERY_KIND[name] for char, name in legend(elements).items()}
        declared = {char: meaning.kind for char, meaning in elements.meanings.items()}
        kinds = kinds_in_use(layout, cells.MANDATORY_CELLS | named | declared)
        plan = make_plan(layout, elements, kinds)
    if plan is None:
        raise FileError("\n".join(report.describe(report.errors)))
    return plan


def check_overrides(meanings: Mapping[str, str] | None) -> dict[str, cells.Kind]:
    overrides = {char: cells.check_meaning(char, kind) for char, kind in (meanings or {}).items()}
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
    elements = read_elements(report, overrides)
    finder = TextureFinder(report, other_levels)
    pictures = {
        subject: finder.frames(path, frames, may_be_list=len(subject) == 1)
        for subject, (path, frames) in textures_of(elements).items()
    }
    layout = lay_out(report, elements.row_lines)
    plan = make_plan(layout, elements, _interpret_chars(layout, elements)) if layout else None
    if plan is None:
        return None
    cub = dress(plan, pictures, finder.files)
    check_texels(report, elements, cub)
    return cub


def _interpret_chars(layout: Layout, elements: Elements) -> dict[str, cells.Kind]:
    """The kind of each character in use, the blank first. Reports the doubtful and the unknown."""
    report = layout.report
    legend = {char: CellMeaning(kind) for char, kind in cells.MANDATORY_CELLS.items()}
    if not report.strict:
        legend = dict.fromkeys(elements.lights, CellMeaning(cells.FLOOR)) | legend
        legend |= {char: CellMeaning(kind) for char, kind in cells.BONUS_CELLS.items()}
        legend |= elements.meanings
    kinds = kinds_in_use(layout, {char: meaning.kind for char, meaning in legend.items()})
    for char in kinds:
        names_sprite = char == "2" and "sprite texture" in elements.paths
        if char in "23456789" and char not in elements.meanings and not names_sprite:
            kinds[char] = cells.DOOR if char == "2" else cells.SPRITE
            cause = f"'{char}' is taken as a {kinds[char].name}; --cell {char}=KIND changes that"
            place = next(layout.places(layout.chars == ord(char), 1))
            report.add(layout.fault("guessed-cell", place, cause), warning=True)
    return kinds


_PLACES_OF_ONE_CHAR = 5


def make_plan(
    layout: Layout,
    elements: Elements,
    kinds: dict[str, cells.Kind],
    start_char: str = "",
    guessed: Collection[str] = (),
) -> Plan | None:
    """The plan, unless the report has errors.

    With `start_char`, its first cell is the start. A door or a thing that was `guessed` may touch
    the outside, which is solid.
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
    textures = {key: (path.text, frames) for key, (path, frames) in textures_of(elements).items()}
    inside = np.ascontiguousarray(grid[1:-1, 1:-1])
    lights = {char: light for char, light in elements.lights.items() if char in kinds}
    return Plan(inside, kinds, start, textures, elements.colors, elements.window_size, lights)


def check_texels(report: Report, elements: Elements, cub: CubMap) -> None:
    if (texels := drawn_texels(cub)) > limits.MAP_TEXELS:
        cause = (
            f"the textures take {texels:,} pixels, past the limit of {limits.MAP_TEXELS:,}; "
            "every frame counts, and cells' floors count at the size of the largest floor"
        )
        last_line = max(path.line for path, _ in textures_of(elements).values())
        report.error("too-large", last_line, 1, cause)


def lay_out(report: Report, row_lines: list[int]) -> Layout | None:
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
    used = layout.counts()
    for char in [char for char in used if char not in known][:20]:
        cause = _why_unknown(char, layout.report.strict)
        for place in layout.places(layout.chars == ord(char), _PLACES_OF_ONE_CHAR):
            layout.report.add(layout.fault("bad-char", place, cause))
    kinds = {" ": cells.OUTSIDE, "1": known["1"]}
    return kinds | {char: known[char] for char in used if char in known}


def _why_unknown(char: str, strict: bool) -> str:
    if 0xDC80 <= ord(char) <= 0xDCFF:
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
    places = list(layout.places(is_start))
    if not places:
        cause = "there is no start; put N, S, E or W on one floor cell"
        layout.report.error("no-player", layout.row_lines[0], 1, cause)
        return 0.0, 0.0, 0.0
    y, x = places[0]
    for place in places[1:]:
        cause = f"there is a start on line {layout.row_lines[y - 1]} already; keep only one"
        layout.report.add(layout.fault("many-players", place, cause))
    headings = cells.HEADINGS | cells.OTHER_HEADINGS
    return x - 0.5, y - 0.5, headings.get(chr(layout.chars[y, x]), headings["N"])
