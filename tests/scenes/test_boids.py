import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from retro3d import Boids, Controls
from retro3d.scenes.boids.flock import FLAPS, MAX_HEIGHT, VX, VY, Y, acceleration
from retro3d.scenes.boids.options import Constants
from tests.support import hold, render


def energy(boids):
    state = boids.flock.state
    return (state[VX] ** 2 + state[VY] ** 2) / 2 + 9.81 * state[Y]


@pytest.mark.parametrize("rate", [0.01, 5, 60])
def test_reference_flights_at_any_frame_rate(rate):
    boids = hold(Boids(2, speed=(10, 30)), 400, rate)
    assert boids.finished
    assert boids.distances == pytest.approx([4393.4, 4717.6], rel=1e-4)
    assert boids.times == pytest.approx([300.2, 327.0], abs=0.051)


def test_the_atmosphere():
    assert Constants().air(0) == (288.15, 101_325, 1.225)
    assert Constants().air(10_000) == pytest.approx((192.1, 24_513, 0.44454), rel=2e-5)
    assert Constants().air(31_000) == (0, 0, 0)
    assert Constants(pressure=101_325 / 2).ground_density == pytest.approx(0.6125)


@given(st.floats(-60, 60), st.floats(-60, 60))
def test_lift_does_no_work(vx, vy):
    ax, ay = acceleration(vx, vy, 0.003, Boids(1).flock.physics)
    assert ax * vx + (ay + 9.81) * vy == pytest.approx(-0.003 * math.hypot(vx, vy) ** 3, abs=1e-9)


def test_in_a_vacuum_a_bird_is_a_stone():
    boids = hold(Boids(1, speed=20, height=100, density=0), 9)
    fall = math.sqrt(200 / 9.81)
    assert (boids.times[0], boids.distances[0]) == pytest.approx((fall, 20 * fall), rel=1e-5)


def test_a_flap_adds_ten_joules_and_from_rest_goes_forward():
    boids = Boids(3, speed=(0, 40), height=40_000)
    before = energy(boids)
    boids.update(Controls(pressed={"flap"}), 0.2)
    assert energy(boids) - before == pytest.approx([10] * 3, abs=1e-9)
    assert boids.flock.state[VX, 0] == pytest.approx(math.sqrt(20))


@pytest.mark.parametrize("rate", [1, 50, 240])
def test_at_most_three_flaps_a_second(rate):
    assert hold(Boids(1, flap="always"), 10, rate).flock.state[FLAPS] == 30
    assert 10 <= hold(Boids(1), 10, rate, pressed={"flap"}).flock.state[FLAPS] <= 30


def test_a_start_from_rest_dives_and_then_glides():
    boids = hold(Boids(1, speed=0), 400, 1)
    assert 4000 < boids.distances[0] < 4500
    assert boids.flock.state[MAX_HEIGHT] == 300


@pytest.mark.parametrize(("height", "climbs"), [(17_700, True), (18_300, False)])
def test_the_ceiling_of_flapping_flight(height, climbs):
    speed = math.sqrt(9.81 / (15 * 0.5 * Constants().air(height)[2] * 0.005))
    boids = hold(Boids(1, speed=speed, height=height, flap="always"), 600, 0.1)
    before = energy(boids)
    assert (energy(hold(boids, 600, 0.1)) > before) == climbs


def test_the_sky_darkens_and_a_flap_changes_the_color():
    low, high = (render(Boids(1, height=height), 200, 200) for height in (300, 20_000))
    assert high[0, 0] & 255 < (low[0, 0] & 255) / 2
    gliding, flapping = (
        hold(Boids(1, flap_energy=0, flap=flap), 0.1) for flap in ("key", "always")
    )
    assert not np.array_equal(render(gliding, 200, 200), render(flapping, 200, 200))


def test_the_command(cli):
    result = cli("boids", "--count", 3, "--speed", "10:30", "--csv", "a.csv", "--plot", "a.png")
    assert (
        result.out
        == "Winner: bird 3 of 3, which started at 30.00 m/s and flew 4717.6 m in 327.0 s\n"
    )
    table = np.genfromtxt("a.csv", delimiter=",", names=True)
    assert table.dtype.names == ("start_speed", "distance", "time", "max_height", "flaps")
    assert table[0].tolist() == pytest.approx((10, 4393.4, 300.2, 300, 0), abs=0.06)
    assert len(Image.open("a.png").getcolors()) > 5
    assert "--frames" in cli("boids", "--headless", "--flap", "always").err
