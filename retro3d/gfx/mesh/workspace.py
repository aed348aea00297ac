"""The memory in which one thread's stages hand their results on.

Most arrays hold one field of many things, so that a stage can load or store eight at once.
"""

from typing import NamedTuple

import numpy as np

from retro3d.gfx.mesh.clusters import CLUSTER_FACES, CLUSTER_VERTICES
from retro3d.gfx.mesh.commands import MAX_POINT_LIGHTS
from retro3d.gfx.mesh.culling import SORTED_CLUSTERS
from retro3d.kernels.jit import helper, signed
from retro3d.kernels.records import Record, record_type
from retro3d.kernels.signatures import Array1D
from retro3d.kernels.simd import LANES, load, store

MAX_POLYGON = 8  # Each of five clipping planes may add a corner to a triangle.
_MAX_VERTICES = SORTED_CLUSTERS * (CLUSTER_VERTICES + CLUSTER_FACES * MAX_POLYGON)
MAX_TRIANGLES = SORTED_CLUSTERS * CLUSTER_FACES * (MAX_POLYGON - 2) + 5 * LANES
#: Pieces are drawn once this many are queued, or planes are in use, so that they stay in the cache.
QUEUED_PIECES, QUEUED_PLANES = 256, 64
_PIECES = QUEUED_PIECES + (LANES + 2) * LANES

#: The rows of `triangles`.
A, B, C, COLOR_A, COLOR_B, COLOR_C, FACE_COLOR, MATERIAL, TRIANGLE_FIELDS = range(9)
#: The lanes of a value that holds all the varyings. Each is in 16-bit fixed point: a color has
#: eight bits of fraction, and a texture coordinate sixteen, so that it repeats by overflowing.
BLUE, GREEN, RED, ALPHA, U, V = range(6)
FIXED_ONE = 65536.0

WORKSPACE = record_type(
    # The varyings' planes, eight lanes for each triangle, and other results of setup.
    *((name, "f4", QUEUED_PLANES * LANES) for name in ("at_anchor", "ddx", "ddy")),
    *((name, "f4", QUEUED_PLANES) for name in ("inv_depth_ddx", "inv_depth_ddy")),
    *((name, "u4", QUEUED_PLANES) for name in ("steepness", "flat_color")),
    ("outlines", "f4", (12, LANES)),
    ("row_ranges", "u4", (2, LANES)),
    # Pieces of spans. `dx` and `dy` are from the triangle's anchor to the piece's first pixel.
    *((name, "u4", _PIECES) for name in ("piece_pixel", "piece_length", "piece_triangle")),
    *((name, "f4", _PIECES) for name in ("piece_inv_depth", "piece_dx", "piece_dy")),
    ("queued", "u2", _PIECES),  # the pieces that are not empty, in the order to draw them
    # The pieces that pass the depth test, each with a bit for each pixel that does.
    *((name, "u4", _PIECES) for name in ("shown", "coverage", "mip_level")),
    ("fragment_colors", "u4", _PIECES * LANES),
    *((name, "u2", _PIECES * LANES) for name in ("fragment_us", "fragment_vs")),
    # One cluster.
    ("clip_space", "f4", (3, CLUSTER_VERTICES)),
    ("outcodes", "u4", CLUSTER_VERTICES),
    ("lit_colors", "u4", (2, CLUSTER_VERTICES)),  # for the front and the back
    ("areas", "f4", CLUSTER_FACES),
    ("kept_faces", "u2", CLUSTER_FACES + LANES),
    ("point_lights", "f4", (MAX_POINT_LIGHTS, 4)),
    ("polygons", "f8", (2, MAX_POLYGON, 10)),
    # The band of rows that is being drawn.
    *((name, "i8") for name in ("pixels", "depth")),  # addresses
    *((name, "u4") for name in ("width", "height", "top", "bottom")),
    ("guard_band", "f8"),
    # The clusters that wait to be rasterized. A vertex on screen has x, y and 1 / depth.
    *((name, "u4") for name in ("vertex_count", "triangle_count")),
    ("padding", "u4", 4),
    ("screen", "f4", (_MAX_VERTICES, 4)),
    ("uvs", "f4", (_MAX_VERTICES, 2)),
    ("triangles", "u4", (TRIANGLE_FIELDS, MAX_TRIANGLES)),
    ("sort_keys", "i8", MAX_TRIANGLES),
    ("sorted_field", "u4", MAX_TRIANGLES),
)

#: For each byte, the positions of its set bits, and how many there are.
_SET_BITS = np.array(
    [sorted(range(8), key=lambda n: not (byte >> n) & 1) for byte in range(256)], np.uint16
)
_BIT_COUNTS = np.array([byte.bit_count() for byte in range(256)], np.uint8)


class Cluster(NamedTuple):
    """The cluster that the first stages are working on."""

    instance: Record
    draw: Record
    geometry: Record
    first_vertex: int
    vertex_count: int
    first_face: int
    face_count: int
    needs_clipping: bool


@helper
def append_set_bits(
    indices: Array1D[np.uint16], count: int, byte: int, first: int, step: int
) -> int:
    """Append `first + n * step` for each bit n that is set, and return the new count.

    This is stream compaction. It takes no branch, since the processor could not predict one.
    """
    store(indices, count, load(_SET_BITS, byte * LANES) * step + first)
    return count + signed(_BIT_COUNTS[np.uintp(byte)])
