"""Where a picture goes in a window. The display and the software upscaler both follow this."""

from typing import NamedTuple

SCALE_MODES = ("sharp", "integer", "nearest", "linear")
Size = tuple[int, int]


class Rect(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    def contains(self, x: float, y: float) -> bool:
        return 0 <= x - self.x < self.width and 0 <= y - self.y < self.height


def place(size: Size, aspect: float, area: Rect, mode: str) -> Rect:
    """The largest centered rectangle of the picture's shape, in whole multiples for `integer`."""
    height = min(area.height, area.width / aspect)
    width = height * aspect
    if mode == "integer" and height + 1e-6 >= size[1]:
        height = (height + 1e-6) // size[1] * size[1]
        width = height * aspect
    fitted = max(round(width), 1), max(round(height), 1)
    left, top = (area.width - fitted[0]) // 2, (area.height - fitted[1]) // 2
    return Rect(area.x + left, area.y + top, *fitted)


def prescale(size: Size, rect: Rect, mode: str) -> Size | None:
    """The whole multiples to enlarge by before a linear filter, or None for no filter at all."""
    if mode == "linear":
        return 1, 1
    if mode != "sharp" or (rect.width % size[0] == 0 and rect.height % size[1] == 0):
        return None
    return max(rect.width // size[0], 1), max(rect.height // size[1], 1)
