"""Which real heights are sea, lake or dry land, in the rules and in the picture."""

import numpy as np
import pytest

from retro3d import Camera, Framebuffer, Quaternion, Terrain, draw_terrain
from retro3d.scenes.land.water import LAKE, NO_WATER, find_lakes, mapped_water
from tests.tile_server import serving

Z, X = np.mgrid[-40:41, -40:41]
RADIUS = np.hypot(X, Z)
RINGING = -2.0 * (np.abs(RADIUS - 20.5) < 0.7)


@pytest.mark.parametrize(
    ("heights", "is_lake"),
    [
        ((5 * RADIUS).clip(100), True),
        ((5 * RADIUS).clip(100) + (X + Z) % 2 / 256, True),  # rounded two ways
        (np.where(RINGING, 98, (5 * RADIUS).clip(100)), True),
        (np.where((X > 19) & (abs(Z) < 4), 60 - X, (5 * RADIUS).clip(100)), True),  # with a dam
        ((-5 * RADIUS).clip(max=-100), False),  # a mesa
        (X // 9, False),  # a slope in whole meters
        ((5 * RADIUS).clip(10), False),  # a puddle
        (0 * X, False),
    ],
)
def test_a_lake_is_a_level_patch_below_its_rim(heights, is_lake):
    lake = find_lakes(heights.astype(np.float32)) == LAKE
    assert (lake[RADIUS < 19] == is_lake).all()
    assert not lake[(RADIUS > 21) & (RADIUS < 35)].any()


@pytest.mark.parametrize(
    ("latitude", "longitude", "level"),
    [
        (0, 180, 0),
        (90, 0, 0),
        (61.1, 6.5, 0),  # the Sognefjord
        (37.8, -122.37, 0),  # San Francisco Bay
        (42, 51, -28),
        (47.5, -87, 183),
        (36.25, -116.82, NO_WATER),  # Death Valley
        (52.31, 4.76, NO_WATER),  # Schiphol
        (29.5, 27, NO_WATER),  # the Qattara Depression
        (-89, 0, NO_WATER),
    ],
)
def test_the_map_knows_the_sea_from_low_land(latitude, longitude, level):
    assert mapped_water(np.array([latitude], float), np.array([longitude], float)) == level


def bowl(place, floor, degrees, is_level):
    def heights(latitudes, longitudes):
        away = np.hypot(latitudes - place[0], longitudes - place[1]) - degrees
        return floor + (5000 * away).clip(0, 900) + (0 if is_level else np.sin(latitudes * 3000))

    return heights


@pytest.mark.parametrize(
    ("place", "floor", "degrees", "is_level", "surface", "is_wet"),
    [
        ((46.4, 6.5), 372, 0.02, True, 372, True),
        ((46.4, 6.5), 372, 0.25, True, 372, True),  # so wide that whole tiles are level
        ((46.4, 6.5), 372, 999, True, 372, False),  # a level planet
        ((36.25, -116.82), -85, 0.02, False, -85, False),
        ((43.0, 5.0), -85, 0.02, False, 0, True),
        ((42.0, 51.0), -700, 0.1, False, -28, True),
        ((46.4, 6.5), -3000, 0.1, False, 0, True),  # deeper than any land
    ],
)
@pytest.mark.slow
def test_the_surface_that_is_hit_is_the_one_drawn(place, floor, degrees, is_level, surface, is_wet):
    with serving(bowl(place, floor, degrees, is_level)) as server:
        land = Terrain(place=place, tiles=server.template)
        assert land.height(0, 0) == land.height([0], [0]) == pytest.approx(surface, abs=1.1)
        assert land.is_wet(0, 0) == is_wet
        hit = land.ray((40, surface + 60, 0), (-2, -3, 0))
        assert hit.point.y == pytest.approx(surface, abs=1.1)
        assert land.slide((0, surface + 9, 0), 2, (0, -20, 0)).y == pytest.approx(
            hit.point.y + 2, abs=1
        )
        frame = Framebuffer(33, 33)
        camera = Camera(20, (0, surface + 60, 0), Quaternion.about((1, 0, 0), -90))
        draw_terrain(frame, land, camera, time_of_day=12)
        assert len(server.asked) == len(set(server.asked)) <= 60
    assert np.median(1 / frame.depth) == pytest.approx(60, abs=1.1)
    red, _, blue = np.median(frame.to_rgb(), axis=(0, 1))
    assert (blue > red + 40) == is_wet
    assert not (frame.pixels >> 24).any()


@pytest.mark.parametrize(
    ("south", "west", "floor", "surface", "is_wet"),
    [(46, 6, 372, 372, True), (36, -117, -85, -85, False), (42, 5, -85, 0, True)],
)
def test_a_file_has_the_same_water(south, west, floor, surface, is_wet):
    heights = floor + (9 * RADIUS - 180).clip(0) + (floor < 0) * ((X + Z) % 2)
    place = f"xllcorner {west}.1\nyllcorner {south}.2\ncellsize 0.001\n"
    header = f"ncols 81\nnrows 81\n{place}".strip()
    np.savetxt("bowl.asc", heights, "%.1f", header=header, comments="")
    land = Terrain(heightmap="bowl.asc")
    assert (land.height(0, 0), land.is_wet(0, 0)) == (pytest.approx(surface, abs=1.1), is_wet)
    assert not land.is_wet(0, 4000)
    assert Terrain(heightmap="bowl.asc", sea_level=400).height(0, 0) == 400
