"""Hints about a map's characters, taken from unknown lines such as `B_X a.xpm` or `DOOR_CLOSED`."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from retro3d.formats.cub.elements import Span, image_names, names_file


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# The first match wins: DOOR_KEY is a key, ENEMY_SPRITE an enemy, and DOOR_SPRITE a door.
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
ANIMATION_STATES = _set(
    "OPEN OPENED OPENING ATTACK SHOT SHOOT HIT DEAD DIED DEATH EMPTY SIDE FRAME"
)
#: These add nothing to the kind in a line such as `X_TYPE ENEMY`.
FILLERS = _set("TYPE KIND CHAR CELL TILE SYMBOL ID IS DEF DEFINE")
SURFACE_WORDS = {
    "floor texture": _set("FLOOR GROUND"),
    "ceiling texture": _set("CEILING CEIL ROOF"),
    "sky texture": _set("SKY SKYBOX"),
}
_CHAR_LAST = re.compile(r"(.*[_ -]|[A-Za-z]+(?=\d)|)(\S)")
_CHAR_FIRST = re.compile(r"(\S)[_ -]([A-Za-z]{2}.*)")
_CHAR_AFTER_PATH = re.compile(r"(.*\S)\s+([^\s\d])")
_QUOTED_CHAR = re.compile(r"""['"\[(](\S)['"\])](?![\w./])""")
# As in `X: a.xpm`, `X=door` and `X -> a.xpm`. A sign that starts a line or follows `_` is a cell.
_SEPARATOR = re.compile(r"(?<=[^_])\s*(?:[-=]>|:(?!\\)|=)\s*")
_MAX_LABEL_WORDS = 4
_DOOR_LABELS, _SPRITE_LABELS = ("D", "DO", "DR"), ("SP", "SPR")


