"""Damaged sound files."""

import io
import struct
from functools import partial

import numpy as np
import soundfile

import retro3d
from tests.fuzzing import read


def wav_bytes(data, kind=1, width=2, channels=1, rate=8000, extensible=False, size=None):
    frame = width * channels
    header = struct.pack("<HIIHH", channels, rate, rate * frame, frame, 8 * width)
    more = struct.pack("<HHIH14x", 22, 8 * width, 0, kind) if extensible else b""
    header = struct.pack("<H", 0xFFFE if extensible else kind) + header + more
    chunks = b"WAVEfmt " + struct.pack("<I", len(header)) + header + b"LIST\x03\0\0\0odd\0"
    chunks += b"data" + struct.pack("<I", len(data) if size is None else size) + data
    return b"RIFF" + struct.pack("<I", len(chunks)) + chunks


def encoded(kind, samples, rate=8000, **options):
    file = io.BytesIO()
    soundfile.write(file, samples, rate, format=kind, **options)
    return file.getvalue()


def play_compressed(kind, rng):
    read(f"a.{kind}", encoded(kind, np.sin(np.arange(3000) / 5) / 2), play, rng)


def play(path):
    mixer = retro3d.Mixer()
    mixer.play(retro3d.Sound(path), pitch=1.3)
    mixer.end_step()
    assert abs(mixer.mix(64)).max() < 1


TARGETS = {
    "wav": partial(read, "a.wav", wav_bytes(bytes(range(48)), channels=2), play),
    "float-wav": partial(read, "a.wav", wav_bytes(bytes(range(48)), 3, 4, extensible=True), play),
    **{kind: partial(play_compressed, kind) for kind in ("ogg", "flac", "mp3")},
}
