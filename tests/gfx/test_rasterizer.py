"""The fast rasterizer against the scanline one, and the faults that its design invites."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import retro3d as r
from examples import naive_rasterizer, scanline_rasterizer

QUAD, UVS = [(0, 1, 2), (0, 2, 3)], np.array([(0, 0), (0, 1), (1, 1), (1, 0)], float)
SQUARE = np.array([(-1, 1, -1), (-1, -1, -1), (1, -1, -1), (1, 1, -1)], float)
WHITE = np.full((8, 8, 3), 255, np.uint8)
seeds = st.integers(0, 10**6)


def drawn(mesh, size=(64, 64), camera=None, backdrop=0, **options):
    frame = r.Framebuffer(*size)
    frame.clear(backdrop)
    r.draw_mesh(frame, mesh, camera or r.Camera(90), **options)
    return frame


def billboard(texture, distance, size=(160, 120), backdrop=0, **options):
    frame = r.Framebuffer(*size)
    frame.clear(backdrop)
    r.draw_billboards(frame, texture, r.Camera(), [(0.013, 0.007, -distance)], **options)
    return frame.to_rgb()


def grid(side):
    corner = np.arange(side * side).reshape(side, side)[:-1, :-1].ravel()
    return (corner[:, None, None] + [[0, side, side + 1], [0, side + 1, 1]]).reshape(-1, 3)


@settings(max_examples=8)
@given(seeds)
def test_the_scanline_rasterizer_agrees_with_the_naive_one(seed):
    rng, faces = np.random.default_rng(seed), np.arange(30).reshape(-1, 3)
    vertices, colors = rng.normal((0, 0, -2), 3, (30, 3)), rng.uniform(0, 255, (30, 3))
    scanned = scanline_rasterizer.rasterize(vertices, colors, faces, lambda c: c, (40, 30))
    naive = naive_rasterizer.rasterize(vertices, faces, lambda f, w: w @ colors[faces[f]], (40, 30))
    assert scanned == pytest.approx(naive, abs=1e-6)


@settings(max_examples=25)
@given(seeds, st.sampled_from([16, 250, 1024, 4000]), st.sampled_from([0.02, 0.3, 2]))
def test_textures_are_sampled_within_half_a_texel(seed, side, repeats):
    """Each texel's color is its column, and no mipmap hides a fast change."""
    rng, faces, size = np.random.default_rng(seed), np.arange(24).reshape(-1, 3), (96, 40)
    vertices, us = rng.normal((0, 0, -2), 3, (24, 3)), rng.uniform(-repeats, repeats, (24, 1))
    columns = np.arange(side)[None, :, None] >> np.array([16, 8, 0]) & 255
    texture = r.Texture(columns.astype(np.uint8), mipmaps=False)
    frame = drawn(r.Mesh(vertices, faces, uvs=us * (1, 0), texture=texture), size)
    exact = scanline_rasterizer.rasterize(vertices, us, faces, lambda u: (*u, 1, 0), size, 90)
    is_covered = exact[..., 1] > 0
    assert np.mean(is_covered == (frame.depth > 0)) > 0.998
    # The texel that was taken has its center half a texel from any point inside it.
    errors = (frame.pixels + 0.5 - exact[..., 0] * side + side / 2) % side - side / 2
    assert np.count_nonzero(np.abs(errors[is_covered]) > 1) <= 4  # where triangles cross


@settings(max_examples=10)
@given(seeds)
def test_culling_and_sorting_clusters_changes_nothing(seed):
    """Walls hide most of a heap of triangles that surrounds the camera."""
    rng = np.random.default_rng(seed)
    small = rng.normal(0, 6, (700, 1, 3)) + rng.normal(0, 0.5, (700, 3, 3))
    vertices = np.vstack([small, rng.normal(0, 4, (12, 3, 3))]).reshape(-1, 3)
    faces, colors = np.arange(len(vertices)).reshape(-1, 3), np.arange(1, 713)
    exact = scanline_rasterizer.rasterize(
        vertices, colors.repeat(3)[:, None], faces, lambda c: c, (48, 32), 90
    )
    pixels = drawn(r.Mesh(vertices, faces, colors), (48, 32)).pixels
    assert np.count_nonzero(pixels != exact[..., 0].round()) <= 2


