"""Naming displays and video modes, and proposing the resolutions that suit some displays."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from retro3d.app.video_mode import HEADLESS_WINDOW, PRESETS, VideoMode, parse_size, size_name
from retro3d.errors import printable, shorten
from retro3d.geometry.placement import Rect, Size, fit_rect
from retro3d.gfx.post.effects import EFFECTS

DISPLAYS = {
    "720p": (1280, 720),
    "1080p": (1920, 1080),
    "1440p": (2560, 1440),
    "4k": (3840, 2160),
    "deck": (1280, 800),
}
_DEFAULT_HEIGHTS = (1 / 12, 1 / 6, 1 / 3, 1 / 2)  # fractions of the window's, or of 1080 at most
_MAX_PROPOSALS = 4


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


def default_modes(window: Size, base: VideoMode) -> list[VideoMode]:
    return [replace(base, res=res, aspect=None) for res in default_sizes(window)]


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
        chosen = sorted(
            filter(covered.__getitem__, sizes), key=lambda s: (-covered[s], distance(s))
        )
    return [size_name(size) for size in sorted(chosen[:_MAX_PROPOSALS])], needs_integer
