"""Each scene's sound, in a file and on SDL's disk driver."""

import pickle
import time
from pathlib import Path

import numpy as np
import pytest

import retro3d
from retro3d import Controls, Flight, Maze, Mixer, Sound, Space
from retro3d.app.audio import Audio
from retro3d.app.headless import save_sound
from retro3d.app.run import Run
from retro3d.scenes.maze.happenings import Happening
from retro3d.scenes.maze.sounds import EFFECTS
from retro3d.scenes.maze.tunes import ANY_MAP, TUNES
from retro3d.scenes.registry import build_default
from retro3d.sound.synth import RATE
from tests.listening import clicks, longest_silence, loudest_pitch, read_stereo
from tests.support import ROOT, write_cub
from tests.test_docs import blocks

SCENES = ["play", "fly", "space", "radar", "boids"]


class Ear(Mixer):
    """Notes what is played."""

    def __init__(self):
        super().__init__()
        self.played, self.looped = [], []

    def play(self, sound, volume=1, pan=0, pitch=1):
        self.played.append((sound, volume, pan))

    def loop(self, sound, *_, **__):
        self.looped.append(sound)


def listen(scene, steps, controls=None):
    run = Run(scene, steps)
    save_sound(run, lambda: run.step(controls or run.scripted_controls()), "run.wav")
    return read_stereo("run.wav")


@pytest.mark.parametrize("name", SCENES)
def test_a_run_has_no_clipping_click_or_gap_and_is_not_changed(name):
    scene, silent = build_default(name), Run(build_default(name))
    heard = listen(scene, 300)
    assert len(heard) == 5 * RATE
    assert 0.01 < abs(heard).max() < (0.25 if name in ("radar", "boids") else 0.99)
    assert abs(heard[[0, -1]]).max() < 0.001
    for side in heard.T:
        assert not clicks(side)
        assert name == "radar" or longest_silence(side) < RATE / 200
    for _ in range(300):
        silent.step(silent.scripted_controls())
    assert scene.summarize_state() == silent.scene.summarize_state()
    before = pickle.dumps(scene)
    scene.play_sounds(Mixer())
    assert pickle.dumps(scene) == before


def test_a_replay_sounds_the_same(cli):
    assert cli("space", "--frames", 30, "--record", "a.json", "--save", "a.WAV").code == 0
    assert cli("space", "--replay", "a.json", "--save", "b.wav", "--volume", 50).code == 0
    assert read_stereo("b.wav") == pytest.approx(read_stereo("a.WAV") / 4, abs=1e-4)
    retro3d.render(Space(), "c.wav", 30, "8x8")
    assert Path("c.wav").read_bytes() == Path("a.WAV").read_bytes()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("space --save a.wav", "--frames"),
        ("space --save a.wav --frames 9 --mute", "no sound to save"),
        ("space --save a.wav --frames 99999999", "limit of 6 hours"),
        ("space --save a.mp3", ".wav"),
        ("compare space --save a.wav", "must end in"),
    ],
)
def test_a_sound_that_cannot_be_saved_is_refused_at_once(cli, words, cause):
    result = cli(*words.split())
    assert (result.code > 0, cause in result.err, list(Path().glob("*.*"))) == (True, True, [])


def test_the_light_aircraft_has_a_deeper_engine_than_the_jet():
    flights = (Flight(at=(0, 0, 9000, 0), aircraft=name) for name in ("light", "jet"))
    light, jet = (loudest_pitch(listen(each, 90, Controls())[-RATE:, 0]) for each in flights)
    assert light < 0.7 * jet


@pytest.mark.parametrize("make", [lambda: Flight(at=(0, 0, 9000, 0)), Space], ids=["fly", "space"])
def test_an_engine_follows_the_throttle(make):
    idle, full = (listen(make(), 240, Controls(forward=way))[-RATE:, 0] for way in (-1, 1))
    assert full.std() > 1.4 * idle.std()
    assert loudest_pitch(full) > 1.3 * loudest_pitch(idle)


