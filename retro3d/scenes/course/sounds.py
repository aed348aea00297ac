"""A race's sounds: a chime for a ring, a buzz for a miss and a fanfare at the end."""

from retro3d.scenes.course.race import Race
from retro3d.sound.mixer import Mixer
from retro3d.sound.sound import effect
from retro3d.sound.synth import jingle

_RING = effect(0.45, lambda: jingle("triangle", (79, 86), 0.07, 0.45))
_MISS = effect(0.4, lambda: jingle("square", (52, 47), 0.14, 0.35))
_FINISH = effect(0.45, lambda: jingle("square", (67, 72, 76, 79, 84), 0.11, 0.7))


def play_race_sounds(race: Race | None, mixer: Mixer) -> None:
    if race is None:
        return
    passed = mixer.change("rings", len(race.splits))
    missed = mixer.change("misses", len(race.missed))
    if mixer.change("finished", race.result is not None) > 0:
        mixer.play(_FINISH)
    elif passed > 0:
        mixer.play(_MISS if missed else _RING)