@given(seeds, st.sampled_from([0.01, 1e-4]))
def test_a_closed_surface_around_the_camera_has_no_cracks(seed, near):
    rng = np.random.default_rng(seed)
    latitude, longitude = np.indices((21, 21)).reshape(2, -1) * [[np.pi / 20], [np.pi / 10]]
    ring = np.sin(latitude).round(12)
    points = np.c_[ring * np.cos(longitude), np.cos(latitude), ring * np.sin(longitude)].round(9)
    ball = r.Mesh(points * rng.choice([1, 300], 3), grid(21), 1, two_sided=True)
    turn = r.Quaternion.about(rng.normal(size=3), rng.uniform(0, 360))
    camera = r.Camera(rng.uniform(20, 150), rng.uniform(-0.4, 0.4, 3), turn, near)
    assert (drawn(ball, (320, 200), camera, blend="add").pixels == 1).all()


@given(seeds)
def test_slivers_keep_their_colors_in_range(seed):
    """A channel that overflowed would show as the opposite extreme."""
    rng = np.random.default_rng(seed)
    ends = rng.uniform((-3, -1, -9), (3, 1, -0.3), (400, 2, 3))
    third = ends.mean(axis=1, keepdims=True) + rng.normal(0, 1e-4, (400, 1, 3))
    vertices = np.concatenate([ends, third], axis=1).reshape(-1, 3)
    tints = np.tile([0xFF0080, 0xFF0080, 0xC04080], 400)
    mesh = r.Mesh(vertices, np.arange(1200).reshape(-1, 3), vertex_colors=tints, two_sided=True)
    frame = drawn(mesh, (1500, 500))
    red, green, _ = frame.to_rgb()[frame.depth > 0].T
    assert len(red) > 50
    assert np.mean((red > 128) & (green < 128)) > 0.99


@pytest.mark.parametrize("normals", [None, "smooth", "given"])
def test_new_vertices_look_like_a_new_mesh(normals):
    rng = np.random.default_rng(3)
    flat = np.c_[np.indices((15, 15))[::-1].reshape(2, -1).T / 7 - 1, np.full(225, -2)] * (1, -1, 1)
    bent = flat * 1.5 + rng.normal(0, 0.03, flat.shape) + (0.5, 0, 0)
    normals = rng.normal(size=(225, 3)) if normals == "given" else normals
    mesh, fresh = (r.Mesh(points, grid(15), normals=normals) for points in (flat, bent))
    mesh.vertices = bent
    assert np.array_equal(mesh.vertices, bent)
    pixels = drawn(mesh, sun=(1, 1, 1)).pixels
    assert len(np.unique(pixels)) > 20
    assert np.array_equal(pixels, drawn(fresh, sun=(1, 1, 1)).pixels)
    with pytest.raises(ValueError, match="read-only"):
        mesh.vertices[0] = 1
    with pytest.raises(ValueError, match=r"\(225, 3\)"):
        mesh.vertices = bent[1:]


@pytest.mark.parametrize("bilinear", [False, True])
@pytest.mark.parametrize("distance", [2, 5, 9])
def test_a_thin_cut_out_keeps_its_coverage_from_afar(distance, bilinear):
    y, x = np.mgrid[:256, :256]
    fence = np.zeros((256, 256, 4), np.uint8)
    fence[((x + y) % 32 < 4) | ((x - y) % 32 < 4)] = 255
    ink = billboard(r.Texture(fence, bilinear), distance).sum()
    assert 0.1 < ink / billboard(r.Texture(WHITE), distance).sum() < 0.36  # it covers 23%


