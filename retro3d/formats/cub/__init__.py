"""The .cub scene format of the cub3D school project."""
