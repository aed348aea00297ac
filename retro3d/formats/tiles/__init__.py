"""Terrarium tiles: the Earth's heights as PNG files, from a folder or a server."""
