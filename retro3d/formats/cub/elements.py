"""The parser for a .cub file's elements: the lines, such as `NO wall.xpm`, above its map."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from retro3d import limits
from retro3d.errors import shorten
from retro3d.formats.cub import cells
from retro3d.formats.cub.model import FACES, MAX_PROBLEMS_PER_CODE, CellLight, Report

IMAGE_NAME = re.compile(r"\.(xpm|xpm42|png|bmp|jpe?g|gif|tga|tiff?|webp|ppm)$", re.IGNORECASE)
_BETWEEN_NAMES = re.compile(r"""[\s,;:="']+""")
_WORD = re.compile(r"\s*(\S*)\s*")
MAX_FRAMES = 256
# Each element's keyword, and the slot that it fills. Several keywords may fill the same slot.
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
# A texture can take the place of these mandatory colors.
_ALTERNATIVES = {"F": ("the floor texture",), "C": ("the ceiling texture", "the sky texture")}
_SMALLEST_WINDOW = (320, 200)
_MAX_LIGHTS = 32


class Span(NamedTuple):
    """A Span is a piece of a line, with the line and column at which it starts."""

    text: str
    line: int
    column: int

    def split(self) -> tuple["Span", "Span"]:
        """Return the first word and the rest."""
        match = _WORD.match(self.text)
        assert match
        return (
            Span(match[1], self.line, self.column + match.start(1)),
            Span(self.text[match.end() :], self.line, self.column + match.end()),
        )


class CellMeaning(NamedTuple):
    """A CellMeaning is what a `CELL` line says about a character."""

    kind: cells.Kind
    path: Span | None = None
    frames: int = 1


def names_file(text: str) -> bool:
    return bool(IMAGE_NAME.search(text) or re.search(r"[a-zA-Z.][/\\]", text))


def image_names(text: str) -> list[str]:
    """Return the words in `text` that end like an image file's name."""
    return list(filter(IMAGE_NAME.search, _BETWEEN_NAMES.split(text)))


def parse_cell(value: Span, may_be_start: bool = False) -> tuple[Span, CellMeaning]:
    """Parse what follows `CELL` into a character and its meaning, or raise ValueError."""
    char, rest = value.split()
    kind_name, path = rest.split()
    if kind_name.text == "enemy" and (word := path.split()[0].text) in cells.ENEMY_KINDS:
        kind_name, path = kind_name._replace(text=f"enemy {word}"), path.split()[1]
    frames = 1
    if len(words := path.text.rsplit(maxsplit=1)) == 2 and re.fullmatch(r"[-+\d.]+", words[1]):
        path, frames = path._replace(text=words[0]), parse_digits(words[1])
    kind = cells.parse_kind(char.text, kind_name.text, may_be_start)
    if not 1 <= frames <= MAX_FRAMES:
        raise ValueError(f"the number of frames must be from 1 to {MAX_FRAMES}")
    return char, CellMeaning(kind, path if path.text else None, frames)


def parse_digits(text: str) -> int:
    """Return the value of plain digits, cut to nine of them, or -1 for any other text."""
    if not (text.isascii() and text.isdigit()):
        return -1
    return int(text.lstrip("0")[:9] or "0")


def _channel_problem(name: str, text: str) -> str:
    """Return what is wrong with one number of a color, or an empty string."""
    if name == "extra":
        return "there are more than three numbers" if text else "there is a comma after blue"
    if not text:
        return f"{name} is missing"
    if len(words := text.split(maxsplit=2)) > 1 and all(word.isdigit() for word in words[:2]):
        return "numbers need a comma between them"
    if text[0] in "+-":
        return f"{name} has a sign, but it must be plain digits from 0 to 255"
    if not 0 <= parse_digits(text) <= 255:
        return f"{name} is '{shorten(text, 20)}', not a whole number from 0 to 255"
    return ""


