"""Arithmetic on 0xRRGGBB colors, for Python and for kernels alike."""

from retro3d.jit import helper

BLACK = 0x000000
WHITE = 0xFFFFFF


@helper
def mix(first: int, second: int, weight: int) -> int:
    """`first` at weight 0 to `second` at 256. Red and blue share a multiply, a byte apart."""
    rest = 256 - weight
    red_blue = ((first & 0xFF00FF) * rest + (second & 0xFF00FF) * weight) >> 8
    green = ((first & 0x00FF00) * rest + (second & 0x00FF00) * weight) >> 8
    return (red_blue & 0xFF00FF) | (green & 0x00FF00)
