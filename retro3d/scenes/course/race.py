"""The rules of a course: rings in order, a clock, and a penalty for each ring that is missed."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from retro3d.geometry.vector import Vector
from retro3d.scenes.summary import hash_integers

PENALTY = 10.0  # seconds
_NEAR_MISS = 10.0  # radii; passing farther out than this does not count as an attempt


class Ring(NamedTuple):
    center: Vector
    facing: Vector  # the unit direction in which to fly through it
    radius: float


def rings_along(path: Sequence[Vector], radius: float) -> tuple[Ring, ...]:
    """Put a ring at each inner point of a path, facing midway between the legs that meet there."""
    legs = [(end - start).unit() for start, end in pairwise(path)]
    return tuple(
        Ring(center, (before + after).unit(), radius)
        for center, (before, after) in zip(path[1:], pairwise(legs), strict=False)
    )


def clock_text(seconds: float) -> str:
    minutes, hundredths = divmod(round(seconds * 100), 6000)
    return f"{minutes}:{hundredths / 100:05.2f}"


class Race:
    def __init__(self, rings: tuple[Ring, ...], ends_at_last_ring: bool) -> None:
        self.rings, self._ends_at_last_ring = rings, ends_at_last_ring
        self.identity = hash_integers([round(part) for ring in rings for part in ring.center])
        self.restart()

    def restart(self) -> None:
        self.seconds = 0.0  # the clock, with penalties
        self.splits: list[float] = []  # the clock at each ring that has been passed
        self.missed: list[int] = []  # the indices of the rings that were missed
        self.result: float | None = None

    @property
    def next_ring(self) -> Ring | None:
        return self.rings[len(self.splits)] if len(self.splits) < len(self.rings) else None

    @property
    def is_under_way(self) -> bool:
        return bool(self.splits) and self.result is None

    def advance(self, start: Vector, end: Vector, dt: float) -> None:
        """Follow a racer over a short, straight move."""
        if self.result is not None:
            return
        self.seconds += dt
        if (ring := self.next_ring) is None:
            return
        # Find where the move crosses the ring's plane from back to front, if it does.
        before, after = (ring.facing.dot(point - ring.center) for point in (start, end))
        if not before < 0 <= after:
            return
        t = before / (before - after)
        off_center = (start.lerp(end, t) - ring.center).length() / ring.radius
        if off_center <= 1:
            self.splits.append(self.seconds - dt * (1 - t))
        elif off_center <= _NEAR_MISS:
            self._miss()
        if self._ends_at_last_ring and self.next_ring is None:
            self.result = self.seconds = self.splits[-1]

    def finish(self) -> None:
        """Stop the clock. Any ring that is still ahead has been missed."""
        while self.next_ring:
            self._miss()
        self.result = self.seconds

    def _miss(self) -> None:
        self.seconds += PENALTY
        self.missed.append(len(self.splits))
        self.splits.append(self.seconds)

    @property
    def score(self) -> str:
        return f"{len(self.splits) - len(self.missed)} of {len(self.rings)} rings"

    def report(self) -> str:
        splits = " ".join(
            clock_text(at) + "*" * (n in self.missed) for n, at in enumerate(self.splits)
        )
        if self.result is None:
            outcome = f"Not finished after {clock_text(self.seconds)}"
        else:
            outcome = f"Finished in {clock_text(self.result)}"
        penalty = f", with {PENALTY:g} s for each miss (*)" if self.missed else ""
        return f"{outcome}: {self.score}{penalty}" + (f"\nSplits: {splits}" if splits else "")

    def summarize_state(self) -> dict[str, float | str]:
        """Return what a recording stores. A ghost reads its splits and its result from that."""
        return {
            "course": self.identity,
            "clock": self.seconds,
            "rings": len(self.splits),
            "split": self.splits[-1] if self.splits else 0.0,
            "result": self.result or 0.0,
        }
