"""The platformer's fox: a skinned glTF model with three clips. It stands on y = 0.

It is built facing -Z, as our other models are. A root node turns it to +Z, which is glTF's front.
"""

import json
import struct

import numpy as np

from retro3d import Quaternion

FUR, CREAM, DARK, SCARF = (255, 138, 48), (255, 244, 220), (70, 42, 48), (32, 176, 200)
SIDES, KEYS = 8, 17

#: This gives each joint's parent, and its position in the rest pose.
JOINTS = {
    "hips": (None, (0, 0.4, 0)),
    "head": ("hips", (0, 0.8, 0)),
    "tail": ("hips", (0, 0.42, 0.15)),
    "tail tip": ("tail", (0, 0.55, 0.5)),
    "scarf": ("hips", (0.1, 0.8, 0.15)),
    "left ear": ("head", (-0.18, 1.2, 0)),
    "right ear": ("head", (0.18, 1.2, 0)),
    "left arm": ("hips", (-0.18, 0.7, 0)),
    "right arm": ("hips", (0.18, 0.7, 0)),
    "left leg": ("hips", (-0.12, 0.38, 0)),
    "right leg": ("hips", (0.12, 0.38, 0)),
}


def tube(joints, start, end, radii, colors, width=1):
    """Yield the corners of a tube's triangles, as (position, color, joints, weights).

    It has a ring for each radius and a color between each two rings. Given two joints, its
    weight passes from the first to the second along its length, so that it bends.
    """
    along = np.subtract(end, start)
    turn = Quaternion.facing(along, up=(0, 1, 1e-3))
    indices = [list(JOINTS).index(name) for name in (joints[0], joints[-1])]
    for band, color in enumerate(colors):
        for side in range(SIDES):
            for ring, step in (0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1):
                t, angle = (band + ring) / len(colors), (side + step + 0.5) * 2 * np.pi / SIDES
                outward = turn.rotate((np.cos(angle), np.sin(angle), 0)) * (width, 1, 1)
                position = start + along * t + outward * radii[band + ring]
                weight = t if len(joints) == 2 else 0
                yield position, color, (indices[0], indices[1] * (weight > 0), 0, 0), weight


def body():
    yield from tube(["hips"], (0, 0.26, 0), (0, 0.86, 0), (0.12, 0.25, 0.22, 0.13), [FUR] * 3)
    yield from tube(["hips"], (0, 0.52, -0.14), (0, 0.52, -0.3), (0.18, 0.14, 0), [CREAM] * 2)
    skull, fur = (0.14, 0.29, 0.31, 0.25, 0), [CREAM, FUR, FUR, FUR]
    yield from tube(["head"], (0, 0.8, 0), (0, 1.34, 0), skull, fur, width=1.2)
    yield from tube(["head"], (0, 0.98, -0.2), (0, 0.96, -0.44), (0.15, 0.05), [CREAM], width=1.4)
    yield from tube(["head"], (0, 0.98, -0.4), (0, 0.98, -0.5), (0, 0.06, 0), [DARK] * 2)
    yield from tube(["hips"], (0, 0.7, 0), (0, 0.88, 0), (0.2, 0.27, 0.2), [SCARF] * 2)
    loose_end = (0.1, 0.8, 0.15), (0.36, 0.7, 0.5)
    yield from tube(["hips", "scarf"], *loose_end, (0.04, 0.09, 0), [SCARF] * 2)
    brush, fur = (0.04, 0.13, 0.19, 0.19, 0.13, 0), [FUR] * 4 + [CREAM]
    yield from tube(["tail", "tail tip"], (0, 0.38, 0.15), (0, 0.66, 0.88), brush, fur)
    for side, x in ("left", -1), ("right", 1):
        eye = (0.15 * x, 1.11, -0.24), (0.16 * x, 1.12, -0.31)
        yield from tube(["head"], *eye, (0.07, 0.065, 0), [DARK] * 2, width=0.7)
        ear = (0.17 * x, 1.16, 0), (0.32 * x, 1.62, 0)
        yield from tube(["head", f"{side} ear"], *ear, (0.12, 0.13, 0.08, 0), [FUR, FUR, DARK])
        arm = (0.16 * x, 0.72, 0), (0.38 * x, 0.38, 0)
        yield from tube([f"{side} arm"], *arm, (0.06, 0.07, 0.07, 0.08, 0), [FUR, FUR, DARK, DARK])
        leg = (0.12 * x, 0.4, 0), (0.13 * x, 0.04, 0)
        yield from tube([f"{side} leg"], *leg, (0.11, 0.08, 0.07), [FUR, DARK])
        foot = (0.13 * x, 0.075, 0.1), (0.14 * x, 0.075, -0.22)
        yield from tube([f"{side} leg"], *foot, (0, 0.08, 0.08, 0), [DARK] * 3, width=1.2)


# A clip takes a phase from 0 to 1. It returns how far the hips rise, and the degrees by which each
# joint turns about X and then about Y and Z.
def idle(phase):
    sway, lag = np.sin(2 * np.pi * phase), -np.cos(2 * np.pi * phase)
    return 0.012 * np.sin(4 * np.pi * phase), {
        "head": (4, 12 * sway, 5 * lag),
        "tail": (-10, 28 * sway, 0),
        "tail tip": (-15, 30 * lag, 0),
        "scarf": (30, 8 * lag, 0),
        "left ear": (0, 0, 25 * max(sway, 0) ** 8),
        "left arm": (5 * sway, 0, 5),
        "right arm": (-5 * sway, 0, -5),
    }


