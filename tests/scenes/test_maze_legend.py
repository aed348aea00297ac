"""The legend screen, markers, the readout and the tutorials' view."""

import copy
import pickle
from pathlib import Path

import numpy as np
import pytest

from retro3d import Controls, Framebuffer, Maze, limits
from retro3d.app.run import Run
from retro3d.formats.cub import guess
from retro3d.formats.cub.project import LEGEND_FILE
from retro3d.scenes.maze.view import level_view
from retro3d.scenes.maze.view.materials import marker_color
from retro3d.scenes.maze.view.readout import read_column
from tests.support import FACE_COLORS, hold, press, render, save_picture, write_cub

HALL = "11111111\n10000001\n1E00Z001\n100000q1\n11111111"
LEGEND, REST = Controls(pressed="legend"), Controls()


def tap(maze, **controls):
    maze.update(Controls(**controls), 1 / 60)
    maze.update(REST, 1 / 60)


def with_hud(maze, width=320, height=180):
    frame = Framebuffer(width, height)
    maze.draw(frame)
    maze.draw_hud(frame)
    return frame.pixels


def test_a_marker_shows_its_character():
    pictures = [render(Maze(write_cub(HALL.replace("Z", c)), plain=True), 320, 240) for c in "ZY"]
    inks = [picture == 0x101018 for picture in pictures]
    assert (pictures[0] == marker_color("Z")).any()
    assert inks[0].any() and (inks[0] != inks[1]).any()


def test_choices_show_at_once_and_are_saved_only_on_request():
    save_picture("A cat.png", 0x123456)
    maze = Maze(write_cub(HALL), plain=True)
    text = Path("map.cub").read_bytes()
    press(maze, "legend")
    tap(maze, turn=1)
    tap(maze, strafe=1)
    assert render(maze)[32, 48] == 0x123456
    assert (maze.player.pose, maze.level.seconds) == ((1.5, 2.5, 0), 0)
    assert np.array_equal(with_hud(pickle.loads(pickle.dumps(maze))), with_hud(copy.deepcopy(maze)))
    tap(maze, forward=-1)
    tap(maze, turn=-1)
    press(maze, "legend")
    assert maze.legend == {"Z": "solid", "q": "locked"}
    assert hold(maze, 2, forward=1).player.x < 4.3
    assert not Path(LEGEND_FILE).exists()

    for action in "legend", "keep":
        press(maze, action)
    assert Path(LEGEND_FILE).read_text().splitlines()[1:] == [
        "CELL Z solid A cat.png",
        "CELL q locked",
    ]
    assert (Maze("map.cub").legend, Path("map.cub").read_bytes()) == (maze.legend, text)


def test_no_weapon_hides_what_the_legend_shows():
    floors = []
    for kind in "sprite", "enemy":
        maze = Maze(write_cub(HALL), cells={"q": kind})
        press(maze, "legend")
        floors.append(render(maze, 320, 180)[-20:, 140:200])
    assert np.array_equal(*floors)


def test_a_plain_picture_has_no_weapon_or_health():
    path = write_cub("111111\n1q1E01\n111111")
    pictures = [with_hud(Maze(path, cells={"q": kind}, plain=True)) for kind in ("sprite", "enemy")]
    assert np.array_equal(*pictures)


def test_the_mouse_works_the_legend():
    maze = Maze(write_cub(HALL))
    press(maze, "legend")
    with_hud(maze)
    for wanted in ("row", 1), ("kind", 1):
        left, top, right, bottom = next(b[0] for b in maze.legend_screen.buttons if b[1:] == wanted)
        tap(maze, pressed="click", pointer_x=(left + right) / 2, pointer_y=(top + bottom) / 2)
    assert maze.legend_screen.preview.cub.legend == {"Z": "sprite", "q": "solid"}


def test_looking_at_the_legend_loses_no_progress():
    maze = hold(Maze(write_cub(HALL.replace("E0", "E$"), "CELL $ pickup")), 0.5, forward=1)
    for _ in range(2):
        press(maze, "legend")
    assert maze.score == 100


def test_a_choice_that_opens_the_map_is_refused_and_not_saved():
    maze = Maze(write_cub("1111111\n1E0G000\n1111111"))
    press(maze, "legend")
    tap(maze, turn=1)
    assert "not closed" in maze.legend_screen.message
    press(maze, "keep")
    press(maze, "legend")
    assert (maze.legend, Path(LEGEND_FILE).exists()) == ({"G": "wall"}, False)


@pytest.mark.parametrize("is_large", [False, True])
def test_a_replay_depends_on_no_guess_and_no_legend_file(cli, monkeypatch, is_large):
    if is_large:
        monkeypatch.setattr(limits, "RECORDED_FILE_BYTES", 1)
    write_cub(HALL.replace("10000001", "1      1").replace("1E00", "1E  "), "HP 100")
    walk, keep = [Controls(forward=1)] * 70, Controls(pressed="keep")
    steps = iter([*walk[:9], LEGEND, Controls(turn=1), keep, LEGEND, *walk])
    with monkeypatch.context() as patch:
        patch.setattr(Run, "fast_forward", lambda run: run.step(next(steps)))
        assert cli("play", "map.cub", "--frames", 83, "--record", "a.json", "--save").code == 0
    assert "CELL Z solid" in Path(LEGEND_FILE).read_text()
    Path(LEGEND_FILE).write_text("CELL Z wall")
    monkeypatch.setattr(guess, "Guesser", None)
    result = cli("play", "--replay", "a.json", "--save", "b.bmp")
    assert (result.code, result.err, Path(LEGEND_FILE).read_text()) == (0, "", "CELL Z wall")
    assert Path("b.bmp").read_bytes() == Path("save.bmp").read_bytes()


@pytest.mark.parametrize("angle", [5, 70, 100, 172, 200, 262, 285, 340])
def test_the_readout_names_what_the_middle_column_shows(monkeypatch, angle):
    faces = {face: color | np.arange(16)[None] << 1 for face, color in FACE_COLORS.items()}
    faces["WE"] = 0x100000 + np.arange(16)[None]
    maze, seen = Maze(write_cub(**faces), plain=True), []
    monkeypatch.setattr(
        level_view, "draw_readout", lambda *call: seen.append(read_column(maze.level, call[-1]))
    )
    maze.place(2.3, 2.6, angle)
    press(maze, "inspect")
    middle = with_hud(maze, 101, 76)[38, 50]
    [column] = seen
    assert middle == faces[column.side][0, column.texture_column]
    reach = (column.distance + 1e-3) * np.exp(-1j * np.radians(angle))
    assert column.cell == (int(2.3 + reach.real), int(2.6 + reach.imag))


@pytest.mark.parametrize("size", [(160, 120), (240, 90)])
def test_plane_gives_the_view_of_the_tutorials(size):
    width, height = size
    maze = Maze(write_cub("1111111\n1000001\n1E00001\n1000001\n1111111"), plane=0.66, plain=True)
    maze.place(3, 2.5, 0)
    is_far_wall = render(maze, *size) == FACE_COLORS["EA"]
    assert is_far_wall[:, width // 2].sum() == pytest.approx(height / 3, abs=1)
    assert is_far_wall[height // 2].sum() == pytest.approx(width / 2 / 0.66, abs=2)
