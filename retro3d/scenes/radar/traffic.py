"""What becomes of each aircraft, worked out in spans that owe nothing to the frame rate."""

import math

import numpy as np
from numpy.typing import NDArray

from retro3d.scenes.radar.flights import INSTANT, Airspace, plan_flights
from retro3d.scenes.radar.sections import TRAVEL, find_crashes

_MOST_FAST = 8  # so a few fast aircraft, or a near-empty sky, don't make the spans short
_FEWEST_JOINING = 256


class Traffic:
    def __init__(self, aircraft: NDArray[np.float64], towers: NDArray[np.float64]) -> None:
        self.flights, self.towers = plan_flights(aircraft), np.ascontiguousarray(towers)
        self.takeoffs = self.flights["takeoff"].copy()
        #: When each leaves the sky: at its arrival, unless a crash has been found.
        self.leaves = self.flights["arrival"].copy()
        self.crashes = np.full(len(aircraft), np.inf)
        self.flies = self.leaves > self.takeoffs
        self._speeds = aircraft[:, 4].copy()
        self._waiting = np.flatnonzero(self.flies)[
            np.argsort(self.takeoffs[self.flies], kind="stable")
        ]
        self._waiting_until = self.takeoffs[self._waiting]
        self._airborne = self._waiting[:0]
        #: Every crash before this time is known.
        self.known_until = 0.0 if len(self._waiting) else math.inf
        #: When the last one leaves the sky, once that is known.
        self.end = math.inf if len(self._waiting) else 0.0

    @property
    def progress(self) -> float:
        return 1 - (len(self._waiting) + len(self._airborne)) / max(len(self.flights), 1)

    def advance(self) -> None:
        start = self.known_until if len(self._airborne) else self._waiting_until[0]
        end, members = self._next_span(start)
        joined = len(members) - len(self._airborne)
        self._waiting, self._waiting_until = self._waiting[joined:], self._waiting_until[joined:]
        if find_crashes(Airspace(self.flights, self.towers), float(start), end, members):
            self.crashes[members] = crashes = self.flights["crash"][members]
            self.leaves[members] = np.minimum(self.leaves[members], crashes)
        else:  # all are under towers, so nothing can happen until one leaves or another starts
            end = max(
                end, min([self.flights["shelter_changes"][members].min(), *self._waiting_until[:1]])
            )
        # One that crashed at the span's very end can still take another with it in that instant.
        self._airborne = members[self.leaves[members] >= end - INSTANT]
        self.known_until = end
        if not len(self._waiting) and not (self.leaves[self._airborne] >= end).any():
            self.known_until, self.end = math.inf, float(self.leaves[self.flies].max())

    def _next_span(self, start: float) -> tuple[float, NDArray[np.intp]]:
        """Its end, and the aircraft that fly in it. Those that start together join together."""
        starting = self._waiting_until.searchsorted(start, "right")
        most = starting + max(len(self._airborne), _FEWEST_JOINING)
        end = self._waiting_until[most] if most < len(self._waiting) else math.inf
        members = np.concatenate([self._airborne, self._waiting[:most]])
        if len(members) > _MOST_FAST:
            speed = np.partition(self._speeds[members], -_MOST_FAST - 1)[-_MOST_FAST - 1]
            # Aircraft that start later can't shorten the span to before their own take-off.
            crowded = (
                start if len(self._airborne) > _MOST_FAST else self.takeoffs[members[_MOST_FAST]]
            )
            end = min(end, max(start + TRAVEL / speed, crowded))
        end = max(float(end), math.nextafter(start, math.inf))
        return end, members[: len(self._airborne) + self._waiting_until.searchsorted(end)]
