"""The table of post effects. It imports neither NumPy nor Numba, so that `--help` stays quick.

Each row becomes a command option, a keyword of the Python API, a menu item, a line of settings.toml
and a dimension of `compare`. docs/how-it-works/post-processing.md shows how to add one.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from retro3d.geometry.placement import SCALE_MODES

if TYPE_CHECKING:
    from retro3d.gfx.framebuffer import Framebuffer


class Effect(NamedTuple):
    """An Effect is a setting of the video mode that takes one of a few values."""

    name: str  # the keyword, which also gives the option its name
    title: str  # in menus
    help: str
    #: The pass, as "module:function". Unless the effect is at its default, it is called with the
    #: frame, the value and a PassContext. It returns the frame to show, and leaves its input alone.
    function: str = ""
    values: tuple[Any, ...] = (False, True)  # the default comes first
    key: str = ""  # a key that steps through the values in the window
    unit: str = ""  # shown after a number

    @property
    def default(self) -> Any:
        return self.values[0]

    @property
    def is_switch(self) -> bool:
        return isinstance(self.default, bool)

    @property
    def option(self) -> str:
        return f"--{self.name.replace('_', '-')}"

    def check(self, value: object) -> Any:
        """Return the one of `values` that equals `value`, or raise ValueError."""
        if value not in self.values:
            raise ValueError(f"{self.name} must be one of {', '.join(map(str, self.values))}")
        return self.values[self.values.index(value)]

    def text(self, value: object) -> str:
        """Return a value as menus show it."""
        if isinstance(value, str):
            return value
        return "off" if value == self.default else "on" if self.is_switch else f"{value}{self.unit}"


class PassContext(NamedTuple):
    """A PassContext tells a pass how its result will be shown."""

    height: int  # in screen pixels
    aspect: float  # width over height
    scaling: str  # one of SCALE_MODES
    #: Takes Framebuffer's arguments, and returns a frame that is reused from call to call.
    target: Callable[[int, int, float], "Framebuffer"]


# The passes run in this order, after the palette. Dithering and supersampling have none, since they
# change how VideoOutput applies the palette and draws the scene.
EFFECTS = [
    Effect(
        "scale",
        "Scaling",
        "How the window enlarges the picture.",
        "retro3d.gfx.post.scale2x:apply_scale2x",
        SCALE_MODES,
        key="F5",
    ),
    Effect("dither", "Dithering", "Mix the palette's colors to suggest more."),
    Effect("crt", "CRT", "Add scanlines and a soft beam.", "retro3d.gfx.post.crt:apply_crt"),
    Effect(
        "supersample",
        "Supersampling",
        "Smooth edges with N by N samples per pixel.",
        values=(1, 2, 3, 4),
        unit="x",
    ),
]
