"""The maps of a maze's levels: opening their files, and reading them again."""

import copy
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from retro3d import limits
from retro3d.errors import printable
from retro3d.formats.cub.lenient import load_cub
from retro3d.formats.cub.model import CellChoice, CubMap, Plan
from retro3d.formats.source import FilePath, Files
from retro3d.scenes.maze.fight.fight import has_enemies, is_overcrowded


def is_same_plan(first: Plan, second: Plan) -> bool:
    """Return whether two readings of a map file say the same."""
    if not np.array_equal(first.grid, second.grid) or list(first.kinds) != list(second.kinds):
        return False
    return vars(first) | {"grid": None} == vars(second) | {"grid": None}


class MapFiles:
    def __init__(
        self,
        paths: Sequence[FilePath],
        source: Files,
        meanings: Mapping[str, str] | None,
        strict: bool,
    ) -> None:
        """Raises FileError."""
        self.source, self._meanings, self._strict = source, meanings, strict
        self._names = source.resolve(paths)
        self.paths = [Path(name) for name in self._names]
        self.maps: list[CubMap] = []
        self.choices: dict[int, dict[str, CellChoice]] = {}  # made in the legend, by level
        self._warnings = []
        for name in self._names:
            cub, warnings = source.load(load_cub, name, meanings, self.maps, strict)
            self.maps.append(cub)
            self._warnings.append(warnings)

    def warnings(self, difficulty: str) -> Iterator[str]:
        for name, cub, warnings in zip(self._names, self.maps, self._warnings, strict=True):
            yield from warnings
            if has_enemies(cub, difficulty) and is_overcrowded(cub):
                cause = (
                    f"only the {limits.ENEMIES:,} enemies and barrels nearest the start are kept"
                )
                yield printable(f"{name}: {cause}")

    def reread(self, number: int, choices: Mapping[str, CellChoice]) -> CubMap:
        """The map as it would be with these choices. Raises FileError."""
        return load_cub(self.paths[number], self._meanings, self.maps, self._strict, choices)[0]

    def reload(self, number: int, keeps_textures: bool) -> None:
        """Raises FileError."""
        held = self.maps if keeps_textures else self.maps[:number] + self.maps[number + 1 :]
        arguments = self._meanings, held, self._strict, self.choices.get(number)
        self.maps[number], _ = self.source.reload(number, load_cub, self._names[number], *arguments)

    def with_map(self, number: int, cub: CubMap) -> "MapFiles":
        other = copy.copy(self)
        other.maps = [*self.maps[:number], cub, *self.maps[number + 1 :]]
        return other
