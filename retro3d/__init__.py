"""A retro software renderer: Numba kernels draw into a NumPy framebuffer, SDL2 shows it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from retro3d.app.api import render as render
    from retro3d.app.api import run as run
    from retro3d.comparison.api import compare as compare
    from retro3d.controls import Action as Action
    from retro3d.controls import Axis as Axis
    from retro3d.controls import Controls as Controls
    from retro3d.errors import DisplayError as DisplayError
    from retro3d.errors import FileError as FileError
    from retro3d.geometry.camera import Camera as Camera
    from retro3d.geometry.quaternion import Quaternion as Quaternion
    from retro3d.gfx.draw2d.shapes import draw_line as draw_line
    from retro3d.gfx.draw2d.shapes import draw_lines as draw_lines
    from retro3d.gfx.draw2d.shapes import fill_rect as fill_rect
    from retro3d.gfx.draw2d.sprites import Sprite as Sprite
    from retro3d.gfx.draw2d.sprites import draw_sprites as draw_sprites
    from retro3d.gfx.draw2d.text import draw_text as draw_text
    from retro3d.gfx.framebuffer import Framebuffer as Framebuffer
    from retro3d.gfx.mesh.billboards import draw_billboards as draw_billboards
    from retro3d.gfx.mesh.draw import draw_copies as draw_copies
    from retro3d.gfx.mesh.draw import draw_lines_3d as draw_lines_3d
    from retro3d.gfx.mesh.draw import draw_mesh as draw_mesh
    from retro3d.gfx.mesh.draw import draw_model as draw_model
    from retro3d.gfx.mesh.environment import Fog as Fog
    from retro3d.gfx.mesh.environment import Light as Light
    from retro3d.gfx.mesh.environment import PointLight as PointLight
    from retro3d.gfx.mesh.mesh import Mesh as Mesh
    from retro3d.gfx.mesh.model import Model as Model
    from retro3d.gfx.mesh.texture import Texture as Texture
    from retro3d.scenes.base import Scene as Scene
    from retro3d.scenes.boids.scene import Boids as Boids
    from retro3d.scenes.flight.scene import Flight as Flight
    from retro3d.scenes.maze.scene import Maze as Maze
    from retro3d.scenes.radar.scene import Radar as Radar
    from retro3d.scenes.space.scene import Space as Space
    from retro3d.scenes.viewer.scene import Viewer as Viewer
    from retro3d.sound.mixer import Mixer as Mixer
    from retro3d.sound.sound import Sound as Sound

# Names load on first use, so that `check` and `--help` never wait for Numba.
_HOMES = {
    "render": "app.api",
    "run": "app.api",
    "compare": "comparison.api",
    "Action": "controls",
    "Axis": "controls",
    "Controls": "controls",
    "DisplayError": "errors",
    "FileError": "errors",
    "Camera": "geometry.camera",
    "Quaternion": "geometry.quaternion",
    "Framebuffer": "gfx.framebuffer",
    "Texture": "gfx.mesh.texture",
    "Light": "gfx.mesh.environment",
    "PointLight": "gfx.mesh.environment",
    "Fog": "gfx.mesh.environment",
    "draw_copies": "gfx.mesh.draw",
    "draw_billboards": "gfx.mesh.billboards",
    "Mesh": "gfx.mesh.mesh",
    "Model": "gfx.mesh.model",
    "draw_model": "gfx.mesh.draw",
    "draw_lines_3d": "gfx.mesh.draw",
    "draw_mesh": "gfx.mesh.draw",
    "draw_line": "gfx.draw2d.shapes",
    "draw_lines": "gfx.draw2d.shapes",
    "fill_rect": "gfx.draw2d.shapes",
    "Sprite": "gfx.draw2d.sprites",
    "draw_sprites": "gfx.draw2d.sprites",
    "draw_text": "gfx.draw2d.text",
    "Scene": "scenes.base",
    "Boids": "scenes.boids.scene",
    "Flight": "scenes.flight.scene",
    "Maze": "scenes.maze.scene",
    "Radar": "scenes.radar.scene",
    "Space": "scenes.space.scene",
    "Viewer": "scenes.viewer.scene",
    "Mixer": "sound.mixer",
    "Sound": "sound.sound",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'retro3d' has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(f"retro3d.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
