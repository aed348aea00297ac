"""The legend: the player says what each guessed character is, and sees the result at once.

The game stands still meanwhile. Nothing here shapes the run until the legend closes and the map is
read again, which a recording holds; so a replay needs none of the project's files.
"""

import math
from collections.abc import Callable
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING

from retro3d.controls import Action, Controls
from retro3d.errors import FileError
from retro3d.formats.cub import cells
from retro3d.formats.cub.model import CellChoice, CubMap
from retro3d.formats.cub.project import project_pictures, save_choices

if TYPE_CHECKING:
    from retro3d.scenes.maze.scene import Maze

BINDINGS = (
    Action("legend", ("L",), "legend of guessed cells"),
    Action("keep", ("K",), "keep the legend's choices"),
    Action("inspect", ("I",), "position and ray"),
    Action("click", ("Mouse Left",), "choose in the legend"),
)
KINDS = (*cells.KINDS, *(kind.name for kind in cells.BREEDS.values() if kind != cells.ENEMY))
_REPEAT_DELAY, _REPEAT_PERIOD = 0.35, 0.09  # seconds
_FARTHEST_VIEW = 3  # cells
_MAX_PLACES_TRIED = 200
#: A box in shares of the picture (left, top, right, bottom), and what a click in it does.
Button = tuple[tuple[float, float, float, float], str, int]


class Legend:
    def __init__(self, maze: "Maze", path: Path, choices: dict[str, CellChoice], may_save: bool):
        """`choices` is changed in place."""
        self.path, self._choices, self.is_replay = path, choices, not may_save
        self.chars = sorted(maze.cub.guesses)
        self.row = self.place = 0
        self.message = ""
        self.buttons: list[Button] = []  # as they were last drawn
        self.preview = maze.showing(maze.cub)
        self._held, self._repeat_in = ("", 0), 0.0
        if self.chars:
            self.select(0)

    @property
    def char(self) -> str:
        return self.chars[self.row]

    @cached_property
    def pictures(self) -> list[str]:
        """The first keeps whatever picture the map itself gives."""
        return ["", *map(str, project_pictures(self.path))]

    def choice(self, char: str) -> CellChoice:
        kind = self.preview.cub.plan.kinds[char].name.removeprefix("open ")
        return self._choices.get(char) or self.preview.cub.choices.get(char) or CellChoice(kind)

    def update(self, controls: Controls, dt: float) -> None:
        if not self.chars:
            return
        commands: dict[str, Callable[[int], None]] = {
            "row": self.select,
            "kind": self.change_kind,
            "picture": self.change_picture,
            "folder": self.change_folder,
            "place": self.visit,
            "keep": lambda _: self.save(),
        }
        for name, step in filter(None, [self._repeated(controls, dt), self._pressed(controls)]):
            self.message = ""
            commands[name](step)

    def _repeated(self, controls: Controls, dt: float) -> tuple[str, int] | None:
        """The movement keys and sticks step once, and then repeat while they are held."""
        axes = {
            "row": -controls.forward,
            "kind": controls.turn,
            "picture": controls.strafe,
            "folder": -controls.pitch,
        }
        name = max(axes, key=lambda name: abs(axes[name]))
        held = name, round(axes[name])
        self._repeat_in -= dt
        if held == self._held and self._repeat_in > 0:
            return None
        self._repeat_in = _REPEAT_PERIOD if held == self._held else _REPEAT_DELAY
        self._held = held
        return held if held[1] else None

    def _pressed(self, controls: Controls) -> tuple[str, int] | None:
        if "use" in controls.pressed:
            return "place", 1
        if "keep" in controls.pressed:
            return "keep", 1
        if notches := round(controls.wheel):
            return "picture", -notches
        if "click" in controls.pressed:
            for (left, top, right, bottom), name, step in self.buttons:
                if left <= controls.pointer_x < right and top <= controls.pointer_y < bottom:
                    return name, step
        return None

    def select(self, step: int) -> None:
        self.row = (self.row + step) % len(self.chars)
        self.places = self.preview.cub.places(self.char)
        self.place = -1
        self.visit(1)

    def visit(self, step: int) -> None:
        """Look at the next cell of this character that has floor beside it."""
        for _ in range(min(len(self.places), _MAX_PLACES_TRIED)):
            self.place = (self.place + step) % len(self.places)
            if self._look():
                return

    def _look(self) -> bool:
        pose = _viewpoint(self.preview.cub, *self.places[self.place].tolist())
        if pose:
            self.preview.place(*pose)
        return pose is not None

    def change_kind(self, step: int) -> None:
        choice = self.choice(self.char)
        self._choose(choice._replace(kind=KINDS[(KINDS.index(choice.kind) + step) % len(KINDS)]))

    @property
    def picture_number(self) -> int:
        picture = self.choice(self.char).picture
        return self.pictures.index(picture) if picture in self.pictures else 0

    def change_picture(self, step: int) -> None:
        picture = self.pictures[(self.picture_number + step) % len(self.pictures)]
        self._choose(CellChoice(self.choice(self.char).kind, picture))

    def change_folder(self, step: int) -> None:
        """Go to the nearest picture that is in another folder."""
        folders, now = [Path(picture).parent for picture in self.pictures], self.picture_number
        steps = (step * n for n in range(1, len(folders)))
        self.change_picture(
            next((n for n in steps if folders[(now + n) % len(folders)] != folders[now]), 0)
        )

    def _choose(self, choice: CellChoice) -> None:
        """A choice that breaks the map stays, so that the next step gets past it."""
        self._choices[self.char] = choice
        try:
            cub = self.preview.reread(self._choices)
        except FileError as error:
            self.message = str(error).split("\n")[0].removeprefix(f"{self.path}:")
            return
        if sorted(cub.guesses) != self.chars:
            self.message = "The file has changed. Close the legend and open it again."
            return
        self.preview, self.places = self.preview.showing(cub), cub.places(self.char)
        self.place %= len(self.places)
        self._look()

    def save(self) -> None:
        if self.is_replay:
            self.message = "A replay saves nothing."
            return
        try:
            self.preview.reread(self._choices)
            saved = save_choices(self.path, {char: self.choice(char) for char in self.chars})
        except FileError as error:
            self.message = "Not saved. " + str(error).split("\n")[0]
        else:
            self.message = f"Saved in {saved.parent.name}/{saved.name}"


def _viewpoint(cub: CubMap, x: int, y: int) -> tuple[float, float, float] | None:
    """A place on the floor that faces a cell squarely, from the side with the most room."""
    rows, columns = cub.grid.shape

    def is_floor(x: int, y: int) -> bool:
        return 0 <= x < columns and 0 <= y < rows and cub.tiles[cub.grid[y, x]].kind == cells.FLOOR

    def room(step: tuple[int, int]) -> int:
        ahead = (is_floor(x + step[0] * n, y + step[1] * n) for n in range(1, _FARTHEST_VIEW + 1))
        return sum(takewhile(bool, ahead))

    dx, dy = step = max((0, 1), (0, -1), (1, 0), (-1, 0), key=room)
    if not room(step):
        return None
    back = room(step) + 0.25
    return x + 0.5 + dx * back, y + 0.5 + dy * back, math.degrees(math.atan2(dy, -dx)) % 360
