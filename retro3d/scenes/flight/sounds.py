"""The flight's sounds: an engine that follows the throttle, the wind, a touchdown and a crash."""

from retro3d.scenes.course.sounds import play_race_sounds
from retro3d.scenes.flight.aircraft import MAX_SPEED
from retro3d.scenes.flight.state import FlightState
from retro3d.sound.mixer import Mixer
from retro3d.sound.sound import effect
from retro3d.sound.synth import layer, pluck, tone, tremolo

# A jet is a drone, a turbine's whine and exhaust noise. Each fits the loop in whole cycles.
_JET = effect(
    0.33,
    lambda: layer(
        0.4 * tone("saw", 120, 4),
        0.08 * tone("sine", 1450, 4) + 0.05 * tone("sine", 2183, 4),
        tone("noise", 1300, 4),
    ),
)
# A piston engine is a low rasp, which each blade of the propeller chops.
_PISTON = effect(
    0.33,
    lambda: layer(
        tone("saw", 72, 4) + 0.5 * tone("square", 36, 4) + 0.3 * tone("triangle", 145, 4),
        0.7 * tremolo(tone("noise", 900, 4), 36, 0.9),
    ),
)
_TIRES = effect(
    0.5, lambda: layer(pluck("noise", (2600, 500), 0.3), pluck("sine", (110, 50), 0.25))
)
_WIND = effect(0.12, lambda: tone("noise", 1100, 5) + 0.4 * tone("noise", 3700, 5))
_CRASH = effect(
    1.0, lambda: layer(pluck("noise", (5000, 900, 200), 1.8), pluck("triangle", (90, 30), 1))
)


def play_sounds(flight: FlightState, mixer: Mixer) -> None:
    play_race_sounds(flight.race, mixer)
    if mixer.change("crashed", flight.crashed) > 0:
        mixer.play(_CRASH)
    if mixer.change("landed", flight.landed) > 0:
        mixer.play(_TIRES)
    if not flight.crashed:
        throttle, pace = flight.aircraft.throttle, min(flight.speed / MAX_SPEED, 1.5)
        engine = _JET if flight.aircraft.name == "jet" else _PISTON
        mixer.loop(engine, 0.45 + 0.55 * throttle, pitch=0.7 + 0.7 * throttle + 0.2 * pace)
        mixer.loop(_WIND, pace**2 * (0.5 if flight.in_cockpit else 1), pitch=0.6 + pace)
