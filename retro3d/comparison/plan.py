"""What is compared: which settings, and on which screens."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product
from numbers import Integral
from typing import Any

from retro3d import limits
from retro3d.app.video_mode import HEADLESS_WINDOW, VideoMode, parse_aspect, size_name
from retro3d.comparison.displays import display_name, even_sizes, parse_display, usual_sizes
from retro3d.errors import check_range, check_whole
from retro3d.geometry.placement import Size

MAX_MODES, MAX_DISPLAYS = 48, 8
USUAL_FRAMES = 240
#: From the eye to the screen, in screen heights: a handheld in the hands, or a TV from the sofa.
USUAL_DISTANCE, DISTANCES = 4.0, (1.0, 10.0)
_USUAL_ROWS = 240


@dataclass(frozen=True)
class ComparisonPlan:
    modes: Sequence[VideoMode]
    displays: Sequence[Size]
    budget_ms: float | None = None
    distance: float = USUAL_DISTANCE
    #: Which sizes were proposed and why, if any were.
    proposal: str = ""


def make_plan(
    window: Any = None,
    res: Any = None,
    rows: int | None = None,
    budget: float | None = None,
    distance: float | None = None,
    aspect: str | None = None,
    palette: Any = None,
    scale: Any = None,
    dither: Any = None,
    crt: Any = None,
    supersample: Any = None,
) -> ComparisonPlan:
    """Every combination of the values given, of which each may be one or a list."""
    displays = list(dict.fromkeys(map(parse_display, _size_names(window)))) or [HEADLESS_WINDOW]
    if len(displays) > MAX_DISPLAYS:
        raise ValueError(f"these are more than the limit of {MAX_DISPLAYS} screens")
    sizes, scales, proposal = _size_names(res), _listed(scale), ""
    if rows is not None or (len(displays) > 1 and not sizes):
        proposed, needs_integer, proposal = _propose(displays, rows, aspect)
        sizes += [size for size in proposed if size not in sizes]
        scales = scales or ["integer"] * needs_integer
    dithers = _switches("dither", dither)
    combinations = product(
        sizes or usual_sizes(displays[0]),
        [aspect],
        [name and os.fspath(name) for name in _listed(palette)] or [None],
        scales or [VideoMode.scale],
        dithers,
        _switches("crt", crt),
        _listed(supersample) or [1],
    )
    modes: list[VideoMode] = []
    for mode in (VideoMode(*values) for values in combinations):
        if mode.palette_name or not (mode.dither and len(dithers) > 1):  # else it has a twin
            modes.append(mode)
        if len(modes) > MAX_MODES:
            raise ValueError(f"these lists make more than the limit of {MAX_MODES} settings")
    if len(dithers) > 1 and not any(mode.dither for mode in modes):
        raise ValueError("full color has no dither to compare; add a palette, such as 15bit or vga")
    return ComparisonPlan(
        modes,
        displays,
        None if budget is None else check_range("budget", budget, 0, 1e6),
        check_range("distance", USUAL_DISTANCE if distance is None else distance, *DISTANCES),
        proposal,
    )


def _listed(values: Any) -> list[Any]:
    if isinstance(values, Iterable) and not isinstance(values, str):
        return list(values)
    return [] if values is None else [values]


def _size_names(sizes: Any) -> list[str]:
    """From names, pairs of numbers or a list of either."""
    listed: Any = sizes.split(",") if isinstance(sizes, str) else _listed(sizes)
    if len(listed) == 2 and all(isinstance(side, Integral) for side in listed):
        listed = [listed]
    return [size if isinstance(size, str) else size_name(size) for size in listed]


def _switches(name: str, values: Any) -> list[bool]:
    if any(value not in (False, True) for value in _listed(values)):
        raise ValueError(f"{name} must be False, True or [False, True]")
    return list(dict.fromkeys(map(bool, _listed(values)))) or [False]


def _propose(
    displays: Sequence[Size], rows: int | None, aspect: str | None
) -> tuple[list[str], bool, str]:
    rows = check_whole("rows", _USUAL_ROWS if rows is None else rows, 1, limits.FRAME_HEIGHT)
    sizes, needs_integer = even_sizes(displays, rows, parse_aspect(aspect) if aspect else None)
    names, listed = ", ".join(map(display_name, displays)), ", ".join(sizes)
    if not sizes:
        raise ValueError(f"no size of about {rows} rows fits on {names}")
    if needs_integer:
        lack = f"No size of about {rows} rows divides {names}"
        return sizes, True, f"{lack}. With --scale integer, these cover the most: {listed}."
    return sizes, False, f"Sizes of about {rows} rows that scale evenly on {names}: {listed}."
