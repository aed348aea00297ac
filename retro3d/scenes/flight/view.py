"""Draw a flight: land and water, the aircraft, sky and fog, and last the particles."""

import math

import numpy as np

from retro3d.errors import check_range
from retro3d.geometry.camera import Camera, Pose, horizontal_fov
from retro3d.geometry.quaternion import Quaternion
from retro3d.geometry.vector import RIGHT, UP, Vector
from retro3d.gfx.color import BLACK, WHITE
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.gfx.mesh.draw import draw_mesh
from retro3d.gfx.mesh.lines import draw_wireframe, outline
from retro3d.gfx.particles import draw_particles
from retro3d.gfx.sky import shade_sky
from retro3d.gfx.terrain.renderer import TerrainView, fill_gbuffer
from retro3d.scenes.flight.course_view import draw_course, draw_course_hud
from retro3d.scenes.flight.effects import Wake, shadow_of, wreck
from retro3d.scenes.flight.hud import draw_hud
from retro3d.scenes.flight.instruments import MIN_FRAME_SIZE, Instruments
from retro3d.scenes.flight.state import FlightState, LandStyle
from retro3d.scenes.land.daylight import BLACK_SKY, Daylight, daylight
from retro3d.scenes.land.fields import Land
from retro3d.scenes.land.ground import Ground
from retro3d.scenes.land.sky import particle_sprites
from retro3d.scenes.land.view import LandView
from retro3d.scenes.models import bundled_model

VERTICAL_FOV = 52.0
_CHASE_OFFSET, _CHASE_TILT = Vector(0.0, 8.0, 25.0), Quaternion.about(RIGHT, -7)
_WRECK_OFFSET = Vector(0.0, 45.0, 125.0)
_WRECK_ORBIT = 9.0  # degrees a second
_MAX_PANELS = 16


