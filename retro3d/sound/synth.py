"""A small synthesizer: wavetable oscillators, envelopes and functions that combine them.

Samples are floats from -1 to 1, at `RATE` samples per second.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

RATE = 44_100
WAVES = ("sine", "triangle", "square", "saw", "noise")
Samples = NDArray[np.float32]
# A contour is one value, or several evenly spaced ones to interpolate between.
Contour = float | Sequence[float]

_TABLE_LENGTH = 2048
# Waves are band-limited, since the high harmonics of an ideal square wave would cause aliasing.
_MAX_HARMONIC_HZ = 7000
_DECLICK_SECONDS = 0.003


def sample_count(seconds: float) -> int:
    return max(round(seconds * RATE), 1)


def _sample_contour(points: Contour | NDArray[np.float64], count: int) -> NDArray[np.float64]:
    values = np.atleast_1d(points)
    return np.interp(np.linspace(0, len(values) - 1, count), np.arange(len(values)), values)


@lru_cache(maxsize=256)
def _wavetable(wave: str, harmonics: int) -> NDArray[np.float64]:
    """Build one cycle of a wave from its Fourier series (additive synthesis)."""
    n = np.arange(1, harmonics + 1)
    amplitudes = {
        "sine": n == 1,
        "triangle": np.sin(n * np.pi / 2) / n**2,
        "square": n % 2 / n,
        "saw": 1 / n,
    }[wave]
    cycle = np.fft.irfft(np.append(0, -1j * amplitudes), _TABLE_LENGTH)
    return np.asarray(cycle / abs(cycle).max())


def tone(wave: str, pitch: Contour, seconds: float) -> Samples:
    """Generate a wave of constant volume. `pitch` is in hertz, and may slide.

    A whole number of cycles loops seamlessly. Noise takes `pitch` random values per second.
    """
    pitches = np.exp(_sample_contour(np.log(pitch), sample_count(seconds)))
    phases = (np.cumsum(pitches) - pitches[0]) / RATE
    if wave == "noise":
        count = max(round(pitches.sum() / RATE), 1)
        table = np.random.default_rng(count).uniform(-1, 1, count)
    else:
        table = _wavetable(wave, int(np.clip(_MAX_HARMONIC_HZ / pitches.max(), 1, 200)))
        phases *= len(table)
    return interpolate(table, phases).astype(np.float32)


def interpolate(samples: NDArray[np.floating], positions: NDArray[np.float64]) -> Samples:
    """Interpolate linearly at fractional positions, wrapping from the last sample to the first."""
    indices = positions.astype(np.intp)
    left = samples.take(indices % len(samples), axis=0).T
    right = samples.take((indices + 1) % len(samples), axis=0).T
    return (left + (right - left) * (positions - indices)).T.astype(np.float32)


def apply_envelope(samples: Samples, *levels: float) -> Samples:
    """Apply a volume envelope that passes through evenly spaced levels."""
    return declick(samples * _sample_contour(levels, len(samples)).astype(np.float32))


def pluck(wave: str, pitch: Contour, seconds: float) -> Samples:
    """Generate a tone that decays, like something hit or plucked."""
    return apply_envelope(tone(wave, pitch, seconds), 1, 0.55, 0.3, 0.16, 0.08, 0.035, 0)


def swell(wave: str, pitch: Contour, seconds: float) -> Samples:
    """Generate a tone that fades in and out, like a breath."""
    return apply_envelope(tone(wave, pitch, seconds), 0, 0.8, 1, 0.8, 0.4, 0)


def tremolo(samples: Samples, hertz: Contour, depth: float = 0.7) -> Samples:
    """Apply tremolo (amplitude modulation), which makes a growl, a rattle or a propeller."""
    return samples * (1 - depth / 2 * (1 + tone("sine", hertz, len(samples) / RATE)))


def declick(samples: Samples) -> Samples:
    """Fade both ends briefly, because a wave that starts or stops away from zero clicks."""
    count = min(sample_count(_DECLICK_SECONDS), len(samples) // 2)
    ramp, faded = np.linspace(0, 1, count, dtype=np.float32), samples.copy()
    faded[:count].T[:] *= ramp  # Transposing lets the ramp apply to both channels of stereo.
    faded[len(faded) - count :].T[:] *= ramp[::-1]
    return faded


def layer(*parts: Samples) -> Samples:
    total = np.zeros(max(map(len, parts)), np.float32)
    for part in parts:
        total[: len(part)] += part
    return total


def delay(seconds: float, samples: Samples) -> Samples:
    return np.pad(samples, (round(seconds * RATE), 0))


def midi_to_hertz(note: float) -> float:
    """Return the frequency of a MIDI note number. Note 60 is middle C."""
    return float(440 * 2 ** ((note - 69) / 12))


def jingle(wave: str, notes: Iterable[int], gap: float, note_seconds: float) -> Samples:
    """Play MIDI notes that start `gap` seconds apart and each last `note_seconds`."""
    tones = [pluck(wave, midi_to_hertz(note), note_seconds) for note in notes]
    return layer(*(delay(index * gap, samples) for index, samples in enumerate(tones)))


def normalize(samples: Samples, peak: float) -> Samples:
    return samples * np.float32(peak / (abs(samples).max() or 1))
