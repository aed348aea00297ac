"""The texts of the parser's cases. Each is the plain map with one thing changed."""

from collections.abc import Iterator

from retro3d.formats.cub.model import FACES
from retro3d.grader.checklist import ACCEPT, EITHER, REJECT, Item
from retro3d.grader.dialect import COLORS, ROOM, SIDES, TEXTURE_FOLDER, Dialect, value_of, with_line

TEXTURE_SIZES = ("1x1", "16x16", "100x100", "256x256", "128x32", "32x128")


class _Writer:
    """A _Writer returns the text of the plain map with one thing changed."""

    def __init__(self, dialect: Dialect) -> None:
        self.dialect, self.path, self.room = dialect, dialect.path, dialect.room
        self.values = {word: value_of(dialect.header, word) for word in (*FACES, *COLORS)}
        self.lines = [f"{line}\n" for line in dialect.header.split("\n") if line.strip()]
        self.header = "".join(self.lines)
        self.plain = self.with_rows(self.room)

    def with_rows(self, rows: str) -> str:
        return self.dialect.header + rows

    def with_line(self, word: str, line: str) -> str:
        return with_line(self.plain, word, line)

    def with_value(self, word: str, value: str) -> str:
        return self.with_line(word, f"{word} {value}".rstrip())

    def with_cell(self, x: int, y: int, char: str) -> str:
        rows = ROOM.splitlines(keepends=True)
        rows[y] = rows[y][:x] + char + rows[y][x + 1 :]
        return self.with_rows("".join(rows))


_CaseText = tuple[str, str, str]  # the name, the reason and the text


def variants(dialect: Dialect) -> Iterator[tuple[Item, str, str, str, str]]:
    """Yield the item, the expected verdict, the name, the reason and the text of each."""
    write = _Writer(dialect)
    sources = [
        (Item.LAYOUT, ACCEPT, _legal_layouts),
        (Item.COLOR_VALUES, ACCEPT, _legal_colors),
        (Item.TEXTURE_PATHS, ACCEPT, _legal_paths),
        (Item.MAP_CELLS, ACCEPT, _legal_starts),
        (Item.MAP_CLOSED, ACCEPT, _legal_maps),
        (Item.ELEMENTS, REJECT, _bad_elements),
        (Item.TEXTURE_PATHS, REJECT, _bad_textures),
        (Item.COLOR_VALUES, REJECT, _bad_colors),
        (Item.LAYOUT, REJECT, _bad_map_positions),
        (Item.MAP_CELLS, REJECT, _bad_cells),
        (Item.MAP_CLOSED, REJECT, _open_maps),
        (Item.TEXTURE_SIZES, EITHER, _texture_sizes),
        (Item.LEFT_OPEN, EITHER, _left_open),
    ]
    return ((item, expect, *case) for item, expect, source in sources for case in source(write))


def _box(width: int, height: int) -> str:
    inside = ["1" + "0" * (width - 2) + "1\n"] * (height - 2)
    inside[-1] = "1N" + inside[-1][2:]
    return "".join(["1" * width + "\n", *inside, "1" * width + "\n"])


def _legal_layouts(w: _Writer) -> Iterator[_CaseText]:
    orders = {
        "reversed": w.lines[::-1],
        "colors-first": sorted(w.lines, key=lambda line: line.split()[0] not in COLORS),
        "mixed": w.lines[2::2] + w.lines[1::2] + w.lines[:1],
    }
    for name, lines in orders.items():
        yield f"order-{name}", "elements may come in any order", "".join([*lines, "\n", w.room])
    gaps = "empty lines may separate elements"
    yield "empty-lines-between", gaps, "\n\n".join([*w.lines, w.room])
    yield "empty-lines-first", gaps, f"\n\n{w.plain}"
    yield "empty-lines-many", gaps, w.header + "\n" * 500 + w.room
    yield "no-empty-line", "the map may follow the elements at once", w.header + w.room
    yield "no-last-newline", "the last row needs no newline", w.plain.removesuffix("\n")
    blanks = "one or more blanks may follow an element's name"
    for word in "NO", "F":
        yield f"blanks-after-{word}", blanks, w.with_value(word, "    " + w.values[word])
    yield "blanks-many", blanks, w.with_value("EA", " " * 2000 + w.values["EA"])


