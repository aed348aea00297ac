"""Rays and sliding balls, against brute force and in the places where such code tends to fail."""

import copy
import math
import pickle
from itertools import product

import numpy as np
import pytest

from retro3d import Collider, Mesh, Model, Quaternion, Vector, limits
from retro3d.geometry.collision import box_triangles
from tests.support import ROOT
from tests.test_docs import blocks

TILT = Quaternion.about((1, 2, 3), 37)


def mesh_of(*triangles):
    corners = np.concatenate(triangles).reshape(-1, 3)
    return Mesh(corners, np.arange(len(corners)).reshape(-1, 3))


def tiles(count=8, height=lambda x, z: 0):
    """A floor of unit squares around the origin."""
    square = np.array([(0, 0), (0, 1), (1, 1), (0, 0), (1, 1), (1, 0)])
    cells = np.array(list(product(range(-count, count), repeat=2)))
    x, z = (cells[:, None] + square).reshape(-1, 2).T
    return np.stack([x, height(x, z) + 0.0 * x, z], 1).reshape(-1, 3, 3)


def slope(degrees):
    """A floor that rises towards +X, its normal, and where a ball of radius 0.5 rests on it."""
    turn = Quaternion.about((0, 0, 1), degrees)
    return Collider(mesh_of(tiles()), orientation=turn), turn.up, turn.up * 0.5


def soup(random, count):
    return random.uniform(-4, 4, (count, 1, 3)) + random.normal(0, 0.7, (count, 3, 3))


def naive_ray(triangles, origin, direction):
    """Solve for the barycentric coordinates and the distance in every triangle."""
    a, b, c = triangles.transpose(1, 0, 2)
    matrices = np.stack([b - a, c - a, np.broadcast_to(-direction, a.shape)], 2)
    u, v, t = np.linalg.solve(matrices, (origin - a)[..., None])[..., 0].T
    t = np.where((u >= 0) & (v >= 0) & (u + v <= 1) & (t >= 0), t, np.inf)
    return t.min(), np.cross(b - a, c - a)[t.argmin()]


def clearance(triangles, point):
    """The distance from a point to the nearest triangle, by least squares."""
    corners = triangles - point
    edges = np.roll(corners, -1, 1) - corners
    t = np.clip(-(corners * edges).sum(2) / (edges * edges).sum(2), 0, 1)
    to_edges = np.linalg.norm(corners + edges * t[..., None], axis=2).min()
    basis = np.stack([edges[:, 0], -edges[:, 2]], 1)
    uv = np.linalg.solve(basis @ basis.transpose(0, 2, 1), -basis @ corners[:, 0, :, None])
    to_planes = np.linalg.norm(corners[:, 0] + (basis * uv).sum(1), axis=1)
    is_inside = (uv >= 0).all((1, 2)) & (uv.sum((1, 2)) <= 1)
    return min(to_edges, to_planes[is_inside].min(initial=np.inf))


@pytest.mark.parametrize("count", [1, 4, 5, 33, 700])
def test_rays_agree_with_brute_force(count):
    random = np.random.default_rng(count)
    triangles = soup(random, count)
    solid = Collider(mesh_of(triangles))
    for origin in random.uniform(-6, 6, (100, 3)):
        aim = random.choice(triangles).mean(0) + random.normal(0, 0.2, 3) - origin
        distance, normal = naive_ray(triangles, origin, aim / np.linalg.norm(aim))
        hit = solid.ray(origin, aim)
        assert (hit.distance if hit else np.inf) == pytest.approx(distance)
        if hit:
            assert hit.point == pytest.approx(origin + Vector(*aim).unit() * distance)
            assert hit.normal == pytest.approx(Vector(*normal * -np.sign(normal @ aim)).unit())
            assert solid.ray(origin, aim, reach=distance * 0.999) is None
            assert solid.ray(origin, aim, reach=distance * 1.001) == hit


@pytest.mark.parametrize("turn", [Quaternion(), TILT])
def test_no_ray_slips_through_a_seam(turn):
    solid = Collider(mesh_of(tiles()), orientation=turn)
    for x, z in product(np.arange(-3, 3, 0.5), repeat=2):
        for offset in (0, 2, 0), (1, -2, 2):
            hit = solid.ray(turn.rotate(Vector(x, 0, z) + offset), -turn.rotate(offset))
            assert hit.distance == pytest.approx(math.hypot(*offset))


