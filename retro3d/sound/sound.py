"""The Sound class, which holds samples from an array, a file or a function."""

from collections.abc import Callable
from functools import cached_property
from os import PathLike

import numpy as np
from numpy.typing import ArrayLike

from retro3d import limits
from retro3d.argument_errors import public
from retro3d.errors import check_range
from retro3d.formats.sound_files import read_sound
from retro3d.keys import check_name
from retro3d.sound import synth
from retro3d.sound.synth import RATE, Contour, Samples


@public
class Sound:
    """A Sound holds (n,) mono or (n, 2) stereo samples, for a `Mixer` to play."""

    def __init__(
        self, source: str | PathLike[str] | ArrayLike | Callable[[], ArrayLike], rate: int = RATE
    ) -> None:
        """Load a WAV, Ogg, FLAC or MP3 file, or take floats from -1 to 1 at `rate` hertz.

        `source` may also be a function that returns the floats. It is called on first use.
        """
        if isinstance(source, str | PathLike):
            if rate != RATE:
                raise ValueError("rate is only for samples; a file has its own")
            source, rate = read_sound(source)
        self.rate = check_range("rate", rate, *limits.SAMPLE_RATES)
        self._generator = source if callable(source) else None
        self._samples = None if callable(source) else _checked(source)

    @classmethod
    def tone(
        cls, pitch: Contour, seconds: float, wave: str = "square", fade: bool = True
    ) -> "Sound":
        """Make a beep. `pitch` is a frequency in hertz, or several to slide through."""
        wave = check_name(wave, synth.WAVES, "a wave")
        seconds = check_range("seconds", seconds, 0.001, 600)
        pitches = [check_range("pitch", each, 1, RATE / 2) for each in np.ravel(pitch)]
        if not pitches:
            raise ValueError("pitch must be one number or several")
        return cls(0.5 * (synth.pluck if fade else synth.tone)(wave, pitches, seconds))

    @property
    def is_ready(self) -> bool:
        return self._samples is not None

    @property
    def samples(self) -> Samples:
        if self._samples is None:
            assert self._generator is not None
            self._samples = _checked(self._generator())
        return self._samples

    @cached_property
    def declicked(self) -> Samples:
        """The samples with a short fade at each end, for playing once without a click."""
        return synth.declick(self.samples)


def _checked(source: ArrayLike) -> Samples:
    samples = np.asarray(source)
    if samples.shape[1:] == (1,):
        samples = samples[:, 0]
    is_mono_or_stereo = samples.ndim == 1 or samples.shape[1:] == (2,)
    if not is_mono_or_stereo or samples.dtype.kind != "f" or not samples.size:
        raise ValueError(
            f"a sound is (n,) or (n, 2) floats from -1 to 1, not {samples.shape} {samples.dtype}"
        )
    if not (abs(samples) <= 16).all():  # Slight overshoot is common, and the limiter handles it.
        raise ValueError("a sound's samples must be from about -1 to 1")
    return samples.astype(np.float32, "C")


def generate_if_user_defined(sound: Sound) -> Sound:
    """Generate a user's sound now, since its function may use the global random numbers."""
    module = getattr(getattr(sound, "_generator", None), "__module__", None) or ""
    if isinstance(sound, Sound) and not module.startswith("retro3d."):
        _ = sound.samples
    return sound


def effect(peak: float, generator: Callable[[], Samples]) -> Sound:
    """Make a sound that is synthesized on first use and normalized to the given peak."""
    return Sound(lambda: synth.normalize(generator(), peak))
