"""Pose a skeleton: sample its clips' keyframes, blend them, and find each joint's matrix."""

import math
from typing import Annotated, Any, NamedTuple

import numpy as np

from retro3d.formats.models.skeleton import (
    CHANNEL,
    CUBIC_SPLINE,
    NODE_SIZE,
    ROTATION,
    SCALE,
    STEP,
    TRANSLATION,
    Nodes,
)
from retro3d.gfx.mesh.transform import axes_of
from retro3d.kernels.jit import helper, kernel, subroutine
from retro3d.kernels.records import Record, Records
from retro3d.kernels.signatures import Array1D, Array2D, Array3D

_MAX_SLERP_COSINE = 0.9995  # Between rotations that are closer, a straight line is as good.


class Moment(NamedTuple):
    """A Moment is a time in a clip."""

    channels: Annotated[Records, CHANNEL]
    seconds: float


@helper
def _normalize(quaternion: Array1D[np.float64]) -> None:
    x, y, z, w = quaternion[0], quaternion[1], quaternion[2], quaternion[3]
    length = math.sqrt(x * x + y * y + z * z + w * w)
    for n in range(4):
        quaternion[n] /= max(length, 1e-30)


@helper
def _interpolate(
    value: Array1D[np.float64], other: Array1D[np.floating], t: float, is_rotation: bool
) -> None:
    """Move a value toward another. A rotation takes the shorter arc at a steady speed (slerp)."""
    own_weight, other_weight = 1 - t, t
    if is_rotation:
        cosine = 0.0
        for n in range(4):
            cosine += value[n] * other[n]
        if abs(cosine) < _MAX_SLERP_COSINE:
            angle = math.acos(abs(cosine))
            own_weight = math.sin(own_weight * angle)
            other_weight = math.sin(other_weight * angle)
        other_weight = math.copysign(other_weight, cosine)
    for n in range(len(value)):
        value[n] = own_weight * value[n] + other_weight * other[n]
    if is_rotation:
        _normalize(value)


@helper
def _key_before(times: Array1D[np.float32], seconds: float) -> int:
    """Return the last key at or before a time, or else the first, by binary search."""
    low, high = 0, len(times)
    while high - low > 1:
        middle = (low + high) // 2
        if times[middle] <= np.float32(seconds):
            low = middle
        else:
            high = middle
    return low


@helper
def _sample_channel(
    channel: Record, keyframes: Array1D[np.float32], seconds: float, value: Array1D[np.float64]
) -> None:
    # Find the keys on either side, and how far along the time is between them.
    times = keyframes[channel.first_time : channel.first_time + channel.key_count]
    key = _key_before(times, seconds)
    next_key = min(key + 1, len(times) - 1)
    interval = np.float64(times[next_key]) - times[key]
    t = max((seconds - times[key]) / interval, 0.0) if interval > 0 else 0.0

    values, width = keyframes[channel.first_value :], len(value)
    if channel.interpolation == CUBIC_SPLINE:
        # This is a Hermite spline. Each key holds an in-tangent, a value and an out-tangent.
        before, after = values[3 * width * key :], values[3 * width * next_key :]
        for n in range(width):
            start, end = before[width + n], after[width + n]
            bend = (1 - t) * before[2 * width + n] - t * after[n]
            value[n] = start + (end - start) * t * t * (3 - 2 * t) + bend * interval * t * (1 - t)
        if channel.is_rotation:
            _normalize(value)
    else:
        for n in range(width):
            value[n] = values[width * key + n]
        t = 0.0 if channel.interpolation == STEP else t
        _interpolate(value, values[width * next_key :], t, channel.is_rotation)


@subroutine
def _sample(
    rest: Array1D[np.float64],
    keyframes: Array1D[np.float32],
    moment: Moment,
    properties: Array1D[np.float64],
) -> None:
    """Write the nodes' properties at a moment. Those that the clip leaves alone are at rest."""
    for n in range(len(rest)):
        properties[n] = rest[n]
    for n in range(len(moment.channels)):
        channel = moment.channels[n]
        value = properties[channel.target : channel.target + channel.width]
        _sample_channel(channel, keyframes, moment.seconds, value)


@helper
def _blend(
    properties: Array1D[np.float64], others: Array1D[np.float64], weight: float, node_count: int
) -> None:
    start = 0
    while start < len(properties):
        is_rotation = start < node_count * NODE_SIZE and start % NODE_SIZE == ROTATION
        stop = start + (4 if is_rotation else 1)
        _interpolate(properties[start:stop], others[start:stop], weight, is_rotation)
        start = stop


@helper
def _multiply(a: Array2D[np.float64], b: Array2D[np.float64], out: Array2D[np.floating]) -> None:
    """Multiply two affine matrices, of which only the top three rows count. `out` may be `b`."""
    for column in range(4):
        x, y, z = b[0, column], b[1, column], b[2, column]
        for row in range(3):
            shift = a[row, 3] if column == 3 else 0.0
            out[row, column] = a[row, 0] * x + a[row, 1] * y + a[row, 2] * z + shift


@kernel
def pose_joints(
    nodes: Nodes,
    keyframes: Array1D[np.float32],
    first: Moment,
    second: Moment,
    weight: float,
    properties: Array2D[np.float64],
    world: Array3D[np.float64],
    joint_matrices: Array3D[np.float32],
) -> None:
    """Write `joint_matrices`, and the nodes' properties to the first of two rows."""
    _sample(nodes.properties, keyframes, first, properties[0])
    if weight > 0:
        _sample(nodes.properties, keyframes, second, properties[1])
        _blend(properties[0], properties[1], weight, len(world))

    # Compose each node's scale, rotation and translation, and then its parent's transform.
    for node in range(len(world)):
        own, matrix = properties[0][node * NODE_SIZE :], world[node]
        quaternion: Any = own[ROTATION + 3], own[ROTATION], own[ROTATION + 1], own[ROTATION + 2]
        axes = axes_of(quaternion)
        for row in range(3):
            for column in range(3):
                matrix[row, column] = axes[column][row] * own[SCALE + column]
            matrix[row, 3] = own[TRANSLATION + row]
        _multiply(nodes.matrices[node], matrix, matrix)
        if node > 0:
            _multiply(world[nodes.parents[node]], matrix, matrix)

    for joint in range(len(joint_matrices)):
        node = nodes.joint_nodes[joint]
        _multiply(world[node], nodes.inverse_binds[joint], joint_matrices[joint])
