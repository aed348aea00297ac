"""The mixer, which turns the sounds that a scene plays at each step into stereo samples."""

import math
import numbers
import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field

import numpy as np

from retro3d.argument_errors import public
from retro3d.errors import check_int, check_range
from retro3d.sound.sound import Sound
from retro3d.sound.synth import RATE, Samples, interpolate

MAX_VOICES = 24
_MAX_BLOCK = 3600 * RATE  # samples
_INAUDIBLE = 0.002
_GLIDE_SECONDS = 0.04  # the time constant of a change in volume or pitch
_THRESHOLD = 0.85  # The limiter turns the mix down until its peaks are at this level.
_KNEE, _CEILING = 0.7, 0.98  # Soft clipping starts at the knee and never passes the ceiling.
_RELEASE_SECONDS = 0.4
_ATTACK_SPEED = 5  # The limiter's attack takes a fifth of a block.


def volume_to_gain(volume: int) -> float:
    """Convert a volume from 0 to 100 to a gain. Squaring makes the steps sound even."""
    return (volume / 100) ** 2


def spatialize(right: float, ahead: float, max_distance: float) -> tuple[float, float]:
    """Return the volume and pan of a sound at this offset from the listener."""
    distance = math.hypot(right, ahead)
    volume = max(1 - distance / max_distance, 0) / (1 + 3 * distance / max_distance)
    # Never pan fully to one side, and move a nearby sound toward the center.
    return volume, 0.8 * right / max(distance, max_distance / 16)


def _clamp(name: str, value: float, low: float = -math.inf, high: float = math.inf) -> float:
    """Clamp a number that a scene computed. Only NaN and other types are errors."""
    if not isinstance(value, numbers.Real | np.bool_):
        raise TypeError(f"{name} must be a number, not {type(value).__name__}")
    if math.isnan(value):
        raise ValueError(f"{name} must be a number, not NaN")
    return min(max(float(value), low), high)


def _pan_gains(volume: float, pan: float) -> Samples:
    """Return the left and right gains, by the constant-power pan law."""
    angle = (_clamp("pan", pan, -1, 1) + 1) * math.pi / 4
    volume = _clamp("volume", volume, 0, 4)
    return np.array([volume * math.cos(angle), volume * math.sin(angle)], np.float32)


@dataclass(eq=False)
class _Voice:
    """A voice is one sound being played. It glides to its targets, since a jump would click."""

    sound: Sound
    loops: bool
    target_gains: Samples
    target_pitch: float
    gains: Samples = field(init=False)
    pitch: float = field(init=False)
    position: float = 0.0  # in the sound's samples

    def __post_init__(self) -> None:
        self.gains = self.target_gains * (not self.loops)  # A loop fades in from silence.
        self.pitch = self.target_pitch

    @property
    def is_silent(self) -> bool:
        has_ended = (
            not self.loops and self.position > 0 and self.position >= len(self.sound.samples)
        )
        return has_ended or max(*self.gains, *self.target_gains) < _INAUDIBLE

    @property
    def priority(self) -> float:
        """A quiet or nearly finished voice has a low priority, so it is dropped first."""
        remaining = 1 - self.position / len(self.sound.samples) if self.position else 1
        return float(self.target_gains.sum()) * remaining

    def add_to(self, block: Samples, ramp: Samples) -> None:
        """Resample the next part of the sound and add it to `block`. `ramp` rises from 0 to 1."""
        samples = self.sound.samples if self.loops else self.sound.declicked
        count = len(ramp)
        t = 1 - math.exp(-count / RATE / _GLIDE_SECONDS)
        self.pitch += (self.target_pitch - self.pitch) * t
        speed = self.pitch * self.sound.rate / RATE
        if speed == 1 and self.position + count <= len(samples) and self.position.is_integer():
            wave = samples[int(self.position) : int(self.position) + count]
        else:
            positions = self.position + speed * np.arange(count)
            wave = interpolate(samples, positions)
            if not self.loops:
                wave[positions >= len(samples)] = 0
        self.position += speed * count
        if self.loops:
            self.position %= len(samples)
        change = (self.target_gains - self.gains) * t
        gains = self.gains[:, None] + change[:, None] * ramp
        if wave.ndim == 2:
            # Split stereo into mid and side signals. Panning narrows the side, so that a sound
            # that is fully to one side loses neither channel.
            left, right = wave.T
            wave, side = (left + right) / 2, (left - right) / 2 * gains.min(axis=0)
            block += side, -side
        block += wave * gains
        self.gains = self.gains + change


