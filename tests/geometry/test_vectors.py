"""Vector arithmetic, and the camera's conversions between the world and the screen."""

import copy
import operator
import pickle

import numpy as np
import pytest

import retro3d
from retro3d import Camera, Quaternion, Vector

V = Vector(1.0, -2.0, 4.0)
NUMBERS = [2, 0.5, np.float64(2), np.float32(2), np.int64(2), np.uint8(2)]
TRIPLES = [(3, 5, 7), [3, 5, 7], Vector(3, 5, 7)]
ARRAYS = [np.array(2.0), np.array([3, 5, 7]), np.arange(1, 10).reshape(3, 3), np.ones((5, 3))]


@pytest.mark.parametrize("operation", [operator.add, operator.sub, operator.mul, operator.truediv])
@pytest.mark.parametrize("other", [*NUMBERS, *TRIPLES, *ARRAYS], ids=repr)
def test_arithmetic_agrees_with_numpy_on_either_side(operation, other):
    for pair in (V, other), (other, V):
        result = operation(*pair)
        assert np.array_equal(result, operation(*map(np.array, pair)))
        is_array = np.ndim(other) > 1 or isinstance(pair[0], np.ndarray)
        assert type(result) is (np.ndarray if is_array else Vector)


def test_sums_negation_and_methods():
    assert sum([V, V, (1, 1, 1)]) == (3, -3, 9)
    assert -V == (-1, 2, -4)
    assert V.dot([1, 1, 2]) == 7
    assert V.cross((0, 1, 0)) == (-4, 0, 1)
    kept = moved = np.zeros(3)
    moved += V
    assert moved is kept
    assert np.isfinite(V).all()


@pytest.mark.parametrize("other", [(1, 2), [1, 2, 3, 4], "abc", None])
def test_a_wrong_operand_is_refused_and_never_concatenated(other):
    for pair in (V, other), (other, V):
        with pytest.raises((TypeError, ValueError)):
            operator.add(*pair)


@pytest.mark.parametrize("kind", [tuple, list, np.array])
def test_a_camera_converts_what_is_assigned(kind):
    camera = Camera(position=kind([1, 2, 3]))
    camera.orientation = kind([0, 0, 1, 0])
    camera.position += 2 * camera.orientation.forward
    for each in camera, copy.deepcopy(camera), pickle.loads(pickle.dumps(camera)):
        assert repr(each.position) == "Vector(x=1.0, y=2.0, z=5.0)"
        assert type(each.orientation) is Quaternion
    for wrong in (1, 2), "123", None:
        with pytest.raises(TypeError, match="position must be 3 numbers"):
            camera.position = wrong


def test_look_at_faces_the_target_with_its_top_towards_up():
    for position, target, up in np.random.default_rng(1).normal(size=(50, 3, 3)):
        camera = Camera(position=position)
        camera.look_at(target, up)
        forward = (target - position) / np.linalg.norm(target - position)
        assert camera.orientation.forward == pytest.approx(forward)
        assert camera.orientation.right == pytest.approx(Vector(*np.cross(forward, up)).unit())
    for zero in 0, 0.0:
        camera = Camera(position=(zero, 9, zero))
        camera.look_at((zero, 0, zero))
        assert camera.orientation.up == pytest.approx((0, 0, -1))


@pytest.mark.parametrize("pixel_aspect", [1, 5 / 6, 2])
def test_projection_agrees_with_the_rasterizer(pixel_aspect):
    camera = Camera(fov=75, position=(3, 2, 5))
    camera.look_at((0, 1, 0), up=(0.3, 1, 0))
    for x, y in (0, 0), (63, 39), (17, 30):
        frame = retro3d.Framebuffer(64, 40, pixel_aspect)
        # This triangle is a fraction of a pixel wide, around the pixel's center.
        spots = [(x + 0.3, y + 0.3), (x + 0.5, y + 0.8), (x + 0.7, y + 0.3)]
        corners = [camera.position + 7 * camera.pixel_direction(frame, *spot) for spot in spots]
        retro3d.draw_mesh(frame, retro3d.Mesh(corners, [(0, 1, 2)]), camera)
        assert np.argwhere(frame.depth).tolist() == [[y, x]]
        assert camera.project(frame, corners[1]) == pytest.approx(spots[1])
        assert camera.project(frame, 2 * camera.position - corners[1]) is None
    assert camera.project(frame, camera.position) is None
    assert camera.pointer_direction(0.5, 0.5) == pytest.approx(camera.orientation.forward)


def test_a_turn_about_no_axis_is_no_turn():
    assert Quaternion.about((0, 0, 0), 180) == Quaternion()
