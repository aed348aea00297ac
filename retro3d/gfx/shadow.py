"""A blob shadow, drawn as a deferred decal.

The depth buffer gives each pixel's position in the world, and the pixels under the caster are
darkened. No geometry is added, so the shadow fits any ground and can't z-fight with it.
A ray is marched up from each pixel through the depth buffer, to find any floor above it.
"""

import math
from typing import NamedTuple

import numpy as np

from retro3d.argument_errors import public
from retro3d.errors import check_range
from retro3d.geometry.camera import Camera
from retro3d.geometry.quaternion import NO_TURN, Quaternion
from retro3d.geometry.vector import UP, Vector
from retro3d.gfx.color import BLACK, gray, mix, parse_color
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.gfx.mesh.environment import Fog
from retro3d.gfx.sky import Rays, block_rays, view_rays
from retro3d.kernels.jit import helper, kernel
from retro3d.kernels.signatures import Array2D
from retro3d.kernels.simd import (
    LANES,
    Lanes,
    absolute,
    any_set,
    clamp,
    floats,
    gather,
    greatest,
    ints,
    least,
    load,
    maximum,
    minimum,
    mix_colors,
    ramp,
    square_root,
    store,
    where,
)

_REACH_PER_RADIUS = 10
_PENUMBRA = 0.75  # The edge fades over this fraction of the squared radius.
_STEEPEST, _STEEP = 0.1, 0.35  # The shadow fades in between these values of a unit normal's y.
_STEPS_PER_RADIUS, _MAX_STEPS = 4, 64  # of the ray that is marched up to the caster
_THICKNESS = 4  # radii; a ray that passes farther than this behind a surface has not hit it


class _Blob(NamedTuple):
    """A Blob is the upright, elliptical cylinder in which the ground is darkened."""

    center: Vector  # measured from the camera
    u: Vector  # A dot product with `u` or `v` measures along one of the ellipse's axes, in radii.
    v: Vector
    rise: float  # how far it extends above the center, for ground that slopes up
    reach: float  # how far it extends below
    opacity: float
    color: int
    up: Vector  # what rising by one unit adds to a point's column * depth, row * depth and depth


@public
def draw_shadow(
    frame: Framebuffer,
    camera: Camera,
    position: Vector,
    radius: float | tuple[float, float] = 0.5,
    opacity: float = 0.55,
    orientation: Quaternion = NO_TURN,
    reach: float | None = None,
    fog: Fog | None = None,
) -> None:
    """Darken what has been drawn below `position`, in a soft blob. Draw the caster afterwards.

    Two radii make an ellipse along the x and z of `orientation`. The shadow fades out at `reach`
    below the position, which is ten times the smaller radius by default.
    """
    radii = np.broadcast_to(radius, 2).tolist()
    radius_x, radius_z = (check_range("radius", each, 1e-9, 1e9) for each in radii)
    if reach is None:
        reach = _REACH_PER_RADIUS * min(radius_x, radius_z)
    right = Quaternion(*orientation).right
    heading = math.atan2(right.z, right.x)
    x_axis = Vector(math.cos(heading), 0.0, math.sin(heading))
    center = (Vector(*position) - Vector(*camera.position)) * 1.0
    forward, rays = Quaternion(*camera.orientation).forward, view_rays(frame, camera)
    up = UP - rays.corner * forward.y
    across, down = (up.dot(step) / (step.dot(step) or 1) for step in (rays.ddx, rays.ddy))
    blob = _Blob(
        center,
        x_axis * (1 / radius_x),
        x_axis.cross(UP) * (1 / radius_z),
        max(radius_x, radius_z),
        check_range("reach", reach, 1e-9, 1e10),
        check_range("opacity", opacity, 0, 1),
        _fogged_black(fog, center.dot(forward)),
        Vector(across, down, float(forward.y)),
    )
    _darken(frame.pixels, frame.depth, rays, blob, *_screen_bounds(frame, camera, rays, blob))


def _fogged_black(fog: Fog | None, depth: float) -> int:
    """Return how black looks at a depth. Blending towards that darkens the ground, not the fog."""
    if fog is None or not depth > fog.start:
        return BLACK
    fraction = (depth - fog.start) / (fog.end - fog.start) if depth < fog.end else 1
    return mix(BLACK, parse_color(fog.color), int(256 * fraction))


