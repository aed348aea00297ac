"""Reading what a sanitizer or valgrind reports, and telling the program's part from a library's."""

import re
from itertools import takewhile
from typing import NamedTuple

LOST, REACHABLE, MISUSED = "lost", "reachable", "misused"
_HEADINGS = {
    LOST: re.compile(
        r"(?:Direct|Indirect) leak of (\d{1,20}) byte"
        r"|(\d[\d,]{0,25}) (?:\(.*\) )?bytes in .* are definitely lost in"
    ),
    REACHABLE: re.compile(r"(\d[\d,]{0,25}) bytes in .* are (?:still reachable|possibly lost) in"),
    MISUSED: re.compile(r"Invalid (?:read|write|free)"),
}
_VALGRIND_MARGIN = re.compile(r"^==\d+== ?", re.MULTILINE)
_FRAME = re.compile(r"\s+(?:#\d+ 0x\w+ +(?:in (\S+) ?)?|(?:at|by) 0x\w+: (?:\?\?\?|(\S+)) ?)(.*)")
_SUMMARY = re.compile(r"SUMMARY: \w+Sanitizer: (\d{1,20}) byte\(s\) leaked")
_FIRST_REPORT = re.compile(r"^(?:={20,}\n)?==\d+==", re.MULTILINE)
# The C library and the tool itself allocate for whoever calls them.
_RUNTIME_PLACE = re.compile(r"/libc[.-]|lib[al]san|sanitizer|vgpreload|vg_replace|sysdeps/")
_RUNTIME_FUNCTION = re.compile(r"__|_IO_|(malloc|calloc|realloc|strn?dup|getdelim|fopen)\b")
_LIBRARY_PLACE = re.compile(r"(?i)\.so\b|unknown module|/(minilibx|mlx42|glfw)[^/]*/")
_LIBRARY_FUNCTION = re.compile(r"mlx_|_?glfw|glad|lodepng|_?X[A-Z]|xcb_|_?dl_|dlopen")
_LIBFT_FUNCTION = re.compile(r"ft_(\w*alloc|str\w+|substr|split|itoa|lstnew)$")
# These functions of the libraries call the program's hooks.
_DISPATCHER = re.compile(r"mlx_(loop|exec_loop_hooks|\w+_callback|\w+_cb)$")


class Frame(NamedTuple):
    function: str  # It is empty if the program has no symbols.
    place: str  # a source file and line, or a binary


class Record(NamedTuple):
    """A Record is one entry of a report: some memory, and the calls that allocated or used it."""

    kind: str
    size: int
    stack: list[Frame]  # The innermost call comes first.

    @property
    def calls(self) -> list[Frame]:
        """Return the frames of the code that asked for the memory, up to any main loop."""
        inner = takewhile(lambda frame: not _DISPATCHER.match(frame.function), self.stack)
        return [
            frame
            for frame in inner
            if not (_RUNTIME_PLACE.search(frame.place) or _RUNTIME_FUNCTION.match(frame.function))
        ]

    @property
    def is_library(self) -> bool:
        """Return whether a library took part. A sanitizer's bare summary has no stack to tell."""
        return bool(self.stack) and (not self.calls or any(map(_is_in_library, self.calls)))

    @property
    def is_own(self) -> bool:
        """Return whether it surely is the program's. Without symbols, MiniLibX looks the same."""
        return not self.is_library and all(frame.function for frame in self.calls[:1])

    @property
    def site(self) -> str:
        """Return the function to look in. Those of libft only allocate for their callers."""
        callers = [frame for frame in self.calls if not _LIBFT_FUNCTION.match(frame.function)]
        return _describe(*(callers or self.calls)[0]) if self.calls else ""


def read_records(text: str) -> list[Record]:
    """Return the records in a program's output or in valgrind's log."""
    records: list[Record] = []
    stack: list[Frame] | None = None
    for line in _VALGRIND_MARGIN.sub("", text).splitlines():
        if frame := _FRAME.match(line):
            if stack is not None:
                stack.append(Frame(frame[1] or frame[2] or "", frame[3] or "unknown module"))
            continue
        stack = None
        for kind, pattern in _HEADINGS.items():
            if heading := pattern.match(line):
                size = heading[heading.lastindex] if heading.lastindex else "0"
                stack = []
                records.append(Record(kind, int(size.replace(",", "")), stack))
    records = [record for record in records if record.stack]  # The others are its own words.
    if not records and (summary := _SUMMARY.search(text)):
        return [Record(LOST, int(summary[1]), [])]
    return records


def without_reports(output: str) -> str:
    """Return what the program itself printed, before a sanitizer began its report."""
    return _FIRST_REPORT.split(output, maxsplit=1)[0].rstrip()


def _is_in_library(frame: Frame) -> bool:
    return bool(_LIBRARY_FUNCTION.match(frame.function) or _LIBRARY_PLACE.search(frame.place))


def _describe(function: str, place: str) -> str:
    source = re.search(r"[\w.-]+\.c:\d+", place)
    return f"{function} ({source[0]})" if source else function
