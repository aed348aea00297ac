"""Generate a course over any land, and fly it with an autopilot.

The course is built backwards: choose a site for the airstrip, then follow the valleys away from it.
"""

import math
from itertools import pairwise
from random import Random
from typing import NamedTuple

import numpy as np

from retro3d.controls import Controls
from retro3d.geometry.vector import Vector
from retro3d.scenes.course.race import Ring, rings_along
from retro3d.scenes.flight.aircraft import Aircraft
from retro3d.scenes.flight.airstrip import APPROACH, LENGTH, Airstrip, LeveledLand
from retro3d.scenes.land.fields import Floats, Land, Start
from retro3d.scenes.land.viewpoint import (
    PLACE_RADIUS,
    Positions,
    is_wet_at,
    rugged_spots,
    surface_at,
)

RING_RADIUS = 42.0  # meters
_LEG, _LEGS = 850.0, 11
_LAST_RING = 1000.0  # meters before the threshold
_TURNS = np.radians(np.arange(-36, 37, 9.0))
_BEAM = 48  # routes kept at each leg
_SITES, _MAX_SITE_OFFSET = 160, 9000.0
_RING_HEIGHT, _HEADROOM, _CORRIDOR = 70.0, 45.0, 70.0
_MAX_SLOPE, _REVERSAL_CHANCE = 0.2, 0.6
# These weigh a route's drawbacks against each other, in meters of height.
_WATER_COST, _WEAVE_COST, _OUTSIDE_COST, _CROWDING_COST = 60.0, 55.0, 0.3, 0.5
_REAL_WATER_COST = 400.0  # A real sea is so wide that a course would happily stay on it.
_RUGGED_RADIUS = 3000.0
_LOOK_AHEAD = 280.0  # meters
_MAX_BANK = 65.0
_CRUISE, _FINAL = 0.4, 0.15  # throttle


class Route(NamedTuple):
    land: Land  # with the airstrip leveled
    path: tuple[Vector, ...]  # the start, the rings and the touchdown
    rings: tuple[Ring, ...]
    airstrip: Airstrip

    def start(self) -> Start:
        (x, y, z), (to_x, _, to_z) = self.path[:2]
        return x, z, y, math.degrees(math.atan2(to_x - x, z - to_z))


class _Area(NamedTuple):
    """An Area says where a course should lie."""

    center: complex  # The airstrip's sites are tried around here,
    spread: tuple[float, float]  # within these meters east and south.
    bounds: tuple[float, float]  # The course should stay this close to the origin.
    water_cost: float

    def outside(self, positions: Positions) -> Floats:
        """Return how many meters out of bounds each position is."""
        east, south = self.bounds
        return np.maximum(np.abs(positions.real) - east, np.abs(positions.imag) - south).clip(min=0)


def _choose_area(land: Land, old_rules: bool) -> _Area:
    """Return a heightmap's most rugged part, a place's surroundings, or else the land's middle."""
    east, south = (min(half, _MAX_SITE_OFFSET) for half in land.half_size)
    is_endless = math.isinf(land.half_size[0])
    if old_rules or (is_endless and not land.origin):
        return _Area(0j, (east, south), land.half_size, _WATER_COST)
    if is_endless:
        return _Area(0j, (0.7 * PLACE_RADIUS,) * 2, (0.8 * PLACE_RADIUS,) * 2, _REAL_WATER_COST)
    center = complex(rugged_spots(land, _RUGGED_RADIUS)[0])
    return _Area(center, (east, south), land.half_size, _REAL_WATER_COST)


def generate_route(land: Land, seed: int, old_rules: bool = False) -> Route:
    rng = Random(seed)  # unlike NumPy's generators, it is the same in every version
    area = _choose_area(land, old_rules)
    strip = _choose_airstrip(land, area, rng)
    land = LeveledLand(land, strip)
    approach = [strip.glide_path(along) for along in (-APPROACH + 600, -_LAST_RING, 0.0)]
    entry = complex(approach[0].x, approach[0].z)
    positions = _follow_valleys(land, area, entry, -complex(strip.forward.x, strip.forward.z), rng)
    altitudes = _fit_altitudes(land, positions, approach[0].y)
    outward = [
        Vector(p.real, y, p.imag) for p, y in zip(positions.tolist(), altitudes, strict=True)
    ]
    path = (*outward[:0:-1], *approach)
    return Route(land, path, rings_along(path, RING_RADIUS), strip)


def _uniform(rng: Random, *shape: int) -> Floats:
    return np.reshape([rng.random() for _ in range(math.prod(shape))], shape)


def _choose_airstrip(land: Land, area: _Area, rng: Random) -> Airstrip:
    """Try random sites and directions, and return the flattest dry one with an open approach."""
    xs, zs = (2 * _uniform(rng, 2, _SITES, 1) - 1) * np.array(area.spread)[:, None, None]
    directions = np.exp(2j * math.pi * (np.arange(8) + _uniform(rng, _SITES, 1)) / 8)
    sites, directions = np.repeat(area.center + xs + 1j * zs, 8), directions.ravel()
    along = np.arange(-APPROACH - 600, LENGTH + 1, 200)[:, None]
    positions = sites + directions * along
    ground, water = land.sample_near(positions.real, positions.imag, 60)
    heights, is_strip = np.maximum(ground, water), along[:, 0] >= 0
    levels = np.maximum(heights[is_strip].mean(axis=0), water[is_strip].max(axis=0) + 4)
    digging = np.abs(heights[is_strip] - levels).mean(axis=0)
    obstruction = (heights - levels + 0.03 * along)[~is_strip].clip(min=0).mean(axis=0)
    wetness = (ground <= water)[is_strip].mean(axis=0)
    # Hills around it make for a better course than a plain does.
    around = surface_at(land, sites + 2500 * np.exp(1j * np.arange(6))[:, None], 250)
    shelter = np.minimum(around.mean(axis=0) - levels, 400)
    costs = digging + obstruction + 2 * area.water_cost * wetness - 0.06 * shelter
    best = np.argmin(costs + _OUTSIDE_COST * area.outside(positions).mean(axis=0))
    site, direction = complex(sites[best]), complex(directions[best])
    threshold = Vector(site.real, float(round(levels[best])), site.imag)
    return Airstrip(threshold, Vector(direction.real, 0.0, direction.imag))


