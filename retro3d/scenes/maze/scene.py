"""The Maze scene, which joins a campaign to its view, its sounds and the legend editor."""

import math
from collections.abc import Mapping
from os import PathLike

from retro3d.argument_errors import public
from retro3d.bundled import MAPS
from retro3d.controls import Controls
from retro3d.errors import shorten
from retro3d.formats.cub.cells import LOCKED
from retro3d.formats.cub.model import CubMap
from retro3d.formats.source import RELOAD_ACTIONS, Files
from retro3d.geometry.camera import Camera
from retro3d.geometry.vector import Vector
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.scenes.base import SceneWithView, check_dt
from retro3d.scenes.maze import options
from retro3d.scenes.maze.campaign import Campaign
from retro3d.scenes.maze.combat.weapons import BLADE
from retro3d.scenes.maze.happenings import Happening
from retro3d.scenes.maze.legend.editor import LegendEditor
from retro3d.scenes.maze.legend.view import draw_legend
from retro3d.scenes.maze.level import Level
from retro3d.scenes.maze.sounds import play_sounds
from retro3d.scenes.maze.view.level_view import FieldOfView, LevelView
from retro3d.scenes.maze.world.player import Player
from retro3d.scenes.maze.world.sight import cast_fan
from retro3d.scenes.options import INVERT_Y, SENSITIVITY
from retro3d.sound.mixer import Mixer

LEVELS = ("keep.cub", "garden.cub", "temple.cub", "station.cub", "forge.cub")
_DEGREES_PER_COUNT = 0.12


def _check_maps(paths: tuple[object, ...], meanings: object) -> None:
    for path in paths:
        if not isinstance(path, str | PathLike):
            raise TypeError(f"each of paths must be one file's name, not {shorten(repr(path))}")
    if isinstance(meanings, Mapping):
        options.CELL.type.check("cells", meanings.items())
    elif meanings is not None:
        raise TypeError(f"cells must be a dict like {{'X': 'exit'}}, not {shorten(repr(meanings))}")


