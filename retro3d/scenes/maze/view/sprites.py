"""Turn a fight into the raycaster's billboard sprites and dynamic lights."""

import math
from functools import cache
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from retro3d.bundled import ASSETS
from retro3d.formats.cub import cells
from retro3d.formats.cub.model import CubMap
from retro3d.formats.cub.textures import bundled_frames
from retro3d.formats.image import Picture, read_image, resized
from retro3d.gfx.color import BLACK, WHITE, mix
from retro3d.gfx.raycast.billboards import SPRITE
from retro3d.gfx.raycast.cells import MAX_TILES, RING
from retro3d.kernels.binding import Unchecked
from retro3d.kernels.jit import helper, kernel
from retro3d.kernels.records import Record, Records
from retro3d.kernels.signatures import Array2D, Array3D
from retro3d.scenes.maze.combat import arena
from retro3d.scenes.maze.combat.arena import length
from retro3d.scenes.maze.combat.fight import Actors, Fight, Particles
from retro3d.scenes.maze.view.materials import apply_color_key

#: A sheet has a row for each pose and a column for each angle. Its last row animates the death.
SHEET_SIDE = 8
WALK_ROWS = 4
WARN_ROW, STRIKE_ROW, FLINCH_ROW, DYING_ROW = range(WALK_ROWS, SHEET_SIDE)
_PARTICLE_FILES = ("bolt.png", "rocket.png", "puff.png", "explosion.png")  # for each kind
_MAX_POSE_SIZE = 128  # pixels, for poses that are made from a map's own image
Sheet = list[list[Picture]]

_STRIDE = 0.26  # cells walked for each frame of the walk cycle
_PROJECTILE_FPS = 24.0
#: The size of each kind of particle, and the height of its center.
_PARTICLE_SIZES, _PARTICLE_HEIGHTS = (0.34, 0.3, 0.26, 1.3), (0.42, 0.4, 0.48, 0.5)
#: The light of each kind of particle: its color, its radius, and the seconds in which it fades.
_PARTICLE_LIGHTS = (
    (0xC060FF, 2.5, math.inf),
    (0xFFA050, 3.0, math.inf),
    (BLACK, 0.0, math.inf),
    (0xC07030, 6.0, arena.PARTICLE_SECONDS[arena.EXPLOSION]),
    (0x906830, 4.5, 2 * arena.PARTICLE_SECONDS[arena.FLASH]),
)
_SPARK_FULL_SIZE_DISTANCE = 2.0  # a nearer spark shrinks, or it would hide the enemy that was hit
_OUTDOOR_BOSS_SIZE = 1.45
_LOOT_OFFSET = 0.1  # toward the camera, so that the body does not hide it


class FightSprites:
    """FightSprites holds each image that a fight can show, and lists a frame's billboards."""

    def __init__(self, cub: CubMap, fight: Fight) -> None:
        self._fight = fight
        self._sprites = np.zeros(2 * len(fight.actors) + arena.MAX_PARTICLES, SPRITE)
        self.images: list[Picture] = []
        self._indices: dict[int, int] = {}
        # These tables hold indices into `images`: by tile, row and column, and by kind and frame.
        self.enemies = np.zeros((MAX_TILES, SHEET_SIDE, SHEET_SIDE), np.int32)
        particles = self._add([_resampled(bundled_frames(name)) for name in _PARTICLE_FILES])
        loot = int(self._add([[bundled_frames(cells.AMMO.texture)[0]]])[0, 0])
        for index, tile in enumerate(cub.tiles):
            if name := tile.kind.enemy_type:
                sheet = _improvised_sheet(tile.frames) if tile.frames else _bundled_sheet(name)
                self.enemies[index] = self._add(sheet)
        self._tables = self.enemies, particles, loot, _OUTDOOR_BOSS_SIZE if cub.has_sky else 1.0

    def billboards(self, x: float, y: float, blend: float) -> Records:
        """Return the sprites as a camera at (x, y) on the board sees them."""
        bodies = self._fight.actors, self._fight.particles
        count = _list_sprites.call(*bodies, self._tables, (x, y), float(blend), self._sprites)
        return self._sprites[:count]

    def _add(self, sheet: Sheet) -> NDArray[np.int32]:
        for image in (image for row in sheet for image in row):
            if id(image) not in self._indices:
                self._indices[id(image)] = len(self.images)
                self.images.append(image)
        return np.array([[self._indices[id(each)] for each in row] for row in sheet], np.int32)


