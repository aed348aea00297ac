"""`retro3d test` as a whole, on shell scripts and on a small parser in C."""

import html
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from retro3d.formats.cub.reader import read_cub
from retro3d.grader.cases import ODD_NAME, make_cases, write_textures
from retro3d.grader.dialect import ROOM, TEXTURE_ENDINGS, Dialect
from tests.support import ROOT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="runs shell scripts, reads /proc")
needs_xvfb = pytest.mark.skipif(not shutil.which("Xvfb"), reason="needs Xvfb")
FEW = (
    "plain",
    "start-S",
    "no-start",
    "file-empty",
    "crlf",
    "last-newline",
    "texture-in-folder",
    ODD_NAME,
)
REFUSE = "case $1 in no?start*|file?*) printf 'Error\\nwhy\\n' >&2; exit 1;; esac"
NO_XVFB = "Xvfb is away."


@pytest.fixture(autouse=True)
def no_xvfb(request, monkeypatch):
    """Only the tests that are about windows wait for Xvfb."""
    if "window" not in request.node.originalname:
        monkeypatch.setattr("retro3d.grader.trial.why_no_display", lambda: NO_XVFB)


@pytest.fixture
def few(monkeypatch):
    def some(dialect):
        return [case for case in make_cases(dialect) if case.name in FEW]

    monkeypatch.setattr("retro3d.grader.evaluation.make_cases", some)


@pytest.fixture(scope="module")
def cub3d(tmp_path_factory):
    if not shutil.which("cc"):
        pytest.skip("there is no C compiler")
    program = tmp_path_factory.mktemp("project") / "cub3D"
    subprocess.run(["cc", "-g", Path(__file__).with_name("cub3d.c"), "-o", program], check=True)
    return program


@pytest.fixture
def tried(cli):
    def run(program, *options, wait=0.15):
        result = cli("test", program, "--json", "--wait", wait, "--keep", "kept", *options)
        result.rows = {row["case"]: row for row in json.loads(result.out)}
        result.failed = {name: row["got"] for name, row in result.rows.items() if not row["ok"]}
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
    def is_alive(pid):
        try:
            return "zombie" not in Path(f"/proc/{pid}/status").read_text()
        except OSError:
            return False

    return list(filter(is_alive, Path("pids").read_text().split()))


def only(*names):
    return [word for name in names for word in ("--case", name)]


@pytest.mark.parametrize("dialect", [*map(Dialect, TEXTURE_ENDINGS), Dialect(has_plain_names=True)])
def test_check_strict_agrees_with_every_case(dialect):
    cases = [case for case in make_cases(dialect) if case.given is None]
    dialect.write_textures(Path())
    write_textures(Path(), dialect)
    judged = [case for case in cases if case.expect != "either"]
    assert len(judged) > 100
    assert len({case.name.lower() for case in cases}) == len(cases)  # macOS ignores letter case
    assert len({(case.text, case.ending) for case in cases}) == len(cases)
    for case in judged:
        case.write(Path())
        cub, _ = read_cub(case.arguments[0], strict=True)
        assert case.expect == ("accept" if cub else "reject"), case.name


@pytest.mark.slow
def test_a_right_program_passes_and_leaves_nothing(cub3d, tried):
    result = tried(cub3d, "--jobs", 12)
    assert (result.failed, kept()) == ({}, [])
    assert {*result.rows["plain"]} == {"case", "expect", "got", "ok"}
    assert (
        result.rows["colors-equal"]["expect"] == result.rows["texture-shared"]["expect"] == "either"
    )
    assert re.search(f"Not checked: It opens a window.*Esc.*{NO_XVFB}", result.err)


@pytest.mark.slow
def test_planted_bugs_are_grouped_worst_first_and_can_be_repeated(cub3d, cli, monkeypatch):
    monkeypatch.setenv("BUGS", "256 order one-line past-end any-count")
    out = cli("test", cub3d, "--wait", 0.1, "--jobs", 12, "--keep", "kept").out
    first_cases = re.findall(r"--case (\S+)", out)
    assert list(dict.fromkeys(first_cases)) == [
        "open-south",
        "two-arguments",
        "order-reversed",
        "color-red-256",
        "file-only-newlines",
    ]
    assert len(out.splitlines()) < 50
    (folder,) = kept()
    why = (folder / "open-south.why").read_text().splitlines()
    assert "not closed" in why[0]
    assert subprocess.run(why[-1], shell=True, capture_output=True).returncode in (139, -11)
    assert not (folder / "start-S.cub").exists()
    again = cli("test", cub3d, "--wait", 0.1, "--keep", "kept", "--case", "no-start")
    assert (again.code, "    Error: starts" in again.out, "open-south" in again.out) == (
        1,
        True,
        False,
    )


