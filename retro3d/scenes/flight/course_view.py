"""Drawing what a course adds to a flight: rings, the airstrip, the ghost and their instruments."""

from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from retro3d.geometry.camera import Camera
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.gfx.mesh.draw import draw_mesh
from retro3d.gfx.mesh.mesh import Mesh
from retro3d.scenes.course.hud import draw_ghost_mark, draw_pointer, draw_race
from retro3d.scenes.course.rings import draw_ghost, draw_rings, facing_along
from retro3d.scenes.flight.airstrip import (
    FASTEST_LANDING,
    HARDEST_LANDING,
    LENGTH,
    TOUCHDOWN,
    WIDTH,
)
from retro3d.ui.layout import CENTER, TOP, anchor

if TYPE_CHECKING:
    from retro3d.scenes.flight.scene import Flight

_ASPHALT, _PAINT, _LAMP, _GO, _STOP = 0x383C44, 0xF0F0E8, 0xFFD060, 0x50FF70, 0xFF4030
_ADVICE_TOP = 24  # dots: under the compass


def _patch(right: float, along: float, width: float, length: float, lift: float) -> np.ndarray:
    """Two level triangles, from the middle of their near edge."""
    corners = np.array([(-1, 0, 0), (1, 0, 0), (1, 0, -1), (-1, 0, -1)]) * (width / 2, 0, length)
    return corners[[(0, 1, 2), (0, 2, 3)]] + (right, lift, -along)


def _lamp(right: float, along: float) -> np.ndarray:
    points = np.array([(-1, 0, 1), (1, 0, 1), (1, 0, -1), (-1, 0, -1), (0, 2, 0)]) * 1.3
    return points[[(side, (side + 1) % 4, 4) for side in range(4)]] + (right, 0, -along)


@cache
def _airstrip_mesh() -> Mesh:
    """From the middle of its threshold, along -z. It is unlit, so it shows at night."""
    edge, end = WIDTH / 2, int(LENGTH)
    marks: list[tuple[float, float, float, float]]
    marks = [(side * (edge - 2), 0, 1.5, LENGTH) for side in (-1, 1)]
    marks += [(0, along, 2, 35) for along in range(90, end - 100, 70)]
    marks += [(x, along, 4, 45) for x in range(-28, 29, 8) for along in (12, end - 57)]
    marks += [(side * 17, TOUCHDOWN - 30, 10, 60) for side in (-1, 1)]
    parts = [(_patch(0, 0, WIDTH, LENGTH, 0.3), _ASPHALT)]
    parts += [(_patch(*mark, lift=0.45), _PAINT) for mark in marks]
    parts += [(_lamp(s * (edge + 3), n), _LAMP) for s in (-1, 1) for n in range(0, end + 1, 60)]
    for along, color in (-6, _GO), (end + 6, _STOP):
        parts += [(_lamp(x, along), color) for x in range(-40, 41, 10)]
    points = np.concatenate([triangles for triangles, _ in parts]).reshape(-1, 3)
    colors = [color for triangles, color in parts for _ in triangles]
    return Mesh(points, np.arange(len(points)).reshape(-1, 3), np.array(colors))


def draw_course(frame: Framebuffer, camera: Camera, flight: "Flight", blend: float) -> None:
    if flight.route and flight.race:
        draw_rings(frame, camera, flight.race)
        threshold, forward = flight.route.airstrip
        draw_mesh(frame, _airstrip_mesh(), camera, threshold, facing_along(forward))
    if flight.ghost and flight.ghost.is_flying:
        poses = (
            f.before.aircraft.lerp(f.now.aircraft, blend) for f in (flight.ghost.scene, flight)
        )
        draw_ghost(frame, camera, "aircraft", *poses)


def draw_course_hud(frame: Framebuffer, camera: Camera, flight: "Flight") -> None:
    route, race = flight.route, flight.race
    if not (route and race):
        return
    draw_race(frame, race, flight.ghost.attempt if flight.ghost else None, "LANDED")
    if flight.crashed or flight.landed:
        anchor(frame, CENTER, TOP).text(0, _ADVICE_TOP, flight.landing_fault, _STOP)
        return
    if flight.ghost and flight.ghost.is_flying:
        draw_ghost_mark(frame, camera, flight.ghost.scene.position)
    if len(race.rings) - len(race.splits) <= 1:
        anchor(frame, CENTER, TOP).text(0, _ADVICE_TOP, *_advice(flight))
    if ring := race.next_ring:
        draw_pointer(frame, camera, ring.center, ring.radius)
    else:
        draw_pointer(frame, camera, route.airstrip.place(TOUCHDOWN), 0)


def _advice(flight: "Flight") -> tuple[str, int]:
    if flight.speed > FASTEST_LANDING:
        return f"Slow to {3.6 * FASTEST_LANDING:.0f} km/h (S)", _LAMP
    if -flight.aircraft.pose.orientation.forward.y * flight.speed > HARDEST_LANDING:
        return "Sinking fast", _LAMP
    return "Clear to land", _GO
