"""The display and the screens, on SDL's dummy driver with made-up events."""

import ctypes
import os
import threading
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import retro3d
from retro3d.app import background
from retro3d.app.run import Run
from retro3d.app.screens.launcher import Launcher
from retro3d.app.screens.loop import window_size
from retro3d.app.screens.single_view import SingleView
from retro3d.app.settings import load_saved_mode
from retro3d.app.video_mode import VideoMode
from retro3d.app.video_output import VideoOutput
from retro3d.comparison import sheet
from retro3d.comparison.live import Comparison, compare_in_window
from retro3d.events import Event
from retro3d.geometry.placement import SCALE_MODES, Rect, fit_rect
from retro3d.sdl.library import sdl2
from tests.support import write_cub


def push(window, kind, part, **fields):
    event = sdl2.SDL_Event(type=kind)
    for name, value in fields.items():
        setattr(getattr(event, part), name, value)
    sdl2.SDL_PushEvent(event)
    return list(window.events())


def key(window, name, letter=None, kind=sdl2.SDL_KEYDOWN):
    scancode = sdl2.SDL_GetScancodeFromName(name.encode())
    keysym = sdl2.SDL_Keysym(scancode, sdl2.SDL_GetKeyFromName((letter or name).encode()))
    return push(window, kind, "key", keysym=keysym)


def test_movement_goes_by_place_and_actions_by_letter(window):
    key(window, "W", "Z")  # as on a French keyboard
    key(window, ";", "M")
    key(window, ";", "M", sdl2.SDL_KEYUP)
    first, second = (window.devices.take(retro3d.Maze.bindings) for _ in range(2))
    assert first == retro3d.Controls(forward=1, pressed={"map"}, held={"map"})
    assert second == retro3d.Controls(forward=1)


def test_losing_focus_releases_the_keys(window):
    key(window, "W")
    push(window, sdl2.SDL_WINDOWEVENT, "window", event=sdl2.SDL_WINDOWEVENT_FOCUS_LOST)
    assert window.devices.take(retro3d.Maze.bindings) == retro3d.Controls()


def test_a_gamepad_can_come_and_go(window):
    index = sdl2.SDL_JoystickAttachVirtual(sdl2.SDL_JOYSTICK_TYPE_GAMECONTROLLER, 6, 15, 0)
    list(window.events())
    stick = sdl2.SDL_JoystickOpen(index)
    for axis, value in enumerate((0, -32768, 32767, 0, -32768, 32767)):
        sdl2.SDL_JoystickSetVirtualAxis(stick, axis, value)
    sdl2.SDL_JoystickSetVirtualButton(stick, sdl2.SDL_CONTROLLER_BUTTON_LEFTSHOULDER, 1)
    assert Event("pad", "leftshoulder") in list(window.events())
    assert window.devices.take(retro3d.Space.bindings) == retro3d.Controls(
        forward=1, turn=1, rise=1, roll=-1
    )
    sdl2.SDL_JoystickDetachVirtual(index)
    list(window.events())
    assert window.devices.take(retro3d.Space.bindings) == retro3d.Controls()


def test_files_that_are_dropped_together_become_one_event(window):
    for name in b"a.hgt\0", "é.cub\0".encode():
        event, memory = sdl2.SDL_Event(type=sdl2.SDL_DROPFILE), sdl2.SDL_malloc(len(name))
        ctypes.memmove(memory, name, len(name))
        event.drop.file = ctypes.cast(memory, ctypes.c_char_p)
        sdl2.SDL_PushEvent(event)
    assert list(window.events()) == [Event("drop", "é.cub", others=("a.hgt",))]


@pytest.mark.parametrize("mode", SCALE_MODES)
def test_a_sheets_pane_is_what_the_window_shows(window, mode):
    size = (640, 360)
    window.show(size)
    scene, picture = (
        retro3d.Maze(plain=True),
        VideoOutput(VideoMode("97x70", "4:3", scale=mode), size),
    )
    sheet.draw_pictures(page := retro3d.Framebuffer(*size), scene, picture, Rect(0, 0, *size))
    pane = page.to_rgb()
    picture.draw(scene)
    push(window, sdl2.SDL_RENDER_DEVICE_RESET, "common")
    window.canvas.draw(picture.filtered(), mode)
    shown = retro3d.Framebuffer(*size)
    shown.pixels = window.canvas.read()
    assert np.mean(np.abs(shown.to_rgb().astype(int) - pane) > 4) < 0.01
    assert not shown.pixels[:, : picture.rect.x].any()


def test_placement_and_the_default_window():
    area = Rect(0, 0, 1000, 700)
    assert fit_rect((320, 200), 1.6, area, "integer") == (20, 50, 960, 600)
    assert fit_rect((320, 200), 4 / 3, area, "sharp") == (33, 0, 933, 700)
    assert window_size((1920, 1200), VideoMode(), None) == (1920, 1080)
    assert window_size((1920, 1080), VideoMode("dos"), None) == (1333, 1000)
    assert window_size((1280, 720), VideoMode(), None) == (1209, 680)
    assert window_size((1366, 728), VideoMode(), None) == (1223, 688)
    assert window_size((1366, 728), VideoMode(scale="integer"), None) == (640, 360)
    assert window_size((1920, 1080), VideoMode(), (1920, 500)) == (1920, 500)
    assert window_size((1366, 728), VideoMode(), (1600, 1200)) == (800, 600)


