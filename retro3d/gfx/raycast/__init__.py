"""A grid raycaster in the style of Wolfenstein 3D. Read docs/raycasting.md, then `passes.py`."""
