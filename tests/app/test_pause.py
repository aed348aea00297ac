"""What pauses a scene, the pause menu, and the volume that it keeps."""

import pytest

import retro3d
from retro3d import Action, Controls
from retro3d.app.audio import Audio
from retro3d.app.run import Run
from retro3d.app.screens.loop import run_screen
from retro3d.app.screens.single_view import SingleView
from retro3d.app.settings import load_saved_mode, save_mode, settings_path
from retro3d.app.video_mode import VideoMode
from retro3d.comparison.live import Comparison
from retro3d.events import Event
from retro3d.replay.model import Recording
from retro3d.sdl.library import sdl2
from tests.app.test_display import key, push
from tests.support import write_cub


class Tally(retro3d.Scene):
    has_progress = False
    steps = 0

    def update(self, controls, dt):
        self.steps = 0 if "restart" in controls.pressed else self.steps + 1

    def draw(self, frame, blend=1.0):
        frame.clear(0x808080)


class Restartable(Tally):
    bindings = (Action("restart", (), "restart"), Action("jump", ("Space",), "jump"))


def opened(window, scene, audio=None, **options):
    screen = SingleView(window, Run(scene, **options), VideoMode("320x180"), audio)
    screen.step(Controls())
    screen.step(Controls())
    return screen


def press(screen, names, kind="key"):
    for name in names.split():
        screen.handle(Event(kind, name))
        screen.show(1)
    return screen.is_paused, screen.is_done


def labels(screen):
    return [item.label for item in screen._menu.page.items]


def set_focus(window, has_focus):
    change = sdl2.SDL_WINDOWEVENT_FOCUS_GAINED if has_focus else sdl2.SDL_WINDOWEVENT_FOCUS_LOST
    push(window, sdl2.SDL_WINDOWEVENT, "window", event=change)


def takes_steps(screen):
    """Whether the scene moves in five passes of the real loop, which last over a step."""
    before, passes, tick = screen.run.steps, iter(range(5)), screen.tick

    def count_passes():
        tick()
        screen.is_done = next(passes, None) is None

    screen.tick, screen.is_done = count_passes, False
    run_screen(screen.window, screen)
    screen.tick = tick
    return screen.run.steps > before


@pytest.fixture(params=["single", "comparison"])
def screen(request, window):
    if request.param == "single":
        return opened(window, Tally())
    return Comparison(window, Run(Tally()), [VideoMode("32x18"), VideoMode("64x36")])


def test_help_pauses(screen):
    press(screen, "H")
    assert not takes_steps(screen)
    while screen.shows_help:
        press(screen, "H")
    assert takes_steps(screen)


def test_closing_the_help_leaves_a_paused_scene_paused(window):
    assert press(screen := opened(window, Tally()), "P H H")[0]
    assert (screen.shows_help, takes_steps(screen)) == (False, False)


def test_a_scene_waits_while_another_window_has_the_focus(window, screen):
    assert takes_steps(screen)  # nothing has given it the focus yet, as under a bare X server
    set_focus(window, False)
    assert not takes_steps(screen)
    set_focus(window, True)
    assert takes_steps(screen)


def test_a_player_with_progress_comes_back_to_the_pause_menu(window):
    screen = opened(window, Tally())
    screen.run.scene.has_progress = True
    for has_focus in (False, True):
        set_focus(window, has_focus)
        assert not takes_steps(screen)
    press(screen, "Return")
    assert takes_steps(screen)


class Unattended(Tally):
    ends_unattended = True


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "options"),
    [
        (Tally, {"frames": 999}),
        (Tally, {"replay": Recording("run", 0, {}, spans=[(999, Controls())])}),
        (Unattended, {}),
    ],
)
def test_a_run_that_ends_by_itself_needs_no_focus(window, kind, options):
    screen = opened(window, kind(), **options)
    screen.run.scene.has_progress = True
    set_focus(window, False)
    assert takes_steps(screen)


def test_esc_opens_the_menu_first_only_where_there_is_progress(window):
    assert press(opened(window, Tally()), "Escape") == (False, True)
    screen = opened(window, Tally())
    screen.run.scene.has_progress = True
    assert press(screen, "H Escape") == (True, False)
    assert not screen.shows_help
    assert press(screen, "Return") == (False, False)
    assert press(screen, "Escape Down Return Escape") == (True, False)  # out of the picture page
    assert press(screen, "Escape")[1]


