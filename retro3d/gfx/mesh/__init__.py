"""Triangles and 3D lines. docs/triangles.md explains the stages, which are in this order:

copies, light, vertices, assembly and clipping, bands, setup, spans, fragments, shading, effects

`pipeline` runs them, and `mesh` and `draw` are the checked way in.
"""
