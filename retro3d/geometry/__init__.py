"""Quaternions, cameras, smoothing and noise."""
