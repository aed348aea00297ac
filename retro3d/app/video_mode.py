"""Video modes: a resolution, an aspect ratio, a palette and post effects, as users name them."""

import math
import re
import shlex
import sys
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from retro3d import limits
from retro3d.argument_errors import public
from retro3d.errors import check_flag, shorten
from retro3d.geometry.placement import Size
from retro3d.gfx.post.effects import EFFECTS

DEFAULT_SIZE = (640, 360)
HEADLESS_WINDOW = (1920, 1080)
_MAX_SIZE = (limits.FRAME_WIDTH, limits.FRAME_HEIGHT)
_PLAIN_WORD = re.compile(r"[\w.:/\\+-]+")
_Class = TypeVar("_Class", bound=type)


class Preset(NamedTuple):
    """A Preset is the video mode of a well-known machine."""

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
    if not (1 <= width <= _MAX_SIZE[0] and 1 <= height <= _MAX_SIZE[1]):
        raise ValueError(f"{width}x{height} is outside the limits, 1x1 to {size_name(_MAX_SIZE)}")
    return width, height


def parse_res(text: str) -> str:
    """Return the canonical spelling of a size, a preset's name or `native`."""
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
    """Quote words for this system's shell. cmd and PowerShell agree only on double quotes."""
    if sys.platform == "win32":
        return " ".join(word if _PLAIN_WORD.fullmatch(word) else f'"{word}"' for word in words)
    return shlex.join(words)


def within_limits(size: Size) -> Size:
    return min(size[0], _MAX_SIZE[0]), min(size[1], _MAX_SIZE[1])


def _with_effect_fields(cls: _Class) -> _Class:
    """Declare a dataclass field, with its default, for each row of EFFECTS."""
    for effect in EFFECTS:
        cls.__annotations__ |= {effect.name: type(effect.default)}
        setattr(cls, effect.name, effect.default)
    return cls


@public
@dataclass(frozen=True)
@_with_effect_fields
class VideoMode:
    """A VideoMode says at what size a scene is drawn, and how the frame is then processed.

    None leaves a choice to the preset or the scene. The palette "none" overrides a preset's.
    """

    res: str | None = None
    aspect: str | None = None
    palette: str | None = None
    if TYPE_CHECKING:  # Only the effects that other code names need to be listed here.
        scale: str = "sharp"
        dither: bool = False
        crt: bool = False
        supersample: int = 1

    def __post_init__(self) -> None:
        if self.res is not None:
            object.__setattr__(self, "res", parse_res(self.res))
        if self.aspect is not None:
            parse_aspect(self.aspect)
        for effect in EFFECTS:
            value = getattr(self, effect.name)
            value = check_flag(effect.name, value) if effect.is_switch else effect.check(value)
            object.__setattr__(self, effect.name, value)

    @property
    def _preset(self) -> Preset:
        return PRESETS.get(self.res or "", Preset(DEFAULT_SIZE))

    @property
    def palette_name(self) -> str | None:
        name = self.palette or self._preset.palette
        return None if name == "none" else name

    @property
    def aspect_name(self) -> str | None:
        return self.aspect or self._preset.aspect

    def size(self, window: Size) -> Size:
        """Return the frame's size in pixels. Only `native` depends on the window."""
        if self.res != "native":
            return self._preset.size if self.res in (None, *PRESETS) else parse_size(self.res or "")
        width, height = within_limits(window)
        shape = parse_aspect(self.aspect) if self.aspect else width / height
        return max(min(width, round(height * shape)), 1), max(min(height, round(width / shape)), 1)

    def shape(self, window: Size) -> float:
        """Return the frame's aspect ratio on screen."""
        width, height = self.size(window)
        return parse_aspect(self.aspect_name) if self.aspect_name else width / height

    def options(self) -> str:
        """Return the command-line options that give this mode."""
        named = {"--res": self.res, "--aspect": self.aspect, "--palette": self.palette}
        changed = [effect for effect in EFFECTS if getattr(self, effect.name) != effect.default]
        named |= {e.option: str(getattr(self, e.name)) for e in changed if not e.is_switch}
        words = [word for option, value in named.items() if value for word in (option, value)]
        return command_line(words + [effect.option for effect in changed if effect.is_switch])


def for_window(mode: VideoMode, asked: Size | None) -> VideoMode:
    """Give a mode that has no resolution one of at most 360 rows, in the shape of `asked`."""
    width, height = within_limits(asked or DEFAULT_SIZE)
    factor = math.ceil(height / DEFAULT_SIZE[1])
    size = max(round(width / factor), 1), round(height / factor)
    return replace(mode, res=mode.res or size_name(size))
