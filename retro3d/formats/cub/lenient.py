"""Reading a map to play it: doing the best that can be done, and saying what was assumed."""

import os
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from typing import NamedTuple

from retro3d.errors import FileError
from retro3d.formats.cub import cells
from retro3d.formats.cub.elements import textures_of
from retro3d.formats.cub.grid import Layout, blanks_are_floor, fill_pockets, is_spaced
from retro3d.formats.cub.guess import (
    choose_start,
    guess_chars,
    is_usual,
    mostly_between_posts,
    with_pictures,
)
from retro3d.formats.cub.hints import Hints
from retro3d.formats.cub.loose_elements import (
    name_chosen_picture,
    name_picture,
    read_loosely,
    take_defaults,
    take_projects_door,
    take_spare_pictures,
)
from retro3d.formats.cub.loose_textures import WHOLE, LooseFinder, evident_grid, split_numbers
from retro3d.formats.cub.model import (
    Assumptions,
    CellChoice,
    CubMap,
    Guess,
    Plan,
    Report,
    Topic,
    outside_warnings,
)
from retro3d.formats.cub.project import find_sidecar, read_sidecar
from retro3d.formats.cub.reader import (
    check_overrides,
    check_texels,
    kinds_in_use,
    lay_out,
    make_plan,
    read_cub,
    read_text,
)
from retro3d.formats.cub.textures import dress, pictures_from_outside
from retro3d.formats.image import Picture

_PRIVATE = "this seems to be a private format of its author's, not a map of 1 (wall) and 0 (floor)"
_ALPHABET = 24  # so many made-up characters, with little plain floor, are a private format
_SCRIPT = 100  # and so are so many unknown lines, with no plain floor
_MAX_LINES = 100_000  # that are not empty
_REPAIRS = {
    "tab-in-map": "tabs are stops every four cells",
    "blank-in-map": "blanks inside the walls are solid",
    "open-area": "an area that is not closed can't be reached",
    "empty-line-in-map": "an empty line lies between closed parts",
}


class _Way(NamedTuple):
    """Of taking a file's lines. Each is tried in turn, until one gives a closed map."""

    hashes_are_cells: bool = False  # otherwise they start comments
    joins_rows: bool = False  # across empty lines
    is_spaced: bool = False  # as `1 0 N 1`, in the subject's first edition


_WAYS = _Way(), _Way(joins_rows=True), _Way(hashes_are_cells=True), _Way(is_spaced=True)


def load_cub(
    path: str | PathLike[str],
    meanings: Mapping[str, str] | None = None,
    other_levels: Sequence[CubMap] = (),
    strict: bool = False,
    choices: Mapping[str, CellChoice] | None = None,
) -> tuple[CubMap, list[str]]:
    """A playable map and at most one warning about it, or a FileError with one fault.

    It shares texture files, and the limit on them, with `other_levels`. `choices` overrule the
    project's legend file and the guesses. With `strict` it is read as `check --strict` reads it.
    """
    if strict:
        judged, report = read_cub(path, meanings, True, other_levels)
        if judged is None:
            raise _refusal(report)
        return judged, outside_warnings(os.fspath(path), pictures_from_outside(judged, path))
    reading = _read(path, meanings, lambda reading: reading.guess(choices or {}))
    return reading.dress(other_levels), reading.notes.warnings(os.fspath(path))


def reread_plan(
    path: str | PathLike[str],
    meanings: Mapping[str, str] | None,
    legend: Mapping[str, str],
    start: str,
    guessed: str,
) -> Plan:
    """A map as an earlier run read it: by `legend`, with nothing guessed and no texture opened."""
    return _read(path, meanings, lambda reading: reading.follow(legend, start, guessed)).plan


def _read(
    path: str | PathLike[str],
    meanings: Mapping[str, str] | None,
    interpret: Callable[["_Reading"], None],
) -> "_Reading":
    overrides, file = check_overrides(meanings), Report(os.fspath(path))
    read_text(file)
    if not file.path.lower().endswith(".cub"):
        file.error("bad-extension", 1, 1, "the file's name must end in .cub")
    if len(file.lines) - file.lines.count("") > _MAX_LINES:
        file.error("too-large", 1, 1, f"there are more lines than the limit of {_MAX_LINES:,}")
    del file.errors[1:]
    if file.errors:
        raise _refusal(file)
    refusals: list[Report] = []
    for way in _WAYS:
        is_cut = refusals and any(f.code == "empty-line-in-map" for f in refusals[0].errors)
        if way.joins_rows and not is_cut:
            continue
        if way.hashes_are_cells and not any(line.lstrip()[:1] == "#" for line in file.lines):
            continue
        if way.is_spaced and not any(map(is_spaced, file.lines)):
            continue
        reading = _Reading(Report(file.path, lines=file.lines), overrides, way)
        if not reading.report.errors:
            interpret(reading)
        if not reading.report.errors:
            return reading
        refusals.append(reading.report)
    raise _refusal(refusals[0])