def test_a_ray_in_a_triangles_plane_never_hits_it_from_afar():
    for a, b, c in soup(np.random.default_rng(5), 1000):
        # This line runs beside the edge from a to b, just outside the triangle.
        origin = a + (a - b) + (a - c) * 0.1
        assert not Collider(mesh_of([[a, b, c]])).ray(origin, b - a)


def test_the_tree_finds_few_triangles_beyond_those_that_are_near():
    solid = Collider(mesh_of(np.random.default_rng(4).permutation(tiles(20))))
    assert 8 <= len(solid._triangles_in(Vector(2.5, -1, 2.5), Vector(3.5, 1, 3.5))) < 40


def test_the_face_under_a_ball_wins_over_an_edge_that_it_touches_as_soon():
    solid = Collider(mesh_of(tiles()))
    for side in -1, 1:
        end = solid.slide((side * 3e-4, 0.5 - 2e-7, 0.5), 0.5, (-side * 0.1, -0.1, 0))
        assert end == pytest.approx((side * (3e-4 - 0.1), 0.5 - 2e-7, 0.5), abs=1e-9)


def test_a_ball_stops_where_small_steps_first_touch():
    random, touches = np.random.default_rng(2), 0
    triangles = soup(random, 60)
    solid = Collider(mesh_of(triangles))
    for start, direction in random.uniform(-4, 4, (40, 2, 3)):
        direction, free = Vector(*direction).unit(), 0.0
        while free < 8 and (gap := clearance(triangles, start + direction * free) - 0.4) > 1e-4:
            free += gap
        if free:
            assert solid.slide(start, 0.4, direction * free) == pytest.approx(
                start + direction * free
            )
            end = solid.slide(start, 0.4, direction * (free + 0.05))
            assert clearance(triangles, end) > 0.4 - 1e-6
            touches += math.dist(end, start + direction * (free + 0.05)) > 1e-3
    assert touches > 5


@pytest.mark.slow
@pytest.mark.parametrize(("center", "radius"), [(0, 0.5), (0, 0.001), (1e7, 0.3), (1e9, 0.3)])
def test_a_random_walk_never_leaves_a_cluttered_room_or_enters_a_wall(center, radius):
    random = np.random.default_rng(3)
    crate = box_triangles((-1, -5, -1), (1, -2, 1))
    triangles = np.concatenate([box_triangles([-5] * 3, [5] * 3), crate, soup(random, 25)])
    solid = Collider(mesh_of(triangles), (center,) * 3, TILT)
    position, moves = center + TILT.rotate((4.4, 4.4, 4.4)), 0
    for _ in range(2000):
        before = position
        position = solid.slide(
            position, radius, random.normal(size=3) * 10 ** random.uniform(-2, 6)
        )
        local = TILT.inverse().rotate(position - center)
        assert max(map(abs, local)) < 5
        assert max(abs(local.x), abs(local.z), local.y + 3) > 1
        assert clearance(triangles, local) > radius * (1 - 1e-5)
        moves += math.dist(before, position) > 1e-3
    assert moves > 1500


@pytest.mark.parametrize("center", [0, 1e7])
@pytest.mark.parametrize("step", [(0.05, 0), (0.05, 0.05), (0.013, -0.031), (1e-4, 0)])
def test_seams_in_a_floor_do_not_slow_lift_or_turn_a_ball(center, step):
    cells = np.array(list(product(range(-6, 6), [-1], range(-6, 6))))
    for triangles in tiles(), box_triangles(cells, cells + 1):
        solid = Collider(mesh_of(triangles), (center, center, center))
        position = start = Vector(-0.005, 0.5, 0) + center
        for n in range(1, 100):
            position = solid.slide(position, 0.5, (step[0], -0.1, step[1]))
            assert position - start == pytest.approx((n * step[0], 0, n * step[1]), abs=1e-6)
            assert solid.is_on_ground(position, 0.5)


