"""The state of a flight. The scene's rules change it, and the view and the sounds only read it."""

from collections import deque
from enum import Enum
from typing import Any, NamedTuple

from retro3d.geometry.camera import Pose
from retro3d.geometry.quaternion import Quaternion
from retro3d.geometry.vector import Vector
from retro3d.scenes.course.ghost import Ghost
from retro3d.scenes.course.race import Race
from retro3d.scenes.flight.aircraft import Jet
from retro3d.scenes.flight.free_look import FreeLook
from retro3d.scenes.flight.light_aircraft import LightAircraft
from retro3d.scenes.flight.route import Route
from retro3d.scenes.land.fields import Land
from retro3d.scenes.land.ground import Ground
from retro3d.scenes.land.terrain import Terrain


class LandStyle(Enum):
    SOLID, WIREFRAME, BOTH = "solid", "wireframe", "both"


class Snapshot(NamedTuple):
    """A Snapshot holds what a frame interpolates between two steps."""

    aircraft: Pose
    chase: Quaternion  # the chase camera's orientation
    look: Quaternion  # from the way that the camera would face, to the way that it does
    seconds: float  # since the start


class FlightState:
    terrain: Terrain
    ground: Ground
    route: Route | None
    race: Race | None
    ghost: Ghost[Any] | None = None
    aircraft: Jet | LightAircraft
    trail: deque[Pose]  # the aircraft's pose at each of the last ticks, newest first
    before: Snapshot  # the last step's
    _chase: Quaternion
    look: FreeLook
    seconds: float
    seconds_flown: float  # this clock stops at a crash
    crashed: bool
    landed: bool  # the light aircraft may take off again
    landing_problem: str  # why a touchdown was a crash
    time_of_day: float
    style = LandStyle.SOLID
    in_cockpit = False
    shows_names = True
    shows_map = False
    map_zoom = 2.0  # the map is 2**map_zoom times as wide as at its closest

    @property
    def land(self) -> Land:
        return self.terrain._land

    @property
    def now(self) -> Snapshot:
        return Snapshot(self.aircraft.pose, self._chase, self.look.rotation, self.seconds)

    @property
    def is_on_approach(self) -> bool:
        """Return whether at most one ring of a course is left before the airstrip."""
        return self.race is not None and len(self.race.rings) - len(self.race.splits) <= 1

    @property
    def shows_cockpit(self) -> bool:
        """The panel is painted for a pilot who looks ahead."""
        return self.in_cockpit and self.look.is_ahead and not self.shows_map

    def pose_at(self, blend: float) -> Pose:
        """Interpolate the aircraft's pose between the last step and this one."""
        return self.before.aircraft.lerp(self.aircraft.pose, blend)

    @property
    def position(self) -> Vector:
        return self.aircraft.pose.position

    @property
    def altitude(self) -> float:
        """The altitude is in meters above the sea."""
        return self.position.y

    @property
    def latitude(self) -> float | None:
        """The latitude is in degrees north, or None over land that is no real place."""
        origin, (x, _, z) = self.land.origin, self.position
        return float(origin.coordinates(x, z)[0]) if origin else None

    @property
    def longitude(self) -> float | None:
        """The longitude is in degrees east, or None over land that is no real place."""
        origin, (x, _, z) = self.land.origin, self.position
        return float(origin.coordinates(x, z)[1]) if origin else None

    def locate(self, latitude: float, longitude: float) -> tuple[float, float]:
        """Return the x and z of a point of the Earth: meters east and south of the origin."""
        return self.terrain.locate(latitude, longitude)

    @property
    def heading(self) -> float:
        """The heading is in degrees clockwise from true north."""
        origin, (x, _, z) = self.land.origin, self.position
        return round(self.aircraft.heading - (origin.north_at(x, z) if origin else 0), 6) % 360

    @property
    def speed(self) -> float:
        """The speed is in meters a second."""
        return self.aircraft.speed
