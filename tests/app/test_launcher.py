from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from retro3d import Controls, Framebuffer
from retro3d.app.screens.launcher import Launcher, files_in
from retro3d.app.video_mode import VideoMode
from retro3d.comparison.live import compare_in_window
from retro3d.events import Event
from retro3d.scenes.land.places import find_place
from retro3d.ui.menu import Item, Menu
from tests.tile_server import serving


@pytest.fixture
def played(monkeypatch):
    runs = []
    monkeypatch.setattr(
        "retro3d.app.screens.launcher.play",
        lambda _, run, mode, audio: runs.append((run.scene, mode)),
    )
    return runs


def work(launcher, label, *buttons):
    """Go to a row with the gamepad, and press buttons there."""
    for _ in range(
        [item.label for item in launcher.menu.items].index(label) - launcher.menu.selected
    ):
        launcher.handle(Event("pad", "dpdown"))
    for button in buttons:
        launcher.handle(Event("pad", button))


def test_supersampling_and_scale2x_reach_a_scene(window, played):
    launcher = Launcher(window, VideoMode("64x36"), compare_in_window)
    work(launcher, "Picture...", "a")
    work(launcher, "Scaling", "dpleft")
    work(launcher, "Supersampling", "dpright", "b", "leftshoulder")
    work(launcher, "Gliding boids", "a")
    assert played[0][1] == VideoMode("64x36", scale="scale2x", supersample=2)


def test_a_race_over_a_heightmap_in_another_folder(window, played):
    Path("hills").mkdir()
    Image.fromarray(np.add.outer(*[np.arange(128, dtype=np.uint8)] * 2)).save("hills/slope.png")
    launcher = Launcher(window, VideoMode(), compare_in_window)
    for label in ("Open a level or file...", "Other folders...", "hills/"):
        work(launcher, label, "a")
    work(launcher, "slope.png", "dpright", "a")
    assert not launcher.error
    assert played[0][0].race


@pytest.mark.slow
def test_a_famous_place_is_downloaded_only_once_it_is_chosen(window, played, monkeypatch):
    with serving() as server:
        monkeypatch.setenv("RETRO3D_TILES", server.template)
        launcher = Launcher(window, VideoMode(), compare_in_window)
        work(launcher, "Fly to a place...", "a")
        places = [find_place(item.label) for item in launcher.menu.items[2:]]
        assert len(places) == 12 and not server.asked
        work(launcher, "Aircraft", "dpright")
        work(launcher, "Mount Fuji", "a")
    flight = played[0][0]
    assert flight.aircraft.name == "light"
    assert flight.land.origin == pytest.approx((35.36, 138.73), abs=0.01)


@pytest.mark.slow
def test_a_place_that_does_not_load_is_an_error_in_the_window(window, played, monkeypatch):
    monkeypatch.setenv("RETRO3D_TILES", "nowhere/{z}/{x}/{y}.png")
    launcher = Launcher(window, VideoMode(), compare_in_window)
    work(launcher, "Fly to a place...", "a")
    work(launcher, "Matterhorn", "a")
    assert "nowhere" in launcher.error and not played


def test_a_folder_that_has_gone_is_an_error(window):
    Path("gone").mkdir()
    launcher = Launcher(window, VideoMode(), compare_in_window)
    for label in ("Open a level or file...", "Other folders..."):
        work(launcher, label, "a")
    Path("gone").rmdir()
    work(launcher, "gone/", "a")
    assert "gone: " in launcher.error


def test_a_script_of_ones_own_opens_by_the_schools_rules(window, played):
    Path("a.rdr").write_text("A 0 0 900 900 50 0\nT 100 100 5\n")
    launcher = Launcher(window, VideoMode(), compare_in_window)
    work(launcher, "Open a level or file...", "a")
    work(launcher, "./a.rdr", "a", "dpright", "a")
    work(launcher, "world.rdr", "a")
    usual, school, bundled = (scene._rules for scene, _ in played)
    assert usual == bundled != school


def test_the_stick_moves_once_and_then_repeats(window):
    launcher, rows = Launcher(window, VideoMode(), compare_in_window), []
    for tilt in [-0.3] * 5 + [-1] * 30:
        launcher.step(Controls(forward=tilt))
        rows.append(launcher.menu.selected)
    assert (rows[4], rows[5], rows[25], rows[-1]) == (0, 1, 1, 3)


def test_a_long_name_stays_inside_the_menu():
    frame = Framebuffer(320, 200)
    Menu([Item("W" * 200, print)]).draw(frame)
    assert not (frame.pixels[:, 140:] & 0xFFFFFF).any()


def test_screenshots_are_not_offered_as_terrain():
    for name in "hills.png", "retro3d-20270101-120000.png":
        Path(name).touch()
    assert files_in(Path()) == [Path("hills.png")]
