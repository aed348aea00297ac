"""Terrain as geometry clipmaps with deferred shading. See docs/how-it-works/terrain.md."""
