"""The player's weapons and ammunition. Lengths are in cells, and times in seconds."""

from dataclasses import dataclass, field
from typing import NamedTuple

from retro3d.controls import Controls


class Weapon(NamedTuple):
    damage: float
    reach: float
    aim_tolerance: float  # how far beside a body the aim may pass and still hit
    seconds: float  # from one use to the next


NO_WEAPON, BLADE, PISTOL, LAUNCHER = range(-1, 3)
WEAPON_NAMES = ("blade", "pistol", "launcher")
WEAPONS = (
    Weapon(damage=20.0, reach=1.3, aim_tolerance=0.3, seconds=0.4),
    Weapon(damage=12.0, reach=48.0, aim_tolerance=0.08, seconds=0.3),
    Weapon(damage=0.0, reach=0.0, aim_tolerance=0.1, seconds=0.9),  # its rocket does the damage
)
RAISE_SECONDS = 0.2
_ROUNDS_IN_GUN = {PISTOL: 24, LAUNCHER: 4}
_ROUNDS_IN_BOX = {PISTOL: 10, LAUNCHER: 2}
_MAX_ROUNDS = {PISTOL: 99, LAUNCHER: 20}
_BUFFER_SECONDS = 0.15  # input buffering: a press that comes this much too soon still counts
_LONG_AGO = 9.0


@dataclass
class Arsenal:
    """An Arsenal holds the weapons that the player carries, and the timers of the one in hand."""

    ammo: dict[int, int] = field(default_factory=dict)  # the rounds of each gun that is carried
    weapon: int = BLADE
    since_use: float = _LONG_AGO
    since_raised: float = RAISE_SECONDS
    _since_press: float = _LONG_AGO

    def for_next_level(self) -> "Arsenal":
        """Return a copy to start a level with, in which no gun is nearly empty."""
        ammo = {gun: max(rounds, _ROUNDS_IN_GUN[gun] // 2) for gun, rounds in self.ammo.items()}
        return Arsenal(ammo, PISTOL if PISTOL in ammo else BLADE)

    def start_with(self, gun: int) -> None:
        self.ammo[gun], self.weapon = _ROUNDS_IN_GUN[gun], gun

    def add_gun(self, gun: int) -> bool:
        """Pick up a gun, and return whether the player gained it or any of its rounds."""
        if gun not in self.ammo:
            self.ammo[gun] = 0
            self._raise(gun)
        return self.add_rounds(gun, _ROUNDS_IN_GUN[gun])

    def room_for(self, gun: int) -> int:
        """Return how many more rounds the player can carry, which is none without the gun."""
        return _MAX_ROUNDS[gun] - self.ammo.get(gun, _MAX_ROUNDS[gun])

    def add_rounds(self, gun: int, rounds: int) -> bool:
        """Pick up rounds, and return whether the player could carry any."""
        if not self.room_for(gun):
            return False
        if gun == PISTOL and not self.ammo[gun] and self.weapon == BLADE:
            self._raise(gun)
        self.ammo[gun] = min(self.ammo[gun] + rounds, _MAX_ROUNDS[gun])
        return True

    def add_box(self) -> bool:
        taken = [self.add_rounds(gun, rounds) for gun, rounds in _ROUNDS_IN_BOX.items()]
        return any(taken)

    def choose(self, controls: Controls) -> str:
        """Switch weapons as the input asks, and return the name of a happening, if any."""
        if "fire" in controls.pressed:
            self._since_press = 0.0
        usable = [BLADE, *(gun for gun, rounds in self.ammo.items() if rounds)]
        wanted = self.weapon
        if turn := ("next weapon" in controls.pressed) - ("previous weapon" in controls.pressed):
            choices = sorted({*usable, self.weapon})
            wanted = choices[(choices.index(self.weapon) + turn) % len(choices)]
        for weapon, name in enumerate(WEAPON_NAMES):
            if name in controls.pressed:
                wanted = weapon
        if wanted == self.weapon:
            return ""
        if wanted not in usable:
            return "empty"
        self._raise(wanted)
        return "switch"

    def step(self, dt: float, is_held: bool) -> int:
        """Advance the timers, and return the weapon that is used in this step, or NO_WEAPON."""
        is_wanted = is_held or self._since_press <= _BUFFER_SECONDS
        self.since_use += dt
        self.since_raised += dt
        self._since_press += dt
        if self.since_use < WEAPONS[self.weapon].seconds or self.since_raised < RAISE_SECONDS:
            return NO_WEAPON
        if self.ammo.get(self.weapon) == 0:
            self._raise(PISTOL if self.ammo.get(PISTOL) else BLADE)
            return NO_WEAPON
        if not is_wanted:
            return NO_WEAPON
        self.since_use, self._since_press = 0.0, _LONG_AGO
        if self.weapon != BLADE:
            self.ammo[self.weapon] -= 1
        return self.weapon

    def _raise(self, weapon: int) -> None:
        self.weapon = weapon
        self.since_raised, self.since_use = 0.0, _LONG_AGO