@pytest.mark.parametrize("alpha", [255, 150])
@pytest.mark.parametrize("distance", [1.5, 6, 14])
def test_the_color_of_clear_texels_never_shows(distance, alpha):
    y, x = np.mgrid[:32, :32]
    disc = np.zeros((32, 32, 4), np.uint8)
    disc[np.hypot(x - 15.5, y - 15.5) < 12] = 255, 255, 255, alpha
    assert billboard(r.Texture(disc, bilinear=True), distance, backdrop=0xFFFFFF).min() >= 253


@pytest.mark.parametrize("bilinear", [False, True])
@pytest.mark.parametrize(("side", "distance"), [(16, 1.5), (50, 8.7), (100, 11.5), (7, 90)])
def test_a_sheets_frames_do_not_bleed(side, distance, bilinear):
    sheet = np.tile(np.uint8([255, 0, 0]), (3 * side, 4 * side, 1))
    sheet[side : 2 * side, side : 2 * side] = 0, 255, 0
    rgb = billboard(r.Texture(sheet, bilinear), distance, frames=5, sheet=(4, 3))
    assert rgb.max(axis=(0, 1)).tolist() == [0, 255, 0]


def test_an_upright_billboard_keeps_its_size_as_the_camera_banks():
    areas = []
    for bank in 0, 45, 90, 180:
        turn = r.Quaternion.about((1, 0, 0), -20) * r.Quaternion.about((0, 0, 1), bank)
        frame, camera = r.Framebuffer(200, 200), r.Camera(60, (0, 1.71, 4.7), turn)
        r.draw_billboards(frame, r.Texture(WHITE), camera, [(0, 0, 0)], upright=True)
        areas.append(np.count_nonzero(frame.pixels))
    assert areas == pytest.approx([1140] * 4, rel=0.03)


def test_one_billboard_looks_like_one_of_many():
    texture = r.Texture(np.random.default_rng(1).integers(0, 256, (6, 12, 3), np.uint8))
    one = billboard(texture, 3, heights=2, tints=0x80FF40, frames=-1, sheet=(3, 1))
    many = billboard(texture, 3, heights=[2], tints=[0x80FF40], frames=[5], sheet=(3, 1))
    assert one.any()
    assert np.array_equal(one, many)


@pytest.mark.parametrize("order", [(1, 2, 3), (3, 2, 1), (2, 3, 1)])
def test_the_faces_of_a_models_translucent_parts_blend_from_far_to_near(order):
    """The red part lies both before and behind the blue one."""

    def panes(depths, color):
        vertices = np.vstack([SQUARE * (9, 9, depth) for depth in depths])
        faces = np.vstack([np.add(QUAD, 4 * n) for n in range(len(depths))])
        return r.Mesh(vertices, faces, color, opacity=0.5)

    parts = [panes([depth for depth in order if depth != 2], 0xFF0000), panes([2], 0x0000FF)]
    model = r.Model(parts if order[0] != 2 else parts[::-1])
    assert drawn(model, (8, 8)).to_rgb()[4, 4] == pytest.approx([160, 0, 64], abs=1)


@pytest.mark.parametrize("bilinear", [False, True])
@pytest.mark.parametrize(("clamp", "count"), [(True, 1), ((True, False), 3), (False, 9)])
def test_a_clamped_texture_keeps_its_size_and_its_edge_goes_on(clamp, count, bilinear):
    decal = np.zeros((16, 16, 3), np.uint8)
    decal[4:12, 4:12] = 255
    texture = r.Texture(decal, bilinear, clamp=clamp)
    red = drawn(r.Mesh(SQUARE, QUAD, uvs=UVS * 3 - 1, texture=texture), (48, 48)).to_rgb()[..., 0]
    assert np.count_nonzero(red > 128) == 64 * count
    assert red[20:28, 20:28].min() > 250


