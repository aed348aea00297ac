"""The broad phase for an interval of any length: a bounding volume hierarchy (BVH) that moves.

Each node is a circle that flies straight, and grows or shrinks so as to hold all of its aircraft.
A circle fits a lane of traffic badly, so a node also has a slab that its aircraft never leave.
One test rules out a whole crowd or lane, however long the interval. That costs more to build than
the grid, and pays where the grid would do the same work over and over.

Settled aircraft drop out of the tree, so that a slow one is not tested against all the traffic that
has come and gone. But one that crashes may hit another in the same instant. So a search that finds
a collision marks the nodes within reach as at risk, and only aircraft in those test the crashed.
"""

from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.kernels.jit import helper, kernel
from retro3d.kernels.records import Record, Records, record_type
from retro3d.kernels.signatures import Array1D, Array2D
from retro3d.scenes.radar import collisions, kdtree
from retro3d.scenes.radar.collisions import BOX_SIDE, DIAMETER, NOBODY, Proxies, World
from retro3d.scenes.radar.kdtree import MARGIN, ROOT, push_children
from retro3d.scenes.radar.motion import INSTANT, Interval, position, time_in_slab
from retro3d.scenes.radar.towers import shelter

_NODE = record_type(
    start=float,  # when any of its aircraft is airborne
    end=float,
    exposed=float,  # when the first of them is exposed
    x=float,  # the circle at `start`
    y=float,
    radius=float,
    vx=float,  # how the circle changes in a second
    vy=float,
    growth=float,
    normal_x=float,  # the direction across the slab
    normal_y=float,
    midline=float,  # where the slab lies in that direction
    half_width=float,
    unsettled_end=float,  # `end`, counting only the aircraft that are not settled
    at_risk=bool,  # whether an aircraft that crashes may hit one of these
    min_proxy=np.intp,  # the range of its proxies' indices
    max_proxy=np.intp,
)
_RELATIVE_ERROR = 1e-14  # of a time or a distance
_TIME_WEIGHT = 4  # Above 2, short flights far apart in time are split by time before position.
_Columns = dict[str, NDArray[np.float64]]  # Each array has a row of aircraft for each node.


class Bvh(NamedTuple):
    proxies: Proxies
    nodes: Annotated[Records, _NODE]
    leaves: Array2D[np.intp]  # a row of proxies' indices for each leaf
    leaf_of: Array1D[np.intp]  # for each proxy, a leaf that holds it
    stack: Array1D[np.intp]


def build_bvh(world: World, proxies: Proxies) -> Bvh:
    """Build the tree from the top down, a whole level at a time."""
    tracks = world.tracks[proxies["track"]]
    columns = {name: tracks[name].copy() for name in ("x", "y", "vx", "vy", "takeoff")}
    columns |= {name: proxies[name].copy() for name in ("start", "end", "exposed")}
    columns["speed"] = np.hypot(tracks["vx"], tracks["vy"])
    for time in "start", "end":
        columns[f"{time}_x"], columns[f"{time}_y"] = _positions(columns, columns[time])
    rows, levels = kdtree.root_row(len(proxies))
    nodes = np.zeros(2**levels, _NODE)
    for level in range(levels):
        level_nodes = nodes[len(rows) : 2 * len(rows)]
        level_nodes["min_proxy"], level_nodes["max_proxy"] = rows.min(axis=1), rows.max(axis=1)
        aircraft = {name: column[rows] for name, column in columns.items()}
        _fit_slabs(level_nodes, aircraft)
        axes = _fit_circles(level_nodes, aircraft)
        if level < levels - 1:
            # The extra axis keeps aircraft with the same track in the order of their indices.
            rows = kdtree.split_rows(rows, [*axes, rows * np.float64(1e-12)])
    nodes["unsettled_end"] = nodes["end"]
    leaf_of = np.empty(len(proxies), np.intp)
    leaf_of[rows] = np.arange(len(rows), len(nodes))[:, None]
    return Bvh(proxies, nodes, rows, leaf_of, np.zeros(kdtree.STACK_SIZE, np.intp))


def _positions(aircraft: _Columns, times: NDArray[np.float64]) -> list[NDArray[np.float64]]:
    flown = times - aircraft["takeoff"]
    return [aircraft["x"] + aircraft["vx"] * flown, aircraft["y"] + aircraft["vy"] * flown]


