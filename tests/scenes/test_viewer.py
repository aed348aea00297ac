"""The model viewer."""

import numpy as np
import pytest
import trimesh
from PIL import Image, ImageSequence

from retro3d import Controls, FileError, Viewer
from tests.formats.gltf_support import Gltf, puppet
from tests.support import hold, press, render


def box(extents, center=(0, 0, 0)):
    trimesh.creation.box(extents).apply_translation(center).export("box.obj", digits=14)
    return "box.obj"


def covered(viewer, width=160, height=90):
    """The rows and the columns in which the model's warm grays cover the blue backdrop."""
    pixels = render(viewer, width, height).astype(int)
    is_model = (pixels & 255) - (pixels >> 16) < 28
    return np.flatnonzero(is_model.any(axis=1)), np.flatnonzero(is_model.any(axis=0))


@pytest.mark.parametrize(
    ("extents", "center"),
    [((1, 1, 1), (0, 0, 0)), ((1e-5, 9e-5, 1e-5), (0, 0, 0)), ((90, 2, 9), (5e6, 4e6, 100))],
)
@pytest.mark.parametrize("size", [(160, 90), (90, 160)])
def test_any_model_fills_the_picture_and_stays_inside_it(extents, center, size):
    viewer, most = Viewer(box(extents, center)), 0
    for _ in range(16):
        spans = covered(hold(viewer, 0.5, rate=2), *size)
        for span, side in zip(spans, size[::-1], strict=True):
            assert 0 < span[0] <= span[-1] < side - 1
            most = max(most, len(span) / side)
    assert most > 0.7


def test_the_model_follows_a_drag_and_then_stays():
    viewer = Viewer()
    viewer.update(Controls(mouse_x=100, mouse_y=20), 0)
    assert viewer.orbit == Viewer().orbit
    viewer.update(Controls(mouse_x=100, mouse_y=20, held={"orbit"}), 0)
    assert hold(viewer, 1).orbit[:2] == pytest.approx((30 - 35, 20 + 7))
    press(viewer, "spin")
    assert hold(viewer, 1).orbit.yaw == pytest.approx(-5 - 45)


def test_the_wheel_zooms_and_z_can_be_up():
    viewer = Viewer(box((1, 1, 6)), up="z")
    rows, columns = covered(viewer)
    assert len(rows) > 3 * len(columns)
    viewer.update(Controls(wheel=-5), 0)
    assert len(covered(viewer)[0]) == pytest.approx(len(rows) / 2, rel=0.1)


def test_each_style_looks_different():
    viewer, counts = Viewer(), []
    for _ in range(3):
        counts.append(len(np.unique(render(viewer, 320, 180))))
        press(viewer, "style")
    textured, flat, wireframe = counts
    assert textured > 2 * flat > 2 * wireframe


def test_a_dropped_model_opens_and_a_bad_one_loses_nothing():
    viewer = Viewer()
    assert viewer.open_dropped(box((1, 1, 1)))
    assert not viewer.open_dropped("map.cub")
    with pytest.raises(FileError):
        viewer.open_dropped("none.glb")
    assert (viewer.name, viewer.triangles) == ("box.obj", 12)
    assert np.array_equal(render(viewer), render(Viewer("box.obj")))


def test_a_gif_is_one_seamless_turn(cli):
    assert cli("view", "--res", "64x48", "--save", "turn.gif").code == 0
    with Image.open("turn.gif") as gif:
        frames = np.array([frame.convert("RGB") for frame in ImageSequence.Iterator(gif)], int)
    changes = np.abs(frames - np.roll(frames, 1, axis=0)).mean(axis=(1, 2, 3))
    assert len(frames) == 240
    # The seam may happen to be the largest step. A repeated or skipped frame stands out more.
    assert 0.8 * changes[1:].min() < changes[0] < 1.2 * changes[1:].max()
    assert np.abs(frames[0] - frames[120]).mean() > 2 * changes.max()


def test_clips_are_listed_and_the_keys_go_through_them():
    viewer = Viewer(puppet())
    assert viewer.notes == ["Animations: Wave (1.00 s), Lean (2.00 s)", "Parts: Sword, Arm"]
    played = []
    for action in "next_clip", "next_clip", "next_clip", "previous_clip":
        press(viewer, action)
        played.append(viewer.clip)
    assert played == ["Lean", None, "Wave", None]


def test_the_plainest_idle_clip_plays_first():
    file, names = Gltf(), ["Attack", "Sword_Idle", "Idle", "Idle_2"]
    clips = [file.clip(name, (0, "scale", [1], [(1, 1, 1)], "STEP")) for name in names]
    assert Viewer(file.save(file.mesh(), animations=clips)).clip == "Idle"


@pytest.mark.parametrize("style", ["textured", "flat", "wireframe"])
def test_a_clip_plays_in_every_style(style):
    for clip, moves in ("Wave", True), ("none", False):
        viewer = Viewer(puppet(), style, clip=clip)
        press(viewer, "spin")
        assert (render(viewer) != render(hold(viewer, 0.4))).any() == moves


def test_a_pose_is_centered_and_stood_up_as_the_model_at_rest_is():
    viewer = Viewer(puppet(), up="z")
    model = viewer.view.prepare(viewer._shown())[0]
    assert model.pose().bounds == pytest.approx(model.bounds, abs=1e-6)


@pytest.mark.parametrize(("seconds", "turns"), [(0.7, 1), (3.4, 2), (23, 3)])
def test_a_clip_ends_together_with_the_loop(seconds, turns):
    viewer = Viewer(puppet(seconds=seconds))
    assert viewer.loop_steps == 480 * turns
    early = render(hold(viewer, 0.2))
    assert (render(hold(viewer, 8 * turns, rate=2)) != early).mean() < 0.001


def test_parts_are_hidden_and_unknown_names_refused(cli):
    assert (render(Viewer(puppet(), hide="Sword")) != render(Viewer(puppet()))).any()
    assert cli("view", puppet(), "--hide", "Sword, Arm", "--save", "a.png").code == 0
    for option in "--clip", "--hide":
        assert cli("view", puppet(), option, "Jump", "--save", "a.png").code == 2
