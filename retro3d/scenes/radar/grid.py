"""The broad phase for a short interval of time: a spatial hash, which is a grid with no edge.

An aircraft is listed in the cell that it is in halfway through the interval. Only a few fast ones
move more than MAX_TRAVEL, so any other that it can touch is in that cell or the eight around it.

A collision needs one of the two to be exposed. So each cell lists its aircraft by how soon they
are exposed, and a search stops where the rest can't beat what it has found. That is why a crowd
at one point, or under one tower, costs little.
"""

from typing import Annotated, NamedTuple

import numpy as np

from retro3d.kernels.jit import helper, kernel
from retro3d.kernels.records import Records, record_type
from retro3d.kernels.signatures import Array1D
from retro3d.scenes.radar.collisions import DIAMETER, NOBODY, Proxies, World, check_pair, settle
from retro3d.scenes.radar.motion import Interval, position

CELL_SIZE = 50.0
MAX_TRAVEL = CELL_SIZE - DIAMETER - 1
_FAST = 0  # This bucket holds the fast aircraft, which are tested against all others.
_NEIGHBORS = ((0, 0), (-1, 0), (1, 0), (0, -1), (0, 1), (-1, -1), (1, -1), (-1, 1), (1, 1))
#: A link holds a proxy's cell, and the next proxy in the same bucket.
_LINK = record_type(column=np.int32, row=np.int32, next=np.int32, fast=bool)


class SpatialHash(NamedTuple):
    proxies: Proxies
    links: Annotated[Records, _LINK]
    heads: Array1D[np.int32]  # the first proxy in each bucket: _FAST, then a power of two more


def crash_by_grid(world: World, proxies: Proxies, interval: Interval, budget: float) -> int:
    """Set the time of each crash, and return the count of pairs tested. Give up beyond `budget`."""
    is_exposed = proxies["exposed"] < np.inf
    exposed = np.flatnonzero(is_exposed)
    latest_first = exposed[np.argsort(proxies["exposed"][exposed])[::-1]]
    order = np.concatenate([np.flatnonzero(~is_exposed), latest_first])
    heads = np.full(1 + (1 << min(len(proxies), 2**15).bit_length()), NOBODY, np.int32)
    grid = SpatialHash(proxies, np.empty(len(proxies), _LINK), heads)
    return _find_crashes(world, grid, order, interval, float(budget))


@kernel
def _find_crashes(
    world: World, grid: SpatialHash, order: Array1D[np.intp], interval: Interval, budget: float
) -> int:
    for n in order:
        _insert(world, grid, n)
    work = 0
    for n in order:
        unknown = settle(world, grid.proxies, n)
        while unknown != NOBODY and work <= budget:
            work += _search(world, grid, unknown, interval)
            unknown = settle(world, grid.proxies, unknown)
        if work > budget:
            break
    return work


@helper
def _bucket(grid: SpatialHash, column: int, row: int) -> int:
    return 1 + ((int(column) + int(row) * 181) & (len(grid.heads) - 2))


@helper
def _insert(world: World, grid: SpatialHash, n: int) -> None:
    """Put a proxy at the head of its bucket's linked list."""
    proxy, link = grid.proxies[n], grid.links[n]
    track, seconds = world.tracks[proxy.track], proxy.end - proxy.start
    dx, dy = track.vx * seconds, track.vy * seconds
    link.fast = dx * dx + dy * dy > (MAX_TRAVEL + 0.5) * (MAX_TRAVEL + 0.5)
    x, y = position(track, (proxy.start + proxy.end) / 2)
    link.column, link.row = np.floor(x / CELL_SIZE), np.floor(y / CELL_SIZE)
    bucket = _FAST if link.fast else _bucket(grid, link.column, link.row)
    link.next, grid.heads[bucket] = grid.heads[bucket], n


@helper
def _search(world: World, grid: SpatialHash, n: int, interval: Interval) -> int:
    """Find a proxy's earliest impact and its partner. Return the count of pairs tested."""
    proxy, link = grid.proxies[n], grid.links[n]
    proxy.impact, proxy.partner = interval[1], NOBODY
    work = 0
    # A fast aircraft searches every bucket. Any other searches the fast ones, then nine cells.
    for bucket in range(len(grid.heads) if link.fast else 1 + len(_NEIGHBORS)):
        if bucket != _FAST and not link.fast:
            dx, dy = _NEIGHBORS[bucket - 1]
            bucket = _bucket(grid, link.column + dx, link.row + dy)
        other = int(grid.heads[bucket])
        while other != NOBODY:
            if max(proxy.start, min(proxy.exposed, grid.proxies[other].exposed)) >= proxy.impact:
                break  # The rest of the bucket is exposed later still.
            check_pair(world, grid.proxies, n, other, interval[0])
            work += 1
            other = int(grid.links[other].next)
    return work
