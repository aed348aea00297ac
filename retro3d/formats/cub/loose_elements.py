"""The lenient parser: it reads elements as people write them for their own programs."""

import re
from collections.abc import Collection, Mapping, Sequence

from retro3d import limits
from retro3d.errors import shorten
from retro3d.formats.cub import cells, elements
from retro3d.formats.cub.elements import ELEMENTS, MANDATORY, Span, image_names, names_file
from retro3d.formats.cub.hints import Hints, kind_in
from retro3d.formats.cub.model import FACES, Assumptions, CellChoice, Report, Topic
from retro3d.formats.cub.project import find_door_image, map_folder, path_from

_SPELLINGS = dict(zip(("NORTH", "SOUTH", "WEST", "EAST"), FACES, strict=True)) | {
    face: face for face in FACES
}
# Keywords as in `NO./a.xpm`, `north: a.xpm`, `F220,100,0`, `c = 1,2,3`
_LOOSE_KEYWORD = re.compile(
    rf"({'|'.join(_SPELLINGS)})(?:[\s:=]+|(?=[./]))|([FC])[\s:=]*(?=\w+ *,|#|0x)", re.IGNORECASE
)
_IMAGE_WORDS = ("SP", "DO", "DR", "FT", "CT")  # read in any letter case, and before a colon
_COLOR_OF = {
    "floor texture": "floor color",
    "ceiling texture": "ceiling color",
    "sky texture": "ceiling color",
}
_CHANNEL = r"([-+]?\d{1,9}|0x[0-9a-f]{1,2})"
_CHANNELS = re.compile(rf"\(?{_CHANNEL}[\s,;]+{_CHANNEL}[\s,;]+{_CHANNEL}(?![\w.])", re.I | re.A)
_HEX_COLOR = re.compile(r"(?:#|0x)?([0-9a-f]{6})(?:ff)?", re.IGNORECASE)
_PLAIN_COLOR = re.compile(r"\d+\s*,\s*\d+\s*,\s*\d+")
_SIZE = re.compile(r"([1-9]\d*)\s*[x*,]\s*([1-9]\d*)", re.IGNORECASE)
_LONGEST_LINE = 2**15
# A line is no row if it holds a file's name, a path, or a word and a color.
_VALUE = re.compile(
    r"\.(?:xpm|png|bmp|jpe?g|gif|tga|wav|mp3|ogg|cub|txt)|[a-z.]{2}/[\w.]{2}"
    r"|^\S+\s+\d{1,3} *, *\d{1,3} *, *\d{1,3}$",
    re.IGNORECASE,
)
_SETTING = re.compile(r"[A-Za-z_][\w-]*[\s:=]|\d[A-Za-z_]+\s")
_CELL_LINE = re.compile(r"\s*CELL\s+\S\s")
_NEEDS_A_WALL = re.compile("[0NSEW]")
_LONGEST_TEXT = limits.LONGEST_MAP_SIDE  # the rest of a longer line is ignored
_DEFAULT_COLORS = {"floor color": 0x564E3E, "ceiling color": 0x70A0D8}


