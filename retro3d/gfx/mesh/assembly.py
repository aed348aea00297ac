"""Primitive assembly: from a cluster's faces to the list of triangles that may cover a pixel."""

import numpy as np

from retro3d.gfx.mesh.clipping import CLIPPING_PLANES, clip_polygon, project_corner, start_polygon
from retro3d.gfx.mesh.clusters import CLUSTER_VERTICES
from retro3d.gfx.mesh.commands import FLOAT32, UINT32
from retro3d.gfx.mesh.vertices import light_cluster, project_vertices
from retro3d.gfx.mesh.workspace import (
    COLOR_A,
    FACE_COLOR,
    MATERIAL,
    VERTEX_A,
    Cluster,
    append_set_bits,
)
from retro3d.kernels.jit import helper, signed, subroutine
from retro3d.kernels.pointers import address_of, array_at
from retro3d.kernels.records import Record
from retro3d.kernels.signatures import Array1D
from retro3d.kernels.simd import (
    LANES,
    Lanes,
    absolute,
    bits,
    floats,
    gather,
    gather_rows,
    load,
    maximum,
    minimum,
    multiply_colors,
    round_down,
    store,
)

_WHITES = np.full(CLUSTER_VERTICES, 0xFFFFFFFF, np.uint32)
Triple = tuple[int, int, int]


@helper
def _covers_a_center(a: Lanes, b: Lanes, c: Lanes, first: Lanes, stop: Lanes) -> Lanes:
    """Return whether three corners span a pixel center from `first` to `stop`, on one axis."""
    low = maximum(minimum(minimum(a, b), c), first)
    high = minimum(maximum(maximum(a, b), c), stop)
    return round_down(0.0 - low) > 0.0 - high


@helper
def _cull_faces(work: Record, cluster: Cluster, faces: Array1D[np.uint32]) -> int:
    """List in `work.kept_faces` those that may show, and return how many they are."""
    row_length, screen = signed(cluster.geometry.face_count), work.screen[work.vertex_count :]
    is_two_sided, count = cluster.geometry.is_two_sided, 0
    winding = floats(-1.0 if cluster.instance.is_mirrored else 1.0)
    left, right = floats(0), floats(work.width)
    top, bottom = floats(work.top), floats(work.bottom)
    for n in range(0, cluster.face_count, LANES):
        a = load(faces, cluster.first_face + n)
        b = load(faces, row_length + cluster.first_face + n)
        c = load(faces, 2 * row_length + cluster.first_face + n)
        ax, ay, _, _ = gather_rows(screen, a)
        bx, by, _, _ = gather_rows(screen, b)
        cx, cy, _, _ = gather_rows(screen, c)

        # Backface culling: the signed area is positive if the corners run counter-clockwise.
        area = ((by - ay) * (cx - ax) - (bx - ax) * (cy - ay)) * winding
        store(work.areas, n, area)
        is_kept = (absolute(area) if is_two_sided else area) > 0.0
        is_kept &= _covers_a_center(ax, bx, cx, left, right)
        is_kept &= _covers_a_center(ay, by, cy, top, bottom)
        if cluster.needs_clipping:
            # A face that crosses a clipping plane is kept, unless it is wholly outside some plane.
            a, b, c = gather(work.outcodes, a), gather(work.outcodes, b), gather(work.outcodes, c)
            is_kept |= ((a | b | c) & CLIPPING_PLANES) != 0
            is_kept &= (a & b & c) == 0
        count = append_set_bits(work.kept_faces, count, bits(is_kept), n, 1)
    return count


@helper
def _colors(work: Record, cluster: Cluster, of_vertices: bool) -> tuple[Array1D[np.uint32], int]:
    """Return the colors of the cluster's vertices or faces, and the offset to their backs'."""
    geometry = cluster.geometry
    if cluster.draw.is_lit and geometry.has_vertex_normals == of_vertices:
        return array_at(address_of(work.lit_colors), 2 * CLUSTER_VERTICES, UINT32), CLUSTER_VERTICES
    if not of_vertices:
        return array_at(geometry.colors + 4 * cluster.first_face, cluster.face_count, UINT32), 0
    address = geometry.vertex_colors + 4 * cluster.first_vertex
    address = address if geometry.vertex_colors else address_of(_WHITES)
    return array_at(address, cluster.vertex_count, UINT32), 0


