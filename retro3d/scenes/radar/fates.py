"""What became of each aircraft, as plain data."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from retro3d.jit import kernel
from retro3d.scenes.radar.flights import CONTACT, INSTANT, Airspace, collision
from retro3d.scenes.radar.traffic import Traffic

MOST_PARTNERS = 32  # a crowd that starts at one point would otherwise fill gigabytes


def list_fates(traffic: Traffic, time: float, lines: list[int]) -> list[dict[str, Any]]:
    flights = traffic.flights
    states = [
        ~traffic.flies,
        traffic.crashes <= time,
        traffic.leaves <= time,
        traffic.takeoffs <= time,
    ]
    fates = np.select(states, ["grounded", "crashed", "landed", "flying"], "waiting")
    times = np.minimum(traffic.leaves, time)
    flown = np.maximum(times - traffic.takeoffs, 0)
    xs, ys = flights["x"] + flights["vx"] * flown, flights["y"] + flights["vy"] * flown
    partners = _partners(traffic, np.flatnonzero(states[1]), xs)
    columns = zip(
        lines,
        fates.tolist(),
        times.tolist(),
        xs.round(6).tolist(),
        ys.round(6).tolist(),
        strict=True,
    )
    return [
        {
            "index": n,
            "line": line,
            "fate": fate,
            "time": when,
            "x": x,
            "y": y,
            "partners": partners.get(n, []),
        }
        for n, (line, fate, when, x, y) in enumerate(columns)
    ]


def _partners(
    traffic: Traffic, crashed: NDArray[np.intp], xs: NDArray[np.float64]
) -> dict[int, list[int]]:
    crashed = crashed[np.argsort(traffic.crashes[crashed])]
    instants = np.cumsum(np.diff(traffic.crashes[crashed], prepend=-1) > INSTANT, dtype=np.int64)
    order = np.lexsort((xs[crashed], instants))
    crashed, found = crashed[order], np.full((len(crashed), MOST_PARTNERS), -1, np.int32)
    flights = traffic.flights[crashed]
    flights["shelter_changes"] = -np.inf  # what was noted holds for a later time
    _find_partners(Airspace(flights, traffic.towers), instants[order], xs[crashed], found)
    counts, names = (found >= 0).sum(axis=1).tolist(), crashed[found].tolist()
    return {
        n: sorted(row[:count])
        for n, row, count in zip(crashed.tolist(), names, counts, strict=True)
    }


@kernel
def _find_partners(
    sky: Airspace, instants: NDArray[np.int64], xs: NDArray[np.float64], found: NDArray[np.int32]
) -> None:
    """The flights are in order of instant and then of x, so partners lie close by on both sides."""
    for n in range(len(xs)):
        flight, count = sky.flights[n], 0
        for step in (-1, 1):
            other = n + step
            while 0 <= other < len(xs) and count < MOST_PARTNERS:
                if instants[other] != instants[n] or abs(xs[other] - xs[n]) > CONTACT + 1:
                    break
                if collision(flight, sky.flights[other], sky.towers, 0.0) <= flight.crash + INSTANT:
                    found[n, count], count = other, count + 1
                other += step
