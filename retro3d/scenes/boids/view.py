"""Drawing the birds, and the followed one's trail."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from retro3d.gfx.color import gradient
from retro3d.gfx.draw2d.shapes import draw_lines, path_segments
from retro3d.gfx.draw2d.sprites import draw_sprites, sized_sprite
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.scenes.boids.arrows import draw_arrows
from retro3d.scenes.boids.flock import AIRBORNE, VX, VY, X, Y
from retro3d.scenes.boids.landscape import SideCamera, aim_camera, draw_landscape, draw_marks
from retro3d.scenes.boids.readout import GOLD, draw_readout

if TYPE_CHECKING:
    from retro3d.scenes.boids.scene import Boids


#: From the slowest start to the fastest.
PLUMAGE = {0.0: 0x7038D8, 0.35: 0x30E0C0, 0.7: 0xFFFFFF, 1.0: 0xF860B0}
_FLAPPING = 0xFF5828
_FLAP_SECONDS, _GLIDING_FRAME = 0.24, 1
_TRAIL_POINTS = 400
_STANDING_OUT = 20


class BoidsView:
    def __init__(self, count: int) -> None:
        self._plumage = gradient(np.linspace(0, 1, count), PLUMAGE)

    def draw(self, frame: Framebuffer, boids: "Boids", blend: float) -> None:
        before, now, followed = boids.before, boids.now, boids.followed
        places = now.places if blend == 1 else before.places + (now.places - before.places) * blend
        height = now.camera_height + (before.camera_height - now.camera_height) * (1 - blend)
        camera = aim_camera(frame, places[X, followed], height, boids.span)
        draw_landscape(frame, camera, boids.constants.air_height)
        self._draw_trail(frame, camera, boids.history.path(followed), places[:, followed])
        self._draw_birds(frame, camera, places, boids)
        draw_arrows(frame, *camera.pixels(*places[:, followed]), boids.flock, followed)

    def draw_hud(self, frame: Framebuffer, boids: "Boids") -> None:
        places, camera_height = boids.now
        draw_marks(frame, aim_camera(frame, places[X, boids.followed], camera_height, boids.span))
        draw_readout(frame, boids)

    def _draw_birds(
        self, frame: Framebuffer, camera: SideCamera, places: NDArray[np.float64], boids: "Boids"
    ) -> None:
        followed, since_flap = boids.followed, boids.seconds - boids.last_flap
        state, is_flapping = boids.flock.state, since_flap < _FLAP_SECONDS
        wings = int(4 * since_flap / _FLAP_SECONDS) if is_flapping else _GLIDING_FRAME
        # Hundreds of birds overlap into a ribbon, so a few stand out of it, larger and outlined.
        few = slice(None, None, -(-len(self._plumage) // _STANDING_OUT))
        groups = (
            ("bird", slice(None), frame.height // 48, self._plumage),
            ("leader", few, frame.height // 18, self._plumage[few]),
            ("leader", [followed], frame.height // 11, GOLD),
        )
        for name, which, height, tints in groups if len(self._plumage) > 1 else groups[-1:]:
            sprite = sized_sprite(name, height, frame.pixel_aspect)
            xs, ys = camera.pixels(places[X, which], places[Y, which])
            if is_flapping:
                tints = np.where(state[AIRBORNE, which], _FLAPPING, tints)
            angles = np.degrees(np.arctan2(state[VY, which], state[VX, which], dtype=np.float32))
            width, height = sprite.size
            corner = xs - width / 2, ys - height / 2
            draw_sprites(frame, sprite, *corner, tints=tints, angles=angles, frames=wings)

    @staticmethod
    def _draw_trail(
        frame: Framebuffer, camera: SideCamera, path: NDArray[np.float32], end: NDArray[np.float64]
    ) -> None:
        points = np.vstack([path[-_TRAIL_POINTS:-1], end])
        draw_lines(
            frame, path_segments(np.stack(camera.pixels(*points.T), axis=1)), GOLD, frame.ui_scale
        )