def _refusal(report: Report, shown: int = 1) -> FileError:
    others = len(report.errors) - shown
    advice = [f"`retro3d check{' --strict' * report.strict}` lists the other faults"] * (others > 0)
    return FileError("\n".join([*report.describe(report.errors[:shown]), *advice]))


class _Reading:
    plan: Plan

    def __init__(self, report: Report, overrides: Mapping[str, cells.Kind], way: _Way) -> None:
        self.report, self.notes = report, Assumptions()
        self.guesses: dict[str, Guess] = {}
        self.choices: dict[str, CellChoice] = {}
        self._elements, self._extras = read_loosely(
            report, overrides, self.notes, way.hashes_are_cells
        )
        rows = self._elements.row_lines
        if way.joins_rows:
            self.notes.add(Topic.MAP, "empty lines are left out")
        elif rows:
            is_row = set(rows)
            between = range(rows[0], rows[-1] + 1)
            rows = [n for n in between if n in is_row or not report.lines[n - 1].strip()]
        if way.is_spaced:
            self.notes.add(Topic.MAP, "the blanks between cells are left out")
        if not rows:
            self._refuse_mapless()
        elif layout := lay_out(report, rows):
            if way.is_spaced and all(map(is_spaced, layout.rows)):
                layout = Layout(report, rows, [row[::2] for row in layout.rows])
            self._layout = layout
            self._counts = layout.counts()

    def _refuse_mapless(self) -> None:
        if len(self._extras) > 2:
            self._refuse_as_private(self._extras[-1][1].line)
        elif any(map(str.strip, self.report.lines)):
            cause = "there is no map; it is made of rows of 1 (wall) and 0 (floor)"
            self.report.error("no-map", len(self.report.lines), 1, cause)
        else:
            self.report.error("no-map", 1, 1, "the file is empty")

    def _stated(self, start: str) -> dict[str, cells.Kind]:
        """The characters that need no guess."""
        known = {char: cells.MANDATORY_CELLS[char] for char in " 10"} | {start: cells.FLOOR}
        if "sprite texture" in self._elements.paths:
            known["2"] = cells.SPRITE
        return known | {char: meaning.kind for char, meaning in self._elements.meanings.items()}

    def follow(self, legend: Mapping[str, str], start: str, guessed: str) -> None:
        if " " in guessed:
            fill_pockets(self._layout)
        stated = self._stated(start)
        kinds = {char: cells.EVERY_KIND[name] for char, name in legend.items()}
        declared = {char: meaning.kind for char, meaning in self._elements.meanings.items()}
        self._finish(stated | kinds | declared, start, guessed)

    def guess(self, choices: Mapping[str, CellChoice]) -> None:
        about_all = Hints(self._extras, self._counts.keys() - set(" 10"))
        start = choose_start(self._layout, self._elements.meanings, about_all)
        expects_door = "door texture" in self._elements.paths or bool(about_all.of_kind("door"))
        stated = self._stated(start)
        if self._doubts_2(about_all, expects_door):
            stated.pop("2", None)
        chars = [char for char in self._counts if char not in stated and char.isprintable()]
        if self._is_private(chars, len(stated)):
            self._refuse_as_private(self._layout.row_lines[0])
            return
        has_blank_floor = blanks_are_floor(self._layout, start, chars)
        if has_blank_floor:
            fill_pockets(self._layout)
            self.notes.add(Topic.MAP, "blanks inside the walls are floor")
        hints = Hints(self._extras, [*chars, *self._pictureless()])
        if chars and start in self._counts:
            self.guesses = guess_chars(
                self._layout, stated, chars, start, hints, self._elements.lights, expects_door
            )
        self._find_pictures(hints)
        if self.guesses:
            self._take_guesses(choices)
        kinds = dict.fromkeys(chars, cells.WALL) | {c: self._kind(c) for c in self.guesses}
        take_spare_pictures(self._elements, hints, (stated | kinds).values(), self.notes)
        pictured = textures_of(self._elements)
        doors = {char for char, kind in kinds.items() if kind in (cells.DOOR, cells.OPEN_DOOR)}
        if doors - pictured.keys() and "door texture" not in pictured:
            take_projects_door(self._elements, self.report.path, self.notes)
        take_defaults(self._elements, self.notes)
        for word in hints.unused():
            self.notes.add(Topic.UNKNOWN, word)
        self._finish(stated | kinds, start, [*" " * has_blank_floor, *chars])
        if self.report.errors and "0" not in self._counts and len(self._extras) > 2:
            self._refuse_as_private(self._layout.row_lines[0])

    def _doubts_2(self, hints: Hints, expects_door: bool) -> bool:
        """`2` is the sprite of an `S` line, unless a line names it or it must be the door."""
        if "2" not in self._counts or "2" in self._elements.meanings:
            return False
        lacks_door = expects_door and "D" not in self._counts
        return "2" in hints.named or (lacks_door and mostly_between_posts(self._layout, "2"))

    def _is_private(self, made_up: Sequence[str], stated: int) -> bool:
        floor, others = self._counts.get("0", 0), sum(self._counts[char] for char in made_up)
        return (
            (len(made_up) >= _ALPHABET and others > 2 * floor)
            or (not floor and len(self._extras) > _SCRIPT)
            or len(made_up) + stated > cells.MAX_CUSTOM_CELLS + len(cells.MANDATORY_CELLS)
        )

    def _refuse_as_private(self, line: int) -> None:
        self.report.errors.clear()
        self.report.error("no-map", line, 1, _PRIVATE)

    def _pictureless(self) -> dict[str, cells.Kind]:
        """The characters in use that a `CELL` line or an option gives only a kind."""
        meanings = self._elements.meanings.items()
        return {char: m.kind for char, m in meanings if not m.path and char in self._counts}

    def _find_pictures(self, hints: Hints) -> None:
        """To state a character's kind does not lose the picture that the file's lines give it."""
        stated = self._pictureless()
        roles = {c: Guess("enemy" if kind.breed else kind.name, "") for c, kind in stated.items()}
        for char, guess in with_pictures(self.guesses | roles, hints).items():
            if char in self.guesses:
                self.guesses[char] = guess
            elif guess.picture:
                is_door = stated[char].shape == cells.Shape.PANEL
                name_picture(self._elements, char, guess.picture, is_still=is_door)

    def _take_guesses(self, choices: Mapping[str, CellChoice]) -> None:
        sidecar = find_sidecar(self.report.path)
        kept = read_sidecar(sidecar) if sidecar else {}
        if sidecar and kept.keys() & self.guesses.keys():
            self.notes.legend_file = os.fspath(sidecar)
        self.choices = {
            c: choice for c, choice in (kept | dict(choices)).items() if c in self.guesses
        }
        self.notes.guesses = {
            char: guess
            for char, guess in self.guesses.items()
            if char not in self.choices and not is_usual(char, guess)
        }
        for char, guess in self.guesses.items():
            if (choice := self.choices.get(char)) and choice.picture:
                name_chosen_picture(self._elements, char, choice, self.report.path)
            elif guess.picture:
                is_door = self._kind(char).shape == cells.Shape.PANEL
                name_picture(self._elements, char, guess.picture, is_still=is_door)

    def _kind(self, char: str) -> cells.Kind:
        guessed = self.guesses[char].kind
        chosen = self.choices[char].kind if char in self.choices else guessed
        return cells.EVERY_KIND[guessed if guessed == f"open {chosen}" else chosen]

    def _finish(
        self, known: Mapping[str, cells.Kind], start: str, guessed: Collection[str]
    ) -> None:
        kinds = kinds_in_use(self._layout, known)
        if self._counts.get(start, 0) > 1:
            self.notes.add(Topic.MAP, f"the first of {self._counts[start]} '{start}' is the start")
        other_start = "" if start in cells.HEADINGS else start
        if other_start:
            self.notes.add(Topic.MAP, f"'{start}' is taken as the start")
        plan = make_plan(self._layout, self._elements, kinds, start, guessed)
        for fault in self.report.warnings:
            if fault.code in _REPAIRS:
                self.notes.add(Topic.MAP, _REPAIRS[fault.code])
        if plan:
            in_use = "".join(char for char in kinds if char in guessed)
            self.plan = replace(plan, guessed=in_use, other_start=other_start)

    def dress(self, other_levels: Sequence[CubMap]) -> CubMap:
        finder = LooseFinder(self.report, other_levels, self.notes)
        pictures = {
            subject: finder.frames(path, frames, may_be_list=len(subject) == 1)
            for subject, (path, frames) in textures_of(self._elements).items()
        }
        self._cut_evident_sheets(pictures, finder)
        cub = dress(self.plan, pictures, finder.files)
        self.notes.outside = pictures_from_outside(cub, self.report.path)
        if not self.report.errors:
            check_texels(self.report, self._elements, cub)
        if self.report.errors:
            raise _refusal(self.report, shown=3)  # each is a picture past a limit
        return replace(cub, guesses=self.guesses, choices=self.choices, brief=self.notes.brief())

    def _cut_evident_sheets(
        self, pictures: dict[str, tuple[Picture, ...]], finder: LooseFinder
    ) -> None:
        """Each grid goes into the plan as if its line stated it, so a replay looks the same."""
        kinds = self.plan.kinds | {"sprite texture": cells.SPRITE, "door texture": cells.DOOR}
        stated = {char for char, meaning in self._elements.meanings.items() if meaning.path}
        for subject, frames in pictures.items():
            shape = kinds.get(subject, cells.FLOOR).shape
            if len(frames) != 1 or subject in stated or shape == cells.Shape.FLAT:
                continue
            name, numbers = split_numbers(self.plan.textures[subject][0])
            grid = evident_grid(frames[0], shape == cells.Shape.BILLBOARD)
            if grid != WHOLE and numbers != [1, 1]:
                pictures[subject] = finder.cut(name, frames[0], grid)
                self.plan.textures[subject] = f"{name} {grid.columns} {grid.rows}", 1
