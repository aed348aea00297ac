"""Finding every crash in a short span of time, through a grid of sections.

An aircraft is filed under the section that it is in halfway through the span. None but a few fast
ones moves more than TRAVEL, so any that it can touch is in the eight sections around. Sections are
hashed, which gives the grid no edge.

A collision needs one of the two to be out from under the towers. So each section lists its aircraft
by how soon they are exposed, and a search stops where the rest can't beat what it has found. That
is what makes a crowd at one point, or under one tower, cost little.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.jit import helper, kernel
from retro3d.scenes.radar.flights import (
    CONTACT,
    Airspace,
    collision,
    lasts_until,
    later,
    position,
    shelter,
    sooner,
)

SECTION = 50.0
TRAVEL = SECTION - CONTACT - 1
NOBODY, _UNKNOWN = -1, -2
_FAST = 0  # the list of those that are compared with everybody
_AROUND = ((0, 0), (-1, 0), (1, 0), (0, -1), (0, 1), (-1, -1), (1, -1), (-1, 1), (1, 1))

#: What is known of each aircraft in the span: its section, the next one in that section's list,
#: when it is first exposed, a time before which it is sure not to crash, and who it meets then.
ENTRY = np.dtype(
    [(name, "i4") for name in ("flight", "column", "row", "next", "partner")]
    + [("fast", "?"), ("exposed", "f8"), ("soonest", "f8")],
    align=True,
)


class Span(NamedTuple):
    start: float
    end: float
    entries: NDArray[np.void]
    heads: NDArray[np.int32]  # the first entry of each list


def find_crashes(sky: Airspace, start: float, end: float, flights: NDArray[np.intp]) -> bool:
    """Set the time of each crash among some flights. Returns whether any was exposed at all."""
    entries = np.empty(len(flights), ENTRY)
    entries["flight"] = flights
    lists = 1 + (1 << min(len(flights), 2**15).bit_length())
    span = Span(start, end, entries, np.full(lists, NOBODY, np.int32))
    _locate(sky, span)
    is_exposed = entries["exposed"] < np.inf
    exposed = np.flatnonzero(is_exposed)
    latest_first = exposed[np.argsort(entries["exposed"][exposed])[::-1]]
    sheltered = np.flatnonzero(~is_exposed) if len(exposed) else exposed  # alone they are all safe
    _settle(sky, span, np.concatenate([sheltered, latest_first]))
    return bool(len(exposed))


@helper
def _list_of(span: Span, column: int, row: int) -> int:
    return 1 + ((column + row * 181) & (len(span.heads) - 2))


@kernel
def _locate(sky: Airspace, span: Span) -> None:
    for n in range(len(span.entries)):
        entry = span.entries[n]
        flight = sky.flights[entry.flight]
        first, last = later(span.start, flight.takeoff), sooner(span.end, flight.arrival)
        flight.sheltered, flight.shelter_changes = shelter(flight, sky.towers, first)
        entry.exposed = first
        if flight.sheltered:
            entry.exposed = flight.shelter_changes if flight.shelter_changes < last else np.inf
        dx, dy = flight.vx * (last - first), flight.vy * (last - first)
        entry.fast = dx * dx + dy * dy > (TRAVEL + 0.5) * (TRAVEL + 0.5)
        x, y = position(flight, (first + last) / 2)
        entry.column, entry.row = np.floor(x / SECTION), np.floor(y / SECTION)
        # One that crashed as the span began is settled, but may still take another with it.
        entry.partner, entry.soonest = _UNKNOWN, span.start if flight.crash == np.inf else span.end


@helper
def _search(sky: Airspace, span: Span, n: int) -> None:
    """Find an aircraft's soonest collision with one that is not known to have crashed before it."""
    entry = span.entries[n]
    flight, soonest, partner = sky.flights[entry.flight], span.end, NOBODY
    airborne = later(span.start, flight.takeoff)
    for number in range(len(span.heads) if entry.fast else 1 + len(_AROUND)):
        if number != _FAST and not entry.fast:
            across, down = _AROUND[number - 1]
            number = _list_of(span, entry.column + across, entry.row + down)
        other = int(span.heads[number])
        while other != NOBODY:
            rival = span.entries[other]
            if later(airborne, sooner(entry.exposed, rival.exposed)) >= soonest:
                break
            time = collision(flight, sky.flights[rival.flight], sky.towers, span.start)
            if time < soonest and lasts_until(sky.flights[rival.flight].crash, time) and other != n:
                soonest, partner = time, other
            other = int(rival.next)
    entry.soonest, entry.partner = soonest, partner


@kernel
def _settle(sky: Airspace, span: Span, filing_order: NDArray[np.intp]) -> None:
    """A collision is a crash once the partner has none that is sooner.

    One whose partner turns out to crash first is searched for again. The soonest of all is always
    settled, so this ends.
    """
    entries, flights = span.entries, sky.flights
    for n in filing_order:
        entry = entries[n]
        number = _FAST if entry.fast else _list_of(span, entry.column, entry.row)
        entry.next, span.heads[number] = span.heads[number], n
    unsettled = True
    while unsettled:
        unsettled = False
        for n in filing_order:
            entry = entries[n]
            if entry.partner == NOBODY or flights[entry.flight].crash < np.inf:
                continue
            unsettled = True
            if entry.partner == _UNKNOWN:
                _search(sky, span, n)
                continue
            partner = entries[entry.partner]
            if not lasts_until(flights[partner.flight].crash, entry.soonest):
                entry.partner = _UNKNOWN
            elif lasts_until(partner.soonest, entry.soonest):
                flights[entry.flight].crash = entry.soonest
