"""What the kernels hand on to each other."""

from typing import Annotated, NamedTuple

import numpy as np

from retro3d import limits
from retro3d.gfx.raycast.billboards import BILLBOARD, SPRITE
from retro3d.kernels.records import Records, record_type
from retro3d.kernels.signatures import Array1D, Array2D
from retro3d.kernels.simd import LANES

BAND_ROWS = 64
SLICE_ROWS = 4  # threads share a frame in these
ONE_TEXEL = 1 << 16
_MAX_STRIPS = limits.FRAME_WIDTH // LANES + 2 * LANES


#: For each column, the face that its ray hits. Places are measured from the eye, since float32 is
#: too coarse for coordinates in the thousands.
HITS = record_type(
    *(
        (name, kind, limits.FRAME_WIDTH + 2 * LANES)
        for name, kind in (
            ("face", "i4"),  # NORTH, SOUTH, WEST or EAST
            ("texture", "i4"),  # and whether it is MIRRORED
            ("plane", "f4"),  # where it stands, on the axis that it faces along
            ("edge", "f4"),  # where its west or north end is, on the other axis
        )
    )
)

#: Eight columns of the picture, side by side. Row y of a column shows the texel
#: `first_texel + (v + y * v_step)`, where places down a texture are 16.16 fixed point.
STRIP = record_type(
    ("top", "i4", LANES),  # the wall's first row
    ("bottom", "i4", LANES),  # the first row below it
    ("first_texel", "i4", LANES),
    ("v", "i4", LANES),
    ("v_step", "i4", LANES),
    ("last_v", "i4", LANES),
    ("light", "i4", LANES),
    ("some_top", "i4"),  # from here to some_bottom, some column shows wall
    ("some_bottom", "i4"),
    ("all_top", "i4"),  # from here to all_bottom, all eight do
    ("all_bottom", "i4"),
    ("run", "i4"),  # so many rows together show no more than two texels of each column
    ("unused", "i4", 3),  # with which a strip is five whole cache lines
    ("depth", "f4", LANES),
    ("sky_texel", "i4", LANES),  # the top of the sky's column
)

#: Rows that are painted together: the depth of the floor or ceiling in each, and its color or tint.
#: The rest is room for the `Row` at hand.
BAND = record_type(
    ("top", "i4"),
    ("depth", "f4", BAND_ROWS),
    ("color", "i4", BAND_ROWS),
    *((name, "i4", _MAX_STRIPS) for name in ("ends", "by_strip")),
)

#: What holds for a whole frame: the fields of its `Eye`, how many sprites are given, and how many
#: billboards show.
SHOT = record_type(
    ("eye", "f8", 9),
    ("sky_step", "f8"),  # the sky's rows for each of the frame's
    *((name, "i8") for name in ("sprites", "billboards")),
    ("first_hit", "i8"),  # that of the leftmost ray
    *((name, "i8") for name in ("some_top", "some_bottom")),  # outside, no row shows a wall
    *((name, "i8") for name in ("walls_top", "walls_bottom")),  # between, walls fill each row
    *((name, "i8") for name in ("bare_until", "bare_from")),  # outside, they fill no strip
)


class Canvas(NamedTuple):
    """A frame, and the memory in which it is worked out."""

    pixels: Array2D[np.uint32]
    pixel_aspect: float
    shots: Annotated[Records, SHOT]  # one
    hits: Annotated[Records, HITS]  # one
    strips: Annotated[Records, STRIP]
    covered: Array2D[np.int32]  # each strip's `all_top`, and then each one's `all_bottom`
    bands: Annotated[Records, BAND]
    sprites: Annotated[Records, SPRITE]
    billboards: Annotated[Records, BILLBOARD]
    nearest_first: Array1D[np.intp]  # the billboards' numbers
