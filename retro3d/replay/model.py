"""This module defines a recording as plain data, and how it survives changes to a scene's rules."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, repeat
from typing import Any

from retro3d.controls import Controls
from retro3d.limits import MAX_STEPS

#: A state summarizes a simulation, in named numbers and in hashes of what must match exactly.
State = dict[str, float | str]


@dataclass(frozen=True)
class StoredFile:
    """A StoredFile is a recording's entry for one load of a map, a script or a heightmap."""

    name: str
    bundled: bool = False
    hash: str = ""  # of the part that the simulation depends on
    details: dict[str, Any] = field(default_factory=dict)
    data: str | None = None  # its arrays, deflated and in Base64, unless they are large
    error: str = ""  # why a reload failed


@dataclass
class Recording:
    """A Recording holds a run's seed, options, files and input, and checkpoints of its state."""

    scene: str
    seed: int
    options: dict[str, Any]
    rules: int = 1
    #: The input is run-length encoded: each span is a number of steps with the same controls.
    spans: list[tuple[int, Controls]] = field(default_factory=list)
    files: list[StoredFile] = field(default_factory=list)  # read at the start, in order
    #: These are the reloads that found a change or failed, keyed by their number among all reloads.
    reloads: dict[int, StoredFile] = field(default_factory=dict)
    checks: dict[int, State] = field(default_factory=dict)  # by the number of steps taken
    #: These are a place's tiles by "zoom/x/y": PNG files in Base64, or "" where there is none.
    tiles: dict[str, str] = field(default_factory=dict)
    #: The rest is not stored. Tiles that the run needs come first if there is no room for all.
    needed_tiles: set[str] = field(default_factory=set)
    path: str = "the recording"
    warnings: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return sum(steps for steps, _ in self.spans)

    def __iter__(self) -> Iterator[Controls]:
        return chain.from_iterable(repeat(controls, steps) for steps, controls in self.spans)

    def append(self, controls: Controls, steps: int = 1) -> None:
        """Add steps to the input, extending the last span if it has the same controls."""
        if self.spans and self.spans[-1][1] == controls:
            joined = min(self.spans[-1][0] + steps, MAX_STEPS)
            steps -= joined - self.spans[-1][0]
            self.spans[-1] = (joined, controls)
        for done in range(0, steps, MAX_STEPS):
            self.spans.append((min(steps - done, MAX_STEPS), controls))


#: This lists the changes to each scene's rules, oldest first. An item holds the options that bring
#: back the earlier behavior, such as {"difficulty": "none"}. Adding one raises the rules' version.
RULE_CHANGES: dict[str, list[dict[str, Any]]] = {
    "play": [{"old_rules": True}],
    "fly": [{"encoding": "tiled"}, {"old_rules": True}, {"high_shores": True}],
    "space": [{"no_mouse": True}],
    "radar": [],
    "boids": [],
    "run": [{"shared_random": True}],
}


def rules_version(scene: str) -> int:
    return 1 + len(RULE_CHANGES.get(scene, []))


def migrate(recording: Recording) -> None:
    """Give a recording the options under which today's rules repeat its run."""
    for options in RULE_CHANGES.get(recording.scene, [])[recording.rules - 1 :]:
        recording.options = options | recording.options
    recording.rules = rules_version(recording.scene)
