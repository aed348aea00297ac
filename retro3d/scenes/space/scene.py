"""The space scene steps the ship, its camera, the trails and the race."""

import math
from dataclasses import replace
from os import PathLike

from retro3d.argument_errors import public
from retro3d.controls import Action, Axis, Controls
from retro3d.formats.source import Files
from retro3d.geometry.smoothing import TICK, Ticker
from retro3d.geometry.vector import Vector
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.scenes.base import Scene, check_blend, check_dt, check_seed
from retro3d.scenes.course.ghost import Ghost, open_ghost
from retro3d.scenes.course.hud import draw_pointer, draw_race
from retro3d.scenes.course.options import COURSE, GHOST
from retro3d.scenes.course.race import Race
from retro3d.scenes.course.sounds import play_race_sounds
from retro3d.scenes.options import INVERT_Y, SENSITIVITY
from retro3d.scenes.space import view
from retro3d.scenes.space.backdrop import Backdrop
from retro3d.scenes.space.entry import ENTRY, HANDLING, NO_MOUSE
from retro3d.scenes.space.landmarks import STATION, lay_rings, rival_pose
from retro3d.scenes.space.ship import ChaseCamera, Handling, Ship
from retro3d.scenes.space.sounds import play_engines
from retro3d.scenes.space.trail import Trail
from retro3d.scenes.summary import components
from retro3d.sound.mixer import Mixer

_FULL_TURN = 1400.0  # This many mouse counts a second turn the ship at its full rate.


@public
class Space(Scene):
    """Space is an arcade ship that flies freely or races. See docs/players/simulations.md."""

    title = "retro3d: space"
    bindings = (
        Axis("forward", ("W", "S"), "thrust", "-lefty"),
        Axis("strafe", ("D", "A"), "strafe", "leftx"),
        Axis("rise", ("Space", "C"), "rise, sink", "righttrigger lefttrigger"),
        Axis("rise", ("", "Left Ctrl"), "rise, sink"),  # A Mac takes Ctrl with an arrow key.
        Axis("turn", ("Right", "Left"), "yaw", "rightx", mouse=True),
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
        **handling: float,
    ) -> None:
        """`handling` takes the fields of `Handling`."""
        self._backdrop = Backdrop(seed := check_seed(seed))
        for option in HANDLING:
            handling[option.name] = option.check(handling.get(option.name, option.default))
        self._handling = Handling(**handling)
        self.uses_mouse = not NO_MOUSE.check(no_mouse)
        self._turn_per_count = SENSITIVITY.check(sensitivity) / _FULL_TURN
        self._nose_up = -1 if INVERT_Y.check(invert_y) else 1
        self.race = Race(lay_rings(seed), ends_at_last_ring=True) if COURSE.check(course) else None
        self.ghost: Ghost[Space] | None = None
        self.restart()
        self.ghost = open_ghost(GHOST.check(ghost), ENTRY, self, source or Files())

    def restart(self) -> None:
        self.ship, self.seconds, self._ticker = Ship(self._handling), 0.0, Ticker()
        self.camera = ChaseCamera(self.ship.pose, self._handling.camera_response)
        if self.race:
            self.race.restart()
        if self.ghost:
            self.ghost.restart()
        self.trail, self.rival_trail = Trail(view.TRAIL), Trail(view.RIVAL_TRAIL, scale=2.5)
        for tenth in range(-20, 1):  # The rival has been flying all along.
            self.rival_trail.follow(rival_pose(tenth / 10), tenth / 10)
        self.before = self.now = self._snapshot()

    def _snapshot(self) -> view.Snapshot:
        rival = rival_pose(self.seconds)
        return view.Snapshot(self.ship.model_pose, self.camera.pose, rival, self.seconds)

    def update(self, controls: Controls, dt: float) -> None:
        if "restart" in controls.pressed:
            self.restart()
        controls = self._with_mouse(controls, check_dt(dt))
        ship, seconds = self.ship, self.seconds
        for _ in range(self._ticker.take(dt)):
            start = ship.pose.position
            ship.tick(controls, TICK)
            if self.race:
                self.race.advance(start, ship.pose.position, TICK)
            self.camera.tick(ship.pose, TICK)
            seconds += TICK
        self.seconds = seconds
        self.before, self.now = self.now, self._snapshot()
        self.trail.follow(self.now.ship, self.seconds)
        self.rival_trail.follow(self.now.rival, self.seconds)
        if self.ghost:
            self.ghost.advance(dt)

    def _with_mouse(self, controls: Controls, dt: float) -> Controls:
        """Add the mouse's speed to the turn and pitch axes."""
        if not (self.uses_mouse and dt and (controls.mouse_x or controls.mouse_y)):
            return controls
        turn = controls.turn + controls.mouse_x * self._turn_per_count / dt
        pitch = controls.pitch - controls.mouse_y * self._nose_up * self._turn_per_count / dt
        return replace(controls, turn=turn, pitch=pitch)

    def draw(self, frame: Framebuffer, blend: float = 1.0) -> None:
        now, ghost = self.before.lerp(self.now, check_blend(blend)), None
        if self.ghost and self.ghost.is_flying:
            ghost = self.ghost.scene.before.ship.lerp(self.ghost.scene.now.ship, blend)
        camera, trails = view.camera_at(frame, now.camera), (self.trail, self.rival_trail)
        view.draw_solids(frame, camera, now, self.race, ghost)
        view.draw_effects(frame, camera, now, self.ship, trails, self._backdrop)

    def draw_hud(self, frame: Framebuffer) -> None:
        view.draw_readout(frame, self.ship)
        if self.race:
            draw_race(frame, self.race, self.ghost.attempt if self.ghost else None, "FINISHED")
            if ring := self.race.next_ring:
                camera = view.camera_at(frame, self.now.camera)
                draw_pointer(frame, camera, ring.center, ring.radius)

    @property
    def has_progress(self) -> bool:
        return self.race is not None and self.race.is_under_way

    def play_sounds(self, mixer: Mixer) -> None:
        play_race_sounds(self.race, mixer)
        play_engines(mixer, self.ship, self.seconds)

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
        position, orientation = self.ship.pose
        right, up = orientation.right, orientation.up
        if self.race and (ring := self.race.next_ring):
            toward = (ring.center - position).unit()
            aim = (toward * 2 - self.ship.velocity.unit()).unit()  # Steer against the drift.
            return Controls(forward=1, turn=2 * aim.dot(right), pitch=2 * aim.dot(up))
        aim = (STATION + Vector(-30.0, 0.0, 0.0) - position).unit()
        sway = 0.08 * math.sin(step / 40)
        return Controls(forward=0.6, turn=0.4 * aim.dot(right) + sway, pitch=0.3 * aim.dot(up))
