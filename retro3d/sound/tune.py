"""A step sequencer that turns a few lines of text into looping music."""

import re
from functools import cache
from typing import NamedTuple

import numpy as np

from retro3d.sound import synth
from retro3d.sound.synth import Samples

_NOTE = re.compile(r"([0-9a-f])-*")
_STEPS_PER_BAR = 8
_ECHO_STEPS, _ECHO_LEVEL = 3, 0.3


class TunePart(NamedTuple):
    """A TunePart is one instrument's pattern, which repeats to fill the tune.

    Each character of `notes` is an eighth of a bar: a hexadecimal digit is a scale degree from 0,
    `-` holds a note and `.` is a rest. Spaces are ignored. The noise wave makes a drum.
    """

    wave: str
    octave: int
    level: float
    notes: str
    follows_chords: bool = True  # Degrees count from the bar's chord rather than from the key.
    swells: bool = False


class Tune(NamedTuple):
    tempo: int  # quarter notes per minute
    key: int  # a MIDI note
    scale: tuple[int, ...]  # semitones above the key
    chords: str  # the degree of each bar's root
    parts: tuple[TunePart, ...]

    def samples(self) -> Samples:
        """Render one loop. Notes that last past the end wrap to the start, so there is no seam."""
        roots = [int(root) for root in self.chords.replace(" ", "")]
        step = synth.sample_count(30 / self.tempo)  # samples per eighth note
        steps = _STEPS_PER_BAR * len(roots)

        @cache
        def note(part: TunePart, degree: int, length: int) -> Samples:
            octave, index = divmod(degree, len(self.scale))
            pitch = synth.midi_to_hertz(self.key + 12 * (part.octave + octave) + self.scale[index])
            extra_steps = -0.5 if part.wave == "noise" else 1  # Drums stop early; notes overlap.
            instrument = synth.swell if part.swells else synth.pluck
            seconds = (length + extra_steps) * step / synth.RATE
            return part.level * instrument(part.wave, pitch, seconds)

        track = np.zeros((steps + 1) * step, np.float32)
        for part in self.parts:
            for match in _NOTE.finditer((part.notes.replace(" ", "") * steps)[:steps]):
                root = roots[match.start() // _STEPS_PER_BAR] * part.follows_chords
                wave = note(part, root + int(match[1], 16), len(match[0]))
                track[match.start() * step :][: len(wave)] += wave
        loop = track[:-step]
        loop[:step] += track[-step:]
        return loop + _ECHO_LEVEL * np.roll(loop, _ECHO_STEPS * step)
