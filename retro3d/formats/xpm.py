"""XPM images, and the XPM42 variant of the MLX42 library. Pixels are uint32 0xAARRGGBB.

An XPM holds a header, a color table that gives each color a key of a few characters, and rows of
keys. Pillow and SDL_image each misread a fifth or more of cub3D students' files.
"""

import re
from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.typing import NDArray

from retro3d.bundled import ASSETS
from retro3d.errors import shorten

FULL_ALPHA = 0xFF000000
SizeCheck = Callable[[int, int], None]

_COMMENT_OR_STRING = re.compile(rb'"([^"\n]*)"|/\*.*?(?:\*/|\Z)|//[^\n]*', re.DOTALL)
_HEADER = re.compile(rb"\s*(\d{1,9})\s+(\d{1,9})\s+(\d{1,9})\s+(\d{1,9})(?:\s|$)")
_VISUALS = ("c", "g", "g4", "m", "s")  # These are in order of preference; `s` is not a color.
_MLX_NONE = 0xFF000000  # what MiniLibX stores for None
_EIGHT_DIGITS = re.compile("#[0-9a-fA-F]{8}")
_MAX_TABLE_KEY_SIZE = 3  # A lookup table for longer keys would take gigabytes.
_KEY_CHARS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.+"


def decode_xpm(data: bytes, check_size: SizeCheck) -> NDArray[np.uint32]:
    """Decode XPM text, or raise ValueError. `check_size` is called before any allocation."""
    strings = [text for text in _COMMENT_OR_STRING.findall(data) if text]
    return _decode(strings, _xpm_palette, check_size)


def decode_xpm42(data: bytes, check_size: SizeCheck) -> NDArray[np.uint32]:
    lines = data.splitlines()[1:]
    is_gray = bool(lines) and lines[0].split()[4:5] == [b"m"]

    def read_palette(entries: list[str]) -> list[int]:
        colors = [_xpm42_color(entry.strip()) for entry in entries]
        return [_to_gray(color) for color in colors] if is_gray else colors

    return _decode(lines, read_palette, check_size)


def encode_xpm(pixels: NDArray[np.uint32]) -> bytes:
    """Encode up to 4096 colors in the basic form of XPM that MiniLibX reads."""
    header, colors, rows = _index_colors(pixels)
    strings = [header]
    for key, color in colors.items():
        strings.append(f"{key} c #{color & 0xFFFFFF:06X}" if color else f"{key} c None")
    body = ",\n".join(f'"{text}"' for text in strings + rows)
    return f"/* XPM */\nstatic char *texture[] = {{\n{body}\n}};\n".encode()


def encode_xpm42(pixels: NDArray[np.uint32]) -> bytes:
    """Encode up to 4096 colors as MLX42 reads them, which is as RRGGBBAA."""
    header, colors, rows = _index_colors(pixels)
    table = [f"{key} #{color & 0xFFFFFF:06X}{color >> 24:02X}" for key, color in colors.items()]
    return "\n".join(["!XPM42", f"{header} c", *table, *rows, ""]).encode()


