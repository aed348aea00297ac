"""Runs that were recorded by earlier releases. These files and states must never be remade."""

import importlib
import json
import shutil
import sys
from pathlib import Path

import pytest

from retro3d import Controls, Flight
from retro3d.app.run import Run
from retro3d.bundled import MAPS
from retro3d.formats.cub import cells
from retro3d.replay.model import RULE_CHANGES
from retro3d.replay.storage import checksum, load_recording
from retro3d.scenes.boids.options import SPEED
from retro3d.scenes.maze import scene as maze_scene
from retro3d.scenes.registry import SCENES
from tests.recordings.heightmap_files import write_heightmaps

HERE = Path(__file__).parent
#: For each recording, its state after some numbers of steps, as the release that made it ran it.
STATES = json.loads((HERE / "states.json").read_text())
MEASURES = {
    "play": lambda maze: (*maze.player.pose, maze.score, maze.won),
    "fly": lambda flight: (*flight.position, flight.heading, flight.speed, flight.crashed),
    "space": lambda space: (*space.ship.pose.position, *space.ship.velocity),
    "radar": lambda radar: (radar.time, radar.crashed),
    "boids": lambda boids: (boids.leader, boids.distances.max(), boids.times.sum()),
}
QUICKLY = ("--res", "32x20", "--save", "a.png")


@pytest.fixture
def rewritten_maps(monkeypatch, tmp_path):
    """As a later release might have them: edited, gone, and in another order."""
    maps = Path(shutil.copytree(MAPS, tmp_path / "maps"))
    shutil.copy(maps / "courtyard.cub", maps / "keep.cub")
    (maps / "garden.cub").unlink()
    (maps / "world.rdr").write_text("A 0 0 9 9 1 0")
    importlib.import_module("retro3d.replay.version1")
    importlib.import_module("retro3d.scenes.radar.scene")
    for name, module in list(sys.modules.items()):
        if name.startswith("retro3d.") and hasattr(module, "MAPS"):
            monkeypatch.setattr(module, "MAPS", maps)
    monkeypatch.setattr(maze_scene, "LEVELS", ("temple.cub", "keep.cub"))


@pytest.mark.parametrize("name", STATES)
def test_a_long_recording_passes_through_the_same_states(name, cli, monkeypatch, tmp_path):
    scene, states = name.split("-")[0], {}

    def step_and_measure(run):
        run.step(Controls())
        if str(run.steps) in STATES[name]:
            states[str(run.steps)] = [float(value) for value in MEASURES[scene](run.scene)]

    monkeypatch.setattr(Run, "fast_forward", step_and_measure)
    monkeypatch.chdir(HERE / "version1")
    result = cli(scene, "--replay", f"{name}.json", "--res", "32x20", "--save", tmp_path / "a.png")
    assert result.code == 0, result.err
    for steps, expected in STATES[name].items():
        assert states[steps] == pytest.approx(expected, abs=1e-3), f"after {steps} steps"


@pytest.mark.parametrize("path", sorted((HERE / "version2").glob("*.json")), ids=lambda p: p.stem)
def test_a_version_2_recording_passes_its_own_checks(path, cli, rewritten_maps):
    assert len(load_recording(path).checks) > 10
    scene = path.stem.split("-")[0]
    program = [path.with_suffix(".py")] if scene == "run" else []
    result = cli(scene, *program, "--replay", path, *QUICKLY)
    assert (result.code, "has changed" in result.err) == (0, False), result.err


@pytest.mark.parametrize("path", sorted(HERE.glob("*/play-rules1-*.json")), ids=lambda p: p.stem)
def test_a_recording_of_an_old_rule_depends_on_it(path, cli, monkeypatch):
    monkeypatch.setitem(RULE_CHANGES["play"][0], "old_rules", False)
    assert "departs" in cli("play", "--replay", path, *QUICKLY).err


def test_the_recording_of_a_high_shore_depends_on_it(cli, monkeypatch):
    monkeypatch.setitem(RULE_CHANGES["fly"][2], "high_shores", False)
    path = HERE / "version2" / "fly-rules3-shore.json"
    assert "departs" in cli("fly", "--replay", path, "--headless").err


@pytest.mark.parametrize("size", ["small", pytest.param("large", marks=pytest.mark.slow)])
def test_runs_over_elevation_files_outlive_their_readers(size, cli):
    """A large file is held as a hash, so today's reader must give the very same heights."""
    write_heightmaps({"small": 60, "large": 520}[size])
    paths = sorted((HERE / "heightmaps").glob(f"{size}-*.json"))
    assert len(paths) == 6
    for path in paths:
        result = cli("fly", "--replay", path, "--headless")
        assert result.code == 0, result.err
        name = load_recording(path).options["heightmap"]
        result = cli("fly", "--replay", path, "--heightmap", f"./{name}", "--headless")
        assert result.code == 0, result.err


@pytest.mark.slow
def test_a_ghost_from_before_files_were_placed_can_be_raced(cli):
    write_heightmaps(520)
    words = (
        "fly",
        "--ghost",
        HERE / "heightmaps" / "large-degrees.json",
        "--frames",
        2,
        "--headless",
    )
    assert cli(*words, "--record", "a.json").code == 0
    assert cli(*words, "--heightmap", "degrees.tif").code == 0
    assert cli("fly", "--replay", "a.json", "--headless").code == 0
    assert Flight(heightmap="degrees.tif", course=True, ghost=words[2]).ghost


def test_every_scene_has_a_stored_recording():
    assert {path.stem for path in (HERE / "version2").glob("*.json")} >= {*SCENES, "run"}


@pytest.mark.parametrize("name", ["play-long", "play-own-map", "radar-long"])
def test_version_1_outlives_the_bundled_maps_and_the_guesses(
    name, cli, monkeypatch, tmp_path, rewritten_maps
):
    monkeypatch.setattr(cells, "BONUS_CELLS", dict.fromkeys(cells.BONUS_CELLS, cells.WALL))
    test_a_long_recording_passes_through_the_same_states(name, cli, monkeypatch, tmp_path)


def test_version_1_has_its_own_defaults(cli, monkeypatch):
    content = json.loads((HERE / "version1" / "boids.json").read_text())
    del content["crc32"], content["options"]["height"], content["options"]["speed"]
    Path("a.json").write_text(json.dumps(content | {"crc32": checksum(content)}))
    monkeypatch.setitem(vars(SPEED), "default", (1.0, 2.0))
    assert "flew 129.2 m" in cli("boids", "--replay", "a.json", *QUICKLY).out


def test_version_1_refuses_an_edited_map_and_warns_of_reloads(cli):
    text = (HERE / "version1" / "own.cub").read_text()
    replay = ("--replay", HERE / "version1" / "play-own-map.json", "--frames", 1, *QUICKLY)
    Path("moved.cub").write_text(text)
    result = cli("play", "moved.cub", *replay)
    assert (result.code, "reloads a map" in result.err) == (0, True)
    Path("moved.cub").write_text(text.replace("1E0", "1E1"))
    result = cli("play", "moved.cub", *replay)
    assert (result.code, "has changed" in result.err) == (1, True)
