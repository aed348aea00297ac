"""What somebody probably meant, when a scene's command fails on its first argument."""

import difflib
import os
import shlex
from pathlib import Path

from retro3d.bundled import MAPS
from retro3d.errors import printable
from retro3d.scenes.registry import SCENES


def advice_on(words: list[str]) -> str:
    """A line to add to the error, or nothing."""
    if len(words) < 2 or words[0] not in SCENES or words[1].startswith("-"):
        return ""
    entry, name = SCENES[words[0]], words[1]
    suffix, quoted = Path(name).suffix.lower(), printable(shlex.quote(name))
    opener = next((each for each in SCENES.values() if suffix in each.suffixes), None)
    if (opener or entry).name == "fly" and suffix:
        return f"\nTo fly over it, run: retro3d fly --heightmap {quoted}"
    if opener and opener is not entry:
        return f"\nTo open it, run: retro3d {opener.name} {quoted}"
    bundled = [path.stem for path in MAPS.iterdir() if path.suffix in entry.suffixes]
    if name not in bundled and not os.path.lexists(name):
        for match in difflib.get_close_matches(name, bundled, 1):
            return f"\nDid you mean '{match}'?"
    return ""
