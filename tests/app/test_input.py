"""From devices to steps: the loop runs on a made-up clock, so the machine's load plays no part."""

import math
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from retro3d import Action, Controls, Flight, Framebuffer, Maze, Space
from retro3d.app.run import Run
from retro3d.app.screens import loop
from retro3d.app.screens.single_view import SingleView
from retro3d.app.video_mode import VideoMode
from retro3d.comparison.live import Comparison
from retro3d.events import Event
from retro3d.replay.model import Recording
from retro3d.replay.storage import load_recording, save_recording
from retro3d.sdl.devices import Mouse
from retro3d.sdl.library import sdl2
from tests.app.test_display import key, push


class Probe(loop.Screen):
    """Each frame takes 1 / rate, and the mouse moves right and down meanwhile."""

    def __init__(self, rate, counts_a_second, steps):
        self.rate, self.steps, self.now = rate, steps, 0.0
        self.motion = [round(counts / rate) for counts in counts_a_second]
        self.taken, self.shown = [], []

    def handle(self, event):
        pass

    def step(self, controls):
        self.taken.append(controls)
        self.is_done = len(self.taken) == self.steps

    def show(self, blend):
        self.shown.append((self.now, len(self.taken), blend))
        self.now += 1 / self.rate
        event = sdl2.SDL_Event(type=sdl2.SDL_MOUSEMOTION)
        event.motion.xrel, event.motion.yrel = self.motion
        sdl2.SDL_PushEvent(event)


@pytest.fixture
def probed(window, monkeypatch):
    def run(rate, counts_a_second=(0, 0), steps=60):
        probe = Probe(rate, counts_a_second, steps)
        clock = SimpleNamespace(perf_counter=lambda: probe.now, sleep=lambda _: None)
        monkeypatch.setattr(loop, "time", clock)
        monkeypatch.setattr(sdl2, "SDL_GetRelativeMouseMode", lambda: 1)
        list(window.events())
        loop.run_screen(window, probe)
        return probe

    return run


@pytest.mark.parametrize("rate", [20, 30, 60, 75, 144, 240])
def test_a_steady_mouse_gives_every_step_the_same_motion(probed, rate):
    taken = probed(rate, (3600, 7200)).taken
    assert [(step.mouse_x, step.mouse_y) for step in taken] == [(60, 120)] * 60


def test_the_mouse_flies_alike_at_any_frame_rate(probed):
    poses = []
    for rate in (30, 48, 60, 120):
        flight = Flight(at=(0, 0, 5000, 0))
        for controls in probed(rate, (480, 240)).taken:
            flight.update(controls, 1 / 60)
        poses.append(flight.aircraft.pose)
    assert poses[0].orientation.bank > 30
    assert poses == [poses[0]] * 4


@pytest.mark.parametrize("rate", [45, 75, 144])
def test_each_frame_is_blended_to_its_own_moment(probed, rate):
    for now, steps, blend in probed(rate).shown[:-1]:
        assert (steps + blend) / 60 == pytest.approx(now)


@given(st.lists(st.tuples(st.integers(-500, 500), st.floats(0, 0.1)), max_size=40))
def test_no_motion_is_lost_or_kept_past_the_next_step(frames):
    mouse, lag, total = Mouse(), 0.0, 0.0
    for counts, seconds in [*frames, (0, 1 / 60 + 1e-9)]:
        mouse.move(counts, 0)
        mouse.spread(seconds)
        lag += seconds
        while lag >= 1 / 60:
            lag -= 1 / 60
            total += mouse.take(lag)[0]
    assert total == pytest.approx(sum(counts for counts, _ in frames), abs=0.006)


def test_a_flick_is_not_smeared_over_later_steps():
    mouse = Mouse()
    mouse.move(100, 0)
    mouse.spread(1.0)
    mouse.spread(2.0)
    assert [mouse.take(ago)[0] for ago in (2.75, 1.75, 0.75)] == [25, 75, 0]


@pytest.mark.parametrize("degrees", range(5, 360, 40))
def test_the_dead_zone_is_round(window, degrees):
    index = sdl2.SDL_JoystickAttachVirtual(sdl2.SDL_JOYSTICK_TYPE_GAMECONTROLLER, 6, 15, 0)
    list(window.events())
    stick = sdl2.SDL_JoystickOpen(index)
    direction = np.array([math.cos(math.radians(degrees)), math.sin(math.radians(degrees))])
    for tilt, strength in (0.17, 0), (0.59, 0.5), (1, 1):
        for axis, value in enumerate([*direction * tilt] * 2):
            sdl2.SDL_JoystickSetVirtualAxis(stick, axis, int(32767 * value))
        list(window.events())
        got = window.devices.take(Space.bindings)
        expected = pytest.approx([*direction * strength] * 2, abs=0.002)
        assert [got.strafe, -got.forward, got.turn, got.pitch] == expected


@pytest.mark.parametrize(
    ("places", "rise"), [(["C"], -1), (["Left Ctrl"], -1), (["Space"], 1), (["Space", "C"], 0)]
)
def test_the_ship_sinks_without_ctrl(window, places, rise):
    for place in places:
        key(window, place)
    assert window.devices.take(Space.bindings) == Controls(rise=rise)


