"""The student's project that a map belongs to, and the pictures in it."""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from os import PathLike
from pathlib import Path

from retro3d.bundled import ASSETS, MAPS
from retro3d.formats.cub.keywords import PASSING_STATES, SCREEN_WORDS, kind_in, words_in
from retro3d.formats.cub.values import IMAGE_NAME

PARENTS_SEARCHED = 4
_ROOT_MARKS = ("Makefile", "CMakeLists.txt", ".git")
_PICTURE_FOLDERS = ("textures", "texture", "assets", "resources", "sprites", "images", "img", "xpm")
_MAP_FOLDER = re.compile(r"map|maps([-_].*)?|.*[-_]maps", re.IGNORECASE)
_LIBRARY_FOLDERS = (".", "minilibx", "mlx", "libft")
_MAX_FOLDERS, _MAX_PICTURES = 2000, 2000


def folders_above(map_path: str | PathLike[str]) -> list[Path]:
    """The map's folder and those above it, nearest first."""
    home = Path(os.path.realpath(map_path)).parent
    return [home, *home.parents[:PARENTS_SEARCHED]]


def project_root(map_path: str | PathLike[str]) -> Path:
    """The nearest folder with a build file, or else with a folder of pictures, or of these maps."""
    home, *above = folders_above(map_path)
    folders = [home]
    for folder in above:
        if is_shared(folder):
            break
        folders.append(folder)
    pictured = [folder for folder in folders if _has_any(folder, _PICTURE_FOLDERS)]
    # A build file far above the pictures belongs to a collection of projects.
    near = folders[: folders.index(pictured[0]) + 2] if pictured else folders
    for folder in [*(folder for folder in near if _has_any(folder, _ROOT_MARKS)), *pictured]:
        return folder
    for inner, folder in pairwise(folders):
        if _MAP_FOLDER.fullmatch(inner.name):
            return folder
    return home


def _has_any(folder: Path, names: tuple[str, ...]) -> bool:
    return any(os.path.lexists(folder / name) for name in names)


def is_shared(folder: Path) -> bool:
    """Whether it holds more than one project: the home folder or above, or one like /tmp."""
    is_sticky = os.access(folder, os.R_OK) and bool(folder.stat().st_mode & 0o1000)
    return is_sticky or Path("~").expanduser().is_relative_to(folder)


def project_folders(root: Path) -> Iterator[tuple[Path, list[str]]]:
    """Each folder and its files' names, leaving out libraries and other projects."""
    for folder, inner, names in islice(os.walk(root), 1 if is_shared(root) else _MAX_FOLDERS):
        inner[:] = sorted(
            name
            for name in inner
            if not name.lower().startswith(_LIBRARY_FOLDERS)
            and not os.path.lexists(Path(folder, name, ".git"))
        )
        yield Path(folder), names


def project_pictures(map_path: str | PathLike[str]) -> list[Path]:
    pictures = (
        folder / name
        for folder, names in project_folders(project_root(map_path))
        for name in names
        if IMAGE_NAME.search(name)
    )
    return sorted(islice(pictures, _MAX_PICTURES))


def find_door_picture(map_path: str | PathLike[str], wall: str) -> Path | None:
    """The project's picture of a shut door that goes best with the path of a `wall` texture."""
    if folders_above(map_path)[0] == MAPS.resolve():
        return None
    root, wall_path = project_root(map_path), Path(wall)

    def is_door(path: Path) -> bool:
        """Frames are often only numbered, in a folder that has the name."""
        name = path.relative_to(root)
        kind = kind_in(name.stem) or kind_in(name.parent.name)
        return kind == "door" and not words_in(f"{name.parent.name} {name.stem}") & SCREEN_WORDS

    def unlikeness(path: Path) -> tuple[bool, bool, int, bool, int]:
        return (
            bool(words_in(path.stem) & PASSING_STATES),
            not kind_in(path.stem),
            -len({*path.relative_to(root).parts[:-1]} & {*wall_path.parts}),
            path.suffix != wall_path.suffix,
            len(path.stem),
        )

    return min(filter(is_door, project_pictures(map_path)), key=unlikeness, default=None)


def outside_project(map_path: str | PathLike[str], real_paths: Iterable[str]) -> list[str]:
    """The files that are neither the project's nor bundled.

    A map that lies loose in a shared folder owns only the files beside it and the picture folders.
    """
    root = project_root(map_path)
    own = [root / name for name in _PICTURE_FOLDERS] if is_shared(root) else [root]
    own.append(ASSETS.resolve())
    return sorted(
        os.fspath(path)
        for path in map(Path, real_paths)
        if path.parent != root and not any(map(path.is_relative_to, own))
    )
