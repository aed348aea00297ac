"""The narrow phase of continuous collision detection, and which collisions are crashes.

A collision is a crash unless one of the two aircraft has crashed before it. The broad phase, which
chooses the pairs to test, is in grid.py and bvh.py. Those two agree, but differ in cost.
"""

from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retro3d.kernels.jit import helper, kernel
from retro3d.kernels.records import Record, Records, record_type
from retro3d.scenes.radar import motion
from retro3d.scenes.radar.motion import INSTANT, TIME_EPSILON, TRACK, Interval, position
from retro3d.scenes.radar.towers import TowerTree, shelter

DIAMETER, BOX_SIDE = 21.0, 20.0  # of a round hitbox and of a square one, in pixels
NOBODY, _UNKNOWN = -1, -2  # These stand in for a proxy's index.

#: A proxy stands for one aircraft in the broad phase, during one interval of time.
_PROXY = record_type(
    start=float,  # the part of the interval in which it is airborne
    end=float,
    exposed=float,  # when it is first outside all towers' areas
    impact=float,  # its earliest time of impact: it is sure not to crash before this
    partner=np.int32,  # the proxy that it meets then
    waiter=np.int32,  # the proxy that can't be settled until this one is
    track=np.int32,
)
Proxies = Annotated[Records, _PROXY]


class World(NamedTuple):
    tracks: Annotated[Records, TRACK]
    towers: TowerTree
    square_hitboxes: bool


@helper
def time_in_contact(world: World, x: float, y: float, vx: float, vy: float, gap: float) -> Interval:
    """Return when two hitboxes are within `gap`, given their relative position and velocity."""
    if world.square_hitboxes:
        return motion.time_in_square(x, y, vx, vy, BOX_SIDE + gap)
    return motion.time_in_circle(x, y, vx, vy, DIAMETER + gap)


@helper
def time_of_impact(world: World, a: Record, b: Record, now: float) -> float:
    """Return when two tracks first collide from `now` on, ignoring all others, or infinity."""
    # Find when the hitboxes touch while both are airborne.
    both_up = max(a.takeoff, b.takeoff)
    one_lands = min(a.arrival, b.arrival)
    (ax, ay), (bx, by) = position(a, both_up), position(b, both_up)
    enters, leaves = time_in_contact(world, ax - bx, ay - by, a.vx - b.vx, a.vy - b.vy, 0.0)
    start, end = max(both_up + max(enters, 0.0), now), both_up + leaves
    if start > end or start >= one_lands:
        return np.inf
    # If both are sheltered, they collide only once one is exposed. An area's edge is still safe.
    a_sheltered, a_until = shelter(a, world.towers, start, min(end, one_lands))
    b_sheltered, b_until = shelter(b, world.towers, start, min(end, one_lands))
    if a_sheltered and b_sheltered:
        start = min(a_until, b_until)
        end -= INSTANT
    return start if start <= end and start < one_lands - TIME_EPSILON else np.inf


def make_proxies(
    world: World, which: NDArray[np.intp], start: ArrayLike, end: ArrayLike
) -> Proxies:
    """Return a proxy for each of the tracks with these indices, from `start` to `end`."""
    proxies = np.empty(len(which), _PROXY)
    proxies["track"], proxies["start"], proxies["end"] = which, start, end
    _fill_proxies(world, proxies)
    return proxies


@kernel
def _fill_proxies(world: World, proxies: Proxies) -> None:
    for n in range(len(proxies)):
        proxy = proxies[n]
        track = world.tracks[proxy.track]
        proxy.partner, proxy.impact, proxy.waiter = _UNKNOWN, proxy.start, NOBODY
        if track.crash < np.inf:  # It crashed as the interval began, and may still hit another.
            proxy.partner, proxy.impact = NOBODY, proxy.end
        proxy.start = max(proxy.start, track.takeoff)
        proxy.end = min(proxy.end, track.arrival)
        # Cache the shelter in the track, so that most pair tests need not walk the towers' tree.
        sheltered, changes = shelter(track, world.towers, proxy.start, track.arrival)
        track.sheltered, track.shelter_changes = sheltered, changes
        proxy.exposed = proxy.start
        if sheltered:
            proxy.exposed = changes if changes < proxy.end else np.inf


@helper
def _lasts_until(crash: float, time: float) -> bool:
    """Return whether an aircraft that crashes at `crash` is still there to be hit at `time`.

    Every such test goes through here, since two formulas could round apart and loop forever.
    """
    return crash + INSTANT >= time


@helper
def check_pair(world: World, proxies: Proxies, n: int, other: int, now: float) -> None:
    """Make `other` the partner of proxy `n`, if they collide sooner than `n`'s impact so far."""
    if other != n:
        proxy, other_track = proxies[n], world.tracks[proxies[other].track]
        time = time_of_impact(world, world.tracks[proxy.track], other_track, now)
        if time < proxy.impact and _lasts_until(other_track.crash, time):
            proxy.impact, proxy.partner = time, other


@helper
def settle(world: World, proxies: Proxies, n: int) -> int:
    """Decide whether proxy `n` crashes. Return a proxy that needs a search first, or NOBODY.

    This is the nearest-neighbor chain algorithm. A collision is a crash if the partner has no
    earlier one, so the partner is settled first, and its partner before that. Each link is earlier
    than the last, so the chain ends. It takes about three searches for each aircraft.
    """
    while n != NOBODY:
        proxy = proxies[n]
        track = world.tracks[proxy.track]
        if proxy.partner == _UNKNOWN:
            return n
        if proxy.partner == NOBODY or track.crash < np.inf:  # It is settled: go back one link.
            n, proxy.waiter = int(proxy.waiter), NOBODY
            continue
        partner = proxies[proxy.partner]
        if not _lasts_until(world.tracks[partner.track].crash, proxy.impact):
            proxy.partner = _UNKNOWN  # The partner is gone by then, so search again.
        elif _lasts_until(partner.impact, proxy.impact):
            track.crash = proxy.impact
        else:  # The partner may crash earlier: go forward one link.
            partner.waiter, n = n, int(proxy.partner)
    return NOBODY
