"""The light aircraft, free look, and how both aircraft look when they land."""

import copy
import math

import numpy as np
import pytest

from retro3d import Controls, Flight, Framebuffer, Terrain
from retro3d.geometry.vector import Vector
from retro3d.scenes.flight.light_aircraft import GEAR, LightAircraft
from retro3d.scenes.flight.shadow import cast_shadow
from retro3d.scenes.land.fields import Land
from retro3d.scenes.land.ground import Ground
from tests.support import hold, press, render


class Shaped(Land):
    top, cruise, tree_line, snow_line = 9000.0, 500.0, 600.0, 1080.0

    def __init__(self, shape):
        self.shape = shape

    def heights(self, points, level=0):
        xs, zs = points * self.cell
        return self.shape(xs, zs) + 0.0 * xs


def over(shape, altitude):
    """Return a light aircraft that flies north from above the origin."""
    flight, land = Flight(aircraft="light", at=(0, 0, 9000, 0)), Shaped(shape)
    flight.terrain, flight.ground = Terrain._of(land), Ground(land)
    flight.aircraft.pose = flight.aircraft.pose._replace(position=Vector(0.0, altitude, 0.0))
    return flight


def plain(x, z):
    return 100.0


def test_it_holds_its_height_and_levels_itself():
    flight = hold(over(plain, 500), 3)
    assert (flight.altitude, flight.speed) == pytest.approx((500, 38))
    hold(flight, 3, roll=1, pitch=1)
    assert flight.aircraft.pose.orientation.bank == pytest.approx(55, abs=3)
    assert 30 < flight.heading < 120
    hold(flight, 12)
    assert abs(flight.aircraft.pose.orientation.bank) < 1 and abs(flight.aircraft.pitch) < 1


def test_it_cannot_climb_without_power():
    flight = hold(over(plain, 500), 10, forward=-1, pitch=1)
    assert flight.aircraft.climb_rate < 0


def test_it_lands_by_itself_stops_and_takes_off_again():
    flight = hold(over(plain, 115), 18, forward=-1)
    assert flight.landed and not flight.crashed
    assert (flight.speed, flight.altitude) == pytest.approx((0, 100 + GEAR))
    hold(flight, 1, roll=1)
    assert 20 < flight.heading < 40
    hold(flight, 12, forward=1)
    assert not (flight.landed or flight.crashed) and flight.altitude > 115


@pytest.mark.parametrize(
    ("shape", "altitude", "controls", "problem"),
    [
        (lambda x, z: 100 + x * math.tan(math.radians(11)), 103, {"forward": -1}, ""),
        (lambda x, z: 100 + x * math.tan(math.radians(13)), 103, {"forward": -1}, "not level"),
        (lambda x, z: -5.0, 3, {"forward": -1}, "water"),
        (plain, 130, {"pitch": -1}, "Too steep"),
        (plain, 103, {"forward": -1, "roll": 1}, "Wings not level"),
        (plain, 110, {"forward": 1, "pitch": -0.03}, "Too fast"),
    ],
)
def test_what_makes_a_touchdown_a_crash(shape, altitude, controls, problem):
    flight = over(shape, altitude)
    for _ in range(100):
        if not (flight.crashed or flight.landed):
            hold(flight, 0.1, **controls)
    assert (flight.crashed, flight.landed) == (bool(problem), not problem)
    assert problem in flight.landing_problem


@pytest.mark.parametrize(
    ("beyond", "throttle", "outcome"),
    [(300, 0.1, "stops"), (300, 0.4, "crashes"), (1, 0.1, "stops"), (1, 0.4, "flies")],
)
def test_taxiing_up_to_a_wall_or_a_cliff(beyond, throttle, outcome):
    flight = over(lambda x, z: np.where(z < -40, beyond, 100.0), 100 + GEAR - 0.01)
    flight.aircraft.throttle, flight.aircraft.speed = throttle, 65 * throttle
    flight.aircraft.is_on_ground = True
    hold(flight, 6)
    assert outcome == ("crashes" if flight.crashed else "flies" if flight.speed else "stops")


@pytest.mark.slow
def test_it_flies_the_end_of_a_course_and_lands_on_the_airstrip():
    flight = Flight(seed=1, course=True, aircraft="light")
    start, end = flight.route.path[9:11]
    heading = math.degrees(math.atan2(end.x - start.x, start.z - end.z))
    flight.aircraft, flight.race.splits = LightAircraft(start, heading), [1.0] * 9
    for step in range(3000):
        flight.update(flight.demo_controls(step), 1 / 20)
        if flight.crashed or flight.landed:
            break
    assert flight.race.result and not flight.race.missed and not flight.crashed


def test_the_aircraft_changes_in_the_air_but_not_in_a_race():
    flight, racer = hold(Flight(), 0.5, roll=1), Flight(course=True)
    before = flight.position, flight.heading
    for each in flight, racer:
        press(each, "aircraft")
    assert (flight.aircraft.name, racer.aircraft.name) == ("light", "jet")
    assert (flight.position, flight.heading) == before


def test_looking_around_turns_the_camera_and_not_the_aircraft():
    flight, frame = Flight(aircraft="light"), Framebuffer(64, 36)
    still = hold(copy.deepcopy(flight), 0.5)
    press(flight, "view")
    hold(flight, 0.5, mouse_x=20, held={"look"})
    assert flight.summarize_state() == still.summarize_state()
    assert flight.view.camera(frame, flight, 1).orientation.forward == pytest.approx((1, 0, 0))
    flight.update(Controls(pressed={"ahead"}), 1 / 60)
    assert hold(flight, 1).shows_cockpit


@pytest.mark.parametrize(
    ("model", "span", "length"), [("aircraft", 12.6, 13.1), ("light-aircraft", 11, 7.8)]
)
def test_a_shadow_has_its_aircrafts_outline_and_lies_on_the_slope(model, span, length):
    flight = over(lambda x, z: 100 + 0.2 * x, 102)
    shadow = cast_shadow(model, flight.aircraft.pose, flight.ground)
    x, y, z = shadow.geometry(Vector(0, 0, 0), 0).vertices
    assert (np.ptp(x), np.ptp(z)) == pytest.approx((span, length), rel=0.05)
    assert y == pytest.approx(100 + 0.2 * x + shadow.lift, abs=0.01)


def test_on_the_approach_the_jet_has_wheels_and_no_pointer_hides_the_airstrip():
    flight = Flight(seed=4, course=True)
    strip = flight.route.airstrip
    heading = math.degrees(math.atan2(strip.forward.x, -strip.forward.z))

    def has_pointer(heading):
        flight.aircraft = type(flight.aircraft)(strip.glide_path(-700), heading)
        flight._chase = flight.aircraft.pose.orientation
        flight.before, frame = flight.now, Framebuffer(320, 180)
        flight.draw_hud(frame)
        return (frame.pixels[30:150] == 0xFFE040).any()

    has_pointer(heading)
    wheels_up = render(flight, 320, 180)[100:, 120:200].copy()
    flight.race.splits = [1.0] * 12
    assert (render(flight, 320, 180)[100:, 120:200] != wheels_up).sum() > 10
    assert not has_pointer(heading) and has_pointer(heading + 90)
