"""A model as plain arrays, independent of its file format."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retro3d import limits
from retro3d.formats.image import Picture
from retro3d.formats.models.skeleton import Binding

DEFAULT_COLOR = 0xD0D0D0


@dataclass(frozen=True, eq=False)
class ModelMaterial:
    color: int = DEFAULT_COLOR
    opacity: float = 1.0
    texture: Picture | None = None
    is_two_sided: bool = True  # Only glTF has a winding order that can be trusted.
    clamp: tuple[bool, bool] = (False, False)  # for u and v


class Part(NamedTuple):
    """A Part holds the triangles of one material. Each optional array has one row per vertex."""

    material: ModelMaterial
    vertices: NDArray[np.floating]
    faces: NDArray[np.integer]
    normals: NDArray[np.floating] | None = None
    uvs: NDArray[np.floating] | None = None  # v = 0 is the texture's top row
    colors: NDArray[np.uint32] | None = None
    opacities: NDArray[np.floating] | None = None
    bindings: tuple[Binding, ...] = ()  # If there are any, they cover all vertices and faces.


def check_size(triangles: int, vertices: int = 0) -> None:
    if triangles > limits.MODEL_TRIANGLES or vertices > 3 * limits.MODEL_TRIANGLES:
        raise UnsupportedError(f"is larger than the limit of {limits.MODEL_TRIANGLES:,} triangles")


class UnsupportedError(Exception):
    """The file may be valid, but it can't be shown. The message follows the file's name."""


def pack_rgb(levels: ArrayLike) -> NDArray[np.uint32]:
    """Pack rows of red, green and blue from 0 to 1 as 0xRRGGBB."""
    channels = np.nan_to_num(np.asarray(levels, float)[..., :3]).clip(0, 1)
    return (channels * 255).round().astype(np.uint32) @ np.array([65536, 256, 1], np.uint32)


def normalize_ints(values: NDArray[Any]) -> NDArray[np.floating]:
    """Divide integers by the maximum of their dtype, and return floats unchanged."""
    return values / np.iinfo(values.dtype).max if values.dtype.kind in "iu" else values


def validate(part: Part) -> Part:
    """Return the part without any unusable normals, or raise ValueError if it is inconsistent."""
    count = len(part.vertices)
    if part.vertices.shape[1:] != (3,) or part.faces.shape[1:] != (3,):
        raise ValueError("a vertex or a face has too few numbers")
    if part.faces.dtype.kind not in "iu" or not 0 <= part.faces.min() <= part.faces.max() < count:
        raise ValueError("a face names a vertex that is not there")
    if not (np.abs(part.vertices) < 1e18).all():
        raise ValueError("a vertex is not a finite number")
    for rows, shape in (part.normals, (count, 3)), (part.uvs, (count, 2)), (part.colors, (count,)):
        if rows is not None and rows.shape != shape:
            raise ValueError("its lists of vertices differ in length")
    if part.normals is None:
        return part
    # Exporters write zeros or NaN when they have no normals, which would leave the faces unlit.
    normals = np.nan_to_num(part.normals, posinf=0, neginf=0)
    return part._replace(normals=normals if normals.any(axis=1).mean() > 0.9 else None)


def bounding_box(parts: Sequence[Part]) -> NDArray[np.float64]:
    """Return the min and max corners of the parts' axis-aligned bounding box."""
    columns = [np.ascontiguousarray(part.vertices.T) for part in parts]
    ends = [end([end(each, axis=1) for each in columns], axis=0) for end in (np.min, np.max)]
    return np.array(ends, float)


def merge_parts(parts: list[Part]) -> list[Part]:
    """Merge the parts that share a material and vertex attributes, to save draw calls."""
    groups: dict[tuple[Any, ...], list[Part]] = {}
    for part in parts:
        groups.setdefault((part.material, *(rows is None for rows in part[3:-1])), []).append(part)
    return [_concatenate(group) if len(group) > 1 else group[0] for group in groups.values()]


def _concatenate(parts: list[Part]) -> Part:
    starts = np.cumsum([0, *(len(part.vertices) for part in parts[:-1])])
    faces = np.concatenate([part.faces + start for part, start in zip(parts, starts, strict=True)])
    material, vertices, _, *extras, bindings = zip(*parts, strict=True)
    joined: list[Any] = [None if rows[0] is None else np.concatenate(rows) for rows in extras]
    part = Part(material[0], np.concatenate(vertices), faces, *joined)
    return part._replace(bindings=tuple(chain.from_iterable(bindings)))
