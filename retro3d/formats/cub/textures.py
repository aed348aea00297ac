"""Finding and opening the textures that a .cub file names."""

import difflib
import hashlib
import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from retro3d import limits
from retro3d.bundled import ASSETS
from retro3d.errors import shorten
from retro3d.formats.cub.model import CubMap, FileVersion, Report
from retro3d.formats.cub.project import folders_above
from retro3d.formats.cub.values import IMAGE_NAME, MAX_FRAMES, Value
from retro3d.formats.image import Picture, TooManyTexelsError, read_picture
from retro3d.formats.source import UnreadableError


class TextureFinder:
    """Opens each file once, and reports the ones that it can't."""

    def __init__(self, report: Report, other_levels: Sequence[CubMap] = ()) -> None:
        self._report = report
        # Authors write paths from the folder that their own program runs in, above the map's.
        self._folders = [*folders_above(report.path), Path()]
        self.files: dict[FileVersion, Picture] = {}
        self._held = {file: picture for cub in other_levels for file, picture in cub.files.items()}
        self._frames: dict[tuple[int, int], tuple[Picture, ...]] = {}

    def frames(self, path: Value, count: int = 1, may_be_list: bool = False) -> tuple[Picture, ...]:
        """The frames side by side in a texture, or in each of a list. None after a fault."""
        name = path.text.replace("\\", "/")
        found = self._find(name)
        names = name.split(maxsplit=MAX_FRAMES) if may_be_list and found is None else []
        if 1 < len(names) <= MAX_FRAMES // count and all(map(IMAGE_NAME.search, names)):
            parts = (path._replace(text=part) for part in names)
            return tuple(frame for part in parts for frame in self.frames(part, count))
        if found is None:
            return self._fail("missing-texture", path, self._why_missing(name))
        return self._frames_in(found, path, count)

    def _frames_in(self, file: Path, path: Value, count: int) -> tuple[Picture, ...]:
        try:
            picture = self._open(file)
        except TooManyTexelsError as error:
            others = ", counting those of the other levels; play fewer at once"
            cause = error.cause + others * (len(self._held) > len(self.files))
            return self._fail("bad-texture", path, cause)
        except UnreadableError as error:
            return self._fail("bad-texture", path, error.cause)
        if not IMAGE_NAME.search(name := path.text.replace("\\", "/")):
            cause = f"'{shorten(name)}' is an image, but its name does not end like one, as in .xpm"
            self._report.warn("texture-name", path.line, path.column, cause)
        if picture.shape[1] % count:
            cause = f"is {picture.shape[1]} pixels wide, which does not split into {count} frames"
            return self._fail("bad-texture", path, cause)
        if (id(picture), count) not in self._frames:
            self._frames[id(picture), count] = _split(picture, count)
        return self._frames[id(picture), count]

    def _open(self, path: Path) -> Picture:
        status = path.stat()
        file = (os.path.realpath(path), status.st_size, status.st_mtime_ns)
        if file not in self._held:
            used = sum(picture.size for picture in self._held.values())
            self._held[file] = read_picture(path, limits.MAP_TEXELS - used)
        self.files[file] = self._held[file]
        return self.files[file]

    def _find(self, name: str) -> Path | None:
        return next(filter(os.path.isfile, (folder / name for folder in self._folders)), None)

    def _why_missing(self, name: str) -> str:
        if self._find(first := name.split(maxsplit=1)[0]):
            return (
                f"has extra text after the path '{shorten(first)}'; an element takes a whole line"
            )
        return _why_not_found([folder / name for folder in self._folders])

    def _fail(self, code: str, path: Value, cause: str) -> tuple[()]:
        self._report.error(code, path.line, path.column, f"'{shorten(path.text)}' {cause}")
        return ()


def _split(strip: Picture, count: int) -> tuple[Picture, ...]:
    """Frames that look the same are one object, which is how they come to be stored once."""
    if count == 1:
        return (strip,)
    distinct: dict[bytes, Picture] = {}
    return tuple(
        distinct.setdefault(hashlib.sha256(frame.tobytes()).digest(), frame)
        for frame in np.hsplit(strip, count)
    )


@cache
def bundled_frames(name: str, folder: Path = ASSETS / "maze") -> tuple[Picture, ...]:
    """A bundled texture. Its frames are square."""
    picture = read_picture(folder / name)
    return tuple(np.hsplit(picture, picture.shape[1] // picture.shape[0]))


def _why_not_found(candidates: list[Path]) -> str:
    if any(map(os.path.isdir, candidates)):
        return "is a folder, not an image"
    if any(map(os.path.exists, candidates)):
        return "is a pipe or a device, not an image"
    cause = "is not in the map's folder, the four above it or the working folder"
    for candidate in candidates:
        try:
            names = {file.name.lower(): file.name for file in candidate.parent.iterdir()}
        except (OSError, ValueError):
            continue
        for similar in difflib.get_close_matches(candidate.name.lower()[:255], names, 1, 0.8):
            return f"{cause}; did you mean '{shorten(names[similar])}'?"
    return cause
