"""Read a TIFF's tags and samples exactly as they are stored.

Pillow has the decompressors, but it narrows or refuses many of the sample types that heights use.
It is therefore given the blocks (strips or tiles) as an 8-bit image, and NumPy does the rest.
"""

import io
import math
import struct
import warnings
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from retro3d.formats.elevation.model import check_shape

SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_FIELD_TYPES = {1: "u1", 2: "u1", 3: "u2", 4: "u4", 8: "i2", 9: "i4", 11: "f4", 12: "f8", 16: "u8"}
_SAMPLE_KINDS = {1: "u", 2: "i", 3: "f"}
_UNCOMPRESSED = 1
_COMPRESSIONS = {5: "LZW", 8: "Deflate", 32946: "Deflate", 32773: "PackBits", 34925: "LZMA"}
_COMPRESSIONS |= {50000: "Zstandard", _UNCOMPRESSED: "none"}
_HORIZONTAL_PREDICTOR, _FLOAT_PREDICTOR = 2, 3
_BATCH_BYTES, _MAX_BYTES = 2**24, 5 * 2**27
_MAX_PAGES, _MAX_BLOCKS = 32, 2**18


class Tag(IntEnum):
    SUBFILE, WIDTH, HEIGHT, BITS, COMPRESSION, PHOTOMETRIC = 254, 256, 257, 258, 259, 262
    STRIP_OFFSETS, BANDS, STRIP_ROWS, STRIP_BYTES, PLANAR = 273, 277, 278, 279, 284
    PREDICTOR, TILE_WIDTH, TILE_HEIGHT, TILE_OFFSETS, TILE_BYTES = 317, 322, 323, 324, 325
    EXTRA_BANDS, SAMPLE_FORMAT = 338, 339
    PIXEL_SCALE, TIE_POINTS, TRANSFORM = 33550, 33922, 34264
    GEO_KEYS, GEO_NUMBERS, GEO_TEXT, METADATA, NODATA = 34735, 34736, 34737, 42112, 42113