@dataclass
class Elements:
    """Elements holds what a file's lines say, before its textures and its rows are checked."""

    paths: dict[str, Span] = field(default_factory=dict)
    colors: dict[str, int] = field(default_factory=dict)
    window_size: tuple[int, int] | None = None
    meanings: dict[str, CellMeaning] = field(default_factory=dict)
    lights: dict[str, CellLight] = field(default_factory=dict)
    #: A path and a number of frames that no element gives, by character or slot.
    images: dict[str, tuple[Span, int]] = field(default_factory=dict)
    row_lines: list[int] = field(default_factory=list)  # the line number of each map row

    @property
    def kinds(self) -> dict[str, cells.Kind]:
        return {char: meaning.kind for char, meaning in self.meanings.items()}

    @property
    def textures(self) -> dict[str, tuple[Span, int]]:
        """The path and the number of frames of every texture, by slot or character."""
        by_slot = {slot: (path, 1) for slot, path in self.paths.items()}
        by_char = {char: (m.path, m.frames) for char, m in self.meanings.items() if m.path}
        return by_slot | by_char | self.images


class ElementReader:
    """An ElementReader sorts lines into elements and map rows, and reports their problems."""

    def __init__(self, report: Report, overrides: Mapping[str, cells.Kind]) -> None:
        self.report, self.overrides = report, overrides
        self.found = Elements(meanings={char: CellMeaning(k) for char, k in overrides.items()})
        self.first_lines: dict[str, int] = {}
        self.is_first_after_map = True
        self.empty_lines: list[int] = []  # since the last map row

    def error(self, code: str, at: Span, cause: str, advice: str = "") -> None:
        self.report.error(code, at.line, at.column, f"{cause}; {advice}" if advice else cause)

    def read(self) -> Elements:
        rows = self.found.row_lines
        for number, line in enumerate(self.report.lines, 1):
            if line.strip():
                self.read_line(Span(line.rstrip(), number, 1))
            elif rows and len(self.empty_lines) <= limits.LONGEST_MAP_SIDE:
                self.empty_lines.append(number)
            # Stop early in a file of some other kind, which may be huge.
            has_many_errors = len(self.report.errors) > MAX_PROBLEMS_PER_CODE
            if has_many_errors or len(rows) > limits.LONGEST_MAP_SIDE:
                return self.found
        self.check_complete()
        return self.found

    def read_line(self, line: Span) -> None:
        word, rest = line.split()
        rows = self.found.row_lines
        if word.text.startswith("#") and not ("#" in self.found.meanings and self.is_known(line)):
            return
        # `S 1 0 1` is a row. So is `C 1 0 1` once the map has begun; before that it is a bad color.
        may_be_row = len(word.text) == 1 and (rows or (word.text != "C" and rest.text))
        is_element = word.text in ELEMENTS and not (may_be_row and self.is_known(line))
        names_image = IMAGE_NAME.search(rest.text[-8:])
        if word.text in ("AMBIENT", "LIGHT") and names_image:  # this is the author's lamp sprite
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

    def is_known(self, line: Span) -> bool:
        """Return whether every character in the line is a known cell."""
        others = set(line.text).difference(cells.MANDATORY_CELLS, cells.BONUS_CELLS, "\t")
        return others <= self.found.meanings.keys() | self.found.lights.keys()

    def is_row(self, line: Span) -> bool:
        """Return whether a line is a map row, allowing for a few wrong characters in it."""
        if self.found.row_lines and (not self.empty_lines or self.is_known(line)):
            return True
        chars = "".join(line.text.split())
        plain = sum(map(chars.count, {"0", "1", *self.found.meanings}))
        has_walls = chars[0] == chars[-1] == "1" and "," not in chars
        has_walls |= len(chars) > 2 and chars.isdigit() and " " not in line.text.strip()
        return has_walls or 2 * plain > len(chars) or (plain > 0 and self.is_known(line))

    def read_element(self, word: Span, value: Span) -> None:
        slot = ELEMENTS[word.text]
        if self.report.strict and word.text not in MANDATORY:
            cause = f"'{word.text}' is not in the mandatory dialect, which has NO SO WE EA F C"
            self.error("unknown-element", word, cause)
        if slot in ("cell", "light"):
            (self.read_cell if slot == "cell" else self.read_light)(value)
            return
        if word.text in _ALTERNATIVES and names_file(value.text) and not self.report.strict:
            slot = slot.replace("color", "texture")
        if not (self.is_first(word, word.text) and self.is_first(word, f"the {slot}")):
            return
        if slot.endswith("color"):
            self.found.colors[slot] = self.read_color(value)
        elif slot == "window size":
            self.read_window_size(value)
        elif value.text:
            self.found.paths[slot] = value
        else:
            self.error("missing-texture", value, f"{word.text} needs the path of a texture")

    def is_first(self, channel: Span, name: str) -> bool:
        """Return whether this line is the first to give `name`. Report it if not."""
        earlier = self.first_lines.setdefault(name, channel.line)
        if earlier != channel.line:
            self.error("duplicate-element", channel, f"{name} is given on line {earlier} already")
        return earlier == channel.line

    def read_color(self, value: Span) -> int:
        parts = value.text.split(",", 3)
        column = value.column
        color = 0
        if len(parts) == 1 and not all(word.isdigit() for word in value.text.split() or [""]):
            self.error("bad-color", value, "a color is three numbers from 0 to 255, like 220,100,0")
            return 0
        for name, part in zip(("red", "green", "blue", "extra"), parts, strict=False):
            text = part.strip()
            channel = Span(text, value.line, column + len(part) - len(part.lstrip()))
            if cause := _channel_problem(name, text):
                self.error("bad-color", channel, cause, "a color is like 220,100,0")
                return 0
            color = (color << 8) | parse_digits(text)
            column += len(part) + 1
        if len(parts) < 3:
            cause = f"a color has three numbers, like 220,100,0, and this has {len(parts)}"
            self.error("bad-color", Span("", value.line, column - 1), cause)
        return color

    def read_window_size(self, value: Span) -> None:
        sides = [parse_digits(word) for word in value.text.split(maxsplit=2)]
        if len(sides) != 2 or min(sides) < 1:
            self.error("bad-resolution", value, "R takes a width and a height, like R 640 480")
        else:
            width, height = map(max, sides, _SMALLEST_WINDOW)
            self.found.window_size = (width, height)

    def read_cell(self, value: Span) -> None:
        try:
            char, meaning = parse_cell(value)
            if len(self.found.meanings) >= cells.MAX_CUSTOM_CELLS:
                raise ValueError(f"the limit is {cells.MAX_CUSTOM_CELLS} kinds of cell")
        except ValueError as error:
            self.error("bad-cell", value, str(error), "the form is CELL char kind [path [frames]]")
            return
        if self.is_first(char, f"cell '{char.text}'"):
            kind = self.overrides.get(char.text, meaning.kind)
            self.found.meanings[char.text] = meaning._replace(kind=kind)

    def read_light(self, value: Span) -> None:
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
            rgb = self.read_color(rest._replace(text=color[0]))
            self.found.lights[char.text] = CellLight(rgb, float(radius), text != rest.text)

    def check_complete(self) -> None:
        if not any(map(str.strip, self.report.lines)):
            self.report.error("no-map", 1, 1, "the file is empty")
            return
        rows = self.found.row_lines
        end = Span("", rows[0] if rows else len(self.report.lines), 1)
        for word, slot in MANDATORY.items():
            if not self.first_lines.keys() & {word, *_ALTERNATIVES.get(word, ())}:
                example = "./wall.xpm" if word in FACES else "220,100,0"
                cause = f"there is no {slot}; add a line like '{word} {example}' above the map"
                self.error("missing-element", end, cause)
        if not rows:
            cause = "there is no map; rows of 1 (wall) and 0 (floor) must follow the elements"
            if any(line.lstrip().startswith("###") for line in self.report.lines):
                cause += ". Lines that start with # are comments, unless --cell '#=wall' is given"
            self.error("no-map", end, cause)


def _hint(word: str) -> str:
    """Return advice to add to the message about an unknown element."""
    if word in ELEMENTS:  # LIGHT or AMBIENT, as the name of an author's own image
        return ""
    if word.upper() in ELEMENTS:
        return f"; write {word.upper()} in capitals"
    for known in MANDATORY:
        if word.startswith(known) and not word[len(known)].isalpha():
            return f"; put a blank after {known}"
    for known in ELEMENTS:
        if len(known) > 1 and (word.startswith(known) or known[0] == word):
            return f"; did you mean {known}?"
    return "; the usual ones are NO, SO, WE, EA, F and C"