def _legal_colors(w: _Writer) -> Iterator[_CaseText]:
    for name, value in {"black": "0,0,0", "white": "255,255,255", "digits": "7,42,255"}.items():
        for word in "FC":
            yield f"color-{name}-{word}", "0 to 255 are all allowed", w.with_value(word, value)


def _legal_paths(w: _Writer) -> Iterator[_CaseText]:
    if w.dialect.is_lettered and not w.dialect.has_plain_names:
        text = w.with_value("WE", w.values["WE"][2:])
        yield "texture-bare-path", "a path may lack the leading dot", text
        text = w.with_value("NO", w.path(f"../{TEXTURE_FOLDER}/north"))
        yield "texture-parent-path", "a path may pass through a parent folder", text


def _texture_sizes(w: _Writer) -> Iterator[_CaseText]:
    if not w.dialect.is_lettered:
        return
    for size in TEXTURE_SIZES:
        text = w.plain
        for word in SIDES:
            text = with_line(text, word, f"{word} {w.path(size)}")
        yield f"textures-{size}", f"the textures are {size} pixels", text
    for size in "16x16", "256x256":
        reason = f"NO is {size} pixels and the other textures are 64x64"
        yield f"textures-mixed-{size}", reason, w.with_value("NO", w.path(size))


def _legal_starts(w: _Writer) -> Iterator[_CaseText]:
    for heading in "SEW":
        yield f"start-{heading}", "a start may face any way", w.with_cell(2, 3, heading)


def _legal_maps(w: _Writer) -> Iterator[_CaseText]:
    closed = "the map is closed, and may have any shape"
    shapes = {
        "smallest": "111\n1N1\n111\n",
        "corridor": "111\n101\n101\n101\n1N1\n111\n",
        "start-in-corner": "11111\n10001\n10001\n100S1\n11111\n",
        "rows-grow": "1111\n1001\n1001111\n1N00001\n1111111\n",
        "rows-shrink": "1111111\n1N00001\n1001111\n1001\n1111\n",
        "indented": "".join(f"    {row}\n" for row in ROOM.split()),
        "first-row-indented": "   1111\n   1001\n1111001\n1N00001\n1111111\n",
        "last-row-indented": "1111111\n1N00001\n1111001\n   1001\n   1111\n",
        "notch": "111  111\n101  101\n10111101\n1000N001\n11111111\n",
        "courtyard": "1111111\n1N00001\n1011101\n101 101\n1011101\n1000001\n1111111\n",
        "thick-walls": "1111111\n1111111\n110N011\n1100011\n1111111\n1111111\n",
        "sealed-room": "1111111\n1N01001\n1001001\n1111111\n",
    }
    for name, rows in shapes.items():
        yield f"map-{name}", closed, w.with_rows(rows)
    for name, size in {"wide": (300, 4), "tall": (4, 300), "large": (60, 60)}.items():
        yield f"map-{name}", "the subject sets no limit on a map's size", w.with_rows(_box(*size))


def _bad_elements(w: _Writer) -> Iterator[_CaseText]:
    yield "file-empty", "the file is empty", ""
    yield "file-only-newlines", "the file has only empty lines", "\n\n\n"
    yield "file-only-blanks", "the file has only blanks", "   \n \n"
    yield "file-not-text", "the file is not text", "\x7fELF\x02\x01\x00\x00" * 40
    for word, value in w.values.items():
        yield f"missing-{word}", f"there is no {word}", w.with_line(word, "")
        yield f"twice-{word}", f"{word} is given twice", f"{word} {value}\n{w.plain}"
        yield f"no-value-{word}", f"{word} has no value", w.with_value(word, "")
    for word, other in ("SO", "NO"), ("C", "F"):
        text = w.with_line(word, f"{other} {w.values[word]}")
        yield f"{other}-in-place-of-{word}", f"six elements, but {other} twice and no {word}", text
    for name, word in {"lower-case": "no", "long": "NOO", "short": "N"}.items():
        text = w.with_line("NO", f"{word} {w.values['NO']}")
        yield f"element-{name}", f"{word} is not an element", text
    yield "element-long-color", "FF is not an element", w.with_line("F", "FF 1,2,3")
    yield "element-unknown", "XY is not an element", f"XY 1,2,3\n{w.plain}"
    yield "stray-text-first", "a line is no element", f"hello\n{w.plain}"
    yield "stray-text-before-map", "a line is no element", f"{w.header}hello\n\n{w.room}"
    yield "stray-text-long", "a very long line is no element", "x" * 20_000 + f"\n{w.plain}"


