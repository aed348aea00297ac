"""Draws wait in a list, and the result must be as if each had been drawn at once."""

import copy
import gc
import pickle
import weakref

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import retro3d as r
from retro3d.gfx.mesh import pipeline
from retro3d.kernels import threads

SIZE = 83, 57
QUAD = [(0, 1, 2), (0, 2, 3)]
SQUARE = np.array([(-1, 1, -1), (-1, -1, -1), (1, -1, -1), (1, 1, -1)], float)
seeds = st.integers(0, 10**6)


def random_mesh(rng, triangles):
    """A heap of small triangles with any mix of features."""
    count = 3 * triangles
    vertices = rng.normal(size=(triangles, 1, 3)) + rng.normal(0, 0.4, (triangles, 3, 3))
    image = rng.integers(0, 256, (*rng.integers(1, 40, 2), rng.choice([3, 4])), np.uint8)
    if rng.random() < 0.5:
        image[..., 3:] = (image[..., 3:] > 80) * 255
    maybe = lambda value: value if rng.random() < 0.5 else None  # noqa: E731
    return r.Mesh(
        vertices.reshape(-1, 3),
        np.arange(count).reshape(-1, 3),
        rng.integers(0, 2**24, triangles),
        rng.uniform(-1, 2, (count, 2)),
        maybe(r.Texture(image, *(rng.random(3) < 0.5).tolist())),
        maybe(rng.integers(0, 2**24, count)),
        maybe("smooth"),
        rng.random() < 0.5,
    )


def random_calls(seed):
    """Yields functions that each draw something on a frame."""
    rng = np.random.default_rng(seed)
    meshes = [random_mesh(rng, count) for count in (1, 5, 70, 300)]
    sheet = r.Texture(rng.integers(0, 256, (8, 16, 4), np.uint8))
    light = r.Light((1, 2, 3), points=[r.PointLight((0, 0, -3))])
    for _ in range(12):
        camera, mesh = r.Camera(rng.choice([50, 100])), meshes[rng.integers(4)]
        at = rng.normal((0, 0, -3), 1.5, (3, 3))
        how = [{}, {}, {"light": light}, {"opacity": 0.6}, {"blend": "add"}, {"affine": True}]
        how = [*how, {"fog": r.Fog(0x8080FF, 1, 6)}][rng.integers(7)]
        yield [
            lambda f, a=(mesh, camera, at[0]), k=how: r.draw_mesh(f, *a, **k),
            lambda f, a=(mesh, camera, at[0]), k=how: r.draw_mesh(f, *a, **k),
            lambda f, a=(mesh, camera, at), k=how: r.draw_copies(f, *a, **k),
            lambda f, a=(sheet, camera, at, 2, 0xFFFFFF, [0, 1, 2], (2, 1)), k=how: (
                r.draw_billboards(f, *a, **k)
            ),
            lambda f: r.fill_rect(f, 9, 9, 30, 20, 0x00FF00),
            lambda f, a=(at[None, :2], 0xFF0000, camera): r.draw_lines_3d(f, *a),
            lambda f: f.clear_depth(),
            lambda f: f.clear(0x102030),
        ][rng.choice(8, p=[0.3, 0.3, 0.12, 0.12, 0.04, 0.04, 0.04, 0.04])]


def after(calls, size=SIZE):
    frame = r.Framebuffer(*size)
    for call in calls:
        call(frame)
    return frame.pixels.tobytes(), frame.depth.tobytes()


@given(seeds)
def test_waiting_draws_give_what_immediate_ones_do_and_kept_pixels_see_each(seed):
    calls, frame = list(random_calls(seed)), r.Framebuffer(*SIZE)
    kept = frame.pixels[::1, ::1].view(np.int32)  # only a view of a view is kept
    for count, call in enumerate(calls, 1):
        call(frame)
        if count % 4 == 0:
            assert kept.tobytes() == after(calls[:count])[0]


@given(seeds)
def test_the_picture_is_the_same_for_any_threads_and_any_room_in_the_list(seed):
    calls = list(random_calls(seed))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(threads, "MAX_THREADS", 1)
        alone = after(calls, (300, 200))
        patch.setattr(threads, "MAX_THREADS", 2 + seed % 6)
        assert after(calls, (300, 200)) == alone
        patch.setattr(pipeline, "_FIRST_CAPACITY", 2)
        patch.setattr(pipeline._per_thread, "stages", None)
        assert after(calls, (300, 200)) == alone


def test_more_copies_than_the_list_can_hold_are_all_drawn(monkeypatch):
    monkeypatch.setattr(pipeline, "_FIRST_CAPACITY", 4)
    monkeypatch.setattr(pipeline, "MAX_FACES", 256)
    monkeypatch.setattr(pipeline._per_thread, "stages", None, raising=False)
    frame, square = r.Framebuffer(4, 4), r.Mesh(SQUARE, QUAD, 1)
    for _ in range(2):  # the second time, the clear waits in the list too
        frame.clear(5)
        r.draw_copies(frame, square, r.Camera(90), np.zeros((200, 3)), blend="add")
        assert (frame.pixels == 205).all()