def test_an_unknown_case_gets_a_suggestion(cli):
    assert "Did you mean 'no-start'?" in cli("test", script(REFUSE), "--case", "nostart").err


@pytest.mark.slow
def test_a_program_gets_its_own_assets_and_png_if_it_needs_them(cub3d, cli, few, monkeypatch):
    monkeypatch.setenv("BUGS", "asset png")
    (cub3d.parent / "hud").mkdir()
    (cub3d.parent / "hud" / "gun.xpm").touch()
    result = cli("test", cub3d, "--wait", 0.15)
    assert (result.code, "PNG textures, links" in result.out) == (0, True)
    assert sorted(file.name for file in cub3d.parent.rglob("*")) == ["cub3D", "gun.xpm", "hud"]


@pytest.mark.parametrize(
    ("demand", "failed"),
    [
        ("head -c6 $(sed -n 's/^NO //p' $1) | grep -q '!XPM42'", {}),
        ("grep -q '^R ' $1 && test -f $(sed -n 's/^S //p' $1)", {}),
        ("! grep -q / $1", {"texture-in-folder": "reject"}),
        ("case $1 in *-*) false;; esac", {ODD_NAME: "reject"}),
        ('test -n "$(tail -c1 $1)"', {"last-newline": "reject"}),
    ],
)
def test_a_dialect_is_found_and_counts_once(demand, failed, tried, few):
    assert tried(script(REFUSE, f"{demand} && exit", "echo Error; exit 1")).failed == failed


def own_map(path, rows=ROOM, extra=""):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Dialect().write_textures(Path())
    shutil.copytree("test_walls", "art", dirs_exist_ok=True)
    Path(path).write_text(extra + Dialect().header.replace("test_walls", "art") + rows)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("demand", "said"),
    [("^DOOR", "XPM textures, the elements of maps/a.cub"), ("/art/", "own"), ("D01", "our rows")],
)
def test_one_of_the_students_maps_serves_as_the_dialect(demand, said, cli, few):
    own_map("maps/a.cub", "11111\n1ND01\n11111\n", "DOOR ./art/north.xpm\n")
    result = cli("test", script(REFUSE, f"grep -q {demand} $1 && exit", "echo Error; exit 1"))
    assert (result.code, said in result.out) == (0, True)


@pytest.mark.slow
def test_a_program_that_takes_only_its_own_paths_is_tried_on_those(cli):
    own_map("maps/good/a.cub")
    for name in "ab":
        Path("maps/bad").mkdir(exist_ok=True)
        Path(f"maps/bad/{name}.cub").write_text(Dialect(".png").header + ROOM)
    out = cli("test", script("test $1 = maps/good/a.cub && exit", "echo Error; exit 1")).out
    assert "2 of your bad maps name only missing textures" in out
    assert "not checked Each element is given once" in out


@pytest.mark.slow
def test_a_program_that_refuses_everything_passes_nothing(cli):
    result = cli("test", script("echo Error; echo no sky; exit 1"), "--keep", "kept")
    assert (result.code, result.out, kept()) == (1, "", [])
    assert all(word in result.err for word in ("XPM42", "2020", "newline", "no sky", NO_XVFB))


def test_own_folders_are_judged_unless_their_label_is_in_doubt(tried, few):
    for name in "valid/taken", "valid/refused", "invalidMaps/taken-valid", "other/refused":
        own_map(f"maps/{name}.cub")
    for name in "valid/refused-open", "invalidMaps/taken", "invalidMaps/refused":
        own_map(f"maps/{name}.cub", "111\n1N0\n111\n")
    program = script(REFUSE, "case $1 in *refused*) echo Error; exit 1;; esac")
    result = tried(program)
    assert result.failed == {
        "maps/valid/refused.cub": "reject",
        "maps/invalidMaps/taken.cub": "accept",
    }
    assert sum(name.startswith("maps/") for name in result.rows) == 6
    assert tried(program, "--good", "maps/other").failed == {"maps/other/refused.cub": "reject"}
    assert len(list(Path("maps").rglob("*.cub"))) == 7


