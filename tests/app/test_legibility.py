"""Whether a setting still reads, on small scenes that each put one thing at risk."""

import numpy as np
import pytest

import retro3d
from retro3d import compare, draw_text, fill_rect
from retro3d.app.run import Run
from retro3d.app.video_mode import VideoMode
from retro3d.app.video_output import VideoOutput
from retro3d.comparison.legibility import measure_legibility

SKY, DARK_FLOOR, FLOOR_AS_BRIGHT_AS_SKY = 0x6090F0, 0x203810, 0x58A438


class Field(retro3d.Scene):
    def __init__(self, floor=DARK_FLOOR, hud=None, bullets=0):
        self.floor, self.hud, self.bullets = floor, hud, bullets

    def update(self, controls, dt):
        pass

    def draw(self, frame, blend=1.0):
        y, x = (np.indices(frame.pixels.shape) + 0.5) / frame.height
        frame.pixels = np.where(y < 0.5, SKY, self.floor)
        for n in range(self.bullets):
            frame.pixels[np.hypot(x - 0.1 - 0.1713 * n, y - 0.1 - 0.0317 * n) < 0.004] = 0xFFFF00

    def draw_hud(self, frame):
        if self.hud:
            self.hud(frame)


def losses(scene, *modes, screen=(1920, 1080)):
    videos = [VideoOutput(VideoMode(m) if isinstance(m, str) else m, screen) for m in modes]
    return [[*lost] for lost in measure_legibility(Run(scene, 1), videos, None, 4, float)]


def cut_off(frame):
    draw_text(frame, 2, 2, "Find the red key and the exit", scale=frame.ui_scale)


def overprinted(frame):
    draw_text(frame, 2, 2, "Health 100", scale=frame.ui_scale)
    draw_text(frame, frame.width - 2, 2, "Ammunition 50", 0xFFD000, frame.ui_scale, "right")


def left_out(frame):
    draw_text(frame, 2, 2, "Score 1200" * (frame.width > 100), scale=frame.ui_scale)


def panel(frame):
    fill_rect(frame, 0, 0, frame.width, 24 * frame.ui_scale, 0xFFFFFF)


@pytest.mark.parametrize(
    ("hud", "loss"), [(cut_off, "text"), (overprinted, "text"), (left_out, "text"), (panel, "hud")]
)
def test_a_hud_that_does_not_fit_does_not_read(hud, loss):
    assert losses(Field(hud=hud), "96x54", "192x108") == [[loss], []]


def test_a_shadow_and_a_label_that_is_always_off_the_edge_are_no_loss():
    def hud(frame):
        for offset, color in (3, 0), (2, 0xFFFFFF):
            at = offset * frame.ui_scale
            draw_text(frame, at, at, "Lap 2\nof 3", color, frame.ui_scale, outline=None)
        draw_text(frame, 0, 30, "Northwest", align="center", scale=frame.ui_scale)

    assert losses(Field(hud=hud), "160x90") == [[]]


def test_text_can_be_too_small_or_lost_to_a_palette():
    def hud(frame):
        draw_text(frame, 2, 2, "Score", FLOOR_AS_BRIGHT_AS_SKY, outline=None)

    gray = VideoMode("160x90", palette="gray")
    assert losses(Field(hud=hud), "160x90", gray) == [[], ["text"]]
    assert losses(Field(hud=hud), "320x180", "640x360", screen=(320, 180)) == [[], ["size"]]


def test_small_things_fall_between_large_pixels():
    assert losses(Field(bullets=9), "96x54", "320x180") == [["things"], []]


def test_a_palette_that_merges_the_floor_with_the_sky_is_warned_of(monkeypatch):
    monkeypatch.setattr("retro3d.comparison.results.DEFAULT_FRAMES", 1)
    assert losses(Field(), VideoMode("64x36", palette="gray")) == [[]]
    scene = Field(FLOOR_AS_BRIGHT_AS_SKY)
    gray, color = compare(scene, "64x36", "128x72", 1, palette=["gray", "none"])
    assert (gray["reads"], color["reads"], color["smallest"]) == (False, True, True)
    assert gray["warnings"][-1].startswith(
        "In gray, #6090F0 at the top merges with #58A438 at the bottom."
    )
    assert gray["style_cost"] == pytest.approx(color["fidelity"] - gray["fidelity"])
    (alone,) = compare(scene, "64x36", "128x72", 1, palette="gray")
    assert alone["style_cost"] == gray["style_cost"] > 0.1


def test_banding_a_gradient_merges_no_regions():
    class Dusk(Field):
        def draw(self, frame, blend=1.0):
            frame.pixels = (np.arange(frame.height) * 255 // frame.height)[:, None] * 0x10100

    assert losses(Dusk(), VideoMode("64x36", palette="cga")) == [[]]
