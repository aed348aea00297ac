"""A mesh: the user's arrays, checked and laid out for the kernels."""

from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retro3d.errors import check_range
from retro3d.geometry.vector import Vector
from retro3d.gfx.color import WHITE, colors_for
from retro3d.gfx.mesh.copies import Sphere
from retro3d.gfx.mesh.light import Surfels
from retro3d.gfx.mesh.pipeline import UNBOUNDED, Geometry, Owner
from retro3d.gfx.mesh.texture import Texture
from retro3d.gfx.mesh.vertices import Attributes
from retro3d.kernels.simd import LANES
from retro3d.slips import public


@public
class Mesh:
    """Triangles. The front of a face is the side from which its corners run counter-clockwise.

    A pixel's color is the product of its face's color, its vertices' colors, the texture and the
    light. Without `normals` each face is lit as a flat one. The arrays are copied, and a face with
    a vertex that is not finite is left out of the picture.
    """

    def __init__(
        self,
        vertices: ArrayLike,
        faces: ArrayLike,
        colors: ArrayLike = WHITE,
        uvs: ArrayLike | None = None,
        texture: Texture | None = None,
        vertex_colors: ArrayLike | None = None,
        normals: ArrayLike | Literal["smooth"] | None = None,
        two_sided: bool = False,
        opacity: float = 1.0,
    ) -> None:
        points, corners = rows_of("vertices", vertices, 3), rows_of("faces", faces, 3)
        if corners.size and corners.dtype.kind not in "iu":
            raise ValueError(f"faces must be integers, not {corners.dtype}")
        if corners.size and not 0 <= corners.min() <= corners.max() < len(points):
            raise ValueError(f"a face has an index outside 0 to {len(points) - 1}")
        if not isinstance(texture, Texture | None):
            raise TypeError(f"texture must be a retro3d.Texture, not {type(texture).__name__}")
        if texture is not None and uvs is None:
            raise ValueError("a mesh with a texture needs uvs, a place in it for each vertex")
        self._triangles, self._texture, self._owner = len(corners), texture, Owner()
        self._opacity = check_range("opacity", opacity, 0, 1)
        attributes = None
        if not (texture is None and vertex_colors is None and normals is None):
            count = len(points)
            places = np.zeros((count, 2)) if uvs is None else rows_of("uvs", uvs, 2, count)
            tints = colors_for(WHITE if vertex_colors is None else vertex_colors, count)
            attributes = Attributes(columns_of(places), _padded(tints)[None, None])
        self._geometry = Geometry(
            columns_of(points),
            _padded(corners.T.astype(np.uint32)),
            _padded(colors_for(colors, len(corners))),
            _sphere_around(points),
            bool(two_sided),
            attributes,
            texture._sampler if texture else None,
        )
        self._normals = None
        if isinstance(normals, str):
            if normals != "smooth":
                raise ValueError(f"normals must be an array or 'smooth', not {normals!r}")
            self._normals = self._smooth_normals()
        elif normals is not None:
            self._normals = columns_of(rows_of("normals", normals, 3, len(points)))

    @property
    def triangles(self) -> int:
        return self._triangles

    @cached_property
    def _is_plain(self) -> bool:
        texture = self._texture
        return not (
            self._is_see_through or (texture and (texture._is_cut_out or texture._is_bilinear))
        )

    @property
    def _is_see_through(self) -> bool:
        return self._opacity < 1 or (self._texture is not None and self._texture._is_soft)

    @cached_property
    def _face_surfels(self) -> Surfels:
        """Each normal is as long as twice its face's area, measured in the mesh's own radius."""
        geometry = self._geometry
        a, b, c = (geometry.vertices[:, corner] for corner in geometry.faces)
        unit = np.float32(geometry.bounds.radius if 0 < geometry.bounds.radius < np.inf else 1)
        with np.errstate(all="ignore"):
            normals = np.cross((b - a) / unit, (c - a) / unit, axis=0)
            return Surfels(
                np.ascontiguousarray((a + b + c) / 3),
                np.ascontiguousarray(normals),
                geometry.colors,
            )

    @cached_property
    def _surfels(self) -> Surfels:
        geometry = self._geometry
        if self._normals is None or geometry.attributes is None:
            return self._face_surfels
        return Surfels(geometry.vertices, self._normals, geometry.attributes.colors[0, 0])

    def _smooth_normals(self) -> NDArray[np.float32]:
        """The sum of the normals of the faces around each vertex, large faces counting for more."""
        corners, count = self._geometry.faces.ravel(), self._geometry.vertices.shape[1]
        parts = np.nan_to_num(self._face_surfels.normals, posinf=0, neginf=0)
        return np.array(
            [np.bincount(corners, np.tile(part, 3), count) for part in parts], np.float32
        )


def rows_of(name: str, values: ArrayLike, width: int, count: int | None = None) -> NDArray:
    array = np.asarray(values)
    if array.size and array.dtype.kind not in "iuf":
        raise ValueError(f"{name} must be numbers, not {array.dtype}")
    is_table = not array.size or (array.ndim == 2 and array.shape[1] == width)
    if not is_table or count not in (None, array.size // width):
        wanted = "n" if count is None else count
        raise ValueError(f"{name} must have the shape ({wanted}, {width}), not {array.shape}")
    return array.reshape(-1, width)


def columns_of(rows: NDArray[np.generic]) -> NDArray[np.float32]:
    with np.errstate(over="ignore"):
        return _padded(rows.T.astype(np.float32))


def _padded(array: NDArray) -> NDArray:
    *shape, count = array.shape
    padded = np.zeros((*shape, -(-count // LANES) * LANES), array.dtype)
    padded[..., :count] = array
    return padded


def _sphere_around(points: NDArray[np.generic]) -> Sphere:
    if not len(points):
        return UNBOUNDED
    columns = np.array(points.T, np.float64, order="C")
    low, high = Vector(*columns.min(axis=1).tolist()), Vector(*columns.max(axis=1).tolist())
    radius = 0.501 * (high - low).length()  # a little more, for rounding
    return Sphere(low.lerp(high, 0.5), radius) if radius < 1e30 else UNBOUNDED
