"""What a plain, opaque mesh does without: cut-outs, fog and blending."""

from typing import NamedTuple

from retro3d.gfx.color import WHITE, gray
from retro3d.kernels.jit import helper
from retro3d.kernels.simd import Lanes, add_colors, clamp, mix_colors, multiply_colors, where

#: How a pixel meets what is there. All test depth; only what ends up opaque writes it.
OPAQUE, ADDED, MULTIPLIED, SEE_THROUGH = range(4)
_NEARLY_OPAQUE = 247  # of 255


class Effects(NamedTuple):
    blend: int = OPAQUE
    opacity: int = 255
    is_cut_out: bool = False
    is_bilinear: bool = False
    is_affine: bool = False
    fog_color: int = 0
    fog_start: float = 0.0
    fog_rate: float = 0.0  # how much of it each unit of depth adds


class Fragments(NamedTuple):
    """Eight pixels. Where nearness is 0 there is nothing."""

    colors: Lanes
    nearness: Lanes


@helper
def is_affine(effects: Effects | None) -> bool:
    return False if effects is None else effects.is_affine


@helper
def is_bilinear(effects: Effects | None) -> bool:
    return False if effects is None else effects.is_bilinear


@helper
def _nearer(ours: Fragments, theirs: Fragments) -> Fragments:
    wins = ours.nearness > theirs.nearness
    return Fragments(
        where(wins, ours.colors, theirs.colors), where(wins, ours.nearness, theirs.nearness)
    )


@helper
def _blended(effects: Effects, ours: Fragments, theirs: Fragments) -> Fragments:
    colors, alpha = ours.colors, (ours.colors >> 24 ^ 255) * effects.opacity + 255 >> 8
    if effects.blend == ADDED:
        colors = add_colors(theirs.colors, colors)
    elif effects.blend == MULTIPLIED:
        colors = multiply_colors(theirs.colors, colors)
    nearer = _nearer(
        Fragments(mix_colors(theirs.colors, colors, alpha * 0x010101), ours.nearness), theirs
    )
    hides = alpha >= (_NEARLY_OPAQUE if effects.blend == SEE_THROUGH else 256)
    return Fragments(nearer.colors, where(hides, nearer.nearness, theirs.nearness))


@helper
def merge(effects: Effects | None, ours: Fragments, theirs: Fragments) -> Fragments:
    """What the frame holds once new pixels have met the ones in it."""
    if effects is None:
        return _nearer(ours, theirs)
    colors, nearness = ours
    if effects.is_cut_out:  # a texel is wholly there or not at all
        colors, nearness = colors & WHITE, where(colors >= 0, nearness, 0.0)
    if effects.fog_rate:
        haze = clamp((1.0 / nearness - effects.fog_start) * effects.fog_rate, 0.0, 1.0)
        colors = mix_colors(colors, effects.fog_color, gray(haze))
    if effects.blend == OPAQUE:
        return _nearer(Fragments(colors & WHITE, nearness), theirs)
    return _blended(effects, Fragments(colors, nearness), theirs)