class Page:
    """A Page is one image in a TIFF file, described by an image file directory (IFD)."""

    def __init__(self, data: bytes, order: str, tags: dict[int, NDArray[Any]]) -> None:
        self._data, self._order, self.tags = data, order, tags

    def integer(self, tag: Tag, default: int = 0) -> int:
        return int(self.tags[tag][0]) if tag in self.tags else default

    def numbers(self, tag: Tag) -> list[Any]:
        return self.tags[tag].tolist() if tag in self.tags else []

    def text(self, tag: Tag) -> str:
        return self.tags[tag].tobytes().decode("latin-1").strip("\0 ") if tag in self.tags else ""

    @property
    def shape(self) -> tuple[int, int]:
        return self.integer(Tag.HEIGHT), self.integer(Tag.WIDTH)

    @property
    def sample_type(self) -> np.dtype[Any]:
        bits = self.integer(Tag.BITS, 1)
        kind = _SAMPLE_KINDS.get(self.integer(Tag.SAMPLE_FORMAT, 1))
        if kind is None or bits not in ((16, 32, 64) if kind == "f" else (1, 8, 16, 32, 64)):
            raise ValueError(f"its {bits}-bit samples are of a kind that can't be read")
        return np.dtype(f"{self._order}{kind}{max(bits // 8, 1)}")

    def read(self) -> tuple[NDArray[Any], NDArray[np.bool_] | None]:
        """Return (rows, columns, bands) samples, and a mask of any blocks that the file omits."""
        (rows, columns), bands = self.shape, self.integer(Tag.BANDS, 1)
        check_shape(rows, columns)
        is_tiled = Tag.TILE_OFFSETS in self.tags
        width = self.integer(Tag.TILE_WIDTH) if is_tiled else columns
        height = self.integer(Tag.TILE_HEIGHT) if is_tiled else self.integer(Tag.STRIP_ROWS, rows)
        height = height if is_tiled else min(height, rows)
        if min(width, height, bands) < 1:
            raise ValueError("it is damaged: its strips or tiles have no size")
        planes = bands if self.integer(Tag.PLANAR) == 2 else 1
        # Each plane is a grid of ny by nx blocks. A planar file has one plane for each band.
        ny, nx = math.ceil(rows / height), math.ceil(columns / width)
        channels = bands // planes
        count = planes * ny * nx
        size = count * height * width * channels * self.sample_type.itemsize
        if size > _MAX_BYTES or count > _MAX_BLOCKS:
            limit = f"{_MAX_BYTES >> 20} MB or {_MAX_BLOCKS} tiles"
            raise ValueError(f"it is past the limit of {limit}")
        blocks = self._blocks(is_tiled, count)
        heights = [height if is_tiled else min(height, rows - n * height) for n in range(ny)]
        samples = self._decode(blocks, np.repeat(heights * planes, nx), height, width, channels)
        # Assemble the blocks into one image.
        tiles = samples.reshape(planes, ny, nx, height, width, channels)
        image = tiles.transpose(1, 3, 2, 4, 0, 5).reshape(ny * height, nx * width, bands)
        if all(blocks):
            return image[:rows, :columns], None
        gaps = np.array([not block for block in blocks[: ny * nx]]).reshape(ny, nx)
        return image[:rows, :columns], gaps.repeat(height, 0).repeat(width, 1)[:rows, :columns]

    def _blocks(self, is_tiled: bool, count: int) -> list[memoryview]:
        """Return the stored bytes of each strip or tile."""
        starts = self.numbers(Tag.TILE_OFFSETS if is_tiled else Tag.STRIP_OFFSETS)
        sizes = self.numbers(Tag.TILE_BYTES if is_tiled else Tag.STRIP_BYTES)
        if not count == len(starts) == len(sizes) or sum(sizes) > _MAX_BYTES:
            raise ValueError("it is damaged: its strips or tiles do not cover it")
        spans = [(start, start + size) for start, size in zip(starts, sizes, strict=True)]
        if any(end > len(self._data) for _, end in spans):
            raise ValueError("it is cut off")
        return [memoryview(self._data)[start:end] for start, end in spans]

    def _decode(
        self, blocks: list[memoryview], rows: NDArray[Any], height: int, width: int, channels: int
    ) -> NDArray[Any]:
        """Decode to (blocks, height, width, channels). The last strip may have fewer `rows`."""
        kind, compression = self.sample_type, self.integer(Tag.COMPRESSION, _UNCOMPRESSED)
        if compression not in _COMPRESSIONS:
            known = ", ".join(dict.fromkeys(_COMPRESSIONS.values()))
            name = "LERC" if compression == 34887 else f"number {compression}"
            raise ValueError(f"its compression ({name}) is not one of {known}; convert it")
        is_mask = self.integer(Tag.BITS, 1) == 1
        row_bytes = (width * channels + 7) // 8 if is_mask else width * channels * kind.itemsize
        stored = np.zeros((len(blocks), height, row_bytes), np.uint8)
        present = np.array(list(map(bool, blocks)))
        batch = _BATCH_BYTES // stored[0].size + 1  # Batches keep the memory use low.
        for count in np.unique(rows).tolist():
            same_height = np.flatnonzero(present & (rows == count))
            for first in range(0, len(same_height), batch):
                chosen = same_height[first : first + batch]
                parts = [blocks[n] for n in chosen]
                stored[chosen, :count] = _decompress(parts, count, row_bytes, compression)
        shape = len(blocks), height, width, channels
        if is_mask:
            return np.unpackbits(stored, axis=2, count=width * channels).reshape(shape)
        # Only these compressions have a predictor; libtiff ignores the tag on the others.
        predictor = 1 if compression in (_UNCOMPRESSED, 32773) else self.integer(Tag.PREDICTOR, 1)
        return _undo_predictor(stored, predictor, kind, channels).reshape(shape)


