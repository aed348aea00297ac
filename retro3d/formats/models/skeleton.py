"""What moves a model, as plain arrays: its nodes, joints and animation clips."""

from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.kernels.records import Records, record_type

STEP, LINEAR, CUBIC_SPLINE = range(3)
#: Where a node's properties lie among its NODE_SIZE numbers. A rotation is x, y, z and w.
TRANSLATION, ROTATION, SCALE, NODE_SIZE = 0, 3, 7, 10

#: A channel holds the keyframes of one property.
CHANNEL = record_type(
    target=np.int64,  # the property's offset in `Nodes.properties`
    width=np.int64,  # how many numbers the property has
    key_count=np.int64,
    first_time=np.int64,  # an offset in `Skeleton.keyframes`
    first_value=np.int64,  # likewise
    interpolation=np.int64,
    is_rotation=np.bool_,
)


class Nodes(NamedTuple):
    """This is a tree of transforms. Node 0 is its root, and a parent comes before its children.

    A joint is a node with an inverse bind matrix, which takes vertices into that node's space.
    """

    parents: Annotated[NDArray[np.int64], 1]
    matrices: Annotated[
        NDArray[np.float64], 3
    ]  # (nodes, 4, 4): a fixed transform, applied after the properties
    properties: Annotated[
        NDArray[np.float64], 1
    ]  # at rest: NODE_SIZE for each node, and then all morph weights
    joint_nodes: Annotated[NDArray[np.int64], 1]
    inverse_binds: Annotated[NDArray[np.float64], 3]  # (joints, 4, 4)


class Clip(NamedTuple):
    seconds: float
    channels: Annotated[Records, CHANNEL]


class Skeleton(NamedTuple):
    """A Skeleton holds all that the parts of one model share."""

    nodes: Nodes
    names: list[str]  # of the nodes
    clips: dict[str, Clip]
    keyframes: NDArray[np.float32]  # the times and the values of all channels


class Binding(NamedTuple):
    """A Binding ties a run of a part's vertices and faces to a skeleton."""

    skeleton: Skeleton
    node: int
    face_count: int
    vertices: NDArray[np.float32]  # (n, 3), before any joint has moved them
    normals: NDArray[np.floating] | None
    joints: NDArray[np.integer]  # (n, influences)
    weights: NDArray[np.floating]  # (n, influences); each row adds up to 1
    morphs: NDArray[np.float32]  # (targets, n, 6): what each adds to a vertex and its normal
    first_weight: int  # the offset of the morph targets' weights in `Nodes.properties`
    is_mirrored: bool = False  # whether the rest pose mirrors it, so that its faces were reversed


def rest_matrices(nodes: Nodes) -> NDArray[np.float64]:
    """Return each joint's (4, 4) matrix in the rest pose."""
    count = len(nodes.parents)
    rows = nodes.properties[: count * NODE_SIZE].reshape(count, NODE_SIZE)
    translations, rotations, scales = np.split(rows, [ROTATION, SCALE], axis=1)

    # Rotate each axis v by the quaternion (q, w), as v + 2 q x (q x v + w v).
    q, w, axes = rotations[:, None, :3], rotations[:, None, 3:], np.eye(3)
    axes = axes + 2 * np.cross(q, np.cross(q, axes) + w * axes)
    local = np.tile(np.eye(4), (count, 1, 1))
    local[:, :3, :3] = axes.transpose(0, 2, 1) * scales[:, None]
    local[:, :3, 3] = translations

    world = nodes.matrices @ local
    for node in range(1, count):
        world[node] = world[nodes.parents[node]] @ world[node]
    return world[nodes.joint_nodes] @ nodes.inverse_binds
