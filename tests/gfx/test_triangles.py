import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from examples.naive_rasterizer import rasterize
from retro3d import (
    Camera,
    Framebuffer,
    Mesh,
    Quaternion,
    draw_lines_3d,
    draw_mesh,
)

WIDTH, HEIGHT = 61, 40
seeds = st.integers(0, 10**6)


def drawn(vertices, faces, colors, camera=None, **options):
    frame = Framebuffer(WIDTH, HEIGHT)
    draw_mesh(frame, Mesh(vertices, faces, colors), camera or Camera(fov=90), **options)
    return frame


def at_pixels(points, depth=1.0):
    """Vertices that a 90-degree camera sees at these places on the screen."""
    xs, ys = np.asarray(points, float).T
    return np.stack([xs - WIDTH / 2, HEIGHT / 2 - ys, np.full_like(xs, -WIDTH / 2)], 1) * depth


def naive(vertices, faces, colors):
    picture = rasterize(vertices, faces, lambda face, _: colors[face], (WIDTH, HEIGHT), fov=90)
    return picture[..., 0]


@given(seeds, st.sampled_from([1, 10, 1e4]))
def test_matches_the_naive_rasterizer_through_the_near_plane_and_far_off_screen(seed, stretch):
    vertices = np.random.default_rng(seed).normal(
        (0, 0, -2), (3 * stretch, 3 * stretch, 3), (60, 3)
    )
    faces, colors = np.arange(60).reshape(-1, 3), np.arange(1, 21)
    assert np.mean(drawn(vertices, faces, colors).pixels == naive(vertices, faces, colors)) > 0.995


def sheet_faces(side):
    corner = np.arange(side * side).reshape(side, side)[:-1, :-1].ravel()
    return (corner[:, None, None] + [[0, side, side + 1], [0, side + 1, 1]]).reshape(-1, 3)


@given(seeds, st.booleans())
def test_shared_edges_draw_each_pixel_exactly_once(seed, on_centers):
    rng = np.random.default_rng(seed)
    points = (
        np.indices((12, 12))[::-1].reshape(2, -1).T * 8.0 - 8 + rng.uniform(-1.4, 1.4, (144, 2))
    )
    points = np.floor(points) + 0.5 if on_centers else points
    assert (drawn(at_pixels(points), sheet_faces(12), 1, blend="add").pixels == 1).all()


@given(seeds)
def test_a_floor_that_passes_under_the_camera_has_no_cracks(seed):
    rng = np.random.default_rng(seed)
    zs, xs = np.indices((9, 9)).reshape(2, -1) * 30.0 - 120 + rng.uniform(-5, 5, (2, 81))
    camera = Camera(90, orientation=Quaternion.about((0, 1, 0), rng.uniform(0, 360)))
    pixels = drawn(np.stack([xs, 0 * xs - 1, zs], 1), sheet_faces(9), 1, camera, blend="add").pixels
    assert (pixels[HEIGHT // 2 + 1 :] == 1).all()
    assert not pixels[: HEIGHT // 2].any()


def test_top_left_rule_and_back_faces():
    square = at_pixels([(2.5, 3.5), (6.5, 3.5), (2.5, 5.5), (6.5, 5.5)])
    covered = np.argwhere(drawn(square, sheet_faces(2), 1).pixels)
    assert (covered.min(0).tolist(), covered.max(0).tolist(), len(covered)) == ([3, 2], [4, 5], 8)
    assert not drawn(square, sheet_faces(2)[:, ::-1], 1).pixels.any()


@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf, 1e300])
@pytest.mark.parametrize("axis", range(3))
def test_bad_vertices_harm_nothing(bad, axis):
    vertices = at_pixels([(5, 5), (5, 30), (40, 30), (50, 5)])
    vertices[3, axis] = bad
    faces = [(0, 1, 2), (0, 2, 3), (3, 3, 3), (0, 0, 1), (3, 1, 0)]
    frame = drawn(vertices, faces, [1, 2, 3, 4, 5], sun=(0, 0, 1))
    assert np.array_equal(frame.pixels, drawn(vertices, faces[:1], 1).pixels)
    assert np.isfinite(frame.depth).all()


@pytest.mark.parametrize(
    ("faces", "colors"),
    [([(0, 1, 3)], 1), ([(0, -1, 2)], 1), ([(0, 1.0, 2)], 1), ([(0, 1)], 1), ([(0, 1, 2)], [1, 2])],
)
def test_bad_faces_are_refused(faces, colors):
    with pytest.raises(ValueError, match=r"face|colors"):
        Mesh(np.eye(3), faces, colors)


def test_light_tests_depth_without_writing_it():
    camera, whole = Camera(90), [(-9, -9), (99, -9), (-9, 99), (99, 99)]
    frame = drawn(at_pixels([(0, -9), (30, -9), (0, 99), (30, 99)], 2), sheet_faces(2), 0xF0)
    for depth, color in (1, 0x20), (3, 0x100), (4, 0x10000):
        draw_mesh(frame, Mesh(at_pixels(whole, depth), sheet_faces(2), color), camera, blend="add")
    assert frame.pixels[9, [5, 50]].tolist() == [0xFF, 0x10120]


def test_multiply_darkens_each_channel_by_its_own_share():
    whole = at_pixels([(-9, -9), (99, -9), (-9, 99), (99, 99)])
    frame = drawn(2 * whole, sheet_faces(2), 0xC8C8C8)
    draw_mesh(frame, Mesh(whole, sheet_faces(2), 0xFF8000), Camera(90), blend="multiply")
    assert frame.to_rgb()[9, 9].tolist() == pytest.approx([200, 100, 0], abs=1)


def test_lines_are_hidden_and_clipped():
    frame = drawn(at_pixels([(0, -9), (30, -9), (0, 99), (30, 99)], 2), sheet_faces(2), 1)
    lines = [
        at_pixels([(-1e5, 5.5), (1e5, 5.5)], 3),
        [(0, -1, 5), (0, -1, -10)],
        [(np.nan,) * 3] * 2,
    ]
    draw_lines_3d(frame, lines, [2, 3, 4], Camera(90))
    assert frame.pixels[5].tolist() == [1] * 30 + [2] * 31
    assert np.argwhere(frame.pixels == 3).tolist() == [[y, 30] for y in range(23, 40)]


def test_a_mesh_is_turned_moved_and_lit():
    floor = Mesh([(-9, 0, -9), (9, 0, -9), (-9, 0, 9), (9, 0, 9)], sheet_faces(2), 0xC8)
    shades = []
    for sun in (0, 0, 1), (0, 1, 1), (0, 0, -1):
        frame = Framebuffer(8, 8)
        draw_mesh(frame, floor, Camera(), (0, 0, -3), Quaternion.about((1, 0, 0), 90), sun=sun)
        shades.append(int(frame.pixels[4, 4]))
    assert shades == pytest.approx([200, 165, 80], abs=1)
