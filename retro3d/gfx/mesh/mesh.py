"""A mesh: the user's arrays, checked and laid out for the kernels."""

import math
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retro3d.argument_errors import public
from retro3d.errors import check_range
from retro3d.geometry.vector import ORIGIN, Vector
from retro3d.geometry.vector_helpers import dot, vector_of
from retro3d.gfx.color import WHITE, Color, parse_color, parse_colors
from retro3d.gfx.mesh import primitives
from retro3d.gfx.mesh.clusters import (
    MAX_FACES,
    Geometry,
    bound_clusters,
    padded,
    split_into_clusters,
)
from retro3d.gfx.mesh.commands import MESH, ORIENTED, Packed
from retro3d.gfx.mesh.texture import Texture
from retro3d.gfx.mesh.workspace import FIXED_ONE
from retro3d.kernels.jit import kernel
from retro3d.kernels.pointers import Pinned, address_of
from retro3d.kernels.signatures import Array1D, Array2D

_MAX_COORDINATE = 1e18  # Beyond this, float32 would overflow in a product.

_FAR = 2.0**15  # Past this, float32 is coarser than 1/256 of a unit.


@public
class Mesh:
    """A Mesh is a set of triangles. A face's front is where its corners run counter-clockwise.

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
        vertex_opacity: ArrayLike | None = None,
    ) -> None:
        points, corners = _copied("vertices", vertices), rows_of("faces", faces, 3)
        if corners.size and corners.dtype.kind not in "iu":
            raise ValueError(f"faces must be integers, not {corners.dtype}")
        if corners.size and not 0 <= corners.min() <= corners.max() < len(points):
            raise ValueError(f"a face has an index outside 0 to {len(points) - 1}")
        if len(corners) > MAX_FACES:
            raise ValueError(f"faces must be at most {MAX_FACES:,}")
        if not isinstance(texture, Texture | None):
            raise TypeError(f"texture must be a retro3d.Texture, not {type(texture).__name__}")
        if texture is not None and uvs is None:
            raise ValueError("a mesh with a texture needs uvs: texture coordinates for each vertex")
        self._texture, self._opacity = texture, check_range("opacity", opacity, 0, 1)
        self._is_translucent = texture is not None and texture._is_translucent
        self._faces = np.array(corners, np.uint32, order="C")
        self._face_order, self._sources, new_faces = split_into_clusters(points, self._faces)

        # Lay out what moving the vertices does not change.
        face_colors = np.zeros(new_faces.shape[1], np.uint32)
        face_colors[: len(corners)] = parse_colors(colors, len(corners))[self._face_order]
        geometry = Geometry(np.zeros((3, 0), np.float32), new_faces, face_colors, bool(two_sided))
        if any(each is not None for each in (texture, vertex_colors, vertex_opacity)):
            tints = parse_colors(WHITE if vertex_colors is None else vertex_colors, len(points))
            tints |= _alphas(vertex_opacity, len(points)) << 24
            self._is_translucent |= bool(tints.min(initial=0xFF000000) < 0xFF000000)
            geometry = geometry._replace(vertex_colors=tints[self._sources])
        if uvs is not None:
            coordinates = rows_of("uvs", uvs, 2, len(points)).take(self._sources, axis=0)
            with np.errstate(over="ignore"):
                geometry = geometry._replace(uvs=coordinates.astype(np.float32) * FIXED_ONE)
        self._geometry, self._vertices = geometry, points
        self.normals = normals

    @classmethod
    def box(
        cls,
        size: float | Vector = 1.0,
        color: Color = WHITE,
        texture: Texture | None = None,
        tile: float | None = None,
    ) -> Self:
        """Make a box around the origin. A texture fills each side, or repeats every `tile`."""
        return cls._of(primitives.box(size, tile), color, texture)

    @classmethod
    def sphere(
        cls,
        radius: float = 0.5,
        color: Color = WHITE,
        texture: Texture | None = None,
        segments: int = 24,
    ) -> Self:
        """Make a sphere around the origin. A texture wraps it as a world map does a globe."""
        return cls._of(primitives.sphere(radius, segments), color, texture)

    @classmethod
    def plane(
        cls,
        size: float | tuple[float, float] = 1.0,
        color: Color = WHITE,
        texture: Texture | None = None,
        tile: float | None = None,
        segments: int = 1,
    ) -> Self:
        """Make a floor around the origin, facing up, with `segments` squares along each side."""
        return cls._of(primitives.plane(size, tile, segments), color, texture)

    @classmethod
    def _of(cls, surface: primitives.Surface, color: Color, texture: Texture | None) -> Self:
        vertices, faces, normals, uvs = surface
        return cls(vertices, faces, parse_color(color), uvs, texture, normals=normals)

    @property
    def triangles(self) -> int:
        return len(self._faces)

    @property
    def faces(self) -> NDArray[np.uint32]:
        """Return the (m, 3) indices of each face's vertices, read-only."""
        return _read_only(self._faces)

    @property
    def vertices(self) -> NDArray[np.float64]:
        """Return the (n, 3) vertices, read-only. Assign as many new ones to reshape the mesh.

        Normals that the mesh worked out for itself follow. Those that were given stay as they are.
        """
        return _read_only(self._vertices)

    @vertices.setter
    def vertices(self, vertices: ArrayLike) -> None:
        self._move(_copied("vertices", vertices, len(self._vertices)))

    @property
    def normals(self) -> NDArray[np.float64] | None:
        """Return the (n, 3) unit normals, read-only, or None if each face is lit as a flat one.

        Assign as many new ones, "smooth" or None.
        """
        if not self._geometry.has_vertex_normals:
            return None
        normals = np.zeros_like(self._vertices)
        normals[self._sources] = self._geometry.normals.T[: len(self._sources)]
        return _read_only(np.nan_to_num(normals))

    @normals.setter
    def normals(self, normals: ArrayLike | Literal["smooth"] | None) -> None:
        geometry = self._geometry._replace(has_vertex_normals=normals is not None)
        if isinstance(normals, str) and normals != "smooth":
            raise ValueError(f"normals must be an array or 'smooth', not {normals!r}")
        if not isinstance(normals, str | None):
            given = _copied("normals", normals, len(self._vertices))
            geometry = geometry._replace(normals=_columns(given, self._sources, None))
        if normals is not None and not len(geometry.vertex_colors):
            # The light at a vertex is multiplied into its color, so it needs one: opaque white.
            white = np.full(len(self._sources), 0xFFFFFFFF, np.uint32)
            geometry = geometry._replace(vertex_colors=white)
        self._geometry, self._derives_normals = geometry, isinstance(normals, str | None)
        self._move(self._vertices)

    def _move(self, vertices: Array2D[np.float64]) -> None:
        """Lay out new vertices in new arrays, since draws that are pending need the old ones."""
        self._vertices, self._origin = vertices, Vector(*_origin_for(vertices))
        geometry = self._geometry._replace(vertices=_columns(vertices, self._sources, self._origin))
        if self._derives_normals:
            is_smooth = geometry.has_vertex_normals
            normals = np.zeros((len(vertices if is_smooth else self._faces), 3))
            _add_normals(vertices, self._faces, is_smooth, normals)
            order = self._sources if is_smooth else self._face_order
            geometry = geometry._replace(normals=_columns(normals, order, None))
        self._geometry = geometry
        self._pack()

    def _pack(self) -> None:
        texels = self._texture._texels if self._texture else None
        options = self._origin, texels, self._opacity, self._is_translucent
        self._packed = pack_mesh(self._geometry, *options)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_packed": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._pack()


