"""A tile server on loopback for a made-up planet, with delays and faults."""

import io
import threading
from contextlib import contextmanager, suppress
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
from PIL import Image


def planet(latitude, longitude):
    """Return smooth hills, from 400 to 1,600 m high, that join up at the date line."""
    return 1000 + 600 * np.sin(np.radians(latitude) * 1500) * np.cos(np.radians(longitude) * 1200)


def pixel_coordinates(zoom, x, y, side=256):
    pixels = (np.arange(side) + 0.5) / side
    latitudes = np.degrees(np.arctan(np.sinh(np.pi * (1 - 2 * (y + pixels) / 2**zoom))))
    return latitudes[:, None], ((x + pixels) / 2**zoom * 360 - 180)[None]


def terrarium_png(heights):
    code = np.rint((np.asarray(heights) + 32768) * 256).astype(np.int64)
    pixels = np.stack([code >> 16, code >> 8, code], axis=-1).astype(np.uint8)
    encoded = io.BytesIO()
    Image.fromarray(pixels).save(encoded, "PNG", compress_level=1)
    return encoded.getvalue()


@cache
def tile_png(heights, zoom, x, y):
    return terrarium_png(heights(*pixel_coordinates(zoom, x, y)) + np.zeros((256, 256)))


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        key = tuple(map(int, self.path.partition(".")[0].split("/")[-3:]))
        self.server.asked.append(key)
        self.server.is_open.wait()
        png = tile_png(self.server.heights, *key)
        reply = self.server.fault(key, png)
        with suppress(OSError):
            if callable(reply):
                self.close_connection = True
                return reply(self)
            status, body = (reply, b"") if isinstance(reply, int) else (200, reply or png)
            self.send_response(status)
            self.send_header("Content-Length", len(body))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def serving(heights=planet):
    """Yield a server. It holds its replies while `is_open` is clear, and lists what it was `asked`.

    `fault(key, png)` may return a status, other bytes, or a function that writes the reply.
    """
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler, bind_and_activate=True) as server:
        server.block_on_close = False
        server.heights, server.asked, server.fault = heights, [], lambda key, png: None
        server.template = f"http://127.0.0.1:{server.server_port}/{{z}}/{{x}}/{{y}}.png"
        server.is_open = threading.Event()
        server.is_open.set()
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.is_open.set()
            server.shutdown()
