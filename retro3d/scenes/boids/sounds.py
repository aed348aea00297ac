"""What the race sounds like: wind, wings and a chirp now and then."""

import math
from typing import TYPE_CHECKING

from retro3d.scenes.base import STEP
from retro3d.sound.mixer import Mixer
from retro3d.sound.sound import effect
from retro3d.sound.synth import after, jingle, swelling, together, tone, trembling

if TYPE_CHECKING:
    from retro3d.scenes.boids.scene import Boids

_SECONDS_PER_CHIRP = 3.3
_WIND = effect(0.07, lambda: trembling(tone("noise", 900, 8), 0.25, 0.6))
_FLAP = effect(0.12, lambda: swelling("noise", (700, 2200, 500), 0.16))
_CHIRP = effect(
    0.05,
    lambda: together(
        *(after(0.11 * n, swelling("sine", (2600, 3700, 3100), 0.07)) for n in range(3))
    ),
)
_FINISH = effect(0.15, lambda: jingle("triangle", (72, 76, 79), 0.12, 0.5))


def play_sounds(boids: "Boids", mixer: Mixer) -> None:
    if mixer.change("finished", boids.finished) > 0:
        mixer.play(_FINISH)
    if boids.finished:
        return
    mixer.loop(_WIND)
    has_flapped = mixer.change("flap", max(boids.last_flap, -1)) > 0
    # Warped time would make a buzz of the wings.
    if has_flapped and mixer.count("flaps", 1 / min(max(boids.warp.factor, 1), 10)):
        mixer.play(_FLAP)
    if mixer.count("chirps", STEP / _SECONDS_PER_CHIRP):
        wander = math.sin(7 * boids.seconds)
        mixer.play(_CHIRP, pan=0.6 * wander, pitch=1 + 0.12 * math.cos(3 * boids.seconds))
