"""Work out the crashes ahead of the clock, in intervals that don't depend on the frame rate.

Busy traffic goes through the grid, in short intervals. The grid is wasteful in two cases, which go
through the BVH: crowds that are close together but never touch, and a sky that hardly changes from
one interval to the next. The choice goes by counted work, and has no effect on the result.
"""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retro3d.kernels.records import Records
from retro3d.scenes.radar.bvh import crash_by_bvh
from retro3d.scenes.radar.collisions import World, make_proxies
from retro3d.scenes.radar.grid import MAX_TRAVEL, crash_by_grid
from retro3d.scenes.radar.motion import INSTANT, plan_tracks
from retro3d.scenes.radar.towers import build_tower_tree

_MAX_FAST = 8  # This many aircraft may outrun the grid, so that a few don't shorten the intervals.
_MIN_JOINING = 256  # An interval may always take in this many take-offs.
_GRID_BUDGET = 128  # Beyond this many pair tests for each aircraft, the BVH is quicker.
_WORK_PER_EVENT = 256  # A take-off, landing or crash justifies this much work. The rest is waste.
_GROWTH = 8  # A long interval is this many times as long as the wasteful time before it.
_MIN_LONG = 64  # An interval of fewer short ones than this would not repay building the BVH.


class Traffic:
    """Traffic holds every aircraft's flight, as far as it is known. Arrays are in script order."""

    def __init__(self, aircraft: Records, towers: Records, square_hitboxes: bool) -> None:
        tracks, self.towers = plan_tracks(aircraft), towers
        self.world = World(tracks, build_tower_tree(towers), square_hitboxes)
        self.takeoffs = tracks["takeoff"].copy()
        self.ends = tracks["arrival"].copy()  # A crash, once found, ends a flight sooner.
        self.crashes = np.full(len(aircraft), np.inf)
        self.flies = self.ends > self.takeoffs
        self.headings = np.degrees(np.arctan2(-tracks["vy"], tracks["vx"]))
        self._origins = np.array([tracks["x"], tracks["y"]])
        self._velocities = np.array([tracks["vx"], tracks["vy"]])
        self._speeds = aircraft["speed"].copy()
        by_takeoff = np.argsort(self.takeoffs[self.flies], kind="stable")
        self._waiting = np.flatnonzero(self.flies)[by_takeoff]
        self._waiting_until = self.takeoffs[self._waiting]
        self._airborne = self._waiting[:0]
        #: Every crash before this time is known.
        self.known_until = 0.0 if len(self._waiting) else math.inf
        #: The last flight ends at this time, which is infinite until it is known.
        self.end = math.inf if len(self._waiting) else 0.0
        self.work = 0  # This counts proxies made, pairs tested and nodes visited.
        self._waste, self._wasteful_since = 0, 0.0
        self._bvh_budget = _WORK_PER_EVENT  # for each aircraft in a long interval

    @property
    def progress(self) -> float:
        return 1 - (len(self._waiting) + len(self._airborne)) / max(len(self.ends), 1)

    def is_airborne(self, time: float) -> NDArray[np.bool_]:
        return (self.takeoffs <= time) & (self.ends > time)

    def seconds_flown(self, which: NDArray[np.intp], time: ArrayLike) -> NDArray[np.float64]:
        return np.maximum(np.minimum(self.ends[which], time) - self.takeoffs[which], 0)

    def positions(self, which: NDArray[np.intp], time: ArrayLike) -> NDArray[np.float64]:
        """Return a row of xs and a row of ys. An aircraft stays where its flight ended."""
        flown = self.seconds_flown(which, time)
        return self._origins.take(which, axis=1) + self._velocities.take(which, axis=1) * flown

    def advance(self) -> None:
        """Work out one more interval."""
        start = float(self.known_until if len(self._airborne) else self._waiting_until[0])
        short_end, max_end = self._interval_ends(start)
        if self._waste > self._bvh_budget * len(self._airborne) > 0:
            min_length = _MIN_LONG * (short_end - start)
            end = min(start + _GROWTH * max(start - self._wasteful_since, min_length), max_end)
            if end - start >= min_length and self._try_long_interval(start, end):
                return
            self._waste = 0
        self._run_short_interval(start, short_end)

    def _interval_ends(self, start: float) -> tuple[float, float]:
        """Return the latest end that suits the grid, and that at which the traffic has doubled."""
        count = self._waiting_until.searchsorted(start, "right")  # These take off together.
        count += max(len(self._airborne), _MIN_JOINING)
        end = max_end = (
            float(self._waiting_until[count]) if count < len(self._waiting) else math.inf
        )
        members = np.concatenate([self._airborne, self._waiting[:count]])
        if len(members) > _MAX_FAST:
            speed = np.partition(self._speeds[members], -_MAX_FAST - 1)[-_MAX_FAST - 1]
            # No speed matters until more than _MAX_FAST aircraft have taken off.
            crowded_from = self.takeoffs[members[_MAX_FAST]]
            end = min(end, max(start + MAX_TRAVEL / speed, crowded_from))
        return max(float(end), math.nextafter(start, math.inf)), max_end

    def _members(self, end: float) -> NDArray[np.intp]:
        """Return the aircraft that are airborne now, or that take off before `end`."""
        joining = self._waiting[: self._waiting_until.searchsorted(end)]
        return np.concatenate([self._airborne, joining])

    def _run_short_interval(self, start: float, end: float) -> None:
        members = self._members(end)
        joined = len(members) - len(self._airborne)
        proxies = make_proxies(self.world, members, start, end)
        work = 0
        if proxies["exposed"].min(initial=np.inf) < np.inf:
            budget = _GRID_BUDGET * len(members)
            work = crash_by_grid(self.world, proxies, (start, end), budget)
            if work > budget:
                self._undo_crashes(members)
                proxies = make_proxies(self.world, members, start, end)
                work += crash_by_bvh(self.world, proxies, (start, end), math.inf)
        else:  # All are sheltered, so nothing happens until one is exposed or another takes off.
            first_exposed = self.world.tracks["shelter_changes"][members].min()
            end = max(end, min([first_exposed, *self._waiting_until[joined : joined + 1]]))
        self._commit(members, end)
        self.work += len(members) + work
        if not self._waste:
            self._wasteful_since = start
        events = joined + len(members) - len(self._airborne)
        self._waste = max(self._waste + len(members) + work - _WORK_PER_EVENT * events, 0)

    def _try_long_interval(self, start: float, end: float) -> bool:
        """Return whether the BVH kept to its budget, which is about what the grid has wasted."""
        members = self._members(end)
        proxies = make_proxies(self.world, members, start, end)
        budget = self._bvh_budget * len(members)
        work = crash_by_bvh(self.world, proxies, (start, end), budget)
        self.work += len(members) + work
        if work > budget:
            self._undo_crashes(members)
            self._bvh_budget *= 2
            return False
        self._commit(members, end)
        return True

    def _undo_crashes(self, members: NDArray[np.intp]) -> None:
        self.world.tracks["crash"][members] = self.crashes[members]

    def _commit(self, members: NDArray[np.intp], end: float) -> None:
        """Keep the crashes that the kernels found, and move on to the interval's end."""
        self.crashes[members] = crashes = self.world.tracks["crash"][members]
        self.ends[members] = ends = np.minimum(self.ends[members], crashes)
        joined = len(members) - len(self._airborne)
        self._waiting, self._waiting_until = self._waiting[joined:], self._waiting_until[joined:]
        # An aircraft that crashed at the very end can still hit another in the same instant.
        self._airborne = members[ends >= end - INSTANT]
        self.known_until = float(end)
        if not len(self._waiting) and not (ends >= end).any():
            self.known_until, self.end = math.inf, float(self.ends[self.flies].max())
