"""An earlier run to race: a second scene, flown by a recording's input."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Generic, TypeVar, cast

from retro3d.controls import Controls
from retro3d.errors import shorten
from retro3d.formats.source import FilePath, Files, UnreadableError
from retro3d.geometry.smoothing import Ticker
from retro3d.scenes.base import STEP, Scene
from retro3d.scenes.course.options import GHOST
from retro3d.scenes.entry import SceneEntry
from retro3d.scenes.options import Numbers

Racer = TypeVar("Racer", bound=Scene)
_RESTART = Controls(pressed=frozenset({"restart"}))


@dataclass
class Attempt:
    """An Attempt is a recording's input from one restart to the next, with its times."""

    spans: list[tuple[int, Controls]] = field(default_factory=list)
    steps: int = 0
    splits: dict[int, float] = field(default_factory=dict)  # by the number of rings behind
    result: float | None = None


class Ghost(Generic[Racer]):
    def __init__(self, scene: Racer, attempt: Attempt) -> None:
        self.scene, self.attempt = scene, attempt
        self._rewind()

    def _rewind(self) -> None:
        self._ticker, self._span, self._steps_taken = Ticker(STEP), 0, 0

    def restart(self) -> None:
        self._rewind()
        self.scene.update(_RESTART, 0)

    @property
    def is_flying(self) -> bool:
        return self._span < len(self.attempt.spans)

    def advance(self, dt: float) -> None:
        for _ in range(self._ticker.take(dt)):
            if not self.is_flying:
                return
            steps, controls = self.attempt.spans[self._span]
            self.scene.update(controls, STEP)
            self._steps_taken += 1
            if self._steps_taken == steps:
                self._span, self._steps_taken = self._span + 1, 0


def open_ghost(
    path: str | None, entry: SceneEntry, rival: Racer, source: Files
) -> Ghost[Racer] | None:
    """Load a recording's best attempt. Raise FileError unless it was flown on `rival`'s course."""
    return source.load_cosmetic(partial(_load, entry, rival), path) if path else None


def old_heightmaps(path: str) -> Files | None:
    """Return the files that a race needs in place of today's, if its ghost has the old rules."""
    from retro3d.replay.setup import old_ghost_files

    return old_ghost_files(path)


def _load(entry: SceneEntry, rival: Racer, path: FilePath) -> Ghost[Racer]:
    from retro3d.replay.setup import load_recorded_scene  # only a race with a ghost needs it

    recording, scene = load_recorded_scene(path, entry)
    ghost_state, rival_state = scene.summarize_state(), rival.summarize_state()
    if any(ghost_state.get(name) != rival_state.get(name) for name in ("course", "land")):
        flags = " ".join([f"--seed {recording.seed}", *_flags(entry, recording.options)])
        raise UnreadableError(path, f"was flown on another course or land, with only {flags}")
    attempts = _attempts(recording.spans, recording.checks)
    best = min(attempts, key=lambda a: (a.result or math.inf, -len(a.splits), -a.steps))
    return Ghost(cast(Racer, scene), best)


def _flags(entry: SceneEntry, options: dict[str, Any]) -> Iterator[str]:
    """Yield the options that are not at their defaults, as a user would type them."""
    for option in entry.options:
        value = options[option.name]
        if value == option.default or option is GHOST:
            continue
        if isinstance(option.type, Numbers):
            value = option.type.separator.join(f"{part:g}" for part in value)
        for each in value if type(value) is tuple else [value]:  # A Place is one value.
            text = shorten(str(each))
            text = f'"{text}"' if " " in text else text
            yield option.flag if each is True else f"{option.flag} {text}"


def _attempts(
    spans: list[tuple[int, Controls]], states: dict[int, dict[str, float | str]]
) -> Iterator[Attempt]:
    """Split a recording at each restart, and read each attempt's times from the stored states."""
    attempt, steps_taken = Attempt(), 0
    checks = sorted(states.items(), reverse=True)
    for steps, controls in spans:
        if "restart" in controls.pressed:
            yield attempt
            attempt = Attempt()
        attempt.spans.append((steps, controls))
        attempt.steps, steps_taken = attempt.steps + steps, steps_taken + steps
        while checks and checks[-1][0] <= steps_taken:
            match checks.pop()[1]:
                case {"rings": float(rings), "split": float(split), "result": float(result)}:
                    if 0 < rings < 1000 and 0 <= split < 1e9 and 0 <= result < 1e9:
                        attempt.splits[int(rings)], attempt.result = split, result or None
    yield attempt
