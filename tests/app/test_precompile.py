"""Compiling ahead: the list of kernels, the progress bar and the worker process."""

import subprocess
import sys
import threading
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace

import pytest

from retro3d import kernels
from retro3d.app import background, precompile
from retro3d.app.run import Run
from retro3d.app.screens import loop
from retro3d.app.video_mode import VideoMode
from retro3d.app.video_output import VideoOutput
from retro3d.comparison import timing
from retro3d.events import Event
from retro3d.kernels import cache, threads
from retro3d.ui.overlay import ACCENT
from tests.app.test_pause import Tally
from tests.support import python


class FakeKernel:
    def __init__(self, ready=(), while_compiling=lambda: None):
        self.ready, self.compiled, self._while_compiling = set(ready), [], while_compiling

    def is_ready(self, signature):
        return signature in self.ready

    def compile(self, signature):
        self._while_compiling()
        self.compiled.append(signature)
        self.ready.add(signature)


def test_what_the_other_process_caches_meanwhile_is_skipped():
    kernel = FakeKernel(while_compiling=lambda: kernel.ready.add("c"))
    precompile.compile_variants([(kernel, name) for name in "abc"])
    assert kernel.compiled == ["a", "b"]


def test_the_bar_shows_progress_and_closing_the_window_cancels_the_rest(window, monkeypatch):
    started, closed, frames = threading.Event(), threading.Event(), []
    kernel = FakeKernel("a", lambda: started.set() or closed.wait(60))
    monkeypatch.setattr(precompile, "missing_for_window", lambda _: [(kernel, n) for n in "abcd"])
    monkeypatch.setattr(window.canvas, "draw", lambda frame, _: frames.append(frame))
    monkeypatch.setattr(
        window, "events", lambda: [Event("close")] * (started.is_set() and any(frames))
    )
    with pytest.raises(loop.WindowClosed):
        loop.compile_ahead(window, None)
    closed.set()
    background.finish(everything=True)
    assert (frames[0].pixels == ACCENT).sum(axis=1).max() == 180 // 4
    assert kernel.compiled == ["b"]


GAME = """
import retro3d
from numba.core import event

class Game(retro3d.Scene):
    recorder = None
    def update(self, controls, dt):
        if not self.recorder:
            event.register("numba:compile", recorder := event.RecordingListener())
            Game.recorder = recorder
    def draw(self, frame, blend=1.0):
        if self.recorder:
            {drawing}

retro3d.run(Game(), "64x36", window=(64, 36), frames=30, volume=0, palette="cga", crt=True)
print([each.data["dispatcher"].__name__ for _, each in Game.recorder.buffer if each.is_start])
"""


DRAW_2D = 'retro3d.draw_text(frame, 0, 0, "late"); retro3d.draw_line(frame, 0, 0, 9, 9, 0xFFFFFF)'
DRAW_MESH = (
    "mesh = retro3d.Mesh([(-1, -1, 0), (1, -1, 0), (0, 1, 0)], [(0, 1, 2)]); "
    "retro3d.draw_mesh(frame, mesh, retro3d.Camera(position=(0, 0, 4)), sun=(0, 1, 1))"
)


@pytest.mark.slow
@pytest.mark.parametrize("drawing", [DRAW_2D, DRAW_MESH], ids=["2d", "mesh"])
def test_a_users_game_compiles_nothing_after_its_first_step(drawing):
    cold = {"NUMBA_CACHE_DIR": "cache", "SDL_VIDEODRIVER": "dummy"}
    result = python("-c", GAME.format(drawing=drawing), **cold)
    assert (result.stderr, result.stdout.strip()) == ("", "[]")


def test_finding_what_is_missing_loads_no_kernel_and_imports_no_other_scene():
    script = """
import sys, retro3d
from retro3d.app import precompile
from retro3d.kernels.jit import KERNELS
missing = precompile.missing_for_window(retro3d.Maze.__new__(retro3d.Maze))
assert any(kernel.py_func.__module__.startswith("retro3d.gfx.post") for kernel, _ in missing)
assert not any(kernel.overloads for kernel in KERNELS)
assert "retro3d.scenes.flight.scene" not in sys.modules
"""
    assert python("-c", script, NUMBA_CACHE_DIR="cache").stderr == ""


