"""Turning a comparison's options into the video modes and the displays to measure."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product
from numbers import Integral
from typing import Any

from retro3d import limits
from retro3d.app.video_mode import HEADLESS_WINDOW, VideoMode, parse_aspect, size_name
from retro3d.comparison.modes import default_sizes, display_name, even_sizes, parse_display
from retro3d.errors import check_int, check_range
from retro3d.geometry.placement import Size
from retro3d.gfx.post.effects import EFFECTS

MAX_MODES, MAX_DISPLAYS = 48, 8
DEFAULT_FRAMES = 240
#: The viewing distance, in screen heights. Four suits both a handheld and a TV seen from a sofa.
DEFAULT_DISTANCE, DISTANCES = 4.0, (1.0, 10.0)
_DEFAULT_ROWS = 240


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
    **effects: Any,
) -> ComparisonPlan:
    """Plan every combination of the values given. `effects` are named by the rows of EFFECTS."""
    displays = list(dict.fromkeys(map(parse_display, _size_names(window)))) or [HEADLESS_WINDOW]
    if len(displays) > MAX_DISPLAYS:
        raise ValueError(f"these are more than the limit of {MAX_DISPLAYS} screens")
    sizes, proposal = _size_names(res), ""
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
    sizes, needs_integer = even_sizes(displays, rows, parse_aspect(aspect) if aspect else None)
    names, listed = ", ".join(map(display_name, displays)), ", ".join(sizes)
    if not sizes:
        raise ValueError(f"no size of about {rows} rows fits on {names}")
    if needs_integer:
        lack = f"No size of about {rows} rows divides {names}"
        return sizes, True, f"{lack}. With --scale integer, these cover the most: {listed}."
    return sizes, False, f"Sizes of about {rows} rows that scale evenly on {names}: {listed}."
