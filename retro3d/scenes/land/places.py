"""Find the place on the Earth that somebody means by a name or by coordinates."""

import difflib
import re
from collections import defaultdict
from functools import cache
from itertools import permutations
from typing import NamedTuple

from retro3d.errors import shorten
from retro3d.formats import coordinates
from retro3d.scenes.land.gazetteer import Feature, features, fold, town_columns

MAX_LENGTH = 200  # characters
_MAX_CHOICES = 8
_DOMINANCE = 8  # the best known bearer of a name is taken if it has this many times the next's fame
#: A town's aliases share its fame, as if this many were in use. Jerusalem has over a hundred, such
#: as Sion, so each is obscure. The Swiss town that is listed as Sitten has few, so its Sion counts.
_ALIASES_IN_USE = 3
_SHORTENED_WEIGHT = 1 / 20  # for a name without its generic word, such as Geneva for Lake Geneva
_SAME_PLACE = 0.25  # degrees; namesakes that are closer than this are no rivals
_GENERIC_WORDS = re.compile(r"^(the|mt|mont|monte|lake) | (national park|mountain|volcano|city)$")


class Place(NamedTuple):
    name: str  # `find_place` finds the same place again by this name
    latitude: float
    longitude: float
    guess: str = ""  # a sentence for the user, if the name might have meant another place

    def __str__(self) -> str:
        return self.name


def find_place(place: str | tuple[float, float]) -> Place:
    """Return the place with these coordinates or this name. Raise ValueError if it is not clear."""
    if isinstance(place, str):
        if len(place) > MAX_LENGTH:
            raise ValueError(f"a place may have at most {MAX_LENGTH} characters")
        if not coordinates.looks_like_coordinates(place):
            return _find_name(place)
        place = coordinates.parse_coordinates(place)
    try:
        latitude, longitude = place
    except (TypeError, ValueError):
        raise TypeError("place must be a name, or a latitude and a longitude") from None
    position = coordinates.check_coordinates(latitude, longitude)
    return Place(coordinates.format_coordinates(*position, decimals=4), *position)


def _find_name(text: str) -> Place:
    bearers = _bearers(text)
    if not bearers:
        choices = _choices(_similar(text))
        raise ValueError(
            f"no place called '{shorten(text)}' is in the list. "
            + (f"The nearest names are {choices}. " if choices else "")
            + "Any place can be given by its latitude and longitude, as in 45.98,7.66."
        )
    (best, fame), *rivals = bearers
    # An alias never overrules a place's own name, or Dax in France would be Dazhou in China.
    is_alias = fame < best.fame
    overrules = is_alias and best.is_town and any(each.fame == share for each, share in rivals)
    if overrules or (rivals and fame < _DOMINANCE * rivals[0][1]):
        choices = _choices([feature for feature, _ in bearers])
        raise ValueError(f"several places are called '{shorten(text)}'. Choose among {choices}.")
    name, guess = _full_name(best), ""
    if rivals or is_alias:
        guess = f"Took '{shorten(text)}' to mean {name}."
    if rivals:
        guess += f" It could also be {_choices([feature for feature, _ in rivals[:3]])}."
    return Place(name, best.latitude, best.longitude, guess)


@cache
def _index() -> dict[str, list[tuple[Feature, float]]]:
    """Return the bearers of each folded name, and how well each is known by that name."""
    index = defaultdict(list)
    for feature in features():
        name, aliases = fold(feature.name), feature.aliases.split("|") if feature.aliases else []
        # A town's aliases are stored folded. A landmark's were chosen, so they count in full.
        own = [name] if feature.is_town else [name, *map(fold, aliases)]
        weights = {_GENERIC_WORDS.sub("", key): _SHORTENED_WEIGHT for key in own}
        for alias in aliases * feature.is_town:
            is_head = name.startswith(f"{alias} ")  # as Frankfurt is of Frankfurt am Main
            weights[alias] = 0.5 if is_head else min(_ALIASES_IN_USE / len(aliases), 0.2)
        for key, weight in (weights | dict.fromkeys(own, 1.0)).items():
            index[key].append((feature, feature.fame * weight))
    return dict(index)


def _bearers(text: str) -> list[tuple[Feature, float]]:
    """Return what a name could mean, with the best known first. Its areas may follow the name."""
    words = fold(text).split()
    for count in range(len(words), 0, -1):
        name, areas = " ".join(words[:count]), " ".join(words[count:])
        found = _index().get(name, [])
        if not found:  # "Mount Etna" is listed as Etna
            found = _index().get(_GENERIC_WORDS.sub("", name), [])
            found = [(feature, fame) for feature, fame in found if not feature.is_town]
        if areas:
            found = [(f, fame) for f, fame in found if areas in _area_spellings(f.areas)]
            found = [(f, fame) for f, fame in found if fold(f.name) == name] or found
        if found:
            best, *others = sorted(found, key=lambda bearer: -bearer[1])
            return [best, *(other for other in others if not _is_same_place(best[0], other[0]))]
    return []


def _is_same_place(one: Feature, other: Feature) -> bool:
    apart = max(abs(one.latitude - other.latitude), abs(one.longitude - other.longitude))
    return apart < _SAME_PLACE


@cache
def _area_spellings(areas: str) -> set[str]:
    """Return each way to write one or two of a feature's areas, folded."""
    abbreviations = town_columns()["abbreviations"]
    names = [fold(n) for area in areas.split(", ") for n in (area, *abbreviations.get(area, ()))]
    return {*names, *map(" ".join, permutations(names, 2))}


def _full_name(feature: Feature) -> str:
    """Return the shortest name with an area that means only this feature."""
    first, _, last = feature.areas.partition(", ")
    is_by_first = not last or last == "United States" or not feature.is_town
    for area in first if is_by_first else last, feature.areas:
        name = f"{feature.name}, {area}"
        if [bearer for bearer, _ in _bearers(name)] == [feature]:
            return name
    return coordinates.format_coordinates(feature.latitude, feature.longitude)


def _similar(text: str) -> list[Feature]:
    """Return the features whose names are spelled nearly as a text is, or contain it."""
    name = fold(text.partition(",")[0])
    if not name:
        return []
    # Few people mistype both ends of a name, and comparing it with every name would take seconds.
    keys = [key for key in _index() if key[:2] == name[:2] or key[-3:] == name[-3:]]
    keys = difflib.get_close_matches(name, keys, 40, cutoff=0.72)
    likeness = {key: difflib.SequenceMatcher(None, name, key).ratio() for key in keys}
    likeness |= {key: 0.85 for key in _index() if f" {name} " in f" {key} " and key != name}
    # A name that is a tenth more alike counts as a town that is sixty times as large.
    scored = [(fame * 60 ** (10 * likeness[k]), f) for k in likeness for f, fame in _index()[k]]
    return list(dict.fromkeys(feature for _, feature in sorted(scored, reverse=True)))[:5]


def _choices(choices: list[Feature]) -> str:
    names = ", ".join(f'"{_full_name(feature)}"' for feature in choices[:_MAX_CHOICES])
    more = len(choices) - _MAX_CHOICES
    return names + (f" and {more} smaller ones" if more > 0 else "")
