"""The checks that look at a cub3D's window and press its keys, on a private display."""
