"""The map's rows as a grid of characters, with each cell's place in the file."""

from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.errors import printable
from retro3d.formats.cub.model import MAX_OF_ONE_FAULT, Report
from retro3d.formats.source import Fault

TAB_STOP = 4
BLANK = ord(" ")


def is_spaced(row: str) -> bool:
    """Whether a blank follows each cell."""
    return len(row) > 4 and not row[1::2].strip()


class Layout:
    """`chars` holds code points, with a ring of blanks around the rows to stand for the outside."""

    def __init__(self, report: Report, row_lines: list[int], rows: list[str]) -> None:
        self.report, self.row_lines, self.rows = report, row_lines, rows
        width = max(map(len, rows))
        text = "".join(row.ljust(width) for row in rows).encode("utf-32-le", "surrogatepass")
        inner = np.frombuffer(text, "<u4").reshape(len(rows), width)
        self.chars: NDArray[np.uint32] = np.pad(inner, 1, constant_values=BLANK)

    def counts(self) -> dict[str, int]:
        """How many cells hold each character."""
        counts = np.bincount(self.chars.ravel())
        return {chr(code): int(counts[code]) for code in np.flatnonzero(counts)}

    def places(
        self, mask: NDArray[np.bool_], most: int = MAX_OF_ONE_FAULT + 1
    ) -> Iterator[tuple[int, int]]:
        """The first few set cells as (y, x) in `chars`, in reading order."""
        for index in np.flatnonzero(mask)[:most]:
            yield divmod(int(index), mask.shape[1])

    def fault(self, code: str, place: tuple[int, int], message: str, drawing: str = "") -> Fault:
        y, x = place
        number = self.row_lines[y - 1]
        line, column = self.report.lines[number - 1], x
        if "\t" in line:
            column = next(n for n in range(x + 1) if len(line[:n].expandtabs(TAB_STOP)) >= x)
        return Fault(code, number, column, message, drawing)


def label_regions(mask: NDArray[np.bool_]) -> NDArray[np.int32]:
    """Number the areas of set cells that join in four directions. Other cells get 0."""
    starts_run = mask.copy()
    starts_run[:, 1:] &= ~mask[:, :-1]
    runs = np.cumsum(starts_run, dtype=np.int32).reshape(mask.shape) * mask
    # Two runs that touch do so where one of them starts.
    touching = mask[:-1] & mask[1:] & (starts_run[:-1] | starts_run[1:])
    upper, lower = runs[:-1][touching], runs[1:][touching]

    # Union-find on all pairs at once: hook each root to a lower one, then flatten the trees.
    root = np.arange(runs.max() + 1, dtype=np.int32)
    while len(upper):
        np.minimum.at(root, np.maximum(upper, lower), np.minimum(upper, lower))
        while not np.array_equal(higher := root[root], root):
            root = higher
        upper, lower = root[upper], root[lower]
        apart = upper != lower
        upper, lower = upper[apart], lower[apart]
    return root[runs]