def _bad_textures(w: _Writer) -> Iterator[_CaseText]:
    for word in FACES:
        text = w.with_value(word, w.path("absent"))
        yield f"texture-absent-{word}", f"{word}'s file does not exist", text
    for name, cause in {"folder": "a folder", "empty": "empty", "text": "not a picture"}.items():
        yield f"texture-{name}", f"EA's file is {cause}", w.with_value("EA", w.path(name))
    yield "texture-long-path", "the file does not exist", w.with_value("NO", w.path("a" * 5000))
    for name, extra in {"extra-word": "extra", "two-paths": w.values["SO"]}.items():
        text = w.with_value("NO", f"{w.values['NO']} {extra}")
        yield f"texture-{name}", "there is more after the path", text


def _bad_colors(w: _Writer) -> Iterator[_CaseText]:
    values = {
        "red-256": "256,0,0",
        "green-256": "0,256,0",
        "blue-256": "0,0,256",
        "negative": "10,-1,30",
        "wraps-32-bits": f"{2**32 + 10},20,30",
        "wraps-64-bits": f"10,20,{2**64 + 30}",
        "one-number": "10",
        "two-numbers": "10,20",
        "four-numbers": "10,20,30,40",
        "empty-number": "10,,30",
        "doubled-comma": "10,,20,30",
        "leading-comma": ",10,20,30",
        "trailing-comma": "10,20,30,",
        "only-commas": ",,",
        "no-commas": "10 20 30",
        "letters": "a,b,c",
        "letter-after": "10,20,30x",
        "letter-inside": "1x0,20,30",
        "blank-inside": "1 0,20,30",
        "fraction": "10.5,20,30",
        "extra-word": "10,20,30 40",
    }
    for number, (name, value) in enumerate(values.items()):
        yield f"color-{name}", f"'{value}' is no color", w.with_value("FC"[number % 2], value)


def _bad_map_positions(w: _Writer) -> Iterator[_CaseText]:
    last = "the map must come last"
    yield "no-map", "there is no map", w.header
    yield "only-map", "there are no elements", w.room
    yield "map-first", last, f"{w.room}\n{w.header}"
    yield "map-before-last-element", last, f"{w.with_line('C', '')}\nC {w.values['C']}\n"
    yield "text-after-map", last, f"{w.plain}\nhello\n"
    yield "second-map", "a second map and start follow", f"{w.plain}\n{ROOM}"
    for name, gap in {"empty": "\n", "blank": "       \n"}.items():
        text = w.with_rows(ROOM.replace("10N", f"{gap}10N"))
        yield f"{name}-line-in-map", "a line with no cells cuts the map in two", text


def _bad_cells(w: _Writer) -> Iterator[_CaseText]:
    yield "no-start", "there is no start", w.with_cell(2, 3, "0")
    yield "only-walls", "there is no start", w.with_rows("111\n111\n111\n")
    yield "start-lower-case", "n is not a cell", w.with_cell(2, 3, "n")
    starts = {"alike": (4, 1, "N"), "unlike": (4, 4, "W"), "in-row": (3, 3, "E")}
    for name, position in starts.items():
        yield f"two-starts-{name}", "there are two starts", w.with_cell(*position)
    places = {"floor": (5, 4, "?"), "wall": (0, 2, "?"), "top": (3, 0, "?"), "accent": (1, 1, "é")}
    for name, position in places.items():
        yield f"bad-cell-{name}", f"{position[2]} is not a cell", w.with_cell(*position)
    yield "bad-cell-outside", "? is not a cell", w.with_cell(6, 5, "1 ?")


