"""Draw what a course adds to a flight: rings, the airstrip, the ghost and their instruments."""

from functools import cache

import numpy as np

from retro3d.geometry.camera import Camera
from retro3d.geometry.quaternion import Quaternion
from retro3d.geometry.vector import UP, Vector
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.gfx.mesh.draw import draw_mesh
from retro3d.gfx.mesh.mesh import Mesh
from retro3d.scenes.course.hud import draw_ghost_mark, draw_pointer, draw_race
from retro3d.scenes.course.rings import draw_ghost, draw_rings, facing_along
from retro3d.scenes.flight.airstrip import (
    LENGTH,
    TOUCHDOWN,
    WIDTH,
    Airstrip,
)
from retro3d.scenes.flight.appearance import appearance_of
from retro3d.scenes.flight.shadow import Shadow
from retro3d.scenes.flight.state import FlightState
from retro3d.scenes.models import bundled_model
from retro3d.ui.layout import CENTER, TOP, anchor

_ASPHALT, _PAINT, _LAMP, _GO, _STOP = 0x383C44, 0xF0F0E8, 0xFFD060, 0x50FF70, 0xFF4030
_SHADE = 0x202228
_PLAIN_SIGHT = 4000.0  # meters
_ADVICE_TOP = 24  # dots: under the compass


def _rectangle(right: float, along: float, width: float, length: float, lift: float) -> np.ndarray:
    """Return a level rectangle's two triangles. `right` and `along` locate its near edge."""
    corners = np.array([(-1, 0, 0), (1, 0, 0), (1, 0, -1), (-1, 0, -1)]) * (width / 2, 0, length)
    return corners[[(0, 1, 2), (0, 2, 3)]] + (right, lift, -along)


def _lamp(right: float, along: float) -> np.ndarray:
    points = np.array([(-1, 0, 1), (1, 0, 1), (1, 0, -1), (-1, 0, -1), (0, 2, 0)]) * 1.3
    return points[[(side, (side + 1) % 4, 4) for side in range(4)]] + (right, 0, -along)


@cache
def _airstrip_mesh() -> Mesh:
    """Build the airstrip along -z from its threshold. It is unlit, so it shows at night."""
    edge, end = WIDTH / 2, int(LENGTH)
    marks: list[tuple[float, float, float, float]]
    marks = [(side * (edge - 2), 0, 1.5, LENGTH) for side in (-1, 1)]
    marks += [(0, along, 2, 35) for along in range(90, end - 100, 70)]
    marks += [(x, along, 4, 45) for x in range(-28, 29, 8) for along in (12, end - 57)]
    marks += [(side * 17, TOUCHDOWN - 30, 10, 60) for side in (-1, 1)]
    parts = [(_rectangle(0, 0, WIDTH, LENGTH, 0.2), _ASPHALT)]
    parts += [(_rectangle(*mark, lift=0.35), _PAINT) for mark in marks]
    parts += [(_lamp(s * (edge + 3), n), _LAMP) for s in (-1, 1) for n in range(0, end + 1, 60)]
    for along, color in (-6, _GO), (end + 6, _STOP):
        parts += [(_lamp(x, along), color) for x in range(-40, 41, 10)]
    points = np.concatenate([triangles for triangles, _ in parts]).reshape(-1, 3)
    colors = [color for triangles, color in parts for _ in triangles]
    return Mesh(points, np.arange(len(points)).reshape(-1, 3), np.array(colors))


def draw_course(
    frame: Framebuffer,
    camera: Camera,
    flight: FlightState,
    blend: float,
    shadow: Shadow | None = None,
) -> None:
    if flight.route and flight.race:
        draw_rings(frame, camera, flight.race)
        threshold, forward = flight.route.airstrip
        draw_mesh(frame, _airstrip_mesh(), camera, threshold, facing_along(forward))
        if shadow and flight.route.airstrip.is_under(shadow.pose.position):
            _draw_shadow(frame, camera, shadow, flight.aircraft.heading)
    if flight.ghost and flight.ghost.is_flying:
        ghost = flight.ghost.scene.pose_at(blend)
        model = appearance_of(flight.ghost.scene).model
        draw_ghost(frame, camera, model, ghost, flight.pose_at(blend))


def _draw_shadow(frame: Framebuffer, camera: Camera, shadow: Shadow, heading: float) -> None:
    """Draw the shadow again, since the airstrip has covered the one on the ground."""
    center, turn = shadow.pose.position + UP * (shadow.lift + 0.25), Quaternion.about(UP, -heading)
    flat = Vector(shadow.size, 0.001, shadow.size)
    draw_mesh(frame, bundled_model(shadow.model), camera, center, turn, scale=flat, tint=_SHADE)


def draw_course_hud(frame: Framebuffer, camera: Camera, flight: FlightState) -> None:
    route, race = flight.route, flight.race
    if not (route and race) or (race.result is not None and not flight.landed):
        return
    draw_race(frame, race, flight.ghost.attempt if flight.ghost else None, "LANDED")
    if flight.crashed or flight.shows_map or race.result is not None:
        return
    if flight.ghost and flight.ghost.is_flying:
        draw_ghost_mark(frame, camera, flight.ghost.scene.position)
    if flight.is_on_approach and not flight.landed:
        anchor(frame, CENTER, TOP).text(0, _ADVICE_TOP, *_advice(flight))
    if ring := race.next_ring:
        draw_pointer(frame, camera, ring.center, ring.radius)
    elif not _is_in_view(frame, camera, route.airstrip):  # A pointer would only hide it.
        draw_pointer(frame, camera, route.airstrip.point(TOUCHDOWN), 0)


def _is_in_view(frame: Framebuffer, camera: Camera, strip: Airstrip) -> bool:
    """Return whether either end of the airstrip is in the frame and near enough to be seen."""
    for end in strip.threshold, strip.point(LENGTH):
        x, y = camera.project(frame, end) or (-1, -1)
        if 0 <= x < frame.width and 0 <= y < frame.height:
            return (end - camera.position).length() < _PLAIN_SIGHT
    return False


def _advice(flight: FlightState) -> tuple[str, int]:
    aircraft = flight.aircraft
    if aircraft.speed > aircraft.max_landing_speed:
        return f"Slow to {3.6 * aircraft.max_landing_speed:.0f} km/h (S)", _LAMP
    if -aircraft.climb_rate > aircraft.max_sink_rate:
        return "Sinking fast", _LAMP
    return "Clear to land", _GO
