"""File formats: text in, plain data or located errors out. No Numba."""
