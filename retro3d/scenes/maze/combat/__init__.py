"""The rules of enemies and weapons, which docs/maze.md describes."""
