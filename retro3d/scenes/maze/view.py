"""Everything that draws the maze. It reads the game and changes nothing in it."""

import math
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from retro3d.formats.cub.textures import floor_tiles
from retro3d.gfx.color import WHITE, mix
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.gfx.raycast.eye import Viewpoint
from retro3d.gfx.raycast.lighting import NO_FLASHES
from retro3d.gfx.raycast.raycaster import Raycaster
from retro3d.scenes.base import check_blend
from retro3d.scenes.maze import hud
from retro3d.scenes.maze.automap import Automap
from retro3d.scenes.maze.board import RING
from retro3d.scenes.maze.fight.fight import Fight
from retro3d.scenes.maze.fight.hands import draw_weapon
from retro3d.scenes.maze.fight.hud import draw_death, draw_fight
from retro3d.scenes.maze.fight.sprites import FightSprites
from retro3d.scenes.maze.level import stance_between
from retro3d.scenes.maze.lighting import lighting_of
from retro3d.scenes.maze.materials import materials_of
from retro3d.scenes.maze.readout import draw_readout
from retro3d.ui.layers import Layers

if TYPE_CHECKING:
    from retro3d.scenes.maze.scene import Maze

_USUAL_HALF_WIDTH = math.tan(math.radians(30))  # 60 degrees, at 4:3
_ONTO_THE_BOARD = np.array([RING, RING, 0, 0])
_TICKS_PER_SECOND = 8  # of animated textures


class MazeView:
    """The view of one level. The maze is passed to each call, since keeping it would be a cycle."""

    def __init__(self, maze: "Maze") -> None:
        board, fight = maze.level.board, maze.level.fight
        self._sprites = FightSprites(maze.cub, fight) if fight else None
        pictures = self._sprites.pictures if self._sprites else ()
        materials = materials_of(maze.cub, maze.plain, pictures)
        floors = np.pad(floor_tiles(maze.cub), RING) if materials.has_tiled_floor else None
        self._lighting = lighting_of(maze.cub) if materials.can_be_lit else None
        self._raycaster = Raycaster(board, materials, floors, self._lighting)
        self._automap, self._layers = Automap(maze.level), Layers()

    def draw(
        self, maze: "Maze", frame: Framebuffer, blend: float, shows_weapon: bool = True
    ) -> None:
        level, lighting = maze.level, self._lighting
        stance = level.stance
        if blend != 1:
            stance = stance_between(stance, maze.earlier, 1 - check_blend(blend))
        x, y, angle, look, bob, seconds = stance
        height, tick = 0.5 if maze.plain else 0.5 + bob, int(level.seconds * _TICKS_PER_SECOND)
        stretch = 1.0 if maze.plane is None else _tutorial_stretch(maze.plane, frame)
        viewpoint = x + RING, y + RING, angle, _half_width(maze, frame), look, height, stretch
        if lighting:
            lighting.set_moment(seconds, _flashes(level.fight))
        if not (level.fight and self._sprites):
            self._raycaster.draw(frame, viewpoint, None, tick)
            return
        sprites = self._sprites.at(
            level.fight, Viewpoint(*viewpoint), 1.0 if level.is_won else blend
        )
        self._raycaster.draw(frame, viewpoint, sprites, tick)
        if shows_weapon and not (maze.plain or level.is_lost):
            light = mix(self._raycaster.light_at_eye, WHITE, 64)  # never a mere shadow
            draw_weapon(frame, level.fight.arsenal, level.gait, light if lighting else None)

    def draw_hud(self, maze: "Maze", frame: Framebuffer) -> None:
        if maze.level.is_won:
            hud.draw_results(frame, maze.results, maze.won)
        elif maze.lost:
            draw_death(frame, maze.level.seconds_dead)
        elif maze.shows_map:
            self._automap.draw_whole(frame, _half_width(maze, frame))
        elif not maze.plain:
            if maze.level.fight:
                draw_fight(frame, self._layers, maze.level.fight, maze.player)
            self._automap.draw_minimap(frame, _half_width(maze, frame))
            hud.draw_status(frame, self._layers, maze.level, maze.score)
        if maze.shows_readout:
            x, y, angle = maze.player.pose
            viewpoint = Viewpoint(x + RING, y + RING, angle, _half_width(maze, frame))
            draw_readout(frame, maze, viewpoint, self._raycaster.hit_ahead(viewpoint))


def _flashes(fight: Fight | None) -> NDArray[np.float64]:
    lights = fight.lights() if fight else NO_FLASHES
    return lights + _ONTO_THE_BOARD if len(lights) else NO_FLASHES


def _tutorial_stretch(plane: float, frame: Framebuffer) -> float:
    """The tutorials draw a wall `height / distance` rows tall, whatever the picture's shape."""
    return min(max(2 * plane / frame.aspect, 1e-2), 1e2)


def _half_width(maze: "Maze", frame: Framebuffer) -> float:
    """The tangent of half the horizontal field of view."""
    if maze.plane is not None:
        return maze.plane
    if maze.fov is not None:
        return math.tan(math.radians(maze.fov) / 2)
    return _USUAL_HALF_WIDTH * min(max(frame.aspect * 3 / 4, 1), 8)
