"""What follows an element's word in a .cub file: paths, numbers and meanings of cells."""

import re
from typing import NamedTuple

from retro3d.errors import shorten
from retro3d.formats.cub import cells

IMAGE_NAME = re.compile(r"\.(xpm|xpm42|png|bmp|jpe?g|gif|tga|tiff?|webp|ppm)$", re.IGNORECASE)
_BETWEEN_NAMES = re.compile(r"""[\s,;:="']+""")
_WORD = re.compile(r"\s*(\S*)\s*")
MAX_FRAMES = 256


class Value(NamedTuple):
    """Some text, and where it stands."""

    text: str
    line: int
    column: int

    def split(self) -> tuple["Value", "Value"]:
        """The first word and the rest."""
        match = _WORD.match(self.text)
        assert match
        return (
            Value(match[1], self.line, self.column + match.start(1)),
            Value(self.text[match.end() :], self.line, self.column + match.end()),
        )


class CellMeaning(NamedTuple):
    kind: cells.Kind
    path: Value | None = None
    frames: int = 1


def names_file(text: str) -> bool:
    return bool(IMAGE_NAME.search(text) or re.search(r"[a-zA-Z.][/\\]", text))


def image_names(text: str) -> list[str]:
    """The words of a list that end like an image's name."""
    return list(filter(IMAGE_NAME.search, _BETWEEN_NAMES.split(text)))


def parse_cell(value: Value, may_be_start: bool = False) -> tuple[Value, CellMeaning]:
    """The character and the meaning in what follows `CELL`. Raises ValueError."""
    char, rest = value.split()
    kind_name, path = rest.split()
    if kind_name.text == "enemy" and (breed := path.split()[0].text) in cells.BREEDS:
        kind_name, path = kind_name._replace(text=f"enemy {breed}"), path.split()[1]
    frames = 1
    if len(words := path.text.rsplit(maxsplit=1)) == 2 and re.fullmatch(r"[-+\d.]+", words[1]):
        path, frames = path._replace(text=words[0]), whole_number(words[1])
    kind = cells.check_meaning(char.text, kind_name.text, may_be_start)
    if not 1 <= frames <= MAX_FRAMES:
        raise ValueError(f"the number of frames must be from 1 to {MAX_FRAMES}")
    return char, CellMeaning(kind, path if path.text else None, frames)


def whole_number(text: str) -> int:
    """The value of plain digits, held below a billion, or -1."""
    if not (text.isascii() and text.isdigit()):
        return -1
    return int(text.lstrip("0")[:9] or "0")


def channel_fault(name: str, text: str) -> str:
    if name == "extra":
        return "there are more than three numbers" if text else "there is a comma after blue"
    if not text:
        return f"{name} is missing"
    if len(words := text.split(maxsplit=2)) > 1 and all(word.isdigit() for word in words[:2]):
        return "numbers need a comma between them"
    if text[0] in "+-":
        return f"{name} has a sign, but it must be plain digits from 0 to 255"
    if not 0 <= whole_number(text) <= 255:
        return f"{name} is '{shorten(text, 20)}', not a whole number from 0 to 255"
    return ""
