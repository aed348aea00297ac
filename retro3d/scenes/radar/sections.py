"""Finding every crash in a short span of time, through a grid of sections.

An aircraft is filed under the section that it is in halfway through the span. None but a few fast
ones moves more than TRAVEL, so any that it can touch is in the eight sections around. Sections are
hashed, which gives the grid no edge. Two that stay under towers can't collide, so the sheltered
are filed apart and never compared with each other.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.jit import helper, kernel
from retro3d.scenes.radar.flights import (
    CONTACT,
    INSTANT,
    Airspace,
    collision,
    later,
    position,
    shelter,
    sooner,
)

SECTION = 50.0
TRAVEL = SECTION - CONTACT - 1
NOBODY = -1
_FAST = 0  # the list of those that are compared with everybody

#: What is known of each aircraft in the span: its section, the next one in that section's list,
#: and its soonest collision so far, which is a crash unless the partner crashes before it.
ENTRY = np.dtype(
    [(name, "i4") for name in ("flight", "column", "row", "next", "partner")]
    + [("soonest", "f8"), ("exposed", "?"), ("fast", "?")],
    align=True,
)


class Span(NamedTuple):
    start: float
    end: float
    entries: NDArray[np.void]
    heads: NDArray[np.int32]  # (lists, 2): each one's first sheltered entry and first exposed one


def make_span(start: float, end: float, flights: NDArray[np.intp]) -> Span:
    entries = np.empty(len(flights), ENTRY)
    entries["flight"] = flights
    lists = 1 + (1 << min(len(flights), 2**15).bit_length())
    return Span(start, end, entries, np.full((lists, 2), NOBODY, np.int32))


@helper
def _list_of(span: Span, column: int, row: int) -> int:
    return 1 + ((column + row * 181) & (len(span.heads) - 2))


@helper
def _file(sky: Airspace, span: Span, n: int) -> None:
    entry = span.entries[n]
    flight = sky.flights[entry.flight]
    first, last = later(span.start, flight.takeoff), sooner(span.end, flight.arrival)
    flight.sheltered, flight.shelter_changes = shelter(flight, sky.towers, first)
    entry.exposed = not (flight.sheltered and flight.shelter_changes >= last)
    entry.fast = (flight.vx * flight.vx + flight.vy * flight.vy) * (last - first) * (last - first) > (TRAVEL + 0.5) ** 2
    x, y = position(flight, (first + last) / 2)
    entry.column, entry.row = np.floor(x / SECTION), np.floor(y / SECTION)
    head = span.heads[_FAST if entry.fast else _list_of(span, entry.column, entry.row)]
    entry.next, head[np.int64(entry.exposed)] = head[np.int64(entry.exposed)], n
    entry.partner, entry.soonest = NOBODY, -np.inf


@helper
def _search(sky: Airspace, span: Span, n: int) -> None:
    """Find an aircraft's soonest collision with one that is not known to have crashed before it."""
    entry = span.entries[n]
    flight, soonest, partner = sky.flights[entry.flight], span.end, NOBODY
    # Nothing comes before this. Stopping here is what makes a crowd at one point cost little.
    earliest = later(span.start, flight.takeoff)
    lists = len(span.heads) if entry.fast else 10
    for place in range(2 * lists):
        number, exposed = place >> 1, 1 - (place & 1)
        if not (exposed or entry.exposed):
            continue
        if not entry.fast:
            near = (number + 4) % 9  # its own section first
            number = _FAST if number == 9 else _list_of(span, entry.column + near % 3 - 1, entry.row + near // 3 - 1)
        other = np.int64(span.heads[number, exposed])
        while other != NOBODY and soonest > earliest:
            rival = sky.flights[span.entries[other].flight]
            time = collision(flight, rival, sky.towers, span.start)
            if time < soonest and time <= rival.crash + INSTANT and other != n:
                soonest, partner = time, other
            other = np.int64(span.entries[other].next)
    entry.soonest, entry.partner = soonest, partner


@kernel
def find_crashes(sky: Airspace, span: Span) -> None:
    """Set the crash time of each aircraft that crashes in the span.

    A collision is certain once the partner has none that is sooner. One whose partner turns out to
    crash first is searched for again. The soonest of all is always settled, so this ends.
    """
    entries, flights = span.entries, sky.flights
    for n in range(len(entries)):
        _file(sky, span, n)
    unsettled = True
    while unsettled:
        unsettled = False
        for n in range(len(entries)):
            entry = entries[n]
            if entry.soonest == span.end or flights[entry.flight].crash < np.inf:
                continue
            unsettled, partner = True, entries[entry.partner]
            if entry.partner == NOBODY or flights[partner.flight].crash < entry.soonest - INSTANT:
                _search(sky, span, n)
            elif sooner(later(partner.soonest, span.start), flights[partner.flight].crash) >= entry.soonest - INSTANT:
                flights[entry.flight].crash = entry.soonest
