"""The student's project around a map: its root folder, its images and its legend file."""

import filecmp
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice, pairwise, takewhile
from pathlib import Path

from retro3d.bundled import ASSETS, MAPS
from retro3d.errors import FileError, printable
from retro3d.formats.cub import cells
from retro3d.formats.cub.elements import IMAGE_NAME, Span, parse_cell
from retro3d.formats.cub.hints import ANIMATION_STATES, SCREEN_WORDS, kind_in, words_in
from retro3d.formats.cub.model import CellChoice, CubMap, name_outside
from retro3d.formats.output import delete_on_failure
from retro3d.formats.source import FilePath, UnreadableError, read_lines

PARENTS_SEARCHED = 4
_ROOT_MARKS = ("Makefile", "CMakeLists.txt", ".git")
_IMAGE_FOLDERS = ("textures", "texture", "assets", "resources", "sprites", "images", "img", "xpm")
_MAP_FOLDER = re.compile(r"map|maps([-_].*)?|.*[-_]maps", re.IGNORECASE)
_LIBRARY_FOLDERS = (".", "minilibx", "mlx", "libft")
_MAX_FOLDERS, _MAX_IMAGES = 2000, 2000
LEGEND_FILE = "legend.cells"
_HEADER = "# What this project's map characters mean to retro3d: CELL char kind [path [frames]]"
_MAX_LEGEND_BYTES = 2**20


def map_folder(map_path: FilePath) -> Path:
    return Path(os.path.realpath(map_path)).parent


def folders_above(map_path: FilePath) -> list[Path]:
    """Return the map's folder and those above it, nearest first."""
    home = map_folder(map_path)
    return [home, *home.parents[:PARENTS_SEARCHED]]


def project_root(map_path: FilePath) -> Path:
    """Return the nearest folder with a build file, or else with a folder of images or maps."""
    home, *above = folders_above(map_path)
    folders = [home, *takewhile(lambda folder: not is_shared(folder), above)]
    with_images = [folder for folder in folders if _has_any(folder, _IMAGE_FOLDERS)]
    # A build file far above the images belongs to a collection of projects.
    near = folders[: folders.index(with_images[0]) + 2] if with_images else folders
    for folder in [*(folder for folder in near if _has_any(folder, _ROOT_MARKS)), *with_images]:
        return folder
    for inner, folder in pairwise(folders):
        if _MAP_FOLDER.fullmatch(inner.name):
            return folder
    return home


def _has_any(folder: Path, names: tuple[str, ...]) -> bool:
    return any(os.path.lexists(folder / name) for name in names)


def is_shared(folder: Path) -> bool:
    """Return whether a folder holds many projects, as the home folder and /tmp do."""
    is_sticky = os.access(folder, os.R_OK) and bool(folder.stat().st_mode & 0o1000)
    return is_sticky or Path("~").expanduser().is_relative_to(folder)


def project_folders(root: Path) -> Iterator[tuple[Path, list[str]]]:
    """Yield each folder and its files' names, leaving out libraries and other projects."""
    for folder, inner, names in islice(os.walk(root), 1 if is_shared(root) else _MAX_FOLDERS):
        inner[:] = sorted(
            name
            for name in inner
            if not name.lower().startswith(_LIBRARY_FOLDERS)
            and not os.path.lexists(Path(folder, name, ".git"))
        )
        yield Path(folder), names


def project_images(map_path: FilePath) -> list[Path]:
    images = (
        folder / name
        for folder, names in project_folders(project_root(map_path))
        for name in names
        if IMAGE_NAME.search(name)
    )
    return sorted(islice(images, _MAX_IMAGES))


def find_door_image(map_path: FilePath, wall: str) -> Path | None:
    """Return the project's image of a shut door that best suits the `wall` texture's path."""
    if _is_bundled(map_folder(map_path) / wall):  # Our maps, and copies of them, name their own.
        return None
    root, wall_path = project_root(map_path), Path(wall)

    def is_door(path: Path) -> bool:
        """Check the folder's name too, since the frames in it are often just numbered."""
        name = path.relative_to(root)
        kind = kind_in(name.stem) or kind_in(name.parent.name)
        return kind == "door" and not words_in(f"{name.parent.name} {name.stem}") & SCREEN_WORDS

    def rank(path: Path) -> tuple[bool, bool, int, bool, int]:
        return (
            bool(words_in(path.stem) & ANIMATION_STATES),
            not kind_in(path.stem),
            -len({*path.relative_to(root).parts[:-1]} & {*wall_path.parts}),
            path.suffix != wall_path.suffix,
            len(path.stem),
        )

    return min(filter(is_door, project_images(map_path)), key=rank, default=None)


