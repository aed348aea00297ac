"""Looping music, from a few lines of text."""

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
    """One voice. Its `notes` have a sign for each eighth of a bar, and repeat to fill the tune.

    A hexadecimal digit is a degree of the scale from 0, `-` holds a note, and `.` is a rest.
    Blanks are for the eye. Noise makes a drum, whose degree only sets how bright it is.
    """

    wave: str
    octave: int
    level: float
    notes: str
    follows_chords: bool = True  # degrees count from the bar's chord, and not from the key
    swells: bool = False


class Tune(NamedTuple):
    tempo: int  # quarter notes a minute
    key: int  # a MIDI note
    scale: tuple[int, ...]  # semitones above the key
    chords: str  # the degree of each bar's root
    parts: tuple[TunePart, ...]

    def samples(self) -> Samples:
        """One time round. What rings past the end is heard at the start, so there is no seam."""
        roots = [int(root) for root in self.chords.replace(" ", "")]
        step, steps = synth.sample_count(30 / self.tempo), _STEPS_PER_BAR * len(roots)

        @cache
        def note(part: TunePart, degree: int, length: int) -> Samples:
            octave, within = divmod(degree, len(self.scale))
            pitch = synth.hertz_of(self.key + 12 * (part.octave + octave) + self.scale[within])
            ring = -0.5 if part.wave == "noise" else 1
            make = synth.swelling if part.swells else synth.struck
            return part.level * make(part.wave, pitch, (length + ring) * step / synth.RATE)

        track = np.zeros((steps + 1) * step, np.float32)
        for part in self.parts:
            for found in _NOTE.finditer((part.notes.replace(" ", "") * steps)[:steps]):
                root = roots[found.start() // _STEPS_PER_BAR] * part.follows_chords
                wave = note(part, root + int(found[1], 16), len(found[0]))
                track[found.start() * step :][: len(wave)] += wave
        loop = track[:-step]
        loop[:step] += track[-step:]
        return loop + _ECHO_LEVEL * np.roll(loop, _ECHO_STEPS * step)
