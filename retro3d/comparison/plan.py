"""Planning a comparison: the video modes and the displays to measure, and their names."""

import math
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import product
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any

from retro3d import limits
from retro3d.app import video_mode
from retro3d.app.video_mode import HEADLESS_WINDOW, PRESETS, VideoMode, parse_size, size_name
from retro3d.errors import check_int, check_range, printable, shorten
from retro3d.geometry.placement import Rect, Size, fit_rect
from retro3d.gfx.post.effects import EFFECTS

if TYPE_CHECKING:
    from retro3d.gfx.framebuffer import Framebuffer

MAX_MODES, MAX_DISPLAYS = 48, 8
DEFAULT_FRAMES = 240
#: The viewing distance, in screen heights. Four suits both a handheld and a TV seen from a sofa.
DEFAULT_DISTANCE, DISTANCES = 4.0, (1.0, 10.0)
_DEFAULT_ROWS = 240
DISPLAYS = {
    "720p": (1280, 720),
    "1080p": (1920, 1080),
    "1440p": (2560, 1440),
    "4k": (3840, 2160),
    "deck": (1280, 800),
}
_DEFAULT_HEIGHTS = (1 / 12, 1 / 6, 1 / 3, 1 / 2)  # fractions of the window's, or of 1080 at most
_MAX_PROPOSALS = 4
_ROUND_DIVISOR = 40  # A size with so large a common divisor has plenty of even fractions.
_DISPLAY_ROWS_STEP = 360  # 720p, 1080p, 1440p and 4k are its multiples
PLAIN_STYLE = "full color"


@dataclass(frozen=True)
class ComparisonPlan:
    modes: Sequence[VideoMode]
    displays: Sequence[Size]
    budget_ms: float | None = None
    distance: float = DEFAULT_DISTANCE
    proposal: str = ""  # says which sizes were proposed and why, if any were


def make_plan(
    window: Any = None,
    res: Any = None,
    rows: int | None = None,
    budget: float | None = None,
    distance: float | None = None,
    aspect: str | None = None,
    palette: Any = None,
    picture: "Framebuffer | None" = None,
    **effects: Any,
) -> ComparisonPlan:
    """Plan every combination of the values given. `effects` are named by the rows of EFFECTS.

    If a `picture` is compared, the default sizes have its shape.
    """
    if picture and budget is not None:
        raise ValueError("a picture has no draw time to hold to a budget; leave the budget out")
    displays = list(dict.fromkeys(map(parse_display, _size_names(window)))) or [HEADLESS_WINDOW]
    if len(displays) > MAX_DISPLAYS:
        raise ValueError(f"these are more than the limit of {MAX_DISPLAYS} screens")
    sizes, proposal = _size_names(res), ""
    if picture and rows is None and not sizes:
        sizes = _picture_sizes(picture, displays[0])
        if picture.pixel_aspect != 1 and not aspect:
            aspect = "{}:{}".format(
                *Fraction(picture.aspect).limit_denominator(20).as_integer_ratio()
            )
    if rows is not None or (len(displays) > 1 and not sizes):
        proposed, needs_integer, proposal = _propose(displays, rows, aspect)
        sizes += [size for size in proposed if size not in sizes]
        if needs_integer and not _listed(effects.get("scale")):
            effects["scale"] = "integer"
    choices: dict[str, list[Any]] = {
        "res": sizes or default_sizes(displays[0]),
        "palette": [name and os.fspath(name) for name in _listed(palette)] or [None],
    }
    for effect in EFFECTS:
        given = _listed(effects.get(effect.name)) or [effect.default]
        choices[effect.name] = list(dict.fromkeys(map(effect.check, given)))
    varies_dither = len(choices["dither"]) > 1
    modes: list[VideoMode] = []
    for values in product(*choices.values()):
        mode = VideoMode(aspect=aspect, **dict(zip(choices, values, strict=True)))
        # Full color is never dithered, so that mode would repeat the undithered one.
        if mode.palette_name or not (mode.dither and varies_dither):
            modes.append(mode)
        if len(modes) > MAX_MODES:
            raise ValueError(f"these lists make more than the limit of {MAX_MODES} settings")
    if varies_dither and not any(mode.dither for mode in modes):
        raise ValueError("full color has no dither to compare; add a palette, such as 15bit or vga")
    return ComparisonPlan(
        modes,
        displays,
        None if budget is None else check_range("budget", budget, 0, 1e6),
        check_range("distance", DEFAULT_DISTANCE if distance is None else distance, *DISTANCES),
        proposal,
    )