def test_a_kept_depth_sees_each_draw_and_clear():
    frame = r.Framebuffer(4, 4)
    depth = frame.depth
    r.draw_mesh(frame, r.Mesh(SQUARE * 2, QUAD), r.Camera(90))
    assert depth == pytest.approx(np.full((4, 4), 0.5))
    frame.clear()
    assert not depth.any()


def test_draws_wait_while_nobody_holds_the_pixels():
    frame = r.Framebuffer(4, 4)
    assert not frame.pixels.any()
    r.draw_mesh(frame, r.Mesh(SQUARE, QUAD), r.Camera(90))
    assert frame._pending.commands


def test_the_first_of_two_draws_at_one_depth_wins_even_if_the_second_reaches_nearer():
    frame, nearer = r.Framebuffer(8, 8), [*SQUARE, (9, 9, -0.5)]
    r.draw_mesh(frame, r.Mesh(SQUARE, QUAD, 1), r.Camera(90))
    r.draw_mesh(frame, r.Mesh(nearer, [*QUAD, (4, 4, 3)], 2), r.Camera(90))
    assert (frame.pixels == 1).all()


@pytest.mark.parametrize("kind", [list, np.array, tuple])
def test_changing_an_argument_alters_later_draws_only(kind):
    frame, mesh = r.Framebuffer(8, 8), r.Mesh(SQUARE * (0.5, 1, 1), QUAD, normals="smooth")
    camera, lamp = r.Camera(90, kind([0.5, 0.0, 0.0])), r.PointLight((0, 0, 9), 0, radius=1e6)
    light, fog = r.Light(ambient=0x000080, points=[lamp]), r.Fog(0, 5, 6)
    r.draw_mesh(frame, mesh, camera, light=light, fog=fog)
    camera.position = kind([-0.5, 0, 0])
    lamp.color = 0x400000
    r.draw_mesh(frame, mesh, camera, light=light, fog=fog)
    light.ambient, fog.start, camera.fov = 0xFFFFFF, 0, 10
    mesh.vertices = np.zeros((4, 3))
    del mesh, light
    gc.collect()
    assert frame.pixels[3].tolist() == [0x80] * 4 + [0x400080] * 4


def test_a_bad_call_raises_at_once_and_harms_no_other_draw():
    frame, camera, mesh = r.Framebuffer(4, 4), r.Camera(90), r.Mesh(SQUARE, QUAD, 1)
    r.draw_mesh(frame, mesh, camera, blend="add")
    for slip in {"position": (1, "a", 2)}, {"opacity": 7}, {"fog": r.Fog(0, 2, 1)}:
        with pytest.raises((TypeError, ValueError), match=next(iter(slip))):
            r.draw_mesh(frame, mesh, camera, **slip)
    camera.fov = 500
    with pytest.raises(ValueError, match="fov"):
        r.draw_mesh(frame, mesh, camera)
    r.draw_mesh(frame, mesh, r.Camera(90), blend="add")
    assert (frame.pixels == 2).all()


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda a: pickle.loads(pickle.dumps(a))])
def test_frames_meshes_and_textures_can_be_copied(duplicate):
    def draw(frame, mesh, texture):
        r.draw_mesh(frame, mesh, r.Camera(90), (0.5, 0, -3))
        r.draw_billboards(frame, texture, r.Camera(90), [(0, 0, -3)], sheet=(2, 1), blend="add")

    texture = r.Texture(np.arange(48, dtype=np.uint8).reshape(4, 4, 3))
    things = (
        r.Framebuffer(30, 30),
        r.Mesh(SQUARE, QUAD, uvs=SQUARE[:, :2], texture=texture),
        texture,
    )
    draw(*things)
    copies = duplicate(things)
    draw(*things)
    expected = things[0].pixels.copy()
    texture._texels.array[60:] = things[1]._geometry.vertices[:] = 0
    draw(*copies)
    assert expected.any()
    assert np.array_equal(copies[0].pixels, expected)


def test_drawing_keeps_neither_the_mesh_nor_the_frame_alive_and_the_list_is_bounded():
    mesh, frame = r.Mesh(SQUARE, QUAD), r.Framebuffer(4, 4)
    for _ in range(10_000):
        r.draw_mesh(frame, mesh, r.Camera())
    assert len(frame._pending.commands) < 15_000
    vertices, memory = weakref.ref(mesh._geometry.vertices), weakref.ref(frame.pixels.base)
    del mesh
    assert vertices() is None
    del frame
    assert memory() is None
