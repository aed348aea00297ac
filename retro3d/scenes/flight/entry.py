"""The `fly` command."""

from typing import Any

from retro3d.scenes.base import Scene
from retro3d.scenes.flight.options import make_entry


def _build(**options: Any) -> Scene:
    from retro3d.scenes.flight.scene import Flight

    return Flight(**options)


ENTRY = make_entry(_build)
