"""A new enemy needs only a row in ENEMY_TYPES and a sprite sheet."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.support import save_picture

ROOT = Path(__file__).parents[2]
# This runs in a fresh process, so that the row exists before any other module reads the table.
# The row goes first, where it would shift any number that was a position in the table.
PROGRAM = """
import sys
from pathlib import Path

sys.path.insert(0, sys.argv[1])
from retro3d.formats.cub import enemies

imp = enemies.EnemyType(
    max_health=50, speed=2, min_distance=4, loot=7,
    attack=enemies.ONE_BOLT, attack_range=9, damage=7, warning_seconds=0.5, rest_seconds=9,
    sounds=("bark", "charge", "cast", "yelp", "fade"),
)
enemies.ENEMY_TYPES = {"imp": imp} | enemies.ENEMY_TYPES

from retro3d.cli.main import main
from retro3d.scenes.maze.sounds import EFFECTS
from retro3d.scenes.maze.view import sprites
from tests.scenes.fight_support import fight_in, until
from tests.support import hold, render

assets, sprites.ASSETS = sprites.ASSETS, Path.cwd()
maze = fight_in("E0000i", extra="CELL i enemy imp", plain=True)
assert 0x12AB34 in render(maze)
for event in "imp-alert", "imp-warn", "imp-strike", "hurt":
    until(maze, event)
    assert EFFECTS[event].samples.any()
assert maze.health == 93
until(maze, "imp-death", held={"fire"})
(bullets,) = hold(maze, 2, forward=1).level.arsenal.ammo.values()
assert (maze.kills, bullets) == (1, 24 - 5 + 7)

sprites.ASSETS = assets
sys.argv[1:] = "play", "--replay", sys.argv[2], "--save", "end.png"
main()
"""


@pytest.mark.slow
def test_a_new_row_is_met_in_a_map_and_changes_no_recording():
    Path("maze").mkdir()
    save_picture("maze/imp.png", np.full((64, 64), 0x12AB34))
    recording = ROOT / "tests/recordings/version2/play-fight.json"
    command = [sys.executable, "-c", PROGRAM, ROOT, recording]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (result.returncode, result.stderr) == (0, "")
    assert Path("end.png").exists()
