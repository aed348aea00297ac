"""Searching a palette for the best match to every color of a lookup table.

The search is here twice, with the same result. Read the NumPy version first. It also serves when
the compiler is off, where a hundred million SIMD steps would take minutes.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import config

from retro3d.kernels.jit import helper
from retro3d.kernels.signatures import Array2D, Array3D
from retro3d.kernels.simd import LANES, Lanes, clamp, floats, gather, ints, lane, load, store, where
from retro3d.kernels.threads import parallel_for, parallel_job

# Chroma error is carried only this far, so a hue that the palette lacks is dropped, not speckled.
_MAX_CHROMA_ERROR = 0.4
# A color that looks far from the target would show as a speck, so it gets a penalty. Differences
# in light are small among dark colors, so the penalty shrinks with the target's brightness.
_PENALTY, _MIN_PENALTY, _MAX_PENALTY = 8.0, 0.01, 2.0
_BLOCK = 1024  # target colors in one part of the job

Planes = Array2D[np.float32]  # (3, count): the luma, blue and red components of many colors


class Colors(NamedTuple):
    """A list of colors, measured in two spaces."""

    perceived: Planes  # from sRGB levels, to judge how far apart colors look
    linear: Planes  # from linear light, to add colors up


class _Ycc(NamedTuple):
    """Luma and two chroma components. Each is a number, SIMD lanes or an array."""

    luma: Any
    blue: Any
    red: Any


def find_patterns(palette: Colors, targets: Colors, length: int) -> Array2D[np.int32]:
    """Return, for each target, `length` palette indices whose colors average to it."""
    picks = np.empty((targets.linear.shape[1], length), np.int32)
    if config.DISABLE_JIT:
        for start in range(0, len(picks), _BLOCK):
            _patterns_numpy(palette, targets, picks, start)
    else:
        blocks, count = len(picks) // _BLOCK, palette.linear.shape[1]
        scratch = np.empty((blocks, count, LANES), np.float32)  # threads must not share it
        parallel_for(_patterns_simd, blocks, 10 * length * count, palette, targets, scratch, picks)
    return picks


@helper
def _add(a: _Ycc, b: _Ycc) -> _Ycc:
    return _Ycc(a.luma + b.luma, a.blue + b.blue, a.red + b.red)


@helper
def _subtract(a: _Ycc, b: _Ycc) -> _Ycc:
    return _Ycc(a.luma - b.luma, a.blue - b.blue, a.red - b.red)


@helper
def _squared_distance(a: _Ycc, b: _Ycc) -> Any:
    luma, blue, red = _subtract(a, b)
    return luma * luma + blue * blue + red * red


def _block(colors: Planes, start: int) -> _Ycc:
    """Return a block of colors as columns, which broadcast against the palette's rows."""
    return _Ycc(*colors[:, start : start + _BLOCK, None])


def _patterns_numpy(palette: Colors, targets: Colors, picks: Array2D[np.int32], start: int) -> None:
    """Thomas Knoll's pattern dithering: each pick makes up for the error of those before it."""
    target = _block(targets.linear, start)
    weight = np.clip(_PENALTY * target.luma, _MIN_PENALTY, _MAX_PENALTY)
    distances = _squared_distance(_block(targets.perceived, start), _Ycc(*palette.perceived))
    penalties = weight * distances
    error = _Ycc(0, 0, 0)
    for pick in range(picks.shape[1]):
        goal = _add(error, target)
        best = (_squared_distance(goal, _Ycc(*palette.linear)) + penalties).argmin(axis=1)
        picks[start : start + _BLOCK, pick] = best
        luma, blue, red = _subtract(goal, _Ycc(*palette.linear[:, best, None]))
        error = _Ycc(luma, *np.clip([blue, red], -_MAX_CHROMA_ERROR, _MAX_CHROMA_ERROR))


@helper
def _color_at(colors: Planes, index: int) -> _Ycc:
    return _Ycc(colors[0, index], colors[1, index], colors[2, index])


@helper
def _load_colors(colors: Planes, start: int) -> _Ycc:
    return _Ycc(load(colors[0], start), load(colors[1], start), load(colors[2], start))


@parallel_job
def _patterns_simd(
    palette: Colors,
    targets: Colors,
    scratch: Array3D[np.float32],
    picks: Array2D[np.int32],
    first_block: int,
    stop_block: int,
) -> None:
    """Do what `_patterns_numpy` does, for eight targets at a time."""
    penalties = scratch[first_block]
    for start in range(first_block * _BLOCK, stop_block * _BLOCK, LANES):
        # Give each palette color a penalty for looking unlike the target.
        target = _load_colors(targets.linear, start)
        perceived = _load_colors(targets.perceived, start)
        weight = clamp(_PENALTY * target.luma, _MIN_PENALTY, _MAX_PENALTY)
        for index in range(len(penalties)):
            distance = _squared_distance(perceived, _color_at(palette.perceived, index))
            store(penalties, index * LANES, weight * distance)
        # Pick colors one by one, and carry each pick's error into the next.
        error = _Ycc(floats(0.0), floats(0.0), floats(0.0))
        for pick in range(picks.shape[1]):
            goal = _add(error, target)
            best = _cheapest(goal, palette.linear, penalties)
            for offset in range(LANES):
                picks[start + offset, pick] = lane(best, offset)
            error = _remaining_error(goal, palette.linear, best)


@helper
def _cheapest(goal: _Ycc, palette: Planes, penalties: Array2D[np.float32]) -> Lanes:
    """Return the index of the color with the least distance plus penalty."""
    best = ints(0)
    min_cost = floats(np.inf)
    for index in range(len(penalties)):
        cost = _squared_distance(goal, _color_at(palette, index)) + load(penalties, index * LANES)
        best = where(cost < min_cost, index, best)
        min_cost = where(cost < min_cost, cost, min_cost)
    return best


@helper
def _remaining_error(goal: _Ycc, palette: Planes, index: Lanes) -> _Ycc:
    picked = _Ycc(gather(palette[0], index), gather(palette[1], index), gather(palette[2], index))
    luma, blue, red = _subtract(goal, picked)
    limit = _MAX_CHROMA_ERROR
    return _Ycc(luma, clamp(blue, -limit, limit), clamp(red, -limit, limit))
