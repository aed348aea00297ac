import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from retro3d import Controls, Flight
from retro3d.geometry.vector import Vector
from retro3d.scenes.land.fields import NoiseLand, grid_points
from tests.support import hold, press


def high():
    return Flight(at=(0, 0, 5000, 0))


def test_climb_rate_is_speed_times_the_sine_of_the_pitch():
    flight = hold(hold(high(), 0.5, pitch=1), 3)
    before = flight.altitude
    assert flight.aircraft.pitch == pytest.approx(22.5)
    assert hold(flight, 1).altitude - before == pytest.approx(130 * math.sin(math.radians(22.5)))


def test_a_bank_keeps_turning_and_the_throttle_sets_the_speed():
    flight = hold(hold(high(), 1 / 3, roll=1), 3)
    heading = flight.heading
    assert hold(flight, 2).heading - heading == pytest.approx(2 * 32 * math.sin(math.radians(30)))
    assert flight.altitude == pytest.approx(5000)
    assert hold(flight, 15, forward=1).speed == pytest.approx(250, abs=0.1)


def test_a_loop_goes_over_the_top_inverted():
    flight = hold(hold(high(), 4, pitch=1), 3)
    assert (flight.heading, flight.aircraft.pose.orientation.up.y) == pytest.approx((180, -1))


def test_the_same_path_at_any_frame_rate():
    ends = [
        hold(hold(high(), 2, rate, roll=0.4, pitch=0.3), 3, rate, forward=1).position
        for rate in (30, 144, 240)
    ]
    assert ends[0] == ends[1] == ends[2]


@given(st.integers(0, 2**32 - 1), st.integers(-(10**6), 10**6))
def test_the_first_heading_is_always_clear(seed, z):
    land = NoiseLand(seed)
    points = np.array([[-1, 0, 1] * 400, z + np.arange(1200) // 3])
    assert land.heights(points).max() < land.cruise - 100


def test_left_alone_it_flies_level():
    for flight in Flight(seed=1), Flight(terrain="random"):
        altitude = flight.altitude
        assert (hold(flight, 60, rate=1).altitude, flight.heading, flight.crashed) == (
            altitude,
            0,
            False,
        )


def test_heights_depend_on_the_place_and_the_seed_alone():
    wide = NoiseLand(1).heights(grid_points(-40, -40, 80)).reshape(80, 80)
    assert np.array_equal(wide[50:55, 45:50].ravel(), NoiseLand(1).heights(grid_points(5, 10, 5)))
    assert not np.allclose(wide.ravel(), NoiseLand(2).heights(grid_points(-40, -40, 80)))


def test_a_thin_ridge_cannot_be_skipped_and_restart_works():
    gray = np.zeros((64, 64), np.uint16)
    gray[8] = 65535
    Image.fromarray(gray).save("ridge.png")
    flight = Flight(heightmap="ridge.png", at=(0, 0, 290, 0))
    assert flight.ground.first_hit(Vector(0, 290, 0), Vector(0, 290, -1500)).z == pytest.approx(
        -720, abs=1
    )
    flight.update(Controls(forward=1), 20)
    assert flight.crashed
    assert flight.ground.clearance(flight.position) == pytest.approx(0, abs=1e-6)
    press(flight, "restart")
    assert (flight.crashed, flight.position) == (False, (0, 290, 0))


def test_a_steep_shore_is_hit_where_a_ray_meets_it():
    flight, random, heights = Flight(), np.random.default_rng(1), []
    for _ in range(100):
        start = Vector(2587 + random.uniform(-40, 40), random.uniform(1, 20), -1080.0)
        way = Vector(random.uniform(-0.3, 0.3), random.uniform(-0.3, 0), -1.0)
        hit = flight.ground.first_hit(start, start + way * 900)
        assert hit == pytest.approx(flight.terrain.ray(start, way).point, abs=1e-4)
        heights.append(hit.y)
    assert 10 < np.count_nonzero(np.abs(heights) < 1e-6) < 90  # Some hit the water first.


def test_water_is_a_crash_too():
    Image.new("L", (4, 4)).save("sea.png")
    flight = hold(hold(Flight(heightmap="sea.png"), 0.7, pitch=-1), 9)
    assert (flight.crashed, flight.altitude) == (True, pytest.approx(0, abs=1e-6))
