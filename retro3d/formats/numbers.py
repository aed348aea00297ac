"""Numbers in text files, in the spellings that exporters use."""

import io
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.errors import shorten

#: A pattern for 5, -5., +.5 and 9.0E-4. Python's `float` would also take 1_000 and nan.
NUMBER = r"[-+]?+(?:[0-9]++\.?+[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?+"
_NOT_A_NUMBER = re.compile(
    rf"(?<!\S)(?!(?:{NUMBER}|[-+]?(?:nan|inf|infinity))(?!\S))\S+", re.IGNORECASE | re.ASCII
)
_MICROSOFT_NAN = re.compile(r"1\.#(?:INF|IND|QNAN|SNAN)\w*", re.IGNORECASE)


def normalize_nans(text: str) -> str:
    """Replace 1.#QNAN, 1.#IND and the like, from Microsoft's older C library, with nan."""
    return _MICROSOFT_NAN.sub("nan", text)


@contextmanager
def explain_bad_numbers(
    pieces: Iterable[str], role: str = "a number", lines: Iterable[int] = ()
) -> Iterator[None]:
    """If NumPy fails to parse a number in the block, raise a ValueError that quotes it.

    `pieces` is the text that should hold only numbers. It is searched only after a failure.
    `lines` holds the line number of each piece, if they are known.
    """
    try:
        with warnings.catch_warnings():
            # Before version 2.3, NumPy only warns, and takes 9.0D-4 for 9.0.
            warnings.filterwarnings("error", "string or file could not be read")
            yield
    except (ValueError, DeprecationWarning):
        places = (f"line {number}" for number in lines)
        for piece in pieces:
            place = next(places, "it")
            if word := _NOT_A_NUMBER.search(piece):
                advice = "; export it with decimal points" if "," in word[0] else ""
                cause = f"{place} has '{shorten(word[0], 20)}' where {role} belongs{advice}"
                raise ValueError(cause) from None
        raise


class Rows(NamedTuple):
    """Rows of different lengths are stored end to end, so that NumPy can handle all at once."""

    values: NDArray[Any]
    sizes: NDArray[np.intp]

    @property
    def starts(self) -> NDArray[np.intp]:
        return self.sizes.cumsum() - self.sizes

    def columns(self, count: int, default: int = 0) -> NDArray[Any]:
        """Return the first `count` values of each row, padding short rows with `default`."""
        if len(self.sizes) and count <= self.sizes.min() == self.sizes.max():
            return self.values.reshape(len(self.sizes), -1)[:, :count]
        table, starts = np.full((len(self.sizes), count), default, self.values.dtype), self.starts
        for column in range(count):
            rows = np.flatnonzero(self.sizes > column)
            table[rows, column] = self.values[starts[rows] + column]
        return table


def count_words(text: bytes) -> NDArray[np.intp]:
    """Return the number of words on each line. Every line must end in a line feed."""
    counts, start = [np.zeros(0, np.intp)], 0
    while start < len(text):
        # Take some whole lines at a time, so that the arrays stay in the cache.
        stop = text.find(b"\n", start + 2**17) + 1 or len(text)
        characters = np.frombuffer(text, np.uint8, stop - start, start)
        is_word = characters > ord(" ")
        # Mark each line's end and each word's start, and count the marks between the ends.
        is_marked = characters == ord("\n")
        is_marked[:1] |= is_word[:1]
        is_marked[1:] |= is_word[1:] > is_word[:-1]
        ends = np.flatnonzero(characters.take(np.flatnonzero(is_marked)) == ord("\n"))
        counts.append(np.diff(ends, prepend=-1) - 1)
        start = stop
    return np.concatenate(counts)


def parse_rows(text: bytes, lines: Iterable[int] = (), dtype: type = float) -> Rows:
    """Parse each line as a row of numbers. `lines` holds their line numbers, for errors."""
    if b"#" in text:
        text = normalize_nans(text.decode("latin-1")).encode("latin-1")
    sizes = count_words(text)
    pieces = (row.decode(errors="replace") for row in io.BytesIO(text))
    with explain_bad_numbers(pieces, lines=lines):
        values: NDArray[Any] = np.fromstring(text if sizes.any() else b"", dtype, sep=" ")
        if len(values) != sizes.sum():
            raise ValueError("a number can't be read")
    return Rows(values, sizes)
