"""Finding the crashes in a short span of time, through a hashed grid.

An aircraft is filed under the cell that it is in halfway through the span. None but a few fast
ones moves more than TRAVEL, so any that it can touch is in the eight cells around. Cells are
hashed, which gives the grid no edge.

A collision needs one of the two to be out from under the towers. So each cell lists its aircraft
by how soon they are exposed, and a search stops where the rest can't beat what it has found. That
is what makes a crowd at one point, or under one tower, cost little.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.kernels.jit import helper, kernel
from retro3d.kernels.records import record_type
from retro3d.scenes.radar.collisions import NOBODY, Airspace, consider, settle
from retro3d.scenes.radar.motion import later, position, sooner
from retro3d.scenes.radar.rules import CONTACT

CELL = 50.0
TRAVEL = CELL - CONTACT - 1
_FAST = 0  # the list of those that are compared with everybody
_AROUND = ((0, 0), (-1, 0), (1, 0), (0, -1), (0, 1), (-1, -1), (1, -1), (-1, 1), (1, 1))
#: An entry's cell, and the next entry in that cell's list.
_LINK = record_type(column=np.int32, row=np.int32, next=np.int32, fast=bool)


class HashedGrid(NamedTuple):
    start: float
    end: float
    entries: NDArray[np.void]
    links: NDArray[np.void]
    heads: NDArray[np.int32]  # the first entry of each list


def crash_by_grid(
    sky: Airspace, entries: NDArray[np.void], start: float, end: float, budget: float
) -> int:
    """Set the time of each crash. Returns the pairs compared, and gives up beyond `budget`."""
    is_exposed = entries["exposed"] < np.inf
    exposed = np.flatnonzero(is_exposed)
    latest_first = exposed[np.argsort(entries["exposed"][exposed])[::-1]]
    filing_order = np.concatenate([np.flatnonzero(~is_exposed), latest_first])
    heads = np.full(1 + (1 << min(len(entries), 2**15).bit_length()), NOBODY, np.int32)
    grid = HashedGrid(start, end, entries, np.empty(len(entries), _LINK), heads)
    return _find_crashes(sky, grid, filing_order, float(budget))


@kernel
def _find_crashes(
    sky: Airspace, grid: HashedGrid, filing_order: NDArray[np.intp], budget: float
) -> int:
    for n in filing_order:
        _file(sky, grid, n)
    work = 0
    for n in filing_order:
        wanted = settle(sky, grid.entries, n)
        while wanted != NOBODY and work <= budget:
            work += _search(sky, grid, wanted)
            wanted = settle(sky, grid.entries, wanted)
        if work > budget:
            break
    return work


@helper
def _list_of(grid: HashedGrid, column: int, row: int) -> int:
    return 1 + ((int(column) + int(row) * 181) & (len(grid.heads) - 2))


@helper
def _file(sky: Airspace, grid: HashedGrid, n: int) -> None:
    """Put an entry at the head of its cell's list."""
    entry, link = grid.entries[n], grid.links[n]
    track, seconds = sky.tracks[entry.track], entry.last - entry.first
    dx, dy = track.vx * seconds, track.vy * seconds
    link.fast = dx * dx + dy * dy > (TRAVEL + 0.5) * (TRAVEL + 0.5)
    x, y = position(track, (entry.first + entry.last) / 2)
    link.column, link.row = np.floor(x / CELL), np.floor(y / CELL)
    number = _FAST if link.fast else _list_of(grid, link.column, link.row)
    link.next, grid.heads[number] = grid.heads[number], n


@helper
def _search(sky: Airspace, grid: HashedGrid, n: int) -> int:
    """Find an entry's soonest collision with one that is not known to have crashed before it."""
    entry, link, work = grid.entries[n], grid.links[n], 0
    entry.soonest, entry.partner = grid.end, NOBODY
    for number in range(len(grid.heads) if link.fast else 1 + len(_AROUND)):
        if number != _FAST and not link.fast:
            across, down = _AROUND[number - 1]
            number = _list_of(grid, link.column + across, link.row + down)
        other = int(grid.heads[number])
        while other != NOBODY:
            rival = grid.entries[other]
            if later(entry.first, sooner(entry.exposed, rival.exposed)) >= entry.soonest:
                break
            if other != n and consider(sky, entry, rival, grid.start):
                entry.partner = other
            work += 1
            other = int(grid.links[other].next)
    return work