def _is_bundled(image: Path) -> bool:
    """Return whether an image is one of our maps' textures, or a copy of one."""
    with suppress(OSError, ValueError):
        return filecmp.cmp(image, MAPS / "textures" / image.name, shallow=False)
    return False


def path_from(folder: Path, path: FilePath) -> str:
    """Return a path relative to a folder, or whole if it is on another of Windows' drives."""
    with suppress(ValueError):
        return os.path.relpath(path, folder)
    return os.fspath(path)


def foreign_images(cub: CubMap, map_path: FilePath) -> list[str]:
    """Return the map's texture files that are neither in the project nor bundled.

    A map that lies in a shared folder owns only the files beside it and the image folders.
    """
    root = project_root(map_path)
    owned = [root / name for name in _IMAGE_FOLDERS] if is_shared(root) else [root]
    owned.append(ASSETS.resolve())
    paths = [Path(real_path) for real_path, _, _ in cub.files]
    foreign = [p for p in paths if p.parent != root and not any(map(p.is_relative_to, owned))]
    return sorted(map(os.fspath, foreign))


def foreign_image_warnings(cub: CubMap, map_path: FilePath) -> list[str]:
    """Return the warning, if any, about images from outside the map's project."""
    images = foreign_images(cub, map_path)
    return [printable(f"{os.fspath(map_path)}: {name_outside(images)}")] if images else []


def find_legend_file(map_path: FilePath) -> Path | None:
    """Return the legend file beside the map, or else the nearest one in its project."""
    home = map_folder(map_path)
    if home == MAPS.resolve():
        return None
    if os.path.lexists(home / LEGEND_FILE):
        return home / LEGEND_FILE
    root = project_root(map_path)
    found = [
        folder / LEGEND_FILE for folder, names in project_folders(root) if LEGEND_FILE in names
    ]

    def distance(path: Path) -> tuple[int, int]:
        return -len(os.path.commonpath([home, path])), len(path.parts)

    return min(found, key=distance, default=None)


def read_legend_file(path: Path) -> dict[str, CellChoice]:
    """Return the choices in a legend file. Raise FileError at the first bad line."""
    choices = {}
    for number, line in enumerate(read_lines(path, _MAX_LEGEND_BYTES), 1):
        word, rest = Span(line.rstrip(), number, 1).split()
        if not word.text or word.text.startswith("#"):
            continue
        try:
            if word.text != "CELL":
                raise ValueError("this file takes only CELL lines")
            char, meaning = parse_cell(rest, may_be_start=True)
        except ValueError as error:
            raise FileError(printable(f"{path}:{number}: {error}")) from None
        image = os.path.normpath(path.parent / meaning.path.text) if meaning.path else ""
        choices[char.text] = CellChoice(meaning.kind.name, image, meaning.frames)
    return choices


def save_choices(map_path: FilePath, choices: Mapping[str, CellChoice]) -> Path:
    """Add choices to the map's legend file, or make one beside the map. Return its path."""
    if map_folder(map_path) == MAPS.resolve():
        raise FileError("The bundled levels keep their meanings.")
    in_use = find_legend_file(map_path)
    merged = (read_legend_file(in_use) if in_use else {}) | dict(choices)
    path = in_use or map_folder(map_path) / LEGEND_FILE
    comments = [line for line in read_lines(path) if line.lstrip()[:1] == "#"] if in_use else []
    lines = [_as_line(char, choice, path.parent) for char, choice in sorted(merged.items())]
    text = "\n".join([*(comments or [_HEADER]), *lines, ""])
    draft = path.with_name(f".{LEGEND_FILE}.{os.urandom(6).hex()}")
    # `atomic_write` would follow a link, and a downloaded project's link may point anywhere.
    try:
        with delete_on_failure(draft):
            draft.write_text(text, "utf-8", "surrogateescape")
            draft.replace(path)
    except OSError as error:
        raise UnreadableError(path, f"can't be written: {error.strerror}") from None
    return path


def _as_line(char: str, choice: CellChoice, folder: Path) -> str:
    cells.parse_kind(char, choice.kind, may_be_start=True)
    if not choice.image:
        return f"CELL {char} {choice.kind}"
    if "\n" in choice.image or "\r" in choice.image:
        raise UnreadableError(choice.image, "has a line break in its name")
    image = Path(path_from(folder, folder / choice.image)).as_posix()
    frames = f" {choice.frames}" if choice.frames > 1 else ""
    return f"CELL {char} {choice.kind} {image}{frames}"
