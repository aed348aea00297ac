"""The rules of enemies and weapons, which docs/players/maze.md describes."""
