import copy

import numpy as np
import pytest
from PIL import Image

from retro3d import Boids, Framebuffer
from retro3d.scenes.boids.hud import HEIGHT_COLOR
from retro3d.scenes.boids.view import ARROW_COLORS
from tests.support import hold, press, render


def hud(boids, width=320, height=200):
    frame = Framebuffer(width, height)
    boids.draw_hud(frame)
    return frame.pixels & 0xFFFFFF


def test_a_stone_trades_height_for_speed_and_keeps_its_energy():
    series = hold(Boids(1, speed=20, height=100, density=0, mass=2), 4, 10).series
    time = np.arange(41) / 10
    assert series.time == pytest.approx(time)
    assert series.distance == pytest.approx(20 * time)
    assert series.height == pytest.approx(100 - 9.81 * time**2 / 2)
    assert series.kinetic_energy == pytest.approx(400 + (9.81 * time) ** 2)
    assert series.energy == pytest.approx(np.full(41, 400 + 1962))


def test_drag_takes_its_work_from_the_energy():
    boids = hold(Boids(1, speed=30), 60, 10)
    series = boids.series
    densities = np.array([boids.constants.air(height)[2] for height in series.height])
    power = 0.5 * densities * 0.005 * series.speed**3
    work = np.cumsum((power[1:] + power[:-1]) / 2 * np.diff(series.time))
    assert series.energy[1:] == pytest.approx(450 + 2943 - work, abs=0.5)


def test_thirty_flaps_add_three_hundred_joules():
    energy = hold(Boids(1, speed=10, height=40_000, flap="always"), 10, 10).series.energy
    assert energy[-1] - energy[0] == pytest.approx(300)


def test_a_thinned_series_keeps_its_times():
    series = hold(Boids(1, speed=7, height=1e6, density=0), 250, 10).series
    assert len(series.time) < 2048
    assert series.distance == pytest.approx(7 * series.time)


def test_a_bird_of_a_large_flock_has_its_own_series():
    flock, alone = Boids(2001, speed=(0, 40), bird=1003), Boids(1, speed=20.04)
    assert np.allclose(hold(flock, 5, 5).series, hold(alone, 5, 5).series)
    assert np.allclose(hold(copy.deepcopy(flock), 1, 5).series, hold(alone, 1, 5).series)


def test_the_leader_of_a_large_flock_is_followed_with_its_whole_flight():
    def flown(**options):
        boids = hold(Boids(5000, **options), 3, 10)
        return hold(hold(boids, 2, 10, held={"flap"}), 7, 10)

    boids = flown()
    leader = boids.leader
    assert leader not in boids.history.birds
    twin = flown(bird=leader + 1)
    for each in boids, twin:
        press(each, "leader")
        hold(each, 1, 10)
    assert boids.followed == leader
    assert np.allclose(boids.series, twin.series, 1e-4, 1e-3)


def test_only_a_key_changes_the_followed_bird():
    boids, leaders = Boids(41), set()
    for _ in range(10):
        leaders.add(hold(boids, 1, 5).leader)
        assert boids.followed == 20
    assert len(leaders) > 3
    for action, bird in [("next", 22), ("previous", 20), ("leader", boids.leader)]:
        press(boids, action)
        assert boids.followed == bird
        assert boids.series.distance[-1] == boids.distances[bird]


def test_the_legend_has_the_arrows_colors_and_a_key_hides_it_with_the_charts():
    boids = hold(Boids(1, speed=15), 2, 5)
    colors = set(ARROW_COLORS.values())
    assert len(colors) == 4
    assert colors <= set(np.unique(render(boids, 320, 200) & 0xFFFFFF))
    assert colors | {HEIGHT_COLOR} <= set(np.unique(hud(boids)))
    press(boids, "charts")
    assert not {ARROW_COLORS["lift"], HEIGHT_COLOR} & set(np.unique(hud(boids)))


def test_the_command_saves_a_series(cli):
    race = "boids", "--count", 3, "--speed", "10:30"
    result = cli(*race, "--bird", 1, "--series", "a.csv", "--series-plot", "a.png")
    assert "bird 1, which started at 10.00 m/s" in result.out
    table = np.genfromtxt("a.csv", delimiter=",", names=True)
    assert table[0].tolist() == (0, 0, 300, 10, 50, 2943, 2993)
    assert table[-1].tolist() == pytest.approx((300.2, 4393.4, 0, 0, 0, 0, 0), abs=0.06)
    assert (np.diff(table["time"]) > 0).all()
    assert (np.diff(table["energy"]) < 0).all()
    assert len(Image.open("a.png").getcolors()) > 5
    assert "no bird 4 in a flock of 3" in cli(*race, "--bird", 4, "--headless").err
