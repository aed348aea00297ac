"""The maps of a maze's levels: opening their files, and reading them again."""

import copy
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from retro3d import limits
from retro3d.errors import printable
from retro3d.formats.cub.model import CellChoice, CubMap
from retro3d.replay.contents import MapReader
from retro3d.replay.files import FilePath, Files
from retro3d.scenes.maze.fight.fight import has_enemies, is_overcrowded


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
        self._names = source.choose(paths)
        self.paths = [Path(name) for name in self._names]
        self.maps: list[CubMap] = []
        self.choices: dict[int, dict[str, CellChoice]] = {}  # made in the legend, by level
        self._warnings = []
        for name in self._names:
            cub, warnings = source.open(MapReader(meanings, self.maps, strict), name)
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
        reader = MapReader(self._meanings, self.maps, self._strict, choices)
        return reader.read(self.paths[number])[0]

    def reload(self, number: int, keeps_textures: bool) -> None:
        """Raises FileError."""
        held = self.maps if keeps_textures else self.maps[:number] + self.maps[number + 1 :]
        reader = MapReader(self._meanings, held, self._strict, self.choices.get(number))
        self.maps[number], _ = self.source.reload(reader, number)

    def with_map(self, number: int, cub: CubMap) -> "MapFiles":
        other = copy.copy(self)
        other.maps = [*self.maps[:number], cub, *self.maps[number + 1 :]]
        return other
