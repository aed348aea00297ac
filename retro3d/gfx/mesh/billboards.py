"""Pictures in 3D that always face the camera: two textured triangles each."""

import operator
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from retro3d.errors import check_range
from retro3d.geometry.camera import Camera
from retro3d.geometry.quaternion import Quaternion
from retro3d.geometry.vector import UP, Vector
from retro3d.gfx.color import WHITE, colors_for
from retro3d.gfx.draw2d.sprites import one_or_each
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.gfx.mesh.draw import Blend, Options, draw_mesh
from retro3d.gfx.mesh.mesh import Mesh, rows_of
from retro3d.gfx.mesh.texture import Texture
from retro3d.slips import public

_CORNERS = np.array([(-0.5, -0.5), (-0.5, 0.5), (0.5, 0.5), (0.5, -0.5)])  # right and down
_FACES = np.array([(0, 1, 2), (0, 2, 3)])
_INSET = 0.9995  # or rounding would show a line of the next frame


@public
def draw_billboards(
    frame: Framebuffer,
    texture: Texture,
    camera: Camera,
    positions: ArrayLike,
    heights: ArrayLike = 1.0,
    tints: ArrayLike = WHITE,
    frames: ArrayLike = 0,
    sheet: tuple[int, int] = (1, 1),
    upright: bool = False,
    blend: Blend = "opaque",
    **options: Unpack[Options],
) -> None:
    """Draw a picture centered on each of (n, 3) positions, tested against depth.

    Heights, tints and frames are one value, or one each. A `sheet` of (columns, rows) holds frames
    in reading order. An `upright` billboard turns about the vertical only, as a tree should.
    """
    if not isinstance(texture, Texture):
        raise TypeError(f"texture must be a retro3d.Texture, not {type(texture).__name__}")
    centers = rows_of("positions", positions, 3).astype(float) - camera.position
    count = len(centers)
    columns, rows = (
        int(check_range("a side of the sheet", operator.index(cells), 1, side))
        for cells, side in zip(sheet, texture.size, strict=True)
    )
    if not {np.shape(heights), np.shape(frames)} <= {(), (count,)}:
        raise ValueError(f"heights and frames must each be one number or {count} of them")

    facing = Quaternion(*camera.orientation)
    right, up = facing.right, facing.up
    if upright:
        right, up = Vector(right.x, 0.0, right.z).unit(), UP
    shape = texture.size[0] / columns / (texture.size[1] / rows)
    offsets = _CORNERS @ np.array([right * shape, up * -1.0])
    with np.errstate(invalid="ignore", over="ignore"):
        vertices = centers[:, None] + np.reshape(heights, (-1, 1, 1)) * offsets

    numbers = one_or_each("frames", frames, count).astype(np.intp)
    numbers = np.broadcast_to(numbers, count) % (columns * rows)
    cells = np.stack([numbers % columns, numbers // columns], axis=1)
    uvs = (cells[:, None] + 0.5 + _INSET * _CORNERS) / (columns, rows)
    faces = 4 * np.arange(count)[:, None, None] + _FACES
    colors = colors_for(tints, count).repeat(len(_FACES))
    mesh = Mesh(
        vertices.reshape(-1, 3),
        faces.reshape(-1, 3),
        colors,
        uvs.reshape(-1, 2),
        texture,
        two_sided=True,
    )
    draw_mesh(frame, mesh, camera, camera.position, blend=blend, **options)