def _fit_slabs(nodes: Records, aircraft: _Columns) -> None:
    """Lay each node's slab along the principal axis of its tracks' ends."""
    x = np.hstack([aircraft["start_x"], aircraft["end_x"]])
    y = np.hstack([aircraft["start_y"], aircraft["end_y"]])
    dx, dy = x - x.mean(axis=1, keepdims=True), y - y.mean(axis=1, keepdims=True)
    angle = np.arctan2(2 * (dx * dy).sum(axis=1), (dx * dx - dy * dy).sum(axis=1)) / 2
    nodes["normal_x"], nodes["normal_y"] = normal_x, normal_y = -np.sin(angle), np.cos(angle)
    offsets = x * normal_x[:, None] + y * normal_y[:, None]
    low, high = offsets.min(axis=1), offsets.max(axis=1)
    nodes["midline"], nodes["half_width"] = (low + high) / 2, (high - low) / 2 + MARGIN


def _fit_circles(nodes: Records, aircraft: _Columns) -> list[NDArray[np.float64]]:
    """Fit each node's circle, and return the axes along which the node might be split.

    A circle that holds straight tracks at its start and at its end holds them in between.
    """
    start, end = aircraft["start"].min(axis=1), aircraft["end"].max(axis=1)
    nodes["start"], nodes["end"], nodes["exposed"] = start, end, aircraft["exposed"].min(axis=1)
    axes, circles = [], []
    for time in start, end:
        x, y = _positions(aircraft, time[:, None])
        center_x, center_y = kdtree.midrange(x), kdtree.midrange(y)
        radius = np.sqrt(((x - center_x) ** 2 + (y - center_y) ** 2).max(axis=1))
        circles.append(np.array([center_x.ravel(), center_y.ravel(), radius]))
        axes += [x, y]
    max_speed = aircraft["speed"].max(axis=1)
    nodes["x"], nodes["y"], nodes["radius"] = circles[0]
    nodes["radius"] += MARGIN + _RELATIVE_ERROR * end * max_speed
    seconds = np.where(end > start, end - start, np.inf)
    nodes["vx"], nodes["vy"], nodes["growth"] = (circles[1] - circles[0]) / seconds
    return axes + [_TIME_WEIGHT * max_speed[:, None] * aircraft[time] for time in ("start", "end")]


@helper
def impact_bound(world: World, proxy: Record, node: Record, limit: float) -> float:
    """Return a lower bound on when a proxy hits any in a node, or infinity if not by `limit`."""
    # Begin with the time in which both are airborne and one is exposed.
    start = max(proxy.start, node.start, min(proxy.exposed, node.exposed))
    end = min(proxy.end, node.end, limit)
    if start > end:
        return np.inf
    track = world.tracks[proxy.track]
    # Narrow it to when the track is near the slab, and then to when it is near the circle.
    start, end = _clip_to_slab(world, track, node, start, end)
    if start <= end:
        start, end = _clip_to_circle(world, track, node, start, end)
    # While all in the node are sheltered, a collision needs this aircraft to be exposed.
    if start <= end and start < node.exposed:
        sheltered, changes = shelter(track, world.towers, start, end)
        if sheltered:
            start = min(changes, node.exposed)
    return start if start <= end else np.inf


@helper
def _clip_to_slab(world: World, track: Record, node: Record, start: float, end: float) -> Interval:
    x, y = position(track, start)
    offset = x * node.normal_x + y * node.normal_y - node.midline
    velocity = track.vx * node.normal_x + track.vy * node.normal_y
    box_width = BOX_SIDE * (abs(node.normal_x) + abs(node.normal_y))
    reach = (box_width if world.square_hitboxes else DIAMETER) + node.half_width
    enters, leaves = time_in_slab(offset, velocity, reach + _position_error(track, end))
    return max(start, start + enters), min(end, start + leaves)


@helper
def _clip_to_circle(
    world: World, track: Record, node: Record, start: float, end: float
) -> Interval:
    x, y = _offset_from_center(track, node, start)
    vx, vy = track.vx - node.vx, track.vy - node.vy
    growth = max(node.growth * (start - node.start), node.growth * (end - node.start))
    max_radius = node.radius + growth + _position_error(track, end)
    enters, leaves = collisions.time_in_contact(world, x, y, vx, vy, max_radius)
    return max(start, start + enters), min(end, start + leaves)


@helper
def _offset_from_center(track: Record, node: Record, time: float) -> tuple[float, float]:
    x, y = position(track, time)
    age = time - node.start
    return x - (node.x + node.vx * age), y - (node.y + node.vy * age)


@helper
def _position_error(track: Record, time: float) -> float:
    """Return how far the rounding of a time that large can move an aircraft."""
    return float(_RELATIVE_ERROR * time * (abs(track.vx) + abs(track.vy)))


