"""Draw the ships, the station, the glowing effects around them and the HUD."""

import math
from typing import NamedTuple

import numpy as np

from retro3d.geometry.camera import Camera, Pose, focal_length, horizontal_fov
from retro3d.geometry.vector import Vector
from retro3d.gfx.color import gradient
from retro3d.gfx.draw2d.shapes import draw_figure
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.gfx.mesh.draw import draw_mesh
from retro3d.gfx.mesh.environment import Light
from retro3d.gfx.sky import SHADES, Sky, shade_sky
from retro3d.scenes.course.race import Race
from retro3d.scenes.course.rings import draw_ghost, draw_rings
from retro3d.scenes.models import bundled_model
from retro3d.scenes.space.backdrop import MIN_ROWS_FOR_LINES, Backdrop
from retro3d.scenes.space.landmarks import STATION, station_pose
from retro3d.scenes.space.ship import Ship
from retro3d.scenes.space.trail import Trail, draw_trails
from retro3d.ui.layout import BOTTOM, BOTTOM_LINE, LEFT, MARGIN, RIGHT, anchor

TRAIL, RIVAL_TRAIL, _READOUT, _CROSSHAIR = 0x3070C0, 0xF07020, 0xB0E8FF, 0x54E0A0
_VERTICAL_FOV = 50.0
_SUN = Vector(-0.6, 0.55, 0.58)
_LIGHT = Light(_SUN, 0xC0B8A0, 0x585C80)
_SKY_COLORS = {-0.6: 0x020410, -0.05: 0x141038, 0.05: 0x180C34, 0.6: 0x020208}
_SKY = Sky(gradient(np.linspace(-1, 1, SHADES), _SKY_COLORS), _SUN.unit(), 0xFFF8E0, 0x786050)
_FOG_DISTANCE = 3000.0
_NOZZLES = Vector(0.0, 0.0, 0.42), Vector(-0.27, 0.0, 0.38), Vector(0.27, 0.0, 0.38)
_RIVAL_NOZZLE = Vector(0.0, 0.0, 1.03)
#: Each crosshair has a distance ahead and a half-width. Perspective makes the far one smaller.
_CROSSHAIRS = ((10.0, 0.5), (30.0, 0.55))
_CORNERS = np.array([(1, 1), (-1, 1), (-1, -1), (1, -1)])
_BRACKETS = np.vstack([np.hstack([_CORNERS, _CORNERS * arm]) for arm in ((0.4, 1), (1, 0.4))])


class Snapshot(NamedTuple):
    """A Snapshot holds what a frame interpolates between two steps."""

    ship: Pose
    camera: Pose
    rival: Pose
    seconds: float

    def lerp(self, other: "Snapshot", t: float) -> "Snapshot":
        seconds = other.seconds - (other.seconds - self.seconds) * (1 - t)
        ship, rival = self.ship.lerp(other.ship, t), self.rival.lerp(other.rival, t)
        return Snapshot(ship, self.camera.lerp(other.camera, t), rival, seconds)


def camera_at(frame: Framebuffer, pose: Pose) -> Camera:
    return Camera(horizontal_fov(_VERTICAL_FOV, frame.aspect), *pose, near=0.1)


def draw_solids(
    frame: Framebuffer, camera: Camera, now: Snapshot, race: Race | None, ghost: Pose | None
) -> None:
    """Draw the models, and then the sky wherever they leave it showing."""
    frame.clear_depth()
    station = station_pose(now.seconds)
    for name, pose in ("ship", now.ship), ("rival", now.rival), ("station", station):
        draw_mesh(frame, bundled_model(name), camera, *pose, light=_LIGHT)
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
    backdrop.draw(frame, camera, ship.velocity)
    if frame.height < MIN_ROWS_FOR_LINES:
        return
    _draw_flames(frame, camera, now.ship, now.rival, ship.velocity.length(), now.seconds)
    draw_trails(frame, camera, [(trails[0], now.ship), (trails[1], now.rival)], now.seconds)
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
    main, side = Vector(0.09, 0.07, length), Vector(0.04, 0.04, length / 2)
    flames = [(ship, nozzle, side if nozzle.x else main, TRAIL) for nozzle in _NOZZLES]
    flames.append((rival, _RIVAL_NOZZLE, Vector(0.26, 0.2, 1.6 * flicker), RIVAL_TRAIL))
    model = bundled_model("flame")
    for pose, nozzle, size, tint in flames:
        place = pose.to_world(nozzle), pose.orientation
        draw_mesh(frame, model, camera, *place, blend="add", scale=size, tint=tint)


def _draw_crosshairs(frame: Framebuffer, camera: Camera, ship: Vector, forward: Vector) -> None:
    """Draw the crosshairs flat on the frame, so that nothing hides them."""
    focal, view_axis = focal_length(camera, frame.width), camera.orientation.forward
    for ahead, half_width in _CROSSHAIRS:
        point = ship + forward * ahead
        if center := camera.project(frame, point):
            size = half_width * focal / view_axis.dot(point - camera.position)
            draw_figure(frame, _BRACKETS, _CROSSHAIR, 1, center, (size, size * frame.pixel_aspect))
