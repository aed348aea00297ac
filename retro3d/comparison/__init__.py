"""Timing scenes and comparing video modes."""
