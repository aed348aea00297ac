"""Read and write a latitude and a longitude, in the forms that people type and maps print."""

import re

from retro3d.errors import check_range, shorten

_EXAMPLES = "Write the latitude and then the longitude, as in 45.98,7.66 or 45.98N 7.66E."
_PLAIN = str.maketrans("−–—‐‑º˚′’‘´″”“;/", "-----°°''''\"\"\"  ", "()[]")
_NUMBER = r"(?:\d+\.?\d*|\.\d+)(?![\d.])"
# Minutes and seconds without their marks count only where a letter says where the angle ends.
_MARKED = rf"""({_NUMBER}) *(?:° *(?:({_NUMBER}) *' *(?:({_NUMBER}) *" *)?)?)?"""
_UNMARKED = rf"""({_NUMBER})[ °:]*(?:({_NUMBER})[ ':]*(?:({_NUMBER})[ "]*)?)?"""
_ANGLES = (
    rf"()([-+]?){_MARKED}()",
    rf"()([-+]?){_UNMARKED}([NSEW])",
    rf"([NSEW]) *([-+]?){_UNMARKED}()",
)
_PAIRS = [re.compile(rf"{angle}(?:(?<![\d.])|(?=[ ,NSEW]))[ ,]*{angle}") for angle in _ANGLES]


def looks_like_coordinates(text: str) -> bool:
    """Return whether a text has digits and no word. A name may have digits too, as K2 has."""
    return len(re.findall(r"\d", text)) > 1 and not re.search(r"[^\W\d_]{2}", text)


def parse_coordinates(text: str) -> tuple[float, float]:
    """Return the degrees north and east that a text gives, or raise ValueError."""
    plain = " ".join(text.upper().translate(_PLAIN).replace("''", '"').split())
    # A comma between digits is a decimal comma, if something else parts the two angles.
    for spelling in plain, re.sub(r"(?<=\d),(?=\d)", ".", plain):
        for pair in _PAIRS:
            if match := pair.fullmatch(spelling):
                return _read_pair(match.groups(""))
    if re.fullmatch(r"-?\d+(,-?\d+){2,}", plain):
        problem = "has commas that could be decimal commas or could part the numbers"
    elif re.fullmatch(rf"[-+]?{_NUMBER}°? ?[NSEW]?", plain):
        problem = "is only one number"
    else:
        problem = "is not a latitude and a longitude"
    raise ValueError(f"'{shorten(text)}' {problem}. {_EXAMPLES}")


def _read_pair(parts: tuple[str, ...]) -> tuple[float, float]:
    (first, letter), (second, other) = _read_angle(*parts[:6]), _read_angle(*parts[6:])
    if letter and (letter in "NS") == (other in "NS"):
        raise ValueError(f"the coordinates need one of N and S, and one of E and W. {_EXAMPLES}")
    return check_coordinates(*((second, first) if letter in ("E", "W") else (first, second)))


def _read_angle(*parts: str) -> tuple[float, str]:
    """Return an angle in signed degrees, and the letter of its hemisphere if it has one."""
    before, sign, degrees, minutes, seconds, after = parts
    letter = before or after
    if letter and sign == "-":
        raise ValueError(f"-{degrees} has both a minus sign and {letter}. Leave one of them out.")
    if (minutes and "." in degrees) or (seconds and "." in minutes):
        raise ValueError(f"only the last part of an angle may have decimals. {_EXAMPLES}")
    if max(float(minutes or 0), float(seconds or 0)) >= 60:
        raise ValueError("the minutes and seconds of an angle must be under 60")
    angle = float(degrees) + float(minutes or 0) / 60 + float(seconds or 0) / 3600
    return -angle if sign == "-" or letter in ("S", "W") else angle, letter


def check_coordinates(latitude: float, longitude: float) -> tuple[float, float]:
    longitude = check_range("the longitude", longitude, -180, 180)
    return check_range("the latitude, which comes first,", latitude, -90, 90), longitude


def format_coordinates(latitude: float, longitude: float, decimals: int = 3) -> str:
    north, east = round(latitude, decimals), round(longitude, decimals)
    return (
        f"{abs(north):.{decimals}f}°{'S' if north < 0 else 'N'} "
        f"{abs(east):.{decimals}f}°{'W' if east < 0 else 'E'}"
    )
