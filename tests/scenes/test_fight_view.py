"""What a fight looks like."""

import math

import numpy as np
import pytest

from retro3d import Framebuffer
from retro3d.scenes.maze.combat import arena
from retro3d.scenes.maze.view.sprites import FightSprites
from tests.scenes.fight_support import fight_in, open_field, until
from tests.support import hold, render, save_picture


def hud_of(maze, size=(320, 200)):
    frame = Framebuffer(*size)
    maze.draw_hud(frame)
    return frame.pixels


@pytest.mark.parametrize("side", range(8))
def test_an_enemy_shows_the_side_that_it_turns_to_the_eye(side):
    maze = fight_in("E00g")
    guard, turn = maze.level.fight.actors[0], side * math.tau / 8
    guard.facing_x, guard.facing_y = -math.cos(turn), math.sin(turn)  # the eye's right is south
    sprites = FightSprites(maze.cub, maze.level.fight)
    (sprite,) = sprites.billboards(2.5, 2.5, 1)
    assert sprite.image == sprites.enemies[guard.tile, 0, side]


@pytest.mark.parametrize("picture", ["", "own.png", "own.png 2"])
def test_every_state_looks_different_with_any_picture(picture):
    save_picture("own.png", np.pad(np.full((30, 30), 0x2060A0), 1))  # on a black backdrop
    maze = fight_in("E0Z", extra=f"CELL Z enemy {picture}", plain=True)
    actor, frames = maze.level.fight.actors[0], set()
    for actor.state in range(arena.CHASING, arena.DEAD + 1):
        actor.timer = 0.5 * (actor.state != arena.DEAD)
        frames.add(render(maze).tobytes())
    assert len(frames) == 6
    actor.state = arena.CHASING
    assert (0x2060A0 in render(maze)) == bool(picture)


def test_a_map_with_no_enemies_shows_no_weapon_and_no_gauges():
    peaceful, emptied, armed = (
        hold(fight_in("E00", "111", last, difficulty=difficulty), 0.1, held={"fire"})
        for last, difficulty in (("000", "hard"), ("g00", "none"), ("g00", "easy"))
    )
    for look in render, hud_of:
        assert np.array_equal(look(peaceful), look(emptied))
        assert not np.array_equal(look(peaceful), look(armed))


@pytest.mark.parametrize(("place", "way"), [((9, 5), (0, -1)), ((5, 9), (1, 0)), ((1, 5), (0, 1))])
def test_a_pointer_shows_where_a_blow_came_from(place, way):
    maze = hold(until(open_field(11, {(5, 5): "E", place: "g"}), "hurt"), 0.4)
    ys, xs = np.nonzero(hud_of(maze) == 0xFF4030)
    assert ((xs.mean() - 160) / 48, (ys.mean() - 100) / 48) == pytest.approx(way, abs=0.3)


def test_a_blow_reddens_its_own_side_most_and_not_the_middle():
    left, middle, right = hud_of(until(open_field(11, {(5, 5): "E", (5, 9): "g"}), "hurt"))[
        120, [0, 100, -1]
    ]
    assert right > left > middle == 0


def test_the_minimap_shows_only_what_was_seen():
    maze = hold(fight_in("X00E00k"), 0.1)
    exit_color, key_color = (maze.level.kind_at(x, 1).map_color for x in (1, 7))
    maze.player.angle = 90  # so that the fan covers neither
    assert (exit_color in hud_of(maze), key_color in hud_of(maze)) == (False, True)
    maze.player.angle = 180
    hold(maze, 0.1).player.angle = 90
    assert exit_color in hud_of(maze)
