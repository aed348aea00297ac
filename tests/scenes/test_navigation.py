"""The position, the true compass, the names of places and the relief map."""

import itertools
import math

import numpy as np
import pytest

from retro3d import Controls, Flight, Framebuffer, Terrain
from retro3d.geometry.geography import Origin
from retro3d.geometry.vector import Vector
from retro3d.scenes.flight import labels, relief
from retro3d.scenes.flight.hud import Fix
from retro3d.scenes.flight.moving_map import MovingMap
from retro3d.scenes.land.gazetteer import features
from retro3d.scenes.land.ground import Ground
from tests.scenes.test_light_aircraft import Shaped
from tests.support import hold, press, render

GRENOBLE = Origin(45.178, 5.714)


def flight_over(shape, origin=None, at=(0, 0, 3000, 0)):
    flight, land = Flight(aircraft="light", at=(0, 0, 9000, at[3])), Shaped(shape)
    land.origin = origin
    flight.terrain, flight.ground = Terrain._of(land), Ground(land)
    flight.aircraft.pose = flight.aircraft.pose._replace(position=Vector(at[0], at[2], at[1]))
    flight.before = flight.now
    return flight


@pytest.fixture
def named(monkeypatch):
    """Return a function that draws a flight, and gives the box of each name in the frame."""
    boxes = {}

    def note(label, frame, *where):
        boxes[label.feature.name] = label.box(frame, *where)

    def draw(flight, size=(320, 180)):
        boxes.clear()
        frame = Framebuffer(*size)
        flight.draw(frame)
        flight.draw_hud(frame)
        return dict(boxes)

    monkeypatch.setattr(labels.MapLabel, "draw", note)
    return draw


def test_the_compass_and_the_position_are_true_far_from_the_origin():
    flight = flight_over(lambda x, z: 1.0, Origin(70, -10), (300_000, 0, 3000, 0))
    fix, start = Fix(flight.land.origin), (flight.latitude, flight.longitude)
    fix.follow(flight.position)
    assert fix.text == f"{start[0]:.3f}°N\n{-start[1]:.3f}°W"
    hold(flight, 1)
    east = (flight.longitude - start[1]) * math.cos(math.radians(start[0]))
    track = math.degrees(math.atan2(east, flight.latitude - start[0]))
    assert track > 7 and (flight.heading, -fix.north) == pytest.approx((track, track), abs=0.1)


@pytest.mark.slow
@pytest.mark.parametrize("origin", [GRENOBLE, Origin(-16.5, -179.9), Origin(-89, 0)])
def test_the_nearest_features_are_found_across_the_date_line_and_near_a_pole(origin):
    land, reach = flight_over(lambda x, z: 1.0, origin).land, 1.3e6 if origin[0] < -80 else 1e5
    xs, zs = origin.locate(*np.array([each[2:4] for each in features()]).T)
    distances = np.hypot(xs, zs)
    weights = np.array([each.fame for each in features()]) / (distances + 1) ** 2
    best = features()[np.argmax(weights * (distances < reach))]
    found = labels.labels_near(land, Vector(0, 0, 0), reach, 10, near=1)
    assert found[0].feature == best
    assert all(label.point.length() < reach for label in found)


@pytest.mark.slow
def test_a_town_is_named_where_it_is_but_not_through_a_mountain(named):
    at = 0, 6000, 600, 0
    in_the_open = flight_over(lambda x, z: 200.0, GRENOBLE, at)
    x, _, width, _ = named(in_the_open)["Grenoble"]
    assert x + width / 2 == pytest.approx(160, abs=1)
    ridge = flight_over(lambda x, z: 200 + 500 * np.exp(-(((z - 3000) / 400) ** 2)), GRENOBLE, at)
    assert "Grenoble" not in named(ridge)
    press(in_the_open, "names")
    assert not named(in_the_open)


