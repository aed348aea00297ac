"""Elevation as a recording holds it: the heights as they were read, with their voids unfilled."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from retro3d import limits
from retro3d.errors import check_range, shorten
from retro3d.formats.elevation.model import CELL_RANGE, GRAYS, Elevation, Spacing
from retro3d.formats.elevation.reader import ENCODINGS, read_elevation
from retro3d.replay.contents import content_hash, stored_shape
from retro3d.replay.files import Content, FilePath


@dataclass
class ElevationReader:
    encoding: str

    def read(self, path: FilePath) -> Elevation:
        return read_elevation(path, self.encoding)

    def pack(self, parsed: Elevation) -> Content:
        heights, spacing = parsed.heights, parsed.spacing
        details = {
            "shape": heights.shape,
            "encoding": parsed.encoding,
            "format": parsed.format,
            "spacing": spacing,
            "latitude": parsed.latitude,
        }
        data = heights.tobytes()
        return Content(
            content_hash(data, *heights.shape, parsed.is_gray, *spacing or ()), details, data
        )

    def repack(self, path: FilePath, details: dict[str, Any]) -> Content:
        """With the encoding that was guessed then, whatever would be guessed now."""
        if details["encoding"] not in ENCODINGS:
            raise ValueError("its encoding is not known")
        return self.pack(read_elevation(path, details["encoding"]))

    def unpack(self, content: Content, path: FilePath) -> Elevation:
        details = content.details
        shape = stored_shape(details, limits.IMAGE_SIDE)
        heights = np.frombuffer(content.data, np.float32).reshape(shape)
        low, high = (0, 1) if details["encoding"] in GRAYS else (-1e9, 1e9)
        with np.errstate(invalid="ignore"):
            for extreme in np.fmin, np.fmax:
                check_range("a height", float(extreme.reduce(heights, None)), low, high)
        spacing, latitude = details["spacing"], details["latitude"]
        return Elevation(
            heights,
            str(details["encoding"]),
            shorten(str(details["format"])),
            None if spacing is None else Spacing(*map(_check_cell, spacing)),
            None if latitude is None else check_range("the latitude", latitude, -90, 90),
        )


def _check_cell(side: float) -> float:
    return check_range("a cell", side, *CELL_RANGE)
