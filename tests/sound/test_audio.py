"""A window's sound through pauses, restarts and a device that comes and goes."""

from types import SimpleNamespace

import numpy as np
import pytest

from retro3d import Controls, Sound
from retro3d.app.audio import Audio
from retro3d.app.headless import save_sound
from retro3d.app.run import Run
from retro3d.app.screens.single_view import SingleView
from retro3d.app.video_mode import VideoMode
from retro3d.replay.model import Recording
from retro3d.sdl.library import sdl2
from retro3d.sdl.speaker import Speaker
from retro3d.sound.synth import RATE
from tests.app.test_pause import Restartable, Tally, opened, press, set_focus
from tests.listening import read_stereo

SPEECH = Sound(np.linspace(0.2, 0.6, 10 * RATE))  # its level tells how far it has got


@pytest.fixture
def device(monkeypatch):
    """A stand-in for the speakers, which takes samples only when a test asks, and for the clock."""
    device = SimpleNamespace(is_plugged=True, now=0.0, speakers=[])

    def open_speaker(take, rate):
        speaker = SimpleNamespace(is_open=device.is_plugged, take=take, close=lambda: None)
        device.speakers.append(speaker)
        return speaker

    monkeypatch.setattr("retro3d.sdl.speaker.Speaker", open_speaker)
    monkeypatch.setattr("retro3d.app.audio.time", SimpleNamespace(monotonic=lambda: device.now))
    return device


def listen(screen, device, steps=30):
    """Run as the window's loop does, and return the left channel."""
    blocks = []
    for _ in range(steps):
        screen.tick()
        if screen.is_running:
            screen.step(Controls())
        blocks.append(np.frombuffer(device.speakers[-1].take(735), np.int16)[::2] / 32767)
    return np.concatenate(blocks)


def speaking(window, kind=Tally, **options):
    scene = kind()
    scene.play_sounds = lambda mixer: scene.steps == 2 and mixer.play(SPEECH, pan=-1)
    return opened(window, scene, Audio(100), **options)


@pytest.mark.parametrize("cause", ["P", "H", "focus"])
def test_a_long_sound_waits_through_a_pause(window, device, cause):
    screen = speaking(window)
    before = listen(screen, device)
    set_focus(window, False) if cause == "focus" else press(screen, cause)
    during = listen(screen, device, 120)
    set_focus(window, True) if cause == "focus" else press(screen, cause)
    after = listen(screen, device, 2)
    assert not during[735:].any()
    assert 0.2 < before[-1] < after[-1] < before[-1] + 0.003
    assert abs(np.diff([before[-1], *during, *after])).max() < 0.001  # no click


def test_the_volumes_blip_is_heard_in_the_pause_menu(window, device):
    screen = speaking(window)
    press(screen, "P")
    assert not listen(screen, device).any()
    press(screen, "Up Up Left")
    heard = listen(screen, device)
    assert (heard.max() > 0.1, heard[-735:].any()) == (True, False)


@pytest.mark.parametrize("kind", [Tally, Restartable])
def test_restart_in_the_menu_ends_a_long_sound(window, device, kind):
    screen = speaking(window, kind, rebuild=Tally)
    assert listen(screen, device)[-1] > 0.2
    press(screen, "P")
    listen(screen, device)
    press(screen, "Down Return")
    assert not listen(screen, device, 2).any()
    screen.run.scene.steps = 9  # past the start of the speech
    assert not listen(screen, device).any()


def test_a_scenes_own_restart_key_fades_a_long_sound(window, device):
    screen = speaking(window, Restartable)
    before = listen(screen, device)
    screen.step(Controls(pressed={"restart"}))
    screen.run.scene.steps = 9
    after = listen(screen, device)
    assert after[0] == pytest.approx(before[-1], abs=0.001)
    assert not after[-735:].any()


def replay_with_a_restart():
    scene = Restartable()
    speeches = [SPEECH]
    scene.play_sounds = lambda mixer: speeches and mixer.play(speeches.pop(), pan=-1)
    spans = [(30, Controls()), (1, Controls(pressed={"restart"})), (60, Controls())]
    return Run(scene, replay=Recording("run", 0, {}, spans=spans))


def test_a_restart_in_a_replay_ends_a_long_sound(window, device):
    screen = SingleView(window, replay_with_a_restart(), VideoMode("64x36"), Audio(100))
    screen.step(Controls())  # The first sound opens the device.
    assert listen(screen, device, 29)[-1] > 0.2
    assert not listen(screen, device)[-735:].any()


def test_a_restart_ends_a_long_sound_in_a_saved_file():
    run = replay_with_a_restart()
    save_sound(run, lambda: run.step(Controls()), "run.wav")
    left = read_stereo("run.wav")[:, 0]
    assert (left[29 * 735] > 0.2, left[60 * 735 :].any()) == (True, False)


@pytest.mark.parametrize("is_there_at_first", [True, False])
def test_sound_returns_with_the_device(window, device, is_there_at_first):
    scene, device.is_plugged = Tally(), is_there_at_first
    scene.play_sounds = lambda mixer: mixer.loop(SPEECH)
    screen = opened(window, scene, Audio(100))
    screen.tick()
    device.is_plugged = device.speakers[-1].is_open = False
    device.now += 3
    listen(screen, device)
    assert [speaker.is_open for speaker in device.speakers] == [False, False]  # not on each frame
    device.is_plugged = True
    device.now += 3
    assert listen(screen, device)[-1] > 0.1
    device.now += 3
    listen(screen, device)
    assert [speaker.is_open for speaker in device.speakers] == [False, False, True]


def test_a_speaker_knows_that_its_device_is_gone(monkeypatch):
    speaker = Speaker(lambda count: bytes(4 * count), RATE)
    states = [speaker.is_open]
    monkeypatch.setattr(sdl2, "SDL_GetAudioDeviceStatus", lambda _: sdl2.SDL_AUDIO_STOPPED)
    states.append(speaker.is_open)
    speaker.close()
    assert states == [True, False]