def _open_maps(w: _Writer) -> Iterator[_CaseText]:
    reason = "the map is not closed"
    walls = {"north": (3, 0), "south": (3, 5), "west": (0, 2), "east": (6, 2)}
    for side, position in walls.items():
        yield f"open-{side}", reason, w.with_cell(*position, "0")
        yield f"gap-{side}", reason, w.with_cell(*position, " ")
        yield f"start-in-{side}-wall", reason, w.with_cell(*position, "S").replace("0N0", "000")
    shapes = {
        "one-cell": "N\n",
        "one-row": "10N01\n",
        "no-walls": "000\n0N0\n000\n",
        "row-sticks-out": "1111\n1N00001\n1111\n",
        "short-row-above": "1111\n1N00001\n1111111\n",
        "short-row-below": "1111111\n1N00001\n1111\n",
        "by-one-cell": "11111\n1N00001\n1111111\n",
        "under-indent": "   1111\n1N00001\n1111111\n",
        "over-indent": "1111111\n1N00001\n   1111\n",
        "into-notch": "111  111\n101  101\n10101101\n1000N001\n11111111\n",
        "at-very-end": "1111\n1N01\n1000",
        "far-away": _box(60, 60).replace("01\n", "00\n", 1),
    }
    for name, rows in shapes.items():
        yield f"open-{name}", reason, w.with_rows(rows)


def _left_open(w: _Writer) -> Iterator[_CaseText]:
    yield "colors-equal", "floor and ceiling are alike", w.with_value("C", w.values["F"])
    yield "texture-shared", "two faces share a texture", w.with_value("SO", w.values["NO"])
    yield "crlf", "lines end as on Windows", w.plain.replace("\n", "\r\n")
    yield "byte-order-mark", "the file starts with a BOM", f"\ufeff{w.plain}"
    yield "comment", "a line starts with #", f"# a note\n{w.plain}"
    yield "tab-after-element", "a tab is in place of a blank", w.with_line("F", "F\t1,2,3")
    yield "no-blank-after-element", "no blank follows F", w.with_line("F", "F1,2,3")
    yield "element-indented", "blanks come before an element", f"  {w.plain}"
    yield "blanks-after-path", "blanks end a line", w.with_line("NO", f"NO {w.values['NO']}  ")
    yield "blanks-after-row", "blanks end a row", w.with_cell(6, 2, "1  ")
    yield "blank-line-between", "an empty line holds blanks", f"{w.header}  \n{w.room}"
    yield "empty-lines-after-map", "empty lines follow the map", f"{w.plain}\n\n"
    for name, value in {"blanks": "1, 2 , 3", "zeros": "0010,020,003", "plus": "+1,2,3"}.items():
        yield f"color-{name}", f"a color is spelled '{value}'", w.with_value("F", value)
    yield "window-size", "R is from the 2020 subject", f"R 640 480\n{w.plain}"
    for char in "2D":
        yield f"bonus-cell-{char}", f"{char} is a cell in many bonus parts", w.with_cell(4, 1, char)
    yield "blank-in-floor", "a blank lies inside the walls", w.with_cell(3, 2, " ")
    shapes = {
        "no-corners": ("the walls meet only diagonally", " 111\n10N01\n 111\n"),
        "tabs": ("tabs indent the map", "\t111\n\t1N1\n\t111\n"),
        "island": ("a closed part lies apart", "111  111\n1N1  101\n111  111\n"),
        "island-below": ("an empty line parts two closed areas", f"{ROOM}\n111\n101\n111\n"),
        "open-out-of-reach": ("an open area can't be reached", "111111\n1N1000\n111111\n"),
    }
    for name, (reason, rows) in shapes.items():
        yield f"map-{name}", reason, w.with_rows(rows)
