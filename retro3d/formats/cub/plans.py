"""From a file's rows and the meanings of its characters to its plan."""

import unicodedata
from collections.abc import Collection, Mapping

import numpy as np
from numpy.typing import NDArray

from retro3d import limits
from retro3d.formats.cub import cells
from retro3d.formats.cub.budget import drawn_texels
from retro3d.formats.cub.closure import check_closure
from retro3d.formats.cub.elements import Elements
from retro3d.formats.cub.layout import BLANK, TAB_STOP, Layout
from retro3d.formats.cub.model import CubMap, Plan, Report
from retro3d.formats.cub.regions import beside
from retro3d.formats.cub.values import Value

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


def textures_of(elements: Elements) -> dict[str, tuple[Value, int]]:
    """The path and the number of frames of each texture, by its subject or its character."""
    named = {subject: (path, 1) for subject, path in elements.paths.items()}
    stated = {char: (m.path, m.frames) for char, m in elements.meanings.items() if m.path}
    return named | stated | elements.pictures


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
