"""The maze scene: one or more .cub maps, played as levels."""

import copy
import math
from collections.abc import Mapping
from contextlib import suppress
from os import PathLike

from retro3d.bundled import MAPS
from retro3d.controls import Controls
from retro3d.errors import FileError, shorten
from retro3d.formats.cub import cells
from retro3d.formats.cub.model import CellChoice, CubMap
from retro3d.formats.source import RELOAD_ACTIONS, Files
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.scenes.base import SceneWithView, check_dt
from retro3d.scenes.maze.bindings import BINDINGS
from retro3d.scenes.maze.demo import stroll
from retro3d.scenes.maze.entry import (
    CELL,
    DIFFICULTY,
    FOV,
    INVERT_Y,
    OLD_RULES,
    PLAIN,
    PLANE,
    SENSITIVITY,
    STRICT,
)
from retro3d.scenes.maze.fight.arsenal import Arsenal
from retro3d.scenes.maze.fight.stats import FULL_HEALTH
from retro3d.scenes.maze.happenings import Happening
from retro3d.scenes.maze.legend import Legend
from retro3d.scenes.maze.legend_view import draw_legend
from retro3d.scenes.maze.level import POINTS_PER_PICKUP, Level, Result
from retro3d.scenes.maze.map_files import MapFiles, is_same_plan
from retro3d.scenes.maze.player import Player
from retro3d.scenes.maze.sounds import play_sounds
from retro3d.scenes.maze.view import MazeView
from retro3d.slips import public
from retro3d.sound.mixer import Mixer

LEVELS = ("keep.cub", "garden.cub", "temple.cub", "station.cub", "forge.cub")
_DEGREES_PER_COUNT = 0.12
_MOURNING_SECONDS = 1.0  # before "fire" restarts a lost level, since the player was firing


def _check_maps(paths: tuple[object, ...], meanings: object) -> None:
    for path in paths:
        if not isinstance(path, str | PathLike):
            raise TypeError(f"each of paths must be one file's name, not {shorten(repr(path))}")
    if isinstance(meanings, Mapping):
        CELL.type.check("cells", meanings.items())
    elif meanings is not None:
        raise TypeError(f"cells must be a dict like {{'X': 'exit'}}, not {shorten(repr(meanings))}")


