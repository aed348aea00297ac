"""The kinds of cell, and the characters that stand for them."""

from dataclasses import dataclass, replace
from enum import IntEnum

from retro3d.formats.cub.enemies import DEFAULT_ENEMY, ENEMY_TYPES


class Shape(IntEnum):
    """A Shape says how a cell is drawn. Rays pass freely through FLAT and BILLBOARD cells."""

    FLAT = 0
    BILLBOARD = 1
    PANEL = 2
    BLOCK = 3


@dataclass(frozen=True)
class Kind:
    """A Kind says how one sort of cell, such as a wall or a key, looks and behaves."""

    name: str
    shape: Shape
    blocks: bool  # whether it stops the player; a door does so only while it is shut
    map_color: int
    texture: str = ""  # the bundled texture, for a map that names none
    collected: bool = False
    enemy_type: str = ""  # an enemy's key in ENEMY_TYPES


WALL = Kind("wall", Shape.BLOCK, True, 0xB8BCC8)
FLOOR = Kind("floor", Shape.FLAT, False, 0x2A3040)
DOOR = Kind("door", Shape.PANEL, True, 0x40A8F0, "door.png")
LOCKED = Kind("locked", Shape.PANEL, True, 0xF04838, "locked.png")
SPRITE = Kind("sprite", Shape.BILLBOARD, False, 0x2A3040, "plant.png")
SOLID = Kind("solid", Shape.BILLBOARD, True, 0x6C7080, "barrel.png")
PICKUP = Kind("pickup", Shape.BILLBOARD, False, 0xE0B030, "coin.png", collected=True)
KEY = Kind("key", Shape.BILLBOARD, False, 0xFF70D0, "key.png", collected=True)
EXIT = Kind("exit", Shape.BILLBOARD, False, 0x50F070, "portal.png")
SECRET = Kind("secret", Shape.BLOCK, True, WALL.map_color)
ENEMY = Kind("enemy", Shape.BILLBOARD, False, FLOOR.map_color, enemy_type=DEFAULT_ENEMY)
AMMO = Kind("ammo", Shape.BILLBOARD, False, 0xC08040, "ammo.png", collected=True)
HEALTH = Kind("health", Shape.BILLBOARD, False, 0xF0F0F0, "health.png", collected=True)
GUN = Kind("gun", Shape.BILLBOARD, False, 0xF08020, "gun_pickup.png", collected=True)
LAUNCHER = Kind("launcher", Shape.BILLBOARD, False, 0xF08020, "launcher_pickup.png", collected=True)
BARREL = Kind("barrel", Shape.BILLBOARD, True, SOLID.map_color, "explosive.png")

#: The kinds that `CELL` and `--cell` can name.
KINDS = {
    kind.name: kind
    for kind in (
        *(WALL, FLOOR, DOOR, LOCKED, SPRITE, SOLID, PICKUP, KEY, EXIT),
        *(ENEMY, AMMO, HEALTH, GUN, LAUNCHER, BARREL, SECRET),
    )
}
#: The kind that each word after `enemy` means.
ENEMY_KINDS = {
    name: replace(ENEMY, name=f"enemy {name}", enemy_type=name) for name in ENEMY_TYPES
} | {DEFAULT_ENEMY: ENEMY}

OUTSIDE = Kind("outside", Shape.BLOCK, True, 0x101218)
OPEN_DOOR = Kind("open door", Shape.PANEL, True, DOOR.map_color, DOOR.texture)
ALL_KINDS = KINDS | {kind.name: kind for kind in (OUTSIDE, OPEN_DOOR, *ENEMY_KINDS.values())}

#: The start characters, and the angle that each faces.
HEADINGS = {"E": 0.0, "N": 90.0, "W": 180.0, "S": 270.0}
#: `play` also starts on other characters. Any that is not listed here faces north.
OTHER_HEADINGS = dict(zip("enws>^<v", [*HEADINGS.values()] * 2, strict=True))
MANDATORY_CELLS = {" ": OUTSIDE, "1": WALL, "0": FLOOR} | dict.fromkeys(HEADINGS, FLOOR)
BONUS_CELLS = (
    dict.fromkeys("23456789", SPRITE) | dict.fromkeys("DdCc", DOOR) | dict.fromkeys("Oo", OPEN_DOOR)
)
MAX_CUSTOM_CELLS = 200  # a cell is stored in one byte


def is_sealed(kind: Kind) -> bool:
    """Return whether the player can never enter such a cell, so that it closes a map."""
    return kind.shape == Shape.BLOCK and kind != SECRET


def parse_kind(char: str, kind: str, may_be_start: bool = False) -> Kind:
    """Return the kind that `CELL char kind` gives, or raise a ValueError that says why not."""
    if len(char) != 1 or not char.isprintable():
        raise ValueError("a cell is one printable character")
    if char == " " or (char in HEADINGS and not may_be_start):
        raise ValueError("the blank and the start cells N, S, E and W keep their meaning")
    if kind.startswith("enemy ") and (enemy := ENEMY_KINDS.get(kind.removeprefix("enemy "))):
        return enemy
    if kind not in KINDS:
        raise ValueError(f"the kind must be one of {', '.join(KINDS)}")
    return KINDS[kind]
