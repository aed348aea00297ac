"""Generated maps: seeded mazes, and a lettered room for testing a cub3D."""

import io
import os
import random
import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from retro3d.bundled import MAPS
from retro3d.errors import FileError, printable
from retro3d.formats.cub.model import FACES
from retro3d.formats.image import Picture, read_image
from retro3d.formats.output import atomic_write, check_writable
from retro3d.formats.xpm import FULL_ALPHA, encode_xpm, encode_xpm42

_WALL, _FLOOR = b"10"
_FACE_TEXTURES = {"NO": "stone", "SO": "stone-moss", "WE": "brick", "EA": "brick-ivy"}
_FLAT_TEXTURES = {"FT": "flagstone", "CT": "beams"}
_GAME_CELLS = ["CELL $ pickup", "CELL k key", "CELL L locked", "CELL X exit"]
_PICKUP_CHANCE, _DOOR_CHANCE = 0.6, 0.06
_LAMP, _LAMP_FRAMES, _LAMP_CHANCE = "CELL ^ sprite", 4, 0.16
_LIGHT_LINES = ["AMBIENT 84,84,112", "LIGHT ^ 184,124,60 4.5 flicker", "LIGHT X 64,176,96 4"]
_ENEMY_CELLS = ["CELL g enemy guard", "CELL h enemy hound", "CELL m enemy mage"]
_SUPPLY_CELLS = ["CELL a ammo", "CELL + health"]
_ENEMY_MIX, _SUPPLY_MIX = b"ghgmgh", b"a+"  # each is dealt out in turn
_SAFE_DISTANCE = 6  # cells around the start, in which no enemy begins
#: A dead end's distance from the start, and the flat indices of its room and its passage.
DeadEnd = tuple[int, int, int]


def write_maze(
    path: Path,
    size: tuple[int, int],
    seed: int,
    strict: bool,
    force: bool,
    lights: bool = False,
    enemies: int = 0,
    ending: str = ".xpm",
) -> list[Path]:
    """Write a maze and its textures, and return their paths.

    Lights and enemies leave the rest of a seed's maze as it is.
    """
    textures = _FACE_TEXTURES if strict else _FACE_TEXTURES | _FLAT_TEXTURES
    images = {w: read_image(MAPS / "textures" / f"{name}.png") for w, name in textures.items()}
    lines = ["F 74,66,58", "C 36,40,56", *([] if strict else _GAME_CELLS)]
    cells = make_maze(size, seed, game=not strict)
    if enemies:
        _add_enemies(cells, enemies, np.random.default_rng([seed, 1]))
        lines += _ENEMY_CELLS + _SUPPLY_CELLS
    if lights:
        _add_lamps(cells, np.random.default_rng([seed, 2]))
        lamp = read_image(MAPS / "textures" / "chandelier.png")
        images[_LAMP] = np.hsplit(lamp, _LAMP_FRAMES)[0]
        lines += _LIGHT_LINES
    lines += ["", *(row.tobytes().decode() for row in cells)]
    return _write_map(path, images, "\n".join([*lines, ""]), force, ending)


def write_lettered_room(path: Path, force: bool, ending: str = ".xpm") -> list[Path]:
    """Write the lettered room and its textures, and return their paths."""
    images = {word: lettered_face(word) for word in FACES}
    return _write_map(path, images, LETTERED_ROOM, force, ending)


def encode_texture(image: Picture, ending: str) -> bytes:
    """Return the contents of a .xpm file for MiniLibX, or of a .png or .xpm42 file for MLX42."""
    if ending != ".png":
        return encode_xpm(image) if ending == ".xpm" else encode_xpm42(image)
    file = io.BytesIO()
    pixels = image.astype("<u4").tobytes()
    Image.frombytes("RGBA", image.shape[::-1], pixels, "raw", "BGRA").save(file, "PNG")
    return file.getvalue()


def _write_map(
    path: Path, images: dict[str, Picture], rest: str, force: bool, ending: str
) -> list[Path]:
    """Write the images, and a map that has a line for each and then the text `rest`."""
    if not path.name.endswith(".cub"):
        raise FileError(printable(f"{path}: the file's name must end in .cub"))
    # Many students' parsers stop at a blank or an accent in a path.
    prefix = re.sub(r"[^A-Za-z0-9_-]", "_", path.stem)
    names = {word: f"{prefix}_{word.split()[-1].lower()}{ending}" for word in images}
    targets = [*(path.with_name(name) for name in names.values()), path]
    for target in reversed(targets):
        if os.path.lexists(target) and not force:
            raise FileError(printable(f"{target}: exists already; --force replaces it"))
        check_writable(target)

    folder = _texture_folder(path)
    text = "".join(f"{word} {folder}/{name}\n" for word, name in names.items()) + f"\n{rest}"
    contents = [*(encode_texture(image, ending) for image in images.values()), os.fsencode(text)]
    for target, content in zip(targets, contents, strict=True):
        with atomic_write(target) as file:
            file.write(content)
    return targets


def _texture_folder(path: Path) -> str:
    """Return the map's folder as a path from the working folder, where a cub3D looks for files."""
    folder = path.parent.resolve()
    if not folder.is_relative_to(Path.cwd()):
        return folder.as_posix()
    return "/".join([".", *folder.relative_to(Path.cwd()).parts])


def make_maze(size: tuple[int, int], seed: int, game: bool) -> NDArray[np.uint8]:
    """Return a maze's characters. Rooms lie at odd coordinates, with walls or passages between."""
    width, height = size
    cells, dead_ends = _carve((width - 1) | 1, (height - 1) | 1, random.Random(seed))
    if game:
        _add_items(cells, dead_ends, np.random.default_rng(seed))
    cells[1, 1] = ord("S" if cells[1, 2] == _WALL else "E")
    return np.pad(cells, ((0, 1 - height % 2), (0, 1 - width % 2)), constant_values=_WALL)


