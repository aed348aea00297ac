"""The checks of the window, run on a stand-in program with bugs that can be switched on."""

import os
import sys
from contextlib import closing
from pathlib import Path

import pytest

pytest.importorskip("fcntl", reason="`retro3d test` does not run on Windows")

import Xlib.display
from Xlib.error import DisplayConnectionError

from retro3d.grader.checklist import Item, Status
from retro3d.grader.dialect import Dialect
from retro3d.grader.program import Program
from retro3d.grader.window import collisions, ending, texture_sizes, views
from retro3d.grader.window.checks import CASE_OF, check_window
from retro3d.grader.window.display import PrivateDisplay, why_no_display
from retro3d.grader.window.game import Launcher
from retro3d.grader.window.movement import Effect, classify

needs_xvfb = pytest.mark.skipif(bool(why_no_display()), reason=why_no_display())
STAND_IN = Path(__file__).with_name("stand_in_game.py")


@pytest.fixture
def launcher(tmp_path):
    script = tmp_path / "cub3D"
    script.write_text(f'#!/bin/sh\nexec "{sys.executable}" "{STAND_IN}" "$@"\n')
    script.chmod(0o755)
    with closing(Program(script, str(tmp_path))) as program:
        Dialect(".png").write_textures(program.folder)
        yield Launcher(program, Dialect(".png"))


@pytest.fixture
def check(launcher, monkeypatch):
    """Return a function that gives the worst result of each item, for a program with `habits`."""
    # Two views and one size try all the code, in half the time.
    for name in list(views.VIEWS)[2:]:
        monkeypatch.delitem(views.VIEWS, name)
    monkeypatch.setattr(texture_sizes, "_SIZES", {"96x96": [(96, 96)] * 4})

    def run(habits):
        monkeypatch.setenv("HABITS", habits)
        results = list(check_window(launcher.program, launcher.dialect))
        faults = [result.item for result in results if result.status is Status.FAULT]
        assert len(faults) == len(set(faults)), "One bug must be one finding."
        return {result.item: result for result in sorted(results, key=lambda r: -r.status)}

    return run


def statuses(results):
    return {item: result.status for item, result in results.items()}


def test_without_xvfb_every_item_says_why_it_was_not_checked(check, monkeypatch):
    monkeypatch.setenv("PATH", "")
    results = check("")
    assert statuses(results) == dict.fromkeys(CASE_OF, Status.NOT_CHECKED)
    assert {result.text for result in results.values()} == {why_no_display()}


@needs_xvfb
def test_the_display_is_private_and_leaves_nothing(monkeypatch):
    environment = dict(os.environ)
    with PrivateDisplay() as display:
        assert dict(os.environ) == environment
        number = int(display.environment["DISPLAY"][1:])
        address = f"/tmp/.X11-unix/X{number}"
        assert not Path(address).exists() and not Path(f"/tmp/.X{number}-lock").exists()
        assert f":{6000 + number:04X} 00000000:0000 0A" not in Path("/proc/net/tcp").read_text()
        assert not display.opened_windows() and display.screenshot() is None
        monkeypatch.setenv("XAUTHORITY", "/nonexistent")
        with pytest.raises(DisplayConnectionError, match="Authorization"):
            Xlib.display.Display(f"unix/:{number}")
    assert f"@{address}\n" not in Path("/proc/net/unix").read_text()


@needs_xvfb
@pytest.mark.slow
def test_a_correct_program_passes_with_a_title_screen_and_french_keys(check):
    expected = dict.fromkeys(CASE_OF, Status.PASSED) | {Item.WALKING: Status.NOTE}
    assert statuses(check("title azerty")) == expected


@needs_xvfb
@pytest.mark.slow
def test_each_bug_is_found(check, monkeypatch):
    monkeypatch.setattr(ending, "_END_SECONDS", 2)
    results = check(
        "mirrored 64-only arrows-swapped walks-by-the-map wall-crashes escape-crashes ignores-close"
    )
    assert statuses(results) == dict.fromkeys(CASE_OF, Status.FAULT) | {Item.COLORS: Status.PASSED}
    assert "(mirrored)" in results[Item.WALLS].text
    assert "the left arrow turns right, the right arrow turns left" in results[Item.TURNING].text
    assert results[Item.WALKING].text.startswith("Facing east, W moves to the left, A moves back")
    assert "signal 11" in results[Item.COLLISIONS].text
    assert "signal 11" in results[Item.ESCAPE].text
    assert "kept running" in results[Item.CLOSE_BUTTON].text


@needs_xvfb
@pytest.mark.slow
def test_a_freeze_at_a_wall_is_found(launcher, monkeypatch):
    monkeypatch.setattr(collisions, "_FROZEN_SECONDS", 0.3)
    monkeypatch.setenv("HABITS", "wall-freezes")
    (result,) = collisions.check_collisions(launcher, "wasd", escape_works=True)
    assert result.status is Status.FAULT and "ignored Esc" in result.text


@needs_xvfb
@pytest.mark.slow
def test_a_sanitizer_gets_longer_to_end(launcher, monkeypatch):
    monkeypatch.setattr(ending, "_END_SECONDS", 0)
    launcher.program.has_sanitizer = True
    assert ending.check_ending(launcher, Item.ESCAPE).status is Status.PASSED


@needs_xvfb
@pytest.mark.slow
def test_cropping_an_oblong_texture_is_no_fault(launcher, monkeypatch):
    monkeypatch.setattr(texture_sizes, "_SIZES", {"128x64": [(128, 64)] * 4})
    monkeypatch.setenv("HABITS", "64-only")
    result = texture_sizes.check_texture_sizes(launcher, launcher.screenshot(views.ROOM))
    assert result.status is Status.NOTE


@pytest.mark.parametrize(
    ("end", "effect", "in_a_mirror"),
    [
        ((5.2, 5, 0), Effect.FORWARD, Effect.FORWARD),
        ((4.8, 5, 359.8), Effect.BACK, Effect.BACK),
        ((5, 4.9, 0.2), Effect.LEFT, Effect.RIGHT),
        ((5.01, 5, 357), Effect.TURN_RIGHT, Effect.TURN_LEFT),
        ((5.2, 5.2, 0), Effect.DIAGONAL, Effect.DIAGONAL),
        ((5.02, 5, 0), Effect.UNKNOWN, Effect.UNKNOWN),  # too small
        ((5.2, 5, 4), Effect.UNKNOWN, Effect.UNKNOWN),  # both a step and a turn
        ((5, 5, 150), Effect.UNKNOWN, Effect.UNKNOWN),  # perhaps the long way round
    ],
)
def test_a_move_is_named_as_it_looks_on_the_screen(end, effect, in_a_mirror):
    assert classify((5, 5, 0), end, is_mirrored=False) is effect
    assert classify((5, 5, 0), end, is_mirrored=True) is in_a_mirror