@public
class Maze(SceneWithView[LevelView]):
    """A Maze plays one or more .cub maps as levels."""

    bindings = options.BINDINGS
    uses_mouse = True

    def __init__(
        self,
        *paths: str | PathLike[str],
        fov: float | None = options.FOV.default,
        plane: float | None = options.PLANE.default,
        strict: bool = options.STRICT.default,
        plain: bool = options.PLAIN.default,
        cells: Mapping[str, str] | None = None,
        sensitivity: float = SENSITIVITY.default,
        invert_y: bool = INVERT_Y.default,
        difficulty: str = options.DIFFICULTY.default,
        old_rules: bool = options.OLD_RULES.default,
        source: Files | None = None,
    ) -> None:
        """Open maps as levels, or the bundled ones if none is named. Raises FileError.

        `fov` is horizontal, in degrees. `cells` maps characters to kinds, as `CELL` lines do.
        """
        self._plain: bool = options.PLAIN.check(plain)
        self._field_of_view = FieldOfView(None, options.PLANE.check(plane))
        self.fov = fov
        self.legend_screen: LegendEditor | None = None
        self.shows_readout = False
        degrees = _DEGREES_PER_COUNT * SENSITIVITY.check(sensitivity)
        self._mouse_scale = degrees, degrees if INVERT_Y.check(invert_y) else -degrees
        rules = (
            options.STRICT.check(strict),
            options.DIFFICULTY.check(difficulty),
            options.OLD_RULES.check(old_rules),
        )
        _check_maps(paths, cells)
        paths = paths or tuple(MAPS / name for name in LEVELS)
        self._campaign = campaign = Campaign(paths, source or Files(), cells, *rules)
        self.warnings, self.results = campaign.warnings, campaign.results
        self.window_size = self.cub.window_size
        self.title = f"retro3d: {campaign.path.name}"

    @classmethod
    def load(cls, *paths: str | PathLike[str], **keywords: object) -> "Maze":
        """Open maps as levels, just as calling the class does."""
        return cls(*paths, **keywords)  # type: ignore[arg-type]

    @property
    def fov(self) -> float | None:
        """The horizontal field of view in degrees. No other option may be changed later."""
        return self._field_of_view.degrees

    @fov.setter
    def fov(self, degrees: float | None) -> None:
        if degrees is not None and self.plane is not None:
            raise ValueError("fov and plane both set the view; give only one")
        self._field_of_view = FieldOfView(options.FOV.check(degrees), self.plane)

    @property
    def plane(self) -> float | None:
        return self._field_of_view.plane

    @property
    def plain(self) -> bool:
        return self._plain

    @property
    def difficulty(self) -> str:
        return self._campaign.difficulty

    @property
    def level(self) -> Level:
        return self._campaign.level

    @property
    def cub(self) -> CubMap:
        """The map that is being played."""
        return self.level.cub

    @property
    def legend(self) -> dict[str, str]:
        """The kind of each map character in use, stated or guessed, except the standard ones."""
        return self.cub.legend

    @property
    def player(self) -> Player:
        return self.level.player

    @property
    def score(self) -> int:
        return self._campaign.score

    @property
    def won(self) -> bool:
        """Whether the player has reached the last level's exit."""
        return self._campaign.is_won

    @property
    def lost(self) -> bool:
        """Whether the player lies dead. "use" then starts the level again."""
        return self.level.is_lost

    @property
    def health(self) -> int:
        return self.level.health

    @property
    def kills(self) -> int:
        return self.level.kills + sum(each.kills for each in self.results[: self._campaign.index])

    @property
    def happenings(self) -> list[Happening]:
        """The events of the last update."""
        return self.level.happenings

    @property
    def has_progress(self) -> bool:
        """Whether quitting would lose a finished level, gains in this one, or choices."""
        campaign, level = self._campaign, self.level
        gains = (
            campaign.index,
            level.kills,
            level.pickups,
            level.keys,
            level.secrets,
            level.unlocked,
        )
        return any(campaign.choices) or (not self.won and (level.is_won or any(gains)))

    @property
    def restart_actions(self) -> frozenset[str]:
        """The actions that restart. They close an open legend first, which applies its choices."""
        return super().restart_actions | ({"legend"} if self.legend_screen else set())

    def place(self, x: float, y: float, angle: float) -> None:
        """Put the player somewhere, or raise ValueError if there is no floor there."""
        self.level.place(x, y, angle)

    def restart(self) -> None:
        """Start this level again, with the weapons that were brought into it."""
        self._campaign.restart()
        self._view = None

    def update(self, controls: Controls, dt: float) -> None:
        dt = check_dt(dt)
        campaign, level, shown = self._campaign, self.level, self._shown_level
        pressed = controls.pressed
        level.previous_stance = level.stance
        level.happenings = []
        self.shows_readout ^= "inspect" in pressed
        if pressed & RELOAD_ACTIONS:  # this comes first, since a replay counts on it
            campaign.reload(only_if_changed="reload" not in pressed)
            if "legend" in pressed:
                self.legend_screen = None if self.legend_screen else LegendEditor(campaign)
                self.uses_mouse = self.legend_screen is None
                if "restart" in pressed:
                    self.restart()
        elif self.legend_screen:
            self.legend_screen.update(controls, dt)
        else:
            scale_x, scale_y = self._mouse_scale
            campaign.update(controls, dt, (controls.mouse_x * scale_x, controls.mouse_y * scale_y))
        if self._shown_level is not shown:
            self._view = None
            self.title = f"retro3d: {campaign.path.name}"

    @property
    def _shown_level(self) -> Level:
        return self.legend_screen.preview if self.legend_screen else self.level

    def _make_view(self) -> LevelView:
        return LevelView(self._shown_level, self.plain)

    def draw(self, frame: Framebuffer, blend: float = 1.0) -> None:
        self.view.draw(frame, self._field_of_view, blend, shows_weapon=not self.legend_screen)

    def camera(self, frame: Framebuffer, blend: float = 1.0) -> Camera:
        """Return the camera for drawing meshes into what `draw(frame, blend)` shows."""
        return self.view.camera(frame, self._field_of_view, blend)

    def light_at(self, point: Vector, camera: Camera | None = None) -> int:
        """Return the light at a point, as a tint. With a camera it darkens with distance too."""
        return self.view.grid.light_at(point, camera)

    def draw_hud(self, frame: Framebuffer) -> None:
        if self.legend_screen:
            draw_legend(frame, self.legend_screen)
            return
        self.view.draw_hud(frame, self._field_of_view, self._campaign)
        if self.shows_readout:
            self.view.draw_readout(frame, self._field_of_view)

    def play_sounds(self, mixer: Mixer) -> None:
        path = self._campaign.path
        play_sounds(self.level, mixer, path.stem if path.parent == MAPS else "")

    def summarize_state(self) -> dict[str, float | str]:
        level, player = self.level, self.player
        east, south = player.direction  # the angle would not do, since 359.99 is close to 0
        return {
            "level": self._campaign.index,
            "seconds": level.seconds,
            "x": player.x,
            "y": player.y,
            "east": east,
            "north": -south,
            "look": player.look,
            "doors": int(level.board.slides.sum()),
            "keys": level.keys,
            "score": self.score,
            "exited": level.is_won,
            **(level.fight.summarize_state() if level.fight else {}),
        }

    def demo_controls(self, step: int) -> Controls:
        """Walk toward open space, open doors and shoot at enemies."""
        level = self.level
        if level.is_lost:
            return Controls(pressed=frozenset({"use"}))
        if (fight := level.fight) and (target := fight.target(level.player)):
            turn = level.player.turn_to(*target)
            held = frozenset({"fire"} if abs(turn) < 3 else ())
            return Controls(forward=float(fight.arsenal.weapon == BLADE), turn=turn / 12, held=held)
        offsets = cast_fan(level.board, level.player, 1.0, 7).tolist()
        distances = [min(math.hypot(*offset), 4) for offset in offsets]
        door = level.door_ahead()
        if door and level.kind_at(*door) != LOCKED:
            opening = level.doors.is_opening(*door)
            return Controls(forward=0.3, pressed=frozenset(() if opening else {"use"}))
        if distances[3] < 1.2 or min(distances[2:5]) < 0.5:
            return Controls(turn=0.6)
        sway = 0.1 * math.sin(step / 50)
        return Controls(forward=0.5, turn=0.06 * (sum(distances[4:]) - sum(distances[:3])) + sway)
