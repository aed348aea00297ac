"""`Terrain` and `draw_terrain`, as a game uses them."""

import copy
import math
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from retro3d import Camera, Flight, Framebuffer, Mesh, Quaternion, Terrain, draw_mesh, draw_terrain
from retro3d.geometry.vector import RIGHT, Vector
from tests.support import ROOT
from tests.test_docs import blocks

LAND = Terrain(seed=2)
DOWN = Quaternion.about(RIGHT, -90)
coordinates = st.floats(-1e6, 1e6)
#: This land rises eastwards by 1 in 2, out of a sea whose shore is at x = -100.
RAMP = {"heightmap": np.tile(np.arange(65) * 15.0, (65, 1)), "sea_level": 430}


def drawn(land, camera, size=(160, 90), **options):
    frame = Framebuffer(*size)
    draw_terrain(frame, land, camera, **options)
    return frame


def bare(land):
    """Return the same land with no props, which a depth or a ray would otherwise meet."""
    field = copy.copy(land._land)
    field.clearings = ((0, 0, 1e10),)
    return Terrain._of(field)


BARE = bare(LAND)


def test_the_manuals_examples_run():
    exec("".join(blocks(ROOT / "docs/developers/land.md", "python")), names := {})
    assert names["ball"].y == pytest.approx(names["y"] + 0.5, abs=0.05)


@settings(max_examples=25)
@given(coordinates, coordinates)
def test_the_height_is_what_is_drawn_under_the_camera(x, z):
    frame = drawn(BARE, Camera(60, (x, LAND.height(x, z) + 1.7, z), DOWN), (65, 65))
    assert 1 / frame.depth[32, 32] == pytest.approx(1.7, abs=0.02)


def test_arrays_of_heights_are_the_single_heights():
    xs, zs = np.random.default_rng(1).uniform(-9000, 9000, (2, 12))
    singles = [[LAND.height(x, z) for x in xs] for z in zs]
    assert LAND.height(xs, zs[:, None]) == pytest.approx(np.array(singles))
    assert min(map(min, singles)) == LAND.sea_level
    assert LAND.height([], []).shape == (0,)
    assert isinstance(LAND.height(np.float32(3), np.int64(4)), float)


def test_a_ramp_has_known_heights_normals_and_hits():
    ramp = Terrain(**RAMP)
    assert (ramp.height(-95, 7), ramp.height(-105, 7)) == pytest.approx((432.5, 430))
    assert ramp.normal(40, 7) == pytest.approx(Vector(-1, 2, 0).unit())
    assert ramp.normal(-105, 7) == (0, 1, 0)
    assert ramp.ray((-500, 500, 7), (2, 0, 0)).point == pytest.approx((40, 500, 7))
    assert ramp.ray((-500, 500, 7), (1, 0, 0), reach=539) is None
    assert ramp.ray((-500, 500, 7), (0, -1, 0)) == (70, (-500, 430, 7), (0, 1, 0))
    assert ramp.ray((0, 480, 0), (0, 1, 0)) is None
    assert ramp.ray((0, 470, 0), (0, 1, 0)).distance == 0
    assert "65x65" in ramp.notes[0]


@settings(max_examples=25)
@given(coordinates, coordinates, st.floats(0, 7), st.floats(-1, 0.2), st.floats(0.5, 3000))
def test_a_ray_stops_where_small_steps_would(x, z, bearing, rise, clearance):
    origin = Vector(x, LAND.height(x, z) + clearance, z)
    direction = Vector(math.cos(bearing), rise, math.sin(bearing)).unit()
    hit = LAND.ray(origin, direction, 20_000)
    xs, ys, zs = np.linspace(origin, hit.point if hit else origin + direction * 2e4, 3000).T
    clearances = ys - LAND.height(xs, zs)
    assert clearances.min() > -1e-4
    assert not hit or clearances[-1] < 1e-4


