"""The options of the boids scene, including the physical constants of the bird and the air."""

from dataclasses import dataclass, field, fields
from typing import Any

import click

from retro3d import limits
from retro3d.scenes.options import Choice, Integer, Number, Numbers, Option

_STANDARD_DENSITY = 1.225  # kg/m³


def _constant(default: float | None, low: float, high: float, meaning: str) -> Any:
    return field(default=default, metadata={"range": (low, high), "meaning": meaning})


@dataclass(frozen=True)
class Constants:
    """Each of these constants is also an option, with the range and the help given here."""

    mass: float = _constant(1.0, 0.01, 1000, "A bird's mass, kg")
    area: float = _constant(50.0, 0, 1e4, "Its drag area, cm²")
    lift_ratio: float = _constant(15.0, 0, 100, "Lift over drag")
    flap_energy: float = _constant(10.0, 0, 1000, "Energy of a flap, J")
    flap_rate: float = _constant(3.0, 0.01, 60, "Most flaps a second")
    gravity: float = _constant(9.81, 0.1, 100, "Gravity, m/s²")
    temperature: float = _constant(288.15, 50, 2000, "Air temperature at the ground, K")
    pressure: float = _constant(101_325.0, 0, 1e7, "Air pressure at the ground, Pa")
    molar_mass: float = _constant(28.97, 1, 200, "The air's molar mass, g/mol")
    density: float | None = _constant(None, 0, 100, "Air density at the ground, kg/m³")
    gamma: float = _constant(1.4, 1.01, 2, "The air's adiabatic index")
    air_height: float = _constant(30_000.0, 100, 1e6, "Where the air ends, m")

    def __post_init__(self) -> None:
        for option in CONSTANT_OPTIONS:
            object.__setattr__(self, option.name, option.check(getattr(self, option.name)))

    @property
    def ground_density(self) -> float:
        """Return the given density, or else the standard one scaled by the ideal gas law."""
        if self.density is not None:
            return self.density
        standard = Constants.pressure * Constants.molar_mass / Constants.temperature
        return _STANDARD_DENSITY * (self.pressure * self.molar_mass / self.temperature / standard)

    def air(self, height: float) -> tuple[float, float, float]:
        """Return the temperature, pressure and density of an adiabatic atmosphere."""
        cooling = max(1 - height / self.air_height, 0)
        thinning = cooling ** (1 / (self.gamma - 1))
        pressure = self.pressure * cooling * thinning
        return self.temperature * cooling, pressure, self.ground_density * thinning


class _Speeds(Numbers):
    """A range of speeds is two numbers, or one that stands for both."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        is_single = isinstance(value, str) and self.separator not in value
        return super().convert((value, value) if is_single else value, param, ctx)

    def check(self, name: str, value: Any) -> tuple[Any, ...]:
        import numpy as np

        return super().check(name, np.broadcast_to(value, 2))


_SPEEDS = _Speeds("V|LOW:HIGH", *[Number(0, 1000)] * 2, separator=":")
COUNT = Option("count", Integer(1, limits.BIRDS), 600, "Birds; {default}.", "N")
SPEED = Option(
    "speed",
    _SPEEDS,
    (3.0, 50.0),
    "Starting speeds in m/s, spread evenly; {default[0]:g}:{default[1]:g}.",
)
HEIGHT = Option("height", Number(0, 1e6), 300.0, "Starting height, m; {default:g}.")
FLAP = Option(
    "flap",
    Choice(["key", "always"]),
    "key",
    "Flap on Space, or as often as allowed; {default} by default.",
)
BIRD = Option(
    "bird",
    Integer(1, limits.BIRDS),
    None,
    "The bird to follow, from 1, the slowest starter; the middle one by default.",
    "N",
    replay_may_change=True,
)
CONSTANT_OPTIONS = tuple(
    Option(
        entry.name,
        Number(*entry.metadata["range"]),
        entry.default,
        f"{entry.metadata['meaning']}; {entry.default or _STANDARD_DENSITY:g}.",
    )
    for entry in fields(Constants)
)
