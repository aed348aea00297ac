"""Tools that test a student's own cub3D: its parser (`trial`) and its rendering (`screenshot`)."""
