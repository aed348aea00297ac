"""The words that authors use in their own lines and file names, and the kinds that they name."""

import re

from retro3d.formats.cub.values import image_names


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# In order: DOOR_KEY is a key, ENEMY_SPRITE an enemy, and DOOR_SPRITE a door.
_KIND_WORDS = (
    ("sprite", _set("KEY CLE SWITCH BUTTON LEVER SPAWNER")),
    ("enemy", _set("ENEMY ENEMIE ENNEMY ENNEMI ENEMIGO INIMIGO MONSTER MONSTRE MOB ZOMBIE BOSS")),
    ("door", _set("DOOR GATE PORTE PUERTA PORTA")),
    ("wall", _set("WALL MUR BRICK WINDOW FENCE")),
    ("sprite", _set("SPRITE ITEM OBJECT OBJ PROP COIN COLLECTIBLE COLLECTABLE PICKUP TREASURE")),
    ("sprite", _set("CHEST AMMO HEALTH MEDKIT POTION BARREL PILLAR TORCH LAMP TREE PLANT NPC")),
    ("sprite", _set("GHOST GUARD SOLDIER SKELETON DEMON CAT DOG")),
)
PLAYER_WORDS = _set("PLAYER START SPAWN")
SCREEN_WORDS = _set(
    "ICON HUD INV INVENTORY MINI MINIMAP SCREEN MENU FONT UI BAR BACKGROUND "
    "WIN LOSE VICTORY GAMEOVER TITLE CROSSHAIR"
)
PASSING_STATES = _set("OPEN OPENED OPENING ATTACK SHOT SHOOT HIT DEAD DIED DEATH EMPTY SIDE FRAME")
#: These add nothing to the kind in a line such as `X_TYPE ENEMY`.
FILLERS = _set("TYPE KIND CHAR CELL TILE SYMBOL ID IS DEF DEFINE")
SURFACE_WORDS = {
    "floor texture": _set("FLOOR GROUND"),
    "ceiling texture": _set("CEILING CEIL ROOF"),
    "sky texture": _set("SKY SKYBOX"),
}


def words_in(text: str) -> set[str]:
    """In capitals, from any of `door_open`, `DoorOpen` and `DOOR-OPEN2`."""
    return {word.upper() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", text[:200])}


def kind_in(text: str) -> str:
    """The kind that its words name, in the singular or the plural, or an empty string."""
    words = words_in(text)
    words |= {word.removesuffix("S") for word in words}
    return next((kind for kind, names in _KIND_WORDS if words & names), "")


def stem_of(picture: str) -> str:
    """The name of a list's first file, without its folders or ending."""
    return (image_names(picture) or [picture])[0].rpartition("/")[2].partition(".")[0]
