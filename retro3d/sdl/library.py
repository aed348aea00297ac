"""Load SDL, and turn its error codes into exceptions."""

from typing import TypeVar

from retro3d.errors import DisplayError

try:
    # This comes first, or PySDL2 warns about where it found the library.
    import sdl2dll  # noqa: F401  # isort: skip
    import sdl2
except ImportError as error:  # pysdl2-dll has no SDL for some systems, such as Windows on Arm
    raise DisplayError(
        f"a window needs the SDL2 library, which could not be loaded: {error}\n"
        "Install SDL2, and set PYSDL2_DLL_PATH to its folder if it is still not found. "
        "--save FILE, or retro3d.render in Python, draws a picture without it."
    ) from error

__all__ = ["checked", "sdl2"]
Result = TypeVar("Result")


def checked(result: Result, doing: str) -> Result:
    """Return an SDL call's result, or raise if it is a negative code or a null pointer."""
    if result < 0 if isinstance(result, int) else not result:
        raise DisplayError(
            f"SDL failed while {doing}: {sdl2.SDL_GetError().decode(errors='replace')}"
        )
    return result
