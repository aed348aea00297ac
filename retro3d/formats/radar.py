"""The script format of the my_radar school project."""

import re
from itertools import chain, islice
from os import PathLike
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d import limits
from retro3d.errors import FileError, shorten
from retro3d.formats.numbers import NUMBER
from retro3d.formats.source import Fault, format_fault, read_lines

_PLACE, _AMOUNT = (-1e6, 1e6), (0.0, 1e9)
_SLOWEST = 1e-6
_ROUTE = dict.fromkeys(("x_from", "y_from", "x_to", "y_to"), _PLACE)
_FIELDS = {
    "A": _ROUTE | {"speed": _AMOUNT, "delay": _AMOUNT},
    "T": {"x": _PLACE, "y": _PLACE, "radius": _AMOUNT},
}
_MOST = {"A": (limits.AIRCRAFT, "aircraft"), "T": (limits.TOWERS, "towers")}
_MAX_FAULTS, _MAX_WORDS = 20, 100
_GOOD_LINE = re.compile(
    rf"\s*+(?:A((?:\s++{NUMBER}){{6}})|T((?:\s++{NUMBER}){{3}}))?\s*+(?:#.*|//.*)?"
)


class Script(NamedTuple):
    aircraft: NDArray[np.void]  # records of x_from, y_from, x_to, y_to, speed and delay
    towers: NDArray[np.void]  # records of x, y and radius
    lines: list[int]  # of each aircraft


def read_script(path: str | PathLike[str]) -> Script:
    """Raises FileError with the place of each fault."""
    return parse_script(path, read_lines(path))


def parse_script(path: str | PathLike[str], lines: list[str]) -> Script:
    values: dict[str, list[str]] = {"A": [], "T": []}
    numbers: dict[str, list[int]] = {"A": [], "T": []}
    bad_lines = []
    for number, line in enumerate(lines, 1):
        match = _GOOD_LINE.fullmatch(line)
        if not match:
            bad_lines.append(number)
            if len(bad_lines) == _MAX_FAULTS:
                break
        elif match.lastindex:
            kind = "A" if match[1] else "T"
            values[kind].append(match[match.lastindex])
            numbers[kind].append(number)
    tables = {}
    for kind, fields in _FIELDS.items():
        most, name = _MOST[kind]
        if len(numbers[kind]) > most:
            fault = Fault("too-large", numbers[kind][most], 1, f"the limit is {most:,} {name}")
            raise FileError(format_fault(path, lines, fault))
        tables[kind] = _table(values[kind], fields)
        wrong = np.flatnonzero(_out_of_range(tables[kind], fields))
        bad_lines += [numbers[kind][row] for row in wrong[:_MAX_FAULTS]]
    if bad_lines:
        faults = (_explain(number, lines[number - 1]) for number in sorted(bad_lines)[:_MAX_FAULTS])
        raise FileError("\n".join(format_fault(path, lines, fault) for fault in faults))
    return Script(tables["A"], tables["T"], numbers["A"])


def _table(rows: list[str], fields: dict[str, tuple[float, float]]) -> NDArray[np.void]:
    words = chain.from_iterable(map(str.split, rows))
    numbers = np.fromiter(map(float, words), np.float64)
    return numbers.view(_row_type(fields))


def _row_type(fields: dict[str, tuple[float, float]]) -> np.dtype[np.void]:
    """Recordings hold these bytes, so their layout can't change."""
    return np.dtype([(name, np.float64) for name in fields])


def table_from_bytes(kind: str, data: bytes, count: int) -> NDArray[np.void]:
    """The aircraft ("A") or towers ("T") at the start of `data`, or a ValueError."""
    table = np.frombuffer(data, _row_type(_FIELDS[kind]), count).copy()
    if _out_of_range(table, _FIELDS[kind]).any():
        raise ValueError("a number is out of range")
    return table


def _out_of_range(
    table: NDArray[np.void], fields: dict[str, tuple[float, float]]
) -> NDArray[np.bool_]:
    wrong = np.zeros(len(table), np.bool_)
    for name, (low, high) in fields.items():
        wrong |= ~((table[name] >= low) & (table[name] <= high))  # NaN is wrong too
    if "speed" in fields:
        wrong |= (table["speed"] > 0) & (table["speed"] < _SLOWEST)
    return wrong


def _explain(number: int, line: str) -> Fault:
    content = re.split("#|//", line, maxsplit=1)[0]
    kind, *words = islice(re.finditer(r"\S+", content), _MAX_WORDS)
    if kind[0] not in _FIELDS:
        cause = f"'{shorten(kind[0], 20)}' starts no known line; A is an aircraft and T a tower"
        return Fault("unknown-line", number, kind.start() + 1, cause)
    fields = _FIELDS[kind[0]]
    for (name, (low, high)), word in zip(fields.items(), words, strict=False):
        text, cause = word[0], ""
        if not re.fullmatch(NUMBER, text):
            cause = "is not a finite number" + (
                "; decimals take a point, and fields a blank" if "," in text else ""
            )
        elif float(text) < low == 0:
            cause = "is negative"
        elif not low <= float(text) <= high:
            cause = f"is outside the limits, {low:,.0f} to {high:,.0f}"
        elif name == "speed" and 0 < float(text) < _SLOWEST:
            cause = f"is below the limit of {_SLOWEST:f}"
        if cause:
            return Fault(
                "bad-number", number, word.start() + 1, f"{name} '{shorten(text, 20)}' {cause}"
            )
    column = words[len(fields)].start() if len(words) > len(fields) else len(content.rstrip())
    cause = f"{kind[0]} takes {len(fields)} numbers ({' '.join(fields)}), and this has {len(words)}"
    return Fault("field-count", number, column + 1, cause)