def test_a_gamepad_changes_the_picture_resumes_and_quits(window):
    screen = opened(window, Tally())
    press(screen, "start dpdown a dpdown dpleft dpdown dpright dpdown dpdown a", "pad")
    assert screen.mode == VideoMode("256x144", palette="gameboy", dither=True)
    assert press(screen, "b b", "pad") == (False, False)
    assert press(screen, "start dpup a", "pad")[1]


def test_the_mouse_turns_the_volume_both_ways_and_resumes(window):
    screen = opened(window, Tally(), audio := Audio(50))
    press(screen, "P")

    def click(x, row):
        rect = screen._video.rect
        y = rect.y + (35 + 11 * row) * rect.height / 180
        screen.handle(Event("click", x=rect.x + x * rect.width / 320, y=y))
        return audio.volume

    assert [click(x, 2) for x in (130, 108, 108, 20, 20)] == [60, 50, 40, 0, 40]
    click(20, 0)
    assert not screen.is_paused


def test_the_key_that_resumes_does_not_reach_the_scene(window):
    screen = opened(window, Restartable())
    press(screen, "P")
    key(window, "Space")
    press(screen, "Space")
    assert window.devices.take(screen.bindings) == Controls()


def test_a_scenes_own_restart_is_recorded(window):
    screen = opened(window, Restartable(), record=Recording("run", 0, {}))
    assert press(screen, "P Down Return") == (False, False)
    screen.step(Controls())
    screen.step(Controls())
    assert screen.run.scene.steps == 1
    assert ["restart" in each.pressed for each in screen.run.record] == [False, False, True, False]


def test_any_other_scene_is_built_again_but_not_in_a_recording(window):
    screen = opened(window, first := Tally(), rebuild=Tally)
    press(screen, "P Down Return")
    assert (screen.run.scene is first, screen.run.steps) == (False, 0)
    screen = opened(window, Tally(), rebuild=Tally, record=Recording("run", 0, {}))
    press(screen, "P")
    assert labels(screen) == ["Resume", "Picture...", "Volume", "Quit"]


def test_a_replay_restarts_from_its_first_step(window):
    replay = Recording("run", 0, {}, spans=[(3, Controls()), (1, Controls(pressed={"restart"}))])
    screen = opened(window, Restartable(), replay=replay, rebuild=Restartable)
    press(screen, "P Down Return")
    counts = [screen.step(Controls()) or screen.run.scene.steps for _ in range(4)]
    assert (counts, screen.is_done) == ([1, 2, 3, 0], True)


def write_settings(text):
    settings_path().parent.mkdir()
    settings_path().write_text(text)


def test_the_volume_and_the_picture_setting_are_kept_side_by_side(window):
    write_settings('# mine\nres = "dos"')
    assert (Audio().volume, Audio(5).volume) == (80, 5)
    press(opened(window, Tally(), Audio()), "P Up Up Left Left Return")
    assert settings_path().read_text() == 'volume = 60\n# mine\nres = "dos"\n'
    assert load_saved_mode() == VideoMode("dos")
    save_mode(VideoMode("gba"))
    assert (Audio().volume, load_saved_mode()) == (60, VideoMode("gba"))


@pytest.mark.parametrize("text", ["res = ", "volume = 101", "volume = true"])
def test_damaged_settings_are_left_alone(window, text):
    write_settings(text)
    screen = opened(window, Tally(), audio := Audio())
    press(screen, "P Up Up Left")
    assert (audio.volume, settings_path().read_text()) == (70, text)
    assert "not kept" in screen._message


def test_restart_closes_the_mazes_legend(window):
    maze = retro3d.Maze(write_cub("11111\n1E0Z1\n11111"), plain=True)
    screen = opened(window, maze)
    maze.place(2.5, 1.5, 90)
    screen.step(Controls(pressed="legend"))
    assert maze.legend_screen
    press(screen, "P Down Return")
    screen.step(Controls())
    assert (maze.player.pose, maze.legend_screen, maze.uses_mouse) == ((1.5, 1.5, 0), None, True)
