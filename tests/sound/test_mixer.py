"""Synthesis and mixing."""

from concurrent.futures import Future
from pathlib import Path

import numpy as np
import pytest

from retro3d import Mixer, Sound
from retro3d.scenes.maze.happenings import NAMES
from retro3d.scenes.maze.scene import LEVELS
from retro3d.scenes.maze.sounds import EFFECTS
from retro3d.scenes.maze.tunes import ANY_MAP, TUNES
from retro3d.sound import synth
from retro3d.sound.mixer import MAX_VOICES
from retro3d.sound.synth import RATE
from retro3d.sound.tune import Tune, TunePart
from tests.listening import clicks, loudest_pitch

HUM = Sound.tone(200, 1, "sine", fade=False)


def mixed(play, steps, mixer=None):
    mixer, blocks = mixer or Mixer(), []
    for step in range(steps):
        play(mixer, step)
        mixer.end_step()
        blocks.append(mixer.mix(735))
    return np.concatenate(blocks)


@pytest.mark.parametrize("wave", ["sine", "triangle", "square", "saw"])
def test_a_tone_has_only_harmonics_of_its_pitch(wave):
    power = abs(np.fft.rfft(synth.tone(wave, 1010, 1))) ** 2
    assert power.argmax() == 1010
    assert power[::1010].sum() > 0.99999 * power.sum()


def test_pitch_pan_volume_and_rate():
    slow = Sound(np.sin(np.arange(8000) * 2 * np.pi * 200 / 8000), 8000)
    left, right = mixed(lambda mixer, _: mixer.loop(slow, 0.5, -1, 1.5), 90)[-RATE:].T
    assert (loudest_pitch(left), abs(right).max()) == (300, 0)
    assert left.max() == pytest.approx(0.5, abs=0.005)


def test_a_sound_plays_once_and_whole():
    ramp = Sound(np.linspace(0.1, 0.5, 2000))
    heard = mixed(lambda mixer, step: step == 1 and mixer.play(ramp, pan=1), 5)[:, 1]
    assert heard[735 + 200 : 735 + 1800] == pytest.approx(ramp.samples[200:1800], abs=1e-6)
    assert not heard[:736].any()
    assert not heard[735 + 2000 :].any()


def test_nothing_that_a_scene_does_makes_a_click():
    rng, cut_off = np.random.default_rng(1), Sound(np.full(3000, 0.3))

    def play(mixer, step):
        mixer.gain = rng.choice([0.2, 1])
        if step % 20 < 12:
            mixer.loop(HUM, rng.random(), rng.uniform(-1, 1), rng.uniform(0.5, 2))
        if step % 7 == 0:
            mixer.play(cut_off, pitch=rng.uniform(0.5, 1.5))

    heard = mixed(play, 200)
    assert abs(np.diff(heard, axis=0)).max() < 0.035
    assert not clicks(heard[:, 0])
    heard[50_000:] += 0.03
    assert clicks(heard[:, 0])


