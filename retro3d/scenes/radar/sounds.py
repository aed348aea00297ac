"""The radar plays a soft note for take-offs, landings and crashes."""

from retro3d.scenes.base import STEP
from retro3d.scenes.radar.traffic import Traffic
from retro3d.sound.mixer import Mixer
from retro3d.sound.sound import effect
from retro3d.sound.synth import jingle, layer, pluck

_POLLS_PER_SECOND = 2  # A rush hour is then no louder, and no costlier, than a few aircraft.
_TAKEOFF = effect(0.03, lambda: pluck("sine", (880, 1175), 0.12))
_LANDING = effect(0.05, lambda: jingle("sine", (84, 79), 0.07, 0.25))
_CRASH = effect(
    0.2, lambda: layer(pluck("noise", (1800, 300), 0.4), pluck("triangle", (150, 70), 0.3))
)


def play_sounds(mixer: Mixer, traffic: Traffic, now: float, airspace_width: int) -> None:
    """Play one sound for each kind of event since the last poll, panned to where it happened."""
    if not mixer.count("polls", _POLLS_PER_SECOND * STEP):
        return
    since = now - mixer.change("time", now)
    for sound, times in (_TAKEOFF, traffic.takeoffs), (_LANDING, traffic.ends):
        recent = ((times > since) & (times <= now) & traffic.flies).nonzero()[0]
        has_crashed = traffic.crashes[recent] <= times[recent]
        for heard, which in (sound, recent[~has_crashed][:1]), (_CRASH, recent[has_crashed][:1]):
            for x in traffic.positions(which, times[which])[0]:
                mixer.play(heard, pan=0.7 * min(max(2 * x / airspace_width - 1, -1), 1))
