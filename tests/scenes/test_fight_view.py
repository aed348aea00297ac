"""What a fight looks like."""

import math

import numpy as np
import pytest

from retro3d import Framebuffer
from retro3d.gfx.draw2d.text import draw_text
from retro3d.scenes.maze.combat import arena
from retro3d.scenes.maze.view.sprites import FightSprites
from retro3d.ui.layers import Layers, top_rows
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


@pytest.mark.parametrize("size", [(320, 200), (640, 360), (1281, 721), (40, 9)])
def test_the_kept_hud_is_the_one_that_would_be_drawn_afresh(size, monkeypatch):
    maze, kept = hold(fight_in("E$000B", "X00000"), 0.1), []
    for _ in range(3):
        kept.append(hud_of(hold(maze, 0.35, forward=0.5, held={"fire"}), size))
        with monkeypatch.context() as patch:
            patch.setattr(Layers, "draw", lambda _, frame, __, paint, *rest: paint(frame, *rest))
            assert np.array_equal(kept[-1], hud_of(maze, size))


def test_a_layer_is_painted_only_when_its_values_change():
    layers, frame, calls = Layers(), Framebuffer(60, 20), []

    def paint(frame, text):
        calls.append(text)
        draw_text(frame, 2, 2, text)

    for text in "aabba":
        layers.draw(frame, top_rows(frame, 14), paint, text)
    assert calls == list("aba")
