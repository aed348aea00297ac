"""Draw the ships, the station, the glowing effects around them and the HUD."""

import math
from typing import NamedTuple

import numpy as np

from retro3d.geometry.camera import Camera, Pose, horizontal_fov
from retro3d.geometry.vector import Vector
from retro3d.gfx.color import gradient
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.gfx.mesh.draw import draw_copies, draw_model
from retro3d.gfx.mesh.environment import Light
from retro3d.gfx.mesh.lines import draw_lines_3d
from retro3d.gfx.sky import SHADES, Sky, shade_sky
from retro3d.scenes.course.race import Race
from retro3d.scenes.course.rings import draw_ghost, draw_rings
from retro3d.scenes.models import bundled_model
from retro3d.scenes.space.backdrop import Backdrop, draw_grid
from retro3d.scenes.space.landmarks import STATION, rival_pose, station_pose
from retro3d.scenes.space.ship import Ship
from retro3d.scenes.space.trail import Trail
from retro3d.ui.layout import BOTTOM, BOTTOM_LINE, LEFT, MARGIN, RIGHT, anchor

_TRAIL, _RIVAL_TRAIL, _READOUT = 0x3070C0, 0xF07020, 0xB0E8FF
_VERTICAL_FOV = 50.0
_SUN = Vector(-0.6, 0.55, 0.58)
_LIGHT = Light(_SUN, 0xC0B8A0, 0x585C80)
_SKY_COLORS = {-0.6: 0x020410, -0.05: 0x141038, 0.05: 0x180C34, 0.6: 0x020208}
_SKY = Sky(gradient(np.linspace(-1, 1, SHADES), _SKY_COLORS), _SUN.unit(), 0xFFF8E0, 0x786050)
#: With fewer rows, ribbons and flames are thinner than a pixel, and lines would fill the frame.
_MIN_ROWS_FOR_LINES = 24
_FOG_DISTANCE = 3000.0
_NOZZLES = Vector(0.0, 0.0, 0.42), Vector(-0.27, 0.0, 0.38), Vector(0.27, 0.0, 0.38)
_RIVAL_NOZZLE = Vector(0.0, 0.0, 1.03)
#: Each crosshair has a distance ahead and a half-width. Perspective makes the far one smaller.
_CROSSHAIRS = ((10.0, 0.5), (30.0, 0.55))
_CORNERS = np.array([(1, 1), (-1, 1), (-1, -1), (1, -1)])
_BRACKETS = np.concatenate(
    [np.stack([_CORNERS, _CORNERS * arm], axis=1) for arm in ((0.4, 1), (1, 0.4))]
)


class Snapshot(NamedTuple):
    """A Snapshot holds what a frame interpolates between two steps."""

    ship: Pose
    camera: Pose
    seconds: float

    def lerp(self, other: "Snapshot", t: float) -> "Snapshot":
        seconds = other.seconds - (other.seconds - self.seconds) * (1 - t)
        return Snapshot(self.ship.lerp(other.ship, t), self.camera.lerp(other.camera, t), seconds)


def camera_at(frame: Framebuffer, pose: Pose) -> Camera:
    return Camera(horizontal_fov(_VERTICAL_FOV, frame.aspect), *pose, near=0.1)


def draw_solids(
    frame: Framebuffer, camera: Camera, now: Snapshot, race: Race | None, ghost: Pose | None
) -> None:
    """Draw the models, and then the sky wherever they leave it showing."""
    frame.clear_depth()
    rival, station = rival_pose(now.seconds), station_pose(now.seconds)
    for name, pose in ("ship", now.ship), ("rival", rival), ("station", station):
        draw_model(frame, bundled_model(name), camera, *pose, light=_LIGHT)
    if race:
        draw_rings(frame, camera, race)
    if ghost:
        draw_ghost(frame, camera, "ship", ghost, now.ship)
    shade_sky(frame, camera, _SKY, _FOG_DISTANCE)


def draw_effects(
    frame: Framebuffer,
    camera: Camera,
    now: Snapshot,
    ship: Ship,
    trails: tuple[Trail, Trail],
    backdrop: Backdrop,
) -> None:
    """Draw all that glows. It is blended additively, so only solids hide it and order is free."""
    backdrop.draw_stars(frame, camera)
    if frame.height < _MIN_ROWS_FOR_LINES:
        return
    rival = rival_pose(now.seconds)
    draw_grid(frame, camera)
    for trail, color, pose in zip(trails, (_TRAIL, _RIVAL_TRAIL), (now.ship, rival), strict=True):
        trail.draw(frame, camera, color, pose, now.seconds)
    _draw_flames(frame, camera, now.ship, rival, ship.velocity.length(), now.seconds)
    backdrop.draw_dust(frame, camera, ship.velocity)
    frame.clear_depth()  # Nothing hides the crosshairs.
    _draw_crosshairs(frame, camera, now.ship.position, ship.pose.orientation.forward)


def draw_readout(frame: Framebuffer, ship: Ship) -> None:
    speed, distance = ship.velocity.length(), (STATION - ship.pose.position).length()
    anchor(frame, LEFT, BOTTOM).text(MARGIN, BOTTOM_LINE, f"Speed {speed:.0f}", _READOUT)
    anchor(frame, RIGHT, BOTTOM).text(-MARGIN, BOTTOM_LINE, f"Station {distance:.0f}", _READOUT)


def _draw_flames(
    frame: Framebuffer, camera: Camera, ship: Pose, rival: Pose, speed: float, seconds: float
) -> None:
    flicker = 1 + 0.08 * math.sin(70 * seconds)
    length = (0.25 + 0.5 * speed / (speed + 10)) * flicker
    nozzles = [*map(ship.to_world, _NOZZLES), rival.to_world(_RIVAL_NOZZLE)]
    rotations = [ship.orientation] * len(_NOZZLES) + [rival.orientation]
    sizes = (0.09, 0.07, length), *[(0.04, 0.04, length / 2)] * 2, (0.26, 0.2, 1.6 * flicker)
    tints = [_TRAIL] * len(_NOZZLES) + [_RIVAL_TRAIL]
    draw_copies(frame, bundled_model("flame"), camera, nozzles, rotations, sizes, tints, "add")


def _draw_crosshairs(frame: Framebuffer, camera: Camera, ship: Vector, forward: Vector) -> None:
    brackets = _BRACKETS @ np.array([camera.orientation.right, camera.orientation.up])
    lines = [brackets * size + (ship + forward * ahead) for ahead, size in _CROSSHAIRS]
    draw_lines_3d(frame, np.concatenate(lines), 0x40D070, camera, additive=True)
