"""What the lines that are no elements say about a map's characters: `DOOR_CLOSED`, `B_X a.xpm`."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from retro3d.formats.cub.elements import Value, image_names, names_file


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# In order: DOOR_KEY is a key, ENEMY_SPRITE an enemy, and DOOR_SPRITE a door.
_KIND_WORDS = (
    ("sprite", _set("KEY CLE SWITCH BUTTON LEVER SPAWNER")),
    ("enemy", _set("ENEMY ENEMIE ENNEMY ENNEMI ENEMIGO INIMIGO MONSTER MONSTRE MOB ZOMBIE BOSS")),
    ("door", _set("DOOR GATE PORTE PUERTA PORTA")),
    ("wall", _set("WALL MUR BRICK WINDOW FENCE")),
    ("sprite", _set("SPRITE ITEM OBJECT OBJ PROP COIN COLLECTIBLE COLLECTABLE PICKUP TREASURE")),
    ("sprite", _set("CHEST AMMO HEALTH MEDKIT POTION BARREL PILLAR TORCH LAMP TREE PLANT NPC")),
    ("sprite", _set("GHOST GUARD SOLDIER SKELETON DEMON CAT DOG")),
)
PLAYER_WORDS = _set("PLAYER START SPAWN")
SCREEN_WORDS = _set(
    "ICON HUD INV INVENTORY MINI MINIMAP SCREEN MENU FONT UI BAR BACKGROUND "
    "WIN LOSE VICTORY GAMEOVER TITLE CROSSHAIR"
)
PASSING_STATES = _set("OPEN OPENED OPENING ATTACK SHOT SHOOT HIT DEAD DIED DEATH EMPTY SIDE FRAME")
#: These add nothing to the kind in a line such as `X_TYPE ENEMY`.
FILLERS = _set("TYPE KIND CHAR CELL TILE SYMBOL ID IS DEF DEFINE")
SURFACE_WORDS = {
    "floor texture": _set("FLOOR GROUND"),
    "ceiling texture": _set("CEILING CEIL ROOF"),
    "sky texture": _set("SKY SKYBOX"),
}


def words_in(text: str) -> set[str]:
    """In capitals, from any of `door_open`, `DoorOpen` and `DOOR-OPEN2`."""
    return {word.upper() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", text[:200])}


def kind_in(text: str) -> str:
    """The kind that its words name, in the singular or the plural, or an empty string."""
    words = words_in(text)
    words |= {word.removesuffix("S") for word in words}
    return next((kind for kind, names in _KIND_WORDS if words & names), "")


def stem_of(picture: str) -> str:
    """The name of a list's first file, without its folders or ending."""
    return (image_names(picture) or [picture])[0].rpartition("/")[2].partition(".")[0]


_CHAR_LAST = re.compile(r"(.*[_ -]|[A-Za-z]+(?=\d)|)(\S)")
_CHAR_FIRST = re.compile(r"(\S)[_ -]([A-Za-z]{2}.*)")
_CHAR_AFTER_PICTURE = re.compile(r"(.*\S)\s+([^\s\d])")
_QUOTED_CHAR = re.compile(r"""['"\[(](\S)['"\])](?![\w./])""")
# As in `X: a.xpm`, `X=door` and `X -> a.xpm`. A sign that starts a line or follows `_` is a cell.
_SEPARATOR = re.compile(r"(?<=[^_])\s*(?:[-=]>|:(?!\\)|=)\s*")
_MAX_LABEL_WORDS = 4
_DOOR_LABELS, _SPRITE_LABELS = ("D", "DO", "DR"), ("SP", "SPR")


class Hint(NamedTuple):
    kind: str  # empty if its words name none
    picture: str  # empty if it gives only a kind
    word: str  # the first of the line


class _Line(NamedTuple):
    word: str
    label: str  # all that comes before the picture, but for the character
    char: str
    picture: str


