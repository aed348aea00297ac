"""The built-in palettes, and readers for every kind of palette file that Lospec exports."""

import re
import struct
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from pathlib import Path

from retro3d import limits
from retro3d.errors import FileError, shorten
from retro3d.formats.source import Diagnostic, UnreadableError, read_bytes, read_lines

MAX_COLORS = 256
FILE_KINDS = ".hex, GIMP .gpl, JASC .pal, Paint.NET .txt, Adobe .ase or image"
_WRONG_KIND = f"A palette is a {FILE_KINDS} file"
_TEXT_SUFFIXES = (".hex", ".gpl", ".pal", ".psppalette", ".txt")
_ASEPRITE_MAGIC = b"\xe0\xa5"  # Aseprite's drawings use the .ase extension too.
_ASE_COLOR_BLOCK = 1  # The other types of block open and close groups.
_ASE_CHANNELS = {b"RGB ": ">3f", b"Gray": ">f"}
_MAX_FILE_BYTES = 2**20
_COMMENT = r"(?:;|//|#(?![0-9a-f]{6})).*"
_HEX_LINE = re.compile(rf"(?:#|0x)?([0-9a-f]{{6}})[\s,]*(?:{_COMMENT})?", re.IGNORECASE)
_ARGB_LINE = re.compile(rf"([0-9a-f]{{2}})([0-9a-f]{{6}})\s*(?:{_COMMENT})?", re.IGNORECASE)
_GPL_LINE = re.compile(r"([0-9]{1,3})\s+([0-9]{1,3})\s+([0-9]{1,3})(?:\s+(\S+).*)?")
_GPL_HEADER = re.compile(r"GIMP Palette|Name:|Columns:|Channels:", re.IGNORECASE)
_HAS_ALPHA = re.compile(r"\s*Channels:\s*RGBA", re.IGNORECASE)
# In a .hex file '#' starts colors as well as comments. What looks like a color is never skipped.
_LOOKS_LIKE_COLOR = re.compile(
    r"#(?:[0-9a-f]{6}|[0-9a-f]+\s*(?:$|[,;]|//)|(?=[a-f]*[0-9])[0-9a-f]{3})", re.IGNORECASE
)


def _hex(words: str) -> tuple[int, ...]:
    return tuple(int(word, 16) for word in words.split())


def _grays(count: int) -> tuple[int, ...]:
    return tuple(0x010101 * round(255 * step / (count - 1)) for step in range(count))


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
    "vga": _hex(Path(__file__).with_name("vga.hex").read_text("ascii")),  # by tools/vga_palette.py
    "gray": _grays(16),
}
HIGH_COLOR = "15bit"  # This palette is 32 levels of each channel, so it has no list.
PALETTE_NAMES = (*PALETTES, HIGH_COLOR)


def load_palette(name: str) -> tuple[int, ...]:
    """Return the 0xRRGGBB colors of a built-in palette or of a palette file."""
    if name in PALETTES:
        return PALETTES[name]
    colors = tuple(dict.fromkeys(_read_file(name)))
    if not 2 <= len(colors) <= MAX_COLORS:
        raise UnreadableError(name, f"a palette has 2 to {MAX_COLORS} colors, not {len(colors)}")
    return colors


def _read_file(path: str) -> list[int]:
    has_text_suffix = Path(path).suffix.lower() in _TEXT_SUFFIXES
    data = read_bytes(path, _MAX_FILE_BYTES if has_text_suffix else limits.IMAGE_FILE_BYTES)
    if data.startswith(b"ASEF"):
        return _read_ase(path)
    if data[4:6] == _ASEPRITE_MAGIC:
        raise UnreadableError(path, f"is an Aseprite drawing; save its palette. {_WRONG_KIND}")
    # UTF-16 goes to the text reader, whose error says how to save it.
    if has_text_suffix and (b"\0" not in data or data.startswith((BOM_UTF16_LE, BOM_UTF16_BE))):
        return _read_text(path)
    return _read_image(path)


