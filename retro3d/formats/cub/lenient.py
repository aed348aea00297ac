"""The lenient reader behind `retro3d play`: it repairs and guesses, and says what it assumed."""

import os
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from retro3d.errors import FileError
from retro3d.formats.cub import cells, guess, project, reader
from retro3d.formats.cub.hints import Hints
from retro3d.formats.cub.layout import Layout, blanks_are_floor, fill_enclosed_blanks, is_spaced
from retro3d.formats.cub.loose_elements import LooseReader
from retro3d.formats.cub.loose_textures import LooseTextureLoader
from retro3d.formats.cub.model import Assumptions, CellChoice, CubMap, Guess, Plan, Report, Topic
from retro3d.formats.cub.textures import build_map
from retro3d.formats.source import FilePath

_PRIVATE = "this seems to be a private format of its author's, not a map of 1 (wall) and 0 (floor)"
_MAX_CUSTOM_CHARS = 24  # this many, with little plain floor, suggest a private format
_MAX_UNKNOWN_LINES = 100  # more than this, with no plain floor, do too
_MAX_LINES = 100_000  # not counting empty ones
_REPAIRS = {
    "tab-in-map": "tabs are stops every four cells",
    "blank-in-map": "blanks inside the walls are solid",
    "open-area": "an area that is not closed can't be reached",
    "empty-line-in-map": "an empty line lies between closed parts",
}


class _RowSyntax(NamedTuple):
    """A _RowSyntax is one way to read the rows. Each is tried until one gives a closed map."""

    hashes_are_cells: bool = False  # otherwise they start comments
    joins_rows: bool = False  # across empty lines
    is_spaced: bool = False  # as `1 0 N 1`, in the assignment's first edition


_ROW_SYNTAXES = (
    _RowSyntax(),
    _RowSyntax(joins_rows=True),
    _RowSyntax(hashes_are_cells=True),
    _RowSyntax(is_spaced=True),
)


def load_cub(
    path: FilePath,
    meanings: Mapping[str, str] | None = None,
    other_levels: Sequence[CubMap] = (),
    strict: bool = False,
    choices: Mapping[str, CellChoice] | None = None,
) -> tuple[CubMap, list[str]]:
    """Return a playable map and at most one warning, or raise a FileError with the first error.

    The map shares texture files, and the limit on them, with `other_levels`. `choices` overrule the
    project's legend file and the guesses. With `strict` it is read as `check --strict` reads it.
    """
    if strict:
        cub, report = reader.read_cub(path, meanings, True, other_levels)
        if cub is None:
            raise _as_error(report)
        return cub, project.foreign_image_warnings(cub, path)
    attempt = _read(path, meanings, lambda attempt: attempt.guess(choices or {}))
    return attempt.build_map(other_levels), attempt.notes.warnings(os.fspath(path))


def reread_plan(
    path: FilePath,
    meanings: Mapping[str, str] | None,
    legend: Mapping[str, str],
    start: str,
    guessed: str,
) -> Plan:
    """Read a recorded map, taking its characters' kinds from `legend`. No texture is loaded."""
    return _read(path, meanings, lambda attempt: attempt.follow_legend(legend, start, guessed)).plan


def _read(
    path: FilePath, meanings: Mapping[str, str] | None, interpret: Callable[["_Attempt"], None]
) -> "_Attempt":
    """Return the first attempt that has no errors. `interpret` gives the characters their kinds."""
    overrides, file = reader.check_overrides(meanings), Report(os.fspath(path))
    reader.read_text(file)
    if not file.path.lower().endswith(".cub"):
        file.error("bad-extension", 1, 1, "the file's name must end in .cub")
    if len(file.lines) - file.lines.count("") > _MAX_LINES:
        file.error("too-large", 1, 1, f"there are more lines than the limit of {_MAX_LINES:,}")
    del file.errors[1:]
    if file.errors:
        raise _as_error(file)
    failures: list[Report] = []
    for syntax in _ROW_SYNTAXES:
        is_cut = failures and any(f.code == "empty-line-in-map" for f in failures[0].errors)
        if syntax.joins_rows and not is_cut:
            continue
        if syntax.hashes_are_cells and not any(line.lstrip()[:1] == "#" for line in file.lines):
            continue
        if syntax.is_spaced and not any(map(is_spaced, file.lines)):
            continue
        attempt = _Attempt(Report(file.path, lines=file.lines), overrides, syntax)
        if not attempt.report.errors:
            interpret(attempt)
        if not attempt.report.errors:
            return attempt
        failures.append(attempt.report)
    raise _as_error(failures[0])


