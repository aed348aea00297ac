"""Numbers in text files, in the spellings that exporters use."""

import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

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
def explain_bad_numbers(pieces: Iterable[str], role: str = "a number") -> Iterator[None]:
    """If NumPy fails to parse a number in the block, raise a ValueError that quotes it.

    `pieces` is the text that should hold only numbers. It is searched only after a failure.
    """
    try:
        with warnings.catch_warnings():
            # Before version 2.3, NumPy only warns, and takes 9.0D-4 for 9.0.
            warnings.filterwarnings("error", "string or file could not be read")
            yield
    except (ValueError, DeprecationWarning):
        for piece in pieces:
            if word := _NOT_A_NUMBER.search(piece):
                advice = "; export it with decimal points" if "," in word[0] else ""
                cause = f"it has '{shorten(word[0], 20)}' where {role} belongs{advice}"
                raise ValueError(cause) from None
        raise
