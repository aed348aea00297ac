"""The map's rows as a grid of characters: its regions, its leaks and its cells' surroundings."""

from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.errors import printable
from retro3d.formats.cub.model import MAX_PROBLEMS_PER_CODE, Report
from retro3d.formats.source import Diagnostic

Mask = NDArray[np.bool_]
Codes = NDArray[np.uint32]  # Unicode code points
Indices = NDArray[np.intp]
Offset = int | Indices
TAB_STOP = 4
BLANK = ord(" ")
_SIDES = {"north": (-1, 0), "south": (1, 0), "west": (0, -1), "east": (0, 1)}
_DRAWN_ROWS, _DRAWN_COLUMNS = 4, 34  # on each side of a leak
_SMALLEST_ROOM = 6  # cells; fewer enclosed blanks are taken for a typo
_WIDEST_DOOR = 3
_SHORTEST_LINE, _SHORTEST_MIXED_LINE = 3, 5
_MAX_CELLS = 200_000  # beyond this, a sample of the cells is measured


def is_spaced(row: str) -> bool:
    """Return whether a blank follows each cell, as in `1 0 N 1`."""
    return len(row) > 4 and not row[1::2].strip()


class Layout:
    """A Layout is the map's rows as an array, which remembers where each cell is in the file.

    In `chars`, a ring of blanks around the rows stands for the outside.
    """

    def __init__(self, report: Report, row_lines: list[int], rows: list[str]) -> None:
        self.report, self.row_lines, self.rows = report, row_lines, rows
        width = max(map(len, rows))
        text = "".join(row.ljust(width) for row in rows).encode("utf-32-le", "surrogatepass")
        inner = np.frombuffer(text, "<u4").reshape(len(rows), width)
        self.chars: Codes = np.pad(inner, 1, constant_values=BLANK)

    def counts(self) -> dict[str, int]:
        """Return how many cells hold each character."""
        counts = np.bincount(self.chars.ravel())
        return {chr(code): int(counts[code]) for code in np.flatnonzero(counts)}

    def positions(
        self, mask: Mask, limit: int = MAX_PROBLEMS_PER_CODE + 1
    ) -> Iterator[tuple[int, int]]:
        """Yield the (y, x) in `chars` of the first few set cells, in reading order."""
        for index in np.flatnonzero(mask)[:limit]:
            yield divmod(int(index), mask.shape[1])

    def error(
        self, code: str, at: tuple[int, int], message: str, drawing: str = "", warning: bool = False
    ) -> None:
        """Report a problem at the line and column of the file that a cell came from."""
        y, x = at
        number = self.row_lines[y - 1]
        line, column = self.report.lines[number - 1], x
        if "\t" in line:
            column = next(n for n in range(x + 1) if len(line[:n].expandtabs(TAB_STOP)) >= x)
        self.report.add(Diagnostic(code, number, column, message, drawing), warning)


def label_regions(mask: Mask) -> NDArray[np.int32]:
    """Number the 4-connected regions of set cells. Other cells get 0.

    This is run-based connected-component labeling. A flood fill in Python would be too slow.
    """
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


def beside(mask: Mask) -> Mask:
    """Return the cells that have a set neighbor to the north, south, east or west."""
    near = np.zeros_like(mask)
    near[1:] |= mask[:-1]
    near[:-1] |= mask[1:]
    near[:, 1:] |= mask[:, :-1]
    near[:, :-1] |= mask[:, 1:]
    return near


def check_closure(layout: Layout, is_open: Mask, is_start: Mask) -> None:
    """Report where open cells touch a blank. It is an error where the player can get there."""
    is_blank = layout.chars == BLANK
    is_exposed = is_open & beside(is_blank)
    in_empty_line = _check_empty_lines(layout, is_open)
    if not is_exposed.any():
        return
    blanks = label_regions(is_blank)
    is_outside = blanks == blanks[0, 0]
    holes = is_blank & ~is_outside & beside(is_open)
    for position in layout.positions(_first_per_label(holes, blanks)):
        cause = "this blank is inside the walls and touches floor, so it is solid; write 1 or 0"
        layout.error("blank-in-map", position, cause, warning=True)

    is_outside &= ~in_empty_line
    leaks = is_exposed & beside(is_outside)
    hint = "; take out the blanks between the cells" * all(map(is_spaced, layout.rows))
    areas = label_regions(is_open)
    is_reached = np.isin(areas, areas[is_start]) if is_start.any() else is_open
    gaps = is_outside & beside(leaks & is_reached)
    for position in layout.positions(_first_per_label(leaks & is_reached, label_regions(leaks))):
        y, x = position
        sides = [name for name, (dy, dx) in _SIDES.items() if is_outside[y + dy, x + dx]]
        cause = f"the map is not closed: there is no wall {' or '.join(sides)} of this cell{hint}"
        layout.error("open-map", position, cause, _draw_leak(layout, gaps, position))
    for position in layout.positions(_first_per_label(leaks & ~is_reached, areas)):
        cause = "this area is not closed, though the player can't reach it"
        layout.error("open-area", position, cause, warning=True)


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
        layout.error("empty-line-in-map", (int(above) + 1, 1), cause, warning=not cuts_floor)
    return is_empty[:, None]


