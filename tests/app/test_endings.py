"""Signals, a lost display, a full disk and closed streams, each in a process of its own."""

import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from retro3d.replay.storage import load_recording
from tests.support import ROOT, python

sends_signals = pytest.mark.skipif(os.name == "nt", reason="Windows can only kill another process")
limits_files = pytest.mark.skipif(os.name == "nt", reason="Windows has no limit on a file's size")


@contextmanager
def started(*words, **options):
    variables = os.environ | {"PYTHONPATH": str(ROOT)} | options.pop("variables", {})
    options = {"env": variables, "stderr": subprocess.PIPE, "text": True} | options
    with subprocess.Popen([sys.executable, *words], **options) as process:
        try:
            yield process
        finally:
            process.kill()


def names():
    return sorted(path.name for path in Path().iterdir())


@pytest.mark.slow
@sends_signals
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_keeps_the_recording_and_leaves_no_half_file(name):
    number = getattr(signal, name)
    words = "-m retro3d space --res 32x32 --frames 999999999 --record a.json --save a.gif"
    with started(*words.split(), preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)) as run:
        while run.poll() is None and not any(p.stat().st_size for p in Path().glob(".*.part")):
            time.sleep(0.2)
        run.send_signal(number)
        assert (run.wait(60), run.stderr.read()) == (128 + number, "")
    assert names() == ["a.json"]
    assert len(load_recording("a.json")) > 0


def test_ctrl_c_in_a_finalizer_ends_the_process_once_a_capture_is_whole():
    script = """
import signal, time, types
from retro3d.app.capture import Capture
from retro3d.cli.signals import install_exit_handlers
class Doomed:
    def __del__(self):
        signal.raise_signal(signal.SIGINT)
signal.signal(signal.SIGINT, signal.default_int_handler)
install_exit_handlers()
slow = types.SimpleNamespace(save=lambda p: (time.sleep(0.2), p.write_text("all")))
Capture().screenshot(lambda: slow)
Doomed()
"""
    assert python("-c", script).returncode == 130
    assert [path.read_text() for path in Path().iterdir()] == ["all"]


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("Xvfb"), reason="needs Xvfb")
def test_a_lost_display_keeps_the_recording():
    script = """
from retro3d.app.run import Run
from retro3d.cli.main import main
step = Run.step
Run.step = lambda run, controls: (step(run, controls), run.steps == 5 and print(flush=True))
main()
"""
    with subprocess.Popen(["Xvfb", "-displayfd", "1"], stdout=subprocess.PIPE, text=True) as server:
        try:
            display = {"DISPLAY": f":{server.stdout.readline().strip()}", "SDL_VIDEODRIVER": "x11"}
            words = ["space", "--res", "32x32", "--window", "64x64", "--record", "a.json"]
            with started("-c", script, *words, variables=display, stdout=subprocess.PIPE) as run:
                run.stdout.readline()
                server.terminate()
                assert (run.wait(60), "display was lost" in run.stderr.read()) == (1, True)
        finally:
            server.terminate()
    assert names() == ["a.json"]
    assert len(load_recording("a.json")) >= 5


@limits_files
def test_a_full_disk_is_an_error_that_keeps_the_older_file():
    older = ["a.bmp", "a.gif", "a.jpg", "a.png"]
    for name in older:
        Path(name).write_text("older")
    script = """
import resource, sys
from PIL import Image
from retro3d.formats.output import save_image
resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))
for name in sys.argv[1:]:
    try:
        save_image(Image.effect_noise((100, 100), 99).convert("RGB"), name)
    except ValueError as error:
        print(error)
"""
    assert python("-B", "-c", script, *older).stdout.count("can't be written") == 4
    assert names() == older
    assert {Path(name).read_text() for name in older} == {"older"}


@limits_files
@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_results_that_do_not_fit_are_an_error(unbuffered):
    import resource

    with (
        Path("out").open("w") as out,
        started(
            *["-B", "-m", "retro3d", "play", "--help"],
            variables={"PYTHONUNBUFFERED": unbuffered},
            stdout=out,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
        ) as run,
    ):
        assert run.stderr.read() == "Error\nstandard output can't be written: File too large\n"
        assert run.wait() == 1


@pytest.mark.skipif(os.name == "nt", reason="Windows has no preexec_fn to close it with")
def test_a_closed_stdout_gives_no_traceback():
    with started("-m", "retro3d", "--help", preexec_fn=lambda: os.close(1)) as run:
        assert run.stderr.read().startswith("Error\nstandard output can't be written")
        assert run.wait() == 1


def test_a_broken_pipe_gives_no_traceback():
    reader, writer = os.pipe()
    os.close(reader)
    with started("-m", "retro3d", "--help", stdout=writer) as run:
        assert (run.stderr.read(), run.wait()) == ("", 1)
    os.close(writer)


def test_only_ctrl_c_exits_with_130(cli, monkeypatch):
    def fail(*_, **__):
        raise EOFError("Ran out of input")

    monkeypatch.setattr("retro3d.cli.request.Request.start", fail)
    result = cli("space", "--save")
    assert (result.code, "Ran out of input" in result.err) == (1, True)