def beside(mask: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The cells that have a set neighbor in one of four directions."""
    near = np.zeros_like(mask)
    near[1:] |= mask[:-1]
    near[:-1] |= mask[1:]
    near[:, 1:] |= mask[:, :-1]
    near[:, :-1] |= mask[:, 1:]
    return near


Mask = NDArray[np.bool_]
_SIDES = {"north": (-1, 0), "south": (1, 0), "west": (0, -1), "east": (0, 1)}
_DRAWN_ROWS, _DRAWN_COLUMNS = 4, 34  # on each side of a leak


def check_closure(layout: Layout, is_open: Mask, is_start: Mask) -> None:
    """Report where open cells touch a blank. It is an error where the player can get there."""
    is_blank = layout.chars == BLANK
    is_exposed = is_open & beside(is_blank)
    in_empty_line = _check_empty_lines(layout, is_open)
    if not is_exposed.any():
        return
    blanks = label_regions(is_blank)
    is_outside = blanks == blanks[0, 0]
    for place in layout.places(_first_of_each(is_blank & ~is_outside & beside(is_open), blanks)):
        cause = "this blank is inside the walls and touches floor, so it is solid; write 1 or 0"
        layout.report.add(layout.fault("blank-in-map", place, cause), warning=True)

    is_outside &= ~in_empty_line
    leaks = is_exposed & beside(is_outside)
    hint = "; take out the blanks between the cells" * all(map(is_spaced, layout.rows))
    areas = label_regions(is_open)
    is_reached = np.isin(areas, areas[is_start]) if is_start.any() else is_open
    gaps = is_outside & beside(leaks & is_reached)
    for place in layout.places(_first_of_each(leaks & is_reached, label_regions(leaks))):
        y, x = place
        sides = [name for name, (dy, dx) in _SIDES.items() if is_outside[y + dy, x + dx]]
        cause = f"the map is not closed: there is no wall {' or '.join(sides)} of this cell{hint}"
        layout.report.add(layout.fault("open-map", place, cause, _draw(layout, gaps, place)))
    for place in layout.places(_first_of_each(leaks & ~is_reached, areas)):
        cause = "this area is not closed, though the player can't reach it"
        layout.report.add(layout.fault("open-area", place, cause), warning=True)


def _check_empty_lines(layout: Layout, is_open: Mask) -> Mask:
    """Report each run of empty lines, and return the cells in them."""
    is_empty = np.array([False, *(not row for row in layout.rows), False])
    edges = np.flatnonzero(np.diff(is_empty))
    for above, last in zip(edges[::2], edges[1::2], strict=True):
        cuts_floor = bool(is_open[above].any() or is_open[last + 1].any())
        cause = (
            "this empty line cuts the map in two; delete it"
            if cuts_floor
            else "there is an empty line between two closed parts of the map"
        )
        fault = layout.fault("empty-line-in-map", (int(above) + 1, 1), cause)
        layout.report.add(fault, warning=not cuts_floor)
    return is_empty[:, None]


def _first_of_each(mask: Mask, labels: NDArray[np.int32]) -> Mask:
    """Of the set cells that share a label, only the first."""
    cells = np.flatnonzero(mask)
    firsts = np.zeros_like(mask)
    firsts.flat[cells[np.unique(labels.flat[cells], return_index=True)[1]]] = True
    return firsts


def _draw(layout: Layout, gaps: Mask, place: tuple[int, int]) -> str:
    y, x = place
    columns = slice(max(x - _DRAWN_COLUMNS, 0), x + _DRAWN_COLUMNS + 1)
    drawing = []
    for row in range(max(y - _DRAWN_ROWS, 0), min(y + _DRAWN_ROWS + 1, len(gaps))):
        shown = np.where(gaps[row, columns], ord("!"), layout.chars[row, columns])
        text = printable("".join(map(chr, shown))).replace("0", ".").rstrip()
        in_file = 1 <= row <= len(layout.rows)
        if in_file or text:
            drawing.append(f"{layout.row_lines[row - 1] if in_file else '':>6} | {text}")
    return "\n".join([*drawing, "         (. is floor, and ! is where a wall is missing)"])


_SMALLEST_ROOM = 6  # cells; a smaller pocket is a slip of the hand


def outside(layout: Layout) -> Mask:
    blanks = label_regions(layout.chars == BLANK)
    is_outside: Mask = blanks == blanks[0, 0]
    return is_outside


def blanks_are_floor(layout: Layout, start: str, made_up: Collection[str]) -> bool:
    """Whether the start, or a made-up letter with no plain floor beside it, stands in a pocket."""
    codes = layout.chars
    is_blank = codes == BLANK
    is_mark = np.isin(codes, [ord(char) for char in made_up if not char.isdigit()])
    stands = (is_mark & ~beside(codes == ord("0"))) | (codes == ord(start))
    if not (touched := is_blank & beside(stands)).any():
        return False
    blanks = label_regions(is_blank)
    pockets = np.setdiff1d(blanks[touched], blanks[0, 0])
    return bool(np.count_nonzero(np.isin(blanks, pockets)) >= _SMALLEST_ROOM)


def fill_pockets(layout: Layout) -> None:
    """Make floor of each pocket that touches anything but plain walls."""
    is_blank = layout.chars == BLANK
    blanks = label_regions(is_blank)
    touched = blanks[is_blank & beside(~is_blank & (layout.chars != ord("1")))]
    layout.chars[np.isin(blanks, np.setdiff1d(touched, blanks[0, 0]))] = ord("0")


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
