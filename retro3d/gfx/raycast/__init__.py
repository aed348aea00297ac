"""A Wolfenstein-style raycaster. Read docs/how-it-works/raycasting.md, then `passes.py`."""
