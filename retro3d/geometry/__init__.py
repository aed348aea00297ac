"""Vectors, quaternions, cameras, smoothing and noise."""