@pytest.mark.parametrize("degrees", [0, 5, 30, 45])
def test_a_ball_stands_on_a_gentle_slope_and_walks_up_and_down_it(degrees):
    solid, normal, start = slope(degrees)
    position = start
    for _ in range(100):
        position = solid.slide(position, 0.5, (0, -0.2, 0))
    assert position == pytest.approx(start, abs=1e-9)
    for run in 0.05, -0.05:
        before = position
        for _ in range(40):
            position = solid.slide(position, 0.5, (run, -0.1, 0))
            assert position.dot(normal) == pytest.approx(0.5)
            assert solid.is_on_ground(position, 0.5)
        assert (position - before).x == pytest.approx(40 * run * normal.y**2)
    assert not solid.is_on_ground(start + Vector(0, 0.05, 0), 0.5)


@pytest.mark.parametrize(("degrees", "max_slope"), [(47, 45), (80, 45), (5, 0)])
def test_a_ball_slides_down_a_steep_slope(degrees, max_slope):
    solid, normal, start = slope(degrees)
    end = solid.slide(start, 0.5, (0, -1, 0), max_slope)
    assert end - start == pytest.approx((0, -1, 0) + normal * normal.y, abs=1e-9)
    assert not solid.is_on_ground(start, 0.5, max_slope)


@pytest.mark.parametrize("degrees", [10, 45, 90, 150])
def test_a_ball_pushed_into_a_corner_settles_and_can_leave(degrees):
    wall = mesh_of(tiles(1)[..., [0, 2, 1]] * 20)
    turns = [Quaternion.about((0, 1, 0), 90 + side * degrees / 2) for side in (-1, 1)]
    solid = Collider([mesh_of(tiles()), *(Collider(wall, orientation=turn) for turn in turns)])
    position, corner = Vector(0.05, 0.5, 7), (0, 0.5, 0.5 / math.sin(math.radians(degrees / 2)))
    for step in range(100):
        position = solid.slide(position, 0.5, (0.001, -0.1, -0.2))
        assert step < 60 or position == pytest.approx(corner, abs=1e-9)
    assert solid.slide(position, 0.5, (0, 1, -1)) - corner == pytest.approx((0, 1, 0), abs=1e-9)
    assert solid.slide(position, 0.5, (0, -1, 1)) - corner == pytest.approx((0, 0, 1), abs=1e-9)
    freed = solid.slide((0, 0.2, corner[2] * 0.8), 0.5, (0, 0, 0))
    assert freed == pytest.approx(corner, abs=0.03)
    assert clearance(solid._triangles, freed) == pytest.approx(0.5)


@pytest.mark.parametrize("degrees", [50, 60, 80])
@pytest.mark.parametrize("fall", [0.005, 0.1])
def test_a_ball_cannot_walk_up_a_steep_slope(degrees, fall):
    solid = Collider([mesh_of(tiles()), slope(degrees)[0]])
    position, foot = Vector(-2, 0.5, 0), -0.5 * math.tan(math.radians(degrees / 2))
    for step in range(60):
        position = solid.slide(position, 0.5, (0.1, -fall, 0.01))
        assert step < 30 or position == pytest.approx((foot, 0.5, 0.01 * (step + 1)))


def test_a_ball_stands_on_a_ledge_and_between_two_steep_slopes():
    crate = Collider(mesh_of(box_triangles((-1, -1, -1), (0, 0, 1))))
    assert crate.slide((0.3, 2, 0), 0.5, (0, -9, 0)) == pytest.approx((0.3, 0.4, 0))
    assert crate.is_on_ground((0.3, 0.4, 0), 0.5)
    assert crate.slide((0.4, 2, 0), 0.5, (0, -9, 0)).y < -1
    assert not crate.is_on_ground((0.5, -0.5, 0), 0.5)
    assert Collider([slope(60)[0], slope(-60)[0]]).is_on_ground((0, 1, 0), 0.5)


def test_one_long_move_follows_hills_and_drops_off_a_ledge():
    hills = Collider(mesh_of(tiles(16, lambda x, z: np.sin(x / 2))))
    for run in range(4, 24, 2):
        end = hills.slide((-12, 2, 0), 0.5, (run, -run, 0))
        assert hills.ray(end, (0, -1, 0)).distance < 1
        assert end.x > -12 + 0.7 * run
    assert Collider(mesh_of(tiles(1))).slide((0, 0.5, 0), 0.5, (8, -8, 0)).y < -5