def test_the_drive_answers_the_thrust_before_the_ship_has_gathered_speed():
    idle, pushing = (
        listen(Space(velocity_response=0.1), 60, Controls(forward=way))[-RATE // 2 :, 0]
        for way in (0, 1)
    )
    assert loudest_pitch(pushing) > 1.4 * loudest_pitch(idle)


@pytest.mark.parametrize("kind", [Flight, Space])
def test_a_race_is_progress_to_lose_from_its_first_ring_to_its_end(kind):
    scene = kind(course=True)
    assert not scene.has_progress and not kind().has_progress
    scene.race.splits.append(9.0)
    assert scene.has_progress
    scene.race.finish()
    assert not scene.has_progress


@pytest.mark.parametrize("angle", [0, 90, 200])
def test_the_maze_places_sounds_around_the_player(angle):
    maze, ear = Maze(write_cub()), Ear()
    maze.player.angle = angle
    for turn, distance in (-90, 3), (90, 3), (0, 3), (0, 12), (0, 40):
        x, y = np.cos(np.radians(angle + turn)), -np.sin(np.radians(angle + turn))
        maze.happenings[:] = [Happening("pistol", 2.5 + distance * x, 2.5 + distance * y)]
        maze.play_sounds(ear)
    sounds, volumes, pans = zip(*ear.played, strict=True)
    assert set(sounds) == {EFFECTS["pistol"]}
    assert pans == pytest.approx([0.8, -0.8, 0, 0])
    assert volumes[0] == pytest.approx(volumes[2]) and volumes[2] > 3 * volumes[3] > 0


def test_steps_are_heard_only_while_walking_and_a_map_has_its_tune():
    hall = "111\n" + "101\n" * 20 + "1N1\n111"
    maze, ear, counts = Maze(write_cub(hall, name="keep.cub")), Ear(), []
    for forward in (0, 1):
        for _ in range(180):
            maze.update(Controls(forward=forward), 1 / 60)
            maze.play_sounds(ear)
        counts.append(len(ear.played))
    assert counts[0] == 0 and 4 <= counts[1] <= 10
    Maze().play_sounds(ear)
    assert (ear.looped[0], ear.looped[-1]) == (ANY_MAP, TUNES["keep"])


class Hum:
    sound = Sound.tone(300, 1, "sine", fade=False)

    def play_sounds(self, mixer):
        mixer.loop(self.sound)


@pytest.fixture
def disk(monkeypatch):
    """SDL writes what it would play to a file. It is slowed, and far behind, for busy machines."""
    monkeypatch.setattr("retro3d.sdl.speaker._FIRST_AHEAD", 16)
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "disk")
    monkeypatch.setenv("SDL_DISKAUDIOFILE", "out.raw")
    monkeypatch.setenv("SDL_DISKAUDIODELAY", "25")
    return Path("out.raw")


@pytest.mark.slow
def test_the_device_is_fed_with_no_click_or_gap_though_no_frame_is_drawn(disk):
    with Audio(100) as audio:
        audio.listen(Hum())
        audio.tick(is_paused=False)
        deadline = time.monotonic() + 60
        while not disk.exists() or disk.stat().st_size < 4 * RATE // 2:
            assert time.monotonic() < deadline
            time.sleep(0.05)
    left = np.fromfile(disk, np.int16)[::2] / 32767
    assert loudest_pitch(left) == pytest.approx(300, abs=3)
    assert left.max() == pytest.approx(0.5 * 0.5**0.5, abs=0.01)
    assert (clicks(left), longest_silence(left) <= 1, left[-1]) == ([], True, 0)


@pytest.mark.parametrize(
    ("words", "opens"), [("space", True), ("space --mute", False), ("compare space", False)]
)
def test_only_a_scene_that_is_not_muted_opens_the_device(cli, disk, words, opens):
    assert cli(*words.split(), "--frames", 4, "--window", "64x36", "--res", "32x18").code == 0
    # On Windows, SDL 2 takes the delay's text for the file's name.
    assert (disk.exists() or Path("25").exists()) == opens


def test_with_no_device_the_game_just_runs(cli, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "none-such")
    result = cli("space", "--frames", 4, "--window", "64x36", "--res", "32x18")
    assert (result.code, result.err) == (0, "")


def test_the_manuals_scene_is_heard_on_both_sides():
    exec(*blocks(ROOT / "docs/developers/sound.md", "python"), {})
    left, right = read_stereo("ball.wav").T
    assert abs(right[: RATE // 2]).max() > 2 * abs(left[: RATE // 2]).max()
    assert abs(left[RATE : RATE + 9000]).max() > 0.3