class LooseReader(elements.ElementReader):
    """A LooseReader accepts more spellings, and skips a bad line with a note."""

    def __init__(self, report: Report, overrides: Mapping[str, cells.Kind], notes: Assumptions):
        super().__init__(report, overrides)
        self.notes = notes
        self.extras: list[tuple[str, Span]] = []  # each unknown line's first word, and the rest
        self.chars: set[str] = set()  # the characters in the map's rows

    def read(self, hashes_are_cells: bool = False) -> elements.Elements:
        lines = self.report.lines
        cell_lines = filter(_CELL_LINE.match, lines)
        stated = {*self.overrides, *(line.split()[1] for line in cell_lines)}
        self.found.row_lines = find_rows(lines, stated, hashes_are_cells or "#" in stated)
        rows = set(self.found.row_lines)
        self.chars = set().union(*(lines[number - 1] for number in rows))
        for number, line in enumerate(lines, 1):
            if number not in rows and line.strip() and not line.lstrip().startswith(("#", "//")):
                self.read_line(Span(line[:_LONGEST_LINE].strip(), number, 1))
        return self.found

    def error(self, code: str, at: Span, cause: str, advice: str = "") -> None:
        self.notes.add(Topic.INVALID, f"line {at.line}, where {cause}")

    def read_line(self, line: Span) -> None:
        word, value = line.split()
        match = _LOOSE_KEYWORD.match(line.text)
        if match and not (word.text in ELEMENTS and match[0].rstrip() == word.text):
            name = _SPELLINGS[match[1].upper()] if match[1] else match[2].upper()
            self.notes.add(Topic.READ, f"'{shorten(line.text, 12)}' as {name}")
            word, value = word._replace(text=name), line._replace(text=line.text[match.end() :])
        elif word.text not in ELEMENTS and (name := word.text.upper().rstrip(":=")) in _IMAGE_WORDS:
            self.notes.add(Topic.READ, f"'{shorten(line.text, 12)}' as {name}")
            word = word._replace(text=name)
        # `R rat.xpm`, or `C coin.xpm` beside the ceiling's color, is about a character.
        is_taken = word.text in ("R", "LIGHT", "AMBIENT") or word.text in self.first_lines
        is_about_char = is_taken and word.text not in FACES and names_file(value.text)
        if word.text not in ELEMENTS or is_about_char or self._names_char(word, value):
            self.extras.append((word.text, value))
            return
        if self.found.row_lines and line.line > self.found.row_lines[0]:
            self.notes.add(Topic.READ, "elements after the map")
        self.read_element(word, value)

    def _names_char(self, word: Span, value: Span) -> bool:
        """Return whether a line is about one character, like `SP M a.xpm` or `C coin`."""
        parts = value.text.split()
        if len(word.text) == len(parts) == 1 and value.text.isalpha() and kind_in(value.text):
            return word.text in self.chars
        if ELEMENTS[word.text] not in ("sprite texture", "door texture") or len(parts) < 2:
            return False
        is_first = len(parts[0]) == 1 and (parts[0] in self.chars or "/" in parts[1])
        is_last = parts[-1] in self.chars and not parts[-1].isdigit()
        return (is_first or is_last) and bool(image_names(value.text))

    def read_color(self, value: Span) -> int:
        """Read a light's color. A bad one becomes white, since black would give no light."""
        color = _parse_color(value.text)
        color = 0xFFFFFF if color is None else color
        self._note_color("LIGHT", value, color, may_be_plain=True)
        return color

    def read_element(self, word: Span, value: Span) -> None:
        slot = ELEMENTS[word.text]
        color = None if names_file(value.text) else _parse_color(value.text)
        if slot == "window size" and (size := _SIZE.fullmatch(value.text)):
            self.notes.add(Topic.READ, f"R {value.text} as R {size[1]} {size[2]}")
            super().read_element(word, value._replace(text=f"{size[1]} {size[2]}"))
        elif slot.endswith(("color", "texture")) and color is not None:
            self._set_color(word, value, _COLOR_OF.get(slot, slot), color)
        elif slot.endswith("color") and not names_file(value.text):
            self.error("bad-color", value, f"'{shorten(value.text, 20)}' is not a color")
        else:
            super().read_element(word, value)

    def _set_color(self, word: Span, value: Span, slot: str, color: int) -> None:
        if not (self.is_first(word, word.text) and self.is_first(word, f"the {slot}")):
            return
        self.found.colors[slot] = color
        self._note_color(word.text, value, color, ELEMENTS[word.text].endswith("color"))

    def _note_color(self, word: str, value: Span, color: int, may_be_plain: bool) -> None:
        """Note how a color was read, unless it was written in the standard way."""
        channels = list(color.to_bytes(3))
        given = [elements.parse_digits(n.strip()) for n in value.text.split(",")]
        is_plain = may_be_plain and _PLAIN_COLOR.fullmatch(value.text)
        if not (is_plain and given == channels):
            written = f"{word} {shorten(value.text, 24)}"
            self.notes.add(Topic.READ, f"{written} as the color {','.join(map(str, channels))}")

    def set_image(self, slot: str, text: str, first_only: bool) -> None:
        """Name the image for a slot or character. Doors use `first_only`, to be drawn shut."""
        names = image_names(text)
        text = names[0] if first_only and len(names) > 1 else text
        self.found.images[slot] = Span(text, 1, 1), 1

    def set_chosen_image(self, char: str, choice: CellChoice) -> None:
        """Name a chosen image relative to the map, so that recordings can move with the project."""
        path = path_from(map_folder(self.report.path), choice.image)
        self.found.images[char] = Span(path, 1, 1), choice.frames

    def use_spare_images(self, hints: Hints, kinds: Collection[cells.Kind]) -> None:
        """Fill empty slots from lines that name no character, like `DOOR_CLOSED` or `CEILING`."""
        offers = {MANDATORY[face]: hints.of_kind("wall") for face in FACES} | hints.of_surfaces()
        if cells.DOOR in kinds or cells.OPEN_DOOR in kinds:
            offers["door texture"] = hints.of_kind("door")
        if cells.SPRITE in kinds:
            sprites = hints.of_kind("sprite")
            offers["sprite texture"] = [hint for hint in sprites if hint.word.upper() == "SPRITE"]
        for slot, offered in offers.items():
            if offered and slot not in self.found.paths and slot not in self.found.colors:
                self.set_image(slot, hints.use(offered[0]).image, first_only=True)
                self.notes.add(Topic.READ, f"{offered[0].word} as the {slot}")

    def use_project_door(self) -> None:
        """Look for a door image in the project, since many programs name it only in their code."""
        wall = self.found.paths.get(MANDATORY["NO"])
        if door := find_door_image(self.report.path, wall.text if wall else ""):
            self.set_chosen_image("door texture", CellChoice("door", str(door)))
            name = f"{door.parent.name}/{door.name}"
            self.notes.add(Topic.READ, f"the project's {name} as the door texture")

    def use_defaults(self) -> None:
        """Give missing colors their defaults, and note each mandatory element that is missing."""
        given = {*self.found.colors, *self.found.textures}
        if "sky texture" in given:
            given.add("ceiling texture")
        for word, slot in MANDATORY.items():
            if not given & {slot, slot.replace("color", "texture")}:
                self.notes.add(Topic.DEFAULT, word)
                if slot in _DEFAULT_COLORS:
                    self.found.colors[slot] = _DEFAULT_COLORS[slot]


