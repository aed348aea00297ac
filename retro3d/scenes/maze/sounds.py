"""The maze's sound: an effect for each happening, footsteps, and the level's tune."""

import math

from retro3d.formats.cub.enemies import ENEMY_EVENTS, ENEMY_TYPES
from retro3d.scenes.maze.level import Level
from retro3d.scenes.maze.tunes import ANY_MAP, TUNES
from retro3d.sound.mixer import Mixer, spatialize
from retro3d.sound.sound import Sound, effect
from retro3d.sound.synth import Samples, delay, jingle, layer, pluck, swell, tremolo

_EARSHOT = 22.0  # cells
_LOW_HEALTH = 25


def _thud(pitch: float, seconds: float) -> Samples:
    """Return a thud. It includes noise, since small speakers would lose a low tone alone."""
    body = pluck("triangle", (pitch, pitch / 2), seconds)
    return layer(body, 0.6 * pluck("noise", (14 * pitch, 3 * pitch), 0.7 * seconds))


def _click(pitch: float) -> Samples:
    return layer(pluck("square", pitch, 0.03), pluck("noise", 7000, 0.025))


def _shot(bright: float, seconds: float) -> Samples:
    crack = pluck("noise", (bright, bright / 4, bright / 12), seconds)
    return layer(crack, 0.8 * _thud(170, seconds / 2))


def _voice(pitches: tuple[float, ...], seconds: float, flutter: float = 30) -> Samples:
    breath = swell("noise", [9 * pitch for pitch in pitches], seconds)
    return tremolo(layer(swell("saw", pitches, seconds), 0.4 * breath), flutter, 0.6)


def _grind(pitches: tuple[float, ...], seconds: float) -> Samples:
    return tremolo(swell("noise", pitches, seconds), 19, 0.6)


def _spell(pitches: tuple[float, ...], seconds: float) -> Samples:
    fifth = swell("sine", [1.51 * pitch for pitch in pitches], seconds)
    return tremolo(layer(swell("triangle", pitches, seconds), 0.6 * fifth), 13)


def _bark(pitch: float) -> Samples:
    return _voice((pitch, 1.5 * pitch, 0.7 * pitch), 0.13, 70)


def _falling(cry: Samples, seconds: float, pitch: float = 110) -> Samples:
    return layer(cry, delay(seconds, _thud(pitch, 0.25)))