class Hints:
    """Each picture is given out once, and `unused` lists the lines that were no help."""

    def __init__(self, extras: Sequence[tuple[str, Value]], chars: Collection[str]) -> None:
        self._words = [word for word, _ in extras]
        self._used: set[str] = set()
        #: From the lines that name a character, as `B_X` does.
        self.named: dict[str, Hint] = {}
        #: The characters that a line calls the player.
        self.players: set[str] = set()
        families: dict[str, list[tuple[str, Hint]]] = defaultdict(list)
        for line in _find_chars([_parse(word, value.text) for word, value in extras], chars):
            if line.char in chars and words_in(line.label) & PLAYER_WORDS and not _kind(line):
                self.players.add(line.char)
            if not words_in(line.label) & SCREEN_WORDS and (line.picture or _states_kind(line)):
                families[line.label].append((line.char, Hint(_kind(line), line.picture, line.word)))
        self._spare: list[Hint] = []
        self._frame_words: dict[str, list[str]] = {}
        for label in sorted(families, key=_is_passing):
            self._sort_out(label, families[label], chars)
        self._spare.sort(key=lambda hint: _is_passing(hint.word))

    def _sort_out(
        self, label: str, members: list[tuple[str, Hint]], chars: Collection[str]
    ) -> None:
        """A family that counts from 0, or from 1 without being walls, is a font or an animation."""
        suffixes, first = {char for char, _ in members}, members[0][1]
        kind = "door" if _bare(label) in _DOOR_LABELS else kind_in(label)
        counts = "0" in suffixes or ("1" in suffixes and kind not in ("", "wall"))
        if label and counts and first.picture:
            if all(suffix.isdigit() for suffix in suffixes) and kind:
                self._spare.append(first._replace(picture=" ".join(h.picture for _, h in members)))
                self._frame_words[first.word] = [hint.word for _, hint in members]
            return
        for char, hint in members:
            if char in chars and _bare(label) not in ("F", "C"):  # those are its floor and ceiling
                self._name(char, hint)
            elif hint.picture and (not char or (char == "1" and (not label or kind == "wall"))):
                self._spare.append(hint._replace(kind="wall") if char else hint)

    def _name(self, char: str, hint: Hint) -> None:
        """One line may give the kind and another the picture. Otherwise the first counts."""
        earlier = self.named.get(char)
        if earlier is None:
            self.named[char] = self.use(hint)
        elif bool(earlier.picture) != bool(hint.picture):
            stated = earlier if hint.picture else hint
            self.named[char] = stated._replace(picture=earlier.picture or hint.picture)
            self.use(hint)

    def use(self, hint: Hint) -> Hint:
        self._used.update([hint.word, *self._frame_words.get(hint.word, ())])
        return hint

    def unused(self) -> list[str]:
        return [word for word in self._words if word not in self._used]

    def of_kind(self, *kinds: str) -> list[Hint]:
        return [hint for hint in self._spare if hint.kind in kinds and hint.word not in self._used]

    def of_surfaces(self) -> dict[str, list[Hint]]:
        return {
            subject: [hint for hint in self._spare if words_in(hint.word) & words and not hint.kind]
            for subject, words in SURFACE_WORDS.items()
        }

    def by_initial(self, char: str) -> Hint | None:
        """The line about a thing whose name starts with this letter, as Z for a zombie."""
        things = self.of_kind("sprite", "enemy")
        for in_file_name in False, True:
            for hint in things:
                words = words_in(stem_of(hint.picture) if in_file_name else hint.word)
                if any(word[0] == char.upper() for word in words - PASSING_STATES if word[2:]):
                    return hint
        return None

    def by_unknown_word(self, char: str) -> Hint | None:
        """The line whose one word names no kind, but starts with this letter, as M for `MEDI`."""
        for hint in self.of_kind(""):
            is_surface = any(hint.word.upper() in words for words in SURFACE_WORDS.values())
            if hint.word.isalpha() and hint.word[0].upper() == char.upper() and not is_surface:
                return hint
        return None


