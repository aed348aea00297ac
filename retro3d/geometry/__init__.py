"""Vectors, quaternions, cameras, collisions, smoothing and noise."""
