"""3D lines and wireframes: projected, clipped to the near plane, and tested against depth."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from retro3d.argument_errors import public
from retro3d.errors import check_range
from retro3d.geometry.camera import Camera, Pose, focal_length
from retro3d.geometry.quaternion import Quaternion
from retro3d.geometry.vector import Vector
from retro3d.geometry.vector_helpers import dot, vector_of
from retro3d.gfx.color import Color, parse_color, parse_colors
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.gfx.lines import LineEnd, LineStyle, rasterize_line
from retro3d.gfx.mesh.clusters import Geometry
from retro3d.gfx.mesh.model import Model
from retro3d.kernels.jit import helper, kernel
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


class _View(NamedTuple):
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
    _draw(frame, edges, camera, Pose())


def outline(
    frame: Framebuffer, geometry: Geometry, camera: Camera, pose: Pose, is_closed: bool = True
) -> None:
    """Draw the faces' edges in the faces' colors, where nothing nearer has been drawn."""
    vertices, faces, colors = geometry.vertices.T.astype(np.float64, "C"), *geometry[1:3]
    edges = _Edges(vertices, faces, colors, False, _WIREFRAME_DEPTH_BIAS, is_closed)
    _draw(frame, edges, camera, pose)


def draw_wireframe(
    frame: Framebuffer, model: Model, camera: Camera, pose: Pose, color: Color
) -> None:
    for mesh in model.meshes:
        geometry = mesh._geometry._replace(
            colors=np.full_like(mesh._geometry.colors, parse_color(color))
        )
        moved = Pose(pose.position + pose.orientation.rotate(mesh._origin), pose.orientation)
        outline(frame, geometry, camera, moved, is_closed=False)


def _draw(frame: Framebuffer, edges: _Edges, camera: Camera, pose: Pose) -> None:
    to_local = pose.orientation.inverse()
    axes, focal = to_local * Quaternion(*camera.orientation), focal_length(camera, frame.width)
    view = _View(
        to_local.rotate(Vector(*camera.position) - pose.position),
        axes.right * focal,
        (axes.up - axes.forward * camera._shear) * (-focal * frame.pixel_aspect),
        axes.forward,
        check_range("near", camera.near, 1e-9, 1e9),
    )
    _stroke_edges(frame.pixels, frame.depth, edges, view)


@helper
def _to_clip_space(view: _View, vertex: Array1D[np.float64]) -> Vector:
    x, y, z = vector_of(vertex)
    offset = Vector(x - view.position.x, y - view.position.y, z - view.position.z)
    return Vector(dot(offset, view.x), dot(offset, view.y), dot(offset, view.depth))


@helper
def _projected(point: Vector, pixels: Array2D[np.uint32]) -> LineEnd:
    height, width = pixels.shape
    inv_depth = 1 / point.z
    return LineEnd(point.x * inv_depth + width / 2, point.y * inv_depth + height / 2, inv_depth)


@kernel
def _stroke_edges(
    pixels: Array2D[np.uint32], depth: Array2D[np.float32], edges: _Edges, view: _View
) -> None:
    for polygon in range(len(edges.colors)):
        style = LineStyle(edges.colors[polygon], edges.is_additive, edges.depth_bias)
        for corner in range(len(edges.corners)):
            i, j = edges.corners[corner - 1, polygon], edges.corners[corner, polygon]
            if i == j or (edges.is_closed and i > j):
                continue
            a, b = _to_clip_space(view, edges.vertices[i]), _to_clip_space(view, edges.vertices[j])

            # Clip to the near plane.
            if a.z < view.near:
                a, b = b, a
            if not a.z >= view.near:
                continue
            if b.z < view.near:
                t = (a.z - view.near) / (a.z - b.z)
                b = Vector(a.x + t * (b.x - a.x), a.y + t * (b.y - a.y), view.near)
            start, end = _projected(a, pixels), _projected(b, pixels)
            if math.isfinite((end.x - start.x) + (end.y - start.y)):
                rasterize_line(pixels, depth, start, end, style)