@pytest.mark.parametrize("height", [0.3, 1e-9, 0, -0.3])
def test_a_sunken_ball_is_pushed_straight_out_on_its_own_side(height):
    end = Collider(mesh_of(tiles())).slide((0.1, height, 0.05), 0.5, (0, 0, 0))
    assert end == pytest.approx((0.1, math.copysign(0.5, height), 0.05))


def test_a_ball_in_too_narrow_a_gap_stays_between_its_sides_and_can_move_along():
    solid = Collider(mesh_of(tiles(), tiles(height=lambda x, z: 0.6)))
    position = Vector(0.3, 0.01, 0.2)
    for step in range(1, 30):
        position = solid.slide(position, 0.5, (0.1, -0.1, 0))
        assert position == pytest.approx((0.3 + 0.1 * step, 0.3, 0.2), abs=1e-5)


def test_shapes_are_placed_joined_and_copied():
    cube = mesh_of(box_triangles([-1] * 3, [1] * 3))
    turned = Collider(Model([cube]), (10, 0, 0), Quaternion.about((0, 1, 0), 90), (1, 2, -3))
    solid = Collider([cube, turned], position=(0, 0, 5))
    for each in solid, copy.deepcopy(solid), pickle.loads(pickle.dumps(solid)):
        assert each.ray((4, 0, 5), (1, 0, 0)).point == pytest.approx((7, 0, 5))
        assert each.ray((4, 0, 5), (-1, 0, 0)) == (3, (1, 0, 5), (1, 0, 0))
        assert each.ray((10, 9, 5), (0, -1, 0)).distance == pytest.approx(7)


def test_a_long_move_is_made_in_steps_where_a_solid_asks_for_them():
    class Stepped(Collider):
        _max_step = 0.5

    room = Stepped(mesh_of(box_triangles([-5] * 3, [5] * 3)))
    assert room.slide((0, 0, 0), 1, (1.2, 0, 0)) == pytest.approx((1.2, 0, 0))
    assert room.slide((0, 0, 0), 1, (1e9, 3e8, 0)) == pytest.approx((4, 4, 0))
    with pytest.raises(ValueError, match="move must be at most 5000 long"):
        room.slide((9, 0, 0), 1, (1e9, 0, 0))


@pytest.mark.parametrize("wild", [math.nan, math.inf, -1e300])
def test_wild_numbers_are_refused_and_wild_triangles_left_out(wild):
    odd = [[(0, wild, 0), (1, 1, 0), (0, 1, 1)], [(5, 5, 5)] * 3, [(5, 5, 5), (6, 6, 6), (7, 7, 7)]]
    solid, good = Collider(mesh_of(tiles(1), np.array(odd))), (0.2, 3, 0.1)
    assert solid.ray(good, (0, -1, 0)).distance == pytest.approx(3)
    assert solid.ray((6, 9, 6), (0, -1, 0)) is None
    assert math.dist(solid.slide((5, 5, 5), 1, (0, 0, 0)), (5, 5, 5)) >= 1 - 1e-6
    for bad in (wild, 0, 0), (0, 0, wild):
        for name, call, arguments in [
            ("origin", solid.ray, (bad, good)),
            ("direction", solid.ray, (good, bad)),
            ("direction", solid.ray, (good, (0, 0, 0))),
            ("position", solid.slide, (bad, 1, good)),
            ("radius", solid.slide, (good, wild, good)),
            ("radius", solid.is_on_ground, (good, wild)),
            ("move", solid.slide, (good, 1, bad)),
            ("position", Collider, (solid, bad)),
            ("orientation", Collider, (solid, good, (1, *bad))),
            ("scale", Collider, (solid, good, TILT, bad)),
        ]:
            with pytest.raises(ValueError, match=f"^{name}"):
                call(*arguments)


def test_an_empty_collider_stops_nothing_and_a_huge_one_is_refused():
    assert Collider([]).ray((0, 0, 0), (1, 0, 0)) is None
    assert Collider([]).slide((1, 2, 3), 1, (1, 1, 1)) == (2, 3, 4)
    with pytest.raises(ValueError, match="at most 4,000,000 triangles"):
        Collider([mesh_of(tiles())] * (limits.MODEL_TRIANGLES // 512 + 1))


def test_the_manuals_examples_run():
    names = {}
    for example in blocks(ROOT / "docs/developers/collision.md", "python"):
        exec(example, names)
    assert names["position"].y == pytest.approx(1.5)
