"""Finding a texture that is not quite where, or what, its line says."""

import os
import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path, PurePosixPath

from retro3d.errors import shorten
from retro3d.formats.cub.assumptions import Assumptions, Topic
from retro3d.formats.cub.model import CubMap, Report
from retro3d.formats.cub.project import project_pictures
from retro3d.formats.cub.sheets import WHOLE, Grid, cut, stated_grid
from retro3d.formats.cub.textures import TextureFinder
from retro3d.formats.cub.values import IMAGE_NAME, MAX_FRAMES, Value, image_names
from retro3d.formats.image import Picture

_LONGEST_PATH = 1024
# As in `a.png 4`, `a.png 4x2` and `a.png frames=4`. Any further numbers are not about frames.
_FRAME_NUMBERS = re.compile(
    r"[\s,;:]+(?:frames?[\s=:]+)?(\d{1,4})(?:[\s,x]+(\d{1,4}))?(?:\s+[-\d.]+)*$", re.I | re.A
)


class LooseFinder(TextureFinder):
    """Only a limit is an error here. A texture that can't be had gives no frames, and a note."""

    def __init__(self, report: Report, other_levels: Sequence[CubMap], notes: Assumptions) -> None:
        super().__init__(report, other_levels)
        self._notes = notes
        self._listings: dict[Path, list[str]] = {}

    def frames(self, path: Value, count: int = 1, may_be_list: bool = True) -> tuple[Picture, ...]:
        """With `may_be_list`, each file that it names is a frame; otherwise the first counts."""
        name, numbers = split_numbers(path.text.replace("\\", "/"))
        files = self._files(name)
        if not files and name.strip():
            names = image_names(name) or name.split()[:1]
            files = [file for part in names[:MAX_FRAMES] for file in self._files(part)]
            if files and (not may_be_list or len(names) < len(name.split())):
                shown = files[0].name + " and others" * (may_be_list and len(files) > 1)
                self._notes.add(Topic.READ, f"'{shorten(name, 60)}' as {shown}")
        if not files:
            return self._fail("missing-texture", path, "")
        files = files[: MAX_FRAMES if may_be_list else 1]
        frames = tuple(frame for file in files for frame in self._frames_in(file, path, count))
        if numbers and len(frames) == 1 and (grid := stated_grid(frames[0], numbers)) != WHOLE:
            return self.cut(name, frames[0], grid)
        if numbers and numbers[0] > 1:
            self._notes.add(Topic.READ, f"'{shorten(path.text, 60)}' without its numbers")
        return frames

    def cut(self, name: str, sheet: Picture, grid: Grid) -> tuple[Picture, ...]:
        self._notes.add(Topic.SHEET, f"{shorten(name, 80)} as {grid.columns}x{grid.rows}")
        return cut(sheet, grid)

    def _fail(self, code: str, path: Value, cause: str) -> tuple[()]:
        if "the limit of" in cause:
            return super()._fail(code, path, cause)
        self._notes.add(Topic.STAND_IN, f"{path.text} {cause}".strip())
        return ()

    def _files(self, name: str) -> list[Path]:
        """One image, or those in a folder in the order of their numbers."""
        if exact := self._find(name):
            return [exact]
        parts = PurePosixPath(name).parts
        if len(name) > _LONGEST_PATH or name.strip("./ ") == "" or len(image_names(name)) > 1:
            return []
        found = next(filter(None, (self._follow(top, parts) for top in self._folders)), None)
        if found and os.path.isdir(found):  # noqa: PTH112
            names = filter(IMAGE_NAME.search, self._list(found))
            return [found / name for name in sorted(names, key=lambda name: (len(name), name))]
        if found := found or self._elsewhere(parts):
            shown = "/".join(found.parts[-min(len(parts), 3) :])
            self._notes.add(Topic.FOUND, f"{name} as {shown}")
        return [found] if found else []

    def _follow(self, folder: Path, parts: Sequence[str]) -> Path | None:
        """Go down a path in any letter case, to a file with any image's ending."""
        for number, part in enumerate(parts, 1):
            names = self._list(folder)
            matches = [part] if part in ("..", "/") or part in names else []
            matches += [name for name in names if name.lower() == part.lower()]
            if number == len(parts):
                matches += [n for n in names if IMAGE_NAME.search(n) and _stem(n) == _stem(part)]
            if not matches:
                return None
            folder /= matches[0]
        return folder

    def _elsewhere(self, parts: Sequence[str]) -> Path | None:
        """The project's picture of that name whose folders agree best."""
        wanted = [part.lower() for part in reversed(parts[:-1])]

        def likeness(path: Path) -> tuple[int, bool]:
            folders = [part.lower() for part in reversed(path.parts[:-1])]
            return sum(map(str.__eq__, wanted, folders)), path.name == parts[-1]

        namesakes = [path for path in self._pictures if _stem(path.name) == _stem(parts[-1])]
        return max(namesakes, key=likeness, default=None)

    @cached_property
    def _pictures(self) -> list[Path]:
        return project_pictures(self._report.path)

    def _list(self, folder: Path) -> list[str]:
        if folder not in self._listings:
            try:
                self._listings[folder] = sorted(file.name for file in folder.iterdir())
            except (OSError, ValueError):
                self._listings[folder] = []
        return self._listings[folder]


def split_numbers(text: str) -> tuple[str, list[int]]:
    """An image's path, and the one or two numbers that may follow it."""
    match = _FRAME_NUMBERS.search(text) if len(text) <= _LONGEST_PATH else None
    if not match or not IMAGE_NAME.search(text[: match.start()]):
        return text, []
    return text[: match.start()], [int(number) for number in match.groups() if number]


def _stem(name: str) -> str:
    return IMAGE_NAME.sub("", name).lower()
