"""Find the textures and other files that a model names. They must be on disk, near the model."""

import os
from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path, PureWindowsPath

from retro3d import limits
from retro3d.errors import shorten
from retro3d.formats.image import Picture, read_image
from retro3d.formats.models.parts import UnsupportedError
from retro3d.formats.source import UnreadableError

_TEXTURE_FOLDERS = ((), ("textures",), ("..", "textures"))
_MAX_FOLDERS_KEPT = 3
# The models in an asset pack often share such a folder, one or two levels above their own.
_SHARED_FOLDERS, _MAX_LEVELS_UP = ("textures", "texture", "tex", "maps", "materials"), 2


class Resources:
    """Resources finds and caches one model's external files, and collects its warnings."""

    def __init__(self, model: Path, is_retextured: bool = False) -> None:
        self.is_retextured = is_retextured  # If so, the caller has a texture, and none is read.
        self._folder, self._texels_left = model.parent, limits.MAP_TEXELS
        self._textures: dict[Path | bytes, Picture | None] = {}
        self._variants: dict[Hashable, Picture] = {}
        self._listing = cache(_listing)
        self.warnings: list[str] = []

    def warn(self, text: str) -> None:
        if text not in self.warnings:
            self.warnings.append(text)

    def find(self, name: str) -> Path:
        """Find a file despite another system's drive, slashes or case, or raise UnreadableError."""
        cause = "is missing"
        for parts in _candidate_paths(name):
            path: Path | None = self._folder
            for part in parts:
                path = path and self._find_entry(path, part)
            if not (path and os.path.isfile(path)):  # noqa: PTH113 (which never raises)
                continue
            if not _may_read(path, self._folder):
                cause = "is outside the model's folder (copy it there)"
                continue
            if path != self._folder / name.replace("\\", "/"):
                found = os.path.relpath(path, self._folder)
                self.warn(f"took '{shorten(found)}' for '{shorten(name)}'")
            return path
        raise UnreadableError(name, cause)

    def texture(self, name: str, data: bytes | None = None) -> Picture | None:
        """Load a texture from `data` or from the named file. On failure, warn and return None."""
        if self.is_retextured:
            return None
        try:
            source = self.find(name) if data is None else data
        except UnreadableError as error:
            self.warn(f"the texture '{shorten(name)}' {error.cause}, so its faces are plain")
            return None
        if source not in self._textures:
            self._textures[source] = None
            try:
                path = source if isinstance(source, Path) else name
                self._textures[source] = texture = read_image(path, self._texels_left, data)
                self._texels_left -= texture.size
            except UnreadableError as error:
                self.warn(f"the texture '{shorten(name)}' {error.cause}")
        return self._textures[source]

    def variant(self, texture: Picture, make: Callable[..., Picture], *args: Hashable) -> Picture:
        """Return `make(texture, *args)`, cached so that materials share the result."""
        key = id(texture), *args
        if key not in self._variants:
            self._variants[key] = make(texture, *args)
            if sum(each.size for each in self._variants.values()) > (limit := limits.MAP_TEXELS):
                raise UnsupportedError(f"has textures past the limit of {limit:,} pixels")
        return self._variants[key]

    def _find_entry(self, folder: Path, name: str) -> Path | None:
        if os.path.exists(folder / name):  # noqa: PTH110
            return folder / name
        return self._listing(folder).get(name.lower())


def _may_read(file: Path, model_folder: Path) -> bool:
    """Return whether a model may read the file. A downloaded model must not show private files.

    Paths are resolved first, so neither `..` nor a symbolic link can escape.
    """
    file, model_folder = file.resolve(), model_folder.resolve()
    return file.is_relative_to(model_folder) or any(
        file.is_relative_to(above) and file.relative_to(above).parts[0].lower() in _SHARED_FOLDERS
        for above in model_folder.parents[:_MAX_LEVELS_UP]
    )


def _listing(folder: Path) -> dict[str, Path]:
    with suppress(OSError, ValueError):
        return {path.name.lower(): path for path in sorted(folder.iterdir())}
    return {}


def _candidate_paths(name: str) -> Iterator[tuple[str, ...]]:
    """Yield the relative paths to try for a name, best first."""
    path = PureWindowsPath(name)  # This class accepts both kinds of slash.
    parts = path.parts[1:] if path.anchor else path.parts
    if not path.anchor:  # An absolute path could lead to a network share.
        yield parts
    for kept in range(min(len(parts), _MAX_FOLDERS_KEPT), 1, -1):
        yield parts[-kept:]
    for folder in _TEXTURE_FOLDERS:
        yield (*folder, path.name)
