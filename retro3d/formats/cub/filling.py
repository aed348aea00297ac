"""Filling in what a file's elements leave out: from its other lines, or with defaults."""

import os
from collections.abc import Collection
from pathlib import Path

from retro3d.formats.cub import cells
from retro3d.formats.cub.assumptions import Assumptions, Topic
from retro3d.formats.cub.elements import MANDATORY, Elements
from retro3d.formats.cub.hints import Hints
from retro3d.formats.cub.model import FACES, CellChoice
from retro3d.formats.cub.plans import textures_of
from retro3d.formats.cub.project import find_door_picture
from retro3d.formats.cub.values import Value, image_names

_DEFAULT_COLORS = {"floor color": 0x564E3E, "ceiling color": 0x70A0D8}


def name_picture(elements: Elements, subject: str, text: str, is_still: bool) -> None:
    """Of a list, a still picture takes the first: a door's others show it opening."""
    names = image_names(text)
    text = names[0] if is_still and len(names) > 1 else text
    elements.pictures[subject] = Value(text, 1, 1), 1


def name_chosen_picture(elements: Elements, char: str, choice: CellChoice, map_path: str) -> None:
    """From the map's folder, so that a recording can move with the project."""
    path = os.path.relpath(choice.picture, Path(os.path.realpath(map_path)).parent)
    elements.pictures[char] = Value(path, 1, 1), choice.frames


def take_spare_pictures(
    elements: Elements, hints: Hints, kinds: Collection[cells.Kind], notes: Assumptions
) -> None:
    """From lines such as `DOOR_CLOSED`, `SPRITE` and `CEILING`, which name no character."""
    offers = {MANDATORY[face]: hints.of_kind("wall") for face in FACES} | hints.of_surfaces()
    if cells.DOOR in kinds or cells.OPEN_DOOR in kinds:
        offers["door texture"] = hints.of_kind("door")
    if cells.SPRITE in kinds:
        offers["sprite texture"] = [
            h for h in hints.of_kind("sprite") if h.word.upper() == "SPRITE"
        ]
    for subject, offered in offers.items():
        if offered and subject not in elements.paths and subject not in elements.colors:
            name_picture(elements, subject, hints.use(offered[0]).picture, is_still=True)
            notes.add(Topic.READ, f"{offered[0].word} as the {subject}")


def take_projects_door(elements: Elements, map_path: str, notes: Assumptions) -> None:
    """Many programs name the door's picture in their source, and not in the map."""
    wall = elements.paths.get(MANDATORY["NO"])
    if door := find_door_picture(map_path, wall.text if wall else ""):
        name_chosen_picture(elements, "door texture", CellChoice("door", str(door)), map_path)
        notes.add(Topic.READ, f"the project's {door.parent.name}/{door.name} as the door texture")


def take_defaults(elements: Elements, notes: Assumptions) -> None:
    """Walls that have no picture get a bundled one when they are dressed."""
    given = {*elements.colors, *textures_of(elements)}
    if "sky texture" in given:
        given.add("ceiling texture")
    for word, subject in MANDATORY.items():
        if not given & {subject, subject.replace("color", "texture")}:
            notes.add(Topic.DEFAULT, word)
            if subject in _DEFAULT_COLORS:
                elements.colors[subject] = _DEFAULT_COLORS[subject]
