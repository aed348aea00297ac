"""Elevation files, most of them built byte by byte from the formats' specifications."""

import struct
import zlib
from pathlib import Path

import numpy as np
import rasterio

DEGREES = {33550: [1 / 1200, 1 / 1200, 0.0], 33922: [0.0, 0.0, 0.0, 8.0, 60.0, 0.0]}
DECIMETERS = '<GDALMetadata><Item name="SCALE" sample="0" role="scale">0.1</Item></GDALMetadata>'


def hills(rows=37, columns=45):
    """Whole meters, with no symmetry."""
    z, x = np.indices((rows, columns))
    return np.round(900 + 300 * np.sin(x / 7) * np.cos(z / 5) + 9 * x + 4 * z)


def geo_keys(**keys):
    numbers = {"model": 1024, "projection": 3072, "unit": 3076, "vertical_unit": 4099}
    words = [word for name, value in keys.items() for word in (numbers[name], 0, 1, value)]
    return {34735: [1, 1, 0, len(keys), *words]}


def _predicted(block, predictor):
    if predictor == 2:
        whole = block.view(block.dtype.str[0] + f"u{block.itemsize}")
        return np.diff(whole, prepend=whole.dtype.type(0)).astype(whole.dtype)
    if predictor == 3:
        big = block.astype(block.dtype.newbyteorder(">")).view("u1").reshape(*block.shape, -1)
        return np.diff(big.transpose(0, 2, 1).reshape(len(block), -1), prepend=np.uint8(0))
    return block


def write_tiff(samples, tags=None, predictor=0, tile=None, is_big=False, name="a.tif"):
    """In the samples' byte order. With a predictor, 1 being none, it is deflated."""
    order, (rows, columns) = ">" if samples.dtype.str[0] == ">" else "<", samples.shape
    if tile:
        padded = np.pad(samples, [(0, -side % tile) for side in samples.shape])
        corners = [(z, x) for z in range(0, rows, tile) for x in range(0, columns, tile)]
        blocks = [padded[z : z + tile, x : x + tile].copy() for z, x in corners]
    else:
        blocks = [samples[z : z + 8].copy() for z in range(0, rows, 8)]
    blocks = [_predicted(block, predictor).tobytes() for block in blocks]
    blocks = list(map(zlib.compress, blocks)) if predictor else blocks
    sizes = list(map(len, blocks))
    starts = (16 + np.cumsum([0, *sizes[:-1]])).tolist()
    layout = {322: [tile], 323: [tile], 324: starts, 325: sizes}
    fields = layout if tile else {273: starts, 278: [8], 279: sizes}
    fields |= {256: [columns], 257: [rows], 258: [8 * samples.itemsize], 262: [1]}
    fields |= {259: [8 if predictor else 1], 317: [predictor or 1]}
    fields |= {339: ["uif".index(samples.dtype.kind) + 1], **(tags or {})}
    body, entries, word = b"".join(blocks), b"", "Q" if is_big else "I"
    for tag, values in sorted(fields.items()):
        if isinstance(values, str):
            kind, count, data = 2, len(values) + 1, values.encode() + b"\0"
        else:
            kind, code = (12, "d") if isinstance(values[0], float) else (4, "I")
            count, data = len(values), struct.pack(f"{order}{len(values)}{code}", *values)
        if len(data) > struct.calcsize(word):
            body, data = body + data, struct.pack(order + word, 16 + len(body))
        entries += struct.pack(f"{order}HH{word}{struct.calcsize(word)}s", tag, kind, count, data)
    start = ("HHHQ", 43, 8, 0) if is_big else ("HI8x", 42)
    header = struct.pack(order + start[0], *start[1:], 16 + len(body))
    directory = struct.pack(order + "HQ"[is_big], len(fields)) + entries + bytes(8)
    Path(name).write_bytes((b"MM" if order == ">" else b"II") + header + body + directory)
    return name


def write_deep_png(samples, color_type, name="a.png"):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + zlib.crc32(kind + data).to_bytes(4)

    channels = [samples] * (3 if color_type & 2 else 1) + [samples * 0 + 65535] * (color_type > 3)
    rows = b"".join(b"\0" + row.astype(">u2").tobytes() for row in np.stack(channels, -1))
    header = struct.pack(">IIBBBBB", *samples.shape[::-1], 16, color_type, 0, 0, 0)
    parts = (b"IHDR", header), (b"IDAT", zlib.compress(rows)), (b"IEND", b"")
    Path(name).write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(chunk(*part) for part in parts))
    return name


def ascii_grid(heights, place="xllcorner 600000\nyllcorner 5000000\ncellsize 25\n"):
    rows = "\n".join(" ".join(f"{height:g}" for height in row) for row in heights)
    return f"ncols {heights.shape[1]}\nnrows {len(heights)}\n{place}{rows}\n"


def color_coded(heights, code):
    number = (heights + 10_000) * 10 if code == "terrain-rgb" else (heights + 32_768) * 256
    return (number.round().astype(int)[..., None] >> [16, 8, 0] & 255).astype(np.uint8)


def write_geotiff(name, bands, crs, transform, **options):
    """Write one band or several with GDAL."""
    bands = bands.reshape(-1, *bands.shape[-2:])
    count, rows, columns = bands.shape
    layout = "GTiff", columns, rows, count, crs, transform, bands.dtype
    with rasterio.open(name, "w", *layout, **options) as file:
        file.write(bands)
    return name
