"""Drawing a trail as a glowing ribbon."""

import numpy as np

from retro3d.geometry.camera import Camera, Pose
from retro3d.gfx.color import dimmed
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.gfx.mesh.clusters import Geometry, padded
from retro3d.gfx.mesh.draw import fill
from retro3d.scenes.space.trail import LIFETIME, RUNGS, Trail

# Two triangles from each rung to the next, and their backs, since a ribbon has two sides.
_FACES = (
    (2 * np.arange(RUNGS)[:, None, None] + [(0, 1, 2), (2, 1, 3), (2, 1, 0), (3, 1, 2)])
    .reshape(-1, 3)
    .T.astype(np.uint32, order="C")
)
_TAPER = 1 - np.arange(RUNGS) / RUNGS


def draw_ribbon(
    frame: Framebuffer, camera: Camera, trail: Trail, color: int, ship: Pose, seconds: float
) -> None:
    behind = [rung for rung in trail.rungs if rung.laid <= seconds]
    rungs = [trail.rung_behind(ship, seconds), *behind]
    rungs += rungs[-1:] * (RUNGS + 1 - len(rungs))  # the spare faces are black
    centers, across = np.hsplit(np.array([(*rung.center, *rung.across) for rung in rungs]), 2)
    edges = np.stack([centers - across, centers + across], axis=1).reshape(-1, 3) - ship.position
    # It fades with age, and towards its end, so that the last rung does not go with a blink.
    light = np.zeros(RUNGS)
    light[: len(behind)] = [1 - (seconds - rung.laid) / LIFETIME for rung in behind]
    colors = dimmed(color, light * _TAPER).astype(np.uint32).repeat(4)
    vertices = np.zeros((3, padded(len(edges))), np.float32)
    vertices.T[: len(edges)] = edges
    fill(frame, Geometry(vertices, _FACES, colors), camera, Pose(ship.position), "add")
