"""Sorting a .cub file's lines into elements and map rows."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from retro3d import limits
from retro3d.errors import shorten
from retro3d.formats.cub import cells
from retro3d.formats.cub.model import FACES, MAX_OF_ONE_FAULT, CellLight, Report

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


# An element's word, and the thing that it sets. Several words may set the same thing.
MANDATORY = {
    "NO": "north texture",
    "SO": "south texture",
    "WE": "west texture",
    "EA": "east texture",
    "F": "floor color",
    "C": "ceiling color",
}
ELEMENTS = (
    MANDATORY
    | {"R": "window size", "CELL": "cell", "AMBIENT": "ambient color", "LIGHT": "light"}
    | dict.fromkeys(("S", "SP"), "sprite texture")
    | dict.fromkeys(("FT", "FL", "FLOOR"), "floor texture")
    | dict.fromkeys(("CT", "CE"), "ceiling texture")
    | dict.fromkeys(("DO", "D", "DR"), "door texture")
    | dict.fromkeys(("SKY", "SKYBOX"), "sky texture")
)
_STAND_INS = {"F": ("the floor texture",), "C": ("the ceiling texture", "the sky texture")}
_SMALLEST_WINDOW = (320, 200)
_MAX_LIGHTS = 32


@dataclass
class Elements:
    """What the lines say, before any texture is opened or the map is looked at."""

    paths: dict[str, Value] = field(default_factory=dict)
    colors: dict[str, int] = field(default_factory=dict)
    window_size: tuple[int, int] | None = None
    meanings: dict[str, CellMeaning] = field(default_factory=dict)
    lights: dict[str, CellLight] = field(default_factory=dict)
    #: A path and a number of frames that no element gives, by character or subject.
    pictures: dict[str, tuple[Value, int]] = field(default_factory=dict)
    row_lines: list[int] = field(default_factory=list)  # the line number of each map row


def read_elements(report: Report, overrides: Mapping[str, cells.Kind]) -> Elements:
    return ElementReader(report, overrides).read()


class ElementReader:
    def __init__(self, report: Report, overrides: Mapping[str, cells.Kind]) -> None:
        self.report, self.overrides = report, overrides
        self.found = Elements(meanings={char: CellMeaning(k) for char, k in overrides.items()})
        self.first_lines: dict[str, int] = {}
        self.is_first_after_map = True
        self.empty_lines: list[int] = []  # since the last map row

    def error(self, code: str, place: Value, message: str) -> None:
        self.report.error(code, place.line, place.column, message)

    def read(self) -> Elements:
        rows = self.found.row_lines
        for number, line in enumerate(self.report.lines, 1):
            if line.strip():
                self.read_line(Value(line.rstrip(), number, 1))
            elif rows and len(self.empty_lines) <= limits.LONGEST_MAP_SIDE:
                self.empty_lines.append(number)
            if len(rows) > limits.LONGEST_MAP_SIDE or self.is_hopeless():
                return self.found
        self.check_complete()
        return self.found

    def is_hopeless(self) -> bool:
        """Whether this is some other kind of file, which may be huge."""
        return len(self.report.errors) > MAX_OF_ONE_FAULT

    def read_line(self, line: Value) -> None:
        word, rest = line.split()
        rows = self.found.row_lines
        if word.text.startswith("#") and not ("#" in self.found.meanings and self.is_known(line)):
            return
        # `S 1 0 1` is a row. So is `C 1 0 1` once the map has begun; before that it is a bad color.
        may_be_row = len(word.text) == 1 and (rows or (word.text != "C" and rest.text))
        is_element = word.text in ELEMENTS and not (may_be_row and self.is_known(line))
        names_image = IMAGE_NAME.search(rest.text[-8:])
        if word.text in ("AMBIENT", "LIGHT") and names_image:  # an author's word for a lamp
            is_element = False
        is_extra = not is_element and names_image
        if not is_element and not is_extra and self.is_row(line):
            rows += [*self.empty_lines, line.line]
            self.empty_lines = []
            return
        if rows and self.is_first_after_map:
            self.is_first_after_map = False
            cause = f"the map must come last, but this follows it: the map starts on line {rows[0]}"
            self.error("map-not-last", word, cause)
        if is_element:
            self.read_element(word, rest)
        elif is_extra:
            cause = f"'{shorten(word.text)}' is not an element, so this texture is not used"
            self.report.warn("unknown-element", word.line, word.column, cause + _hint(word.text))
        elif not rows:
            cause = f"'{shorten(word.text)}' is not an element"
            self.error("unknown-element", word, cause + _hint(word.text))

    def is_known(self, line: Value) -> bool:
        """Whether every character is a cell."""
        others = set(line.text).difference(cells.MANDATORY_CELLS, cells.BONUS_CELLS, "\t")
        return others <= self.found.meanings.keys() | self.found.lights.keys()

    def is_row(self, line: Value) -> bool:
        """A row may hold wrong characters, so go by what it mostly is, and by its neighbors."""
        if self.found.row_lines and (not self.empty_lines or self.is_known(line)):
            return True
        marks = "".join(line.text.split())
        plain = sum(map(marks.count, {"0", "1", *self.found.meanings}))
        has_walls = marks[0] == marks[-1] == "1" and "," not in marks
        has_walls |= len(marks) > 2 and marks.isdigit() and " " not in line.text.strip()
        return has_walls or 2 * plain > len(marks) or (plain > 0 and self.is_known(line))

    def read_element(self, word: Value, value: Value) -> None:
        subject = ELEMENTS[word.text]
        if self.report.strict and word.text not in MANDATORY:
            cause = f"'{word.text}' is not in the mandatory dialect, which has NO SO WE EA F C"
            self.error("unknown-element", word, cause)
        if subject == "cell":
            self.read_cell(value)
            return
        if subject == "light":
            self.read_light(value)
            return
        if word.text in _STAND_INS and names_file(value.text) and not self.report.strict:
            subject = subject.replace("color", "texture")
        if not (self.is_first(word, word.text) and self.is_first(word, f"the {subject}")):
            return
        if subject.endswith("color"):
            self.found.colors[subject] = self.read_color(value)
        elif subject == "window size":
            self.read_window_size(value)
        elif value.text:
            self.found.paths[subject] = value
        else:
            self.error("missing-texture", value, f"{word.text} needs the path of a texture")

    def is_first(self, place: Value, name: str) -> bool:
        earlier = self.first_lines.setdefault(name, place.line)
        if earlier != place.line:
            self.error("duplicate-element", place, f"{name} is given on line {earlier} already")
        return earlier == place.line

    def read_color(self, value: Value) -> int:
        parts = value.text.split(",", 3)
        column, color = value.column, 0
        if len(parts) == 1 and not all(word.isdigit() for word in value.text.split() or [""]):
            self.error("bad-color", value, "a color is three numbers from 0 to 255, like 220,100,0")
            return 0
        for name, part in zip(("red", "green", "blue", "extra"), parts, strict=False):
            text = part.strip()
            place = Value(text, value.line, column + len(part) - len(part.lstrip()))
            if cause := channel_fault(name, text):
                self.error("bad-color", place, f"{cause}; a color is like 220,100,0")
                return 0
            color = color << 8 | whole_number(text)
            column += len(part) + 1
        if len(parts) < 3:
            cause = f"a color has three numbers, like 220,100,0, and this has {len(parts)}"
            self.error("bad-color", Value("", value.line, column - 1), cause)
        return color

    def read_window_size(self, value: Value) -> None:
        sides = [whole_number(word) for word in value.text.split(maxsplit=2)]
        if len(sides) != 2 or min(sides) < 1:
            self.error("bad-resolution", value, "R takes a width and a height, like R 640 480")
        else:
            width, height = map(max, sides, _SMALLEST_WINDOW)
            self.found.window_size = (width, height)

    def read_cell(self, value: Value) -> None:
        try:
            char, meaning = parse_cell(value)
            if len(self.found.meanings) >= cells.MAX_CUSTOM_CELLS:
                raise ValueError(f"the limit is {cells.MAX_CUSTOM_CELLS} kinds of cell")
        except ValueError as error:
            self.error("bad-cell", value, f"{error}; the form is CELL char kind [path [frames]]")
            return
        if self.is_first(char, f"cell '{char.text}'"):
            kind = self.overrides.get(char.text, meaning.kind)
            self.found.meanings[char.text] = meaning._replace(kind=kind)

    def read_light(self, value: Value) -> None:
        char, rest = value.split()
        text = rest.text.removesuffix("flicker").rstrip()
        *color, radius = text.rsplit(maxsplit=1) or [""]
        if len(char.text) != 1 or not color or not re.fullmatch(r"[0-9]*\.?[0-9]+", radius[:20]):
            self.error("bad-light", value, "the form is LIGHT char r,g,b radius [flicker]")
        elif len(radius) > 20 or not 0 < float(radius) <= limits.LIGHT_RADIUS:
            cause = f"the radius is in cells, above 0 and at most {limits.LIGHT_RADIUS}"
            self.error("bad-light", value, cause)
        elif len(self.found.lights) >= _MAX_LIGHTS:
            self.error("bad-light", value, f"the limit is {_MAX_LIGHTS} LIGHT lines")
        elif self.is_first(char, f"light '{char.text}'"):
            shade = self.read_color(rest._replace(text=color[0]))
            self.found.lights[char.text] = CellLight(shade, float(radius), text != rest.text)

    def check_complete(self) -> None:
        if not any(map(str.strip, self.report.lines)):
            self.report.error("no-map", 1, 1, "the file is empty")
            return
        rows = self.found.row_lines
        end = Value("", rows[0] if rows else len(self.report.lines), 1)
        for word, subject in MANDATORY.items():
            if not self.first_lines.keys() & {word, *_STAND_INS.get(word, ())}:
                example = "./wall.xpm" if word in FACES else "220,100,0"
                cause = f"there is no {subject}; add a line like '{word} {example}' above the map"
                self.error("missing-element", end, cause)
        if not rows:
            cause = "there is no map; rows of 1 (wall) and 0 (floor) must follow the elements"
            if any(line.lstrip().startswith("###") for line in self.report.lines):
                cause += ". Lines that start with # are comments, unless --cell '#=wall' is given"
            self.error("no-map", end, cause)


def _hint(word: str) -> str:
    if word in ELEMENTS:  # LIGHT or AMBIENT, as the name of an author's own picture
        return ""
    if word.upper() in ELEMENTS:
        return f"; write {word.upper()} in capitals"
    for known in MANDATORY:
        if word.startswith(known) and not word[len(known)].isalpha():
            return f"; put a blank after {known}"
    similar = [
        known
        for known in ELEMENTS
        if len(known) > 1 and (word.startswith(known) or known[0] == word)
    ]
    if similar:
        return f"; did you mean {similar[0]}?"
    return "; the usual ones are NO, SO, WE, EA, F and C"


def textures_of(elements: Elements) -> dict[str, tuple[Value, int]]:
    """The path and the number of frames of each texture, by its subject or its character."""
    named = {subject: (path, 1) for subject, path in elements.paths.items()}
    stated = {char: (m.path, m.frames) for char, m in elements.meanings.items() if m.path}
    return named | stated | elements.pictures
