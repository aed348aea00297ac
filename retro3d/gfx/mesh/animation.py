"""Turn a model's parts and skeleton into the meshes of any pose."""

import math
from collections.abc import Callable, Iterable, Sequence
from difflib import get_close_matches
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from retro3d.errors import check_range, shorten
from retro3d.formats.models.parts import Part
from retro3d.formats.models.skeleton import CHANNEL, Skeleton
from retro3d.geometry.vector import ORIGIN
from retro3d.gfx.mesh.clusters import GEOMETRY, Geometry
from retro3d.gfx.mesh.commands import FLOAT32, MESH, Packed
from retro3d.gfx.mesh.keyframes import Moment, pose_joints
from retro3d.gfx.mesh.mesh import Mesh
from retro3d.gfx.mesh.skinning import Deformed, deform, make_skin
from retro3d.kernels.binding import Unchecked

AT_REST = Moment(np.zeros(0, CHANNEL), 0.0)
_MAX_SKIN_SETS = 64  # Each set of hidden parts has meshes of its own, and this many are kept.
_NO_BOUNDS = np.array([[math.inf] * 3, [-math.inf] * 3])
_pose_joints, _deform = Unchecked(pose_joints), Unchecked(deform)


def is_blended(mesh: Mesh) -> bool:
    """Return whether a mesh must be drawn after the opaque ones, which it is blended over."""
    return mesh._is_translucent or mesh._opacity < 1


class _PosedMesh(Mesh):
    """This is a mesh in one pose. It works out only on demand what drawing does not need."""

    _rest: Mesh
    _deformed: Deformed

    @cached_property
    def _geometry(self) -> Geometry:  # type: ignore[override]
        vertices, normals, *_ = self._deformed
        return self._rest._geometry._replace(vertices=vertices, normals=normals)

    @cached_property
    def _vertices(self) -> NDArray[np.float64]:  # type: ignore[override]
        # A vertex that no face uses is not posed, so it takes the position of one that is.
        vertices = np.full_like(self._rest._vertices, self._deformed.vertices[:, 0])
        vertices[self._sources] = self._deformed.vertices.T
        return vertices


class _SkinnedMesh:
    """A _SkinnedMesh makes the poses of one material's faces."""

    def __init__(self, part: Part, rest: Mesh) -> None:
        self.rest = rest
        self._skin, self._clusters = make_skin(part.bindings, rest._geometry, rest._sources)
        _, *self._material = MESH.unpack(rest._packed)
        self._attributes = vars(rest) | {"_rest": rest, "_origin": ORIGIN}
        del self._attributes["_geometry"], self._attributes["_vertices"]

    def pose(self, properties: NDArray[Any], matrices: NDArray[Any], bounds: NDArray[Any]) -> Mesh:
        geometry = self.rest._geometry
        deformed = Deformed(
            np.empty(geometry.vertices.shape, FLOAT32),
            np.empty(geometry.normals.shape, FLOAT32),
            np.zeros(self._clusters.boxes.shape, FLOAT32),
            np.empty(1, GEOMETRY),
        )
        address = _deform.call(self._skin, properties, matrices, deformed, bounds)
        packed = Packed(MESH.pack(address, *self._material), deformed, self)
        mesh = _PosedMesh.__new__(_PosedMesh)
        vars(mesh).update(self._attributes, _deformed=deformed, _packed=packed)
        return mesh


