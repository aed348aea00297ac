"""Draw a land under its sky. The flight calls these steps one by one, to draw between them."""

import math

from retro3d.geometry.camera import Camera
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.gfx.mesh.clusters import Geometry
from retro3d.gfx.terrain.renderer import TerrainRenderer, TerrainView, fill_gbuffer
from retro3d.gfx.terrain.water import WaterShader
from retro3d.scenes.land.daylight import Daylight, daylight
from retro3d.scenes.land.fields import Land
from retro3d.scenes.land.ground import Ground
from retro3d.scenes.land.scenery import Scenery, visibility
from retro3d.scenes.land.sky import Clouds, draw_night_sky

_RIPPLE_SPEED = 3.0  # meters a second
_CLOSEUP_CEILING, _CLOSEUP_FADE = 36.0, 24.0  # meters; a higher camera gets no close-up detail


class LandView:
    """A LandView holds the renderer and the caches that draw a land for one camera."""

    def __init__(self, land: Land, spare_particles: int = 0, jump: float = math.inf) -> None:
        """The first view waits for its land to load, and so does a move of over `jump` meters."""
        self._land, self._jump = land, jump
        self._ground = Ground(land)
        self._scenery = Scenery(land)
        self.renderer = TerrainRenderer(land.preview)
        self._last: tuple[float, float] | None = None  # the camera's x and z
        self.clouds = Clouds(land, spare_particles)

    def daylight(self, frame: Framebuffer, camera: Camera, hour: float) -> Daylight:
        """Begin a frame: move to the camera's landscape, and return the light in its haze."""
        self._scenery.follow(camera.position)
        self.clouds.thin_out(self._scenery.clouds)
        return daylight(hour, frame.is_one_hue, self._scenery.haze, self._land.origin)

    def view_from(self, camera: Camera, day: Daylight) -> TerrainView:
        x, _, z = camera.position
        if not self._last or math.dist((x, z), self._last) > self._jump:
            self._land.stream.load_view(x, z)
        self._land.stream.follow(x, z)
        self._last = x, z
        distance = visibility(camera.position.y - self._land.lowland) * self._scenery.visibility
        closeup = (_CLOSEUP_CEILING - self._ground.clearance(camera.position)) / _CLOSEUP_FADE
        return TerrainView(camera, distance, day.light, min(max(closeup, 0.0), 1.0))

    def draw(
        self,
        frame: Framebuffer,
        view: TerrainView,
        day: Daylight,
        seconds: float,
        shadow: Geometry | None = None,
    ) -> None:
        """Draw the land and the sky, but not the clouds. `shadow` has G-buffer words for colors."""
        camera = view.camera
        frame.clear()  # Pixels that were just cleared are in the cache, which speeds up drawing.
        props = self._scenery.props_for(view.closeup)
        fill_gbuffer(frame, self.renderer.geometry(frame, view, props), camera)
        if shadow:
            fill_gbuffer(frame, shadow, camera)
        drift = _RIPPLE_SPEED * seconds % 6144  # wrapped at a multiple of the ripples' period
        water = WaterShader(day.water, day.reflection, day.colors["glitter"], drift)
        self.renderer.shade(frame, view, self._scenery.ground(camera.position, day), water, day.sky)
        draw_night_sky(frame, camera, day)
