"""Flying over tiles, from a server of our own on loopback."""

import copy
import json
import math
import pickle
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from retro3d import Controls, FileError, Flight, Framebuffer, Terrain, limits
from retro3d.app.run import Run
from retro3d.app.screens.single_view import SingleView
from retro3d.app.video_mode import VideoMode
from retro3d.events import Event
from retro3d.formats.tiles import server as downloading
from retro3d.replay.storage import checksum
from retro3d.scenes.land import tile_store
from tests.tile_server import planet, serving

ALPS = 45.98, 7.66
FULL_THROTTLE = Controls(forward=1)


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(downloading, "_RETRY_DELAYS", (0, 0))
    monkeypatch.setattr(tile_store, "_RETRY_SECONDS", 0.05)
    with serving() as running:
        monkeypatch.setenv("RETRO3D_TILES", running.template)
        yield running


def error_under(flight):
    x, _, z = flight.position
    return abs(flight.ground_height(x, z) - planet(flight.latitude, flight.longitude))


def without_waiting(store, keys, **_):
    found = store.request(keys)
    assert len(found) == len(keys)
    return found


def until(is_done):
    deadline = time.monotonic() + 60
    while not is_done():
        assert time.monotonic() < deadline
        time.sleep(0.005)


@pytest.mark.parametrize("place", [ALPS, (-0.001, -179.999), (78.2, 15.6)])
def test_the_first_frame_has_true_land_from_few_tiles(server, place, monkeypatch):
    flight = Flight(place=place)
    with monkeypatch.context() as patch:
        patch.setattr(tile_store.TileStore, "wait_for", without_waiting)
        flight.draw(Framebuffer(640, 360))
    assert len(server.asked) == len(set(server.asked)) <= 60
    assert flight.locate(*place) == pytest.approx((0, 0), abs=1e-6)
    assert math.hypot(flight.position.x, flight.position.z) < 6000
    assert flight.ground.clearance(flight.position) > 100
    for north, east in np.random.default_rng(1).uniform(-0.01, 0.01, (9, 2)):
        point = place[0] + north, place[1] + east
        assert flight.ground_height(*flight.locate(*point)) == pytest.approx(planet(*point), abs=1)


@pytest.mark.slow
def test_a_long_flight_crosses_the_date_line_in_bounded_memory(server, monkeypatch):
    monkeypatch.setattr(tile_store, "_MAX_KEPT", 50)
    flight = Flight(place=(-16.8, 179.7), at=(0, 0, 3000, 90))
    for _ in range(30):
        flight.update(FULL_THROTTLE, 10)
        assert error_under(flight) < 1
    assert -179.7 < flight.longitude < -179.5
    assert len(flight.land.stream._store._tiles) <= 50


@pytest.mark.parametrize(("place", "height"), [((-90, 0), 2835), ((90, 0), 0)])
@pytest.mark.slow
def test_the_poles_are_guessed_and_say_so(server, place, height):
    land = Terrain(place=place)
    assert land.height(300, -200) == pytest.approx(height, abs=5)
    assert "guess" in " ".join(land.notes)


@pytest.mark.slow
def test_no_frame_waits_until_the_ground_is_missing_and_then_the_window_says_so(server, window):
    flight = Flight(place=ALPS, at=(0, 0, 3000, 90))
    screen = SingleView(window, Run(flight), VideoMode("64x36"))
    screen.show(1)
    server.is_open.clear()
    while screen.tick() or screen.is_running:
        flight.update(FULL_THROTTLE, 0.4)
        screen.show(1)
    assert flight.position.x > 1000
    assert "Waiting for the ground" in screen.waiting_for
    screen.show(1)

    # A failure is named, and tried again until the server is back.
    server.fault = lambda key, png: 503
    server.is_open.set()
    until(lambda: screen.tick() or "error 503" in screen.waiting_for)
    with pytest.raises(FileError, match="error 503"):
        copy.deepcopy(flight).update(FULL_THROTTLE, 60)
    screen.handle(Event("key", "R"))
    screen.tick()
    assert screen.is_running
    server.fault = lambda key, png: None
    until(lambda: not flight.waiting_for)
    flight.update(FULL_THROTTLE, 10)
    assert error_under(flight) < 1


@pytest.mark.slow
def test_neither_a_far_frame_nor_a_restart_waits_for_the_server(server, monkeypatch):
    monkeypatch.setattr(tile_store, "_MAX_KEPT", 90)
    flight, frame = Flight(place=ALPS, at=(0, 0, 3000, 90)), Framebuffer(64, 36)
    flight.draw(frame)
    for _ in range(300):  # Nothing of the land is drawn while the map is open, for example.
        flight.update(FULL_THROTTLE, 2)
    assert len(server.asked) > 120
    server.is_open.clear()
    monkeypatch.setattr(tile_store.TileStore, "wait_for", without_waiting)
    flight.draw(frame)
    flight.update(Controls(pressed=frozenset({"restart"})), 0.1)
    flight.draw(frame)
    assert not flight.waiting_for