@pytest.mark.parametrize(
    "mention",
    ["from retro3d import Maze", "import retro3d as r\nclass A: b = property(lambda _: r.Grid)"],
)
def test_a_scene_that_a_users_game_mentions_is_compiled_ahead(mention):
    Path("game.py").write_text(
        mention
        + """
from retro3d.app import precompile
print(*{kernel.py_func.__module__ for kernel, _ in precompile.missing_for_window(None)})
"""
    )
    modules = python("game.py", NUMBA_CACHE_DIR="cache").stdout
    assert ("gfx.raycast" in modules, "gfx.terrain" in modules) == (True, False)
    assert ("per_pixel" in modules) == ("Grid" in mention)


@pytest.fixture
def launches(monkeypatch):
    """Allow a worker, and record its launch in place of starting it."""
    launched = []

    def launch(command, **options):
        launched.append(worker := SimpleNamespace(is_killed=False, wait=lambda _: 0, **options))
        worker.kill = lambda: setattr(worker, "is_killed", True)
        return worker

    monkeypatch.delenv("RETRO3D_NO_WORKER")
    monkeypatch.setattr(threads, "MAX_THREADS", 2)
    monkeypatch.setattr(cache, "cache_folder", Path.cwd)
    monkeypatch.setattr(subprocess, "Popen", launch)
    yield launched
    precompile.stop_worker()


def test_there_is_one_worker_with_no_pipes_and_it_ends_with_the_run(launches):
    precompile.start_worker()
    precompile.start_worker()
    (worker,) = launches
    assert worker.stdin == worker.stdout == worker.stderr == subprocess.DEVNULL
    background.finish()
    assert worker.is_killed


@pytest.mark.parametrize(
    "obstacle",
    [
        (threads, "MAX_THREADS", 1),
        (sys, "frozen", True),
        (cache, "cache_folder", lambda: Path("no")),
    ],
)
def test_no_worker_starts_where_it_could_not_help(launches, monkeypatch, obstacle):
    monkeypatch.setattr(*obstacle, raising=False)
    precompile.start_worker()
    assert not launches


@pytest.mark.parametrize("is_complete", [False, True])
def test_a_window_restarts_a_worker_that_never_finished(launches, monkeypatch, is_complete):
    monkeypatch.setattr(precompile, "missing_variants", list)
    if is_complete:
        precompile._complete_marker().touch()
    precompile.missing_for_window(None)
    assert len(launches) == (not is_complete)


@pytest.mark.slow
@pytest.mark.parametrize("is_command", [False, True])
def test_a_cache_miss_starts_the_worker_only_for_a_command(is_command):
    script = f"""
import retro3d
from retro3d.app import precompile
precompile.start_worker = lambda: print("started")
if {is_command}:
    precompile.assist_compiling()
retro3d.fill_rect(retro3d.Framebuffer(3, 3), 0, 0, 9, 9, 2, opacity=0.5)
"""
    cold, warm = (python("-c", script, NUMBA_CACHE_DIR="cache").stdout for _ in range(2))
    assert ("started" in cold, warm) == (is_command, "")


@pytest.mark.slow
def test_the_worker_compiles_the_whole_package_and_ends():
    """It uses the suite's own cache, which is mostly full."""
    assert python("-m", "retro3d.app.precompile", timeout=900).stderr == ""
    script = """
import retro3d
from retro3d.app import precompile
[getattr(retro3d, name) for name in retro3d.__all__]
print(precompile.missing_for_window(None))
"""
    assert python("-c", script).stdout.strip() == "[]"


def test_a_scenes_command_assists_compiling(cli, monkeypatch):
    monkeypatch.setattr(kernels, "compile_hook", nullcontext)
    cli("radar", "--headless", "--frames", "0")
    assert kernels.compile_hook is precompile._assisted_compile


def test_a_timed_run_first_compiles_what_is_missing(monkeypatch):
    kernel = FakeKernel()
    monkeypatch.setattr(timing, "missing_variants", lambda: [(kernel, "a")])
    timing.time_run(Run(Tally(), 0), VideoOutput(VideoMode("32x32"), (32, 32)))
    assert kernel.compiled == ["a"]
