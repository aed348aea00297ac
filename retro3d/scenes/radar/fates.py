"""Report what became of each aircraft, and its partners: the aircraft that it collided with.

Wrecks are sorted by the instant of their crash and then by x, and are searched through a BVH. Where
a wreck has too many partners, those before it are listed, nearest first, and then those after it.
"""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from retro3d.kernels.jit import helper, kernel
from retro3d.kernels.records import Records, record_type
from retro3d.kernels.signatures import Array2D
from retro3d.scenes.radar.bvh import Bvh, build_bvh, impact_bound
from retro3d.scenes.radar.collisions import DIAMETER, NOBODY, World, make_proxies, time_of_impact
from retro3d.scenes.radar.kdtree import ROOT, push_children
from retro3d.scenes.radar.motion import INSTANT
from retro3d.scenes.radar.traffic import Traffic

MAX_PARTNERS = 32  # A crowd that starts at one point would otherwise fill gigabytes.
_NEAR = DIAMETER + 1
_TIME_MARGIN = 1e-6  # A crash's collisions are all within this many seconds of it.
_WRECK = record_type(x=float, instant=np.int64)
_Wrecks = Annotated[Records, _WRECK]


def list_fates(traffic: Traffic, time: float, lines: list[int]) -> list[dict[str, Any]]:
    """Return each aircraft's row of `--json`. `lines` are their line numbers in the script."""
    conditions = {  # An aircraft's fate is the first of these that holds.
        "grounded": ~traffic.flies,
        "crashed": traffic.crashes <= time,
        "landed": traffic.ends <= time,
        "flying": traffic.takeoffs <= time,
    }
    fates = np.select(list(conditions.values()), list(conditions), "waiting").tolist()
    times = np.minimum(traffic.ends, time).tolist()
    positions = traffic.positions(np.arange(len(lines)), time)
    partners = _find_partners(traffic, time, positions[0])
    rows = enumerate(zip(lines, fates, times, *positions.round(6).tolist(), strict=True))
    return [
        dict(index=n, line=line, fate=fate, time=when, x=x, y=y, partners=partners.get(n, []))  # noqa: C408
        for n, (line, fate, when, x, y) in rows
    ]


def _find_partners(traffic: Traffic, time: float, xs: NDArray[np.float64]) -> dict[int, list[int]]:
    """Return the partners of each aircraft that has crashed by `time`, given the x of all."""
    crashed = np.flatnonzero(traffic.crashes <= time)
    if not len(crashed):
        return {}
    crashed = crashed[np.argsort(traffic.crashes[crashed])]
    instants = np.cumsum(np.diff(traffic.crashes[crashed], prepend=-1) > INSTANT)
    crashed = crashed[np.lexsort((xs[crashed], instants))]
    wrecks = np.zeros(len(crashed), _WRECK)
    wrecks["x"], wrecks["instant"] = xs[crashed], instants
    world = traffic.world._replace(tracks=traffic.world.tracks[crashed])
    world.tracks["shelter_changes"] = -np.inf  # The cached shelters are those of a later time.
    times, everyone = world.tracks["crash"], np.arange(len(crashed))
    proxies = make_proxies(world, everyone, times - _TIME_MARGIN, times + _TIME_MARGIN)
    world.tracks["shelter_changes"] = -np.inf
    found = np.full((len(crashed), MAX_PARTNERS), NOBODY, np.int32)
    traffic.work += _search_bvh(world, build_bvh(world, proxies), wrecks, found)
    counts = np.count_nonzero(found != NOBODY, axis=1)
    partners, ends = crashed[found[found != NOBODY]].tolist(), np.cumsum(counts)
    rows = zip(crashed.tolist(), (ends - counts).tolist(), ends.tolist(), strict=True)
    return {n: sorted(partners[start:end]) for n, start, end in rows}


@helper
def _collided(world: World, wrecks: _Wrecks, n: int, other: int) -> bool:
    a, b = wrecks[n], wrecks[other]
    if other == n or a.instant != b.instant or abs(a.x - b.x) > _NEAR:
        return False
    track = world.tracks[n]
    return bool(time_of_impact(world, track, world.tracks[other], 0.0) <= track.crash + INSTANT)


@kernel
def _search_bvh(world: World, bvh: Bvh, wrecks: _Wrecks, found: Array2D[np.int32]) -> int:
    """Fill each wreck's row of `found` with its partners. Return the count of nodes visited."""
    work = 0
    for n in range(len(wrecks)):
        bvh.stack[0], depth = ROOT, 1
        while depth:
            depth -= 1
            work += 1
            node = bvh.stack[depth]
            # Skip a node that can't improve on the partners so far, or that is out of reach.
            if _min_rank(bvh, node, n) >= _rank(found[n, -1], n):
                continue
            if impact_bound(world, bvh.proxies[n], bvh.nodes[node], np.inf) == np.inf:
                continue
            if node < len(bvh.leaves):
                left_first = _min_rank(bvh, 2 * node, n) <= _min_rank(bvh, 2 * node + 1, n)
                depth = push_children(bvh.stack, depth, node, left_first)
                continue
            for other in bvh.leaves[node - len(bvh.leaves)]:
                if _collided(world, wrecks, n, other):
                    _insert_by_rank(found[n], int(other), n)
    return work


@helper
def _rank(other: int, n: int) -> float:
    """Return where `other` comes in the list of wreck `n`'s partners. The lowest is first."""
    return np.inf if other == NOBODY else float(n - other if other <= n else other)


@helper
def _min_rank(bvh: Bvh, node: int, n: int) -> float:
    """Return a lower bound on the ranks of the wrecks in a node."""
    lowest, highest = int(bvh.nodes[node].min_proxy), int(bvh.nodes[node].max_proxy)
    return _rank(lowest if lowest > n else min(highest, n), n)


@helper
def _insert_by_rank(partners: NDArray[np.int32], other: int, n: int) -> None:
    """Insert `other` in a sorted list, unless it is there already. The last may drop out."""
    for slot in range(len(partners)):
        listed = int(partners[slot])
        if listed == other:
            return
        if _rank(other, n) < _rank(listed, n):
            partners[slot], other = other, listed
