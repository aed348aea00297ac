"""The space scene: an arcade ship, a rival on its circuit, and a station."""

import math
from dataclasses import replace
from os import PathLike
from typing import NamedTuple

from retro3d.controls import Action, Axis, Controls
from retro3d.formats.source import Files
from retro3d.geometry.camera import Pose
from retro3d.geometry.smoothing import TICK, Ticker
from retro3d.geometry.vector import Vector
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.scenes.base import SceneWithView, check_blend, check_dt, check_seed
from retro3d.scenes.course.ghost import Ghost, open_ghost
from retro3d.scenes.course.options import COURSE, GHOST
from retro3d.scenes.course.race import Race
from retro3d.scenes.options import INVERT_Y, SENSITIVITY
from retro3d.scenes.space.entry import ENTRY, FEEL, NO_MOUSE
from retro3d.scenes.space.landmarks import STATION, rival_pose
from retro3d.scenes.space.route import lay_rings
from retro3d.scenes.space.ship import ChaseCamera, Feel, Ship
from retro3d.scenes.space.sounds import play_sounds
from retro3d.scenes.space.trail import Trail
from retro3d.scenes.space.view import SpaceView
from retro3d.scenes.summary import components
from retro3d.slips import public
from retro3d.sound.mixer import Mixer

_FULL_TURN = 1400.0  # mouse counts a second


class Moment(NamedTuple):
    """What a picture blends between two steps."""

    ship: Pose
    camera: Pose
    seconds: float


@public
class Space(SceneWithView[SpaceView]):
    title = "retro3d: space"
    bindings = (
        Axis("forward", ("W", "S"), "thrust", "-lefty"),
        Axis("strafe", ("D", "A"), "strafe", "leftx"),
        Axis("rise", ("Space", "C"), "rise, sink", "righttrigger lefttrigger"),
        Axis("rise", ("", "Left Ctrl"), "rise, sink"),  # with an arrow, a Mac switches desktops
        Axis("turn", ("Right", "Left"), "yaw (or the mouse)", "rightx"),
        Axis("pitch", ("Down", "Up"), "nose up, down", "righty"),
        Axis("roll", ("E", "Q"), "roll", "rightshoulder leftshoulder"),
        Action("restart", ("R",), "back to the start", "a"),
    )

    def __init__(
        self,
        seed: int = 0,
        *,
        course: bool = COURSE.default,
        ghost: str | PathLike[str] | None = GHOST.default,
        sensitivity: float = SENSITIVITY.default,
        invert_y: bool = INVERT_Y.default,
        no_mouse: bool = NO_MOUSE.default,
        source: Files | None = None,
        **feel: float,
    ) -> None:
        """`feel` takes the fields of `Feel`."""
        self._seed = check_seed(seed)
        known = {
            option.name: option.check(feel.get(option.name, option.default)) for option in FEEL
        }
        self._feel = Feel(**feel | known)
        self.uses_mouse = not NO_MOUSE.check(no_mouse)
        self._turn_per_count = SENSITIVITY.check(sensitivity) / _FULL_TURN
        self._nose_up = -1 if INVERT_Y.check(invert_y) else 1
        self.race = (
            Race(lay_rings(self._seed), ends_at_last_ring=True) if COURSE.check(course) else None
        )
        self.ghost: Ghost[Space] | None = None
        self.restart()
        self.ghost = open_ghost(GHOST.check(ghost), ENTRY, self, source or Files())

    def restart(self) -> None:
        self.ship, self.seconds, self._ticker = Ship(self._feel), 0.0, Ticker()
        self.camera = ChaseCamera(self.ship.pose, self._feel.camera_response)
        if self.race:
            self.race.restart()
        if self.ghost:
            self.ghost.restart()
        self.trail, self.rival_trail = Trail(), Trail(size=2.5)
        for tenth in range(-20, 1):  # the rival has been flying all along
            self.rival_trail.follow(rival_pose(tenth / 10), tenth / 10)
        self.before = self.now = Moment(self.ship.model_pose, self.camera.pose, 0.0)

    def update(self, controls: Controls, dt: float) -> None:
        if "restart" in controls.pressed:
            self.restart()
        controls = self._with_mouse(controls, check_dt(dt))
        for _ in range(self._ticker.take(dt)):
            start = self.ship.pose.position
            self.ship.tick(controls, TICK)
            if self.race:
                self.race.advance(start, self.ship.pose.position, TICK)
            self.camera.tick(self.ship.pose, TICK)
            self.seconds += TICK
        self.before = self.now
        self.now = Moment(self.ship.model_pose, self.camera.pose, self.seconds)
        self.trail.follow(self.now.ship, self.seconds)
        self.rival_trail.follow(rival_pose(self.seconds), self.seconds)
        if self.ghost:
            self.ghost.advance(dt)

    def _with_mouse(self, controls: Controls, dt: float) -> Controls:
        """The nose follows the mouse, as fast as the ship can turn."""
        if not (self.uses_mouse and dt and (controls.mouse_x or controls.mouse_y)):
            return controls
        turn = controls.turn + controls.mouse_x * self._turn_per_count / dt
        pitch = controls.pitch - controls.mouse_y * self._nose_up * self._turn_per_count / dt
        return replace(controls, turn=turn, pitch=pitch)

    def _make_view(self) -> SpaceView:
        return SpaceView(self._seed)

    def draw(self, frame: Framebuffer, blend: float = 1.0) -> None:
        self.view.draw(frame, self, check_blend(blend))

    def draw_hud(self, frame: Framebuffer) -> None:
        self.view.draw_hud(frame, self)

    @property
    def has_progress(self) -> bool:
        return self.race is not None and self.race.is_under_way

    def play_sounds(self, mixer: Mixer) -> None:
        play_sounds(self, mixer)

    def summarize_state(self) -> dict[str, float | str]:
        return {
            **components("position", self.ship.pose.position),
            **components("orientation", self.ship.pose.orientation),
            **components("velocity", self.ship.velocity),
            "seconds": self.seconds,
            **(self.race.summarize_state() if self.race else {}),
        }

    def demo_controls(self, step: int) -> Controls:
        """Fly the course, or make passes at the station."""
        position, turn = self.ship.pose
        if self.race and (ring := self.race.next_ring):
            toward = (ring.center - position).unit()
            aim = (toward * 2 - self.ship.velocity.unit()).unit()  # lean against the drift
            return Controls(forward=1, turn=2 * aim.dot(turn.right), pitch=2 * aim.dot(turn.up))
        toward = (STATION + Vector(-30.0, 0.0, 0.0) - position).unit()
        sway = 0.08 * math.sin(step / 40)
        return Controls(
            forward=0.6, turn=0.4 * toward.dot(turn.right) + sway, pitch=0.3 * toward.dot(turn.up)
        )
