"""Rasterize Natural Earth's land, which is public domain, into assets/world.png.

Usage: npm pack world-atlas, unpack it, then: python -m tools.world_map package/land-50m.json
"""

import sys
from pathlib import Path

from PIL import Image

from tools.topojson import draw_polygon, read_polygons

land = Image.new("1", (1950, 1080))
for rings in read_polygons(sys.argv[1], "land"):
    draw_polygon(land, rings, True, False)
land.save(Path(__file__).parents[1] / "assets/world.png", optimize=True)