def _screen_bounds(frame: Framebuffer, camera: Camera, rays: Rays, blob: _Blob) -> list[int]:
    """Return the left, right, top and bottom of a rectangle of pixels that holds the blob."""
    middle = blob.center + UP * ((blob.rise - blob.reach) / 2)

    def span(axis: Vector) -> tuple[float, float]:
        extent = blob.rise * math.hypot(axis.x, axis.z) + abs(axis.y) * (blob.rise + blob.reach) / 2
        return middle.dot(axis) - extent, middle.dot(axis) + extent

    # Put a box around the cylinder in view space, clip it to the near plane, and project it.
    nearest, farthest = span(Quaternion(*camera.orientation).forward)
    near = check_range("near", camera.near, 1e-9, 1e9)
    if not near < farthest < math.inf:  # NaN fails this too.
        return [0, 0, 0, 0]
    bounds = []
    for step, size in (rays.ddx, frame.width), (rays.ddy, frame.height):
        sides = span(step * (1 / (step.dot(step) or 1)))
        ends = [size / 2 + side / z for side in sides for z in (max(nearest, near), farthest)]
        bounds += [int(min(max(0, end), size)) for end in (min(ends), max(ends) + 1)]
    return bounds


@kernel
def _darken(
    pixels: Array2D[np.uint32],
    inv_depth: Array2D[np.float32],
    rays: Rays,
    blob: _Blob,
    left: int,
    right: int,
    top: int,
    bottom: int,
) -> None:
    width = pixels.shape[1]
    ceiling = _highest_surface(inv_depth, rays, blob, (left, right, top, bottom))
    for y in range(top, bottom):
        for x in range(left, right, LANES):
            offset, count = y * width + x, right - x
            inv_depths = load(inv_depth, offset, count)
            weight = where(inv_depths > 0.0, _coverage(rays, blob, x, y, 1.0 / inv_depths), 0.0)
            if not any_set(weight > 0.0):
                continue
            # Leave out walls, where the blob would be a streak, and undersides. Beside an edge,
            # the neighbors on one side belong to another surface, so try both sides.
            flatness = maximum(
                _normal_y(inv_depth, rays, x, y, 0), _normal_y(inv_depth, rays, x, y, 1)
            )
            weight = weight * clamp((flatness - _STEEPEST) / (_STEEP - _STEEPEST), 0.0, 1.0)
            is_covered = _is_covered(inv_depth, rays, blob, x, y, weight, inv_depths, ceiling)
            weight = where(is_covered, 0.0, weight)
            colors = mix_colors(load(pixels, offset, count), blob.color, gray(weight))
            store(pixels, offset, colors, count)


@helper
def _highest_surface(
    inv_depth: Array2D[np.float32], rays: Rays, blob: _Blob, bounds: tuple[int, int, int, int]
) -> float:
    """Return the height of the highest thing near the blob. No ray need be marched above it."""
    left, right, top, bottom = bounds
    highest, radius = floats(-math.inf), (_THICKNESS + 1) * blob.rise
    for y in range(top, bottom):
        for x in range(left, right, LANES):
            ray, depths = block_rays(rays, x, y), 1.0 / load(inv_depth[y], x, right - x)
            dx, dz = ray.x * depths - blob.center.x, ray.z * depths - blob.center.z
            is_near = dx * dx + dz * dz < radius * radius
            highest = where(is_near, maximum(highest, ray.y * depths), highest)
    return np.float64(greatest(highest))


@helper
def _coverage(rays: Rays, blob: _Blob, x: int, y: int, depths: Lanes) -> Lanes:
    """Return the blob's opacity at the eight pixels from (x, y) on."""
    # Reconstruct each pixel's position, measured from the blob's center.
    columns = floats(ramp() + x)
    dx = (columns * rays.ddx.x + (rays.corner.x + y * rays.ddy.x)) * depths - blob.center.x
    dy = (columns * rays.ddx.y + (rays.corner.y + y * rays.ddy.y)) * depths - blob.center.y
    dz = (columns * rays.ddx.z + (rays.corner.z + y * rays.ddy.z)) * depths - blob.center.z

    # Fade towards the ellipse's rim, along a smoothstep.
    u = dx * blob.u.x + dz * blob.u.z
    v = dx * blob.v.x + dz * blob.v.z
    t = clamp((1.0 - u * u - v * v) * (1 / _PENUMBRA), 0.0, 1.0)
    disc = t * t * (3.0 - 2.0 * t)

    # Fade towards the cylinder's top and bottom.
    height = where(dy > 0.0, dy * (1 / blob.rise), dy * (1 / blob.reach))
    return disc * clamp(1.0 - height * height, 0.0, 1.0) * blob.opacity