def _follow_valleys(
    land: Land, area: _Area, first: complex, direction: complex, rng: Random
) -> Positions:
    """Run a beam search: try each turn from the end of each route, and keep the cheapest few."""
    routes, directions, costs = np.array([[first]]), np.array([direction]), np.zeros(1)
    along, side = np.linspace(0, _LEG, 9)[:, None], 1
    for index in range(_LEGS):
        turns = np.tile(_TURNS if index else _TURNS / 2, len(routes))
        routes, costs = routes.repeat(len(_TURNS), axis=0), costs.repeat(len(_TURNS))
        directions = directions.repeat(len(_TURNS)) * np.exp(1j * turns)
        legs = routes[:, -1] + directions * along
        # A good leg is level and dry, and has high ground on both sides.
        floor = surface_at(land, legs, 60)
        sides = np.array(
            [surface_at(land, legs[::4] + bank * directions, 120) for bank in (450j, -450j)]
        )
        depth = np.minimum(sides.mean(axis=1) - floor.mean(axis=0), 250).mean(axis=0)
        costs += 1.5 * np.ptp(floor, axis=0) + floor.max(axis=0) - floor.mean(axis=0) - depth
        costs += area.water_cost * is_wet_at(land, legs, 60).mean(axis=0)
        # Favor turns to alternate sides, so that the course weaves where there is room.
        side *= -1 if rng.random() < _REVERSAL_CHANCE else 1
        costs += _WEAVE_COST * np.abs(turns / _TURNS[-1] - side * rng.uniform(0.5, 1))
        costs += _OUTSIDE_COST * area.outside(legs[-1])
        crowding = (1.2 * _LEG - np.abs(routes[:, :-1] - legs[-1, :, None])).clip(min=0)
        costs += _CROWDING_COST * crowding.sum(axis=1)
        kept = np.argsort(costs.round(3), kind="stable")[:_BEAM]  # rounding keeps ties as ties
        routes, directions, costs = (
            np.column_stack([routes, legs[-1]])[kept],
            directions[kept],
            costs[kept],
        )
    best: Positions = routes[0]
    return best


def _fit_altitudes(land: Land, positions: Positions, first: float) -> list[float]:
    """Return the lowest altitudes that leave a clear corridor. The first one is fixed."""
    altitudes = (surface_at(land, positions) + _RING_HEIGHT).tolist()
    altitudes[0] = first
    step = max(land.cell / 1.5, 8)
    fractions = np.linspace(0, 1, math.ceil(_LEG / step))[1:]
    across = np.linspace(-1, 1, math.ceil(2 * _CORRIDOR / step))[:, None] * _CORRIDOR / _LEG
    for index, (near, far) in enumerate(pairwise(positions)):
        floor = surface_at(land, near + (far - near) * (fractions + 1j * across)).max(axis=0)
        shortfall = floor + _HEADROOM - np.interp(fractions, (0, 1), altitudes[index : index + 2])
        altitudes[index + 1] += max(float((shortfall if index else shortfall / fractions).max()), 0)
        altitudes[index] += max(float(shortfall.max()), 0) if index else 0
    # Limit slopes by raising rings, which can never bring the ground nearer.
    for index in range(1, len(altitudes)):
        altitudes[index] = max(altitudes[index], altitudes[index - 1] - _MAX_SLOPE * _LEG)
    altitudes[-1] = altitudes[-2] = max(altitudes[-2:])  # the flight starts level
    for index in range(len(altitudes) - 2, 0, -1):
        altitudes[index] = max(altitudes[index], altitudes[index + 1] - _MAX_SLOPE * _LEG)
    return [float(math.ceil(altitude)) for altitude in altitudes]


def fly_route(aircraft: Aircraft, route: Route, rings_behind: int) -> Controls:
    """Return the autopilot's controls. It uses pure pursuit of a point ahead on the leg."""
    position, attitude = aircraft.pose
    start, end = route.path[rings_behind : rings_behind + 2]
    if rings_behind == len(route.rings):
        end = route.airstrip.glide_path(LENGTH)
    direction, length = (end - start).unit(), (end - start).length()
    along = min(direction.dot(position - start) + _LOOK_AHEAD, length + _LOOK_AHEAD / 4)
    x, y, z = start + direction * along - position
    heading_error = (math.degrees(math.atan2(x, -z)) - aircraft.heading + 180) % 360 - 180
    pitch_error = math.degrees(math.atan2(y, math.hypot(x, z))) - aircraft.pitch
    bank = min(max(3 * heading_error, -_MAX_BANK), _MAX_BANK)
    throttle = _FINAL if rings_behind >= len(route.rings) - 1 else _CRUISE
    # In a bank, the stick turns the nose as much as it raises it.
    pull = pitch_error * attitude.up.y - 0.5 * heading_error * attitude.right.y
    return Controls(
        pitch=pull / 12,
        roll=(bank - attitude.bank) / 20,
        forward=20 * (throttle - aircraft.throttle),
    )
