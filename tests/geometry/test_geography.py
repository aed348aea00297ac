import math

import numpy as np
import pytest

from retro3d.geometry.geography import Origin


def test_a_degree_has_its_known_length_at_45_north():
    origin = Origin(45.0, 7.0)
    assert origin.locate(45.01, 7.0) == pytest.approx((0, -1111.32), abs=0.05)
    assert origin.locate(45.0, 7.01) == pytest.approx((788.47, 0), abs=0.06)


def test_paris_is_344_km_south_east_of_london():
    x, z = Origin(51.5074, -0.1278).locate(48.8566, 2.3522)
    assert math.hypot(x, z) == pytest.approx(343_923, rel=1e-3)
    assert math.degrees(math.atan2(x, -z)) == pytest.approx(148.05, abs=0.1)


@pytest.mark.parametrize("origin", [(0, 0), (-16.8, 179.99), (89.9, 30), (-90, 0), (45, -120)])
def test_coordinates_undoes_locate(origin):
    origin = Origin(*origin)
    xs, zs = np.random.default_rng(1).uniform(-8e6, 8e6, (2, 200))
    latitudes, longitudes = origin.coordinates(xs, zs)
    assert (np.abs(longitudes) <= 180).all()
    assert np.allclose(origin.locate(latitudes, longitudes), (xs, zs), atol=1e-3, rtol=0)


def test_the_date_line_is_no_edge():
    origin = Origin(-16.8, 179.99)
    assert origin.locate(-16.8, -179.99)[0] == pytest.approx(2132, abs=2)
    assert origin.coordinates(2132.0, 0.0)[1] == pytest.approx(-179.99, abs=1e-4)


def test_north_leans_towards_the_pole_away_from_the_origin():
    origin = Origin(60.0, 0.0)
    assert origin.north_at(0.0, 0.0) == pytest.approx(0, abs=1e-6)
    assert origin.north_at(*origin.locate(60.0, 2.0)) == pytest.approx(-1.73, abs=0.02)
