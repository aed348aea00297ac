"""Gliding, flapping birds."""
