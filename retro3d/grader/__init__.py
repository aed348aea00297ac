"""Tools for a cub3D of one's own: trying its parser, and judging its picture."""
