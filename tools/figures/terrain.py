"""Draw the figures for docs/how-it-works/terrain.md: python -m tools.figures.terrain"""

from pathlib import Path

import numpy as np
from PIL import Image

from retro3d import Camera, Flight, Framebuffer, Quaternion
from retro3d.geometry.camera import Pose
from retro3d.geometry.vector import RIGHT, Vector
from retro3d.gfx.color import dimmed
from retro3d.gfx.mesh.lines import outline
from retro3d.gfx.terrain.renderer import TerrainRenderer, TerrainView, fill_gbuffer
from retro3d.scenes.land.daylight import daylight
from retro3d.scenes.land.fields import CELL, NoiseLand
from retro3d.scenes.land.scenery import Scenery
from retro3d.ui.plot import PAPER

SIZE = 480, 270
RING_COLORS = np.array([0xFFD860, 0x70E090, 0x70B8FF, 0xE090F0, 0xFF9078])
AT = 3840.0, -1900.0, 330.0, 0.0
POSITION = Vector(AT[0], AT[2], AT[1])
LAND = NoiseLand(1)


def terrain_view(frame: Framebuffer) -> TerrainView:
    return TerrainView(
        cockpit_view().view.camera(frame, cockpit_view(), 1.0), 2e4, daylight(16).light
    )


def cockpit_view() -> Flight:
    flight = Flight(seed=1, at=AT)
    flight.aircraft.pose = Pose(POSITION, Quaternion.about(RIGHT, -10))
    flight.before, flight.in_cockpit = flight.now, True
    return flight


def rings() -> Framebuffer:
    """Color the clipmap's levels, at low detail so that the cells can be told apart."""
    frame = Framebuffer(*SIZE)
    frame.clear(PAPER)
    view = terrain_view(frame)
    camera: Camera = view.camera
    land = TerrainRenderer(LAND).geometry(Framebuffer(96, 54), view, is_dry=True)
    widths = np.ptp(land.vertices[0, land.faces], axis=0).clip(CELL)
    colors = RING_COLORS[np.log2(widths / CELL).round().astype(int) % len(RING_COLORS)]
    land.colors[:] = dimmed(colors, np.full(len(colors), 0.3))
    fill_gbuffer(frame, land, camera)
    land.colors[:] = colors
    outline(frame, land, camera, Pose(camera.position._replace(y=0.0)))
    return frame


def gbuffer() -> Framebuffer:
    frame = Framebuffer(*SIZE)
    frame.clear(PAPER)
    view = terrain_view(frame)
    fill_gbuffer(
        frame, TerrainRenderer(LAND).geometry(frame, view, Scenery(LAND).props_for(0)), view.camera
    )
    drawn = frame.pixels[frame.depth > 0]
    frame.pixels[frame.depth > 0] = (drawn & 0x1F1F00) << 3 | drawn & 255  # brighter, to be seen
    return frame


def finished() -> Framebuffer:
    cockpit_view().draw(frame := Framebuffer(*SIZE))
    return frame


if __name__ == "__main__":
    figure = np.hstack([draw().to_rgb() for draw in (rings, gbuffer, finished)])
    path = Path(__file__).parents[2] / "docs" / "images" / "terrain.png"
    Image.fromarray(figure).save(path, optimize=True)
