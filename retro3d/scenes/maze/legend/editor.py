"""The legend editor: the player says what each guessed character is, and sees the result at once.

The game is paused meanwhile. The choices take effect when the editor closes and the map is read
again. A recording stores that reading, so a replay needs none of the project's files.
"""

import math
from collections.abc import Callable
from functools import cached_property
from itertools import takewhile
from pathlib import Path

from retro3d.controls import Controls
from retro3d.errors import FileError
from retro3d.formats.cub import cells
from retro3d.formats.cub.model import CellChoice, CubMap
from retro3d.formats.cub.project import project_images, save_choices
from retro3d.scenes.maze.campaign import Campaign

KINDS = (*cells.KINDS, *(kind.name for kind in cells.ENEMY_KINDS.values() if kind != cells.ENEMY))
_REPEAT_DELAY, _REPEAT_PERIOD = 0.35, 0.09  # seconds
_MAX_VIEW_DISTANCE = 3  # cells
_MAX_CELLS_TRIED = 200
#: A Button is a box in fractions of the frame (left, top, right, bottom), a command and its step.
Button = tuple[tuple[float, float, float, float], str, int]


class LegendEditor:
    """A LegendEditor edits the campaign's choices, and keeps a preview level that shows them."""

    def __init__(self, campaign: Campaign) -> None:
        self._campaign, self._choices = campaign, campaign.choices[campaign.index]
        self.path, self.is_replay = campaign.path, campaign.source.is_replay
        self.preview = campaign.new_level(campaign.level.cub)
        self.chars = sorted(self.preview.cub.guesses)
        self.row = self.cell_index = 0
        self.message = ""
        self.buttons: list[Button] = []  # as they were last drawn
        self._held, self._repeat_in = ("", 0), 0.0
        if self.chars:
            self.select(0)

    @property
    def char(self) -> str:
        return self.chars[self.row]

    @cached_property
    def images(self) -> list[str]:
        """The image files to choose from. The first, "", keeps the texture that the map gives."""
        return ["", *map(str, project_images(self.path))]

    def choice(self, char: str) -> CellChoice:
        kind = self.preview.cub.plan.kinds[char]
        default = CellChoice((cells.DOOR if kind == cells.OPEN_DOOR else kind).name)
        return self._choices.get(char) or self.preview.cub.choices.get(char) or default

    def update(self, controls: Controls, dt: float) -> None:
        if not self.chars:
            return
        commands: dict[str, Callable[[int], None]] = {
            "row": self.select,
            "kind": self.change_kind,
            "picture": self.change_image,
            "folder": self.change_folder,
            "cell": self.visit,
            "keep": lambda _: self.save(),
        }
        for name, step in filter(None, [self._repeated(controls, dt), self._pressed(controls)]):
            self.message = ""
            commands[name](step)

    def _repeated(self, controls: Controls, dt: float) -> tuple[str, int] | None:
        """Return the command of a held movement key or stick, which auto-repeats."""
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
            return "cell", 1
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
        self.positions = self.preview.cub.positions(self.char)
        self.cell_index = -1
        self.visit(1)

    def visit(self, step: int) -> None:
        """Look at the next cell of this character that has floor beside it."""
        for _ in range(min(len(self.positions), _MAX_CELLS_TRIED)):
            self.cell_index = (self.cell_index + step) % len(self.positions)
            if self._aim_camera():
                return

    def _aim_camera(self) -> bool:
        pose = _pose_facing(self.preview.cub, *self.positions[self.cell_index].tolist())
        if pose:
            self.preview.place(*pose)
        return pose is not None

    def change_kind(self, step: int) -> None:
        choice = self.choice(self.char)
        self._choose(choice._replace(kind=KINDS[(KINDS.index(choice.kind) + step) % len(KINDS)]))

    @property
    def image_index(self) -> int:
        image = self.choice(self.char).image
        return self.images.index(image) if image in self.images else 0

    def change_image(self, step: int) -> None:
        image = self.images[(self.image_index + step) % len(self.images)]
        self._choose(CellChoice(self.choice(self.char).kind, image))

    def change_folder(self, step: int) -> None:
        """Go to the nearest image that is in another folder."""
        folders, now = [Path(image).parent for image in self.images], self.image_index
        steps = (step * n for n in range(1, len(folders)))
        leaving = (n for n in steps if folders[(now + n) % len(folders)] != folders[now])
        self.change_image(next(leaving, 0))

    def _choose(self, choice: CellChoice) -> None:
        """Apply a choice. One that breaks the map is kept, so that the next step gets past it."""
        self._choices[self.char] = choice
        try:
            cub = self._campaign.reread()
        except FileError as error:
            self.message = str(error).split("\n")[0].removeprefix(f"{self.path}:")
            return
        if sorted(cub.guesses) != self.chars:
            self.message = "The file has changed. Close the legend and open it again."
            return
        self.preview = self._campaign.new_level(cub)
        self.positions = cub.positions(self.char)
        self.cell_index %= len(self.positions)
        self._aim_camera()

    def save(self) -> None:
        if self.is_replay:
            self.message = "A replay saves nothing."
            return
        try:
            self._campaign.reread()
            saved = save_choices(self.path, {char: self.choice(char) for char in self.chars})
        except FileError as error:
            self.message = "Not saved. " + str(error).split("\n")[0]
        else:
            self.message = f"Saved in {saved.parent.name}/{saved.name}"


def _pose_facing(cub: CubMap, x: int, y: int) -> tuple[float, float, float] | None:
    """Return a pose on the floor that faces a cell squarely, from the side with the most room."""
    rows, columns = cub.grid.shape

    def is_floor(x: int, y: int) -> bool:
        return 0 <= x < columns and 0 <= y < rows and cub.tiles[cub.grid[y, x]].kind == cells.FLOOR

    def room(step: tuple[int, int]) -> int:
        distances = range(1, _MAX_VIEW_DISTANCE + 1)
        return sum(takewhile(bool, (is_floor(x + step[0] * n, y + step[1] * n) for n in distances)))

    dx, dy = step = max((0, 1), (0, -1), (1, 0), (-1, 0), key=room)
    if not room(step):
        return None
    back = room(step) + 0.25
    return x + 0.5 + dx * back, y + 0.5 + dy * back, math.degrees(math.atan2(dy, -dx)) % 360
