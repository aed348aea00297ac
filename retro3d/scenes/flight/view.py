"""Drawing the flight's world: land and water, the aircraft, sky and fog, and then what is soft."""

import math
from enum import Enum
from typing import TYPE_CHECKING

import numpy as np

from retro3d.errors import check_range
from retro3d.geometry.camera import Camera, Pose, horizontal_fov
from retro3d.geometry.quaternion import Quaternion
from retro3d.geometry.vector import RIGHT, UP, Vector
from retro3d.gfx.color import BLACK, WHITE
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.gfx.mesh.draw import draw_mesh, draw_wireframe, outline
from retro3d.gfx.particles import draw_particles
from retro3d.gfx.sky import draw_sky
from retro3d.gfx.terrain.terrain import Terrain, TerrainView, fill_gbuffer
from retro3d.gfx.terrain.water import WaterShader
from retro3d.scenes.flight.course_view import draw_course
from retro3d.scenes.flight.daylight import BLACK_SKY, Daylight, daylight
from retro3d.scenes.flight.effects import Wake, wreck
from retro3d.scenes.flight.ground import Ground
from retro3d.scenes.flight.heavens import Clouds, draw_night_sky, particle_sprites
from retro3d.scenes.flight.instruments import Instruments
from retro3d.scenes.flight.land import Land
from retro3d.scenes.flight.scenery import Scenery, visibility
from retro3d.scenes.flight.shadow import shadow_of
from retro3d.scenes.models import bundled_model

if TYPE_CHECKING:
    from retro3d.scenes.flight.scene import Flight


VERTICAL_FOV = 52.0
_CHASE_OFFSET, _CHASE_TILT = Vector(0.0, 8.0, 25.0), Quaternion.about(RIGHT, -7)
_WRECK_OFFSET, _WRECK_ORBIT = Vector(0.0, 45.0, 125.0), 9.0  # and degrees a second
_MAX_PANELS = 16
_RIPPLE_SPEED = 3.0  # meters a second


class LandStyle(Enum):
    SOLID, WIREFRAME, BOTH = "solid", "wireframe", "both"


