"""The work that a script takes grows about as its size does, whatever its shape."""

import math

import numpy as np
import pytest

from tests.scenes.radar_support import finish, load_tables


def lanes(n, rng, gap=30, jitter=0.0, count=2, middle=0):
    """Crowds side by side leave one tower."""
    ys = middle + rng.integers(0, count, n) * gap + rng.uniform(0, jitter, n)
    speeds = 100 + rng.uniform(0, jitter, n)
    return [(0, y, 1400, y, v, 0) for y, v in zip(ys, speeds, strict=True)], [(0, 0, 200)]


def tower_row(n, rng, radius=15):
    flights = [(20 * n - 20, 0, 0, 0, 100, delay) for delay in range(20)]
    return flights, [(20 * i, 0, radius) for i in range(n)]


def tower_pile(n, rng):
    flights = [(0, 0, 900, 0, 100, i / 2) for i in range(n)]
    return flights, rng.uniform((0, 0, 100), (50, 50, 200), (n, 3))


def tower_field(n, rng):
    flights = [(0, 30 * i, 900, 30 * i, 100, 0) for i in range(n)]
    return flights, [(450, 30 * i, 10) for i in range(n)]


def passers(n, y):
    return [(-500, y, 1400, y, 100, i / 4) for i in range(n // 2)]


def slow_crowd(n, rng, y=60):
    crowd = [(0, 0, 20, 0, speed, 0) for speed in rng.uniform(0.001, 0.002, n // 2)]
    return crowd + passers(n, y), [(0, 0, 30)]


def slow_field(n, rng):
    positions = [(i % 40 * 30, i // 40 * 30) for i in range(n // 2)]
    return [(x, y, x + 20, y, 0.001, 0) for x, y in positions] + passers(n, -25), []


def growing_crowd(n, rng):
    return [(0, 0, 20, 0, 1e-4, i) for i in range(n)], [(0, 0, 30)]


def convoy(n, rng):
    return [(0, 0, 60 * n, 0, 100, i / 2) for i in range(n)], []


def head_on(n, rng):
    starts = [side * 30 * (i + 1) for i in range(n // 2) for side in (-1, 1)]
    return [(x, 0, -x, 0, 100, 0) for x in starts], []


def two_way_road(n, rng):
    east = [(-30 * i, 0, 30 * (n - i), 0, 100, 0) for i in range(n // 2)]
    west = [(30 * i, 29, 30 * (i - n), 29, 70, 0) for i in range(n // 2)]
    return east + west, []


def ringed_crowd(n, rng):
    """Lanes on both sides, so that no strip rules them out together."""
    crowd, towers = slow_crowd(n, rng, y=30)
    return crowd + passers(n, -30), towers


def crowd_in_traffic(n, rng):
    """The traffic goes every way, and some of it crashes."""
    routes = rng.uniform((-900, 60) * 2, 900, (n // 2, 4))
    traffic = [(*route, rng.uniform(50, 900), i / 4) for i, route in enumerate(routes)]
    return [(0, 0, 20, 0, 0.001, 0)] * (n // 2) + traffic, [(0, 0, 30)]


def crossed_crowd(n, rng):
    """A lane goes through it, safe under the same tower."""
    crowd = [(*route, 0.001, 0) for route in rng.uniform(-99, 99, (n // 2, 4))]
    return crowd + passers(n, 10), [(0, 0, 200)]


def column(n, rng):
    return [(0, i // 2 * 30, 1000, i // 2 * 30, 100, 0) for i in range(n)], []


def struck_crowd(n, rng):
    """One from outside takes a whole sheltered crowd with it."""
    return [(0, 0, 0, 1, 0.001, 0)] * n + [(-99, 0, 99, 0, 50, 0)], [(0, 0, 5)]


SHAPES = {
    "two lanes": lanes,
    "two lanes that leave together": lambda n, rng: lanes(n, rng, middle=-15),
    "close, uneven lanes": lambda n, rng: lanes(n, rng, gap=29.5, jitter=0.5, count=5),
    "a chain of towers": tower_row,
    "a row of towers with gaps": lambda n, rng: tower_row(n, rng, radius=8),
    "a pile of towers": tower_pile,
    "a tower for each": tower_field,
    "a slow crowd": slow_crowd,
    "a slow crowd, passed closely": lambda n, rng: slow_crowd(n, rng, y=29),
    "a slow field": slow_field,
    "a growing crowd": growing_crowd,
    "a convoy": convoy,
    "two convoys head on": head_on,
    "a two-way road": two_way_road,
    "a slow crowd between lanes": ringed_crowd,
    "a slow crowd in traffic": crowd_in_traffic,
    "a slow crowd, crossed": crossed_crowd,
    "pairs in a column": column,
    "a struck crowd": struck_crowd,
}


def script(shape, n, degrees):
    """Turned, moved and shuffled."""
    rng = np.random.default_rng(1)
    aircraft, towers = SHAPES[shape](n, rng)
    aircraft, towers = np.array(aircraft, float), np.array(towers, float).reshape(-1, 3)
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    for positions in aircraft[:, :2], aircraft[:, 2:4], towers[:, :2]:
        positions[:] = positions @ [[cos, sin], [-sin, cos]] + (500, 510)
    return rng.permutation(aircraft), rng.permutation(towers)


def work(shape, n, degrees, rules):
    radar = finish(load_tables(*script(shape, n, degrees), radius_unit="pixel", rules=rules))
    radar.fates()
    return radar.traffic.work + radar.traffic.world.towers.visits[0]


@pytest.mark.slow
@pytest.mark.parametrize(("degrees", "rules"), [(0, "default"), (40, "default"), (90, "epitech")])
@pytest.mark.parametrize("shape", SHAPES)
def test_four_times_the_script_is_far_from_sixteen_times_the_work(shape, degrees, rules):
    assert work(shape, 6000, degrees, rules) < 7 * work(shape, 1500, degrees, rules)
