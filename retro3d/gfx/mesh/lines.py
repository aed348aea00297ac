"""3D lines and wireframes: projected, clipped to the near plane, and tested against depth."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from retro3d.argument_errors import public
from retro3d.errors import check_range
from retro3d.geometry.camera import Camera, Pose, focal_length
from retro3d.geometry.vector import Vector
from retro3d.geometry.vector_helpers import dot, subtract, vector_of
from retro3d.gfx.color import Color, parse_color, parse_colors
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.gfx.lines import LineEnd, LineStyle, rasterize_line
from retro3d.gfx.mesh.clusters import Geometry
from retro3d.gfx.mesh.model import Model
from retro3d.kernels.jit import helper, kernel, signed, subroutine
from retro3d.kernels.signatures import Array1D, Array2D

#: A face of a pixel or two has no slope that the depth test could allow for, so its edges are
#: moved this much nearer.
_WIREFRAME_DEPTH_BIAS = 1.03


class _Edges(NamedTuple):
    """The edges of some polygons. A line is a polygon with two corners."""

    vertices: Array2D[np.float64]  # (n, 3)
    corners: Array2D[np.uint32]  # (corners, polygons)
    colors: Array1D[np.uint32]
    is_additive: bool
    depth_bias: float
    is_closed: bool  # whether each edge is met once in each direction, so that one can be skipped


class View(NamedTuple):
    """The camera's position and the rows of the matrix to clip space, as the vertices see them."""

    position: Vector
    x: Vector
    y: Vector
    depth: Vector
    near: float


@public
def draw_lines_3d(
    frame: Framebuffer,
    segments: ArrayLike,
    colors: ArrayLike,
    camera: Camera,
    additive: bool = False,
) -> None:
    """Draw (n, 2, 3) lines, hidden where something nearer has been drawn."""
    ends = np.ascontiguousarray(segments, np.float64)
    if ends.size and ends.shape[1:] != (2, 3):
        raise ValueError(f"segments must have the shape (n, 2, 3), not {ends.shape}")
    count = ends.size // 6
    pairs = np.arange(2 * count, dtype=np.uint32).reshape(-1, 2).T.copy()
    edges = _Edges(
        ends.reshape(-1, 3), pairs, parse_colors(colors, count), bool(additive), 1.0, True
    )
    _stroke_edges(frame.pixels, frame.depth, edges, view_of(frame, camera))


def outline(
    frame: Framebuffer, geometry: Geometry, camera: Camera, pose: Pose, is_closed: bool = True
) -> None:
    """Draw the faces' edges in the faces' colors, where nothing nearer has been drawn."""
    vertices, faces, colors = geometry.vertices.T.astype(np.float64, "C"), *geometry[1:3]
    edges = _Edges(vertices, faces, colors, False, _WIREFRAME_DEPTH_BIAS, is_closed)
    _stroke_edges(frame.pixels, frame.depth, edges, view_of(frame, camera, pose))


def draw_wireframe(
    frame: Framebuffer, model: Model, camera: Camera, pose: Pose, color: Color
) -> None:
    for mesh in model.meshes:
        geometry = mesh._geometry._replace(
            colors=np.full_like(mesh._geometry.colors, parse_color(color))
        )
        moved = Pose(pose.position + pose.orientation.rotate(mesh._origin), pose.orientation)
        outline(frame, geometry, camera, moved, is_closed=False)


def view_of(frame: Framebuffer, camera: Camera, pose: Pose | None = None) -> View:
    """Return the view of vertices that are in world space, or else placed by a pose."""
    position, axes = camera.position, camera.orientation
    if pose:
        to_local = pose.orientation.inverse()
        position, axes = to_local.rotate(position - pose.position), to_local * axes
    forward, focal = axes.forward, focal_length(camera, frame.width)
    down = (axes.up - forward * camera._shear) * (-focal * frame.pixel_aspect)
    near = check_range("near", camera.near, 1e-9, 1e9)
    return View(position, axes.right * focal, down, forward, near)


@helper
def to_clip_space(view: View, offset: Vector) -> Vector:
    """Transform an offset from the camera. Divided by z, x and y are pixels from the center."""
    return Vector(dot(offset, view.x), dot(offset, view.y), dot(offset, view.depth))


@helper
def projected(point: Vector, pixels: Array2D[np.uint32]) -> LineEnd:
    height, width = pixels.shape
    inv_depth = 1 / point.z
    return LineEnd(point.x * inv_depth + width / 2, point.y * inv_depth + height / 2, inv_depth)


@subroutine
def _clip_and_rasterize(
    pixels: Array2D[np.uint32],
    depth: Array2D[np.float32],
    a: Vector,
    b: Vector,
    near: float,
    style: LineStyle,
) -> None:
    """Cut off what is nearer than the near plane, which only `b` may be, and draw the rest."""
    if b.z < near:
        t = (a.z - near) / (a.z - b.z)
        b = Vector(a.x + t * (b.x - a.x), a.y + t * (b.y - a.y), near)
    start, end = projected(a, pixels), projected(b, pixels)
    if math.isfinite((end.x - start.x) + (end.y - start.y)):
        rasterize_line(pixels, depth, start, end, style)


@helper
def outcode(point: Vector, pixels: Array2D[np.uint32], near: float) -> int:
    """Return a bit for each plane of the view that a point in clip space is outside of."""
    height, width = pixels.shape
    right, bottom = point.z * width / 2, point.z * height / 2
    sides = (point.x < -right) + 2 * (point.x > right)
    return sides + 4 * (point.y < -bottom) + 8 * (point.y > bottom) + 16 * (point.z < near)


@helper
def stroke(
    pixels: Array2D[np.uint32],
    depth: Array2D[np.float32],
    view: View,
    start: Vector,
    end: Vector,
    style: LineStyle,
) -> None:
    """Draw a line between two offsets from the camera, unless both are outside the same plane."""
    a, b = to_clip_space(view, start), to_clip_space(view, end)
    if not outcode(a, pixels, view.near) & outcode(b, pixels, view.near):
        if a.z < view.near:
            a, b = b, a
        _clip_and_rasterize(pixels, depth, a, b, view.near, style)


@kernel
def _stroke_edges(
    pixels: Array2D[np.uint32], depth: Array2D[np.float32], edges: _Edges, view: View
) -> None:
    for polygon in range(len(edges.colors)):
        style = LineStyle(signed(edges.colors[polygon]), edges.is_additive, edges.depth_bias)
        for corner in range(len(edges.corners)):
            i, j = edges.corners[corner - 1, polygon], edges.corners[corner, polygon]
            if i == j or (edges.is_closed and i > j):
                continue
            start = subtract(vector_of(edges.vertices[i]), view.position)
            end = subtract(vector_of(edges.vertices[j]), view.position)
            stroke(pixels, depth, view, start, end, style)
