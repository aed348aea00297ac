"""The terrain renderer by itself, against the plain versions that its page shows."""

import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from retro3d import Camera, Framebuffer, Quaternion
from retro3d.geometry.vector import RIGHT, UP, Vector
from retro3d.gfx.terrain.clipmap import Clipmap
from retro3d.gfx.terrain.cover import Mipmaps, mip_level, mipmaps_of, sample
from retro3d.gfx.terrain.gbuffer import MAX_AMBIENT
from retro3d.gfx.terrain.grid import HEIGHT, SUNLIGHT, morph_range
from retro3d.gfx.terrain.renderer import (
    TerrainRenderer,
    TerrainView,
    cells_per_side,
    fill_gbuffer,
    lod_focal_length,
)
from retro3d.kernels.jit import kernel
from retro3d.kernels.simd import floats, ints, lane
from retro3d.scenes.land.fields import Land
from tests.support import ROOT

SUN = Vector(0.6, 0.3, 0.5).unit()
PAGE = {}
for block in re.findall(
    r"```python\n(.*?)```", (ROOT / "docs/how-it-works/terrain.md").read_text("utf-8"), re.S
):
    exec(block, PAGE)
coordinates = st.floats(-1e6, 1e6)


class Hills(Land):
    top, sea_level = 400.0, -500.0

    def __init__(self, cell=30.0):
        self.cell, self.asked = cell, []

    def heights(self, points, level):
        xs, zs = points
        self.asked.append(len(xs))
        return 300 * np.sin(xs / 37) * np.cos(zs / 29) + 80 / 2**level * np.sin(xs / 5) * np.cos(
            zs / 7
        )


def looking(position, pitch=-90, fov=110, heading=0, roll=0):
    turn = Quaternion.about(UP, heading) * Quaternion.about(RIGHT, pitch)
    return Camera(fov, Vector(*map(float, position)), turn.turned(0, 0, roll), near=0.5)


def gbuffer_from(camera, terrain=None, size=(320, 240), distance=12_000.0):
    frame = Framebuffer(*size)
    geometry = (terrain or TerrainRenderer(Hills())).geometry(
        frame, TerrainView(camera, distance, SUN)
    )
    fill_gbuffer(frame, geometry, camera)
    return frame, geometry


def triangles_within(reach, corners):
    """From (triangles, 3, 3). Each starts at its least corner, which keeps the winding."""
    has_area = (corners != np.roll(corners, 1, axis=1)).any(axis=2).all(axis=1)
    near = (
        corners[has_area & (np.abs(corners[..., ::2]) <= reach).all(axis=(1, 2))].round(2).tolist()
    )
    return sorted(each[each.index(min(each)) :] + each[: each.index(min(each))] for each in near)


@pytest.mark.parametrize("cell", [2.0, 30.0])
def test_near_the_eye_it_is_the_plain_grid(cell):
    vertices, faces = PAGE["plain_terrain"](Hills(cell), 12)
    camera = looking((0, 420, 0), fov=150)
    frame, fast = gbuffer_from(camera, TerrainRenderer(Hills(cell)), (1200, 1200))
    assert morph_range(cells_per_side(lod_focal_length(frame, camera)))[0] > 12
    plain = triangles_within(12 * cell, np.array(vertices)[faces])
    ours = triangles_within(12 * cell, fast.vertices.T[fast.faces.T].astype(float))
    assert np.allclose(ours, plain, atol=0.011)


@settings(max_examples=15)
@given(
    coordinates,
    coordinates,
    st.floats(450, 9000),
    st.floats(-70, 30),
    st.floats(0, 360),
    st.floats(0, 360),
)
def test_culling_changes_no_pixel(x, z, altitude, pitch, heading, roll):
    camera, terrain = looking((x, altitude, z), pitch, 70, heading, roll), TerrainRenderer(Hills())
    frame, culled = gbuffer_from(camera, terrain, (96, 60))
    count, everything = len(culled.colors), Framebuffer(96, 60)
    with pytest.MonkeyPatch.context() as patch:
        from retro3d.gfx.terrain import renderer as module

        real = module._frustum
        patch.setattr(
            module, "_frustum", lambda *a: real(*a)._replace(sides=(Vector(0.0, 0.0, 0.0),) * 4)
        )
        everything, whole = gbuffer_from(camera, terrain, (96, 60))
    assert np.array_equal(frame.depth, everything.depth)
    assert count < 0.7 * len(whole.colors)


@settings(max_examples=15)
@given(
    coordinates,
    coordinates,
    st.floats(450, 20_000),
    st.sampled_from([(16, 9), (160, 120), (400, 300)]),
)
def test_levels_meet_without_cracks(x, z, altitude, size):
    frame, _ = gbuffer_from(looking((x, altitude, z)), size=size, distance=12_000 + 3 * altitude)
    assert frame.depth.all()


@pytest.mark.parametrize("far", [0, 1920 * 520])
def test_nothing_pops_when_a_level_moves_on_or_is_dropped(far):
    terrain = TerrainRenderer(Hills())
    side = cells_per_side(lod_focal_length(Framebuffer(320, 240), looking((0, 0, 0))))
    dropping = 400 + 2 * 30 * morph_range(side)[1]
    for position in [*((far + 30 * 2**n, 700, 5) for n in range(4)), (far + 5, dropping, 5)]:
        cameras = [looking(np.add(position, nudge), -40) for nudge in (-0.01, 0.01)]
        before, after = (gbuffer_from(camera, terrain)[0] for camera in cameras)
        near = before.depth > 1 / 11_000
        assert np.mean(np.abs(before.to_rgb().astype(int) - after.to_rgb())[near] > 12) < 0.004
        assert np.mean(np.abs(after.depth[near] / before.depth[near] - 1) > 0.002) < 0.002
        assert np.array_equal(after.pixels, gbuffer_from(cameras[1])[0].pixels)


def test_each_step_asks_for_one_levels_new_rim_at_most():
    clipmap = Clipmap(hills := Hills(), 48)
    clipmap.follow(Vector(1.0, 90.0, 1.0), 16_000, SUN)
    asked = []
    for x in range(1, 4000, 4):
        hills.asked = []
        clipmap.follow(Vector(x, 90.0, 1.0), 16_000, SUN)
        asked.append(sum(hills.asked))
    assert set(asked) == {0, 2 * 49}


def test_detail_follows_the_resolution():
    camera = looking((0, 500, 0), -10, 80)
    tiny, large = (len(gbuffer_from(camera, size=s)[1].colors) for s in ((16, 9), (640, 360)))
    assert tiny < large / 5


@pytest.mark.parametrize(
    "direction", [(1, 0), (-1, 0), (0, 1), (0, -1), (1, 0.5), (-0.4, -1), (-1, 1)]
)
def test_swept_shadows_are_those_that_rays_find(direction):
    hills, sun = Hills(), Vector(direction[0], 0.25, direction[1]).unit()
    clipmap = Clipmap(hills, 64)
    clipmap.follow(Vector(0.0, 300.0, 0.0), 8000, sun)
    column, row = clipmap.grids.origins[0]
    swept = clipmap.grids.points[0, ::4, ::4, SUNLIGHT] < 0.5
    lines = range(0, 65, 4)
    plain = np.array(
        [[PAGE["is_in_shadow"](hills, column + x, row + z, sun) for x in lines] for z in lines]
    )
    assert 0.05 < plain.mean() < 0.9
    assert np.mean(swept == plain) > 0.88


def test_a_far_mountain_shades_the_finest_level():
    class Wall(Hills):
        top = 3000.0

        def heights(self, points, level):
            return np.where(points[0] > 200, 3000.0, 0.0)

    for rise, expected in (0.3, 0), (0.9, 1):
        clipmap = Clipmap(Wall(), 32)
        clipmap.follow(Vector(0.0, 50.0, 0.0), 12_000, Vector(1.0, rise, 0.0).unit())
        assert not clipmap.grids.points[0, ..., HEIGHT].any()
        assert (clipmap.grids.points[0, ..., SUNLIGHT] == expected).all()


def test_the_slope_that_faces_the_sun_is_the_bright_one():
    class Slope(Hills):
        top, sea_level = 1e5, -1e5

        def heights(self, points, level):
            return self.rise * points.sum(axis=0)

    lights = []
    for Slope.rise in -20.0, 20.0:
        frame, _ = gbuffer_from(looking((0, 300, 0), fov=30), TerrainRenderer(Slope()), (8, 8))
        lights.append(frame.pixels & 255)
    assert lights[0].min() > 200 > MAX_AMBIENT > lights[1].max()


@kernel
def texel_at(texture: Mipmaps, column: int, row: int, footprint: float):
    return lane(sample(texture, ints(column), ints(row), mip_level(floats(footprint))), 0)


def test_a_wide_footprint_reads_the_mean_of_the_texels_in_it():
    picture = np.random.default_rng(1).integers(256, size=(16, 16), dtype=np.uint32)
    texture = mipmaps_of(picture * 0x01000001)
    assert texel_at(texture, 5 + 32, 9 - 16, 0.3) & 255 == picture[9, 5]
    for footprint, block in (2.5, picture[8:10, 4:6]), (4.0, picture[8:12, 4:8]), (1e9, picture):
        texel = int(texel_at(texture, 5, 9, footprint))
        assert texel & 255 == texel >> 24 & 255 == pytest.approx(block.mean(), abs=2)
