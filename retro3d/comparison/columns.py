"""Formatting results as text, for the terminal, the contact sheet and the HTML report."""

from typing import NamedTuple

from retro3d.app.video_mode import size_name
from retro3d.comparison.advice import Row
from retro3d.comparison.modes import display_name
from retro3d.comparison.plan import ComparisonPlan
from retro3d.geometry.placement import Size


class Column(NamedTuple):
    title: str
    key: str
    template: str
    meaning: str
    unit: float = 1

    def text(self, row: Row) -> str:
        return self.template.format(row[self.key] / self.unit)


COLUMNS = (
    Column("fidelity", "fidelity", "{:.3f}", "How close it looks to the reference; 1 is the same"),
    Column("shimmer", "shimmer", "{:.1f}", "How much edges and texels crawl; lower is steadier"),
    Column("scale", "upscale", "{:.3g}x", "Screen rows for each row of the picture"),
    Column("covers", "coverage", "{:.0%}", "The fraction of the screen that is covered"),
    Column("even", "evenness", "{:.2f}", "The narrowest pixel over the widest"),
    Column("crisp", "crispness", "{:.2f}", "1 with no blending, and about 0.5 with linear scaling"),
    Column("median ms", "median_ms", "{:.2f}", "The typical time to draw a frame"),
    Column("p99 ms", "p99_ms", "{:.2f}", "The time that 99% of frames stay within"),
    Column("MB", "memory_bytes", "{:.1f}", "Memory for its frames", 2**20),
)


def summary(row: Row) -> str:
    """Return a cell of the table of modes against displays."""
    flaws = ", ".join(row["flaws"])
    return f"{row['fidelity']:.3f} at {row['upscale']:.3g}x" + (flaws and f", {flaws}")


def display_title(size: Size) -> str:
    name = display_name(size)
    return name if name == size_name(size) else f"{name} ({size_name(size)})"


def conditions(plan: ComparisonPlan) -> str:
    screens = ", ".join(map(display_title, plan.displays))
    return f"On {screens}, seen from {plan.distance:g} times the screen's height."
