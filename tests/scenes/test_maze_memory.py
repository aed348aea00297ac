"""Textures are stored once, counted as they are stored, and let go."""

import gc
import tracemalloc

import numpy as np
import pytest

from retro3d import FileError, Maze, limits
from retro3d.formats.cub.lenient import load_cub
from retro3d.formats.cub.textures import drawn_texels
from retro3d.scenes.maze.view.materials import build_materials
from tests.support import hold, press, render, save_picture, write_cub

NOISE = np.random.default_rng(0).integers(0, 2**24, (256, 256))


def with_cells(*meanings, extra="", **pictures):
    chars = [chr(0x100 + number) for number in range(len(meanings))]
    lines = [f"CELL {char} {meaning}" for char, meaning in zip(chars, meanings, strict=True)]
    wall = "1" * (len(chars) + 3)
    return write_cub(f"{wall}\n1E{''.join(chars)}1\n{wall}", "\n".join([extra, *lines]), **pictures)


@pytest.mark.parametrize("action", ["reload", "use"])
def test_an_old_level_is_freed_without_the_garbage_collector(action):
    maze = Maze(with_cells("exit", "wall A.png 2", extra="SKY A.png", A=NOISE))

    def memory_after(rounds):
        for _ in range(rounds):
            render(hold(maze, 0.4, rate=10, forward=1))
            assert action == "reload" or maze.won
            press(maze, action)
        return tracemalloc.get_traced_memory()[0]

    memory_after(1)
    gc.disable()
    tracemalloc.start()
    try:
        before = memory_after(1)
        assert memory_after(8) - before < NOISE.size * 4
    finally:
        tracemalloc.stop()
        gc.enable()


@pytest.mark.parametrize(
    ("meanings", "extra", "copies"),
    [
        (["wall A.png 2", "door ./A.png 2"] * 3, "", 1),
        (["sprite A.png", "solid A.png"] * 3, "", 1),
        (["wall A.png", "floor A.png"], "FT A.png\nCT A.png", 1),
        (["wall A.png", "wall A.png 2", "key A.png 2"], "", 3),
        (["floor strip.png 4"] * 3, "FT A.png", 4),
        (["floor A.png", "floor NO.png"], "", 3),
    ],
)
def test_a_picture_is_stored_once_in_each_form_and_counted_so(meanings, extra, copies):
    figure = np.pad(NOISE[1:-1, 1:-1], 1)  # on a black backdrop
    cub, _ = load_cub(with_cells(*meanings, extra=extra, A=figure, strip=[1, 2, 1, 3]))
    levels = build_materials(cub, plain=True).atlas.levels
    assert drawn_texels(cub) == levels[1, :, 0] @ levels[2, :, 0] == copies * NOISE.size + 4


def test_small_frames_that_would_be_stored_large_are_refused(cli):
    strips = {name: np.arange(256) for name in "AB"}
    name = with_cells(
        "floor A.png 256", "floor B.png 256", extra="FT F.png", F=np.ones((512, 512)), **strips
    )
    checked, played = cli("check", name), cli("play", name, "--save", "out.png")
    assert checked.code == played.code == 1
    for result in checked, played:
        assert "map.cub:9:1: the textures take 134,479,876 pixels, past the limit" in result.err


def test_levels_share_their_files_and_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "MAP_TEXELS", 2 * NOISE.size + 4)
    a, b, c = (write_cub(extra=f"FT {n}.png", name=f"{n}.cub", **{n: NOISE}) for n in "abc")
    maze = Maze(a, b, a, b)
    press(maze, "reload")
    assert maze.level.notice == "Reloaded."
    with pytest.raises(FileError, match=r"c.cub:7:4: .* past the limit .* other levels"):
        Maze(a, b, c)


def test_reload_sees_an_edit_to_a_texture_that_levels_share():
    maze = Maze(write_cub(), "map.cub", plain=True)
    save_picture("NO.png", [[7, 7]])
    press(maze, "reload")
    assert render(maze)[32, 48] == 7
