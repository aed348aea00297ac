"""The radar's counts and chronometer."""

from typing import TYPE_CHECKING

from retro3d.gfx.color import WHITE
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.scenes.radar.view import GREEN, RED
from retro3d.ui.layout import (
    LEFT,
    MARGIN,
    RIGHT,
    TOP,
    anchor,
    draw_labels,
)

if TYPE_CHECKING:
    from retro3d.scenes.radar.scene import Radar


def draw_hud(frame: Framebuffer, radar: "Radar") -> None:
    flying, crashed, waiting = radar.flying, radar.crashed, radar.waiting
    counts = [
        (f"Flying {flying}", WHITE),
        (f"Crashed {crashed}", RED | 0x008080),
        (f"Landed {radar.total - flying - crashed - waiting}", GREEN),
        (f"Waiting {waiting}", 0xC0D0E8),
    ]
    draw_labels(frame, counts)
    anchor(frame, LEFT, TOP).text(MARGIN, MARGIN, radar.warp.label)
    if "chronometer" in radar.layers:
        minutes, tenths = divmod(int(radar.time * 10 + 1e-6), 600)
        anchor(frame, RIGHT, TOP).text(-MARGIN, MARGIN, f"{minutes}:{tenths / 10:04.1f}", size=2)
