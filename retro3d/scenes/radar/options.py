"""The radar's rule sets, options and keys, which the command and the scene share."""

from typing import NamedTuple

from retro3d.controls import Action
from retro3d.scenes.options import Choice, FileNames, Option
from retro3d.scenes.time_warp import WARP_KEYS


class Rules(NamedTuple):
    size: tuple[int, int]  # of the airspace and of the window
    square_hitboxes: bool  # Otherwise they are circles.
    radius_unit: str
    layers: frozenset[str]  # These are shown at the start.


RULES = {
    "default": Rules((1950, 1080), False, "pixel", frozenset({"sprites"})),
    "epitech": Rules((1920, 1080), True, "percent", frozenset({"sprites", "chronometer"})),
}
#: Each of these shows or hides the layer of the same name.
LAYER_KEYS = (
    Action("hitboxes", ("L",), "hitboxes and tower areas", "a"),
    Action("sprites", ("S",), "sprites", "b"),
    Action("grid", ("G",), "collision grid", "x"),
    Action("chronometer", ("C",), "chronometer", "y"),
)
KEYS = (*LAYER_KEYS, *WARP_KEYS)

FILES = Option("files", FileNames(), (), metavar="[SCRIPT]", replay_may_change=True)
RULE_SET = Option(
    "rules",
    Choice(list(RULES)),
    "default",
    "epitech is the school's subject: 20x20 boxes, 1920x1080, radii in percent and the timer on.",
)
SPEED_UNIT = Option(
    "speed_unit",
    Choice(["second", "frame"]),
    "second",
    "Speeds are pixels a second, or pixels per 1/60 s; {default} by default.",
)
RADIUS_UNIT = Option(
    "radius_unit",
    Choice(["pixel", "percent"]),
    None,
    "Radii are pixels, or a percentage of the width. By default the rules decide.",
    derive=lambda options: RULES[options["rules"]].radius_unit,
)