def _undo_predictor(
    stored: NDArray[np.uint8], predictor: int, kind: np.dtype[Any], channels: int
) -> NDArray[Any]:
    """Undo the predictor, which stores each pixel as its difference from the one to its left."""
    rows = stored.reshape(-1, stored.shape[-1])
    if predictor == _HORIZONTAL_PREDICTOR:
        steps = rows.view(f"{kind.byteorder}u{kind.itemsize}").reshape(len(rows), -1, channels)
        return steps.cumsum(axis=1, dtype=f"u{kind.itemsize}").view(kind.newbyteorder("="))
    if predictor == _FLOAT_PREDICTOR:  # It stores byte differences, high bytes first.
        sums = rows.reshape(len(rows), -1, channels).cumsum(axis=1, dtype=np.uint8)
        by_sample = sums.reshape(len(rows), kind.itemsize, -1).transpose(0, 2, 1)
        return np.ascontiguousarray(by_sample).view(kind.newbyteorder(">"))
    if predictor != 1:
        raise ValueError(f"its predictor, number {predictor}, is not known")
    return rows.view(kind)


def _decompress(
    blocks: list[memoryview], rows: int, row_bytes: int, compression: int
) -> NDArray[np.uint8]:
    from PIL.TiffImagePlugin import TiffImageFile

    shape = len(blocks), rows, row_bytes
    try:
        if compression == _UNCOMPRESSED:
            data = b"".join(block[: rows * row_bytes] for block in blocks)
            return np.frombuffer(data, np.uint8).reshape(shape)
        with warnings.catch_warnings(action="ignore"):  # Our own size limit has been checked.
            image = TiffImageFile(io.BytesIO(_as_gray_tiff(blocks, rows, row_bytes, compression)))
            return np.asarray(image).reshape(shape)
    except Exception:  # Pillow raises many types of error on damaged data.
        raise ValueError("its pixels are damaged or cut off") from None


def _as_gray_tiff(blocks: list[memoryview], rows: int, row_bytes: int, compression: int) -> bytes:
    """Wrap the blocks as the strips of an 8-bit gray TIFF, with one pixel for each byte."""
    count, sizes = len(blocks), np.array(list(map(len, blocks)), "<u4")
    starts = (8 + 8 * count + sizes.cumsum() - sizes).astype("<u4")
    fields = [  # Each has a tag, a count, and either one value or the offset of the values.
        (Tag.WIDTH, 1, row_bytes),
        (Tag.HEIGHT, 1, rows * count),
        (Tag.BITS, 1, 8),
        (Tag.COMPRESSION, 1, compression),
        (Tag.PHOTOMETRIC, 1, 1),
        (Tag.STRIP_OFFSETS, count, 8 if count > 1 else starts[0]),
        (Tag.STRIP_ROWS, 1, rows),
        (Tag.STRIP_BYTES, count, 8 + 4 * count if count > 1 else sizes[0]),
    ]
    header = b"II*\0" + struct.pack("<I", starts[-1] + sizes[-1])
    entries = [struct.pack("<HHII", tag, 4, length, value) for tag, length, value in fields]
    directory = struct.pack("<H", len(fields)) + b"".join(entries) + bytes(4)
    return b"".join([header, starts.tobytes(), sizes.tobytes(), *blocks, directory])


def read_pages(data: bytes) -> list[Page]:
    """Parse the directories of a TIFF or BigTIFF, in either byte order."""
    order = "<" if data[:2] == b"II" else ">"
    is_big = b"+" in data[2:4]
    pointer = struct.Struct(order + ("Q" if is_big else "I"))
    counter = struct.Struct(order + ("Q" if is_big else "H"))
    entry = struct.Struct(order + ("HHQQ" if is_big else "HHII"))
    pages: list[Page] = []
    try:
        (position,) = pointer.unpack_from(data, pointer.size)
        while not pages or (position and len(pages) < _MAX_PAGES):
            tags, count = {}, min(counter.unpack_from(data, position)[0], 2**12)
            position += counter.size
            for _ in range(count):
                tag, kind, length, start = entry.unpack_from(data, position)
                position += entry.size
                if kind in _FIELD_TYPES and length:
                    field = np.dtype(order + _FIELD_TYPES[kind])
                    is_inline = length * field.itemsize <= pointer.size
                    start = position - pointer.size if is_inline else start
                    tags[tag] = np.frombuffer(data, field, length, start)
            pages.append(Page(data, order, tags))
            (position,) = pointer.unpack_from(data, position)
    except (struct.error, ValueError, OverflowError):
        if not pages:
            raise ValueError("it is a TIFF that is damaged or cut off") from None
    return pages
