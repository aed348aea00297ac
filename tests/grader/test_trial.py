import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from retro3d.formats.cub.reader import read_cub
from retro3d.grader import trial
from retro3d.grader.cases import make_cases
from tests.support import ROOT

FEW = ("plain", "start-S", "no-start", "file-empty", "crlf")
REFUSE = "case $1 in no-start*|file-*) echo Error >&2; exit 1;; esac"
needs_proc = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


@pytest.fixture(autouse=True)
def display(monkeypatch):
    """No program here opens it."""
    monkeypatch.setenv("DISPLAY", "unused")


@pytest.fixture
def few(monkeypatch):
    monkeypatch.setattr(trial, "make_cases", lambda e: [c for c in make_cases(e) if c.name in FEW])


@pytest.fixture(scope="module")
def cub3d(tmp_path_factory):
    if not shutil.which("cc"):
        pytest.skip("there is no C compiler")
    program = tmp_path_factory.mktemp("project") / "cub3D"
    subprocess.run(["cc", Path(__file__).with_name("cub3d.c"), "-o", program], check=True)
    return program


@pytest.fixture
def tried(cli):
    def run(program, wait=0.15):
        result = cli("test", program, "--json", "--wait", wait, "--keep", "kept", "--jobs", 12)
        result.rows = json.loads(result.out)
        result.failed = {row["case"]: row["got"] for row in result.rows if not row["ok"]}
        assert result.code == bool(result.failed)
        return result

    return run


def script(*lines):
    Path("program").write_text("\n".join(["#!/bin/sh", *lines, ""]))
    Path("program").chmod(0o755)
    return "program"


def kept():
    return list(Path("kept").glob("*"))


def survivors():
    return [pid for pid in Path("pids").read_text().split() if Path(f"/proc/{pid}").exists()]


@pytest.mark.parametrize("ending", [".xpm", ".png"])
def test_check_strict_agrees_with_every_case(ending):
    cases = make_cases(ending)
    trial.write_files(Path(), cases, ending)
    judged = [case for case in cases if case.expect != "either"]
    assert len(judged) > 100
    assert len({case.name.lower() for case in cases}) == len(cases)  # macOS ignores letter case
    assert len({(case.text, case.ending) for case in cases}) == len(cases)
    for case in judged:
        cub, _ = read_cub(case.file.rstrip("/"), strict=True)
        assert case.expect == ("accept" if cub else "reject"), case.name


@pytest.mark.slow
def test_a_right_program_passes_and_leaves_nothing(cub3d, tried):
    result = tried(cub3d)
    assert (result.failed, result.err, kept()) == ({}, "", [])
    assert {*result.rows[0]} == {"case", "expect", "got", "ok"}
    assert {row["got"] for row in result.rows if row["expect"] == "either"} == {"accept", "reject"}


@pytest.mark.slow
@needs_proc
def test_planted_bugs_are_found_and_can_be_repeated(cub3d, tried, monkeypatch):
    monkeypatch.setenv("BUGS", "256 order one-line past-end spin")
    failed = tried(cub3d).failed
    expected = {
        "color-green-256": "accept",
        "order-reversed": "reject",
        "no-start": "no-error-line",
        "open-south": "crash",
        "file-empty": "hang",
    }
    assert expected.items() <= failed.items()
    assert all(re.search("256|order|start|walls|open|-map|file-", name) for name in failed)
    (folder,) = Path("kept").iterdir()
    assert {file.stem for file in folder.glob("*.why")} == {*failed}
    assert {file.stem for file in folder.glob("*.cub")} == {*failed}
    why, _, command, *_ = (folder / "open-south.why").read_text().splitlines()
    assert "not closed" in why
    assert subprocess.run(command, shell=True, capture_output=True).returncode in (139, -11)


