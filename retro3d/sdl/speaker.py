"""The audio device, kept fed by a thread of its own so that a slow frame leaves no gap."""

import ctypes
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from retro3d.sdl.library import sdl2

_BLOCK = 512  # samples of each channel
_BLOCK_BYTES = 4 * _BLOCK
# Blocks in the queue. More are safer but are heard later, so it is long only at the start, when
# kernels may be compiling, and after it has run dry. It shrinks again while all goes well.
_MIN_AHEAD, _FIRST_AHEAD, _MAX_AHEAD = 3, 10, 24
_SHRINKING = 1.0  # blocks a second
_LAST_BLOCKS, _DRAIN_PATIENCE = 3, 1.0  # seconds


def _silence_alsa() -> None:
    """With no sound card, it would print a dozen lines of complaint."""
    with suppress(OSError, AttributeError):
        alsa = ctypes.CDLL("libasound.so.2")
        # Any C function that does nothing with its arguments will do.
        alsa.snd_lib_error_set_handler(alsa.snd_asoundlib_version)


class Speaker:
    """Plays 16-bit stereo from `take`, which is given a number of samples.

    Open and close it on the main thread. With no device it does nothing.
    """

    def __init__(self, take: Callable[[int], bytes], rate: int) -> None:
        self._take, self._device, self._nap = take, 0, _BLOCK / rate / 2
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._feed, name="retro3d-sound", daemon=True)
        _silence_alsa()
        self._has_driver = sdl2.SDL_InitSubSystem(sdl2.SDL_INIT_AUDIO) == 0
        if self._has_driver:
            form = sdl2.SDL_AudioSpec(rate, sdl2.AUDIO_S16SYS, 2, _BLOCK)
            self._device = sdl2.SDL_OpenAudioDevice(None, 0, form, None, 0)
        if self._device:
            self._thread.start()

    @property
    def is_open(self) -> bool:
        """False if there was no device, and from the moment that it is unplugged."""
        status = self._device and sdl2.SDL_GetAudioDeviceStatus(self._device)
        return status in (sdl2.SDL_AUDIO_PLAYING, sdl2.SDL_AUDIO_PAUSED)

    def _feed(self) -> None:
        ahead = float(_FIRST_AHEAD)
        self._queue(_FIRST_AHEAD)
        sdl2.SDL_PauseAudioDevice(self._device, 0)
        while not self._closing.wait(self._nap):
            if queued := self._queued():
                ahead = max(ahead - _SHRINKING * self._nap, _MIN_AHEAD)
            else:
                ahead = min(2 * ahead + _MIN_AHEAD, _MAX_AHEAD)
            self._queue(round(ahead) - queued)

    def _queued(self) -> int:
        return int(sdl2.SDL_GetQueuedAudioSize(self._device)) // _BLOCK_BYTES

    def _queue(self, blocks: int) -> None:
        for _ in range(blocks):
            sdl2.SDL_QueueAudio(self._device, self._take(_BLOCK), _BLOCK_BYTES)

    def close(self) -> None:
        """A few more blocks are taken and played out, in which the sound can fade."""
        if self._device:
            self._closing.set()
            self._thread.join()
            self._queue(_LAST_BLOCKS)
            deadline = time.monotonic() + _DRAIN_PATIENCE
            while self.is_open and self._queued() and time.monotonic() < deadline:
                time.sleep(self._nap)
            sdl2.SDL_CloseAudioDevice(self._device)
        if self._has_driver:
            sdl2.SDL_QuitSubSystem(sdl2.SDL_INIT_AUDIO)
