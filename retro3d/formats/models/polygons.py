"""Turn the polygons of OBJ and PLY files into indexed triangles.

A corner is one polygon's use of a vertex. It may have a UV and a normal of its own.
"""

import numpy as np
from numpy.typing import NDArray

from retro3d.formats.models.resources import Resources
from retro3d.formats.numbers import Rows

#: Ear clipping slows down steeply on a large polygon that crosses itself.
MAX_CORNERS = 1024


def triangulate(
    positions: NDArray[np.floating], polygons: Rows, resources: Resources
) -> NDArray[np.intp]:
    """Return n - 2 triangles for each polygon of n corners, as indices into `polygons.values`."""
    counts = polygons.sizes - 2
    if (counts == 1).all():
        return np.arange(len(polygons.values)).reshape(-1, 3)

    # Make every polygon a fan around its first corner.
    firsts, starts = polygons.starts, counts.cumsum() - counts
    second = np.arange(counts.sum()) + (firsts - starts + 1).repeat(counts)
    triangles = np.column_stack([firsts.repeat(counts), second, second + 1])

    # A fan spills out of its polygon if one of its triangles faces away from the polygon's normal.
    a, b, c = np.ascontiguousarray(positions, float).take(polygons.values[triangles.T], axis=0)
    fan_normals = np.cross(b - a, c - a)
    normals = np.add.reduceat(fan_normals, starts)
    is_backward = np.einsum("ij,ij->i", fan_normals, normals.repeat(counts, axis=0)) < 0
    concave = np.flatnonzero(np.logical_or.reduceat(is_backward, starts))
    concave = concave[np.isfinite(normals[concave]).all(axis=1)]

    # A concave quad only needs its other diagonal.
    quads = concave[counts[concave] == 2]
    triangles[starts[quads], 2] += 1
    triangles[starts[quads] + 1, 0] += 1

    for index in concave[counts[concave] > 2]:
        first, size = firsts[index], polygons.sizes[index]
        if size > MAX_CORNERS:
            resources.warn(f"a concave face of over {MAX_CORNERS:,} corners is drawn wrongly")
            continue
        ears = _clip_ears(positions[polygons.values[first : first + size]], normals[index])
        fan = triangles[starts[index] : starts[index] + size - 2]
        fan[:] = first  # Earcut skips corners that add no area, so some triangles stay empty.
        fan[: len(ears)] += ears
    return triangles


def _clip_ears(points: NDArray[np.floating], normal: NDArray[np.floating]) -> NDArray[np.uint32]:
    """Triangulate one polygon by ear clipping, and keep its winding."""
    import mapbox_earcut  # Few models need it.

    # Earcut's triangles run counterclockwise, so view the polygon from the side where it does too.
    axis = np.abs(normal).argmax()
    x, y = (axis + 1) % 3, (axis + 2) % 3
    outline = points.take([x, y] if normal[axis] > 0 else [y, x], axis=1).astype(float)
    ring_ends = np.array([len(outline)], np.uint32)
    return mapbox_earcut.triangulate_float64(outline, ring_ends).reshape(-1, 3)


def weld(
    vertex_indices: NDArray[np.intp], *attribute_indices: NDArray[np.intp]
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Make one vertex of the triangles' corners that agree in every index.

    Return one corner for each new vertex, and the triangles as indices of the new vertices.
    """
    ids = _renumber(vertex_indices)
    for indices in attribute_indices:
        # Sorting is slow, so first see whether the corners of every vertex agree already.
        agreed = np.empty(ids.max() + 1, np.intp)
        agreed[ids] = indices
        if (agreed[ids] != indices).any():
            ids = _renumber(ids * (indices.max() + 1) + indices)
    kept = np.empty(ids.max() + 1, np.intp)
    kept[ids] = np.arange(len(ids))
    return kept, ids.reshape(-1, 3)


def _renumber(keys: NDArray[np.intp]) -> NDArray[np.intp]:
    """Replace each key with its rank among the distinct keys."""
    keys = keys - keys.min()
    if keys.max() < 4 * len(keys):  # Counting is quicker than sorting if the keys are dense.
        return (np.bincount(keys) > 0).cumsum()[keys] - 1
    return np.unique(keys, return_inverse=True)[1]
