import json
import os
import sys
import zlib
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from retro3d.app.settings import save_mode
from retro3d.app.video_mode import PRESETS, VideoMode, command_line
from retro3d.cli import terminal
from retro3d.cli.main import retro3d
from retro3d.cli.request import chosen_mode
from retro3d.errors import FileError
from retro3d.replay.storage import load_recording
from retro3d.scenes.registry import SCENES
from tests.support import CEILING, HEADER, python, write_cub

posix_only = pytest.mark.skipif(os.name != "posix", reason="uses pipes, signals or memory limits")


@pytest.mark.parametrize("name", SCENES)
def test_every_scene_saves_a_low_resolution_picture(cli, name):
    assert cli(name, "--save", "a.png").code == 0
    assert Image.open("a.png").height == 360
    assert len(Image.open("a.png").getcolors(10**6)) > 20


@pytest.mark.parametrize("name", ["", *retro3d.commands])
def test_every_help_has_an_example(cli, name):
    text = cli(*name.split(), "--help").out
    assert f"Example:\n    retro3d {name}" in text
    assert name not in (*SCENES, "compare") or all(preset in text for preset in PRESETS)


def test_save_with_no_name_writes_a_bmp_in_the_shape_of_r(cli):
    assert cli("play", write_cub(extra="R 800 600"), "--plain", "--save").code == 0
    image = Image.open("save.bmp")
    assert (image.format, image.size, image.getpixel((200, 0))) == (
        "BMP",
        (400, 300),
        tuple(CEILING.to_bytes(3)),
    )


@pytest.mark.parametrize("frames", [1, 2, 7, 60])
def test_a_gif_lasts_as_long_as_the_run(cli, frames):
    cli("fly", "--res", "gameboy", "--frames", frames, "--save", "a.gif")
    gif, delays = Image.open("a.gif"), []
    for number in range(gif.n_frames):
        gif.seek(number)
        delays.append(gif.info["duration"])
    assert min(delays) >= 20
    assert sum(delays) == pytest.approx(frames * 1000 / 60, abs=15)
    cli("fly", "--res", "gameboy", "--frames", frames, "--save", "a.png")
    assert np.array_equal(gif.convert("RGB"), Image.open("a.png"))


@pytest.mark.parametrize(
    ("line", "code", "cause"),
    [
        ("play gone.cub", 1, "gone.cub:1:1: this can't be read"),
        ("play kep", 1, "Did you mean 'keep'?"),
        ("play duck.glb", 1, "retro3d view duck.glb"),
        ("fly N44W072.hgt", 2, "retro3d fly --heightmap N44W072.hgt"),
        ("a.cub", 2, "retro3d play a.cub"),
        ("game.py", 2, "retro3d run game.py"),
        ("compare", 2, "one of play, fly"),
        ("compare shot.png --save a.html", 2, "retro3d compare view shot.png"),
        ("compare fly --res gameboy, dos", 2, "no space after its commas"),
        ("fly Grenoble", 2, "retro3d fly --place Grenoble"),
        ("fly 45.98,7.66", 2, command_line(["fly", "--place", "45.98,7.66"])),
        ("fly --place San Francisco --course", 2, "San Francisco"),
        ("diff shot.png a.cub", 2, "the map first"),
        ("play .", 1, "is a folder"),
        ("play --headless", 2, "--frames"),
        ("play --fov nan", 2, "not a number"),
        ("play --fov 1e300", 2, "not in the range"),
        ("play --at 0.5,0.5,0", 2, "inside a wall"),
        ("play --at 1,2", 2, "X,Y,ANGLE"),
        ("play --cell x=lava", 2, "the kind must be"),
        ("play --res 7681x10", 2, "7680x4320"),
        ("play --res big", 2, "gameboy"),
        ("play --aspect 0:0", 2, "4:3"),
        ("play --palette sepia", 2, "pico8"),
        ("play --palette gone.hex --save a.png", 1, "gone.hex"),
        ("play --save a.txt", 2, "must end in"),
        ("play --frames 999999999 --save gone/a.png", 1, "can't be written"),
        ("fly --at 0,0,-5,0", 2, "altitude"),
        ("fly --time-of-day inf", 2, "not in the range"),
        ("fly --heightmap .", 1, "is a folder"),
        ("fly --seed -1", 2, "--seed"),
        ("boids --count 1000001", 2, "--count"),
        ("boids --speed 1:2:3", 2, "LOW:HIGH"),
        ("boids --mass 0.01 --area 10000", 2, "too light"),
        ("boids --csv a.png --plot a.png", 1, "already"),
        ("generate a.cub --size 4097x9", 2, "4096"),
        ("generate gone/a.cub", 1, "can't be written"),
        ("compare fly --res 1x1,x", 2, "not a size"),
        ("radar .", 84, "is a folder"),
    ],
)
def test_bad_input_names_the_cause(cli, line, code, cause):
    result = cli(*line.split())
    assert (result.code, result.out, result.err[:6]) == (code, "", "Error\n")
    assert cause in result.err
    assert not list(Path().iterdir())


def test_a_name_without_its_suffix_gets_a_hint(cli):
    Path("den.cub").touch()
    Path("game.py").touch()
    assert "Did you mean 'den.cub'?" in cli("play", "den").err
    assert "Did you mean 'game.py'?" in cli("run", "game").err


def test_dither_without_a_palette_gets_a_warning(cli):
    assert "add --palette" in cli("space", "--dither", "--save", "a.png").err
    assert not cli("space", "--dither", "--res", "dos", "--save", "a.png").err


