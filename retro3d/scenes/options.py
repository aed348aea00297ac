"""A scene declares each option once, for its constructor, its command and its recordings.

An option's type parses command-line text with click's `convert`. Its `check` validates a value
from Python or from a recording, and raises ValueError or TypeError.
"""

import math
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Protocol

import click

from retro3d.errors import FileError, check_flag, check_int, check_range, shorten


class ValueType(Protocol):
    def check(self, name: str, value: Any) -> Any: ...


@dataclass(frozen=True)
class Option:
    """An Option is one setting of a scene, with its type, its default and its help."""

    name: str
    type: ValueType
    default: Any
    help: str = ""  # It may contain `{default}`. A flag with no help is hidden.
    metavar: str | None = None
    #: This is true for an option that changes only what is drawn, or only says where a file is.
    replay_may_change: bool = False
    #: This is false for an option that a recording must neither reveal nor choose.
    is_recorded: bool = True
    #: If the option is not given, this works out its value from the other options.
    derive: Callable[[Mapping[str, Any]], Any] | None = None

    @property
    def flag(self) -> str:
        return f"--{self.name.replace('_', '-')}"

    def check(self, value: Any) -> Any:
        if value is None and self.default is None:
            return None
        return self.type.check(self.name, value)

    def parameter(self) -> click.Parameter:
        """Return the option as a command-line parameter."""
        if isinstance(self.type, FileNames):
            return click.Argument([self.name], nargs=-1, metavar=self.metavar)
        text = self.help.format(default=self.default)
        if isinstance(self.type, Flag):
            return click.Option(
                [self.flag], is_flag=True, default=self.default, help=text, hidden=not text
            )
        if isinstance(self.type, OneOrMoreFileNames):
            return click.Option(
                [self.flag],
                multiple=True,
                callback=lambda _context, _option, names: (
                    names[0] if len(names) == 1 else names or None
                ),
                metavar=self.metavar,
                help=text,
            )
        return click.Option(
            [self.flag],
            type=self.type,
            default=self.default,
            multiple=self.default == (),
            metavar=self.metavar,
            help=text,
        )


class Flag:
    def check(self, name: str, value: Any) -> bool:
        return check_flag(name, value)


class CosmeticFileName(click.types.StringParamType):
    """This names a file that changes only what is drawn, so a recording does not hold it."""

    def check(self, name: str, value: Any) -> str:
        return os.fsdecode(value)


class FileName(CosmeticFileName):
    """This names a file that the simulation depends on, so a recording holds it."""


class OneOrMoreFileNames(FileName):
    """This is a FileName that may be repeated. Its value is one name, or a tuple of several."""

    def __init__(self, limit: int) -> None:
        self._limit = limit

    def check(self, name: str, value: Any) -> Any:
        names = tuple(map(os.fsdecode, value if isinstance(value, list | tuple) else [value]))
        check_int(f"the number of {name} files", len(names), 1, self._limit)
        return names if len(names) > 1 else names[0]


class FileNames:
    """These are the positional arguments, which name files that the simulation depends on."""

    def check(self, name: str, value: Any) -> tuple[str, ...]:
        if isinstance(value, str):
            raise TypeError(f"{name} must be a list of paths")
        return tuple(map(os.fsdecode, value))


class Choice(click.Choice[str]):
    def check(self, name: str, value: Any) -> str:
        if value not in self.choices:
            choices = " or ".join(self.choices)
            raise ValueError(f"{name} must be {choices}, not {shorten(repr(value))}")
        return str(value)


class Integer(click.IntRange):
    def __init__(self, low: int, high: int) -> None:
        super().__init__(low, high)
        self._range = low, high

    def check(self, name: str, value: Any) -> int:
        return check_int(name, value, *self._range)


class Number(click.FloatRange):
    """This is a float within a range. Unlike click's own, it refuses NaN."""

    name = "number"

    def __init__(self, low: float, high: float) -> None:
        super().__init__(low, high)
        self._range = low, high

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        number = super().convert(value, param, ctx)
        if math.isnan(number):
            self.fail(f"{value!r} is not a number.", param, ctx)
        return number

    def check(self, name: str, value: Any) -> float:
        return check_range(name, value, *self._range)


class Numbers(click.ParamType):
    """This is several numbers in one argument, such as "3,4", each with its own type."""

    def __init__(self, name: str, *parts: Number | Integer, separator: str = ",") -> None:
        self.name, self.parts, self.separator = name, parts, separator

    def get_metavar(self, param: click.Parameter, ctx: click.Context) -> str:
        return self.name

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        words: Any = value.lower().split(self.separator) if isinstance(value, str) else value
        if len(words) != len(self.parts):
            self.fail(f"{value!r} is not of the form {self.name}.", param, ctx)
        return tuple(
            part.convert(word, param, ctx) for part, word in zip(self.parts, words, strict=True)
        )

    def check(self, name: str, value: Iterable[Any]) -> tuple[Any, ...]:
        numbers = tuple(value)
        if len(numbers) != len(self.parts):
            raise ValueError(f"{name} must be {len(self.parts)} numbers, not {len(numbers)}")
        return tuple(part.check(name, n) for part, n in zip(self.parts, numbers, strict=True))


@contextmanager
def spelled_for_python(options: Iterable[Option]) -> Iterator[None]:
    """Within the block, an error names these options as keywords, and not as a command's flags."""
    try:
        yield
    except (ValueError, FileError) as error:
        for option in options:
            error.args = (re.sub(rf"(?<![\w-]){option.flag}\b", option.name, str(error)),)
        raise


COORDINATE = Number(-1e9, 1e9)
SENSITIVITY = Option("sensitivity", Number(0.01, 100), 1.0, "Mouse speed; {default:g} by default.")
INVERT_Y = Option("invert_y", Flag(), False, "Flip up and down.")