@public
class Mixer:
    """A Mixer adds up the sounds that a scene plays. Another thread may call `mix`."""

    def __init__(
        self, start_job: Callable[[Callable[[], Samples]], Future[Samples]] | None = None
    ) -> None:
        """If given, `start_job` synthesizes sounds in the background; each plays once ready."""
        if not (start_job is None or callable(start_job)):
            raise TypeError(f"start_job must be a function, not {type(start_job).__name__}")
        self._start_job, self._lock = start_job, threading.Lock()
        self._voices: list[_Voice] = []
        self._loops: dict[Sound, _Voice] = {}
        self._requests: dict[tuple[Sound, bool], _Voice] = {}  # in this step
        self._synthesis_jobs: dict[Sound, Future[Samples]] = {}
        self._last_values: dict[str, float] = {}
        self._totals: dict[str, float] = {}
        self._is_paused = False
        self._limiter_gain = 1.0
        self._level: float | None = None  # the gain at the end of the last block
        self.gain = 1.0

    @property
    def gain(self) -> float:
        """The gain of the whole mix, from 0 to 1."""
        return self._gain

    @gain.setter
    def gain(self, gain: float) -> None:
        self._gain = check_range("gain", _clamp("gain", gain), 0, 1)

    def play(self, sound: Sound, volume: float = 1, pan: float = 0, pitch: float = 1) -> None:
        """Play a sound once. `pan` is from -1 (left) to 1, and `pitch` 2 is an octave up."""
        self._request(sound, False, volume, pan, pitch)

    def loop(self, sound: Sound, volume: float = 1, pan: float = 0, pitch: float = 1) -> None:
        """Keep a sound looping for this step. It fades out after a step without this call."""
        self._request(sound, True, volume, pan, pitch)

    def change(self, name: str, value: float) -> float:
        """Return how much a value has grown since the last call with this name, or 0 at first."""
        value = _clamp("value", value)
        previous, self._last_values[name] = self._last_values.get(name, value), value
        return 0.0 if value == previous else value - previous  # inf - inf would be NaN.

    def count(self, name: str, amount: float) -> bool:
        """Add to a named total, and return whether it passed an integer, as for a footstep."""
        if math.isinf(amount := _clamp("amount", amount)):
            raise ValueError(f"amount must be finite, not {amount}")
        passed, self._totals[name] = divmod(self._totals.get(name, 0.5) + amount, 1)
        return passed > 0

    def _request(self, sound: Sound, loops: bool, volume: float, pan: float, pitch: float) -> None:
        if not isinstance(sound, Sound):
            raise TypeError(f"sound must be a retro3d.Sound, not {type(sound).__name__}")
        pitch = _clamp("pitch", pitch, 1 / 16, 16)
        voice = _Voice(sound, loops, _pan_gains(volume, pan), pitch)
        # Keep only the loudest request, since copies that start together just sound louder.
        earlier = self._requests.get((sound, loops))
        if earlier is None or earlier.priority < voice.priority:
            self._requests[sound, loops] = voice
        if self._start_job and not sound.is_ready and sound not in self._synthesis_jobs:
            self._synthesis_jobs[sound] = self._start_job(lambda: sound.samples)

    def end_step(self) -> None:
        """Start the sounds requested in this step, and fade the loops that were not requested."""
        for sound in [sound for sound, job in self._synthesis_jobs.items() if job.done()]:
            self._synthesis_jobs.pop(sound).result()  # This raises any error from the job.
        requests, self._requests = self._requests, {}
        with self._lock:
            self._is_paused = False
            for sound, voice in list(self._loops.items()):
                if new := requests.pop((sound, True), None):
                    voice.target_gains, voice.target_pitch = new.target_gains, new.target_pitch
                elif voice.is_silent:
                    del self._loops[sound]
                else:
                    voice.target_gains = _pan_gains(0, 0)
            self._loops |= {voice.sound: voice for voice in requests.values() if voice.loops}
            self._voices += [v for v in requests.values() if not (v.loops or v.is_silent)]
            # Steal the voices of lowest priority. Those already playing fade out.
            if len(self._voices) > MAX_VOICES:
                self._voices.sort(key=lambda voice: voice.priority, reverse=True)
                self._voices[MAX_VOICES:] = [v for v in self._voices[MAX_VOICES:] if v.position]
                for voice in self._voices[MAX_VOICES:]:
                    voice.target_gains = _pan_gains(0, 0)

    def pause(self) -> None:
        """Fade out. Each sound resumes from the same position after the next step."""
        self._is_paused = True

    def stop(self) -> None:
        """End every sound. Audible ones fade out, since a sudden end would click."""
        with self._lock:
            self._voices = [*self._voices, *self._loops.values()] if self._level else []
            self._loops = {}
            for voice in self._voices:
                voice.target_gains = _pan_gains(0, 0)

    def forget(self) -> None:
        """Clear the values that `change` and `count` keep."""
        self._last_values.clear()
        self._totals.clear()

    @property
    def is_in_use(self) -> bool:
        return bool(self._voices or self._loops)

    def mix(self, count: int) -> Samples:
        """Return the next (count, 2) samples, left and right. They never reach -1 or 1."""
        count = check_int("count", count, 1, _MAX_BLOCK)
        block = np.zeros((2, count), np.float32)
        ramp = np.linspace(1 / count, 1, count, dtype=np.float32)
        with self._lock:
            level = 0.0 if self._is_paused else self.gain
            previous, self._level = level if self._level is None else self._level, level
            if self._is_paused and not previous:
                return block.T
            for voice in (*self._voices, *self._loops.values()):
                if (voice.sound.is_ready or not self._start_job) and not voice.is_silent:
                    voice.add_to(block, ramp)
            self._voices = [voice for voice in self._voices if not voice.is_silent]
        self._limit_peaks(block, ramp)
        block *= previous + (level - previous) * ramp
        return block.T

    def _limit_peaks(self, block: Samples, ramp: Samples) -> None:
        """Apply a limiter with a fast attack and a slow release, and then soft-clip the rest."""
        peak, previous = float(abs(block).max()), self._limiter_gain
        recovered = previous * (1 + len(ramp) / RATE / _RELEASE_SECONDS)
        self._limiter_gain = min(recovered, _THRESHOLD / max(peak, _THRESHOLD))
        speed = _ATTACK_SPEED if self._limiter_gain < previous else 1
        block *= previous + (self._limiter_gain - previous) * np.minimum(speed * ramp, 1)
        if peak > _KNEE:
            headroom, clipped = _CEILING - _KNEE, block.clip(-_KNEE, _KNEE)
            block[:] = clipped + headroom * np.tanh((block - clipped) / headroom)