@settings(max_examples=25)
@given(coordinates, coordinates, st.floats(-900, 900), st.floats(-900, 0), st.floats(-50, 50))
def test_a_fast_or_buried_ball_ends_above_the_ground(x, z, across, fall, clearance):
    end = LAND.slide((x, LAND.height(x, z) + clearance, z), 0.5, (across, fall, 30))
    assert end.y - LAND.height(end.x, end.z) > 0.49


@pytest.mark.parametrize(("x", "rest"), [(40, 500 + math.hypot(1, 0.5)), (-300, 431)])
def test_a_dropped_ball_rests_on_land_or_water(x, rest):
    end = Terrain(**RAMP).slide((x, 900, 7), 1, (0, -1000, 0))
    assert end == pytest.approx((x, rest, 7), abs=0.02)


@pytest.mark.parametrize("pitch", [-25, 0, 20])
def test_a_hill_hides_a_mesh_exactly_where_it_is_buried(pitch):
    ramp = bare(Terrain(**RAMP))
    camera = Camera(90, [0, 482, 0])
    camera.look_at((10, 486 + 10 * math.tan(math.radians(pitch)), 0))
    frame = drawn(ramp, camera, (200, 200))
    corners = [(10, 400, -50), (10, 400, 50), (10, 600, 0)]
    draw_mesh(frame, Mesh(corners, [(0, 1, 2)], 0xFF00FF, two_sided=True), camera)
    axes, foot = camera.orientation, Vector(10, 3, 0)
    row = 100 - 100 * foot.dot(axes.up) / foot.dot(axes.forward)
    assert np.count_nonzero(frame.pixels[:, 100] & 0xFFFFFF == 0xFF00FF) == pytest.approx(
        row, abs=1
    )


@pytest.mark.parametrize("seed", [0, 1, 3, 6, 7, 33])
def test_the_start_is_dry_gentle_and_clear(seed):
    land = Terrain(seed)
    x, y, z = land.start
    assert y == land.height(x, z) > land.sea_level
    assert land.normal(x, z).y > 0.97
    above = drawn(land, Camera(30, (x, y + 35, z), DOWN), (91, 91))
    assert 1 / above.depth[45, 45] == pytest.approx(35, abs=0.05)


def test_light_and_fog_follow_the_hour():
    assert LAND.light(7).sun.x > 0.5 > -0.5 > LAND.light(17).sun.x
    assert LAND.fog(0).color & 255 < LAND.fog(12).color & 255
    LAND.light(7).ambient = 0
    assert LAND.light(7).ambient


def test_the_flight_sees_the_same_picture():
    flight, frame = Flight(seed=2, at=(0, 0, 700, 40), time_of_day=18), Framebuffer(160, 90)
    flight.in_cockpit = True
    flight.draw(frame)
    ours = drawn(LAND, flight.view.camera(frame, flight, 1), time_of_day=18)
    assert np.array_equal(frame.to_rgb(), ours.to_rgb())


def test_a_copy_draws_the_same_and_carries_no_caches():
    camera = Camera(70, LAND.start + Vector(0, 2, 0))
    first, saved = drawn(LAND, camera), pickle.dumps(LAND)
    assert len(saved) < 2000
    for other in pickle.loads(saved), copy.deepcopy(LAND):
        assert np.array_equal(drawn(other, camera).pixels, first.pixels)


@pytest.mark.parametrize("wild", [math.nan, math.inf, -1e300])
def test_wild_numbers_are_refused(wild):
    for call in (
        lambda: LAND.height(wild, 0),
        lambda: LAND.height(0, [1, wild]),
        lambda: LAND.normal(0, wild),
        lambda: LAND.clear_props(wild, 0, 1),
        lambda: LAND.clear_props(0, 0, wild),
        lambda: drawn(LAND, Camera(60, (0, wild, 0))),
        lambda: drawn(LAND, Camera(60, (0, 0, 0), (wild, 0, 0, 0))),
        lambda: drawn(LAND, Camera(), seconds=wild),
    ):
        with pytest.raises(ValueError, match="must be between"):
            call()


@pytest.mark.parametrize("y", [-1e9, -50, 0, 1e6, 1e9])
@pytest.mark.parametrize("x", [0, -1e9])
def test_a_camera_may_be_anywhere(x, y):
    for fov, near in (0.01, 1e-9), (70, 0.01), (179, 1e9):
        assert not np.isnan(drawn(LAND, Camera(fov, (x, y, x), near=near), (33, 20)).depth).any()


