"""Fly over endless terrain."""
