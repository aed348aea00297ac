"""Loading a map's textures, and assigning them to its walls, floors and sprites."""

import difflib
import hashlib
import os
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from retro3d import limits
from retro3d.bundled import ASSETS, MAPS
from retro3d.errors import shorten
from retro3d.formats.cub import cells
from retro3d.formats.cub.cells import Shape
from retro3d.formats.cub.elements import IMAGE_NAME, MANDATORY, MAX_FRAMES, Span
from retro3d.formats.cub.model import FACES, CubMap, FileVersion, Frames, Plan, Report, Tile
from retro3d.formats.cub.project import folders_above
from retro3d.formats.image import Picture, TooManyTexelsError, read_image
from retro3d.formats.source import TooLargeError, UnreadableError
from retro3d.formats.xpm import FULL_ALPHA

_SLOT_OF_KIND = {
    cells.SPRITE: "sprite texture",
    cells.DOOR: "door texture",
    cells.OPEN_DOOR: "door texture",
}
_DEFAULT_WALLS = dict(zip(FACES, ("stone.png", "stone.png", "brick.png", "brick.png"), strict=True))
_CHECKERBOARD = (np.indices((32, 32)) // 8).sum(axis=0) % 2
_STAND_IN = (np.where(_CHECKERBOARD, 0xFFC840C0, 0xFF302838).astype(np.uint32),)
_MAX_TILED_FLOOR_SIDE = 512
_NONE, _PLAIN = -1, 0  # no floor, and the map's own; any other floor is the number of its tile
_NEIGHBORS = np.array([(0, -1), (0, 1), (-1, 0), (1, 0), (-1, -1), (-1, 1), (1, -1), (1, 1)])
_MAX_SPREAD = 3  # how many cells away an inherited floor may come from


class TextureLoader:
    """A TextureLoader finds and opens each texture file once, and reports those that fail."""

    def __init__(self, report: Report, other_levels: Sequence[CubMap] = ()) -> None:
        self._report = report
        # Authors write paths from the folder that their own program runs in, above the map's.
        self._folders = [*folders_above(report.path), Path()]
        self.files: dict[FileVersion, Picture] = {}
        self._loaded = {file: image for cub in other_levels for file, image in cub.files.items()}
        self._frames: dict[tuple[int, int], Frames] = {}

    def load_all(self, textures: Mapping[str, tuple[Span, int]]) -> dict[str, Frames]:
        """Return each texture's frames. A character may have a list of files; a slot may not."""
        return {key: self.frames(path, n, len(key) == 1) for key, (path, n) in textures.items()}

    def frames(self, path: Span, count: int, may_be_list: bool) -> Frames:
        """Return the frames in an image or in a list of images, or no frames after an error."""
        name = path.text.replace("\\", "/")
        found = self._find(name)
        names = name.split(maxsplit=MAX_FRAMES) if may_be_list and found is None else []
        if 1 < len(names) <= MAX_FRAMES // count and all(map(IMAGE_NAME.search, names)):
            parts = (path._replace(text=part) for part in names)
            return tuple(frame for part in parts for frame in self.frames(part, count, False))
        if found is None:
            return self._fail("missing-texture", path, self._why_missing(name))
        return self._frames_in(found, path, count)

    def _frames_in(self, file: Path, path: Span, count: int) -> Frames:
        try:
            image = self._open(file)
        except TooManyTexelsError as error:
            others = ", counting those of the other levels; play fewer at once"
            cause = error.cause + others * (len(self._loaded) > len(self.files))
            return self._refuse("bad-texture", path, cause)
        except TooLargeError as error:
            return self._refuse("bad-texture", path, error.cause)
        except UnreadableError as error:
            return self._fail("bad-texture", path, error.cause)
        if not IMAGE_NAME.search(name := path.text.replace("\\", "/")):
            cause = f"'{shorten(name)}' is an image, but its name does not end like one, as in .xpm"
            self._report.warn("texture-name", path.line, path.column, cause)
        if image.shape[1] % count:
            cause = f"is {image.shape[1]} pixels wide, which does not split into {count} frames"
            return self._fail("bad-texture", path, cause)
        if (id(image), count) not in self._frames:
            self._frames[id(image), count] = _split(image, count)
        return self._frames[id(image), count]

    def _open(self, path: Path) -> Picture:
        status = path.stat()
        file = (os.path.realpath(path), status.st_size, status.st_mtime_ns)
        if file not in self._loaded:
            used = sum(image.size for image in self._loaded.values())
            self._loaded[file] = read_image(path, limits.MAP_TEXELS - used)
        self.files[file] = self._loaded[file]
        return self.files[file]

    def _find(self, name: str) -> Path | None:
        return next(filter(os.path.isfile, (folder / name for folder in self._folders)), None)

    def _why_missing(self, name: str) -> str:
        if self._find(first := name.split(maxsplit=1)[0]):
            path = shorten(first)
            return f"has extra text after the path '{path}'; an element takes a whole line"
        return _why_not_found([folder / name for folder in self._folders])

    def _fail(self, code: str, path: Span, cause: str) -> tuple[()]:
        """Handle a texture that can't be used. The lenient loader overrides this to forgive it."""
        return self._refuse(code, path, cause)

    def _refuse(self, code: str, path: Span, cause: str) -> tuple[()]:
        self._report.error(code, path.line, path.column, f"'{shorten(path.text)}' {cause}")
        return ()


def _split(strip: Picture, count: int) -> Frames:
    """Cut a strip into frames. Equal frames become one object, so that they are stored once."""
    if count == 1:
        return (strip,)
    distinct: dict[bytes, Picture] = {}
    return tuple(
        distinct.setdefault(hashlib.sha256(frame.tobytes()).digest(), frame)
        for frame in np.hsplit(strip, count)
    )


@cache
def bundled_frames(name: str, folder: Path = ASSETS / "maze") -> Frames:
    """Return the frames, which are square, of a texture that ships with retro3d."""
    image = read_image(folder / name)
    return tuple(np.hsplit(image, image.shape[1] // image.shape[0]))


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


def build_map(plan: Plan, images: dict[str, Frames], files: dict[FileVersion, Picture]) -> CubMap:
    """Join a plan and its textures' frames into a map. A missing texture gets a stand-in."""
    flat = {key: (np.full((1, 1), FULL_ALPHA | c, np.uint32),) for key, c in plan.colors.items()}
    images = {**flat, **images}  # a wall may have a color in place of a texture

    def image(slot: str) -> Picture:
        return (images.get(slot) or _STAND_IN)[0]

    def face(word: str) -> Picture:
        if MANDATORY[word] in plan.textures or MANDATORY[word] in plan.colors:
            return image(MANDATORY[word])
        return bundled_frames(_DEFAULT_WALLS[word], MAPS / "textures")[0]

    def surface(color: str, *slots: str) -> int | Picture:
        named = [slot for slot in slots if slot in plan.textures]
        return image(named[0]) if named else plan.colors.get(color, 0)

    def tile(char: str, kind: cells.Kind) -> Tile:
        is_guessed = char in (plan.guessed or "")
        frames = images.get(char) or images.get(_SLOT_OF_KIND.get(kind, ""))
        if frames and kind.shape == Shape.PANEL and (is_guessed or char not in plan.textures):
            frames = frames[:1]  # a door's other frames show it opening
        if not frames and is_guessed and kind in (cells.SPRITE, cells.SOLID):
            return Tile(kind, mark=char)
        if not frames and kind.texture:
            frames = bundled_frames(kind.texture)
        needs_stand_in = char in plan.textures and not kind.enemy_type
        return Tile(kind, frames or (_STAND_IN if needs_stand_in else ()))

    return CubMap(
        grid=plan.grid,
        tiles=tuple(tile(char, kind) for char, kind in plan.kinds.items()),
        start=plan.start,
        faces=tuple(map(face, FACES)),
        floor=surface("floor color", "floor texture"),
        ceiling=surface("ceiling color", "sky texture", "ceiling texture"),
        plan=plan,
        has_sky="sky texture" in plan.textures,
        window_size=plan.window_size,
        files=files,
    )


def tiled_floor_size(cub: CubMap) -> tuple[int, int] | None:
    """Return the height and width that all floors are resized to, if any cell has its own."""
    sizes = [t.frames[0].shape for t in cub.tiles if t.frames and t.kind.shape == Shape.FLAT]
    if not sizes:
        return None
    if not isinstance(cub.floor, int):
        sizes.append(cub.floor.shape)
    heights, widths = zip(*sizes, strict=True)
    return min(max(heights), _MAX_TILED_FLOOR_SIDE), min(max(widths), _MAX_TILED_FLOOR_SIDE)


def drawn_texels(cub: CubMap) -> int:
    """Count the texels that drawing the map takes. Small files can add up to a great many.

    An image counts once for each form that it is stored in: solid, cut out, resized or as the sky.
    """
    floor_size = tiled_floor_size(cub)
    uses = [(face, Shape.BLOCK) for face in cub.faces]
    uses += [(frame, tile.kind.shape) for tile in cub.tiles for frame in tile.frames]
    forms: dict[tuple[int, object], int] = {}
    if not isinstance(cub.floor, int):
        uses.append((cub.floor, Shape.FLAT))
    elif floor_size:
        forms[cub.floor, "color"] = floor_size[0] * floor_size[1]
    if not isinstance(cub.ceiling, int):
        forms[id(cub.ceiling), "sky" if cub.has_sky else "solid"] = cub.ceiling.size
    for image, shape in uses:
        if shape == Shape.FLAT and floor_size and image.shape != floor_size:
            forms[id(image), "resized"] = floor_size[0] * floor_size[1]
        else:
            forms[id(image), "cut out" if shape == Shape.BILLBOARD else "solid"] = image.size
    return sum(forms.values())


def floor_tiles(cub: CubMap) -> NDArray[np.uint8]:
    """Return, for each cell, the tile whose floor it shows. Tile 0 means the map's own floor.

    Sprites, doors and the start have no floor of their own, so they inherit one from a neighbor.
    """
    floor_of_tile, inherits = [], []
    for number, (char, tile) in enumerate(zip(cub.plan.kinds, cub.tiles, strict=True)):
        is_mark = char in cells.HEADINGS or (char in cub.lights and char != "0" and not tile.frames)
        is_floor = tile.kind == cells.FLOOR and not is_mark
        floor_of_tile.append(_NONE if not is_floor else number if tile.frames else _PLAIN)
        inherits.append(not is_floor and not cells.is_sealed(tile.kind))
    floors = np.pad(np.array(floor_of_tile, np.int16)[cub.grid], 1, constant_values=_NONE)
    positions = np.argwhere(np.array(inherits)[cub.grid]) + 1
    for _ in range(_MAX_SPREAD):
        neighbors = np.array([floors[tuple((positions + step).T)] for step in _NEIGHBORS])
        floors[tuple(positions.T)] = chosen = _pick_floor(neighbors)
        positions = positions[chosen == _NONE]
    return floors[1:-1, 1:-1].clip(_PLAIN).astype(np.uint8)


def _pick_floor(neighbors: NDArray[np.int16]) -> NDArray[np.int16]:
    """Pick the floor that lies on two opposite sides of each cell, or else the commonest.

    Where two floors cross, the narrower one wins, such as a carpet in a hall or a path over water.
    """
    sides = neighbors[:4]
    counts = (sides[:, None] == neighbors).sum(axis=1)
    is_on_both_sides = sides == sides[[1, 0, 3, 2]]
    is_textured = sides > _PLAIN
    scores = np.where(is_on_both_sides, 100 - 2 * counts + is_textured, 2 * counts - is_textured)
    best = np.where(sides == _NONE, -1, scores).argmax(axis=0)
    return np.take_along_axis(sides, best[None], axis=0)[0]
