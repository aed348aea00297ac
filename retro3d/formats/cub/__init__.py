"""The .cub map format of the cub3D school project. docs/reference/cub-format.md describes it.

There are two readers. `reader` is strict and reports every problem. `lenient` repairs what it can,
with the help of `loose_elements`, `loose_textures`, `hints` and `guess`. Both go from lines to
`Elements` and a `Layout`, then to a `Plan`, and with the textures to a `CubMap`.
"""
