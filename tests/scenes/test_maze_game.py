import copy
import math
import pickle
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from retro3d import Controls, Framebuffer, Maze
from retro3d.gfx.raycast.camera import GridCamera, Viewpoint
from retro3d.gfx.raycast.cells import BLOCK
from retro3d.gfx.raycast.raycaster import Raycaster
from retro3d.scenes.maze.view.materials import build_materials
from retro3d.scenes.maze.world.player import RADIUS
from retro3d.scenes.maze.world.sight import cast_fan
from tests.support import hold, press, render, write_cub

GAME = "CELL $ pickup\nCELL k key\nCELL L locked\nCELL X exit\nCELL b solid"


def corridor(inside):
    wall = "1" * (len(inside) + 2)
    return Maze.load(write_cub(f"{wall}\n1{inside}1\n{wall}", GAME))


def test_a_long_step_stops_at_the_wall():
    maze = corridor("E01000")
    maze.update(Controls(forward=1, held={"run"}), 30)
    assert maze.player.x == pytest.approx(3 - RADIUS)


def test_the_player_slides_along_walls_without_snagging():
    maze = corridor("E000000")
    maze.player.angle = 45
    hold(maze, 2, forward=1)
    assert maze.player.pose == pytest.approx((1.5 + 6 / math.sqrt(2), 1 + RADIUS, 45))


def test_positive_turn_and_strafe_are_to_the_right():
    maze = hold(corridor("E00"), 0.05, strafe=1, turn=1)
    assert maze.player.y > 1.6
    assert maze.player.angle == pytest.approx(353)


@given(st.lists(st.tuples(*[st.floats(-1, 1)] * 3, st.floats(0, 0.5)), max_size=30))
def test_the_player_keeps_clear_of_walls(moves):
    maze = Maze.load(write_cub("111111\n1N0101\n101001\n100011\n111111"))
    for forward, strafe, turn, dt in moves:
        maze.update(Controls(forward, strafe, turn=turn, held={"run"}), dt)
        walls = [(x, y) for x in range(6) for y in range(5) if maze.level.obstacle(x, y)]
        assert not any(maze.player.overlaps(*wall) for wall in walls)


def test_doors_block_open_wait_for_the_player_and_close():
    maze = hold(corridor("E0D00"), 1, forward=1)
    assert maze.player.x == pytest.approx(3 - RADIUS)
    press(maze, "use")
    hold(hold(hold(maze, 1), 0.25, forward=1), 20)
    assert maze.level.doors.is_passable(3, 1)
    hold(hold(maze, 0.6, forward=1), 2)
    assert not maze.level.doors.is_passable(3, 1)


def test_a_door_slides_for_0_6_seconds_and_stays_open_for_four():
    maze = corridor("ED0")
    press(maze, "use")
    slides = [hold(maze, wait).level.board.slides[2, 3] for wait in (0.3, 0.3, 3.95, 0.35, 0.35)]
    assert slides == pytest.approx([128, 255, 255, 128, 0], abs=8)


@pytest.mark.parametrize(("invert_y", "degrees_up"), [(False, -12), (True, 12)])
def test_the_mouse_turns_right_and_looks_down_unless_inverted(invert_y, degrees_up):
    maze = Maze(write_cub(), sensitivity=2, invert_y=invert_y)
    maze.update(Controls(mouse_x=100, mouse_y=50), 1 / 60)
    assert (maze.player.angle, maze.player.look) == pytest.approx((66, math.radians(degrees_up)))


@pytest.mark.parametrize("blend", [0, 0.25, 1])
def test_a_frame_between_steps_shows_the_place_between_them(blend):
    name = write_cub(EA=np.arange(64).reshape(8, 8))
    moving, still = Maze(name, plain=True), Maze(name, plain=True)
    moving.place(1.5, 2.4, 5)
    moving.update(Controls(forward=1, strafe=0.5, turn=0.5, pitch=0.5), 0.25)
    x, y, angle = moving.player.pose
    still.place(1.5 + (x - 1.5) * blend, 2.4 + (y - 2.4) * blend, 5 + (angle - 365) * blend)
    still.player.look = moving.player.look * blend
    assert np.mean(render(moving, blend=blend) == render(still)) > 0.999


def test_a_copy_of_a_maze_opens_its_own_doors():
    maze = corridor("ED0")
    shut, twin = render(maze), copy.deepcopy(maze)
    press(twin, "use")
    assert not np.array_equal(render(hold(twin, 1)), shut)
    assert np.array_equal(render(maze), shut)


