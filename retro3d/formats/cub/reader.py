"""The judge: from a .cub file to a map, or to everything that is wrong with it."""

import os
from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from pathlib import Path

from retro3d.errors import FileError
from retro3d.formats.cub import cells
from retro3d.formats.cub.dressing import dress
from retro3d.formats.cub.elements import Elements, read_elements
from retro3d.formats.cub.layout import Layout
from retro3d.formats.cub.model import CubMap, Plan, Report
from retro3d.formats.cub.plans import check_texels, kinds_in_use, lay_out, make_plan, textures_of
from retro3d.formats.cub.textures import TextureFinder
from retro3d.formats.cub.values import CellMeaning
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
