"""Reading and writing sound files."""

import struct
import sys
import wave
from pathlib import Path

import numpy as np
import pytest

from retro3d import FileError, Sound, limits
from retro3d.formats.sound_files import write_wav
from retro3d.formats.source import protecting_inputs
from tests.fuzzing.sounds import encoded, wav_bytes

TONE = np.sin(np.arange(400_000) / 9) / 2
LEVELS_OF_WAV = np.array([0, 0.5, -0.5, -1])


@pytest.mark.parametrize("extensible", [False, True])
@pytest.mark.parametrize(
    ("kind", "width", "data"),
    [
        (1, 1, bytes([128, 192, 64, 0])),
        (1, 2, (LEVELS_OF_WAV * 2**15).astype("<i2").tobytes()),
        (1, 3, bytes.fromhex("000000 000040 0000c0 000080")),
        (1, 4, (LEVELS_OF_WAV * 2**31).astype("<i4").tobytes()),
        (3, 4, LEVELS_OF_WAV.astype("<f4").tobytes()),
        (3, 8, LEVELS_OF_WAV.astype("<f8").tobytes()),
    ],
    ids=range(6),
)
def test_each_kind_of_wav_gives_the_same_samples(kind, width, data, extensible):
    pairs = np.reshape(LEVELS_OF_WAV, (2, 2)).tolist()
    cases = (1, None, LEVELS_OF_WAV), (2, 2**32 - 1, pairs), (4, None, [-0.25])
    for channels, size, expected in cases:
        Path("a.wav").write_bytes(wav_bytes(data, kind, width, channels, 22050, extensible, size))
        sound = Sound(Path("a.wav"))
        assert (sound.samples.tolist(), sound.rate) == (list(expected), 22050)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"ID3\x04" + bytes(99), "is not a WAV, Ogg"),
        (wav_bytes(bytes(40))[:-9], "cut off"),
        (wav_bytes(bytes(40), kind=2), "damaged"),
        (wav_bytes(bytes(40), channels=0), "header"),
        (wav_bytes(b""), "holds no sound"),
        (wav_bytes(struct.pack("<f", np.nan), 3, 4), "not a number"),
        (bytes(2000), "larger than the limit"),
    ],
    ids=range(7),
)
def test_a_bad_wav_is_named(content, cause, monkeypatch):
    monkeypatch.setattr(limits, "SOUND_FILE_BYTES", 1000)
    Path("a.wav").write_bytes(content)
    with pytest.raises(FileError, match=f"a.wav: .*{cause}"):
        Sound("a.wav")


@pytest.mark.parametrize("signature", [b"RF64", b"BW64"])
def test_rf64_takes_its_length_from_its_own_chunk(signature):
    sizes = b"ds64" + struct.pack("<IQQQI", 28, 0, 4, 2, 0)
    chunks = wav_bytes(struct.pack("<2h", 2**14, -(2**14)), size=2**32 - 1)[12:]
    Path("a.wav").write_bytes(
        signature + b"\xff\xff\xff\xffWAVE" + sizes + chunks + b"LIST\0\0\0\0"
    )
    assert Sound("a.wav").samples.tolist() == [0.5, -0.5]


def test_24_bits_padded_to_32_keep_their_alignment():
    content = bytearray(wav_bytes(bytes(range(48)), width=4))
    content[34] = 24
    Path("a.wav").write_bytes(content)
    assert (Sound("a.wav").samples * 2**15 == np.frombuffer(bytes(range(48)), "<i2")[1::2]).all()


@pytest.mark.parametrize(
    ("kind", "subtype"), [("OGG", None), ("FLAC", None), ("MP3", None), ("WAV", "ULAW")]
)
def test_a_compressed_file_is_read_completely_or_refused(kind, subtype):
    content = encoded(kind, np.stack([TONE, 0 * TONE], axis=1), 44100, subtype=subtype)
    Path("a").write_bytes(content)
    sound = Sound("a")
    assert sound.rate == 44100
    assert abs(sound.samples.mean(axis=1) - TONE / 2).mean() < 0.01
    for length in len(content) * 3 // 4, len(content) - 300, content.rfind(b"OggS") % len(content):
        Path("a").write_bytes(content[: min(length, len(content) - 300)])
        with pytest.raises(FileError, match="cut off"):
            Sound("a")


def test_an_mp3_with_no_length_is_read_completely_or_refused():
    def without_first_frame(mode):
        content = encoded("MP3", TONE, 44100, bitrate_mode=mode, compression_level=0.5)
        Path("a.mp3").write_bytes(content[content.index(b"\xff\xfb", 200) :])
        return "a.mp3"

    assert len(Sound(without_first_frame("CONSTANT")).samples) >= len(TONE)
    with pytest.raises(FileError, match="gives no length"):
        Sound(without_first_frame("VARIABLE"))


def test_a_small_file_that_claims_hours_is_refused_undecoded(monkeypatch):
    content = bytearray(encoded("FLAC", TONE[:99]))
    content[22:26] = (2**31).to_bytes(4)  # the sample count in STREAMINFO
    Path("a.flac").write_bytes(content)
    monkeypatch.delattr("soundfile.SoundFile.read")
    with pytest.raises(FileError, match="longer than the limit"):
        Sound("a.flac")


@pytest.mark.parametrize("rate", [0, 999, 384_001, 2**30])
def test_a_sample_rate_past_the_limits_is_refused(rate):
    Path("a.wav").write_bytes(wav_bytes(bytes(8), rate=rate))
    with pytest.raises(FileError, match=r"header|sample rate"):
        Sound("a.wav")


@pytest.mark.parametrize("use", [Sound, lambda path: write_wav(path, [], 8000)])
def test_a_missing_libsndfile_is_named(use, monkeypatch, tmp_path):
    Path("a.wav").write_bytes(wav_bytes(bytes(8)))
    (tmp_path / "soundfile.py").write_text("raise OSError('sndfile library not found')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "soundfile")
    with pytest.raises(FileError, match=r"a\.wav: .*libsndfile"):
        use("a.wav")


def test_a_written_file_is_16_bit_stereo_and_protected_once_read():
    write_wav("a.wav", [np.float32([[0.5, -1]])] * 2, 8000)
    with wave.open("a.wav") as file:
        assert file.getparams()[:4] == (2, 2, 8000, 2)
        assert file.readframes(2) == struct.pack("<2h", 16384, -32767) * 2
    with protecting_inputs(), pytest.raises(FileError, match="it was read during this run"):
        Sound("a.wav")
        write_wav("a.wav", [], 8000)


def test_a_full_disk_leaves_the_old_file():
    resource = pytest.importorskip("resource")
    Path("a.wav").write_bytes(b"old")
    previous = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(FileError, match="can't be written"):
        resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, previous[1]))
        try:
            write_wav("a.wav", [np.zeros((9000, 2), np.float32)], 8000)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, previous)
    assert (Path("a.wav").read_bytes(), list(Path().glob(".*.part"))) == (b"old", [])
