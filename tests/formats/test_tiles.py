import io
import os
import time

import numpy as np
import pytest
from PIL import Image

from retro3d import limits
from retro3d.errors import FileError
from retro3d.formats.tiles import server as downloading
from retro3d.formats.tiles.terrarium import TileKey, decode_tile, open_tiles
from tests.tile_server import pixel_coordinates, planet, serving, terrarium_png

KEY = TileKey(12, 2135, 1457)
HEIGHTS = planet(*pixel_coordinates(*KEY))
PNG = terrarium_png(HEIGHTS)


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(downloading, "_RETRY_DELAYS", (0, 0, 0))
    with serving() as running:
        yield running


def png_of(pixels):
    encoded = io.BytesIO()
    Image.fromarray(np.asarray(pixels, np.uint8)).save(encoded, "PNG")
    return encoded.getvalue()


def test_the_formats_own_example():
    assert (
        decode_tile(png_of(np.full((256, 256, 3), (137, 219, 68)))).heights == 2523.265625
    ).all()


def test_a_large_tile_is_halved_and_a_wild_pixel_is_filled():
    heights = planet(*pixel_coordinates(*KEY, side=512))
    heights[100, 100], heights[200, 7] = -32768, 32767
    assert np.abs(decode_tile(terrarium_png(heights)).heights - HEIGHTS).max() < 0.5


def cut_off(handler):
    handler.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n" % len(PNG) + PNG[:999])


def endless(handler):
    handler.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
    while True:
        handler.wfile.write(bytes(2**16))


def dripping(handler):
    handler.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
    for byte in PNG:
        handler.wfile.write(bytes([byte]))
        time.sleep(0.01)


FAULTS = {
    "error 500": 500,
    "error 429": 429,
    "cut off": cut_off,
    "can't be reached": lambda handler: None,
    "larger than the limit": endless,
    "no PNG": b"<html>Please log in</html>",
    "damaged one": PNG[:5000] + bytes([PNG[5000] ^ 1]) + PNG[5001:],
    "or a damaged": PNG[:-2000],
    "100x256 pixels": terrarium_png(HEIGHTS[:, :100]),
    "not heights": png_of(np.full((256, 256, 3), (1, 170, 20))),  # Terrain-RGB
    "colors are not": png_of(np.zeros((256, 256, 3))),
    "Terrarium encoding": png_of(np.full((256, 256), 130)),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_bad_reply_is_retried_then_named_and_never_cached(server, cause):
    server.fault = lambda key, png: FAULTS[cause]
    with pytest.raises(FileError, match=f"127.0.0.1.*12/2135/1457.*{cause}"):
        open_tiles(server.template).load(KEY)
    assert len(server.asked) == 4
    server.fault = lambda key, png: FAULTS[cause] if len(server.asked) < 7 else None
    assert np.abs(open_tiles(server.template).load(KEY).heights - HEIGHTS).max() < 0.01


def test_silent_and_dripping_servers_run_out_of_time(server, monkeypatch):
    monkeypatch.setattr(downloading, "_RETRY_DELAYS", ())
    monkeypatch.setattr(downloading, "_REPLY_SECONDS", 0.05)
    server.fault = lambda key, png: dripping
    with pytest.raises(FileError, match="too slow"):
        open_tiles(server.template).load(KEY)
    monkeypatch.setattr(downloading, "_SILENT_SECONDS", 0.05)
    server.is_open.clear()
    with pytest.raises(FileError, match="too slow"):
        open_tiles(server.template).load(KEY)


@pytest.mark.parametrize("status", [403, 404])
def test_a_missing_tile_is_remembered_only_while_the_server_is_away(server, status):
    for fault, is_missing in (status, True), (500, True), (None, False), (500, False):
        server.fault = lambda key, png, fault=fault: fault
        assert (open_tiles(server.template).load(KEY) is None) == is_missing


def test_the_cache_is_per_server_and_mends_a_damaged_file(server, tmp_path):
    for _ in range(2):
        open_tiles(server.template).load(KEY)
    assert len(server.asked) == 1
    (cached,) = (tmp_path / "cache/tiles").iterdir()
    cached.write_bytes(PNG[:999])
    assert open_tiles(server.template).load(KEY).png == cached.read_bytes() == PNG
    open_tiles(server.template + "?other").load(KEY)
    assert len(server.asked) == 3


def test_the_cache_drops_the_least_recently_used(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "TILE_CACHE_BYTES", 35_000)
    monkeypatch.setattr(downloading, "_WRITES_PER_TRIM", 1)
    cache = downloading.TileCache("x")
    for x in range(3):
        cache.write(TileKey(5, x, 0), bytes(10_000))
        os.utime(cache._path(TileKey(5, x, 0)), (x, x))
    cache.read(TileKey(5, 0, 0))
    cache.write(TileKey(5, 3, 0), bytes(10_000))
    assert [x for x in range(4) if cache.read(TileKey(5, x, 0))] == [0, 2, 3]


def test_a_cache_that_cannot_be_written_costs_nothing_else(server, tmp_path):
    (tmp_path / "cache").write_text("in the way")
    assert open_tiles(server.template).load(KEY).png == PNG


def test_no_message_shows_a_secret(server):
    server.fault = lambda key, png: 500
    template = server.template.replace("//", "//me:secret@") + "?key=secret"
    with pytest.raises(FileError) as raised:
        open_tiles(template).load(KEY)
    assert "secret" not in str(raised.value)


def test_a_folder_and_the_environment(tmp_path, monkeypatch):
    monkeypatch.setenv("RETRO3D_TILES", "{z}-{x}-{y}.png")
    (tmp_path / "12-2135-1457.png").write_bytes(PNG)
    (tmp_path / "0-0-0.png").write_bytes(PNG[:99])
    assert open_tiles(None).load(KEY).png == PNG
    assert open_tiles(None).load(KEY.parent) is None
    assert open_tiles("other/{z}/{x}/{y}").load(KEY) is None
    with pytest.raises(FileError, match=r"0-0-0.png: is not a usable tile"):
        open_tiles(None).load(TileKey(0, 0, 0))


@pytest.mark.parametrize("template", ["tiles", "http://127.0.0.1/{z}/{x}", "ftp://a/{z}/{x}/{y}"])
def test_a_bad_template_is_refused(template):
    with pytest.raises(ValueError, match="tiles must"):
        open_tiles(template)
