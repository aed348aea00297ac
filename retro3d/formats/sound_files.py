"""Sound files, through soundfile (libsndfile). It reads WAV, Ogg, FLAC and MP3, and writes WAV."""

import io
import re
import struct
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from retro3d import limits
from retro3d.formats.output import atomic_write
from retro3d.formats.source import FilePath, UnreadableError, read_bytes

_DAMAGED = "is not a WAV, Ogg, FLAC or MP3 file, or is damaged or cut off"
_FORMATS = ("RAW", "WAV", "WAVEX", "RF64", "OGG", "FLAC", "MP3")
_PCM, _FLOAT, _EXTENSIBLE = 1, 3, 0xFFFE  # WAV format tags
_SUBTYPES = {  # libsndfile's names, by format tag and bytes per sample
    _PCM: {1: "PCM_U8", 2: "PCM_16", 3: "PCM_24", 4: "PCM_32"},
    _FLOAT: {4: "FLOAT", 8: "DOUBLE"},
}
_UNKNOWN_SIZE = 0x7FFFF000  # A program that writes to a pipe gives this size or a larger one.
_MAX_CHUNKS = 1000
_MP3_LENGTH_TAG = re.compile(rb"(?:Xing|Info)\0\0\0")
_OGG_END_OF_STREAM = 4


def _import_soundfile(path: FilePath) -> Any:
    """Import soundfile late, so that everything else works on a system without libsndfile."""
    try:
        import soundfile
    except (ImportError, OSError):
        cause = "sound files need the soundfile package and the libsndfile library; install both"
        raise UnreadableError(path, cause) from None
    return soundfile


def read_sound(path: FilePath) -> tuple[NDArray[np.float32], int]:
    """Return a file's samples from -1 to 1, as (n, 2) if it is stereo, and its sample rate."""
    data = read_bytes(path, limits.SOUND_FILE_BYTES)
    soundfile = _import_soundfile(path)
    try:
        data, layout = _unwrap_wav(data)
        stream = io.BytesIO(data)
        with soundfile.SoundFile(stream, **layout) as sound:
            samples = _decode(sound)
            _check_complete(sound, len(samples), data, stream.tell())
    except (soundfile.SoundFileError, struct.error, OverflowError):
        raise UnreadableError(path, _DAMAGED) from None
    except ValueError as error:
        raise UnreadableError(path, str(error)) from None
    return samples, sound.samplerate


def _unwrap_wav(data: bytes) -> tuple[bytes, dict[str, Any]]:
    """Return an uncompressed WAV's raw samples and their layout, or any other file unchanged.

    Given the complete file, libsndfile would accept one that is cut off, refuse BW64, and may
    misread 24-bit samples that are padded to 32 bits.
    """
    if data[:4] not in (b"RIFF", b"RF64", b"BW64") or data[8:12] != b"WAVE":
        return data, {}
    header, offset, rf64_size = b"", 12, 0
    for _ in range(_MAX_CHUNKS):
        name, size = struct.unpack_from("<4sI", data, offset)
        offset += 8
        if name == b"data":
            break
        if name == b"fmt ":
            header = data[offset : offset + size]
        elif name == b"ds64":
            (rf64_size,) = struct.unpack_from("<Q", data, offset + 8)
        offset += size + size % 2
    if size >= _UNKNOWN_SIZE:
        size = rf64_size or len(data) - offset
    if name != b"data" or len(data) < offset + size < offset + _UNKNOWN_SIZE:
        raise ValueError(_DAMAGED)
    tag, channels, rate, _, frame_bytes = struct.unpack_from("<HHIIH", header)
    if tag == _EXTENSIBLE:
        (tag,) = struct.unpack_from("<H", header, 24)
    if tag not in _SUBTYPES:
        return data, {}
    subtype = channels and rate and _SUBTYPES[tag].get(frame_bytes / channels)
    if not subtype:
        raise ValueError("has a damaged header")
    layout = {"samplerate": rate, "channels": channels, "subtype": subtype, "endian": "LITTLE"}
    return data[offset : offset + size], {"format": "RAW", **layout}


def _decode(sound: Any) -> NDArray[np.float32]:
    """Check an open file's header against the limits, and decode it. Surround becomes mono."""
    min_rate, max_rate = limits.SAMPLE_RATES
    max_samples = limits.SOUND_FILE_BYTES  # The largest 8-bit WAV holds this many.
    if sound.format not in _FORMATS:
        raise ValueError(_DAMAGED)
    if not min_rate <= sound.samplerate <= max_rate:
        raise ValueError(f"has a sample rate outside {min_rate:,} to {max_rate:,} Hz")
    if sound.frames * sound.channels > max_samples:
        raise ValueError(f"is longer than the limit of {max_samples:,} samples, or gives no length")
    # Integers are read at the 16 bits that are played. Small blocks keep the memory use low.
    dtype, full_scale = ("int16", 2**15) if sound.subtype.startswith("PCM") else ("float64", 1)
    is_stereo = sound.channels == 2
    blocks = [np.zeros((0, 2) if is_stereo else 0, np.float32)]
    while len(block := sound.read(2**20 // sound.channels, dtype, always_2d=True)):
        if not np.isfinite(block).all():
            raise ValueError("is damaged: a sample is not a number")
        block = (block / full_scale).clip(-1, 1).astype(np.float32)
        blocks.append(block if is_stereo else block.mean(axis=1))
    return np.concatenate(blocks)


def _check_complete(sound: Any, frame_count: int, data: bytes, bytes_read: int) -> None:
    """Raise ValueError if only part of the sound was decoded, which libsndfile doesn't report."""
    if sound.format == "MP3" and not _MP3_LENGTH_TAG.search(data):
        # libsndfile stops at a length that it estimates from the first frame's bit rate.
        if bytes_read < 0.98 * len(data) - 2048:
            raise ValueError("is an MP3 file that gives no length; save it again, or as Ogg")
    elif frame_count < sound.frames:
        raise ValueError(_DAMAGED)
    if sound.format == "OGG":
        # The last page must end the stream, and be as long as its table of segments says.
        page = data[data.rfind(b"OggS\0") :]
        flags, segments = struct.unpack_from("5xB20xB", page)
        if not flags & _OGG_END_OF_STREAM or len(page) < 27 + segments + sum(page[27:][:segments]):
            raise ValueError(_DAMAGED)
    if not frame_count:
        raise ValueError("holds no sound")


def to_16_bits(samples: NDArray[np.float32]) -> bytes:
    """Convert samples to 16-bit PCM in the machine's byte order, as SDL and libsndfile take it."""
    return np.rint(samples * 32767).astype(np.int16).tobytes()


def write_wav(path: FilePath, blocks: Iterable[NDArray[np.float32]], rate: int) -> None:
    """Write blocks of (n, 2) samples as a 16-bit stereo WAV file, atomically."""
    soundfile = _import_soundfile(path)
    with atomic_write(path) as file:
        try:
            # Pass a descriptor: with a file object, soundfile's callbacks would swallow errors.
            with soundfile.SoundFile(file.fileno(), "w", rate, 2, format="WAV", closefd=False) as f:
                for block in blocks:
                    f.buffer_write(to_16_bits(block), "int16")
        except soundfile.SoundFileError:
            raise OSError(0, "the disk may be full") from None