class FlightView:
    def __init__(self, land: Land) -> None:
        self._land, self._ground, self._terrain = land, Ground(land), Terrain(land)
        self._scenery, self._clouds = Scenery(land), Clouds(land, Wake.SIZE)
        self._wake = Wake(self._clouds.others)
        self._instruments: dict[tuple[float, ...], Instruments] = {}

    def instruments(self, frame: Framebuffer, flight: "Flight") -> Instruments:
        is_dark = flight.in_cockpit and daylight(flight.time_of_day).darkness > 0.2
        key = frame.width, frame.height, frame.pixel_aspect, flight.in_cockpit, is_dark
        if key not in self._instruments:
            if len(self._instruments) >= _MAX_PANELS:
                self._instruments.clear()
            light = 0.45 if is_dark else 1.0
            self._instruments[key] = Instruments(frame, self._land, flight.in_cockpit, light)
        return self._instruments[key]

    def camera(self, frame: Framebuffer, flight: "Flight", blend: float) -> Camera:
        before, now = flight.before, flight.now
        eye, facing = before.aircraft.lerp(now.aircraft, blend)
        if flight.crashed or not flight.in_cockpit:
            chase = before.chase.lerp(now.chase, blend)
            eye, facing = eye + chase.rotate(_CHASE_OFFSET), chase * _CHASE_TILT
        if flight.crashed:  # it falls back, levels out and circles the wreck
            seconds = _seconds_wrecked(flight, blend)
            share = 1 - math.exp(-2.2 * seconds)
            around = Quaternion.about(UP, _WRECK_ORBIT * seconds - flight.heading)
            eye = eye.lerp(flight.position + around.rotate(_WRECK_OFFSET), share)
            eye = eye._replace(y=max(eye.y, self._ground.height(eye.x, eye.z) + 40 * share))
            facing = facing.lerp(
                Quaternion.facing(flight.position + UP * (22 * share) - eye), share
            )
        eye = Vector(
            float(eye.x), max(eye.y, self._ground.height(eye.x, eye.z) + 1.5), float(eye.z)
        )
        return Camera(horizontal_fov(VERTICAL_FOV, frame.aspect), eye, facing, near=0.5)

    def draw(self, frame: Framebuffer, flight: "Flight", blend: float) -> None:
        day = daylight(check_range("time_of_day", flight.time_of_day, 0, 24), frame.is_one_hue)
        camera = self.camera(frame, flight, blend)
        view = TerrainView(camera, visibility(camera.position.y - self._land.lowland), day.light)
        shows_aircraft = not (flight.in_cockpit or flight.crashed)
        pose = flight.before.aircraft.lerp(flight.now.aircraft, blend) if shows_aircraft else None
        frame.clear_depth()
        if flight.style is LandStyle.WIREFRAME:
            self._draw_wires(frame, view, WHITE, hides=True)
            if pose:
                draw_wireframe(frame, bundled_model("aircraft"), camera, pose, WHITE)
            draw_sky(frame, camera, BLACK_SKY, view.distance / 4)  # or far lines run together
            draw_course(frame, camera, flight, blend)
            return
        self._draw_land(frame, view, day, pose, _seconds(flight, blend))
        if flight.style is LandStyle.BOTH:
            self._draw_wires(frame, view, 0x182028, hides=False)
        if pose:
            draw_mesh(frame, bundled_model("aircraft"), camera, *pose, light=day.on_aircraft)
            self._wake.follow(pose, flight.aircraft, flight.trail, day)
        else:
            self._wake.hide()
        draw_sky(frame, camera, day.sky, view.distance)
        draw_night_sky(frame, camera, day)
        draw_course(frame, camera, flight, blend)  # out of the fog, since it is what to look for
        self._clouds.draw(frame, camera, day, view.distance)
        if flight.crashed:
            self._draw_wreck(frame, camera, flight, day, _seconds_wrecked(flight, blend))

    def _draw_wreck(
        self, frame: Framebuffer, camera: Camera, flight: "Flight", day: Daylight, seconds: float
    ) -> None:
        place, turn = flight.aircraft.pose
        is_on_water = place.y < self._land.sea_level + 0.5
        hulk = place - UP * (0.8 * min(seconds, 20) * is_on_water), turn.turned(-14, 20, 24)
        tint = WHITE if is_on_water else 0x504848
        draw_mesh(frame, bundled_model("aircraft"), camera, *hulk, tint=tint, light=day.on_aircraft)
        draw_particles(frame, camera, particle_sprites(), wreck(place, seconds, is_on_water))

    def _draw_land(
        self,
        frame: Framebuffer,
        view: TerrainView,
        day: Daylight,
        pose: Pose | None,
        seconds: float,
    ) -> None:
        camera = view.camera
        fill_gbuffer(frame, self._terrain.geometry(frame, view, self._scenery.props), camera)
        if pose and (shadow := shadow_of(pose, self._ground, self._land, camera.position)):
            fill_gbuffer(frame, shadow, camera)
        drift = _RIPPLE_SPEED * seconds % 6144
        water = WaterShader(day.water, day.sky.shades, day.colors["glitter"], drift)
        self._terrain.shade(frame, view, self._scenery.ground(camera.position, day), water)

    def _draw_wires(self, frame: Framebuffer, view: TerrainView, color: int, hides: bool) -> None:
        """`hides` fills the land in black first, so that hills hide the lines behind them."""
        land, camera = self._terrain.geometry(frame, view, is_dry=True), view.camera
        np.maximum(land.vertices[1], self._land.sea_level, out=land.vertices[1])
        if hides:
            land.colors.fill(BLACK)
            fill_gbuffer(frame, land, camera)
        land.colors.fill(color)
        outline(frame, land, camera, Pose(camera.position._replace(y=0.0)))


def _seconds(flight: "Flight", blend: float) -> float:
    return flight.before.seconds + (flight.now.seconds - flight.before.seconds) * blend


def _seconds_wrecked(flight: "Flight", blend: float) -> float:
    return max(_seconds(flight, blend) - flight.seconds_flown, 0.0)