@pytest.mark.slow
def test_a_peaks_name_moves_to_its_summit_and_stays_on_its_heightmap():
    def cone(x, z):
        return (3000 - np.hypot(x - 300, z + 210)).clip(1)

    land, here = flight_over(cone, Origin(45.976, 7.659)).land, Vector(0, 0, 0)
    land.half_size = 1000, 1000
    (label,) = labels.set_on_ground(land, labels.labels_near(land, here, 30_000, 9, 1), here)
    assert label.feature.name == "Matterhorn"
    assert label.point == pytest.approx((300, 3000, -210), abs=30)


@pytest.mark.slow
def test_names_neither_overlap_nor_flicker(named):
    size = 240, 135

    def hills(x, z):
        return 300 + 150 * np.sin(x / 400) * np.sin(z / 300)

    flight, frames = flight_over(hills, GRENOBLE, (0, 7000, 700, 0)), []
    for step in range(150):
        flight.update(Controls(roll=math.cos(step / 6)), 0.1)
        frames.append(named(flight, size))
        covered = np.zeros(size[::-1], int)
        for x, y, width, height in frames[-1].values():
            assert 0 <= x <= size[0] - width and y >= 24
            covered[y : y + height, x : x + width] += 1
        assert covered.max() <= 1
    assert len(set().union(*frames)) >= 3
    for name in set().union(*frames):
        runs = [(on, len(list(run))) for on, run in itertools.groupby(name in f for f in frames)]
        assert all(length >= 15 for is_shown, length in runs[1:-1] if not is_shown)


@pytest.mark.parametrize("pixel_aspect", [1, 0.5])
def test_the_map_shows_water_and_relief_to_scale(pixel_aspect):
    def island(x, z):
        return 1500 - 0.5 * np.hypot(x, z)

    flight = flight_over(island)
    press(flight, "map")
    pixels = render(flight, 320, 180, pixel_aspect)
    is_dry = ~np.isin(pixels, (relief._WATER, relief._SHORE))
    pixel = 120 * pixel_aspect
    assert (is_dry[90].sum(), is_dry[:, 160].sum()) == pytest.approx((6000 / pixel, 50), abs=2)
    assert pixels[80, 150] >> 8 & 255 > pixels[100, 170] >> 8 & 255  # lit from the northwest
    press(flight, "zoom in")
    closer = render(hold(flight, 1), 320, 180, pixel_aspect)
    assert (closer[:, 160] != relief._WATER).sum() == pytest.approx(102, abs=3)


def test_the_map_fills_in_a_little_at_a_time_and_follows_better_heights(monkeypatch):
    flight, painted, paint = flight_over(lambda x, z: 100.0), [], relief.paint_sheet
    monkeypatch.setattr(relief, "paint_sheet", lambda *key: painted.append(key) or paint(*key))
    render(flight)
    press(flight, "map")
    frames = [render(flight, 160, 100)]
    assert len(painted) == 2
    frames += [render(flight, 160, 100) for _ in range(6)]
    assert len(painted) == len(set(painted)) == 8
    assert len(np.unique(frames[0])) == 2 and len(np.unique(frames[-1])) == 1
    flight.land.shape = lambda x, z: -9.0
    monkeypatch.setattr(Shaped, "revision", 1)
    assert ([render(flight, 160, 100) for _ in range(4)][-1] == relief._WATER).all()


def test_both_maps_show_a_lake_as_water_and_a_depression_as_land():
    land = Shaped(lambda x, z: np.where(x < 0, -80.0, 900.0))
    land.sample = lambda points, level=0: np.array(
        [land.heights(points), np.where(points[0] < 0, -1000.0, 910.0)]
    )
    dial = MovingMap(land, np.array([(-0.5, 0.5), (0, 0)]), 60).around(Vector(0, 0, 0))
    sheets = np.array([relief.paint_sheet(land, 0, column, 0).colors[9, 9] for column in (-1, 0)])
    for colors in dial, sheets:
        assert ((colors & 255) > (colors >> 8 & 255)).tolist() == [False, True]


@pytest.mark.slow
def test_the_map_names_towns(named):
    flight = flight_over(lambda x, z: 200.0, GRENOBLE, (2400, 0, 900, 0))
    press(flight, "map")
    x, y, width, height = named(flight)["Grenoble"]
    assert (x + width / 2, y + height) == pytest.approx((160 - 2400 / 120, 90), abs=2)