def _index_colors(pixels: NDArray[np.uint32]) -> tuple[str, dict[str, int], list[str]]:
    """Return an XPM's header, the color of each key, and the rows of keys."""
    colors, indices = np.unique(np.where(pixels >= 2**31, pixels, 0), return_inverse=True)
    keys = [_KEY_CHARS[n // 64] + _KEY_CHARS[n % 64] for n in range(len(colors))]
    rows = ["".join(keys[n] for n in row) for row in indices.reshape(pixels.shape)]
    header = f"{pixels.shape[1]} {pixels.shape[0]} {len(colors)} 2"
    return header, dict(zip(keys, map(int, colors), strict=True)), rows


def _decode(
    strings: list[bytes], read_palette: Callable[[list[str]], list[int]], check_size: SizeCheck
) -> NDArray[np.uint32]:
    header = _HEADER.match(strings[0]) if strings else None
    if not header:
        raise ValueError("its XPM header (width, height, colors, characters per pixel) is missing")
    width, height, color_count, key_size = map(int, header.groups())
    if not (width and height and color_count and key_size):
        raise ValueError("its XPM header needs a size, a color and a character for each pixel")
    check_size(width, height)
    entries, rows = strings[1 : 1 + color_count], strings[1 + color_count :][:height]
    if len(rows) < height:
        raise ValueError(f"it is cut off: it has {len(rows)} of {height} rows of pixels")

    colors = read_palette([entry[key_size:].decode("latin-1") for entry in entries])
    palette = np.array([0, *colors], np.uint32)
    for number, row in enumerate(rows, 1):
        if len(row) < width * key_size:
            raise ValueError(f"row {number} has {len(row) // key_size} of {width} pixels")
    pixels = b"".join(row[: width * key_size] for row in rows)
    find = _look_up_keys if key_size <= _MAX_TABLE_KEY_SIZE else _search_keys
    indices = find([entry[:key_size] for entry in entries], pixels)
    if not indices.all():
        row_index, column = divmod(int(indices.argmin()), width)
        raise ValueError(f"pixel {column + 1} of row {row_index + 1} has no color in the table")
    return palette[indices].reshape(height, width)


def _look_up_keys(keys: list[bytes], pixels: bytes) -> NDArray[np.uint32]:
    """Return each pixel's index among the keys, counting from 1, or 0 for an unknown key."""
    key_size = len(keys[0])
    index_of_key = np.zeros(256**key_size, np.uint32)
    index_of_key[[int.from_bytes(key) for key in keys]] = range(1, len(keys) + 1)
    chars = np.frombuffer(pixels, np.uint8)
    numbers = chars[::key_size].astype(np.uint32)
    for offset in range(1, key_size):
        numbers <<= 8
        numbers |= chars[offset::key_size]
    return index_of_key[numbers]


def _search_keys(keys: list[bytes], pixels: bytes) -> NDArray[np.uint32]:
    """Do the same as `_look_up_keys` by binary search, which is slower but takes any key size."""
    known = np.array(keys)
    wanted = np.frombuffer(pixels, known.dtype)
    order = np.argsort(known, kind="stable").astype(np.uint32)
    nearest = order[np.searchsorted(known[order], wanted, side="right") - 1]
    return np.where(known[nearest] == wanted, nearest + 1, 0)


def _xpm_palette(entries: list[str]) -> list[int]:
    """Parse the color table. Like MiniLibX, read eight digits as AARRGGBB and show the last six."""
    names = [_color_name(entry) for entry in entries]
    numbers = {name: int(name[1:], 16) for name in names if _EIGHT_DIGITS.fullmatch(name)}
    transparent = {_MLX_NONE}
    # If visible colors use the top byte, it is alpha, and so 00000000 is transparent.
    if any(number >> 24 and number != _MLX_NONE for number in numbers.values()):
        transparent.add(0)
    colors = {
        name: 0 if number in transparent else FULL_ALPHA | number
        for name, number in numbers.items()
    }
    return [colors[name] if name in colors else _parse_color(name) for name in names]


def _xpm42_color(text: str) -> int:
    """Parse a color. Like MLX42, read eight digits as RRGGBBAA."""
    return int(text[7:] + text[1:7], 16) if _EIGHT_DIGITS.fullmatch(text) else _parse_color(text)


def _to_gray(color: int) -> int:
    """Convert a color to gray as MLX42 does, rounding each weighted channel down."""
    alpha, red, green, blue = color.to_bytes(4)
    brightness = int(0.299 * red) + int(0.587 * green) + int(0.114 * blue)
    return (alpha << 24) | (brightness * 0x010101)


def _color_name(entry: str) -> str:
    """Pick the best color from an entry that has one per visual, such as `c light blue m white`."""
    names: dict[str, str] = {}
    visual = ""
    for word in entry.split():
        if word in _VISUALS and (not visual or visual in names):
            visual = word
        else:
            names[visual] = names.get(visual, "") + word
    for visual in _VISUALS[:-1]:
        if visual in names:
            return names[visual]
    raise ValueError(f"its color table has an entry with no color: '{shorten(entry.strip())}'")


def _parse_color(text: str) -> int:
    name = text.lower()
    if name in ("none", "#none", "transparent"):
        return 0
    if re.fullmatch("#([0-9a-f]{3}){1,4}", name):
        digits = len(name) // 3
        channels = (name[1 + n * digits :][:digits] for n in range(3))
        return FULL_ALPHA | int("".join((channel * 2)[:2] for channel in channels), 16)
    if name not in _named_colors():
        raise ValueError(f"'{shorten(text)}' is not a color")
    return FULL_ALPHA | int(_named_colors()[name], 16)


@cache
def _named_colors() -> dict[str, str]:
    words = (ASSETS / "x11-colors.txt").read_text("ascii").split()
    return dict(zip(words[::2], words[1::2], strict=True))
