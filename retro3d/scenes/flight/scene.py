"""The flight scene: an aircraft over endless land."""

import math
from collections import deque
from os import PathLike

from retro3d.argument_errors import public
from retro3d.controls import Action, Axis, Controls
from retro3d.errors import check_range
from retro3d.formats.source import Files
from retro3d.geometry.smoothing import TICK, Ticker, smooth_damp
from retro3d.geometry.vector import Vector
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.scenes.base import SceneWithView, check_blend, check_dt, check_seed
from retro3d.scenes.course.ghost import old_heightmaps, open_ghost
from retro3d.scenes.course.options import COURSE, GHOST
from retro3d.scenes.course.race import Race
from retro3d.scenes.flight.aircraft import CEILING, Jet
from retro3d.scenes.flight.airstrip import GEAR
from retro3d.scenes.flight.free_look import FreeLook
from retro3d.scenes.flight.light_aircraft import LightAircraft
from retro3d.scenes.flight.options import AIRCRAFT, AT, HIGH_SHORES, make_entry
from retro3d.scenes.flight.route import fly_route, generate_route
from retro3d.scenes.flight.sounds import play_sounds
from retro3d.scenes.flight.state import FlightState, LandStyle
from retro3d.scenes.flight.view import FlightView
from retro3d.scenes.land import options
from retro3d.scenes.land.ground import Ground
from retro3d.scenes.land.heightmap import HeightmapSource
from retro3d.scenes.land.places import Place
from retro3d.scenes.land.terrain import Terrain
from retro3d.scenes.options import COORDINATE, INVERT_Y, SENSITIVITY
from retro3d.scenes.summary import components
from retro3d.sound.mixer import Mixer

_FULL_STICK = 600.0  # the mouse's speed at full stick, in counts a second
_CHASE_RESPONSE = 5.0
_HOURS_PER_SECOND = 2.0
_PROBES = (0, 0), (310, -170), (-2300, 1100), (5000, 7000)  # these heights identify a land
_TRAIL_TICKS = 161
_MAX_MAP_ZOOM = 5


