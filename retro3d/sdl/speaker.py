"""Feed the audio device from a thread of its own, so that a slow frame leaves no gap."""

import ctypes
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from retro3d.sdl.library import sdl2

_BLOCK = 512  # samples of each channel
_BLOCK_BYTES = 4 * _BLOCK
# These count the blocks in the queue. A long queue is safer but adds latency, so it is long only
# at the start and after an underrun. It shrinks again while all goes well.
_MIN_AHEAD, _FIRST_AHEAD, _MAX_AHEAD = 3, 10, 24
_SHRINK_BLOCKS_PER_SECOND = 1.0
_FADE_BLOCKS = 3
_DRAIN_TIMEOUT = 1.0  # seconds
_ALSA = "libasound.so.2"  # A literal in the call would make PyInstaller pack the library.


def _silence_alsa() -> None:
    """Stop ALSA from printing a dozen errors where there is no sound card."""
    with suppress(OSError, AttributeError):
        alsa = ctypes.CDLL(_ALSA)
        # Any C function that does nothing with its arguments will do.
        alsa.snd_lib_error_set_handler(alsa.snd_asoundlib_version)


class Speaker:
    """A Speaker plays the 16-bit stereo that `take(sample_count)` returns.

    Open and close it on the main thread. With no device it does nothing.
    """

    def __init__(self, take: Callable[[int], bytes], rate: int) -> None:
        self._take = take
        self._device = 0
        self._poll_seconds = _BLOCK / rate / 2
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._feed, name="retro3d-sound", daemon=True)
        _silence_alsa()
        self._has_driver = sdl2.SDL_InitSubSystem(sdl2.SDL_INIT_AUDIO) == 0
        if self._has_driver:
            spec = sdl2.SDL_AudioSpec(rate, sdl2.AUDIO_S16SYS, 2, _BLOCK)
            self._device = sdl2.SDL_OpenAudioDevice(None, 0, spec, None, 0)
        if self._device:
            self._thread.start()

    @property
    def is_open(self) -> bool:
        """Return whether a device was found and is still plugged in."""
        status = self._device and sdl2.SDL_GetAudioDeviceStatus(self._device)
        return status in (sdl2.SDL_AUDIO_PLAYING, sdl2.SDL_AUDIO_PAUSED)

    def _feed(self) -> None:
        ahead = float(_FIRST_AHEAD)
        self._queue(_FIRST_AHEAD)
        sdl2.SDL_PauseAudioDevice(self._device, 0)
        while not self._closing.wait(self._poll_seconds):
            if queued := self._queued():
                ahead = max(ahead - _SHRINK_BLOCKS_PER_SECOND * self._poll_seconds, _MIN_AHEAD)
            else:
                ahead = min(2 * ahead + _MIN_AHEAD, _MAX_AHEAD)
            self._queue(round(ahead) - queued)

    def _queued(self) -> int:
        return int(sdl2.SDL_GetQueuedAudioSize(self._device)) // _BLOCK_BYTES

    def _queue(self, blocks: int) -> None:
        for _ in range(blocks):
            sdl2.SDL_QueueAudio(self._device, self._take(_BLOCK), _BLOCK_BYTES)

    def close(self) -> None:
        """Play a few more blocks, in which the sound can fade out, and close the device."""
        if self._device:
            self._closing.set()
            self._thread.join()
            self._queue(_FADE_BLOCKS)
            deadline = time.monotonic() + _DRAIN_TIMEOUT
            while self.is_open and self._queued() and time.monotonic() < deadline:
                time.sleep(self._poll_seconds)
            sdl2.SDL_CloseAudioDevice(self._device)
        if self._has_driver:
            sdl2.SDL_QuitSubSystem(sdl2.SDL_INIT_AUDIO)