@pytest.mark.parametrize("name", ["MAP.CUB", "map.Cub"])
def test_the_ending_plays_in_any_case_but_checks_only_in_lower_case(name, cli):
    assert cli("play", write_cub(name=name), "--save", "a.png").code == 0
    assert "must end in .cub" in cli("check", name).err
    assert "must end in .cub" in cli("play", write_cub(name="a.txt"), "--save", "a.png").err


def test_a_key_opens_one_lock():
    maze = corridor("kE0LL0")
    press(maze, "use")
    assert hold(maze, 2, forward=1).player.x < 4
    hold(hold(maze, 2, forward=-1), 2, forward=1)
    for _ in range(2):
        press(maze, "use")
        hold(maze, 2, forward=1)
    assert (int(maze.player.x), maze.level.keys) == (4, 0)


def test_props_block_pickups_score_and_the_exit_stops_the_clock():
    assert hold(corridor("Eb0"), 2, forward=1).player.x < 2.2
    maze = hold(corridor("E$$X"), 3, forward=1)
    assert (maze.won, maze.score, maze.results[0][2:4]) == (True, 200, (2, 2))
    assert maze.results[0].seconds == pytest.approx(2.5 / 3, abs=0.02)


def test_reload_keeps_the_place_and_survives_a_broken_file():
    maze = hold(corridor("E000"), 0.5, forward=1, turn=0.1)
    pose = maze.player.pose
    write_cub("111111\n1E00b1\n111111", GAME)
    press(maze, "reload")
    assert (maze.player.pose, maze.level.kind_at(4, 1).name) == (pose, "solid")
    Path("map.cub").write_text("nonsense")
    press(maze, "reload")
    assert (maze.player.pose, maze.level.notice[:12]) == (pose, "Not reloaded")


def test_the_map_shows_only_what_was_seen():
    maze = hold(corridor("E0D0X"), 0.1)
    assert maze.level.explored.seen[2, 2:7].tolist() == [True, True, True, False, False]
    press(maze, "use")
    press(hold(maze, 1), "map")
    frame = Framebuffer(200, 150)
    maze.draw_hud(frame)
    assert maze.level.kind_at(5, 1).map_color in frame.pixels


def test_looking_up_moves_the_horizon_down():
    maze = corridor("E000000")
    level = render(maze).copy()
    maze.player.look = 10 / (48 / math.tan(math.radians(30)) / 1.125)
    assert np.mean(render(maze)[10:] == level[:-10]) > 0.98


@pytest.mark.parametrize("value", [-0.1, 99, math.nan, math.inf])
def test_the_player_cannot_be_put_off_the_map(value):
    with pytest.raises(ValueError, match="the player's x"):
        corridor("E0").player.x = value


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda maze: pickle.loads(pickle.dumps(maze))])
def test_a_copy_draws_its_own_doors_and_carries_no_drawing(clone):
    maze = Maze(write_cub("111111\n1ED001\n111111"))
    size = len(pickle.dumps(maze))
    shut = render(maze, 400, 300)
    assert len(pickle.dumps(maze)) == size
    twin, idle = clone(maze), clone(maze)
    for each in maze, twin:
        press(each, "use")
        hold(each, 1)
    assert (render(twin, 400, 300) != shut).any()
    assert (render(twin) == render(maze)).all()
    assert (render(clone(maze)) == render(maze)).all()
    assert (render(idle, 400, 300) == shut).all()


@given(st.floats(2.01, 2.99), st.floats(2.01, 2.99), st.floats(0, 360), st.integers(0, 255))
def test_the_rules_see_as_far_as_the_picture_shows(x, y, angle, slide):
    maze = Maze(write_cub("1111111\n1010001\n10ND021\n1D11001\n1000001\n1111111"))
    maze.place(x, y, angle)
    board = maze.level.board
    board.slides[board.shapes != BLOCK] = slide
    raycaster = Raycaster(board, build_materials(maze.cub, plain=True))
    drawn = drawn_rays(raycaster, Viewpoint(x + 1, y + 1, angle, 1.0), 50)
    is_same = np.abs(cast_fan(board, maze.player, 1.0, 50) - drawn).max(axis=1) < 1e-3
    assert is_same.sum() >= 48  # a ray through a corner may go either way


def drawn_rays(raycaster, viewpoint, count):
    """The rays of a picture `count` columns wide, as (count, 2) offsets from eye to wall."""
    raycaster.draw(frame := Framebuffer(count, 1), viewpoint)
    buffers = raycaster._passes[frame].buffers
    eye = GridCamera(*buffers.states["camera"][0])
    sideways = eye.plane_left + eye.plane_step * np.arange(count)[:, None]
    directions = (eye.forward_x, eye.forward_y) + sideways * (-eye.forward_y, eye.forward_x)
    return directions * buffers.strips["depth"].reshape(-1, 1)[:count]
