"""The aircraft's shadow: facets of ground in shade, which show how low it is."""

import math

import numpy as np

from retro3d.geometry.camera import Pose
from retro3d.geometry.vector import Vector
from retro3d.gfx.mesh.pipeline import Geometry
from retro3d.gfx.terrain.gbuffer import MAX_AMBIENT, pack_ground
from retro3d.scenes.flight.ground import Ground
from retro3d.scenes.flight.land import Land

_CEILING = 100.0  # meters; it shrinks away as the aircraft climbs to this
_LEAD = 4.0  # it falls ahead, since straight below it would never be in view
_WING = [(1, -2), (6.2, 3), (1, 2.6), (2.6, 5.7)]
_OUTLINE = [(0, 0), (0, -7), *_WING, *((-x, z) for x, z in _WING[::-1])]
_PADDED = 16
_FACES = np.zeros((3, _PADDED), np.uint32)
_FACES[:, :9] = np.transpose([(0, n % 9 + 1, n) for n in range(1, 10)])


def shadow_of(pose: Pose, ground: Ground, land: Land, eye: Vector) -> Geometry | None:
    clearance = ground.clearance(pose.position)
    if clearance >= _CEILING:
        return None
    right, forward = pose.orientation.right, pose.orientation.forward
    x, _, z = pose.position + forward * (_LEAD * clearance)
    height = ground.height(x, z)
    if height <= land.sea_level:
        return None
    size, lift = (1 + clearance / 70) * min(4 * (1 - clearance / _CEILING), 1), 0.2 + clearance / 60
    right, back = right * size, forward * -size
    places = [(x + u * right.x + v * back.x, z + u * right.z + v * back.z) for u, v in _OUTLINE]
    vertices = np.zeros((3, _PADDED), np.float32)
    vertices.T[: len(places)] = [
        (x - eye.x, ground.height(x, z) + lift, z - eye.z) for x, z in places
    ]
    upward = 1 / math.hypot(ground.height(x + 1, z) - height, 1, ground.height(x, z + 1) - height)
    facets = np.full(_PADDED, pack_ground(upward, MAX_AMBIENT * 3 // 4), np.uint32)
    return Geometry(vertices, _FACES, facets, is_two_sided=True)