def _first_per_label(mask: Mask, labels: NDArray[np.int32]) -> Mask:
    """Return a mask of the first set cell that has each label."""
    cells = np.flatnonzero(mask)
    firsts = np.zeros_like(mask)
    firsts.flat[cells[np.unique(labels.flat[cells], return_index=True)[1]]] = True
    return firsts


def _draw_leak(layout: Layout, gaps: Mask, position: tuple[int, int]) -> str:
    """Draw the map around a leak as text, with the missing walls marked."""
    y, x = position
    columns = slice(max(x - _DRAWN_COLUMNS, 0), x + _DRAWN_COLUMNS + 1)
    drawing = []
    for row in range(max(y - _DRAWN_ROWS, 0), min(y + _DRAWN_ROWS + 1, len(gaps))):
        shown = np.where(gaps[row, columns], ord("!"), layout.chars[row, columns])
        text = printable("".join(map(chr, shown))).replace("0", ".").rstrip()
        in_file = 1 <= row <= len(layout.rows)
        if in_file or text:
            drawing.append(f"{layout.row_lines[row - 1] if in_file else '':>6} | {text}")
    return "\n".join([*drawing, "         (. is floor, and ! is where a wall is missing)"])


def outside(layout: Layout) -> Mask:
    """Return the blanks that are connected to the edge of the map."""
    blanks = label_regions(layout.chars == BLANK)
    is_outside: Mask = blanks == blanks[0, 0]
    return is_outside


def blanks_are_floor(layout: Layout, start: str, custom: Collection[str]) -> bool:
    """Return whether the author seems to write floor as blanks.

    That is so if the start, or a custom letter with no `0` beside it, touches enclosed blanks.
    """
    codes = layout.chars
    is_blank = codes == BLANK
    is_mark = np.isin(codes, [ord(char) for char in custom if not char.isdigit()])
    is_occupied = (is_mark & ~beside(codes == ord("0"))) | (codes == ord(start))
    if not (touched := is_blank & beside(is_occupied)).any():
        return False
    blanks = label_regions(is_blank)
    enclosed = np.setdiff1d(blanks[touched], blanks[0, 0])
    return bool(np.count_nonzero(np.isin(blanks, enclosed)) >= _SMALLEST_ROOM)


def fill_enclosed_blanks(layout: Layout) -> None:
    """Turn each enclosed region of blanks into floor, unless it touches only plain walls."""
    is_blank = layout.chars == BLANK
    blanks = label_regions(is_blank)
    touched = blanks[is_blank & beside(~is_blank & (layout.chars != ord("1")))]
    layout.chars[np.isin(blanks, np.setdiff1d(touched, blanks[0, 0]))] = ord("0")


class CharStats(NamedTuple):
    """CharStats counts a character's cells, and holds the fraction in each kind of surroundings."""

    cells: int
    edge: float  # beside the outside, and within the player's reach
    posts: float  # between two walls, as a door is between its posts
    doorway: float  # between posts, and opening into a room
    in_gap: float  # between posts, if other custom characters count as walls
    line: float  # in a straight line of similar cells
    inlaid: float  # in a wall's face, or deep inside a wall
    cluster: float  # in a 2x2 square of the same character


