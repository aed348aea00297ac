"""Play the ship's engine, and the rival's with a Doppler shift as it passes."""

from retro3d.scenes.base import STEP
from retro3d.scenes.space.landmarks import rival_pose
from retro3d.scenes.space.ship import Ship
from retro3d.sound.mixer import Mixer, spatialize
from retro3d.sound.sound import effect
from retro3d.sound.synth import tone, tremolo

_RIVAL_RANGE, _SOUND_SPEED = 60.0, 150.0
_HUM = effect(
    0.25, lambda: tone("triangle", 70, 2) + 0.3 * tone("saw", 105.5, 2) + 0.2 * tone("sine", 281, 2)
)
_EXHAUST = effect(0.3, lambda: tone("noise", 600, 4) + 0.3 * tone("noise", 2300, 4))
_RIVAL = effect(0.3, lambda: tremolo(tone("saw", 196, 2) + tone("noise", 1800, 2), 9, 0.4))


def play_engines(mixer: Mixer, ship: Ship, seconds: float) -> None:
    power, speed = ship.throttle, min(ship.velocity.length() / ship.handling.speed, 1)
    mixer.loop(_HUM, 0.4 + 0.6 * power, pitch=1 + 0.6 * power + 0.4 * speed)
    mixer.loop(_EXHAUST, power, pitch=0.7 + 0.8 * speed)

    position, orientation = ship.pose
    offset = rival_pose(seconds).position - position
    right, distance = offset.dot(orientation.right), offset.length()
    volume, pan = spatialize(right, (offset - orientation.right * right).length(), _RIVAL_RANGE)
    doppler = 1 - mixer.change("rival", distance) / STEP / _SOUND_SPEED
    mixer.loop(_RIVAL, volume, pan, min(max(doppler, 0.7), 1.3))
