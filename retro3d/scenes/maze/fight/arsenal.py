"""The player's weapons and ammunition."""

from dataclasses import dataclass, field

from retro3d.controls import Controls
from retro3d.scenes.maze.fight.arena import NO_WEAPON
from retro3d.scenes.maze.fight.stats import BLADE, LAUNCHER, PISTOL, WEAPON_NAMES, WEAPONS

RAISE_SECONDS = 0.2
#: Of each weapon's ammunition: what comes with it, what a box holds, and the most to carry.
_LOADED = {PISTOL: 24, LAUNCHER: 4}
_BOX = {PISTOL: 10, LAUNCHER: 2}
_MOST = {PISTOL: 99, LAUNCHER: 20}
_EAGER_SECONDS = 0.15  # a press that comes this much too soon still counts


@dataclass
class Arsenal:
    #: For each weapon that the player has but the blade.
    ammo: dict[int, int] = field(default_factory=dict)
    weapon: int = BLADE
    since_use: float = 9.0
    since_raised: float = RAISE_SECONDS
    _since_press: float = 9.0

    def carried_on(self) -> "Arsenal":
        """For the next level, or for another try. No gun starts a level nearly empty."""
        ammo = {gun: max(rounds, _LOADED[gun] // 2) for gun, rounds in self.ammo.items()}
        return Arsenal(ammo, PISTOL if PISTOL in ammo else BLADE)

    def start_with(self, gun: int) -> None:
        self.ammo[gun], self.weapon = _LOADED[gun], gun

    def add_gun(self, gun: int) -> bool:
        """Returns whether the player gained the gun or any of its rounds."""
        if gun not in self.ammo:
            self.ammo[gun] = 0
            self._raise(gun)
        return self.add_rounds(gun, _LOADED[gun])

    def room_for(self, gun: int) -> int:
        """How many more rounds the player can carry: none without the gun."""
        return _MOST[gun] - self.ammo.get(gun, _MOST[gun])

    def add_rounds(self, gun: int, rounds: int) -> bool:
        """Returns whether the player could carry any."""
        if not self.room_for(gun):
            return False
        before = self.ammo[gun]
        if gun == PISTOL and not before and self.weapon == BLADE:
            self._raise(gun)
        self.ammo[gun] = min(before + rounds, _MOST[gun])
        return True

    def add_box(self) -> bool:
        taken = [self.add_rounds(gun, rounds) for gun, rounds in _BOX.items()]
        return any(taken)

    def choose(self, controls: Controls) -> str:
        """Take the input of one update, and return the name of a happening, if any."""
        if "fire" in controls.pressed:
            self._since_press = 0.0
        usable, wanted = self._usable(), self.weapon
        if turn := ("next weapon" in controls.pressed) - ("previous weapon" in controls.pressed):
            ring = sorted({*usable, self.weapon})
            wanted = ring[(ring.index(self.weapon) + turn) % len(ring)]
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
        """The weapon that is used in this step, or NO_WEAPON."""
        is_wanted = is_held or self._since_press <= _EAGER_SECONDS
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
        self.since_use, self._since_press = 0.0, 9.0
        if self.weapon != BLADE:
            self.ammo[self.weapon] -= 1
        return self.weapon

    def _usable(self) -> list[int]:
        return [BLADE, *(gun for gun, rounds in self.ammo.items() if rounds)]

    def _raise(self, weapon: int) -> None:
        self.weapon, self.since_raised, self.since_use = weapon, 0.0, 9.0
