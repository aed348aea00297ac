"""The race sounds of wind, wings and a chirp now and then."""

import math

from retro3d.scenes.base import STEP
from retro3d.scenes.boids.flock import Flock
from retro3d.sound.mixer import Mixer
from retro3d.sound.sound import effect
from retro3d.sound.synth import delay, jingle, layer, swell, tone, tremolo

_SECONDS_PER_CHIRP = 3.3
_WIND = effect(0.07, lambda: tremolo(tone("noise", 900, 8), 0.25, 0.6))
_FLAP = effect(0.12, lambda: swell("noise", (700, 2200, 500), 0.16))
_CHIRP = effect(
    0.05,
    lambda: layer(*(delay(0.11 * n, swell("sine", (2600, 3700, 3100), 0.07)) for n in range(3))),
)
_FINISH = effect(0.15, lambda: jingle("triangle", (72, 76, 79), 0.12, 0.5))


def play_sounds(mixer: Mixer, flock: Flock, time_warp: float) -> None:
    if mixer.change("finished", flock.has_landed) > 0:
        mixer.play(_FINISH)
    if flock.has_landed:
        return
    mixer.loop(_WIND)
    has_flapped = mixer.change("flap", max(flock.last_flap, -1)) > 0
    # Under time warp only some flaps are heard, or they would merge into a buzz.
    if has_flapped and mixer.count("flaps", 1 / min(max(time_warp, 1), 10)):
        mixer.play(_FLAP)
    if mixer.count("chirps", STEP / _SECONDS_PER_CHIRP):
        wander = math.sin(7 * flock.seconds)
        mixer.play(_CHIRP, pan=0.6 * wander, pitch=1 + 0.12 * math.cos(3 * flock.seconds))