def crash_by_bvh(world: World, proxies: Proxies, interval: Interval, budget: float) -> int:
    """Set the time of each crash, and return the count of nodes seen. Give up beyond `budget`."""
    # Those likely to be settled early come first, which takes them out of the later searches.
    is_sheltered = proxies["exposed"] > proxies["start"]
    order = np.argsort(np.where(is_sheltered, proxies["exposed"], proxies["end"]), kind="stable")
    return _find_crashes(world, build_bvh(world, proxies), order, interval, float(budget))


@kernel
def _find_crashes(
    world: World, bvh: Bvh, order: Array1D[np.intp], interval: Interval, budget: float
) -> int:
    work = 0
    for n in order:
        unknown = collisions.settle(world, bvh.proxies, n)
        while unknown != NOBODY and work <= budget:
            work += _search(world, bvh, unknown, interval)
            unknown = collisions.settle(world, bvh.proxies, unknown)
        if work > budget:
            break
    return work


@helper
def _search(world: World, bvh: Bvh, n: int, interval: Interval) -> int:
    """Find a proxy's earliest impact and its partner. Return the count of nodes visited."""
    proxy = bvh.proxies[n]
    proxy.impact, proxy.partner = interval[1], NOBODY
    at_risk = _is_at_risk(bvh, n)
    work = 0
    bvh.stack[0], depth = ROOT, 1
    while depth:
        depth -= 1
        work += 1
        index = bvh.stack[depth]
        node = bvh.nodes[index]
        # Look just past the best impact so far, to mark the nodes that are hit in that instant.
        limit = min(proxy.impact + 2 * INSTANT, node.end if at_risk else node.unsettled_end)
        bound = impact_bound(world, proxy, node, limit)
        if bound < proxy.impact:
            if index < len(bvh.leaves):
                left_first = _left_is_nearer(world, bvh, proxy, index)
                depth = push_children(bvh.stack, depth, index, left_first)
                continue
            for other in bvh.leaves[index - len(bvh.leaves)]:
                collisions.check_pair(world, bvh.proxies, n, other, interval[0])
            _drop_settled(world, bvh, index, n)
        if bound < np.inf and proxy.partner != NOBODY:
            node.at_risk = True
    return work


@helper
def _is_at_risk(bvh: Bvh, n: int) -> bool:
    """Return whether a proxy's leaf, or any node above it, is marked as at risk."""
    index = bvh.leaf_of[n]
    while index >= ROOT and not bvh.nodes[index].at_risk:
        index //= 2
    return bool(index >= ROOT)


@helper
def _left_is_nearer(world: World, bvh: Bvh, proxy: Record, index: int) -> bool:
    """Return whether to visit a node's left child first. An early hit rules out more nodes."""
    left, right = bvh.nodes[2 * index], bvh.nodes[2 * index + 1]
    left_time = impact_bound(world, proxy, left, proxy.impact)
    right_time = impact_bound(world, proxy, right, proxy.impact)
    if left_time != right_time:
        return left_time < right_time
    track, time = world.tracks[proxy.track], min(left_time, proxy.end)
    left_x, left_y = _offset_from_center(track, left, time)
    right_x, right_y = _offset_from_center(track, right, time)
    return left_x * left_x + left_y * left_y <= right_x * right_x + right_y * right_y


@helper
def _drop_settled(world: World, bvh: Bvh, index: int, searcher: int) -> None:
    """Refit the end times of a leaf, and of the nodes above it, to the aircraft that remain."""
    end = unsettled_end = -np.inf
    for n in bvh.leaves[index - len(bvh.leaves)]:
        proxy = bvh.proxies[n]
        crash = world.tracks[proxy.track].crash
        if proxy.partner == NOBODY and crash == np.inf and n != searcher:
            continue  # It hits nobody, so nobody hits it.
        gone = min(proxy.end, crash + INSTANT)
        end = max(end, gone)
        # An aircraft that crashed before the interval made no search, and so marked no node.
        if crash == np.inf or proxy.partner == NOBODY:
            unsettled_end = max(unsettled_end, gone)
    while index >= ROOT:
        node, sibling = bvh.nodes[index], bvh.nodes[index ^ 1]
        if end >= node.end and unsettled_end >= node.unsettled_end:
            break
        node.end, node.unsettled_end = end, unsettled_end
        end, unsettled_end = max(end, sibling.end), max(unsettled_end, sibling.unsettled_end)
        index //= 2