def test_the_ground_at_the_feet_has_fine_detail():
    frame = drawn(BARE, Camera(60, LAND.start + Vector(0, 1.7, 0), DOWN))
    green = frame.to_rgb()[..., 1].astype(int)
    assert np.mean(np.diff(green) != 0) > 0.3


def test_light_is_smooth_across_a_crease_close_up():
    ridge = bare(Terrain(heightmap=np.tile(200 - 9.0 * abs(np.arange(-16, 17)), (33, 1))))

    def contrast(clearance, fov):
        camera = Camera(fov, (0, 200 + clearance, 0), DOWN)
        green = drawn(ridge, camera, (40, 400), time_of_day=17).to_rgb()[..., 1]
        return green[:, 17:20].mean() / green[:, 20:23].mean()

    assert contrast(60, 5) > 1.2
    assert contrast(6, 45) == pytest.approx(1, abs=0.06)


def test_grass_stands_around_a_walker():
    camera = Camera(70, LAND.start + Vector(0, 1.7, 0), Quaternion.about(RIGHT, -25))
    grassy, mown = (drawn(land, camera).depth for land in (LAND, BARE))
    assert 0.003 < np.mean(grassy > mown) < 0.5


def test_clearing_removes_near_props_from_one_land_only():
    land = Terrain(0)
    camera, other = Camera(90, land.start + Vector(0, 2, 0)), copy.copy(land)
    wooded, mown = drawn(land, camera).depth, drawn(bare(land), camera).depth
    land.clear_props(land.start.x, land.start.z, 70)
    cleared = drawn(land, camera).depth
    assert wooded[wooded > mown].max() > 1 / 45
    assert 0 < cleared[cleared > mown].max() < 1 / 50
    assert np.array_equal(drawn(other, camera).depth, wooded)


def test_clearings_have_a_limit_that_repeats_do_not_count_towards():
    land = Terrain()
    for x in [*range(1000), 5]:
        land.clear_props(x, 0, 1)
    with pytest.raises(ValueError, match="at most 1000"):
        land.clear_props(-1, 0, 1)


def test_close_up_detail_fades_in_as_the_camera_sinks():
    for clearance in 36, 12:
        above, below = (
            drawn(LAND, Camera(70, LAND.start + Vector(0, clearance + nudge, 0), DOWN)).to_rgb()
            for nudge in (1e-3, -1e-3)
        )
        assert np.abs(above.astype(int) - below).mean() < 0.5


@pytest.mark.parametrize("rate", [(1, 2), (2, 2), (2, 3)])
@pytest.mark.parametrize("size", [(333, 121), (16, 7), (1, 1)])
def test_fewer_samples_keep_the_depths_and_the_outlines(rate, size, monkeypatch):
    land, camera = Terrain(), Camera(80, (0, 480, 0))
    camera.look_at((0, 200, -1000))
    full, sampled = Framebuffer(*size), Framebuffer(*size)
    draw_terrain(full, land, camera)
    monkeypatch.setattr("retro3d.gfx.terrain.renderer._RATES", [(0, rate)])
    draw_terrain(sampled, land, camera)
    assert np.array_equal(full.depth, sampled.depth)
    errors = np.abs(full.to_rgb().astype(int) - sampled.to_rgb()).max(axis=2)
    if size[0] > 100:
        is_sampled = np.arange(size[1]) % (15 * rate[1] + 1) % rate[1] == 0  # within each band
        assert errors[is_sampled, :: rate[0]].mean() < 2
        # Plain enlarging would put land in some of the sky just above the skyline.
        is_sky = full.depth == 0
        is_skyline = is_sky & ~np.roll(is_sky, -1, axis=0)
        assert (errors[is_skyline] > 30).mean() < 0.02
        # It would also put sky in some of the land just below.
        assert (errors[np.roll(is_skyline, 1, axis=0)] > 30).mean() < 0.3
