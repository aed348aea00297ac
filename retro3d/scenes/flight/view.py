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
from retro3d.scenes.flight.appearance import APPEARANCES, appearance_of, draw_aircraft
from retro3d.scenes.flight.course_view import draw_course, draw_course_hud
from retro3d.scenes.flight.effects import Wake, wreck
from retro3d.scenes.flight.hud import Fix, draw_hud, free_room, notice_for
from retro3d.scenes.flight.instruments import MIN_FRAME_SIZE, Instruments
from retro3d.scenes.flight.labels import load_index
from retro3d.scenes.flight.place_names import PlaceNames
from retro3d.scenes.flight.relief_map import ReliefMap
from retro3d.scenes.flight.shadow import cast_shadow
from retro3d.scenes.flight.state import FlightState, LandStyle
from retro3d.scenes.land.daylight import BLACK_SKY, Daylight, daylight
from retro3d.scenes.land.fields import Land
from retro3d.scenes.land.ground import Ground
from retro3d.scenes.land.sky import particle_sprites
from retro3d.scenes.land.view import LandView
from retro3d.scenes.models import bundled_model

VERTICAL_FOV = 52.0
_CHASE_TILT = Quaternion.about(RIGHT, -7)
_WRECK_OFFSET = Vector(0.0, 45.0, 125.0)
_WRECK_ORBIT = 9.0  # degrees a second
_MAX_PANELS = 16