def _parse(word: str, rest: str) -> _Line:
    """Part a line where its picture starts. Its character is still in the label."""
    text = f"{word} {rest}"
    head = _SEPARATOR.sub(" ", _QUOTED_CHAR.sub(r"\1", text[:40]), count=1)
    parts = (head + text[40:]).split(maxsplit=_MAX_LABEL_WORDS)
    # The first word is a label even where it looks like a path, as `C_/` does.
    start = next((n for n, part in enumerate(parts) if n and _starts_picture(parts[n:])), None)
    if start is None:
        return _Line(word, " ".join(parts)[:100], "", "")
    picture = " ".join(parts[start:])
    if not _is_picture(picture):
        return _Line(word, "", "", "")
    return _Line(word, " ".join(parts[:start])[:100], "", picture)


def _starts_picture(parts: Sequence[str]) -> bool:
    """A word that is no character, kind or number may start a file's name that has blanks."""
    part = parts[0]
    if len(part) == 1 or part.isdigit():
        return False
    if names_file(part) or image_names(part) or "/" in part:
        return True
    is_label = kind_in(part) or part.isupper() or (len(parts) > 1 and "/" in parts[1])
    return not is_label and bool(image_names(" ".join(parts)))


def _find_chars(lines: list[_Line], chars: Collection[str]) -> list[_Line]:
    """Take each line's character out of its label, wherever in the line it stands."""
    leading = [_CHAR_FIRST.fullmatch(line.label) for line in lines]
    kinds_after: dict[str, set[str]] = defaultdict(set)
    for match in filter(None, leading):
        kinds_after[match[1]].add(kind_in(match[2]))

    def leads(match: re.Match[str]) -> bool:
        """The B of `B_DOOR` and `B_WALL` is only a prefix, and `C_TEXTURE` is the ceiling's."""
        is_prefix = len(kinds_after[match[1]] & {"door", "wall", "enemy"}) > 1
        is_surface = match[1] in "NSEWFC" and kind_in(match[2]) in ("", "wall")
        return match[1] in chars and not is_prefix and not is_surface

    # Where `X_ENEMY` names a character, so does `Y_ENEMY`, though this map may have no Y.
    labels = {match[2] for match in filter(None, leading) if leads(match)}
    found = []
    for line, first in zip(lines, leading, strict=True):
        last = _CHAR_LAST.fullmatch(line.label)
        after = _CHAR_AFTER_PICTURE.fullmatch(line.picture[:1000])
        is_first = first and (leads(first) or (first[2] in labels and first[1] not in chars))
        if first and is_first and not (last and last[2] in chars and not last[2].isdigit()):
            line = line._replace(label=first[2], char=first[1])
        elif last:
            line = line._replace(label=last[1], char=last[2])
        elif after and after[2] in chars:
            line = line._replace(char=after[2], picture=after[1])
        found.append(line)
    return found


def _states_kind(line: _Line) -> bool:
    """Whether it is like `ENEMY X`, and not a setting like `ENEMY_SPEED 3` or `AMMO 5`."""
    words, kind = words_in(line.label), kind_in(line.label)
    may_be_amount = line.char.isdigit() and kind not in ("door", "wall") and not words & FILLERS
    if may_be_amount and not line.word.startswith(line.char):
        return False
    return bool(line.char and kind) and all(map(kind_in, words - FILLERS))


def _is_picture(text: str) -> bool:
    """Whether it names images, or may name a folder of them."""
    path = text.split(maxsplit=1)[0]
    return bool(image_names(text)) or ("/" in path and "." not in path.rpartition("/")[2])


def _is_passing(label: str) -> bool:
    return bool(words_in(label) & PASSING_STATES)


def _bare(label: str) -> str:
    return label.strip("_- ").upper()


def _kind(line: _Line) -> str:
    """Only the label makes an enemy, since a file's name says it less plainly."""
    if _bare(line.label) in _DOOR_LABELS:
        return "door"
    in_file_name = kind_in(stem_of(line.picture)).replace("enemy", "sprite")
    is_sprite = _bare(line.label) in _SPRITE_LABELS or line.label == "S "
    return kind_in(line.label) or in_file_name or ("sprite" if is_sprite else "")
