"""The light that shots and explosions give."""

import math
from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.gfx.color import BLACK, mix
from retro3d.kernels.jit import kernel
from retro3d.kernels.records import Records
from retro3d.kernels.signatures import Array2D
from retro3d.scenes.maze.fight.arena import EXPLOSION, FLASH, MOTE, MOTE_SECONDS


class _Glow(NamedTuple):
    color: int
    radius: float
    seconds: float = math.inf  # in which it fades away


_GLOWS = (  # by kind of mote
    _Glow(0xC060FF, 2.5),
    _Glow(0xFFA050, 3.0),
    _Glow(BLACK, 0.0),
    _Glow(0xC07030, 6.0, MOTE_SECONDS[EXPLOSION]),
    _Glow(0x906830, 4.5, 2 * MOTE_SECONDS[FLASH]),
)


@kernel
def _list_lights(motes: Annotated[Records, MOTE], lights: Array2D[np.float64]) -> int:
    count = 0
    for number in range(len(motes)):
        mote, light = motes[number], lights[count]
        glow = _GLOWS[mote.kind]
        color = mix(glow.color, BLACK, int(256 * mote.age / glow.seconds))
        light[0], light[1], light[2], light[3] = mote.x, mote.y, color, glow.radius
        count += glow.radius > 0.0
    return count


def lights_of(motes: Records) -> NDArray[np.float64]:
    lights = np.empty((len(motes), 4))
    return lights[: _list_lights(motes, lights)]
