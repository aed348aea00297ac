"""Sprites for the radar and the boids. They are drawn large, to be reduced to any resolution."""

import numpy as np

from tools.art import paint as p
from tools.art.paint import X, Y, blank, box, lay, oval, polygon

_WHITE = p.ramp(0x101018, 0xFFFFFF, steps=32)


def _rimmed(shape, light=1.0, colors=_WHITE, rim=3):
    sprite = blank()
    for dy, dx in np.argwhere(oval(rim + 0.5, rim + 0.5, rim + 0.5)) - rim:
        lay(sprite, np.roll(shape, (dy, dx), (0, 1)), 0, _WHITE)
    lay(sprite, shape, light, colors)
    return sprite


def aircraft():
    half = polygon((42, 31), (24, 4), (16, 4), (25, 31)) | polygon(
        (16, 31), (8, 18), (3, 18), (6, 31)
    )
    return _rimmed(half | half[::-1] | oval(33, 32, 28, 6))


def tower():
    cabin = polygon((13, 14), (50, 14), (44, 32), (19, 32))
    shape = cabin | polygon((26, 32), (37, 32), (41, 60), (22, 60)) | box(29, 3, 35, 14)
    sprite = _rimmed(shape, 0.85, p.GOLD)
    lay(sprite, cabin & box(0, 19, 64, 27), 0.4, p.WATER)
    return sprite


def burst():
    angle, reach = np.arctan2(Y - 31.5, X - 31.5), np.hypot(X - 31.5, Y - 31.5)
    sprite = blank()
    lay(sprite, reach < 22 + 9 * np.cos(8 * angle), 1.1 - reach / 28, p.FIRE)
    return sprite


def cross():
    return _rimmed(((np.abs(X - Y) < 9) | (np.abs(X + Y - 63) < 9)) & box(6, 6, 58, 58), rim=1)


def _bird(frame, rim):
    tip = (3, 11, 60, 44)[frame]
    body = oval(33, 33, 18, 6.5) | oval(50, 29, 6) | polygon((54, 27), (62, 30), (54, 32))
    body |= polygon((20, 30), (3, 27), (6, 33), (3, 38), (20, 37))
    wing = polygon((42, 31), (38, (tip + 31) / 2), (16, tip), (24, 32))
    return _rimmed(body | wing, np.where(wing, 1.0, 0.8), rim=rim)


def bird(frame):
    return _bird(frame, rim=0)


def leader(frame):
    return _bird(frame, rim=2)


def cloud():
    sprite = blank()
    puffs = oval(16, 37, 13, 7) | oval(29, 31, 12, 10) | oval(43, 34, 10, 8) | oval(50, 38, 12, 5)
    lay(sprite, puffs & (Y < 42), 1.0, _WHITE)
    sprite[Y > 37, :3] = (220, 230, 245)
    return sprite
