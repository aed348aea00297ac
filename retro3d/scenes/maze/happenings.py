"""The events that the rules report from a step, for sound. No rule depends on them."""

from typing import NamedTuple

from retro3d.formats.cub.enemies import ENEMY_EVENTS, ENEMY_TYPES

#: The combat kernel reports an index into this. An enemy's event gets a prefix: "hound-warn".
COMBAT_EVENTS = (*ENEMY_EVENTS, "hit", "impact", "explosion", "hurt", "death")
NAMES = (
    *("door-open", "door-close", "locked", "unlock", "secret", "exit"),
    *("key", "treasure", "ammo", "health", "weapon"),
    *("blade", "pistol", "launcher", "switch", "empty"),
    *COMBAT_EVENTS[len(ENEMY_EVENTS) :],
    *(f"{enemy}-{event}" for enemy in ENEMY_TYPES for event in ENEMY_EVENTS),
)


class Happening(NamedTuple):
    """A Happening is one event, and where it happened."""

    name: str  # one of NAMES
    x: float  # in cells of the map
    y: float