def test_function_keys_change_the_picture_and_keep_the_game(window):
    screen = SingleView(window, Run(retro3d.Maze()), VideoMode("320x180"))
    screen.step(retro3d.Controls(forward=1))
    pose = screen.run.scene.player.pose
    for name in ("F2", "F2", "F3", "F4", "F5", "F6", "F1", "P"):
        screen.handle(Event("key", name))
        screen.show(1)
    assert screen.mode == VideoMode("256x144", palette="gameboy", scale="integer")
    assert (screen.run.scene.player.pose, screen.is_paused) == (pose, True)


@pytest.mark.slow
def test_captures_are_upscaled_and_get_fresh_names(window, capsys):
    screen = SingleView(window, Run(retro3d.Space()), VideoMode("100x60"))
    for step in range(420):
        screen.step(retro3d.Controls(forward=1))
        if step > 417:
            screen.press("F12")
        screen.show(1)
    screen.press("F9")
    background.finish()
    assert [Image.open(path).size for path in Path().glob("*.png")] == [(500, 300)] * 2
    (gif,) = map(Image.open, Path().glob("*.gif"))
    assert gif.size == (1200, 720)
    assert sum(gif.seek(n) or gif.info["duration"] for n in range(gif.n_frames)) == pytest.approx(
        5000, abs=50
    )
    assert capsys.readouterr().err.count(f"Saved {Path.cwd()}{os.sep}retro3d-") == 3


def test_the_comparison_wipes_magnifies_and_keeps_a_choice(window):
    settings = [VideoMode("50x30", palette="cga", scale="nearest"), VideoMode("250x150")]
    screen = Comparison(window, Run(retro3d.Space()), settings)
    for event in (
        Event("click", x=9, y=100),
        Event("key", "F7"),
        Event("drag", x=100, y=9),
        Event("key", "Return"),
    ):
        screen.handle(event)
    screen.compose()
    colors = [len(np.unique(side)) for side in np.hsplit(screen.canvas.pixels[30:120], [99, 101])]
    assert colors[0] > 4 >= colors[2]
    assert load_saved_mode() == settings[0]
    before = screen.canvas.pixels.copy()
    screen.press("F8")
    screen.compose()
    assert (screen.canvas.pixels != before)[200:].any()


def test_the_launcher_by_keys_mouse_pad_and_drop(window, monkeypatch):
    played = []
    monkeypatch.setattr(
        "retro3d.app.screens.launcher.play",
        lambda _, run, setting, audio: played.append((run.scene.title, setting.res)),
    )
    write_cub()
    launcher = Launcher(window, VideoMode(), compare_in_window)
    launcher.show(1)
    picture = "Up Up Up Return Down Right Escape"
    for name in f"{picture} Up Up Return Down Down Return Escape".split():
        launcher.handle(Event("key", name))
    launcher.handle(Event("click", x=30, y=9 + 60 * 500 / 640 * 1.5))
    launcher.handle(Event("pad", "dpdown"))
    launcher.handle(Event("pad", "a"))
    assert played == [(f"retro3d: {name}", "160x90") for name in ("map.cub", "flight", "space")]
    Path("bad").write_text("A 1")
    launcher.handle(Event("drop", "bad"))
    launcher.show(1)
    assert "bad:1:4: A takes 6 numbers" in launcher.error


def test_the_launcher_reaches_each_difficulty_course_and_bundled_file(window, monkeypatch):
    played = []
    monkeypatch.setattr(
        "retro3d.app.screens.launcher.load_run", lambda _, build: played.append(build)
    )
    monkeypatch.setattr("retro3d.app.screens.launcher.play", lambda *_: None)
    launcher = Launcher(window, VideoMode(), compare_in_window)
    for name in ["dpright", "a", "dpdown", "dpleft", "a", "dpdown", "a", *["dpdown"] * 5, "a"]:
        launcher.handle(Event("pad", name))
    files = {item.label: item for item in launcher.menu.items}
    files["forge.cub"].choose()
    files["ship.glb"].choose()
    hard, race, free = {"difficulty": "hard"}, {"course": True}, {"course": False}
    assert [build.keywords for build in played[:4]] == [hard, race, free, hard]
    assert [type(build()).__name__ for build in played[3:]] == ["Maze", "Viewer"]


def test_the_launcher_lists_endings_in_any_case(window):
    write_cub(name="MAP.CUB")
    launcher = Launcher(window, VideoMode(), compare_in_window)
    next(item for item in launcher.menu.items if item.label.startswith("Open")).choose()
    assert launcher.menu.items[2].label == "./MAP.CUB"


def test_run_takes_any_object_with_update_and_draw(monkeypatch):
    class Counter:
        steps = 0

        def update(self, controls, dt):
            assert threading.current_thread() is threading.main_thread()
            self.steps += 1

        def draw(self, frame, blend=1.0):
            self.size = frame.width, frame.height

    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    retro3d.run(counter := Counter(), (64, 48), window=(64, 48), frames=5, palette="gray")
    assert (counter.steps, counter.size) == (5, (64, 48))


def test_compare_in_a_window_prints_its_table_on_exit(cli, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    assert (
        "4  retro3d radar --res 120x60"
        in cli("compare", "radar", "--window", "240x120", "--frames", 3).out
    )


def test_esc_while_loading_returns_to_the_launcher(window, monkeypatch):
    launcher, may_end = Launcher(window, VideoMode(), compare_in_window), threading.Event()
    monkeypatch.setattr(window, "events", lambda: [Event("key", "Escape")])
    launcher._play(may_end.wait)
    may_end.set()
    assert not (launcher.is_done or launcher.error)
