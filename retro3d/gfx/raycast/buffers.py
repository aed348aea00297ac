"""The records that the cast pass fills and the paint pass reads."""

from typing import Annotated, NamedTuple

import numpy as np

from retro3d import limits
from retro3d.gfx.raycast.billboards import BILLBOARD, SPRITE
from retro3d.kernels.records import Records, record_type
from retro3d.kernels.signatures import Array1D, Array2D
from retro3d.kernels.simd import LANES

BAND_ROWS = 64  # a band is a group of rows that is painted while it stays in the cache
SLICE_ROWS = 4  # threads divide a frame between them in multiples of this
_MAX_COLUMNS = limits.FRAME_WIDTH + 2 * LANES  # with padding for stores that run past the end
_MAX_STRIPS = limits.FRAME_WIDTH // LANES + 2 * LANES

#: HITS holds the face that each column's ray hits. Positions are relative to the camera, since
#: float32 is too coarse for coordinates in the thousands.
HITS = record_type(
    ("face", "i4", _MAX_COLUMNS),  # NORTH, SOUTH, WEST or EAST
    ("texture", "i4", _MAX_COLUMNS),  # may include the MIRRORED flag
    ("plane", "f4", _MAX_COLUMNS),  # the face's position on the axis of its normal
    ("edge", "f4", _MAX_COLUMNS),  # its west or north end, on the other axis
)

#: A STRIP is eight adjacent screen columns, one in each SIMD lane. Row y of a column shows the
#: texel `first_texel + ((v + y * v_step) >> 16)`, where `v` is in texels, as 16.16 fixed point.
STRIP = record_type(
    ("top", "i4", LANES),  # the wall's first row
    ("bottom", "i4", LANES),  # the first row below the wall
    ("first_texel", "i4", LANES),  # the top of the texture's column, in the atlas
    ("v", "i4", LANES),
    ("v_step", "i4", LANES),
    ("max_v", "i4", LANES),
    ("light", "i4", LANES),
    ("any_top", "i4"),  # from here to any_bottom, at least one column shows wall
    ("any_bottom", "i4"),
    ("all_top", "i4"),  # from here to all_bottom, all eight do
    ("all_bottom", "i4"),
    ("run_length", "i4"),  # this many consecutive rows show at most two texels of each column
    ("padding", "i4", 3),  # makes a strip exactly five cache lines
    ("depth", "f4", LANES),  # the z-buffer: one depth for each column
    ("sky_texel", "i4", LANES),  # the top of the sky's column, in the atlas
)

#: A BAND is one thread's working memory for floors and ceilings.
BAND = record_type(
    ("top", "i4"),  # its first row
    ("depth", "f4", BAND_ROWS),
    ("color", "i4", BAND_ROWS),  # each row's solid color, or the tint of its texture
    ("span_ends", "i4", _MAX_STRIPS),  # of the `Row` that is being painted
)

#: FRAME_STATE holds the values that are the same for a whole frame, ending with the GridCamera.
FRAME_STATE = record_type(
    ("sky_step", "f8"),  # texel rows of the sky for each screen row
    ("billboard_count", "i8"),
    ("first_hit", "i8"),  # the packed hit of the leftmost ray
    ("sees_ring", "i8"),  # whether any ray reached the grid's outermost cells
    ("any_top", "i8"),  # from here to any_bottom, at least one column shows wall
    ("any_bottom", "i8"),
    ("cover_top", "i8"),  # from here to cover_bottom, walls may cover a whole strip
    ("cover_bottom", "i8"),
    ("all_top", "i8"),  # from here to all_bottom, walls cover the whole row
    ("all_bottom", "i8"),
    camera=np.dtype(("f8", 9)),  # type: ignore[arg-type]
)


class Buffers(NamedTuple):
    """Buffers holds a frame's pixels and all the working memory, since kernels can't allocate."""

    pixels: Array2D[np.uint32]
    pixel_aspect: float
    states: Annotated[Records, FRAME_STATE]  # one record
    hits: Annotated[Records, HITS]  # one record
    strips: Annotated[Records, STRIP]
    covered: Array2D[np.int32]  # every strip's `all_top` and `all_bottom`, to load eight at once
    bands: Annotated[Records, BAND]
    sprites: Annotated[Records, SPRITE]
    billboards: Annotated[Records, BILLBOARD]
    nearest_first: Array1D[np.intp]  # the billboards' indices, sorted by depth
