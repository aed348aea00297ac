"""The files that a model names. They are only ever looked for on disk, around the model."""

import os
from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path, PureWindowsPath

from retro3d import limits
from retro3d.errors import shorten
from retro3d.formats.image import Picture, read_picture
from retro3d.formats.models.parts import RefusedError
from retro3d.formats.source import UnreadableError

_TEXTURE_FOLDERS = ((), ("textures",), ("..", "textures"))
_MAX_FOLDERS_KEPT = 3
# The models of a kit often share folders with these names, a level or two above their own.
_SHARED_FOLDERS, _MAX_LEVELS_UP = ("textures", "texture", "tex", "maps", "materials"), 2


class References:
    def __init__(self, model: Path) -> None:
        self._home, self._texels_left = model.parent, limits.MAP_TEXELS
        self._pictures: dict[Path | bytes, Picture | None] = {}
        self._variants: dict[Hashable, Picture] = {}
        self._listing = cache(_listing)
        self.warnings: list[str] = []

    def warn(self, text: str) -> None:
        if text not in self.warnings:
            self.warnings.append(text)

    def find(self, name: str) -> Path:
        """Names come from other people's disks, with their drives, slashes and letter case.

        Raises UnreadableError.
        """
        cause = "is missing"
        for parts in _guesses(name):
            path: Path | None = self._home
            for part in parts:
                path = path and self._inside(path, part)
            if not (path and os.path.isfile(path)):  # noqa: PTH113 (which never raises)
                continue
            if not _is_near(path, self._home):
                cause = "is outside the model's folder (copy it there)"
                continue
            if path != self._home / name.replace("\\", "/"):
                found = os.path.relpath(path, self._home)
                self.warn(f"took '{shorten(found)}' for '{shorten(name)}'")
            return path
        raise UnreadableError(name, cause)

    def picture(self, name: str, data: bytes | None = None) -> Picture | None:
        """From `data`, or else from the file of that name. If there is none, it warns."""
        try:
            source = self.find(name) if data is None else data
        except UnreadableError as error:
            self.warn(f"the texture '{shorten(name)}' {error.cause}, so its faces are plain")
            return None
        if source not in self._pictures:
            self._pictures[source] = None
            try:
                path = source if isinstance(source, Path) else name
                self._pictures[source] = picture = read_picture(path, self._texels_left, data)
                self._texels_left -= picture.size
            except UnreadableError as error:
                self.warn(f"the texture '{shorten(name)}' {error.cause}")
        return self._pictures[source]

    def variant(self, picture: Picture, make: Callable[..., Picture], *how: Hashable) -> Picture:
        """`make(picture, *how)`, made once however many materials ask for it."""
        key = id(picture), *how
        if key not in self._variants:
            self._variants[key] = make(picture, *how)
            if sum(each.size for each in self._variants.values()) > limits.MAP_TEXELS:
                raise RefusedError(f"has textures past the limit of {limits.MAP_TEXELS:,} pixels")
        return self._variants[key]

    def _inside(self, folder: Path, name: str) -> Path | None:
        if os.path.exists(folder / name):  # noqa: PTH110
            return folder / name
        return self._listing(folder).get(name.lower())


def _is_near(file: Path, home: Path) -> bool:
    """Whether a model in `home` may read the file. A downloaded one must not show private files.

    The file's real place decides, so neither `..` nor a symbolic link leads further.
    """
    file, home = file.resolve(), home.resolve()
    return file.is_relative_to(home) or any(
        file.is_relative_to(above) and file.relative_to(above).parts[0].lower() in _SHARED_FOLDERS
        for above in home.parents[:_MAX_LEVELS_UP]
    )


def _listing(folder: Path) -> dict[str, Path]:
    with suppress(OSError, ValueError):
        return {path.name.lower(): path for path in sorted(folder.iterdir())}
    return {}


def _guesses(name: str) -> Iterator[tuple[str, ...]]:
    path = PureWindowsPath(name)  # which reads both kinds of slash
    parts = path.parts[1:] if path.anchor else path.parts
    if not path.anchor:  # a whole path may lead to a network share
        yield parts
    for kept in range(min(len(parts), _MAX_FOLDERS_KEPT), 1, -1):
        yield parts[-kept:]
    for folder in _TEXTURE_FOLDERS:
        yield (*folder, path.name)