def run(phase):
    stride, bounce = np.sin(2 * np.pi * phase), np.cos(4 * np.pi * phase)
    return 0.04 - 0.04 * bounce, {
        "hips": (-14, 8 * stride, 0),
        "head": (12, -8 * stride, 0),
        "tail": (15 + 8 * bounce, 12 * stride, 0),
        "tail tip": (-15 * bounce, 15 * stride, 0),
        "scarf": (-15 + 20 * bounce, 0, 0),
        "left ear": (25 + 12 * bounce, 0, 0),
        "right ear": (25 + 12 * bounce, 0, 0),
        "left arm": (-65 * stride, 0, -10),
        "right arm": (65 * stride, 0, 10),
        "left leg": (10 + 60 * stride, 0, 0),
        "right leg": (10 - 60 * stride, 0, 0),
    }


def jump(phase):
    """Go from the leap at 0, through the top of the arc, to the fall at 1."""
    fall = -np.cos(np.pi * phase)
    return 0, {
        "hips": (-6 + 6 * fall, 0, 0),
        "head": (-12 * fall, 0, 0),
        "tail": (-35 * fall, 0, 0),
        "tail tip": (-25 * fall, 0, 0),
        "scarf": (-50 * fall, 0, 0),
        "left ear": (20 - 25 * fall, 0, 15 - 15 * fall),
        "right ear": (20 - 25 * fall, 0, -15 + 15 * fall),
        "left arm": (0, 0, -60 - 35 * fall),
        "right arm": (0, 0, 95),
        "left leg": (40 - 25 * fall, 0, -10),
        "right leg": (-30 + 20 * fall, 0, 10),
    }


def rotation(x, y, z):
    about = Quaternion.about
    turn = about((0, 0, 1), z) * about((0, 1, 0), y) * about((1, 0, 0), x)
    return turn.x, turn.y, turn.z, turn.w


def to_glb():
    blob, views, accessors = bytearray(), [], []

    def accessor(values, kind, dtype="<f4"):
        """Append an array to the file's buffer, and return its index."""
        array = np.array(values, dtype).reshape(len(values), -1)
        views.append({"buffer": 0, "byteOffset": len(blob), "byteLength": array.nbytes})
        blob.extend(array.tobytes())
        component = {"<f4": 5126, "<u2": 5123, "u1": 5121}[dtype]
        limits = {"min": array.min(0).tolist(), "max": array.max(0).tolist()}
        layout = {"componentType": component, "count": len(array), "type": kind}
        accessors.append({"bufferView": len(accessors), **layout, **limits})
        return len(accessors) - 1

    # Corners that are alike in every way share a vertex. With no normals, the shading is flat.
    corners = np.array([np.hstack(corner) for corner in body()]).round(4)
    vertices, indices = np.unique(corners, axis=0, return_inverse=True)
    positions, colors, joints, weights = np.split(vertices, [3, 6, 10], axis=1)
    attributes = {
        "POSITION": accessor(positions, "VEC3"),
        "COLOR_0": accessor((colors / 255) ** 2.2, "VEC3"),  # glTF's colors are linear.
        "JOINTS_0": accessor(joints, "VEC4", "u1"),
        "WEIGHTS_0": accessor((1, 0, 0, 0) + weights * (-1, 1, 0, 0), "VEC4"),
    }
    primitive = {"attributes": attributes, "indices": accessor(indices, "SCALAR", "<u2")}

    # A node's position is relative to its parent. An inverse bind matrix undoes the rest pose.
    nodes, inverse_binds = [], []
    for name, (parent, position) in JOINTS.items():
        offset = np.subtract(position, JOINTS[parent][1] if parent else 0)
        if parent:
            nodes[list(JOINTS).index(parent)].setdefault("children", []).append(len(nodes))
        nodes.append({"name": name, "translation": offset.tolist()})
        inverse_binds.append(np.vstack([np.eye(3, 4), (*np.negative(position), 1)]))
    skin = {"joints": [*range(len(nodes))], "inverseBindMatrices": accessor(inverse_binds, "MAT4")}

    animations, phases = [], np.linspace(0, 1, KEYS)
    for clip, seconds in (idle, 2.4), (run, 0.5), (jump, 1):
        rises, poses = zip(*map(clip, phases), strict=True)
        hips = np.outer(rises, (0, 1, 0)) + JOINTS["hips"][1]
        tracks = {(0, "translation"): accessor(hips, "VEC3")}
        for name in poses[0]:
            turns = [rotation(*pose[name]) for pose in poses]
            tracks[list(JOINTS).index(name), "rotation"] = accessor(turns, "VEC4")
        times = accessor(phases * seconds, "SCALAR")
        samplers = [{"input": times, "output": output} for output in tracks.values()]
        channels = [
            {"sampler": index, "target": {"node": node, "path": path}}
            for index, (node, path) in enumerate(tracks)
        ]
        animations.append({"name": clip.__name__, "samplers": samplers, "channels": channels})

    root = {"name": "root", "rotation": (0, 1, 0, 0), "children": [0]}
    document = {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": [len(nodes), len(nodes) + 1]}],
        "nodes": [*nodes, root, {"name": "fox", "mesh": 0, "skin": 0}],
        "meshes": [{"primitives": [primitive | {"material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {"metallicFactor": 0}}],
        "skins": [skin],
        "animations": animations,
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{"byteLength": len(blob)}],
    }
    text = json.dumps(document, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text
    chunks += struct.pack("<I4s", len(blob), b"BIN") + blob
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks
