"""Textures, colors at the vertices, light, fog, blending, copies and billboards."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from examples.naive_rasterizer import nearest_texels, rasterize
from retro3d import (
    Camera,
    Fog,
    Framebuffer,
    Light,
    Mesh,
    PointLight,
    Quaternion,
    Texture,
    draw_billboards,
    draw_copies,
    draw_mesh,
)
from retro3d.kernels import threads

SIZE = 61, 40
seeds = st.integers(0, 10**6)
QUAD, UVS = [(0, 1, 2), (0, 2, 3)], np.array([(0, 0), (0, 1), (1, 1), (1, 0)])
CHECKS = (np.indices((64, 64)).sum(axis=0) % 2 * 255).astype(np.uint8)[..., None].repeat(3, axis=2)


def square(depth=1.0, colors=0xFFFFFF, **options):
    """It just fills a square frame at 90 degrees."""
    corners = np.array([(-1, 1, -1), (-1, -1, -1), (1, -1, -1), (1, 1, -1)]) * depth
    return Mesh(corners, QUAD, colors, **options)


def floor(side, **options):
    corners = np.array([(-1, 0, -1), (-1, 0, 1), (1, 0, 1), (1, 0, -1)]) * side - (0, 1, 0)
    return Mesh(corners, QUAD, **options)


def drawn(mesh, size=(8, 8), backdrop=0, **options):
    frame = Framebuffer(*size)
    frame.clear(backdrop)
    draw_mesh(frame, mesh, Camera(90), **options)
    return frame


def middle(frame):
    return frame.to_rgb()[frame.height // 2, frame.width // 2].tolist()


def rgb(colors):
    return np.asarray(colors)[..., None] >> np.array([16, 8, 0]) & 255


@given(seeds, st.booleans(), st.sampled_from([1, 10]))
def test_colors_and_textures_match_the_naive_rasterizer_across_the_near_plane(
    seed, is_textured, stretch
):
    rng = np.random.default_rng(seed)
    vertices = rng.normal((0, 0, -2), (3 * stretch, 3 * stretch, 3), (60, 3))
    faces, uvs = np.arange(60).reshape(-1, 3), rng.uniform(-2, 3, (60, 2))
    tints, colors = rng.integers(0, 2**24, 60), rng.integers(0, 2**24, 20) | 0x808080
    if seed % 3 == 0:
        tints, colors = (tints & 255) * 0x010101, colors * 0 + 0xFFFFFF
    image = rng.integers(0, 256, (*rng.integers(1, 20, 2), 3), np.uint8)

    def shade(face, weights):
        color = weights @ rgb(tints[faces[face]]) * rgb(colors[face]) / 255
        return color * (
            nearest_texels(image, weights @ uvs[faces[face]]) / 255 if is_textured else 1
        )

    texture = Texture(image, mipmaps=False) if is_textured else None
    frame = drawn(Mesh(vertices, faces, colors, uvs, texture, tints), SIZE)
    errors = np.abs(frame.to_rgb() - rasterize(vertices, faces, shade, SIZE, fov=90)).max(axis=2)
    assert np.mean(errors <= 3) > 0.99
    assert frame.pixels.max() <= 0xFFFFFF


@pytest.mark.parametrize("shape", [(1, 1), (5, 7), (16, 16), (3, 300)])
def test_a_texture_shows_exactly_upright_and_repeats(shape):
    image = np.random.default_rng(1).integers(0, 256, (*shape, 3), np.uint8)
    Image.fromarray(image).save("a.png")
    for source in image, "a.png", Image.open("a.png"):
        mesh = square(uvs=UVS * 2 - 3, texture=Texture(source))
        frame = Framebuffer(2 * shape[1], 2 * shape[0], shape[0] / shape[1])
        draw_mesh(frame, mesh, Camera(90))
        assert np.array_equal(frame.to_rgb(), np.tile(image, (2, 2, 1)))


def test_mipmaps_calm_a_far_floor_and_leave_a_near_one_sharp():
    def rows(mipmaps):
        mesh = floor(500, uvs=UVS * 100.0, texture=Texture(CHECKS, mipmaps=mipmaps))
        return drawn(mesh, (200, 200)).to_rgb()[..., 0].astype(int)

    assert np.abs(rows(True)[101:115] - 128).max() <= 1
    assert set(rows(False)[101:115].ravel()) == set(rows(True)[140:].ravel()) == {0, 255}


def test_the_mipmap_follows_the_longer_side_of_a_footprint():
    for uvs in UVS * (4, 0.1), UVS * (0.1, 4):
        assert np.ptp(drawn(square(uvs=uvs, texture=Texture(CHECKS)), (64, 64)).pixels) == 0


def test_bilinear_mixes_neighbors_and_wraps_round():
    image = np.random.default_rng(2).integers(0, 256, (3, 5, 3), np.uint8)
    frame = drawn(square(uvs=UVS, texture=Texture(image, bilinear=True)), (60, 60))
    large = Image.fromarray(np.tile(image, (3, 3, 1))).resize((180, 180), Image.Resampling.BILINEAR)
    assert np.abs(frame.to_rgb() - np.asarray(large, int)[60:120, 60:120]).max() <= 3


def test_a_cut_out_writes_neither_color_nor_depth():
    texture = Texture(np.uint8([[(200, 0, 0, 255), (0, 200, 0, 0)]]))
    frame = drawn(square(uvs=UVS, texture=texture), backdrop=7)
    assert frame.pixels[4].tolist() == [0xC80000] * 4 + [7] * 4
    assert frame.depth[4].tolist() == pytest.approx([1] * 4 + [0] * 4)


def test_half_transparent_surfaces_mix_and_hide_nothing():
    glass = Texture(np.uint8([[(200, 0, 0, 128)]]))
    for frame in (
        drawn(square(uvs=UVS, texture=glass), backdrop=0x0000C8),
        drawn(square(colors=0xC80000, opacity=0.5), backdrop=0x0000C8),
        drawn(square(colors=0xC80000), backdrop=0x0000C8, opacity=0.5),
    ):
        assert np.abs(frame.to_rgb() - np.array([100, 0, 100])).max() <= 1
        assert not frame.depth.any()
        assert frame.pixels.max() <= 0xFFFFFF


@pytest.mark.parametrize("depths", [(1, 2), (2, 1)])
def test_see_through_faces_and_copies_go_far_to_near(depths):
    corners = np.array([(-9, 9, -1), (-9, -9, -1), (9, -9, -1), (9, 9, -1)])
    colors = [{1: 0xFF0000, 2: 0x0000FF}[depth] for depth in depths]
    vertices = np.vstack([corners * (1, 1, depth) for depth in depths])
    panes = Mesh(vertices, [*QUAD, *np.add(QUAD, 4)], np.repeat(colors, 2), opacity=0.5)
    copies = Framebuffer(8, 8)
    places = [(0, 0, 1 - depth) for depth in depths]
    draw_copies(copies, Mesh(corners, QUAD, opacity=0.5), Camera(90), places, tints=colors)
    for frame in drawn(panes), copies:
        assert np.abs(frame.to_rgb() - np.array([128, 0, 64])).max() <= 1


@pytest.mark.parametrize("normals", [None, "smooth", [(0, 0, 5)] * 4])
def test_ambient_and_sun_add_up_by_channel(normals):
    light = Light(sun=(0, math.sqrt(3), 1), sun_color=0xC86400, ambient=(20, 40, 60))
    assert middle(drawn(square(normals=normals), light=light)) == pytest.approx(
        [120, 90, 60], abs=1
    )


def test_a_point_light_falls_off_to_nothing_at_its_radius():
    def lit(position):
        light = Light(ambient=0, points=[PointLight(position, 0xFF8000, radius=4)])
        tiny = Mesh(np.array([(-1, -1, 0), (1, -1, 0), (0, 2, 0)]), [(0, 1, 2)])
        frame = Framebuffer(8, 8)
        draw_mesh(frame, tiny, Camera(90, (1e7, 0, 1)), (1e7, 0, 0), light=light)
        return middle(frame)

    assert lit((1e7, 0, 2)) == pytest.approx([255 * 0.75**2, 128 * 0.75**2, 0], abs=1)
    assert lit((1e7, 0, 4.1)) == lit((1e7, 0, -2)) == [0, 0, 0]


def test_light_is_smooth_between_normals():
    normals = [(-1, 0, 1), (-1, 0, 1), (1, 0, 1), (1, 0, 1)]
    light = Light(sun=(1, 0, 1), sun_color=0xFFFFFF, ambient=0)
    row = drawn(square(normals=normals), (16, 16), light=light).to_rgb()[8, :, 0]
    assert row == pytest.approx((np.arange(16) + 0.5) * 255 / 16, abs=1)


def test_scale_stretches_tips_normals_and_may_mirror():
    slope = Mesh([(-1, -1, 1), (1, -1, 1), (0, 1, -1)], [(0, 1, 2)])
    light = Light(sun=(0, 1, 0), sun_color=0xFFFFFF, ambient=0)
    for scale, rise in (
        (1, 1 / math.sqrt(2)),
        ((1, 2, 1), 1 / math.sqrt(5)),
        ((-1, 1, 1), 1 / math.sqrt(2)),
    ):
        frame = drawn(slope, (32, 32), position=(0, 0, -4), scale=scale, light=light)
        assert middle(frame)[0] == pytest.approx(255 * rise, abs=1)
    assert np.count_nonzero(drawn(square(), (16, 16), scale=(0.5, 0.25, 1)).pixels) == 8 * 4


@pytest.mark.parametrize("normals", [None, "smooth"])
def test_the_back_of_a_two_sided_face_shows_and_is_lit_from_its_own_side(normals):
    turned = {"position": (0, 0, -2), "orientation": Quaternion.about((0, 1, 0), 180)}
    assert not drawn(square(normals=normals), **turned).pixels.any()
    both = square(normals=normals, two_sided=True)
    assert [middle(drawn(both, sun=(0, 0, z), **turned))[0] for z in (1, -1)] == [255, 102]


def test_fog_is_linear_in_depth_and_hides_added_light():
    fog = Fog((0, 0, 200), 10, 30)
    seen = [middle(drawn(square(depth, 0xC80000), fog=fog)) for depth in (5, 15, 40)]
    assert np.abs(np.subtract(seen, [(200, 0, 0), (150, 0, 50), (0, 0, 200)])).max() <= 1
    assert middle(drawn(square(40), backdrop=9, fog=fog, blend="add")) == [0, 0, 9]


def test_affine_textures_are_even_on_screen_and_snapped_vertices_hold_still():
    wall = [(-1, 1, -1), (-1, -1, -1), (3, -1, -3), (3, 1, -3)]
    mesh = Mesh(wall, QUAD, uvs=UVS, texture=Texture(np.uint8([[(9, 9, 9), (99, 99, 99)]])))
    near = [
        (drawn(mesh, (80, 80), affine=affine).pixels[40] == 0x090909).sum()
        for affine in (False, True)
    ]
    assert near == [60, 40]
    gem = Mesh([(-0.5, -0.3, -1), (0.6, -0.5, -1), (0.1, 0.7, -1)], [(0, 1, 2)])
    for snap, is_still in (True, True), (False, False):
        first, second = (drawn(gem, (40, 40), position=(x, 0, 0), snap=snap) for x in (0, 0.02))
        assert np.array_equal(first.pixels, second.pixels) == is_still


@given(seeds)
def test_copies_look_like_one_call_for_each(seed):
    rng = np.random.default_rng(seed)
    mesh = Mesh(
        rng.normal(size=(9, 3)),
        rng.integers(0, 9, (13, 3)),
        rng.integers(0, 2**24, 13),
        two_sided=seed % 2,
    )
    places, scales, tints = (
        rng.normal((0, 0, -3), 5, (30, 3)),
        rng.uniform(-1, 2, (30, 3)),
        rng.integers(0, 2**24, 30),
    )
    turns = [Quaternion.about(rng.normal(size=3), rng.uniform(0, 360)) for _ in places]
    light = Light((1, 2, 3), points=[PointLight((0, 0, -3))])
    together, apart = Framebuffer(*SIZE), Framebuffer(*SIZE)
    draw_copies(together, mesh, Camera(90), places, turns, scales, tints, light=light)
    for place, turn, scale, tint in zip(places, turns, scales, tints, strict=True):
        draw_mesh(apart, mesh, Camera(90), place, turn, scale=scale, tint=tint, light=light)
    assert np.array_equal(together.pixels, apart.pixels)


def test_billboards_face_the_camera_pick_their_frame_and_test_depth():
    sheet = Texture(
        np.arange(1, 7, dtype=np.uint8).reshape(2, 3, 1).repeat(3, 2).repeat(4, 0).repeat(2, 1)
    )
    camera, frame = Camera(90, (10, 0, 0)), Framebuffer(40, 40)
    camera.look_at((0, 0, 0))
    places = [(0, 0, 5), (0, 0, -5), (-10, 0, -10)]
    draw_billboards(frame, sheet, camera, places, [4, 4, 16], frames=[1, 10, 2], sheet=(3, 2))
    blue = frame.pixels & 255
    assert np.argwhere(blue == 2)[[0, -1]].tolist() == [[16, 8], [23, 11]]
    assert [(blue == value).sum() for value in (2, 5, 3)] == [32, 32, 128 - 32]


def test_an_upright_billboard_is_foreshortened_from_above():
    camera, counts = Camera(60, (0, 10, 10)), []
    camera.look_at((0, 0, 0))
    for upright in False, True:
        frame = Framebuffer(200, 200)
        draw_billboards(frame, Texture(CHECKS[:1, 1:2]), camera, [(0, 0, 0)], 4, upright=upright)
        counts.append(np.count_nonzero(frame.pixels))
    assert counts[1] / counts[0] == pytest.approx(math.sqrt(0.5), abs=0.06)


def test_wide_frames_and_any_number_of_threads_give_one_picture(monkeypatch):
    rng, pictures = np.random.default_rng(5), []
    texture = Texture(rng.integers(0, 256, (40, 50, 3), np.uint8))
    mesh = Mesh(
        rng.normal((0, 0, -2), (3, 0.05, 2), (900, 3)),
        np.arange(900).reshape(-1, 3),
        uvs=rng.random((900, 2)),
        texture=texture,
    )
    monkeypatch.setattr(threads, "SMALLEST_PART", 0.001)
    for count in 1, 2, 7:
        monkeypatch.setattr(threads, "MAX_THREADS", count)
        pictures.append(drawn(mesh, (7680, 70)).pixels)
    assert np.mean(pictures[0] > 0) > 0.5
    assert np.array_equal(pictures[0], pictures[1])
    assert np.array_equal(pictures[0], pictures[2])


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: square(texture=Texture(CHECKS)), "needs uvs"),
        (lambda: square(uvs=UVS[:3], texture=Texture(CHECKS)), r"\(4, 2\)"),
        (lambda: square(uvs=UVS, texture=CHECKS), "retro3d.Texture"),
        (lambda: square(vertex_colors=[1, 2]), "colors"),
        (lambda: square(normals="soft"), "smooth"),
        (lambda: square(opacity=2), "opacity"),
        (lambda: Texture(CHECKS / 255), "uint8"),
        (lambda: Texture(np.zeros((1, 8193, 3), np.uint8)), "8192"),
        (lambda: drawn(square(), fog=Fog(0, 5, 5)), "fog must start"),
        (lambda: drawn(square(), light=Light(points=[PointLight((0, 0, 0))] * 17)), "16"),
        (lambda: drawn(square(), position=(1, 2)), "position"),
        (lambda: drawn(square(), fogg=None), "fogg"),
        (
            lambda: draw_copies(Framebuffer(1, 1), square(), Camera(), np.eye(3), scales=[1, 2]),
            "scales",
        ),
    ],
)
def test_bad_arguments_are_refused(call, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        call()
