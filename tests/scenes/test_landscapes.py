"""Landscapes: which one a place gets, what each shows, and how one gives way to the next."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import retro3d
from retro3d import Camera, Flight, Framebuffer, Quaternion, Terrain
from retro3d.geometry.geography import Origin
from retro3d.geometry.vector import RIGHT, Vector
from retro3d.gfx.terrain.cover import TOWN, ZONES
from retro3d.scenes.land.climate import climate_at, earth_climate, landscape_note
from retro3d.scenes.land.daylight import daylight
from retro3d.scenes.land.fields import Land
from retro3d.scenes.land.landscapes import LANDSCAPES
from retro3d.scenes.land.options import LANDSCAPE_NAMES
from retro3d.scenes.land.prop_types import PROPS
from retro3d.scenes.land.scenery import Scenery
from retro3d.scenes.land.zones import map_colors, prop_thresholds
from tests.support import hold

#: These places are model-labelled.
PLACES = {
    "desert": {
        "Sahara": (23, 12),
        "Dubai": (24.8, 55.5),
        "Namib": (-24.75, 15.4),
        "Atacama": (-23.9, -69.1),
        "Death Valley": (36.25, -116.8),
        "Gobi": (43.5, 104),
        "Simpson Desert": (-25.5, 137),
    },
    "canyon": {
        "Zion": (37.3, -113.03),
        "Grand Canyon": (36.1, -112.11),
        "Monument Valley": (36.98, -110.1),
        "Wadi Rum": (29.57, 35.42),
        "Uluru": (-25.35, 131.04),
    },
    "savanna": {
        "Serengeti": (-2.33, 34.83),
        "Kruger": (-24, 31.5),
        "Niamey": (13.5, 2.1),
        "Kakadu": (-13, 132.5),
        "Kilimanjaro": (-3.07, 37.35),
    },
    "rain-forest": {
        "Manaus": (-3, -60.5),
        "Congo": (0, 22),
        "Kinabalu": (6.07, 116.56),
        "Hilo": (19.7, -155.1),
        "Bora Bora": (-16.5, -151.74),
        "Malé": (4.17, 73.5),
        "Taveuni": (-16.8, 180),
    },
    "farmland": {
        "Grenoble": (45.19, 5.72),
        "Nice": (43.7, 7.27),
        "Iowa": (42, -93.5),
        "Pampas": (-35, -61),
        "Canterbury": (-43.6, 172),
        "Beijing": (39.9, 116.4),
        "Sydney": (-33.87, 151.2),
    },
    "northern-forest": {
        "Yosemite": (37.73, -119.57),
        "Banff": (51.18, -115.57),
        "Tunguska": (61, 100),
        "Kainuu": (64, 27),
    },
    "tundra": {
        "Denali": (63.07, -151),
        "Utqiagvik": (71.2, -156.7),
        "Changtang": (33, 88),
        "Longyearbyen": (78.22, 15.65),
        "Kerguelen": (-49.3, 69.5),
    },
    "ice": {"Greenland": (72, -40), "Vinson": (-78.5, -85.6), "South Pole": (-90, 0)},
}
ZION, DENALI, MAUNA_KEA = (37.3, -113.03), (63.07, -151), (19.82, -155.47)


class Plain(Land):
    top, cruise, tree_line, snow_line = 9000.0, 9000.0, 600.0, 1080.0

    def __init__(self, height=50.0, place=None, landscape=None, slope=0.0):
        self.lowland, self._slope, self.landscape = height, slope, landscape
        self.origin = place and Origin(*place)

    def heights(self, points, level=0):
        return self.lowland + self._slope * self.cell * points[0]


def from_above(land, x=0.0, height=900, fov=50):
    """Return the red, green and blue of a view straight down at noon."""
    frame, terrain = Framebuffer(96, 96), land if isinstance(land, Terrain) else Terrain._of(land)
    camera = Camera(fov, (x, terrain.height(x, 0) + height, 0), Quaternion.about(RIGHT, -90))
    retro3d.draw_terrain(frame, terrain, camera, 12)
    return np.moveaxis(frame.to_rgb().astype(int), 2, 0)


def snowy_fraction(land):
    return np.mean(from_above(land).min(axis=0) > 160)


def props_of(land):
    thresholds = prop_thresholds(climate_at(land))
    return {name for name, table in thresholds.items() if table.min() < 255}


def test_the_option_and_the_map_list_the_landscapes_in_one_order():
    assert tuple(LANDSCAPES) == LANDSCAPE_NAMES == tuple(PLACES)


@pytest.mark.parametrize("landscape", PLACES)
def test_well_known_places_have_their_landscape(landscape):
    found = {name: earth_climate(*place).landscape for name, place in PLACES[landscape].items()}
    assert found == dict.fromkeys(found, landscape)


@pytest.mark.parametrize(
    ("place", "tree_line"),
    [((45.98, 7.66), 2200), ((40.35, -105.7), 3450), ((-43.6, 170.1), 1200), ((62, 7.2), 950)],
)
def test_tree_lines_are_near_the_real_ones(place, tree_line):
    assert earth_climate(*place).tree_line == pytest.approx(tree_line, abs=300)


@given(st.floats(-90, 90), st.floats(-180, 180))
def test_every_point_of_the_earth_has_a_climate(latitude, longitude):
    climate = climate_at(Plain(place=(latitude, longitude)))
    assert sum(climate.shares.values()) == pytest.approx(1)
    assert climate.tree_line < climate.snow_line


def test_snow_lies_by_place_and_height():
    assert snowy_fraction(Plain(4205, MAUNA_KEA)) == 0
    assert snowy_fraction(Plain(4900, (33, 88))) == 0  # Tibet
    assert snowy_fraction(Plain(800, DENALI)) == 0
    assert snowy_fraction(Plain(4205, DENALI)) > 0.95
    assert snowy_fraction(Plain(30, (-77.85, 166.67))) > 0.9  # The low sun leaves some in shade.
    exaggerated = Plain(4205, DENALI)
    exaggerated.exaggeration = 4
    assert snowy_fraction(exaggerated) == 0


def test_zion_is_red_and_its_walls_have_strata():
    red, green, blue = from_above(Plain(1500, ZION, slope=1.0))
    assert red.mean() > 1.4 * green.mean() > 1.4 * blue.mean()
    # The wall rises to the east, so its colors change across the picture and not down it.
    assert green.mean(axis=0).std() > 4 * green.mean(axis=1).std()


def test_the_soil_takes_the_lands_true_color():
    namib, arabia = (map_colors(Plain(place=p), np.zeros(1))[0] for p in [(-24.7, 15.4), (24, 55)])
    assert (namib >> 16) - (namib & 255) > (arabia >> 16) - (arabia & 255) + 15


def test_each_landscape_looks_different():
    means = [from_above(Plain(landscape=name)).mean(axis=(1, 2)) for name in LANDSCAPE_NAMES]
    gaps = np.abs(np.array(means)[:, None] - means).sum(axis=2)
    assert np.sort(gaps)[:, 1].min() > 20


def test_plants_and_settlements_suit_the_place():
    assert props_of(Plain(place=(-78, 0))) == {"serac"}
    assert {"cactus", "oasis"} & props_of(Plain(place=(32.5, -113))) == {"cactus"}
    assert {"cactus", "oasis"} & props_of(Plain(place=(23, 12))) == {"oasis"}
    assert "acacia" in props_of(Plain(place=(-2.33, 34.83)))
    assert "acacia" not in props_of(Plain(place=(48, 68)))  # the Kazakh steppe


def test_deserts_and_tundra_have_few_houses():
    def sites(landscape):
        props = Scenery(Plain(landscape=landscape)).props_for(0)
        types, town = props.prop_types, props.cover.texture.texels >> TOWN
        return np.count_nonzero(town > types["min_threshold"][types["channel"] == TOWN].min())

    assert 0 < max(sites("desert"), sites("tundra")) < sites("savanna") < sites("farmland") / 10


def test_every_prop_grows_somewhere():
    assert set().union(*(props_of(Plain(landscape=name)) for name in LANDSCAPES)) == set(PROPS)


def test_a_chosen_landscape_wins_over_the_map():
    red, green, blue = from_above(Plain(2000, (-78, 0), "rain-forest")).mean(axis=(1, 2))
    assert green > 1.5 * max(red, blue)
    assert snowy_fraction(Plain(50, (0, 22), "ice")) > 0.95


def test_the_landscape_follows_the_camera_in_small_steps():
    land = Plain(300, (13, 0))  # The Sahel gives way to the Sahara in the north.
    scenery, day, looks = Scenery(land), daylight(12), []
    ends = [climate_at(land, 0, z).landscape for z in (0, -300_000)]
    assert ends == ["savanna", "desert"]
    border = next(
        z for z in range(0, -300_000, -1000) if climate_at(land, 0, z).landscape != ends[0]
    )
    for z in range(border + 16_000, border - 16_000, -125):
        scenery.follow(camera := Vector(0.0, 900.0, z))
        colors = scenery.ground(camera, day).palette.colors[:ZONES:16]
        looks.append(colors.copy().view(np.uint8).astype(int))
    assert np.abs(looks[0] - looks[-1]).max() > 100
    assert max(np.abs(before - after).max() for before, after in pairwise(looks)) <= 12


def test_a_view_depends_on_where_the_camera_is_and_not_on_where_it_was():
    terrain = Terrain._of(Plain(300, (-2.3, 26)))  # The Congo gives way to the savanna in the east.
    forest, savanna = from_above(terrain), from_above(terrain, x=980_000.0)
    assert savanna[0].mean() > 2 * forest[0].mean()
    assert (from_above(terrain) == forest).all()


def test_the_note_names_the_landscape_and_the_lines_that_the_land_reaches():
    land = Plain(1200, DENALI)
    assert landscape_note(land) == "Landscape: tundra (--landscape); snow begins at 1,900 m"


def test_a_landscape_changes_the_picture_and_never_the_run(cli):
    states = [
        hold(Flight(course=True, landscape=n), 0.5).summarize_state() for n in ("auto", "ice")
    ]
    assert states[0] == states[1]
    common = "--res", "80x45", "--save"
    assert cli("fly", "--frames", "3", "--record", "a.r3d", *common, "a.png").code == 0
    assert cli("fly", "--replay", "a.r3d", "--landscape", "ice", *common, "b.png").code == 0
    farmland, ice = (retro3d.formats.image.read_image(name) & 255 for name in ("a.png", "b.png"))
    assert ice[18:25].mean() > 1.5 * farmland[18:25].mean()


@pytest.mark.parametrize("palette", ["gameboy", "gray"])
@pytest.mark.parametrize("landscape", ["farmland", "northern-forest", "ice"])
def test_the_sea_is_darker_than_any_land_in_a_palette_of_one_hue(palette, landscape):
    def tones(sea_level):
        land = {"heightmap": np.full((400, 400), 20.0), "sea_level": sea_level}
        flight = Flight(at=(0, 0, 600, 0), landscape=landscape, **land)
        frame = retro3d.render(flight, res="160x144", palette=palette)
        return frame.to_rgb()[68:86, :60, 1].astype(int)

    assert np.mean(tones(0) > tones(60) + 30) > 0.85


def test_snow_shows_no_squares_from_nearby():
    green = from_above(Plain(2000, DENALI), height=40, fov=12)[1]
    assert np.ptp(green) > 4
    # Squares would be flat, with large steps between them.
    steps = np.abs(np.diff(green))
    assert np.median(steps[steps > 0]) <= 4


@pytest.mark.parametrize(
    ("latitude", "hour", "height", "side"),
    [(46, 12, 64, 1), (-44, 12, 66, -1), (2, 12, 72, -1), (20, 12, 90, 0), (78, 0, 8, -1)],
)
def test_a_real_place_has_the_summer_sun_of_its_latitude(latitude, hour, height, side):
    header = f"ncols 9\nnrows 9\nxllcorner 15\nyllcorner {latitude}\ncellsize 0.001"
    np.savetxt("plain.asc", 100 + np.eye(9), "%d", header=header, comments="")
    land = Terrain(heightmap="plain.asc")
    angle = np.radians(height)
    sun = 0, np.sin(angle), side * np.cos(angle)  # z is south
    assert land.light(hour).sun == pytest.approx(sun, abs=0.001)
    frame, camera = Framebuffer(21, 21), Camera(20, (0, 19_000, 0))
    camera.look_at(camera.position + sun)
    retro3d.draw_terrain(frame, land, camera, hour)
    assert frame.to_rgb()[10, 10].min() > 220
