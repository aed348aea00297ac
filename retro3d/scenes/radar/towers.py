"""Find when an aircraft is sheltered, that is, in a tower's area. Otherwise it is exposed."""

from typing import Annotated, NamedTuple

import numpy as np

from retro3d.kernels.jit import helper
from retro3d.kernels.records import Record, Records, record_type
from retro3d.kernels.signatures import Array1D
from retro3d.scenes.radar import kdtree
from retro3d.scenes.radar.kdtree import ROOT, push_children
from retro3d.scenes.radar.motion import INSTANT, Interval, time_in_circle

_CIRCLE = record_type(x=float, y=float, radius=float)


class TowerTree(NamedTuple):
    """A TowerTree is a k-d tree of the towers' areas, with a bounding circle at each node."""

    bounds: Annotated[Records, _CIRCLE]
    areas: Annotated[Records, _CIRCLE]  # `leaf_size` of them for each leaf in turn
    leaf_size: int
    stack: Array1D[np.intp]
    visits: Array1D[np.int64]  # Its one item counts the nodes visited so far.


def build_tower_tree(towers: Records) -> TowerTree:
    areas = np.unique(towers).astype(_CIRCLE)
    rows, levels = kdtree.root_row(len(areas))
    bounds = np.zeros(2**levels, _CIRCLE)
    for level in range(levels if len(areas) else 0):
        x, y, radius = areas["x"][rows], areas["y"][rows], areas["radius"][rows]
        center_x, center_y = kdtree.midrange(x), kdtree.midrange(y)
        nodes = bounds[len(rows) : 2 * len(rows)]
        nodes["x"], nodes["y"] = center_x.ravel(), center_y.ravel()
        nodes["radius"] = (np.hypot(x - center_x, y - center_y) + radius).max(1) + kdtree.MARGIN
        if level < levels - 1:
            rows = kdtree.split_rows(rows, [x, y, radius])
    stack = np.zeros(kdtree.STACK_SIZE, np.intp)
    return TowerTree(bounds, areas[rows.ravel()], rows.shape[1], stack, np.zeros(1, np.int64))


@helper
def shelter(track: Record, towers: TowerTree, time: float, horizon: float) -> tuple[bool, float]:
    """Return whether an aircraft is sheltered at `time`, and until when that holds.

    Areas that touch form a chain, which is followed until it ends or passes the time `horizon`.
    """
    if time < track.shelter_changes:
        return track.sheltered, track.shelter_changes
    start = end = time - track.takeoff
    while True:
        new_end, next_entry = _extend_shelter(track, towers, start, end, horizon)
        if new_end == start:
            return False, track.takeoff + (next_entry - INSTANT)
        if new_end == end or track.takeoff + new_end > horizon:
            return True, track.takeoff + new_end
        end = new_end


@helper
def _extend_shelter(
    track: Record, towers: TowerTree, start: float, end: float, horizon: float
) -> tuple[float, float]:
    """Walk the tree once, and extend a shelter that lasts from `start` to `end` after take-off.

    Return its new end and, in case there is no shelter, when the track next enters an area.
    """
    next_entry = np.inf
    first_leaf = len(towers.bounds) // 2
    towers.stack[0], depth = ROOT, 1
    while depth:
        depth -= 1
        node = towers.stack[depth]
        towers.visits[0] += 1
        # Skip a node that can neither extend the shelter nor be the next to be entered.
        if node != ROOT:
            enters, leaves = _time_inside(track, towers.bounds[node])
            is_too_late = enters > end + INSTANT and (end > start or enters >= next_entry)
            if is_too_late or leaves <= end:
                continue
        # Visit children in the order of flight, so that one walk can follow a whole chain.
        if node < first_leaf:
            left, right = towers.bounds[2 * node], towers.bounds[2 * node + 1]
            left_is_nearer = (right.x - left.x) * track.vx + (right.y - left.y) * track.vy > 0
            depth = push_children(towers.stack, depth, node, left_is_nearer)
            continue
        first_area = (node - first_leaf) * towers.leaf_size
        for n in range(first_area, first_area + towers.leaf_size):
            enters, leaves = _time_inside(track, towers.areas[n])
            if enters > end + INSTANT:
                next_entry = min(next_entry, enters)
            else:
                end = max(end, leaves)
        if end > start and track.takeoff + end > horizon:
            break
    return end, next_entry


@helper
def _time_inside(track: Record, circle: Record) -> Interval:
    """Return when a track is inside a circle, in seconds after take-off."""
    return time_in_circle(track.x - circle.x, track.y - circle.y, track.vx, track.vy, circle.radius)