@pytest.mark.slow
@pytest.mark.parametrize(
    ("on_bad_map", "got"),
    [
        ("sleep 0.3; echo Error; exit 0", None),
        (
            "cat; printf '%0300000d\\nError\\n%0300000d' 0 0; exit 1",
            None,
        ),
        ("test -t 1 && printf '\\033[1;31mError\\033[0m\\n' > /dev/tty; exit 1", None),
        ("echo Error; sleep 60", "hang"),
        ("exit 0", "no-error-line"),
        ("echo Error; kill -ABRT $$", "crash"),
        ("exit 139", "crash"),
    ],
)
def test_ways_to_end(on_bad_map, got, tried):
    program = script(f"case $1 in no-start*) {on_bad_map};; esac", "exec sleep 60")
    result = tried(program, *only("no-start"), wait=0.05 if got else 0.4)
    assert result.failed.get("no-start") == got


@pytest.mark.slow
def test_a_slow_refusal_of_a_good_map_is_waited_for(tried, few):
    program = script(
        "case $1 in *start*|file-*) sleep 0.4; echo Error; exit 1;; esac", "exec sleep 60"
    )
    assert tried(program, wait=0.25).failed == {"start-S": "reject"}


@pytest.mark.slow
@needs_xvfb
def test_only_a_window_counts_as_accepting(tried, monkeypatch):
    window = (
        "import Xlib.display, signal; d = Xlib.display.Display();"
        "d.screen().root.create_window(0, 0, 99, 99, 0, 0).map(); d.sync(); signal.pause()"
    )
    program = script(
        "case $1 in start-S*|no-start*) exec sleep 60;; esac",
        f"exec {sys.executable} -c '{window}'",
    )
    result = tried(program, *only("plain", "start-S", "file-empty"), wait=0.2)
    assert result.failed == {"start-S": "hang", "file-empty": "accept"}
    monkeypatch.setattr("retro3d.grader.calibration._MAX_HANGS", 1)
    assert tried(script("exec sleep 60"), wait=0.05).failed == {"plain": "hang"}


@pytest.mark.parametrize(
    ("ending", "got"), [("exit 0", "no-error-line"), ("exec sleep 60", "hang")]
)
def test_a_graphical_program_accepts_nothing_without_a_window(ending, got, tried, monkeypatch):
    monkeypatch.setattr("retro3d.grader.calibration._MAX_HANGS", 1)
    assert tried(script("# mlx_new_window", ending), wait=0.05).failed == {"plain": got}


def test_the_report_says_when_no_window_was_seen(cli):
    assert "It opens no window" in cli("test", script(REFUSE), *only("plain")).out


@pytest.mark.parametrize(("age", "queued", "seconds"), [(2, 0, 2), (2, 1.5, 0.5), (20, 19.9, 2)])
def test_waiting_for_a_core_stretches_the_wait_but_only_tenfold(age, queued, seconds):
    from retro3d.grader.program import Process, Usage

    process = SimpleNamespace(_start=time.monotonic() - age, _queued=0, usage=lambda: Usage(queued))
    assert Process.seconds.fget(process) == pytest.approx(seconds, abs=0.4)


def test_a_window_for_a_missing_file_casts_doubt_on_every_verdict():
    from retro3d.grader.findings import group_runs
    from retro3d.grader.trial import Run
    from retro3d.grader.verdicts import Outcome

    menu = Outcome("accept", "it kept running", "", 1, has_ended=False, has_window=True)
    results = group_runs([Run(case, menu) for case in make_cases(Dialect())])
    assert {result.item.name for result in results if result.status.name == "FAULT"} == {
        "ARGUMENTS"
    }


def test_a_crash_is_a_fault_even_where_the_verdict_is_open(tried):
    program = script("case $1 in *128x32*) kill -SEGV $$;; *16x16*) echo Error; exit 1;; esac")
    result = tried(program, *only("textures-128x32", "textures-16x16"))
    assert result.failed == {"textures-128x32": "crash"}


def test_the_checklist_does_not_pass_an_open_case_that_crashes(cli):
    out = cli(
        "test", script("case $1 in crlf*) kill -SEGV $$;; esac"), "--keep", "kept", *only("crlf")
    ).out
    assert re.search("FAIL +What the subject leaves open", out)