def test_a_key_is_released_though_shift_went_up_first(window):
    plus = (Action("more", ("+",), ""),)
    shifted = sdl2.SDL_Keysym(sdl2.SDL_SCANCODE_EQUALS, sdl2.SDLK_EQUALS, sdl2.KMOD_LSHIFT)
    push(window, sdl2.SDL_KEYDOWN, "key", keysym=shifted)
    assert window.devices.take(plus).held == {"more"}
    key(window, "=", kind=sdl2.SDL_KEYUP)
    assert window.devices.take(plus) == Controls()


@pytest.mark.parametrize(
    ("name", "own_key", "opens"), [("H", "J", True), ("H", "H", False), ("F1", "H", True)]
)
def test_help_has_a_letter_unless_the_scene_needs_it(window, name, own_key, opens):
    maze = Maze(plain=True)
    maze.bindings = (Action("honk", (own_key,), "honk"),)
    screen = SingleView(window, Run(maze), VideoMode("320x180"))
    screen.show(1)
    before = window.canvas.read()
    screen.handle(Event("key", name))
    screen.show(1)
    assert (window.canvas.read() != before).any() == opens


def test_the_blend_reaches_the_scene(window):
    space, blends = Space(), []
    space.draw = lambda frame, blend=1.0: blends.append(blend)
    SingleView(window, Run(space), VideoMode("64x36")).show(0.25)
    Comparison(window, Run(space), [VideoMode("64x36")]).show(0.25)
    assert set(blends) == {0.25}


CLICKS = (
    Action("fire", ("mouse left",), "", "righttrigger"),
    Action("aim", ("Mouse Right",), ""),
    Action("next", ("Wheel Down",), ""),
)


def test_mouse_buttons_and_the_wheel_are_actions(window):
    push(window, sdl2.SDL_MOUSEBUTTONDOWN, "button", button=sdl2.SDL_BUTTON_RIGHT)
    push(window, sdl2.SDL_MOUSEBUTTONDOWN, "button", button=9)
    for _ in range(2):
        push(window, sdl2.SDL_MOUSEWHEEL, "wheel", y=-1)
    both = {"aim", "next"}
    assert window.devices.take(CLICKS) == Controls(pressed=both, held=both, wheel=-2)
    push(window, sdl2.SDL_MOUSEMOTION, "motion", x=250, y=150, xrel=7, state=sdl2.SDL_BUTTON_RMASK)
    dragged = window.devices.take(CLICKS)
    assert (dragged.held, dragged.wheel, dragged.mouse_x) == ({"aim"}, 0, 7)
    push(window, sdl2.SDL_MOUSEBUTTONUP, "button", button=sdl2.SDL_BUTTON_RIGHT)
    assert not window.devices.take(CLICKS).held


def test_a_trembling_trigger_is_pressed_once(window):
    seen = []
    for pull in (0.3, 0.5, 0.35, 0.9, 0.1):
        axis, value = sdl2.SDL_CONTROLLER_AXIS_TRIGGERRIGHT, int(32767 * pull)
        push(window, sdl2.SDL_CONTROLLERAXISMOTION, "caxis", axis=axis, value=value)
        controls = window.devices.take(CLICKS)
        seen.append(len(controls.pressed) + len(controls.held))
    assert seen == [0, 2, 1, 1, 0]


@pytest.mark.parametrize("side", [30, 150])
def test_the_pointer_is_placed_in_the_picture_at_any_size(window, side):
    window.canvas.draw(Framebuffer(side, side), "nearest")  # 300x300, between bars of 100
    for x, y, expected in (175, 270, (0.25, 0.9)), (20, 0, (0, 0)):
        push(window, sdl2.SDL_MOUSEMOTION, "motion", x=x, y=y, xrel=5)
        got = window.devices.take(())
        assert (got.pointer_x, got.pointer_y, got.mouse_x) == pytest.approx(
            (*expected, 0), abs=0.01
        )


def test_a_mouse_that_has_not_moved_points_at_nothing(window):
    for xrel, expected in (0, []), (1, ["point"]):
        event = sdl2.SDL_Event(type=sdl2.SDL_MOUSEMOTION)
        event.motion.xrel = xrel
        sdl2.SDL_PushEvent(event)
        assert [each.kind for each in window.events()] == expected


def test_the_pointer_and_the_wheel_are_recorded():
    spans = [(1, Controls(pointer_x=0, pointer_y=0.7, wheel=-1.5)), (2, Controls())]
    save_recording(Recording("space", 0, {}, spans=spans), "run.json")
    assert load_recording("run.json").spans == spans


def test_a_scene_may_take_a_dropped_file(window):
    space, taken = Space(), []
    space.open_dropped = lambda path: taken.append(path) or True
    screen = SingleView(window, Run(space), VideoMode("64x36"))
    screen.handle(Event("drop", "duck.glb"))
    assert (taken, screen.run.scene) == (["duck.glb"], space)