class Rig:
    """A Rig holds what all the poses of one model share."""

    def __init__(self, parts: Sequence[Part], make_mesh: Callable[[Part], Mesh]) -> None:
        self.parts, self._make_mesh = parts, make_mesh
        self.skeleton = parts[0].bindings[0].skeleton
        self._skin_sets: dict[frozenset[str], list[_SkinnedMesh]] = {}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_skin_sets": {}}  # They hold addresses, which a copy can't use.

    def moment(self, clip: str | None, seconds: float, loop: bool) -> Moment:
        """Check a clip's name and a time, and wrap the time if it loops."""
        seconds = check_range("seconds", seconds, -1e18, 1e18)
        if clip is None:
            return AT_REST
        if clip not in self.skeleton.clips:
            raise unknown_name("clip", clip, self.skeleton.clips)
        length, channels = self.skeleton.clips[clip]
        # A clip's length is a float32, so the end as somebody types it may lie a little past it.
        wraps = loop and length > 0 and not 0 <= seconds <= length * (1 + 1e-6)
        return Moment(channels, seconds % length if wraps else seconds)

    def pose(
        self, first: Moment, second: Moment, weight: float, hidden: frozenset[str]
    ) -> tuple[list[Mesh], NDArray[np.float64]]:
        """Return the meshes and the bounds for a blend of two moments."""
        skinned = self._skin_sets.get(hidden)
        if skinned is None:
            if len(self._skin_sets) == _MAX_SKIN_SETS:
                del self._skin_sets[next(iter(self._skin_sets))]
            skinned = self._skin_sets[hidden] = self._skinned_meshes(hidden)
        nodes, _, _, keyframes = self.skeleton
        properties = np.empty((2, len(nodes.properties)))
        world = np.empty((len(nodes.parents), 3, 4))
        matrices = np.empty((len(nodes.joint_nodes), 3, 4), FLOAT32)
        _pose_joints.call(nodes, keyframes, first, second, weight, properties, world, matrices)
        bounds = _NO_BOUNDS.copy()
        meshes = [each.pose(properties[0], matrices, bounds) for each in skinned]
        return meshes, bounds if bounds[0, 0] < math.inf else np.zeros((2, 3))

    def _skinned_meshes(self, hidden: frozenset[str]) -> list[_SkinnedMesh]:
        for name in hidden.difference(filter(None, self.skeleton.names)):
            raise unknown_name("hide", name, part_names(self.parts))
        is_shown, skinned = _shown_nodes(self.skeleton, hidden), []
        for part in self.parts:
            counts = [binding.face_count for binding in part.bindings]
            kept = np.repeat([is_shown[binding.node] for binding in part.bindings], counts)
            if kept.any():
                rest = self._make_mesh(part._replace(faces=part.faces[kept]))
                skinned.append(_SkinnedMesh(part, rest))
        return sorted(skinned, key=lambda each: is_blended(each.rest))


def clip_lengths(parts: Sequence[Part]) -> dict[str, float]:
    clips = parts[0].bindings[0].skeleton.clips if parts[0].bindings else {}
    return {name: clip.seconds for name, clip in clips.items()}


def part_names(parts: Sequence[Part], hidden: frozenset[str] = frozenset()) -> list[str]:
    """Return the names of the nodes that have faces, without those that are hidden."""
    if not parts[0].bindings:
        return []
    skeleton = parts[0].bindings[0].skeleton
    is_shown = _shown_nodes(skeleton, hidden)
    nodes = sorted({binding.node for part in parts for binding in part.bindings})
    return list(dict.fromkeys(skeleton.names[node] for node in nodes if is_shown[node]))


def _shown_nodes(skeleton: Skeleton, hidden: frozenset[str]) -> list[bool]:
    """Return whether each node is shown. Hiding one hides its children too."""
    is_shown = [True]
    for name, parent in zip(skeleton.names[1:], skeleton.nodes.parents[1:], strict=True):
        is_shown.append(is_shown[parent] and name not in hidden)
    return is_shown


def unknown_name(argument: str, name: object, known: Iterable[str]) -> ValueError:
    """Return an error that lists the names that a model has, the most alike first."""
    nearest = get_close_matches(str(name), list(known), n=8, cutoff=0)
    names = ", ".join(repr(shorten(each)) for each in nearest)
    advice = f"the nearest are {names}" if nearest else "it has none"
    return ValueError(f"{argument} names {shorten(repr(name))}, which the model lacks; {advice}")
