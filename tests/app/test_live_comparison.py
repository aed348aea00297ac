"""The comparison in the window, and the layout of its panes."""

import numpy as np
import pytest
from PIL import Image, ImageSequence

from retro3d import Framebuffer, Scene, Space, compare
from retro3d.app.run import Run
from retro3d.app.video_mode import VideoMode
from retro3d.app.video_output import VideoOutput
from retro3d.comparison import live, panes
from retro3d.comparison.live import Comparison
from retro3d.comparison.plan import default_modes
from retro3d.geometry.placement import Rect
from retro3d.ui import overlay

BLUE = 0x0000FF


class AllHud(Scene):
    def update(self, controls, dt):
        pass

    def draw(self, frame, blend=1.0):
        frame.clear(BLUE)


@pytest.mark.parametrize("sizes", [["50x30"] * 4, ["50x30"] * 3, ["50x30", "gameboy"]])
def test_the_live_view_is_the_same_in_the_windows_memory_as_through_a_texture(
    window, monkeypatch, sizes
):
    screen = Comparison(window, Run(Space()), [VideoMode(size) for size in sizes])
    monkeypatch.setattr(screen, "_label", str)  # which would show a time
    for size in (500, 300), (333, 222):
        window.show(size)
        list(window.events())
        window.canvas.surface_pixels()[:] = 0xFF00FF
        screen.show(1)
        direct = window.canvas.read()
        assert not screen.canvas.pixels.any()
        with monkeypatch.context() as patch:
            patch.setattr(window.canvas, "surface_pixels", lambda: None)
            screen.show(1)
        assert np.array_equal(direct, screen.canvas.pixels & 0xFFFFFF)


def test_the_magnifier_shows_one_place_in_pictures_of_different_shapes():
    wide, narrow = (VideoOutput(VideoMode(res), (320, 180)) for res in ("320x180", "240x180"))
    wide.frame.pixels[60, 100] = narrow.frame.pixels[60, 100 - 40] = 0xFF0000
    for pointed_at, pane, x, y in [
        (wide, Rect(160, 90, 160, 90), 210, 120),
        (narrow, Rect(20, 0, 120, 90), 50, 30),
    ]:
        for video in wide, narrow:
            lens = Framebuffer(20, 20)
            panes.draw_crop(
                lens, video, panes.spot_at(pointed_at, pane, x, y), Rect(0, 0, 20, 20), 1
            )
            assert lens.pixels[10, 10] & 0xFFFFFF == 0xFF0000


@pytest.mark.parametrize("size", [(640, 360), (1280, 720), (333, 500)])
@pytest.mark.parametrize("count", [1, 4, 7])
@pytest.mark.parametrize("is_wipe", [False, True])
def test_no_label_covers_a_picture(window, monkeypatch, size, count, is_wipe):
    def shown():
        screen.show(1)
        return window.canvas.read()

    window.show(size)
    list(window.events())
    screen = Comparison(window, Run(AllHud()), [VideoMode("320x180")] * count)
    screen.is_wipe = is_wipe
    labeled = shown()
    monkeypatch.setattr(panes, "draw_label", lambda *_: None)
    bare = shown()
    assert (bare == BLUE).any()
    assert (labeled != bare).any()
    assert (labeled == bare)[bare == BLUE].all()


@pytest.mark.filterwarnings("ignore:The scene never seems")
def test_no_label_covers_a_picture_in_the_moving_grid(monkeypatch):
    def frame():
        compare(AllHud, "160x90,80x45,32x18,16x9", "320x180", 1, save="a.gif")
        return np.asarray(next(ImageSequence.Iterator(Image.open("a.gif"))).convert("RGB"))

    monkeypatch.setattr("retro3d.comparison.results.DEFAULT_FRAMES", 1)
    labeled = frame()
    monkeypatch.setattr(panes, "draw_label", lambda *_: None)
    bare = frame()
    assert (labeled != bare).any()
    assert (labeled == bare)[bare[..., 2] > 200].all()


@pytest.mark.parametrize(("desktop", "rows"), [((1920, 1080), 360), ((640, 360), 334)])
def test_the_window_grows_to_hold_the_labels_if_it_can(window, monkeypatch, desktop, rows):
    def look(_, screen):
        screen.is_wipe = True
        screen.show(1)
        heights.append((window.canvas.read()[:, 200] == BLUE).sum())

    heights = []
    monkeypatch.setattr(type(window), "desktop", desktop)
    monkeypatch.setattr(live, "run_screen", look)
    window.show((640, 360))
    screen = Comparison(window, Run(AllHud()), [VideoMode("320x180")] * 4)
    screen.watch()
    assert heights == [rows]
    assert screen.videos[0].window == window.canvas.size == (640, 360)


def test_the_help_lists_the_keys_of_the_comparison(window, monkeypatch):
    listed = {}
    monkeypatch.setattr(overlay, "draw_help", lambda _, rows, *rest: listed.update(rows))
    screen = Comparison(window, Run(AllHud()), [VideoMode("320x180")])
    screen.press("H")
    screen.show(1)
    assert listed["F8"] == "magnifier"


@pytest.mark.parametrize(
    ("size", "expected"),
    [
        ((1778, 1000), "160x90 320x180 640x360 960x540"),
        ((1209, 680), "128x72 256x144 320x180 640x360"),
        ((1280, 800), "128x80 256x160 320x200 640x400"),
    ],
)
def test_a_window_of_an_odd_size_compares_familiar_sizes(size, expected):
    assert [mode.res for mode in default_modes(size, VideoMode())] == expected.split()


@pytest.mark.slow
def test_the_command_judges_for_the_screen_that_its_window_nearly_fills(cli, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setattr(live.Window, "desktop", (1280, 720))
    printed = cli("compare", "space", "--frames", 2).out
    assert "On 720p" in printed
    assert "--res 640x360" in printed
