"""The aircraft's shadow, which is its own model pressed flat. It is a cue for height."""

from typing import NamedTuple

import numpy as np

from retro3d.geometry.camera import Pose
from retro3d.geometry.vector import Vector
from retro3d.gfx.mesh.clusters import Geometry
from retro3d.gfx.terrain.gbuffer import MAX_AMBIENT, pack_decal
from retro3d.scenes.land.ground import Ground
from retro3d.scenes.models import bundled_model

_CEILING = 100.0  # meters; the shadow shrinks away as the aircraft climbs to this
_LEAD = 1.6  # the shadow is cast ahead, since straight below it would never be in view
_LANDED = 2.0  # meters; up to this clearance the shadow is straight below


class Shadow(NamedTuple):
    model: str
    pose: Pose  # the shadow's center on the ground, and the aircraft's attitude
    normal: Vector  # the ground's
    water_level: float
    size: float  # times the aircraft's
    lift: float  # meters; a depth bias

    def geometry(self, camera: Vector, sea_level: float) -> Geometry:
        """Return the shadow as G-buffer triangles of unlit ground."""
        (center, attitude), normal = self.pose, self.normal
        model = bundled_model(self.model).meshes[0]._geometry
        # Turn the model as the aircraft is turned, and drop each vertex onto the ground's plane.
        axes = [attitude.right, attitude.up, attitude.forward * -1]
        dropped = [(x, -(x * normal.x + z * normal.z) / normal.y, z) for x, _, z in axes]
        vertices = (np.array(dropped, np.float32).T * self.size) @ model.vertices
        offset = center.x - camera.x, center.y + self.lift, center.z - camera.z
        vertices += np.array(offset, np.float32)[:, None]
        word = pack_decal(normal.y, MAX_AMBIENT * 3 // 4, self.water_level == sea_level)
        return Geometry(vertices, model.faces, np.full_like(model.colors, word))


def cast_shadow(model: str, pose: Pose, ground: Ground) -> Shadow | None:
    clearance = ground.clearance(pose.position)
    if clearance >= _CEILING:
        return None
    x, _, z = pose.position + pose.orientation.forward * (_LEAD * max(clearance - _LANDED, 0))
    if ground.is_wet(x, z):
        return None
    size = (1 + clearance / 70) * min(4 * (1 - clearance / _CEILING), 1)
    center = Pose(Vector(x, ground.height(x, z), z), pose.orientation)
    lift = 0.15 + clearance / 60
    return Shadow(model, center, ground.normal(x, z), ground.water_level(x, z), size, lift)
