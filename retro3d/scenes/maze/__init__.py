"""The maze: a first-person game in .cub maps.

Imports run one way: scene, then legend, view and sounds, then campaign, level, combat and world.
"""
