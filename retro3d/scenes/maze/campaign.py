"""A campaign is a series of map files that are played as levels, and can be read again."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from retro3d import limits
from retro3d.controls import Controls
from retro3d.errors import FileError, printable
from retro3d.formats.cub import cells
from retro3d.formats.cub.lenient import load_cub
from retro3d.formats.cub.model import CellChoice, CubMap, Plan
from retro3d.formats.source import FilePath, Files
from retro3d.scenes.maze.combat.fight import actor_cells, has_enemies
from retro3d.scenes.maze.combat.weapons import Arsenal
from retro3d.scenes.maze.level import POINTS_PER_PICKUP, Level, Result
from retro3d.scenes.maze.world.player import Vector2

_RETRY_SECONDS = 1.0  # before "fire" restarts a lost level, since the player died firing


def _is_same_plan(first: Plan, second: Plan) -> bool:
    """Return whether two readings of a map file say the same."""
    if not np.array_equal(first.grid, second.grid) or list(first.kinds) != list(second.kinds):
        return False
    return vars(first) | {"grid": None} == vars(second) | {"grid": None}


class Campaign:
    """A Campaign holds the maps, the level being played, and the results of those before it."""

    def __init__(
        self,
        paths: Sequence[FilePath],
        source: Files,
        meanings: Mapping[str, str] | None,
        strict: bool,
        difficulty: str,
        old_rules: bool,
    ) -> None:
        """Load every map and enter the first, or raise FileError."""
        self.source, self._meanings, self._strict = source, meanings, strict
        self.difficulty, self._old_rules = difficulty, old_rules
        self._names = source.resolve(paths)
        self.maps: list[CubMap] = []
        self.warnings: list[str] = []
        for name in self._names:
            cub, warnings = source.load(load_cub, name, meanings, self.maps, strict)
            self.maps.append(cub)
            self.warnings += warnings
            if has_enemies(cub, difficulty) and actor_cells(cub).sum() > limits.ENEMIES:
                kept = f"the {limits.ENEMIES:,} enemies and barrels nearest the start"
                self.warnings.append(printable(f"{name}: only {kept} are kept"))
        #: The legend editor's choices, for each level.
        self.choices: list[dict[str, CellChoice]] = [{} for _ in self.maps]
        self.results: list[Result] = []
        self.index = 0
        self._starting_arsenal = Arsenal()
        self.restart()

    @property
    def score(self) -> int:
        earlier = sum(result.pickups for result in self.results[: self.index])
        return POINTS_PER_PICKUP * (earlier + self.level.pickups)

    @property
    def is_won(self) -> bool:
        return len(self.results) == len(self.maps)

    def new_level(self, cub: CubMap) -> Level:
        arsenal = self._starting_arsenal.for_next_level()
        return Level(cub, self.difficulty, arsenal, self._old_rules)

    def restart(self) -> None:
        """Start the current level from its beginning."""
        del self.results[self.index :]
        self.path = Path(self._names[self.index])
        self.level = level = self.new_level(self.maps[self.index])
        if level.totals[cells.EXIT]:
            level.say(f"{self.path.stem.capitalize()}: find the exit. H: keys", 3)
        if level.cub.summary:
            level.say(level.cub.summary, 6)

    def update(self, controls: Controls, dt: float, mouse: Vector2) -> None:
        """Play the level, or leave it if it has ended and the player asks to."""
        level, pressed = self.level, controls.pressed
        fires_again = "fire" in pressed and level.seconds_dead > _RETRY_SECONDS
        if "restart" in pressed or (level.is_lost and ("use" in pressed or fires_again)):
            self.restart()
        elif not level.is_won:
            level.update(controls, dt, mouse)
            if level.is_won:
                self.results.append(level.result(self.path.stem.capitalize()))
        elif "use" in pressed:
            self.index = (self.index + 1) % len(self.maps)
            self._starting_arsenal = level.arsenal if self.index else Arsenal()
            self.restart()

    def reread(self) -> CubMap:
        """Return the current map as the legend's choices would make it, or raise FileError."""
        choices = self.choices[self.index]
        return load_cub(self.path, self._meanings, self.maps, self._strict, choices)[0]

    def reload(self, only_if_changed: bool) -> None:
        """Read the current map again and restart it, with the player where they were."""
        index, before = self.index, self.level
        # Maps that are passed in lend their textures, so leaving this one out reloads its own.
        others = self.maps if only_if_changed else self.maps[:index] + self.maps[index + 1 :]
        arguments = self._meanings, others, self._strict, self.choices[index]
        try:
            cub, _ = self.source.reload(index, load_cub, self._names[index], *arguments)
        except FileError as error:
            before.say(f"Not reloaded. {error}", 8)
            return
        self.maps[index] = cub
        if only_if_changed and _is_same_plan(cub.plan, before.cub.plan):
            before.cub = cub
            return
        self.restart()
        with suppress(ValueError):  # a wall may stand there now
            self.level.place(*before.player.pose)
            self.level.player.look = before.player.look
        self.level.say(f"Reloaded. {cub.summary}".strip())
