"""The memory in which one thread's stages hand their results on.

Most arrays hold one field of many things, so that a stage can load or store eight at once.
"""

from typing import NamedTuple

import numpy as np

from retro3d.gfx.mesh.clusters import CLUSTER_FACES, CLUSTER_VERTICES
from retro3d.gfx.mesh.commands import MAX_POINT_LIGHTS
from retro3d.kernels.jit import helper, signed
from retro3d.kernels.records import Record, record_type
from retro3d.kernels.signatures import Array1D
from retro3d.kernels.simd import LANES, Lanes, floats, load, store

SORTED_CLUSTERS = 64  # The faces of this many alpha-blended clusters are sorted together.
MAX_POLYGON = 8  # Each of five clipping planes may add a corner to a triangle.
_MAX_VERTICES = SORTED_CLUSTERS * (CLUSTER_VERTICES + CLUSTER_FACES * MAX_POLYGON)
_MAX_TRIANGLES = SORTED_CLUSTERS * CLUSTER_FACES * (MAX_POLYGON - 2) + 5 * LANES
#: Pieces are drawn once this many are queued, or planes are in use, so that they stay in the cache.
QUEUED_PIECES, QUEUED_PLANES = 128, 32
SMALL_HEIGHT = 16  # the most rows of a triangle that is scanned together with others
LONG_PIECE = 2 * LANES
_PIECES = QUEUED_PIECES + (SMALL_HEIGHT + 2) * LANES
_FRAGMENTS = _PIECES * LONG_PIECE
ALL_LANES = -1

#: The rows of `triangles`. Corners b and c follow corner a.
VERTEX_A, COLOR_A, FACE_COLOR, MATERIAL, TRIANGLE_FIELDS = 0, 3, 6, 7, 8
#: The lanes of a value that holds all the varyings. Each is in 16-bit fixed point: a color has
#: eight bits of fraction, and a texture coordinate sixteen, so that it repeats by overflowing.
#: GRAY is a copy of GREEN that shares a processor's register with U and V.
BLUE, GREEN, RED, ALPHA, U, V, GRAY = range(7)
FIXED_ONE = 65536.0

WORKSPACE = record_type(
    # What `setup` finds for each triangle: a lane for each varying's plane, and some numbers.
    *((name, "f4", QUEUED_PLANES * LANES) for name in ("at_anchor", "ddx", "ddy")),
    *(
        (name, "f4", QUEUED_PLANES)
        for name in ("inv_depth_ddx", "perspective", "max_stepped_depth")
    ),
    *((name, "f4", QUEUED_PLANES) for name in ("sideways", "lengthways")),
    ("flat_color", "u4", QUEUED_PLANES),
    # The eight triangles that are being scanned.
    ("outlines", "f4", (12, LANES)),
    *((name, "u4", LANES) for name in ("first_rows", "heights", "piece_lengths", "covered_rows")),
    # Pieces of spans. `dx` and `dy` go from the anchor to the first pixel, times its depth.
    *((name, "u4", _PIECES) for name in ("piece_pixel", "piece_length", "piece_triangle")),
    *((name, "f4", _PIECES) for name in ("span_inv_depth", "piece_offset", "piece_last_depth")),
    *((name, "f4", _PIECES) for name in ("piece_dx", "piece_dy")),
    ("queued", "u2", _PIECES),  # the pieces that are not empty, in the order to draw them
    # The pieces that pass the depth test, and their fragments.
    *((name, "u4", _PIECES) for name in ("shown", "mip_level")),
    ("coverage", "u4", _FRAGMENTS // LANES),  # for each block, a bit for each fragment that passed
    ("fragment_colors", "u4", _FRAGMENTS),
    ("fragment_texels", "u4", (_FRAGMENTS // 4, 4)),
    *((name, "u2", _FRAGMENTS) for name in ("fragment_us", "fragment_vs")),
    # One cluster.
    ("clip_space", "f4", (3, CLUSTER_VERTICES)),
    ("normals", "f4", (3, CLUSTER_VERTICES)),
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
    *((name, "?") for name in ("is_gray", "needs_correcting")),
    ("padding", "u4", 3),
    ("screen", "f4", (_MAX_VERTICES, 4)),
    ("uvs", "f4", (_MAX_VERTICES, 2)),
    ("triangles", "u4", (TRIANGLE_FIELDS, _MAX_TRIANGLES)),
    ("sort_keys", "i8", _MAX_TRIANGLES),
    ("sorted_field", "u4", _MAX_TRIANGLES),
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


class Point(NamedTuple):
    x: Lanes
    y: Lanes


class Plane(NamedTuple):
    """A value at a triangle's anchor, and its change from one column and one row to the next."""

    at_anchor: Lanes
    ddx: Lanes
    ddy: Lanes


class Outline(NamedTuple):
    """A triangle's edges. The long one runs from top to bottom, and the others meet at `middle`."""

    top: Point
    middle: Point
    long_slope: Lanes  # in columns per row
    upper_slope: Lanes
    lower_slope: Lanes
    anchor: Point
    inv_depth: Plane


@helper
def store_outlines(work: Record, outlines: Outline) -> None:
    top, middle, long, upper, lower, anchor, (inv_depth, ddx, ddy) = outlines
    fields = (
        top.x,
        top.y,
        middle.x,
        middle.y,
        long,
        upper,
        lower,
        anchor.x,
        anchor.y,
        inv_depth,
        ddx,
        ddy,
    )
    for n in range(len(fields)):
        store(work.outlines[n], 0, fields[n])


@helper
def _field(work: Record, field: int, n: int) -> Lanes:
    return load(work.outlines[field], 0) if n == ALL_LANES else floats(work.outlines[field, n])


@helper
def load_outlines(work: Record, n: int) -> Outline:
    """Return the nth stored outline in every lane, or for ALL_LANES each in its own."""
    top, middle = (
        Point(_field(work, 0, n), _field(work, 1, n)),
        Point(_field(work, 2, n), _field(work, 3, n)),
    )
    long, upper, lower = _field(work, 4, n), _field(work, 5, n), _field(work, 6, n)
    anchor = Point(_field(work, 7, n), _field(work, 8, n))
    inv_depth = Plane(_field(work, 9, n), _field(work, 10, n), _field(work, 11, n))
    return Outline(top, middle, long, upper, lower, anchor, inv_depth)


@helper
def append_set_bits(
    indices: Array1D[np.uint16], count: int, byte: int, first: int, step: int
) -> int:
    """Append `first + n * step` for each bit n that is set, and return the new count.

    This is stream compaction. It takes no branch, since the processor could not predict one.
    """
    store(indices, count, load(_SET_BITS, byte * LANES) * step + first)
    return count + signed(_BIT_COUNTS[np.uintp(byte)])
