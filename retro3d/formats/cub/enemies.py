"""The table of enemies. One row holds all that sets an enemy apart, as in DOOM's info.h.

The rows are plain data, so that the map reader can know their names without importing Numba.
"""

from typing import NamedTuple

#: The attacks. A hitscan shot lands at once, and a bolt is a slow projectile.
MELEE, HITSCAN, ONE_BOLT, BOLT_FAN = range(1, 5)
#: An enemy makes a sound at each of these events.
ENEMY_EVENTS = ("alert", "warn", "strike", "pain", "death")


class EnemyType(NamedTuple):
    """An EnemyType describes one kind of enemy. Lengths are in cells, and times in seconds."""

    max_health: float
    radius: float = 0.28
    speed: float = 0.0
    min_distance: float = 0.0  # it comes no nearer to the player
    attack: int = MELEE
    alternate_attack: int = 0  # if it has one, it uses the two in turn
    attack_range: float = 0.0
    damage: float = 0.0
    warning_seconds: float = 0.0  # before each attack
    rest_seconds: float = 0.0  # after each attack
    flinch_threshold: float = 0.0  # less damage than this does not make it flinch
    flinch_cooldown: float = 0.0  # after a flinch, nothing makes it flinch for this long
    loot: int = 0  # the bullets that it drops
    zigzags: bool = False  # it weaves as it runs in, and does not circle the player
    retreats: bool = False  # it backs away from a player who comes close
    is_boss: bool = False  # it stands guard, seals the exit, and rests less below half health
    sounds: tuple[str, ...] = ()  # a name in scenes/maze/sounds.py for each of ENEMY_EVENTS


#: Each key is the word in `CELL Z enemy WORD`, and names the sprite sheet assets/maze/WORD.png.
ENEMY_TYPES = {
    "guard": EnemyType(
        max_health=30, speed=1.6, min_distance=3, loot=4,
        attack=HITSCAN, attack_range=10, damage=10, warning_seconds=0.7, rest_seconds=1,
        sounds=("shout", "cock", "musket", "grunt", "scream"),
    ),
    "hound": EnemyType(
        max_health=20, speed=3.6, min_distance=0.9, zigzags=True,
        attack=MELEE, attack_range=1.1, damage=9, warning_seconds=0.35, rest_seconds=0.5,
        sounds=("bark", "growl", "snap", "yelp", "whine"),
    ),
    "mage": EnemyType(
        max_health=45, speed=1.3, min_distance=5.5, retreats=True,
        attack=ONE_BOLT, attack_range=13, damage=18, warning_seconds=0.8, rest_seconds=1.2,
        sounds=("chant", "charge", "cast", "fizzle", "fade"),
    ),
    "boss": EnemyType(
        max_health=1300, radius=0.42, speed=1.6, min_distance=3, is_boss=True,
        attack=BOLT_FAN, attack_range=16, damage=16, warning_seconds=0.9, rest_seconds=1.3,
        alternate_attack=HITSCAN, flinch_threshold=40, flinch_cooldown=4,
        sounds=("roar", "rumble", "cannon", "bellow", "collapse"),
    ),
}  # fmt: skip
#: A plain `CELL Z enemy` means this one.
DEFAULT_ENEMY = "guard"