@helper
def _is_covered(
    inv_depth: Array2D[np.float32],
    rays: Rays,
    blob: _Blob,
    x: int,
    y: int,
    weight: Lanes,
    inv_depths: Lanes,
    ceiling: float,
) -> Lanes:
    """Return which of eight pixels have another surface above them, up to the `ceiling`."""
    height, width = inv_depth.shape
    columns, depths = floats(ramp() + x), 1.0 / inv_depths
    ground = _height(rays, columns, floats(y), depths)
    drop = where(weight > 0.0, blob.center.y - ground, 0.0)
    step = maximum(drop * (1 / _MAX_STEPS), blob.rise / _STEPS_PER_RADIUS)
    is_covered = drop < -math.inf
    skipped = least(ints(clamp((blob.center.y - ceiling) / step - 1.0, 0, _MAX_STEPS)))
    for n in range(skipped, _MAX_STEPS):
        # Go down from the ceiling, and stop two steps short so that the ground can't hide itself.
        lift = drop - step * (n + 0.5)
        is_above = lift > 2.0 * step
        if not any_set(is_above):
            break
        # Project that point of the ray, and read the surface that its pixel shows.
        depth = depths + lift * blob.up.z
        column = (columns * depths + lift * blob.up.x) / depth
        row = (depths * float(y) + lift * blob.up.y) / depth
        is_in_view = (column > -0.5) & (column < width - 0.5) & (row > -0.5) & (row < height - 0.5)
        left, top = ints(clamp(column + 0.5, 0, width - 1)), ints(clamp(row + 0.5, 0, height - 1))
        seen = 1.0 / gather(inv_depth, top * width + left)
        # The ray has hit if it is just behind that surface, and at about its height.
        is_behind = (depth > seen) & (depth < seen + _THICKNESS * blob.rise)
        is_level = absolute(_height(rays, floats(left), floats(top), seen) - ground - lift) < step
        is_covered = is_covered | (is_above & is_in_view & is_behind & is_level)
    return is_covered


@helper
def _height(rays: Rays, columns: Lanes, rows: Lanes, depths: Lanes) -> Lanes:
    """Return how far above the camera the points at these pixels and depths are."""
    return (columns * rays.ddx.y + rows * rays.ddy.y + rays.corner.y) * depths


@helper
def _normal_y(inv_depth: Array2D[np.float32], rays: Rays, x: int, y: int, side: int) -> Lanes:
    """Return the y of eight pixels' unit normals, from their neighbors on one side.

    A `side` of 0 is left and up, and 1 is right and down.
    On a plane, inv_depth is the dot product of the view ray and one vector, which is the normal
    over the plane's distance, pointing away. So the slopes of inv_depth give that vector.
    """
    height, width = inv_depth.shape
    columns = clamp(ramp() + x, 0, width - 1)
    here = gather(inv_depth, columns, y * width)

    # Take differences between pairs of pixels. At the frame's border a pair moves inwards.
    rights = minimum(maximum(columns + side, 1), width - 1)
    lefts = maximum(rights - 1, 0)
    lower = min(max(y + side, 1), height - 1)
    upper = max(lower - 1, 0)
    ddx = gather(inv_depth, rights, y * width) - gather(inv_depth, lefts, y * width)
    ddy = gather(inv_depth, columns, lower * width) - gather(inv_depth, columns, upper * width)

    # Find the vector's components along the camera's right, down and forward axes.
    pixel_width, pixel_height = _length(rays.ddx), _length(rays.ddy)
    middle_x, middle_y = (width - 1) / 2, (height - 1) / 2
    right = ddx * (1 / pixel_width)
    down = ddy * (1 / pixel_height)
    forward = here - ddx * (floats(columns) - middle_x) - ddy * (y - middle_y)

    # Turn it to world space, where only its y is needed.
    forward_y = rays.corner.y + middle_x * rays.ddx.y + middle_y * rays.ddy.y
    away_y = right * (rays.ddx.y / pixel_width) + down * (rays.ddy.y / pixel_height)
    away_y = away_y + forward * forward_y
    return (0.0 - away_y) / square_root(right * right + down * down + forward * forward)


@helper
def _length(vector: Vector) -> float:
    return math.sqrt(vector.x * vector.x + vector.y * vector.y + vector.z * vector.z)
