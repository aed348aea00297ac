"""Cache the parts of a HUD that seldom change, as the pixels that they cover."""

from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.gfx.framebuffer import Framebuffer

_UNTOUCHED = 0xFF000000  # No drawing function sets the top byte.
_MAX_LAYERS = 256  # There is one for each part of a HUD at each frame size.


class _Layer(NamedTuple):
    values: tuple[Hashable, ...]
    indices: NDArray[np.intp]
    colors: NDArray[np.uint32]


class Layers:
    def __init__(self) -> None:
        self._layers: dict[tuple[Any, ...], _Layer] = {}

    def draw(
        self, frame: Framebuffer, rows: slice, paint: Callable[..., None], *values: Hashable
    ) -> None:
        """Draw what `paint(frame, *values)` draws, but call it only when the values change.

        It must draw only in opaque colors, and only in those rows of pixels.
        """
        pixels = frame.pixels[rows].reshape(-1)
        key = paint, frame.width, frame.height
        layer = self._layers.get(key)
        if layer is None or layer.values != values:
            if len(self._layers) >= _MAX_LAYERS:
                self._layers.clear()
            # Paint over a marker color, to find the pixels that the layer covers.
            background = pixels.copy()
            pixels[:] = _UNTOUCHED
            paint(frame, *values)
            indices = np.flatnonzero(pixels != _UNTOUCHED)
            layer = self._layers[key] = _Layer(values, indices, pixels[indices])
            pixels[:] = background
        pixels[layer.indices] = layer.colors


def top_rows(frame: Framebuffer, dots: int) -> slice:
    return slice(0, dots * frame.ui_scale)


def middle_rows(frame: Framebuffer, dots: int) -> slice:
    """Return the rows within this many dots above and below the middle."""
    middle = frame.height // 2
    reach = dots * frame.ui_scale
    return slice(max(middle - reach, 0), middle + reach)


def bottom_rows(frame: Framebuffer, dots: int) -> slice:
    return slice(-dots * frame.ui_scale, None)
