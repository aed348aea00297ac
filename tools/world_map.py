"""Rasterize Natural Earth's land, which is public domain, into assets/world.png.

Usage: npm pack world-atlas, unpack it, then: python tools/world_map.py package/land-50m.json
"""

import json
import sys
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

WIDTH, HEIGHT = 1950, 1080

topology = json.loads(Path(sys.argv[1]).read_bytes())
scale, shift = topology["transform"]["scale"], topology["transform"]["translate"]
arcs = [np.cumsum(arc, axis=0) * scale + shift for arc in topology["arcs"]]
land = Image.new("1", (WIDTH, HEIGHT))
for polygon in topology["objects"]["land"]["geometries"][0]["arcs"]:
    for number, ring in enumerate(polygon):
        east, north = np.concatenate([arcs[n] if n >= 0 else arcs[~n][::-1] for n in ring]).T
        east = np.unwrap(east, period=360)
        is_land = number == 0
        if abs(east[-1] - east[0]) > 180:  # Antarctica's coast goes right round the pole
            east, north, is_land = (
                np.append(east, east[[-1, 0]]),
                np.append(north, [-90, -90]),
                True,
            )
        for lap in (-360, 0, 360):
            points = np.stack(
                [(east + lap + 180) / 360 * WIDTH, (90 - north) / 180 * HEIGHT], axis=1
            )
            ImageDraw.Draw(land).polygon(points.ravel().tolist(), fill=is_land)
land.save(Path(__file__).parents[1] / "assets/world.png", optimize=True)
