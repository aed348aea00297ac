"""WAV files. Python's own reader refuses floats, and the header that most 24-bit files have."""

import struct
import wave
from collections.abc import Iterable
from os import PathLike

import numpy as np
from numpy.typing import NDArray

from retro3d import limits
from retro3d.formats.output import whole_file
from retro3d.formats.source import UnreadableError, read_bytes

_WHOLE, _FLOAT, _EXTENSIBLE = 1, 3, 0xFFFE
_WIDTHS = {_WHOLE: (1, 2, 3, 4), _FLOAT: (4, 8)}  # of a sample, in bytes
_UNKNOWN_SIZES = 0x7FFFF000  # from here up, as a program leaves it that wrote to a pipe
_MAX_CHUNKS = 1000


def read_wav(path: str | PathLike[str]) -> tuple[NDArray[np.float32], int]:
    """The mean of its channels, from -1 to 1, and the samples a second."""
    try:
        header, data = _chunks(memoryview(read_bytes(path, limits.SOUND_FILE_BYTES)))
        kind, channels, rate, _, frame_size = struct.unpack_from("<HHIIH", header)
        if kind == _EXTENSIBLE:
            (kind,) = struct.unpack_from("<H", header, 24)
    except (struct.error, EOFError):
        raise UnreadableError(path, "is not a WAV file, or is damaged or cut off") from None
    if kind not in _WIDTHS:
        raise UnreadableError(path, "is compressed; save it as a PCM WAV file")
    width, spare = divmod(frame_size, channels or 1)
    lowest, highest = limits.SAMPLE_RATES
    if spare or not channels or width not in _WIDTHS[kind] or not lowest <= rate <= highest:
        raise UnreadableError(path, "is damaged: its header is not a possible one")
    if len(data) < frame_size:
        raise UnreadableError(path, "holds no sound")
    data = data[: len(data) - len(data) % frame_size]
    with np.errstate(invalid="ignore"):
        samples = np.frombuffer(data, f"<f{width}") if kind == _FLOAT else _from_whole(data, width)
        if not np.isfinite(samples).all():
            raise UnreadableError(path, "is damaged: a sample is not a number")
    return samples.clip(-1, 1).reshape(-1, channels).mean(axis=1, dtype=np.float32), rate


def _chunks(file: memoryview) -> tuple[memoryview, memoryview]:
    """The format's header, and the samples."""
    if file[:4] not in (b"RIFF", b"RF64", b"BW64") or file[8:12] != b"WAVE":
        raise EOFError
    header, start, long_size = file[:0], 12, None
    for _ in range(_MAX_CHUNKS):
        name, size = struct.unpack_from("<4sI", file, start)
        if name == b"ds64":  # where RF64 keeps the size of the samples
            (long_size,) = struct.unpack_from("<Q", file, start + 16)
        elif name == b"data" and size >= _UNKNOWN_SIZES:
            size = long_size or size
        content = file[start + 8 : start + 8 + size]
        if name == b"fmt ":
            header = content
        elif name == b"data" and (len(content) == size or size >= _UNKNOWN_SIZES):
            return header, content
        start += 8 + size + size % 2
    raise EOFError


def _from_whole(data: memoryview, width: int) -> NDArray[np.float32]:
    raw = np.frombuffer(data, np.uint8).reshape(-1, width)
    if width == 1:  # the only width with no sign
        return (raw[:, 0] / 128 - 1).astype(np.float32)
    return raw[:, -2:].copy().view("<i2")[:, 0] / np.float32(2**15)  # we play 16 bits


def to_16_bits(samples: NDArray[np.float32]) -> bytes:
    """In the machine's byte order, which `wave` and SDL both take."""
    return np.rint(samples * 32767).astype(np.int16).tobytes()


def write_wav(path: str | PathLike[str], blocks: Iterable[NDArray[np.float32]], rate: int) -> None:
    """Each block is (n, 2) samples."""
    with whole_file(path) as file, wave.open(file, "wb") as writer:
        writer.setparams((2, 2, rate, 0, "NONE", ""))
        for block in blocks:
            writer.writeframesraw(to_16_bits(block))
