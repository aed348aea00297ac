import json
import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from retro3d.formats.cub.generate import write_lettered_room, write_maze
from retro3d.formats.cub.reader import read_cub
from retro3d.grader.screenshot.diagnosis import diagnose
from retro3d.grader.screenshot.tracking import locate
from tests.grader.matrix import diagnosed, make_round, outcome, pixels_of
from tests.grader.screenshots import FAULTS, Program, rgb, screenshot
from tests.support import ROOT, write_cub


@pytest.fixture
def room():
    write_lettered_room(Path("room.cub"), force=False)
    return read_cub("room.cub")[0]


def diff(cli, *words):
    result = cli("diff", *words, "--json")
    answer = json.loads(result.out)
    assert [*answer] == ["faults", "fov", "match", "verdict"]
    assert result.code == bool(answer["faults"])
    return answer


@pytest.mark.slow
@pytest.mark.parametrize(
    "faults",
    [FAULTS[0:2], FAULTS[2:4], FAULTS[4:6], FAULTS[6:7], FAULTS[7:8], FAULTS[8:10], FAULTS[10:11]],
    ids=str,
)
def test_each_fault_is_named_with_its_cause(faults, room, cli):
    variant = 0 if "wrong-texture-column" in faults else 2
    screenshot(room, Program(faults, variant, (320, 240), title_bar=22, minimap=0.3)).save(
        "shot.png"
    )
    result = cli("diff", "room.cub", "shot.png")
    assert [name for name in FAULTS if f"\n{name}: " in f"\n{result.out}"] == [*faults]
    assert (result.code, result.out.count("Usual cause")) == (1, len(faults))


@pytest.mark.parametrize("faults", [(), ("squashed-near-wall",), ("slipped-near-wall",)], ids=str)
def test_a_near_wall(faults, room):
    at = (6.5, 2.5, 90)
    found = diagnosed(room, screenshot(room, Program(faults, size=(320, 240), height=1.6), at), at)
    assert (tuple(found.faults), found.doubt) == (faults, "")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("faults", "height", "verdict"),
    [((), 0.55, "match"), ((), 0.5, "unsure"), (("squashed-near-wall",), 1, "unsure")],
    ids=str,
)
def test_only_another_view_tells_a_squashed_wall_from_a_low_one(faults, height, verdict, room):
    at = (5.5, 1.5, 90)
    program = Program(faults, size=(320, 240), height=height)
    shot = screenshot(room, program, at)
    found = diagnosed(room, shot, at)
    assert (found.verdict, "this low" in found.doubt) == (verdict, verdict == "unsure")
    known = diagnosed(room, screenshot(room, program)).camera.height
    assert tuple(diagnose(room, pixels_of(shot), at, known).faults) == faults


@pytest.mark.slow
@pytest.mark.parametrize("fault", ["no-texture", "gaps"])  # The matrix tries the others.
def test_a_fault_with_no_name_gets_no_all_clear(fault, room):
    found = diagnosed(room, screenshot(room, Program((fault,), size=(320, 240))))
    assert [*found.faults] in (["no-match"], ["wrong-texture-column"])


def test_the_other_reading_of_no_is_a_note_and_a_wide_view_leaves_nothing_untold(room):
    found = diagnosed(room, screenshot(room, Program(other_reading=True, fov=120, height=0.55)))
    assert (found.verdict, found.textures) == ("match", {"NO": "SO", "WE": "EA", "EA": "WE"})
    assert "faces north" in found.notes[-1]
    assert "Can't tell" not in " ".join(found.notes)


@pytest.mark.slow
def test_a_start_that_is_a_little_off_is_found(room):
    program = Program(size=(320, 240), offset=(0.2, -0.27), turn=-1.5, fog=0.4, minimap=0.45)
    found = diagnosed(room, screenshot(room, program))
    assert found.verdict == "match"
    assert found.camera[:2] == pytest.approx((5.7, 5.23), abs=0.05)
    assert "The view is from 5.7,5.2" in " ".join(found.notes)


@pytest.mark.slow
def test_a_near_wall_seen_off_center_is_not_taken_for_its_mirror_image(room):
    at, dress = (5.5, 1.5, 90), {"title_bar": 22, "jpeg": 70, "even_angles": True}
    program = Program(fov=60, height=1.15, offset=(-0.17, -0.28), turn=-1.4, **dress)
    assert diagnosed(room, screenshot(room, program, at), at).faults == {}


@pytest.mark.slow
def test_colored_fog_is_neither_accused_nor_passed(room):
    pixels = np.array(screenshot(room, Program(size=(320, 240))))
    is_wall = ~(pixels == pixels[0, 0]).all(-1) & ~(pixels == pixels[-1, 0]).all(-1)
    pixels[is_wall] = pixels[is_wall] * 0.75 + (40, 50, 60)
    found = diagnosed(room, Image.fromarray(pixels))
    assert (found.verdict, "fog" in found.doubt) == ("unsure", True)


@pytest.mark.slow
def test_a_seeded_right_program_is_not_accused(room):
    _, cub, program = make_round(0, ["room.cub"])
    assert outcome(program, diagnosed(cub, screenshot(cub, program))) == "right: match"


