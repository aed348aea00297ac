"""Finding a place by its name or its coordinates."""

import math
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from retro3d.formats.coordinates import format_coordinates, parse_coordinates
from retro3d.scenes.land.gazetteer import features
from retro3d.scenes.land.places import find_place


@pytest.mark.parametrize(
    "text",
    [
        "-45.98,7.66",
        " −45.98,\u00a07.66\n",
        "(-45.98, +7.66)",
        "-45,98 7,66",
        "-45,98;7,66",
        "-45,98, 7,66",
        "45.98S 7.66E",
        "45.98° s, 7.66° e",
        "S45.98 E7.66",
        "7.66E 45.98S",
        "45°58'48\"S 7°39'36\"E",
        "45° 58′ 48″ S, 7° 39′ 36″ E",
        "45 58 48 S 7 39 36 E",
        "-45°58.8' 7°39.6'",
    ],
)
def test_each_way_to_write_coordinates_gives_the_same_point(text):
    assert find_place(text)[1:3] == pytest.approx((-45.98, 7.66))


@pytest.mark.parametrize(
    ("place", "cause"),
    [
        ("45,98,7,66", "decimal commas"),
        ("45.98", "only one number"),
        ("4598", "only one number"),
        ("45 58 7 39", "not a latitude and a longitude"),
        ("-45S 7E", "both a minus sign and S"),
        ("45N 7S", "one of N and S"),
        ("45°60'N 7°E", "under 60"),
        ("45.5°30'N 7°E", "only the last part"),
        ("120,45", "latitude, which comes first"),
        ((0, 181), "longitude must be between"),
        ((math.nan, 0), "latitude"),
        ("1 " * 5000, "at most 200 characters"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_coordinates_get_their_cause(place, cause):
    with pytest.raises(ValueError, match=cause):
        find_place(place)


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.floats(-90, 90), st.floats(-180, 180))
def test_written_coordinates_read_back(latitude, longitude):
    text = format_coordinates(latitude, longitude)
    assert parse_coordinates(text) == pytest.approx((latitude, longitude), abs=0.00051)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "name", "latitude", "longitude"),
    [
        ("grenoble", "Grenoble, France", 45.18, 5.72),
        ("Zurich", "Zürich, Switzerland", 47.37, 8.55),
        ("TROMSO", "Tromsø, Norway", 69.65, 18.96),
        ("München", "Munich, Germany", 48.14, 11.58),
        ("東京", "Tokyo, Japan", 35.69, 139.69),
        ("Frankfurt", "Frankfurt am Main, Germany", 50.12, 8.68),
        ("Chamonix", "Chamonix-Mont-Blanc, France", 45.92, 6.87),
        ("Mt. Fuji", "Mount Fuji, Japan", 35.36, 138.73),
        ("Mount Etna", "Etna, Italy", 37.75, 14.99),
        ("K2", "K2, Pakistan", 35.88, 76.51),
        ("Grand Canyon National Park", "Grand Canyon, Arizona", 36.1, -112.11),
        ("Paris, Texas, USA", "Paris, Texas", 33.66, -95.56),
        ("springfield il", "Springfield, Illinois", 39.8, -89.64),
    ],
)
def test_names_are_found_however_they_are_typed(text, name, latitude, longitude):
    place = find_place(text)
    assert place.name == name
    assert place[1:3] == pytest.approx((latitude, longitude), abs=0.02)


@pytest.mark.slow
def test_the_best_known_bearer_is_taken_and_called_a_guess():
    paris = find_place("Paris")
    assert paris.name == "Paris, France" and '"Paris, Texas"' in paris.guess
    assert find_place("Paris, France") == paris._replace(guess="")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("Springfield", "Springfield, Illinois"),
        ("Cambridge", "Cambridge, Massachusetts"),
        ("Dax", "Dax, France"),
        ("Sion", "Sitten, Switzerland"),
        ("Lucerne", "Luzern, Switzerland"),
        ("Matterhron", "Matterhorn, Switzerland"),
        ("Paris, Germany", "Paris, France"),
    ],
)
def test_a_shared_or_unknown_name_gets_choices_that_can_be_typed_back(text, wanted):
    with pytest.raises(ValueError) as error:
        find_place(text)
    choices = re.findall('"(.*?)"', str(error.value))
    assert wanted in choices
    assert [find_place(choice).name for choice in choices] == choices


@pytest.mark.slow
def test_each_landmark_is_found_by_its_name_and_areas():
    landmarks = [feature for feature in features() if not feature.is_town]
    assert len(landmarks) > 400
    for landmark in landmarks:
        place = find_place(f"{landmark.name}, {landmark.areas}")
        assert place[1:3] == (landmark.latitude, landmark.longitude)
        assert place.name.startswith(landmark.name)
