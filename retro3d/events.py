"""Window events, for the screens and menus, which act at once and not on fixed steps."""

from typing import NamedTuple


class Event(NamedTuple):
    """An Event's kind is close, key, pad, point, drag, click, wheel, drop or expose.

    `name` is a key, a button or a dropped file's path. `x` and `y` are in window pixels.
    `others` holds the paths of any files that were dropped together with that one.
    """

    kind: str
    name: str = ""
    x: float = 0.0
    y: float = 0.0
    others: tuple[str, ...] = ()