def test_a_usage_line_will_do_for_wrong_arguments(tried):
    program = script('test -n "$1" || { echo usage; exit 2; }')
    assert tried(program, *only("no-argument", "two-arguments")).failed == {
        "two-arguments": "accept"
    }


def test_a_usage_line_will_do_for_an_own_map_with_no_name(tried):
    own_map("bad/.cub")
    program = script("case $1 in bad*) echo usage; exit 2;; esac")
    assert tried(program, *only("bad/.cub")).rows["bad/.cub"]["got"] == "reject"


def test_a_sanitizers_leak_fails_the_case_unless_it_is_the_librarys(tried):
    program = script(
        "case $1 in plain*|name*) exit;; no-start*) by=parse;; *) by=mlx_init;; esac",
        "echo Error; echo '==1==ERROR: LeakSanitizer: detected memory leaks'",
        "echo 'Direct leak of 8 byte(s) in 1 object(s) allocated from:'",
        'echo "    #0 0x12 in $by src/a.c:1"; exit 1',
    )
    assert tried(program, *only("no-start", "open-north")).failed == {"no-start": "reject"}


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("valgrind"), reason="needs valgrind")
def test_valgrind_finds_a_leak_but_not_the_librarys(cub3d, tried, monkeypatch):
    monkeypatch.setenv("BUGS", "leak")
    result = tried(cub3d, "--leaks", *only("no-start", "open-north"))
    assert result.failed == {"no-start": "reject"}
    assert re.search(r"40 bytes. Look in lose \(cub3d.c:", result.rows["no-start"]["why"])


def test_leaks_that_cannot_be_looked_for_say_why(cli, few, monkeypatch):
    assert "add --leaks" in cli("test", script(REFUSE)).out
    monkeypatch.setattr(shutil, "which", lambda name: None)
    assert "valgrind is not installed" in cli("test", script(REFUSE), "--leaks").out


def test_the_page_keeps_output_and_names_as_text(cli, few):
    markup = "<img src=x onerror=alert(1)>"
    own_map(f"good/{markup}.cub")
    program = script(f"case $1 in good*|no-start*) echo '{markup}$x'; exit 1;; esac", REFUSE)
    assert cli("test", program, "--keep", "kept", "--save").code == 1
    page = Path("evaluation.html").read_text("utf-8")
    assert "<img" not in page
    assert html.escape(f"good/{markup}.cub") in page
    assert html.escape(f"{markup}$x") in page
    assert cli("test", program, "--save", "program").code == 2


def spawner():
    log = f"echo $! $$ >> {Path('pids').absolute()}"
    return script("nohup sleep 60 >/dev/null 2>&1 &", log, "setsid sleep 60 &", log, REFUSE, "wait")


@pytest.mark.slow
def test_no_child_outlives_the_run(tried, few):
    assert tried(spawner()).failed == {}
    assert not survivors()


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGINT, getattr(signal, "SIGQUIT", 3), 9])
def test_nothing_outlives_a_signal(number):
    def obey_signals():
        for each in signal.SIGINT, signal.SIGQUIT:
            signal.signal(each, signal.SIG_DFL)

    command = [sys.executable, "-m", "retro3d", "test", spawner(), "--wait", "50", "--keep", "kept"]
    env = os.environ | {"PYTHONPATH": str(ROOT)}
    with subprocess.Popen(command, env=env, preexec_fn=obey_signals) as process:
        while not Path("pids").exists() or Path("pids").read_text().count("\n") < 2:
            assert process.poll() is None
            time.sleep(0.02)
        process.send_signal(number)
    deadline = time.monotonic() + 30 * (number == signal.SIGKILL)  # The janitor works after it.
    while (survivors() or kept()) and time.monotonic() < deadline:
        time.sleep(0.02)
    assert (survivors(), kept()) == ([], [])


def test_what_is_no_program_is_refused(cli):
    Path("text").write_text("hello")
    assert "is not executable" in cli("test", "text").err
    Path("text").chmod(0o755)
    for name, cause in ("text", "can't be run"), (".", "is a folder"), ("absent", "does not exist"):
        result = cli("test", name, "--keep", "kept")
        assert (result.code, cause in result.err, kept()) == (1, True, [])
