"""This module holds the errors that users see, and the checks of values that raise them."""


class FileError(ValueError):
    """A file is invalid or can't be read or written. The message is ready to print."""


class DisplayError(RuntimeError):
    """No window can be opened or drawn."""


class ReplayError(Exception):
    """A replay can't go on as it was recorded. Scenes catch FileError, but must not catch this."""


def check_range(name: str, value: float, low: float, high: float) -> float:
    """Return `value` as a float, or raise ValueError if it is NaN or outside low..high."""
    try:
        is_inside = bool(low <= value <= high)
    except (TypeError, ValueError):
        raise TypeError(f"{name} must be a number, not {shorten(repr(value))}") from None
    if not is_inside:
        raise ValueError(f"{name} must be between {low:.10g} and {high:.10g}, not {value}")
    return float(value)


def check_int(name: str, value: int, low: int, high: int) -> int:
    """Return `value` as an int in low..high. Raise TypeError if it is not an integer."""
    if not hasattr(value, "__index__"):
        raise TypeError(f"{name} must be a whole number, not {shorten(repr(value))}")
    return int(check_range(name, value, low, high))


def check_flag(name: str, value: object) -> bool:
    """Return `value` as a bool. Text and lists are refused, since "off" would count as true."""
    if hasattr(value, "__len__"):
        raise TypeError(f"{name} must be True or False, not {shorten(repr(value))}")
    return bool(value)


def printable(text: str) -> str:
    """Replace each control character, so that text from a file is safe for a terminal."""
    return "".join(char if char.isprintable() else " " if char == "\t" else "?" for char in text)


def shorten(text: str, max_length: int = 60) -> str:
    """Return text from a file, printable and cut short enough to quote in a message."""
    return printable(text if len(text) <= max_length else text[: max_length - 3] + "...")