def pack_mesh(
    geometry: Geometry,
    origin: Vector = ORIGIN,
    texels: Pinned | None = None,
    opacity: float = 1.0,
    is_translucent: bool = False,
    facing: int = ORIENTED,
) -> Packed:
    """Return a mesh's part of a DRAW."""
    clusters = bound_clusters(geometry, origin)
    addresses = address_of(clusters.header), texels.address if texels else 0
    return Packed(
        MESH.pack(*addresses, opacity, is_translucent, facing), geometry, clusters, texels
    )


def rows_of(name: str, values: ArrayLike, width: int, count: int | None = None) -> NDArray[Any]:
    """Check that an argument is a table of numbers, and return it as an array."""
    array = np.asarray(values)
    if array.size and array.dtype.kind not in "iuf":
        raise ValueError(f"{name} must be numbers, not {array.dtype}")
    is_table = not array.size or (array.ndim == 2 and array.shape[1] == width)
    if not is_table or count not in (None, array.size // width):
        wanted = "n" if count is None else count
        raise ValueError(f"{name} must have the shape ({wanted}, {width}), not {array.shape}")
    return array.reshape(-1, width)


def _read_only(array: NDArray[Any]) -> NDArray[Any]:
    view = array.view()
    view.flags.writeable = False
    return view


def _copied(name: str, vectors: ArrayLike, count: int | None = None) -> Array2D[np.float64]:
    return np.array(rows_of(name, vectors, 3, count), np.float64, order="C")


def _alphas(opacities: ArrayLike | None, count: int) -> NDArray[np.uint32]:
    fractions = np.asarray(1.0 if opacities is None else opacities, float)
    if fractions.shape not in ((), (count,)) or not ((fractions >= 0) & (fractions <= 1)).all():
        raise ValueError(f"vertex_opacity must be one number or {count}, from 0 to 1")
    return np.rint(255 * fractions).astype(np.uint32)


def _columns(
    vectors: Array2D[np.float64], order: Array1D[np.uint32], origin: Vector | None
) -> Array2D[np.float32]:
    """Return some vectors as rows of x, y and z: measured from an origin, or else normalized."""
    columns = np.zeros((3, padded(len(order))), np.float32)
    _write_columns(vectors, order, origin or ORIGIN, origin is None, columns)
    return columns


@kernel
def _write_columns(
    vectors: Array2D[np.float64],
    order: Array1D[np.uint32],
    origin: Vector,
    normalizes: bool,
    columns: Array2D[np.float32],
) -> None:
    for n in range(len(order)):
        x, y, z = vector_of(vectors[order[n]])
        vector = Vector(x - origin.x, y - origin.y, z - origin.z)
        squared_length = dot(vector, vector)
        if normalizes:
            factor = 1 / np.sqrt(squared_length)
        else:  # NaN keeps a bad vertex out of its cluster's box, and its faces out of the picture.
            factor = 1.0 if squared_length < _MAX_COORDINATE**2 else math.nan
        for axis in range(3):
            columns[axis, n] = vector[axis] * factor


@kernel
def _origin_for(vertices: Array2D[np.float64]) -> tuple[float, float, float]:
    """Return a point to measure from, near enough for float32 to keep the mesh's shape.

    It is zero unless the mesh is far out for its size, so that meshes that meet round alike.
    """
    first, size = Vector(math.nan, 0.0, 0.0), 0.0
    for n in range(len(vertices)):
        x, y, z = vector_of(vertices[n])
        if math.isfinite(x + y + z):
            first = first if math.isfinite(first.x) else Vector(x, y, z)
            size = max(size, abs(x - first.x), abs(y - first.y), abs(z - first.z))
    distance = max(abs(first.x), abs(first.y), abs(first.z))
    is_far = distance > 1024 * size or distance > max(4 * size, _FAR)
    return (first.x, first.y, first.z) if is_far else (0.0, 0.0, 0.0)


@kernel
def _add_normals(
    vertices: Array2D[np.float64],
    faces: Array2D[np.uint32],
    to_vertices: bool,
    normals: Array2D[np.float64],
) -> None:
    """Add each face's normal to its own row, or to its vertices'. Large faces count for more."""
    for face in range(len(faces)):
        ax, ay, az = vector_of(vertices[faces[face, 0]])
        bx, by, bz = vector_of(vertices[faces[face, 1]])
        cx, cy, cz = vector_of(vertices[faces[face, 2]])
        x = (by - ay) * (cz - az) - (bz - az) * (cy - ay)
        y = (bz - az) * (cx - ax) - (bx - ax) * (cz - az)
        z = (bx - ax) * (cy - ay) - (by - ay) * (cx - ax)
        if math.isfinite(x + y + z):
            for corner in range(3 if to_vertices else 1):
                normal = normals[np.uintp(faces[face, corner] if to_vertices else face)]
                normal[0] += x
                normal[1] += y
                normal[2] += z