def test_a_view_sharpens_when_its_tiles_arrive(server):
    def depths(flight):
        flight.draw(frame := Framebuffer(96, 54))
        return frame.depth.copy()

    server.fault = lambda key, png: 500 if key[0] == 8 else None
    flight = Flight(place=ALPS, at=(0, 0, 3000, 90))
    coarse = depths(flight)
    server.fault = lambda key, png: None
    fine = depths(Flight(place=ALPS, at=(0, 0, 3000, 90)))
    assert not np.array_equal(coarse, fine)
    until(lambda: flight.land.stream.load_view(0, 0) or np.array_equal(depths(flight), fine))


def test_missing_fine_tiles_give_coarser_true_land_and_none_give_an_error(server, tmp_path):
    server.fault = lambda key, png: 403 if key[0] > 10 else None
    flight = Flight(place=ALPS)
    assert error_under(flight) < 2
    assert "coarser" in " ".join(flight.notes)
    with pytest.raises(FileError, match="has no tiles here"):
        Flight(place=ALPS, tiles=tmp_path / "{z}/{x}/{y}.png")


def test_a_place_flies_again_offline(server):
    before = Flight(place=ALPS).summarize_state()
    server.fault = lambda key, png: lambda handler: None
    assert Flight(place=ALPS).summarize_state() == before
    with pytest.raises(FileError, match="can't be reached"):
        Flight(place=(10, 10))


def test_a_dead_server_is_reported_before_every_tile_has_been_tried(server):
    def fail_then_hang(key, png):
        if len(set(server.asked)) > 12:
            server.is_open.clear()
        return 500

    server.fault = fail_then_hang
    with pytest.raises(FileError, match="error 500"):
        Flight(place=ALPS)
    assert len(set(server.asked)) < 20


@pytest.mark.slow
def test_copies_give_the_same_run_and_the_options_apply(server):
    flight = Flight(place=ALPS, exaggerate=2, sea_level=1000)
    for other in copy.deepcopy(flight), pickle.loads(pickle.dumps(flight)):
        assert other.summarize_state() == flight.summarize_state()
    for latitude in np.linspace(45.9, 46.1, 9):
        wanted = 2 * max(planet(latitude, 7.66), 1000)
        assert flight.ground_height(*flight.locate(latitude, 7.66)) == pytest.approx(wanted, abs=3)
    with pytest.raises(ValueError, match="more than 200 tiles"):
        flight.terrain.height(np.linspace(0, 3e6, 999), 0)


@pytest.mark.slow
def test_without_a_place_no_http_library_is_even_imported():
    code = "import sys, retro3d; retro3d.Flight(); assert 'requests' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


def recorded(cli, *words):
    record = "--place", "Matterhorn", "--frames", 600, "--record", "run.json"
    assert cli("fly", *record, "--res", "64x36", "--save", "flown.png", *words).code == 0
    return json.loads(Path("run.json").read_text())


def test_a_recording_holds_its_ground_and_names_no_server(server, cli, monkeypatch):
    content = recorded(cli, "--tiles", server.template)
    assert str(server.server_port) not in json.dumps(content["options"])
    with serving() as other:
        monkeypatch.setenv("RETRO3D_TILES", other.template)
        replay = "fly", "--replay", "run.json", "--res", "64x36", "--save", "again.png"
        assert cli(*replay).code == 0
        assert Path("again.png").read_bytes() == Path("flown.png").read_bytes()

        del content["crc32"]
        content["options"]["tiles"], content["tiles"] = other.template, {}
        Path("run.json").write_text(json.dumps(content | {"crc32": checksum(content)}))
        assert "does not hold the ground here" in cli(*replay).err
        assert not other.asked
        assert cli(*replay, "--tiles", other.template).code == 0


@pytest.mark.slow
def test_a_full_recording_keeps_the_tiles_that_its_run_needs(server, cli, monkeypatch):
    tiles = recorded(cli)["tiles"]
    monkeypatch.setattr(limits, "RECORDED_BYTES", sum(map(len, tiles.values())) // 2)
    assert len(recorded(cli)["tiles"]) < len(tiles)
    assert cli("fly", "--replay", "run.json", "--res", "64x36", "--save", "again.png").code == 0


@pytest.mark.slow
def test_a_course_and_its_ghost(server, cli):
    recorded(cli, "--course")
    assert len(set(server.asked)) <= 60
    assert cli("fly", "--ghost", "run.json", "--res", "64x36", "--save", "race.png").code == 0
    refusal = cli("fly", "--ghost", "run.json", "--seed", 1, "--save", "race.png").err
    assert '--place "Matterhorn, Switzerland" --course' in " ".join(refusal.split())
