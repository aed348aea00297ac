"""Who crashed with whom.

The crashed are numbered by instant and then by x. An aircraft's partners are taken from those
numbered below it, nearest first, and then from those above, up to MAX_PARTNERS.
"""

import numpy as np
from numpy.typing import NDArray

from retro3d.kernels.jit import helper, kernel
from retro3d.kernels.records import record_type
from retro3d.scenes.radar.bvh import Bvh, build_bvh, earliest_collision
from retro3d.scenes.radar.collisions import NOBODY, Airspace, collision, open_entries
from retro3d.scenes.radar.kdtree import ROOT, push_children
from retro3d.scenes.radar.motion import INSTANT
from retro3d.scenes.radar.rules import CONTACT
from retro3d.scenes.radar.traffic import Traffic

MAX_PARTNERS = 32  # a crowd that starts at one point would otherwise fill gigabytes
_LONGEST_SCAN, _MAX_TESTS = 2048, 96  # beyond either, a tree is quicker
_NEAR = CONTACT + 1
_MOMENT = 1e-6  # seconds around a crash that are sure to hold its collisions
_WRECK = record_type(x=float, y=float, instant=np.int64, needs_tree=bool)


def find_partners(
    traffic: Traffic, time: float, xs: NDArray[np.float64], ys: NDArray[np.float64]
) -> dict[int, list[int]]:
    """For each that has crashed by `time`, at these places, the aircraft that it collided with."""
    crashed = np.flatnonzero(traffic.crashes <= time)
    crashed = crashed[np.argsort(traffic.crashes[crashed])]
    instants = np.cumsum(np.diff(traffic.crashes[crashed], prepend=-1) > INSTANT)
    crashed = crashed[np.lexsort((xs[crashed], instants))]
    wrecks = np.zeros(len(crashed), _WRECK)
    wrecks["x"], wrecks["y"], wrecks["instant"] = xs[crashed], ys[crashed], instants
    sky = traffic.sky._replace(tracks=traffic.sky.tracks[crashed])
    sky.tracks["shelter_changes"] = -np.inf  # what was noted holds for a later time
    found = np.full((len(crashed), MAX_PARTNERS), NOBODY, np.int32)
    traffic.work += _scan_neighbors(sky, wrecks, found)
    if wrecks["needs_tree"].any():
        crowded = np.flatnonzero(np.isin(instants, instants[wrecks["needs_tree"]]))
        times = sky.tracks["crash"][crowded]
        entries = open_entries(sky, crowded, times - _MOMENT, times + _MOMENT)
        sky.tracks["shelter_changes"] = -np.inf
        traffic.work += _search_tree(sky, build_bvh(sky, entries), wrecks, found)
    counts = np.count_nonzero(found != NOBODY, axis=1)
    names, ends = crashed[found[found != NOBODY]].tolist(), np.cumsum(counts)
    rows = zip(crashed.tolist(), (ends - counts).tolist(), ends.tolist(), strict=True)
    return {n: sorted(names[start:end]) for n, start, end in rows}


@helper
def _collided(sky: Airspace, n: int, other: int) -> bool:
    track = sky.tracks[n]
    return bool(collision(sky, track, sky.tracks[other], 0.0) <= track.crash + INSTANT)


@helper
def _share_per_column(wrecks: NDArray[np.void], n: int, other: int) -> bool:
    a, b = wrecks[n], wrecks[other]
    return bool(a.instant == b.instant and abs(a.x - b.x) <= _NEAR)


@kernel
def _scan_neighbors(sky: Airspace, wrecks: NDArray[np.void], found: NDArray[np.int32]) -> int:
    """Look to both sides of each wreck. Returns the wrecks looked at."""
    work = 0
    for n in range(len(wrecks)):
        wreck = wrecks[n]
        count = scanned = tests = 0
        for step in (-1, 1):
            other = n + step
            while 0 <= other < len(wrecks) and _share_per_column(wrecks, n, other):
                if count == MAX_PARTNERS:
                    break
                if scanned == _LONGEST_SCAN or tests == _MAX_TESTS:
                    wreck.needs_tree = True
                    break
                if abs(wrecks[other].y - wreck.y) <= _NEAR:
                    tests += 1
                    if _collided(sky, n, other):
                        found[n, count], count = other, count + 1
                other, scanned = other + step, scanned + 1
        work += scanned
    return work


@kernel
def _search_tree(
    sky: Airspace, bvh: Bvh, wrecks: NDArray[np.void], found: NDArray[np.int32]
) -> int:
    """Find what an endless scan would have. Returns the nodes visited."""
    work = 0
    for number in range(len(bvh.entries)):
        entry = bvh.entries[number]
        n = int(entry.track)
        if not wrecks[n].needs_tree:
            continue
        partners = found[n]
        bvh.stack[0], depth = ROOT, 1
        while depth:
            depth, work = depth - 1, work + 1
            node = bvh.stack[depth]
            if _best_rank(bvh, node, n) >= _rank(partners[-1], n):
                continue
            if earliest_collision(sky, entry, bvh.nodes[node], np.inf) == np.inf:
                continue
            if node < len(bvh.leaves):
                left_first = _best_rank(bvh, 2 * node, n) <= _best_rank(bvh, 2 * node + 1, n)
                depth = push_children(bvh.stack, depth, node, left_first)
                continue
            for rival in bvh.leaves[node - len(bvh.leaves)]:
                other = int(bvh.entries[rival].track)
                if other != n and _share_per_column(wrecks, n, other) and _collided(sky, n, other):
                    _insert(partners, other, n)
    return work


@helper
def _rank(other: int, n: int) -> float:
    """The order in which a scan from `n` comes to `other`."""
    if other == NOBODY:
        return np.inf
    return float(n - other if other <= n else other)


@helper
def _best_rank(bvh: Bvh, node: int, n: int) -> float:
    """No wreck in the node ranks before this."""
    lowest = int(bvh.entries[bvh.nodes[node].lowest].track)
    highest = int(bvh.entries[bvh.nodes[node].highest].track)
    return _rank(lowest if lowest > n else min(highest, n), n)


@helper
def _insert(partners: NDArray[np.int32], other: int, n: int) -> None:
    """Put one in its place by rank, unless it is there already. The last may drop out."""
    for place in range(len(partners)):
        listed = int(partners[place])
        if listed == other:
            return
        if _rank(other, n) < _rank(listed, n):
            partners[place], other = other, listed