def _listed(values: Any) -> list[Any]:
    if isinstance(values, Iterable) and not isinstance(values, str):
        return list(values)
    return [] if values is None else [values]


def _size_names(sizes: Any) -> list[str]:
    """Return names for a size given as text or as a pair, or for a list of sizes."""
    listed: Any = sizes.split(",") if isinstance(sizes, str) else _listed(sizes)
    if len(listed) == 2 and all(isinstance(side, Integral) for side in listed):
        listed = [listed]
    return [size if isinstance(size, str) else size_name(size) for size in listed]


def _propose(
    displays: Sequence[Size], rows: int | None, aspect: str | None
) -> tuple[list[str], bool, str]:
    """Return what `even_sizes` does, and a sentence that tells the user."""
    rows = check_int("rows", _DEFAULT_ROWS if rows is None else rows, 1, limits.FRAME_HEIGHT)
    shape = video_mode.parse_aspect(aspect) if aspect else None
    sizes, needs_integer = even_sizes(displays, rows, shape)
    names, listed = ", ".join(map(display_name, displays)), ", ".join(sizes)
    if not sizes:
        raise ValueError(f"no size of about {rows} rows fits on {names}")
    if needs_integer:
        lack = f"No size of about {rows} rows divides {names}"
        proposal = f"{lack}. With --scale integer, these cover the most: {listed}."
    else:
        proposal = f"Sizes of about {rows} rows that scale evenly on {names}: {listed}."
    # A size that suits every screen may not be the best on each, so each screen adds its own.
    largest = parse_size(sizes[-1])
    for display in displays if len(displays) > 1 and not aspect else ():
        if (own := filling_size(largest, display)) and size_name(own) not in sizes:
            sizes.append(size_name(own))
            proposal += f" {size_name(own)} fills {display_name(display)}."
    return sizes, needs_integer, proposal


def parse_display(text: str) -> Size:
    name = text.strip().lower()
    if name in DISPLAYS:
        return DISPLAYS[name]
    if "x" not in name and "×" not in name:
        raise ValueError(f"'{shorten(text)}' is not a size or one of {', '.join(DISPLAYS)}")
    return parse_size(name)


def display_name(size: Size) -> str:
    return next((name for name, known in DISPLAYS.items() if known == size), size_name(size))


def labels(modes: Sequence[VideoMode], window: Size | None) -> list[str]:
    """Name each mode by its size, its palette and the effects that differ between the modes."""
    varied = [e for e in EFFECTS if len({getattr(mode, e.name) for mode in modes}) > 1]

    def label(mode: VideoMode) -> str:
        has_size = window or mode.res != "native"  # On several displays, native has no one size.
        words = [
            size_name(mode.size(window or HEADLESS_WINDOW)) if has_size else mode.res,
            mode.res in PRESETS and mode.res,
            mode.palette_name and printable(Path(mode.palette_name).name),
        ]
        for effect in varied:
            value = getattr(mode, effect.name)
            if isinstance(value, str):
                words.append(value)
            elif value != effect.default:
                words.append(("" if effect.is_switch else f"{effect.text(value)} ") + effect.name)
        return " ".join(dict.fromkeys(word for word in words if word))

    return list(map(label, modes))


def style_name(mode: VideoMode) -> str:
    """Name what is a matter of taste in a mode, as in "vga with dither and CRT"."""
    palette = mode.palette_name and printable(mode.palette_name)
    extras = ["dither"] * bool(palette and mode.dither) + ["CRT"] * mode.crt
    return " with ".join(filter(None, [palette or PLAIN_STYLE, " and ".join(extras)]))


def without_style(mode: VideoMode) -> VideoMode:
    if style_name(mode) == PLAIN_STYLE:
        return mode
    palette = "none" if VideoMode(mode.res).palette_name else None  # A preset may have its own.
    return replace(mode, palette=palette, dither=False, crt=False)