def _read_ase(path: str) -> list[int]:
    """Read an Adobe Swatch Exchange file: a header, then blocks that give their type and length."""
    data = read_bytes(path, _MAX_FILE_BYTES)
    colors, offset = [], 12
    try:
        for _ in range(*struct.unpack_from(">I", data, 8)):
            kind, length = struct.unpack_from(">HI", data, offset)
            if kind == _ASE_COLOR_BLOCK:
                colors.append(_ase_color(path, data[offset + 6 : offset + 6 + length]))
            offset += 6 + length
    except struct.error:
        raise UnreadableError(path, "is damaged or cut off") from None
    return colors


def _ase_color(path: str, block: bytes) -> int:
    name_end = 2 + 2 * struct.unpack_from(">H", block)[0]
    (model,) = struct.unpack_from("4s", block, name_end)
    if model not in _ASE_CHANNELS:  # Converting CMYK or Lab would need a color profile.
        name = shorten(model.decode("latin-1").strip())
        raise UnreadableError(path, f"has a color in {name}; export the swatches as RGB")
    levels = struct.unpack_from(_ASE_CHANNELS[model], block, name_end + 4)
    if not all(-0.001 < level < 1.001 for level in levels):
        raise UnreadableError(path, "is damaged: a color is outside 0 to 1")
    return int.from_bytes([round(255 * level) for level in (levels * 3)[:3]])


def _read_image(path: str) -> list[int]:
    import numpy as np

    from retro3d.formats.image import NotAnImageError, read_image

    try:
        image = read_image(path)
    except NotAnImageError:
        raise UnreadableError(path, f"is not a palette. {_WRONG_KIND}") from None
    return list(map(int, np.unique(image[image >= 2**31] & 0xFFFFFF)))


def _read_text(path: str) -> list[int]:
    lines = read_lines(path, _MAX_FILE_BYTES)
    is_gpl = any(_GPL_HEADER.match(line.strip()) for line in lines)
    entries = [(n, line.strip()) for n, line in enumerate(lines, 1)]
    entries = [(number, text) for number, text in entries if not _is_comment(text, is_gpl)]
    is_jasc = bool(entries) and entries[0][1].upper() == "JASC-PAL"
    if is_jasc:
        entries = _skip_jasc_header(path, entries)
    # Aseprite writes alpha in the fourth column, where other programs write a name.
    has_alpha = is_jasc or any(map(_HAS_ALPHA.match, lines))
    is_argb = _is_paint_net(lines)
    colors = []
    for number, text in entries:
        if match := _HEX_LINE.fullmatch(text):
            colors.append(int(match[1], 16))
        elif is_argb and (match := _ARGB_LINE.fullmatch(text)):
            if match[1] != "00":
                colors.append(int(match[2], 16))
        elif (match := _GPL_LINE.fullmatch(text)) and max(map(int, match.groups()[:3])) <= 255:
            if not (has_alpha and re.fullmatch("0+", match[4] or "")):
                colors.append(int.from_bytes(map(int, match.groups()[:3])))
        else:
            cause = f"'{shorten(text)}' is not a color like FF8800 or 255 136 0"
            cause += "" if colors else f". {_WRONG_KIND}"
            fault = Diagnostic("bad-color", number, lines[number - 1].index(text) + 1, cause)
            raise FileError(fault.format(path, lines))
    return colors


def _skip_jasc_header(path: str, entries: list[tuple[int, str]]) -> list[tuple[int, str]]:
    """Check the color count in the header, and return the entries after its three lines."""
    stated = entries[2][1] if len(entries) > 2 else ""
    if stated.lstrip("0") != str(len(entries) - 3):
        cause = f"has {max(len(entries) - 3, 0)} colors, but its header says '{shorten(stated)}'"
        raise UnreadableError(path, cause)
    return entries[3:]


def _is_paint_net(lines: list[str]) -> bool:
    """Return whether eight-digit colors are surely AARRGGBB. Other programs put the alpha last."""
    alphas = {match[1].upper() for line in lines if (match := _ARGB_LINE.fullmatch(line.strip()))}
    return alphas == {"FF"} or any("paint.net" in line.lower() for line in lines)


def _is_comment(text: str, is_gpl: bool) -> bool:
    if text.startswith("#"):
        return is_gpl or not _LOOKS_LIKE_COLOR.match(text)
    return not text or text.startswith((";", "//")) or bool(_GPL_HEADER.match(text))
