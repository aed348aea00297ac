"""Draw the polygons of a TopoJSON file on a map of the world, whose axes are in degrees."""

import json
from pathlib import Path

import numpy as np
from PIL import ImageDraw


def read_polygons(path, name):
    """Yield each polygon of an object as its rings, each of longitudes and latitudes."""
    topology = json.loads(Path(path).read_bytes())
    scale, shift = topology["transform"]["scale"], topology["transform"]["translate"]
    arcs = [np.cumsum(arc, axis=0) * scale + shift for arc in topology["arcs"]]
    for shape in topology["objects"][name]["geometries"]:
        for polygon in shape["arcs"] if shape["type"] == "MultiPolygon" else [shape["arcs"]]:
            yield [
                np.concatenate([arcs[n] if n >= 0 else arcs[~n][::-1] for n in ring]).T
                for ring in polygon
            ]


def draw_polygon(image, rings, inside, holes, shore=None):
    """Fill a polygon and its holes with two colors, and outline them with a third if given."""
    draw = ImageDraw.Draw(image)
    for number, (east, north) in enumerate(rings):
        east, fill = np.unwrap(east, period=360), holes if number else inside
        outline = np.stack([east, north], axis=1)
        points = outline
        if abs(east[-1] - east[0]) > 180:  # Antarctica's coast goes right round the pole
            points, fill = np.vstack([outline, [[east[-1], -90], [east[0], -90]]]), inside
        for lap in (-360, 0, 360):
            scale = image.width / 360, -image.height / 180
            draw.polygon((np.add(points, (lap + 180, -90)) * scale).ravel().tolist(), fill=fill)
            if shore is not None:
                draw.line((np.add(outline, (lap + 180, -90)) * scale).ravel().tolist(), fill=shore)
