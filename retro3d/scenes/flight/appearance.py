"""How each aircraft looks: its models, its cameras, its lights and its dials."""

from typing import NamedTuple

from retro3d.geometry.camera import Camera, Pose
from retro3d.geometry.vector import Vector
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.gfx.mesh.draw import draw_mesh
from retro3d.gfx.mesh.environment import Light
from retro3d.scenes.flight.cockpit import Scale
from retro3d.scenes.flight.state import FlightState
from retro3d.scenes.models import bundled_model

_PROPELLER_SPEED = 2820.0  # degrees a second; a true speed would alias to a standstill


class Appearance(NamedTuple):
    """An Appearance has its points in meters right, up and back from the aircraft's center."""

    model: str
    chase: Vector  # the chase camera
    eye: Vector  # the pilot's
    wingtip: Vector  # the right one
    nozzle: Vector | None  # the right one; only a jet glows and leaves trails
    canopy: tuple[float, float]  # the lean and the curve of its bow
    speed_scale: Scale  # km/h
    climb_scale: Scale  # meters a second


APPEARANCES = {
    "jet": Appearance(
        model="aircraft",
        chase=Vector(0.0, 8.0, 25.0),
        eye=Vector(0.0, 1.05, -3.0),
        wingtip=Vector(6.15, 0.3, 3.2),
        nozzle=Vector(0.62, 0.0, 6.6),
        canopy=(0.3, 2.4),
        speed_scale=Scale(0, 1000, -150, 150, ("0", "2", "4", "6", "8", "10")),
        climb_scale=Scale(-100, 100, -240, 60, ("-", "5", "0", "5", "+")),
    ),
    "light": Appearance(
        model="light-aircraft",
        chase=Vector(0.0, 5.5, 18.0),
        eye=Vector(0.0, 0.45, -0.6),
        wingtip=Vector(5.55, 1.0, -0.1),
        nozzle=None,
        canopy=(0.12, 1.0),
        speed_scale=Scale(0, 300, -150, 150, ("0", "1", "2", "3")),
        climb_scale=Scale(-10, 10, -240, 60, ("-", "5", "0", "5", "+")),
    ),
}


def appearance_of(flight: FlightState) -> Appearance:
    return APPEARANCES[flight.aircraft.name]


def draw_aircraft(
    frame: Framebuffer, camera: Camera, flight: FlightState, pose: Pose, light: Light
) -> None:
    """Draw the aircraft with its propeller, or with the wheels that a jet lowers to land."""
    appearance, (position, attitude) = appearance_of(flight), pose
    draw_mesh(frame, bundled_model(appearance.model), camera, *pose, light=light)
    if not appearance.nozzle:
        spun = attitude.turned(0, 0, _PROPELLER_SPEED * flight.seconds % 360)
        draw_mesh(frame, bundled_model("propeller"), camera, position, spun, light=light)
    elif flight.is_on_approach:
        draw_mesh(frame, bundled_model("landing-gear"), camera, *pose, light=light)
