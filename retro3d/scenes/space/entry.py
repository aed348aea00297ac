"""The `space` command."""

from typing import Any

from retro3d.scenes.base import Scene
from retro3d.scenes.space.options import make_entry


def _build(**options: Any) -> Scene:
    from retro3d.scenes.space.scene import Space

    return Space(**options)


ENTRY = make_entry(_build)
