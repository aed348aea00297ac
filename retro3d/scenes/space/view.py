"""Drawing the ships, the station and the light around them."""

import math
from typing import TYPE_CHECKING

import numpy as np

from retro3d.geometry.camera import Camera, Pose, horizontal_fov
from retro3d.geometry.vector import Vector
from retro3d.gfx.color import gradient
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.gfx.mesh.draw import draw_copies, draw_model
from retro3d.gfx.mesh.environment import Light
from retro3d.gfx.mesh.lines import draw_lines_3d
from retro3d.gfx.sky import SHADES, Sky, draw_sky
from retro3d.scenes.course.hud import draw_pointer, draw_race
from retro3d.scenes.course.rings import draw_ghost, draw_rings
from retro3d.scenes.models import bundled_model
from retro3d.scenes.space.backdrop import Backdrop, draw_grid
from retro3d.scenes.space.landmarks import STATION, rival_pose, station_pose
from retro3d.scenes.space.ribbon import draw_ribbon
from retro3d.ui.layout import (
    BOTTOM,
    FOOT_LINE,
    LEFT,
    MARGIN,
    RIGHT,
    anchor,
)

if TYPE_CHECKING:
    from retro3d.scenes.space.scene import Space

_TRAIL, _RIVAL_TRAIL, _READOUT = 0x3070C0, 0xF07020, 0xB0E8FF
VERTICAL_FOV = 50.0
_SUN = Vector(-0.6, 0.55, 0.58)
_LIGHT = Light(_SUN, 0xC0B8A0, 0x585C80)
_SKY = Sky(
    gradient(
        np.linspace(-1, 1, SHADES), {-0.6: 0x020410, -0.05: 0x141038, 0.05: 0x180C34, 0.6: 0x020208}
    ),
    _SUN.unit(),
    0xFFF8E0,
    0x786050,
)
#: On a frame with fewer, ribbons and flames are thinner than a pixel, and lines would fill it.
_MIN_ROWS_FOR_LINES = 24
_FOG_DISTANCE = 3000.0
_NOZZLES = Vector(0.0, 0.0, 0.42), Vector(-0.27, 0.0, 0.38), Vector(0.27, 0.0, 0.38)
_RIVAL_NOZZLE = Vector(0.0, 0.0, 1.03)
#: Distance ahead, and half the side: the far one is drawn smaller, as a real thing would be.
_CROSSHAIRS = ((10.0, 0.5), (30.0, 0.55))
_CORNERS = np.array([(1, 1), (-1, 1), (-1, -1), (1, -1)])
_BRACKETS = np.concatenate(
    [np.stack([_CORNERS, _CORNERS * arm], axis=1) for arm in ((0.4, 1), (1, 0.4))]
)


class SpaceView:
    def __init__(self, seed: int) -> None:
        self._backdrop = Backdrop(seed)

    def draw(self, frame: Framebuffer, space: "Space", blend: float) -> None:
        before, now = space.before, space.now
        ship = before.ship.lerp(now.ship, blend)
        seconds = now.seconds - (now.seconds - before.seconds) * (1 - blend)
        camera = _camera(frame, before.camera.lerp(now.camera, blend))
        rival = rival_pose(seconds)

        frame.clear_depth()
        for name, pose in ("ship", ship), ("rival", rival), ("station", station_pose(seconds)):
            draw_model(frame, bundled_model(name), camera, *pose, light=_LIGHT)
        if space.race:
            draw_rings(frame, camera, space.race)
        if space.ghost and space.ghost.is_flying:
            ghost = space.ghost.scene
            draw_ghost(frame, camera, "ship", ghost.before.ship.lerp(ghost.now.ship, blend), ship)
        draw_sky(frame, camera, _SKY, _FOG_DISTANCE)
        # The rest is light: it adds to the picture, and only solid things hide it.
        self._backdrop.draw_stars(frame, camera)
        if frame.height < _MIN_ROWS_FOR_LINES:
            return
        draw_grid(frame, camera)
        draw_ribbon(frame, camera, space.trail, _TRAIL, ship, seconds)
        draw_ribbon(frame, camera, space.rival_trail, _RIVAL_TRAIL, rival, seconds)
        _draw_flames(frame, camera, ship, rival, space.ship.velocity.length(), seconds)
        self._backdrop.draw_dust(frame, camera, space.ship.velocity)
        frame.clear_depth()
        _draw_crosshairs(frame, camera, ship.position, space.ship.pose.orientation.forward)

    def draw_hud(self, frame: Framebuffer, space: "Space") -> None:
        speed, way = space.ship.velocity.length(), (STATION - space.ship.pose.position).length()
        anchor(frame, LEFT, BOTTOM).text(MARGIN, FOOT_LINE, f"Speed {speed:.0f}", _READOUT)
        anchor(frame, RIGHT, BOTTOM).text(-MARGIN, FOOT_LINE, f"Station {way:.0f}", _READOUT)
        if space.race:
            draw_race(frame, space.race, space.ghost.attempt if space.ghost else None, "FINISHED")
            if ring := space.race.next_ring:
                draw_pointer(frame, _camera(frame, space.now.camera), ring.center, ring.radius)


def _camera(frame: Framebuffer, pose: Pose) -> Camera:
    return Camera(horizontal_fov(VERTICAL_FOV, frame.aspect), *pose, near=0.1)


def _draw_flames(
    frame: Framebuffer, camera: Camera, ship: Pose, rival: Pose, speed: float, seconds: float
) -> None:
    flicker = 1 + 0.08 * math.sin(70 * seconds)
    length = (0.25 + 0.5 * speed / (speed + 10)) * flicker
    places = [*map(ship.place, _NOZZLES), rival.place(_RIVAL_NOZZLE)]
    turns = [ship.orientation] * len(_NOZZLES) + [rival.orientation]
    sizes = (0.09, 0.07, length), *[(0.04, 0.04, length / 2)] * 2, (0.26, 0.2, 1.6 * flicker)
    tints = [_TRAIL] * len(_NOZZLES) + [_RIVAL_TRAIL]
    draw_copies(frame, bundled_model("flame"), camera, places, turns, sizes, tints, "add")


def _draw_crosshairs(frame: Framebuffer, camera: Camera, ship: Vector, forward: Vector) -> None:
    brackets = _BRACKETS @ np.array([camera.orientation.right, camera.orientation.up])
    lines = [brackets * size + (ship + forward * ahead) for ahead, size in _CROSSHAIRS]
    draw_lines_3d(frame, np.concatenate(lines), 0x40D070, camera, additive=True)
