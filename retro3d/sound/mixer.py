"""From what a scene plays at each step to stereo samples."""

import math
import numbers
import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field

import numpy as np

from retro3d.errors import check_range, check_whole
from retro3d.slips import public
from retro3d.sound.sound import Sound
from retro3d.sound.synth import RATE, Samples, read_between

MAX_VOICES = 24
_LONGEST_BLOCK = 3600 * RATE  # samples
_INAUDIBLE = 0.002
_GLIDE = 0.04  # seconds for a loop to go most of the way to a new volume or pitch
_KNEE, _LOUDEST, _CEILING = 0.7, 0.85, 0.98
_RECOVERY = 0.4  # seconds
_HASTE = 5  # how many times faster than a block the limiter comes down


def gain_of(volume: int) -> float:
    """For a volume from 0 to 100. The ear hears even steps where the gain goes by squares."""
    return (volume / 100) ** 2


def placed(right: float, ahead: float, reach: float) -> tuple[float, float]:
    """The volume and pan of a sound at this offset from the ear. It is silent beyond `reach`."""
    distance = math.hypot(right, ahead)
    volume = max(1 - distance / reach, 0) / (1 + 3 * distance / reach)
    # Nothing is heard by one ear alone, and what is close is heard by both alike.
    return volume, 0.8 * right / max(distance, reach / 16)


def _clamped(name: str, value: float, low: float = -math.inf, high: float = math.inf) -> float:
    """Scenes compute these numbers, so one past an end is no slip. NaN and other types are."""
    if not isinstance(value, numbers.Real | np.bool_):
        raise TypeError(f"{name} must be a number, not {type(value).__name__}")
    if math.isnan(value):
        raise ValueError(f"{name} must be a number, not NaN")
    return min(max(float(value), low), high)


def _gains(volume: float, pan: float) -> Samples:
    """For the left and right. The power is the same at any pan."""
    turn = (_clamped("pan", pan, -1, 1) + 1) * math.pi / 4
    volume = _clamped("volume", volume, 0, 4)
    return np.array([volume * math.cos(turn), volume * math.sin(turn)], np.float32)


@dataclass(eq=False)
class _Voice:
    sound: Sound
    loops: bool
    #: What was asked for. A loop glides there, since a jump would click.
    wanted_gains: Samples
    wanted_pitch: float
    gains: Samples = field(init=False)
    pitch: float = field(init=False)
    place: float = 0.0  # in the sound's samples

    def __post_init__(self) -> None:
        self.gains, self.pitch = self.wanted_gains * (not self.loops), self.wanted_pitch

    @property
    def is_silent(self) -> bool:
        has_ended = not self.loops and self.place > 0 and self.place >= len(self.sound.samples)
        return has_ended or max(*self.gains, *self.wanted_gains) < _INAUDIBLE

    @property
    def importance(self) -> float:
        """Most sounds die away, so one that is nearly over is not missed."""
        left = 1 - self.place / len(self.sound.samples) if self.place else 1
        return float(self.wanted_gains.sum()) * left

    def add_to(self, block: Samples, ramp: Samples) -> None:
        samples, count = self.sound.samples if self.loops else self.sound.eased, len(ramp)
        share = 1 - math.exp(-count / RATE / _GLIDE)
        self.pitch += (self.wanted_pitch - self.pitch) * share
        speed = self.pitch * self.sound.rate / RATE
        if speed == 1 and self.place + count <= len(samples) and self.place.is_integer():
            wave = samples[int(self.place) : int(self.place) + count]
        else:
            places = self.place + speed * np.arange(count)
            wave = read_between(samples, places)
            if not self.loops:
                wave[places >= len(samples)] = 0
        self.place += speed * count
        if self.loops:
            self.place %= len(samples)
        change = (self.wanted_gains - self.gains) * share
        block += wave * (self.gains[:, None] + change[:, None] * ramp)
        self.gains = self.gains + change


