"""Maps that are changed by whole words and lines, as people change them, and not by bytes."""

import re
from pathlib import Path

import retro3d
from retro3d.formats.cub.reader import read_cub
from tests.support import HEADER, save_picture, write_cub

# Lines, with a semicolon after each, and rows.
_SAMPLES = {
    "SP M s.png 4 1;DO s.png;X_ENEMY s.png;ENEMY Y s.png;": "11111;1MXY1;11211;10N01;11111",
    "2 s.png;9 s.png;PLAYER X;Y = enemy;R 640 480;": "99999;9X0Y9;90209;99999",
    "CELL T solid s.png 2;LIGHT T 9,9,9 4 flicker;AMBIENT 9,9,9;": "11111;1P T1;11D11;1EE01;11111",
    "S s.png;DOOR_1 s.png;DOOR_2 s.png;B_Z s.png s.png;F_Z s.png;": "#####;#.Z2#;#.W.#;#####",
}
_BLANKS = ["", "  ", "\t", " " * 30, "\xa0", "\f", ":", " = ", "_", ","]
_WORDS = ["0", "1", "2", "9999", "1E1", "4x0", "N", "P", "X", "/", ".", "ENEMY", "DO", "SP", "CELL"]


def mutated(rng, text):
    lines = text.split("\n")
    for _ in range(rng.choice([1, 1, 2, 4, 12])):
        number, other = rng.randrange(len(lines)), rng.randrange(len(lines))
        match rng.randrange(8):
            case 0:
                lines[number] = ""
            case 1:
                lines.insert(other, lines[number])
            case 2:
                lines.insert(other, lines.pop(number))
            case 3:  # one character becomes another throughout the rows
                old, new = rng.choice("NSEW01D2"), rng.choice("NEP0 XD2.#")
                lines = [line if "." in line else line.replace(old, new) for line in lines]
            case _:
                lines[number] = _mutated_line(rng, lines[number])
    return "\n".join(lines)


def _mutated_line(rng, line):
    tokens = re.split(r"([\s_,]+)", line)  # a word at each even index
    word, other = (rng.randrange(0, len(tokens), 2) for _ in range(2))
    match rng.randrange(7):
        case 0:
            tokens[word] = rng.choice([str.lower, str.upper, str.title])(tokens[word])
        case 1:
            tokens[word], tokens[other] = tokens[other], tokens[word]
        case 2:
            tokens[word] = ""
        case 3:
            tokens[word] += " " + rng.choice([tokens[other], *_WORDS])
        case 4:
            tokens[word] = rng.choice(_WORDS)
        case 5:
            tokens[word : word + 2] = tokens[word], rng.choice(_BLANKS)
        case _:
            tokens.insert(word, rng.choice(_BLANKS))
    return "".join(tokens)


def check_and_play(path):
    """Both readers give a result or a FileError, and nothing else."""
    read_cub(path)
    try:
        said = "\n".join(retro3d.Maze(path).warnings)
    except retro3d.FileError as error:
        said = str(error)
    assert said.replace("\n", "").isprintable()


def fuzz_map_tokens(rng):
    save_picture("s.png", [[1, -1, 2, 3], [4, 5, -1, 6]])
    sample = ";".join(rng.choice(list(_SAMPLES.items()))).replace(";", "\n")
    write_cub(mutated(rng, HEADER + sample), header="")
    check_and_play(Path("map.cub"))


TARGETS = {"map-tokens": fuzz_map_tokens}
