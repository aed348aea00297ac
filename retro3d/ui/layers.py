"""Parts of a HUD that seldom change, kept as the pixels that they cover."""

from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.gfx.framebuffer import Framebuffer

_UNTOUCHED = 0xFF000000  # nothing draws a top byte
_MAX_LAYERS = 256  # there is one for each part at each size of frame


class _Layer(NamedTuple):
    values: tuple[Hashable, ...]
    places: NDArray[np.intp]
    colors: NDArray[np.uint32]


class Layers:
    def __init__(self) -> None:
        self._layers: dict[tuple[Any, ...], _Layer] = {}

    def draw(
        self, frame: Framebuffer, rows: slice, paint: Callable[..., None], *values: Hashable
    ) -> None:
        """As `paint(frame, *values)`, which runs only when the values have changed.

        It must draw only in opaque colors, and only in those rows of pixels.
        """
        pixels, key = frame.pixels[rows].reshape(-1), (paint, frame.width, frame.height)
        layer = self._layers.get(key)
        if layer is None or layer.values != values:
            if len(self._layers) >= _MAX_LAYERS:
                self._layers.clear()
            behind = pixels.copy()
            pixels[:] = _UNTOUCHED
            paint(frame, *values)
            places = np.flatnonzero(pixels != _UNTOUCHED)
            layer = self._layers[key] = _Layer(values, places, pixels[places])
            pixels[:] = behind
        pixels[layer.places] = layer.colors


def top_rows(frame: Framebuffer, dots: int) -> slice:
    return slice(0, dots * frame.ui_scale)


def middle_rows(frame: Framebuffer, dots: int) -> slice:
    """So many above the middle, and as many below."""
    middle, reach = frame.height // 2, dots * frame.ui_scale
    return slice(max(middle - reach, 0), middle + reach)


def bottom_rows(frame: Framebuffer, dots: int) -> slice:
    return slice(-dots * frame.ui_scale, None)
