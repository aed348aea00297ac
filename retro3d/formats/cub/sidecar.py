"""The file of `CELL` lines that the legend saves beside a map, for every map of its project."""

import os
from collections.abc import Mapping
from os import PathLike
from pathlib import Path

from retro3d.bundled import MAPS
from retro3d.errors import FileError, printable
from retro3d.formats.cub import cells
from retro3d.formats.cub.model import CellChoice
from retro3d.formats.cub.project import project_folders, project_root
from retro3d.formats.cub.values import Value, parse_cell
from retro3d.formats.source import UnreadableError, read_lines

NAME = "legend.cells"
_HEADER = "# What this project's map characters mean to retro3d: CELL char kind [path [frames]]"
_MAX_BYTES = 2**20


def find_sidecar(map_path: str | PathLike[str]) -> Path | None:
    """The one beside the map, or else the project's one that shares the most folders with it."""
    home = Path(os.path.realpath(map_path)).parent
    if home == MAPS.resolve():
        return None
    if os.path.lexists(home / NAME):
        return home / NAME
    root = project_root(map_path)
    found = [folder / NAME for folder, names in project_folders(root) if NAME in names]

    def distance(path: Path) -> tuple[int, int]:
        return -len(os.path.commonpath([home, path])), len(path.parts)

    return min(found, key=distance, default=None)


def read_sidecar(path: Path) -> dict[str, CellChoice]:
    """Its choices, with whole paths. Raises FileError at the first line that is not one."""
    choices = {}
    for number, line in enumerate(read_lines(path, _MAX_BYTES), 1):
        word, rest = Value(line.rstrip(), number, 1).split()
        if not word.text or word.text.startswith("#"):
            continue
        try:
            if word.text != "CELL":
                raise ValueError("this file takes only CELL lines")
            char, meaning = parse_cell(rest, may_be_start=True)
        except ValueError as error:
            raise FileError(printable(f"{path}:{number}: {error}")) from None
        picture = os.path.normpath(path.parent / meaning.path.text) if meaning.path else ""
        choices[char.text] = CellChoice(meaning.kind.name, picture, meaning.frames)
    return choices


def save_choices(map_path: str | PathLike[str], choices: Mapping[str, CellChoice]) -> Path:
    """Add to the file that serves the map, or make one beside it. Returns its path."""
    if Path(os.path.realpath(map_path)).parent == MAPS.resolve():
        raise FileError("The bundled levels keep their meanings.")
    in_use = find_sidecar(map_path)
    merged = (read_sidecar(in_use) if in_use else {}) | dict(choices)
    path = in_use or Path(os.path.realpath(map_path)).parent / NAME
    comments = [line for line in read_lines(path) if line.lstrip()[:1] == "#"] if in_use else []
    lines = [_as_line(char, choice, path.parent) for char, choice in sorted(merged.items())]
    draft = path.with_name(f".{NAME}.{os.getpid()}")
    try:
        text = "\n".join([*(comments or [_HEADER]), *lines, ""])
        draft.write_text(text, "utf-8", "surrogateescape")
        draft.replace(path)  # whole or not at all, and never through a link
    except OSError as error:
        if os.path.lexists(draft):
            draft.unlink()
        raise UnreadableError(path, f"can't be written: {error.strerror}") from None
    return path


def _as_line(char: str, choice: CellChoice, folder: Path) -> str:
    cells.check_meaning(char, choice.kind, may_be_start=True)
    if not choice.picture:
        return f"CELL {char} {choice.kind}"
    if "\n" in choice.picture or "\r" in choice.picture:
        raise UnreadableError(choice.picture, "has a line break in its name")
    picture = Path(os.path.relpath(folder / choice.picture, folder)).as_posix()
    frames = f" {choice.frames}" if choice.frames > 1 else ""
    return f"CELL {char} {choice.kind} {picture}{frames}"
