"""3D lines that are laid out for the kernels once, and drawn many times."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retro3d.geometry.camera import Camera, Pose
from retro3d.gfx.color import colors_for
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.gfx.mesh import pipeline
from retro3d.gfx.mesh.draw import lens_of, one_copy
from retro3d.gfx.mesh.lines import Edges
from retro3d.gfx.mesh.mesh import columns_of


class LineSet:
    """They add their light to the picture, except where something nearer has been drawn."""

    def __init__(self, segments: NDArray[np.float64], colors: ArrayLike) -> None:
        """`segments` is (n, 2, 3)."""
        pairs = np.arange(2 * len(segments), dtype=np.uint32).reshape(-1, 2).T.copy()
        self._vertices = columns_of(segments.reshape(-1, 3))
        self._edges = Edges(pairs, colors_for(colors, len(segments)), True, 1.0, True)

    def draw(self, frame: Framebuffer, camera: Camera, pose: Pose) -> None:
        lens = lens_of(frame, camera)
        pipeline.outline(frame, self._vertices, self._edges, lens, one_copy(*pose))
