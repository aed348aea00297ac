"""Passes over a drawn frame: sky and fog, palette, CRT and upscaling."""