@public
class Flight(FlightState, SceneWithView[FlightView]):
    title = "retro3d: flight"
    bindings = (
        Axis("pitch", ("Down", "Up"), "nose up, down", "lefty"),
        Axis("roll", ("D", "A"), "roll", "leftx", mouse=True),
        Axis("roll", ("Right", "Left"), "roll", mouse=True),
        Axis("forward", ("W", "S"), "throttle", "righttrigger lefttrigger"),
        Action("view", ("V",), "cockpit or chase view", "y"),
        Axis("turn", ("L", "J"), "look around", "rightx"),
        Axis("rise", ("I", "K"), "look around", "-righty"),
        Action("look", ("Mouse Right",), "look with the mouse"),
        Action("ahead", ("C",), "look ahead", "rightstick"),
        Action("map", ("M",), "map", "b"),
        Action("zoom in", ("+", "=", "Keypad +"), "zoom the map", "rightshoulder"),
        Action("zoom out", ("-", "Keypad -"), "zoom the map", "leftshoulder"),
        Action("names", ("N",), "names of places", "dpup"),
        Action("aircraft", ("X",), "jet or light aircraft", "dpdown"),
        Action("style", ("Tab",), "solid, wireframe, both", "x"),
        Action("later", ("T",), "sun later", "dpright"),
        Action("earlier", ("G",), "sun earlier", "dpleft"),
        Action("restart", ("R",), "restart", "a"),
    )
    uses_mouse = True

    def __init__(
        self,
        seed: int = 0,
        terrain: str = options.TERRAIN.default,
        heightmap: HeightmapSource | None = options.HEIGHTMAP.default,
        at: tuple[float, float, float, float] | None = AT.default,
        time_of_day: float = options.TIME_OF_DAY.default,
        sensitivity: float = SENSITIVITY.default,
        invert_y: bool = INVERT_Y.default,
        *,
        place: str | tuple[float, float] | Place | None = options.PLACE.default,
        tiles: str | PathLike[str] | None = options.TILES.default,
        encoding: str = options.ENCODING.default,
        cell_size: float | tuple[float, float] | None = options.CELL_SIZE.default,
        height_range: tuple[float, float] | None = options.HEIGHT_RANGE.default,
        sea_level: float | None = options.SEA_LEVEL.default,
        exaggerate: float = options.EXAGGERATE.default,
        colormap: str | PathLike[str] | None = options.COLORMAP.default,
        landscape: str = options.LANDSCAPE.default,
        aircraft: str = AIRCRAFT.default,
        course: bool = COURSE.default,
        ghost: str | PathLike[str] | None = GHOST.default,
        old_rules: bool = options.OLD_RULES.default,
        high_shores: bool = HIGH_SHORES.default,
        source: Files | None = None,
    ) -> None:
        """`at` is x east, z south and altitude in meters, and the heading in degrees."""
        seed = check_seed(seed)
        at, ghost = AT.check(at or None), GHOST.check(ghost)
        if ghost and heightmap is not None and not source:  # A command has seen to this itself.
            source = old_heightmaps(ghost)
            old_rules = old_rules or source is not None
        self.terrain = Terrain(
            seed,
            terrain,
            heightmap,
            place=place,
            tiles=tiles,
            encoding=encoding,
            cell_size=cell_size,
            height_range=height_range,
            sea_level=sea_level,
            exaggerate=exaggerate,
            colormap=colormap,
            landscape=landscape,
            old_rules=old_rules,
            source=source,
        )
        self.notes = self.terrain.notes
        self.route = generate_route(self.land, seed, old_rules) if COURSE.check(course) else None
        self.race = Race(self.route.rings, ends_at_last_ring=False) if self.route else None
        if self.route:
            self.terrain = Terrain._of(self.route.land)
        self.ground = Ground(self.land, HIGH_SHORES.check(high_shores))
        probed = Ground(self.land, high_shores=True)  # Ghosts of any age must know their land.
        self._land_identity = sum(probed.height(x, z) for x, z in _PROBES)
        self._set_start(at)
        self.time_of_day = options.TIME_OF_DAY.check(time_of_day)
        self._sensitivity = SENSITIVITY.check(sensitivity)
        self._first_aircraft = Jet if AIRCRAFT.check(aircraft) == "jet" else LightAircraft
        self._nose_up = -1 if INVERT_Y.check(invert_y) else 1
        self.restart()
        self.ghost = open_ghost(ghost, make_entry(Flight), self, source or Files())

    def _set_start(self, at: tuple[float, float, float, float] | None) -> None:
        x, z, altitude, self._start_heading = at or (self.route or self.land).start()
        if at:
            check_range("the altitude", altitude, min(self.land.bottom, 0), CEILING)
        self._start = Vector(x, altitude, z)
        if at and self.ground.clearance(self._start) <= 0:
            height = self.ground.height(x, z)
            raise ValueError(
                f"the start is not above the ground, which is {height:.0f} m high there"
            )
        self.land.stream.load_view(x, z)  # In the first frame, it would have no progress bar.

    def restart(self) -> None:
        self.aircraft = self._first_aircraft(self._start, self._start_heading)
        self.look = FreeLook()
        self._ticker = Ticker()
        self.crashed = self.landed = False
        self.landing_problem = ""
        if self.race:
            self.race.restart()
        if self.ghost:
            self.ghost.restart()
        self._chase = self.aircraft.pose.orientation
        self.seconds = self.seconds_flown = 0.0
        self.trail = deque(maxlen=_TRAIL_TICKS)
        self.before = self.now

    def ground_height(self, x: float, z: float) -> float:
        """Return the height of the land or the water at x meters east and z meters south."""
        return self.ground.height(COORDINATE.check("x", x), COORDINATE.check("z", z))

    def update(self, controls: Controls, dt: float) -> None:
        dt = check_dt(dt)
        self._handle_actions(controls, dt)
        x, _, z = self.position
        self.land.stream.require_ground(x, z)
        self.land.stream.follow(x, z)
        aircraft = self.aircraft
        self.before = self.now
        self.look.update(controls, self._sensitivity, dt)
        stick = self._sensitivity / _FULL_STICK / (dt or math.inf) * ("look" not in controls.held)
        pitch = min(max(controls.pitch + controls.mouse_y * stick, -1), 1) * self._nose_up
        roll = min(max(controls.roll + controls.mouse_x * stick, -1), 1)
        for _ in range(self._ticker.take(dt)):
            if self.crashed or (isinstance(aircraft, Jet) and not aircraft.speed):
                break
            self.trail.appendleft(aircraft.pose)
            self.seconds_flown += TICK
            if isinstance(aircraft, LightAircraft):
                self._fly_light(aircraft, pitch, roll, controls.forward)
            elif self.route and self.landed:
                aircraft.roll_out(*self.route.airstrip.roll_direction(aircraft))
            else:
                self._fly_jet(aircraft, pitch, roll, controls.forward)
        if self.ghost:
            self.ghost.advance(dt)
        self.seconds += dt
        catch_up = smooth_damp(0.0, 1.0, _CHASE_RESPONSE, dt)
        self._chase = self._chase.lerp(aircraft.pose.orientation, catch_up)

    def _fly_light(
        self, aircraft: LightAircraft, pitch: float, roll: float, throttle: float
    ) -> None:
        """Fly or taxi for one tick. A race ends when the wheels are on the airstrip."""
        start = self.position
        aircraft.tick(self.ground, pitch, roll, throttle)
        self.landed, self.landing_problem = aircraft.is_on_ground, aircraft.crash
        if aircraft.crash:
            self.crashed, self.landed, aircraft.speed = True, False, 0.0
        if self.route and self.race:
            self.race.advance(start, self.position, TICK)
            if self.landed and self.route.airstrip.is_under(self.position):
                self.race.finish()

    def _fly_jet(self, aircraft: Jet, pitch: float, roll: float, throttle: float) -> None:
        """Fly for one tick, which may end on the airstrip or in a crash."""
        start = self.position
        aircraft.tick(pitch, roll, throttle)
        hit = self.ground.first_hit(start, self.position)
        if self.route and self.race:
            self.race.advance(start, self.position, TICK)
            if not hit and (strip := self.route.airstrip).is_touched(self.position):
                self.landing_problem = strip.landing_problem(aircraft)
                hit = self.position._replace(y=strip.threshold.y + GEAR)
                if not self.landing_problem:
                    self.landed = True
                    self.race.finish()
        if hit:
            aircraft.pose = aircraft.pose._replace(position=hit)
            if not self.landed:
                self.crashed, aircraft.speed = True, 0.0

    def _handle_actions(self, controls: Controls, dt: float) -> None:
        if "restart" in controls.pressed:
            self.restart()
        if "style" in controls.pressed:
            styles = list(LandStyle)
            self.style = styles[(styles.index(self.style) + 1) % len(styles)]
        self.in_cockpit ^= "view" in controls.pressed
        self.shows_names ^= "names" in controls.pressed
        self.shows_map = (self.shows_map ^ ("map" in controls.pressed)) and not self.crashed
        if self.shows_map:
            zoom = ("zoom out" in controls.pressed) - ("zoom in" in controls.pressed)
            self.map_zoom = min(max(self.map_zoom + zoom - controls.wheel, 0), _MAX_MAP_ZOOM)
        if "aircraft" in controls.pressed and not (self.race or self.landed or self.crashed):
            other = LightAircraft if isinstance(self.aircraft, Jet) else Jet
            self.aircraft = other(self.position, self.aircraft.heading)
        hours = (("later" in controls.held) - ("earlier" in controls.held)) * _HOURS_PER_SECOND * dt
        self.time_of_day = (self.time_of_day + hours) % 24

    def _make_view(self) -> FlightView:
        return FlightView(self.land)

    def draw(self, frame: Framebuffer, blend: float = 1.0) -> None:
        self.view.draw(frame, self, check_blend(blend))

    def draw_hud(self, frame: Framebuffer) -> None:
        self.view.draw_hud(frame, self)

    @property
    def has_progress(self) -> bool:
        return self.race is not None and self.race.is_under_way and not self.crashed

    @property
    def waiting_for(self) -> str:
        notice = self.land.stream.waiting_for(self.position.x, self.position.z)
        return notice and f"{notice}\nR restarts"

    def play_sounds(self, mixer: Mixer) -> None:
        play_sounds(self, mixer)

    def summarize_state(self) -> dict[str, float | str]:
        return {
            **components("position", self.position),
            **components("orientation", self.aircraft.pose.orientation),
            "speed": self.speed,
            "clearance": self.ground.clearance(self.position),
            "crashed": self.crashed,
            "land": self._land_identity,
            **(self.race.summarize_state() if self.race else {}),
        }

    def demo_controls(self, step: int) -> Controls:
        """Fly the course or weave along the first heading, and start again after a crash."""
        if self.landed:
            return Controls(forward=-1)
        if self.route and self.race and not self.crashed:
            return fly_route(self.aircraft, self.route, len(self.race.splits))
        bank = 22 * math.cos(step / 70)
        roll = (bank - self.aircraft.pose.orientation.bank) / 40
        return Controls(roll=roll, pressed=frozenset({"restart"} if self.crashed else ()))