class FlightView:
    """A FlightView holds the renderers and caches that draw a flight."""

    def __init__(self, land: Land) -> None:
        self._land = land
        self._ground = Ground(land)
        self._land_view = LandView(land, Wake.SIZE)
        self._wake = Wake(self._land_view.clouds.spare, APPEARANCES["jet"])
        self._instruments: dict[tuple[object, ...], Instruments] = {}
        self._fix, self._names, self._map = Fix(land.origin), PlaceNames(land), ReliefMap(land)
        self._drawn_at = -math.inf  # seconds
        if land.origin:
            load_index()  # Later, this would be a hitch.

    def draw_hud(self, frame: Framebuffer, flight: FlightState) -> None:
        self._fix.follow(flight.position)
        clearance = flight.ground.clearance(flight.position)
        notice = notice_for(flight, clearance)
        if flight.shows_map:
            room = free_room(frame, notice, frame.height - 26 * frame.ui_scale)
            self._map.draw_marks(frame, flight, room, self._fix.north)
        elif not flight.crashed and min(frame.width, frame.height) >= MIN_FRAME_SIZE:
            instruments = self._instruments_for(frame, flight)
            if self._names_places(flight):
                room = free_room(frame, notice, instruments.top)
                self._names.draw(frame, room, instruments.boxes)
            instruments.draw(frame, flight.aircraft)
        draw_hud(frame, flight, self._fix, clearance, notice)
        if flight.race:
            draw_course_hud(frame, self.camera(frame, flight, 1.0), flight)

    def _names_places(self, flight: FlightState) -> bool:
        """Names would hide the rings of a race."""
        return flight.shows_names and self._land.origin is not None and not flight.race

    def _instruments_for(self, frame: Framebuffer, flight: FlightState) -> Instruments:
        hour, origin = flight.time_of_day, self._land.origin
        is_dark = flight.shows_cockpit and daylight(hour, origin=origin).darkness > 0.2
        style = appearance_of(flight), flight.shows_cockpit, 0.45 if is_dark else 1.0
        key = frame.width, frame.height, frame.pixel_aspect, flight.aircraft.name, *style[1:]
        if key not in self._instruments:
            if len(self._instruments) >= _MAX_PANELS:
                self._instruments.clear()
            self._instruments[key] = Instruments(frame, self._land, *style)
        return self._instruments[key]

    def camera(self, frame: Framebuffer, flight: FlightState, blend: float) -> Camera:
        """Return the cockpit's camera, the chase camera, or the one that circles a wreck."""
        position, orientation = flight.pose_at(blend)
        appearance, before, now = appearance_of(flight), flight.before, flight.now
        look = None if flight.look.is_ahead else before.look.lerp(now.look, blend)
        if flight.crashed or not flight.in_cockpit:
            chase = before.chase.lerp(now.chase, blend)
            chase = chase * look if look else chase
            position, orientation = position + chase.rotate(appearance.chase), chase * _CHASE_TILT
        elif look:
            position += orientation.rotate(appearance.eye)
            orientation *= look
        if flight.crashed:  # the camera falls back, levels out and circles the wreck
            seconds = _seconds_wrecked(flight, blend)
            t = 1 - math.exp(-2.2 * seconds)
            orbit = Quaternion.about(UP, _WRECK_ORBIT * seconds - flight.aircraft.heading)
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
        # A lone frame, such as that of `--save`, has no later frames to finish its map in.
        is_live, self._drawn_at = abs(flight.seconds - self._drawn_at) < 0.5, flight.seconds
        if flight.shows_map:
            self._map.draw(frame, flight, is_live)
        else:
            self._draw_world(frame, flight, blend)

    def _draw_world(self, frame: Framebuffer, flight: FlightState, blend: float) -> None:
        hour = check_range("time_of_day", flight.time_of_day, 0, 24)
        camera = self.camera(frame, flight, blend)
        day = self._land_view.daylight(frame, camera, hour)
        view = self._land_view.view_from(camera, day)
        appearance = appearance_of(flight)
        shows_aircraft = not (flight.shows_cockpit or flight.crashed)
        pose = flight.pose_at(blend) if shows_aircraft else None
        if flight.style is LandStyle.WIREFRAME:
            frame.clear_depth()
            self._draw_edges(frame, view, WHITE, hides=True)
            self._look_for_places(frame, view, flight)
            if pose:
                draw_wireframe(frame, bundled_model(appearance.model), camera, pose, WHITE)
            shade_sky(frame, camera, BLACK_SKY, view.distance / 4)  # fog thins out far lines
            draw_course(frame, camera, flight, blend)
            return
        shadow = cast_shadow(appearance.model, pose, self._ground) if pose else None
        decal = shadow.geometry(camera.position, self._land.sea_level) if shadow else None
        self._land_view.draw(frame, view, day, _seconds(flight, blend), decal)
        self._look_for_places(frame, view, flight)
        if flight.style is LandStyle.BOTH:
            self._draw_edges(frame, view, 0x182028, hides=False)
            shade_sky(frame, camera, day.sky, view.distance)  # Fog thins out far lines.
        if pose:
            draw_aircraft(frame, camera, flight, pose, day.on_meshes)
            if self._wake.appearance is not appearance:
                self._wake = Wake(self._land_view.clouds.spare, appearance)
            self._wake.follow(pose, flight.aircraft, flight.trail, day)
        else:
            self._wake.hide()
        draw_course(frame, camera, flight, blend, shadow)
        self._land_view.clouds.draw(frame, camera, day, view.distance)
        if flight.crashed:
            self._draw_wreck(frame, camera, flight, day, _seconds_wrecked(flight, blend))

    def _look_for_places(self, frame: Framebuffer, view: TerrainView, flight: FlightState) -> None:
        if self._names_places(flight):
            self._names.look(frame, view.camera, view.distance, flight.seconds)

    def _draw_wreck(
        self, frame: Framebuffer, camera: Camera, flight: FlightState, day: Daylight, seconds: float
    ) -> None:
        position, orientation = flight.aircraft.pose
        is_on_water = self._ground.is_wet(position.x, position.z)
        sunk = position - UP * (0.8 * min(seconds, 20) * is_on_water)
        pose = Pose(sunk, orientation.turned(-14, 20, 24))
        tint = WHITE if is_on_water else 0x504848
        model = bundled_model(appearance_of(flight).model)
        draw_mesh(frame, model, camera, *pose, tint=tint, light=day.on_meshes)
        draw_particles(frame, camera, particle_sprites(), wreck(position, seconds, is_on_water))

    def _draw_edges(self, frame: Framebuffer, view: TerrainView, color: int, hides: bool) -> None:
        """Draw the land's edges. `hides` fills it in black first, for hidden-line removal."""
        land, camera = self._land_view.renderer.geometry(frame, view, is_dry=True), view.camera
        # Flatten the sea, but never above dry land that lies lower under the camera.
        floor = min(self._land.sea_level, self._ground.height(camera.position.x, camera.position.z))
        np.maximum(land.vertices[1], floor, out=land.vertices[1])
        if hides:
            land.colors.fill(BLACK)
            fill_gbuffer(frame, land, camera)
        land.colors.fill(color)
        outline(frame, land, camera, Pose(camera.position._replace(y=0.0)))


def _seconds(flight: FlightState, blend: float) -> float:
    return flight.before.seconds + (flight.now.seconds - flight.before.seconds) * blend


def _seconds_wrecked(flight: FlightState, blend: float) -> float:
    return max(_seconds(flight, blend) - flight.seconds_flown, 0.0)