def char_stats(
    codes: Codes, chars: Sequence[str], is_wall: Mask, is_edge: Mask
) -> dict[str, CharStats]:
    """Measure the surroundings of each of `chars`. `is_wall` must be set for blanks too."""
    numbers = np.zeros(int(codes.max()) + 1, np.uint8)
    numbers[[ord(char) for char in chars]] = range(1, len(chars) + 1)
    custom = numbers[codes]
    positions = np.flatnonzero(custom)
    counts = np.bincount(custom.flat[positions], minlength=len(chars) + 1)
    if len(positions) > _MAX_CELLS:
        is_rare = counts[custom.flat[positions]] < _MAX_CELLS // len(chars)
        stride = (len(positions) // _MAX_CELLS) | 1
        positions = positions[is_rare | (np.arange(len(positions)) % stride == 0)]
    char_numbers = custom.flat[positions]
    neighbors = _Neighborhoods(codes, custom > 0, is_wall, positions)
    traits = [is_edge.flat[positions], *neighbors.traits()]
    sampled = np.maximum(np.bincount(char_numbers, minlength=len(counts)), 1)
    fractions = [np.bincount(char_numbers, trait, len(counts)) / sampled for trait in traits]
    return {
        char: CharStats(int(counts[number]), *(float(fraction[number]) for fraction in fractions))
        for number, char in enumerate(chars, 1)
    }


class _Neighborhoods:
    """_Neighborhoods tests many cells' neighbors at once, by offsets in the flattened grid."""

    def __init__(self, codes: Codes, is_custom: Mask, is_wall: Mask, indices: Indices) -> None:
        self._codes = codes
        self._custom = is_custom
        self._is_wall = is_wall
        self._indices = indices

    def _code(self, offset: Offset) -> Codes:
        return self._codes.take(self._indices + offset, mode="clip")

    def _wall(self, offset: Offset) -> Mask:
        return self._is_wall.take(self._indices + offset, mode="clip")

    def _is_custom(self, offset: Offset) -> Mask:
        return self._custom.take(self._indices + offset, mode="clip")

    def _is_same(self, offset: Offset) -> Mask:
        return self._code(offset) == self._code(0)

    def _is_alike(self, offset: Offset) -> Mask:
        """Digits count as alike, since Lode's raycasting tutorial numbers its walls."""
        pair = np.array([self._code(0), self._code(offset)])
        return self._is_same(offset) | ((ord("2") <= pair) & (pair <= ord("9"))).all(axis=0)

    def _run_length(self, offset: int, test: Callable[[int], Mask], limit: int) -> Indices:
        """Count the cells in a row that pass `test` in one direction, up to `limit`."""
        passes = [test(offset * n) for n in range(1, limit + 1)]
        return np.logical_and.accumulate(passes).sum(axis=0)

    def _in_line(self, offset: int, test: Callable[[int], Mask], length: int) -> Mask:
        ahead, behind = (self._run_length(step, test, length) for step in (offset, -offset))
        return behind + 1 + ahead >= length

    def _between_posts(self, along: int, through: int) -> tuple[Mask, Mask]:
        """Return which cells lie between two posts, with open cells in front and behind.

        In the first mask the posts are walls. In the second they may be custom characters too.
        """
        before, after = (self._run_length(o, self._is_same, _WIDEST_DOOR) for o in (-along, along))
        ends = -along * (before + 1), along * (after + 1)
        fits = before + after < _WIDEST_DOOR
        for offset in through, -through:
            fits &= ~self._wall(offset) & ~self._is_same(offset)
        walls = [self._wall(end) for end in ends]
        spans = (walls[0] | self._is_custom(ends[0])) & (walls[1] | self._is_custom(ends[1]))
        return fits & walls[0] & walls[1], fits & spans

    def traits(self) -> list[Mask]:
        """Return a mask for each field of `CharStats`, from `posts` on."""
        east, south = 1, self._codes.shape[1]
        posts, doorway, in_gap, line, inlaid, cluster = np.zeros((6, len(self._indices)), bool)
        for along, through in (east, south), (south, east):
            has_posts, spans = self._between_posts(along, through)
            posts |= has_posts
            in_gap |= spans
            line |= self._in_line(along, self._is_alike, _SHORTEST_LINE)
            line |= self._in_line(along, self._is_custom, _SHORTEST_MIXED_LINE)
            for front in through, -through:
                left, right = ~self._wall(front - along), ~self._wall(front + along)
                doorway |= has_posts & (left | right)
                is_backed = self._wall(along) & self._wall(-along) & self._wall(-front)
                inlaid |= is_backed & (self._wall(front) | (left & right))
        for across, down in product((east, -east), (south, -south)):
            cluster |= self._is_same(across) & self._is_same(down) & self._is_same(across + down)
        return [posts, doorway, in_gap, line, inlaid, cluster]