def test_a_clamped_edge_takes_nothing_from_the_opposite_one():
    texture = r.Texture(np.uint8([[(255, 0, 0), (0, 0, 255)]]), bilinear=True, clamp=True)
    row = drawn(r.Mesh(SQUARE, QUAD, uvs=UVS, texture=texture)).pixels[9]
    assert [*set(row[:16]), *set(row[48:])] == [0xFF0000, 0x0000FF]


def test_opacity_is_interpolated_between_vertices():
    mesh = r.Mesh(SQUARE, QUAD, 0xFF0000, vertex_opacity=[0, 0, 1, 1])
    row = drawn(mesh, (16, 16), backdrop=0x0000FF).to_rgb()[8]
    ramp = (np.arange(16) + 0.5) * 255 / 16
    assert row == pytest.approx(np.c_[ramp, 0 * ramp, 255 - ramp], abs=1.5)


@pytest.mark.parametrize("normals", [None, "smooth"])
def test_a_mesh_that_is_scaled_flat_is_lit_as_a_flat_one(normals):
    tilted = r.Mesh(SQUARE * (1, 1, 0) + SQUARE[:, :1] * (0, 0, 1), QUAD, normals=normals)
    frame = drawn(tilted, position=(0, 0, -2), scale=(1, 1, 0), sun=(0, 0, 1))
    assert frame.pixels[32, 32] == 0xFFFFFF


def test_a_mesh_far_from_the_origin_keeps_its_shape_and_its_light():
    def pixels(offset):
        points = np.random.default_rng(2).normal((0, 0, -4), 1, (60, 3)) + offset
        mesh = r.Mesh(points, np.arange(60).reshape(-1, 3), two_sided=True)
        light = r.Light(points=[r.PointLight(np.add(offset, (1, 1, -2)))])
        return drawn(mesh, camera=r.Camera(90, offset), light=light).to_rgb().astype(int)

    near = pixels((0, 0, 0))
    assert near.any()
    assert np.mean(np.abs(near - pixels((500_000, 4_500_000, 120))) > 1) < 0.002


@pytest.mark.parametrize("is_textured", [False, True])
@pytest.mark.parametrize("options", [{}, {"opacity": 0.5}, {"fog": r.Fog(0, 50, 60)}])
def test_a_mesh_does_not_z_fight_with_itself_in_another_material(is_textured, options):
    texture = r.Texture(np.full((256, 256, 3), 255, np.uint8)) if is_textured else None
    frame, camera = r.Framebuffer(320, 200), r.Camera(position=(1, 2, 3))
    camera.look_at((0, 0, 0))
    r.draw_mesh(frame, r.Mesh.box(2, texture=texture), camera, tint=0xFF)
    r.draw_mesh(frame, r.Mesh.box(2), camera, tint=0xFF00, **options)
    assert set(np.unique(frame.pixels & 0xFFFFFF)) == {0, 0xFF}


@pytest.mark.parametrize("distance", [16, 28, 44])
def test_a_solid_cut_out_keeps_a_straight_edge_from_afar(distance):
    trunk, frame = np.zeros((128, 128, 4), np.uint8), r.Framebuffer(640, 360)
    trunk[:, 58:70] = 255
    r.draw_billboards(frame, r.Texture(trunk), r.Camera(), [(0.01, 0, -distance)])
    widths = np.count_nonzero(frame.pixels & 0xFFFFFF, axis=1)
    assert len(set(widths[widths > 0])) == 1


def test_a_large_mesh_in_map_coordinates_keeps_its_small_parts():
    ball, pictures = r.Mesh.sphere(1), []
    for offset in (0, 0, 0), (5e5, 45e5, 120):
        vertices = np.vstack([ball.vertices, (5000, 0, 0)]) + np.array(offset, float)
        frame, camera = r.Framebuffer(160, 120), r.Camera(position=np.add(offset, (0, 0, 3)))
        r.draw_mesh(frame, r.Mesh(vertices, ball.faces), camera)
        pictures.append(frame.to_rgb().any(2))
    assert (pictures[0] != pictures[1]).sum() < 0.005 * pictures[0].sum()
