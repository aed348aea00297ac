"""What becomes of each aircraft, worked out in spans that owe nothing to the frame rate.

Busy traffic goes through the grid, in short spans. The grid is wasteful in two cases, which go
through the BVH: crowds that are close together but never touch, and a sky that hardly changes from
one span to the next. The choice goes by counted work, and has no effect on the result.
"""

import math

import numpy as np
from numpy.typing import NDArray

from retro3d.scenes.radar.bvh_search import crash_by_bvh
from retro3d.scenes.radar.collisions import Airspace, open_entries
from retro3d.scenes.radar.grid import TRAVEL, crash_by_grid
from retro3d.scenes.radar.motion import INSTANT, plan_tracks
from retro3d.scenes.radar.towers import build_tower_tree

_MAX_FAST = 8  # so a few fast aircraft, or a near-empty sky, don't make the spans short
_FEWEST_JOINING = 256
_GRID_BUDGET = 128  # comparisons for each aircraft in a span, beyond which the BVH is quicker
_PATIENCE = 256  # the work that an aircraft's take-off, or its leaving, is worth
_STRETCH = 8  # how much longer each long span is than what came before it
_SHORTEST_LONG = 64  # in short spans; less would not repay building the BVH


class Traffic:
    def __init__(self, aircraft: NDArray[np.void], towers: NDArray[np.void], boxes: bool) -> None:
        tracks, self.towers = plan_tracks(aircraft), towers
        self.sky = Airspace(tracks, build_tower_tree(towers), boxes)
        self.takeoffs = tracks["takeoff"].copy()
        #: When each leaves the sky: at its arrival, unless a crash has been found.
        self.leaves = tracks["arrival"].copy()
        self.crashes = np.full(len(aircraft), np.inf)
        self.flies = self.leaves > self.takeoffs
        self._speeds = aircraft["speed"].copy()
        by_takeoff = np.argsort(self.takeoffs[self.flies], kind="stable")
        self._waiting = np.flatnonzero(self.flies)[by_takeoff]
        self._waiting_until = self.takeoffs[self._waiting]
        self._airborne = self._waiting[:0]
        #: Every crash before this time is known.
        self.known_until = 0.0 if len(self._waiting) else math.inf
        #: When the last one leaves the sky, once that is known.
        self.end = math.inf if len(self._waiting) else 0.0
        #: Aircraft filed, pairs compared and nodes visited so far.
        self.work = 0
        # The work that no take-off or leaving accounts for, and when it began to mount up.
        self._waste, self._quiet_since, self._patience = 0, 0.0, _PATIENCE

    @property
    def progress(self) -> float:
        return 1 - (len(self._waiting) + len(self._airborne)) / max(len(self.leaves), 1)

    def advance(self) -> None:
        """Work out one more span."""
        start = float(self.known_until if len(self._airborne) else self._waiting_until[0])
        short_end, latest_end = self._span_ends(start)
        if self._waste > self._patience * len(self._airborne) > 0:
            quiet, short = start - self._quiet_since, short_end - start
            long_end = min(start + _STRETCH * max(quiet, _SHORTEST_LONG * short), latest_end)
            if long_end - start >= _SHORTEST_LONG * short and self._try_long_span(start, long_end):
                return
            self._waste = 0
        self._run_short_span(start, short_end)

    def _span_ends(self, start: float) -> tuple[float, float]:
        """The end of a span that the grid can take, and of one that at most doubles the traffic."""
        starting = self._waiting_until.searchsorted(start, "right")  # these join together
        most = starting + max(len(self._airborne), _FEWEST_JOINING)
        end = latest = float(self._waiting_until[most]) if most < len(self._waiting) else math.inf
        members = np.concatenate([self._airborne, self._waiting[:most]])
        if len(members) > _MAX_FAST:
            speed = np.partition(self._speeds[members], -_MAX_FAST - 1)[-_MAX_FAST - 1]
            # Aircraft that start later can't shorten the span to before their own take-off.
            is_crowded = len(self._airborne) > _MAX_FAST
            crowded = start if is_crowded else self.takeoffs[members[_MAX_FAST]]
            end = min(end, max(start + TRAVEL / speed, crowded))
        return max(float(end), math.nextafter(start, math.inf)), latest

    def _members(self, end: float) -> NDArray[np.intp]:
        joining = self._waiting[: self._waiting_until.searchsorted(end)]
        return np.concatenate([self._airborne, joining])

    def _run_short_span(self, start: float, end: float) -> None:
        members, work_before = self._members(end), self.work
        joined = len(members) - len(self._airborne)
        entries = open_entries(self.sky, members, start, end)
        self.work += len(members)
        if entries["exposed"].min(initial=np.inf) < np.inf:
            budget = _GRID_BUDGET * len(members)
            work = crash_by_grid(self.sky, entries, start, end, budget)
            if work > budget:
                self._undo_crashes(members)
                entries = open_entries(self.sky, members, start, end)
                work += crash_by_bvh(self.sky, entries, start, end, math.inf)
            self.work += work
            self._keep_crashes(members)
        else:  # all are under towers, so nothing can happen until one leaves or another starts
            first_out = self.sky.tracks["shelter_changes"][members].min()
            end = max(end, min([first_out, *self._waiting_until[joined : joined + 1]]))
        self._close_span(members, end)
        if not self._waste:
            self._quiet_since = start
        changes = joined + len(members) - len(self._airborne)
        self._waste = max(self._waste + self.work - work_before - _PATIENCE * changes, 0)

    def _try_long_span(self, start: float, end: float) -> bool:
        """Returns whether it was done. A failure costs about what the grid had wasted before it."""
        members = self._members(end)
        entries = open_entries(self.sky, members, start, end)
        budget = self._patience * len(members)
        work = crash_by_bvh(self.sky, entries, start, end, budget)
        self.work += len(members) + work
        if work > budget:
            self._undo_crashes(members)
            self._patience *= 2
            return False
        self._keep_crashes(members)
        self._close_span(members, end)
        return True

    def _undo_crashes(self, members: NDArray[np.intp]) -> None:
        self.sky.tracks["crash"][members] = self.crashes[members]

    def _keep_crashes(self, members: NDArray[np.intp]) -> None:
        self.crashes[members] = crashes = self.sky.tracks["crash"][members]
        self.leaves[members] = np.minimum(self.leaves[members], crashes)

    def _close_span(self, members: NDArray[np.intp], end: float) -> None:
        joined = len(members) - len(self._airborne)
        self._waiting, self._waiting_until = self._waiting[joined:], self._waiting_until[joined:]
        # One that crashed at the span's very end can still take another with it in that instant.
        self._airborne = members[self.leaves[members] >= end - INSTANT]
        self.known_until = float(end)
        if not len(self._waiting) and not (self.leaves[self._airborne] >= end).any():
            self.known_until, self.end = math.inf, float(self.leaves[self.flies].max())