def _add_enemies(cells: NDArray[np.uint8], count: int, rng: np.random.Generator) -> None:
    """Add `count` enemies, and half as many supplies if there is room."""
    is_free = cells == _FLOOR
    is_free[: _SAFE_DISTANCE + 1, : _SAFE_DISTANCE + 1] = False
    indices = np.flatnonzero(is_free)
    if count > len(indices):
        raise ValueError(f"this maze has room for {len(indices):,} enemies; give a larger --size")
    chosen = rng.choice(indices, min(count + count // 2, len(indices)), replace=False)
    for part, mix in (chosen[:count], _ENEMY_MIX), (chosen[count:], _SUPPLY_MIX):
        cells.flat[part] = np.resize(list(mix), len(part))


def _add_lamps(cells: NDArray[np.uint8], rng: np.random.Generator) -> None:
    """Add lamps to some of the rooms, and one just ahead of the start."""
    rooms = cells[1::2, 1::2]
    is_lit = rng.random(rooms.shape, np.float32) < _LAMP_CHANCE
    is_lit[(0, 1) if cells[1, 1] == ord("E") else (1, 0)] = True
    rooms[is_lit & (rooms == _FLOOR)] = ord("^")


def _carve(width: int, height: int, rng: random.Random) -> tuple[NDArray[np.uint8], list[DeadEnd]]:
    """Carve a maze by randomized depth-first search, also called the recursive backtracker."""
    cells = bytearray([_WALL]) * (width * height)
    rooms = np.zeros((height + 2, width), np.uint8)  # spare rows catch steps past either end
    rooms[1 : height - 1 : 2, 1:-1:2] = 1
    unvisited = bytearray(rooms.tobytes())
    strides = (2, -2, 2 * width, -2 * width)
    stack = [width + 1]
    dead_ends = []
    advancing = True
    cells[stack[0]], unvisited[stack[0]] = _FLOOR, 0
    while stack:
        room = stack[-1]
        if choices := [room + stride for stride in strides if unvisited[room + stride]]:
            ahead = choices[int(rng.random() * len(choices))]
            cells[ahead] = cells[(room + ahead) // 2] = _FLOOR
            unvisited[ahead] = 0
            stack.append(ahead)
        else:
            if advancing:
                dead_ends.append((len(stack), room, (room + stack[-2]) // 2))
            stack.pop()
        advancing = bool(choices)
    return np.frombuffer(cells, np.uint8).reshape(height, width), dead_ends


def _add_items(
    cells: NDArray[np.uint8], dead_ends: list[DeadEnd], rng: np.random.Generator
) -> None:
    """Add doors, pickups, a key and an exit. Only the exit is locked, so the key can be reached."""
    for passages in (cells[1::2, 4::2], cells[4::2, 1::2]):
        passages[(passages == _FLOOR) & (rng.random(passages.shape) < _DOOR_CHANCE)] = ord("D")
    *others, (_, exit_room, exit_passage) = sorted(dead_ends)
    flat = cells.reshape(-1)
    rooms = np.array([room for _, room, _ in others], np.intp)
    flat[rooms[rng.random(len(rooms)) < _PICKUP_CHANCE]] = ord("$")
    room_before_lock = 2 * exit_passage - exit_room
    flat[rooms[len(rooms) // 2] if others else room_before_lock] = ord("k")
    flat[exit_passage], flat[exit_room] = b"LX"


# In this room any rendering bug shows, since no face, flip, heading or color looks like another.
# Each heading looks into a recess of its own shape, and so sees three of the four faces.
LETTERED_ROOM = """\
F 150,100,50
C 110,170,230

11111111111
11111001111
11111001111
11100000111
10000000111
10000N00001
10000000111
11100000111
11111001111
11111001111
11111001111
11111111111
"""

WALL_COLORS = {"NO": 0xC83C28, "SO": 0x28A070, "WE": 0x6C38C0, "EA": 0xC89C18}
_LETTERS = "NOSWEA"
_GLYPHS = """
#...# .###. .#### #...# ##### .###.
##..# #...# #.... #...# #.... #...#
##..# #...# #.... #...# #.... #...#
#.#.# #...# .###. #.#.# ####. #####
#..## #...# ....# #.#.# #.... #...#
#..## #...# ....# ##.## #.... #...#
#...# .###. ####. #...# ##### #...#
"""
_SIDE, _ZOOM = 64, 4
_WHITE, _DARK = 0xFFFFFF, 0x181818


def lettered_face(word: str) -> Picture:
    """Return a wall texture that shows its element's name. A corner wedge reveals any flip."""
    y, x = np.indices((_SIDE, _SIDE))
    pixels = np.full((_SIDE, _SIDE), WALL_COLORS[word], np.uint32)
    pixels[x + 2 * y < 36] = _WHITE
    pixels[(y >= 52) & (y < 56) & (x >= 10) & (x < 54)] = _DARK
    pixels[(np.minimum(x, y) == 0) | (np.maximum(x, y) == _SIDE - 1)] = _DARK
    glyphs = np.array([list(row) for row in _GLYPHS.strip().splitlines()]) == "#"
    for letter, left in zip(word, (10, 34), strict=True):
        glyph = glyphs[:, 6 * _LETTERS.index(letter) :][:, :5].repeat(_ZOOM, 0).repeat(_ZOOM, 1)
        pixels[20 : 20 + 7 * _ZOOM, left : left + 5 * _ZOOM][glyph] = _WHITE
    return pixels | np.uint32(FULL_ALPHA)
