"""The sky and the blob shadow."""

import contextlib
import math

import numpy as np
import pytest

from retro3d import Camera, Fog, Framebuffer, Mesh, Quaternion, draw_mesh, draw_shadow, draw_sky
from retro3d.geometry.vector import UP
from retro3d.gfx.sky import SHADES, Sky, shade_sky, view_rays

FLOOR = Mesh.plane(60)


def looking(position, target=(0, 0, 0), roll=0):
    camera = Camera(position=position)
    camera.look_at(target)
    camera.orientation *= Quaternion.about((0, 0, 1), roll)
    return camera


def rays_of(frame, camera):
    corner, ddx, ddy = np.array(view_rays(frame, camera))
    ys, xs = np.indices((frame.height, frame.width, 1))[:2]
    return corner + xs * ddx + ys * ddy


def points_of(frame, camera):
    """Return the x, y and z that each pixel shows."""
    points = camera.position + rays_of(frame, camera) / np.maximum(frame.depth, 1e-9)[..., None]
    return points.transpose(2, 0, 1)


def test_the_sky_is_the_same_before_and_after_a_mesh():
    before, after, camera = Framebuffer(61, 35), Framebuffer(61, 35), looking((1, 1, 3))
    draw_sky(before, camera)
    for frame in before, after:
        draw_mesh(frame, Mesh.box(color=0x123456), camera)
    draw_sky(after, camera)
    assert (before.to_rgb() == after.to_rgb()).all()
    assert ((after.pixels & 0xFFFFFF == 0x123456) == (after.depth > 0)).all()


@pytest.mark.parametrize("roll", [0, 40, 180])
def test_the_horizon_follows_the_camera(roll):
    frame, camera = Framebuffer(80, 60), looking((0, 1, 6), roll=roll)
    draw_sky(frame, camera, None, zenith=0x0000FF, horizon=0, ground=(255, 0, 0))
    red, _, blue = frame.to_rgb().astype(int).transpose(2, 0, 1)
    heights = rays_of(frame, camera)[..., 1]
    assert (np.sign(blue - red) == np.sign(heights))[abs(heights) > 0.01].all()