def test_an_output_never_replaces_an_input(cli):
    before = Path(write_cub()).read_text()
    assert cli("play", "map.cub", "--record", "./map.cub", "--save", "a.png").code == 1
    assert cli("play", "--record", "map.cub", "--save", "a.png").code == 1
    assert Path("map.cub").read_text() == before
    Path("script").write_text("T 1 2 3")
    assert "not a recording" in cli("radar", "--record", "script", "--headless").err
    for _ in range(2):
        assert cli("space", "--record", "a.json", "--frames", 0, "--headless").code == 0
    assert len(load_recording("a.json")) == 0


def test_text_from_files_reaches_the_terminal_short_and_plain(cli):
    write_cub(extra="\x1b[2J[bold]\u202e" + "x" * 100_000)
    Path("a.rdr").write_text("A 1 2 \x1b]0;\x07" + "9" * 100_000)
    for result in cli("check", "map.cub"), cli("radar", "a.rdr"):
        assert len(result.err) < 500
        assert result.err.replace("\n", "").isprintable()


@posix_only
def test_pipes_and_devices_do_not_hang(cli):
    os.mkfifo("pipe.cub")
    write_cub(header=HEADER.replace("NO.png", "/dev/zero"))
    for line in ("check pipe.cub", "radar /dev/zero", "check map.cub", "fly --replay pipe.cub"):
        assert "a pipe or a device" in cli(*line.split()).err
    os.mkfifo("pipe.csv")
    assert "not a regular file" in cli("boids", "--csv", "pipe.csv").err


def png_claiming(width, height):
    Image.new("L", (1, 1)).save("huge.png")
    data = bytearray(Path("huge.png").read_bytes())
    data[16:24] = width.to_bytes(4) + height.to_bytes(4)
    data[29:33] = zlib.crc32(data[12:29]).to_bytes(4)
    return data


@pytest.mark.slow
@posix_only
def test_refusals_come_before_the_memory_is_needed():
    Path("wide.png").write_bytes(png_claiming(8193, 8))
    Path("huge.png").write_bytes(png_claiming(10**5, 10**5))
    for number in range(3):
        Image.new("1", (8192, 8192)).save(f"{number}.png")
    write_cub(
        name="images.cub", header=HEADER.replace("NO.png", "wide.png").replace("SO.png", "huge.png")
    )
    write_cub(name="total.cub", header="NO 0.png\nSO 1.png\nWE 2.png\nEA 0.png\nF 1,1,1\nC 1,1,1\n")
    write_cub("1\n" * 4097 + "1" * 10**7, name="cells.cub")
    Path("many.rdr").write_text("T 1 2 3\n" * 10_001)
    with Path("long.cub").open("wb") as file:
        file.truncate(2**33)
    script = """
import resource
resource.setrlimit(resource.RLIMIT_AS, (4 * 2**30, 4 * 2**30))
from retro3d.cli.main import run_command
for line in ("play images.cub", "play total.cub", "play cells.cub", "play long.cub",
             "radar many.rdr", "fly --heightmap huge.png", "fly --res 99999x99999"):
    print(run_command(line.split()))
"""
    result = python("-c", script)
    assert result.stdout.split() == ["1", "1", "1", "1", "84", "1", "2"]
    assert result.stderr.count("limit") == 8


def test_with_no_display_it_names_save():
    result = python("-m", "retro3d", "space")
    if sys.platform != "linux":
        pytest.skip("only Linux can be without a display")
    assert (result.returncode, "--save" in result.stderr, "Traceback" in result.stderr) == (
        1,
        True,
        False,
    )


def test_a_kept_setting_is_for_windows_and_yields_to_options(cli, capsys):
    kept, untyped = (
        VideoMode("320x200", "4:3", "ega", dither=True),
        dict.fromkeys(vars(VideoMode())),
    )
    path = save_mode(kept)
    assert chosen_mode(untyped, for_window=True) == kept
    assert chosen_mode(untyped | {"res": "gameboy", "dither": False}, True) == VideoMode("gameboy")
    cli("space", "--save", "a.png")
    assert Image.open("a.png").size == (640, 360)
    path.write_text("res = 7")
    assert chosen_mode(untyped, for_window=True) == VideoMode()
    assert "settings.toml: is ignored" in capsys.readouterr().err


def test_bench_times_every_stage_of_every_scene(cli):
    rows = json.loads(cli("bench", "--json", "--headless", "--frames", 3, "--res", "32x20,gba").out)
    assert [(row["scene"], row["res"]) for row in rows] == [
        (s, r) for s in SCENES for r in ("32x20", "240x160")
    ]
    assert all(
        row[stage]["p99_ms"] >= row[stage]["median_ms"] > 0
        for row in rows
        for stage in ("update", "draw", "hud", "look")
    )
    assert "boids" in cli("bench", "--headless", "--frames", 1, "--res", "8x8").out


@pytest.mark.skipif(not hasattr(os, "eventfd"), reason="needs a descriptor that gives EINVAL")
@pytest.mark.parametrize(("system", "error"), [("win32", BrokenPipeError), ("linux", FileError)])
def test_an_invalid_write_is_a_broken_pipe_only_on_windows(monkeypatch, system, error):
    monkeypatch.setattr(terminal, "sys", SimpleNamespace(platform=system))
    with terminal._RedirectedOutput(os.eventfd(0), "w") as output, pytest.raises(error):
        output.write(b"x")  # An eventfd takes only eight bytes at a time.
