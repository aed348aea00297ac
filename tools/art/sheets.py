"""An enemy's sheet: a column for each of eight ways to face, a row for each pose, then its fall."""

import numpy as np

from tools.art import enemies
from tools.art.effects import MUZZLE_FLASH
from tools.art.enemies import FLINCH, STRIKE, WARN
from tools.art.solids import ball, block, bounds, flash, lathe, moved
from tools.art.studio import IRON, SHADOW, SILVER, portrait

_GLARE = {WARN: 0.1, STRIKE: 0.14, FLINCH: 0.25}


def _cog():
    tooth = block((0, 0, 0), (0.11, 0.024, 0.02), SILVER)
    hub = lathe((0, 0, -0.012), (0, 0, 0.012), (0.04, 0.04), SILVER)
    spokes = [part for roll in (0, 60, 120) for part in moved([tooth], roll=roll)]
    return [hub, *spokes, ball((0, 0, 0.012), 0.014, SHADOW)]


def _fallen(model, age):
    """It topples and sags, sheds cogs, and its lights go out. Age ends at 1."""
    height, fall = bounds(model)[1][1], min(1.25 * age, 1) ** 1.5
    model = moved(model, roll=78 * fall, scale=1 - 0.1 * fall)
    model = moved(model, scale=(1, 1 - 0.35 * age**3, 1))
    low, high = bounds(model)
    sunk = 0.3 * (high[1] - low[1]) * age**2  # or it would lie propped on one arm
    model = moved(model, (-(low[0] + high[0]) / 2, -low[1] - sunk, 0))
    model = [part._replace(vertices=np.maximum(part.vertices, (-1, 0, -1))) for part in model]
    for reach, leap in (-0.36, 0.9), (0.14, 1.3), (0.38, 0.6):
        place = reach * age, 0.06 + (1 - age) * (0.55 * height + leap * age), 0.25
        model += moved(_cog(), place, roll=900 * reach * age)
    if age < 0.4:
        return [*model, flash((0, 0.55 * height, 0.3), MUZZLE_FLASH, 0.45 - 1.5 * abs(age - 0.18))]
    return [part._replace(material=IRON) if part.material.glows else part for part in model]


def sheet(name):
    """Render the sheet of a row of ENEMY_TYPES, from the model of the same name."""
    posed = getattr(enemies, name)
    size, falls_facing = enemies.SIZES.get(name, 64), enemies.FALLS_FACING.get(name, 0)
    rows = [
        [portrait(posed(pose), 45 * way, size, _GLARE.get(pose, 0)) for way in range(8)]
        for pose in range(7)
    ]
    dying = [
        portrait(_fallen(posed(FLINCH), age), falls_facing * age, size, 0.3 - 0.38 * age**0.5)
        for age in np.linspace(0.05, 1, 8)
    ]
    return np.vstack([np.hstack(row) for row in (*rows, dying)])
