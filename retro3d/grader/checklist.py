"""The checklist of the cub3D subject, and the one type of result that every check returns."""

import shlex
from collections.abc import Iterable
from enum import Enum, IntEnum
from typing import TYPE_CHECKING, NamedTuple

from retro3d.errors import printable

if TYPE_CHECKING:
    from PIL import Image

ACCEPT, REJECT, EITHER = "accept", "reject", "either"  # what a case may expect of the program
_MAX_LINES, _MAX_COLUMNS = 60, 200


class Item(Enum):
    """An Item is one demand of the subject. They are in the subject's order."""

    CRASHES = "No map makes it crash or hang"
    LEAKS = "It frees its memory"
    ARGUMENTS = "It takes one argument, a .cub file"
    WINDOW = "It opens a window"
    WALLS = "Each side's walls have their own texture"
    TEXTURE_SIZES = "Textures of any size are drawn right"
    COLORS = "The floor and the ceiling have their colors"
    TURNING = "The arrows turn the view"
    WALKING = "W, A, S and D move the view"
    COLLISIONS = "Walking into a wall does no harm"
    ESCAPE = "Esc ends it cleanly"
    CLOSE_BUTTON = "The close button ends it cleanly"
    MAP_CELLS = "A map holds only 0, 1 and one start"
    MAP_CLOSED = "A map is closed, and may have any shape"
    LAYOUT = "Elements come in any order, and the map last"
    ELEMENTS = "Each element is given once"
    TEXTURE_PATHS = "Texture paths are checked"
    COLOR_VALUES = "Colors are three numbers from 0 to 255"
    ERROR_MESSAGE = "A refusal prints Error and a message"
    LEFT_OPEN = "What the subject leaves open"
    OWN_MAPS = "Your own good and bad maps"


class Status(IntEnum):
    """A Status is how a check turned out. The worst comes first."""

    FAULT = 0
    NOT_CHECKED = 1
    NOTE = 2
    PASSED = 3

    @property
    def label(self) -> str:
        return ("FAIL", "not checked", "note", "ok")[self]


class Picture(NamedTuple):
    caption: str
    image: "Image.Image"


class Result(NamedTuple):
    """A Result is what one check found. An item may have several, one for each cause."""

    item: Item
    status: Status
    text: str  # whole sentences: what was seen, or why nothing could be checked
    pictures: tuple[Picture, ...] = ()
    cases: tuple[str, ...] = ()  # the names with which `--case` runs it again
    output: str = ""  # what the program printed, if that is evidence
    options: tuple[str, ...] = ()  # what else the command line needs to run it again

    def command(self, program: str) -> str:
        """Return the command line that runs the first of its cases again."""
        options = ["--case", self.cases[0], *self.options]
        return shlex.join(["retro3d", "test", program, *options])


def not_checked(items: Iterable[Item], reason: str) -> list[Result]:
    return [Result(item, Status.NOT_CHECKED, reason) for item in items]


def count(number: int, noun: str) -> str:
    """Return a phrase such as "1 case" or "2 cases"."""
    return f"{number:,} {noun}{'s' * (number != 1)}"


def excerpt(text: str) -> str:
    """Return the start of a program's output or of a map, in a form that is safe to show."""
    lines = text.split("\n")
    shown = [printable(line[:_MAX_COLUMNS]) for line in lines[:_MAX_LINES]]
    return "\n".join(shown + ["..."] * (len(lines) > _MAX_LINES))