def filling_size(size: Size, display: Size) -> Size | None:
    """Return another size, of about as many rows, that fills a display with even pixels."""
    scale, common = display[1] / size[1], math.gcd(*display)
    divisors = [n for n in range(1, common + 1) if common % n == 0]
    divisor = min(divisors, key=lambda n: abs(math.log(n / scale)))
    filling = display[0] // divisor, display[1] // divisor
    return filling if filling != size and 2 / 3 < divisor / scale < 3 / 2 else None


def standard_display(window: Size) -> Size:
    """Return the usual screen that is nearest to a window, such as 1920x1080 for 1778x1000.

    A window that fills the desktop has an odd size, which no game would be designed for.
    """
    if math.gcd(*window) >= _ROUND_DIVISOR:
        return window
    rows = max(round(window[1] / _DISPLAY_ROWS_STEP), 1) * _DISPLAY_ROWS_STEP
    shape = Fraction(*window).limit_denominator(10)
    return video_mode.within_limits((max(round(rows * shape), 1), rows))


def default_modes(window: Size, base: VideoMode) -> list[VideoMode]:
    return [replace(base, res=res, aspect=None) for res in default_sizes(standard_display(window))]


def default_sizes(window: Size) -> list[str]:
    """Return four sizes of the window's shape, which divide it exactly if enough sizes do."""
    excess = max(window[1] / 1080, 1)
    wanted = [excess / fraction for fraction in _DEFAULT_HEIGHTS]
    divisors = [n for n in range(2, round(16 * excess) + 1) if math.gcd(*window) % n == 0]
    if len(divisors) < len(wanted):
        divisors = [round(divisor) for divisor in wanted]
    chosen = []
    for divisor in wanted:
        chosen.append(min(divisors, key=lambda n: abs(math.log(n / divisor))))
        divisors.remove(chosen[-1])
    sizes = [(max(window[0] // n, 1), max(window[1] // n, 1)) for n in sorted(chosen, reverse=True)]
    return list(map(size_name, sizes))


def _picture_sizes(picture: "Framebuffer", display: Size) -> list[str]:
    """Return the default sizes in a picture's shape, up to the picture's own size."""
    own = picture.width, picture.height
    # The display enlarges its default sizes evenly, and so also whatever just fits in them.
    bounds = [Rect(0, 0, *parse_size(size)) for size in default_sizes(display)]
    rects = [fit_rect(own, own[0] / own[1], bound, "sharp") for bound in bounds]
    sizes = [(rect.width, rect.height) for rect in rects]
    smaller = [size for size in sizes if size[1] < own[1]]
    return list(dict.fromkeys(map(size_name, sizes if smaller == sizes else [*smaller, own])))


def even_sizes(
    displays: Sequence[Size], rows: int, aspect: float | None = None
) -> tuple[list[str], bool]:
    """Return sizes from half to twice `rows` high that every display enlarges by an integer.

    If there are none, return those that cover most with `integer` scaling, and True.
    """
    shapes = [aspect] if aspect else [width / height for width, height in displays]
    heights = range(math.ceil(rows / 2), 2 * rows + 1)
    sizes = {(max(round(height * shape), 1), height) for height in heights for shape in shapes}

    def coverage(size: Size, display: Size, scaling: str) -> float:
        rect = fit_rect(size, aspect or size[0] / size[1], Rect(0, 0, *display), scaling)
        is_integer = rect.width % size[0] == 0 and rect.height % size[1] == 0
        return is_integer * rect.width * rect.height / math.prod(display)

    def min_coverage(size: Size, scaling: str) -> float:
        return min(coverage(size, display, scaling) for display in displays)

    def distance(size: Size) -> tuple[float, Size]:
        return abs(math.log(size[1] / rows)), size

    chosen = sorted((size for size in sizes if min_coverage(size, "sharp")), key=distance)
    needs_integer = not chosen
    if needs_integer:
        covered = {size: round(min_coverage(size, "integer"), 2) for size in sizes}
        chosen = sorted((s for s in sizes if covered[s]), key=lambda s: (-covered[s], distance(s)))
    return [size_name(size) for size in sorted(chosen[:_MAX_PROPOSALS])], needs_integer
