"""Fitting a frame into a window. SDL's canvas and the software upscaler both follow these rules."""

import math
from functools import lru_cache
from typing import NamedTuple

from retro3d import limits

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


def fit_rect(size: Size, aspect: float, area: Rect, scaling: str) -> Rect:
    """Return the largest centered rectangle of this aspect ratio that the scaling mode allows."""
    height = min(area.height, area.width / aspect)
    width = height * aspect
    if scaling == "integer" and size[0] <= area.width and size[1] <= area.height:
        factor_x, factor_y = _integer_factors(size, aspect, (area.width, area.height))
        width, height = factor_x * size[0], factor_y * size[1]
    fitted = max(round(width), 1), max(round(height), 1)
    left, top = (area.width - fitted[0]) // 2, (area.height - fitted[1]) // 2
    return Rect(area.x + left, area.y + top, *fitted)


@lru_cache(maxsize=64)
def _integer_factors(size: Size, aspect: float, room: Size) -> Size:
    """Return the x and y factors that best trade filling `room` against distortion."""
    pixel_aspect = aspect * size[1] / size[0]
    max_x, max_y = room[0] // size[0], room[1] // size[1]

    def score(factors: Size) -> float:
        x, y = factors
        return math.log(x * y) - _COST_OF_DISTORTION * abs(math.log(x / y / pixel_aspect))

    pairs = [
        (min(max(rounded(y * pixel_aspect), 1), max_x), y)
        for y in range(1, max_y + 1)
        for rounded in (math.floor, math.ceil)
    ]
    return max(pairs, key=score)


def max_factor(size: Size) -> int:
    """Return the largest integer by which a frame can be enlarged within the size limits."""
    return min(limits.FRAME_WIDTH // size[0], limits.FRAME_HEIGHT // size[1])


def prescale(size: Size, rect: Rect, scaling: str) -> Size | None:
    """Return the integer factors to enlarge by before bilinear filtering, or None for no filter."""
    if scaling == "linear":
        return 1, 1
    is_integer = rect.width % size[0] == 0 and rect.height % size[1] == 0
    if is_integer or scaling in ("integer", "nearest"):
        return None
    return max(rect.width // size[0], 1), max(rect.height // size[1], 1)
