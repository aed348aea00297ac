"""File formats. Readers return plain data or raise a FileError, and none imports Numba."""
