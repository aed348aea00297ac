"""A raycaster: walls on a grid, a floor and a ceiling or sky, and sprites. See `raycaster`."""
