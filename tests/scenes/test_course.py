import copy
import pickle
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from retro3d import Camera, Controls, FileError, Flight, Framebuffer, Quaternion, Space
from retro3d.app.run import Run
from retro3d.geometry.camera import Pose
from retro3d.geometry.smoothing import Ticker
from retro3d.geometry.vector import FORWARD, Vector
from retro3d.replay.model import Recording, rules_version
from retro3d.replay.storage import save_recording
from retro3d.scenes.course.hud import draw_ghost_mark, draw_pointer
from retro3d.scenes.course.race import PENALTY, Race, Ring
from retro3d.scenes.course.rings import GHOST_COLOR, draw_rings
from retro3d.scenes.flight.airstrip import LENGTH, WIDTH
from tests.elevation_files import hills
from tests.support import ROOT, hold, press, render

TERRAIN = ROOT.parent / "shared" / "corpus" / "terrain"
REAL_FILES = sorted(path for path in TERRAIN.glob("*") if path.suffix != ".tsv")
LANDS = {
    **{f"seed {seed}": {"seed": seed} for seed in range(20)},
    **{path.name: {"heightmap": path} for path in REAL_FILES},
    "random": {"terrain": "random"},
    "sea": {"heightmap": np.zeros((3, 3))},
    "cliffs": {"heightmap": hills(200, 200), "exaggerate": 4},
}


def finish(scene, rate=60):
    for step in range(200 * rate):
        scene.update(scene.demo_controls(step), 1 / rate)
        if scene.race.result or getattr(scene, "crashed", False):
            break
    return scene


@pytest.mark.parametrize("name", LANDS)
def test_the_autopilot_takes_every_ring_and_lands(name, monkeypatch):
    flight, rate = Flight(course=True, **LANDS[name]), 20
    if name != "seed 0":  # longer ticks, to keep the tests short
        for module in "aircraft", "scene":
            monkeypatch.setattr(f"retro3d.scenes.flight.{module}.TICK", 1 / rate)
        flight._ticker = Ticker(1 / rate)
    finish(flight, rate)
    assert (flight.landed, flight.crashed, flight.race.missed) == (True, False, [])
    assert len(flight.race.splits) == 12
    assert flight.race.splits[-1] < flight.race.result == pytest.approx(flight.seconds, abs=0.1)


def test_a_course_follows_its_seed_and_keeps_to_the_valleys():
    routes = [Flight(seed, heightmap=hills(300, 300), course=True).route for seed in (1, 1, 2)]
    assert routes[0].rings == routes[1].rings != routes[2].rings
    for seed in range(4):
        flight = Flight(seed, course=True)
        xs, _, zs = np.array([ring.center for ring in flight.race.rings]).T
        around = 900 * np.exp(1j * np.arange(6))[:, None]
        floor = flight.land.heights_near(xs, zs).clip(0)
        sides = flight.land.heights_near(xs + around.real, zs + around.imag).clip(0)
        assert floor.mean() < sides.mean() - 20


def test_a_course_runs_along_a_valley_rather_than_the_plain_above_it():
    x = np.arange(-200, 201) * 60.0
    trenches = 500 + 200 * np.tanh((np.abs(x % 2400 - 1200) - 350) / 60) + np.zeros((401, 1))
    for seed in range(3):
        flight = Flight(seed, heightmap=trenches, cell_size=60, course=True)
        floors = [flight.ground_height(x, z) for (x, _, z), *_ in flight.race.rings]
        assert np.median(floors) < 350


def on_final(along=100, aside=0, speed=70, pitch=-3, yaw=0, roll=0):
    flight = Flight(course=True)
    strip, aircraft = flight.route.airstrip, flight.aircraft
    level = Quaternion.facing(strip.forward)
    turn = level.turned(0, yaw, 0).turned(pitch, 0, 0).turned(0, 0, roll)
    aircraft.pose = Pose(strip.point(along, 3) + level.right * aside, turn)
    aircraft.speed, aircraft.throttle = speed, (speed - 50) / 200
    return hold(flight, 1.5)


@pytest.mark.parametrize(
    ("how", "fault"),
    [
        ({"speed": 110}, "Too fast"),
        ({"pitch": -9}, "Too steep"),
        ({"roll": 20}, "Wings not level"),
        ({"yaw": 30}, "Not lined up"),
        ({"aside": WIDTH}, ""),
        ({"along": -150}, ""),
    ],
)
def test_any_but_a_gentle_touchdown_on_the_strip_is_a_crash(how, fault):
    flight = on_final(**how)
    assert (flight.crashed, flight.landed, flight.race.result) == (True, False, None)
    assert flight.landing_problem == fault


@pytest.mark.parametrize("how", [{}, {"along": LENGTH - 60}, {"along": 300, "yaw": 180}])
def test_a_landing_stops_on_the_strip_and_pays_for_the_rings_left_out(how):
    flight = hold(on_final(**how), 6, pitch=1, forward=1)
    assert (flight.landed, flight.speed) == (True, 0)
    assert -1 < flight.route.airstrip.offsets(flight.position.x, flight.position.z)[0] < LENGTH + 1
    assert flight.race.result == pytest.approx(12 * PENALTY, abs=0.5)
    press(flight, "restart")
    assert (flight.landed, flight.race.result, flight.race.splits) == (False, None, [])


