"""Keep the tiles that a run loads in its recording, and serve them from there in a replay."""

import base64
from collections.abc import Iterable

from retro3d.formats.source import UnreadableError
from retro3d.formats.tiles.terrarium import Tile, TileKey, TileSource, decode_tile
from retro3d.replay.model import Recording


class RecordedTiles(TileSource):
    """This loads tiles through `inner`, and adds each to a recording."""

    def __init__(self, inner: TileSource, recording: Recording) -> None:
        self._inner, self._recording, self.name = inner, recording, inner.name

    def load(self, key: TileKey) -> Tile | None:
        tile = self._inner.load(key)
        self._recording.tiles[str(key)] = base64.b64encode(tile.png if tile else b"").decode()
        return tile

    def mark_needed(self, keys: Iterable[TileKey]) -> None:
        self._recording.needed_tiles.update(map(str, keys))


class ReplayedTiles(TileSource):
    """This serves a recording's tiles. Only the user can name a `fallback` for any others."""

    def __init__(self, recording: Recording, fallback: TileSource | None) -> None:
        self._tiles, self._fallback, self.name = recording.tiles, fallback, recording.path

    def load(self, key: TileKey) -> Tile | None:
        stored = self._tiles.get(str(key))
        if stored is None and self._fallback:
            return self._fallback.load(key)
        if stored is None:
            cause = f"does not hold the ground here (tile {key}); say where tiles are with --tiles"
            raise UnreadableError(self.name, cause)
        try:
            return decode_tile(base64.b64decode(stored)) if stored else None
        except ValueError as error:
            raise UnreadableError(self.name, f"is damaged: tile {key}: {error}") from None
