"""What other systems' drivers do, played by stand-ins for SDL's calls."""

import locale
from pathlib import Path

import pytest

from retro3d import DisplayError, Framebuffer
from retro3d.app.video_mode import VideoMode, command_line
from retro3d.sdl.library import sdl2
from retro3d.sdl.window import Window
from tests.support import python


def test_a_title_needs_no_locale_on_windows(window, monkeypatch):
    def setlocale(category, name=None):
        if name not in (None, "C"):
            raise locale.Error("unsupported locale setting")
        return "Turkish_Türkiye.1254"

    titles = []
    with monkeypatch.context() as patch:
        patch.setattr(locale, "setlocale", setlocale)
        patch.setattr(sdl2, "SDL_GetCurrentVideoDriver", lambda: b"windows")
        patch.setattr(sdl2, "SDL_SetWindowTitle", lambda _, title: titles.append(title.decode()))
        window.set_title("maze")
        window.set_title("kapı")
    assert titles == ["maze", "kapı"]


@pytest.mark.parametrize("drawn_before", [False, True])
@pytest.mark.parametrize(
    "call", ["SDL_CreateTexture", "SDL_UpdateTexture", "SDL_SetRenderTarget", "SDL_RenderCopy"]
)
def test_a_lost_device_skips_frames_and_comes_back(window, monkeypatch, capsys, call, drawn_before):
    def fail(*_):
        sdl2.SDL_SetError(b"INVALIDCALL" if drawn_before else b"Reset(): DEVICELOST")
        return None if call == "SDL_CreateTexture" else -1

    canvas, frame = window.canvas, Framebuffer(70, 42)
    if drawn_before:
        canvas.draw(Framebuffer(10, 6), "nearest")
    with monkeypatch.context() as patch:
        patch.setattr(sdl2, call, fail)
        for _ in range(3):
            canvas.draw(frame, "sharp")
            canvas.flip()
    assert canvas.is_lost
    assert capsys.readouterr().err.count("Skipping frames") == 1
    frame.clear(0xFF0000)
    canvas.draw(frame, "sharp")
    assert (canvas.is_lost, canvas.size) == (False, (500, 300))
    assert canvas.read()[150, 250] == pytest.approx(0xFF0000, abs=0x030000)


def test_a_renderer_that_never_works_is_an_error(window, monkeypatch):
    monkeypatch.setattr(sdl2, "SDL_CreateTexture", lambda *_: None)
    monkeypatch.setattr(sdl2, "SDL_GetError", lambda: b"Out of memory")
    with pytest.raises(DisplayError, match="Out of memory"):
        window.canvas.draw(Framebuffer(8, 8), "sharp")


@pytest.mark.parametrize(
    ("reported", "used"), [(0, 60), (1, 60), (-1, 60), (59940, 60), (30, 30), (144, 144)]
)
def test_a_refresh_rate_that_is_nonsense_counts_as_60(window, monkeypatch, reported, used):
    monkeypatch.setattr(
        sdl2, "SDL_GetCurrentDisplayMode", lambda _, mode: setattr(mode, "refresh_rate", reported)
    )
    assert window.refresh_rate == used


def test_the_window_opens_on_the_monitor_that_was_measured(window, monkeypatch):
    measured, placed = [], []
    monkeypatch.setattr(sdl2, "SDL_GetWindowDisplayIndex", lambda _: 1)
    monkeypatch.setattr(sdl2, "SDL_GetDisplayUsableBounds", lambda n, _: measured.append(n) or 0)
    monkeypatch.setattr(sdl2, "SDL_SetWindowPosition", lambda _, *place: placed.extend(place))
    window.show(window.desktop)
    assert (measured, placed) == ([1], [sdl2.SDL_WINDOWPOS_CENTERED_DISPLAY(1)] * 2)


@pytest.mark.parametrize(("driver", "renderers"), [(b"wayland", 1), (b"x11", 2)])
def test_software_gl_is_kept_where_sdl_has_no_blitter(monkeypatch, driver, renderers):
    made, create = [], sdl2.SDL_CreateRenderer
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setattr("retro3d.sdl.canvas._emulates_a_gpu", lambda _: True)
    monkeypatch.setattr(sdl2, "SDL_GetCurrentVideoDriver", lambda: driver)
    monkeypatch.setattr(sdl2, "SDL_CreateRenderer", lambda *a: made.append(a) or create(*a))
    with Window():
        assert len(made) == renderers


def test_with_no_sdl_only_windows_fail_and_they_say_why():
    Path("sdl2.py").write_text("raise ImportError('could not find any library for SDL2')")
    Path("game.py").write_text(
        "import retro3d\n"
        "class Game(retro3d.Scene):\n"
        "    def update(self, controls, dt): pass\n"
        "    def draw(self, frame, blend=1.0): frame.pixels[:] = 1\n"
    )
    script = """
import retro3d, game
from retro3d.cli.main import run_command
for line in "", "space", "run game.py", "compare space", "run game.py --save a.png":
    print(run_command(line.split()))
retro3d.render(game.Game, "a.wav", frames=2)
retro3d.run(game.Game)
"""
    result = python("-c", script)
    assert result.stdout.split()[:4] == ["1"] * 4
    assert result.stderr.count("Error\na window needs the SDL2 library") == 4
    assert "DisplayError: a window needs the SDL2 library" in result.stderr
    assert Path("a.png").exists() and Path("a.wav").exists()


def test_commands_are_quoted_for_the_systems_shell(monkeypatch):
    setting = VideoMode("dos", "4:3", r"C:\my colors\a.hex")
    with monkeypatch.context() as patch:
        patch.setattr("sys.platform", "win32")
        windows = setting.options(), command_line([r"maps\é.cub", "--at", "1,2", "a&b"])
        patch.setattr("sys.platform", "linux")
        posix = setting.options()
    assert windows[0] == r'--res dos --aspect 4:3 --palette "C:\my colors\a.hex"'
    assert windows[1] == r'maps\é.cub --at "1,2" "a&b"'
    assert posix == r"--res dos --aspect 4:3 --palette 'C:\my colors\a.hex'"
