"""Read glTF's nodes, skins and animations into a Skeleton."""

import numpy as np
from numpy.typing import NDArray

from retro3d.errors import shorten
from retro3d.formats.models import skeleton
from retro3d.formats.models.gltf_file import GltfFile, Json
from retro3d.formats.models.skeleton import CHANNEL, NODE_SIZE, Clip, Nodes, Skeleton

_INTERPOLATIONS = {"STEP": skeleton.STEP, "LINEAR": skeleton.LINEAR}
_INTERPOLATIONS |= {"CUBICSPLINE": skeleton.CUBIC_SPLINE}
#: Each property's offset among a node's numbers, and its default.
_PROPERTIES = {
    "translation": (skeleton.TRANSLATION, (0, 0, 0)),
    "rotation": (skeleton.ROTATION, (0, 0, 0, 1)),
    "scale": (skeleton.SCALE, (1, 1, 1)),
}


class Hierarchy:
    """A Hierarchy lists a file's nodes under a new root, with each parent before its children."""

    def __init__(self, file: GltfFile) -> None:
        self._file, tree = file, file.tree
        tree["nodes"] = tree.get("nodes") or [{"mesh": n} for n in range(len(tree["meshes"]))]
        given = tree["nodes"]
        children = [child for node in given for child in node.get("children", ())]
        if len(set(children)) < len(children):
            raise ValueError("a node has two parents")
        scene = file.item("scenes", tree.get("scene", 0)) if tree.get("scenes") else {}
        roots = sorted(set(range(len(given))) - set(children))
        in_scene = set(scene.get("nodes") or roots)

        self.nodes: list[Json] = [{}]
        self.parents = [0]
        self.shown: list[int] = []  # the nodes in the scene that have a mesh
        self.new_indices: dict[int, int] = {}
        stack = [(index, 0, False) for index in reversed(roots)]
        while stack:
            index, parent, is_shown = stack.pop()
            node = file.item("nodes", index)
            if index in in_scene and not is_shown:  # UniGLTF gives a scene's root an unused parent.
                parent, is_shown = 0, True
            self.new_indices[index] = new_index = len(self.nodes)
            self.nodes.append(node)
            self.parents.append(parent)
            if is_shown and node.get("mesh", -1) >= 0:
                self.shown.append(new_index)
            stack += [(child, new_index, is_shown) for child in reversed(node.get("children", ()))]
        if len(self.new_indices) < len(given):
            raise ValueError("a node is its own ancestor")

        self.skins: dict[int, range] = {}  # each skin's joints
        self.morph_weights: dict[int, range] = {}  # where each node's lie among the properties

    def read_skeleton(self) -> Skeleton:
        """Read the skeleton, and fill in `skins` and `morph_weights`."""
        matrices = np.array([node.get("matrix", np.eye(4).flat) for node in self.nodes], float)
        matrices = matrices.reshape(len(self.nodes), 4, 4).transpose(0, 2, 1).copy()
        nodes = Nodes(np.array(self.parents), matrices, self._properties(), *self._joints())
        names = [str(node.get("name") or "") for node in self.nodes]
        for index in self.shown:
            mesh = self._file.item("meshes", self.nodes[index]["mesh"])
            names[index] = names[index] or str(mesh.get("name") or f"node_{index - 1}")
        return Skeleton(nodes, names, *_ClipReader(self._file, self).read_clips())

    def _properties(self) -> NDArray[np.float64]:
        columns = [
            np.array(
                [default if "matrix" in node else node.get(name, default) for node in self.nodes],
                float,
            ).reshape(len(self.nodes), len(default))
            for name, (_, default) in _PROPERTIES.items()
        ]
        columns[1] /= np.linalg.norm(columns[1], axis=1, keepdims=True).clip(1e-30)
        properties = np.hstack(columns).ravel().tolist()
        for index in self.shown:
            mesh = self._file.item("meshes", self.nodes[index]["mesh"])
            count = max((len(each.get("targets", ())) for each in mesh["primitives"]), default=0)
            weights = self.nodes[index].get("weights") or mesh.get("weights") or []
            self.morph_weights[index] = range(len(properties), len(properties) + count)
            properties += (weights[:count] + [0] * count)[:count]
        return np.array(properties, float)

    def _joints(self) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
        """Return the joints. Each node is one, for its rigid meshes, and the skins' follow."""
        nodes = list(range(len(self.nodes)))
        inverse_binds = [np.tile(np.eye(4), (len(nodes), 1, 1))]
        for index in sorted({self.nodes[node].get("skin", -1) for node in self.shown} - {-1}):
            skin = self._file.item("skins", index)
            count = len(skin["joints"])
            self.skins[index] = range(len(nodes), len(nodes) + count)
            nodes += [self.new_indices[joint] for joint in skin["joints"]]
            matrices = np.tile(np.eye(4), (count, 1, 1))
            if "inverseBindMatrices" in skin:
                columns = self._file.floats(skin["inverseBindMatrices"])[:count]
                matrices[:, :3] = columns.reshape(count, 4, 4).transpose(0, 2, 1)[:, :3]
            inverse_binds.append(matrices)
        return np.array(nodes), np.concatenate(inverse_binds)


