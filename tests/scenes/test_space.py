import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from retro3d import Camera, Framebuffer, Quaternion, Space, draw_mesh
from retro3d.geometry.camera import Pose
from retro3d.geometry.vector import Vector
from retro3d.scenes.models import bundled_model
from retro3d.scenes.space.backdrop import Backdrop
from retro3d.scenes.space.landmarks import rival_pose
from retro3d.scenes.space.trail import Trail, draw_trails
from tests.support import hold, render


@given(
    st.tuples(*[st.floats(-1, 1)] * 3).filter(lambda axis: math.hypot(*axis) > 0.1),
    st.floats(-360, 360),
)
def test_quaternions_match_rodrigues(axis, degrees):
    k, v, angle = np.array(axis) / math.hypot(*axis), np.array([1.0, 2, 3]), math.radians(degrees)
    expected = (
        v * math.cos(angle) + np.cross(k, v) * math.sin(angle) + k * (k @ v) * (1 - math.cos(angle))
    )
    turn = Quaternion.about(axis, degrees)
    assert turn.rotate(Vector(*v)) == pytest.approx(expected)
    assert Quaternion.facing(turn.forward, turn.up).right == pytest.approx(turn.right, abs=1e-6)


@pytest.mark.slow
def test_a_long_tumble_keeps_unit_length():
    space = hold(Space(), 120, rate=1, pitch=1, turn=0.7, roll=-0.4)
    assert math.hypot(*space.ship.pose.orientation) == pytest.approx(1, abs=1e-14)


def test_the_same_path_at_30_and_240_frames_a_second():
    slow, fast = (
        hold(hold(Space(), 2, rate, forward=1, turn=0.4), 2, rate, pitch=0.5, strafe=1)
        for rate in (30, 240)
    )
    assert (slow.ship.pose, slow.camera.pose) == (fast.ship.pose, fast.camera.pose)


@pytest.mark.parametrize(
    ("controls", "velocity"),
    [
        ({"forward": 1}, (0, 0, -20)),
        ({"forward": -1}, (0, 0, 20 / 3)),
        ({"strafe": 1, "rise": -1}, (10, -10, 0)),
    ],
)
def test_top_speeds(controls, velocity):
    assert hold(Space(), 6, **controls).ship.velocity == pytest.approx(velocity, abs=1e-3)


def test_turning_and_leaning():
    space = hold(Space(), 2, turn=1, strafe=1)
    assert space.ship.lean == pytest.approx(45)
    assert space.ship.pose.orientation.up == pytest.approx((0, 1, 0))
    assert hold(hold(Space(), 0.5, turn=1), 3).ship.pose.orientation.forward == pytest.approx(
        (1, 0, 0)
    )


def test_it_rolls_itself_level_unless_the_nose_is_steep():
    rolled = hold(Space(), 0.9, roll=1)
    assert abs(rolled.ship.pose.orientation.bank) > 100
    assert hold(rolled, 8).ship.pose.orientation.bank == pytest.approx(0, abs=0.1)
    steep = Space()
    steep.ship.pose = pose = Pose(orientation=Quaternion().turned(70, 0, 0).turned(0, 0, 60))
    assert hold(steep, 2).ship.pose.orientation == pytest.approx(pose.orientation)


def test_the_camera_sits_behind_and_does_not_flip_over_the_top():
    space = Space()
    assert space.camera.pose.position == (0, 1, 3)
    for _ in range(300):
        before = space.camera.pose.orientation
        after = hold(space, 1 / 60, forward=1, pitch=1).camera.pose.orientation
        assert before.up.dot(after.up) > math.cos(math.radians(5))


def test_a_trail_has_sixteen_points_two_apart():
    points = hold(Space(), 5, forward=1).trail.points[:, :3]
    assert np.linalg.norm(np.diff(points, axis=0), axis=1) == pytest.approx([2] * 15)


def test_trails_and_dust_are_hidden_by_the_station_and_not_by_each_other():
    camera, backdrop, trail = Camera(90, Vector(0, 0.3, 0)), Backdrop(1), Trail(0x404040, scale=9)
    for z in range(12):
        trail.follow(ship := Pose(Vector(0.0, 0.0, -6.0 - z)), 0)

    def picture(*layers):
        frame = Framebuffer(160, 120)
        draws = {
            "trail": lambda: draw_trails(frame, camera, [(trail, ship)], 0),
            "dust": lambda: backdrop.draw(frame, camera, Vector(0, 200, 0)),
            "station": lambda: draw_mesh(frame, bundled_model("station"), camera, (0, 0, -5.45)),
        }
        for layer in layers:
            draws[layer]()
        return frame.to_rgb().astype(int)

    assert (picture("trail") * picture("dust")).any()
    assert np.array_equal(
        picture("trail", "dust"), np.minimum(picture("trail") + picture("dust"), 255)
    )
    assert np.array_equal(picture("dust", "trail"), picture("trail", "dust"))
    assert np.array_equal(picture("station", "trail", "dust"), picture("station"))


def test_a_trail_does_not_run_ahead_of_a_ship_that_is_between_two_steps():
    trail, frame = Trail(0xFFFFFF, scale=5), Framebuffer(80, 40)
    for x in range(-10, 11):
        trail.follow(Pose(Vector(x, 0, 0), Quaternion.facing((1, 0, 0), (0, 0, 1))), x / 10)
    ship = Pose(Vector(0, 0, 0), Quaternion.facing((1, 0, 0), (0, 0, 1)))
    draw_trails(frame, Camera(90, Vector(0, 0, 20)), [(trail, ship)], 0)
    row = frame.pixels[20] & 0xFF
    assert not row[37:].any() and row[34] > row[26] > row[18] > 0


def test_the_rival_stays_in_view_and_the_seed_places_the_stars():
    for seconds in np.arange(0, 16, 0.1):
        x, y, z = rival_pose(seconds).position - Vector(0, 1, 3)
        assert max(abs(y / z), abs(x / z) * 3 / 4) < math.tan(math.radians(25))
    assert np.array_equal(render(Space(1)), render(Space(1)))
    assert not np.array_equal(render(Space(1)), render(Space(2)))


def test_the_nose_follows_the_mouse():
    def nose(**options):
        return hold(Space(**options), 0.3, mouse_x=4, mouse_y=-3).ship.pose.orientation.forward

    assert min(nose().x, nose().y, -nose(invert_y=True).y) > 0.05
    assert nose(sensitivity=2).x > 1.8 * nose().x
    assert nose(no_mouse=True) == (0, 0, -1)


def test_the_feel_is_set_by_options():
    assert hold(Space(speed=55), 6, forward=1).ship.velocity.length() == pytest.approx(55, abs=0.01)
    ship = hold(hold(Space(turn_rate=30, level_rate=0), 1, roll=1), 2).ship
    assert ship.pose.orientation.bank == pytest.approx(30)
    default = hold(Space(), 0.3, forward=1, turn=1).now
    for name in "lean", "input_response", "velocity_response", "camera_response":
        assert hold(Space(**{name: 5}), 0.3, forward=1, turn=1).now != default
    with pytest.raises(TypeError, match="sped"):
        Space(sped=3)
