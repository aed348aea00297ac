"""Scripts of the my_radar school project, in which each line is an aircraft or a tower."""

import re
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d import limits
from retro3d.errors import FileError, shorten
from retro3d.formats.numbers import NUMBER
from retro3d.formats.source import Diagnostic, FilePath, read_lines

_COORDINATE, _NON_NEGATIVE = (-1e6, 1e6), (0.0, 1e9)
_MIN_SPEED = 1e-6
_ROUTE = dict.fromkeys(("x_from", "y_from", "x_to", "y_to"), _COORDINATE)
_FIELDS = {
    "A": _ROUTE | {"speed": _NON_NEGATIVE, "delay": _NON_NEGATIVE},
    "T": {"x": _COORDINATE, "y": _COORDINATE, "radius": _NON_NEGATIVE},
}
_MAX_COUNTS = {"A": (limits.AIRCRAFT, "aircraft"), "T": (limits.TOWERS, "towers")}
_MAX_ERRORS, _MAX_WORDS = 20, 100
_GOOD_LINE = re.compile(
    rf"\s*+(?:A((?:\s++{NUMBER}){{6}})|T((?:\s++{NUMBER}){{3}}))?\s*+(?:#.*|//.*)?"
)


class Script(NamedTuple):
    aircraft: NDArray[np.void]  # records of x_from, y_from, x_to, y_to, speed and delay
    towers: NDArray[np.void]  # records of x, y and radius
    lines: list[int]  # the line number of each aircraft


def read_script(path: FilePath) -> Script:
    """Read a script, or raise a FileError that gives the line and column of each problem."""
    return parse_script(path, read_lines(path))


def parse_script(path: FilePath, lines: list[str]) -> Script:
    values: dict[str, list[str]] = {"A": [], "T": []}
    line_numbers: dict[str, list[int]] = {"A": [], "T": []}
    bad_lines = []
    for number, line in enumerate(lines, 1):
        match = _GOOD_LINE.fullmatch(line)
        if not match:
            bad_lines.append(number)
            if len(bad_lines) == _MAX_ERRORS:
                break
        elif match.lastindex:
            kind = "A" if match[1] else "T"
            values[kind].append(match[match.lastindex])
            line_numbers[kind].append(number)
    tables = {}
    for kind, fields in _FIELDS.items():
        max_count, name = _MAX_COUNTS[kind]
        if len(line_numbers[kind]) > max_count:
            cause = f"the limit is {max_count:,} {name}"
            fault = Diagnostic("too-large", line_numbers[kind][max_count], 1, cause)
            raise FileError(fault.format(path, lines))
        words = chain.from_iterable(map(str.split, values[kind]))
        tables[kind] = np.fromiter(map(float, words), np.float64).view(_record_dtype(fields))
        invalid = np.flatnonzero(_out_of_range(tables[kind], fields))
        bad_lines += [line_numbers[kind][row] for row in invalid[:_MAX_ERRORS]]
    if bad_lines:
        faults = (_diagnose(n, lines[n - 1]) for n in sorted(bad_lines)[:_MAX_ERRORS])
        raise FileError("\n".join(fault.format(path, lines) for fault in faults))
    return Script(tables["A"], tables["T"], line_numbers["A"])


def _record_dtype(fields: dict[str, tuple[float, float]]) -> np.dtype[np.void]:
    """Return a table's dtype. Recordings store these bytes, so the layout must not change."""
    return np.dtype([(name, np.float64) for name in fields])


def table_from_bytes(kind: str, data: bytes, count: int) -> NDArray[np.void]:
    """Unpack aircraft ("A") or towers ("T") from the start of `data`, or raise ValueError."""
    table = np.frombuffer(data, _record_dtype(_FIELDS[kind]), count).copy()
    if _out_of_range(table, _FIELDS[kind]).any():
        raise ValueError("a number is out of range")
    return table


def _out_of_range(
    table: NDArray[np.void], fields: dict[str, tuple[float, float]]
) -> NDArray[np.bool_]:
    invalid = np.zeros(len(table), np.bool_)
    for name, (low, high) in fields.items():
        invalid |= ~((table[name] >= low) & (table[name] <= high))  # This catches NaN too.
    if "speed" in fields:
        invalid |= (table["speed"] > 0) & (table["speed"] < _MIN_SPEED)
    return invalid


def _diagnose(number: int, line: str) -> Diagnostic:
    """Find the first problem in a line that is known to be invalid."""
    content = re.split("#|//", line, maxsplit=1)[0]
    kind, *words = islice(re.finditer(r"\S+", content), _MAX_WORDS)
    if kind[0] not in _FIELDS:
        cause = f"'{shorten(kind[0], 20)}' starts no known line; A is an aircraft and T a tower"
        return Diagnostic("unknown-line", number, kind.start() + 1, cause)
    fields = _FIELDS[kind[0]]
    for (name, (low, high)), word in zip(fields.items(), words, strict=False):
        text, cause = word[0], ""
        if not re.fullmatch(NUMBER, text):
            advice = "; decimals take a point, and spaces separate fields" if "," in text else ""
            cause = f"is not a finite number{advice}"
        elif float(text) < low == 0:
            cause = "is negative"
        elif not low <= float(text) <= high:
            cause = f"is outside the limits, {low:,.0f} to {high:,.0f}"
        elif name == "speed" and 0 < float(text) < _MIN_SPEED:
            cause = f"is below the limit of {_MIN_SPEED:f}"
        if cause:
            message = f"{name} '{shorten(text, 20)}' {cause}"
            return Diagnostic("bad-number", number, word.start() + 1, message)
    column = words[len(fields)].start() if len(words) > len(fields) else len(content.rstrip())
    cause = f"{kind[0]} takes {len(fields)} numbers ({' '.join(fields)}), and this has {len(words)}"
    return Diagnostic("field-count", number, column + 1, cause)
