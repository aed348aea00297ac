"""Write small glTF files from arrays."""

import base64
import json
from pathlib import Path

import numpy as np

TRIANGLE = np.array([(0, 0, 0), (1, 0, 0), (0, 2, 0)], "f4")
_COMPONENTS = {"i1": 5120, "u1": 5121, "i2": 5122, "u2": 5123, "u4": 5125, "f4": 5126}
_TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}


class Gltf:
    def __init__(self):
        self.data, self.views, self.accessors = b"", [], []

    def view(self, array, **fields):
        where = {"buffer": 0, "byteOffset": len(self.data), "byteLength": array.nbytes}
        self.views.append(where | fields)
        self.data += array.tobytes()
        return len(self.views) - 1

    def add(self, rows, dtype="f4", **fields):
        array = np.array(rows, dtype).reshape(len(rows), -1)
        accessor = {"bufferView": self.view(array), "componentType": _COMPONENTS[dtype]}
        accessor |= {"count": len(array), "type": _TYPES[array.shape[1]]}
        self.accessors.append(accessor | fields)
        return len(self.accessors) - 1

    def mesh(self, points=TRIANGLE, attributes=None, **fields):
        attributes = {"POSITION": self.add(points)} | (attributes or {})
        return {"primitives": [{"attributes": attributes} | fields]}

    def clip(self, name, *channels):
        """Each channel is a node, a path, times, values and an interpolation."""
        samplers = [
            {"input": self.add(times), "output": self.add(values), "interpolation": how}
            for _, _, times, values, how in channels
        ]
        targets = [
            {"sampler": n, "target": {"node": node, "path": path}}
            for n, (node, path, *_) in enumerate(channels)
        ]
        return {"name": name, "samplers": samplers, "channels": targets}

    def save(self, *meshes, path="a.gltf", **tree):
        buffers = [{"uri": "data:;base64," + base64.b64encode(self.data).decode()}]
        arrays = {"buffers": buffers, "bufferViews": self.views, "accessors": self.accessors}
        Path(path).write_text(
            json.dumps({"asset": {"version": "2.0"}, "meshes": meshes} | arrays | tree)
        )
        return path


def about_z(degrees):
    return [0, 0, np.sin(np.radians(degrees) / 2), np.cos(np.radians(degrees) / 2)]


def puppet(path="a.gltf", seconds=1.0):
    """An arm that bends and swells, with a flat-shaded sword in its hand."""
    file = Gltf()
    points = [(x, y, 0) for y in range(3) for x in (-0.3, 0.3)]
    attributes = {
        "NORMAL": file.add([(0, 0, 1)] * 6),
        "JOINTS_0": file.add([(0, 1, 0, 0)] * 6, "u1"),
        "WEIGHTS_0": file.add([(1 - y / 2, y / 2, 0, 0) for _, y, _ in points]),
    }
    swell = [{"POSITION": file.add(np.array(points) * (1, 0, 0))}]
    arm = file.mesh(points, attributes, mode=5, targets=swell)
    nodes = [
        {"name": "Shoulder", "children": [1]},
        {"name": "Elbow", "translation": [0, 1, 0], "children": [2]},
        {"name": "Sword", "translation": [0, 1, 0], "scale": [0.5, 0.5, 0.5], "mesh": 1},
        {"name": "Arm", "mesh": 0, "skin": 0},
    ]
    inverse_binds = np.tile(np.eye(4), (2, 1, 1))
    inverse_binds[1, 3, 1] = -1
    skins = [{"joints": [0, 1], "inverseBindMatrices": file.add(inverse_binds)}]
    times, still = [0, seconds / 2, seconds], [0] * 4
    clips = [
        file.clip(
            "Wave",
            (1, "rotation", times, [about_z(0), about_z(90), about_z(0)], "LINEAR"),
            (3, "weights", times, [0, 1, 0], "STEP"),
        ),
        file.clip(
            "Lean",
            (
                0,
                "rotation",
                [0, 2],
                [still, about_z(0), still, still, about_z(-60), still],
                "CUBICSPLINE",
            ),
        ),
    ]
    return file.save(arm, file.mesh(), path=path, nodes=nodes, skins=skins, animations=clips)
