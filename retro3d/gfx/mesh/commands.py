"""The format of a frame's list of draws, which Python writes and kernels read.

Calling a kernel costs more than drawing a small mesh, so a draw call only appends a few bytes to
the list. Each entry is a DRAW followed by its POSEs. The bytes are copies, so an argument that is
changed afterwards does not alter the picture.
"""

from collections.abc import Callable
from functools import lru_cache
from struct import Struct
from typing import Any, Self, TypeVar

import numpy as np

from retro3d.kernels.records import record_type

Result = TypeVar("Result")
#: How a fragment's color is combined with the frame's. All of them test depth.
OPAQUE, ADD, MULTIPLY, ALPHA_BLEND = range(4)
#: What turns an instance: its own orientation, or the camera's for a billboard.
ORIENTED, FACING_CAMERA, UPRIGHT = range(3)

# Each Struct packs the fields of the dtypes below that bear its name.
MESH = Struct("qqf?Bxx")
CAMERA = Struct("10d")
LIGHT = Struct("9fhhq")
FOG = Struct("Iff")
OPTIONS = Struct("fB??xxxxx")
CALL = Struct("ii")
CALL_AND_POSE = Struct("ii10dII")

DRAW = record_type(
    # MESH
    ("geometry", "i8"),  # the address of a GEOMETRY
    ("texture", "i8"),  # the address of a TEXTURE, or 0
    ("mesh_opacity", "f4"),
    ("is_translucent", "?"),  # whether the texture or the vertices let some of the frame through
    ("facing", "u1"),
    # CAMERA
    ("camera_position", "f8", 3),
    ("camera_orientation", "f8", 4),
    ("half_width", "f8"),  # of the view, at depth 1
    ("near", "f8"),
    ("shear", "f8"),
    # LIGHT
    ("ambient", "f4", 3),
    ("sun_direction", "f4", 3),
    ("sun_color", "f4", 3),
    ("is_lit", "i2"),
    ("point_light_count", "i2"),
    ("point_lights", "i8"),  # the address of some POINT_LIGHTs
    # FOG
    ("fog_color", "u4"),
    ("fog_start", "f4"),
    ("fog_density", "f4"),  # the fraction of fog that each unit of depth adds
    # OPTIONS
    ("opacity", "f4"),
    ("blend", "u1"),
    ("snaps", "?"),
    ("is_affine", "?"),
    ("padding", "u4"),
    # CALL
    ("pose_count", "i4"),
    ("call", "i4"),  # a number that the parts of one model share
)
POSE = record_type(
    ("position", "f8", 3),
    ("orientation", "f8", 4),
    ("scale", "f8", 3),
    ("tint", "u4"),
    ("sheet_frame", "u4"),
)
POINT_LIGHT = record_type(("position", "f8", 3), ("color", "f4", 3), ("radius", "f4"))
MAX_POINT_LIGHTS = 16
DRAW_BYTES, POSE_BYTES = DRAW.itemsize, POSE.itemsize
FLOAT32, UINT32 = np.dtype(np.float32), np.dtype(np.uint32)


class Packed(bytes):
    """Bytes that hold addresses, and keep alive the arrays at those addresses."""

    _owners: tuple[Any, ...]

    def __new__(cls, content: bytes, *owners: Any) -> Self:
        packed = super().__new__(cls, content)
        packed._owners = owners
        return packed

    def __reduce__(self) -> Any:
        raise TypeError("addresses mean nothing in a copy")


def by_value(pack: Callable[..., Result]) -> Callable[..., Result]:
    """Remember what a function packed, unless an argument can change, as a list can."""
    remembering = lru_cache(maxsize=64)(pack)

    def call(*values: Any) -> Result:
        try:
            return remembering(*values)
        except TypeError:  # If it is not about hashing, it is raised again.
            return pack(*values)

    return call
