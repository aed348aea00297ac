"""How a recording keeps its run when the rules of its scene change."""

from typing import Any

from retro3d.replay.model import Recording

#: For each scene, an item for each change to its rules, oldest first: the options that bring back
#: the earlier behavior, such as {"difficulty": "none"}. Adding one raises the rules' version.
RULE_CHANGES: dict[str, list[dict[str, Any]]] = {
    "play": [{"old_rules": True}],
    "fly": [{"encoding": "tiled"}],
    "space": [{"no_mouse": True}],
    "radar": [],
    "boids": [],
    "run": [{"shared_random": True}],
}


def rules_version(scene: str) -> int:
    return 1 + len(RULE_CHANGES.get(scene, []))


def follow_rule_changes(recording: Recording) -> None:
    """Give a recording the options under which today's rules repeat its run."""
    for options in RULE_CHANGES.get(recording.scene, [])[recording.rules - 1 :]:
        recording.options = options | recording.options
    recording.rules = rules_version(recording.scene)
