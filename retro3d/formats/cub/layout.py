"""The map's rows as a grid of characters, with each cell's place in the file."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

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
