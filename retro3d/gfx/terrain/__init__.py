"""Endless land as nested grids of triangles. docs/terrain.md explains it."""