@public
class Mixer:
    """A scene plays on one thread, while another may take the samples."""

    def __init__(
        self, start_job: Callable[[Callable[[], Samples]], Future[Samples]] | None = None
    ) -> None:
        """With `start_job`, a sound is synthesized through it and joins in when it is ready."""
        if not (start_job is None or callable(start_job)):
            raise TypeError(f"start_job must be a function, not {type(start_job).__name__}")
        self._start_job, self._lock = start_job, threading.Lock()
        self._voices: list[_Voice] = []
        self._loops: dict[Sound, _Voice] = {}
        self._asked: dict[tuple[Sound, bool], _Voice] = {}  # in this step
        self._being_made: dict[Sound, Future[Samples]] = {}
        self._last_values: dict[str, float] = {}
        self._totals: dict[str, float] = {}
        self._is_paused = False
        self._limit = 1.0
        self._level: float | None = None  # the gain at the end of the last block
        self.gain = 1.0

    @property
    def gain(self) -> float:
        """The gain of the whole mix, from 0 to 1."""
        return self._gain

    @gain.setter
    def gain(self, gain: float) -> None:
        self._gain = check_range("gain", _clamped("gain", gain), 0, 1)

    def play(self, sound: Sound, volume: float = 1, pan: float = 0, pitch: float = 1) -> None:
        """Play once. `pan` runs from -1 at the left to 1, and a `pitch` of 2 is an octave up."""
        self._ask(sound, False, volume, pan, pitch)

    def loop(self, sound: Sound, volume: float = 1, pan: float = 0, pitch: float = 1) -> None:
        """Keep a sound going round for this step. It fades once a step goes by without it."""
        self._ask(sound, True, volume, pan, pitch)

    def change(self, name: str, value: float) -> float:
        """How much a value has grown since the last call with this name; at first, 0."""
        value = _clamped("value", value)
        before, self._last_values[name] = self._last_values.get(name, value), value
        return 0.0 if value == before else value - before  # infinity less itself would be NaN

    def count(self, name: str, amount: float) -> bool:
        """Add to a total, and say whether it has passed a whole number: a beat or a footstep."""
        if math.isinf(amount := _clamped("amount", amount)):
            raise ValueError(f"amount must be finite, not {amount}")
        passed, self._totals[name] = divmod(self._totals.get(name, 0.5) + amount, 1)
        return passed > 0

    def _ask(self, sound: Sound, loops: bool, volume: float, pan: float, pitch: float) -> None:
        if not isinstance(sound, Sound):
            raise TypeError(f"sound must be a retro3d.Sound, not {type(sound).__name__}")
        pitch = _clamped("pitch", pitch, 1 / 16, 16)
        voice = _Voice(sound, loops, _gains(volume, pan), pitch)
        # Copies of a sound that start together only add up to one loud one.
        rival = self._asked.get((sound, loops))
        if rival is None or rival.importance < voice.importance:
            self._asked[sound, loops] = voice
        if self._start_job and not sound.is_ready and sound not in self._being_made:
            self._being_made[sound] = self._start_job(lambda: sound.samples)

    def end_step(self) -> None:
        """Start what has been asked for since the last call, and fade the loops that were not."""
        for sound in [sound for sound, job in self._being_made.items() if job.done()]:
            self._being_made.pop(sound).result()  # raises what its recipe raised
        asked, self._asked = self._asked, {}
        with self._lock:
            self._is_paused = False
            for sound, voice in list(self._loops.items()):
                if new := asked.pop((sound, True), None):
                    voice.wanted_gains, voice.wanted_pitch = new.wanted_gains, new.wanted_pitch
                elif voice.is_silent:
                    del self._loops[sound]
                else:
                    voice.wanted_gains = _gains(0, 0)
            self._loops |= {voice.sound: voice for voice in asked.values() if voice.loops}
            self._voices += [v for v in asked.values() if not (v.loops or v.is_silent)]
            if len(self._voices) > MAX_VOICES:
                self._voices.sort(key=lambda voice: voice.importance, reverse=True)
                self._voices[MAX_VOICES:] = [v for v in self._voices[MAX_VOICES:] if v.place]
                for voice in self._voices[MAX_VOICES:]:
                    voice.wanted_gains = _gains(0, 0)

    def pause(self) -> None:
        """Fade out. Every sound keeps its place, and goes on from there after the next step."""
        self._is_paused = True

    def stop(self) -> None:
        """End every sound. They fade if they are being heard, since a sudden end would click."""
        with self._lock:
            self._voices = [*self._voices, *self._loops.values()] if self._level else []
            self._loops = {}
            for voice in self._voices:
                voice.wanted_gains = _gains(0, 0)

    def forget(self) -> None:
        """Drop what `change` and `count` remember."""
        self._last_values.clear()
        self._totals.clear()

    @property
    def is_in_use(self) -> bool:
        return bool(self._voices or self._loops)

    def mix(self, count: int) -> Samples:
        """The next (count, 2) samples, left and right. They never reach -1 or 1."""
        count = check_whole("count", count, 1, _LONGEST_BLOCK)
        block = np.zeros((2, count), np.float32)
        ramp = np.linspace(1 / count, 1, count, dtype=np.float32)
        with self._lock:
            level = 0.0 if self._is_paused else self.gain
            before, self._level = level if self._level is None else self._level, level
            if self._is_paused and not before:
                return block.T
            for voice in (*self._voices, *self._loops.values()):
                if (voice.sound.is_ready or not self._start_job) and not voice.is_silent:
                    voice.add_to(block, ramp)
            self._voices = [voice for voice in self._voices if not voice.is_silent]
        self._limit_peaks(block, ramp)
        block *= before + (level - before) * ramp
        return block.T

    def _limit_peaks(self, block: Samples, ramp: Samples) -> None:
        """Turn a loud mix down at once and back up slowly, and round off what gets through."""
        peak, before = float(abs(block).max()), self._limit
        recovered = before * (1 + len(ramp) / RATE / _RECOVERY)
        self._limit = min(recovered, _LOUDEST / max(peak, _LOUDEST))
        haste = _HASTE if self._limit < before else 1
        block *= before + (self._limit - before) * np.minimum(haste * ramp, 1)
        if peak > _KNEE:
            room, inside = _CEILING - _KNEE, block.clip(-_KNEE, _KNEE)
            block[:] = inside + room * np.tanh((block - inside) / room)
