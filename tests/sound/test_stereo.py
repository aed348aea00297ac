"""A stereo sound keeps its channels."""

import numpy as np
import pytest

from retro3d import Mixer, Sound
from retro3d.formats.sound_files import write_wav
from retro3d.sound.synth import RATE
from tests.listening import clicks, loudest_pitch


def two_tones(rate=RATE):
    return 0.4 * np.sin(2 * np.pi * np.outer(np.arange(rate // 4) / rate, (440, 1000)))


def listen(mixer, request, steps=60):
    blocks = []
    for _ in range(steps):
        request()
        mixer.end_step()
        blocks.append(mixer.mix(RATE // 60))
    return np.concatenate(blocks)


@pytest.mark.parametrize("rate", [RATE, 48000])
def test_a_stereo_file_loops_in_stereo_until_it_is_not_asked_for(rate):
    write_wav("music.wav", [two_tones(rate)], rate)
    mixer, music = Mixer(), Sound("music.wav")
    left, right = listen(mixer, lambda: mixer.loop(music, 0.5)).T
    assert (loudest_pitch(left), loudest_pitch(right)) == pytest.approx((440, 1000), abs=2)
    assert abs(left[-999:]).max() == pytest.approx(0.5 * 0.4 * 0.5**0.5, rel=0.01)
    assert not clicks(left)
    assert not listen(mixer, lambda: None)[-999:].any()


def test_no_volume_pauses_music_and_stopping_rewinds_it():
    mixer, music = Mixer(), Sound(np.linspace(0, 1, 10 * RATE).repeat(2).reshape(-1, 2))

    def seconds_heard(volume, steps):
        return listen(mixer, lambda: mixer.loop(music, volume), steps)[-1, 0] * 10 * 2**0.5

    seconds_heard(1, 60)
    seconds_heard(0, 120)
    assert seconds_heard(1, 60) == pytest.approx(2.2, abs=0.2)
    mixer.stop()
    assert seconds_heard(1, 60) == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("pan", [0, 1])
def test_panning_draws_the_channels_together(pan):
    mixer, samples = Mixer(), two_tones()
    mixer.play(Sound(samples), pan=pan)
    expected = samples @ ([(0, 0.5), (0, 0.5)] if pan else np.eye(2) * 0.5**0.5)
    assert listen(mixer, lambda: None, 10)[500:7000] == pytest.approx(expected[500:7000], abs=1e-5)
