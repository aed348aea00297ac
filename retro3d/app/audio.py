"""Mix a window's sound, and keep an audio device open for it."""

import time
from contextlib import suppress
from typing import TYPE_CHECKING, Self

from retro3d.app import background
from retro3d.app.settings import DEFAULT_VOLUME, load_saved_volume
from retro3d.errors import FileError
from retro3d.formats.sound_files import to_16_bits
from retro3d.scenes.base import Scene
from retro3d.sound.mixer import Mixer, volume_to_gain
from retro3d.sound.sound import effect
from retro3d.sound.synth import RATE, pluck

if TYPE_CHECKING:
    from retro3d.sdl.speaker import Speaker

_BLIP = effect(0.4, lambda: pluck("triangle", 660, 0.15))
# Looking for a missing device holds up a frame, so we wait between tries: this many seconds, or
# this many times as long as the last try took if that is longer.
_RETRY_SECONDS, _RETRY_FACTOR = 2.0, 100


class Audio:
    """Audio plays a window's sound. It opens the device only once there is something to hear."""

    def __init__(self, volume: int | None = None) -> None:
        """Start at a volume from 0 to 100, or with None at the user's saved volume."""
        self._mixer = Mixer(background.start)
        self._menu_mixer = Mixer()  # This one plays on while the scene's mixer is paused.
        self._speaker: Speaker | None = None
        self._retry_time = 0.0
        saved = DEFAULT_VOLUME
        with suppress(FileError):  # Loading the video mode reports a bad settings file.
            saved = load_saved_volume()
        self.volume = saved if volume is None else volume
        self._unmuted_volume = self.volume or saved or DEFAULT_VOLUME
        self._set_gain(volume_to_gain(self.volume))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._speaker:
            self._set_gain(0)  # Fade out, since stopping in mid-wave would click.
            self._speaker.close()

    @property
    def _is_audible(self) -> bool:
        return self.volume > 0 and (self._speaker is None or self._speaker.is_open)

    def _set_gain(self, gain: float) -> None:
        self._mixer.gain = self._menu_mixer.gain = gain

    def set_volume(self, volume: int) -> None:
        self.volume = volume
        self._set_gain(volume_to_gain(volume))
        if self._is_audible:
            self._menu_mixer.play(_BLIP)
            self._menu_mixer.end_step()
        self._unmuted_volume = volume or self._unmuted_volume

    def toggle_mute(self) -> None:
        self.set_volume(0 if self.volume else self._unmuted_volume)

    def listen(self, scene: Scene) -> None:
        """Mix in the sounds of the step that the scene has just taken."""
        if self._is_audible:
            scene.play_sounds(self._mixer)
            self._mixer.end_step()
        else:
            self.reset()

    def stop(self) -> None:
        """End the scene's sounds."""
        self._mixer.stop()

    def reset(self) -> None:
        """End the scene's sounds, and forget the values that it was following."""
        self._mixer.stop()
        self._mixer.forget()

    def tick(self, is_paused: bool) -> None:
        """Open or reopen the device if need be. Call this on the main thread, once a frame."""
        if is_paused:
            self._mixer.pause()
        if self._needs_speaker:
            self._open_speaker()

    @property
    def _needs_speaker(self) -> bool:
        if self._speaker is None:
            return self._mixer.is_in_use or self._menu_mixer.is_in_use
        is_lost = self.volume > 0 and not self._speaker.is_open
        return is_lost and time.monotonic() >= self._retry_time

    def _open_speaker(self) -> None:
        from retro3d.sdl.speaker import Speaker

        if lost := self._speaker:
            self._speaker = None
            lost.close()
        start = time.monotonic()
        self._speaker = Speaker(self._take_samples, RATE)
        end = time.monotonic()
        slow_try = 0 if self._speaker.is_open else _RETRY_FACTOR * (end - start)
        self._retry_time = end + max(_RETRY_SECONDS, slow_try)

    def _take_samples(self, count: int) -> bytes:
        return to_16_bits((self._mixer.mix(count) + self._menu_mixer.mix(count)).clip(-1, 1))
