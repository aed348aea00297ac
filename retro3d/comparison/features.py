"""Finding the things and regions of a reference, and checking that a frame still shows them.

Colors are in L*a*b*, where a distance of about 2 can just be seen and 100 is black against white.
"""

from itertools import combinations, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.comparison.flip import Floats, lab_colors
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.gfx.post.resample import downsample, taps

ROWS = 360  # Pictures are compared at this height, and the sizes below are in its pixels.
_THING_SIZES = (2, 4, 8, 16)
_OUTLINE_SIZE = 4
_CELL_SIZE = 10
_CLEAR, _FAINT = 20.0, 5.0  # Colors differ clearly above the first, and merge below the second.
_GRADUAL = 4.0  # Within a region, neighboring cells differ by less than this.
_KEPT_CONTRAST = 0.25  # A thing or an outline is lost below this share of its contrast.
_MIN_REGION = 0.03  # of the picture
_MAX_SAMPLES = 400
_RING = np.array([step for step in product((-1, 0, 1), repeat=2) if any(step)])
_NEIGHBORHOOD = np.array([at for at in product(range(-4, 5), repeat=2) if max(map(abs, at)) > 1])
Indices = NDArray[np.intp]


class Merger(NamedTuple):
    """A Merger is two regions that differ in the reference, and look alike in a frame."""

    area: float  # the smaller region's share of the picture
    first: str  # each one's color and place
    second: str


