"""The way in which a map must be written for one program to accept it."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from retro3d.formats.cub.generate import encode_texture, lettered_face
from retro3d.formats.cub.model import FACES
from retro3d.formats.image import Picture

TEXTURE_ENDINGS = (".xpm", ".png", ".xpm42")  # The first is for MiniLibX, the others for MLX42.
TEXTURE_FOLDER = "test_walls"
SIDES = dict(zip(FACES, ("north", "south", "west", "east"), strict=True))
COLORS = {"F": "150,100,50", "C": "110,170,230"}
ROOM = "1111111\n1000001\n1001001\n10N0001\n1000001\n1111111\n"


@dataclass(frozen=True)
class Dialect:
    """A Dialect writes any rows of cells as a map that the program accepts."""

    ending: str = ".xpm"
    is_2020: bool = False  # The subject of 2020 had R and S lines too.
    has_plain_names: bool = False  # A texture's path is then a name with no folder.
    has_last_newline: bool = True
    has_simple_map_names: bool = False  # They then have no capital and no hyphen.
    own_header: str = ""  # all that is above the rows in one of the student's maps
    is_lettered: bool = True  # If it is not, the own header keeps its textures and colors.
    room: str = ROOM  # the rows of the plain map

    @classmethod
    def of_own_map(cls, text: str) -> list[Self]:
        """Return dialects that keep more and more of a student's map. The last keeps all of it."""
        first_row = re.search(r"^[ \t]*1[1 \t]*$", text, re.MULTILINE)
        header, rows = (
            (text[: first_row.start()], text[first_row.start() :]) if first_row else ("", "")
        )
        if not all(value_of(header, word) for word in (*FACES, *COLORS)):
            return []
        ending = Path(value_of(header, "NO")).suffix
        is_known = ending in TEXTURE_ENDINGS
        lettered = cls(ending if is_known else ".xpm", own_header=header)
        lettered = replace(lettered, has_last_newline=text.endswith("\n"))
        own = replace(lettered, is_lettered=False)
        return [lettered, own, replace(own, room=rows)]

    def path(self, name: str) -> str:
        """Return the path by which a map names one of our textures."""
        folder = "test_" if self.has_plain_names else f"./{TEXTURE_FOLDER}/"
        return folder + name + self.ending

    @property
    def header(self) -> str:
        """Return all that is above the rows."""
        values = {word: self.path(side) for word, side in SIDES.items()}
        if self.is_2020:
            values = {"R": "640 480", **values, "S": self.path("north")}
        values |= COLORS
        if not self.own_header:
            return "".join(f"{word} {value}\n" for word, value in values.items()) + "\n"
        header = self.own_header
        for word, value in values.items() if self.is_lettered else ():
            header = with_line(header, word, f"{word} {value}")
        return header

    def map_name(self, name: str) -> str:
        """Return the name, without its ending, under which a map is given to the program."""
        return name.lower().replace("-", "_") if self.has_simple_map_names else name

    def finish(self, text: str) -> str:
        """Return a map's text, without its last newline if the program can't take one."""
        return text if self.has_last_newline else text.removesuffix("\n")

    def with_textures(self, folder: Path, name: str, images: Mapping[str, Picture]) -> Self:
        """Write other textures for some faces, and return the dialect whose maps name them."""
        header = self.header
        for word, image in images.items():
            path = self.path(f"{name}_{SIDES[word]}")
            write_new(folder / path, encode_texture(image, self.ending))
            header = with_line(header, word, f"{word} {path}")
        return replace(self, own_header=header, is_lettered=False)

    def write_map(self, file: Path, rows: str) -> None:
        """Write a map with these rows, each of which ends in a newline."""
        write_new(file, os.fsencode(self.finish(self.header + rows)))

    def write_textures(self, folder: Path) -> None:
        """Write the lettered textures, for a program that will run in `folder`."""
        for word, side in SIDES.items():
            write_new(folder / self.path(side), encode_texture(lettered_face(word), self.ending))


def write_new(file: Path, content: bytes) -> None:
    """Write a file in the scratch folder, but never through a link to a file of the student's."""
    if file.parent.name == TEXTURE_FOLDER and file.parent.is_symlink():
        file.parent.unlink()
    file.parent.mkdir(exist_ok=True)
    file.unlink(missing_ok=True)
    file.write_bytes(content)


def value_of(text: str, word: str) -> str:
    """Return what follows an element's name in a map's text, or an empty string."""
    line = _line_of(word).search(text)
    return line[1].strip() if line else ""


def with_line(text: str, word: str, line: str) -> str:
    """Return a map's text with an element's line replaced. An empty `line` removes it."""
    return _line_of(word).sub(lambda _: line and f"{line}\n", text, count=1)


def _line_of(word: str) -> re.Pattern[str]:
    return re.compile(rf"^[ \t]*{word}[ \t](.*)\n", re.MULTILINE)
