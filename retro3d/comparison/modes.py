"""The settings that are compared when none is named, and what a setting is called."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from retro3d.app.video_mode import HEADLESS_WINDOW, PRESETS, VideoMode, size_name
from retro3d.comparison.displays import usual_sizes
from retro3d.errors import printable
from retro3d.geometry.placement import Size


def usual_modes(window: Size, look: VideoMode) -> list[VideoMode]:
    return [replace(look, res=res, aspect=None) for res in usual_sizes(window)]


def labels(modes: Sequence[VideoMode], window: Size | None) -> list[str]:
    """Each one's size, with whatever else sets it apart. With no one window, `native` has none."""

    def differs(name: str) -> bool:
        return len({getattr(mode, name) for mode in modes}) > 1

    def label(mode: VideoMode) -> str:
        has_size = window or mode.res != "native"
        words = [
            size_name(mode.size(window or HEADLESS_WINDOW)) if has_size else mode.res,
            mode.res in PRESETS and mode.res,
            mode.palette_name and printable(Path(mode.palette_name).name),
            differs("dither") and mode.dither and "dither",
            differs("supersample") and mode.supersample > 1 and f"{mode.supersample}x supersample",
            differs("scale") and mode.scale,
            differs("crt") and mode.crt and "crt",
        ]
        return " ".join(dict.fromkeys(word for word in words if word))

    return list(map(label, modes))
