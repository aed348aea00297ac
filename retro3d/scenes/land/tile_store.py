"""Load tiles on a few threads, find their water, and keep the latest in memory."""

import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np

from retro3d.formats.tiles.terrarium import SIDE, TileKey, TileSource
from retro3d.geometry.geography import from_mercator
from retro3d.scenes.land.fields import LOWEST_DRY
from retro3d.scenes.land.water import (
    LAKE,
    NO_WATER,
    UNDECIDED,
    Heights,
    find_lakes,
    mapped_water,
    water_levels,
    with_bed,
)

#: A tile has (2, SIDE, SIDE) heights and water levels. None stands for one that the source lacks.
Tiles = dict[TileKey, Heights | None]

_THREADS = 4
_MAX_KEPT = 160  # tiles, of half a megabyte each
_MAX_QUEUED = 100
_RETRY_SECONDS = 3.0


class TileStore:
    """A TileStore is shared by every copy of a scene, so that no tile is loaded twice."""

    def __init__(self, source: TileSource) -> None:
        self.source = source
        #: This goes up whenever a tile arrives that `peek` had to do without.
        self.revision = 0
        self._changed = threading.Condition()  # It guards everything below.
        self._tiles: OrderedDict[TileKey, Heights | None] = OrderedDict()  # least recent first
        self._queue: list[TileKey] = []  # most urgent first
        self._loading: set[TileKey] = set()
        self._awaited: set[TileKey] = set()
        self._errors: dict[TileKey, tuple[Exception, float]] = {}  # with the time of each
        self._thread_count = 0

    def __deepcopy__(self, memo: Any) -> "TileStore":
        return self

    def __reduce__(self) -> tuple[type["TileStore"], tuple[TileSource]]:
        return TileStore, (self.source,)

    def request(self, keys: Iterable[TileKey]) -> Tiles:
        """Return those of the tiles that are in memory, and start to load the others in order."""
        with self._changed:
            now, found, wanted = time.monotonic(), {}, []
            for key in keys:
                if key in self._tiles:
                    self._tiles.move_to_end(key)
                    found[key] = self._tiles[key]
                elif key not in self._errors or now > self._errors[key][1] + _RETRY_SECONDS:
                    wanted.append(key)
            if wanted := [key for key in wanted if key not in self._loading]:
                # If the server is slow, requests for ground that is long behind drop out.
                self._queue = list(islice(dict.fromkeys(wanted + self._queue), _MAX_QUEUED))
                for _ in range(min(_THREADS - self._thread_count, len(wanted))):
                    self._thread_count += 1
                    threading.Thread(target=self._work, name="retro3d-tiles", daemon=True).start()
            return found

    def peek(self, keys: Collection[TileKey]) -> Tiles:
        """Do as `request` does, and raise `revision` when one of the absent tiles arrives."""
        with self._changed:
            found = self.request(keys)
            self._awaited.update(key for key in keys if key not in found)
            return found

    def wait_for(
        self,
        keys: Collection[TileKey],
        is_needed: bool = True,
        report: Callable[[float], None] = lambda _: None,
    ) -> Tiles:
        """Return tiles once they are loaded or have failed.

        A failure is raised if the tiles are needed. So is that of the first tile, if no other has
        come by then, since trying them all on a silent server would take minutes.
        """
        start = time.monotonic()
        found: Tiles = {}
        with self._changed:
            if is_needed:
                self.source.mark_needed(keys)
                self._errors = {key: e for key, e in self._errors.items() if key not in keys}
            left = list(keys)
            while True:
                found |= self.request(left)
                left = [key for key in left if key not in found]
                failed = [key for key in left if self._has_failed(key, start)]
                if failed and (is_needed or (not found and failed[0] == next(iter(keys)))):
                    raise self._errors[failed[0]][0]
                left = [key for key in left if key not in failed]
                if not left:
                    return found
                report(1 - len(left) / len(keys))
                self._changed.wait(0.1)

    def _has_failed(self, key: TileKey, start: float) -> bool:
        return key in self._errors and self._errors[key][1] > start - _RETRY_SECONDS

    def error_in(self, keys: Iterable[TileKey]) -> Exception | None:
        """Return why one of these tiles last failed to load, if one did."""
        with self._changed:
            return next((self._errors[key][0] for key in keys if key in self._errors), None)

    def _work(self) -> None:
        """Load tiles until the queue is empty. The thread then ends, so none outlives its use."""
        while key := self._take():
            with suppress(Exception):  # It is kept for whoever waits for the tile.
                self._load_once(key)

    def _take(self) -> TileKey | None:
        with self._changed:
            if not self._queue:
                self._thread_count -= 1
                return None
            return self._queue.pop(0)

    def _load_once(self, key: TileKey) -> Heights | None:
        """Return a tile, and load it first unless another thread has done so, or is doing so."""
        with self._changed:
            self._changed.wait_for(lambda: key not in self._loading)
            if key in self._tiles:
                return self._tiles[key]
            self._loading.add(key)
        try:
            tile = self._load(key)
            with self._changed:
                self._keep(key, tile)
            return tile
        except Exception as error:
            with self._changed:
                self._errors[key] = error, time.monotonic()
            raise
        finally:
            with self._changed:
                self._loading.remove(key)
                self._changed.notify_all()

    def _keep(self, key: TileKey, tile: Heights | None) -> None:
        self._tiles[key] = tile
        self._errors.pop(key, None)
        self.revision += key in self._awaited
        self._awaited.discard(key)
        if len(self._tiles) > _MAX_KEPT:
            self._tiles.popitem(last=False)

    def _load(self, key: TileKey) -> Heights | None:
        tile = self.source.load(key)
        if tile is None:
            return None
        pixels = (np.arange(SIDE)[None] + 0.5) / SIDE
        us, vs = (key.x + pixels) / 2**key.zoom, (key.y + pixels.T) / 2**key.zoom
        mapped = mapped_water(*from_mercator(us, vs))
        verdicts = find_lakes(tile.heights)
        is_lake = verdicts == LAKE
        is_undecided = (verdicts == UNDECIDED) & (tile.heights > mapped)
        if is_undecided.any() and self._is_in_lake(key):
            is_lake |= is_undecided
        levels = water_levels(tile.heights, mapped, is_lake)
        beds = with_bed(tile.heights, levels)
        # A wild pixel must not make dry land lower than any can be.
        return np.array([np.where(levels == NO_WATER, beds.clip(min=LOWEST_DRY), beds), levels])

    def _is_in_lake(self, key: TileKey) -> bool:
        """Return whether a level tile is water. A coarser one shows whether it has a shore."""
        if not key.zoom:
            return False
        self.source.mark_needed([key.parent])
        if (parent := self._load_once(key.parent)) is None:
            return False
        row, column = (SIDE // 4 + index % 2 * SIDE // 2 for index in (key.y, key.x))
        height, water_level = parent[:, row, column]
        return bool(height < water_level)