def words_in(text: str) -> set[str]:
    """Return the words, in capitals, in any of `door_open`, `DoorOpen` and `DOOR-OPEN2`."""
    return {word.upper() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", text[:200])}


def kind_in(text: str) -> str:
    """Return the kind that the text names, in the singular or the plural, or an empty string."""
    words = words_in(text)
    words |= {word.removesuffix("S") for word in words}
    return next((kind for kind, names in _KIND_WORDS if words & names), "")


def stem_of(image: str) -> str:
    """Return the name of the first file in a list, without its folders or extension."""
    return (image_names(image) or [image])[0].rpartition("/")[2].partition(".")[0]


class Hint(NamedTuple):
    """A Hint is what one unknown line seems to say: a kind, an image, or both."""

    kind: str  # empty if its words name none
    image: str  # empty if it gives only a kind
    word: str  # the line's first word


class _Line(NamedTuple):
    word: str
    label: str  # the text before the image, without the character
    char: str
    image: str


class Hints:
    """Hints hands out each line's image once. `unused` lists the lines that were no help."""

    def __init__(self, extras: Sequence[tuple[str, Span]], chars: Collection[str]) -> None:
        self._words = [word for word, _ in extras]
        self._used: set[str] = set()
        #: The hints from lines that name a character, as `B_X` does.
        self.named: dict[str, Hint] = {}
        #: The characters that a line calls the player.
        self.players: set[str] = set()
        families: dict[str, list[tuple[str, Hint]]] = defaultdict(list)
        for line in _find_chars([_parse(word, value.text) for word, value in extras], chars):
            if line.char in chars and words_in(line.label) & PLAYER_WORDS and not _kind(line):
                self.players.add(line.char)
            if not words_in(line.label) & SCREEN_WORDS and (line.image or _states_kind(line)):
                families[line.label].append((line.char, Hint(_kind(line), line.image, line.word)))
        self._spare: list[Hint] = []
        self._frame_words: dict[str, list[str]] = {}
        for label in sorted(families, key=_is_animation_state):
            self._add_family(label, families[label], chars)
        self._spare.sort(key=lambda hint: _is_animation_state(hint.word))

    def _add_family(
        self, label: str, lines: list[tuple[str, Hint]], chars: Collection[str]
    ) -> None:
        """File the lines that share a label. Numbered ones may be a font or an animation."""
        suffixes, first = {char for char, _ in lines}, lines[0][1]
        kind = "door" if _bare(label) in _DOOR_LABELS else kind_in(label)
        counts = "0" in suffixes or ("1" in suffixes and kind not in ("", "wall"))
        if label and counts and first.image:
            if all(suffix.isdigit() for suffix in suffixes) and kind:
                self._spare.append(first._replace(image=" ".join(h.image for _, h in lines)))
                self._frame_words[first.word] = [hint.word for _, hint in lines]
            return
        for char, hint in lines:
            if char in chars and _bare(label) not in ("F", "C"):  # those are its floor and ceiling
                self._name(char, hint)
            elif hint.image and (not char or (char == "1" and (not label or kind == "wall"))):
                self._spare.append(hint._replace(kind="wall") if char else hint)

    def _name(self, char: str, hint: Hint) -> None:
        """Record a hint about a character. A later line may only add a missing kind or image."""
        earlier = self.named.get(char)
        if earlier is None:
            self.named[char] = self.use(hint)
        elif bool(earlier.image) != bool(hint.image):
            stated = earlier if hint.image else hint
            self.named[char] = stated._replace(image=earlier.image or hint.image)
            self.use(hint)

    def use(self, hint: Hint) -> Hint:
        self._used.update([hint.word, *self._frame_words.get(hint.word, ())])
        return hint

    def unused(self) -> list[str]:
        return [word for word in self._words if word not in self._used]

    def of_kind(self, *kinds: str) -> list[Hint]:
        """Return the unused hints of these kinds that name no character."""
        return [hint for hint in self._spare if hint.kind in kinds and hint.word not in self._used]

    def of_surfaces(self) -> dict[str, list[Hint]]:
        return {
            slot: [hint for hint in self._spare if words_in(hint.word) & words and not hint.kind]
            for slot, words in SURFACE_WORDS.items()
        }

    def by_initial(self, char: str) -> Hint | None:
        """Return a sprite or enemy whose name starts with this letter, like Z for a zombie."""
        things = self.of_kind("sprite", "enemy")
        for in_file_name in False, True:
            for hint in things:
                words = words_in(stem_of(hint.image) if in_file_name else hint.word)
                if any(word[0] == char.upper() for word in words - ANIMATION_STATES if word[2:]):
                    return hint
        return None

    def by_unknown_word(self, char: str) -> Hint | None:
        """Return a line of no known kind that starts with this letter, like M for `MEDI`."""
        for hint in self.of_kind(""):
            is_surface = any(hint.word.upper() in words for words in SURFACE_WORDS.values())
            if hint.word.isalpha() and hint.word[0].upper() == char.upper() and not is_surface:
                return hint
        return None


def _parse(word: str, rest: str) -> _Line:
    """Split a line where its image's path starts. Any character is left in the label."""
    text = f"{word} {rest}"
    head = _SEPARATOR.sub(" ", _QUOTED_CHAR.sub(r"\1", text[:40]), count=1)
    parts = (head + text[40:]).split(maxsplit=_MAX_LABEL_WORDS)
    # The first word is a label even where it looks like a path, as `C_/` does.
    start = next((n for n, part in enumerate(parts) if n and _starts_path(parts[n:])), None)
    if start is None:
        return _Line(word, " ".join(parts)[:100], "", "")
    image = " ".join(parts[start:])
    if not _names_images(image):
        return _Line(word, "", "", "")
    return _Line(word, " ".join(parts[:start])[:100], "", image)


def _starts_path(parts: Sequence[str]) -> bool:
    """Return whether the first word begins a path, which may have blanks in it."""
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
        """Rule out the prefix B in `B_DOOR` and `B_WALL`, and the ceiling in `C_TEXTURE`."""
        is_prefix = len(kinds_after[match[1]] & {"door", "wall", "enemy"}) > 1
        is_surface = match[1] in "NSEWFC" and kind_in(match[2]) in ("", "wall")
        return match[1] in chars and not is_prefix and not is_surface

    # Where `X_ENEMY` names a character, so does `Y_ENEMY`, though this map may have no Y.
    labels = {match[2] for match in filter(None, leading) if leads(match)}
    found = []
    for line, first in zip(lines, leading, strict=True):
        last = _CHAR_LAST.fullmatch(line.label)
        after = _CHAR_AFTER_PATH.fullmatch(line.image[:1000])
        is_first = first and (leads(first) or (first[2] in labels and first[1] not in chars))
        if first and is_first and not (last and last[2] in chars and not last[2].isdigit()):
            line = line._replace(label=first[2], char=first[1])
        elif last:
            line = line._replace(label=last[1], char=last[2])
        elif after and after[2] in chars:
            line = line._replace(char=after[2], image=after[1])
        found.append(line)
    return found


def _states_kind(line: _Line) -> bool:
    """Return whether a line is like `ENEMY X`, and not a setting like `AMMO 5`."""
    words, kind = words_in(line.label), kind_in(line.label)
    may_be_amount = line.char.isdigit() and kind not in ("door", "wall") and not words & FILLERS
    if may_be_amount and not line.word.startswith(line.char):
        return False
    return bool(line.char and kind) and all(map(kind_in, words - FILLERS))


def _names_images(text: str) -> bool:
    """Return whether the text names images, or may name a folder of them."""
    path = text.split(maxsplit=1)[0]
    return bool(image_names(text)) or ("/" in path and "." not in path.rpartition("/")[2])


def _is_animation_state(label: str) -> bool:
    return bool(words_in(label) & ANIMATION_STATES)


def _bare(label: str) -> str:
    return label.strip("_- ").upper()


def _kind(line: _Line) -> str:
    """Return the kind that a line names. Only its label, not a file's name, can make an enemy."""
    if _bare(line.label) in _DOOR_LABELS:
        return "door"
    in_file_name = kind_in(stem_of(line.image)).replace("enemy", "sprite")
    is_sprite = _bare(line.label) in _SPRITE_LABELS or line.label == "S "
    return kind_in(line.label) or in_file_name or ("sprite" if is_sprite else "")
