"""A picture setting: resolution, shape, palette and scaling, as the user names them."""

import math
import re
import shlex
import sys
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from retro3d import limits
from retro3d.errors import check_whole, shorten
from retro3d.geometry.placement import SCALE_MODES, Size
from retro3d.slips import public

USUAL_SIZE = (640, 360)
HEADLESS_WINDOW = (1920, 1080)
LARGEST = (limits.FRAME_WIDTH, limits.FRAME_HEIGHT)
MAX_SUPERSAMPLING = 4
_PLAIN_WORD = re.compile(r"[\w.:/\\+-]+")


class Preset(NamedTuple):
    size: Size
    aspect: str | None = None
    palette: str | None = None

    def __str__(self) -> str:
        shape = self.aspect and f"at {self.aspect}"
        parts = [size_name(self.size), shape, self.palette and f"{self.palette} palette"]
        return " ".join(filter(None, parts))


PRESETS = {
    "pico8": Preset((128, 128), palette="pico8"),
    "gameboy": Preset((160, 144), palette="gameboy"),
    "gba": Preset((240, 160)),
    "snes": Preset((256, 224), "4:3"),
    "cga": Preset((320, 200), "4:3", "cga"),
    "dos": Preset((320, 200), "4:3", "vga"),
    "psx": Preset((320, 240), palette="15bit"),
    "ega": Preset((640, 350), "4:3", "ega"),
    "vga": Preset((640, 480), palette="vga"),
    "svga": Preset((800, 600)),
}


def size_name(size: Size) -> str:
    width, height = size
    return f"{width}x{height}"


def parse_size(text: str) -> Size:
    match = re.fullmatch(r"\s*([0-9]{1,20})\s*[xX×]\s*([0-9]{1,20})\s*", text)
    if not match:
        raise ValueError(f"'{shorten(text)}' is not a size like 320x200")
    width, height = map(int, match.groups())
    if not (1 <= width <= LARGEST[0] and 1 <= height <= LARGEST[1]):
        raise ValueError(f"{width}x{height} is outside the limits, 1x1 to {size_name(LARGEST)}")
    return width, height


def parse_res(text: str) -> str:
    """The usual spelling of a size, a preset's name or `native`."""
    name = text.strip().lower()
    if name in PRESETS or name == "native":
        return name
    if not name[:1].isdigit():
        raise ValueError(f"'{shorten(text)}' is not a size, native or one of {', '.join(PRESETS)}")
    return size_name(parse_size(name))


def parse_aspect(text: str) -> float:
    match = re.fullmatch(r"\s*([0-9]{1,6}(?:\.[0-9]+)?)\s*:\s*([0-9]{1,6}(?:\.[0-9]+)?)\s*", text)
    if not (match and 0 < float(match[2]) / 10 <= float(match[1]) <= 10 * float(match[2])):
        raise ValueError(f"'{shorten(text)}' is not a shape like 4:3, from 1:10 to 10:1")
    return float(match[1]) / float(match[2])


def command_line(words: Iterable[str]) -> str:
    """Words quoted for this system's shell. cmd and PowerShell share only double quotes."""
    if sys.platform == "win32":
        return " ".join(word if _PLAIN_WORD.fullmatch(word) else f'"{word}"' for word in words)
    return shlex.join(words)


def within_limits(size: Size) -> Size:
    return min(size[0], LARGEST[0]), min(size[1], LARGEST[1])


@public
@dataclass(frozen=True)
class VideoMode:
    """None leaves it to a preset or the scene. The palette `none` overrides a preset's."""

    res: str | None = None
    aspect: str | None = None
    palette: str | None = None
    scale: str = "sharp"
    dither: bool = False
    crt: bool = False
    supersample: int = 1

    def __post_init__(self) -> None:
        if self.res is not None:
            object.__setattr__(self, "res", parse_res(self.res))
        if self.aspect is not None:
            parse_aspect(self.aspect)
        if self.scale not in SCALE_MODES:
            raise ValueError(f"the scale must be one of {', '.join(SCALE_MODES)}")
        check_whole("supersample", self.supersample, 1, MAX_SUPERSAMPLING)

    @property
    def _preset(self) -> Preset:
        return PRESETS.get(self.res or "", Preset(USUAL_SIZE))

    @property
    def palette_name(self) -> str | None:
        name = self.palette or self._preset.palette
        return None if name == "none" else name

    @property
    def aspect_name(self) -> str | None:
        return self.aspect or self._preset.aspect

    def size(self, window: Size) -> Size:
        if self.res != "native":
            return self._preset.size if self.res in (None, *PRESETS) else parse_size(self.res or "")
        width, height = within_limits(window)
        shape = parse_aspect(self.aspect) if self.aspect else width / height
        return max(min(width, round(height * shape)), 1), max(min(height, round(width / shape)), 1)

    def shape(self, window: Size) -> float:
        """The picture's width over its height on screen."""
        width, height = self.size(window)
        return parse_aspect(self.aspect_name) if self.aspect_name else width / height

    def options(self) -> str:
        """The command-line options that give this setting."""
        named = {"res": self.res, "aspect": self.aspect, "palette": self.palette}
        named["scale"] = None if self.scale == VideoMode.scale else self.scale
        named["supersample"] = str(self.supersample) if self.supersample > 1 else None
        words = [word for name, value in named.items() if value for word in (f"--{name}", value)]
        return command_line(words + ["--dither"] * self.dither + ["--crt"] * self.crt)


def for_window(mode: VideoMode, asked: Size | None) -> VideoMode:
    """With a size, if it has none: at most 360 rows, in the shape that a scene asks for."""
    width, height = within_limits(asked or USUAL_SIZE)
    factor = math.ceil(height / USUAL_SIZE[1])
    return replace(
        mode,
        res=mode.res or size_name((max(round(width / factor), 1), round(height / factor))),
    )