def _parse_color(text: str) -> int | None:
    """Parse hex digits, or three numbers that are clamped to 0-255. Return None for other text."""
    if (match := _HEX_COLOR.fullmatch(text)) and not text.isdigit():
        return int(match[1], 16)
    if not (match := _CHANNELS.match(re.sub(r"\b0+(?=\d)", "", text))):
        return None
    return int.from_bytes(bytes(min(max(int(n, 0), 0), 255) for n in match.groups()))


def find_rows(lines: Sequence[str], known: Collection[str], hashes_are_cells: bool) -> list[int]:
    """Return the numbers of the lines that are map rows, wherever they are in the file.

    `known` holds the characters with a stated meaning. Most rows are obvious. A doubtful line is a
    row if it lies between two obvious ones, or if it is the wall that the row beside it lacks.
    """
    texts = {
        number: text
        for number, line in enumerate(lines, 1)
        if (text := line.strip()[:_LONGEST_TEXT]) and _may_be_row(text, hashes_are_cells)
    }
    plain = {"0", "1", *known, *"#" * hashes_are_cells}
    rows = {number for number, text in texts.items() if _is_plain_row(text, plain)}
    for run in _runs(texts):
        if not (inside := [number for number in run if number in rows]):
            continue
        rows.update(range(inside[0], inside[-1] + 1))
        for edge, step in (inside[0], -1), (inside[-1], 1):
            while edge + step in texts and _is_missing_wall(texts[edge + step], texts[edge]):
                edge += step
                rows.add(edge)
    return sorted(rows)


def _may_be_row(text: str, hashes_are_cells: bool) -> bool:
    if text.startswith("#") and not text.startswith("#0"):
        return hashes_are_cells and not re.search(r"\s[a-zA-Z]{2}", text)
    word = text.split(maxsplit=1)[0]
    return not (_VALUE.search(text) or text.startswith("//") or (word[1:] and word in ELEMENTS))


def _is_plain_row(text: str, plain: set[str]) -> bool:
    chars = "".join(text.split())
    if _SETTING.match(text) and not (text[0] in "NSEW" and set(chars[1:]) <= plain):
        return False
    is_walled = chars[0] == chars[-1] == "1" or (len(text) > 2 and text.isdigit())
    return is_walled or 2 * sum(map(chars.count, plain)) > len(chars)


def _is_missing_wall(text: str, row: str) -> bool:
    is_words = text.split(maxsplit=1)[0] in ELEMENTS and " " in text
    return bool(_NEEDS_A_WALL.search(row)) and not is_words and text.upper().strip(":") != "MAP"


def _runs(numbers: Collection[int]) -> list[list[int]]:
    """Group ascending numbers into runs of consecutive ones."""
    runs: list[list[int]] = []
    for number in numbers:
        if not runs or runs[-1][-1] != number - 1:
            runs.append([])
        runs[-1].append(number)
    return runs