@pytest.mark.slow
def test_the_camera_is_found_after_a_step_or_a_turn(room):
    program = Program(("mirrored",), 1, (320, 240), minimap=0.3, side_shade=0.6)
    before = diagnosed(room, screenshot(room, program))
    for pose in (5.5, 5.4, 90), (5.5, 5.5, 171), (6.1, 4.6, 90):
        found = locate(before, pixels_of(screenshot(room, program, pose)))
        assert found[:2] == pytest.approx(pose[:2], abs=0.04)
        assert found[2] == pytest.approx(pose[2], abs=0.5)
    assert locate(before, np.zeros((240, 320, 3), np.uint8)) is None


def test_a_right_picture_in_any_dress_has_no_fault(room):
    dress = {"side_shade": 0.5, "title_bar": 28, "border": 4, "minimap": 0.3, "gun": True}
    program = Program(
        fov=90, height=0.8, even_angles=True, offset=(-0.5, -0.5), zoom=2, jpeg=70, **dress
    )
    found = diagnosed(room, screenshot(room, program))
    assert found.verdict == "match"
    assert (found.camera.fov, found.camera.height) == pytest.approx((90, 0.8), rel=0.02)
    assert "corner" in found.notes[-1]


@pytest.mark.slow
def test_the_naive_raycaster_is_right_at_any_place(room, cli):
    render = runpy.run_path(ROOT / "examples" / "naive_raycaster.py")["render"]
    textures = dict(zip(("north", "south", "west", "east"), room.faces, strict=True))
    textures |= {"floor": np.array([[room.floor]]), "ceiling": np.array([[room.ceiling]])}
    pixels = render(room.grid == 1, textures, (3.7, 6.2), 35, (160, 120), 75)
    Image.fromarray(rgb(pixels)).save("shot.png")
    answer = diff(cli, "room.cub", "shot.png", "--at", "3.7,6.2,35", "--save")
    assert (answer["faults"], round(answer["fov"]), answer["match"] > 0.9) == ([], 75, True)
    yours, right, difference = np.hsplit(np.asarray(Image.open("diff.png"), int)[30:, 8:], 3)
    assert abs(yours - right).mean() < 8 < abs(yours - difference).mean()


@pytest.mark.slow
def test_ordinary_textures_in_a_maze(cli):
    write_maze(Path("maze.cub"), (9, 9), 1, strict=True, force=False)
    cub, _ = read_cub("maze.cub")
    screenshot(cub, Program(("upside-down",), size=(320, 200), side_shade=0.7)).save("shot.png")
    answer = diff(cli, "maze.cub", "shot.png")
    assert (answer["faults"], answer["match"] < 0.9) == (["upside-down"], True)


@pytest.mark.slow
def test_what_the_view_cannot_tell_is_said_and_not_guessed():
    cub, _ = read_cub(write_cub("1111111\n" + "1000001\n" * 4 + "100N001\n1111111"))
    found = diagnosed(cub, screenshot(cub, Program(("mirrored", "upside-down"), 1, (320, 200))))
    assert found.faults == {}
    assert all(f"Can't tell {name}" in " ".join(found.notes) for name in FAULTS[:2])


def test_a_color_that_is_not_the_maps(room):
    pixels = np.array(screenshot(room, Program(size=(320, 200))))
    pixels[(pixels == (150, 100, 50)).all(-1)] = (0, 150, 100)
    assert diagnosed(room, Image.fromarray(pixels)).faults == {
        "wrong-colors": "the floor is 0,150,100"
    }


@pytest.mark.slow
def test_another_picture_is_no_match(room, cli):
    assert diff(cli, "room.cub", ROOT / "maps" / "textures" / "mosaic.png")["faults"] == [
        "no-match"
    ]


def test_bad_input_is_refused_and_nothing_is_lost(room, cli):
    Image.new("RGB", (20, 20)).save("tiny.png")
    assert "too small" in cli("diff", "room.cub", "tiny.png").err
    Path("words.png").write_text("no picture")
    assert "not a usable image" in cli("diff", "room.cub", "words.png").err
    for place in "0.5,0.5,0", "-3,2,0", "5,99,0":
        assert "in a wall or outside" in cli("diff", "room.cub", "tiny.png", "--at", place).err
    screenshot(room, Program(size=(96, 64))).save("shot.png")
    assert (
        "it was read during this run"
        in cli("diff", "room.cub", "shot.png", "--save", "shot.png").err
    )


@pytest.mark.slow
def test_a_dull_wall_that_fills_the_view_is_not_called_mirrored():
    cub, _ = read_cub(write_cub("11111\n10001\n10111\n10111\n1N111\n11111"))
    spots = Image.fromarray(np.random.default_rng(3).integers(0, 2, (6, 6), np.uint8) * 255)
    blots = np.asarray(spots.resize((64, 64), Image.Resampling.BICUBIC), np.uint32) // 12
    cub = replace(cub, faces=(0xFF909820 + blots * 0x010100,) * 4, floor=0xA4A914, ceiling=0x99CCFF)
    program = Program(("wrong-heading",), 0, (320, 200), side_shade=0.5, minimap=0.3, title_bar=12)
    found = diagnosed(cub, screenshot(cub, program))
    assert found.faults in ({}, {"wrong-heading": "it does not look toward 90°"})