@helper
def _write_triangle(work: Record, index: int, vertices: Triple, colors: Triple, color: int) -> None:
    triangles, n = work.triangles, np.uintp(index)
    for corner in range(3):
        triangles[VERTEX_A + corner, n] = vertices[corner]
        triangles[COLOR_A + corner, n] = colors[corner]
    triangles[FACE_COLOR, n] = color


@subroutine
def _clip_face(
    work: Record, cluster: Cluster, face: int, corners: Triple, vertex_count: int, count: int
) -> tuple[int, int]:
    """Add what clipping leaves of a face. Return the new counts of vertices and triangles."""
    # Find which side shows. The determinant tells, even with a corner behind the camera.
    a, b, c = corners
    x, y, depth = work.clip_space[0], work.clip_space[1], work.clip_space[2]
    determinant = 0.0
    for _ in range(3):
        determinant += depth[a] * (np.float64(y[b]) * x[c] - np.float64(x[b]) * y[c])
        a, b, c = b, c, a
    is_back = (determinant > 0) == cluster.instance.is_mirrored
    if is_back and not cluster.geometry.is_two_sided:
        return vertex_count, count

    vertex_colors, to_back = _colors(work, cluster, True)
    for n in range(3):
        start_polygon(work, n, corners[n], signed(vertex_colors[corners[n] + is_back * to_back]))
    polygon = clip_polygon(work, cluster.draw.near)

    # Cut the polygon into a fan of triangles around its first corner.
    face_colors, to_back = _colors(work, cluster, False)
    first_color = previous_color = 0
    for n in range(len(polygon)):
        color = project_corner(work, cluster, polygon[n], vertex_count + n)
        if n == 0:
            first_color = color
        elif n > 1:
            vertices = vertex_count, vertex_count + n - 1, vertex_count + n
            colors = first_color, previous_color, color
            _write_triangle(work, count, vertices, colors, face_colors[face + is_back * to_back])
            count += 1
        previous_color = color
    return vertex_count + len(polygon), count


@subroutine
def assemble(work: Record, cluster: Cluster) -> None:
    """Add a cluster's vertices and triangles to those that wait to be rasterized."""
    geometry, row_length = cluster.geometry, signed(cluster.geometry.face_count)
    faces = array_at(geometry.faces, 3 * row_length, UINT32)
    project_vertices(work, cluster)
    kept = _cull_faces(work, cluster, faces)
    if not kept:
        return

    # Only now is it worth lighting the cluster, and fetching its texture coordinates.
    first_vertex = signed(work.vertex_count)
    if cluster.draw.is_lit:
        light_cluster(work, cluster)
    if geometry.uvs:
        uvs = array_at(geometry.uvs, 2 * signed(geometry.vertex_count), FLOAT32)
        for n in range(0, 2 * cluster.vertex_count, LANES):
            store(work.uvs, 2 * first_vertex + n, load(uvs, 2 * cluster.first_vertex + n))

    vertex_colors, to_vertex_backs = _colors(work, cluster, True)
    face_colors, to_face_backs = _colors(work, cluster, False)
    vertex_count, count = first_vertex + cluster.vertex_count, signed(work.triangle_count)
    for n in range(kept):
        face = signed(work.kept_faces[n])
        a = signed(faces[cluster.first_face + face])
        b = signed(faces[row_length + cluster.first_face + face])
        c = signed(faces[2 * row_length + cluster.first_face + face])
        if cluster.needs_clipping and (
            signed(work.outcodes[a] | work.outcodes[b] | work.outcodes[c]) & CLIPPING_PLANES
        ):
            vertex_count, count = _clip_face(work, cluster, face, (a, b, c), vertex_count, count)
            continue
        is_back = work.areas[face] < 0
        side = to_vertex_backs if is_back else 0
        colors = vertex_colors[side + a], vertex_colors[side + b], vertex_colors[side + c]
        color = face_colors[face + (to_face_backs if is_back else 0)]
        vertices = first_vertex + a, first_vertex + b, first_vertex + c
        _write_triangle(work, count, vertices, colors, color)
        count += 1

    # Give the new triangles what the instance adds.
    alpha = 0 if cluster.instance.is_flat else 0xFF000000
    for n in range(work.triangle_count, count, LANES):
        colors = load(work.triangles[FACE_COLOR], n) | alpha
        store(work.triangles[FACE_COLOR], n, multiply_colors(colors, cluster.instance.tint))
        store(work.triangles[MATERIAL], n, cluster.instance.material)
    if count > work.triangle_count:
        work.vertex_count = vertex_count
    work.triangle_count = count
