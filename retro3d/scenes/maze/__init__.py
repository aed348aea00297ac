"""Walk a .cub map."""