@pytest.mark.slow
@needs_proc
def test_a_busy_window_is_no_hang_but_a_busy_parser_is(cub3d, tried, few, monkeypatch):
    monkeypatch.setenv("BUGS", "window spin")
    assert tried(cub3d, 0.08).failed == {"file-empty": "hang"}


@pytest.mark.slow
def test_a_program_gets_its_own_assets_and_png_if_it_needs_them(cub3d, tried, few, monkeypatch):
    monkeypatch.setenv("BUGS", "asset png")
    (cub3d.parent / "hud").mkdir()
    (cub3d.parent / "hud" / "gun.xpm").touch()
    result = tried(cub3d)
    assert (result.failed, "links" in result.err) == ({}, True)
    assert sorted(file.name for file in cub3d.parent.rglob("*")) == ["cub3D", "gun.xpm", "hud"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("on_bad_map", "got"),
    [
        ("sleep 0.3; echo Error; exit 0", None),
        ("cat; yes | head -c 20000000; echo Error; yes | head -c 300000; exit 1", None),
        ("echo Error; sleep 60", "hang"),
        ("exit 0", "no-error-line"),
        ("echo Error; kill -ABRT $$", "crash"),
        ("exit 139", "crash"),
    ],
)
def test_ways_to_end(on_bad_map, got, tried, few):
    program = script(f"case $1 in no-start*) {on_bad_map};; esac", REFUSE, "exec sleep 60")
    assert tried(program, 0.5 if got is None else 0.1).failed.get("no-start") == got


@pytest.mark.slow
def test_a_slow_refusal_of_a_good_map_is_waited_for(tried, few):
    program = script(
        "case $1 in *start*|file-*) sleep 0.6; echo Error; exit 1;; esac", "exec sleep 60"
    )
    assert tried(program, 0.4).failed == {"start-S": "reject"}


@pytest.mark.slow
def test_a_flood_and_a_parser_without_a_window_pass(tried, few):
    assert tried(script(REFUSE, "exec yes")).failed == {}
    assert tried(script(REFUSE)).failed == {}


def test_an_open_case_fails_nothing_but_its_crash_is_shown(cli, few):
    program = script(REFUSE, "case $1 in crlf*) kill -SEGV $$;; esac")
    result = cli("test", program, "--keep", "kept")
    assert (result.code, "OPEN crlf: crash" in result.out) == (0, True)
    assert "4 passed, 0 failed, 1 left open." in result.out


def spawner():
    log = f"echo $! $$ >> {Path('pids').absolute()}"
    return script("sleep 60 &", log, "setsid sleep 60 &", log, REFUSE, "wait")


@pytest.mark.slow
@needs_proc
def test_no_child_outlives_the_run(tried, few):
    assert tried(spawner()).failed == {}
    assert not survivors()


@needs_proc
def test_no_child_outlives_ctrl_c():
    command = [sys.executable, "-m", "retro3d", "test", spawner(), "--wait", "50", "--keep", "kept"]
    with subprocess.Popen(
        command,
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while not Path("pids").exists() or Path("pids").read_text().count("\n") < 2:
            assert process.poll() is None
            time.sleep(0.02)
        process.send_signal(signal.SIGINT)
    assert (process.returncode, survivors(), kept()) == (130, [], [])


@needs_proc
def test_no_display_is_named_once(cli, few, monkeypatch):
    monkeypatch.delenv("DISPLAY")
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    result = cli("test", script("kill -SEGV $$"))
    assert (result.code, result.out, result.err.count("xvfb-run")) == (1, "", 1)
    result = cli("test", script(REFUSE))
    assert (result.code, result.err.count("xvfb-run")) == (0, 1)


def test_what_is_no_program_is_refused(cli):
    Path("text").write_text("hello")
    assert "is not executable" in cli("test", "text").err
    Path("text").chmod(0o755)
    for name, cause in ("text", "can't be run"), (".", "is a folder"), ("absent", "does not exist"):
        result = cli("test", name, "--keep", "kept")
        assert (result.code, cause in result.err, kept()) == (1, True, [])