@pytest.mark.parametrize("width", [100, 403])
def test_sky_and_fog_are_those_of_each_pixels_own_ray(width):
    """The larger frame's sky is interpolated, across a gradient that runs along its rows."""
    frame, camera = Framebuffer(width, 9), looking((0, 0, 6), roll=90)
    frame.clear(0xFF0000)
    frame.depth[::2] = 1 / 50
    levels = np.clip(np.arange(SHADES) - SHADES // 2 + 128, 0, 255).astype(np.uint32)
    shade_sky(frame, camera, Sky(levels, UP, -1, 0), 100)
    rays = rays_of(frame, camera)
    length = np.linalg.norm(rays, axis=2)
    sky = levels[((rays[..., 1] / length + 1) * SHADES / 2).astype(int)]
    distance = np.minimum(length / np.maximum(frame.depth, 1e-9) / 100, 1)
    haze = (2 * distance**2 + distance) / 3
    expected = np.dstack([255 * (1 - haze), 0 * haze, sky * haze])
    assert np.abs(frame.to_rgb() - expected).max() < 4


def test_the_sun_is_where_it_is_put_unless_it_has_set():
    for sun, color in ((3, 1, 2), 0xFFFFFF), ((3, -1, 2), 0):
        frame = Framebuffer(41, 41)
        draw_sky(frame, looking((0, 0, 0), sun), sun, 0, 0, 0, 0xFFFFFF)
        assert (frame.to_rgb()[20, 20] >= 250).all() == bool(color)


def test_fogged_ground_has_no_edge_against_the_sky():
    frame, camera, fog = Framebuffer(80, 60), Camera(position=(0, 2, 0)), Fog(0x807060, 1, 9)
    draw_sky(frame, camera, fog=fog)
    draw_mesh(frame, FLOOR, camera, fog=fog)
    assert abs(frame.to_rgb()[30:42].astype(int) - (0x80, 0x70, 0x60)).max() <= 2


@pytest.mark.parametrize("seed", range(12))
def test_a_shadow_on_a_slope_matches_a_plain_version(seed):
    random = np.random.default_rng(seed)
    frame = Framebuffer(93, 70, random.uniform(0.7, 1.4))
    camera = looking(tuple(random.uniform((-2, 1.5, -2), (2, 4, 2))), roll=random.uniform(0, 360))
    draw_mesh(frame, FLOOR, camera, orientation=Quaternion.about((1, 0, 1), random.uniform(0, 25)))
    radii, height = random.uniform(0.5, 2, 2), random.uniform(0, 2)
    turn = Quaternion.about((0, 1, 0), random.uniform(0, 360))
    draw_shadow(frame, camera, (0, height, 0), tuple(radii), 0.8, turn, reach=4)
    x, y, z = points_of(frame, camera)
    u, v = ((x * axis.x + z * axis.z) for axis in (turn.right, turn.forward))
    t = ((1 - (u / radii[0]) ** 2 - (v / radii[1]) ** 2) / 0.75).clip(0, 1)
    fade = (1 - ((y - height) / np.where(y > height, radii.max(), 4)) ** 2).clip(0, 1)
    expected = 255 * (1 - 0.8 * t * t * (3 - 2 * t) * fade) * (frame.depth > 0)
    assert expected[frame.depth > 0].min() < 120
    assert abs(frame.to_rgb()[..., 0] - expected).max() <= 2


def test_a_wall_stays_clear_at_the_frames_border():
    frame, camera = Framebuffer(40, 30), looking((0, 2, 3), (0, 0, 1))
    draw_mesh(frame, Mesh.box((90, 90, 2)), camera)
    draw_shadow(frame, camera, (0, 2, 1), 5)
    assert frame.to_rgb().min() == 255


def test_a_shadow_seen_from_above_is_not_cut_off():
    frame, camera = Framebuffer(120, 120), looking((0, 12, 0.01))
    draw_mesh(frame, FLOOR, camera)
    draw_shadow(frame, camera, (0, 0, 0), 2, opacity=1)
    x, _, z = points_of(frame, camera)
    assert frame.to_rgb()[np.hypot(x, z) < 1.9].max() < 255


@pytest.mark.parametrize("roll", [0, 70])
def test_a_shadow_falls_on_both_levels_of_a_step_but_not_on_its_wall(roll):
    frame, camera = Framebuffer(160, 120), looking((1, 2.5, 4), roll=roll)
    draw_mesh(frame, FLOOR, camera)
    draw_mesh(frame, Mesh.box((4, 2, 2)), camera, (0, 0, -1))
    depth = frame.depth.copy()
    draw_shadow(frame, camera, (0, 1, 0), 1)
    (x, y, z), red = points_of(frame, camera), frame.to_rgb()[..., 0]
    is_under = np.hypot(x, z) < 0.5
    assert red[is_under & (abs(y - 1) < 1e-3)].max() < 130
    assert np.median(red[is_under & (abs(y) < 1e-3)]) < 130
    assert red[is_under & (abs(y - 0.5) < 0.4)].min() == 255
    assert (frame.depth == depth).all()


@pytest.mark.parametrize("eye", [(0, 5, 7), (6, 4, 5), (0, 0.9, 8)], ids=str)
@pytest.mark.parametrize(("tilt", "roll"), [(0, 0), (15, 70)])
def test_a_platform_keeps_the_shadow_off_the_floor_beneath(eye, tilt, roll):
    def shaded_floor(caster_x):
        frame, camera = Framebuffer(320, 240), looking(eye, (0, 1, 0), roll)
        draw_mesh(frame, FLOOR, camera)
        slope = Quaternion.about((1, 0, 0), tilt)
        draw_mesh(frame, Mesh.box((3, 0.2, 3)), camera, (0, 2, 0), slope)
        draw_shadow(frame, camera, (caster_x, 2.8, 0), 0.6, 1, reach=9)
        x, y, _ = points_of(frame, camera)
        return x[(abs(y) < 1e-3) & (frame.to_rgb()[..., 0] < 240)]

    assert len(shaded_floor(0)) == 0
    # At the platform's edge, half of the shadow falls past it.
    assert 1.2 < shaded_floor(1.5).min() < 1.8 < 1.9 < shaded_floor(1.5).max()


def test_a_shadow_is_hidden_by_fog_and_leaves_a_ceiling_alone():
    frame, camera, fog = Framebuffer(60, 40), looking((0, 3, 9)), Fog(0x8090A0, 1, 5)
    draw_mesh(frame, FLOOR, camera, fog=fog)
    before = frame.to_rgb()
    draw_shadow(frame, camera, (0, 0, 0), 2, fog=fog)
    assert abs(frame.to_rgb().astype(int) - before).max() <= 1
    frame.clear()
    draw_mesh(frame, Mesh.box((90, 1, 90)), below := looking((0, -3, 2)))
    draw_shadow(frame, below, (0, 0.5, 0))
    assert frame.to_rgb().min() == 255


def test_wild_numbers_are_drawn_or_refused():
    random = np.random.default_rng(1)
    values = [0, 1, -1, 0.5, 2, 1e-30, 1e30, -1e300, math.inf, math.nan]
    for _ in range(400):
        frame = Framebuffer(*random.integers(1, 20, 2))
        frame.depth[:] = 0.5
        wild = np.where(random.random(15) < 0.2, random.choice(values, 15), 0.5).tolist()
        camera = Camera(position=wild[:3], orientation=wild[3:7])
        with contextlib.suppress(ValueError):
            draw_shadow(frame, camera, wild[7:10], wild[10], orientation=wild[11:])
        with contextlib.suppress(ValueError):
            draw_sky(frame, camera, wild[7:10])
        assert (frame.depth == 0.5).all()
