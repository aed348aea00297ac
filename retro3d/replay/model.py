"""A recording as plain data."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, repeat
from typing import Any

from retro3d.controls import Controls

MAX_STEPS = 2**31  # in one span
#: A summary of a simulation by name: numbers, and hashes of what must match exactly.
State = dict[str, float | str]


@dataclass(frozen=True)
class StoredFile:
    """What one reading of a map, a script or a heightmap gave."""

    name: str
    bundled: bool = False
    hash: str = ""  # of the part that shapes the run
    details: dict[str, Any] = field(default_factory=dict)
    data: str | None = None  # its arrays, deflated and in Base64, unless they are large
    error: str = ""  # why a reload failed


@dataclass
class Recording:
    scene: str
    seed: int
    options: dict[str, Any]
    rules: int = 1
    spans: list[tuple[int, Controls]] = field(default_factory=list)  # steps with the same input
    files: list[StoredFile] = field(default_factory=list)  # read at the start, in order
    #: The reloads that found a change or a fault, by their number among all reloads.
    reloads: dict[int, StoredFile] = field(default_factory=dict)
    checks: dict[int, State] = field(default_factory=dict)  # by the number of steps taken
    #: Where it was loaded from, and what its user should be told. Neither is stored.
    path: str = "the recording"
    warnings: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return sum(steps for steps, _ in self.spans)

    def __iter__(self) -> Iterator[Controls]:
        return chain.from_iterable(repeat(controls, steps) for steps, controls in self.spans)

    def append(self, controls: Controls, steps: int = 1) -> None:
        if self.spans and self.spans[-1][1] == controls:
            joined = min(self.spans[-1][0] + steps, MAX_STEPS)
            steps -= joined - self.spans[-1][0]
            self.spans[-1] = (joined, controls)
        for done in range(0, steps, MAX_STEPS):
            self.spans.append((min(steps - done, MAX_STEPS), controls))
