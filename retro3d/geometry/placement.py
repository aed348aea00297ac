"""Where a picture goes in a window. The display and the software upscaler both follow this."""

import math
from functools import lru_cache
from typing import NamedTuple

SCALE_MODES = ("sharp", "integer", "nearest", "linear", "scale2x")
Size = tuple[int, int]
_COST_OF_DISTORTION = 4  # a shape that is 1% off is as bad as 4% less area


class Rect(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    def contains(self, x: float, y: float) -> bool:
        return 0 <= x - self.x < self.width and 0 <= y - self.y < self.height


def place(size: Size, aspect: float, area: Rect, scaling: str) -> Rect:
    """The largest centered rectangle of the picture's shape, in whole multiples for `integer`."""
    height = min(area.height, area.width / aspect)
    width = height * aspect
    if scaling == "integer" and size[0] <= area.width and size[1] <= area.height:
        across, down = _whole_factors(size, aspect, (area.width, area.height))
        width, height = across * size[0], down * size[1]
    fitted = max(round(width), 1), max(round(height), 1)
    left, top = (area.width - fitted[0]) // 2, (area.height - fitted[1]) // 2
    return Rect(area.x + left, area.y + top, *fitted)


@lru_cache(maxsize=64)
def _whole_factors(size: Size, aspect: float, room: Size) -> Size:
    """The factors across and down that best keep the picture's shape, and fill the room."""
    pixel_aspect = aspect * size[1] / size[0]
    max_across, max_down = room[0] // size[0], room[1] // size[1]

    def merit(factors: Size) -> float:
        across, down = factors
        distortion = abs(math.log(across / down / pixel_aspect))
        return math.log(across * down) - _COST_OF_DISTORTION * distortion

    pairs = [
        (min(max(rounded(down * pixel_aspect), 1), max_across), down)
        for down in range(1, max_down + 1)
        for rounded in (math.floor, math.ceil)
    ]
    return max(pairs, key=merit)


def prescale(size: Size, rect: Rect, scaling: str) -> Size | None:
    """The whole multiples to enlarge by before a linear filter, or None for no filter at all."""
    if scaling == "linear":
        return 1, 1
    is_whole = rect.width % size[0] == 0 and rect.height % size[1] == 0
    if is_whole or scaling in ("integer", "nearest"):
        return None
    return max(rect.width // size[0], 1), max(rect.height // size[1], 1)
