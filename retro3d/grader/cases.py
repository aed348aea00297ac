"""The test cases for a cub3D's parser. `check --strict` agrees with each that has one answer."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from retro3d.formats.cub.generate import encode_texture, lettered_face
from retro3d.formats.image import resized
from retro3d.grader.checklist import ACCEPT, EITHER, REJECT, Item
from retro3d.grader.dialect import (
    ROOM,
    Dialect,
    write_new,
)
from retro3d.grader.variants import TEXTURE_SIZES, variants

ODD_NAME = "name-with-Capital"


class Case(NamedTuple):
    """A Case is one file that a program must accept, must reject, or may treat either way."""

    name: str
    item: Item
    expect: str
    reason: str
    text: str | None = None  # With None, no file is written.
    ending: str = ".cub"
    given: tuple[str, ...] | None = None  # the arguments, if they are not just the file
    folder: Path | None = None  # the working folder, if it is not the scratch folder
    stem: str = ""  # the file's name without its ending, if that is not the case's name

    @property
    def file(self) -> str:
        return (self.stem or self.name) + self.ending

    @property
    def arguments(self) -> tuple[str, ...]:
        return (self.file.rstrip("/"),) if self.given is None else self.given

    def write(self, folder: Path) -> None:
        if self.text is not None:
            write_new(folder / self.file, os.fsencode(self.text))
        elif self.ending.endswith("/"):
            (folder / self.file).mkdir(exist_ok=True)


def plain_case(dialect: Dialect) -> Case:
    text = dialect.finish(dialect.header + dialect.room)
    return Case("plain", Item.MAP_CLOSED, ACCEPT, "it is an ordinary map", text)


def make_cases(dialect: Dialect) -> list[Case]:
    """Return every case. The first is the plain map, and each other one changes one thing in it."""
    plain = plain_case(dialect)
    cases = [
        Case(name, item, expect, reason, dialect.finish(text))
        for item, expect, name, reason, text in variants(dialect)
        # If the program refuses our room, its refusal of a variant would prove nothing.
        if dialect.room == ROOM or dialect.room in text
    ]
    cases = [plain, *cases, *_command_lines(plain)]
    cases = [case._replace(stem=dialect.map_name(case.name)) for case in cases]
    return [*cases, *_refused_spellings(dialect)]


def write_textures(folder: Path, dialect: Dialect) -> None:
    """Write the textures of other sizes, and the files that are no textures."""
    (folder / dialect.path("folder")).mkdir(exist_ok=True)
    write_new(folder / dialect.path("empty"), b"")
    write_new(folder / dialect.path("text"), b"This is not a picture.\n")
    face = lettered_face("NO")
    for size in TEXTURE_SIZES:
        width, height = map(int, size.split("x"))
        image = resized(face, height, width)
        write_new(folder / dialect.path(size), encode_texture(image, dialect.ending))
    replace(dialect, has_plain_names=False).write_textures(folder)


def _command_lines(plain: Case) -> Iterator[Case]:
    def case(name: str, expect: str, reason: str, ending: str = ".cub") -> Case:
        return Case(name, Item.ARGUMENTS, expect, reason, plain.text, ending)

    endings = {"none": "", "txt": ".txt", "short": ".cu", "long": ".cube", "inner": ".cub.txt"}
    for name, ending in (endings | {"no-dot": "cub"}).items():
        yield case(f"ending-{name}", REJECT, "the name does not end in .cub", ending)
    yield case("file-missing", REJECT, "the file does not exist")._replace(text=None)
    yield case("file-is-folder", REJECT, "it is a folder", ".cub/")._replace(text=None)
    yield case("name-with-dots", ACCEPT, "only the name's last ending counts", ".v1.2.cub")
    capitals = case("ending-capitals", EITHER, "the name ends in .CUB", ".CUB")
    yield capitals._replace(item=Item.LEFT_OPEN)
    yield Case("no-argument", Item.ARGUMENTS, REJECT, "no map is given", given=())
    yield Case(
        "two-arguments", Item.ARGUMENTS, REJECT, "two maps are given", given=(plain.file,) * 2
    )


def _refused_spellings(dialect: Dialect) -> Iterator[Case]:
    """Yield one case for each legal spelling that the dialect avoids, so that it counts once."""
    if dialect.has_simple_map_names:
        reason = "a map's name may hold capitals and hyphens"
        yield Case(ODD_NAME, Item.ARGUMENTS, ACCEPT, reason, plain_case(dialect).text)
    if not dialect.has_last_newline:
        text = plain_case(replace(dialect, has_last_newline=True)).text
        yield Case("last-newline", Item.LAYOUT, ACCEPT, "the last row may end in a newline", text)
    if dialect.has_plain_names:
        text = plain_case(replace(dialect, has_plain_names=False)).text
        reason = "a path may hold ./ and a folder"
        yield Case("texture-in-folder", Item.TEXTURE_PATHS, ACCEPT, reason, text)
