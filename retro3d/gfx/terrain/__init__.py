"""Terrain as geometry clipmaps with deferred shading. Start at terrain.py, or docs/terrain.md."""
