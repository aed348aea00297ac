"""Draw a course's rings and its ghost."""

import math
from functools import cache, lru_cache

import numpy as np

from retro3d.geometry.camera import Camera, Pose, focal_length
from retro3d.geometry.quaternion import Quaternion
from retro3d.geometry.vector import UP
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.gfx.mesh.draw import draw_mesh
from retro3d.gfx.mesh.environment import Light
from retro3d.gfx.mesh.mesh import Mesh
from retro3d.scenes.course.race import Race
from retro3d.scenes.models import bundled_model

GHOST_COLOR = 0x90E8FF
_GHOST_LIGHT = Light(UP, 0x206070, 0x70E0FF)
_SEGMENTS, _SHOWN_AHEAD = 16, 3
#: The tube's cross-section is given outwards from the hole and along the axis, in thicknesses.
_TUBE = np.array([(0.0, 0.0), (0.55, 0.45), (1.0, 0.0), (0.55, -0.45)])
_HOLE, _MIN_THICKNESS, _MAX_THICKNESS, _THICKNESS_STEP = 1.02, 0.18, 0.6, 0.02  # radii
_MIN_PIXELS = 2.5
#: A ring has two stripes with dark rims, so that it stands out from sky and land in any palette.
_NEXT = ((0xFFF060, 0x604000), (0xF03818, 0x500800))
_LATER = ((0xE8F0FF, 0x506078), (0x3060D0, 0x102050))
#: A course stands still, so each orientation is worked out once.
facing_along = lru_cache(64)(Quaternion.facing)


def ring_thickness(radius_in_pixels: float) -> float:
    """Return a thickness in radii. A distant ring is thickened, or it would break into dots."""
    wanted = min(max(_MIN_PIXELS / radius_in_pixels, _MIN_THICKNESS), _MAX_THICKNESS)
    return round(wanted / _THICKNESS_STEP) * _THICKNESS_STEP  # quantized, to reuse meshes


@cache
def _ring_mesh(stripes: tuple[tuple[int, int], ...], thickness: float) -> Mesh:
    angles = np.arange(_SEGMENTS)[:, None] * (2 * math.pi / _SEGMENTS)
    radii, depths = (_TUBE * thickness + (_HOLE, 0)).T
    points = np.broadcast_arrays(radii * np.cos(angles), radii * np.sin(angles), depths)
    near = np.arange(_SEGMENTS * len(_TUBE)).reshape(_SEGMENTS, -1)
    far = np.roll(near, -1, axis=0)
    next_near, next_far = np.roll(near, -1, axis=1), np.roll(far, -1, axis=1)
    faces = np.stack([near, next_near, far, far, next_near, next_far], axis=-1)
    segments, sides = np.indices(near.shape)
    colors = np.array(stripes)[segments // 2 % 2, (sides + 1) // 2 % 2].repeat(2)
    return Mesh(np.stack(points, axis=-1).reshape(-1, 3), faces.reshape(-1, 3), colors)


def draw_rings(frame: Framebuffer, camera: Camera, race: Race) -> None:
    """Draw the next few rings unlit, and the last, which the chase camera has yet to pass."""
    upcoming = len(race.splits)
    focal = focal_length(camera, frame.width)
    for index in range(max(upcoming - 1, 0), min(upcoming + _SHOWN_AHEAD, len(race.rings))):
        center, facing, radius = race.rings[index]
        distance = max((center - camera.position).length(), radius)
        stripes = _NEXT if index <= upcoming else _LATER
        mesh = _ring_mesh(stripes, ring_thickness(radius * focal / distance))
        draw_mesh(frame, mesh, camera, center, facing_along(facing), scale=radius)


def draw_ghost(frame: Framebuffer, camera: Camera, model: str, ghost: Pose, player: Pose) -> None:
    """Draw the ghost in blue, unless it would block the player's view."""
    ghost_away, player_away = ((at.position - camera.position).length() for at in (ghost, player))
    low, high = bundled_model(model).bounds
    if ghost_away > player_away + (high[2] - low[2]) / 2:
        draw_mesh(frame, bundled_model(model), camera, *ghost, light=_GHOST_LIGHT)