class FlightView:
    """A FlightView holds the renderers and caches that draw a flight."""

    def __init__(self, land: Land) -> None:
        self._land = land
        self._ground = Ground(land)
        self._land_view = LandView(land, Wake.SIZE)
        self._wake = Wake(self._land_view.clouds.spare)
        self._instruments: dict[tuple[float, ...], Instruments] = {}

    def draw_hud(self, frame: Framebuffer, flight: FlightState) -> None:
        if not flight.crashed and min(frame.width, frame.height) >= MIN_FRAME_SIZE:
            self._instruments_for(frame, flight).draw(frame, flight.aircraft)
        draw_hud(frame, flight)
        if flight.race:
            draw_course_hud(frame, self.camera(frame, flight, 1.0), flight)

    def _instruments_for(self, frame: Framebuffer, flight: FlightState) -> Instruments:
        is_dark = flight.in_cockpit and daylight(flight.time_of_day).darkness > 0.2
        key = frame.width, frame.height, frame.pixel_aspect, flight.in_cockpit, is_dark
        if key not in self._instruments:
            if len(self._instruments) >= _MAX_PANELS:
                self._instruments.clear()
            light = 0.45 if is_dark else 1.0
            self._instruments[key] = Instruments(frame, self._land, flight.in_cockpit, light)
        return self._instruments[key]

    def camera(self, frame: Framebuffer, flight: FlightState, blend: float) -> Camera:
        """Return the cockpit's camera, the chase camera, or the one that circles a wreck."""
        position, orientation = flight.pose_at(blend)
        if flight.crashed or not flight.in_cockpit:
            chase = flight.before.chase.lerp(flight.now.chase, blend)
            position, orientation = position + chase.rotate(_CHASE_OFFSET), chase * _CHASE_TILT
        if flight.crashed:  # the camera falls back, levels out and circles the wreck
            seconds = _seconds_wrecked(flight, blend)
            t = 1 - math.exp(-2.2 * seconds)
            orbit = Quaternion.about(UP, _WRECK_ORBIT * seconds - flight.heading)
            position = position.lerp(flight.position + orbit.rotate(_WRECK_OFFSET), t)
            position = self._above_ground(position, 40 * t)
            target = flight.position + UP * (22 * t)
            orientation = orientation.lerp(Quaternion.facing(target - position), t)
        fov = horizontal_fov(VERTICAL_FOV, frame.aspect)
        return Camera(fov, self._above_ground(position, 1.5), orientation, near=0.5)

    def _above_ground(self, position: Vector, clearance: float) -> Vector:
        x, y, z = position
        return Vector(float(x), max(y, self._ground.height(x, z) + clearance), float(z))

    def draw(self, frame: Framebuffer, flight: FlightState, blend: float) -> None:
        hour = check_range("time_of_day", flight.time_of_day, 0, 24)
        camera = self.camera(frame, flight, blend)
        day = self._land_view.daylight(frame, camera, hour)
        view = self._land_view.view_from(camera, day)
        shows_aircraft = not (flight.in_cockpit or flight.crashed)
        pose = flight.pose_at(blend) if shows_aircraft else None
        if flight.style is LandStyle.WIREFRAME:
            frame.clear_depth()
            self._draw_edges(frame, view, WHITE, hides=True)
            if pose:
                draw_wireframe(frame, bundled_model("aircraft"), camera, pose, WHITE)
            shade_sky(frame, camera, BLACK_SKY, view.distance / 4)  # fog thins out far lines
            draw_course(frame, camera, flight, blend)
            return
        shadow = shadow_of(pose, self._ground, self._land, camera.position) if pose else None
        self._land_view.draw_ground(frame, view, day, _seconds(flight, blend), shadow)
        if flight.style is LandStyle.BOTH:
            self._draw_edges(frame, view, 0x182028, hides=False)
        if pose:
            draw_mesh(frame, bundled_model("aircraft"), camera, *pose, light=day.on_meshes)
            self._wake.follow(pose, flight.aircraft, flight.trail, day)
        else:
            self._wake.hide()
        self._land_view.shade_sky(frame, view, day)
        draw_course(frame, camera, flight, blend)  # after the fog, so that rings stay visible
        self._land_view.clouds.draw(frame, camera, day, view.distance)
        if flight.crashed:
            self._draw_wreck(frame, camera, flight, day, _seconds_wrecked(flight, blend))

    def _draw_wreck(
        self, frame: Framebuffer, camera: Camera, flight: FlightState, day: Daylight, seconds: float
    ) -> None:
        position, orientation = flight.aircraft.pose
        is_on_water = position.y < self._land.sea_level + 0.5
        sunk = position - UP * (0.8 * min(seconds, 20) * is_on_water)
        pose = Pose(sunk, orientation.turned(-14, 20, 24))
        tint = WHITE if is_on_water else 0x504848
        draw_mesh(frame, bundled_model("aircraft"), camera, *pose, tint=tint, light=day.on_meshes)
        draw_particles(frame, camera, particle_sprites(), wreck(position, seconds, is_on_water))

    def _draw_edges(self, frame: Framebuffer, view: TerrainView, color: int, hides: bool) -> None:
        """Draw the land's edges. `hides` fills it in black first, for hidden-line removal."""
        land, camera = self._land_view.renderer.geometry(frame, view, is_dry=True), view.camera
        np.maximum(land.vertices[1], self._land.sea_level, out=land.vertices[1])
        if hides:
            land.colors.fill(BLACK)
            fill_gbuffer(frame, land, camera)
        land.colors.fill(color)
        outline(frame, land, camera, Pose(camera.position._replace(y=0.0)))


def _seconds(flight: FlightState, blend: float) -> float:
    return flight.before.seconds + (flight.now.seconds - flight.before.seconds) * blend


def _seconds_wrecked(flight: FlightState, blend: float) -> float:
    return max(_seconds(flight, blend) - flight.seconds_flown, 0.0)
