"""The errors that reach users, and the checks that raise them."""


class FileError(ValueError):
    """A file is invalid or can't be read or written. The message is ready to print."""


class DisplayError(RuntimeError):
    """No window can be opened or drawn."""


def check_range(name: str, value: float, low: float, high: float) -> float:
    """Return `value` as a float, or raise ValueError if it is NaN or outside low..high."""
    try:
        is_inside = bool(low <= value <= high)
    except (TypeError, ValueError):
        raise TypeError(f"{name} must be a number, not {shorten(repr(value))}") from None
    if not is_inside:
        raise ValueError(f"{name} must be between {low:.10g} and {high:.10g}, not {value}")
    return float(value)


def check_whole(name: str, value: int, low: int, high: int) -> int:
    """The same for a whole number. Any other raises TypeError."""
    if not hasattr(value, "__index__"):
        raise TypeError(f"{name} must be a whole number, not {shorten(repr(value))}")
    return int(check_range(name, value, low, high))


def check_flag(name: str, value: object) -> bool:
    """Refuse text and lists, since "off" would count as true."""
    if hasattr(value, "__len__"):
        raise TypeError(f"{name} must be True or False, not {shorten(repr(value))}")
    return bool(value)


def printable(text: str) -> str:
    """Make text from a file safe for a terminal, character for character."""
    return "".join(char if char.isprintable() else " " if char == "\t" else "?" for char in text)


def shorten(text: str, most: int = 60) -> str:
    """Make text from a file fit inside a message."""
    return printable(text if len(text) <= most else text[: most - 3] + "...")
