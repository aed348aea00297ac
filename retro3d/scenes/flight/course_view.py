"""Draw what a course adds to a flight: rings, the airstrip, the ghost and their instruments."""

from functools import cache

import numpy as np

from retro3d.geometry.camera import Camera
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.gfx.mesh.draw import draw_mesh
from retro3d.gfx.mesh.mesh import Mesh
from retro3d.scenes.course.hud import draw_ghost_mark, draw_pointer, draw_race
from retro3d.scenes.course.rings import draw_ghost, draw_rings, facing_along
from retro3d.scenes.flight.airstrip import (
    LENGTH,
    MAX_LANDING_SPEED,
    MAX_SINK_RATE,
    TOUCHDOWN,
    WIDTH,
)
from retro3d.scenes.flight.state import FlightState
from retro3d.ui.layout import CENTER, TOP, anchor

_ASPHALT, _PAINT, _LAMP, _GO, _STOP = 0x383C44, 0xF0F0E8, 0xFFD060, 0x50FF70, 0xFF4030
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
    parts = [(_rectangle(0, 0, WIDTH, LENGTH, 0.3), _ASPHALT)]
    parts += [(_rectangle(*mark, lift=0.45), _PAINT) for mark in marks]
    parts += [(_lamp(s * (edge + 3), n), _LAMP) for s in (-1, 1) for n in range(0, end + 1, 60)]
    for along, color in (-6, _GO), (end + 6, _STOP):
        parts += [(_lamp(x, along), color) for x in range(-40, 41, 10)]
    points = np.concatenate([triangles for triangles, _ in parts]).reshape(-1, 3)
    colors = [color for triangles, color in parts for _ in triangles]
    return Mesh(points, np.arange(len(points)).reshape(-1, 3), np.array(colors))


def draw_course(frame: Framebuffer, camera: Camera, flight: FlightState, blend: float) -> None:
    if flight.route and flight.race:
        draw_rings(frame, camera, flight.race)
        threshold, forward = flight.route.airstrip
        draw_mesh(frame, _airstrip_mesh(), camera, threshold, facing_along(forward))
    if flight.ghost and flight.ghost.is_flying:
        ghost = flight.ghost.scene.pose_at(blend)
        draw_ghost(frame, camera, "aircraft", ghost, flight.pose_at(blend))


def draw_course_hud(frame: Framebuffer, camera: Camera, flight: FlightState) -> None:
    route, race = flight.route, flight.race
    if not (route and race):
        return
    draw_race(frame, race, flight.ghost.attempt if flight.ghost else None, "LANDED")
    if flight.crashed or flight.landed:
        anchor(frame, CENTER, TOP).text(0, _ADVICE_TOP, flight.landing_problem, _STOP)
        return
    if flight.ghost and flight.ghost.is_flying:
        draw_ghost_mark(frame, camera, flight.ghost.scene.position)
    if len(race.rings) - len(race.splits) <= 1:
        anchor(frame, CENTER, TOP).text(0, _ADVICE_TOP, *_advice(flight))
    if ring := race.next_ring:
        draw_pointer(frame, camera, ring.center, ring.radius)
    else:
        draw_pointer(frame, camera, route.airstrip.point(TOUCHDOWN), 0)


def _advice(flight: FlightState) -> tuple[str, int]:
    if flight.speed > MAX_LANDING_SPEED:
        return f"Slow to {3.6 * MAX_LANDING_SPEED:.0f} km/h (S)", _LAMP
    if -flight.aircraft.pose.orientation.forward.y * flight.speed > MAX_SINK_RATE:
        return "Sinking fast", _LAMP
    return "Clear to land", _GO
