"""The `space` command and its options."""

from typing import Any

from retro3d.scenes.base import Scene
from retro3d.scenes.course.options import COURSE, GHOST, report_race
from retro3d.scenes.entry import SceneEntry
from retro3d.scenes.options import INVERT_Y, SENSITIVITY, Flag, Number, Option


def _handling(name: str, low: float, high: float, default: float, text: str) -> Option:
    return Option(name, Number(low, high), default, text + "; {default:g} by default.")


HANDLING = (
    _handling("speed", 1, 500, 20.0, "Top speed"),
    _handling("turn_rate", 1, 1000, 180.0, "Degrees a second"),
    _handling("level_rate", 0, 1000, 90.0, "Degrees a second that it rolls itself level"),
    _handling("lean", 0, 90, 30.0, "Degrees that it leans into a yaw"),
    _handling("input_response", 0.1, 1000, 10.0, "How fast the controls take hold"),
    _handling("velocity_response", 0.01, 1000, 2.5, "How fast it loses its drift"),
    _handling("camera_response", 0.5, 1000, 10.0, "How tightly the camera follows"),
)
NO_MOUSE = Option("no_mouse", Flag(), False, "Steer without the mouse, and leave it free.")


def _build(**options: Any) -> Scene:
    from retro3d.scenes.space.scene import Space

    return Space(**options)


ENTRY = SceneEntry(
    name="space",
    label="Space ship",
    summary="Fly the arcade space ship.",
    example="retro3d space --course --res 320x180 --crt",
    build=_build,
    options=(COURSE, GHOST, *HANDLING, SENSITIVITY, INVERT_Y, NO_MOUSE),
    report=report_race,
)