def _resampled(frames: tuple[Picture, ...], count: int = SHEET_SIDE) -> list[Picture]:
    return [frames[frame * len(frames) // count] for frame in range(count)]


@cache
def _bundled_sheet(name: str) -> Sheet:
    image = read_image(ASSETS / "maze" / f"{name}.png")
    return [list(np.hsplit(row, SHEET_SIDE)) for row in np.vsplit(image, SHEET_SIDE)]


def _improvised_sheet(frames: tuple[Picture, ...]) -> Sheet:
    """Make a sheet from a map's own image. Tints and squashing show what the enemy is doing."""
    height, width = frames[0].shape
    scale = min(_MAX_POSE_SIZE / max(height, width), 1)
    size = max(round(height * scale), 1), max(round(width * scale), 1)
    base = resized(apply_color_key(frames[0]), *size)
    poses = [
        *_resampled(frames, WALK_ROWS),
        _tinted(_squashed(base, 0.9), 0xFFD020, 140),
        _tinted(base, WHITE, 190),
        _tinted(_squashed(base, 0.94), 0xFF2010, 150),
    ]
    dying = [
        _tinted(_squashed(base, 0.9 - 0.11 * frame), mix(0xFF2010, 0x301010, 36 * frame), 150)
        for frame in range(SHEET_SIDE)
    ]
    return [*([pose] * SHEET_SIDE for pose in poses), dying]


def _tinted(image: Picture, color: int, weight: int) -> Picture:
    mixed = mix(image.astype(np.int64), color, weight)  # type: ignore[arg-type]
    return image & np.uint32(0xFF000000) | np.asarray(mixed, np.uint32)


def _squashed(image: Picture, fraction: float) -> Picture:
    """Shrink an image toward its bottom edge."""
    height, width = image.shape
    rows = max(round(height * fraction), 1)
    return np.pad(resized(image, rows, width), ((height - rows, 0), (0, 0)))


@helper
def _angle_column(actor: Record, dx: float, dy: float) -> int:
    """Return the column of an actor that lies (dx, dy) from the camera: 0 front, 2 right."""
    right = actor.facing_y * dx - actor.facing_x * dy
    toward = -actor.facing_x * dx - actor.facing_y * dy
    return int(math.atan2(right, toward) * (SHEET_SIDE / math.tau) + SHEET_SIDE + 0.5) % SHEET_SIDE


@helper
def _frame_at(fraction: float) -> int:
    return int(min(max(fraction * SHEET_SIDE, 0.0), SHEET_SIDE - 1.0))


@helper
def _pose(actor: Record, dx: float, dy: float) -> tuple[int, int]:
    """Return the row and column of the sheet that show what an actor is doing."""
    if actor.state >= arena.DYING:
        return DYING_ROW, _frame_at(1.0 - actor.timer / arena.DYING_SECONDS)
    row = int(actor.walked / _STRIDE) % WALK_ROWS
    if actor.state == arena.FLINCHING or actor.flash_timer > 0.0:
        row = FLINCH_ROW
    elif actor.state == arena.WARNING:
        row = WARN_ROW
    elif actor.state == arena.STRIKING:
        row = STRIKE_ROW
    return row, _angle_column(actor, dx, dy)


@helper
def _board_position(body: Record, blend: float) -> tuple[float, float]:
    """Interpolate a position between the last two updates."""
    x = body.x + (body.previous_x - body.x) * (1.0 - blend)
    y = body.y + (body.previous_y - body.y) * (1.0 - blend)
    return x + RING, y + RING


@helper
def _put(sprite: Record, x: float, y: float, scale: float, picture: int, glow: float) -> None:
    sprite.x, sprite.y, sprite.lift = x, y, 0.0
    sprite.scale, sprite.image, sprite.glow = scale, picture, glow


@Unchecked
@kernel
def _list_sprites(
    actors: Actors,
    particles: Particles,
    tables: tuple[Array3D[np.int32], Array2D[np.int32], int, float],
    camera: tuple[float, float],
    blend: float,
    sprites: Annotated[Records, SPRITE],
) -> int:
    """Fill `sprites` with the enemies, their loot and the particles, and return the count."""
    enemy_frames, particle_frames, loot_frame, boss_size = tables
    count = 0
    for index in range(len(actors)):
        actor = actors[index]
        if actor.is_barrel:  # the raycaster draws it as a prop
            continue
        x, y = _board_position(actor, blend)
        dx, dy = x - camera[0], y - camera[1]
        row, column = _pose(actor, dx, dy)
        size = boss_size if actor.is_boss else 1.0
        # A living threat glows, so that it can be seen in the dark.
        glow = 0.0 if actor.state >= arena.DYING else 1.0 if row >= WARN_ROW else 0.25
        _put(sprites[count], x, y, size, enemy_frames[actor.tile, row, column], glow)
        count += 1
        if actor.state >= arena.DYING and actor.loot:
            nearer = _LOOT_OFFSET / length(dx, dy)
            _put(sprites[count], x - dx * nearer, y - dy * nearer, 0.7, loot_frame, 0.0)
            count += 1
    for index in range(len(particles)):
        particle = particles[index]
        if particle.kind != arena.FLASH:
            x, y = _board_position(particle, blend)
            frame = _frame_at(particle.age / arena.PARTICLE_SECONDS[particle.kind])
            if particle.kind <= arena.ROCKET:
                frame = int(particle.age * _PROJECTILE_FPS) % SHEET_SIDE
            size = _PARTICLE_SIZES[particle.kind]
            if particle.kind == arena.SPARK:
                size *= min(length(x - camera[0], y - camera[1]) / _SPARK_FULL_SIZE_DISTANCE, 1.0)
            _put(sprites[count], x, y, size, particle_frames[particle.kind, frame], 1.0)
            sprites[count].lift = _PARTICLE_HEIGHTS[particle.kind] - size / 2
            count += 1
    return count


@Unchecked
@kernel
def _list_lights(particles: Particles, lights: Array2D[np.float64]) -> int:
    count = 0
    for index in range(len(particles)):
        particle, light = particles[index], lights[count]
        color, radius, seconds = _PARTICLE_LIGHTS[particle.kind]
        faded = mix(color, BLACK, int(256 * particle.age / seconds))
        light[0], light[1], light[2], light[3] = particle.x + RING, particle.y + RING, faded, radius
        count += radius > 0.0
    return count


def dynamic_lights(fight: Fight) -> NDArray[np.float64]:
    """Return a row for each light that moves or flashes: board x and y, 0xRRGGBB and radius."""
    lights = np.empty((len(fight.particles), 4))
    return lights[: _list_lights.call(fight.particles, lights)]
