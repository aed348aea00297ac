"""Searching a palette for every color of a table: `have` is the palette, and `want` the table.

Each search is here twice, with the same result. The plain one, on whole arrays, is the one to read
first. It also serves when the compiler is off, where a hundred million steps in lanes would take
minutes.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import config
from numpy.typing import NDArray

from retro3d.kernels.jit import helper
from retro3d.kernels.simd import LANES, Lanes, clamp, floats, gather, ints, lane, load, store, where
from retro3d.kernels.threads import parallel_for, parallel_job

_MAX_HUE_OWED = 0.4  # a hue that the palette lacks is given up, and not made up for with specks
# A color that looks far from the wanted one would show as a speck, so it costs extra. Differences
# in light are small among dark colors, and that cost shrinks with them.
_SPECK_COST, _MIN_SPECK_COST, _MAX_SPECK_COST = 8.0, 0.01, 2.0
_BLOCK = 1024  # wanted colors that are searched for together


class Ycc(NamedTuple):
    """Brightness and two color differences: of one color, of eight in lanes, or in arrays."""

    luma: Any
    blue: Any
    red: Any


class Colors(NamedTuple):
    perceived: Ycc  # from sRGB levels: for how far apart colors look
    light: Ycc  # from linear light: for adding colors up


def find_nearest(have: Ycc, want: Ycc, colors: NDArray[np.uint32]) -> NDArray[np.uint32]:
    """The nearest of `colors`, which `have` measures, to each wanted color."""
    table = np.empty(len(want.luma), np.uint32)
    blocks = len(table) // _BLOCK
    if config.DISABLE_JIT:
        for at in range(0, len(table), _BLOCK):
            table[at : at + _BLOCK] = colors[_plain_nearest(have, _block(want, at))]
    else:
        parallel_for(_nearest_in_lanes, blocks, 40 * len(colors), have, want, colors, table)
    return table


def find_patterns(have: Colors, want: Colors, length: int) -> NDArray[np.int32]:
    """For each wanted color, `length` places in the palette whose light averages to it."""
    picks = np.empty((len(want.light.luma), length), np.int32)
    blocks, count = len(picks) // _BLOCK, len(have.light.luma)
    if config.DISABLE_JIT:
        for at in range(0, len(picks), _BLOCK):
            wanted = Colors(_block(want.perceived, at), _block(want.light, at))
            _plain_patterns(have, wanted, picks[at : at + _BLOCK])
    else:
        scratch = np.empty((blocks, count, LANES), np.float32)  # each part needs its own
        parallel_for(_patterns_in_lanes, blocks, 10 * length * count, have, want, scratch, picks)
    return picks


@helper
def _sum(a: Ycc, b: Ycc) -> Ycc:
    return Ycc(a.luma + b.luma, a.blue + b.blue, a.red + b.red)


@helper
def _difference(a: Ycc, b: Ycc) -> Ycc:
    return Ycc(a.luma - b.luma, a.blue - b.blue, a.red - b.red)


@helper
def _squared_distance(a: Ycc, b: Ycc) -> Any:
    luma, blue, red = _difference(a, b)
    return luma * luma + blue * blue + red * red


@helper
def _at(colors: Ycc, index: Any) -> Ycc:
    return Ycc(colors.luma[index], colors.blue[index], colors.red[index])


# The plain searches


def _block(colors: Ycc, at: int) -> Ycc:
    """As a column, so that distances to the palette come out as (wanted, palette)."""
    return _at(colors, np.s_[at : at + _BLOCK, None])


def _plain_nearest(have: Ycc, want: Ycc) -> Any:
    return _squared_distance(want, have).argmin(axis=1)


def _plain_patterns(have: Colors, want: Colors, picks: NDArray[np.int32]) -> None:
    """Pick one color after another, each making up for the light that the others still owe."""
    weight = np.clip(_SPECK_COST * want.light.luma, _MIN_SPECK_COST, _MAX_SPECK_COST)
    speck_costs = weight * _squared_distance(want.perceived, have.perceived)
    owed = Ycc(0, 0, 0)
    for pick in range(picks.shape[1]):
        owed = _sum(owed, want.light)
        picks[:, pick] = (_squared_distance(owed, have.light) + speck_costs).argmin(axis=1)
        luma, blue, red = _difference(owed, _at(have.light, picks[:, pick, None]))
        owed = Ycc(luma, *np.clip([blue, red], -_MAX_HUE_OWED, _MAX_HUE_OWED))


# The same, for eight wanted colors at a time


@helper
def _load_eight(colors: Ycc, at: int) -> Ycc:
    return Ycc(load(colors.luma, at), load(colors.blue, at), load(colors.red, at))


@parallel_job
def _nearest_in_lanes(
    have: Ycc,
    want: Ycc,
    colors: NDArray[np.uint32],
    table: NDArray[np.uint32],
    first_block: int,
    stop_block: int,
) -> None:
    for at in range(first_block * _BLOCK, stop_block * _BLOCK, LANES):
        wanted = _load_eight(want, at)
        best, lowest = ints(0), floats(np.inf)
        for index in range(len(colors)):
            distance = _squared_distance(wanted, _at(have, index))
            best = where(distance < lowest, index, best)
            lowest = where(distance < lowest, distance, lowest)
        store(table, at, gather(colors, best))


@parallel_job
def _patterns_in_lanes(
    have: Colors,
    want: Colors,
    scratch: NDArray[np.float32],
    picks: NDArray[np.int32],
    first_block: int,
    stop_block: int,
) -> None:
    speck_costs = scratch[first_block]
    for at in range(first_block * _BLOCK, stop_block * _BLOCK, LANES):
        wanted = Colors(_load_eight(want.perceived, at), _load_eight(want.light, at))
        _price_specks(have, wanted, speck_costs)
        owed = Ycc(floats(0.0), floats(0.0), floats(0.0))
        for pick in range(picks.shape[1]):
            owed = _sum(owed, wanted.light)
            best = _cheapest(owed, have.light, speck_costs)
            for position in range(LANES):
                picks[at + position, pick] = lane(best, position)
            owed = _still_owed(owed, have.light, best)


@helper
def _price_specks(have: Colors, wanted: Colors, speck_costs: NDArray[np.float32]) -> None:
    weight = clamp(_SPECK_COST * wanted.light.luma, _MIN_SPECK_COST, _MAX_SPECK_COST)
    for index in range(len(speck_costs)):
        distance = _squared_distance(wanted.perceived, _at(have.perceived, index))
        store(speck_costs, index * LANES, weight * distance)


@helper
def _cheapest(owed: Ycc, lights: Ycc, speck_costs: NDArray[np.float32]) -> Lanes:
    best, lowest = ints(0), floats(np.inf)
    for index in range(len(speck_costs)):
        cost = _squared_distance(owed, _at(lights, index)) + load(speck_costs, index * LANES)
        best = where(cost < lowest, index, best)
        lowest = where(cost < lowest, cost, lowest)
    return best


@helper
def _still_owed(owed: Ycc, lights: Ycc, picked: Lanes) -> Ycc:
    paid = Ycc(gather(lights.luma, picked), gather(lights.blue, picked), gather(lights.red, picked))
    luma, blue, red = _difference(owed, paid)
    most = _MAX_HUE_OWED
    return Ycc(luma, clamp(blue, -most, most), clamp(red, -most, most))
