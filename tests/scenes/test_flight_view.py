"""The flight's picture and instruments, against known values."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import retro3d
from retro3d import Camera, Flight, Framebuffer, Quaternion, Terrain
from retro3d.geometry.vector import RIGHT, Vector
from retro3d.gfx.terrain.gbuffer import MATERIAL_SHIFT
from retro3d.gfx.terrain.renderer import TerrainRenderer, TerrainView, fill_gbuffer
from retro3d.scenes.flight import instruments
from retro3d.scenes.flight.moving_map import MovingMap
from retro3d.scenes.land import prop_models
from retro3d.scenes.land.daylight import daylight
from retro3d.scenes.land.fields import Clearing, Colormap, Land, NoiseLand
from retro3d.scenes.land.ground import Ground
from retro3d.scenes.land.scenery import Scenery, visibility
from retro3d.scenes.land.sky import Clouds
from retro3d.ui import layout
from tests.support import hold, press, render

DOWN = Quaternion.about(RIGHT, -90)
coordinates = st.floats(-1e6, 1e6)


class Shaped(Land):
    top, cruise, tree_line, snow_line = 2400.0, 500.0, 600.0, 1080.0

    def __init__(self, shape):
        self.shape = shape

    def heights(self, points, level=0):
        xs, zs = points * self.cell
        return self.shape(xs, zs) + 0 * xs


PLAIN, SEA = Shaped(lambda x, z: 50.0), Shaped(lambda x, z: -200.0)


def seen_over(land, position, pitch=0, heading=0, hour=12, size=(320, 180)):
    """From the cockpit, with no HUD."""
    flight, frame = Flight(at=(0, 0, 9000, heading), time_of_day=hour), Framebuffer(*size)
    flight.terrain, flight.ground, flight.in_cockpit = Terrain._of(land), Ground(land), True
    facing = flight.aircraft.pose.orientation * Quaternion.about(RIGHT, pitch)
    flight.aircraft.pose = flight.aircraft.pose._replace(
        position=Vector(*position), orientation=facing
    )
    flight.before = flight.now
    flight.draw(frame)
    return frame


def colors_of(frame):
    return np.moveaxis(frame.to_rgb().astype(int), 2, 0)


def prop_materials(land, position, size=(320, 180), pitch=-20):
    frame, camera = (
        Framebuffer(*size),
        Camera(80, Vector(*position), Quaternion.about(RIGHT, pitch)),
    )
    view = TerrainView(camera, 16_000.0, daylight(12).light)
    fill_gbuffer(
        frame, TerrainRenderer(land).geometry(frame, view, Scenery(land).props_for(0)), camera
    )
    return frame.pixels >> MATERIAL_SHIFT & ~np.uint32(3)


@settings(max_examples=20)
@given(coordinates, coordinates, st.floats(10, 2000))
def test_the_ground_that_is_hit_is_the_ground_that_is_drawn(x, z, clearance):
    land = NoiseLand(0)
    ground = Ground(land)
    if ground.is_wet(x, z):
        return  # The G-buffer holds the bed, and the water is added in shading.
    position = Vector(x, min(ground.height(x, z) + clearance, land.top), z)
    frame, camera = Framebuffer(1, 1), Camera(1, position, DOWN)
    view = TerrainView(camera, 9000.0, daylight(12).light)
    fill_gbuffer(frame, TerrainRenderer(land).geometry(frame, view), camera)
    assert 1 / frame.depth[0, 0] == pytest.approx(ground.clearance(position), abs=0.05)


def test_far_land_fades_into_the_sky_behind_it():
    frame = seen_over(PLAIN, (0, 300, 0))
    gaps = np.abs(frame.to_rgb() - frame.to_rgb()[90].astype(int)).max(axis=2)
    share = 1 / (frame.depth.clip(1e-9) * visibility(300))
    assert gaps[share < 0.1].mean() > gaps[(share > 0.4) & (share < 0.6)].mean() > 4


@pytest.mark.parametrize("altitude", [3000, 15_000])
def test_a_round_lake_is_round_from_any_height_and_has_shallows(altitude):
    radius = altitude / 5
    bowl = Shaped(lambda x, z: (300 * (np.hypot(x, z) / radius - 1)).clip(max=200))
    frame = seen_over(bowl, (0, altitude, 0), pitch=-90, size=(360, 360))
    is_water = np.isclose(frame.depth, 1 / altitude, rtol=1e-5)
    from_center = np.hypot(*np.mgrid[:360, :360] - 179.5) / (180 / math.tan(math.radians(26)) / 5)
    assert is_water[from_center < 0.97].all()
    assert not is_water[from_center > 1.03].any()
    green = colors_of(frame)[1]
    assert (
        np.median(green[is_water & (from_center > 0.95)]) > np.median(green[from_center < 0.6]) + 40
    )


def test_water_takes_the_skys_color_and_glitters_towards_the_sun():
    noon, night = (colors_of(seen_over(SEA, (0, 300, 0), hour=hour))[:, 120:] for hour in (12, 0))
    assert night[2].mean() < noon[2].mean() / 2.5
    red, _, blue = colors_of(seen_over(SEA, (0, 100, 0), hour=19.6))[:, 92:96].mean(axis=(1, 2))
    assert red > blue
    toward, away = (
        colors_of(seen_over(SEA, (0, 300, 0), heading=h, hour=18))[0, 105:] for h in (283, 103)
    )
    assert np.count_nonzero(toward > 240) > 50
    assert away.max() < 200


def test_a_mountains_shadow_swings_round_with_the_sun():
    peak = Shaped(lambda x, z: 50 + (1500 - 2 * np.hypot(x, z)).clip(0))
    for x, shaded, sunny in (-1200, 7, 17), (1200, 17, 7):
        dark, light = (
            colors_of(seen_over(peak, (x, 400, -100), -90, hour=h)) for h in (shaded, sunny)
        )
        assert dark.mean() < 0.7 * light.mean()


def test_trees_rocks_and_houses_stand_on_dry_land_outside_clearings():
    found = set().union(
        *(np.unique(prop_materials(PLAIN, (x, 130, 0))) for x in range(0, 6000, 600))
    )
    assert {
        prop_models.NEEDLES,
        prop_models.LEAVES,
        prop_models.STONE,
        prop_models.ROOF,
        prop_models.WINDOW,
    } <= found
    assert not prop_materials(SEA, (0, 100, 0)).any()
    assert not np.isin(
        prop_materials(Shaped(lambda x, z: 1500.0), (0, 1560, 0)), prop_models.NEEDLES
    ).any()
    cleared = Shaped(PLAIN.shape)
    cleared.clearings = (Clearing(0, -500, 3500),)
    assert prop_materials(PLAIN, (0, 130, 0)).any()
    assert not prop_materials(cleared, (0, 130, 0)).any()


def test_props_grow_in_and_never_pop():
    land, sizes = PLAIN, []
    terrain, props, frame = TerrainRenderer(land), Scenery(land).props_for(0), Framebuffer(320, 180)
    for y in np.arange(1800, 60, -4.0):
        view = TerrainView(Camera(80, Vector(0.0, y, 0.0), DOWN), 16_000.0, daylight(12).light)
        sizes.append(terrain.geometry(frame, view, props).vertices[1].max() - 50)
    assert (sizes[0], max(sizes) > 20) == (0, True)
    assert np.diff(sizes).max() < 2.5


def test_night_has_stars_a_moon_and_lit_villages():
    day, night = (colors_of(seen_over(PLAIN, (0, 900, 0), -25, hour=hour)) for hour in (12, 0))
    assert night.mean() < day.mean() / 2
    assert np.count_nonzero((night[0] > 150) & (night[0] > night[2] + 40)) > 10
    north, south = (colors_of(seen_over(PLAIN, (0, 9000, 0), 28, h, hour=0))[1] for h in (0, 180))
    assert 10 < np.count_nonzero(north > 110) < 400
    assert np.count_nonzero(south[80:110, 145:175] > 170) > 120


def test_a_cloud_hides_the_world_from_inside_and_shows_from_above():
    particle = Clouds(PLAIN).particles[0]
    x, y, z = particle["position"].tolist()
    inside, clear = (colors_of(seen_over(PLAIN, (x, h, z), -40)) for h in (y, 400))
    assert inside[2].min() > 170 > np.median(clear[2])
    assert colors_of(seen_over(PLAIN, (x, y + 3000, z), -90))[:, 90, 160].min() > 170


@pytest.mark.parametrize(("repeats", "beyond"), [(True, 0), (False, 1)])
def test_a_colormap_lies_on_the_land_north_up(repeats, beyond):
    land = Shaped(PLAIN.shape)
    quarters = np.array([[0xFF0000, 0x00FF00], [0x0000FF, 0x000000]], np.uint32)
    land.colormap = Colormap(quarters.repeat(30, 0).repeat(50, 1), 900, -150, 200, 300, repeats)
    picture = seen_over(land, (1000, 50 + 369, 0), pitch=-90).to_rgb()  # two meters to a pixel
    northwest, northeast, southwest = picture[50, 135], picture[50, 185], picture[130, 135]
    assert [c.argmax() for c in (northwest, northeast, southwest)] == [0, 1, 2]
    assert picture[130, 185].max() < 20
    assert picture[50, 235].argmax() == beyond


def test_the_horizon_tilts_and_wireframe_has_no_color():
    flight = hold(hold(Flight(at=(0, 0, 300, 0)), 1 / 3, roll=1), 0.1)
    flight.terrain, flight.in_cockpit, frame = Terrain._of(SEA), True, Framebuffer(200, 200)
    flight.draw(frame)
    first_rows, bank = (frame.depth > 0).argmax(axis=0), flight.aircraft.pose.orientation.bank
    assert (first_rows[50] - first_rows[150]) / 100 == pytest.approx(
        math.tan(math.radians(bank)), abs=0.03
    )
    press(flight, "style")
    pixels = render(flight)
    assert (pixels.min(), pixels.max() > 0xE00000, (pixels % 0x010101).any()) == (0, True, False)


def test_the_wingtips_trail_vapor():
    flight, frame = hold(Flight(at=(0, 0, 9000, 0)), 0.6, pitch=-1), Framebuffer(320, 180)
    flight.draw(frame)
    trailing = frame.to_rgb().astype(int)
    flight.trail.clear()
    flight.draw(frame)
    _, columns = np.nonzero((trailing - frame.to_rgb()).max(axis=2) > 15)
    assert np.count_nonzero(columns < 120) > 30 < np.count_nonzero(columns > 200)
    assert not np.count_nonzero(abs(columns - 160) < 30)


@pytest.mark.parametrize(("at", "burns"), [((-2500, -2000, 90), True), ((0, 0, 180), False)])
def test_a_crash_burns_on_land_and_splashes_on_water(at, burns):
    x, z, heading = at
    flight, frame = (
        Flight(at=(x, z, Flight().ground.height(x, z) + 40, heading)),
        Framebuffer(320, 180),
    )
    while not flight.crashed:
        hold(flight, 0.05, pitch=-0.5)
    hold(flight, 0.6).draw(frame)
    red, _, blue = colors_of(frame)[:, 70:130, 120:200]
    assert (np.mean((red > 220) & (blue < 130)) > 0.08) == burns
    assert (np.mean((red > 190) & (blue > 220)) > 0.08) != burns


def test_the_map_has_north_up_and_follows_the_aircraft():
    moving_map = MovingMap(
        Shaped(lambda x, z: np.where((x > 0) & (z < 0), -50.0, 50.0)),
        np.array([(-0.6, 0.6) * 2, (-0.6, -0.6, 0.6, 0.6)]),
        60,
    )
    for x, wet in (0.0, [[0, 1], [0, 0]]), (9000.0, [[1, 1], [0, 0]]):
        corners = moving_map.around(Vector(x, 0.0, 0.0)).reshape(2, 2)
        assert ((corners & 255) > (corners >> 8 & 255)).tolist() == wet


def test_the_needles_point_at_their_values(monkeypatch):
    lines = []
    monkeypatch.setattr(instruments, "draw_lines", lambda _, segments, *a: lines.extend(segments))
    flight = Flight(at=(0, 0, 3250, 0))
    flight.in_cockpit = True
    flight.draw_hud(Framebuffer(640, 360))
    degrees = [math.degrees(math.atan2(x1 - x0, y0 - y1)) for x0, y0, x1, y1 in lines[-4:]]
    assert degrees == pytest.approx([-150 + 0.3 * 468, -90, 0.325 * 360, 90])


@pytest.mark.parametrize("in_cockpit", [False, True])
def test_the_instruments_read_true(monkeypatch, in_cockpit):
    written = []
    monkeypatch.setattr(layout, "draw_text", lambda _, x, y, text, *a, **k: written.append(text))
    flight, frame = Flight(at=(0, 0, 5000, 90)), Framebuffer(640, 360)
    flight.in_cockpit = in_cockpit
    flight.draw_hud(frame)
    above = 5000 - flight.ground.height(0, 0)
    assert {"SPD 468 km/h", "ALT 5000 m", f"AGL {above:.0f} m", "090°", "E"} <= set(written)

    def sky_share():
        flight.draw_hud(frame)
        red, _, blue = colors_of(frame)[:, 240:330, slice(280, 360) if in_cockpit else slice(80)]
        sky, earth = (
            np.count_nonzero(blue > red + 90),
            np.count_nonzero((red > blue + 50) & (red < 150)),
        )
        return sky / (sky + earth)

    assert sky_share() == pytest.approx(0.5, abs=0.05)
    hold(flight, 1, pitch=1)
    assert sky_share() > 0.8


@pytest.mark.parametrize(("invert_y", "sign"), [(False, 1), (True, -1)])
@pytest.mark.parametrize("pull", [{"pitch": 0.5}, {"mouse_y": 5}])
def test_pulling_back_raises_the_nose_unless_inverted(pull, invert_y, sign):
    flight = hold(hold(Flight(at=(0, 0, 5000, 0), invert_y=invert_y), 1, **pull), 3)
    assert flight.aircraft.pitch == pytest.approx(sign * 22.5)


def test_moving_the_mouse_right_banks_right():
    flight = hold(hold(Flight(at=(0, 0, 5000, 0), sensitivity=2), 1, mouse_x=2), 3)
    assert flight.aircraft.pose.orientation.bank == pytest.approx(36)


def test_in_one_hue_the_sky_is_paler_than_the_land():
    pixels = retro3d.render(Flight(seed=1, time_of_day=12), res="gameboy").pixels & 0xFF00
    assert np.median(pixels[20:30]) == pixels.max() > np.median(pixels[70:90])