class Colors:
    """Colors holds a frame at the common size, and gives the mean color of any square of it."""

    def __init__(self, frame: Framebuffer, aspect: float) -> None:
        self.height, self.width = ROWS, min(max(round(ROWS * aspect), ROWS // 4), 4 * ROWS)
        self.pixel_size = max(self.height / frame.height, self.width / frame.width)
        # Converting colors is slow, so a small frame is converted first and enlarged after.
        small = Framebuffer(min(frame.width, self.width), min(frame.height, self.height))
        downsample(frame, small)
        rows = taps(small.height, self.height, 0).before
        columns = taps(small.width, self.width, 0).before
        self.pixels = small.pixels.take(rows, 0).take(columns, 1)
        self.lab = lab_colors(small.pixels).take(rows, 0).take(columns, 1)
        # In a summed-area table, any square's sum takes four lookups.
        self._sums = np.pad(self.lab, ((1, 0), (1, 0), (0, 0))).cumsum(0, float).cumsum(1)

    def means(self, y: Indices, x: Indices, size: int) -> Floats:
        """Return the mean colors of squares, given their top left corners."""
        y, x, sums = y.clip(0, self.height - size), x.clip(0, self.width - size), self._sums
        total = sums[y + size, x + size] - sums[y, x + size] - sums[y + size, x] + sums[y, x]
        return np.asarray(total / size**2, np.float32)

    def grid(self, size: int, stride: int) -> tuple[Indices, Indices]:
        y, x = np.mgrid[: self.height - size + 1 : stride, : self.width - size + 1 : stride]
        return y, x

    def against_surround(
        self, y: Indices, x: Indices, size: int, offsets: Indices
    ) -> tuple[Floats, Floats]:
        """Return how far squares, and the squares at `offsets`, differ from the latter's median."""
        around = np.array([self.means(y + dy, x + dx, size) for dy, dx in offsets])
        background = np.median(around, axis=0)
        return distance(self.means(y, x, size), background), distance(around, background)

    def cells(self) -> Floats:
        """Return a coarse grid of mean colors, each with its roughness as a fourth number."""
        rows, columns = self.height // _CELL_SIZE, self.width // _CELL_SIZE
        cropped = self.lab[: rows * _CELL_SIZE, : columns * _CELL_SIZE]
        blocks = cropped.reshape(rows, _CELL_SIZE, columns, _CELL_SIZE, 3)
        return np.dstack([blocks.mean(axis=(1, 3)), blocks[..., 0].std(axis=(1, 3))])


def distance(first: Floats, second: Floats) -> Floats:
    difference = first - second
    return np.asarray(np.sqrt(np.einsum("...i,...i", difference, difference)))


class Features:
    """Features holds what there is to see in a reference."""

    def __init__(self, reference: Framebuffer) -> None:
        self._aspect = reference.aspect
        self._colors = colors = Colors(reference, reference.aspect)
        self._things = {size: _find_things(colors, size) for size in _THING_SIZES}
        self._outlines = _outline_contrasts(colors)
        self._cells = colors.cells()
        self._regions = _find_regions(self._cells[..., :3])

    def colors_of(self, frame: Framebuffer) -> Colors:
        return Colors(frame, self._aspect)

    def lost_things(self, shown: Colors) -> tuple[int, int]:
        """Count the things that no longer stand out from their surroundings, and all the things."""
        lost = count = 0
        for size, (y, x, contrast) in self._things.items():
            # A large pixel may move a thing by half its width, and fills more of the ring.
            shifts = np.rint(np.vstack([_RING, (0, 0)]) * shown.pixel_size / 2).astype(np.intp)
            reach = max(2 * size, round(1.5 * shown.pixel_size + size))
            seen, ring = shown.against_surround(
                y + shifts[:, :1], x + shifts[:, 1:], size, reach * _RING
            )
            noise = np.median(ring, axis=0)  # Dither can hide a thing.
            lost += int(((seen - noise).max(axis=0) < _KEPT_CONTRAST * contrast).sum())
            count += len(contrast)
        return lost, count

    def lost_outlines(self, shown: Colors) -> tuple[int, int]:
        """Count the places along clear edges at which the two sides now look alike, and all."""
        is_clear = self._outlines > _CLEAR
        contrasts = _outline_contrasts(shown)
        # An edge that has only moved by a square is not lost.
        for axis, across in enumerate(contrasts):
            across[:] = np.max([np.roll(across, shift, axis) for shift in (-1, 0, 1)], axis=0)
        is_lost = contrasts < _KEPT_CONTRAST * self._outlines
        return int((is_clear & is_lost).sum()), int(is_clear.sum())

    def merger(self, shown: Colors) -> Merger | None:
        """Return the largest two regions that now look alike over most of their area."""
        before, after = self._cells.reshape(-1, 4)[:, :3], shown.cells().reshape(-1, 4)
        found = []
        for first, second in combinations(self._regions, 2):
            a, b = _thinned(first)[:, None], _thinned(second)
            is_clear = distance(before[a], before[b]) > _CLEAR
            if (is_clear & (distance(after[a], after[b]) < _FAINT)).mean() > 0.5:
                area = min(len(first), len(second)) / len(before)
                found.append(Merger(area, self._name(first), self._name(second)))
        return max(found, default=None)

    def _name(self, region: Indices) -> str:
        """Describe a region, as in "#87CEEB at the top"."""
        rows, columns = np.divmod(region, self._cells.shape[1])
        pixels = self._colors.pixels[rows * _CELL_SIZE, columns * _CELL_SIZE]
        color = "".join(f"{int(np.median(pixels >> shift & 255)):02X}" for shift in (16, 8, 0))
        third = int(3 * rows.mean() / len(self._cells))
        return f"#{color} {('at the top', 'in the middle', 'at the bottom')[third]}"


def _thinned(indices: Indices) -> Indices:
    return indices[:: len(indices) // _MAX_SAMPLES + 1]


def _find_things(colors: Colors, size: int) -> tuple[Indices, Indices, Floats]:
    """Return the corner and the contrast of each square that stands alone on a plain background."""
    y, x = colors.grid(size, size // 2)
    means = colors.means(y, x, size)
    # Keep only the squares that differ from both sides, since the whole ring is slow to test.
    is_candidate = np.ones(y.shape, bool)
    for shift, axis in product((-4, 4), (0, 1)):
        is_candidate &= distance(means, np.roll(means, shift, axis)) > _CLEAR / 2
    y, x = y[is_candidate], x[is_candidate]
    contrast, ring = colors.against_surround(y, x, size, 2 * size * _RING)
    # A speck on a rough surface is part of its texture, so smaller things need plainer ground.
    max_clutter = contrast * size / (3 * _THING_SIZES[-1])
    things = np.flatnonzero((contrast > _CLEAR) & (ring.max(axis=0) < max_clutter))
    _, clutter = colors.against_surround(y[things], x[things], size, size * _NEIGHBORHOOD)
    things = things[clutter.max(axis=0) < max_clutter[things]]
    # Several squares overlap each thing, so keep the clearest of those that are close together.
    things = things[np.argsort(-contrast[things])]
    places = y[things] // (2 * size) * colors.width + x[things] // (2 * size)
    things = _thinned(things[np.unique(places, return_index=True)[1]])
    return y[things], x[things], contrast[things]


def _outline_contrasts(colors: Colors) -> Floats:
    """Return how much each square differs from the next but one, downward and to the right."""
    means = colors.means(*colors.grid(_OUTLINE_SIZE, _OUTLINE_SIZE), _OUTLINE_SIZE)
    corner = means[:-2, :-2]
    return np.array([distance(means[2:, :-2], corner), distance(means[:-2, 2:], corner)])


def _find_regions(cells: Floats) -> list[Indices]:
    """Return the cells of each large area within which the color changes only gradually."""
    labels = np.arange(cells[..., 0].size).reshape(cells.shape[:2])
    sides = [(np.s_[1:, :], np.s_[:-1, :]), (np.s_[:, 1:], np.s_[:, :-1])]
    links = [(a, b, distance(cells[a], cells[b]) < _GRADUAL) for a, b in sides]
    # Spread the lowest label between linked neighbors, until nothing changes.
    total = None
    while total != (total := labels.sum()):
        for a, b, is_linked in links:
            for to, source in (a, b), (b, a):
                labels[to] = np.where(is_linked, np.minimum(labels[to], labels[source]), labels[to])
    large = np.flatnonzero(np.bincount(labels.ravel()) >= _MIN_REGION * labels.size)
    return [np.flatnonzero(labels == label) for label in large]