class _ClipReader:
    """A _ClipReader gathers the keyframes of all animations in one array."""

    def __init__(self, file: GltfFile, hierarchy: Hierarchy) -> None:
        self._file, self._hierarchy = file, hierarchy
        self._keyframes, self._length = [np.zeros(0, np.float32)], 0
        self._stored: dict[tuple[int, bool], tuple[int, NDArray[np.float32]]] = {}

    def read_clips(self) -> tuple[dict[str, Clip], NDArray[np.float32]]:
        clips: dict[str, Clip] = {}
        for number, animation in enumerate(self._file.tree.get("animations", ())):
            name = str(animation.get("name") or f"animation_{number}")
            while name in clips:
                name += f"_{number}"
            try:
                clips[name] = self._read_clip(animation)
            except (ValueError, LookupError) as error:
                cause = f"is damaged ({shorten(str(error))}), and is left out"
                self._file.resources.warn(f"the animation '{shorten(name)}' {cause}")
        return clips, np.concatenate(self._keyframes)

    def _read_clip(self, animation: Json) -> Clip:
        seconds, channels = 0.0, []
        for channel in animation["channels"]:
            sampler, path = animation["samplers"][channel["sampler"]], channel["target"]["path"]
            first_time, times = self._store(sampler["input"], are_times=True)
            seconds = max(seconds, float(times[-1]))
            if not (target := self._target(channel["target"])):
                continue
            first_value, values = self._store(sampler["output"], are_times=False)
            interpolation = _INTERPOLATIONS[sampler.get("interpolation", "LINEAR")]
            rows_per_key = 3 if interpolation == skeleton.CUBIC_SPLINE else 1
            if len(values) != len(times) * rows_per_key * len(target):
                raise ValueError("its times and values differ in number")
            keys = len(times), first_time, first_value
            channels.append((target.start, len(target), *keys, interpolation, path == "rotation"))
        return Clip(seconds, np.array(channels, CHANNEL))

    def _target(self, target: Json) -> range | None:
        """Return which of the nodes' properties a channel sets, if any."""
        if "node" not in target:
            self._file.resources.warn("its animations of materials and cameras are left out")
            return None
        node = self._hierarchy.new_indices[target["node"]]
        if target["path"] == "weights":
            return self._hierarchy.morph_weights.get(node)
        if "matrix" in self._hierarchy.nodes[node]:
            raise ValueError("it moves a node that has a fixed matrix")
        offset, default = _PROPERTIES[target["path"]]
        start = node * NODE_SIZE + offset
        return range(start, start + len(default))

    def _store(self, accessor: int, are_times: bool) -> tuple[int, NDArray[np.float32]]:
        """Add an accessor to the keyframes if it is new, and return its offset and its numbers."""
        if (accessor, are_times) not in self._stored:
            numbers = self._file.floats(accessor).ravel()
            if not np.isfinite(numbers).all() or (are_times and (numbers[1:] < numbers[:-1]).any()):
                raise ValueError("a keyframe is out of order, or not a finite number")
            self._stored[accessor, are_times] = self._length, numbers
            self._keyframes.append(numbers)
            self._length += len(numbers)
        return self._stored[accessor, are_times]