def test_a_din_is_limited_in_loudness_and_in_voices():
    sounds, mixer = [Sound.tone(100 + n, 2, "sine", fade=False) for n in range(60)], Mixer()
    heard = mixed(lambda mixer, step: mixer.play(sounds[step], 4), 60, mixer)
    assert 0.8 < abs(heard).max() < 0.99
    assert np.mean(abs(heard) > 0.95) < 0.01
    assert not clicks(heard[RATE // 4 :, 0])
    mixed(lambda *_: None, 30, mixer)
    assert len(mixer._voices) == MAX_VOICES


@pytest.mark.parametrize("loud_step", [0, 12, MAX_VOICES])
def test_the_faintest_voice_gives_way(loud_step):
    """Each voice has a pitch of its own, so the spectrum shows which are left."""
    pitches = 200 + 100 * np.arange(MAX_VOICES + 1)
    volumes = np.full(len(pitches), 0.02)
    volumes[loud_step], volumes[5] = 0.2, 0.01
    sounds = [Sound.tone(pitch, 9, "sine", fade=False) for pitch in pitches]

    def play(mixer, step):
        if step < len(sounds):
            mixer.play(sounds[step], volumes[step], pan=-1)

    levels = abs(np.fft.rfft(mixed(play, 120)[-RATE:, 0]))[pitches] * 4 / RATE
    volumes[5] = 0
    assert levels == pytest.approx(volumes, abs=0.001)


def test_a_loop_fades_when_it_is_left_and_keeps_its_place_in_a_pause():
    ramp, mixer = Sound(np.linspace(0, 0.5, 10 * RATE)), Mixer()
    before = mixed(lambda mixer, _: mixer.loop(ramp, pan=-1), 300, mixer)[-1, 0]
    mixer.pause()
    assert not [mixer.mix(735) for _ in range(120)][-1].any()
    after = mixed(lambda mixer, _: mixer.loop(ramp, pan=-1), 20, mixer)[-1, 0]
    assert before < after < before + 0.04
    mixed(lambda *_: None, 30, mixer)
    assert not mixer.is_in_use


def test_a_recipe_never_runs_on_the_mixers_threads():
    jobs, made = [], Future()
    mixer = Mixer(lambda job: jobs.append(job) or made)
    late = Sound(lambda: np.full(5000, 0.2))
    assert not mixed(lambda mixer, _: mixer.loop(late), 3, mixer).any()
    (job,) = jobs
    job()
    assert mixer.mix(735).any()
    made.set_exception(KeyError())
    with pytest.raises(KeyError):
        mixer.end_step()


def test_change_and_count():
    mixer = Mixer()
    assert [mixer.change("score", score) for score in (5, 5, 8, 1)] == [0, 0, 3, -7]
    assert sum(mixer.count("steps", 0.25) for _ in range(40)) == 10
    assert [mixer.change("steps", won) for won in (np.False_, np.True_)] == [0, 1]


@pytest.mark.parametrize(
    "bad",
    [
        lambda: Sound(np.zeros(9, np.int16)),
        lambda: Sound([]),
        lambda: Sound([0.0, np.nan]),
        lambda: Sound([30_000.0]),
        lambda: Sound([0.0], rate=0),
        lambda: Sound.tone(440, 1, "sqare"),
        lambda: Sound.tone((440, 0), 1),
        lambda: Mixer().play(HUM, volume=np.nan),
        lambda: Mixer().loop(HUM, pitch=np.nan),
    ],
)
def test_bad_arguments_are_refused(bad):
    with pytest.raises(ValueError, match=r"must be|is not a wave|a sound is"):
        bad()


@pytest.mark.parametrize(
    ("error", "cause", "slip"),
    [
        (TypeError, "sound must be", lambda mixer: mixer.play("boom.wav")),
        (TypeError, "volume must be", lambda mixer: mixer.play(HUM, "loud")),
        (TypeError, "pan must be", lambda mixer: mixer.loop(HUM, pan=(0, 1))),
        (TypeError, "pitch must be", lambda mixer: mixer.loop(HUM, pitch=None)),
        (TypeError, "value must be", lambda mixer: mixer.change(3, "score")),
        (TypeError, "value must be", lambda mixer: mixer.change("score", "3")),
        (ValueError, "value must be", lambda mixer: mixer.change("score", np.nan)),
        (TypeError, "amount must be", lambda mixer: mixer.count("steps", [1])),
        (ValueError, "amount must be", lambda mixer: mixer.count("steps", np.inf)),
        (ValueError, "count must be", lambda mixer: mixer.mix(0)),
        (ValueError, "gain must be", lambda mixer: setattr(mixer, "gain", 80)),
        (TypeError, "start_job must be", lambda _: Mixer(44100)),
    ],
)
def test_a_slip_in_a_mixers_call_is_named(error, cause, slip):
    with pytest.raises(error, match=cause):
        slip(Mixer())


def test_a_tune_plays_its_notes_over_its_chords():
    tune = Tune(120, 69, (0, 2, 4, 5, 7, 9, 11), "0 4", (TunePart("sine", 0, 1, "0-.. 7-.."),))
    quarters = tune.samples().reshape(4, RATE)
    assert [loudest_pitch(part) for part in quarters] == pytest.approx([440, 880, 659, 1319], abs=1)


def test_every_happening_has_a_sound_from_silence_to_silence():
    assert set(EFFECTS) == set(NAMES)
    for name, sound in EFFECTS.items():
        assert sound.samples[0] == sound.samples[-1] == 0, name
        assert abs(sound.samples.mean()) < 0.02 < sound.samples.std(), name


def test_every_level_has_a_quiet_tune_with_no_seam_or_gap():
    assert {Path(name).stem for name in LEVELS} <= set(TUNES)
    for name, tune in [*TUNES.items(), ("any", ANY_MAP)]:
        samples = np.roll(tune.samples, RATE)
        assert abs(samples).max() < 0.21, name
        assert not clicks(samples[: 2 * RATE]), name
        assert abs(samples[: len(samples) // 11025 * 11025]).reshape(-1, 11025).max(1).min() > 0.005
