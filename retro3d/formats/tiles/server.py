"""Download tiles, and keep them in the user's cache folder so that a place flies again offline."""

import hashlib
import os
import threading
import time
from contextlib import suppress
from http import HTTPStatus
from pathlib import Path
from urllib.parse import urlsplit

import platformdirs
import requests
import urllib3

from retro3d import limits
from retro3d.errors import FileError, printable
from retro3d.formats.source import read_bytes
from retro3d.formats.tiles.terrarium import Tile, TileKey, TileSource, decode_tile

_CONNECT_SECONDS, _SILENT_SECONDS, _REPLY_SECONDS = 5.0, 8.0, 30.0
_RETRY_DELAYS = 0.3, 1.0, 2.0  # seconds
_MAX_RETRY_AFTER = 10.0
# Amazon S3 answers 403 for a file that does not exist.
_MISSING = HTTPStatus.NOT_FOUND, HTTPStatus.FORBIDDEN, HTTPStatus.NO_CONTENT
_WRITES_PER_TRIM = 100


class _ReplyError(Exception):
    """A request has failed. The server may have asked for a `delay` before the next."""

    def __init__(self, cause: str, delay: float = 0.0) -> None:
        super().__init__(cause)
        self.delay = min(delay, _MAX_RETRY_AFTER)


class TileServer(TileSource):
    def __init__(self, template: str) -> None:
        # Messages name only the host, since the rest of a URL may hold a secret key.
        self.name = printable(urlsplit(template).netloc.rpartition("@")[2])
        self._template = template
        self._session = requests.Session()
        self._session.max_redirects = 3
        self._session.headers["User-Agent"] = "retro3d"
        self._cache = TileCache(template)
        self._is_failing = False

    def load(self, key: TileKey) -> Tile | None:
        cached = self._cache.read(key)
        if cached:
            with suppress(ValueError):  # A damaged copy is downloaded again.
                return decode_tile(cached)
        try:
            tile = self._download_with_retries(key)
        except _ReplyError as error:
            if cached == b"":  # The server had no such tile when it last answered.
                return None
            raise FileError(f"{self.name}: tile {key} can't be loaded: {error}") from None
        self._cache.write(key, tile.png if tile else b"")
        return tile

    def _download_with_retries(self, key: TileKey) -> Tile | None:
        """Try a few times. Once a tile has failed for good, others get one try until one works."""
        delays = [] if self._is_failing else list(_RETRY_DELAYS)
        while True:
            try:
                tile = self._download(key)
            except _ReplyError as error:
                if not delays:
                    self._is_failing = True
                    raise
                time.sleep(max(delays.pop(0), error.delay))
            else:
                self._is_failing = False
                return tile

    def _download(self, key: TileKey) -> Tile | None:
        url, timeout = key.fill_in(self._template), (_CONNECT_SECONDS, _SILENT_SECONDS)
        try:
            with self._session.get(url, timeout=timeout, stream=True) as reply:
                if reply.status_code in _MISSING:
                    return None
                if reply.status_code != HTTPStatus.OK:
                    wait = reply.headers.get("Retry-After", "")
                    delay = float(wait) if wait.isdecimal() else 0.0
                    raise _ReplyError(f"the server answers with error {reply.status_code}", delay)
                return decode_tile(_read_body(reply))
        except (requests.Timeout, urllib3.exceptions.TimeoutError):
            raise _ReplyError("the server is too slow") from None
        except requests.exceptions.SSLError:
            raise _ReplyError("the server's certificate can't be trusted") from None
        except requests.RequestException:
            raise _ReplyError("the server can't be reached") from None
        except urllib3.exceptions.HTTPError:
            raise _ReplyError("the reply is cut off or damaged") from None
        except ValueError as error:
            raise _ReplyError(str(error)) from None


def _read_body(reply: requests.Response) -> bytes:
    """Read a reply within the limits of size and time, however slowly it drips."""
    body, deadline = bytearray(), time.monotonic() + _REPLY_SECONDS
    while part := reply.raw.read1(2**16, decode_content=True):
        body += part
        if len(body) > limits.TILE_BYTES:
            raise ValueError(f"it is larger than the limit of {limits.TILE_BYTES // 2**20} MB")
        if time.monotonic() > deadline:
            raise requests.Timeout
    return bytes(body)


class TileCache:
    """A TileCache keeps one server's tiles on disk. An empty file marks a tile that it lacks.

    All servers share one folder and one limit. A folder that can't be written only costs downloads.
    """

    def __init__(self, template: str) -> None:
        self._folder = platformdirs.user_cache_path("retro3d", False) / "tiles"
        self._prefix = hashlib.sha256(template.encode(errors="replace")).hexdigest()[:16]
        self._writes = 0

    def _path(self, key: TileKey) -> Path:
        return self._folder / f"{self._prefix}-{key.zoom}-{key.x}-{key.y}.png"

    def read(self, key: TileKey) -> bytes | None:
        png = None
        with suppress(OSError, FileError):
            png = read_bytes(self._path(key), limits.TILE_BYTES)
            os.utime(self._path(key))  # This marks it as recently used.
        return png

    def write(self, key: TileKey, png: bytes) -> None:
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
            # A reader that finds half a file downloads it again, but it would trust an empty one.
            part = self._path(key).with_suffix(f".{os.getpid()}-{threading.get_ident()}")
            part.write_bytes(png)
            part.replace(self._path(key))
            if self._writes % _WRITES_PER_TRIM == 0:
                self._trim()
        self._writes += 1

    def _trim(self) -> None:
        """Delete the least recently used tiles, and leave room for those until the next trim."""
        files = [(entry.stat(), entry.path) for entry in os.scandir(self._folder)]
        room = 0.9 * limits.TILE_CACHE_BYTES
        for status, path in sorted(files, key=lambda file: -file[0].st_mtime):
            room -= max(status.st_size, 4096)
            if room < 0:
                Path(path).unlink(missing_ok=True)
