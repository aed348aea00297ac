"""From a map's plan and its pictures to a map that can be drawn."""

import os
from collections.abc import Mapping, Sequence
from os import PathLike

import numpy as np

from retro3d import limits
from retro3d.bundled import MAPS
from retro3d.errors import printable, shorten
from retro3d.formats.cub import cells
from retro3d.formats.cub.assumptions import Assumptions, outside_warnings
from retro3d.formats.cub.budget import drawn_texels
from retro3d.formats.cub.elements import MANDATORY
from retro3d.formats.cub.model import FACES, CubMap, FileVersion, Plan, Report, Tile
from retro3d.formats.cub.project import outside_project
from retro3d.formats.cub.search import LooseFinder
from retro3d.formats.cub.textures import bundled_frames
from retro3d.formats.cub.values import Value
from retro3d.formats.image import Picture

_ELEMENT_TEXTURES = {
    cells.SPRITE: "sprite texture",
    cells.DOOR: "door texture",
    cells.OPEN_DOOR: "door texture",
}
_USUAL_WALLS = dict(zip(FACES, ("stone.png", "stone.png", "brick.png", "brick.png"), strict=True))
_CHECKS = (np.indices((32, 32)) // 8).sum(axis=0) % 2
_STAND_IN = (np.where(_CHECKS, 0xFFC840C0, 0xFF302838).astype(np.uint32),)


def dress(
    plan: Plan, pictures: Mapping[str, tuple[Picture, ...]], files: dict[FileVersion, Picture]
) -> CubMap:
    """`pictures` has the frames of the plan's textures. One that it lacks gets a stand-in."""
    flat = {
        key: (np.full((1, 1), 0xFF000000 | rgb, np.uint32),) for key, rgb in plan.colors.items()
    }
    pictures = {**flat, **pictures}

    def picture(subject: str) -> Picture:
        return (pictures.get(subject) or _STAND_IN)[0]

    def face(word: str) -> Picture:
        if MANDATORY[word] in plan.textures or MANDATORY[word] in plan.colors:
            return picture(MANDATORY[word])
        return bundled_frames(_USUAL_WALLS[word], MAPS / "textures")[0]

    def surface(color: str, *subjects: str) -> int | Picture:
        named = [subject for subject in subjects if subject in plan.textures]
        return picture(named[0]) if named else plan.colors.get(color, 0)

    def tile(char: str, kind: cells.Kind) -> Tile:
        is_guessed = char in (plan.guessed or "")
        frames = pictures.get(char) or pictures.get(_ELEMENT_TEXTURES.get(kind, ""))
        if frames and kind.shape == cells.Shape.PANEL and (is_guessed or char not in plan.textures):
            frames = frames[:1]  # the others show it opening
        if not frames and is_guessed and kind in (cells.SPRITE, cells.SOLID):
            return Tile(kind, mark=char)
        if not frames and kind.texture:
            frames = bundled_frames(kind.texture)
        return Tile(kind, frames or (_STAND_IN if char in plan.textures and not kind.breed else ()))

    return CubMap(
        grid=plan.grid,
        tiles=tuple(tile(char, kind) for char, kind in plan.kinds.items()),
        start=plan.start,
        faces=tuple(map(face, FACES)),
        floor=surface("floor color", "floor texture"),
        ceiling=surface("ceiling color", "sky texture", "ceiling texture"),
        plan=plan,
        has_sky="sky texture" in plan.textures,
        window_size=plan.window_size,
        files=files,
    )


def dress_with_stand_ins(
    plan: Plan, path: str | PathLike[str], other_levels: Sequence[CubMap]
) -> tuple[CubMap, list[str]]:
    """A map with those textures that are found from `path`, and a warning about the rest."""
    finder = LooseFinder(Report(os.fspath(path)), other_levels, Assumptions())
    pictures = {
        subject: finder.frames(Value(name, 1, 1), frames, may_be_list=len(subject) == 1)
        for subject, (name, frames) in plan.textures.items()
    }
    cub = dress(plan, pictures, finder.files)
    if drawn_texels(cub) > limits.MAP_TEXELS:
        pictures = {}
        cub = dress(plan, pictures, {})
    lost = {name for subject, (name, _) in plan.textures.items() if not pictures.get(subject)}
    warnings = outside_warnings(os.fspath(path), pictures_from_outside(cub, path))
    if not lost:
        return cub, warnings
    names = shorten(", ".join(sorted(lost)), 200)
    cause = f"stand-ins are drawn for textures that are missing or unusable: {names}"
    return cub, [*warnings, printable(f"{os.fspath(path)}: {cause}")]


def pictures_from_outside(cub: CubMap, path: str | PathLike[str]) -> list[str]:
    return outside_project(path, (real_path for real_path, _, _ in cub.files))
