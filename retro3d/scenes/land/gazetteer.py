"""The gazetteer is the list of towns, peaks and landmarks that ships with retro3d."""

import json
import lzma
import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from retro3d.bundled import ASSETS

TOWNS, _LANDMARKS = ASSETS / "places/towns.json.xz", ASSETS / "places/landmarks.txt"
STEPS_PER_DEGREE = 500  # a town's position is stored in whole steps
_LANDMARK_FAME, _WORLD_FAME = 200_000, 5_000_000
_UNACCENTED = {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "þ": "th"}
_SILENT = re.compile("[\u0300-\u036f.'’‘`ʻʼ]")  # accents, periods and apostrophes
_WORD = re.compile(r"[^\W_]+")
_SHORT_WORDS = {"mount": "mt", "saint": "st", "sankt": "st", "sainte": "ste", "fort": "ft"}


class Feature(NamedTuple):
    """A Feature is a town, a peak or a landmark."""

    name: str
    areas: str  # its region and its country, such as "Illinois, United States"
    latitude: float
    longitude: float
    fame: int  # the population of a town that is about as well known
    aliases: str  # its other names, with bars between them
    height: int = 0  # meters; only a peak has one
    is_town: bool = True


def fold(name: str) -> str:
    """Return a name without its case, accents and punctuation, so that spellings compare equal."""
    name = _SILENT.sub("", unicodedata.normalize("NFKD", name.casefold()))
    if not name.isascii():
        name = "".join(_UNACCENTED.get(char, char) for char in name)
    return " ".join([_SHORT_WORDS.get(word, word) for word in _WORD.findall(name)])


def _landmarks() -> Iterator[Feature]:
    areas = ""
    for line in _LANDMARKS.read_text("utf-8").splitlines():
        if line.startswith("["):
            areas = line.strip("[]")
        elif line and not line.startswith("#"):
            names, latitude, longitude, *heights = line.split(";")
            name, _, aliases = names.lstrip("*").partition("|")
            fame = _WORLD_FAME if line.startswith("*") else _LANDMARK_FAME
            position, height = (float(latitude), float(longitude)), int(*heights)
            yield Feature(name, areas, *position, fame, aliases, height, is_town=False)


@cache
def town_columns() -> dict[str, Any]:
    """Return what tools/towns.py stored: a list for each field, and the areas' abbreviations."""
    return json.loads(lzma.decompress(TOWNS.read_bytes()))


@cache
def feature_columns() -> list[list[Any]]:
    """Return a list for each field of `Feature`. That is much quicker than making every feature."""
    towns = town_columns()
    count = len(towns["names"])
    position = ([n / STEPS_PER_DEGREE for n in towns[key]] for key in ("latitudes", "longitudes"))
    columns = [towns["names"], towns["areas"], *position, towns["populations"], towns["aliases"]]
    columns += [[0] * count, [True] * count]
    landmarks = zip(*_landmarks(), strict=True)
    return [[*first, *rest] for first, rest in zip(landmarks, columns, strict=True)]


def feature_at(number: int) -> Feature:
    return Feature(*(column[number] for column in feature_columns()))


@cache
def features() -> list[Feature]:
    return list(map(Feature, *feature_columns()))