def test_a_ring_counts_only_forward_and_a_near_miss_costs_time():
    race = Race(tuple(Ring(Vector(0, 0, -10 * n), FORWARD, 2) for n in (1, 2)), True)
    race.advance(Vector(0, 0, -11), Vector(0, 0, -9), 1)
    race.advance(Vector(50, 0, -9), Vector(50, 0, -11), 1)
    assert race.splits == []
    race.advance(Vector(1.9, 0, -9), Vector(1.9, 0, -13), 1)
    race.advance(Vector(0, 2.1, -19), Vector(0, 2.1, -21), 1)
    assert (race.splits, race.missed, race.result) == ([2.25, 4 + PENALTY], [1], 4 + PENALTY)
    assert race.report().startswith("Finished in 0:14.00: 1 of 2 rings")


@pytest.mark.parametrize(
    ("target", "place"),
    [
        ((0, 0, -50), (0, 0)),
        ((90, 0, -9), (1, 0)),
        ((-5, 0, 90), (-1, 0)),
        ((0, -9, 0), (0, 1)),
    ],
)
def test_the_pointer_shows_the_way(target, place):
    frame = Framebuffer(200, 120)
    draw_pointer(frame, Camera(80), Vector(*target), 1)
    rows, columns = np.nonzero(frame.pixels)
    assert (round((columns.mean() - 100) / 60), round((rows.mean() - 60) / 36)) == place


@pytest.mark.parametrize("seed", range(3))
def test_the_space_course_can_be_flown(seed):
    race = finish(Space(seed, course=True), 30).race
    assert (len(race.splits), race.missed, race.result) == (14, [], race.splits[-1])


def record(name, scene, *attempts, **options):
    """Each attempt is a number of idle steps, and then a number with the autopilot."""
    run = Run(scene, record=Recording(name, 3, {"course": True, **options}, rules_version(name)))
    for idle, flown in attempts:
        run.step(Controls(pressed="restart"))
        for step in range(idle + flown):
            run.step(scene.demo_controls(step) if step >= idle else Controls(forward=-1))
    run.record_checkpoint()
    save_recording(run.record, "run.json")
    return scene


@pytest.mark.parametrize(("name", "kind", "steps"), [("fly", Flight, 480), ("space", Space, 200)])
def test_a_ghost_flies_the_best_attempt_and_changes_nothing(name, kind, steps):
    record(name, kind(3, course=True), (0, 20), (0, steps), (30, 9))
    racer, alone, again = (kind(3, course=True, ghost=g) for g in ("run.json", None, None))
    hold(racer, 0.3, roll=1)
    press(racer, "restart")
    again.update(Controls(), 1 / 60)
    for scene in racer, alone:
        hold(scene, 1 / 60)
        hold(scene, 1, forward=-1)
    for step in range(60):
        again.update(again.demo_controls(step), 1 / 60)
    assert racer.ghost.scene.summarize_state() == again.summarize_state()
    assert racer.summarize_state() == alone.summarize_state()
    assert list(racer.ghost.attempt.splits) == [1]
    picture = render(racer, 240, 160)
    assert (picture != render(alone, 240, 160)).any()
    for twin in copy.deepcopy(racer), pickle.loads(pickle.dumps(racer)):
        assert np.array_equal(render(twin, 240, 160), picture)
    with pytest.raises(FileError, match="another course"):
        kind(4, course=True, ghost="run.json")


def test_the_command_takes_its_course_from_the_ghost_and_prints_the_result(cli):
    record("space", Space(3, course=True, speed=25), (0, 200), speed=25)
    result = cli("space", "--ghost", "run.json", "--frames", 60, "--headless", "--record", "b.json")
    assert (result.code, result.out) == (0, "Not finished after 0:01.00: 0 of 14 rings\n")
    assert cli("space", "--replay", "b.json", "--headless").code == 0
    assert "--seed 3" in cli("space", "--ghost", "run.json", "--seed", 4, "--save", "a.png").err
    assert "not 'fly'" in cli("fly", "--ghost", "run.json", "--save", "a.png").err


@pytest.mark.parametrize(("z", "is_marked"), [(-2000, True), (-40, False), (2000, False)])
def test_only_a_ghost_that_is_far_ahead_is_marked(z, is_marked):
    frame = Framebuffer(320, 180)
    draw_ghost_mark(frame, Camera(), Vector(0, 0, z))
    rows, columns = np.nonzero(frame.pixels & 0xFFFFFF == GHOST_COLOR)
    assert bool(len(rows)) == is_marked
    assert (rows < 90).all() and (abs(columns - 160) < 6).all()


def test_a_ring_that_is_small_on_the_screen_is_still_whole():
    frame = Framebuffer(160, 144)
    draw_rings(frame, Camera(), Race((Ring(Vector(0, 0, -18), FORWARD, 1),), True))
    rows, columns = np.nonzero(frame.pixels & 0xFFFFFF)
    radii = np.hypot(rows - 71.5, columns - 79.5)
    assert len(rows) > 1.8 * 2 * np.pi * radii.mean()  # about two pixels thick
    assert radii.min() > 0.95 * 80 / Camera().half_width() / 18  # and the hole is clear


def test_a_ghost_brings_its_land_along(cli):
    np.save("land.npy", hills(60, 60))
    Image.new("RGB", (4, 4), "red").save("map.png")
    short = "--frames", "3", "--res", "16x9", "--headless"
    land = "--heightmap", "land.npy", "--colormap", "map.png"
    cli("fly", *land, "--course", *short, "--record", "theirs.json")
    other = cli("fly", "--ghost", "theirs.json", "--exaggerate", 2, *short)
    assert "--heightmap land.npy --colormap map.png" in other.err
    for name in "map.png", "land.npy":
        Path(name).unlink()
        race = cli("fly", "--ghost", "theirs.json", *short, "--record", "mine.json")
        assert race.code == 0
        assert "60x60" in race.err
        assert "map.png: is not here" in race.err
    assert cli("fly", "--replay", "mine.json", "--headless").code == 0
