"""XPM, and the XPM42 variant of the MLX42 library. Pixels are uint32 0xAARRGGBB.

Pillow and SDL_image each misread a fifth or more of the XPM files that cub3D students have.
"""

import re
from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.typing import NDArray

from retro3d.bundled import ASSETS
from retro3d.errors import shorten

OPAQUE = 0xFF000000
SizeCheck = Callable[[int, int], None]

_COMMENT_OR_STRING = re.compile(rb'"([^"\n]*)"|/\*.*?(?:\*/|\Z)|//[^\n]*', re.DOTALL)
_HEADER = re.compile(rb"\s*(\d{1,9})\s+(\d{1,9})\s+(\d{1,9})\s+(\d{1,9})(?:\s|$)")
_VISUALS = ("c", "g", "g4", "m", "s")  # best first; `s` is a symbol's name, not a color
_KEY_CHARS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.+"


def decode_xpm(data: bytes, check_size: SizeCheck) -> NDArray[np.uint32]:
    """Raises ValueError with the cause. `check_size` may refuse before anything is allocated."""
    strings = [text for text in _COMMENT_OR_STRING.findall(data) if text]
    return _decode(strings, _xpm_color, check_size)


def decode_xpm42(data: bytes, check_size: SizeCheck) -> NDArray[np.uint32]:
    return _decode(data.splitlines()[1:], lambda text: _color(text.strip()), check_size)


def encode_xpm(pixels: NDArray[np.uint32]) -> bytes:
    """The plainest XPM, which MiniLibX reads too. At most 4096 colors."""
    colors, indices = np.unique(np.where(pixels >= 2**31, pixels, 0), return_inverse=True)
    keys = [_KEY_CHARS[n // 64] + _KEY_CHARS[n % 64] for n in range(len(colors))]
    strings = [f"{pixels.shape[1]} {pixels.shape[0]} {len(colors)} 2"]
    for key, color in zip(keys, colors, strict=True):
        strings.append(f"{key} c #{color & 0xFFFFFF:06X}" if color else f"{key} c None")
    strings += ["".join(keys[n] for n in row) for row in indices.reshape(pixels.shape)]
    body = ",\n".join(f'"{text}"' for text in strings)
    return f"/* XPM */\nstatic char *texture[] = {{\n{body}\n}};\n".encode()


def _decode(
    strings: list[bytes], read_color: Callable[[str], int], check_size: SizeCheck
) -> NDArray[np.uint32]:
    header = _HEADER.match(strings[0]) if strings else None
    if not header:
        raise ValueError("its XPM header (width, height, colors, characters a pixel) is missing")
    width, height, color_count, key_size = map(int, header.groups())
    if not (width and height and color_count and 1 <= key_size <= 3):
        raise ValueError("its XPM header needs a size, a color and 1 to 3 characters a pixel")
    check_size(width, height)
    entries, rows = strings[1 : 1 + color_count], strings[1 + color_count :][:height]
    if len(rows) < height:
        raise ValueError(f"it is cut off: it has {len(rows)} of {height} rows of pixels")

    palette = np.array([0] + [read_color(e[key_size:].decode("latin-1")) for e in entries], "u4")
    entry_of_key = np.zeros(256**key_size, np.uint32)  # 0 stands for a key with no color
    entry_of_key[[int.from_bytes(e[:key_size]) for e in entries]] = range(1, color_count + 1)
    for number, row in enumerate(rows, 1):
        if len(row) < width * key_size:
            raise ValueError(f"row {number} has {len(row) // key_size} of {width} pixels")
    chars = np.frombuffer(b"".join(row[: width * key_size] for row in rows), np.uint8)
    keys = chars[::key_size].astype(np.uint32)
    for place in range(1, key_size):
        keys <<= 8
        keys |= chars[place::key_size]
    indices = entry_of_key[keys]
    if not indices.all():
        row_index, column = divmod(int(indices.argmin()), width)
        raise ValueError(f"pixel {column + 1} of row {row_index + 1} has no color in the table")
    return palette[indices].reshape(height, width)


def _xpm_color(entry: str) -> int:
    """An entry gives a color for each kind of display: `c light blue m white`."""
    names: dict[str, str] = {}
    visual = ""
    for word in entry.split():
        if word in _VISUALS and (not visual or visual in names):
            visual = word
        else:
            names[visual] = names.get(visual, "") + word
    for visual in _VISUALS[:-1]:
        if visual in names:
            return _color(names[visual])
    raise ValueError(f"its color table has an entry with no color: '{shorten(entry.strip())}'")


def _color(text: str) -> int:
    name = text.lower()
    if name in ("none", "transparent"):
        return 0
    if re.fullmatch("#[0-9a-f]{8}", name):
        return int(name[7:] + name[1:7], 16)
    if re.fullmatch("#([0-9a-f]{3}){1,4}", name):
        digits = len(name) // 3
        channels = (name[1 + n * digits :][:digits] for n in range(3))
        return OPAQUE | int("".join((channel * 2)[:2] for channel in channels), 16)
    if name not in _named_colors():
        raise ValueError(f"'{shorten(text)}' is not a color")
    return OPAQUE | int(_named_colors()[name], 16)


@cache
def _named_colors() -> dict[str, str]:
    words = (ASSETS / "x11-colors.txt").read_text("ascii").split()
    return dict(zip(words[::2], words[1::2], strict=True))