@public
class Maze(SceneWithView[MazeView]):
    bindings = BINDINGS
    uses_mouse = True

    def __init__(
        self,
        *paths: str | PathLike[str],
        fov: float | None = FOV.default,
        plane: float | None = PLANE.default,
        strict: bool = STRICT.default,
        plain: bool = PLAIN.default,
        cells: Mapping[str, str] | None = None,
        sensitivity: float = SENSITIVITY.default,
        invert_y: bool = INVERT_Y.default,
        difficulty: str = DIFFICULTY.default,
        old_rules: bool = OLD_RULES.default,
        source: Files | None = None,
    ) -> None:
        """Open maps as levels, or the bundled ones if none is named. Raises FileError.

        `fov` is horizontal, in degrees. `cells` maps characters to kinds, as `CELL` lines do.
        """
        self._plane: float | None = PLANE.check(plane)
        self._plain: bool = PLAIN.check(plain)
        self.fov, strict = fov, STRICT.check(strict)
        self.legend_screen: Legend | None = None
        self.shows_readout = False
        self._degrees_per_count = _DEGREES_PER_COUNT * SENSITIVITY.check(sensitivity)
        self._mouse_up = 1 if INVERT_Y.check(invert_y) else -1
        self._difficulty: str = DIFFICULTY.check(difficulty)
        self._old_rules = OLD_RULES.check(old_rules)
        _check_maps(paths, cells)
        paths = paths or tuple(MAPS / name for name in LEVELS)
        self._files = MapFiles(paths, source or Files(), cells, strict)
        self.warnings = list(self._files.warnings(self.difficulty))
        self.window_size = self._files.maps[0].window_size
        self.results: list[Result] = []
        self._brought = Arsenal()  # into this level
        self._enter(0)

    @classmethod
    def load(cls, *paths: str | PathLike[str], **options: object) -> "Maze":
        """The same as calling the class."""
        return cls(*paths, **options)  # type: ignore[arg-type]

    @property
    def fov(self) -> float | None:
        """The only option that may be changed later. The others are read-only."""
        return self._fov

    @fov.setter
    def fov(self, degrees: float | None) -> None:
        if degrees is not None and self._plane is not None:
            raise ValueError("fov and plane both set the view; give only one")
        self._fov: float | None = FOV.check(degrees)

    @property
    def plane(self) -> float | None:
        return self._plane

    @property
    def plain(self) -> bool:
        return self._plain

    @property
    def difficulty(self) -> str:
        return self._difficulty

    @property
    def cub(self) -> CubMap:
        """The map that is being played."""
        return self._files.maps[self._number]

    @property
    def legend(self) -> dict[str, str]:
        """The kind of each character in use, guessed ones too, but for those of every map."""
        return self.cub.legend

    @property
    def player(self) -> Player:
        return self.level.player

    @property
    def score(self) -> int:
        earlier = sum(result.pickups for result in self.results[: self._number])
        return POINTS_PER_PICKUP * (earlier + self.level.pickups)

    @property
    def won(self) -> bool:
        """Whether the player has reached the last level's exit."""
        return len(self.results) == len(self._files.maps)

    @property
    def lost(self) -> bool:
        """Whether the player lies dead. "use" then starts the level again."""
        return self.level.is_lost

    @property
    def health(self) -> int:
        return self.level.fight.health if self.level.fight else FULL_HEALTH

    @property
    def kills(self) -> int:
        earlier = sum(result.kills for result in self.results[: self._number])
        return earlier + (self.level.fight.kills if self.level.fight else 0)

    @property
    def happenings(self) -> list[Happening]:
        """Those of the last update."""
        return self.level.happenings

    @property
    def has_progress(self) -> bool:
        """Whether quitting would lose a finished level, gains in this one, or choices."""
        level = self.level
        gains = self._number, self.kills, level.pickups, level.keys, level.secrets, level.unlocked
        return any(self._files.choices.values()) or (not self.won and (level.is_won or any(gains)))

    @property
    def restart_actions(self) -> frozenset[str]:
        """An open legend is closed first, which applies its choices."""
        return super().restart_actions | ({"legend"} if self.legend_screen else set())

    def place(self, x: float, y: float, angle: float) -> None:
        """Put the player somewhere, or raise ValueError if there is no floor there."""
        spot = Player((x, y, angle), *self.cub.grid.shape)
        if self.level.obstacle(int(x), int(y)) == 0.5:
            raise ValueError(f"{x:g},{y:g} is inside a wall or a door, or outside the map")
        self.player.x, self.player.y, self.player.angle = spot.pose
        self.earlier = self.level.stance

    def _enter(self, number: int) -> None:
        self._number, self.shows_map = number, False
        del self.results[number:]
        self.level = Level(self.cub, self.difficulty, self._brought.carried_on(), self._old_rules)
        self._view = None
        self.earlier = self.level.stance
        self.title = f"retro3d: {self._files.paths[number].name}"
        if self.level.totals[cells.EXIT]:
            self.level.say(f"{self._name()}: find the exit. H: keys", 3)
        if self.cub.brief:
            self.level.say(self.cub.brief, 6)

    def restart(self) -> None:
        """Start this level again, with the weapons that were brought into it."""
        self._enter(self._number)

    def _go_on(self) -> None:
        number = (self._number + 1) % len(self._files.maps)
        self._brought = self.level.arsenal if number else Arsenal()
        self._enter(number)

    def _wants_another_try(self, pressed: frozenset[str]) -> bool:
        has_mourned = self.level.seconds_dead > _MOURNING_SECONDS
        return self.lost and ("use" in pressed or ("fire" in pressed and has_mourned))

    def _name(self) -> str:
        return self._files.paths[self._number].stem.capitalize()

    def reread(self, choices: Mapping[str, CellChoice]) -> CubMap:
        """The map as it would be with these choices. Raises FileError."""
        return self._files.reread(self._number, choices)

    def showing(self, cub: CubMap) -> "Maze":
        """A copy that stands at the start of another form of this level."""
        other = copy.copy(self)
        other._files = self._files.with_map(self._number, cub)
        other.results, other.legend_screen = [], None
        other._enter(self._number)
        return other

    def _reload(self, only_if_changed: bool) -> None:
        pose, look, before = self.player.pose, self.player.look, self.cub
        try:
            self._files.reload(self._number, keeps_textures=only_if_changed)
        except FileError as error:
            self.level.say(f"Not reloaded. {error}", 8)
            return
        if only_if_changed and is_same_plan(self.cub.plan, before.plan):
            return
        self._enter(self._number)
        with suppress(ValueError):  # a wall may stand there now
            self.place(*pose)
            self.player.look = look
        self.level.say(f"Reloaded. {self.cub.brief}".strip())

    def _toggle_legend(self) -> None:
        self.uses_mouse = self.legend_screen is not None
        if self.legend_screen:
            self.legend_screen = None
        else:
            path = self._files.paths[self._number]
            choices = self._files.choices.setdefault(self._number, {})
            self.legend_screen = Legend(self, path, choices, not self._files.source.is_replay)

    def update(self, controls: Controls, dt: float) -> None:
        dt, level = check_dt(dt), self.level
        self.earlier, level.happenings = level.stance, []
        self.shows_readout ^= "inspect" in controls.pressed
        if controls.pressed & RELOAD_ACTIONS:  # first, since a replay counts on it
            self._reload(only_if_changed="reload" not in controls.pressed)
            if "legend" in controls.pressed:
                self._toggle_legend()
                if "restart" in controls.pressed:
                    self.restart()
        elif self.legend_screen:
            self.legend_screen.update(controls, dt)
        elif "restart" in controls.pressed or self._wants_another_try(controls.pressed):
            self.restart()
        elif level.is_won:
            if "use" in controls.pressed:
                self._go_on()
        else:
            self.shows_map ^= "map" in controls.pressed
            right, up = controls.mouse_x, controls.mouse_y * self._mouse_up
            level.update(
                controls, dt, (right * self._degrees_per_count, up * self._degrees_per_count)
            )
            if self.shows_map and any(each.name == "hurt" for each in level.happenings):
                self.shows_map = False  # it would hide the attacker
            if level.is_won:
                self.results.append(level.result(self._name()))

    def _make_view(self) -> MazeView:
        return MazeView(self)

    def draw(self, frame: Framebuffer, blend: float = 1.0) -> None:
        shown = self.legend_screen.preview if self.legend_screen else self
        shown.view.draw(shown, frame, blend, shown is self)

    def draw_hud(self, frame: Framebuffer) -> None:
        if self.legend_screen:
            draw_legend(frame, self.legend_screen)
        else:
            self.view.draw_hud(self, frame)

    def play_sounds(self, mixer: Mixer) -> None:
        path = self._files.paths[self._number]
        play_sounds(self, mixer, path.stem if path.parent == MAPS else None)

    def summarize_state(self) -> dict[str, float | str]:
        level, player = self.level, self.player
        heading = math.radians(player.angle)  # in two parts, since 359.99 is close to 0
        return {
            "level": self._number,
            "seconds": level.seconds,
            "x": player.x,
            "y": player.y,
            "east": math.cos(heading),
            "north": math.sin(heading),
            "look": player.look,
            "doors": int(level.board.slides.sum()),
            "keys": level.keys,
            "score": self.score,
            "exited": level.is_won,
            **(level.fight.summarize_state() if level.fight else {}),
        }

    def demo_controls(self, step: int) -> Controls:
        return stroll(self.level, step)
