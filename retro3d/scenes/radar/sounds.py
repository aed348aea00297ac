"""What the radar sounds like: a soft note for takeoffs, landings and crashes."""

from typing import TYPE_CHECKING

from retro3d.scenes.base import STEP
from retro3d.sound.mixer import Mixer
from retro3d.sound.sound import effect
from retro3d.sound.synth import jingle, struck, together

if TYPE_CHECKING:
    from retro3d.scenes.radar.scene import Radar

_LOOKS_PER_SECOND = 2  # so that a rush hour is no louder, and no costlier, than a few aircraft
_TAKEOFF = effect(0.03, lambda: struck("sine", (880, 1175), 0.12))
_LANDING = effect(0.05, lambda: jingle("sine", (84, 79), 0.07, 0.25))
_CRASH = effect(
    0.2, lambda: together(struck("noise", (1800, 300), 0.4), struck("triangle", (150, 70), 0.3))
)


def play_sounds(radar: "Radar", mixer: Mixer) -> None:
    if not mixer.count("looks", _LOOKS_PER_SECOND * STEP):
        return
    traffic, now = radar.traffic, radar.time
    since, tracks = now - mixer.change("time", now), traffic.sky.tracks
    width = radar.window_size[0] if radar.window_size else 1
    for sound, times in (_TAKEOFF, traffic.takeoffs), (_LANDING, traffic.leaves):
        fresh = ((times > since) & (times <= now) & traffic.flies).nonzero()[0]
        has_crashed = traffic.crashes[fresh] <= times[fresh]
        for heard, which in (sound, fresh[~has_crashed]), (_CRASH, fresh[has_crashed]):
            for n in which[:1]:
                x = tracks["x"][n] + tracks["vx"][n] * (times[n] - traffic.takeoffs[n])
                mixer.play(heard, pan=0.7 * min(max(2 * x / width - 1, -1), 1))
