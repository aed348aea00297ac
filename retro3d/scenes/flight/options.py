"""The options of the flight, which the command and the scene share."""

from collections.abc import Callable

from retro3d.formats.elevation import SUFFIXES
from retro3d.scenes.base import Scene
from retro3d.scenes.course.options import COURSE, GHOST, report_race
from retro3d.scenes.entry import SceneEntry
from retro3d.scenes.land.options import LAND, TIME_OF_DAY
from retro3d.scenes.options import COORDINATE, INVERT_Y, SENSITIVITY, Choice, Flag, Numbers, Option

AIRCRAFT_NAMES = "jet", "light"
AIRCRAFT = Option(
    "aircraft",
    Choice(AIRCRAFT_NAMES),
    "jet",
    "The light aircraft is slow, levels itself, and lands on any level ground.",
)
AT = Option(
    "at",
    Numbers("X,Z,ALTITUDE,HEADING", *[COORDINATE] * 4),
    None,
    "Start here: meters east, south and up, and degrees from north.",
)
# In older recordings, a steep shore is hit a few meters above where it is drawn.
HIGH_SHORES = Option("high_shores", Flag(), False)


def make_entry(build: Callable[..., Scene]) -> SceneEntry:
    """Describe the command. The scene needs an entry too, to rebuild a ghost from a recording."""
    return SceneEntry(
        name="fly",
        label="Fly over terrain",
        summary="Fly over endless terrain or a real place.",
        example="retro3d fly --res dos --dither --seed 7 --time-of-day 19",
        build=build,
        options=(
            *LAND,
            AIRCRAFT,
            COURSE,
            GHOST,
            AT,
            TIME_OF_DAY,
            SENSITIVITY,
            INVERT_Y,
            HIGH_SHORES,
        ),
        report=report_race,
        suffixes=SUFFIXES,
    )