#: The keys are the names of happenings.
EFFECTS: dict[str, Sound] = {
    "door-open": effect(0.4, lambda: layer(0.5 * _click(300), _grind((600, 1100, 1300), 0.6))),
    "door-close": effect(0.45, lambda: _thud(120, 0.3)),
    "locked": effect(0.35, lambda: layer(_click(180), delay(0.11, _click(150)))),
    "unlock": effect(
        0.4, lambda: layer(_click(500), delay(0.08, jingle("square", (72, 79), 0.07, 0.2)))
    ),
    "secret": effect(
        0.5,
        lambda: layer(
            _grind((400, 600, 350), 1.3), 0.5 * jingle("sine", (74, 78, 81, 84, 88), 0.11, 0.6)
        ),
    ),
    "exit": effect(0.45, lambda: jingle("square", (60, 64, 67, 72, 67, 72, 76, 84), 0.1, 0.6)),
    "key": effect(0.4, lambda: jingle("triangle", (81, 85, 88, 93), 0.07, 0.4)),
    "treasure": effect(0.3, lambda: jingle("square", (84, 91), 0.06, 0.3)),
    "ammo": effect(0.35, lambda: layer(_click(420), delay(0.07, _click(640)))),
    "health": effect(0.35, lambda: jingle("triangle", (67, 71, 74, 79), 0.05, 0.25)),
    "weapon": effect(
        0.45, lambda: layer(_click(300), delay(0.1, jingle("saw", (55, 62, 67), 0.08, 0.4)))
    ),
    "blade": effect(0.35, lambda: swell("noise", (1500, 7000, 2500), 0.17)),
    "pistol": effect(0.8, lambda: _shot(12_000, 0.3)),
    "launcher": effect(
        0.8, lambda: layer(_thud(140, 0.25), 0.6 * swell("noise", (900, 5000, 3000), 0.5))
    ),
    "switch": effect(0.25, lambda: layer(_click(260), delay(0.09, _click(390)))),
    "empty": effect(0.25, lambda: _click(900)),
    "hit": effect(0.5, lambda: _thud(240, 0.12)),
    "impact": effect(
        0.3,
        lambda: layer(pluck("noise", (9000, 2500), 0.09), 0.3 * pluck("sine", (2600, 1500), 0.16)),
    ),
    "explosion": effect(1.2, lambda: layer(_shot(3500, 1.3), _thud(90, 0.9))),
    "hurt": effect(0.65, lambda: layer(_thud(130, 0.2), 0.7 * _voice((190, 130), 0.2))),
    "death": effect(0.75, lambda: _falling(0.8 * _voice((220, 170, 110, 55), 1.1), 0.8, 80)),
}
#: The rows of ENEMY_TYPES name these. Every sound that serves as a warning rises in pitch.
_ENEMY_SOUNDS = {
    "shout": effect(
        0.55, lambda: layer(_voice((170, 210), 0.12), delay(0.15, _voice((250, 260, 170), 0.25)))
    ),
    "cock": effect(
        0.5,
        lambda: layer(
            _click(350), delay(0.1, _click(520)), 0.4 * swell("square", (500, 900), 0.25)
        ),
    ),
    "musket": effect(0.7, lambda: _shot(7000, 0.35)),
    "grunt": effect(0.5, lambda: _voice((280, 190), 0.16)),
    "scream": effect(0.6, lambda: _falling(_voice((290, 240, 100), 0.55), 0.45)),
    "bark": effect(0.55, lambda: layer(_bark(340), delay(0.2, _bark(370)))),
    "growl": effect(0.55, lambda: _voice((85, 105, 160), 0.35, 38)),
    "snap": effect(0.6, lambda: layer(_bark(420), delay(0.08, _click(700)))),
    "yelp": effect(0.4, lambda: swell("triangle", (900, 1300, 800), 0.14)),
    "whine": effect(
        0.5, lambda: _falling(swell("triangle", (1100, 1200, 700, 350), 0.5), 0.35, 150)
    ),
    "chant": effect(0.45, lambda: _spell((440, 415, 587, 554), 0.6)),
    "charge": effect(0.5, lambda: _spell((300, 500, 1200), 0.55)),
    "cast": effect(
        0.6,
        lambda: layer(pluck("saw", (1400, 200), 0.35), swell("noise", (5000, 1500), 0.35)),
    ),
    "fizzle": effect(0.45, lambda: _spell((800, 520), 0.18)),
    "fade": effect(0.55, lambda: _spell((1000, 700, 300, 90), 0.9)),
    "roar": effect(1.0, lambda: _voice((55, 90, 95, 80, 50), 1.4, 23)),
    "rumble": effect(0.85, lambda: _voice((55, 75, 140), 0.7, 17)),
    "cannon": effect(1.0, lambda: layer(_shot(4500, 0.6), 0.5 * pluck("saw", (400, 60), 0.5))),
    "bellow": effect(0.7, lambda: _voice((120, 75), 0.3, 23)),
    "collapse": effect(
        1.2, lambda: layer(_voice((130, 110, 70, 30), 2.0, 14), delay(1.3, _shot(2500, 1.6)))
    ),
}
EFFECTS |= {
    f"{name}-{event}": _ENEMY_SOUNDS[sound]
    for name, enemy_type in ENEMY_TYPES.items()
    for event, sound in zip(ENEMY_EVENTS, enemy_type.sounds, strict=True)
}
_STEP = effect(0.25, lambda: layer(_thud(130, 0.1), 0.5 * pluck("noise", (4000, 1500), 0.08)))
_HEARTBEAT = effect(0.3, lambda: layer(_thud(75, 0.14), delay(0.2, 0.7 * _thud(65, 0.14))))


def play_sounds(level: Level, mixer: Mixer, bundled_name: str) -> None:
    """Play the last update's happenings, each panned to its position, and the ambient sounds."""
    player = level.player
    east, south = player.direction
    for name, x, y in level.happenings:
        dx, dy = x - player.x, y - player.y
        volume, pan = spatialize(dy * east - dx * south, dx * east + dy * south, _EARSHOT)
        if volume:
            mixer.play(EFFECTS[name], volume, pan)
    footfall = level.gait[0] // math.tau
    if mixer.change("footfall", footfall) > 0:
        side = 1 if footfall % 2 else -1
        mixer.play(_STEP, pan=0.15 * side, pitch=1 + 0.06 * side)
    if 0 < level.health <= _LOW_HEALTH and not level.is_won and mixer.count("heartbeat", 1 / 55):
        mixer.play(_HEARTBEAT)
    mixer.loop(TUNES.get(bundled_name, ANY_MAP), 0.3 if level.is_lost or level.is_won else 1)
