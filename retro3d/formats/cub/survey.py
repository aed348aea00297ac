"""Where the cells of each made-up character stand: on the edge, between posts, in lines."""

from collections.abc import Callable, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Mask = NDArray[np.bool_]
Step = int | NDArray[np.intp]
_WIDEST_DOOR = 3
_SHORTEST_LINE, _SHORTEST_MIXED_LINE = 3, 5
_MAX_CELLS = 200_000  # a sample of a larger crowd says the same


class MapSurvey(NamedTuple):
    """How many cells there are, and the share of them that stands in each way."""

    cells: int
    edge: float  # beside the outside, where the player could get to it
    posts: float  # between posts, with a way through
    gate: float  # the same, where that way leads into a room
    span: float  # the same as `posts`, if other made-up characters are walls
    line: float  # in a line of its like
    inlaid: float  # in a wall's face, or deep inside a wall
    crowd: float  # in a square of four of its like


def survey(
    codes: NDArray[np.uint32], chars: Sequence[str], is_wall: Mask, is_edge: Mask
) -> dict[str, MapSurvey]:
    """`codes` has a ring of blanks, and `is_wall` is set for blanks too."""
    numbers = np.zeros(int(codes.max()) + 1, np.uint8)
    numbers[[ord(char) for char in chars]] = range(1, len(chars) + 1)
    made_up = numbers[codes]
    places = np.flatnonzero(made_up)
    counts = np.bincount(made_up.flat[places], minlength=len(chars) + 1)
    if len(places) > _MAX_CELLS:
        is_rare = counts[made_up.flat[places]] < _MAX_CELLS // len(chars)
        places = places[is_rare | (np.arange(len(places)) % (len(places) // _MAX_CELLS | 1) == 0)]
    own = made_up.flat[places]
    traits = [is_edge.flat[places], *_Cells(codes, made_up, is_wall, places).traits()]
    sampled = np.maximum(np.bincount(own, minlength=len(counts)), 1)
    shares = [np.bincount(own, trait, len(counts)) / sampled for trait in traits]
    return {
        char: MapSurvey(int(counts[number]), *(float(share[number]) for share in shares))
        for number, char in enumerate(chars, 1)
    }


def narrow_share(is_wall: Mask) -> float:
    """The share of all the open cells that lie between two walls, with a way through."""
    is_open = ~is_wall[1:-1, 1:-1]
    north, south = is_wall[:-2, 1:-1], is_wall[2:, 1:-1]
    west, east = is_wall[1:-1, :-2], is_wall[1:-1, 2:]
    is_narrow = is_open & (north == south) & (west == east) & (north != west)
    return np.count_nonzero(is_narrow) / (np.count_nonzero(is_open) or 1)


class _Cells:
    """Some cells and their neighbors. A step is an offset in the flattened grid."""

    def __init__(
        self,
        codes: NDArray[np.uint32],
        made_up: NDArray[np.uint8],
        is_wall: Mask,
        places: NDArray[np.intp],
    ) -> None:
        self._codes, self._made_up, self._is_wall, self._places = codes, made_up, is_wall, places
        self._own = self._code(0)

    def _code(self, step: Step) -> NDArray[np.uint32]:
        return self._codes.take(self._places + step, mode="clip")

    def _wall(self, step: Step) -> Mask:
        return self._is_wall.take(self._places + step, mode="clip")

    def _strange(self, step: Step) -> Mask:
        return self._made_up.take(self._places + step, mode="clip") > 0

    def _same(self, step: Step) -> Mask:
        return self._code(step) == self._own

    def _alike(self, step: Step) -> Mask:
        """Digits are one family: the walls of the best-known tutorial."""
        digits = [(ord("2") <= code) & (code <= ord("9")) for code in (self._own, self._code(step))]
        return self._same(step) | (digits[0] & digits[1])

    def _run(self, step: int, goes_on: Callable[[int], Mask], most: int) -> NDArray[np.intp]:
        """How many more cells follow in one direction, up to `most`."""
        return np.logical_and.accumulate([goes_on(step * n) for n in range(1, most + 1)]).sum(
            axis=0
        )

    def _in_line(self, step: int, goes_on: Callable[[int], Mask], length: int) -> Mask:
        return 1 + self._run(step, goes_on, length) + self._run(-step, goes_on, length) >= length

    def _between_posts(self, along: int, through: int) -> tuple[Mask, Mask]:
        """Whether the posts are walls, and whether they are walls or made-up characters."""
        before, after = (self._run(step, self._same, _WIDEST_DOOR) for step in (-along, along))
        ends = -along * (before + 1), along * (after + 1)
        fits = before + after < _WIDEST_DOOR
        for step in through, -through:
            fits &= ~self._wall(step) & ~self._same(step)
        walls = [self._wall(end) for end in ends]
        spans = (walls[0] | self._strange(ends[0])) & (walls[1] | self._strange(ends[1]))
        return fits & walls[0] & walls[1], fits & spans

    def traits(self) -> list[Mask]:
        """In the order of `MapSurvey`, from `posts` on."""
        east, south = 1, self._codes.shape[1]
        posts, gate, span, line, inlaid, crowd = np.zeros((6, len(self._places)), bool)
        for along, through in (east, south), (south, east):
            has_posts, spans = self._between_posts(along, through)
            posts |= has_posts
            span |= spans
            line |= self._in_line(along, self._alike, _SHORTEST_LINE)
            line |= self._in_line(along, self._strange, _SHORTEST_MIXED_LINE)
            for front in through, -through:
                left, right = ~self._wall(front - along), ~self._wall(front + along)
                gate |= has_posts & (left | right)
                is_backed = self._wall(along) & self._wall(-along) & self._wall(-front)
                inlaid |= is_backed & (self._wall(front) | (left & right))
        for across, down in product((east, -east), (south, -south)):
            crowd |= self._same(across) & self._same(down) & self._same(across + down)
        return [posts, gate, span, line, inlaid, crowd]
