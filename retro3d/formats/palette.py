"""Palettes: the built-in ones, and users' .hex, .gpl and image files."""

import colorsys
import re
from pathlib import Path

from retro3d.errors import FileError, shorten
from retro3d.formats.source import Fault, UnreadableError, format_fault, read_lines

MOST_COLORS = 256
_LARGEST_FILE = 2**20
_HEX_LINE = re.compile(r"(?:#|0x)?([0-9a-f]{6})", re.IGNORECASE)
_GPL_LINE = re.compile(r"([0-9]{1,3})\s+([0-9]{1,3})\s+([0-9]{1,3})(?:\s.*)?")
_NO_COLOR = re.compile(r"$|;|//|#(?![0-9a-fA-F]+$)|GIMP Palette|Name:|Columns:|Channels:")


def _hex(words: str) -> tuple[int, ...]:
    return tuple(int(word, 16) for word in words.split())


def _grays(count: int) -> tuple[int, ...]:
    return tuple(0x010101 * round(255 * step / (count - 1)) for step in range(count))


def _hue_ramps() -> tuple[int, ...]:
    """240 colors in runs from dark to light, as games that shade by distance laid theirs out."""
    return tuple(
        int.from_bytes(
            round(255 * c) for c in colorsys.hsv_to_rgb(hue / 360, saturation, value / steps)
        )
        for hue in (0, 18, 32, 48, 80, 115, 160, 195, 212, 230, 275, 330)
        for saturation, steps in ((0.25, 7), (0.55, 7), (0.85, 6))
        for value in range(1, steps + 1)
    )


PALETTES = {
    "gameboy": _hex("081820 346856 88C070 E0F8D0"),
    "cga": _hex("000000 55FFFF FF55FF FFFFFF"),
    "ega": _hex(
        "000000 0000AA 00AA00 00AAAA AA0000 AA00AA AA5500 AAAAAA "
        "555555 5555FF 55FF55 55FFFF FF5555 FF55FF FFFF55 FFFFFF"
    ),
    "pico8": _hex(
        "000000 1D2B53 7E2553 008751 AB5236 5F574F C2C3C7 FFF1E8 "
        "FF004D FFA300 FFEC27 00E436 29ADFF 83769C FF77A8 FFCCAA"
    ),
    "vga": _grays(16) + _hue_ramps(),
    "gray": _grays(16),
}


def load_palette(name: str) -> tuple[int, ...]:
    """The 0xRRGGBB colors of a built-in palette or of a file."""
    if name in PALETTES:
        return PALETTES[name]
    is_text = Path(name).suffix.lower() in (".hex", ".gpl")
    colors = tuple(dict.fromkeys(_read_text(name) if is_text else _read_image(name)))
    if not 2 <= len(colors) <= MOST_COLORS:
        raise UnreadableError(name, f"a palette has 2 to {MOST_COLORS} colors, not {len(colors)}")
    return colors


def _read_image(path: str) -> list[int]:
    import numpy as np

    from retro3d.formats.image import read_picture

    picture = read_picture(path)
    return list(map(int, np.unique(picture[picture >= 2**31] & 0xFFFFFF)))


def _read_text(path: str) -> list[int]:
    lines, colors = read_lines(path, _LARGEST_FILE), []
    for number, line in enumerate(lines, 1):
        text = line.strip()
        if match := _HEX_LINE.fullmatch(text):
            colors.append(int(match[1], 16))
        elif (match := _GPL_LINE.fullmatch(text)) and max(map(int, match.groups())) <= 255:
            colors.append(int.from_bytes(map(int, match.groups())))
        elif not _NO_COLOR.match(text):
            cause = f"'{shorten(text)}' is not a color like FF8800 or 255 136 0"
            fault = Fault("bad-color", number, line.index(text) + 1, cause)
            raise FileError(format_fault(path, lines, fault))
    return colors
