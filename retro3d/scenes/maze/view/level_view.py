"""LevelView feeds a level to the raycaster, and draws the HUD over it."""

import math
from typing import NamedTuple

import numpy as np

from retro3d.formats.cub.textures import floor_tiles
from retro3d.geometry.camera import Camera
from retro3d.geometry.quaternion import Quaternion
from retro3d.geometry.vector import Vector
from retro3d.gfx.color import WHITE, mix
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.gfx.raycast.camera import Viewpoint
from retro3d.gfx.raycast.cells import RING
from retro3d.gfx.raycast.grid import Grid
from retro3d.gfx.raycast.lighting import NO_FLASHES
from retro3d.gfx.raycast.raycaster import Raycaster
from retro3d.scenes.base import check_blend
from retro3d.scenes.maze.campaign import Campaign
from retro3d.scenes.maze.level import Level, Stance, interpolate_stance
from retro3d.scenes.maze.view import hud
from retro3d.scenes.maze.view.automap import Automap
from retro3d.scenes.maze.view.materials import build_lighting, build_materials
from retro3d.scenes.maze.view.readout import draw_readout
from retro3d.scenes.maze.view.sprites import FightSprites, dynamic_lights

_DEFAULT_HALF_WIDTH = math.tan(math.radians(30))  # a field of view of 60 degrees, at 4:3
_TICKS_PER_SECOND = 8  # of animated textures


class FieldOfView(NamedTuple):
    """A FieldOfView is given in degrees, as the camera plane's length, or not at all."""

    degrees: float | None
    plane: float | None

    def half_width(self, frame: Framebuffer) -> float:
        """Return the tangent of half the horizontal field of view."""
        if self.plane is not None:
            return self.plane
        if self.degrees is not None:
            return math.tan(math.radians(self.degrees) / 2)
        return _DEFAULT_HALF_WIDTH * min(max(frame.aspect * 3 / 4, 1), 8)

    def stretch(self, frame: Framebuffer) -> float:
        """Return the vertical scale. With a plane, a wall is `height / distance` rows tall."""
        return 1.0 if self.plane is None else min(max(2 * self.plane / frame.aspect, 1e-2), 1e2)


class LevelView:
    """A LevelView owns the renderer and the textures that one level needs."""

    def __init__(self, level: Level, plain: bool) -> None:
        self.level, self._plain, cub = level, plain, level.cub
        self._sprites = FightSprites(cub, level.fight) if level.fight else None
        materials = build_materials(cub, plain, self._sprites.images if self._sprites else ())
        floors = np.pad(floor_tiles(cub), RING) if materials.has_tiled_floor else None
        self._lighting = build_lighting(cub) if materials.can_be_lit else None
        self._raycaster = Raycaster(level.board, materials, floors, self._lighting)
        self.grid = Grid._of(self._raycaster)
        self._automap = Automap(level)

    def _stance(self, blend: float) -> Stance:
        """Return the stance at a moment, with the camera's height in place of the head's rise."""
        stance = self.level.stance
        if blend != 1:
            stance = interpolate_stance(stance, self.level.previous_stance, 1 - check_blend(blend))
        x, y, angle, look, bob, seconds = stance
        return x, y, angle, look, 0.5 if self._plain else 0.5 + bob, seconds

    def camera(self, frame: Framebuffer, fov: FieldOfView, blend: float) -> Camera:
        if fov.stretch(frame) != 1:
            raise ValueError("plane stretches the view, so no Camera matches it; give fov instead")
        x, y, angle, look, height, _ = self._stance(blend)
        forward = Vector(math.cos(math.radians(angle)), 0, -math.sin(math.radians(angle)))
        degrees = 2 * math.degrees(math.atan(fov.half_width(frame)))
        camera = Camera(degrees, Vector(x, height, y), Quaternion.facing(forward))
        camera._shear = look
        return camera

    def draw(self, frame: Framebuffer, fov: FieldOfView, blend: float, shows_weapon: bool) -> None:
        level, lighting, sprites = self.level, self._lighting, self._sprites
        x, y, angle, look, height, seconds = self._stance(blend)
        x, y = x + RING, y + RING
        viewpoint = x, y, angle, fov.half_width(frame), look, height, fov.stretch(frame)
        if lighting:
            lighting.begin_frame(
                seconds, dynamic_lights(level.fight) if level.fight else NO_FLASHES
            )
        billboards = sprites.billboards(x, y, 1.0 if level.is_won else blend) if sprites else None
        self._raycaster.draw(frame, viewpoint, billboards, int(level.seconds * _TICKS_PER_SECOND))
        if level.fight and shows_weapon and not (self._plain or level.is_lost):
            light = mix(self._raycaster.light_at_camera, WHITE, 64)  # so that it is never all black
            hud.draw_weapon(frame, level.arsenal, level.gait, light if lighting else None)

    def draw_hud(self, frame: Framebuffer, fov: FieldOfView, campaign: Campaign) -> None:
        level = self.level
        if level.is_won:
            hud.draw_results(frame, campaign.results, campaign.is_won)
        elif level.is_lost:
            hud.draw_death(frame, level.seconds_dead)
        elif level.shows_map:
            self._automap.draw_full_map(frame, fov.half_width(frame))
        elif not self._plain:
            if level.fight:
                hud.draw_combat(frame, level.fight, level.player)
            self._automap.draw_minimap(frame, fov.half_width(frame))
            hud.draw_status(frame, level, campaign.score)

    def draw_readout(self, frame: Framebuffer, fov: FieldOfView) -> None:
        x, y, angle = self.level.player.pose
        viewpoint = Viewpoint(x + RING, y + RING, angle, fov.half_width(frame))
        draw_readout(frame, self.level, viewpoint.half_width, self._raycaster.hit_ahead(viewpoint))