def _as_error(report: Report, shown: int = 1) -> FileError:
    others = len(report.errors) - shown
    advice = [f"`retro3d check{' --strict' * report.strict}` lists the other errors"] * (others > 0)
    return FileError("\n".join([*report.describe(report.errors[:shown]), *advice]))


class _Attempt:
    """An _Attempt reads a file with one row syntax. `guess` or `follow_legend` makes its plan."""

    plan: Plan

    def __init__(
        self, report: Report, overrides: Mapping[str, cells.Kind], syntax: _RowSyntax
    ) -> None:
        self.report, self.notes = report, Assumptions()
        self.guesses: dict[str, Guess] = {}
        self.choices: dict[str, CellChoice] = {}
        self._loose = LooseReader(report, overrides, self.notes)
        self._elements, self._extras = self._loose.read(syntax.hashes_are_cells), self._loose.extras
        rows = self._elements.row_lines
        if syntax.joins_rows:
            self.notes.add(Topic.MAP, "empty lines are left out")
        elif rows:
            is_row = set(rows)
            between = range(rows[0], rows[-1] + 1)
            rows = [n for n in between if n in is_row or not report.lines[n - 1].strip()]
        if syntax.is_spaced:
            self.notes.add(Topic.MAP, "the blanks between cells are left out")
        if not rows:
            self._report_no_map()
        elif layout := reader.lay_out(report, rows):
            if syntax.is_spaced and all(map(is_spaced, layout.rows)):
                layout = Layout(report, rows, [row[::2] for row in layout.rows])
            self._layout = layout
            self._counts = layout.counts()

    def _report_no_map(self) -> None:
        if len(self._extras) > 2:
            self._report_private_format(self._extras[-1][1].line)
        elif any(map(str.strip, self.report.lines)):
            cause = "there is no map; it is made of rows of 1 (wall) and 0 (floor)"
            self.report.error("no-map", len(self.report.lines), 1, cause)
        else:
            self.report.error("no-map", 1, 1, "the file is empty")

    def _stated(self, start: str) -> dict[str, cells.Kind]:
        """Return the kinds of the characters that need no guess."""
        known = {char: cells.MANDATORY_CELLS[char] for char in " 10"} | {start: cells.FLOOR}
        if "sprite texture" in self._elements.paths:
            known["2"] = cells.SPRITE
        return known | self._elements.kinds

    def follow_legend(self, legend: Mapping[str, str], start: str, guessed: str) -> None:
        if " " in guessed:
            fill_enclosed_blanks(self._layout)
        kinds = {char: cells.ALL_KINDS[name] for char, name in legend.items()}
        self._finish(self._stated(start) | kinds | self._elements.kinds, start, guessed)

    def guess(self, choices: Mapping[str, CellChoice]) -> None:
        # Choose the start, and list the characters whose kind is unknown.
        all_hints = Hints(self._extras, self._counts.keys() - set(" 10"))
        start = guess.choose_start(self._layout, self._elements.meanings, all_hints)
        expects_door = "door texture" in self._elements.paths or bool(all_hints.of_kind("door"))
        stated = self._stated(start)
        if self._must_guess_2(all_hints, expects_door):
            stated.pop("2", None)
        chars = [char for char in self._counts if char not in stated and char.isprintable()]
        if self._is_private(chars, len(stated)):
            self._report_private_format(self._layout.row_lines[0])
            return
        has_blank_floor = blanks_are_floor(self._layout, start, chars)
        if has_blank_floor:
            fill_enclosed_blanks(self._layout)
            self.notes.add(Topic.MAP, "blanks inside the walls are floor")
        # Guess those kinds, then find the images and colors that are still missing.
        hints = Hints(self._extras, [*chars, *self._imageless()])
        if chars and start in self._counts:
            guesser = guess.Guesser(self._layout, stated, chars, start, hints)
            self.guesses = guesser.guess(self._elements.lights, expects_door)
        self._assign_images(hints)
        if self.guesses:
            self._apply_choices(choices)
        kinds = dict.fromkeys(chars, cells.WALL) | {c: self._kind(c) for c in self.guesses}
        self._loose.use_spare_images(hints, (stated | kinds).values())
        textures = self._elements.textures
        doors = {char for char, kind in kinds.items() if kind in (cells.DOOR, cells.OPEN_DOOR)}
        if doors - textures.keys() and "door texture" not in textures:
            self._loose.use_project_door()
        self._loose.use_defaults()
        for word in hints.unused():
            self.notes.add(Topic.UNKNOWN, word)
        self._finish(stated | kinds, start, [*" " * has_blank_floor, *chars])
        if self.report.errors and "0" not in self._counts and len(self._extras) > 2:
            self._report_private_format(self._layout.row_lines[0])

    def _must_guess_2(self, hints: Hints, expects_door: bool) -> bool:
        """Return whether `2` may not be the `S` line's sprite: it is named, or is a door."""
        if "2" not in self._counts or "2" in self._elements.meanings:
            return False
        lacks_door = expects_door and "D" not in self._counts
        return "2" in hints.named or (lacks_door and guess.mostly_between_posts(self._layout, "2"))

    def _is_private(self, custom: Sequence[str], stated: int) -> bool:
        floor, others = self._counts.get("0", 0), sum(self._counts[char] for char in custom)
        return (
            (len(custom) >= _MAX_CUSTOM_CHARS and others > 2 * floor)
            or (not floor and len(self._extras) > _MAX_UNKNOWN_LINES)
            or len(custom) + stated > cells.MAX_CUSTOM_CELLS + len(cells.MANDATORY_CELLS)
        )

    def _report_private_format(self, line: int) -> None:
        self.report.errors.clear()
        self.report.error("no-map", line, 1, _PRIVATE)

    def _imageless(self) -> dict[str, cells.Kind]:
        """Return the characters in use that have a stated kind but no stated image."""
        meanings = self._elements.meanings.items()
        return {char: m.kind for char, m in meanings if not m.path and char in self._counts}

    def _assign_images(self, hints: Hints) -> None:
        """Take images from the hints, also for characters whose kind alone is stated."""
        stated = self._imageless()
        roles = {
            c: Guess("enemy" if kind.enemy_type else kind.name, "") for c, kind in stated.items()
        }
        for char, found in guess.assign_images(self.guesses | roles, hints).items():
            if char in self.guesses:
                self.guesses[char] = found
            elif found.image:
                is_door = stated[char].shape == cells.Shape.PANEL
                self._loose.set_image(char, found.image, first_only=is_door)

    def _apply_choices(self, choices: Mapping[str, CellChoice]) -> None:
        """Let the legend file and the player's choices overrule the guesses."""
        legend_file = project.find_legend_file(self.report.path)
        saved = project.read_legend_file(legend_file) if legend_file else {}
        if legend_file and saved.keys() & self.guesses.keys():
            self.notes.legend_file = os.fspath(legend_file)
        chosen = saved | dict(choices)
        self.choices = {char: chosen[char] for char in chosen if char in self.guesses}
        self.notes.guesses = {
            char: found
            for char, found in self.guesses.items()
            if char not in self.choices and not guess.is_standard(char, found)
        }
        for char, found in self.guesses.items():
            if (choice := self.choices.get(char)) and choice.image:
                self._loose.set_chosen_image(char, choice)
            elif found.image:
                is_door = self._kind(char).shape == cells.Shape.PANEL
                self._loose.set_image(char, found.image, first_only=is_door)

    def _kind(self, char: str) -> cells.Kind:
        """Return the chosen kind, or else the guess. Choosing a door leaves an open one open."""
        guessed = cells.ALL_KINDS[self.guesses[char].kind]
        chosen = cells.ALL_KINDS[self.choices[char].kind] if char in self.choices else guessed
        return guessed if (guessed, chosen) == (cells.OPEN_DOOR, cells.DOOR) else chosen

    def _finish(self, known: dict[str, cells.Kind], start: str, guessed: Collection[str]) -> None:
        kinds = reader.kinds_in_use(self._layout, known)
        if self._counts.get(start, 0) > 1:
            self.notes.add(Topic.MAP, f"the first of {self._counts[start]} '{start}' is the start")
        other_start = "" if start in cells.HEADINGS else start
        if other_start:
            self.notes.add(Topic.MAP, f"'{start}' is taken as the start")
        plan = reader.make_plan(self._layout, self._elements, kinds, start, guessed)
        for problem in self.report.warnings:
            if problem.code in _REPAIRS:
                self.notes.add(Topic.MAP, _REPAIRS[problem.code])
        if plan:
            in_use = "".join(char for char in kinds if char in guessed)
            self.plan = replace(plan, guessed=in_use, other_start=other_start)

    def build_map(self, other_levels: Sequence[CubMap]) -> CubMap:
        loader = LooseTextureLoader(self.report, other_levels, self.notes)
        images = loader.load_all(self._elements.textures)
        stated = {char for char, meaning in self._elements.meanings.items() if meaning.path}
        loader.cut_sheets(images, self.plan, stated)
        cub = build_map(self.plan, images, loader.files)
        self.notes.outside = project.foreign_images(cub, self.report.path)
        if not self.report.errors:
            reader.check_texels(self.report, self._elements, cub)
        if self.report.errors:
            raise _as_error(self.report, shown=3)  # each is an image that exceeds a limit
        return replace(
            cub, guesses=self.guesses, choices=self.choices, summary=self.notes.summary()
        )
